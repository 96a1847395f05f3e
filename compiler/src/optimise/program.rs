//! What is known about a unit as a whole.
//!
//! It is taken to be closed: no class is added later. A unit that another may extend needs its method calls left
//! alone, which comes down to [`Program::sole_target`] giving `None` and [`Program::method_writes`] being everything.

use gambol_bytecode::*;
use rustc_hash::FxHashMap;

use super::effects::ImportEffect;
use super::graph::filled;
use super::places::{PlaceMap, Places};

/// Facts that hold in every function of a unit.
pub struct Program<'a> {
    /// The unit, without its functions and sites, which are being rewritten.
    pub unit: &'a Unit,
    pub places: PlaceMap,
    pub import_effects: Table<ImportId, ImportEffect>,
    /// What a call of each function may write, judged by its lowered code.
    pub function_writes: Table<FunctionId, Places>,
    /// What a call of each method may write.
    pub method_writes: Table<MethodId, Places>,
    /// For each function, the first global that may not have started when it runs.
    pub first_unstarted: Table<FunctionId, GlobalId>,
    /// For each type of receiver that has an object, the function that a method is on all of them, if it is one.
    targets: FxHashMap<(ClassId, MethodId), Option<FunctionId>>,
}

impl<'a> Program<'a> {
    /// Analyses `unit`, whose functions are `functions`.
    pub fn of(unit: &'a Unit, functions: &Table<FunctionId, Function>) -> Self {
        let mut program = Self {
            unit,
            places: PlaceMap::of(unit),
            import_effects: unit.imports.values().iter().map(|import| ImportEffect::of(import, &unit.types)).collect(),
            function_writes: filled(functions, Places::NONE),
            method_writes: filled(&unit.methods, Places::NONE),
            first_unstarted: Table::default(),
            targets: targets(unit),
        };
        let calls = Calls::of(unit, functions);
        program.summarise_writes(functions, &calls);
        program.first_unstarted = program.find_unstarted(&calls);
        program
    }

    /// The function that `method` is on every object of `class`.
    pub fn sole_target(&self, class: ClassId, method: MethodId) -> Option<FunctionId> {
        self.targets.get(&(class, method)).copied().flatten()
    }

    /// Finds what each function writes itself, and passes that up to its callers until nothing changes.
    fn summarise_writes(&mut self, functions: &Table<FunctionId, Function>, calls: &Calls) {
        let own_writes = |function: &Function| -> Places {
            let types = &function.registers;
            function.steps().map(|step| self.writes(&step.instr, types, |reg| self.places.length(types[reg]))).collect()
        };
        let mut writes: Vec<_> = functions.values().iter().map(own_writes).collect();
        writes.resize(calls.callees.len(), Places::NONE);
        let mut callers = vec![Vec::new(); writes.len()];
        for (caller, callees) in calls.callees.iter().enumerate() {
            callees.iter().for_each(|&callee| callers[callee].push(caller));
        }
        let mut pending: Vec<_> = (0..functions.len()).collect();
        while let Some(callee) = pending.pop() {
            for &caller in &callers[callee] {
                let joined = writes[caller] | writes[callee];
                if std::mem::replace(&mut writes[caller], joined) != joined {
                    pending.push(caller);
                }
            }
        }
        self.method_writes = writes.split_off(functions.len()).into();
        self.function_writes = writes.into();
    }

    /// A function meets a global that has not started only if the start of that or an earlier one leads to it.
    fn find_unstarted(&self, calls: &Calls) -> Table<FunctionId, GlobalId> {
        let globals = &self.unit.globals;
        let first_to_run_anything =
            globals.iter().find(|(_, global)| self.function_writes[global.start] == Places::ALL);
        let latest = first_to_run_anything.map_or(GlobalId::from_index(globals.len()), |(id, _)| id);
        let mut first_unstarted = vec![latest; calls.callees.len()];
        for (id, global) in globals.iter() {
            let mut pending = vec![global.start.index()];
            while let Some(reached) = pending.pop() {
                if first_unstarted[reached] > id {
                    first_unstarted[reached] = id;
                    pending.extend(&calls.callees[reached]);
                }
            }
        }
        first_unstarted.truncate(self.function_writes.len());
        first_unstarted.into()
    }
}

fn targets(unit: &Unit) -> FxHashMap<(ClassId, MethodId), Option<FunctionId>> {
    let mut targets = FxHashMap::default();
    for (id, class) in unit.classes.iter().filter(|(_, class)| class.kind == ClassKind::Concrete) {
        for receiver in unit.supertypes(id) {
            for &(method, function) in &class.methods {
                let target = targets.entry((receiver, method)).or_insert(Some(function));
                *target = target.filter(|&known| known == function);
            }
        }
    }
    targets
}

/// The call graph. Its nodes are the functions and then the methods, each of which leads to its implementations.
struct Calls {
    callees: Vec<Vec<usize>>,
}

impl Calls {
    fn of(unit: &Unit, functions: &Table<FunctionId, Function>) -> Self {
        let node_of = |method: MethodId| functions.len() + method.index();
        let callee = |step: &Step| match step.instr {
            Instr::Call { function, .. } => Some(function.index()),
            Instr::CallMethod { method, .. } => Some(node_of(method)),
            _ => None,
        };
        let mut callees: Vec<Vec<_>> =
            functions.values().iter().map(|function| function.steps().filter_map(callee).collect()).collect();
        callees.resize(functions.len() + unit.methods.len(), Vec::new());
        for &(method, function) in unit.classes.values().iter().flat_map(|class| &class.methods) {
            callees[node_of(method)].push(function.index());
        }
        Self { callees }
    }
}
