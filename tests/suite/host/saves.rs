//! The host's side of saves and reloads.

use std::collections::HashMap;

use gambol::{Backend, Callback, Entity, ErrorKind, Handle, Host, HostItem, Log, Pending, Program, Settings, lend};

use super::{Rig, compile, each_way, package};

#[derive(Default)]
struct Engine {
    volumes: HashMap<u64, Sound>,
    tags: HashMap<Entity, Tag>,
    question: Option<Pending<i64>>,
    cancelled: usize,
    callback: Option<Tally>,
}

type Tally = Callback<fn(i64) -> i64>;

struct Sound(i64);

#[derive(Default)]
struct Tag(String);

const GAME: &str = r#"
    import engine
    task main() {
        let sound = engine.sound(1)
        let tagged = spawn { engine.Tag(text: "boss") }
        var total = 0
        engine.keep(|n| { total += n; total })
        let answer = engine.ask()
        print("{answer} {sound.volume} {sound == engine.sound(2)} {tagged.get<engine.Tag>()!.text}")
    }"#;

fn host() -> Host {
    let mut host = Host::new();
    let mut module = host.module("engine");
    module
        .class("Sound", |engine: &mut Engine, key| engine.volumes.get_mut(&key))
        .field("volume", |sound| &mut sound.0);
    module.component("Tag", |engine: &mut Engine| &mut engine.tags).field("text", |tag| &mut tag.0);
    module.function("sound(key)", Handle::<Sound>::new);
    module.function("keep(callback)", |engine: &mut Engine, it: Tally| engine.callback = Some(it));
    module
        .task("ask()", |engine: &mut Engine, pending: Pending<i64>| engine.question = Some(pending))
        .on_cancel(|engine: &mut Engine, _: Pending<i64>| engine.cancelled += 1);
    host
}

fn link(source: &str) -> Program {
    host().link(compile(&host(), &package(source)), Backend::Auto, &Settings::default()).unwrap()
}

fn started(rig: &mut Rig) -> Engine {
    let mut engine = Engine { volumes: [(1, Sound(7))].into(), ..Engine::default() };
    lend(&mut engine, || rig.world.start_main());
    engine
}

#[test]
fn hooks_save_and_load_the_hosts_objects_components_and_tasks() {
    each_way(&host(), GAME, |rig| {
        let engine = started(rig);
        let refusal = rig.world.save().unwrap_err().to_string();
        assert!(refusal.contains("`engine.Tag`") && refusal.contains("save_with"), "{refusal}");
        let unsavable = |item: HostItem| if let HostItem::Task { .. } = item { Err("wait".into()) } else { Ok(vec![]) };
        assert!(rig.world.save_with(unsavable).unwrap_err().to_string().contains("task `engine.ask`: wait"));
        let save = rig.world.save_with(|item| match item {
            HostItem::Object { key, .. } => Ok(vec![engine.volumes[&key].0 as u8]),
            HostItem::Component { entity, .. } => Ok(engine.tags[&entity].0.clone().into_bytes()),
            _ => Ok(Vec::new()),
        });
        let (save, log, mut fresh) = (save.unwrap(), Log::new(), Engine::default());
        assert!(rig.world.load(&save).unwrap_err().to_string().contains("load_with"));

        let mut loaded = Rig { world: link(GAME).start(&Settings::default(), log.clone()).unwrap(), log };
        let mut question = [0; 2];
        let restored = loaded.world.load_with(&save, |item, bytes| {
            match item {
                HostItem::Object { key, .. } => {
                    *key = 2;
                    fresh.volumes.insert(2, Sound(bytes[0].into()));
                }
                HostItem::Component { entity, .. } => {
                    _ = fresh.tags.insert(*entity, Tag(String::from_utf8_lossy(bytes).into()))
                }
                HostItem::Task { pending, .. } => question = *pending,
                _ => return Err("unknown".into()),
            }
            Ok(())
        });
        let question = restored.map(|_| loaded.world.pending::<i64>(question).unwrap()).unwrap();
        lend(&mut fresh, || loaded.world.complete(question, 42)).unwrap();
        assert_eq!(loaded.said(), ["42 7 true boss"]);
    });
}

#[test]
fn the_hosts_handles_survive_a_reload() {
    each_way(&host(), GAME, |rig| {
        let mut engine = started(rig);
        let (callback, question) = (engine.callback.clone().unwrap(), engine.question.unwrap());
        assert_eq!(callback.call(&mut rig.world, (1,)), Ok(1));
        let edited = GAME
            .replace("+= n", "+= 10 * n")
            .replace("sound(2)", "sound(1)")
            .replace("task main", "var f = || 1\ntask main");
        rig.world.reload(&link(&edited)).unwrap();
        assert_eq!(callback.call(&mut rig.world, (2,)), Ok(21));
        lend(&mut engine, || rig.world.complete(question, 42)).unwrap();
        assert_eq!(rig.said(), ["42 7 true boss"]);
    });
}

#[test]
fn handles_to_what_a_reload_dropped_fail_cleanly() {
    each_way(&host(), GAME, |rig| {
        let mut engine = started(rig);
        let program = link("import engine\nfn main() { spawn { engine.Tag() } }");
        assert_eq!(lend(&mut engine, || rig.world.reload(&program)).unwrap().warnings.len(), 1);
        assert_eq!(engine.cancelled, 1);
        assert_eq!(rig.world.complete(engine.question.unwrap(), 1).unwrap_err().kind(), ErrorKind::Stale);
        assert!(engine.callback.unwrap().call(&mut rig.world, (1,)).is_err());
    });
}
