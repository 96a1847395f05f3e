//! Drives Cranelift: chooses its settings, has it compile one function, and links the result into code memory.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self, ExternalName};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedMachReloc, FinalizedRelocTarget};
use gambol_bytecode::{Function, FunctionId, Instr};
use gambol_vm::abi::Entry;
use rustc_hash::FxHashMap;

use crate::backend::Shared;
use crate::convention::{Callee, Cell};
use crate::glue;
use crate::limits;
use crate::memory::CodeMemory;
use crate::runtime::Records;
use crate::translate::{Surroundings, translate};

/// Why some machine code could not be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CompileError {
    UnsupportedProcessor,
    /// It passes one of the [`limits`], which counts this.
    TooLarge(&'static str, usize),
    NoCodeMemory(String),
    Cranelift(String),
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnsupportedProcessor => f.write_str("it needs a 64-bit ARM processor, or an x86-64 with SSE4.2"),
            Self::TooLarge(what, most) => {
                write!(f, "it needs more than {most} {what}; split it into smaller functions")
            }
            Self::NoCodeMemory(error) => write!(f, "the system gives no memory for code ({error})"),
            Self::Cranelift(error) => write!(f, "Cranelift failed ({error})"),
        }
    }
}

fn cranelift_error(error: impl fmt::Debug) -> CompileError {
    CompileError::Cranelift(format!("{error:?}"))
}

/// Without SSE4, Cranelift would call the platform's library to round.
pub(crate) fn is_supported() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::arch::is_x86_feature_detected!("sse4.2");
    #[cfg(not(target_arch = "x86_64"))]
    return cfg!(all(target_arch = "aarch64", target_endian = "little"));
}

/// How much is done inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    Full,
    /// Slow paths are always taken, which saves the blocks that would avoid them.
    Quick,
}

impl Effort {
    /// The time to allocate registers grows with the blocks of a function times the values that live across them.
    fn for_function(function: &Function) -> Self {
        let (mut steps, mut calls) = (0, 0);
        for block in function.blocks.values() {
            steps += block.steps.len() + block.exit.targets().count();
            let mut follows_constant = false;
            for step in &block.steps {
                calls += match step.instr {
                    Instr::Call { .. } | Instr::CallMethod { .. } | Instr::CallImport { .. } => 1,
                    Instr::New { .. } | Instr::NewCollection { .. } => 1,
                    // The elements of a long literal are data.
                    Instr::Push { .. } => usize::from(!follows_constant),
                    _ => 0,
                };
                follows_constant = matches!(step.instr, Instr::Const { .. });
            }
        }
        if steps <= limits::FULL_EFFORT_STEPS && calls <= limits::FULL_EFFORT_CALLS { Self::Full } else { Self::Quick }
    }
}

fn isa() -> Result<OwnedTargetIsa, CompileError> {
    let mut flags = settings::builder();
    for (name, value) in [
        // The bytecode is optimised already. Cranelift's own pass would place all arithmetic anew, and measurably worse.
        ("opt_level", "none"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_pinned_reg", "true"),
        ("enable_multi_ret_implicit_sret", "true"),
        // Windows commits a stack as its pages are touched, in order.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).map_err(cranelift_error)?;
    }
    let builder = cranelift_native::builder().map_err(|_| CompileError::UnsupportedProcessor)?;
    builder.finish(settings::Flags::new(flags)).map_err(cranelift_error)
}

/// Makes and owns the machine code of one program.
pub(crate) struct Compiler {
    generator: Generator,
    records: Records,
    slow_path_glue: usize,
    /// By the cells of the parameters and of the results.
    entries: FxHashMap<[Vec<Cell>; 2], Entry>,
    /// So that a function that is called in every frame is not tried in every frame.
    refused: FxHashMap<FunctionId, CompileError>,
}

impl Compiler {
    pub fn new() -> Result<Self, CompileError> {
        if !is_supported() {
            return Err(CompileError::UnsupportedProcessor);
        }
        let mut generator = Generator { isa: isa()?, context: Context::new(), memory: CodeMemory::default() };
        let slow_path_glue = generator.generate_glue(glue::slow_path)?;
        let (entries, refused) = Default::default();
        Ok(Self { generator, records: Records::default(), slow_path_glue, entries, refused })
    }

    /// Compiles a function, and gives the address of its code.
    pub fn function(&mut self, shared: &Shared, id: FunctionId) -> Result<usize, CompileError> {
        if let Some(error) = self.refused.get(&id) {
            return Err(error.clone());
        }
        let effort = Effort::for_function(&shared.program.unit().functions[id]);
        let (records, slow_path_glue) = (&mut self.records, self.slow_path_glue);
        let code = self.generator.generate(|target, memory| {
            translate(id, Surroundings { shared, memory, records, slow_path_glue, effort }, target)
        });
        code.inspect_err(|error| _ = self.refused.insert(id, error.clone()))
    }

    /// The code by which Rust calls functions with the signature of `function`.
    pub fn entry(&mut self, function: &Function) -> Result<Entry, CompileError> {
        let signature = [function.parameters(), &function.results].map(|cells| Cell::all(cells).collect::<Vec<_>>());
        if let Some(&entry) = self.entries.get(&signature) {
            return Ok(entry);
        }
        let code = self.generator.generate_glue(|target| glue::entry(target, &signature[0], &signature[1]))?;
        // SAFETY: `glue::entry` builds a function of this type, and the code lives as long as the compiler.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(std::ptr::with_exposed_provenance(code)) };
        self.entries.insert(signature, entry);
        Ok(entry)
    }
}

/// Turns Cranelift's IR into code that can run.
struct Generator {
    isa: OwnedTargetIsa,
    context: Context,
    memory: CodeMemory,
}

impl Generator {
    fn generate_glue(&mut self, build: impl Fn(&mut ir::Function)) -> Result<usize, CompileError> {
        self.generate(|target, _| {
            build(target);
            Ok(())
        })
    }

    /// Compiles what `build` builds, and gives its address. A panic becomes an error, since script frames cannot unwind.
    fn generate(
        &mut self,
        mut build: impl FnMut(&mut ir::Function, &CodeMemory) -> Result<(), CompileError>,
    ) -> Result<usize, CompileError> {
        let attempts = AssertUnwindSafe(|| {
            loop {
                self.context.clear();
                build(&mut self.context.func, &self.memory)?;
                if let Some(code) = self.compile_and_link()? {
                    return Ok(code);
                }
            }
        });
        let code = catch_unwind(attempts).unwrap_or_else(|_| Err(CompileError::Cranelift("a panic".into())));
        // A context keeps the memory of the largest function that it has seen.
        if code.is_err() || self.context.func.dfg.num_insts() > limits::FULL_EFFORT_STEPS {
            self.context = Context::new();
        }
        code
    }

    /// Gives `None` if the code needed a new region, from which its direct calls do not reach. Built again, it has none.
    fn compile_and_link(&mut self) -> Result<Option<usize>, CompileError> {
        self.context.compile(&*self.isa, &mut ControlPlane::default()).map_err(|error| cranelift_error(error.inner))?;
        let compiled = self.context.take_compiled_code().ok_or_else(|| cranelift_error("no code"))?;
        if compiled.buffer.frame_layout().is_some_and(|frame| frame.frame_to_fp_offset as usize > limits::FRAME_BYTES) {
            return Err(CompileError::TooLarge("bytes of stack", limits::FRAME_BYTES));
        }
        let no_memory = |error: std::io::Error| CompileError::NoCodeMemory(error.to_string());
        let mut code = compiled.code_buffer().to_vec();
        let address = self.memory.make_room(code.len()).map_err(no_memory)?;
        for call in compiled.buffer.relocs() {
            let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = call.target else {
                return Err(cranelift_error(call));
            };
            let target = match Callee::from_name(&self.context.func.params.user_named_funcs()[name]) {
                Callee::Itself => address,
                Callee::Near(target) if self.memory.is_near(target) => target,
                Callee::Near(_) => return Ok(None),
            };
            link_call(&mut code, call, target.wrapping_sub(address) as i64)?;
        }
        self.memory.append(&code).map_err(no_memory)?;
        Ok(Some(address))
    }
}

/// Points a direct call at `target`, which counts from the start of `code`.
fn link_call(code: &mut [u8], call: &FinalizedMachReloc, target: i64) -> Result<(), CompileError> {
    const ARM_REACH: i64 = 1 << 27;
    const ARM_OFFSET_MASK: u32 = (1 << 26) - 1;

    let distance = target + call.addend - i64::from(call.offset);
    let field = code[call.offset as usize..].first_chunk_mut().ok_or_else(|| cranelift_error(call))?;
    *field = match call.kind {
        Reloc::X86CallPCRel4 => i32::try_from(distance).map_err(cranelift_error)?.to_le_bytes(),
        Reloc::Arm64Call if distance.abs() < ARM_REACH => {
            (u32::from_le_bytes(*field) | (distance >> 2) as u32 & ARM_OFFSET_MASK).to_le_bytes()
        }
        _ => return Err(cranelift_error(call)),
    };
    Ok(())
}
