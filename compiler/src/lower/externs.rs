//! Imports every `extern` declaration, used or not, for a host that wants to know what it has declared.

use super::Lowering;
use crate::hir::{Implementation, Instance, Type};

impl Lowering<'_> {
    pub(super) fn add_externs(&mut self) {
        let program = self.program;
        for (id, function) in program.functions.iter() {
            if function.implementation == Implementation::Extern && function.generics.is_empty() {
                self.span = function.header.span;
                self.foreign_import(&Instance { function: id, arguments: [].into() });
            }
        }
        for (_, global) in program.globals.iter().filter(|(_, global)| global.initial.is_none()) {
            self.span = global.header.span;
            let access = (!global.is_write_only, global.is_mutable);
            self.import_accessors(&self.item_name(&global.header), None, global.ty.get(), access);
        }
        for (_, def) in program.type_defs.iter().filter(|(_, def)| def.is_extern && def.generics.is_empty()) {
            self.span = def.header.span;
            self.source_class(def.ty);
            for &id in &def.fields {
                let (field, name) = (&program[id], format!("{}.{}", self.item_name(&def.header), self.field_name(id)));
                self.import_accessors(&name, Some(def.ty), field.ty.get(), (!field.is_write_only, field.is_mutable));
            }
        }
    }

    fn import_accessors(&mut self, name: &str, owner: Option<Type>, ty: Type, (reads, writes): (bool, bool)) {
        if reads {
            self.host_import(format!("{name}.get"), owner.as_slice(), ty);
        }
        if writes {
            self.host_import(format!("{name}.set"), &[owner.as_slice(), &[ty]].concat(), Type::UNIT);
        }
    }
}
