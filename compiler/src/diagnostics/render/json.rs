//! The format for tools.

use serde_json::{Value, json};

use super::Report;
use crate::diagnostics::{Diagnostic, Fix};
use crate::source::{SourceMap, Span};

pub fn render(report: &Report) -> String {
    let diagnostics = report.diagnostics.iter().map(|each| diagnostic(each, &report.sources));
    format!("{}\n", diagnostics.collect::<Value>())
}

fn diagnostic(diagnostic: &Diagnostic, sources: &SourceMap) -> Value {
    let related =
        diagnostic.related.iter().map(|label| placed(label.span, sources, json!({ "message": label.message })));
    let details = json!({
        "severity": diagnostic.code.severity().to_string(),
        "code": diagnostic.code.as_str(),
        "message": diagnostic.message,
        "label": diagnostic.label,
        "related": related.collect::<Value>(),
        "notes": diagnostic.notes,
        "help": diagnostic.help,
        "fixes": diagnostic.fixes.iter().map(|each| fix(each, sources)).collect::<Value>(),
    });
    placed(diagnostic.span, sources, details)
}

fn fix(fix: &Fix, sources: &SourceMap) -> Value {
    let edits = fix.edits.iter().map(|edit| placed(edit.span, sources, json!({ "replacement": edit.replacement })));
    json!({ "message": fix.message, "edits": edits.collect::<Value>() })
}

/// `object` with the place of `span` added. Byte offsets would be those of the decoded text, so there are none.
fn placed(span: Span, sources: &SourceMap, mut object: Value) -> Value {
    let (start, end) = (sources.position(span), sources.position(span.after()));
    object["path"] = sources[span.file].path().into();
    object["line"] = start.line.into();
    object["column"] = start.column.into();
    object["end_line"] = end.line.into();
    object["end_column"] = end.column.into();
    object
}
