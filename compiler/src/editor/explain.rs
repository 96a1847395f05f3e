//! What a console says of a name that is typed in full, such as `List.push`.

use super::View;
use super::occurrences::Target;
use crate::hir::Definition;
use crate::resolve::{Lookup, Scope};
use crate::source::FileId;

impl View<'_> {
    /// The heading and the documentation of what a dotted `path` means in `file`, then the headings of what that holds.
    pub fn explain(self, file: FileId, path: &str) -> Option<Vec<String>> {
        let (program, resolution, module) = (self.program, self.analysis.resolution(), self.module(file));
        let mut names = path.split('.').map(|name| program.names.get(name));
        let Lookup::Found(first) = resolution.lookup(Scope::of(module), names.next()??) else { return None };
        let found = names.try_fold(first, |owner, name| match owner {
            Definition::Module(module) => program[module].items.get(&name?).copied(),
            Definition::Type(def) => program.member(def, name?),
            Definition::Global(global) => {
                program.member(program.declaration(program[global].ty.known().copied()?)?.0, name?)
            }
            _ => None,
        })?;
        let mut held: Vec<Definition> = match found {
            Definition::Module(module) => program[module].items.values().copied().collect(),
            Definition::Type(def) => program[def].members.values().copied().collect(),
            _ => Vec::new(),
        };
        held.retain(|&member| resolution.is_visible(module, member));
        held.sort_by_key(|&member| program.header(member).map(|header| header.span));
        let describe = |definition| self.describe(Target::Definition(definition), None);
        let own = describe(found);
        let lines =
            own.heading.lines().chain(own.documentation.iter().flat_map(|text| text.lines())).map(str::to_owned);
        Some(lines.chain(held.into_iter().map(|member| format!("  {}", describe(member).heading))).collect())
    }
}
