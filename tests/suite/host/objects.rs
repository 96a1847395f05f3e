//! `extern class` and `extern component`.

use std::collections::HashMap;

use gambol::internal::Collector;
use gambol::{Component, Entity, Handle, Host, Pending, Scene, Settings, Spawn, lend};

use super::{each_way, each_way_with, package};

#[derive(Default)]
struct Engine {
    sounds: HashMap<u64, Sound>,
    transforms: HashMap<Entity, Transform>,
    fading: Vec<Pending>,
}

struct Sound {
    volume: f32,
    name: String,
}

#[derive(Debug, Default, PartialEq)]
struct Transform {
    position: [f32; 3],
    label: String,
}

fn host() -> Host {
    let mut host = Host::new();
    let mut module = host.module("engine");
    module
        .class("Sound", |engine: &mut Engine, key| engine.sounds.get_mut(&key))
        .field("volume", |sound| &mut sound.volume)
        .getter("name", |sound: &Sound| sound.name.clone())
        .method("scale(by)", |sound: &mut Sound, by: f32| sound.volume *= by)
        .method("stop()", |engine: &mut Engine, sound: Handle<Sound>| engine.sounds.remove(&sound.key()).is_some())
        .task("fade()", |engine: &mut Engine, _: Handle<Sound>, pending: Pending| engine.fading.push(pending))
        .method("by_key(key)", Handle::<Sound>::new);
    module.function("play(name)", |engine: &mut Engine, name: String| {
        let key = engine.sounds.len() as u64;
        engine.sounds.insert(key, Sound { volume: 1.0, name });
        Handle::<Sound>::new(key)
    });
    module
        .component("Transform", |engine: &mut Engine| &mut engine.transforms)
        .field("position", |transform| &mut transform.position)
        .field("label", |transform| &mut transform.label)
        .getter("height", |transform: &Transform| transform.position[1]);
    module.function("transform_of(entity)", Handle::<Transform>::of);
    host
}

#[test]
fn scripts_use_the_fields_methods_and_tasks_of_a_class() {
    let source = r#"
        import engine
        task main() {
            let sound = engine.play("boom")
            sound.volume += 1
            sound.scale(by: 0.25)
            print("{sound} {sound.name} {sound.volume}")
            sound.fade()
            print(sound.stop())
            print(sound.volume)
        }
    "#;
    each_way(&host(), source, |rig| {
        let mut engine = Engine::default();
        lend(&mut engine, || rig.world.start_main());
        assert_eq!(rig.said(), ["Sound boom 0.5"]);
        let fade = engine.fading[0];
        lend(&mut engine, || rig.world.complete(fade, ())).unwrap();
        assert_eq!(rig.said(), ["true", "fault: this `Sound` no longer exists"]);
    });
}

#[test]
fn one_host_object_is_always_the_same_script_object() {
    let source = r#"
        import engine { Sound }
        let names: Map<Sound, string> = [:]
        fn remember(sound: Sound) { names[sound] = "kept" }
        fn main() {
            for round in 0..40 {
                let passing = Sound.by_key(round % 3)
                assert(["{round}"].len() == 1 && passing == Sound.by_key(round % 3) && passing != Sound.by_key(7))
            }
            print(names[Sound.by_key(7)])
        }
        fn only() -> Sound { names.keys()[0] }
    "#;
    each_way(&host(), source, |rig| {
        let (world, seven) = (&mut rig.world, Handle::<Sound>::new(7));
        world.function::<fn(Handle<Sound>)>("remember").unwrap().call(world, (seven,)).unwrap();
        world.collect_garbage();
        world.start_main();
        assert_eq!(world.function::<fn() -> Handle<Sound>>("only").unwrap().call(world, ()), Ok(seven));
        assert_eq!(rig.said(), ["kept"]);
    });
}

#[test]
fn objects_that_scripts_have_let_go_of_take_no_memory() {
    let source = "import engine\nfn main() { for key in 0..200_000 { _ = engine.Sound.by_key(key) } }";
    let mut settings = Settings::default();
    settings.max_memory = 1 << 20;
    each_way_with(&host(), &package(source), settings, &[Collector::Paced], |rig| rig.run("main").unwrap());
}

const MOVER: &str = r#"
    import engine { Transform, transform_of }
    component Mover {
        require transform: Transform
        on create { print("created at {transform.position} as '{transform.label}'") }
        on update { transform.position.y += 1 }
        on destroy { print("destroyed at {transform.height}") }
    }
    prefab Crate { Mover(); Transform(position: vec3(1, 2, 3), label: "crate") }
    var kept: Transform? = none
    fn known() -> Entity { spawn Crate { Transform(label: "known{1}") } }
    fn chosen() -> Entity { let what = [Crate][0]; spawn what { Transform(position: vec3(0, 5, 0)) } }
    fn added() -> Entity { let it = spawn {}; it.add(Transform()); it.add(Mover()); it }
    fn keep(it: Entity) { kept = it.get<Transform>(); assert(kept == transform_of(it) && all<Transform>().len() == 1) }
    fn replace() { let it = kept!.entity; it.remove<Transform>(); it.add(Transform()) }
    fn read_kept() { print(kept!.position) }
"#;

#[test]
fn the_host_stores_a_component_from_before_create_until_after_destroy() {
    each_way(&host(), MOVER, |rig| {
        let ways = [
            ("known", "created at vec3(1.0, 2.0, 3.0) as 'known1'", 3.0),
            ("chosen", "created at vec3(0.0, 5.0, 0.0) as 'crate'", 6.0),
            ("added", "created at vec3(0.0, 0.0, 0.0) as ''", 1.0),
        ];
        for (way, created, height) in ways {
            let (mut engine, make) = (Engine::default(), rig.world.function::<fn() -> Entity>(way).unwrap());
            let entity = lend(&mut engine, || make.call(&mut rig.world, ())).unwrap();
            lend(&mut engine, || rig.step());
            assert_eq!(engine.transforms[&entity].position[1], height);
            lend(&mut engine, || rig.world.destroy(entity));
            assert_eq!(rig.said(), [created, &format!("destroyed at {height:?}")]);
            assert!(engine.transforms.is_empty());
        }
    });
}

#[test]
fn a_removed_component_is_stale_even_when_its_entity_has_another() {
    each_way(&host(), MOVER, |rig| {
        lend(&mut Engine::default(), || {
            let entity = rig.world.spawn(Spawn::new().with("Transform")).unwrap();
            rig.world.function::<fn(Entity)>("keep").unwrap().call(&mut rig.world, (entity,)).unwrap();
            rig.run("replace").unwrap();
            assert!(rig.fault_of("read_kept").ends_with("this `Transform` has been removed from its entity"));
        });
    });
}

#[test]
fn a_scene_and_the_host_give_arguments_to_its_component() {
    let text = r#"{"entities": [{"name": "a", "components": {"Transform": {"position": [7, 8, 9]}}}]}"#;
    let scene = Scene::from_bytes("level.json", text.as_bytes()).unwrap();
    each_way(&host(), MOVER, |rig| {
        let mut engine = Engine::default();
        let labelled = Spawn::new().with(Component::new("Transform").set("label", "b".to_owned()));
        let spawned = lend(&mut engine, || scene.spawn(&mut rig.world).map(|()| rig.world.spawn(labelled))).unwrap();
        assert_eq!(engine.transforms[&rig.world.find("a").unwrap()].position, [7.0, 8.0, 9.0]);
        assert_eq!(engine.transforms[&spawned.unwrap()], Transform { position: [0.0; 3], label: "b".into() });

        assert!(lend(&mut engine, || rig.world.spawn(Spawn::new().with("Transform").with("Transform"))).is_err());
        assert_eq!(engine.transforms.len(), 2, "a failed spawn leaves nothing with the host");
    });
}

#[test]
fn scripts_build_no_object_of_the_host_and_give_no_field_that_is_its_own() {
    for (misuse, complaint) in [
        ("print(engine.Sound())", "only the host can build `Sound`"),
        ("spawn { engine.Transform(height: 1) }", "`height` is the host's to set"),
    ] {
        let report = package(&format!("import engine\nfn main() {{ {misuse} }}")).with_host(&host()).check();
        assert!(report.has_errors() && report.to_string().contains(complaint), "{report}");
    }
}

#[test]
fn only_an_exported_component_is_there_without_a_mention() {
    for (attribute, is_there) in [("", false), ("@export", true)] {
        let mut host = Host::new();
        let mut module = host.module("engine");
        module.component("Transform", |engine: &mut Engine| &mut engine.transforms);
        module.declared_as(format!("{attribute} extern component Transform {{}}"));
        each_way(&host, "", |rig| {
            let mut engine = Engine::default();
            let spawned = lend(&mut engine, || rig.world.spawn(Spawn::new().with("Transform")));
            assert_eq!((spawned.is_ok(), engine.transforms.len()), (is_there, usize::from(is_there)));
        });
    }
}
