//! Emits calls: of functions, methods, primitives, and the defaults of parameters and fields.

use gambol_bytecode::{FunctionId, ImportId, Instr, MethodId, Reg, Regs, Scalar, TypeId};

use super::{Builder, Waiting};
use crate::diagnostics::Code;
use crate::hir::{BodyId, Implementation, Input, Instance, Type, TypeList};
use crate::lower::dispatch::Returns;
use crate::lower::imports::Primitive;
use crate::lower::routines::Routine;

/// What a call instruction runs.
#[derive(Clone, Copy)]
pub(in crate::lower) enum Target {
    Function(FunctionId),
    Method(MethodId),
    Import(ImportId),
}

impl Builder<'_, '_> {
    /// Emits one call instruction, whose results have the types `results`.
    pub fn call(&mut self, target: Target, arguments: Regs, results: &[Scalar]) -> Regs {
        let results = self.registers(results);
        self.call_into(target, arguments, results.clone());
        results
    }

    pub(super) fn call_into(&mut self, target: Target, arguments: Regs, results: Regs) {
        self.emit(match target {
            Target::Function(function) => Instr::Call { results, function, arguments },
            Target::Method(method) => Instr::CallMethod { results, method, arguments },
            Target::Import(import) => Instr::CallImport { results, import, arguments },
        });
    }

    /// Calls a function that the compiler makes up, and that does not wait.
    pub fn call_routine(&mut self, routine: Routine, arguments: &[Reg], results: &[Scalar]) -> Regs {
        let function = self.lowering.routine(routine);
        self.call(Target::Function(function), arguments.into(), results)
    }

    /// Calls something that does not wait, and whose result is a type of the source.
    pub fn call_for(&mut self, target: Target, arguments: Regs, result: Type) -> Regs {
        let results = self.registers_for(result);
        self.call_into(target, arguments, results.clone());
        results
    }

    /// Calls a function or method, and waits for it if it is one that waits.
    pub fn invoke(&mut self, target: Target, arguments: Regs, returns: Returns, waiting: Option<Waiting>) -> Regs {
        if returns.waits {
            self.call_and_wait(target, arguments, returns.ty, waiting.unwrap_or_default())
        } else {
            self.call_for(target, arguments, returns.ty)
        }
    }

    /// Calls exactly this function, whatever its implementation is. All its arguments are given.
    pub fn call_instance(&mut self, instance: &Instance, arguments: Regs, waiting: Option<Waiting>) -> Regs {
        let function = &self.lowering.program[instance.function];
        let returns = Returns { ty: self.lowering.in_instance(instance, function.result), waits: function.waits };
        match &function.implementation {
            Implementation::Body(body) => {
                let function = self.lowering.routine(Routine::Body(*body, instance.arguments.clone()));
                self.invoke(Target::Function(function), arguments, returns, waiting)
            }
            Implementation::Intrinsic(name) => self.intrinsic(name, instance, &arguments, returns.ty),
            Implementation::Native { .. } | Implementation::Extern => {
                self.call_foreign(instance, arguments, returns, waiting)
            }
            // Only a receiver of which there can be no value leaves a method without a body.
            Implementation::Abstract => {
                self.suspend();
                self.registers_for(returns.ty)
            }
        }
    }

    fn call_foreign(
        &mut self,
        instance: &Instance,
        arguments: Regs,
        returns: Returns,
        waiting: Option<Waiting>,
    ) -> Regs {
        let import = Target::Import(self.lowering.foreign_import(instance));
        if !returns.waits {
            return self.call_for(import, arguments, returns.ty);
        }
        let must_pause = self.call_for(import, arguments, Type::BOOL)[0];
        self.pause_if(must_pause, waiting.unwrap_or_default());
        match self.lowering.program[instance.function].implementation {
            Implementation::Extern => self.host_result(returns.ty),
            _ => Regs::new(),
        }
    }

    /// Calls a free function of the library that does not wait.
    pub fn call_library(&mut self, name: &str, type_arguments: &[Type], arguments: &[Reg]) -> Regs {
        let function = self.lowering.program.library_function(name);
        let instance = function.map(|function| Instance { function, arguments: type_arguments.into() });
        self.call_found(name, instance, arguments)
    }

    /// Calls a method of one of the library's types that does not wait.
    pub fn call_library_method(&mut self, receiver: Type, name: &str, arguments: &[Reg]) -> Regs {
        self.call_found(name, self.lowering.program.method(receiver, name), arguments)
    }

    fn call_found(&mut self, name: &str, found: Option<Instance>, arguments: &[Reg]) -> Regs {
        let Some(instance) = found else {
            self.library_mismatch(name);
            return self.registers(&[Scalar::Int; 3]);
        };
        self.call_instance(&instance, arguments.into(), None)
    }

    pub(super) fn library_mismatch(&mut self, name: &str) {
        let message = format!("the compiler and its library disagree about `{name}`");
        self.lowering.refuse(Code::LibraryMismatch, message, "use the library that came with this compiler");
    }

    /// Calls a primitive whose parameters have the types of the registers `arguments`.
    pub fn call_primitive(&mut self, primitive: Primitive, arguments: &[Reg]) -> Regs {
        let parameters = arguments.iter().map(|&reg| self.lowering.scalar_type(self.function.registers[reg])).collect();
        self.call_primitive_as(primitive, parameters, arguments)
    }

    /// Calls a primitive whose parameters have the types `parameters`.
    pub fn call_primitive_as(&mut self, primitive: Primitive, parameters: Vec<TypeId>, arguments: &[Reg]) -> Regs {
        let import = self.lowering.primitive_import(primitive, parameters);
        self.call_for(Target::Import(import), arguments.into(), primitive.result)
    }

    /// The value, of type `ty`, of a default or a prefab's argument. `input` gives what its code uses.
    ///
    /// Such code is a function of its own, since it may be needed in many places and may lead back to itself.
    pub fn evaluate(
        &mut self,
        body: BodyId,
        type_arguments: TypeList,
        ty: Type,
        mut input: impl FnMut(&mut Self, Input) -> Regs,
    ) -> Regs {
        let bodies = self.lowering.bodies;
        if let Some(value) = bodies.constant_value(body) {
            return self.constant(&value, ty);
        }
        let arguments = bodies.body(body).inputs.iter().flat_map(|&(wanted, _)| input(self, wanted)).collect();
        let function = self.lowering.routine(Routine::Body(body, type_arguments));
        self.call_for(Target::Function(function), arguments, ty)
    }
}
