//! Generated functions must end as they do in the interpreter, and leave the same heap. They are dense in what the
//! translator reasons about: loops of any shape, two names for one object, counters, signs and short arms.

use std::fmt::Write;
use std::sync::Arc;

use gambol_vm::{Backend, Collector, Interpreter, Settings};

use super::{Script, program_of, unit_of};
use crate::Jit;

const PROGRAMS: u64 = 150;

const PRELUDE: &str = "
    class Node
        var value: int
        var next: Node?
        var items: List<int>
    fn fresh() -> Node
        n: int = Const(3)
        none: Node? = Const(zero)
        items: List<int> = NewCollection
        Push items, n
        Push items, n
        Push items, n
        node: Node = New(Node) n, none, items
        Return node
    global var root: Node = fresh
    fn disturb(node: Node, n: int)
        SetField(value) node, n
        items: List<int> = GetField(items) node
        Push items, n
        Return
    fn observe() -> int, int, int
        node: Node = GetGlobal(root, 0)
        value: int = GetField(value) node
        items: List<int> = GetField(items) node
        length: int = Length items
        i: int = Const(1)
        i = GetElement(0) items, i
        Return value, length, i
    fn f(i0: int, i1: int, i2: int, i3: int) -> int, int, int, int
        Spend(1)
        count: int = Const(0)
        bound: int = Const(0)
        k: int = Const(0)
        holds: bool = Const(false)
        maybe: Node? = Const(zero)
        n0: Node = GetGlobal(root, 0)
        n1: Node = Move n0
        l0: List<int> = GetField(items) n0
        l1: List<int> = Move l0
        Jump block0
";

/// In each, `I`, `N` and `L` stand for any register of an `int`, a node or a list, and `K` for a small number.
const STEPS: &[&str] = &[
    "I = Const(K)",
    "I = Move I",
    "I = AddInt I, I",
    "I = SubInt I, I",
    "I = AndInt I, I",
    "k = Const(1)\n I = AddInt I, k",
    "k = Const(4)\n I = RemInt I, k",
    "k = Const(2)\n I = DivInt I, k",
    "I = GetField(value) N",
    "SetField(value) N, I",
    "L = GetField(items) N",
    "SetField(items) N, L",
    "SetField(next) N, N\n SetField(next) N, N",
    "SetField(next) n0, N\n maybe = GetField(next) n0\n N = Unwrap maybe",
    "maybe = GetField(next) N\n N = New(Node) I, maybe, L",
    "N = GetGlobal(root, 0)",
    "SetGlobal(root, 0) N",
    "N = Call(fresh)",
    "Call(disturb) N, I",
    "I = Length L",
    "Push L, I",
    "k = Const(1)\n I = GetElement(0) L, k",
    "k = Const(1)\n SetElement(0) L, k, I",
    "I = GetElement(0) L, count",
    "SetElement(0) L, count, I",
];

struct Generator {
    state: u64,
    text: String,
    line: u32,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    /// Adds steps from a pattern, each with a site of its own.
    fn add(&mut self, pattern: &str) {
        for step in pattern.lines() {
            for word in step.split([' ', ',']) {
                let word = match word {
                    "I" => format!("i{}", self.below(4)),
                    "N" => format!("n{}", self.below(2)),
                    "L" => format!("l{}", self.below(2)),
                    "Const(K)" => format!("Const({})", self.below(7) as i64 - 2),
                    _ => word.into(),
                };
                write!(self.text, "{word} ").unwrap();
            }
            self.line += 1;
            writeln!(self.text, "@{}", self.line).unwrap();
        }
    }

    fn add_any(&mut self, most: usize) {
        for _ in 0..self.below(most + 1) {
            let pattern = STEPS[self.below(STEPS.len())];
            self.add(pattern);
        }
    }

    fn add_counted_loop(&mut self, name: usize) {
        let start = ["count = Const(0)", "count = Const(K)", "count = Move I"][self.below(3)];
        self.add(&format!("{start}\n bound = Length L\n holds = LessInt count, bound"));
        writeln!(self.text, "Branch holds, loop{name}, after{name}\n loop{name}:").unwrap();
        self.add("Spend(1)\n I = GetElement(0) L, count");
        self.add_any(3);
        self.add("k = Const(1)\n count = AddInt count, k\n holds = LessInt count, bound");
        writeln!(self.text, "Branch holds, loop{name}, after{name}\n after{name}:").unwrap();
        self.add("count = Const(2)");
    }

    fn add_test(&mut self) {
        let operation = ["LessInt", "LessOrEqualInt", "NotEqualInt"][self.below(3)];
        let operands = ["I, I", "k, I", "I, k"][self.below(3)];
        self.add(&format!("k = Const(K)\n holds = {operation} {operands}"));
    }

    fn add_short_arm(&mut self, name: usize) {
        self.add_test();
        writeln!(self.text, "Branch holds, arm{name}, after{name}\n arm{name}:").unwrap();
        self.add_any(2);
        writeln!(self.text, "Jump after{name}\n after{name}:").unwrap();
    }

    fn program(seed: u64) -> String {
        let mut generator = Self { state: seed, text: PRELUDE.into(), line: 0 };
        let blocks = 2 + generator.below(5);
        for block in 0..blocks {
            writeln!(generator.text, "block{block}:").unwrap();
            generator.add("Spend(1)");
            generator.add_any(4);
            if generator.below(3) == 0 {
                generator.add_counted_loop(block);
            } else {
                generator.add_short_arm(block);
            }
            generator.add_any(3);
            generator.add_test();
            let target = generator.below(blocks + 1);
            writeln!(generator.text, "Branch holds, block{target}, block{}", block + 1).unwrap();
        }
        format!("{}block{blocks}:\n Return i0, i1, i2, i3", generator.text)
    }
}

#[test]
fn generated_functions_agree_with_the_interpreter() {
    for seed in 0..PROGRAMS {
        let text = Generator::program(seed);
        let program = program_of(unit_of(&text), true);
        let mut settings = Settings::default();
        settings.fuel = Some(60);
        settings.collector = if seed % 2 == 0 { Collector::AtEveryAllocation } else { Collector::Interleaved };
        let backends: [Arc<dyn Backend>; 2] =
            [Arc::new(Jit::new(program.clone()).unwrap()), Arc::new(Interpreter::new(program))];
        let [compiled, interpreted] = backends.map(|backend| {
            let mut script = Script::on(backend, &settings);
            let inputs = [[0, 1, 2, 3], [5, -3, 0, 1], [-7, 2, i64::MAX, i64::MIN]];
            inputs.map(|input| (script.call("f", &input.map(|int| int as u64)), script.call("observe", &[])))
        });
        assert_eq!(compiled, interpreted, "{text}");
    }
}
