//! Scene files: what they can say, and how a bad one is refused.

use gambol::internal::Collector;
use gambol::{Backend, CompileOptions, Package, Program, Scene, Settings};

use crate::recorder::Recorder;

const SOURCE: &str = r#"
enum Shape { Dot, Circle(radius: float, label: string?) }
struct Loot { let gold: int; let name: string }

component Health {
    @export var max = 30
    shared var hp: int = max
    var secret = 0
    on create { print("{entity.name()}: {hp}/{max} of {all<Health>().len()}") }
}
component Bar { require shared hp: int }
component Sign { @export let text: string }
component Follower { @export var leader: Entity? = none; on create { print(leader!.name()) } }
abstract component Weapon { @export var damage = 1 }
component Sword : Weapon { on create { print("sword {damage}") } }

component Everything {
    @export var number = 0.0
    @export var tint = color(0, 0, 0)
    @export var cell = ivec2(0, 0)
    @export var shapes: List<Shape> = []
    @export var loot: Loot? = none
    @export var pair = (0, "")
    @export var prices: Map<string, int> = [:]
    @export var floors: Map<int, Set<string>> = [:]
    @export var kind: Prefab? = none
    on create { print((number, tint, cell, shapes, loot, pair, prices, floors, kind)) }
}

prefab Grunt { Health(max: 10); Sword(damage: 2) }

fn main() { print(find("pup")?.parent()?.name()); print(find("first")?.name()) }
"#;

/// What the scene and then `main` print, and the refusal if there is one. Both back ends must agree.
fn load(scene: impl AsRef<[u8]>) -> (String, Option<String>) {
    let bundle = Package::from_sources([("main.gam", SOURCE)]).compile(CompileOptions::default()).unwrap().bundle;
    let [interpreted, compiled] = [Backend::Interpreter, Backend::Jit].map(|backend| {
        let mut settings = Settings::default();
        (settings.collector, settings.check_invariants) = (Collector::AtEveryAllocation, true);
        let recorder = Recorder::default();
        let program = Program::link(bundle.clone(), backend, &settings).unwrap();
        let mut world = program.start(&settings, recorder.clone()).unwrap();
        let refusal = Scene::from_bytes("level.json", scene.as_ref()).and_then(|scene| scene.spawn(&mut world)).err();
        world.start_main();
        let transcript = recorder.take();
        assert_eq!(transcript.faults, []);
        (transcript.printed, refusal.map(|error| error.to_string()))
    });
    assert_eq!(interpreted, compiled);
    compiled
}

/// The refusal of a scene with a good entity and then `entity`, on its second line. Nothing may be left of either.
fn refusal(entity: &str) -> String {
    let (printed, refusal) =
        load(format!("{{\"entities\": [{{\"name\": \"first\", \"prefab\": \"Grunt\"}},\n{entity}]}}"));
    assert_eq!(printed, "none\nnone\n");
    refusal.unwrap()
}

const FAMILY: &str = r#"{"entities": [
    {"components": {"Follower": {"leader": "pup"}}},
    {"name": "wolf", "prefab": "Grunt", "components": {"Health": {"max": 5}, "Weapon": {"damage": 7}}, "children": [
        {"name": "pup", "components": {"Bar": {"hp": 2}, "main.Health": {}}}
    ]}
]}"#;

#[test]
fn all_entities_are_built_before_any_is_created() {
    assert_eq!(load(FAMILY), ("pup\nwolf: 5/5 of 2\nsword 7\npup: 2/30 of 2\nwolf\nnone\n".to_owned(), None));
}

#[test]
fn a_scene_loads_however_it_was_saved() {
    let loose = FAMILY.replace("]}", ", /* \"é\" */ ], // end\n}").replace("5}", "5.0,}");
    let utf16: Vec<u8> = format!("\u{FEFF}{FAMILY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in
        [format!("\u{FEFF}{}", loose.replace('\n', "\r\n")).into_bytes(), loose.replace('\n', "\r").into(), utf16]
    {
        assert_eq!(load(saved), load(FAMILY));
    }
}

#[test]
fn every_kind_of_value_can_be_written() {
    let (printed, refusal) = load(
        r#"{"version": 1, "entities": [{"components": {"Everything": {
            "number": "-inf", "tint": [1, 0.5, 0], "cell": [-3, 4], "loot": {"name": "a // b, ]", "gold": 2},
            "shapes": ["Dot", {"Circle": {"radius": 2, "label": null}}], "pair": [1, "one"],
            "prices": {"rope": 3}, "floors": {"-1": ["cave"]}, "kind": "Grunt"}}}]}"#,
    );
    let expected = concat!(
        r#"(-inf, color(1.0, 0.5, 0.0, 1.0), ivec2(-3, 4), [Dot, Circle(radius: 2.0, label: none)], "#,
        r#"Loot(gold: 2, name: "a // b, ]"), (1, "one"), ["rope": 3], [-1: Set["cave"]], Grunt)"#,
    );
    assert_eq!((printed.lines().next(), refusal), (Some(expected), None));
}

#[test]
fn a_refusal_names_the_place_the_cause_and_the_near_miss() {
    let refusals = [
        r#"{"prefab": "Grnut"}"#,
        r#"{"component": {}}"#,
        r#"{"components": {"Helth": {}}}"#,
        r#"{"components": {"Health": {"mxa": 1}}}"#,
        r#"{"components": {"Health": {"secret": 1}}}"#,
        r#"{"components": {"Health": {"max": 1.5}}}"#,
        r#"{"components": {"Health": {"max": 1, "max": 2}}}"#,
        r#"{"components": {"Everything": {"cell": [1, 2, 3]}}}"#,
        r#"{"components": {"Everything": {"shapes": ["Dott"]}}}"#,
        r#"{"components": {"Everything": {"shapes": ["Circle"]}}}"#,
        r#"{"components": {"Everything": {"loot": {"gold": 1}}}}"#,
        r#"{"components": {"Follower": {"leader": "frist"}}}"#,
        r#"{"name": "first", "components": {"Follower": {"leader": "first"}}}"#,
        r#"{"components": {"Bar": {}}}"#,
        r#"{"components": {"Sign": {}}}"#,
        r#"{"components": {"Weapon": {}}}"#,
        r#"{"name": “a”}"#,
        r#"{"name": "a" "prefab": "Grunt"}"#,
        r#"{"name": "a"}], "version": 2, "lights": ["#,
        "/* {}",
        &"{\"children\": [".repeat(200),
    ];
    insta::assert_snapshot!(refusals.map(refusal).join("\n"));
}
