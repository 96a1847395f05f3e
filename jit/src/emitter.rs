//! Writes Cranelift's IR: blocks, cells in memory, the machine's fields, and calls.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{F64, F64X2, I64};
use cranelift_codegen::ir::{
    self, Block, BlockArg, Endianness, ExtFuncData, ExternalName, Inst, InstBuilder, InstructionData, MemFlagsData,
    Opcode, SigRef, Signature, Type, Value,
};
use gambol_vm::abi::offsets;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::convention::{Callee, Cell, c_signature};
use crate::runtime::Request;

/// Every access is to memory that exists. None is marked as aligned, because a vector is aligned only as a word is.
const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

pub(crate) type Values = SmallVec<[Value; 8]>;

/// An offset from an address.
#[derive(Clone, Copy)]
pub(crate) struct Address(pub Value, pub usize);

/// Appends instructions to one block after another. A block may be left open, and ended later.
pub(crate) struct Emitter<'f> {
    cursor: FuncCursor<'f>,
    signatures: FxHashMap<Signature, SigRef>,
}

impl<'f> Emitter<'f> {
    /// Starts an empty function, and gives its parameters.
    pub fn start(function: &'f mut ir::Function, signature: Signature) -> (Self, Values) {
        let mut emitter = Self { cursor: FuncCursor::new(function), signatures: FxHashMap::default() };
        let entry = emitter.block();
        emitter.switch_to(entry);
        let parameters = signature.params.iter().map(|parameter| emitter.parameter(entry, parameter.value_type));
        let parameters = parameters.collect();
        emitter.cursor.func.signature = signature;
        (emitter, parameters)
    }

    pub fn ins(&mut self) -> impl InstBuilder<'_> {
        self.cursor.ins()
    }

    pub fn function(&mut self) -> &mut ir::Function {
        self.cursor.func
    }

    pub fn block(&mut self) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        block
    }

    /// A block that is laid out after all the others.
    pub fn cold_block(&mut self) -> Block {
        let block = self.block();
        self.cursor.func.layout.set_cold(block);
        block
    }

    /// A block that is as cold as the current one.
    pub fn following_block(&mut self) -> Block {
        if self.cursor.func.layout.is_cold(self.current_block()) { self.cold_block() } else { self.block() }
    }

    pub fn parameter(&mut self, block: Block, ty: Type) -> Value {
        self.cursor.func.dfg.append_block_param(block, ty)
    }

    pub fn current_block(&self) -> Block {
        self.cursor.current_block().expect("the cursor starts in the entry block, and moves only to other blocks")
    }

    pub fn switch_to(&mut self, block: Block) {
        self.cursor.goto_bottom(block);
    }

    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.ins().jump(target, &block_arguments(arguments));
    }

    /// Ends the block by going to `then` unless `condition` is zero. Each target comes with its arguments.
    pub fn branch(&mut self, condition: Value, then: (Block, &[Value]), otherwise: (Block, &[Value])) {
        self.ins().brif(condition, then.0, &block_arguments(then.1), otherwise.0, &block_arguments(otherwise.1));
    }

    /// Goes to `otherwise` if `condition` is zero, and else goes on.
    pub fn go_on_if(&mut self, condition: Value, otherwise: Block, arguments: &[Value]) {
        let next = self.following_block();
        self.branch(condition, (next, &[]), (otherwise, arguments));
        self.switch_to(next);
    }

    /// Goes on if `condition` is zero, and else goes to `then`.
    pub fn go_on_unless(&mut self, condition: Value, then: Block, arguments: &[Value]) {
        let next = self.following_block();
        self.branch(condition, (then, arguments), (next, &[]));
        self.switch_to(next);
    }

    pub fn word(&mut self, word: u64) -> Value {
        self.ins().iconst(I64, word as i64)
    }

    pub fn address(&mut self, address: usize) -> Value {
        self.word(address as u64)
    }

    /// `value * factor`, in a form that can become part of an address.
    pub fn scaled(&mut self, value: Value, factor: i64) -> Value {
        match factor {
            1 => value,
            2.. if factor.count_ones() == 1 => self.ins().ishl_imm_u(value, i64::from(factor.ilog2())),
            _ => self.ins().imul_imm_s(value, factor),
        }
    }

    /// The address of one of the items of `size` bytes that start at `start`.
    pub fn item(&mut self, start: Value, index: Value, size: usize) -> Value {
        let distance = self.scaled(index, size as i64);
        self.ins().iadd(start, distance)
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        match ty {
            F64 => self.ins().f64const(0.0),
            _ if ty.is_vector() => self.vector(ty, [0; 4]),
            _ => self.ins().iconst(ty, 0),
        }
    }

    pub fn vector(&mut self, ty: Type, lanes: [u32; 4]) -> Value {
        let constant = self.cursor.func.dfg.constants.insert(lanes.map(u32::to_le_bytes).as_flattened().into());
        self.ins().vconst(ty, constant)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.cursor.func.dfg.value_type(value)
    }

    /// The instruction that gives `value`, unless it is the parameter of a block.
    pub fn definition(&self, value: Value) -> Option<InstructionData> {
        let graph = &self.cursor.func.dfg;
        graph.value_def(value).inst().map(|inst| graph.insts[inst])
    }

    /// The integer that `value` is, if it is a constant.
    pub fn constant(&self, value: Value) -> Option<i64> {
        match self.definition(value)? {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            _ => None,
        }
    }

    /// The address of the machine. It is read anew for each use, so that it never takes up a second register for long.
    pub fn machine(&mut self) -> Value {
        self.ins().get_pinned_reg(I64)
    }

    /// The field at one of the machine's [`offsets`].
    pub fn in_machine(&mut self, offset: usize) -> Address {
        Address(self.machine(), offset)
    }

    pub fn load(&mut self, ty: Type, Address(base, offset): Address) -> Value {
        self.ins().load(ty, ACCESS, base, offset as i32)
    }

    /// Loads a narrower integer as a word.
    pub fn load_unsigned(&mut self, ty: Type, address: Address) -> Value {
        let narrow = self.load(ty, address);
        self.ins().uextend(I64, narrow)
    }

    pub fn load_from_machine(&mut self, ty: Type, offset: usize) -> Value {
        let field = self.in_machine(offset);
        self.load(ty, field)
    }

    pub fn store(&mut self, value: Value, Address(base, offset): Address) {
        self.ins().store(ACCESS, value, base, offset as i32);
    }

    pub fn load_cell(&mut self, cell: Cell, address: Address) -> Value {
        if !cell.is_half_vector() {
            return self.load(cell.ty, address);
        }
        let lanes = self.load(F64, address);
        let vector = self.ins().scalar_to_vector(F64X2, lanes);
        self.reinterpret(cell.ty, vector)
    }

    pub fn store_cell(&mut self, cell: Cell, mut value: Value, address: Address) {
        if cell.is_half_vector() {
            let halves = self.reinterpret(F64X2, value);
            value = self.ins().extractlane(halves, 0);
        }
        self.store(value, address);
    }

    /// Loads cells that lie one after another.
    pub fn load_cells(&mut self, cells: impl IntoIterator<Item = Cell>, mut address: Address) -> Values {
        let load = |cell: Cell| {
            let value = self.load_cell(cell, address);
            address.1 += cell.bytes;
            value
        };
        cells.into_iter().map(load).collect()
    }

    /// Stores cells one after another.
    pub fn store_cells(&mut self, cells: impl IntoIterator<Item = Cell>, values: &[Value], mut address: Address) {
        for (cell, &value) in cells.into_iter().zip(values) {
            self.store_cell(cell, value, address);
            address.1 += cell.bytes;
        }
    }

    fn reinterpret(&mut self, ty: Type, vector: Value) -> Value {
        self.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    /// Puts the root frame of the [`Request`] at `request` at the head of the machine's.
    pub fn link_roots(&mut self, request: Value) {
        let head = self.in_machine(offsets::ROOT_FRAMES);
        let outer = self.load(I64, head);
        self.store(outer, Address(request, Request::OUTER_FRAME));
        let frame = self.ins().iadd_imm_u(request, Request::ROOT_FRAME as i64);
        self.store(frame, head);
    }

    /// Undoes [`Self::link_roots`].
    pub fn unlink_roots(&mut self, request: Value) {
        let outer = self.load(I64, Address(request, Request::OUTER_FRAME));
        let head = self.in_machine(offsets::ROOT_FRAMES);
        self.store(outer, head);
    }

    pub fn call_direct(&mut self, signature: Signature, callee: Callee, arguments: &[Value]) -> Values {
        let signature = self.import_signature(signature);
        let name = ExternalName::User(self.cursor.func.declare_imported_user_function(callee.name()));
        let callee =
            self.cursor.func.import_function(ExtFuncData { name, signature, colocated: true, patchable: false });
        let call = self.ins().call(callee, arguments);
        self.results(call)
    }

    pub fn call_indirect(&mut self, signature: Signature, code: Value, arguments: &[Value]) -> Values {
        let signature = self.import_signature(signature);
        let call = self.ins().call_indirect(signature, code, arguments);
        self.results(call)
    }

    /// Calls an `extern "C"` function, whose parameters have the types of `arguments`.
    pub fn call_rust(&mut self, function: *const (), arguments: &[Value], results: &[Type]) -> Values {
        let parameters: SmallVec<[Type; 4]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let code = self.address(function.expose_provenance());
        self.call_indirect(c_signature(&parameters, results), code, arguments)
    }

    fn import_signature(&mut self, signature: Signature) -> SigRef {
        let function = &mut *self.cursor.func;
        *self.signatures.entry(signature).or_insert_with_key(|signature| function.import_signature(signature.clone()))
    }

    fn results(&self, call: Inst) -> Values {
        self.cursor.func.dfg.inst_results(call).into()
    }
}

pub(crate) fn block_arguments(values: &[Value]) -> SmallVec<[BlockArg; 8]> {
    values.iter().copied().map(BlockArg::Value).collect()
}
