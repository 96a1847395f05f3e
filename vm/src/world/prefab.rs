//! Spawning from a prefab that is not known until the program runs.
//!
//! Where the compiler knows the prefab, it does this merge itself and builds the components directly. Here each
//! component gets a *draft*, into which the prefab's surviving arguments go, and then the block's.

use gambol_bytecode::world::{Argument, Prefab, Role};
use gambol_bytecode::{ClassId, FunctionId, PrefabId, Unit};
use smallvec::SmallVec;

use crate::fault::Outcome;
use crate::heap::{List, Ref};
use crate::machine::Machine;

/// The drafts of one entity. `Machine::held` has them.
pub(crate) struct Drafts {
    /// One for each component, in order.
    pub all: Vec<Ref>,
    /// For each entry of the block, the position of its draft.
    pub of_entry: Vec<usize>,
}

/// The classes of the components once `block` has overridden `prefab`, and where each of its entries went.
fn merge(unit: &Unit, prefab: &Prefab, block: &Prefab) -> (Vec<ClassId>, Vec<usize>) {
    let mut classes = prefab.components.clone();
    let place = |&entry: &ClassId| {
        let inherited = &classes[..prefab.components.len()];
        let overridden = (inherited.iter().position(|&class| class == entry))
            .or_else(|| inherited.iter().position(|&class| unit.is_subclass(class, entry)));
        overridden.unwrap_or_else(|| {
            match classes[..prefab.components.len()].iter().position(|&class| unit.is_subclass(entry, class)) {
                Some(replaced) => {
                    classes[replaced] = entry;
                    replaced
                }
                None => {
                    classes.push(entry);
                    classes.len() - 1
                }
            }
        })
    };
    let of_entry = block.components.iter().map(place).collect();
    (classes, of_entry)
}

impl Machine {
    pub(crate) fn prefab(&mut self, word: u64) -> Outcome<&'static Prefab> {
        let prefab = u32::try_from(word).ok().and_then(|id| self.program.unit().prefabs.get(PrefabId(id)));
        prefab.ok_or_else(|| self.fault("this is not a prefab"))
    }

    /// Makes the drafts for `spawn prefab { block }`, and evaluates the prefab's arguments that the block leaves.
    pub(crate) fn draft(&mut self, prefab: &Prefab, block: &Prefab, parts: List) -> Outcome<Drafts> {
        let size = |it: &Prefab| 1 + it.components.len() + it.arguments.len();
        self.spend(size(prefab).saturating_mul(size(block)))?;
        let (classes, of_entry) = merge(self.program.unit(), prefab, block);
        let all = classes.into_iter().map(|class| self.empty_draft(class)).collect::<Outcome<Vec<_>>>()?;

        for Argument { component, field, fill } in &prefab.arguments {
            let position = component.map(|position| position as usize);
            let overrides =
                |own: &Argument| own.field == *field && own.component.map(|entry| of_entry[entry as usize]) == position;
            if let Some(fill) = fill.filter(|_| !block.arguments.iter().any(overrides)) {
                self.call_builder(fill, position.map(|position| all[position]), parts)?;
            }
        }
        Ok(Drafts { all, of_entry })
    }

    fn empty_draft(&mut self, class: ClassId) -> Outcome<Ref> {
        let program = self.program;
        let Some(draft) = program.roles.component(class).and_then(|info| info.draft) else {
            let name = program.unit().classes[class].short_name();
            return Err(self.fault(format!("`{name}` is abstract, and the prefab has no component that extends it")));
        };
        // The verifier has checked that zero is a value of each of a draft's cells.
        let draft = self.allocate_zeroed(program.class_allocation(draft))?;
        self.held.push(draft);
        Ok(draft)
    }

    /// Builds the component of each draft, and adds it to `parts`.
    pub(crate) fn build_drafts(&mut self, drafts: List, parts: List) -> Outcome {
        let drafts = self.objects_in(drafts);
        self.held.extend_from_slice(&drafts);
        drafts.into_iter().try_for_each(|draft| self.build_draft(draft, parts))
    }

    pub(crate) fn build_draft(&mut self, draft: Ref, parts: List) -> Outcome {
        self.spend(1)?;
        match self.program.unit().classes[draft.class()].role {
            Role::Draft { build } => self.call_builder(build, Some(draft), parts),
            _ => Err(self.fault("this object is not the draft of a component")),
        }
    }

    fn call_builder(&mut self, function: FunctionId, draft: Option<Ref>, parts: List) -> Outcome {
        let signature = &self.program.unit().functions[function];
        let arguments = || draft.into_iter().chain([parts.object()]);
        let fits = signature.results.is_empty()
            && signature.parameters().len() == arguments().count()
            && arguments().zip(signature.parameters()).all(|(object, &parameter)| self.fits(object, parameter));
        if !fits {
            return Err(self.fault("a prefab's argument does not fit its component"));
        }
        let words: SmallVec<[u64; 2]> = arguments().map(Ref::to_word).collect();
        // SAFETY: the signature has just been checked.
        unsafe { self.call(function, &words, &mut []) }
    }
}
