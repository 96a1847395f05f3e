//! Tests of the whole way from text to a tree.

use super::ast::*;
use crate::diagnostics::{Code, Diagnostic};
use crate::limits::{MAX_EXPRESSION_HEIGHT, MAX_NESTING, MAX_SYNTAX_ERRORS};
use crate::source::{FileId, Names};

fn parse(text: &str) -> (Ast, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    (super::parse(FileId(0), text, &mut Names::default(), &mut diagnostics), diagnostics)
}

fn codes(text: &str) -> Vec<Code> {
    parse(text).1.iter().map(|diagnostic| diagnostic.code).collect()
}

fn in_main(statements: &str) -> String {
    format!("fn main() {{\n    {statements}\n}}\n")
}

/// The statements of `main`, with each expression that holds another in angle brackets.
fn shape(statements: &str) -> String {
    let text = in_main(statements);
    let (tree, diagnostics) = parse(&text);
    assert_eq!(diagnostics, [], "in {statements}");
    let mut marks = Vec::new();
    for (index, outer) in tree.expressions.iter().enumerate() {
        if tree.expressions[..index].iter().any(|inner| outer.span.contains(inner.span)) {
            marks.extend([(outer.span.start, '‹'), (outer.span.end, '›')]);
        }
    }
    marks.sort_unstable();
    let marked = marks.iter().rfold(text, |mut text, &(offset, mark)| {
        text.insert(offset as usize, mark);
        text
    });
    marked["fn main() {".len()..marked.len() - 2].trim().to_owned()
}

fn first_string(literal: &str) -> Box<str> {
    let (tree, diagnostics) = parse(&format!("const TEXT = {literal}"));
    assert_eq!(diagnostics, []);
    match &tree.expressions[0].kind {
        ExprKind::String(text) => text.clone(),
        other => panic!("{other:?} is no plain string"),
    }
}

#[test]
fn text_groups_as_marked() {
    for marked in [
        "‹a || ‹b && ‹c == ‹d ?? ‹e .. ‹f | ‹g ^ ‹h & ‹i << ‹j + ‹k * l›››››››››››",
        "‹‹a - b› - c›",
        "‹‹‹-‹a.b›› as T› ?? c›",
        "‹‹a >> b› >= c›",
        "‹a >>= b›",
        "‹‹t.0›.1›",
        "‹1.max›",
        "‹a-‹-b››",
        "‹‹get<Map<int, List<T?>>>›()›",
        "‹‹‹List<fn(int) -> (a, b)>›.filled›(1, 2)›",
        "‹f(‹a < b›, ‹c > d›)›",
        "‹f(‹a < ‹g(b)››, ‹c > ‹(d)››)›",
        "let x: List<List<int>>= y",
        "‹if ‹‹let t = ‹a ?? b›› && c› { }›",
        "‹|x| ‹total += x››",
        "‹a ?? ‹return ‹b + c›››",
        "‹‹a\n.b›\n+ c›",
        "a\n‹-b›\n‹(c)›\n‹[d]›",
        "‹f(‹a\n- b›)›",
        "‹f(‹|| ‹{ a\n‹-b› }››)›",
        "‹spawn ‹‹kinds.all›[i]›(name: n) { hp = 1, A() }›",
        "‹race(‹on + state›, or, not, new, await)›",
    ] {
        assert_eq!(shape(&marked.replace(['‹', '›'], "")), marked);
    }
}

#[test]
fn multi_line_strings_drop_their_margins() {
    assert_eq!(&*first_string("\"\"\"\n  a\n\n    b\\n\n  \"\"\""), "a\n\n  b\n");
    assert_eq!(&*first_string("\"\"\"\n\"\"\""), "");
    assert_eq!(&*first_string("\"\"\" one \"line\" \"\"\""), " one \"line\" ");
    assert_eq!(&*first_string(r#""\u{1F600}\{}\\""#), "😀{}\\");
    assert_eq!(codes("const T = \"\"\"\n a\n  \"\"\""), [Code::InvalidIndent]);
}

#[test]
fn documentation_goes_to_what_follows_it() {
    let (tree, _) = parse("/// One.\n///\n/// Two.\n@a\nenum E {\n    /// Dot.\n    A, /// Trailing.\n    B\n}");
    let item = &tree[tree.items[0]];
    let DeclarationKind::Type(declared) = &item.kind else { panic!("{item:?} is no type") };
    assert_eq!(item.documentation.as_deref(), Some("One.\n\nTwo."));
    assert_eq!(declared.variants[0].documentation.as_deref(), Some("Dot."));
    assert_eq!(declared.variants[1].documentation, None);
    assert_eq!(tree.comments.len(), 5);
}

#[test]
fn a_half_typed_member_keeps_its_receiver() {
    for statement in ["hero.\n    print(1)", "a.b(hero.;"] {
        let (tree, diagnostics) = parse(&in_main(statement));
        assert_eq!(diagnostics.len(), 1, "{diagnostics:?}");
        assert!(tree.expressions.iter().any(|expr| matches!(expr.kind, ExprKind::Member { name: None, .. })));
    }
}

#[track_caller]
fn assert_fixes(wrong: &str, right: &str) {
    let (_, diagnostics) = parse(wrong);
    let [Diagnostic { fixes, .. }] = &diagnostics[..] else { panic!("{wrong} gives {diagnostics:#?}") };
    let edits = fixes.first().map_or(&[][..], |fix| &fix.edits);
    let fixed = edits.iter().rfold(wrong.to_owned(), |mut text, edit| {
        text.replace_range(edit.span.range(), &edit.replacement);
        text
    });
    assert_eq!(fixed, right);
    assert_eq!(codes(right), [], "in {right}");
}

#[test]
fn habits_in_statements_get_one_error_and_a_fix_that_works() {
    for (wrong, right) in [
        ("let a = new Foo(1)", "let a = Foo(1)"),
        ("await wait(1)", "wait(1)"),
        ("if a { } elif b { } else { }", "if a { } else if b { } else { }"),
        ("if a and b { }", "if a && b { }"),
        ("if a or b { }", "if a || b { }"),
        ("if not a { }", "if !a { }"),
        ("if not a == b && c { }", "if !(a == b) && c { }"),
        ("if a = 1 { }", "if a == 1 { }"),
        ("if a === 1 { }", "if a == 1 { }"),
        ("if (a) return 1", "if (a) { return 1 }"),
        ("i++", "i += 1"),
        ("a.b--\n    f()", "a.b -= 1\n    f()"),
        ("++i", "i += 1"),
        ("int x = 1", "var x: int = 1"),
        ("List<int> xs = []", "var xs: List<int> = []"),
        ("local x = 1", "var x = 1"),
        ("let mut x = 1", "var x = 1"),
        ("const X = 1", "let X = 1"),
        ("let xs: int[] = []", "let xs: List<int> = []"),
        ("f(c ? a : b)", "f(if c { a } else { b })"),
        ("f('it\\'s')", "f(\"it's\")"),
        ("f(“hi”)", "f(\"hi\")"),
        ("f(\"hi”)", "f(\"hi\")"),
        ("f(a,\u{A0}b)", "f(a, b)"),
        ("f(a − b)", "f(a - b)"),
        ("f() # it's fine", "f() // it's fine"),
        ("f(.5)", "f(0.5)"),
        ("f(5.)", "f(5.0)"),
        ("f(1.5f)", "f(1.5)"),
        ("f(a b)", "f(a, b)"),
        ("f(hp = 1)", "f(hp: 1)"),
        ("f(1]", "f(1)"),
        ("f(1\n    g()", "f(1)\n    g()"),
        ("if f(a { g() }", "if f(a) { g() }"),
        ("if a\n        f()\n    }", "if a {\n        f()\n    }"),
        ("match a { 1 -> f() }", "match a { 1 => f() }"),
        ("let a = Shape::Dot", "let a = Shape.Dot"),
        ("spawn { Body }", "spawn { Body() }"),
    ] {
        assert_fixes(&in_main(wrong), &in_main(right));
    }
}

#[test]
fn habits_in_declarations_get_one_error_and_a_fix_that_works() {
    for (wrong, right) in [
        ("func f() { }", "fn f() { }"),
        ("class A { function f() { } }", "class A { fn f() { } }"),
        ("async fn f() { }", "task f() { }"),
        ("void f() { }", "fn f() { }"),
        ("int f() { 1 }", "fn f() -> int { 1 }"),
        ("fn f(): int { 1 }", "fn f() -> int { 1 }"),
        ("fn f(int a) { }", "fn f(a: int) { }"),
        ("fn f { }", "fn f() { }"),
        ("class A { fn f(self, a: int) { } }", "class A { fn f(a: int) { } }"),
        ("class A { public var a = 1 }", "class A { var a = 1 }"),
        ("class A { float speed }", "class A { var speed: float }"),
        ("struct A { x: int }", "struct A { var x: int }"),
        ("class A extends B { }", "class A : B { }"),
        ("fn f() { }\n}\nfn g() { }", "fn f() { }\n\nfn g() { }"),
    ] {
        assert_fixes(wrong, right);
    }
}

#[test]
fn a_mistake_gives_one_error_and_spares_the_next_line() {
    for mistake in [
        "let = 3",
        "let a =",
        "let a = 1 +",
        "let a: = 1",
        "let a = 1 $ 2",
        "let goto = 1; f(goto)",
        "f(1))",
        "f(1,, 2)",
        "f([1, 2)",
        "f(\"open)",
        "f(\"a { b\")",
        "f(\"{}\")",
        "f(\"{a:?}\")",
        "f(\"{g(\\\"x\\\")}\")",
        "f(\"a, \"b\")",
        "f(0x, 1)",
        "f(1e999)",
        "f(x => x + 1)",
        "f(a < b < c < d)",
        "f(xs[1, 2])",
        "f([1, 2: 3])",
        "let p = Point { x: 1 }",
        "if a == \"open {\n        g()\n    }",
        "if a {\n        g()",
        "if a { } else",
        "while { }",
        "for (var i = 0; i < 3; i++) { }",
        "for i, x in xs { }",
        "switch a { case 1: f() }",
        "match a { 1 f() }",
        "fn inner(a: int) { g() }",
        "else { }",
        "for i in xs f(i) }",
        "f(1})",
        "f('open)",
        "f(a not in b)",
    ] {
        let text = in_main(&format!("{mistake}\n    let next = 1 2"));
        let (_, diagnostics) = parse(&text);
        assert_eq!(diagnostics.len(), 2, "{mistake} gives {diagnostics:#?}");
        assert_eq!(&text[diagnostics[1].span.range()], "2", "after {mistake}");
    }
}

#[test]
fn a_missing_brace_is_blamed_where_it_is_missing() {
    let text = "class A {\n    fn f() {\n        g()\n\n    fn g() { }\n}\nfn main() { }\n";
    let (tree, diagnostics) = parse(text);
    assert_eq!(diagnostics.len(), 1, "{diagnostics:?}");
    assert!(text[..diagnostics[0].span.end as usize].ends_with("fn f() {"));
    assert_eq!(tree.items.len(), 2);
}

#[test]
fn closing_braces_alone_are_each_reported() {
    assert_eq!(codes("}\n  a\n}"), [Code::UnbalancedBracket, Code::Misplaced, Code::UnbalancedBracket]);
}

#[test]
fn an_unclosed_comment_answers_for_the_braces_in_it() {
    assert_eq!(codes("class A {\n    fn f() {\n/*  }\n}"), [Code::UnclosedText]);
}

#[test]
fn endless_garbage_gives_a_bounded_number_of_errors() {
    for garbage in ["$\n", "\"\"\"{ // \"\"\"\n", "\\'", "(", "{\n", " }\n", "a<"] {
        let found = codes(&garbage.repeat(50_000)).len();
        assert!((1..=MAX_SYNTAX_ERRORS + 1).contains(&found), "{found} errors for {garbage}");
    }
}

#[test]
fn long_flat_code_is_accepted() {
    let sum = format!("f({}1)", "1 + ".repeat(10_000));
    let list = format!("f([{}])", "a < b, ".repeat(100_000));
    let chain = format!("if a {{ }}{}", " else if a { }".repeat(10_000));
    for statement in [sum, list, chain] {
        assert_eq!(codes(&in_main(&statement)), []);
    }
}

#[test]
fn deep_code_is_refused_once_past_the_limit() {
    let nestings = [
        ("f(", "(", "1", ")", ")"),
        ("f(", "[", "1", "]", ")"),
        ("f(", "\"{", "1", "}\"", ")"),
        ("f(", "|a| ", "1", "", ")"),
        ("", "if a { ", "", " }", ""),
        ("", "while a { ", "", " }", ""),
        ("let a: ", "List<", "int", ">", " = 1"),
        ("let ", "(", "a", ",)", " = 1"),
    ];
    for (before, open, core, close, after) in nestings {
        let nested = |depth| in_main(&[before, &open.repeat(depth), core, &close.repeat(depth), after].concat());
        assert_eq!(codes(&nested(MAX_NESTING - 2)), [], "for {open}");
        assert_eq!(codes(&nested(20_000)), [Code::NestedTooDeeply], "for {open}");
    }
    assert_eq!(codes(&["class A { ".repeat(20_000), "}".repeat(20_000)].concat()), [Code::NestedTooDeeply]);
    for link in ["1 + ", "-"] {
        assert_eq!(codes(&format!("const A = {}1", link.repeat(MAX_EXPRESSION_HEIGHT))), [Code::NestedTooDeeply]);
    }
}

#[test]
fn any_cut_through_a_program_leaves_a_tree_and_sound_spans() {
    let program = r#"import a.b { c }
/// Ünï
@x(y: 1) component A<T: B + C> : D { require shared hp: int; state S { on E(m) { goto S(n: 0xF) } } }
enum E { A(x: fn(int) -> T?), B; fn +(o: E) { match o { A(1..=2) | _: B if t.0 >= 1.5 => { } } } }
test "t" { race { f<T>("{a:>4}\u{41} {"b"}") }
    and bg { for (k, v) in [1: |x| x] { spawn P { a = """
      z{'q'}
      """ } } } /* é */ }"#;
    let cuts: Vec<usize> = program.char_indices().map(|(offset, _)| offset).collect();
    for (index, &cut) in cuts.iter().enumerate() {
        let resumptions = [1, 7, 40].map(|gap| cuts.get(index + gap).copied().unwrap_or(program.len()));
        let holed = resumptions.map(|resume| [&program[..cut], &program[resume..]].concat());
        for text in holed.iter().map(String::as_str).chain([&program[..cut], &program[cut..]]) {
            let (tree, diagnostics) = parse(text);
            let spans = tree.expressions.iter().map(|expr| expr.span).chain(diagnostics.iter().map(|each| each.span));
            for span in spans {
                assert!(text.get(span.range()).is_some(), "{span:?} is not in {text}");
            }
        }
    }
}
