//! The back end itself: the tables of compiled code, which all threads read, and the compiler that fills them.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use gambol_bytecode::{ClassId, FunctionId, MethodId, Table, Unit};
use gambol_vm::abi::{Machine, MachineCode, Outcome};
use gambol_vm::{Backend, Program};

use crate::compiler::{self, CompileError, Compiler};

/// The back end that runs machine code. Dropping it frees the code.
pub struct Jit {
    /// Machine code holds this address, so it must not move with the `Jit`.
    shared: Arc<Shared>,
}

/// Why there is no JIT here: the processor is not supported, or the system gives no executable memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JitError(CompileError);

impl fmt::Display for JitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the JIT cannot run here: {}", self.0)
    }
}

impl std::error::Error for JitError {}

impl Jit {
    /// Whether the JIT can make code for this processor. [`Jit::new`] can still fail if the system forbids running it.
    pub fn is_supported() -> bool {
        compiler::is_supported()
    }

    /// Makes a JIT for `program`. No function is compiled until it is called.
    pub fn new(program: Arc<Program>) -> Result<Self, JitError> {
        let unit = program.unit();
        let shared = Shared {
            compiler: Mutex::new(Compiler::new().map_err(JitError)?),
            functions: unit.functions.ids().map(|_| CodeSlot::default()).collect(),
            called_from_rust: unit.functions.ids().map(|_| OnceLock::new()).collect(),
            methods: unit.methods.ids().map(|_| OnceLock::new()).collect(),
            program,
        };
        Ok(Self { shared: Arc::new(shared) })
    }
}

// SAFETY: `translate` keeps the duties of the ABI, and the program never changes.
unsafe impl Backend for Jit {
    fn program(&self) -> &Program {
        &self.shared.program
    }

    unsafe fn call(
        &self,
        machine: &mut Machine,
        function: FunctionId,
        arguments: *const u64,
        results: *mut u64,
    ) -> Outcome {
        let code = self.shared.machine_code(machine, function)?;
        // SAFETY: as the caller says.
        unsafe { code.call(machine, arguments, results) }
    }

    fn machine_code(&self) -> &[OnceLock<MachineCode>] {
        self.shared.called_from_rust.values()
    }
}

/// The address of a function's code, or zero until it has some. Machine code reads it as a plain word.
#[derive(Default)]
#[repr(transparent)]
pub(crate) struct CodeSlot(AtomicUsize);

impl CodeSlot {
    #[inline]
    pub fn get(&self) -> usize {
        self.0.load(Ordering::Acquire)
    }

    fn set(&self, code: usize) -> usize {
        self.0.store(code, Ordering::Release);
        code
    }
}

/// What machine code and its slow paths reach, on any thread.
pub(crate) struct Shared {
    pub program: Arc<Program>,
    functions: Table<FunctionId, CodeSlot>,
    called_from_rust: Table<FunctionId, OnceLock<MachineCode>>,
    /// Indexed as the method's [`Dispatch`](gambol_vm::abi::Dispatch) is.
    methods: Table<MethodId, OnceLock<Box<[CodeSlot]>>>,
    compiler: Mutex<Compiler>,
}

impl Shared {
    pub fn function_slot(&self, function: FunctionId) -> &CodeSlot {
        &self.functions[function]
    }

    /// The slots of `method`, from that of its first class on.
    pub fn method_slots(&self, method: MethodId) -> &[CodeSlot] {
        let empty_slots = || self.program.dispatch(method).functions.iter().map(|_| CodeSlot::default()).collect();
        self.methods[method].get_or_init(empty_slots)
    }

    /// The code of `function`, which is compiled now if need be.
    pub fn code(&self, machine: &mut Machine, function: FunctionId) -> Outcome<usize> {
        let slot = self.function_slot(function);
        if let code @ 1.. = slot.get() {
            return Ok(code);
        }
        let mut compiler = self.compiler();
        // Another thread may have compiled it while this one waited.
        let code = match slot.get() {
            0 => compiler.function(self, function).map(|code| slot.set(code)),
            code => Ok(code),
        };
        self.or_fault(machine, function, code)
    }

    /// The code of `function` with its entry, which are compiled now if need be.
    fn machine_code(&self, machine: &mut Machine, function: FunctionId) -> Outcome<MachineCode> {
        if let Some(&known) = self.called_from_rust[function].get() {
            return Ok(known);
        }
        let address = self.code(machine, function)?;
        let entry = self.compiler().entry(&self.program.unit().functions[function]);
        let entry = self.or_fault(machine, function, entry)?;
        Ok(*self.called_from_rust[function].get_or_init(|| MachineCode { entry, address }))
    }

    /// The code that `class` has for `method`, which is compiled now if need be.
    pub fn method_code(&self, machine: &mut Machine, method: MethodId, class: ClassId) -> Outcome<usize> {
        let dispatch = self.program.dispatch(method);
        let slot = &self.method_slots(method)[(class.0 - dispatch.first_class) as usize];
        match slot.get() {
            0 => self.code(machine, dispatch.function(class)).map(|code| slot.set(code)),
            code => Ok(code),
        }
    }

    fn compiler(&self) -> MutexGuard<'_, Compiler> {
        // Each compilation starts by clearing whatever the last one left.
        self.compiler.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn or_fault<T>(&self, machine: &mut Machine, function: FunctionId, result: Result<T, CompileError>) -> Outcome<T> {
        result.map_err(|error| {
            let name = Unit::short_name(&self.program.unit().functions[function].name);
            machine.fault_in_backend(format!("the JIT cannot compile `{name}`: {error}"))
        })
    }
}
