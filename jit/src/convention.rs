//! How values lie in registers and in memory, and how functions are called.

use cranelift_codegen::ir::types::{F32X4, F64, I8, I32X4, I64};
use cranelift_codegen::ir::{AbiParam, Signature, Type, UserExternalName};
use cranelift_codegen::isa::CallConv;
use gambol_bytecode::Scalar;

/// The type of the result that says whether a function faulted.
pub(crate) const STATUS: Type = I8;

/// How a scalar lies in a register and in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    pub ty: Type,
    /// Its size in memory. A vector of two lanes takes half of its register.
    pub bytes: usize,
}

impl Cell {
    pub const WORD: Self = Self { ty: I64, bytes: 8 };

    pub fn of(scalar: Scalar) -> Self {
        let ty = match scalar {
            Scalar::Float => F64,
            Scalar::Vector(kind) if kind.lane() == Scalar::Float => F32X4,
            Scalar::Vector(_) => I32X4,
            Scalar::Int | Scalar::Bool | Scalar::Entity | Scalar::Task | Scalar::Prefab => I64,
            Scalar::Ref(_) | Scalar::Nullable(_) => I64,
        };
        Self { ty, bytes: scalar.words() * 8 }
    }

    pub fn all(scalars: &[Scalar]) -> impl Iterator<Item = Self> {
        scalars.iter().copied().map(Self::of)
    }

    pub fn is_half_vector(self) -> bool {
        self.bytes < self.ty.bytes() as usize
    }
}

/// The signature of a script function.
pub(crate) fn script_signature(
    parameters: impl IntoIterator<Item = Cell>,
    results: impl IntoIterator<Item = Cell>,
) -> Signature {
    // Of Cranelift's conventions, this one has the most registers for arguments and results.
    let results = [STATUS].into_iter().chain(results.into_iter().map(|cell| cell.ty));
    signature(CallConv::Tail, parameters.into_iter().map(|cell| cell.ty), results)
}

/// The signature of an `extern "C"` function.
pub(crate) fn c_signature(parameters: &[Type], results: &[Type]) -> Signature {
    let convention = if cfg!(all(windows, target_arch = "x86_64")) {
        CallConv::WindowsFastcall
    } else if cfg!(all(target_vendor = "apple", target_arch = "aarch64")) {
        CallConv::AppleAarch64
    } else {
        CallConv::SystemV
    };
    signature(convention, parameters.iter().copied(), results.iter().copied())
}

/// The signature of [`glue::slow_path`](crate::glue::slow_path).
pub(crate) fn slow_path_signature() -> Signature {
    signature(CallConv::PreserveAll, [I64], [])
}

fn signature(
    call_conv: CallConv,
    parameters: impl IntoIterator<Item = Type>,
    results: impl IntoIterator<Item = Type>,
) -> Signature {
    let params = parameters.into_iter().map(AbiParam::new).collect();
    Signature { params, returns: results.into_iter().map(AbiParam::new).collect(), call_conv }
}

/// The target of a direct call.
#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Itself,
    /// Code at this address, in the same region.
    Near(usize),
}

impl Callee {
    /// Cranelift hands the name back when the call is linked, so the name is the address.
    pub fn name(self) -> UserExternalName {
        let address = if let Self::Near(address) = self { address as u64 } else { 0 };
        UserExternalName { namespace: (address >> 32) as u32, index: address as u32 }
    }

    pub fn from_name(name: &UserExternalName) -> Self {
        match u64::from(name.namespace) << 32 | u64::from(name.index) {
            0 => Self::Itself,
            address => Self::Near(address as usize),
        }
    }
}
