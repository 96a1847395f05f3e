//! State machines: entering, leaving and `goto`.
//!
//! A component is in a state while one of its fields holds that state's record. Each entry makes a new record, so code
//! that was written in a state knows by identity whether that state has been left since.

use gambol_bytecode::world::Role;

use super::part::Flag;
use super::{Owner, Part};
use crate::fault::Outcome;
use crate::heap::Ref;
use crate::link::StatesInfo;
use crate::machine::Machine;

/// The record that `component` holds, given how its class keeps its `states`.
#[inline]
fn record_of(component: Part, states: StatesInfo) -> Option<Ref> {
    // SAFETY: the linker found the word of this optional object.
    unsafe { component.object().reference(states.word) }
}

impl Machine {
    #[inline]
    fn states_of(&self, component: Part) -> Option<StatesInfo> {
        component.info(self.program)?.states
    }

    /// The record of the state that a component is in.
    #[inline]
    pub(super) fn current_state(&self, component: Part) -> Option<Ref> {
        record_of(component, self.states_of(component)?)
    }

    pub(crate) fn state_name(&self, component: Part) -> &'static str {
        match self.current_state(component).map(|record| &self.program.unit().classes[record.class()].role) {
            Some(Role::State(state)) => &state.name,
            _ => "",
        }
    }

    /// Enters the initial state, unless the component has none, has ended, or has been sent to another already.
    pub(super) fn enter_first_state(&mut self, component: Part) {
        let needs_one = |machine: &Self| component.is_alive() && machine.current_state(component).is_none();
        let Some(states) = self.states_of(component).filter(|_| needs_one(self)) else { return };
        self.as_world(|machine| {
            let mut record = [0];
            // SAFETY: the verifier has checked that the function takes the component and gives an object.
            let record = unsafe {
                machine.call(states.initial, &[component.object().to_word()], &mut record)?;
                Ref::from_word(record[0])
            };
            // The defaults of the state's fields are scripts too, and may have done anything.
            record.filter(|_| needs_one(machine)).map_or(Ok(()), |record| machine.goto(component, None, record))
        })
        .unwrap_or_default();
    }

    /// Goes to the state whose new record is `to`. `from` is the record of the state in which the `goto` is written.
    #[inline(always)]
    pub(crate) fn goto(&mut self, component: Part, from: Option<Ref>, to: Ref) -> Outcome {
        let program = self.program;
        let states = self.states_of(component).filter(|states| program.instances(states.class).contains(to.class()));
        let (Some(states), Some(state)) = (states, program.roles.state(to.class())) else {
            return Err(self.fault("this component has no such state"));
        };
        if !component.is_alive() || from.is_some_and(|from| record_of(component, states) != Some(from)) {
            return Ok(());
        }
        if component.is(Flag::Leaving) {
            let leaving = self.state_name(component);
            return Err(self.fault(format!("`goto` cannot be used while the state `{leaving}` is exiting")));
        }
        self.holding(|machine| {
            machine.held.extend([component.object(), to]);
            machine.leave_state_of(component, states);
            if component.is_alive() {
                component.guess_state(to);
                // SAFETY: the record is of the field's class, and `enter` is one of its own hooks.
                unsafe {
                    component.object().set_reference(&mut machine.heap, states.word, Some(to));
                    machine.run_hook(state.enter, Owner::State(component, to));
                }
            }
        });
        Ok(())
    }

    /// Cancels the tasks of the current state, runs its `on exit`, and leaves the component in no state.
    ///
    /// Either step may remove the component, which comes here again; the flags make sure that `on exit` runs once.
    pub(super) fn leave_state(&mut self, component: Part) {
        if let Some(states) = self.states_of(component) {
            self.leave_state_of(component, states);
        }
    }

    #[inline(always)]
    fn leave_state_of(&mut self, component: Part, states: StatesInfo) {
        component.set(Flag::Leaving, true);
        if component.first_task().is_some() {
            self.cancel_tasks_of(component, |task| task.belongs_to_state);
        }
        if let Some(record) = record_of(component, states).filter(|_| !component.is(Flag::Exited)) {
            component.set(Flag::Exited, true);
            let exit = self.program.roles.state(record.class()).and_then(|state| state.exit);
            // SAFETY: this is one of the state's own hooks.
            unsafe { self.run_hook(exit, Owner::State(component, record)) };
        }
        // SAFETY: the linker found the word of this optional object.
        unsafe { component.object().set_reference(&mut self.heap, states.word, None) };
        component.set(Flag::Leaving, false);
        component.set(Flag::Exited, false);
    }
}
