//! Puts the body of a callee in the place of a call, with the stack traces that the call would have given.

use std::sync::{Mutex, PoisonError};

use gambol_bytecode::{BlockId, Exit, Id, Instr, Site, SiteId, Step, Table};
use rustc_hash::FxHashMap;

use super::graph::{Graph, Node, copy, filled};

/// A `Call` to replace.
pub struct CallSite<'a> {
    pub block: BlockId,
    pub position: usize,
    /// In single-assignment form.
    pub callee: &'a Graph,
}

/// Replaces the `chosen` calls, and tells whether there were any. Keeps single-assignment form.
pub fn splice(graph: &mut Graph, mut chosen: Vec<CallSite>, sites: &Mutex<Table<SiteId, Site>>) -> bool {
    chosen.sort_unstable_by_key(|call| (call.block, call.position));
    let mut chains = Chains { sites, made: FxHashMap::default() };
    let block_count = graph.blocks.len();
    for calls in chosen.chunk_by(|a, b| a.block == b.block) {
        let mut current = calls[0].block;
        let Node { parameters, steps, exit, arguments, loop_site } = graph.remove(current);
        (graph.blocks[current].parameters, graph.blocks[current].loop_site) = (parameters, loop_site);
        graph.blocks[current].steps.reserve(steps.len());
        let mut calls = calls.iter().peekable();
        for (position, step) in steps.into_iter().enumerate() {
            match calls.next_if(|call| call.position == position) {
                Some(call) => current = expand(graph, current, step, call.callee, &mut chains),
                None => graph.blocks[current].steps.push(step),
            }
        }
        (graph.blocks[current].exit, graph.blocks[current].arguments) = (exit, arguments);
    }
    if graph.blocks.len() > block_count {
        graph.sort();
    }
    !chosen.is_empty()
}

/// Adds the body of `callee` to the block `current`, and gives the block in which the code after `call` goes on.
fn expand(graph: &mut Graph, current: BlockId, call: Step, callee: &Graph, chains: &mut Chains) -> BlockId {
    let Instr::Call { results, arguments, .. } = call.instr else { unreachable!("only calls are chosen") };
    let mut new_regs = filled(&callee.values.types, None);
    for (&parameter, &argument) in callee.blocks[BlockId::ENTRY].parameters.iter().zip(&arguments) {
        new_regs[parameter] = Some(argument);
    }
    let mut adopt = |node: &Node| {
        let mut node = node.clone();
        node.rename(|reg| *new_regs[reg].get_or_insert_with(|| graph.values.adopt(&callee.values, reg)));
        node.steps.iter_mut().for_each(|step| step.site = chains.called_from(step.site, call.site));
        node.loop_site = node.loop_site.and_then(|site| chains.called_from(Some(site), call.site));
        node
    };

    if let [only @ Node { exit: Exit::Return(_), .. }] = callee.blocks.values() {
        let (Node { steps, exit, .. }, own_steps) = (adopt(only), &mut graph.blocks[current].steps);
        own_steps.extend(steps);
        own_steps.extend(results.iter().zip(exit.reads()).map(|(&result, &value)| copy(result, value)));
        return current;
    }
    let after = graph.blocks.push(Node { parameters: results, ..Node::leaving_by(Exit::Unreachable) });
    let first = graph.blocks.len();
    graph.blocks[current].exit = Exit::Jump(BlockId::from_index(first));
    for mut node in callee.blocks.values().iter().map(adopt) {
        node.exit.targets_mut().for_each(|target| *target = BlockId::from_index(first + target.index()));
        if let Exit::Return(returned) = node.exit {
            (node.exit, node.arguments) = (Exit::Jump(after), returned);
        }
        graph.blocks.push(node);
    }
    graph.blocks[BlockId::from_index(first)].parameters.clear();
    after
}

/// Makes the sites of inlined code.
struct Chains<'a> {
    sites: &'a Mutex<Table<SiteId, Site>>,
    made: FxHashMap<(SiteId, SiteId), SiteId>,
}

impl Chains<'_> {
    /// The site whose frames are those of `inner`, and then those of `call`.
    fn called_from(&mut self, inner: Option<SiteId>, call: Option<SiteId>) -> Option<SiteId> {
        let (Some(inner), Some(call)) = (inner, call) else { return inner.or(call) };
        if let Some(&made) = self.made.get(&(inner, call)) {
            return Some(made);
        }
        let all = self.sites;
        let sites = || all.lock().unwrap_or_else(PoisonError::into_inner);
        let site = sites()[inner];
        let inlined_at = crate::stack::with_room(|| self.called_from(site.inlined_at, Some(call)));
        let made = sites().push(Site { inlined_at, ..site });
        self.made.insert((inner, call), made);
        Some(made)
    }
}
