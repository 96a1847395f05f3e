//! How data moves to changed code.

use super::Game;

/// A game that runs `setup` once, and prints `shown` in each frame.
#[track_caller]
fn game(declarations: &str, setup: &str, shown: &str) -> Game {
    let probe = format!("component Probe {{ on update {{ print(\"{shown}\") }} }}");
    Game::start(&format!("{declarations}\n{probe}\nfn main() {{ spawn {{ Probe() }}\n{setup} }}"))
}

#[test]
fn fields_match_by_name_and_new_ones_get_their_defaults() {
    let mut game =
        game("class Hero { var a = 1; var b = 2; var old = 3 }\nlet h = Hero()", "h.a = 10; h.b = 20", "{h.a} {h.b}");
    let fields = "var b = 2; var c = 7; var a = 1; var twice = [a * base]; var more = twice.len(); var pet = Pet()";
    game.edit(&[
        ("var a = 1; var b = 2; var old = 3", fields),
        ("let h =", "class Pet { var name = \"rex\".upper() }\nlet base = [2][0]\nlet h ="),
        ("{h.b}", "{h.b} {h.c} {h.twice} {h.more} {h.pet.name}"),
    ]);
    assert_eq!(game.run(1), "10 20 7 [20] 1 REX");
}

#[test]
fn new_defaults_find_the_new_values_that_they_read_or_are_refused() {
    let declarations = "class Pet { var age = 7 }\nclass Bag { }\nclass Hero { let bag = Bag() }\nlet h = Hero()";
    let mut game = game(declarations, "", "shown");
    game.edit(&[
        ("class Bag { }", "class Bag { var items = [1, 2] }"),
        ("let bag = Bag()", "let bag = Bag(); var load = bag.items.len(); var pet = Pet()"),
        ("let h = Hero()", "let h = Hero()\nlet pet = h.pet\nlet count = h.bag.items.len()"),
        ("shown", "{h.load} {pet == h.pet} {pet.age} {count}"),
    ]);
    assert_eq!(game.run(1), "2 true 7 2");
    let circular = [
        ("var pet = Pet()", "var pet = Pet(); var twin = Pet(ages[0])"),
        ("let count", "let ages = [3]\nlet twin = h.twin\nlet count"),
    ];
    game.refuses(&circular, &["main.Pet", "no value yet"]);
}

#[test]
fn structs_and_variants_migrate_wherever_they_lie() {
    let declarations =
        "struct P { var x: int }\nenum E { A, B(p: P) }\nvar all = ([P(1), P(2)], [\"k\": E.B(P(3))], E.A)";
    let mut game = game(declarations, "", "{all}");
    game.edit(&[("var x: int", "var x: float; var seen = [x]"), ("A, B(p: P)", "New, B(p: P, n: int = 4), A")]);
    let expected =
        r#"([P(x: 1.0, seen: [1.0]), P(x: 2.0, seen: [2.0])], ["k": B(p: P(x: 3.0, seen: [3.0]), n: 4)], A)"#;
    assert_eq!(game.run(1), expected);
}

#[test]
fn ints_widen_to_floats_and_values_to_optionals() {
    let declarations = "class Box<T> { var item: T }\nvar n: int = 1\nvar s: string = \"a\"\nvar xs: List<int> = [2]
        var b: Box<int> = Box(3)\ncomponent C { shared var hp: int = 4 }";
    let mut game = game(declarations, "spawn { C(hp: 5) }", "{n} {s} {xs} {b.item} {first<C>()!.hp}");
    game.edit(&[("n: int", "n: float?"), ("s: string", "s: string?"), ("<int>", "<float>"), ("hp: int", "hp: float")]);
    assert_eq!(game.run(1), "1.0 a [2.0] 3.0 5.0");
}

#[test]
fn was_follows_fields_classes_variants_states_and_globals() {
    let declarations = "enum Mood { Glad, Mad }\nclass Base { var life = 1 }\nclass Orc : Base { var mood = Mood.Glad }
        component Eye { shared var sight = 1; state Open { }; state Shut { }; fn shut() { goto Shut } }
        prefab Cyclops { Eye() }\nvar foes = [Orc(5, Mad)]\nvar kind: Prefab = Cyclops";
    let shown =
        "{foes} {foes[0].life} {foes[0].mood} {first<Eye>()!.state_name()} {first<Eye>()!.sight} {kind == Cyclops}";
    let mut game = game(declarations, "let e = spawn { Eye(sight: 9) }; e.get<Eye>()!.shut()", shown);
    let names = [("Mad", "Angry"), ("life", "hp"), ("Orc", "Ogre"), ("Shut", "Closed"), ("sight", "range")];
    let more_names = [("Eye", "Lens"), ("foes", "enemies"), ("Cyclops", "Giant")];
    let notes = [
        ("Glad, Angry", "@was(\"Mad\") Angry, Glad"),
        ("var hp", "@was(\"life\") var hp"),
        ("class Ogre", "@was(\"Orc\") class Ogre"),
        ("state Closed", "@was(\"Shut\") state Closed"),
        ("shared var", "@was(\"sight\") shared var"),
        ("component Lens", "@was(\"Eye\") component Lens"),
        ("var enemies", "@was(\"foes\") var enemies"),
        ("prefab", "@was(\"Cyclops\") prefab"),
    ];
    game.edit(&[&names[..], &more_names, &notes].concat());
    assert_eq!(game.run(1), "[Ogre] 5 Angry Closed 9 true");
}

#[test]
fn a_rename_is_followed_once_so_the_old_name_is_free() {
    let mut game = game("class A { var x = 0 }\nlet a = A()", "a.x = 5", "{a.x}");
    game.edit(&[("var x = 0", "@was(\"x\") var y = 0; var x = [1][0]"), ("{a.x}", "{a.x} {a.y}")]);
    game.edit(&[]);
    assert_eq!(game.run(1), "1 5");
}

#[test]
fn a_field_that_holds_its_old_default_takes_the_new_one() {
    let declarations =
        "struct S { var r = 1.5 }\ncomponent C { var speed = 2; var name = \"a\"; var s = S(); shared var hp = 10 }";
    let setup = "spawn { C() }; spawn { C(speed: 3, name: \"b\", s: S(9), hp: 7) }";
    let mut game = game(declarations, setup, "{all<C>().map(|c| (c.speed, c.name, c.s.r, c.hp))}");
    game.edit(&[
        ("speed = 2", "speed = 4"),
        ("name = \"a\"", "name = \"z\".upper()"),
        ("1.5", "2.5"),
        ("hp = 10", "hp = 20"),
    ]);
    assert_eq!(game.run(1), r#"[(4, "Z", 2.5, 20), (3, "b", 9.0, 7)]"#);
}

#[test]
fn a_let_starts_again_only_if_its_expression_changed() {
    let declarations = "const K = 1\nfn f() -> int { 5 }\nlet a = [1]\nlet b = [1,2]\nlet c = [K]\nlet d = f()\nvar e = 7\nvar old = 0";
    let mut game = game(declarations, "a.push(0); b.push(0); c.push(0)", "{a} {b} {c} {d} {e}");
    game.edit(&[
        ("a = [1]", "a = [8]"),
        ("[1,2]", "[ 1, /* two */ 2, ]"),
        ("K = 1", "K = 3"),
        ("{ 5 }", "{ 6 }"),
        ("e = 7", "e = 8"),
        ("var old = 0", ""),
    ]);
    assert_eq!(game.run(1), "[8] [1, 2, 0] [3] 5 7");
}

#[test]
fn components_gain_shared_fields_requirements_and_states() {
    let declarations = "component A { var a = 1 }\ncomponent B { shared var hp = 3 }";
    let mut game = game(declarations, "spawn { A(); B(hp: 4) }", "");
    game.run(1);
    let members =
        "require b: B; shared var hp = 9; shared var mp = hp + 1; state On { on enter { print((b.hp, hp, mp)) } }";
    game.edit(&[("var a = 1", members)]);
    assert_eq!(game.run(0), "(4, 4, 5)");
    game.refuses(
        &[("require b: B;", "require b: B; require p: Probe;"), ("A(); B(hp: 4)", "")],
        &["main.A.p", "required"],
    );
}

#[test]
fn what_is_no_longer_used_may_go_and_what_is_no_longer_built_stays() {
    let declarations = "class Gone { }\nclass Kept { var n = 1; var g = Gone() }\nenum E { A, B }
        var k: Kept? = Kept(2)\nvar e = E.B\nvar xs: List<int> = []";
    let mut game = game(declarations, "", "{k!.n} {e} {xs}");
    game.edit(&[
        ("class Gone { }", ""),
        ("; var g = Gone()", ""),
        ("Kept(2)", "none"),
        ("A, B", "B"),
        ("<int>", "<bool>"),
    ]);
    assert_eq!(game.run(1), "2 B []");
}

#[test]
fn what_cannot_be_migrated_is_refused_by_name() {
    let declarations = "interface I { }\nclass A : I { var x = 1.5 }\nclass B : I { }\nenum E { P, Q }\ncomponent C { }
        struct K { let k: int; let j: int }\nprefab F { Probe() }\nmessage M
        var i: I = A()\nvar e = E.Q\nvar keys = Set.of([K(1, 2), K(1, 3)])\nvar f: Prefab? = F\nvar o: int? = 1";
    let mut game = game(declarations, "let c = spawn { C() }; c.send_after(9, M())", "ok");
    game.refuses(&[("class A : I { var x = 1.5 }", ""), ("A()", "B()")], &["main.i", "main.A", "does not have"]);
    game.refuses(&[("class A : I", "class A"), ("A()", "B()")], &["main.A", "is no `main.I`"]);
    game.refuses(&[("x = 1.5", "x = 1")], &["main.A.x", "`float`", "`int`"]);
    game.refuses(&[("o: int?", "o: int")], &["main.o", "`int?`"]);
    game.refuses(&[("x = 1.5", "x = 1.5; var y: int"), ("A()", "B()")], &["main.A.y", "no default"]);
    game.refuses(&[("x = 1.5", "x = 1.5; var y = [1][1]")], &["out of range", "A.y"]);
    game.refuses(&[("P, Q", "P"), ("E.Q", "E.P")], &["main.E.Q"]);
    game.refuses(&[("component C { }", ""), ("C()", "Probe()")], &["main.C"]);
    game.refuses(&[("; let j: int", ""), ("K(1, 2), K(1, 3)", "K(1)")], &["main.keys", "equal"]);
    game.refuses(&[("prefab F { Probe() }", ""), ("= F", "= none")], &["prefab `main.F`"]);
    game.refuses(&[("message M", "message N"), ("M()", "N()")], &["delayed `main.M`"]);
    assert_eq!(game.run(1), "ok");
}

#[test]
fn a_rename_without_was_gets_a_warning() {
    let source = "component Body { var cell = ivec2(0, 0); var idle = 1; var tags = [\"a\"] }\nvar gold = 1\n\
                  fn main() { spawn { Body(cell: ivec2(3, 4)) } }";
    let warnings = |edits| Game::start(source).edit(edits);
    assert_eq!(
        warnings(&[("cell", "at"), ("gold", "coins")]),
        [
            "the value of `main.gold` was dropped; if it is now `main.coins`, write `@was(\"main.gold\")` there",
            "the value of `main.Body.cell` was dropped; if it is now `at`, write `@was(\"cell\")` there",
        ]
    );
    assert_eq!(warnings(&[("tags", "labels")]).len(), 1);
    assert_eq!(warnings(&[("idle", "busy"), ("gold = 1", "title = \"\""), ("tags = [\"a\"]", "ids = [1]")]), [""; 0]);
    assert_eq!(warnings(&[("cell", "at"), ("var at", "@was(\"cell\") var at")]), [""; 0]);
}

#[test]
fn was_follows_a_move_to_another_module() {
    let items = "$0(\"main.Hit\") struct Hit { let by: int }\n$0(\"main.hits\") var hits: List<Hit> = []\n\
                 $0(\"main.Health\") component Health { var hp = 1; state Ill { on enter { wait_frames(2); print((hp, hits)) } } }\n";
    let main = "fn main() { spawn { Health(hp: 7) }; hits.push(Hit(3)) }";
    let mut game = Game::start(&(items.replace("$0", "@was").replace("main.", "older") + main));
    game.run(1);
    let main = format!("import fight {{ Health, Hit, hits }}\n{main}");
    let package = gambol::Package::from_sources([("main.gam", main), ("fight.gam", items.replace("$0", "@was"))]);
    let bundle = package.compile(Default::default()).unwrap().bundle;
    let program = gambol::Program::link(bundle, gambol::Backend::Interpreter, &super::settings()).unwrap();
    assert_eq!(game.world.reload(&program).unwrap().warnings, [""; 0]);
    assert_eq!(game.run(2), "(7, [Hit(by: 3)])");
}
