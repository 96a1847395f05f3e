//! List and map literals.

use gambol_bytecode::Reg;
use smallvec::smallvec;

use super::BodyLowering;
use crate::hir::{Callee, ExprId, ExprKind, Id, Type};
use crate::lower::builder::{Builder, Target};
use crate::stack::with_room;

/// A list literal that is longer than this makes room for all its items at once.
const GROWN_ITEMS: usize = 3;

/// A longer literal is filled by functions that add this many items each, which keeps tables of data of any length
/// within the size of a function, and cheap to optimise.
const ITEMS_PER_FUNCTION: usize = 256;

impl BodyLowering<'_, '_> {
    pub(super) fn list(&mut self, ty: Type, items: &[ExprId]) -> Reg {
        let list = self.new_collection(ty);
        if items.len() > GROWN_ITEMS {
            let (element, count) = (self.code.lowering.element_type(ty), self.code.int(items.len() as i64));
            self.code.call_library("list_reserve", &[element], &[list, count]);
        }
        let items: Vec<_> = items.iter().map(|&item| [item]).collect();
        self.fill(list, &items, &|code, list, item| code.push(list, item));
        list
    }

    pub(super) fn map(&mut self, ty: Type, entries: &[(ExprId, ExprId)]) -> Reg {
        let map = self.new_collection(ty);
        let entries: Vec<_> = entries.iter().map(|&(key, value)| [key, value]).collect();
        self.fill(map, &entries, &|code, map, entry| {
            drop(code.call_library_method(ty, "set", &[&[map], entry].concat()))
        });
        map
    }

    fn new_collection(&mut self, ty: Type) -> Reg {
        let id = self.code.lowering.type_id(ty);
        self.code.new_collection(id)
    }

    /// Evaluates the expressions of each item, and has `add` put their cells in the collection.
    fn fill<const PARTS: usize>(
        &mut self,
        collection: Reg,
        items: &[[ExprId; PARTS]],
        add: &dyn Fn(&mut Builder, Reg, &[Reg]),
    ) {
        for run in items.chunks(ITEMS_PER_FUNCTION) {
            if items.len() > ITEMS_PER_FUNCTION && run.as_flattened().iter().all(|&part| self.stands_alone(part)) {
                self.fill_by_function(collection, run, add);
                continue;
            }
            for item in run {
                let cells: Vec<_> = item.iter().flat_map(|&part| self.expr(part)).collect();
                add(&mut self.code, collection, &cells);
            }
        }
    }

    fn fill_by_function<const PARTS: usize>(
        &mut self,
        collection: Reg,
        run: &[[ExprId; PARTS]],
        add: &dyn Fn(&mut Builder, Reg, &[Reg]),
    ) {
        let name = format!("{}#items{}", self.code.name(), run[0][0].index());
        let (scalar, title) = (self.code.scalar_of(collection), self.code.title());
        let code = Builder::new(self.code.lowering, name, Vec::new());
        let mut filler = BodyLowering::new(code, self.source, title.as_deref(), Type::UNIT);
        let parameter = filler.code.parameter(scalar);
        filler.fill(parameter, run, add);
        let function = filler.code.finish_with(&[]);
        let function = self.code.lowering.unit.functions.push(function);
        // The filler has this function's title, so its frame stands for both in a trace.
        self.code.untraced(|code| code.call(Target::Function(function), smallvec![collection], &[]));
    }

    /// Whether an expression is plain data, which uses no variable and always comes to its end.
    fn stands_alone(&self, id: ExprId) -> bool {
        let alone = |&part: &ExprId| with_room(|| self.stands_alone(part));
        match &self.source.body[id].kind {
            ExprKind::Constant(_) | ExprKind::Global(_) => true,
            ExprKind::Convert(_, operand) | ExprKind::Unary(_, operand) => alone(operand),
            ExprKind::Binary(_, a, b) => alone(a) && alone(b),
            ExprKind::Tuple(items) | ExprKind::List(items) | ExprKind::Interpolate(items) => items.iter().all(alone),
            ExprKind::Map(entries) => entries.iter().all(|(key, value)| alone(key) && alone(value)),
            ExprKind::Construct(arguments) | ExprKind::Variant(_, arguments) => {
                arguments.iter().all(|argument| alone(&argument.value))
            }
            ExprKind::Call(call) if matches!(call.callee, Callee::Function(_)) && !call.waits => {
                call.arguments.iter().all(|argument| alone(&argument.value))
            }
            _ => false,
        }
    }
}
