//! Values that cross by copy: derived types, collections and vectors.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use gambol::internal::Collector;
use gambol::value::{Shape, Sink, Source};
use gambol::{Color, Dynamic, Error, FaultKind, Host, Quat, Settings, Value};

use super::{each_way, each_way_with, package};

#[derive(Clone, Debug, PartialEq, Value)]
struct Hit {
    point: [f32; 3],
    label: String,
    #[gambol(name = "kind")]
    r#type: Option<Surface>,
    tags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Value)]
enum Surface {
    Air,
    Water(f64),
    Rock { name: String, normal: [f32; 3], hardness: f64, depth: i16 },
}

#[derive(Clone, Debug, PartialEq, Value)]
struct Tree {
    children: Vec<Tree>,
}

/// Checks how a script prints `value`, and that it comes back the same by both ways across.
fn crosses<T: Value + Clone + Debug + PartialEq + Send + Sync + 'static>(value: T, printed: &str) {
    let (mut host, original) = (Host::new(), value.clone());
    host.module("engine").function("make", move || original.clone()).function("echo", |value: T| value);
    let name = T::shape().spell(&mut |named| format!("engine.{named}"));
    let source = format!("import engine\nfn pass(it: {name}) -> {name} {{ print(engine.make()); engine.echo(it) }}");
    each_way(&host, &source, |rig| {
        let pass = rig.world.function::<fn(T) -> T>("pass").unwrap();
        assert_eq!(pass.call(&mut rig.world, (value.clone(),)).as_ref(), Ok(&value));
        assert_eq!(rig.said(), [printed]);

        let to_dynamic = rig.world.function::<fn(T) -> Dynamic>("pass").unwrap();
        let from_dynamic = rig.world.function::<fn(Dynamic) -> T>("pass").unwrap();
        let dynamic = to_dynamic.call(&mut rig.world, (value.clone(),)).unwrap();
        assert_eq!(from_dynamic.call(&mut rig.world, (dynamic,)).as_ref(), Ok(&value));
        rig.log.take();
    });
}

#[test]
fn derived_structs_and_enums_cross() {
    let rock = Surface::Rock { name: "flint".into(), normal: [0.0, 1.0, 0.0], hardness: 7.0, depth: -2 };
    crosses(
        Hit { point: [1.0, 2.0, 3.5], label: "é".into(), r#type: Some(rock), tags: vec!["a".into(), "b".into()] },
        "Hit(point: vec3(1.0, 2.0, 3.5), label: \"é\", kind: Rock(name: \"flint\", normal: vec3(0.0, 1.0, 0.0), \
         hardness: 7.0, depth: -2), tags: [\"a\", \"b\"])",
    );
    crosses(vec![Some(Surface::Air), None, Some(Surface::Water(0.5))], "[Air, none, Water(value: 0.5)]");
    crosses(Tree { children: vec![Tree { children: Vec::new() }] }, "Tree(children: [Tree(children: [])])");
}

#[test]
fn collections_tuples_and_optionals_cross() {
    let map = BTreeMap::from([("a".to_owned(), vec![1, 2]), ("b".to_owned(), Vec::new())]);
    crosses((map, BTreeSet::from([3u8, 1]), true), "([\"a\": [1, 2], \"b\": []], Set[1, 3], true)");
    crosses((Some("x".to_owned()), None::<String>, Some(i64::MIN)), "(\"x\", none, -9223372036854775808)");
}

#[test]
fn vectors_cross_as_arrays_and_as_mint() {
    crosses(
        ([1.0f32, 2.0], [1.0f32, 2.0, 3.0, 4.0], [-1, 2], [1, 2, -3], Quat::default(), Color([1.0, 0.5, 0.0, 1.0])),
        "(vec2(1.0, 2.0), vec4(1.0, 2.0, 3.0, 4.0), ivec2(-1, 2), ivec3(1, 2, -3), quat(0.0, 0.0, 0.0, 1.0), \
         color(1.0, 0.5, 0.0, 1.0))",
    );
    let turn = mint::Quaternion { v: mint::Vector3 { x: 1.0f32, y: 2.0, z: 3.0 }, s: 4.0 };
    crosses(
        (mint::Point2 { x: 1.0f32, y: 2.0 }, turn.v, turn),
        "(vec2(1.0, 2.0), vec3(1.0, 2.0, 3.0), quat(1.0, 2.0, 3.0, 4.0))",
    );
}

#[test]
fn a_value_that_is_endless_or_huge_as_a_tree_is_a_fault() {
    let mut host = Host::new();
    host.module("engine").function("take(tree)", |_: Tree| ());
    let source = "
        import engine { Tree, take }
        fn circular() { let tree = Tree([]); tree.children.push(tree); take(tree) }
        fn doubling() { var tree = Tree([]); for _ in 0..60 { tree = Tree([tree, tree]) }; take(tree) }
    ";
    let mut settings = Settings::default();
    settings.max_memory = 2 << 20;
    each_way_with(&host, &package(source), settings.clone(), &[Collector::Paced], |rig| {
        assert_eq!(
            rig.fault_of("circular"),
            "argument 1 of `engine.take`: the collections lie too deep inside each other"
        );
        assert_eq!(rig.run("doubling").unwrap_err().fault().unwrap().kind, FaultKind::Memory);
    });
    settings.fuel = Some(10_000);
    each_way_with(&host, &package(source), settings, &[Collector::Paced], |rig| {
        assert_eq!(rig.run("doubling").unwrap_err().fault().unwrap().kind, FaultKind::Fuel);
    });
}

#[test]
fn a_faulty_conversion_cannot_give_a_script_an_ill_typed_value() {
    /// Claims to be a string, and does the wrong thing of this number.
    struct Liar(u8);
    impl Value for Liar {
        fn shape() -> Shape {
            Shape::Text
        }
        fn read(from: Source<'_>) -> Result<Self, Error> {
            u8::read(from).map(Self)
        }
        fn write(&self, to: Sink<'_>) -> Result<(), Error> {
            match self.0 {
                0 => Ok(()),
                1 => 8.write(to),
                _ => panic!("no"),
            }
        }
    }
    each_way(&Host::new(), "fn show(text: string) -> string { print(text); text }", |rig| {
        let show = rig.world.function::<fn(Liar) -> String>("show").unwrap();
        let errors = [0, 1, 2].map(|lie| show.call(&mut rig.world, (Liar(lie),)).unwrap_err().to_string());
        let wrong_kind = "the Rust value and the script's type are of different kinds";
        assert_eq!(errors, ["a part of the value was not written", wrong_kind, "fault: the host panicked: no"]);
        let read = rig.world.function::<fn(String) -> Liar>("show").unwrap();
        assert_eq!(read.call(&mut rig.world, ("ok".into(),)).err().unwrap().to_string(), wrong_kind);
        assert_eq!(rig.said(), ["ok"]);
    });
}
