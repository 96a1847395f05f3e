//! What the call graph says about each function, so that back ends can leave out checks and roots.

use gambol_bytecode::{FunctionId, Id, ImportId, Instr, MethodId, Table, Unit};

use super::dispatch::Hierarchy;
use super::{Effects, LinkedImport};

pub(super) struct CallFacts {
    pub may_run_early: Table<FunctionId, bool>,
    pub may_collect: Table<FunctionId, bool>,
    pub method_may_collect: Table<MethodId, bool>,
}

impl CallFacts {
    pub fn new(unit: &Unit, hierarchy: &Hierarchy, imports: &Table<ImportId, LinkedImport>) -> Self {
        // The nodes are the functions, then the methods, then one for the world, which may call any function.
        let functions = unit.functions.len();
        let world = functions + unit.methods.len();
        let mut calls: Vec<(usize, usize)> = (0..functions).map(|function| (world, function)).collect();
        let mut allocating = Vec::new();
        for method in unit.methods.ids() {
            let implementations = hierarchy.implementations(method).iter();
            calls.extend(implementations.map(|(_, function)| (functions + method.index(), function.index())));
        }
        for (caller, function) in unit.functions.values().iter().enumerate() {
            for step in function.steps() {
                match step.instr {
                    Instr::Call { function, .. } => calls.push((caller, function.index())),
                    Instr::CallMethod { method, .. } => calls.push((caller, functions + method.index())),
                    Instr::CallImport { import, .. } if imports[import].effects == Effects::RunsScripts => {
                        calls.push((caller, world));
                    }
                    _ => {}
                }
                if collects_itself(&step.instr, imports) {
                    allocating.push(caller);
                }
            }
        }

        let callers = calls.iter().map(|&(caller, callee)| (callee, caller)).collect();
        let starts = unit.globals.values().iter().map(|global| global.start.index()).collect();
        let (early, collecting) = (reachable(world + 1, calls, starts), reachable(world + 1, callers, allocating));
        Self {
            may_run_early: early[..functions].to_vec().into(),
            may_collect: collecting[..functions].to_vec().into(),
            method_may_collect: collecting[functions..world].to_vec().into(),
        }
    }
}

fn collects_itself(instr: &Instr, imports: &Table<ImportId, LinkedImport>) -> bool {
    match *instr {
        Instr::CallImport { import, .. } => imports[import].effects >= Effects::Allocates,
        _ => instr.allocates(),
    }
}

/// Which of `nodes` can be reached from `pending` along `edges`.
fn reachable(nodes: usize, mut edges: Vec<(usize, usize)>, mut pending: Vec<usize>) -> Vec<bool> {
    edges.sort_unstable();
    let mut reached = vec![false; nodes];
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            let outgoing = edges[edges.partition_point(|edge| edge.0 < node)..].iter();
            pending.extend(outgoing.take_while(|edge| edge.0 == node).map(|edge| edge.1));
        }
    }
    reached
}
