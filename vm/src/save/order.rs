//! The order in which the defaults of new fields and globals run, so that each finds the values that it reads.

use gambol_bytecode::{FunctionId, GlobalId, Instr};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::link::Program;

/// When a default runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    /// That of a field which reads neither fields nor globals, such as `[]`.
    First,
    /// That of a field which reads no new global.
    BeforeGlobals,
    Global,
    AfterGlobals,
}

pub(super) struct Order<'p> {
    program: &'p Program,
    /// The functions that start the new globals.
    starts: FxHashSet<FunctionId>,
    turns: FxHashMap<FunctionId, Turn>,
}

impl<'p> Order<'p> {
    pub fn new(program: &'p Program, starts: FxHashSet<FunctionId>) -> Self {
        Self { program, starts, turns: FxHashMap::default() }
    }

    /// The earliest turn of a field's default, going by the globals that it reads.
    pub fn earliest(&mut self, default: FunctionId) -> Turn {
        let (program, starts) = (self.program, &self.starts);
        *self.turns.entry(default).or_insert_with(|| {
            let is_new = |global: GlobalId| starts.contains(&program.unit().globals[global].start);
            let turn = |global| if is_new(global) { Turn::AfterGlobals } else { Turn::BeforeGlobals };
            globals_read(program, default).into_iter().map(turn).max().unwrap_or(Turn::First)
        })
    }
}

/// The globals that `function` reads, itself or through what it calls.
fn globals_read(program: &Program, function: FunctionId) -> Vec<GlobalId> {
    let (mut pending, mut seen, mut globals) = (vec![function], FxHashSet::default(), Vec::new());
    while let Some(function) = pending.pop() {
        if !seen.insert(function) {
            continue;
        }
        for step in program.unit().functions[function].steps() {
            match step.instr {
                Instr::GetGlobal { global, .. } => globals.push(global),
                Instr::Call { function, .. } => pending.push(function),
                Instr::CallMethod { method, .. } => {
                    pending.extend(program.implementations(method).iter().map(|&(_, function)| function));
                }
                _ => {}
            }
        }
    }
    globals
}
