//! Finds cycles of generic uses in which a type argument grows, which could never be fully compiled.
//!
//! Each generic parameter of each declaration is a node. A use draws an edge from every parameter that an
//! argument mentions to the parameter that it is given for. An edge grows if the argument is more than that
//! parameter, and it is wrong if it lies on a cycle.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use super::typing::Typing;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{GenericId, Receiver, TypeKind};
use crate::resolve::{Within, parents_first};

type Node = (Within, GenericId);

#[derive(Default)]
struct Graph {
    forward: FxHashMap<Node, Vec<Node>>,
    backward: FxHashMap<Node, Vec<Node>>,
}

impl Graph {
    fn connect(&mut self, from: Node, to: Node) {
        self.forward.entry(from).or_default().push(to);
        self.backward.entry(to).or_default().push(from);
    }

    /// Gives each node a representative, which it shares with exactly those that lie on a cycle with it.
    fn cycles(&self) -> FxHashMap<Node, Node> {
        let targets = |node| self.forward.get(&node).into_iter().flatten().copied();
        let mut representatives = FxHashMap::default();
        for root in parents_first(self.forward.keys().copied(), targets).into_iter().rev() {
            let mut pending = vec![root];
            while let Some(node) = pending.pop() {
                representatives.entry(node).or_insert_with(|| {
                    pending.extend(self.backward.get(&node).into_iter().flatten());
                    root
                });
            }
        }
        representatives
    }
}

impl Analysis {
    pub(super) fn check_growth(&self) {
        let (resolution, program) = (&self.resolution, self.program());
        let typing = Typing::new(resolution, Within::Module);
        let mut graph = Graph::default();
        let mut growing = Vec::new();
        for used in &self.settled.borrow().generic_uses {
            for (target, &argument) in self.nodes(used.used).zip(used.arguments.iter()) {
                for source in self.nodes(used.user) {
                    let parameter = program.types.intern(TypeKind::Generic(source.1));
                    if typing.mentions(argument, parameter) {
                        graph.connect(source, target);
                        growing.extend((argument != parameter).then_some((source, target, argument, used.span)));
                    }
                }
            }
        }
        if growing.is_empty() {
            return;
        }
        // A method that may be called through a table is compiled whenever its type is.
        for (id, method) in program.functions.iter().filter(|(_, method)| method.receiver != Receiver::None) {
            if let Some(owner) = method.owner.filter(|_| method.generics.len() == method.inherited_generics) {
                self.nodes(Within::Type(owner)).for_each(|node| graph.connect(node, (Within::Function(id), node.1)));
            }
        }
        let cycles = graph.cycles();
        let mut reported = FxHashSet::default();
        growing.sort_by_key(|&(.., span)| span);
        for (source, target, argument, span) in growing {
            if cycles[&source] == cycles[&target] && reported.insert(cycles[&source]) {
                let (name, grown) = (resolution.text(program[source.1].name), program.type_text(argument));
                let message =
                    format!("the type argument `{name}` grows without end: each round turns it into `{grown}`");
                let error = Diagnostic::new(Code::GrowingGenerics, span, message);
                resolution.report(error.with_note("generic code is compiled once for each list of type arguments"));
            }
        }
    }

    fn nodes(&self, within: Within) -> impl Iterator<Item = Node> {
        let implementer = if let Within::Type(def) = within { self.program()[def].implementer } else { None };
        self.resolution.generics(within).iter().copied().chain(implementer).map(move |generic| (within, generic))
    }
}
