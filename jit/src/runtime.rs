//! The Rust that machine code calls: for faults, for slow paths, and for what the processor cannot compute.
//!
//! What is known of such a call when it is compiled goes in a record, so the cold code around it is a few instructions.

use std::mem::{MaybeUninit, offset_of};
use std::sync::Arc;

use gambol_bytecode::arithmetic::{BinaryOp, Word};
use gambol_bytecode::{ClassId, FunctionId, MethodId, SiteId};
use gambol_vm::abi::{self, Allocation, LinkedImport, Machine, Receptions, RootFrame, Trap};

use crate::backend::Shared;

/// The address of `value`, for machine code to hold.
pub(crate) fn address_of<T>(value: *const T) -> usize {
    value.expose_provenance()
}

/// Owns the records to which machine code points.
#[derive(Default)]
pub(crate) struct Records(Vec<Arc<dyn Send + Sync>>);

impl Records {
    /// Keeps `record` for as long as the code lives, and gives its address.
    pub fn keep<T: Send + Sync + 'static>(&mut self, record: T) -> usize {
        let record = Arc::new(record);
        let address = address_of(Arc::as_ptr(&record));
        self.0.push(record);
        address
    }
}

/// Why a function gives up.
#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Trap(Trap),
    /// The operands are the index and the length.
    OutOfRange,
    /// The operand is a string.
    Message,
    /// Something that it called has recorded a fault.
    Passed,
}

/// One place at which a function gives up.
pub(crate) struct Failure {
    pub cause: Cause,
    pub site: Option<SiteId>,
}

/// Records a fault, and the frame of the function that it ends.
///
/// # Safety
/// `operands` points at those that the cause has.
pub(crate) unsafe extern "C" fn fail(machine: &mut Machine, failure: &Failure, operands: *const u64) {
    // SAFETY: as the caller says.
    unsafe {
        match failure.cause {
            Cause::Trap(trap) => _ = machine.trap(trap),
            Cause::OutOfRange => {
                _ = machine.trap(Trap::OutOfRange { index: *operands as i64, length: *operands.add(1) })
            }
            Cause::Message => _ = machine.fault_with_string(*operands),
            Cause::Passed => {}
        }
    }
    trace(machine, failure.site);
}

fn trace(machine: &mut Machine, site: Option<SiteId>) {
    if let Some(site) = site {
        machine.trace(site);
    }
}

/// Work that is too rare or too long to be done inline. Each answers zero if it faulted.
pub(crate) enum Service {
    /// Answers the object, which has its header.
    Allocate(Allocation),
    /// The operand is the list.
    GrowList,
    /// The operand is the list.
    Append(Box<Elements>),
    /// The operand is the reference that is about to be overwritten. It cannot fault.
    Shade,
    /// Calls the [`LinkedImport`] at this address. The operand is the address of its arguments, and the results go this
    /// many bytes further on.
    Primitive { import: usize, results: usize },
    /// A handler has faulted. Its sender goes on, unless this faults too.
    ContainFault,
    /// Answers the code.
    Compile { shared: usize, function: FunctionId },
    /// The operand is the class of the receiver. Answers the code.
    Dispatch { shared: usize, method: MethodId },
}

/// Constant elements for one list.
#[derive(Default)]
pub(crate) struct Elements {
    pub words: Vec<u64>,
    /// For each element, the site of its `Push`.
    pub sites: Vec<Option<SiteId>>,
}

/// One place at which a function asks for a service.
pub(crate) struct SlowPath {
    pub service: Service,
    pub site: Option<SiteId>,
}

/// What a function keeps in its frame to ask for a service. The roots themselves follow it.
#[repr(C)]
pub(crate) struct Request {
    path: *const SlowPath,
    /// The operand on the way in, and the answer on the way out.
    word: u64,
    roots: RootFrame,
}

impl Request {
    pub const PATH: usize = offset_of!(Self, path);
    pub const WORD: usize = offset_of!(Self, word);
    pub const ROOT_FRAME: usize = offset_of!(Self, roots);
    pub const OUTER_FRAME: usize = offset_of!(Self, roots.outer);
    pub const ROOT_COUNT: usize = offset_of!(Self, roots.count);
    pub const ROOTS: usize = size_of::<Self>();
}

/// Does the work of a slow path.
///
/// # Safety
/// `operand` is what the service says, and the collector can see every live reference if the service may run it.
pub(crate) unsafe extern "C" fn serve(machine: &mut Machine, path: &SlowPath, operand: u64) -> usize {
    const DONE: usize = 1;

    // SAFETY: as the caller says. Machine code runs only while the `Shared` that owns it lives.
    let answer = unsafe {
        let shared_at = |address| &*std::ptr::with_exposed_provenance::<Shared>(address);
        match path.service {
            Service::Allocate(allocation) => machine.allocate(allocation).map(|object| address_of(object)),
            Service::GrowList => machine.grow_list(operand).map(|()| DONE),
            Service::Append(ref elements) => {
                let Elements { words, sites } = &**elements;
                let mut each = words.chunks(words.len() / sites.len()).zip(sites);
                let failed = each.find(|(element, _)| machine.push(operand, element).is_err());
                return failed.inspect(|&(_, &site)| trace(machine, site)).map_or(DONE, |_| 0);
            }
            Service::Shade => {
                machine.shade(operand);
                Ok(DONE)
            }
            Service::Primitive { import, results } => {
                let import = std::ptr::with_exposed_provenance::<LinkedImport>(import);
                let words = std::ptr::with_exposed_provenance_mut::<u64>(operand as usize);
                abi::outcome(((*import).code)(machine, import, words, words.byte_add(results))).map(|()| DONE)
            }
            Service::ContainFault => machine.contain_fault().map(|()| DONE),
            Service::Compile { shared, function } => shared_at(shared).code(machine, function),
            Service::Dispatch { shared, method } => {
                shared_at(shared).method_code(machine, method, ClassId(operand as u32))
            }
        }
    };
    answer.inspect_err(|_| trace(machine, path.site)).unwrap_or(0)
}

/// [`Machine::sole_handler`]. Gives the code, or zero.
pub(crate) extern "C" fn sole_handler(
    machine: &Machine,
    entity: u64,
    receptions: &Receptions,
    receiver: &mut MaybeUninit<u64>,
) -> usize {
    let Some((code, first_argument)) = machine.sole_handler(entity, receptions) else { return 0 };
    receiver.write(first_argument);
    code
}

/// `RemFloat`.
pub(crate) extern "C" fn float_remainder(a: f64, b: f64) -> f64 {
    BinaryOp::RemFloat.apply(a.to_word(), b.to_word()).map_or(f64::NAN, f64::from_word)
}
