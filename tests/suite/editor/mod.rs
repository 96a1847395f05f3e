//! The editor's queries. A case is a text with `$0` at the cursor; `//- path` starts another file.

mod completion;
mod cues;
mod editing;
mod navigation;
mod overview;
mod robustness;

use gambol::Package;
use gambol_compiler::diagnostics::Edit;
use gambol_compiler::editor::{View, Workspace};
use gambol_compiler::source::Span;

struct Fixture {
    workspace: Workspace,
    /// The file with the cursor, or else the first.
    path: String,
    offset: u32,
}

impl Fixture {
    fn new(case: &str) -> Self {
        let case = format!("main.gam\n{case}");
        let files: Vec<_> = case.split("//- ").map(|file| file.split_once('\n').unwrap()).collect();
        let marked = files.iter().find_map(|(path, text)| Some((*path, text.find("$0")?)));
        let (path, offset) = marked.unwrap_or(("main.gam", 0));
        let package = Package::from_sources(files.iter().map(|(path, text)| (*path, text.replace("$0", ""))));
        Self {
            workspace: Workspace::new(Box::new(package), gambol_stdlib::MODULES),
            path: path.into(),
            offset: offset as u32,
        }
    }

    fn at_cursor(&mut self) -> (View<'_>, Span) {
        let view = self.workspace.view();
        (view, Span { file: view.file(&self.path).unwrap(), start: self.offset, end: self.offset })
    }
}

/// Each span as `path:line text`.
fn shown(view: View, spans: impl IntoIterator<Item = Span>) -> Vec<String> {
    let sources = view.sources();
    let show =
        |span: Span| format!("{}:{} {}", sources[span.file].path(), sources.position(span).line, sources.text(span));
    spans.into_iter().map(show).collect()
}

/// The package after `edits`, written as a case.
fn edited(view: View, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.span));
    let mut files: Vec<_> = view.sources().files().iter().map(|file| (file.path(), file.text().to_owned())).collect();
    edits.iter().for_each(|edit| files[edit.span.file.index()].1.replace_range(edit.span.range(), &edit.replacement));
    files.retain(|(path, _)| !path.starts_with("<library>"));
    files.sort_by_key(|&(path, _)| (path != "main.gam", path));
    files.iter().map(|(path, text)| format!("//- {path}\n{text}")).collect::<String>().replacen("//- main.gam\n", "", 1)
}
