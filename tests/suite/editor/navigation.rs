use super::{Fixture, shown};

#[track_caller]
fn check_hover(case: &str, expected: &str) {
    let mut fixture = Fixture::new(case);
    let (view, cursor) = fixture.at_cursor();
    let (_, about) = view.hover(cursor).expect("there is a hover");
    assert_eq!(about.documentation.iter().fold(about.heading, |text, more| format!("{text} | {more}")), expected);
}

/// The active parameter stands in brackets.
#[track_caller]
fn check_signature(case: &str, expected: Option<&str>) {
    let mut fixture = Fixture::new(case);
    let (view, cursor) = fixture.at_cursor();
    let shown = view.signature(cursor).map(|signature| {
        let mut heading = signature.description.heading;
        if let Some(active) = signature.active.map(|active| signature.parameters[active].clone()) {
            heading.replace_range(active.clone(), &format!("[{}]", &heading[active]));
        }
        heading
    });
    assert_eq!(shown.as_deref(), expected, "{case}");
}

#[test]
fn hover_shows_the_heading_and_the_comment() {
    check_hover(
        "/// Heals.\nfn heal(by: int = 5) -> bool { true }\nfn f() { he$0al(",
        "fn heal(by: int = 5) -> bool | Heals.",
    );
    check_hover("fn f() { var a$0 = [1.5] }", "var a: List<float>");
    check_hover("fn f(a: int?) { if a != none { print(a$0) } }", "a: int? // here int");
    check_hover("class Box<T> { var item: T }\nfn f(b: Box<bool>) { b.item$0 }", "var item: bool");
    check_hover("interface I {\n/// Goes.\nfn go() }\nclass C : I { fn go$0() { } }", "fn go() | Goes.");
    check_hover("const MAX = 2 * 4\nfn f() { print(\"{MAX$0}\") }", "const MAX: int = 2 * 4");
    check_hover("enum S { Circle(r: float) }\nlet s: S = Cir$0cle(1)", "S.Circle(r: float)");
    check_hover("message Hit(by: int)\ncomponent C { on H$0it { } }", "message Hit(by: int)");
    check_hover(
        "component C { on up$0date(dt) { } }",
        "on update(dt) | Runs once each frame. `dt` is the frame's game time in seconds.",
    );
    check_hover("component C { on update(d$0t) { } }", "dt: float");
    check_hover("component C { fn f() { print(enti$0ty) } }", "entity: Entity");
    check_hover("fn f(v: vec2) { print(v.x$0) }", "x: float");
}

#[test]
fn signature_help_follows_the_cursor() {
    let hit = "fn hit(who: string, by: int = 1) { }\n";
    let check = |case: &str, expected| check_signature(&format!("{hit}{case}"), expected);
    check("fn f() { hit($0", Some("fn hit([who: string], by: int = 1)"));
    check("fn f() {\n    hit(\"a, b\", $0\n}", Some("fn hit(who: string, [by: int = 1])"));
    check("fn f() { hit(by: [1, 2][0]$0, who: \"\") }", Some("fn hit(who: string, [by: int = 1])"));
    check("fn f() { hit(by: 1, $0) }", Some("fn hit([who: string], by: int = 1)"));
    check("fn f(g: fn(int) -> int) { hit(\"\", g($0)) }", Some("g([int]) -> int"));
    check("struct P { var x: int; var y = 0.5 }\nfn f() { P(1, $0) }", Some("P(x: int, [y: float = 0.5])"));
    check("fn f() { vec2(1, $0) }", Some("vec2(x: float, [y: float]) -> vec2"));
    check("fn f() { hit(\"\")$0 }", None);
    check("//- a.cues\nhit a\nhit $0\nhit b", Some("fn hit([who: string], by: int = 1)"));
    check("//- a.cues\nhit 'a, b$0'", Some("fn hit([who: string], by: int = 1)"));
    check("//- a.cues\nhit b\nand hit a $0", Some("fn hit(who: string, [by: int = 1])"));
    check("//- a.cues\nhit by=1$0", Some("fn hit(who: string, [by: int = 1])"));
    check("//- a.cues\nhit a\n$0", None);
}

#[test]
fn definitions_reach_other_files_the_library_and_the_host() {
    let check = |case: &str, expected: &str| {
        let mut fixture = Fixture::new(case);
        let (view, cursor) = fixture.at_cursor();
        let found = shown(view, view.definition(cursor)).concat();
        assert!(expected.split('*').all(|part| found.contains(part)), "{found}");
    };
    check("fn f() {\nlet a = 1\ndo { let a = 2 }\nprint(a$0) }", "main.gam:2 a");
    check("import api\nfn f() { api.play$0() }\n//- api.gam\nextern fn play()", "api.gam:1 play");
    check("import api$0\n//- api.gam\n", "api.gam:1 ");
    check("fn f() { [1].pu$0sh(2) }", "<library>/core/list.gam:* push");
    check("fn g(\nby: int) { }\nfn f() { g(b$0y: 1) }", "main.gam:2 by");
    check("component C { on start { goto B$0 }\nstate B { } }", "main.gam:2 B");

    let mut fixture = Fixture::new("class C { }\nfn f(c$0: C?) { }");
    let (view, cursor) = fixture.at_cursor();
    assert_eq!(shown(view, view.type_definition(cursor)), ["main.gam:1 C"]);
}

#[test]
fn implementations_are_heirs_overrides_and_handlers() {
    let program = "interface I { fn go() }\nclass A : I { fn go() { } }\nclass B : A { override fn go() { } }\nmessage M\ncomponent C { on M { } }";
    let check = |name: &str, expected: &[&str]| {
        let mut fixture = Fixture::new(&program.replacen(name, &format!("$0{name}"), 1));
        let (view, cursor) = fixture.at_cursor();
        assert_eq!(shown(view, view.implementations(cursor)), expected);
    };
    check("I", &["main.gam:2 A", "main.gam:3 B"]);
    check("go", &["main.gam:2 go", "main.gam:3 go"]);
    check("M", &["main.gam:5 M"]);
}

#[test]
fn references_cross_files_and_skip_namesakes() {
    let mut fixture =
        Fixture::new("fn go$0() { }\nfn f(go: int) { print(go) }\n//- b.gam\nimport main { go }\nfn g() { go() }");
    let (view, cursor) = fixture.at_cursor();
    let (spans, are_declarations): (Vec<_>, Vec<_>) = view.references(cursor).into_iter().unzip();
    assert_eq!(shown(view, spans), ["b.gam:1 go", "b.gam:2 go", "main.gam:1 go"]);
    assert_eq!(are_declarations, [false, false, true]);
}
