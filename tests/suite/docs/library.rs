//! Writes the library reference from the library's source. A public name without a doc comment fails the test.

use std::fmt::Write;

use gambol_compiler::resolve::{Input, ParsedModule};
use gambol_compiler::source::{FileId, Names, Span};
use gambol_compiler::syntax::ast::{Ast, Declaration, DeclarationId, DeclarationKind, ModifierKind};

struct Module {
    text: &'static str,
    ast: Ast,
}

pub fn reference() -> String {
    let sections: Vec<_> = gambol_stdlib::MODULES.iter().filter_map(|&(path, text)| section(path, text)).collect();
    let link = |(title, _): &(String, _)| format!("[{title}](#{})", title.to_lowercase().replace('.', ""));
    let contents = sections.iter().map(link).collect::<Vec<_>>().join(" ·\n");
    sections.iter().fold(contents + "\n", |page, (title, body)| format!("{page}\n## {title}\n{body}"))
}

/// The title and the text for a module, unless it has no public name.
fn section(path: &str, text: &'static str) -> Option<(String, String)> {
    let ast = gambol_compiler::syntax::parse(FileId(0), text, &mut Names::default(), &mut Vec::new());
    let module = Module { text, ast };
    let items: Vec<_> = module.public(&module.ast.items).collect();
    items.first()?;
    let opening = text.lines().map_while(|line| if line == "//" { Some("") } else { line.strip_prefix("// ") });
    let summary = opening.collect::<Vec<_>>().join("\n");
    let (types, others): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| matches!(item.kind, DeclarationKind::Type(_)));
    let mut body = format!("\n{summary}\n{}", table(others.into_iter().map(|item| module.row(item)).collect()));
    types.into_iter().for_each(|item| body += &module.type_section(item));
    let title = path.strip_prefix("core.").map_or(path.to_owned(), |name| name[..1].to_uppercase() + &name[1..]);
    Some((title, body))
}

/// A table of signatures with their doc comments, and after it the examples in those.
fn table(rows: Vec<(String, &str)>) -> String {
    let mut table = if rows.is_empty() { String::new() } else { "\n| Name | Meaning |\n|---|---|\n".to_owned() };
    let mut examples = String::new();
    for (signature, comment) in rows {
        let (meaning, example) = comment.split_at(comment.find("```").unwrap_or(comment.len()));
        let meaning = meaning.split_whitespace().collect::<Vec<_>>().join(" ");
        writeln!(table, "| `{}` | {} |", signature.replace('|', "\\|"), meaning.replace('|', "\\|")).unwrap();
        if !example.is_empty() {
            write!(examples, "\n{example}\n").unwrap();
        }
    }
    table + &examples
}

fn documented<'a>(comment: Option<&'a str>, signature: &str) -> &'a str {
    comment.unwrap_or_else(|| panic!("`{signature}` has no doc comment"))
}

impl Module {
    fn source(&self, span: Span) -> String {
        let words = self.text[span.range()].split_whitespace().collect::<Vec<_>>().join(" ");
        words.replace("( ", "(").replace(", )", ")")
    }

    fn attribute(&self, declaration: &Declaration, word: &str) -> Option<Span> {
        let found = declaration.attributes.iter().find(|attribute| self.source(attribute.name.span) == word);
        found.map(|attribute| attribute.arguments.span)
    }

    fn public<'a>(&'a self, ids: &'a [DeclarationId]) -> impl Iterator<Item = &'a Declaration> {
        let is_named =
            |item: &&Declaration| !matches!(item.kind, DeclarationKind::Import(_) | DeclarationKind::Init(..));
        let is_public =
            |item: &&Declaration| !item.is(ModifierKind::Private) && self.attribute(item, "internal").is_none();
        ids.iter().map(|&id| &self.ast[id]).filter(is_named).filter(is_public)
    }

    fn row<'a>(&self, declaration: &'a Declaration) -> (String, &'a str) {
        let signature = match &declaration.kind {
            DeclarationKind::Function(function) => {
                let end = function.body.map_or(declaration.span.after(), |body| self.ast[body].span);
                let modifiers =
                    [ModifierKind::Static, ModifierKind::Mut].into_iter().filter(|&kind| declaration.is(kind));
                let prefix: String = modifiers.flat_map(|kind| [kind.as_str(), " "]).collect();
                let clause = self.attribute(declaration, "where").map(|bounds| self.source(bounds));
                let clause = clause.map(|bounds| format!(" where {}", bounds.trim_matches(['(', ')'])));
                format!("{prefix}{}{}", self.source(function.keyword.until(end)), clause.unwrap_or_default())
            }
            DeclarationKind::Variable(variable) => self.source(variable.keyword.to(declaration.span.after())),
            _ => self.source(declaration.span),
        };
        let comment = documented(declaration.documentation.as_deref(), &signature);
        (signature, comment)
    }

    fn type_section(&self, declaration: &Declaration) -> String {
        let DeclarationKind::Type(ty) = &declaration.kind else { return String::new() };
        let rest = self.source(ty.name.span.to(declaration.span.after()));
        let title = if ty.generics.is_empty() {
            self.source(ty.name.span)
        } else {
            rest[..=rest.find('>').unwrap()].to_owned()
        };
        let variants = ty.variants.iter().map(|variant| {
            let signature = self.source(variant.name.span.to(variant.span.after()));
            let comment = documented(variant.documentation.as_deref(), &signature);
            (signature, comment)
        });
        let rows = variants.chain(self.public(&ty.members).map(|member| self.row(member))).collect();
        format!("\n### `{title}`\n\n{}\n{}", documented(declaration.documentation.as_deref(), &title), table(rows))
    }
}

#[test]
fn every_body_of_the_library_is_free_of_mistakes() {
    let mut report = gambol_compiler::diagnostics::Report::default();
    let mut names = Names::default();
    let parse = |&(path, text): &(&str, &str)| {
        let file = report.sources.add(path, text.to_owned());
        let ast = gambol_compiler::syntax::parse(file, text, &mut names, &mut report.diagnostics);
        ParsedModule { path: path.to_owned(), ast, is_library: true }
    };
    let modules = gambol_stdlib::MODULES.iter().map(parse).collect();
    let analysis = gambol_compiler::check::analyse(Input { modules, entry: None, names, unloaded_modules: Vec::new() });
    analysis.check_library();
    report.diagnostics.extend(analysis.take_diagnostics());
    assert!(report.diagnostics.is_empty(), "{report}");
}
