//! Takes source positions out of a unit that is to be shipped.

use crate::migration::Initial;
use crate::*;

impl Unit {
    /// Drops every file name, line and column. A stack trace then names only functions.
    ///
    /// The unit must name only strings that exist, as a verified one does.
    pub fn strip(&mut self) {
        let empty = self.strings.push(String::new());
        for site in self.sites.values_mut() {
            *site = Site { file: empty, line: 0, column: 0, ..*site };
        }
        self.drop_unused_strings();
    }

    /// Drops the strings that nothing names, and numbers the rest in the order of their first use.
    ///
    /// The unit must name only strings that exist, as a verified one does.
    pub fn drop_unused_strings(&mut self) {
        let mut old = std::mem::take(&mut self.strings);
        let mut new_ids: Table<StringId, Option<StringId>> = old.ids().map(|_| None).collect();
        let mut keep = |id: &mut StringId| {
            *id = *new_ids[*id].get_or_insert_with(|| self.strings.push(std::mem::take(&mut old[*id])));
        };
        let blocks = self.functions.values_mut().iter_mut().flat_map(|function| function.blocks.values_mut());
        for step in blocks.flat_map(|block| &mut block.steps) {
            if let Instr::Const { value: Literal::String(id), .. } | Instr::Check { message: id, .. } = &mut step.instr
            {
                keep(id);
            }
        }
        let fields = self.classes.values_mut().iter_mut().flat_map(|class| &mut class.fields);
        let members = self.migration.defaults.iter_mut().filter_map(|default| match &mut default.value {
            Initial::Constant(literals) => Some(literals),
            Initial::Computed { .. } => None,
        });
        for literal in fields.flat_map(|field| &mut field.default).chain(members).flatten() {
            if let Literal::String(id) = literal {
                keep(id);
            }
        }
        for site in self.sites.values_mut() {
            keep(&mut site.function);
            keep(&mut site.file);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::*;

    #[test]
    fn a_stripped_unit_keeps_its_text_and_function_names_but_no_path() {
        let mut unit = assemble("fn main()\n text: string = Const(\"hi\")\n Fault text @3\n Unreachable").unwrap();
        unit.strip();
        assert_eq!(unit.strings.values(), ["hi", "main", ""]);
        assert_eq!(unit.sites.values().iter().map(|site| (site.line, site.column)).collect::<Vec<_>>(), [(0, 0)]);
        assert!(verify(unit).is_ok());
    }
}
