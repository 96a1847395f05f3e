//! The machine: all the state of one world, and the rules for calling a script and for ending one.

use std::sync::{Arc, OnceLock};

use gambol_bytecode::{FunctionId, Id};

use crate::abi::{Backend, MachineCode, RootFrame, Trap, Turns};
use crate::fault::{Fault, FaultKind, Outcome, Repeats, Stop, Unwinding};
use crate::heap::{Collector, Heap, Ref};
use crate::host::{Scratch, without_panic};
use crate::link::Program;
use crate::mods::{Mods, Warden};
use crate::profile::{Ledger, Profiler};
use crate::snapshot::SpareBuffer;
use crate::stack::NativeStack;
use crate::{interpreter, stack, world};

/// The budgets and the seed of a world. Start from the default, and set the fields that are to differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Starts the world's random numbers.
    pub seed: u64,
    /// The fuel for each call from the world into a script. The program must have been linked with a budget too.
    pub fuel: Option<u64>,
    /// The fuel for all the calls from the world into one mod together, in one step or other request of the host. It
    /// needs such a program too.
    pub mod_fuel: Option<u64>,
    /// How many of the entities that one mod has spawned may be alive at once.
    pub mod_entities: Option<usize>,
    /// The limit of the heap, in bytes. It is 4 GiB by default, so a runaway script faults and the host lives.
    pub max_memory: usize,
    /// Whether a fault is reported each time that it repeats. If not, one that keeps happening in one place is reported
    /// ten times, and then only the hundredth time, the thousandth, and so on.
    pub report_every_fault: bool,
    /// A test mode: when the collector runs. Scripts cannot tell.
    #[doc(hidden)]
    pub collector: Collector,
    /// Whether to keep account for [`World::profile`](crate::World::profile). It slows every call from the world.
    pub profile: bool,
    /// A test mode: after each step, panic unless the world's tables agree with each other.
    #[doc(hidden)]
    pub check_invariants: bool,
    /// A number by which the host knows the world. Its functions can take it as a [`WorldTag`](crate::host::WorldTag).
    pub tag: u64,
}

impl Settings {
    /// Whether a world with these settings needs a program that counts fuel.
    #[doc(hidden)]
    pub fn is_metered(&self) -> bool {
        self.fuel.is_some() || self.mod_fuel.is_some()
    }
}

impl Default for Settings {
    fn default() -> Self {
        let max_memory = usize::try_from(4u64 << 30).unwrap_or(usize::MAX / 2);
        Self {
            seed: 0,
            fuel: None,
            mod_fuel: None,
            mod_entities: None,
            max_memory,
            report_every_fault: false,
            collector: Collector::Paced,
            profile: false,
            check_invariants: false,
            tag: 0,
        }
    }
}

/// Where a world's prints and faults go.
pub trait Output: Send {
    /// A script printed `line`, which has no line end of its own.
    fn print(&mut self, line: &str);
    /// A fault ended a script. The world goes on.
    fn fault(&mut self, fault: Fault);
}

/// The state of one world, as back ends see it. Machine code reaches the fields that [`abi`](crate::abi) lists.
pub struct Machine {
    pub(crate) fuel: i64,
    pub(crate) fuel_budget: i64,
    pub(crate) stack_limit: usize,
    pub(crate) root_frames: *const RootFrame,
    /// The start of `global_words`.
    pub(crate) globals: *mut u64,
    pub(crate) globals_started: u32,
    pub(crate) turns: Turns,
    pub(crate) heap: Heap,
    pub(crate) interpreter: interpreter::Stack,
    pub(crate) world: world::Tables,
    /// References that Rust code holds across an allocation or a call. They are let go when the enclosing
    /// [`holding`](Self::holding) or primitive ends.
    pub(crate) held: Vec<Ref>,
    pub(crate) unwinding: Option<Box<Unwinding>>,
    /// How many calls from the world are under way, one inside another.
    nesting: u32,
    /// How many faults of fuel, memory or depth there have been, wrapping.
    pub(crate) overruns: u32,
    pub(crate) ledger: Ledger,
    pub(crate) mods: Mods,
    pub(crate) output: Box<dyn Output>,
    /// Absent if every fault is reported.
    repeats: Option<Repeats>,
    /// The stack on which scripts run, except while they do.
    pub(crate) stack: Option<NativeStack>,
    pub(crate) scratch: Scratch,
    /// A buffer for primitives that build text, kept for its capacity.
    pub(crate) spare_text: String,
    /// While the defaults of a load run, faults go here in place of the output, and refuse the load.
    pub(crate) withheld_faults: Option<Vec<Fault>>,
    pub(crate) spare_buffer: Arc<SpareBuffer>,
    /// Lives as long as `backend`, and no longer: it must not leave the machine's own methods.
    pub(crate) program: &'static Program,
    backend: &'static dyn Backend,
    machine_code: &'static [OnceLock<MachineCode>],
    _global_words: Vec<u64>,
    _owned_backend: Arc<dyn Backend>,
}

// SAFETY: the raw pointers lead into the machine's own heap and tables, which move with it, and into the program,
// which is `Sync`. Those into the native stack are null whenever no script is running.
unsafe impl Send for Machine {}

impl Machine {
    pub(crate) fn new(owned_backend: Arc<dyn Backend>, settings: &Settings, output: Box<dyn Output>) -> Self {
        let owned_backend = Warden::around(owned_backend);
        let owned_backend = if settings.profile { Arc::new(Profiler(owned_backend)) } else { owned_backend };
        // SAFETY: the machine owns the `Arc` and drops it last, and hands out neither reference.
        let backend: &'static dyn Backend = unsafe { &*Arc::as_ptr(&owned_backend) };
        let program = backend.program();
        let mut global_words = vec![0; program.global_words()];
        let fuel_budget = settings.fuel.map_or(i64::MAX, |fuel| i64::try_from(fuel).unwrap_or(i64::MAX));
        Self {
            fuel: fuel_budget,
            fuel_budget,
            stack_limit: 0,
            root_frames: std::ptr::null(),
            globals: global_words.as_mut_ptr(),
            globals_started: 0,
            turns: Turns::NONE,
            heap: Heap::new(program, settings),
            interpreter: interpreter::Stack::default(),
            world: world::Tables::new(program, settings),
            held: Vec::new(),
            unwinding: None,
            nesting: 0,
            overruns: 0,
            ledger: Ledger::default(),
            mods: Mods::new(program, settings),
            output,
            repeats: (!settings.report_every_fault).then(Repeats::default),
            stack: None,
            scratch: Scratch::new(settings),
            spare_text: String::new(),
            withheld_faults: None,
            spare_buffer: Arc::default(),
            program,
            backend,
            machine_code: backend.machine_code(),
            _global_words: global_words,
            _owned_backend: owned_backend,
        }
    }

    /// Runs `work` on the scripts' stack, unless a script is running and so it is on that already.
    #[inline]
    pub(crate) fn enter<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let Some(mut stack) = self.stack.take() else { return self.reenter(work) };
        self.mods.refill();
        self.heap.forget_shortage();
        let result = stack.run(|limit| {
            self.stack_limit = limit;
            work(self)
        });
        self.stack = Some(stack);
        result
    }

    /// A host function may have moved to another stack, such as another world's. Nothing tells how much room that has, so
    /// every call of a script from there is refused.
    #[inline]
    fn reenter<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let limit = self.stack_limit;
        if !NativeStack::is_current(limit) {
            self.stack_limit = stack::FOREIGN;
        }
        let result = work(self);
        self.stack_limit = limit;
        result
    }

    /// Calls a script function as part of the current one: a fault in it is the caller's fault too.
    ///
    /// While a fault is unwinding, nothing runs. That is how the world finishes its bookkeeping after a fault of depth,
    /// fuel or memory without running any more hooks.
    ///
    /// # Safety
    /// `arguments` are the words of the function's parameters, and `results` has room for its results.
    #[inline(always)]
    pub(crate) unsafe fn call(&mut self, function: FunctionId, arguments: &[u64], results: &mut [u64]) -> Outcome {
        if self.unwinding.is_some() {
            return Err(Stop(()));
        }
        if stack::position() < self.stack_limit {
            return Err(self.trap(Trap::TooDeep));
        }
        let (backend, arguments, results) = (self.backend, arguments.as_ptr(), results.as_mut_ptr());
        // SAFETY: the caller vouches for the words, and this is the back end that the machine was made for.
        unsafe {
            match self.machine_code.get(function.index()).and_then(OnceLock::get) {
                Some(code) => code.call(self, arguments, results),
                None => backend.call(self, function, arguments, results),
            }
        }
    }

    /// Whether the back end shows any machine code. One that is wrapped, for mods or a profile, has to see each call.
    #[inline(always)]
    pub(crate) fn has_direct_code(&self) -> bool {
        !self.machine_code.is_empty()
    }

    /// For a running script, the address of a function's machine code, if [`call`](Self::call) would only call that.
    #[inline(always)]
    pub(crate) fn direct_code(&self, function: FunctionId) -> Option<usize> {
        debug_assert!(self.nesting > 0 && self.unwinding.is_none());
        let code = self.machine_code.get(function.index())?.get()?;
        (stack::position() >= self.stack_limit).then_some(code.address)
    }

    /// Runs `work` as a call from the world. The outermost one gets fresh fuel, and is where every fault ends.
    #[inline(always)]
    pub(crate) fn as_world<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        if self.nesting == 0 {
            self.fuel = self.fuel_budget;
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        if self.unwinding.is_some() {
            self.contain_fault().unwrap_or_default();
        }
        result
    }

    /// Reports the fault that has ended a call from the world, unless it ends the script that set that off too.
    #[cold]
    pub fn contain_fault(&mut self) -> Outcome {
        if self.nesting > 0 && self.unwinding.as_ref().is_some_and(|fault| fault.ends_callers()) {
            return Err(Stop(()));
        }
        self.report_fault();
        Ok(())
    }

    fn report_fault(&mut self) {
        let Some(fault) = self.unwinding.take() else { return };
        if let Some(withheld) = &mut self.withheld_faults {
            return withheld.extend(withheld.is_empty().then(|| fault.into_fault(self.program.unit())));
        }
        if let Some(occurrences) = self.repeats.as_mut().map_or(Some(1), |repeats| repeats.admit(&fault)) {
            let fault = Fault { occurrences, ..fault.into_fault(self.program.unit()) };
            // An output that panics on a fault has nowhere left to hear of that, and must not unwind through scripts.
            without_panic(|| self.output.fault(fault)).unwrap_or_default();
        }
    }

    /// Gives the unwinding fault to the host, whose call it ends. One that ends scripts further out goes on unwinding.
    #[cold]
    pub(crate) fn claim_fault(&mut self) -> Option<Fault> {
        let goes_on = self.nesting > 1 && self.unwinding.as_ref()?.ends_callers();
        Some(if goes_on { self.unwinding.clone() } else { self.unwinding.take() }?.into_fault(self.program.unit()))
    }

    /// Records a fault, unless an earlier one is still unwinding.
    #[cold]
    pub(crate) fn raise(&mut self, kind: FaultKind, message: String) -> Stop {
        self.overruns = self.overruns.wrapping_add(u32::from(kind != FaultKind::Script));
        self.unwinding.get_or_insert_with(|| Box::new(Unwinding::new(kind, message)));
        Stop(())
    }

    /// Records a mistake of the running script.
    #[cold]
    pub(crate) fn fault(&mut self, message: impl Into<String>) -> Stop {
        self.raise(FaultKind::Script, message.into())
    }

    /// Pays for work that a primitive is about to do. One unit is about one instruction.
    #[inline]
    pub(crate) fn spend(&mut self, amount: usize) -> Outcome {
        match i64::try_from(amount) {
            Ok(amount) if amount <= self.fuel => self.fuel -= amount,
            // Without a budget there is no fuel to run out of: so much work will meet the limit of memory.
            _ if self.fuel_budget == i64::MAX => self.fuel = i64::MAX,
            _ => return Err(self.trap(Trap::OutOfFuel)),
        }
        Ok(())
    }

    /// Runs `work`, then lets go of whatever it added to `held`.
    #[inline]
    pub(crate) fn holding<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.held.len();
        let result = work(self);
        self.held.truncate(before);
        result
    }
}
