//! A test mode: checks that the world's tables agree with each other whenever control returns to the host.

use super::part::Flag;
use crate::abi::Turns;
use crate::machine::Machine;

impl Machine {
    /// Panics at the first thing that is out of place.
    pub(super) fn check_invariants(&self) {
        assert!(self.held.is_empty(), "a reference is still held");
        assert!(self.root_frames.is_null(), "machine code left a root frame behind");
        assert!(self.unwinding.is_none(), "a fault was never reported");
        assert!(self.world.activity.task.is_none(), "a task counts as running");
        assert_eq!(self.turns.class, Turns::NONE.class, "a phase is still under way");
        self.check_entities();
        self.check_tasks();
    }

    fn check_entities(&self) {
        let entities = &self.world.entities;
        let (mut components, mut children, mut with_parent) = (0, 0, 0);
        for entity in entities.indices() {
            let record = &entities[entity];
            assert!(!record.dying, "a `destroy` was left unfinished");
            let parent_is_active = record.parent.is_none_or(|parent| entities[parent].active);
            assert_eq!(record.active, record.enabled && parent_is_active, "an entity's switch was not passed down");
            with_parent += usize::from(record.parent.is_some());
            for child in self.children(entity) {
                assert_eq!(entities[child].parent, Some(entity), "a child does not know its parent");
                children += 1;
            }
            for part in record.parts() {
                assert!(part.is_alive() && !part.is(Flag::Ended), "an entity holds a part that has ended");
                assert!(part.entity() == entities.key(entity), "a part does not know its entity");
                assert!(!part.is(Flag::Leaving), "a `goto` was left unfinished");
                let Some(info) = part.info(self.program) else { continue };
                let takes_turns = self.world.rosters.0[info.rank].takes_turns(part).expect("a component is not listed");
                assert!(!takes_turns || record.active && part.is(Flag::Started), "an idle component takes turns");
                components += 1;
            }
        }
        assert_eq!(children, with_parent, "a parent does not know its child");
        let listed: usize = self.world.rosters.0.iter().map(|roster| roster.components().count()).sum();
        assert_eq!(listed, components, "a roster lists a component that no entity holds");
        for &(.., entity) in self.world.named.iter() {
            assert!(self.living(entities.key(entity)).is_some(), "a destroyed entity can be found by name");
        }
    }

    fn check_tasks(&self) {
        let (tasks, entities) = (&self.world.tasks, &self.world.entities);
        let components = entities.indices().flat_map(|entity| entities[entity].parts());
        let owned: usize = components.map(|component| self.ring(component.first_task()).count()).sum();
        let claimed = tasks.indices().filter(|&task| tasks[task].owner.is_some()).count();
        assert_eq!(owned, claimed, "a task has outlived its owner");
        for task in tasks.indices() {
            let record = &tasks[task];
            assert!(!record.is_running && !record.is_cancelled, "a task was left running");
            assert!(record.has_begun && record.frame.is_some(), "a task is not paused");
            assert!(record.is_waiting != record.first_branch.is_some(), "a task waits for nothing, or for two things");
            assert_eq!(record.promised_messages, 0, "a delivery was left unfinished");
            for branch in self.ring(record.first_branch) {
                assert_eq!(tasks[branch].parent, Some(task), "a branch does not know its parent");
            }
        }
    }
}
