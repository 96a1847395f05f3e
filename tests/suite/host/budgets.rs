//! What one mod may take of a step and of the world, and what disabling it gives back.

use gambol::internal::Collector;
use gambol::{Entity, FaultKind, Host, Package, Settings, Spawn};

use super::{Rig, each_way_with};

const RULES: &str = r#"
    message Poke
    class Chest { var gold: List<int> = [1, 2, 3] }
    let chest = Chest()
    var work = 0
    var ticks = 0
    var hook: (fn() -> int)? = none
    fn toil() { for i in 0..1000 { work += i % 2 } }
    task labour() { while true { wait_frames(1); toil() } }
    fn toils() -> int { let done = work / 500; work = 0; done }
    fn tick_count() -> int { ticks }
    fn allocate() -> int { (0..100_000).to_list().len() }
    fn report() { print("{chest.gold} {hook!()}") }
    component Clock { on update { broadcast(Poke()); ticks += 1 } }
    component Villager { on destroy { print("farewell") } }
    component Camp { on create { spawn(name: "tent", parent: entity) { Villager() } } }
"#;

fn modded(source: &str, settings: Settings, test: impl Fn(&mut Rig)) {
    modded_with(source, settings, &[Collector::Paced], test);
}

fn modded_with(source: &str, settings: Settings, collectors: &[Collector], test: impl Fn(&mut Rig)) {
    let (mut host, mut package) = (Host::new(), Package::from_sources([("rules.gam", RULES)]));
    package.add_mod_sources("extra", [("main.gam", format!("import rules\n{source}"))]).unwrap();
    package
        .add_mod_sources("fair", [("main.gam", "import rules\ncomponent Busy { on update { rules.toil() } }")])
        .unwrap();
    host.grant("extra", ["rules", "std.*"]).grant("fair", ["rules"]);
    each_way_with(&host, &package, settings, collectors, test);
}

fn with(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

fn count(rig: &mut Rig, function: &str) -> i64 {
    rig.world.function::<fn() -> i64>(function).unwrap().call(&mut rig.world, ()).unwrap()
}

#[test]
fn a_mod_has_one_budget_for_a_step_however_it_spreads_its_work() {
    for (worker, main) in [
        ("on update { rules.toil() }", ""),
        ("on update { rules.toil(); fault(\"cheap?\") }", ""),
        ("on start { rules.toil() }", ""),
        ("on rules.Poke(_) { rules.toil() }", ""),
        ("initial state Busy { on update { rules.toil() } }", ""),
        ("", "bg { wait_frames(1); rules.toil() }"),
    ] {
        let source = format!(
            "component Worker {{ {worker} }}\nfn main() {{ for _ in 0..500 {{ spawn {{ Worker() }}; {main} }} }}"
        );
        let toils = std::cell::Cell::new(None);
        modded(&source, with(|it| it.mod_fuel = Some(200_000)), |rig| {
            rig.world.spawn(Spawn::new().with("Clock")).unwrap();
            rig.run("extra.main.main").unwrap();
            rig.step();
            let done = count(rig, "toils");
            assert!((10..200).contains(&done), "{worker}{main}: {done}");
            assert_eq!(toils.replace(Some(done)).unwrap_or(done), done, "the back ends differ");
            assert_eq!(count(rig, "tick_count"), 1, "the game's hook ended with the mod's handler");
            let fault = rig.faults().into_iter().find(|fault| fault.kind == FaultKind::Fuel).unwrap();
            assert_eq!(fault.message, "out of fuel: the mod `extra` has spent its budget of 200000 for this step");
            assert_eq!(fault.package.as_deref(), Some("extra"));
            rig.world.disable("extra").unwrap();
        });
    }
}

#[test]
fn each_mod_and_each_step_has_a_budget_of_its_own() {
    let source = "
        let table = (0..100_000).to_list().map(|n| n * n)
        component Spin { on update { while true {} } }
        fn main() { spawn { Spin() } }
        fn hire() { bg rules.labour() }";
    modded(source, with(|it| it.mod_fuel = Some(100_000)), |rig| {
        rig.run("extra.main.hire").unwrap();
        rig.run("extra.main.main").unwrap();
        (0..3).for_each(|_| _ = rig.world.spawn(Spawn::new().with("fair.main.Busy")).unwrap());
        (0..5).for_each(|_| rig.step());
        assert_eq!(count(rig, "toils"), 3 * 5, "the game's task that the mod started is the mod's");
        assert!(rig.faults().iter().all(|fault| fault.package.as_deref() == Some("extra")));
        rig.world.disable("extra").unwrap();
    });
}

#[test]
fn a_mods_entities_are_limited_through_saves() {
    let source = "fn main() { while true { spawn {} } }";
    modded(source, with(|it| (it.mod_entities, it.fuel) = (Some(50), Some(100_000))), |rig| {
        let refusal = "the mod `extra` may not have more than 50 entities";
        assert_eq!((rig.fault_of("extra.main.main").as_str(), rig.world.entities().len()), (refusal, 50));
        let own = rig.world.spawn(Spawn::new()).unwrap();
        let first = rig.world.entities()[0];
        rig.world.destroy(first);
        let save = rig.world.save().unwrap();
        rig.world.load(&save).unwrap();
        assert_eq!((rig.fault_of("extra.main.main").as_str(), rig.world.entities().len()), (refusal, 51));
        rig.world.disable("extra").unwrap();
        assert_eq!(rig.world.entities(), [own]);
    });
}

#[test]
fn disabling_destroys_the_mods_entities_and_spares_the_games() {
    let source = r#"
        component Saddle { on destroy { print("the mod ran") } }
        fn main() {
            let horse = spawn { Saddle(), rules.Camp() }
            find("hero")!.set_parent(horse)
            find("hero")!.add(Saddle())
        }"#;
    modded(source, Settings::default(), |rig| {
        let hero: Entity = rig.world.spawn(Spawn::new().name("hero").with("Villager")).unwrap();
        rig.run("extra.main.main").unwrap();
        assert!(rig.world.find("tent").is_some());
        rig.world.disable("extra").unwrap();
        assert_eq!((rig.world.entities(), rig.said()), (vec![hero], vec!["farewell".to_owned()]));
        assert_eq!((rig.world.parent(hero), rig.world.components(hero).len()), (None, 1));
    });
}

#[test]
fn disabling_frees_a_hoard_wherever_the_mod_keeps_it() {
    for (declarations, grow) in [
        ("import std.collections { Deque }\nlet queue = Deque<string>()", "queue.push_back(load())"),
        ("let chest = rules.Chest()", "chest.gold.push(1)"),
        ("", "spawn(name: load()) {}"),
        ("", "spawn {}"),
        ("", "bg rules.labour()"),
        ("enum Pile { Ground, On(load: string, below: Pile) }\nvar pile = Pile.Ground", "pile = Pile.On(load(), pile)"),
        (
            "fn keeper() -> fn(string) { let all: List<string> = []; |it| all.push(it) }\nlet keep = keeper()",
            "keep(load())",
        ),
        (
            "component Bag { var all: List<string> = [] }\nlet bag = (spawn { Bag() }).get<Bag>()!",
            "bag.all.push(load())",
        ),
        (
            "component Bag { shared var all: List<string> = [] }",
            "let hero = find(\"hero\")!; if !hero.has<Bag>() { hero.add(Bag()) }; hero.get<Bag>()!.all.push(load())",
        ),
        ("message Parcel(load: string)", "find(\"hero\")!.send_after(1000, Parcel(load()))"),
    ] {
        let source = format!(
            "{declarations}\nfn load() -> string {{ \"{{random()}}\".repeat(50) }}\nfn main() {{ while true {{ {grow} }} }}"
        );
        modded(&source, with(|it| (it.max_memory, it.fuel) = (4 << 20, Some(20_000_000))), |rig| {
            rig.world.spawn(Spawn::new().name("hero")).unwrap();
            assert_eq!(rig.run("extra.main.main").unwrap_err().fault().unwrap().kind, FaultKind::Memory);
            rig.world.collect_garbage();
            assert!(rig.world.memory_in_use() > 1 << 20, "{grow}");
            rig.world.disable("extra").unwrap();
            assert!(rig.world.memory_in_use() < 1 << 19, "{grow}: {}", rig.world.memory_in_use());
            assert_eq!(count(rig, "allocate"), 100_000);
            let save = rig.world.save().unwrap();
            rig.world.load(&save).unwrap();
        });
    }
}

#[test]
fn thousands_of_faults_of_memory_do_not_stall_a_step() {
    let source = "
        let kept: List<List<int>> = []
        component Hog { on update { for i in 0..100 { kept.push([i]) } } }
        fn main() { for _ in 0..10_000 { spawn { Hog() } } }
        fn release() -> int { kept.clear(); rules.allocate() }";
    modded(source, with(|it| (it.max_memory, it.report_every_fault) = (8 << 20, true)), |rig| {
        rig.run("extra.main.main").unwrap();
        rig.world.step(1.0);
        let faults = rig.faults();
        assert!(faults.len() > 8000 && faults.iter().all(|fault| fault.kind == FaultKind::Memory));
        assert_eq!(count(rig, "extra.main.release"), 100_000);
        rig.world.disable("extra").unwrap();
    });
}

#[test]
fn what_a_runaway_call_held_is_free_for_the_next_one() {
    // With so much garbage, each collection near the limit finds a little room, until the ration is spent.
    let source = "
        class Link { let next: Link? }
        var litter: Link? = none
        component Runaway {
            on update {
                rules.work += rules.allocate() / 200
                var head: Link? = none
                while head == none || head != litter {
                    head = Link(head)
                    for _ in 0..3 { litter = Link(none) }
                }
            }
        }
        fn main() { for _ in 0..5 { spawn { Runaway() } } }";
    modded(source, with(|it| (it.max_memory, it.report_every_fault) = (2 << 20, true)), |rig| {
        rig.run("extra.main.main").unwrap();
        rig.world.step(1.0);
        assert_eq!((rig.faults().len(), count(rig, "toils")), (5, 5));
        rig.world.disable("extra").unwrap();
    });
}

#[test]
fn disabling_leaves_alone_what_the_game_can_reach() {
    let source = r#"
        class Link { var name: string; var gold: List<int> }
        let borrowed = rules.chest
        let link = Link("a".repeat(3), rules.chest.gold)
        fn main() { let own = link; rules.hook = || own.name.len() + 10 * link.name.len() + 100 * borrowed.gold.len() }"#;
    let collectors = [Collector::Paced, Collector::AtEveryAllocation, Collector::Interleaved];
    modded_with(source, Settings::default(), &collectors, |rig| {
        rig.run("extra.main.main").and_then(|()| rig.run("report")).unwrap();
        rig.world.disable("extra").and_then(|()| rig.run("report")).unwrap();
        assert_eq!(rig.said(), ["[1, 2, 3] 333", "[1, 2, 3] 3"]);
    });
}
