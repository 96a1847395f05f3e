use gambol_compiler::editor::{Hint, Symbol};

use super::Fixture;

fn outline(symbols: &[Symbol]) -> String {
    let each = symbols.iter().map(|symbol| match &symbol.members[..] {
        [] => format!("{:?} {}", symbol.kind, symbol.name),
        members => format!("{:?} {} ({})", symbol.kind, symbol.name, outline(members)),
    });
    each.collect::<Vec<_>>().join(", ")
}

#[test]
fn symbols_nest_and_can_be_searched() {
    let mut fixture = Fixture::new(
        "enum E { A }\ncomponent Guard { var hp = 1\n  state Idle { on enter { } } }\nfn broken( {\n//- b.gam\nfn go_round() { }",
    );
    let (view, cursor) = fixture.at_cursor();
    let expected = "Enum E (Variant A), Component Guard (Field hp, State Idle (Handler on enter)), Function broken";
    assert_eq!(outline(&view.symbols(cursor.file)), expected);
    let found =
        |query| view.search(query).into_iter().map(|(symbol, around)| (symbol.name, around)).collect::<Vec<_>>();
    assert_eq!(found("grd"), [("Guard".into(), None), ("go_round".into(), None)]);
    assert_eq!(found("idle"), [("Idle".into(), Some("Guard".into()))]);
}

#[test]
fn folds_cover_imports_comments_and_brackets() {
    let mut fixture =
        Fixture::new("import std.json\nimport std.ease\n// a\n// b\nfn f() {\n  if true {\n    g()\n  } else { }\n}");
    let (view, cursor) = fixture.at_cursor();
    let line = |span| view.sources().position(span).line;
    let folds = view
        .folds(cursor.file)
        .into_iter()
        .map(|it| format!("{:?} {}-{}", it.kind, line(it.span), line(it.span.after())));
    assert_eq!(folds.collect::<Vec<_>>(), ["Imports 1-2", "Comment 3-4", "Code 5-8", "Code 6-7"]);
}

#[test]
fn highlights_tell_what_each_name_is() {
    let mut fixture = Fixture::new("component C { var hp = 1\ntask go(by: int) { wait(hp + by) } }");
    let (view, cursor) = fixture.at_cursor();
    let names = view.highlights(view.whole(cursor.file)).into_iter().map(|name| {
        let flags =
            [(name.is_declaration, "+"), (name.is_read_only, "="), (name.waits, "~"), (name.is_from_library, "@")];
        let flags: String = flags.into_iter().filter_map(|(is_set, mark)| is_set.then_some(mark)).collect();
        format!("{} {:?}{flags}", view.sources().text(name.span), name.kind)
    });
    let expected =
        "C Component+, hp Field+, go Method+~, by Parameter+=, int Struct@, wait Function~@, hp Field, by Parameter=";
    assert_eq!(names.collect::<Vec<_>>().join(", "), expected);
}

#[test]
fn hints_show_inferred_types_and_waits() {
    let case = "var lives = 3\ntask f() { let a: int = 1; for n in [a].map(|x| x * 0.5) { wait(n) }; bg f() }";
    let mut fixture = Fixture::new(case);
    let (view, cursor) = fixture.at_cursor();
    let mut text = case.to_owned();
    for hint in view.hints(view.whole(cursor.file)).into_iter().rev() {
        match hint {
            Hint::Type(name, ty) => text.insert_str(name.end as usize, &format!("‹{ty}›")),
            Hint::Waits(call) => text.insert_str(call.end as usize, "‹waits›"),
        }
    }
    let expected = "var lives‹int› = 3\ntask f() { let a: int = 1; for n‹float› in [a].map(|x‹int›| x * 0.5) { wait(n)‹waits› }; bg f() }";
    assert_eq!(text, expected);
}
