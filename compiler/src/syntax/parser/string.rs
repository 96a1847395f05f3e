//! String literals and what they interpolate.

use super::combinator::*;
use crate::diagnostics::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{ExprId, ExprKind, Format, StringPart};
use crate::syntax::literal::{self, Margins};
use crate::syntax::token::Kind;

/// The string whose opening quote is next.
pub fn string<'a>(expression: &Rule<'a, ExprId>) -> Rule<'a, ExprKind> {
    let interpolation = interpolation(expression.clone());
    rule(move |stream| {
        let open = stream.ahead();
        let close = open.after_group().previous();
        let margins = Margins::of(stream.state().source, open.span().after().until(close.span()));
        stream.skip();
        let mut parts = Vec::new();
        while stream.ahead().index() < close.index() {
            if stream.ahead().kind() == Kind::Text {
                let (span, builder) = (stream.advance(), stream.state());
                let text = literal::text(builder.source, span, margins, builder.diagnostics);
                parts.extend((!text.is_empty()).then(|| StringPart::Text(text.into())));
            } else {
                parts.push(stream.parse(&interpolation)?);
            }
        }
        stream.skip();
        Ok(match &mut parts[..] {
            [] => ExprKind::String(Box::default()),
            [StringPart::Text(text)] => ExprKind::String(std::mem::take(text)),
            _ => ExprKind::Interpolation(parts),
        })
    })
}

fn interpolation<'a>(expression: Rule<'a, ExprId>) -> Rule<'a, StringPart> {
    rule(move |stream| {
        let open = stream.ahead();
        stream.skip();
        if matches!(stream.ahead().kind(), Kind::CloseInterpolation | Kind::Format | Kind::OpenBrace) {
            let span = open.span().to(open.after_group().previous().span());
            stream.state().lose_way(
                Diagnostic::new(Code::InvalidInterpolation, span, "these braces hold no expression to interpolate")
                    .with_help("write the value in them, as in \"hp {hp}\"; for the brace itself, write `\\{`"),
            );
        }
        let value = stream.parse(&expression)?;
        let format = if stream.ahead().kind() == Kind::Format { format(stream) } else { None };
        let found = stream.ahead();
        if found.kind() != Kind::CloseInterpolation {
            stream.state().expected("`}` to end the interpolation", found);
        }
        stream.advance_to(open.after_group());
        Ok(StringPart::Value(value, format))
    })
}

fn format(stream: &mut Stream<'_, '_>) -> Option<Format> {
    let (with_colon, builder) = (stream.advance(), stream.state());
    let span = Span { start: with_colon.start + 1, ..with_colon };
    literal::format(builder.text(span), span).map_err(|problem| builder.report(*problem)).ok()
}
