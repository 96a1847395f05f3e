//! `gambol explain`.
//!
//! The texts are in `explanations/`, under a heading such as `## E100`. Each says why its rule exists, and most go on
//! with a `gambol wrong` block, which gives that code and no other, and a `gambol mended` block, which gives none.

use gambol::internal::diagnostics::Code;

use super::refuse;
use crate::arguments::Explain;
use crate::{Status, console};

const TOPICS: [&str; 9] = [
    include_str!("../../explanations/syntax.md"),
    include_str!("../../explanations/names.md"),
    include_str!("../../explanations/declarations.md"),
    include_str!("../../explanations/types.md"),
    include_str!("../../explanations/flow.md"),
    include_str!("../../explanations/world.md"),
    include_str!("../../explanations/limits.md"),
    include_str!("../../explanations/packages.md"),
    include_str!("../../explanations/warnings.md"),
];

pub fn explain(arguments: &Explain) -> Result<(), Status> {
    match &arguments.code {
        Some(written) => {
            let code = code_named(written).map_err(refuse)?;
            console::print(&[&headline(code), "\n", for_terminal(explanation(code)).trim(), "\n"]);
        }
        None => Code::ALL.iter().for_each(|&code| _ = console::print(&[&headline(code)])),
    }
    Ok(())
}

fn headline(code: Code) -> String {
    format!("{code}: {}\n", code.summary())
}

/// The code that `written` stands for. It may leave out leading zeros, and the letter if that leaves no doubt.
fn code_named(written: &str) -> Result<Code, String> {
    let capitals = written.to_ascii_uppercase();
    let (letter, number) = parts(&capitals);
    let fits = |code: &Code| parts(code.as_str()).1 == number && code.as_str().starts_with(letter);
    match Code::ALL.iter().copied().filter(fits).collect::<Vec<_>>()[..] {
        [] => Err(format!("there is no code `{written}`; `gambol explain` alone lists them all")),
        [code] => Ok(code),
        [error, warning, ..] => Err(format!("`{written}` could be the error {error} or the warning {warning}")),
    }
}

/// `E010` is `E` and `10`.
fn parts(code: &str) -> (&str, &str) {
    let (letter, number) = code.split_at(usize::from(code.starts_with(['E', 'W'])));
    (letter, number.trim_start_matches('0'))
}

/// The Markdown under the heading of `code`.
fn explanation(code: Code) -> &'static str {
    let mut sections = TOPICS.iter().flat_map(|topic| topic.split("\n## "));
    sections.find_map(|section| section.strip_prefix(code.as_str())).unwrap_or_default()
}

/// Puts a label and an indent in the place of each example's fence.
fn for_terminal(markdown: &str) -> String {
    let mut text = String::new();
    let mut indent = "";
    for line in markdown.lines() {
        match line {
            "```gambol wrong" | "```gambol mended" => {
                text += if line.ends_with("wrong") { "Wrong:\n\n" } else { "Mended:\n\n" };
                indent = "    ";
            }
            "```" => indent = "",
            "" => text.push('\n'),
            _ => text.extend([indent, line, "\n"]),
        }
    }
    text
}
