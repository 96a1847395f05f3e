//! The host's API as source, and the check of a program against the real host.

use std::collections::HashMap;

use gambol::{Backend, Callback, CompileOptions, Entity, Handle, Host, Package, Pending, Settings, Task, Value};

use super::{compile, package};

type OnHit = Callback<fn(Hit) -> Task>;

/// What a ray met.
///
/// It is a copy.
#[derive(Value)]
struct Hit {
    /// Where, in the world.
    point: [f32; 3],
    surface: Surface,
}

#[derive(Value)]
enum Surface {
    /// Nothing solid.
    Air,
    Slope(f32, f32),
}

/// Two bodies have met.
#[derive(Value)]
#[gambol(message)]
struct Collided {
    /// The other body.
    other: Entity,
}

#[derive(Default)]
struct Body(f32);

struct Sound;

#[derive(Default)]
struct Engine {
    bodies: HashMap<Entity, Body>,
    gravity: f32,
}

fn engine() -> Host {
    let mut host = Host::new();
    let mut physics = host.module("engine.physics");
    physics
        .value::<Collided>()
        .function("raycast(from, to = vec3(0, -1, 0))", |_: [f32; 3], _: [f32; 3]| None::<Hit>)
        .doc("The first thing on a line.")
        .variable("gravity", |engine: &mut Engine| &mut engine.gravity)
        .doc("In metres a second squared.")
        .getter("bodies", |engine: &Engine| engine.bodies.len())
        .setter("paused", |_: bool| ());
    physics
        .component("Body", |engine: &mut Engine| &mut engine.bodies)
        .doc("Something that falls.")
        .field("mass", |body| &mut body.0)
        .doc("In kilograms.")
        .setter("push", |_: &mut Body, _: [f32; 2]| ());
    let mut audio = host.module("engine.audio");
    audio
        .class("Sound", |_: &mut Engine, _| None::<&mut Sound>)
        .method("follow(body, then)", |_: &Sound, _: Handle<Body>, _: Option<OnHit>| ())
        .method("silence()", || Handle::<Sound>::new(0));
    audio.task("play(name)", |_: Pending<bool>, _: &str| ());
    host
}

#[test]
fn the_host_writes_its_api_as_documented_source() {
    let modules = engine().declarations().into_iter().map(|(module, source)| format!("== {module}\n{source}"));
    insta::assert_snapshot!(modules.collect::<String>());
}

#[test]
fn a_package_is_checked_and_built_from_the_written_declarations_alone() {
    let root = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(root.path().join(name), text).unwrap();
    write("gambol.toml", "[package]\nhost = \"api\"\n");
    write("main.gam", "import engine.physics\nfn main() { print(physics.raycast(vec3(0, 0, 0))?.point) }");
    engine().write_declarations(root.path().join("api")).unwrap();
    let written_at = || root.path().join("api/engine/audio.gam").metadata().unwrap().modified().unwrap();
    let first = written_at();
    engine().write_declarations(root.path().join("api")).unwrap();
    assert_eq!(written_at(), first);

    let package = Package::open(root.path()).unwrap();
    assert_eq!(package.check().to_string(), "");
    engine()
        .link(package.build(CompileOptions::default()).unwrap().bundle, Backend::Auto, &Settings::default())
        .unwrap();
    engine().load(root.path()).unwrap();
}

#[test]
fn linking_reports_every_import_that_is_missing_or_different() {
    let declarations = "
        struct Hit { var surface: int; var point: vec3 }
        message Collided(with: Entity)
        extern fn raycast(from: vec3, to: vec3) -> Hit?
        extern fn raycats()
        extern var bodies: int
        extern let gravity: int
        extern component Joint {}
    ";
    let main = "
        import engine.physics
        import engine.audio
        fn main() {
            print(physics.raycast(vec3(0, 0, 0), vec3(0, 0, 0)))
            physics.raycats()
            physics.bodies += physics.gravity
            print(audio.play(\"now\"))
            spawn { physics.Joint() }
        }
    ";
    let audio = "extern fn play(name: string) -> bool";
    let sources = [("main.gam", main), ("engine/physics.gam", declarations), ("engine/audio.gam", audio)];
    let bundle = compile(&Host::new(), &Package::from_sources(sources));
    let mut host = engine();
    host.on_broadcast(|_: Collided| ());
    insta::assert_snapshot!(host.link(bundle, Backend::Auto, &Settings::default()).err().unwrap());
}

#[test]
fn what_the_scripts_do_not_use_need_not_be_provided() {
    let bundle = compile(&engine(), &package("import engine.physics\nfn main() { print(physics.Collided(spawn {})) }"));
    assert!(Host::new().link(bundle, Backend::Auto, &Settings::default()).is_ok());
}
