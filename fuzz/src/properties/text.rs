//! No text makes the compiler or the formatter panic, hang or point outside the file. Whatever still compiles, however
//! it was mangled, runs the same in every way.

use gambol::internal::details;
use gambol::{Format, Report};
use gambol_compiler::diagnostics::{Code, Diagnostic};
use gambol_compiler::source::{FileId, SourceMap, Span};

use super::scripts;
use crate::choices::{Choices, Chooser};
use crate::corpus::SCRIPTS;
use crate::{generate, ways};

const TOKENS: &str = "and as bg break class component const continue defer do else enum extern false fn for goto if import in \
    interface is let match none override private return self spawn static struct super task true var while abstract init initial \
    message mut on prefab require shared state test type race main x T List int string update @export @order _ 0 1.5 0x 1e \
    9223372036854775808 ( ) [ ] { } { } < > , ; : . .. ..= ?. ?? ??= ? ! = == => -> + - * / % += << >> & && | || ^ ~ \\ \" \"\"\" \
    \"{ }\" \"a\" // /// /* */ #! é 😀 \u{feff} \u{2028} \u{201c} \0";

pub fn generate(choices: &mut Choices) -> Vec<u8> {
    match choices.weighted([16, 2, 1].into_iter()) {
        0 => {
            let edited = mutated(&choices.part("original", original), choices);
            without_some_lines(&edited, choices).into()
        }
        1 => choices
            .many("token", 0..=80, |choices| token(choices) + choices.pick(&[" ", " ", "", "\n", "\r", "\t"]))
            .concat()
            .into(),
        _ => choices.many("byte", 0..=200, |choices| choices.below(256) as u8),
    }
}

/// One of the repository's scripts, or a generated one, without its line comments.
pub fn original(choices: &mut Choices) -> String {
    let text = match choices.one_in(4) {
        true => choices.pick(&[generate::core, generate::world])(choices).0,
        false => choices.pick(&SCRIPTS),
    };
    text.lines().flat_map(|line| [line.split("// ").next().unwrap_or_default().trim_end(), "\n"]).collect()
}

fn token(choices: &mut Choices) -> String {
    choices.pick(&TOKENS.split(' ').collect::<Vec<_>>()).to_owned()
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Cuts `text` into words and single other characters.
fn pieces(text: &str) -> Vec<String> {
    let characters: Vec<_> = text.chars().collect();
    characters.chunk_by(|a, b| is_in_word(*a) && is_in_word(*b)).map(String::from_iter).collect()
}

/// `text` with a few edits. Most put one word in place of a similar one, so that the text gets past the parser.
pub fn mutated(text: &str, choices: &mut Choices) -> String {
    let mut pieces = pieces(text);
    let most = choices.pick(&[1, 1, 2, 5]);
    choices.many("edit", 1..=most, |choices| {
        let kind = |piece: &str| {
            piece.chars().next().map(|first| (is_in_word(first), first.is_uppercase(), first.is_numeric()))
        };
        let is_name =
            |piece: &str| piece.starts_with(is_in_word) && !TOKENS.split(' ').take(45).any(|word| word == piece);
        let names: Vec<_> = (0..pieces.len()).filter(|&position| is_name(&pieces[position])).collect();
        let line_starts: Vec<_> =
            (0..pieces.len()).filter(|&position| position == 0 || pieces[position - 1] == "\n").collect();
        if names.is_empty() {
            return;
        }
        let (anywhere, name, line) = (choices.below(pieces.len()), choices.pick(&names), choices.pick(&line_starts));
        let line_end = line_starts.iter().copied().find(|&start| start > line).unwrap_or(pieces.len());
        match choices.weighted([10, 3, 3, 3, 2, 2, 2, 2, 1].into_iter()) {
            0 => {
                let alike: Vec<_> =
                    names.iter().filter(|&&other| kind(&pieces[other]) == kind(&pieces[name])).collect();
                pieces[name] = pieces[*choices.pick(&alike)].clone();
            }
            1 => drop(pieces.drain(line..line_end)),
            2 => {
                let (copy, to) = (pieces[line..line_end].concat(), choices.pick(&line_starts));
                pieces.insert(to, copy);
            }
            3 => {
                pieces[name] = choices
                    .pick(&["none", "self", "()", "[]", "return", "fault(\"\")", "1.5", "INT_MIN", "|| 0", "_"])
                    .to_owned()
            }
            4 => drop(pieces.remove(anywhere)),
            5 => pieces.insert(anywhere, token(choices)),
            6 => pieces.insert(anywhere, choices.pick(&["\n", " // note\n", " /* note */ ", "\n\n", " "]).to_owned()),
            7 => {
                let other = choices.pick(&SCRIPTS);
                pieces.insert(line, format!("{}\n", choices.pick(&other.split('\n').collect::<Vec<_>>())));
            }
            _ => pieces.truncate(anywhere),
        }
    });
    pieces.concat()
}

/// All of `text` at first. Shrinking then leaves out lines, and whole declarations.
pub fn without_some_lines(text: &str, choices: &mut Choices) -> String {
    let keeps = |choices: &mut Choices| choices.weighted([0, 1].into_iter()) == 1;
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let declarations = lines.chunk_by(|_, next| next.starts_with([' ', '}', '\n']));
    let kept = declarations.flat_map(|lines| {
        choices.part("declaration", |choices| {
            lines.iter().filter(|_| choices.part("line", keeps)).copied().collect::<Vec<_>>()
        })
    });
    kept.collect()
}

pub fn check(bytes: &[u8]) -> Result<(), String> {
    let report = ways::package(bytes).check();
    is_sound_report(&report)?;
    let mut sources = SourceMap::default();
    let Ok(file) = sources.add_bytes("main.gam", bytes) else { return Ok(()) };
    formats_steadily(file, &sources)?;
    if report.has_errors() { Ok(()) } else { scripts::runs_alike_briefly(sources[file].text()) }
}

pub fn is_sound_report(report: &Report) -> Result<(), String> {
    let report = details(report);
    report.diagnostics.iter().try_for_each(|diagnostic| is_sound(diagnostic, &report.sources))?;
    for format in [Format::Human { colour: true }, Format::Short, Format::Json] {
        std::hint::black_box(report.render(format));
    }
    Ok(())
}

fn is_sound(diagnostic: &Diagnostic, sources: &SourceMap) -> Result<(), String> {
    let edits = diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
    let spans = diagnostic.related.iter().map(|label| label.span).chain(edits).chain([diagnostic.span]);
    lie_within(spans, sources).map_err(|problem| format!("{problem}, in `{}`", diagnostic.message))?;
    if diagnostic.code == Code::CompilerBug { Err(diagnostic.message.clone()) } else { Ok(()) }
}

pub fn lie_within(mut spans: impl Iterator<Item = Span>, sources: &SourceMap) -> Result<(), String> {
    let text = |span: &Span| sources.files().get(span.file.index())?.text().get(span.range());
    spans.find(|span| text(span).is_none()).map_or(Ok(()), |span| Err(format!("{span:?} is no part of a file")))
}

/// The formatter itself compares the tree of its result with the one before, and reports a difference as a bug.
fn formats_steadily(file: FileId, sources: &SourceMap) -> Result<(), String> {
    let text = sources[file].text();
    let once = match gambol_compiler::format(file, text) {
        Ok(once) => once,
        Err(errors) => return errors.iter().try_for_each(|error| is_sound(error, sources)),
    };
    let substance =
        |text: &str| text.replace(|character: char| character.is_whitespace() || ",;".contains(character), "");
    match gambol_compiler::format(file, &once) {
        _ if substance(&once) != substance(text) => Err(format!("formatting changes more than the layout:\n{once}")),
        Ok(twice) if twice == once => Ok(()),
        twice => Err(format!("formatting gives\n{once}\nand a second time\n{}", twice.unwrap_or_default())),
    }
}
