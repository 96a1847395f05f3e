//! Destroying entities and removing components.

use super::assembly::Parts;
use super::part::Flag;
use super::{EntityId, Index, Owner, Part};
use crate::host::EntityChange;
use crate::machine::Machine;

/// What is left to do of a `destroy`. Families may be deeper than the native stack, so this is an explicit one.
enum Step {
    /// Destroy a child, unless an earlier `on destroy` has already, or has given it another parent.
    Child { child: EntityId, parent: EntityId },
    /// End an entity whose children have ended.
    Finish(EntityId),
}

impl Machine {
    /// Destroys an entity: its children, oldest first, then its components, last added first.
    pub(crate) fn destroy(&mut self, id: EntityId) {
        let mut steps = smallvec::SmallVec::<[Step; 4]>::new();
        let mut next_to_die = Some(id);
        loop {
            if let Some(id) = next_to_die.take()
                && let Some(entity) = self.living(id)
            {
                self.begin_dying(entity);
                self.world.entities[entity].parts().for_each(|part| self.take_out_of_play(part));
                steps.push(Step::Finish(id));
                steps.extend(self.children_of(id).into_iter().rev().map(|child| Step::Child { child, parent: id }));
            }
            match steps.pop() {
                Some(Step::Child { child, parent }) if self.parent_of(child) == Some(parent) => {
                    next_to_die = Some(child)
                }
                Some(Step::Child { .. }) => {}
                Some(Step::Finish(id)) => self.finish_destroying(id),
                None => return,
            }
        }
    }

    fn finish_destroying(&mut self, id: EntityId) {
        // Only the `destroy` that made an entity dying removes its record, so this index outlasts the hooks.
        let entity = self.world.entities.find(id).expect("a dying entity has a record");
        let parts: Parts = self.world.entities[entity].parts().collect();
        self.visit_parts(parts.into_iter().rev(), Self::end);

        let record = self.world.entities[entity];
        // A reference to one removed component should not keep the others.
        let parts: Parts = record.parts().collect();
        for part in parts {
            part.set_next(&mut self.heap, None);
            self.release_host_component(part);
        }
        self.forget_entity(entity);
        self.tell_watchers(EntityChange::Destroyed, id);
        if record.may_have_listeners {
            self.cancel_listeners(id);
        }
    }

    /// Ends one component, and tells whether it had not ended before.
    pub(crate) fn remove(&mut self, component: Part) -> bool {
        if !component.is(Flag::Attached) || component.is(Flag::Ended) {
            return false;
        }
        self.take_out_of_play(component);
        self.visit_parts([component], Self::end);
        if let Some(entity) = self.world.entities.find(component.entity()) {
            self.unlink(entity, component);
            self.release_host_component(component);
        }
        true
    }

    /// From here on a part is not alive: it gets no hooks or messages, and only its own entity can still find it.
    fn take_out_of_play(&mut self, part: Part) {
        if part.is_alive() {
            part.set(Flag::Alive, false);
            self.unlist(part);
        }
    }

    fn end(&mut self, part: Part) {
        let Some(info) = part.info(self.program).filter(|_| !part.is(Flag::Ended)) else { return };
        part.set(Flag::Ended, true);
        self.cancel_tasks_of(part, |task| task.belongs_to_state);
        self.cancel_tasks_of(part, |_| true);
        self.leave_state(part);
        // SAFETY: this is one of the component's own hooks.
        unsafe { self.run_hook(info.destroy, Owner::Component(part)) };
    }

    fn unlink(&mut self, entity: Index, part: Part) {
        match self.world.entities[entity].parts().find(|earlier| earlier.next() == Some(part)) {
            Some(previous) => previous.set_next(&mut self.heap, part.next()),
            None => self.entity_mut(entity).first_part = part.next(),
        }
        part.set_next(&mut self.heap, None);
    }
}
