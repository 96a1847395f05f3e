//! The instruction table, arranged for the translator to search.

use std::any::TypeId;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::interpreter::instructions::{Form, Kind, OPCODES, Opcode, Pattern};

pub(super) struct Tree {
    pub opcode: &'static Opcode,
    pub pattern: &'static Pattern,
}

pub(super) struct Run {
    pub opcode: &'static Opcode,
    pub parts: &'static [TypeId],
    /// The instruction to which the last part must jump, if any.
    pub target: Option<TypeId>,
}

pub(in crate::interpreter) struct Catalogue {
    /// By the kind of the root, or for a `Set` by that of its value. The largest come first.
    trees: FxHashMap<Kind, Vec<Tree>>,
    /// By their first part. The longest come first.
    runs: FxHashMap<TypeId, Vec<Run>>,
}

impl Catalogue {
    pub fn new() -> Self {
        let mut catalogue = Self { trees: FxHashMap::default(), runs: FxHashMap::default() };
        for opcode in OPCODES {
            match opcode.form {
                Form::Tree(ref pattern) => {
                    let top = if pattern.kind == Kind::Set { &pattern.inputs[0] } else { pattern };
                    catalogue.trees.entry(top.kind).or_default().push(Tree { opcode, pattern });
                }
                Form::Run { parts, target } => {
                    catalogue.runs.entry(parts[0]).or_default().push(Run { opcode, parts, target });
                }
            }
        }
        for trees in catalogue.trees.values_mut() {
            trees.sort_by_cached_key(|tree| Reverse(nodes_covered(tree.pattern)));
        }
        for runs in catalogue.runs.values_mut() {
            runs.sort_by_key(|run| Reverse(run.parts.len() + usize::from(run.target.is_some())));
        }
        catalogue
    }

    /// The trees that execute a statement of this kind, or store a value of it.
    pub(super) fn trees(&self, kind: Kind) -> &[Tree] {
        self.trees.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub(super) fn runs_from(&self, first: &Opcode) -> &[Run] {
        self.runs.get(&first.id).map_or(&[], Vec::as_slice)
    }
}

fn nodes_covered(tree: &Pattern) -> usize {
    usize::from(!matches!(tree.kind, Kind::Slot | Kind::Keep)) + tree.inputs.iter().map(nodes_covered).sum::<usize>()
}
