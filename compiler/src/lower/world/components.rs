//! The role of a component, and the loops that run its hooks.

use gambol_bytecode::world::{Component, Handler, PhaseLoop, Phases, Role, States, Watcher};
use gambol_bytecode::{ClassId, ClassKind, Function, FunctionId, Instr, Reg, Regs, Scalar};

use crate::hir::{Event, FieldId, FieldKind, HandlerId, Hook, Id, TypeDefId};
use crate::lower::Lowering;
use crate::lower::builder::{Builder, Target};
use crate::lower::classes::ClassKey;
use crate::lower::dispatch::Selector;
use crate::lower::routines::Routine;

impl Lowering<'_> {
    pub(in crate::lower) fn component_role(&mut self, def: TypeDefId, class: ClassId) -> Component {
        let program = self.program;
        let is_required =
            |&field: &FieldId| matches!(program[field].kind, FieldKind::Sibling | FieldKind::RequiredShared);
        let required: Vec<_> = program.all_fields(def).into_iter().filter(is_required).collect();
        let [fixed_update, update, late_update, draw] =
            [Hook::FixedUpdate, Hook::Update, Hook::LateUpdate, Hook::Draw].map(|hook| self.phase_loop(def, hook));
        Component {
            order: program.order(def),
            module: program[program[def].header.module].path.clone(),
            position: def.index() as u32,
            create: if program[def].is_extern { self.handover(def) } else { self.hook(def, Hook::Create) },
            start: self.hook(def, Hook::Start),
            destroy: self.hook(def, Hook::Destroy),
            phases: Phases { fixed_update, update, late_update, draw },
            handlers: self.message_handlers(def),
            watchers: self.watchers(def, class),
            requirements: self.positions(class, &required),
            states: self.states(def, class),
            draft: Some(self.buildable_draft(def)),
        }
    }

    /// The function that a component or state runs for `hook`.
    pub(super) fn hook(&mut self, def: TypeDefId, hook: Hook) -> Option<FunctionId> {
        Some(self.handler(self.program.handler_for(def, &Event::Hook(hook))?))
    }

    pub(super) fn message_handlers(&mut self, def: TypeDefId) -> Vec<Handler> {
        let program = self.program;
        let lower_handler = |id: HandlerId| match program[id].event {
            Event::Message(message) => {
                Some(Handler { message: self.type_id(program[message].ty), function: self.handler(id) })
            }
            _ => None,
        };
        program.handlers(def).into_iter().filter_map(lower_handler).collect()
    }

    fn watchers(&mut self, def: TypeDefId, class: ClassId) -> Vec<Watcher> {
        let program = self.program;
        let mut watchers = Vec::new();
        for id in program.handlers(def) {
            if let Event::Changed(fields) = &program[id].event {
                watchers.push(Watcher { fields: self.positions(class, fields), function: self.handler(id) });
            }
        }
        watchers
    }

    fn positions(&self, class: ClassId, fields: &[FieldId]) -> Vec<u32> {
        fields.iter().filter_map(|&field| Some(self.field_place(class, field)?.position)).collect()
    }

    fn states(&mut self, def: TypeDefId, class: ClassId) -> Option<States> {
        let states = self.program.states(def);
        for &state in &states {
            self.built_class(self.program[state].ty);
        }
        let initial = Routine::Record(states[self.program.initial_slot(def)? as usize], [].into());
        Some(States { field: self.state_place(class)?.position, initial: self.routine(initial) })
    }

    fn buildable_draft(&mut self, def: TypeDefId) -> ClassId {
        let (draft, build) = (self.class(ClassKey::Draft(def)), self.routine(Routine::Build(def)));
        self.unit.classes[draft].kind = ClassKind::Concrete;
        self.unit.classes[draft].role = Role::Draft { build };
        draft
    }

    /// Whether a component has `hook` itself, and whether any of its states has.
    fn hook_owners(&self, def: TypeDefId, hook: Hook) -> (bool, bool) {
        let has_hook = |owner| self.program.handler_for(owner, &Event::Hook(hook)).is_some();
        (has_hook(def), self.program.states(def).into_iter().any(has_hook))
    }

    fn phase_loop(&mut self, def: TypeDefId, hook: Hook) -> Option<PhaseLoop> {
        let (own, in_states) = self.hook_owners(def, hook);
        (own || in_states)
            .then(|| PhaseLoop { function: self.routine(Routine::Phase(def, hook)), two_turns: own && in_states })
    }

    /// See [`Routine::Phase`].
    pub(in crate::lower) fn phase_function(&mut self, def: TypeDefId, hook: Hook) -> Function {
        let ty = self.program[def].ty;
        let (class, own, (_, in_states)) = (self.source_class(ty), self.hook(def, hook), self.hook_owners(def, hook));
        let name = format!("{}#{}", self.type_name(ty), hook.name());
        let mut code = Builder::new(self, name, Vec::new());
        let time_step = Some(code.parameter(Scalar::Float)).filter(|_| hook.takes_time_step());
        let arguments = |receiver: Reg| -> Regs { [receiver].into_iter().chain(time_step).collect() };
        let (next, done) = (code.new_block(), code.new_block());

        code.fall_into(next);
        let (turn, second) = (code.register(Scalar::object(class).zeroable()), code.register(Scalar::Bool));
        code.emit(Instr::NextTurn { component: turn, second, class });
        let has_turn = code.is_present(turn);
        code.require(has_turn, done);
        let component = code.unwrap(turn);
        let run_state_hook = |code: &mut Builder| {
            let record = code.current_record(component, def);
            let is_in_state = code.is_present(record);
            code.require(is_in_state, next);
            let (host, record) = (code.lowering.state_host(def), code.unwrap(record));
            let method = code.lowering.method(Selector::StateHook(host, hook));
            code.call(Target::Method(method), arguments(record), &[]);
            code.jump(next);
        };
        match own {
            None => run_state_hook(&mut code),
            Some(own) => {
                if in_states {
                    code.when(second, run_state_hook);
                }
                code.call(Target::Function(own), arguments(component), &[]);
                code.jump(next);
            }
        }
        code.enter(done);
        code.finish_with(&[])
    }
}
