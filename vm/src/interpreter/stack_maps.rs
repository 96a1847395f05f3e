//! Which slots hold live references at each safepoint of a function.
//!
//! A list for each safepoint would be quadratic in a function that keeps many references across many calls. So the
//! safepoints are the leaves of a binary tree, and a slot is noted on the few nodes that cover its run of safepoints.

use std::ops::Range;

pub(super) struct StackMaps {
    safepoints: u32,
    /// Pairs of a node and a slot, sorted. The parent of node `n` is `n / 2`, and the leaves come last.
    notes: Box<[(u32, u32)]>,
}

impl StackMaps {
    /// Takes slots, each with a run of safepoints at which it holds a live reference.
    pub fn new(safepoints: u32, runs: impl IntoIterator<Item = (u32, Range<u32>)>) -> Self {
        let mut notes = Vec::new();
        for (slot, run) in runs {
            let (mut start, mut end) = (safepoints + run.start, safepoints + run.end);
            while start < end {
                notes.extend((start % 2 == 1).then_some((start, slot)));
                notes.extend((end % 2 == 1).then_some((end - 1, slot)));
                (start, end) = (start.div_ceil(2), end / 2);
            }
        }
        notes.sort_unstable();
        Self { safepoints, notes: notes.into() }
    }

    /// The slots that hold a live reference, or `none`, at `safepoint`.
    pub fn slots_at(&self, safepoint: u32) -> impl Iterator<Item = u32> {
        let path = std::iter::successors(Some(self.safepoints + safepoint), |&node| (node > 1).then_some(node / 2));
        path.flat_map(|node| {
            let from_node = &self.notes[self.notes.partition_point(|note| note.0 < node)..];
            from_node.iter().take_while(move |note| note.0 == node).map(|note| note.1)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_safepoint_finds_just_the_runs_that_hold_it() {
        for count in 1..14 {
            let runs: Vec<_> = (0..count).flat_map(|start| (start..=count).map(move |end| start..end)).collect();
            let maps = StackMaps::new(count, (0..).zip(runs.clone()));
            for safepoint in 0..count {
                let mut found: Vec<_> = maps.slots_at(safepoint).collect();
                found.sort_unstable();
                let holding = (0..).zip(&runs).filter(|(_, run)| run.contains(&safepoint)).map(|(slot, _)| slot);
                assert_eq!(found, holding.collect::<Vec<u32>>());
            }
        }
    }
}
