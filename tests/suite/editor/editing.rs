use super::{Fixture, edited};

/// Renames to `new`. That has to change every `old` of the case, and nothing else: `OLD` is a namesake that stays.
#[track_caller]
fn check_rename(case: &str) {
    let mut fixture = Fixture::new(&case.replace("OLD", "old"));
    let edits = fixture.workspace.rename(&fixture.path, fixture.offset, "new").unwrap();
    assert_eq!(
        edited(fixture.workspace.view(), edits),
        case.replace("$0", "").replace("old", "new").replace("OLD", "old")
    );
}

#[track_caller]
fn check_refused(case: &str, new: &str, reason: &str) {
    let mut fixture = Fixture::new(case);
    let refusal = fixture.workspace.rename(&fixture.path, fixture.offset, new).unwrap_err();
    assert!(refusal.contains(reason), "{refusal}");
    assert_eq!(edited(fixture.workspace.view(), Vec::new()), case.replace("$0", ""));
}

#[track_caller]
fn check_fix(before: &str, after: &str) {
    let mut fixture = Fixture::new(before);
    fixture.workspace.check_file("main.gam");
    let (diagnostics, _) = fixture.workspace.diagnostics();
    let view = fixture.workspace.view();
    assert_eq!(edited(view, view.fixes(&diagnostics[0]).remove(0).edits), after);
    assert_eq!(Fixture::new(after).all_diagnostics(), "");
}

#[test]
fn a_rename_reaches_every_mention() {
    check_rename("fn f() { let $0old = 1; print(\"OLD {old}\"); do { let OLD = 2; print(OLD) } }");
    check_rename("fn $0old() { }\n//- b.gam\nimport main { old }\nimport main as m\nfn f() { old(); m.old() }");
    check_rename(
        "fn g($0old: int, more: int = old) { print(old) }\n//- b.gam\nimport main\nfn f(OLD: int) { main.g(old: OLD) }",
    );
    check_rename("struct P { var $0old = 1; var b = old }\nfn f(p: P) { print(P(old: 1).with(old: p.old)) }");
    check_rename("class A { var old = 1 }\nclass B : A { override var $0old = 2 }");
    check_rename("enum E { A($0old: int) }\nlet e = E.A(old: 1)");
    check_rename("fn f<$0old>(a: old) -> List<old> { [a] }");
    check_rename("enum E { A(n: int), B(n: int) }\nfn f(e: E) -> int { match e { A($0old) | B(old) => old } }");
}

#[test]
fn a_rename_keeps_a_family_together() {
    check_rename(
        "interface I { fn old() }\nclass A { fn $0old() { } }\nclass B : A, I { override fn old() { super.old() } }\n\
         class C : I { fn old() { } }\nclass Other { fn OLD() { } }\nfn f(i: I) { i.old() }",
    );
    check_rename(
        "class A { fn m(old: int) { } }\nclass B : A { override fn m($0old: int) { } }\nfn f(a: A) { a.m(old: 1) }",
    );
    check_rename(
        "component A { shared var $0old: int = 1 }\ncomponent B { require shared old: int\non changed(old) { } }\n\
         prefab P { A(old: 2) }\nfn f(p: Prefab) { spawn p { old = 3 }; spawn P { old = 4 } }",
    );
    check_rename(
        "component A { state $0old { } }\ncomponent B : A { override state old { on enter { goto old } }\nstate S : old { } }",
    );
}

#[test]
fn a_rename_that_would_collide_is_refused() {
    check_refused("fn $0a() { }\nfn b() { }", "b", "already declared");
    check_refused("fn f() { let $0a = 1; do { let b = 2; print(a + b) } }", "b", "would mean something else");
    check_refused("let b = 1\nfn f($0a: int) { print(b) }", "b", "would mean something else");
    check_refused("class A { fn a() { } }\nclass B : A { fn $0b() { } }", "a", "collide");
    check_refused("fn $0a() { }\n//- b.gam\nimport main { a }\nfn b() { a() }", "b", "b.gam:1");
    check_refused("enum E { $0A, B }\nfn f(e: E) -> int { match e { A => 1, _ => 2 } }", "a", "collide");
    check_refused("fn $0a() { }", "while", "cannot be a name");
    check_refused("fn f() { $0print(1) }", "say", "library");
    check_refused("class A { fn $0to_string() -> string { \"\" } }", "show", "called by that name");
    check_refused("extern fn $0play()", "run", "host");
}

#[test]
fn fixes_leave_a_program_without_errors() {
    check_fix("fn f(speed: int) { print(sped) }", "fn f(speed: int) { print(speed) }");
    check_fix("fn f(q: Deque<int>) { }", "import std.collections { Deque }\nfn f(q: Deque<int>) { }");
    check_fix("import std.json\nfn f() { }", "fn f() { }");
    check_fix("fn f() { go() }\n//- b.gam\nfn go() { }", "import b { go }\nfn f() { go() }\n//- b.gam\nfn go() { }");
}

/// Checks a fix that makes `text` with `wrong` for its `§` into the same with `right`.
#[track_caller]
fn check_swap(text: &str, wrong: &str, right: &str) {
    check_fix(&text.replace('§', wrong), &text.replace('§', right));
}

#[test]
fn imports_are_added_in_order_and_removed_by_the_name() {
    let others = "\n//- a.gam\nconst A = 1\n//- b.gam\nconst X = 1\nconst Y = 2\nconst Z = 3\n//- c.gam\nconst C = 1";
    let check = |uses: &str, wrong, right| check_swap(&format!("§\nlet all = [{uses}]{others}"), wrong, right);
    check("a.A, b.X, c.C", "import a\nimport c", "import a\nimport b\nimport c");
    check("a.A, c.C", "import c", "import a\nimport c");
    check("X, Y, Z", "import b { X, Z }", "import b { X, Y, Z }");
    check("X, Y", "import b { Y }", "import b { X, Y }");
    check("Y", "import b { X, Y }", "import b { Y }");
    check("X", "import b { X, Y }", "import b { X }");
    check("b.Y", "import b { X }", "import b");
    check("d.Y", "import b as d { X }", "import b as d");
    check("X", "import b as d { X }", "import b { X }");
}

#[test]
fn a_declaration_is_fixed_from_where_it_is_used() {
    check_swap("component A { var t = §; on update(dt) { t += dt } }", "0", "0.0");
    check_swap("fn f() { var t = §; t = 0.5; print(t) }", "-1", "-1.0");
    check_swap("import b\nfn f() { b.p.x *= 0.5 }\n//- b.gam\nstruct P { var x = § }\nvar p = P()", "2", "2.0");
    check_swap("class A { § hp = 1 }\nfn f(a: A) { a.hp = 2 }", "let", "var");
    check_swap("§ f() { wait(1) }", "fn", "task");
}

#[test]
fn habits_from_other_languages_are_rewritten() {
    let check = |wrong, right| check_swap("fn f(xs: List<int>, e: Entity, n: int?) { § }", wrong, right);
    check("for i in range(3) { print(i) }", "for i in 0..3 { print(i) }");
    check("print(range(1, 2 + 3))", "print(1..2 + 3)");
    check("print(len(xs))", "print(xs.len())");
    check("print(len(xs + xs))", "print((xs + xs).len())");
    check("print(#xs)", "print(xs.len())");
    check("print(xs.length)", "print(xs.len())");
    check("xs.append(1)", "xs.push(1)");
    check("print(xs[0..=1])", "print(xs.slice(0, 1 + 1))");
    check("print(!1 in xs)", "print(!(1 in xs))");
    check("print(n + 1)", "print(n! + 1)");
    check("Destroy(e)", "e.destroy()");
    check("e.queue_free()", "e.destroy()");
    check_swap("message Act\nfn f(e: Entity) { e.send(§) }", "Act", "Act()");
    check_swap("component A { }\nprefab P { A() }\nfn f() { § }", "P()", "spawn P");
    check_swap("component A { § { } }", "on ready", "on start");
    check_swap("component A { § { print(dt) } }", "fn _process(dt: float)", "on update(dt)");
}

#[test]
fn missing_arms_are_filled_in() {
    let case = |arms: &str| format!("enum E {{ A, B(n: int) }}\nfn f(e: E) {{\n    match e {{{arms}}}\n}}");
    let rest = "\n        B(_) => fault(\"not handled\")\n    ";
    check_fix(&case("\n        A => print(1) // one\n    "), &case(&format!("\n        A => print(1) // one{rest}")));
    check_fix(&case(" "), &case(&format!("\n        A => fault(\"not handled\"){rest}")));
}

#[test]
fn missing_members_are_filled_in() {
    let bases = "interface I<T> { fn get(at: int = 0) -> T }\nabstract class A { abstract task go() }\n";
    let members = "    fn get(at: int = 0) -> bool { fault(\"not implemented\") }\n    override task go() { fault(\"not implemented\") }\n";
    check_fix(&format!("{bases}class C : A, I<bool> {{ }}"), &format!("{bases}class C : A, I<bool> {{\n{members}}}"));
}

#[test]
fn a_rename_reaches_the_words_of_cues() {
    check_rename("enum E { $0old }\nfn f(e: E?, s: string) { }\n//- a.cues\nf old OLD\nf 'old' x\nf E.old x\n");
    check_rename("enum $0old { A }\nfn f(e: old) { }\n//- a.cues\nf old.A\n");
    check_rename("component C { }\nprefab $0old { C() }\nfn f(p: Prefab) { }\n//- a.cues\nf p=old\n");
}
