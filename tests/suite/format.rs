//! The formatter's style, and what it promises for every script in the repository.

use std::fs;
use std::path::{Path, PathBuf};

use gambol::Package;
use gambol_compiler::source::{FileId, Names};

fn formatted(text: &str) -> Option<String> {
    match gambol::internal::format(&Package::from_sources([("main.gam", text)])).pop() {
        None => Some(text.to_owned()),
        Some(Ok(file)) => Some(String::from_utf8(file.contents().to_vec()).unwrap()),
        Some(Err(report)) => {
            assert!(!report.to_string().contains("a bug in Gambol"), "the tree changes in:\n{text}");
            None
        }
    }
}

#[track_caller]
fn check(before: &str, after: &str) {
    assert_eq!(formatted(before).expect("it parses"), after);
    assert_eq!(formatted(after).unwrap(), after, "formatting again");
}

/// Checks statements, which stand one level deep in a function.
#[track_caller]
fn check_body(before: &str, after: &str) {
    let indented: String = after.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect();
    check(&format!("task main() {{\n{before}\n}}"), &format!("task main() {{\n{indented}}}\n"));
}

#[test]
fn a_minus_that_may_lack_a_comma_before_it_stays_as_written() {
    check_body("let xs = [\n1\n-2,\n3\n- 4,\n]", "let xs = [\n    1\n    -2,\n    3\n        - 4,\n]");
    check_body("let xs = [\na!\n-2,\nself\n-4,\n]", "let xs = [\n    a!\n    -2,\n    self\n        - 4,\n]");
}

#[test]
fn spaces_follow_the_role_of_each_token() {
    check_body("let a:List < Map<int,T ?> >=[ -1,! b,c !,d- -e ]", "let a: List<Map<int, T?>> = [-1, !b, c!, d - -e]");
    check_body("x>>=a>>1>=b&&c<d", "x >>= a >> 1 >= b && c < d");
    check_body("e . get < Body > ( ) ?. push (by : 0 ..= n) [ 0 ]", "e.get<Body>()?.push(by: 0..=n)[0]");
    check_body(
        "f(| a,b |a|b,||0,task|x|{ },[ : ],(1 ,),(2,3,))",
        "f(|a, b| a | b, || 0, task |x| { }, [:], (1,), (2, 3))",
    );
    check_body("f(7 . 0, t . 0 . 1)", "f(7. 0, t.0.1)");
    check_body("if(a){return(b)}else{x.match (1)}", "if (a) { return (b) } else { x.match(1) }");
    check_body("match n{1|2=>a,-3..0=>b,}", "match n { 1 | 2 => a, -3..0 => b }");
    check_body("print( \"{ a+b }  x\" )", "print(\"{ a+b }  x\")");
    check(
        "@export (min:0)class A<T:B+C>:D,E{fn + (o:A)->fn (int)->A{}}",
        "@export(min: 0) class A<T: B + C> : D, E { fn +(o: A) -> fn(int) -> A { } }\n",
    );
    check("import a.b{c,d,}", "import a.b { c, d }\n");
}

#[test]
fn a_block_is_one_line_or_opened_up() {
    check("fn f()\n{\n\n\ta();b();\n\n\n\tc();\n\n}\n\n\n", "fn f() {\n    a()\n    b()\n\n    c()\n}\n");
    check_body("if a { b() }\nelse\n{\nc() }", "if a {\n    b()\n} else {\n    c()\n}");
    check_body("match a { A => 1,\nB => 2, }", "match a {\n    A => 1\n    B => 2\n}");
    check_body("do { a(); b(); }\ndo {\n}", "do { a(); b() }\ndo { }");
    check_body("a();\n|| 0", "a();\n|| 0");
    check("", "");
}

#[test]
fn unfinished_lines_and_lists_are_indented() {
    check_body(
        "let a = b\n.map(|x| {\nx\n})\n.sum() +\n1",
        "let a = b\n    .map(|x| {\n        x\n    })\n    .sum() +\n    1",
    );
    check_body("if a\n&& b {\nc()\n}", "if a\n    && b {\n    c()\n}");
    check_body("f([\n1, 2,\n3, 4], 5\n)", "f([\n    1, 2,\n    3, 4,\n], 5)");
}

#[test]
fn a_long_line_opens_its_outermost_block_or_list() {
    let name = "n".repeat(60);
    check_body(
        &format!("if a {{ f({name}, g({name})) }}"),
        &format!("if a {{\n    f(\n        {name},\n        g({name}),\n    )\n}}"),
    );
}

#[test]
fn comments_stay_where_they_are() {
    check_body(
        "a() // one  \nlonger();// two\n  // three\nf(/* x */1 /* y */,\n2)",
        "a()      // one\nlonger() // two\n// three\nf(/* x */ 1 /* y */,\n    2)",
    );
    check_body("f(\na // last\n)\ndo {\n// only\n}", "f(\n    a, // last\n)\ndo {\n    // only\n}");
    check(
        "#!/bin/gambol\n\n\n  /// Doc.\nfn f() // why\n{ }\n// end",
        "#!/bin/gambol\n\n/// Doc.\nfn f() // why\n{ }\n// end\n",
    );
}

#[test]
fn a_file_keeps_its_line_ends_and_its_mark() {
    check("\u{FEFF}fn f()\r\n{\r\na()\n}", "\u{FEFF}fn f() {\r\n    a()\r\n}\r\n");
}

pub fn scripts_under(folder: &str) -> Vec<PathBuf> {
    let (mut scripts, mut pending) = (Vec::new(), vec![Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)]);
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => scripts.extend(Some(path).filter(|path| path.extension().is_some_and(|end| end == "gam"))),
        }
    }
    scripts.sort();
    scripts
}

fn comments(text: &str) -> Vec<String> {
    let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
    let tree = gambol_compiler::syntax::parse(FileId(0), &text, &mut Names::default(), &mut Vec::new());
    tree.comments.iter().map(|comment| text[comment.span.range()].trim_end().to_owned()).collect()
}

#[test]
fn every_script_keeps_its_tree_and_comments_and_settles_at_once() {
    let mut count = 0;
    for path in ["tests/scripts", "stdlib/gam", "examples", "bench"].into_iter().flat_map(scripts_under) {
        let Ok(text) = fs::read_to_string(&path) else { continue };
        let Some(once) = formatted(&text) else { continue };
        assert_eq!(formatted(&once).as_ref(), Some(&once), "{}", path.display());
        assert_eq!(comments(&once), comments(&text), "{}", path.display());
        count += 1;
    }
    assert!(count > 100);
}
