//! Fusing instructions and sharing slots must change nothing: no result, no store, and not which fault comes first.

use std::any::TypeId;
use std::fmt::Write;

use super::Rig;
use crate::interpreter::instructions::{Form, Kind, opcodes};

/// A few registers of each type, named by its letter, so that steps often overwrite what others are about to read.
const POOL: usize = 4;

/// The steps from which programs are drawn. `%i` is a register of type `i`, `>i` one that is written, and `#` a digit.
const STEPS: &[&str] = &[
    ">i = Const(#)",
    ">i = Move %i",
    "own: int = Const(#)\n >i = ShiftLeft %i, own",
    "own: int = Const(#)\n >i = ShiftRight own, %i",
    ">i = AddInt %i, %i",
    ">i = SubInt %i, %i",
    ">i = MulInt %i, %i",
    ">i = AndInt %i, %i",
    ">i = RemInt %i, %i",
    ">i = AbsInt %i",
    ">i = FloatToInt %f",
    ">f = Const(#.5)",
    ">f = IntToFloat %i",
    ">f = AddFloat %f, %f",
    ">f = SubFloat %f, %f",
    ">f = MulFloat %f, %f",
    ">b = LessInt %i, %i",
    ">b = LessOrEqualInt %i, %i",
    ">b = NotEqualInt %i, %i",
    ">b = LessFloat %f, %f",
    ">b = Not %b",
    ">b = IsPresent %n",
    ">i = GetField(count) %o",
    ">f = GetField(size) %o",
    ">n = GetField(next) %o",
    ">n = Move %o",
    ">o = Unwrap %n",
    ">o = New(Thing) %i, %f, %n",
    "SetField(count) %o, %i",
    "SetField(size) %o, %f",
    "SetField(next) %o, %o",
    ">i = GetGlobal(total, 0)",
    "SetGlobal(total, 0) %i",
    ">i = Length list",
    ">i = GetElement(0) list, %i",
    "SetElement(0) list, %i, %i",
    "Push list, %i",
    ">i = Call(bump) %o, %i",
];

const PRELUDE: &str = "
    class Thing
        var count: int
        var size: float
        var next: Thing?
    fn zero() -> int
        zero: int = Const(0)
        Return zero
    global var total: int = zero
    fn total() -> int
        total: int = GetGlobal(total, 0)
        Return total
    fn bump(thing: Thing, by: int) -> int
        old: int = GetField(count) thing
        SetField(count) thing, by
        Return old
    fn f(seed: int) -> int, int, int, int, bool
        Spend(1)
        real: float = IntToFloat seed
        nothing: Thing? = Const(zero)
        last: Thing = New(Thing) seed, real, nothing
        SetField(next) last, last
        list: List<int> = NewCollection
        laps: int = Const(3)
";

struct Author {
    state: u64,
    /// For each letter, the register that was written last.
    newest: [usize; 128],
}

impl Author {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % limit
    }

    /// Fills in a step's blanks. Reads favour the newest value, which makes trees.
    fn fill(&mut self, template: &str) -> String {
        let (mut text, mut written, mut letters) = (String::new(), None, template.chars());
        while let Some(mark) = letters.next() {
            match mark {
                '#' => write!(text, "{}", self.below(10)).unwrap(),
                '>' | '%' => {
                    let ty = letters.next().unwrap();
                    let is_newest = mark == '%' && self.below(2) == 0;
                    let number = if is_newest { self.newest[ty as usize] } else { self.below(POOL) };
                    written = written.or((mark == '>').then_some((ty, number)));
                    write!(text, "{ty}{number}").unwrap();
                }
                _ => text.push(mark),
            }
        }
        written.into_iter().for_each(|(ty, number)| self.newest[ty as usize] = number);
        text
    }

    /// A loop of blocks, each of which may skip the next. With `apart`, each step is a block of its own, in which
    /// nothing can be fused, and every register stays live to the end, so that none shares a slot.
    fn program(seed: u64, apart: bool) -> String {
        let mut author = Self { state: seed, newest: [0; 128] };
        let mut text = String::from(PRELUDE);
        for n in 0..POOL {
            writeln!(text, "i{n}: int = Const({n})\n f{n}: float = Move real\n b{n}: bool = Const(true)").unwrap();
            writeln!(text, "n{n}: Thing? = Move last\n o{n}: Thing = New(Thing) seed, real, last").unwrap();
            text += &format!("Push list, i{n}\n Push list, seed\n").repeat(4);
        }
        text += "Jump block0\n";
        for block in 0..4 {
            writeln!(text, "block{block}:\n Spend(1)").unwrap();
            for step in 0..12 {
                let template = STEPS[author.below(STEPS.len())];
                writeln!(text, "{} @{}", author.fill(template), 100 * block + step).unwrap();
                if apart {
                    writeln!(text, "Jump after{block}_{step}\nafter{block}_{step}:").unwrap();
                }
            }
            writeln!(text, "Branch {}, block{}, block{}", author.fill("%b"), block + 1, 4.min(block + 2)).unwrap();
        }
        text += "block4:\n one: int = Const(1)\n laps = SubInt laps, one\n again: bool = LessOrEqualInt one, laps\n";
        text += "Branch again, block0, end\nend:\n";
        for n in (0..POOL).filter(|_| apart) {
            writeln!(text, "kept: Thing = New(Thing) i{n}, f{n}, n{n}\n kept = New(Thing) i{n}, f{n}, o{n}").unwrap();
        }
        text + "count: int = GetField(count) o0\n whole: int = FloatToInt f0\n first: int = GetElement(0) list, one
            Return i0, count, whole, first, b0"
    }
}

#[test]
fn random_programs_do_the_same_with_their_steps_together_and_apart() {
    let mut finished = 0;
    for seed in 0..1000 {
        let [together, apart] = [false, true].map(|apart| {
            let mut rig = Rig::new(&Author::program(seed, apart));
            rig.machine.globals_started = 1;
            (rig.call("f", &[seed as i64 % 5]), rig.call("total", &[]))
        });
        assert_eq!(together, apart, "{}", Author::program(seed, false));
        finished += usize::from(together.0.is_ok());
    }
    assert!((100..900).contains(&finished), "too few programs finish, or too few fault: {finished}");
}

/// A run with a target takes any jump to have come from its last part, and to lead to that part's one label.
#[test]
fn runs_are_made_of_listed_trees_and_reach_a_target_only_from_their_end() {
    let kind_of = |id: &TypeId| match opcodes().find(|opcode| opcode.id == *id).map(|opcode| opcode.form) {
        Some(Form::Tree(tree)) => tree.kind,
        _ => panic!("a part of a run is not a tree of the table"),
    };
    let jumps = |kind: &Kind| matches!(kind, Kind::Jump | Kind::Branch { .. });
    let leaves = |kind: &Kind| {
        matches!(kind, Kind::Switch | Kind::Call | Kind::CallMethod | Kind::ReturnWord | Kind::Return { .. })
    };
    for (position, opcode) in opcodes().enumerate() {
        assert!(opcodes().take(position).all(|earlier| earlier.id != opcode.id), "entry {position} is repeated");
        let Form::Run { parts, target } = opcode.form else { continue };
        let kinds: Vec<_> = parts.iter().chain(&target).map(kind_of).collect();
        if let ([earlier @ .., last, _], Some(_)) = (&kinds[..], target) {
            assert!(jumps(last) && !earlier.iter().any(|kind| jumps(kind) || leaves(kind)), "{kinds:?}");
        }
    }
}
