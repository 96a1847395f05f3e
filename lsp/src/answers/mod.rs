//! The answers to requests, in the protocol's terms. Each gives `None` where there is nothing to say.

mod editing;
mod navigation;
mod overview;
mod typing;

use tower_lsp_server::ls_types::{MarkupContent, MarkupKind};

pub use self::editing::*;
pub use self::navigation::*;
pub use self::overview::*;
pub use self::typing::*;

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
