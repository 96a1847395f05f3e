//! The call around the cursor.

use std::ops::Range;

use super::occurrences::{Call, Target, calls};
use super::{Description, View};
use crate::hir::{Definition, Type, TypeKind};
use crate::source::Span;
use crate::syntax::ast::{Argument, Ast};
use crate::syntax::token::Kind;

/// What the call around the cursor takes.
#[derive(Debug)]
pub struct Signature {
    /// What is called.
    pub description: Description,
    /// The bytes of each parameter in the heading.
    pub parameters: Vec<Range<usize>>,
    /// The parameter that the argument at the cursor fills.
    pub active: Option<usize>,
}

/// A call whose callee is known, with the cursor among its arguments.
pub(super) struct ActiveCall<'a> {
    pub call: Call<'a>,
    pub callee: Target,
    pub receiver: Option<Type>,
    /// How many arguments stand before the one at the cursor.
    pub position: usize,
}

impl<'a> View<'a> {
    /// The signature of the innermost call or command whose arguments hold `place`.
    pub fn signature(self, place: Span) -> Option<Signature> {
        let (program, active) = (self.program, self.call_around(place)?);
        let mut position = Some(active.position);
        let (before, parameters, after) = match self.callee(active.callee) {
            Some(callee) => {
                position = self.slot_at_cursor(&active).map(|(position, _)| position);
                let (before, parameters, after) = self.heading_in_parts(callee, active.receiver);
                let is_built_in =
                    matches!(callee, Definition::Function(_)) && Target::Definition(callee) != active.callee;
                (if is_built_in { format!("{}(", self.name_of(active.callee)) } else { before }, parameters, after)
            }
            None => {
                let ty = self.type_of(active.callee, active.receiver)?;
                let TypeKind::Function(function) = program.types.kind(ty) else { return None };
                let parameters = function.parameters.iter().map(|&ty| program.type_text(ty)).collect();
                let result = Some(function.result).filter(|&result| result != Type::UNIT);
                let after = result.map_or(")".to_owned(), |result| format!(") -> {}", program.type_text(result)));
                (format!("{}(", self.name_of(active.callee)), parameters, after)
            }
        };
        let mut start = before.len();
        let ranges = parameters.iter().map(|parameter| {
            let range = start..start + parameter.len();
            start = range.end + ", ".len();
            range
        });
        let heading = format!("{before}{}{after}", parameters.join(", "));
        let description = Description { heading, ..self.describe(active.callee, None) };
        Some(Signature {
            description,
            active: position.filter(|&at| at < parameters.len()),
            parameters: ranges.collect(),
        })
    }

    pub(super) fn call_around(self, place: Span) -> Option<ActiveCall<'a>> {
        let (ast, text) = (self.ast(place.file), self.sources[place.file].text());
        let (call, position) = if ast.has_commands { command_at(ast, text, place) } else { call_at(ast, text, place) }?;
        // Nothing declares `with`, which takes the fields of its receiver.
        let copied = || {
            let def = self.program.named(self.receiver_before(call.name)?)?;
            (self.sources.text(call.name) == "with").then_some(Target::Definition(Definition::Type(def)))
        };
        let callee = self.target_at(call.name.after()).map(|found| found.target).or_else(copied)?;
        let built = matches!(callee, Target::Definition(Definition::Type(_) | Definition::Alias(_)));
        let receiver = if built { self.type_of(callee, None) } else { self.receiver_before(call.name) };
        Some(ActiveCall { call, callee, receiver, position })
    }

    /// The parameter or field that the argument at the cursor fills, with its position.
    pub(super) fn slot_at_cursor(self, active: &ActiveCall) -> Option<(usize, Target)> {
        let (arguments, slots) = (&active.call.arguments.list, self.slots(active.callee));
        let is_named = |argument: &Argument, slot: Target| {
            argument.name.is_some_and(|name| self.program.text(name.symbol) == self.name_of(slot))
        };
        let mut slots = slots.into_iter().enumerate();
        match arguments.get(active.position).filter(|argument| argument.name.is_some()) {
            Some(argument) => slots.find(|&(_, slot)| is_named(argument, slot)),
            None => {
                let by_position =
                    arguments[..active.position].iter().filter(|argument| argument.name.is_none()).count();
                slots.skip(by_position).find(|&(_, slot)| !arguments.iter().any(|argument| is_named(argument, slot)))
            }
        }
    }
}

/// The innermost call whose parentheses hold `place`, and how many of its arguments stand before that.
fn call_at<'a>(ast: &'a Ast, text: &str, place: Span) -> Option<(Call<'a>, usize)> {
    let call = open_parentheses(text, place)
        .into_iter()
        .find_map(|opener| calls(ast).find(|call| call.arguments.span.start == opener))?;
    let is_finished = |argument: &&Argument| {
        let after = text.get(ast[argument.value].span.end as usize..place.start as usize);
        after.is_some_and(|after| after.contains(','))
    };
    let position = call.arguments.list.iter().take_while(is_finished).count();
    Some((call, position))
}

/// Likewise for a command, whose words go on to the end of its line.
fn command_at<'a>(ast: &'a Ast, text: &str, place: Span) -> Option<(Call<'a>, usize)> {
    let call = calls(ast).take_while(|call| call.name.end < place.start).last()?;
    let gap = text.get(call.arguments.span.end as usize..place.start as usize).unwrap_or_default();
    let position = call.arguments.list.iter().take_while(|word| ast[word.value].span.end < place.start).count();
    gap.trim_matches([' ', '\t']).is_empty().then_some((call, position))
}

/// The offsets of the `(` that are open at `place` in its statement, innermost first.
fn open_parentheses(text: &str, place: Span) -> Vec<u32> {
    let tokens = crate::syntax::tokens(place.file, text);
    let mut open: Vec<(Kind, u32)> = Vec::new();
    let mut previous = Kind::End;
    for token in tokens.iter().take_while(|token| token.span.start < place.start) {
        // A `(` that is never closed ends with its statement.
        if token.breaks && !matches!(previous, Kind::Comma | Kind::OpenParen) {
            open.truncate(open.iter().rposition(|&(kind, _)| kind == Kind::OpenBrace).map_or(0, |brace| brace + 1));
        }
        let is_closed_before = token.closer.is_some_and(|closer| tokens[closer as usize].span.start < place.start);
        if matches!(token.kind, Kind::OpenParen | Kind::OpenBrace) && !is_closed_before {
            open.push((token.kind, token.span.start));
        }
        previous = token.kind;
    }
    open.into_iter().rev().take_while(|&(kind, _)| kind == Kind::OpenParen).map(|(_, offset)| offset).collect()
}
