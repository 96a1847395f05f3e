//! Makes nodes from the steps of a function, with offsets, tables and primitives resolved.

use gambol_bytecode::arithmetic::{BinaryOp, UnaryOp};
use gambol_bytecode::flow::RegSet;
use gambol_bytecode::*;

use super::block::BlockBuilder;
use super::exits::Facts;
use super::node::{Effect, Node, Operand, Place};
use crate::abi::Reciprocal;
use crate::abi::{Allocation, CellLayout, offsets};
use crate::interpreter::Interpreter;
use crate::interpreter::cursor::{Shared, WORD};
use crate::interpreter::instructions::{ANY, FEW, Kind};
use crate::interpreter::routine::Routine;
use crate::link::Program;

pub(super) struct Lowering<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    /// Those that its calls lead to.
    routines: &'a [Routine],
    checks_globals: bool,
    pub block: BlockBuilder,
    /// The registers that blocks after the current one read.
    live_out: RegSet,
    pub facts: Facts,
    /// The most that one call takes for its arguments, and for the results of a primitive.
    pub outgoing_words: usize,
    /// That of the current step.
    site: Option<SiteId>,
}

impl<'a> Lowering<'a> {
    pub fn new(interpreter: &'a Interpreter, routine: &Routine) -> Self {
        let program = &*interpreter.program;
        let function = &program.unit().functions[routine.function];
        Self {
            program,
            function,
            routines: interpreter.routines(routine.is_early),
            checks_globals: routine.is_early && program.may_run_early(routine.function),
            block: BlockBuilder::new(function),
            live_out: RegSet::new(function),
            facts: Facts::new(function),
            outgoing_words: 0,
            site: None,
        }
    }

    pub fn registers(&self) -> &Table<Reg, Scalar> {
        &self.block.registers
    }

    pub fn lower_block(&mut self, id: BlockId, liveness: &flow::Liveness) -> Vec<Node> {
        let block = &self.function.blocks[id];
        self.live_out.clear();
        block.exit.targets().flat_map(|target| liveness.live_in(target)).for_each(|&reg| self.live_out.insert(reg));
        for step in &block.steps {
            self.site = step.site;
            if let Some(node) = self.lower_step(id, &step.instr) {
                self.push(node);
            }
        }
        self.lower_exit(id, &block.exit);
        self.block.finish()
    }

    pub fn push(&mut self, node: Node) {
        self.block.push(node, &self.live_out);
    }

    /// Gives the last node of a step, after adding any that it needs first.
    fn lower_step(&mut self, block: BlockId, instr: &Instr) -> Option<Node> {
        let (program, site) = (self.program, self.site);
        let sizes = Effect::Reads(Place::Sizes);
        Some(match *instr {
            Instr::Const { dst, value } => self.literal(value, self.type_of(dst)).giving(dst),
            Instr::Move { dst, src } => Node::new(Kind::Set, &[src]).giving(dst),
            Instr::Unary { dst, op, src } => Node::new(Kind::Unary(op), &[src]).giving(dst),
            Instr::Binary { dst, op, a, b } => self.binary(op, a, b).giving(dst),
            Instr::Same { dst, a, b } => self.binary(BinaryOp::EqualInt, a, b).giving(dst),

            Instr::MakeVector { dst, ref lanes } => {
                let of_ints = self.has_int_lanes(dst);
                match lanes.iter().all(|&lane| lane == lanes[0]) {
                    true => Node::new(Kind::Splat { of_ints }, &lanes[..1]).giving(dst),
                    false => Node::new(Kind::Vector { of_ints, lanes: lanes.len() }, lanes).giving(dst),
                }
            }
            Instr::GetLane { dst, src, lane } => {
                let kind = Kind::Lane { of_ints: self.has_int_lanes(src) };
                Node::new(kind, &[src]).with_literals([lane.into()]).giving(dst)
            }
            Instr::WithLane { dst, src, lane, value } => {
                let kind = Kind::WithLane { of_ints: self.has_int_lanes(src) };
                Node::new(kind, &[src, value]).with_literals([lane.into()]).giving(dst)
            }
            Instr::Lanewise { dst, op, a, b } => {
                Node::new(Kind::Lanewise { of_ints: self.has_int_lanes(a), op }, &[a, b]).giving(dst)
            }
            Instr::Dot { dst, a, b } => {
                Node::new(Kind::Dot { lanes: self.vector_kind(a).lanes() }, &[a, b]).giving(dst)
            }

            Instr::IsPresent { dst, src } => {
                let none = self.constant(0);
                self.binary(BinaryOp::NotEqualInt, src, none).giving(dst)
            }
            Instr::Unwrap { dst, src } | Instr::Cast { dst, src, .. } if self.cannot_fail(block, instr, src) => {
                Node::new(Kind::Set, &[src]).giving(dst)
            }
            Instr::Unwrap { dst, src } => Node::new(Kind::Unwrap, &[src]).faulting_at(site).giving(dst),
            Instr::IsInstance { dst, src, class } => self.class_test(Kind::IsInstance, src, class).giving(dst),
            Instr::Cast { dst, src, class } => {
                self.class_test(Kind::Cast, src, class).with_literals([class.0]).faulting_at(site).giving(dst)
            }

            Instr::New { dst, class, ref cells } => {
                self.new_object(dst, program.class_allocation(class), program.first_field_word(class) - 1, cells)
            }
            Instr::GetField { dst, object, cell } => {
                let offset = self.field_layout(object).offsets[cell as usize] * WORD;
                let node = Node::new(Kind::Field, &[object]).with_literals([offset]);
                node.having(Effect::Reads(Place::Field(offset))).giving(dst)
            }
            Instr::SetField { object, cell, value } => {
                let offset = self.field_layout(object).offsets[cell as usize] * WORD;
                let node = Node::new(Kind::SetField { is_reference: self.is_reference(value) }, &[object, value]);
                node.with_literals([offset]).having(Effect::Writes(Place::Field(offset)))
            }
            Instr::GetGlobal { dst, global, cell } => {
                let offset = self.reach_global(global, cell);
                let node = Node::new(Kind::Global, &[]).with_literals([offset]);
                node.having(Effect::Reads(Place::Global(offset))).giving(dst)
            }
            Instr::SetGlobal { global, cell, value } => {
                let offset = self.reach_global(global, cell);
                let node = Node::new(Kind::SetGlobal, &[value]).with_literals([offset]);
                node.having(Effect::Writes(Place::Global(offset)))
            }

            Instr::NewCollection { dst } => {
                let allocation = program.collection_allocation(self.collection_type(dst));
                self.new_object(dst, allocation, (allocation.size() / WORD - 1) as usize, &[])
            }
            Instr::Length { dst, collection } => {
                Node::new(Kind::Field, &[collection]).with_literals([offsets::LENGTH as u32]).having(sizes).giving(dst)
            }
            Instr::Version { dst, collection } => Node::new(Kind::Version, &[collection]).having(sizes).giving(dst),
            Instr::CheckVersion { collection, version } => {
                Node::new(Kind::CheckVersion, &[collection, version]).faulting_at(site)
            }
            Instr::CheckIndex { list, index } => Node::new(Kind::CheckIndex, &[list, index]).faulting_at(site),
            Instr::GetElement { dst, list, index, cell } => {
                let node = self.element_access([Kind::Element, Kind::Cell], &[list, index], cell);
                node.having(Effect::Reads(Place::Elements)).giving(dst)
            }
            Instr::SetElement { list, index, cell, value } => {
                let is_reference = self.is_reference(value);
                let kinds = [Kind::SetElement { is_reference }, Kind::SetCell { is_reference }];
                self.element_access(kinds, &[list, index, value], cell).having(Effect::Writes(Place::Elements))
            }
            Instr::Push { list, ref cells } => match self.words_of(cells) {
                1 => {
                    let node = Node::new(Kind::Push, &[list, cells[0]]);
                    node.with_literals([self.is_reference(cells[0]).into()]).waiting_at(site)
                }
                words => {
                    let node = Node::new(Kind::PushWords, &[list]).with_literals([words as u32]);
                    node.waiting_at(site).with(self.each_word(cells, Operand::Read))
                }
            },

            Instr::Call { ref results, function, ref arguments } => {
                self.pass(arguments, 0);
                let node = Node::new(Kind::Call, &[]).with_word(Shared::word(&self.routines[function.index()]));
                self.script_call(node, results)
            }
            Instr::CallMethod { ref results, method, ref arguments } => {
                self.pass(&arguments[1..], 1);
                let dispatch = program.dispatch(method);
                let by_class = dispatch.functions.as_ptr().wrapping_sub(dispatch.first_class as usize);
                let node = Node::new(Kind::CallMethod, &arguments[..1]).with_word(Shared::word(by_class));
                self.script_call(node.with_word(Shared::word(self.routines.as_ptr())), results)
            }
            Instr::CallImport { ref results, import, ref arguments } => self.primitive_call(results, import, arguments),

            Instr::Check { condition, message } => {
                Node::new(Kind::Check, &[condition]).with_literals([message.0]).faulting_at(site)
            }
            Instr::Fault { message } => Node::new(Kind::Fault, &[message]).faulting_at(site),
            Instr::Spend { .. } if !program.is_metered() => return None,
            Instr::Spend { amount } => Node::new(Kind::Spend, &[]).with_literals([amount]).faulting_at(site),
            Instr::NextTurn { component, second, class } => {
                let node = Node::new(Kind::NextTurn, &[]).with_literals([class.0]).having(Effect::Anything);
                node.with(self.each_word(&[component, second], Operand::Write))
            }
        })
    }

    fn literal(&self, value: Literal, ty: Scalar) -> Node {
        let node = Node::new(Kind::Const, &[]);
        match value {
            Literal::Zero => node.with_literals(std::iter::repeat_n(0, 2 * ty.words())),
            Literal::Int(value) => node.with_word(value as u64),
            Literal::Float(bits) => node.with_word(bits),
            Literal::Bool(value) => node.with_word(value.into()),
            Literal::Vector(lanes) => node.with_literals(lanes.into_iter().take(2 * ty.words())),
            Literal::String(string) => node.with_word(self.program.string_word(string)),
            Literal::Prefab(prefab) => node.with_word(prefab.0.into()),
        }
    }

    /// A new register that holds `word`.
    pub fn constant(&mut self, word: u64) -> Reg {
        let reg = self.block.temporary();
        self.push(Node::new(Kind::Const, &[]).with_word(word).giving(reg));
        reg
    }

    /// The node for `op`, in the form that the instruction table expects.
    fn binary(&mut self, op: BinaryOp, a: Reg, b: Reg) -> Node {
        let plain = |op, b| Node::new(Kind::Binary(op), &[a, b]);
        match (op, self.block.constant(b)) {
            (BinaryOp::EqualBool, _) => plain(BinaryOp::EqualInt, b),
            (BinaryOp::NotEqualBool, _) => plain(BinaryOp::NotEqualInt, b),
            (BinaryOp::AndBool, _) => plain(BinaryOp::AndInt, b),
            (BinaryOp::OrBool, _) => plain(BinaryOp::OrInt, b),
            (BinaryOp::SubInt, Some(b)) => plain(BinaryOp::AddInt, self.constant(UnaryOp::NegateInt.apply(b))),
            (BinaryOp::SubFloat, Some(b)) => plain(BinaryOp::AddFloat, self.constant(UnaryOp::NegateFloat.apply(b))),
            (BinaryOp::DivInt | BinaryOp::RemInt, Some(divisor)) if divisor as i64 >= 2 => {
                division_by_constant(op == BinaryOp::DivInt, a, divisor)
            }
            _ if op.can_fault() => plain(op, b).faulting_at(self.site),
            _ => plain(op, b),
        }
    }

    fn class_test(&self, kind: Kind, object: Reg, class: ClassId) -> Node {
        Node::new(kind, &[object]).with_word(Shared::word(self.program.instances(class)))
    }

    /// Makes an object whose header is followed by `zeros` words of zero, and then by `cells`.
    fn new_object(&self, dst: Reg, allocation: Allocation, zeros: usize, cells: &[Reg]) -> Node {
        let node = match self.words_of(cells) {
            words @ ..=FEW if zeros == 0 => Node::new(Kind::New { words }, &[]),
            words => Node::new(Kind::NewZeroed, &[]).with_literals([zeros as u32, words as u32]),
        };
        let node = node.with_word(allocation.header()).with_literals([allocation.space(), allocation.size()]);
        node.waiting_at(self.site).with(self.each_word(cells, Operand::Read)).with([Operand::Write(dst, 0)])
    }

    /// Gives the offset of a cell of `global`, after checking if need be that it has started.
    fn reach_global(&mut self, global: GlobalId, cell: u32) -> u32 {
        if self.checks_globals {
            self.push(Node::new(Kind::CheckStarted, &[]).with_literals([global.0]).faulting_at(self.site));
        }
        self.program.global_word(global, cell) as u32 * WORD
    }

    /// A load or store whose first input is the list: of the kind `whole` if an element is one word, else `part`.
    fn element_access(&self, [whole, part]: [Kind; 2], inputs: &[Reg], cell: u32) -> Node {
        let layout = self.program.element_layout(self.collection_type(inputs[0]));
        match layout.words as u32 {
            1 => Node::new(whole, inputs),
            words => Node::new(part, inputs).with_literals([words * WORD, layout.offsets[cell as usize] * WORD]),
        }
        .faulting_at(self.site)
    }

    /// Stores arguments where the callee finds them, from the word `first` on. Gives the words that are references.
    fn pass(&mut self, arguments: &[Reg], first: u32) -> Vec<u32> {
        let (mut word, mut references) = (first, Vec::new());
        for &argument in arguments {
            self.push(Node { output: Some(Operand::Outgoing(word)), ..Node::new(Kind::Set, &[argument]) });
            references.extend(self.is_reference(argument).then_some(word));
            word += self.type_of(argument).words() as u32;
        }
        self.outgoing_words = self.outgoing_words.max(word as usize);
        references
    }

    fn script_call(&self, callee: Node, results: &[Reg]) -> Node {
        callee.with([Operand::Outgoing(0)]).waiting_at(self.site).with(self.each_word(results, Operand::Write))
    }

    fn primitive_call(&mut self, results: &[Reg], import: ImportId, arguments: &[Reg]) -> Node {
        let roots = self.pass(arguments, 0).into_iter().map(Operand::Root);
        let import = Shared::word(self.program.import(import));
        let call = |kind| Node::new(kind, &[]).with_word(import).with([Operand::Outgoing(0)]);
        let after_arguments = Operand::Outgoing(self.words_of(arguments) as u32);
        if results.len() <= 1 {
            let result = results.first().map_or(after_arguments, |&result| Operand::Write(result, 0));
            return call(Kind::CallPrimitive).waiting_at(self.site).with(roots).with([result]);
        }
        self.outgoing_words = self.outgoing_words.max(self.words_of(arguments) + self.words_of(results));
        let (words, count) = counted(self.words_of(results));
        let node = call(Kind::CallPrimitiveSpreading { words }).with([after_arguments]).with_literals(count);
        node.waiting_at(self.site).with(roots).with(self.each_word(results, Operand::Write))
    }

    /// An operand for each word of `regs`.
    pub fn each_word(&self, regs: &[Reg], operand: fn(Reg, u8) -> Operand) -> impl Iterator<Item = Operand> {
        regs.iter().flat_map(move |&reg| (0..self.type_of(reg).words() as u8).map(move |word| operand(reg, word)))
    }

    pub fn words_of(&self, regs: &[Reg]) -> usize {
        regs.iter().map(|&reg| self.type_of(reg).words()).sum()
    }

    pub fn type_of(&self, reg: Reg) -> Scalar {
        self.function.registers[reg]
    }

    fn is_reference(&self, reg: Reg) -> bool {
        self.type_of(reg).referent().is_some()
    }

    fn has_int_lanes(&self, vector: Reg) -> bool {
        self.vector_kind(vector).lane() == Scalar::Int
    }

    fn vector_kind(&self, vector: Reg) -> VectorKind {
        let Scalar::Vector(kind) = self.type_of(vector) else { unreachable!("the verifier demands a vector") };
        kind
    }

    fn collection_type(&self, collection: Reg) -> TypeId {
        match self.type_of(collection).referent() {
            Some(Referent::Collection(ty)) => ty,
            _ => unreachable!("the verifier demands a collection"),
        }
    }

    fn field_layout(&self, object: Reg) -> &CellLayout {
        match self.type_of(object).referent() {
            Some(Referent::Object(class)) => self.program.field_layout(class),
            _ => unreachable!("the verifier demands an object"),
        }
    }
}

/// How a node that takes any number of words takes this many: the number in its kind, and that among its operands.
pub(super) fn counted(words: usize) -> (usize, Option<u32>) {
    if words <= FEW { (words, None) } else { (ANY, Some(words as u32)) }
}

fn division_by_constant(is_quotient: bool, dividend: Reg, divisor: u64) -> Node {
    let node = |kind| Node::new(kind, &[dividend]);
    let Reciprocal { multiplier, shift } = Reciprocal::of(divisor as i64);
    match (is_quotient, divisor.is_power_of_two()) {
        (true, true) => node(Kind::ShiftedQuotient).with_word(divisor - 1).with_literals([divisor.ilog2()]),
        (false, true) => node(Kind::MaskedRemainder).with_word(divisor - 1),
        (true, false) => node(Kind::Quotient).with_word(multiplier as u64).with_literals([shift]),
        (false, false) => node(Kind::Remainder).with_word(multiplier as u64).with_literals([shift]).with_word(divisor),
    }
}
