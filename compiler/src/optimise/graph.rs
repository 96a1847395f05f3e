//! The form in which passes see a function: its blocks, with parameters, and constants that belong to no block.
//!
//! Between passes the blocks are in reverse postorder and all can be reached. In *single-assignment form*, also:
//!
//! - Every register is a constant, the parameter of one block, or the result of one step.
//! - Only a `Jump` passes arguments. Each target of a `Branch` or `Switch` has no other predecessor, so it is a place
//!   for what is known, or has to be done, on that edge alone.

use std::sync::{Arc, OnceLock};

use gambol_bytecode::arithmetic::Word;
use gambol_bytecode::{Block, BlockId, Exit, Function, Id, Instr, Literal, Reg, Regs, Scalar, SiteId, Step, Table};
use rustc_hash::FxHashMap;

use super::shape::Shape;

/// Room for this many spares most functions the growing of a table.
const USUAL_CONSTANTS: usize = 14;

/// The body of a function. The parameters of its entry are those of the function.
pub struct Graph {
    pub blocks: Table<BlockId, Node>,
    pub values: Values,
    /// Good until an edge changes, after which the blocks have to be sorted anyway.
    shape: OnceLock<Arc<Shape>>,
}

/// A block that takes and passes values.
#[derive(Clone)]
pub struct Node {
    pub parameters: Regs,
    pub steps: Vec<Step>,
    pub exit: Exit,
    /// What a `Jump` gives to the parameters of its target.
    pub arguments: Regs,
    /// The loop of the source that each pass through this block belongs to. Outside the graph it is the site of a
    /// `Spend`, which as a step would stand in the way of every pass.
    pub loop_site: Option<SiteId>,
}

/// The registers of a graph.
pub struct Values {
    pub types: Table<Reg, Scalar>,
    literals: Table<Reg, Option<Literal>>,
    constants: FxHashMap<(Literal, Scalar), Reg>,
    /// `false` and `true`, which every branch asks for.
    truths: [Option<Reg>; 2],
}

impl Values {
    /// Registers of these types, none of them constant, with room for as many again.
    fn of(types: &[Scalar]) -> Self {
        let room = 2 * types.len() + 16;
        let mut values = Self {
            types: Vec::with_capacity(room).into(),
            literals: Vec::with_capacity(room).into(),
            constants: FxHashMap::default(),
            truths: [None; 2],
        };
        types.iter().for_each(|&scalar| _ = values.add(scalar));
        values
    }

    /// Adds a register.
    pub fn add(&mut self, scalar: Scalar) -> Reg {
        self.literals.push(None);
        self.types.push(scalar)
    }

    /// The one register that stands for `literal` as a `scalar`.
    pub fn constant(&mut self, literal: Literal, scalar: Scalar) -> Reg {
        let (literal, scalar) = match (literal, scalar) {
            (Literal::Zero, Scalar::Int | Scalar::Float | Scalar::Bool) => return self.word_constant(0, scalar),
            (Literal::Zero, Scalar::Vector(_)) => (Literal::Vector([0; 4]), scalar),
            (Literal::String(_), _) => (literal, Scalar::STRING),
            _ => (literal, scalar),
        };
        if self.constants.is_empty() {
            self.constants.reserve(USUAL_CONSTANTS);
        }
        *self.constants.entry((literal, scalar)).or_insert_with(|| {
            self.literals.push(Some(literal));
            self.types.push(scalar)
        })
    }

    /// The constant `int`, `float` or `bool` with the bits `word`.
    pub fn word_constant(&mut self, word: u64, scalar: Scalar) -> Reg {
        let literal = match scalar {
            Scalar::Float => Literal::Float(word),
            Scalar::Bool => Literal::Bool(bool::from_word(word)),
            _ => Literal::Int(i64::from_word(word)),
        };
        self.constant(literal, scalar)
    }

    /// A register here for `reg` of `other`: the same constant, or a new one of the same type.
    pub fn adopt(&mut self, other: &Self, reg: Reg) -> Reg {
        match other.literal(reg) {
            Some(literal) => self.constant(literal, other.types[reg]),
            None => self.add(other.types[reg]),
        }
    }

    /// The constant `true` or `false`.
    pub fn truth(&mut self, value: bool) -> Reg {
        let known = self.truths[usize::from(value)];
        let truth = known.unwrap_or_else(|| self.constant(Literal::Bool(value), Scalar::Bool));
        *self.truths[usize::from(value)].insert(truth)
    }

    /// The value of `reg`, if it is a constant.
    pub fn literal(&self, reg: Reg) -> Option<Literal> {
        self.literals[reg]
    }

    /// The bits of `reg`, if it is a constant `int`, `float` or `bool`.
    pub fn word(&self, reg: Reg) -> Option<u64> {
        match self.literal(reg)? {
            Literal::Int(value) => Some(value.to_word()),
            Literal::Float(bits) => Some(bits),
            Literal::Bool(value) => Some(value.to_word()),
            _ => None,
        }
    }
}

impl Node {
    /// A block that does nothing but leave by `exit`.
    pub fn leaving_by(exit: Exit) -> Self {
        Self { parameters: Regs::new(), steps: Vec::new(), exit, arguments: Regs::new(), loop_site: None }
    }

    /// Where this goes, if it ends in a `Jump`.
    pub fn jump_target(&self) -> Option<BlockId> {
        if let Exit::Jump(target) = self.exit { Some(target) } else { None }
    }

    /// The registers that are read after the last step.
    pub fn final_reads(&self) -> impl Iterator<Item = Reg> {
        self.exit.reads().iter().chain(&self.arguments).copied()
    }

    /// The registers that are read after the last step, to be replaced.
    pub fn final_reads_mut(&mut self) -> impl Iterator<Item = &mut Reg> {
        self.exit.reads_mut().iter_mut().chain(&mut self.arguments)
    }

    /// Visits each read of a register.
    pub fn for_each_read(&self, mut visit: impl FnMut(Reg)) {
        self.steps.iter().for_each(|step| step.instr.for_each_read(&mut visit));
        self.final_reads().for_each(visit);
    }

    /// Visits each parameter and each result of a step.
    pub fn for_each_write(&self, mut visit: impl FnMut(Reg)) {
        self.parameters.iter().copied().for_each(&mut visit);
        self.steps.iter().for_each(|step| step.instr.for_each_write(&mut visit));
    }

    /// Replaces each register, read or written.
    pub fn rename(&mut self, mut renamed: impl FnMut(Reg) -> Reg) {
        let mut replace = |reg: &mut Reg| *reg = renamed(*reg);
        self.parameters.iter_mut().for_each(&mut replace);
        for step in &mut self.steps {
            step.instr.for_each_read_mut(&mut replace);
            step.instr.for_each_write_mut(&mut replace);
        }
        self.final_reads_mut().for_each(replace);
    }
}

impl Graph {
    /// Takes the registers and blocks out of `function`. They have yet to be sorted.
    pub fn take_from(function: &mut Function) -> Self {
        let node = |Block { mut steps, exit }| {
            let spends = steps.extract_if(.., |step| matches!(step.instr, Instr::Spend { .. }));
            Node { loop_site: spends.last().and_then(|spend| spend.site), steps, ..Node::leaving_by(exit) }
        };
        let mut graph = Self {
            blocks: std::mem::take(&mut function.blocks).into_values().into_iter().map(node).collect(),
            values: Values::of(std::mem::take(&mut function.registers).values()),
            shape: OnceLock::new(),
        };
        graph.blocks[BlockId::ENTRY].parameters = (0..function.parameter_count).map(Reg).collect();
        graph
    }

    /// Makes this the body of `function`, with registers numbered in the order of their first use. It must have no
    /// constants in use, and no parameters but those of the entry.
    pub fn store_in(self, function: &mut Function) {
        let mut new_regs = filled(&self.values.types, None);
        let mut registers = Table::from(Vec::with_capacity(self.size()));
        let block = |mut node: Node| {
            node.rename(|reg| *new_regs[reg].get_or_insert_with(|| registers.push(self.values.types[reg])));
            node.steps.extend(node.loop_site.map(|site| Step { instr: Instr::Spend { amount: 0 }, site: Some(site) }));
            Block { steps: node.steps, exit: node.exit }
        };
        function.blocks = self.blocks.into_values().into_iter().map(block).collect();
        function.registers = registers;
    }

    /// A copy without the registers that are no longer in use.
    pub fn compacted(&self) -> Self {
        let mut copy = Self { blocks: self.blocks.clone(), values: Values::of(&[]), shape: OnceLock::new() };
        let mut new_regs = filled(&self.values.types, None);
        for node in copy.blocks.values_mut() {
            node.rename(|reg| *new_regs[reg].get_or_insert_with(|| copy.values.adopt(&self.values, reg)));
        }
        copy
    }

    /// Every instruction of every block.
    pub fn instructions(&self) -> impl Iterator<Item = &Instr> {
        self.blocks.values().iter().flat_map(|node| &node.steps).map(|step| &step.instr)
    }

    /// The number of steps and of exits that choose, which is roughly that of the instructions that a back end makes.
    pub fn size(&self) -> usize {
        self.blocks.values().iter().map(|node| node.steps.len() + usize::from(node.jump_target().is_none())).sum()
    }

    /// Whether a jump leads back.
    pub fn has_cycle(&self) -> bool {
        self.blocks.iter().any(|(id, node)| node.exit.targets().any(|target| target <= id))
    }

    /// The sources, dominators and loops of the blocks, which must be sorted.
    pub fn shape(&self) -> Arc<Shape> {
        debug_assert!(self.shape.get().is_none_or(|kept| **kept == Shape::of(&self.blocks)), "an edge has changed");
        Arc::clone(self.shape.get_or_init(|| Arc::new(Shape::of(&self.blocks))))
    }

    /// For each block, whether every path from it ends in a fault.
    pub fn doomed_blocks(&self) -> Table<BlockId, bool> {
        let mut doomed = filled(&self.blocks, false);
        for (id, node) in self.blocks.iter().rev() {
            doomed[id] = !matches!(node.exit, Exit::Return(_)) && node.exit.targets().all(|target| doomed[target]);
        }
        doomed
    }

    /// Puts the blocks in reverse postorder, and drops those that cannot be reached.
    pub fn sort(&mut self) {
        self.shape.take();
        if self.blocks.len() > 1 {
            self.arrange(&gambol_bytecode::flow::reverse_postorder_by(self.blocks.len(), |id| &self.blocks[id].exit));
        }
    }

    /// Keeps only the blocks in `order`, in that order.
    pub fn arrange(&mut self, order: &[BlockId]) {
        self.shape.take();
        if order.iter().copied().eq(self.blocks.ids()) {
            return;
        }
        let dropped = BlockId::from_index(order.len());
        let mut new_ids = filled(&self.blocks, dropped);
        order.iter().enumerate().for_each(|(position, &id)| new_ids[id] = BlockId::from_index(position));
        for &id in order {
            self.blocks[id].exit.targets_mut().for_each(|target| *target = new_ids[*target]);
        }
        // Each swap puts one block in its place.
        for id in self.blocks.ids() {
            while new_ids[id] != id && new_ids[id] != dropped {
                let place = new_ids[id].index();
                self.blocks.values_mut().swap(id.index(), place);
                new_ids.values_mut().swap(id.index(), place);
            }
        }
        self.blocks.truncate(order.len());
    }

    /// Takes the contents of a block, and leaves it empty and leading nowhere.
    pub fn remove(&mut self, id: BlockId) -> Node {
        std::mem::replace(&mut self.blocks[id], Node::leaving_by(Exit::Unreachable))
    }
}

/// A table with `value` for each id of `table`.
pub fn filled<I: Id, T, U: Clone>(table: &Table<I, T>, value: U) -> Table<I, U> {
    // Passes make very many of these. An allocator has blocks of a few sizes at hand, but not zeroed ones.
    let mut values = Vec::with_capacity(table.len().next_multiple_of(16));
    values.resize(table.len(), value);
    values.into()
}

/// The step `dst = src`.
pub fn copy(dst: Reg, src: Reg) -> Step {
    Step { instr: Instr::Move { dst, src }, site: None }
}
