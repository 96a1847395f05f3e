//! Writes the cursor's name into the text, and tells what kind of place it stands in.

use std::ops::Range;

use super::CURSOR;
use super::offer::{Offer, Wanted};
use crate::editor::occurrences::{Target, spawn_entries};
use crate::hir::{Bound, Definition, TypeDefKind};
use crate::source::{FileId, Span};
use crate::syntax::ast::{DeclarationKind, ExprKind, SpawnEntry, TypeExprKind};
use crate::syntax::token::{Kind, LESS, Token};

/// What may be missing after the cursor for a string around it to be read as one.
const STRING_ENDINGS: [&str; 4] = ["", "}", "}\"", ")}\""];

/// A file with [`CURSOR`] written in it.
pub struct Marked {
    pub text: String,
    /// The tokens in front of the cursor's.
    before: Vec<Token>,
    cursor: Token,
    next: Kind,
    /// Whether it is in the command form, which has no tokens.
    is_command: bool,
}

/// Puts the cursor's name in place of `word`, if the file at `path` is commands.
pub fn mark_command(path: &str, text: &str, word: Range<usize>) -> Option<Marked> {
    let text = [&text[..word.start], CURSOR, &text[word.end..]].concat();
    let cursor = Token::new(Kind::Name, Span::new(FileId(0), word.start..word.start + CURSOR.len()), false);
    crate::syntax::holds_commands(path, &text).then(|| Marked {
        text,
        before: Vec::new(),
        cursor,
        next: Kind::End,
        is_command: true,
    })
}

/// Puts the cursor's name in place of `word`. In a comment or the text of a string there is nothing to complete.
pub fn mark(text: &str, word: Range<usize>) -> Option<Marked> {
    let with_ending = |ending: &str| {
        let text = [&text[..word.start], CURSOR, ending, &text[word.end..]].concat();
        let mut before = crate::syntax::tokens(FileId(0), &text);
        let index =
            before.iter().position(|token| token.kind == Kind::Name && token.span.start as usize == word.start)?;
        let (cursor, next) = (before[index], before[index + 1]);
        before.truncate(index);
        Some(Marked {
            text,
            before,
            cursor,
            is_command: false,
            next: if next.breaks { Kind::Semicolon } else { next.kind },
        })
    };
    let mut marked = STRING_ENDINGS.into_iter().find_map(with_ending)?;
    if let Some((place, ending)) =
        marked.ending_of_match().or_else(|| marked.ending_of_arm()).or_else(|| marked.ending_of_brackets())
    {
        marked.text.insert_str(place, &ending);
    }
    Some(marked)
}

impl Marked {
    fn word(&self, token: &Token) -> &str {
        &self.text[token.span.range()]
    }

    /// The text of the token that stands `distance` before the cursor's, in the same statement.
    fn behind(&self, distance: usize) -> &str {
        let statement = self.statement_before(self.before.len());
        statement.len().checked_sub(distance).map_or("", |index| self.word(&statement[index]))
    }

    /// The tokens from the start of a statement or a block to the one at `end`.
    fn statement_before(&self, end: usize) -> &[Token] {
        let starts_statement = |index: usize| {
            self.before.get(index).unwrap_or(&self.cursor).breaks
                || matches!(self.before[index - 1].kind, Kind::OpenBrace | Kind::CloseBrace | Kind::Semicolon)
        };
        &self.before[(1..=end).rfind(|&index| starts_statement(index)).unwrap_or(0)..end]
    }

    /// The index of the innermost brace that is open at the cursor.
    fn brace(&self) -> Option<usize> {
        let is_open = |token: &Token| token.closer.is_some_and(|closer| closer as usize >= self.before.len());
        self.before.iter().rposition(|token| token.kind == Kind::OpenBrace && is_open(token))
    }

    /// The names in front of the cursor that dots join to it.
    fn qualifiers(&self) -> Vec<&str> {
        let dots = (1..).step_by(2).take_while(|&distance| self.behind(distance) == ".");
        let mut names: Vec<_> = dots.map(|distance| self.behind(distance + 1)).collect();
        names.reverse();
        names
    }

    pub fn is_in_import_path(&self) -> bool {
        self.behind(2 * self.qualifiers().len() + 1) == "import"
    }

    /// The parser drops the subject of a `match` that has no braces.
    fn ending_of_match(&self) -> Option<(usize, String)> {
        let is_subject = self.statement_before(self.before.len()).iter().any(|token| token.kind == Kind::Match);
        let is_last = matches!(self.next, Kind::Semicolon | Kind::CloseBrace | Kind::End);
        (is_subject && is_last).then(|| (self.cursor.span.end as usize, " { }".to_owned()))
    }

    /// The parser skips an arm that has no `=>`. This is what a pattern at the cursor lacks to be read, and where.
    fn ending_of_arm(&self) -> Option<(usize, String)> {
        let takes_block = |kind| matches!(kind, Kind::Match | Kind::If | Kind::Spawn | Kind::Do | Kind::FatArrow);
        let header = self.statement_before(self.brace()?).iter().rfind(|token| takes_block(token.kind))?;
        let statement = self.statement_before(self.before.len());
        let arm = statement.rsplit(|token| token.kind == Kind::Comma && self.is_outermost(token)).next()?;
        let cursor = self.cursor.span.end as usize;
        let line = self.text[cursor..].split('\n').next()?;
        if header.kind != Kind::Match || arm.iter().any(|token| token.kind == Kind::FatArrow) || line.contains("=>") {
            return None;
        }
        let open = arm.iter().filter(|token| token.kind == Kind::OpenParen && self.is_open(token)).count();
        Some(match line.rfind(')').filter(|_| open > 0) {
            Some(closer) => (cursor + closer + 1, " => 0;".to_owned()),
            None => (cursor, format!("{} => 0;", ")".repeat(open))),
        })
    }

    /// The parser reads the lines below an unclosed bracket as more of its items, and may drop them all as wrong.
    fn ending_of_brackets(&self) -> Option<(usize, String)> {
        let unclosed = self.statement_before(self.before.len()).iter().rev().filter(|token| token.closer.is_none());
        let closers: String = unclosed
            .filter_map(|token| match token.kind {
                Kind::OpenParen => Some(')'),
                Kind::OpenBracket => Some(']'),
                _ => None,
            })
            .collect();
        let is_last = matches!(self.next, Kind::Semicolon | Kind::CloseBrace | Kind::End);
        (is_last && !closers.is_empty()).then_some((self.cursor.span.end as usize, closers))
    }

    fn is_open(&self, opener: &Token) -> bool {
        opener.closer.is_none_or(|closer| closer as usize >= self.before.len())
    }

    /// Whether no `(` that is still open stands between the start of the statement and `token`.
    fn is_outermost(&self, token: &Token) -> bool {
        let earlier = self.statement_before(self.before.len()).iter().take_while(|it| it.span.start < token.span.start);
        !earlier.into_iter().any(|it| matches!(it.kind, Kind::OpenParen | Kind::OpenBracket) && self.is_open(it))
    }

    /// Whether the innermost `(` that is open at the cursor stands right after `callee`.
    fn is_among_arguments_of(&self, callee: &str) -> bool {
        let mut statement = self.statement_before(self.before.len()).iter();
        let opener = statement.rfind(|token| token.kind == Kind::OpenParen && self.is_open(token));
        opener.is_some_and(|opener| self.text[..opener.span.start as usize].ends_with(callee))
    }

    /// The word in front of the `<` whose type arguments the cursor may be among.
    fn generic_name(&self) -> Option<&Token> {
        let statement = self.statement_before(self.before.len());
        let angle = statement.iter().rposition(|token| !matches!(token.kind, Kind::Name | Kind::Dot | Kind::Comma))?;
        statement[..angle].last().filter(|_| statement[angle].kind == LESS)
    }
}

impl Offer<'_> {
    /// Offers whatever suits the place of the cursor.
    pub fn fill(&mut self, marked: &Marked) {
        let (view, qualifiers) = (self.view, marked.qualifiers());
        let behind = |distance| marked.behind(2 * qualifiers.len() + distance);
        if marked.is_command {
            return self.command();
        }
        if marked.is_in_import_path() {
            return self.module_paths(&qualifiers);
        }
        let (ast, cursor) = (view.ast(self.cursor.file), self.cursor);
        let is_in_body = view.bodies(cursor).count() > 0;
        let sighting = view.analysis.sighting();
        let has_arguments = marked.next == Kind::OpenParen;
        let is_entry = |entry: &SpawnEntry| match entry {
            SpawnEntry::Component(path, _) => path.segments.iter().any(|name| name.span == cursor),
            SpawnEntry::Shared(name, _) => name.span == cursor,
            SpawnEntry::Error(_) => false,
        };
        let is_prefab = |kind: &ExprKind| matches!(kind, ExprKind::Spawn(spawn) if spawn.prefab.is_some_and(|it| ast[it].span == cursor));
        let is_type = |kind: &TypeExprKind| matches!(kind, TypeExprKind::Named { path, .. } if path.segments.iter().any(|name| name.span == cursor));
        let around = ast.declarations.iter().find(|declaration| declaration.span.contains(cursor));
        let statement = marked.statement_before(marked.before.len());
        let has_word = |word| statement.iter().any(|token| marked.word(token) == word);

        match (behind(3), behind(2), behind(1)) {
            (.., "@") => self.attributes(),
            (.., "(" | ",") if marked.is_among_arguments_of("@export") => {
                self.export_options(|option| statement.iter().any(|token| marked.word(token) == option))
            }
            _ if let Some(DeclarationKind::Import(import)) = around.map(|around| &around.kind)
                && import.names.iter().flatten().any(|name| name.span == cursor) =>
            {
                self.importable_names(import);
            }
            (.., "goto") | (_, "in_state", "(") => self.states(behind(3) == "."),
            (.., "on") if !is_in_body => {
                self.events(&qualifiers, matches!(marked.next, Kind::OpenParen | Kind::OpenBrace))
            }
            (.., "(" | ",") if !is_in_body && has_word("on") && has_word("changed") => self.own_shared_fields(),
            (.., "override") => self.overrides(None, has_arguments),
            (_, "override", keyword) => self.overrides(Some(keyword), has_arguments),
            ("state", _, ":")
                if !is_in_body && around.is_some_and(|it| matches!(it.kind, DeclarationKind::State(_))) =>
            {
                self.states(false)
            }
            ("prefab", _, ":") if around.is_some_and(|it| matches!(it.kind, DeclarationKind::Prefab(_))) => {
                self.named(&qualifiers, Wanted::Prefabs);
            }
            _ if spawn_entries(ast).any(is_entry) => self.entries(&qualifiers, has_arguments),
            _ if let Some(wanted) = self.wanted_in_angles(marked) => self.named(&qualifiers, wanted),
            ("require", _, ":") => self.named(&qualifiers, Wanted::Attached),
            _ if ast.types.iter().any(|ty| is_type(&ty.kind)) => self.named(&qualifiers, Wanted::Types),
            _ if let Some(sighting) = sighting => {
                let is_argument = qualifiers.is_empty() && matches!(behind(1), "(" | ",");
                self.only_prefabs = ast.expressions.iter().any(|expr| is_prefab(&expr.kind));
                self.sighted(sighting, &qualifiers, is_argument, statement.is_empty());
            }
            (".", "add", "(") => self.named(&qualifiers, Wanted::Kind(TypeDefKind::Component)),
            (.., "(" | ",") => self.argument_names(marked.next != Kind::Colon),
            (.., ":" | "->") if !is_in_body => self.named(&qualifiers, Wanted::Types),
            _ if !is_in_body && statement.iter().all(|token| is_modifier(marked.word(token))) => {
                self.declaration_keywords()
            }
            _ => {}
        }
    }

    /// What the type argument at the cursor has to be. An unfinished `get<` parses as a comparison, so this goes by
    /// what the name in front stands for.
    fn wanted_in_angles(&self, marked: &Marked) -> Option<Wanted> {
        let (program, name) = (self.view.program, marked.generic_name()?.span);
        let found = self.view.target_at(Span { file: self.cursor.file, ..name })?;
        match found.target {
            _ if self.view.declaration(found.target) == found.span => None,
            Target::Definition(Definition::Type(_) | Definition::Alias(_)) => Some(Wanted::Types),
            Target::Definition(Definition::Function(function)) => {
                let bounds = &program[*program[function].generics.last()?].bounds;
                Some(match bounds.first() {
                    Some(Bound::Attached) => Wanted::Attached,
                    Some(Bound::Message) => Wanted::Kind(TypeDefKind::Message),
                    _ => Wanted::Types,
                })
            }
            _ => None,
        }
    }
}

fn is_modifier(word: &str) -> bool {
    matches!(word, "abstract" | "extern" | "initial" | "mut" | "private" | "shared" | "static")
}
