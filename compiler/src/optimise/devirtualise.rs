//! Turns a method call that can reach only one function into a call of that function.

use gambol_bytecode::{Function, FunctionId, Instr, Referent, Scalar, Step, Table};
use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::program::Program;

/// Works on a graph in single-assignment form. Only the signatures of `functions` are looked at.
pub fn devirtualise(graph: &mut Graph, program: &Program, functions: &Table<FunctionId, Function>) {
    if !graph.instructions().any(|instr| matches!(instr, Instr::CallMethod { .. })) {
        return;
    }
    let unit = program.unit;
    let mut exact_classes = FxHashMap::default();
    for node in graph.blocks.values_mut() {
        for mut step in std::mem::take(&mut node.steps) {
            if let Instr::New { dst, class, .. } = step.instr {
                exact_classes.insert(dst, class);
            }
            if let Instr::CallMethod { results, method, arguments } = &mut step.instr
                && let receiver = graph.values.types[arguments[0]]
                && let Some(Referent::Object(class)) = receiver.referent()
                && let Some(function) = match exact_classes.get(&arguments[0]) {
                    Some(&exact) => unit.classes[exact].implementation(*method),
                    None => program.sole_target(class, *method),
                }
            {
                let wanted = functions[function].parameters()[0];
                if !unit.is_assignable(receiver, wanted)
                    && let Some(Referent::Object(class)) = wanted.referent()
                {
                    // It cannot fail, but the verifier knows only the type of the register.
                    let dst = graph.values.add(Scalar::object(class));
                    node.steps.push(Step { instr: Instr::Cast { dst, src: arguments[0], class }, site: step.site });
                    arguments[0] = dst;
                }
                step.instr =
                    Instr::Call { results: std::mem::take(results), function, arguments: std::mem::take(arguments) };
            }
            node.steps.push(step);
        }
    }
}
