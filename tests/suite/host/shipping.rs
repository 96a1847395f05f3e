//! Bundles that are built to be shipped.

use std::path::Path;

use gambol::{
    Backend, Bundle, BundleError, CompileOptions, Host, Log, LogEntry, Package, Program, ProgramError, Settings,
};
use gambol_bytecode::host::Signature;
use gambol_bytecode::{Type, Unit, bundle};

use super::{compile, package};

fn write_game(root: &Path, has_manifest: bool) {
    let mut files = vec![
        ("game/main.gam", "import ai.steering\nfn main() { steering.seek(0) }"),
        ("game/ai/steering.gam", "fn seek(n: int) { print(1 / n) }"),
    ];
    if has_manifest {
        files.push(("game/gambol.toml", "[dependencies]\ncombat = { path = \"../combat\" }"));
        files.push(("game/fight.gam", "import combat.damage\nfn fight(n: int) { damage.deal(n) }"));
        files.push(("combat/damage.gam", "fn deal(n: int) { print(1 / n) }"));
    }
    for (name, text) in files {
        let path = root.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
    }
}

#[test]
fn the_same_sources_build_the_same_bytes_in_any_folder() {
    for (has_manifest, opened) in [(true, "game"), (false, "game/main.gam")] {
        let [first, second] = ["here", "some/where else"].map(|folder| {
            let root = tempfile::tempdir().unwrap();
            write_game(&root.path().join(folder), has_manifest);
            let package = Package::open(root.path().join(folder).join(opened)).unwrap();
            package.build(CompileOptions::default()).unwrap().bundle.to_bytes()
        });
        assert_eq!(first, second);
    }
}

#[test]
fn a_build_script_writes_a_bundle_that_the_game_loads() {
    let root = tempfile::tempdir().unwrap();
    write_game(root.path(), true);
    let output = root.path().join("game.gamb");
    Package::open(root.path().join("game")).unwrap().build_for_cargo(&output).unwrap();
    let trace = || {
        let mut world = Host::new().load(&output).unwrap().start(&Settings::default(), Log::new()).unwrap();
        world.function::<fn()>("main").unwrap().call(&mut world, ()).unwrap_err().to_string()
    };
    assert_eq!(trace(), "fault: division by zero\n  at seek (ai/steering.gam:1:25)\n  at main (main.gam:2:13)");

    Bundle::read(&output).unwrap().stripped().unwrap().write(&output).unwrap();
    assert_eq!(trace(), "fault: division by zero\n  at seek\n  at main");
    assert!(!String::from_utf8_lossy(&std::fs::read(&output).unwrap()).contains(".gam"));

    std::fs::write(root.path().join("game/main.gam"), "fn main() { nothing() }").unwrap();
    let failure = Package::open(root.path().join("game")).unwrap().build_for_cargo(&output);
    assert!(matches!(failure, Err(ProgramError::Source(_))) && Bundle::read(&output).is_ok());
}

#[test]
fn a_truncated_damaged_or_newer_bundle_is_refused() {
    let root = tempfile::tempdir().unwrap();
    let whole = compile(&Host::new(), &package("fn main() {}")).to_bytes();
    let changed =
        |position: usize| [&whole[..position], &[whole[position].wrapping_add(1)], &whole[position + 1..]].concat();
    for (bytes, complaint) in
        [(whole[..whole.len() - 1].to_vec(), "truncated"), (changed(whole.len() - 1), "damaged"), (changed(8), "newer")]
    {
        std::fs::write(root.path().join("game.gamb"), bytes).unwrap();
        let error = Host::new().load(root.path().join("game.gamb")).err().unwrap();
        assert!(error.to_string().contains(complaint), "{error}");
    }
}

#[test]
fn loading_verifies_the_types_of_what_the_host_calls_and_makes() {
    let source = "class Box { var text: string }\nfn length(box: Box, then: fn(string)) -> int { box.text.len() }";
    let honest = bundle::decode(&compile(&Host::new(), &package(source)).to_bytes()).unwrap();
    fn make_int(unit: &mut Unit, pick: fn(&mut Unit) -> &mut Signature) {
        let int = unit.types.table().iter().find(|(_, ty)| **ty == Type::Int).unwrap().0;
        pick(unit).parameters[0] = int;
    }
    let forgeries: [fn(&mut Unit); 4] = [
        |unit| make_int(unit, |unit| &mut unit.exports[0].signature),
        |unit| make_int(unit, |unit| &mut unit.function_types[0].signature),
        |unit| unit.exports[0].signature.waits = true,
        |unit| unit.externs.extend(unit.classes.iter().find(|(_, class)| class.name == "main.Box").map(|(id, _)| id)),
    ];
    for forge in forgeries {
        let mut unit = honest.clone();
        forge(&mut unit);
        assert!(matches!(Bundle::from_bytes(&bundle::encode(&unit)), Err(BundleError::Invalid(_))));
    }
}

/// A release is held to its own version's bundle for good, so a new version comes with a way to read the old ones.
#[test]
fn the_kept_bundle_of_every_version_runs() {
    for version in 1..=bundle::VERSION {
        let bundle = Bundle::read(format!("{}/tests/bundles/version-{version}.gamb", env!("CARGO_MANIFEST_DIR")));
        let (log, settings) = (Log::new(), Settings::default());
        let program = Program::link(bundle.unwrap(), Backend::Auto, &settings).unwrap();
        let mut world = program.start(&settings, log.clone()).unwrap();
        world.start_main();
        (0..3).for_each(|_| world.step(1.0));
        let printed = ["Grok has 25 hp", r#"(["gold": [2, 4]], 5.0)"#];
        assert_eq!(log.take(), printed.map(|line| LogEntry::Print(line.into())));
    }
}
