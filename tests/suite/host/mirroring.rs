//! What an engine with entities and files of its own needs, to keep those in step with a world.

use gambol::{Dynamic, Entity, ErrorKind, Format, Host, PackageFiles, Settings, Spawn, lend};

use super::{compile, each_way, package};

const BODIES: &str = r#"
    component Body {
        @export var position = vec3(1, 2, 3)
        @export var mass = 5
        @export var label = ""
        on update { position.x += 1 }
        on fixed_update(dt) { if mass == 0 { print(dt) } }
        on destroy { print(mass) }
    }
    component Hidden { var mass = 1 }
    component Engine { require fuel: Fuel }
    component Fuel { require engine: Engine }
    prefab Rocket { Engine(); Fuel() }

    fn rearrange() {
        let parent = spawn {}
        let child = spawn(parent: parent) {}
        (spawn {}).set_parent(child)
        parent.destroy()
    }
"#;

#[test]
fn the_host_hears_of_spawns_moves_and_ends() {
    type Heard = Vec<(&'static str, Entity)>;
    let mut host = Host::new();
    host.on_spawn(|heard: &mut Heard, entity: Entity| heard.push(("spawned", entity)))
        .on_set_parent(|heard: &mut Heard, entity: Entity| heard.push(("moved", entity)))
        .on_destroy(|heard: &mut Heard, entity: Entity| heard.push(("destroyed", entity)));
    each_way(&host, BODIES, |rig| {
        let mut heard = Heard::new();
        lend(&mut heard, || rig.run("rearrange")).unwrap();
        let [a, b, c] = [0, 1, 2].map(|position| heard[position].1);
        assert_eq!(heard[..4], [("spawned", a), ("spawned", b), ("spawned", c), ("moved", c)]);
        assert_eq!(heard[4..], [("destroyed", c), ("destroyed", b), ("destroyed", a)]);
    });
}

#[test]
fn the_host_adds_several_components_or_none() {
    each_way(&Host::new(), BODIES, |rig| {
        let entity = rig.world.spawn(Spawn::new()).unwrap();
        assert!(rig.world.add_all(entity, Spawn::new().with("Hidden").with("Engine")).is_err());
        assert_eq!(rig.world.components(entity), []);
        rig.world.add_all(entity, Spawn::prefab("Rocket").with("Hidden")).unwrap();
        assert_eq!(rig.world.components(entity).len(), 3);
    });
}

#[test]
fn an_entity_keeps_its_own_component_in_place_of_a_prefabs() {
    let source = format!("{BODIES}\nprefab Heavy {{ Body(mass: 100); Hidden() }}");
    each_way(&Host::new(), &source, |rig| {
        let entity = rig.world.spawn(Spawn::new().with("Body")).unwrap();
        let named_again = rig.world.add_all(entity, Spawn::prefab("Heavy").with("Body")).unwrap_err();
        assert!(named_again.to_string().contains("only one `Body`"));
        rig.world.add_all(entity, "Heavy").unwrap();
        assert_eq!(rig.world.components(entity).len(), 2);
        assert_eq!(rig.world.get::<i64>(entity, "Body.mass"), Ok(5));
    });
}

#[test]
fn a_host_can_hear_the_replies_to_its_messages_without_their_echo() {
    #[derive(gambol::Value)]
    struct Ping(i64);
    let source = "message Ping(left: int)
        component Wall { on Ping(ping) { if ping.left == 2 { entity.send(Ping(1)); broadcast(Ping(0)) } } }";
    let mut host = Host::new();
    host.ignore_own_messages()
        .on_send(|heard: &mut Vec<i64>, _: Entity, ping: Ping| heard.push(ping.0))
        .on_broadcast(|heard: &mut Vec<i64>, ping: Ping| heard.push(ping.0));
    each_way(&host, source, |rig| {
        let (mut heard, wall) = (Vec::<i64>::new(), rig.world.spawn(Spawn::new().with("Wall")).unwrap());
        lend(&mut heard, || rig.world.send(wall, Ping(2)).and_then(|()| rig.world.broadcast(Ping(2)))).unwrap();
        assert_eq!(heard, [1, 0, 1, 0]);
    });
}

#[test]
fn the_host_sets_parents_switches_and_the_fixed_step() {
    each_way(&Host::new(), BODIES, |rig| {
        let (parent, child) = (rig.world.spawn(Spawn::new()).unwrap(), rig.world.spawn(Spawn::new()).unwrap());
        rig.world.add(child, gambol::Component::new("Body").set("mass", 0)).unwrap();
        rig.world.set_parent(child, Some(parent)).unwrap();
        assert!(rig.world.set_parent(parent, Some(child)).unwrap_err().to_string().contains("its own ancestor"));
        assert_eq!(rig.world.set_fixed_step(0.0).unwrap_err().kind(), ErrorKind::Mismatch);
        rig.world.set_fixed_step(0.125).unwrap();
        rig.step();
        assert_eq!(rig.said(), ["0.125", "0.125"]);
        rig.world.set_enabled(parent, false).unwrap();
    });
}

#[test]
fn a_view_copies_plain_fields_both_ways() {
    each_way(&Host::new(), BODIES, |rig| {
        let view = rig.world.view::<([f32; 3], i32)>("Body").unwrap();
        let body = rig.world.spawn(Spawn::new().with("Hidden").with("Body")).unwrap();
        assert_eq!(view.get(&mut rig.world, body), Ok(Some(([1.0, 2.0, 3.0], 5))));
        assert_eq!(view.set(&mut rig.world, body, &([7.0, 8.0, 9.0], 6)), Ok(true));
        rig.step();
        assert_eq!(view.get(&mut rig.world, body), Ok(Some(([8.0, 8.0, 9.0], 6))));
        rig.world.destroy(body);
        assert_eq!(rig.said(), ["6"]);
        assert_eq!(view.get(&mut rig.world, body), Ok(None));
        assert_eq!(view.set(&mut rig.world, body, &([0.0; 3], 0)), Ok(false));

        let refusals = [
            (rig.world.view::<i64>("Body").err(), "a view is of a tuple"),
            (rig.world.view::<(i64, i64)>("Body").err(), "`Body.position` is `vec3`"),
            (rig.world.view::<([f32; 3], i64, String)>("Body").err(), "`Body.label` is not an `@export var` of plain"),
            (rig.world.view::<(Dynamic, Dynamic)>("Hidden").err(), "does not store that many"),
        ];
        for (error, words) in refusals {
            assert!(error.as_ref().is_some_and(|error| error.to_string().contains(words)), "{error:?}");
        }

        let host = Host::new();
        let again = host.link(compile(&host, &package(BODIES)), gambol::Backend::Auto, &Settings::default()).unwrap();
        rig.world.reload(&again).unwrap();
        assert_eq!(view.get(&mut rig.world, body).unwrap_err().kind(), ErrorKind::Stale);
    });
}

#[test]
fn a_module_can_be_declared_by_hand() {
    let mut host = Host::new();
    host.module("engine")
        .function("answer()", || Dynamic::Int(21))
        .declared_as("private extern fn answer() -> int\nfn doubled() -> int { answer() * 2 }\n");
    each_way(&host, "import engine\nfn show() { print(engine.doubled()) }", |rig| {
        rig.run("show").unwrap();
        assert_eq!(rig.said(), ["42"]);
    });
}

fn gather(archive: &[(&str, &str)]) -> (Vec<String>, PackageFiles) {
    let (mut folders, mut files) = (Vec::new(), PackageFiles::new("game"));
    while let Some(folder) = files.next_folder() {
        let under = archive.iter().filter(|(path, _)| std::path::Path::new(path).starts_with(&folder));
        under.for_each(|(path, text)| files.insert(path, *text));
        folders.push(folder.to_string_lossy().replace('\\', "/"));
    }
    (folders, files)
}

#[test]
fn a_package_opens_from_the_files_of_an_engine() {
    let (folders, files) = gather(&[
        ("game/gambol.toml", "[package]\nhost = \"api\"\n[dependencies]\nmaths = { path = \"../maths\" }"),
        ("game/main.gam", "import engine\nimport maths.series\nfn main() { engine.show(series.SUM) }"),
        ("game/api/engine.gam", "extern fn show(number: int)"),
        ("game/.backup/broken.gam", "fn"),
        ("game/tool/gambol.toml", ""),
        ("game/tool/broken.gam", "fn"),
        ("maths/gambol.toml", "[dependencies]\nbase = { path = \"../base\" }"),
        ("maths/series.gam", "import base.units\nconst SUM = units.ONE * 6"),
        ("base/units.gam", "const ONE = 1"),
    ]);
    assert_eq!(folders, ["game", "maths", "game/api", "base"]);
    assert_eq!(files.open().unwrap().check().render(Format::Short), "");

    let (_, files) = gather(&[("game/level.gam", "fn main() {}"), ("game/broken.gam", "fn")]);
    assert!(files.open().unwrap().check().has_errors());
    let level = files.open_file("level.gam").unwrap();
    assert!(level.has_entry() && !level.check().has_errors());

    let (_, files) = gather(&[("game/gambol.toml", "[dependencies]\nme = { path = \".\" }\nx = { path = \"../x\" }")]);
    let problems = files.open().unwrap_err().render(Format::Short);
    assert!(problems.contains("makes a cycle") && problems.contains("there is no folder `x`"), "{problems}");
}
