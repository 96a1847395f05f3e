use gambol_compiler::diagnostics::Edit;
use gambol_compiler::editor::Completions;
use gambol_compiler::source::Span;

use super::{Fixture, edited};

const WORLD: &str = "
interface Usable { fn use() }
class Item {
    /// How many.
    var count = 1
    private var secret = 0
    fn describe(long: bool = false) -> string { \"\" }
    static fn make() -> Item { Item() }
}
class Potion : Item, Usable { var heal = 10; fn use() { } }
enum Team { Red, Blue }
message Hit(damage: int)
component Health { var max = 3; shared var hp: int = 1 }
prefab Grunt { Health() }
fn fight(team: Team, rounds: int) { }
";

fn complete(case: &str) -> Completions {
    let mut fixture = Fixture::new(&format!("{WORLD}{case}"));
    fixture.workspace.complete(&fixture.path, fixture.offset)
}

fn labels(case: &str) -> Vec<String> {
    complete(case).items.into_iter().map(|item| item.label).collect()
}

/// `expected` lists labels that have to be offered, and after a `!` those that may not be.
#[track_caller]
fn check(case: &str, expected: &str) {
    let labels = labels(case);
    for word in expected.split_whitespace() {
        let is_offered = labels.iter().any(|label| label == word.trim_start_matches('!'));
        assert_eq!(is_offered, !word.starts_with('!'), "{word} in {case}: {labels:?}");
    }
}

#[track_caller]
fn check_first(case: &str, expected: &[&str]) {
    let labels = labels(case);
    assert_eq!(&labels[..expected.len().min(labels.len())], expected, "{case}");
}

#[track_caller]
fn check_accepted(case: &str, label: &str, expected: &str) {
    let mut fixture = Fixture::new(case);
    let found = fixture.workspace.complete(&fixture.path, fixture.offset);
    let item = found.items.into_iter().find(|item| item.label == label).expect("it is offered");
    let (view, cursor) = fixture.at_cursor();
    let word = Edit::new(Span::new(cursor.file, found.replaced), item.text.unwrap_or(item.label));
    assert_eq!(edited(view, item.edit.into_iter().chain([word]).collect()), expected);
}

#[test]
fn members_are_inherited_generic_and_narrowed() {
    check("fn f(p: Potion) { p.$0", "heal count describe use !make !fight");
    check("fn f(p: Potion?) {\n    p?.$0\n    let x = 1\n}", "heal count");
    check("fn f(i: Item) { if i is Potion { i.$0 } }", "heal count");
    check("fn f(i: Item) { if i is Usable { i.$0 } }", "use count !heal");
    check("fn f<T: Usable>(t: T) { t.$0 }", "use !count");
    check("fn f(all: List<Potion>) { all.map(|p| p.$0", "heal");
    check("fn f(v: vec2, t: (int, int)) { if v.$0", "x y length !z");
    check("fn f(e: Entity) { e.get<Health>()!.$0 }", "max hp entity alive in_state");
    check("fn f(p: Potion) { match p.$0 }", "heal");
    check("fn f() { Item.$0 }", "make !count");
    check("fn f() { Team.$0 }", "Red Blue values");
    check("class Sub : Potion { override fn use() { super.$0 } }", "use describe !count");
    check("//- other.gam\nimport main { Item }\nfn f(i: Item) { i.$0 }", "count !secret");
    check_accepted("fn f(s: string?) { s.le$0 }", "len", "fn f(s: string?) { s?.len }");
}

#[test]
fn items_carry_types_and_documentation() {
    let item = |case, label| complete(case).items.into_iter().find(|item| item.label == label).unwrap().description;
    let count = item("fn f(p: Potion) { p.$0 }", "count");
    assert_eq!((&*count.heading, count.documentation.as_deref()), ("var count: int = 1", Some("How many.")));
    assert!(item("fn f(all: List<Potion>) { all.$0 }", "push").heading.contains(": Potion)"));
}

#[test]
fn asking_twice_gives_the_same() {
    let mut fixture = Fixture::new("class A { var hp = 1 }\nfn f(a: A) { a.$0 }");
    assert_eq!([(); 2].map(|()| fixture.workspace.complete(&fixture.path, fixture.offset).items.len()), [1, 1]);
}

#[test]
fn names_follow_scope() {
    check(
        "fn f(a: int) { do { let gone = 1 }\nlet b = 2\n$0\nlet later = 3 }",
        "a b fight print Item while !gone !later !self",
    );
    check("class C { var own = 1\nfn m() { $0 }\n}", "own m self");
    check("class C { var own = 1\nstatic fn m() { $0 }\n}", "m !own !self");
    check("class C { var early = 1\nvar own = $0\nvar late = 2 }", "early !late");
    check("component C { on update(dt) { $0 } }", "dt entity goto");
    check("extern fn raycast() -> bool\nfn f() { ray$0 }", "raycast");
    check("fn f<T>(a: $0", "T int Item Team !fight !Grunt");
    check("import std.json as j\nlet a: $0.Json = 1", "j");
    check("fn f() { let a: List<$0", "Item !fight");
    check("$0", "component fn !on !fight");
    check("component C {\n    $0\n}", "on state !class");
    check("@$0", "export");
}

#[test]
fn the_expected_type_comes_first() {
    check_first("fn f(a: int, b: string, c: bool) { let text: string = $0 }", &["b"]);
    check_first("fn f(p: Potion) -> bool { let n: int = p.$0 }", &["count", "heal", "secret"]);
    check_first("fn f(n: int) { fight($0", &["Blue", "Red"]);
    check_first("fn f(n: int, s: string) { fight(rounds: $0) }", &["n"]);
    check_first("fn f(n: int, t: Team) { if t == $0 { } }", &["t", "Blue", "Red"]);
}

#[test]
fn patterns_take_variants() {
    check_first("fn f(t: Team) { match t { $0 } }", &["Blue", "Red"]);
    check_first("fn f(t: Team) {\n    match t {\n        Red => print(1)\n        B$0\n    }\n}", &["Blue"]);
    check("fn f(t: Team?) { match t { Red => 1, Team.$0 } }", "Blue !values");
    check("fn f(t: (Team, int)) { match t { ($0, _) } }", "Blue");
}

#[test]
fn arguments_can_be_named() {
    check("fn f() { fight($0) }", "team: rounds:");
    check("fn f() { fight(Red, $0) }", "rounds: !team:");
    check("fn f() { Potion(heal: 1, $0", "count: !heal:");
    check("fn f(hit: Hit) { hit.with($0) }", "damage:");
    check("fn f() { spawn { Health($0) } }", "max: hp:");
    check("component C { state A { let goal: int\non enter { goto A($0) } } }", "goal:");
}

#[test]
fn the_world_has_places_for_each_kind_of_name() {
    check("component C { on $0 }", "update create changed Hit !enter !Item");
    check("component C { state A { on $0 } }", "enter update Hit !create");
    check("component C : Health { on changed($0) { } }", "hp !max");
    check("component C { state A { on update { goto $0 } }\nstate B { } }", "A B !Item");
    check("component C { state A { }\nfn f() { in_state($0) } }", "A !Item");
    check("fn f(p: Prefab, n: int) { spawn $0 }", "Grunt p !n !Health !fight");
    check("fn f(e: Entity) { e.add($0) }", "Health !Item");
    check("prefab Boss : $0", "Grunt !Health");
    check("fn f() { spawn Grunt { $0 } }", "Health hp !Item !Grunt");
    check("prefab Boss { He$0 }", "Health !Item");
    check("fn f(e: Entity) { e.get<$0 }", "Health Usable !Item !e");
    check("fn f(e: Entity) { e.get<$0>() }", "Health !Item");
    check("fn f() { for x in query<Health, $0", "Health !Item");
    check("task f() { wait_for<$0", "Hit !Health");
    check("fn f(n: int) { if n<$0", "n");
    check("component C { require h: $0 }", "Health !Item");
}

#[test]
fn overrides_are_written_out() {
    check("class C : Potion { override fn use() { }\noverride $0 }", "describe count !use !make");
    check("class C : Potion { override fn $0 }", "describe use !count");
    check("component A { state S { }\non Hit { } }\ncomponent B : A { override $0 }", "S Hit");
    let base = "class A<T> { task go(to: T, fast: bool = true) -> T { to } }\nclass B : A<int> { override ";
    check_accepted(
        &format!("{base}g$0 }}"),
        "go",
        &format!("{base}task go(to: int, fast: bool = true) -> int {{ }} }}"),
    );
}

#[test]
fn imports_are_completed_and_added() {
    let module = "//- ai/steering.gam\nfn seek() { }\nfn flee() { }\nprivate fn hidden() { }";
    check(&format!("import $0\n{module}"), "ai.steering std.json !main !core.list");
    check(&format!("import ai.$0\n{module}"), "steering !json");
    check(&format!("import ai.steering {{ seek, $0 }}\n{module}"), "flee !seek !hidden");
    check(&format!("import ai.steering as s\nfn f() {{ s.$0 }}\n{module}"), "seek !hidden !print");
    check(&format!("fn f() {{ hid$0 }}\n{module}"), "!hidden");
    let accepted = |before: &str, label, after: &str| {
        check_accepted(&format!("{before}\n{module}"), label, &format!("{after}\n{module}"))
    };
    accepted(
        "// Top.\n/// Doc.\nfn f() { se$0 }",
        "seek",
        "// Top.\nimport ai.steering { seek }\n/// Doc.\nfn f() { seek }",
    );
    accepted(
        "fn f() { se$0 }\nimport ai.steering { flee }",
        "seek",
        "fn f() { seek }\nimport ai.steering { flee, seek }",
    );
    accepted("fn f() { let q: Deq$0 }", "Deque", "import std.collections { Deque }\nfn f() { let q: Deque }");
    accepted("fn f() { stee$0 }", "steering", "import ai.steering\nfn f() { steering }");
}

#[test]
fn interpolation_is_code_and_text_is_not() {
    check("fn f(p: Potion) { print(\"a {p.$0} b\") }", "heal");
    check("fn f(p: Potion) { print(\"a {$0\") }", "p");
    check("fn f(p: Potion) {\n    print(\"a {p.describe($0\n}", "long:");
    for case in ["fn f() { print(\"a $0\") }", "// a $0", "fn f() { let $0 = 1 }", "fn $0() { }", "fn f() { 1$0 }"] {
        assert_eq!(labels(case), [""; 0], "{case}");
    }
}

#[test]
fn a_component_in_a_prefab_offers_its_fields() {
    check("prefab Boss { Health($0) }", "max: hp: !fight");
    check("prefab Boss { Health(max: 9, $0", "hp: !max:");
}

#[test]
fn brackets_need_not_be_closed_yet() {
    check("component Brain { }\nprefab Boss {\n Health($0\n Brain()\n}", "max: hp:");
    check("fn f() {\n print([fight(Red, $0\n let x = 1\n}", "rounds: !team:");
    check("component C { state A { let goal: int\non enter { goto A($0 } } }", "goal:");
}

#[test]
fn an_export_offers_its_options() {
    check("component C { @export($0) var a = 1 }", "min: max: step: label: !fight");
    check("component C { @export(min: 1, $0", "max: !min:");
}
