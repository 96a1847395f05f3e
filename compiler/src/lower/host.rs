//! The unit's side of the host: the functions that the host may call, and the classes that it provides.
//!
//! [`gambol_bytecode::host`] has the conventions.

use gambol_bytecode::host::{ExportedFunction, Signature};
use gambol_bytecode::{self as bytecode, ClassId, Function, FunctionId, Import, Reg, Regs, Scalar, TypeId};

use super::Lowering;
use super::builder::{Builder, Construction, Target};
use super::dispatch::Returns;
use super::routines::Routine;
use crate::hir::{self, FieldId, Implementation, Instance, Type, TypeDefId, Visibility};

impl Lowering<'_> {
    /// Every public, top-level function and task of the program that is not generic.
    pub(super) fn add_exports(&mut self) {
        let program = self.program;
        for (id, function) in program.functions.iter() {
            let is_open = function.header.visibility == Visibility::Public && function.generics.is_empty();
            let Implementation::Body(body) = function.implementation else { continue };
            if !is_open || function.owner.is_some() || program[function.header.module].is_library {
                continue;
            }
            self.span = function.header.span;
            let (code, result) = match function.waits && function.result != Type::UNIT {
                true => (self.routine(Routine::WithoutResult(id)), Type::UNIT),
                false => (self.plain_body(body), function.result),
            };
            let parameters: Vec<_> = function.parameters.iter().map(|parameter| parameter.ty).collect();
            let signature = self.signature(&parameters, Returns { ty: result, waits: function.waits });
            self.unit.exports.push(ExportedFunction {
                name: self.item_name(&function.header),
                signature,
                function: code,
            });
        }
    }

    pub(super) fn signature(&mut self, parameters: &[Type], returns: Returns) -> Signature {
        if returns.waits {
            self.frame_protocol(Type::UNIT);
        }
        Signature { parameters: self.type_ids(parameters), result: self.type_id(returns.ty), waits: returns.waits }
    }

    /// See [`Routine::WithoutResult`].
    pub(super) fn without_result_function(&mut self, function: hir::FunctionId) -> Function {
        let instance = Instance { function, arguments: [].into() };
        let parameters = self.cells_of(self.parameter_types(&instance));
        let name = format!("{}#start", self.item_name(&self.program[function].header));
        let mut code = Builder::returning(self, name, Returns { ty: Type::UNIT, waits: true });
        let arguments = code.parameters(&parameters);
        code.call_instance(&instance, arguments, None);
        code.finish_with(&[])
    }

    /// Lets the host make objects of an `extern` type that the program mentions.
    pub(super) fn provide(&mut self, ty: Type) {
        let class = self.built_class(ty);
        self.unit.externs.push(class);
    }

    /// The `create` entry of an `extern` component, unless no argument can be given to it.
    pub(super) fn handover(&mut self, def: TypeDefId) -> Option<FunctionId> {
        let can_be_given = self.program.all_fields(def).into_iter().any(|field| self.program[field].is_mutable);
        can_be_given.then(|| self.routine(Routine::Handover(def)))
    }

    /// See [`Routine::Handover`].
    pub(super) fn handover_function(&mut self, def: TypeDefId) -> Function {
        let program = self.program;
        let ty = program[def].ty;
        let (class, name) = (self.source_class(ty), format!("{}#create", self.type_name(ty)));
        let mut code = Builder::new(self, name, Vec::new());
        let component = code.parameter(Scalar::object(class));
        for field in program.all_fields(def).into_iter().filter(|&field| program[field].is_mutable) {
            let (held, argument) = code.kept_argument(component, class, field);
            let is_given = code.is_present(argument[0]);
            code.when(is_given, |code| {
                let (location, value) = (code.field_location(component, ty, field), code.inside(held, &argument));
                code.store(&location, 0, &value);
            });
        }
        code.finish_with(&[])
    }

    /// A tuple of the result alone. Unlike a list or a map, that is a type which the world can box.
    pub(super) fn boxed_result(&mut self, result: Type) -> TypeId {
        let result = self.type_id(result);
        self.shape_id(bytecode::Type::Tuple(vec![result]))
    }
}

impl Builder<'_, '_> {
    /// What the host ended a task with. If that is a failure, this faults.
    pub(super) fn host_result(&mut self, ty: Type) -> Regs {
        let (name, result) = ("host_result".to_owned(), self.lowering.boxed_result(ty));
        let import = Import { name, type_arguments: Vec::new(), parameters: Vec::new(), result, pure: false };
        let import = self.lowering.import(import);
        self.call_for(Target::Import(import), Regs::new(), ty)
    }

    /// What an `extern` component keeps for `field` until the host has it: the argument, if one is given.
    pub(super) fn argument_to_keep(&mut self, construction: &Construction, field: FieldId, draft: Option<Reg>) -> Regs {
        let ty = self.lowering.type_id(self.lowering.program[field].ty.get());
        match (construction.values.get(&field), draft) {
            (Some(given), _) => self.wrap(ty, given),
            (None, Some(draft)) => self.drafted(draft, field).1,
            (None, None) => {
                let optional = self.lowering.optional_type(ty);
                self.zero_value(optional)
            }
        }
    }

    /// The type of `field`, and the optional of it that an `extern` component keeps.
    fn kept_argument(&mut self, component: Reg, class: ClassId, field: FieldId) -> (TypeId, Regs) {
        let ty = self.lowering.type_id(self.lowering.program[field].ty.get());
        let optional = self.lowering.optional_type(ty);
        let cells = self.lowering.unit.types.cells(optional).to_vec();
        let first_cell = self.lowering.field_place(class, field).map_or(0, |place| place.first_cell);
        (ty, self.get_fields(component, first_cell, &cells))
    }
}
