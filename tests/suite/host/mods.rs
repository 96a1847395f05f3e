//! Mods: grants, budgets, blame and disabling.

use gambol::internal::Collector;
use gambol::{Backend, Component, ErrorKind, FaultKind, Host, Package, Settings, Spawn, Value};

use super::{Rig, compile, each_way_with};

const GAME: [(&str, &str); 3] = [
    ("main.gam", "import rules\nimport engine.files\nfn main() { files.delete(\"log\"); print(rules.halve(4)) }"),
    ("secrets.gam", "let password = 1"),
    (
        "rules.gam",
        "message Poke
        var ticks = 0
        fn halve(n: int) -> int { 2 / n }
        fn busy() { for _ in 0..100 { ticks += 0 } }
        fn tick_count() -> int { ticks }
        fn allocate() -> int { (0..100_000).to_list().len() }
        @order(1) component Clock { on update { ticks += 1 } }",
    ),
];

fn host() -> Host {
    let mut host = Host::new();
    host.module("engine.files").function("delete(path)", |_: &str| ());
    host.module("engine.sound").function("beep()", || ());
    host.grant("extra", ["rules", "engine.sound"]);
    host
}

fn modded(source: &str) -> Package {
    let mut package = Package::from_sources(GAME);
    package.add_mod_sources("extra", [("main.gam", source), ("util.gam", "fn one() -> int { 1 }")]).unwrap();
    package
}

fn sandboxed(source: &str, test: impl Fn(&mut Rig)) {
    let mut settings = Settings::default();
    (settings.fuel, settings.max_memory) = (Some(5_000_000), 4 << 20);
    each_way_with(&host(), &modded(source), settings, &[Collector::Paced], test);
}

fn ticks(rig: &mut Rig) -> i64 {
    rig.world.function::<fn() -> i64>("tick_count").unwrap().call(&mut rig.world, ()).unwrap()
}

#[test]
fn a_mod_uses_its_own_modules_and_those_that_it_is_granted() {
    let source = "
        import util
        import rules
        import engine.sound
        component Clock : rules.Clock { override on update { sound.beep(); rules.ticks += 10 * util.one() } }
        fn main() { spawn { Clock() } }
    ";
    sandboxed(source, |rig| {
        rig.run("extra.main.main").unwrap();
        // The mod's `Clock` and `main` do not make the game's ambiguous.
        rig.world.spawn(Spawn::new().with("Clock")).unwrap();
        rig.run("main").unwrap();
        rig.step();
        assert_eq!((ticks(rig), rig.said()), (11, vec!["0".to_owned()]));
    });
}

#[test]
fn the_compiler_refuses_what_is_not_granted() {
    for (source, complaint) in [
        ("import secrets", "the package `extra` may not import `secrets`"),
        ("import engine.files", "the package `extra` may not import `engine.files`"),
        ("import std.json", "the package `extra` may not import `std.json`"),
        ("extern fn delete(path: string)", "the mod `extra` cannot declare anything `extern`"),
        ("@native fn quit()", "native"),
    ] {
        let report = host().compile(&modded(source)).unwrap_err().to_string();
        assert!(report.contains(complaint), "{report}");
    }
    assert!(
        host().grant("extra", ["engine.*", "std.*"]).compile(&modded("import engine.files\nimport std.json")).is_ok()
    );
    assert!(modded("import rules").check().has_errors(), "without a host, a mod is granted nothing");
}

#[test]
fn the_loader_refuses_it_again() {
    let source = "import engine.files\nimport secrets\nfn wipe() { files.delete(\"{secrets.password}\") }";
    let bundle = compile(host().grant("extra", ["engine.files", "secrets"]), &modded(source));
    let refusal = |bundle| host().link(bundle, Backend::Auto, &Settings::default()).err().unwrap().to_string();
    let refused = |module| format!("the package `extra` imports `{module}`, which this host does not grant it");
    assert_eq!(refusal(bundle.clone().stripped().unwrap()), [refused("engine.files"), refused("secrets")].join("\n"));

    let mut unit = gambol_bytecode::bundle::decode(&bundle.to_bytes()).unwrap();
    unit.packages.values_mut()[0].imports.clear();
    let understated = gambol::Bundle::from_bytes(&gambol_bytecode::bundle::encode(&unit)).unwrap();
    assert_eq!(refusal(understated), refused("engine.files"));
}

#[test]
fn a_mod_cannot_take_the_name_of_anything_else() {
    for name in ["rules", "std", "core", "my-mod", "extra"] {
        assert!(modded("").add_mod_sources(name, [("main.gam", "")]).is_err(), "{name}");
    }
    let mut package = Package::from_sources(GAME);
    package.add_mod_sources("engine", [("main.gam", "import engine.files")]).unwrap();
    assert!(host().compile(&package).unwrap_err().to_string().contains("`engine` cannot name a mod"));
}

#[test]
fn a_mod_cannot_imitate_a_message_that_the_host_hears() {
    #[derive(Value)]
    struct Poke;
    let mut host = host();
    host.on_broadcast(|_: Poke| Err::<(), _>("heard"));
    let source = "message Poke\nfn main() { broadcast(Poke()) }";
    each_way_with(&host, &modded(source), Settings::default(), &[Collector::Paced], |rig| {
        rig.run("extra.main.main").unwrap();
        rig.world.broadcast(Poke).unwrap();
        assert_eq!(rig.said(), ["fault: heard"]);
    });
}

#[test]
fn a_mods_folder_is_read_and_its_manifest_adds_nothing() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("sdk")).unwrap();
    for (name, text) in [
        ("gambol.toml", "[package]\nhost = \"sdk\"\n[dependencies]\nabsent = { path = \"../absent\" }"),
        ("sdk/rules.gam", "fn halve(n: int) -> int { 99 }"),
        ("main.gam", "import rules\nfn main() { print(rules.halve(1)) }"),
    ] {
        std::fs::write(root.path().join(name), text).unwrap();
    }
    let mut package = Package::from_sources(GAME);
    package.add_mod("extra", root.path()).unwrap();
    assert!(package.add_mod("absent", root.path().join("absent")).unwrap_err().to_string().contains("no such file"));
    each_way_with(&host(), &package, Settings::default(), &[Collector::Paced], |rig| {
        rig.run("extra.main.main").unwrap();
        assert_eq!(rig.said(), ["2"]);
    });
}

#[test]
fn a_mod_inside_the_games_folder_is_refused() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(root.path().join("mods/extra")).unwrap();
    for name in ["main.gam", "mods/extra/main.gam"] {
        std::fs::write(root.path().join(name), "fn main() { }").unwrap();
    }
    let refusal = Package::open(root.path()).unwrap().add_mod("extra", root.path().join("mods/extra")).unwrap_err();
    assert!(refusal.to_string().contains("inside the game's folder"), "{refusal}");
}

#[test]
fn a_runaway_costs_one_call_and_is_named() {
    let source = r#"
        import rules
        fn dive(n: int) -> int { dive(n + 1) + dive(n + 2) }
        component Runaway {
            var how = 0
            on update {
                entity.destroy()
                if how == 0 { while true { rules.busy() } }
                if how == 1 { var text = "x"; while true { text += text } }
                if how == 2 { print(dive(0)) }
                if how == 3 { print("x".repeat(1_000_000_000_000).len()) }
                print(rules.halve(0))
            }
        }
    "#;
    sandboxed(source, |rig| {
        use FaultKind::{Depth, Fuel, Memory, Script};
        rig.world.spawn(Spawn::new().with("Clock")).unwrap();
        for (how, kinds) in [&[Fuel][..], &[Memory], &[Depth, Fuel], &[Fuel], &[Script]].into_iter().enumerate() {
            rig.world.spawn(Spawn::new().with(Component::new("extra.main.Runaway").set("how", how))).unwrap();
            rig.step();
            let [fault] = <[_; 1]>::try_from(rig.faults()).unwrap();
            assert!(kinds.contains(&fault.kind) && fault.package.as_deref() == Some("extra"), "{how}: {fault}");
            assert!(fault.to_string().lines().next().unwrap().ends_with("(in the package `extra`)"));
            assert_eq!(ticks(rig), how as i64 + 1);
        }
        let halve = rig.world.function::<fn(i64) -> i64>("halve").unwrap();
        assert_eq!(halve.call(&mut rig.world, (0,)).unwrap_err().fault().unwrap().package, None);
    });
}

#[test]
fn disabling_a_hoarder_stops_it_and_gives_the_memory_back() {
    let source = r#"
        class Node { var next: Node?; var load: List<int> }
        class Vault { var loads: List<List<int>> = [] }
        let vault = Vault()
        var head: Node? = none
        component Hoarder {
            var own: List<List<int>> = []
            on update { while true { let load = List<int>.filled(1000, 0); vault.loads.push(load); own.push(load); head = Node(head, load) } }
            on destroy { print("on destroy") }
        }
        fn main() {
            spawn { Hoarder() }
            bg { defer { print("defer") }; while true { wait_frames(2); print("still here") } }
        }
    "#;
    sandboxed(source, |rig| {
        rig.world.spawn(Spawn::new().with("Clock")).unwrap();
        rig.run("extra.main.main").unwrap();
        rig.step();
        let (fault, allocate) = (rig.faults().remove(0), rig.world.function::<fn() -> i64>("allocate").unwrap());
        assert_eq!(allocate.call(&mut rig.world, ()).unwrap_err().fault().unwrap().kind, FaultKind::Memory);

        rig.world.disable(&fault.package.unwrap()).unwrap();
        assert_eq!(allocate.call(&mut rig.world, ()), Ok(100_000));
        (0..3).for_each(|_| rig.step());
        assert_eq!((ticks(rig), rig.world.disabled().collect::<Vec<_>>()), (4, vec!["extra"]));
        assert_eq!(rig.run("extra.main.main").unwrap_err().kind(), ErrorKind::Stale);
        let error = rig.world.spawn(Spawn::new().with("extra.main.Hoarder")).unwrap_err();
        assert!(error.to_string().contains("belongs to `extra`, which has been disabled"), "{error}");
        assert_eq!(rig.world.disable("other").unwrap_err().kind(), ErrorKind::Unknown);
    });
}

#[test]
fn a_fault_that_comes_every_frame_does_not_flood_the_log() {
    let source = "component Broken { on update { print([0][frame()]) } }\ncomponent Late { on update { assert(frame() != 500) } }";
    sandboxed(source, |rig| {
        let broken = rig.world.spawn(Spawn::new().with("extra.main.Broken").with("extra.main.Late")).unwrap();
        (0..1500).for_each(|_| rig.step());
        let faults = rig.faults();
        let counts: Vec<_> = faults.iter().map(|fault| fault.occurrences).collect();
        assert_eq!(counts, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 100, 1, 1000]);
        assert!(faults[12].to_string().contains("1000 times so far"));
        rig.world.destroy(broken);
    });
}

#[test]
fn a_dependency_is_named_in_faults_and_can_be_held_to_grants() {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("game/gambol.toml", "[dependencies]\ncombat = { path = \"../combat\" }"),
        ("game/main.gam", "import combat.damage\nfn main() { damage.deal(0) }"),
        ("combat/damage.gam", "import engine.sound\nfn deal(n: int) { sound.beep(); print(1 / n) }"),
    ] {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
    }
    let package = Package::open(root.path().join("game")).unwrap();
    each_way_with(&host(), &package, Settings::default(), &[Collector::Paced], |rig| {
        assert_eq!(rig.run("main").unwrap_err().fault().unwrap().package.as_deref(), Some("combat"));
    });
    let mut strict = host();
    strict.grant("combat", ["std.*"]);
    assert!(strict.compile(&package).is_err());
    assert!(strict.link(compile(&host(), &package), Backend::Auto, &Settings::default()).is_err());
}
