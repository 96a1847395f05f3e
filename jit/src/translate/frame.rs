//! What a function keeps on the native stack, besides what Cranelift spills.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, StackSlot, StackSlotData, StackSlotKind, Value};

use crate::emitter::Emitter;
use crate::runtime::Request;

/// Two areas, each as large as its largest use.
pub(super) struct Frame {
    /// The arguments and results of a primitive, or the operands of a fault.
    words: StackSlot,
    /// A [`Request`], and the roots after it.
    request: StackSlot,
}

impl Frame {
    pub fn new(emit: &mut Emitter) -> Self {
        let empty = StackSlotData::new(StackSlotKind::ExplicitSlot, 0, size_of::<u64>().ilog2() as u8);
        let mut slot = || emit.function().create_sized_stack_slot(empty.clone());
        Self { words: slot(), request: slot() }
    }

    /// The address of `bytes` that are free until the next step.
    pub fn words(&self, emit: &mut Emitter, bytes: usize) -> Value {
        address_with_room(emit, self.words, bytes)
    }

    /// The address of the request, with room for this many roots.
    pub fn request(&self, emit: &mut Emitter, roots: usize) -> Value {
        address_with_room(emit, self.request, Request::ROOTS + roots * size_of::<u64>())
    }
}

fn address_with_room(emit: &mut Emitter, slot: StackSlot, bytes: usize) -> Value {
    let size = &mut emit.function().sized_stack_slots[slot].size;
    *size = (*size).max(bytes as u32);
    emit.ins().stack_addr(I64, slot, 0)
}
