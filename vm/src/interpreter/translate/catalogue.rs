//! The instruction table, arranged for the translator to search.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::interpreter::instructions::{FORMS, Form, Kind, Pattern};

/// A run of instructions that has an opcode of its own.
pub(super) struct Run {
    pub opcode: u32,
    pub parts: &'static [u32],
    /// The instruction to which the last part must jump, if any.
    pub target: Option<u32>,
}

pub(in crate::interpreter) struct Catalogue {
    /// By the kind of the root, or for a `Set` by that of its value. The largest come first.
    trees: FxHashMap<Kind, Vec<(u32, &'static Pattern)>>,
    /// Sorted by their first part, and then the longest first.
    runs: Vec<Run>,
}

impl Catalogue {
    pub fn new() -> Self {
        let mut trees: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut runs = Vec::new();
        for &(opcode, ref form) in FORMS {
            match *form {
                Form::Tree(ref tree) => {
                    let top = if tree.kind == Kind::Set { &tree.inputs[0] } else { tree };
                    trees.entry(top.kind).or_default().push((opcode, tree));
                }
                Form::Run { parts, target } => runs.push(Run { opcode, parts, target }),
            }
        }
        trees.values_mut().for_each(|trees| trees.sort_by_cached_key(|(_, tree)| Reverse(nodes_covered(tree))));
        runs.sort_by_key(|run| (run.parts[0], Reverse(run.parts.len() + usize::from(run.target.is_some()))));
        Self { trees, runs }
    }

    /// The trees that execute a statement of this kind, or store a value of it.
    pub(super) fn trees(&self, kind: Kind) -> &[(u32, &'static Pattern)] {
        self.trees.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub(super) fn runs_from(&self, first: u32) -> impl Iterator<Item = &Run> {
        let later = &self.runs[self.runs.partition_point(|run| run.parts[0] < first)..];
        later.iter().take_while(move |run| run.parts[0] == first)
    }
}

fn nodes_covered(tree: &Pattern) -> usize {
    usize::from(!matches!(tree.kind, Kind::Slot | Kind::Keep)) + tree.inputs.iter().map(nodes_covered).sum::<usize>()
}
