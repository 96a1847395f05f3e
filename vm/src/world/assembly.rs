//! Putting built parts on an entity: checking that they belong together, binding them, and running `on create`.
//!
//! Everything that can be refused is refused before the first part is attached, so a failed spawn leaves nothing behind.

use gambol_bytecode::disassemble::source_type_name;
use gambol_bytecode::{ClassId, Referent, Scalar, Unit};
use smallvec::SmallVec;

use super::part::Flag;
use super::{EntityId, Index, Owner, Part};
use crate::fault::Outcome;
use crate::heap::{List, Ref, Str};
use crate::machine::Machine;

pub(crate) type Parts = SmallVec<[Part; 8]>;

/// The type of the value in a slot, as a script writes it.
fn slot_type(unit: &Unit, slot: ClassId) -> String {
    unit.classes[slot].fields.last().map(|value| source_type_name(unit, value.ty)).unwrap_or_default()
}

impl Machine {
    /// Makes an entity of `parts`.
    pub(crate) fn spawn(
        &mut self,
        parts: impl ExactSizeIterator<Item = Ref>,
        name: Str,
        parent: Option<EntityId>,
    ) -> Outcome<EntityId> {
        let (id, parts) = self.assemble(parts, name, parent)?;
        self.create(parts);
        Ok(id)
    }

    /// Makes an entity whose parts have yet to be [created](Self::create).
    #[inline(always)]
    pub(crate) fn assemble(
        &mut self,
        parts: impl ExactSizeIterator<Item = Ref>,
        name: Str,
        parent: Option<EntityId>,
    ) -> Outcome<(EntityId, Parts)> {
        let parent = self.living_parent(parent)?;
        self.check_room_for_entity()?;
        self.spend_on_bytes(name.as_str().len())?;
        let parts = self.bind(&[], parts)?;
        let entity = self.create_entity(name, parent);
        let id = self.world.entities.key(entity);
        self.attach(entity, &parts);
        Ok((id, parts))
    }

    /// Adds to `parts` the slots of an entity that is about to get a component.
    pub(crate) fn gather_slots(&mut self, id: EntityId, parts: List) -> Outcome {
        let (program, present) = (self.program, self.parts_to_join(id)?.1);
        let mut slots = present.into_iter().filter(|part| part.info(program).is_none());
        slots.try_for_each(|slot| self.push_object(parts, slot.object()))
    }

    /// Puts on an entity those of `parts` that it does not have yet.
    pub(crate) fn add_parts(&mut self, id: EntityId, parts: List) -> Outcome {
        self.join(id, parts).map(|parts| self.create(parts))
    }

    /// Does the same, and gives those parts, which have yet to be [created](Self::create).
    pub(crate) fn join(&mut self, id: EntityId, parts: List) -> Outcome<Parts> {
        let (entity, present) = self.parts_to_join(id)?;
        let parts = self.bind(&present, self.objects_in(parts).into_iter())?;
        self.attach(entity, &parts);
        Ok(parts)
    }

    fn parts_to_join(&mut self, id: EntityId) -> Outcome<(Index, Parts)> {
        let entity = self.living(id).ok_or_else(|| self.fault("a component cannot be added to a destroyed entity"))?;
        Ok((entity, self.world.entities[entity].parts().filter(|part| part.is_alive()).collect()))
    }

    /// Gives the parts of `built` that are new, once it is sure that they can join `present`, with their `require`
    /// fields bound.
    pub(super) fn bind(&mut self, present: &[Part], built: impl ExactSizeIterator<Item = Ref>) -> Outcome<Parts> {
        let program = self.program;
        let total = present.len() + built.len();
        self.spend(total.saturating_mul(total + 16) / 4)?;
        let mut all = Parts::from_slice(present);
        for object in built {
            let part = Part::new(program, object).filter(|part| !part.is(Flag::Attached) || present.contains(part));
            let part = part.ok_or_else(|| self.fault("only a new component can be put on an entity"))?;
            if !self.world.host.disabled.is_empty() {
                self.check_enabled(&program.unit().classes[part.class()].name).map_err(|why| self.fault(why))?;
            }
            let twin = all.iter().find(|other| other.class() == part.class());
            match part.slot_name(program) {
                Some(_) if twin.is_some() => continue,
                Some(name) if let Some(other) = all.iter().find(|other| other.slot_name(program) == Some(name)) => {
                    let [first, second] = [other, &part].map(|slot| slot_type(program.unit(), slot.class()));
                    return Err(self.fault(format!(
                        "the shared field `{name}` cannot be both `{first}` and `{second}` on one entity"
                    )));
                }
                None if twin.is_some() => {
                    let class = program.unit().classes[part.class()].short_name();
                    return Err(
                        self.fault(format!("an entity can hold only one `{class}`, and this one has it already"))
                    );
                }
                _ => all.push(part),
            }
        }
        all[present.len()..].iter().try_for_each(|&part| self.bind_requirements(part, &all))?;
        Ok(if present.is_empty() { all } else { Parts::from_slice(&all[present.len()..]) })
    }

    fn bind_requirements(&mut self, component: Part, siblings: &[Part]) -> Outcome {
        let (program, classes) = (self.program, &self.program.unit().classes);
        for requirement in component.info(program).iter().flat_map(|info| &info.requirements) {
            let wanted = program.instances(requirement.class);
            let Some(sibling) = siblings.iter().find(|&&other| other != component && wanted.contains(other.class()))
            else {
                let (owner, needed) = (&classes[component.class()], &classes[requirement.class]);
                let field = &owner.fields[requirement.field].name;
                let what = match needed.role {
                    gambol_bytecode::world::Role::Slot { .. } => {
                        format!("a shared field `{field}: {}`", slot_type(program.unit(), requirement.class))
                    }
                    _ => format!("a `{}` for its field `{field}`", needed.short_name()),
                };
                return Err(self.fault(format!("`{}` requires {what}, but the entity has none", owner.short_name())));
            };
            // SAFETY: the linker found the word of this mutable field, and the sibling is of its class.
            unsafe { component.object().set_reference(&mut self.heap, requirement.word, Some(sibling.object())) };
        }
        Ok(())
    }

    /// Links bound parts to an entity, after which they can be found.
    pub(super) fn attach(&mut self, entity: Index, parts: &[Part]) {
        let id = self.world.entities.key(entity);
        let mut last = self.world.entities[entity].parts().last();
        for &part in parts {
            match last.replace(part) {
                Some(previous) => previous.set_next(&mut self.heap, Some(part)),
                None => self.entity_mut(entity).first_part = Some(part),
            }
            part.set_entity(id);
            part.set(Flag::Attached, true);
            part.set(Flag::Alive, true);
            if part.info(self.program).is_some() {
                self.enlist(part);
                self.world.unstarted.push(part);
            }
        }
    }

    /// Runs `on create` and enters the first state, for each component that is still there at its turn.
    pub(crate) fn create(&mut self, mut parts: Parts) {
        if !self.program.host.components.is_empty() {
            self.store_host_components(&mut parts);
        }
        self.visit_parts(parts, Self::create_component);
    }

    pub(super) fn create_component(&mut self, part: Part) {
        if let Some(info) = part.info(self.program).filter(|_| part.is_alive()) {
            part.set(Flag::Uncreated, self.unwinding.is_some());
            // SAFETY: this is one of the component's own hooks.
            unsafe { self.run_hook(info.create, Owner::Component(part)) };
            self.enter_first_state(part);
        }
    }

    /// The elements of a list that holds objects, as they are now. The list must go on holding them.
    pub(crate) fn objects_in(&self, list: List) -> SmallVec<[Ref; 8]> {
        assert!(matches!(*self.program.element_layout(list.object().ty()).cells, [Scalar::Ref(_)]));
        // SAFETY: each element is one reference that is never `none`, and they are copied at once.
        unsafe { list.words(self).iter().map(|&word| Ref::from_word_unchecked(word)).collect() }
    }

    /// Whether an object, list, map or set is a value of type `scalar`.
    pub(crate) fn fits(&self, object: Ref, scalar: Scalar) -> bool {
        match scalar.referent() {
            Some(Referent::Object(class)) => self.program.instances(class).contains(object.class()),
            Some(Referent::Collection(ty)) => object.ty() == ty,
            Some(Referent::String) | None => false,
        }
    }

    /// Adds an object that the collector can see to a list, which in a damaged program may not be able to hold it.
    pub(crate) fn push_object(&mut self, list: List, object: Ref) -> Outcome {
        match *self.program.element_layout(list.object().ty()).cells {
            // SAFETY: the object is a whole, well-typed element.
            [element] if self.fits(object, element) => unsafe { list.push(self, &[object.to_word()]) },
            _ => Err(self.fault("this list cannot hold the parts of an entity")),
        }
    }
}
