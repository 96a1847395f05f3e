//! Formats the files of a package, each in the encoding and with the line ends that it has.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gambol_compiler::diagnostics::{self, Code};
use gambol_compiler::source::SourceMap;
use gambol_compiler::syntax::cues_name;

use super::{File, Owner, Package, covers, read_source, refusal, shown};
use crate::Report;

/// A file that formatting changes.
#[derive(Debug)]
pub struct Reformatted {
    path: PathBuf,
    contents: Vec<u8>,
    first_changed_line: usize,
}

/// Formats the own files of `package`, or the one file or subfolder that it was opened from, without writing anything.
///
/// There is an entry for each file that would change, and a report for each that cannot be read or parsed.
pub fn format(package: &Package) -> Vec<Result<Reformatted, Report>> {
    let files = package.files.iter().filter(|(module, file)| match package.follows_entry {
        true => package.entry.as_ref() == Some(module),
        false => file.owner == Owner::Package && covers(package, module),
    });
    let files = files.filter(|(_, file)| cues_name(&shown(&file.path)).is_none());
    files.filter_map(|(_, file)| format_file(file).transpose()).collect()
}

impl Reformatted {
    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the file should hold.
    pub fn contents(&self) -> &[u8] {
        &self.contents
    }

    /// The first line that changes, counted from 1.
    pub fn first_changed_line(&self) -> usize {
        self.first_changed_line
    }

    /// Replaces the file, all at once. It keeps its permissions, and one that is read-only is refused.
    pub fn write(&self) -> io::Result<()> {
        let permissions = fs::metadata(&self.path)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        crate::files::write_atomically(&self.path, &self.contents)?;
        fs::set_permissions(&self.path, permissions)
    }
}

fn format_file(file: &File) -> Result<Option<Reformatted>, Report> {
    let saved = file.contents.clone().map_or_else(|| read_source(&file.path), Ok);
    let saved = saved
        .map_err(|reason| refusal(Code::UnreadableSource, &file.path, format!("cannot read this file: {reason}")))?;
    let mut sources = SourceMap::default();
    let decoded = sources.add_bytes(shown(&file.path), &saved).map_err(|refusal| vec![*refusal]);
    let formatted = decoded.and_then(|id| {
        let text = sources[id].text();
        let formatted = gambol_compiler::format(id, text)?;
        let same_lines = text.split_inclusive('\n').zip(formatted.split_inclusive('\n')).take_while(|(a, b)| a == b);
        let first_changed_line = same_lines.count() + 1;
        Ok(Reformatted { path: file.path.clone(), contents: encode_like(&saved, &formatted), first_changed_line })
    });
    match formatted {
        Ok(formatted) => Ok(Some(formatted).filter(|formatted| formatted.contents != saved)),
        Err(diagnostics) => Err(Report(diagnostics::Report { sources, diagnostics })),
    }
}

/// `text` with the byte order mark, the encoding and the first line end of `saved`.
fn encode_like(saved: &[u8], text: &str) -> Vec<u8> {
    let encode = |text: &str| -> Vec<u8> {
        match saved {
            [0xFF, 0xFE, ..] => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [0xFE, 0xFF, ..] => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    };
    let (mark, line_feed, carriage_return) = (encode("\u{FEFF}"), encode("\n"), encode("\r"));
    let before_line_feed = saved.chunks(line_feed.len()).take_while(|&unit| unit != line_feed).last();
    let line_end = if before_line_feed == Some(&carriage_return) { "\r\n" } else { "\n" };
    let mark = if saved.starts_with(&mark) { mark } else { Vec::new() };
    [mark, encode(&text.replace('\n', line_end))].concat()
}
