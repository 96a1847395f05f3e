//! One forward walk that propagates copies and constants, reuses values, and drops checks and branches that are decided.
//!
//! It only replaces uses. Whatever that leaves unused is for [`dead`](super::dead) to remove.

use gambol_bytecode::arithmetic::{BinaryOp, UnaryOp};
use gambol_bytecode::{BlockId, Exit, Instr, Reg, Scalar, Table};

use super::available::{ANY, Available};
use super::effects::{Behaviour, Context};
use super::fold::{fold, normalise, opposite};
use super::graph::{Graph, Node, Values, filled};
use super::memory::Memory;
use super::shape::Shape;

/// Simplifies a graph in single-assignment form, and tells whether that removed an edge.
pub fn simplify(graph: &mut Graph, context: Context) -> bool {
    let shape = graph.shape();
    let memory = Memory::of(graph, context, &shape);
    let mut walk = Walk {
        context,
        shape: &shape,
        available: Available::new(graph, memory, &shape),
        facts: filled(&graph.values.types, Facts::default()),
        reached: filled(&graph.blocks, false),
        block: BlockId::ENTRY,
        values: &mut graph.values,
    };
    let mut removed_edge = false;
    for id in graph.blocks.ids() {
        if walk.enter(id, &graph.blocks) {
            let node = &mut graph.blocks[id];
            node.steps.retain_mut(|step| walk.visit(&mut step.instr));
            removed_edge |= walk.leave(node);
        }
    }
    if removed_edge {
        graph.sort();
    }
    removed_edge
}

/// The block that `exit` is certain to go to, if it reads the constant `word`.
pub fn chosen_target(exit: &Exit, word: u64) -> Option<BlockId> {
    match *exit {
        Exit::Branch { then, otherwise, .. } => Some(if word != 0 { then } else { otherwise }),
        Exit::Switch { ref cases, otherwise, .. } => {
            Some(usize::try_from(word).ok().and_then(|case| cases.get(case).copied()).unwrap_or(otherwise))
        }
        Exit::Jump(_) | Exit::Return(_) | Exit::Unreachable => None,
    }
}

/// What has been found out about one register.
#[derive(Clone, Copy, Default)]
struct Facts {
    /// It equals this register in the blocks that this block dominates.
    equal: Option<(Reg, BlockId)>,
    /// It is `!` of this register.
    negates: Option<Reg>,
    /// It is `!` of this comparison.
    opposite: Option<(BinaryOp, Reg, Reg)>,
}

struct Walk<'a> {
    context: Context<'a>,
    shape: &'a Shape,
    available: Available<'a>,
    /// Constants that are added on the way have no entry.
    facts: Table<Reg, Facts>,
    reached: Table<BlockId, bool>,
    block: BlockId,
    values: &'a mut Values,
}

impl Walk<'_> {
    fn facts(&self, reg: Reg) -> Facts {
        self.facts.get(reg).copied().unwrap_or_default()
    }

    /// The best register for the value of `reg` in `block`.
    fn resolve(&self, mut reg: Reg, block: BlockId) -> Reg {
        while let Some((better, since)) = self.facts(reg).equal
            && self.shape.dominates(since, block)
        {
            reg = better;
        }
        reg
    }

    fn replace(&mut self, reg: Reg, better: Reg) {
        self.facts[reg].equal = Some((better, BlockId::ENTRY));
    }

    /// Starts on a block, or tells that no edge to it is left.
    fn enter(&mut self, id: BlockId, blocks: &Table<BlockId, Node>) -> bool {
        let shape = self.shape;
        let sources = shape.sources(id);
        let is_entered_sideways = sources.iter().any(|&source| source > id && !shape.dominates(id, source));
        self.reached[id] |= id == BlockId::ENTRY || is_entered_sideways;
        self.reached[id] &= self.reached[shape.parent(id)];
        if !self.reached[id] {
            return false;
        }
        self.block = id;
        self.available.enter(id);
        if let [source] = sources[..]
            && let Exit::Branch { condition, then, .. } = blocks[source].exit
        {
            self.assume(condition, then == id);
        }
        // An argument from a later block has not been simplified yet, so it must not be the only one.
        for (position, &parameter) in blocks[id].parameters.iter().enumerate().filter(|_| !is_entered_sideways) {
            self.visit_parameter(parameter, position, blocks);
        }
        true
    }

    /// Replaces a parameter that is always given one value, or else narrows its type to that of its arguments.
    fn visit_parameter(&mut self, parameter: Reg, position: usize, blocks: &Table<BlockId, Node>) {
        let mut arguments = (self.shape.sources(self.block).iter())
            .filter(|&&source| source >= self.block || self.reached[source])
            .map(|&source| self.resolve(blocks[source].arguments[position], source))
            .filter(|&argument| argument != parameter);
        let Some(first) = arguments.next() else { return };
        let types = &self.values.types;
        if arguments.clone().all(|other| other == first) {
            drop(arguments);
            self.replace(parameter, first);
        } else if arguments.all(|other| types[other] == types[first]) {
            self.values.types[parameter] = self.values.types[first];
        }
    }

    /// Notes that `condition` is `value` from here on.
    fn assume(&mut self, condition: Reg, value: bool) {
        if self.values.literal(condition).is_some() {
            return;
        }
        self.facts[condition].equal = Some((self.values.truth(value), self.block));
        if let Some((op, a, b)) = self.facts[condition].opposite {
            let inverse = self.values.truth(!value);
            self.available.remember(Instr::Binary { dst: ANY, op, a, b }, inverse, self.values);
        }
    }

    /// Simplifies `instr`, and tells whether it is still needed.
    fn visit(&mut self, instr: &mut Instr) -> bool {
        instr.for_each_read_mut(|reg| *reg = self.resolve(*reg, self.block));
        let mut result = ANY;
        instr.for_each_write(|reg| result = reg);
        if let Some(value) = fold(instr, self.values, self.context).or_else(|| self.cancel_negation(instr)) {
            self.replace(result, value);
            return false;
        }
        normalise(instr, self.values);
        self.narrow_result(instr);
        match self.context.behaviour(instr, self.values) {
            Behaviour::Computes | Behaviour::Checks if self.is_redundant(instr, result) => return false,
            Behaviour::Computes | Behaviour::Checks => self.available.remember(instr.clone(), result, self.values),
            Behaviour::Allocates => {}
            Behaviour::Acts => self.available.pass(instr, self.values),
        }
        self.learn(instr);
        true
    }

    /// Gives `x` for `!!x`, and rewrites `!(a < b)` as `b <= a`.
    fn cancel_negation(&self, instr: &mut Instr) -> Option<Reg> {
        let Instr::Unary { dst, op: UnaryOp::Not, src } = *instr else { return None };
        if let Some((op, a, b)) = self.facts(src).opposite {
            *instr = Instr::Binary { dst, op, a, b };
        }
        self.facts(src).negates
    }

    /// Gives a reference the most exact type that its instruction allows, on which later folding depends.
    fn narrow_result(&mut self, instr: &Instr) {
        let types = &mut self.values.types;
        let present = |scalar: Scalar| scalar.referent().map_or(scalar, Scalar::Ref);
        match *instr {
            Instr::New { dst, class, .. } | Instr::Cast { dst, class, .. } => types[dst] = Scalar::object(class),
            Instr::NewCollection { dst } => types[dst] = present(types[dst]),
            Instr::Unwrap { dst, src } => types[dst] = present(types[src]),
            _ => {}
        }
    }

    /// Whether the outcome of `instr` is known. If so, its result is replaced.
    fn is_redundant(&mut self, instr: &Instr, result: Reg) -> bool {
        match *instr {
            Instr::Check { condition, .. } => self.values.word(condition) == Some(1),
            Instr::CheckVersion { collection, version } => {
                self.available.find(&Instr::Version { dst: ANY, collection }, self.values) == Some(version)
            }
            _ => match self.available.find(instr, self.values) {
                Some(ANY) => true,
                Some(value)
                    if self.context.program.unit.is_assignable(self.values.types[value], self.values.types[result]) =>
                {
                    self.replace(result, value);
                    true
                }
                _ => false,
            },
        }
    }

    /// Notes what follows from `instr` having run.
    fn learn(&mut self, instr: &Instr) {
        let mut remember = |instr, value| self.available.remember(instr, value, self.values);
        match *instr {
            Instr::New { dst: object, ref cells, .. } => {
                (0..).zip(cells).for_each(|(cell, &value)| remember(Instr::GetField { dst: ANY, object, cell }, value));
            }
            Instr::SetField { object, cell, value } => remember(Instr::GetField { dst: ANY, object, cell }, value),
            Instr::SetGlobal { global, cell, value } => remember(Instr::GetGlobal { dst: ANY, global, cell }, value),
            Instr::GetElement { list, index, .. } => remember(Instr::CheckIndex { list, index }, ANY),
            Instr::SetElement { list, index, cell, value } => {
                remember(Instr::CheckIndex { list, index }, ANY);
                remember(Instr::GetElement { dst: ANY, list, index, cell }, value);
            }
            Instr::CheckVersion { collection, version } => remember(Instr::Version { dst: ANY, collection }, version),
            Instr::Check { condition, .. } => self.assume(condition, true),
            Instr::Unary { dst, op: UnaryOp::Not, src } => self.facts[dst].negates = Some(src),
            Instr::Binary { dst, op, a, b } => self.facts[dst].opposite = opposite(op, a, b),
            _ => {}
        }
    }

    /// Simplifies the exit of `node`, and tells whether that removed an edge.
    fn leave(&mut self, node: &mut Node) -> bool {
        node.final_reads_mut().for_each(|reg| *reg = self.resolve(*reg, self.block));
        if let Exit::Branch { condition, then, otherwise } = node.exit
            && let Some(negated) = self.facts(condition).negates
        {
            node.exit = Exit::Branch { condition: self.resolve(negated, self.block), then: otherwise, otherwise: then };
        }
        let word = node.exit.reads().first().and_then(|&reg| self.values.word(reg));
        let chosen = word.and_then(|word| chosen_target(&node.exit, word));
        if let Some(target) = chosen {
            node.exit = Exit::Jump(target);
        }
        node.exit.targets().for_each(|target| self.reached[target] |= target > self.block);
        chosen.is_some()
    }
}
