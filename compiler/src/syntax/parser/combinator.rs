//! The small parsers from which the grammar is built.

use chumsky::input::InputRef;
use chumsky::prelude::*;

use super::builder::Builder;
use super::lookahead::Ahead;
use crate::limits::MAX_NESTING;
use crate::source::Span;
use crate::syntax::ast::{Name, Path};
use crate::syntax::token::{Kind, Token};

pub type Extra<'a> = extra::Full<EmptyErr, Builder<'a>, ()>;

/// A named rule. Boxing keeps the types, and so the time to compile them, small.
pub type Rule<'a, T> = Boxed<'a, 'a, &'a [Token], T, Extra<'a>>;

/// What a rule that is written by hand reads from.
pub type Stream<'a, 'parse> = InputRef<'a, 'parse, &'a [Token], Extra<'a>>;

/// Any parser of tokens.
pub trait Syntax<'a, T: 'a>: Parser<'a, &'a [Token], T, Extra<'a>> + Clone + 'a {
    /// Makes something of this parser's output and the text that it covered.
    fn build<U: 'a>(self, make: impl Fn(&mut Builder<'a>, T, Span) -> U + 'a) -> Rule<'a, U> {
        rule(move |stream| {
            let start = stream.ahead();
            let output = stream.parse(&self)?;
            let span = stream.span_from_place(start);
            Ok(make(stream.state(), output, span))
        })
    }
}

impl<'a, T: 'a, P: Parser<'a, &'a [Token], T, Extra<'a>> + Clone + 'a> Syntax<'a, T> for P {}

/// Ways to move through a [`Stream`].
pub trait Reading<'a> {
    /// The place of the next token.
    fn ahead(&mut self) -> Ahead<'a>;

    /// Takes the next token, or all that make up the next operator.
    fn advance(&mut self) -> Span;

    /// Skips to `place`.
    fn advance_to(&mut self, place: Ahead<'a>);

    /// The text that has been read since `start`.
    fn span_from_place(&mut self, start: Ahead<'a>) -> Span;

    /// Skips tokens and whole bracketed groups, until `stop` holds or the enclosing brackets close.
    fn skip_until(&mut self, stop: impl Fn(Ahead<'a>) -> bool) {
        let mut place = self.ahead();
        while !place.kind().is_closer() && !stop(place) {
            place = place.after_group();
        }
        self.advance_to(place);
    }

    /// Takes the next token if it is a `kind`.
    fn eat(&mut self, kind: Kind) -> bool {
        (self.ahead().kind() == kind).then(|| self.advance()).is_some()
    }
}

impl<'a> Reading<'a> for Stream<'a, '_> {
    fn ahead(&mut self) -> Ahead<'a> {
        let index = *self.cursor().inner();
        self.state().ahead(index)
    }

    fn advance(&mut self) -> Span {
        let first = self.ahead();
        (0..first.kind().width()).for_each(|_| self.skip());
        Span { end: first.span().end + first.kind().width() as u32 - 1, ..first.span() }
    }

    fn advance_to(&mut self, place: Ahead<'a>) {
        (self.ahead().index()..place.index()).for_each(|_| self.skip());
    }

    fn span_from_place(&mut self, start: Ahead<'a>) -> Span {
        let end = *self.cursor().inner();
        self.state().span_of(start.index()..end)
    }
}

/// The outcome of a rule that does not apply, or has given up.
pub fn fail<T>() -> Result<T, EmptyErr> {
    Err(EmptyErr::default())
}

/// A rule that is written by hand.
pub fn rule<'a, T: 'a>(parse: impl Fn(&mut Stream<'a, '_>) -> Result<T, EmptyErr> + 'a) -> Rule<'a, T> {
    custom(parse).boxed()
}

/// A rule that picks another by matching on what lies ahead. Each arm names a rule, which the new one takes over.
macro_rules! switch {
    (|$ahead:ident| match $subject:expr; $($pattern:pat $(if $guard:expr)? => $rule:ident,)+) => {
        $crate::syntax::parser::combinator::rule(move |stream| {
            let $ahead = $crate::syntax::parser::combinator::Reading::ahead(stream);
            stream.parse(match $subject {
                $($pattern $(if $guard)? => &$rule,)+
            })
        })
    };
}
pub(super) use switch;

/// A rule that never applies.
pub fn nothing<'a, T: 'a>() -> Rule<'a, T> {
    rule(|_| fail())
}

/// Takes the next token if `classify` makes something of it.
pub fn token_where<'a, T: 'a>(classify: impl Fn(Ahead<'a>) -> Option<T> + Clone + 'a) -> impl Syntax<'a, (T, Span)> {
    custom(move |stream: &mut Stream<'a, '_>| match classify(stream.ahead()) {
        Some(class) => Ok((class, stream.advance())),
        None => fail(),
    })
}

/// Takes the next token, which a `switch!` has already looked at.
pub fn keyword<'a>() -> impl Syntax<'a, Span> {
    custom(|stream: &mut Stream<'a, '_>| Ok(stream.advance()))
}

/// Takes a `kind`, if that is next and the statement goes on.
pub fn mark<'a>(kind: Kind) -> impl Syntax<'a, Span> {
    custom(
        move |stream: &mut Stream<'a, '_>| {
            if stream.ahead().continuing() == kind { Ok(stream.advance()) } else { fail() }
        },
    )
}

/// Takes a `kind`, if that is next, even on a new line.
pub fn token<'a>(kind: Kind) -> impl Syntax<'a, Span> {
    custom(move |stream: &mut Stream<'a, '_>| if stream.ahead().kind() == kind { Ok(stream.advance()) } else { fail() })
}

/// Reports that `wanted` is missing, and takes nothing.
pub fn missing<'a>(wanted: &'static str) -> Rule<'a, ()> {
    rule(move |stream| {
        let found = stream.ahead();
        stream.state().expected(wanted, found);
        Ok(())
    })
}

/// Reports that `wanted` is missing, and gives up.
pub fn refuse<'a, T: 'a>(wanted: &'static str) -> Rule<'a, T> {
    missing(wanted).ignore_then(nothing()).boxed()
}

/// A name, which has to be there. A reserved word is reported, and taken if what follows shows it was meant as one.
pub fn name<'a>(wanted: &'static str) -> Rule<'a, Name> {
    rule(move |stream| {
        let found = stream.ahead();
        let may_start_line = matches!(found.previous().kind(), Kind::Comma | Kind::OpenBrace | Kind::Operator(_));
        if found.kind().is_reserved() && is_meant_as_name(found) {
            stream.state().misuse(found);
        } else if found.kind() != Kind::Name || (found.token().breaks && !may_start_line) {
            stream.state().expected(wanted, found);
            return fail();
        }
        stream.parse(word())
    })
}

/// Whether the reserved word at `word` stands where only a name makes sense.
pub fn is_meant_as_name(word: Ahead<'_>) -> bool {
    use Kind::*;
    let next = word.next().kind();
    matches!(next, Assign | Colon)
        || (!word.token().breaks && matches!(next, OpenParen | OpenBrace | CloseParen | Comma | In))
}

/// Takes the next token, which a `switch!` has already looked at, as a name.
pub fn word<'a>() -> impl Syntax<'a, Name> {
    custom(|stream: &mut Stream<'a, '_>| {
        let span = stream.advance();
        Ok(stream.state().name(span))
    })
}

/// A dotted name that starts with `first`.
pub fn path<'a>(first: impl Syntax<'a, Name>) -> Rule<'a, Path> {
    rule(move |stream| {
        let mut segments = smallvec::smallvec![stream.parse(&first)?];
        while stream.eat(Kind::Dot) {
            let found = stream.ahead();
            if !found.continuing().is_word() {
                stream.state().expected("a name after the `.`", found);
                break;
            }
            segments.push(stream.parse(word())?);
        }
        Ok(Path { segments })
    })
}

/// Counts `inner` as a level of nesting. Past the limit, its text is skipped and `instead` stands in for it.
pub fn nested<'a, T: 'a>(inner: Rule<'a, T>, instead: fn(&mut Builder<'a>, Span) -> T) -> Rule<'a, T> {
    rule(move |stream| {
        if stream.state().depth > MAX_NESTING {
            let start = stream.ahead();
            stream.state().nested_too_deeply(start.span());
            stream.skip_until(|place| place.index() > start.index() && place.ends_statement());
            let span = stream.span_from_place(start);
            return Ok(instead(stream.state(), span));
        }
        stream.state().depth += 1;
        let outcome = stream.parse(&inner);
        stream.state().depth -= 1;
        outcome
    })
}
