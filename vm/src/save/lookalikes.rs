//! Warns where a migration that is allowed looks like a mistake: a rename without `@was`, which is one value dropped and
//! another added that could hold it, or the save of another program.

use rustc_hash::{FxHashMap, FxHashSet};

use super::image::{SavedGlobal, SavedRecord};
use super::loader::Loader;
use super::plan::{Planner, RecordPlan};

/// Each new name is compared with this many dropped ones at most.
const MOST_COMPARED: usize = 16;

impl Planner<'_> {
    pub fn pair_lookalikes(&mut self, saved: &SavedRecord, plan: &mut RecordPlan) {
        let mut added = plan.added.clone();
        let dropped = plan.steps.iter_mut().zip(&saved.fields).filter(|(step, _)| step.target.is_none());
        for (step, field) in dropped.take(MOST_COMPARED) {
            let found = added.iter().position(|&new| self.always_fits(field.ty, plan.fields[new].ty));
            step.lookalike = found.map(|found| (field.name.as_str().into(), added.remove(found)));
        }
    }
}

impl Loader<'_> {
    /// `saved` has the globals of the save by their new names. Only a `var` counts, and none that a console made.
    pub(super) fn suspect_renamed_globals(&mut self, saved: &FxHashMap<String, &SavedGlobal>) {
        let globals = self.program.unit().globals.values();
        let kept: FxHashSet<&str> = globals.iter().map(|global| &*global.name).collect();
        let is_dropped = |(name, global): &(&String, &&SavedGlobal)| {
            global.fingerprint.is_none() && !kept.contains(&***name) && !name.contains('#')
        };
        let mut dropped: Vec<_> = saved.iter().filter(is_dropped).collect();
        dropped.sort_unstable_by_key(|&(name, _)| name);
        dropped.truncate(MOST_COMPARED);
        for new in globals.iter().filter(|it| it.mutable && !saved.contains_key(&it.name) && !it.name.contains('#')) {
            if let Some(found) = dropped.iter().position(|(_, old)| self.planner.always_fits(old.ty, new.ty)) {
                self.suspected_renames.insert(("", dropped.remove(found).0.as_str().into(), &new.name));
            }
        }
    }

    /// A save with objects of its own classes is refused by any other program, but one of globals alone would load.
    pub(super) fn stranger_warning(&self) -> Option<String> {
        let (saved, globals) = (&self.image.globals, self.program.unit().globals.values());
        let names: FxHashSet<&str> = globals.iter().map(|global| &*global.name).collect();
        let is_kept = |old: &SavedGlobal| names.contains(&*self.planner.renames.name(&old.name));
        let variable = saved.iter().find(|old| old.fingerprint.is_none() && !old.name.contains('#'))?;
        let has_other_entry = !self.program.unit().migration.modules.contains(&self.image.entry_module);
        let is_stranger = has_other_entry && self.image.classes.is_empty() && self.suspected_renames.is_empty();
        (is_stranger && !saved.iter().any(is_kept)).then(|| {
            format!("nothing of the old world is in this program, so `{}` and any others were dropped", variable.name)
        })
    }

    pub(super) fn rename_warnings(&self) -> impl Iterator<Item = String> {
        self.suspected_renames.iter().map(|(owner, old, new)| {
            let dot = if owner.is_empty() { "" } else { "." };
            format!("the value of `{owner}{dot}{old}` was dropped; if it is now `{new}`, write `@was(\"{old}\")` there")
        })
    }
}
