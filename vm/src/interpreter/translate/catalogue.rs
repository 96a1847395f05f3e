//! The instruction table, arranged for the translator to search.

use std::any::TypeId;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::interpreter::instructions::{Form, Kind, Opcode, Pattern, opcodes};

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
    /// By their first two parts, counting a target as one.
    runs: FxHashMap<[TypeId; 2], Vec<Run>>,
}

impl Catalogue {
    pub fn new() -> Self {
        let mut catalogue = Self { trees: FxHashMap::default(), runs: FxHashMap::default() };
        for opcode in opcodes() {
            match opcode.form {
                Form::Tree(ref pattern) => {
                    let kind = opcode.stored_kind().unwrap_or(pattern.kind);
                    catalogue.trees.entry(kind).or_default().push(Tree { opcode, pattern });
                }
                Form::Run { parts, target } => {
                    let second = parts.get(1).copied().or(target).unwrap_or(parts[0]);
                    catalogue.runs.entry([parts[0], second]).or_default().push(Run { opcode, parts, target });
                }
            }
        }
        for trees in catalogue.trees.values_mut() {
            trees.sort_by_cached_key(|tree| Reverse(nodes_covered(tree.pattern)));
        }
        catalogue
    }

    /// The trees that execute a statement of this kind, or store a value of it.
    pub(super) fn trees(&self, kind: Kind) -> &[Tree] {
        self.trees.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// The runs in which `first` leads to `second`.
    pub(super) fn runs_from(&self, first: TypeId, second: TypeId) -> &[Run] {
        self.runs.get(&[first, second]).map_or(&[], Vec::as_slice)
    }
}

fn nodes_covered(tree: &Pattern) -> usize {
    usize::from(!matches!(tree.kind, Kind::Slot | Kind::Keep)) + tree.inputs.iter().map(nodes_covered).sum::<usize>()
}
