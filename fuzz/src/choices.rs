//! The random choices from which a case is made, and how they shrink.
//!
//! A generator is an ordinary function that asks [`Choices`] for numbers, and takes 0 to mean the simplest thing. The
//! answers are kept as a tree with the shape of the generator's own calls. Shrinking edits that tree and runs the
//! generator again, so a shrunk program is as well typed as the first, and no generator has shrinking code of its own.

use std::ops::RangeInclusive;
use std::vec;

use proptest::prelude::Rng;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRng, TestRunner};

/// The kind of a node whose children may each be left out.
const LIST: &str = "list";

/// The choices that one call made.
#[derive(Clone, Default)]
struct Node {
    kind: &'static str,
    tag: u64,
    numbers: Vec<u64>,
    children: Vec<Node>,
}

/// A call that is under way: what it has chosen, and what is left for it to replay.
struct Call {
    made: Node,
    numbers: vec::IntoIter<u64>,
    children: vec::IntoIter<Node>,
}

impl Call {
    fn replaying(Node { kind, tag, numbers, children }: Node) -> Self {
        let made = Node { kind, tag, ..Node::default() };
        Self { made, numbers: numbers.into_iter(), children: children.into_iter() }
    }
}

/// Answers a generator's questions, at random or from an earlier run.
pub struct Choices {
    random: Option<TestRng>,
    current: Call,
    callers: Vec<Call>,
}

impl Choices {
    /// Random choices, which are the same for the same `seed`.
    pub fn from_seed(seed: u64) -> Self {
        Self::new(&mut TestRunner::new(seeded(seed)))
    }

    fn new(runner: &mut TestRunner) -> Self {
        Self { random: Some(runner.new_rng()), ..Self::replaying(Node::default()) }
    }

    fn replaying(root: Node) -> Self {
        Self { random: None, current: Call::replaying(root), callers: Vec::new() }
    }

    fn draw(&mut self, fresh: impl FnOnce(u64) -> u64, bound: u64) -> u64 {
        let number = match &mut self.random {
            Some(random) => fresh(random.next_u64()),
            None => self.current.numbers.next().unwrap_or(0),
        } % bound;
        self.current.made.numbers.push(number);
        number
    }

    /// A number below `bound`, which is not 0.
    pub fn below(&mut self, bound: usize) -> usize {
        self.draw(|bits| bits, bound as u64) as usize
    }

    /// Any 64 bits, bar one pattern.
    pub fn bits(&mut self) -> u64 {
        self.draw(|bits| bits, u64::MAX)
    }

    /// True about once in `times`.
    pub fn one_in(&mut self, times: u64) -> bool {
        self.draw(|bits| u64::from(bits % times == 0), 2) == 1
    }

    /// One of `items`, of which the first is the simplest.
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// One of `items`, if there are any.
    pub fn pick_any<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<_> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    /// The position of one of `weights`, each as likely as it is large.
    pub fn weighted(&mut self, weights: impl ExactSizeIterator<Item = u64> + Clone) -> usize {
        let (count, total) = (weights.len() as u64, weights.clone().sum::<u64>());
        let mut sums = weights.scan(0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        self.draw(|bits| sums.position(|sum| bits % total < sum).unwrap_or(0) as u64, count) as usize
    }

    /// A mark for whatever the current call declares, which stays the same as the case shrinks.
    pub fn tag(&self) -> u64 {
        self.current.made.tag
    }

    /// One of `items`, by rendezvous hashing of their tags, so that the pick survives the removal of any other.
    pub fn pick_tagged<T>(&mut self, items: impl IntoIterator<Item = (u64, T)>) -> Option<T> {
        let salt = self.bits();
        items.into_iter().max_by_key(|(tag, _)| mix(*tag, salt)).map(|(_, item)| item)
    }

    /// What `make` makes, and then what it makes once an edit has simplified some of the same choices.
    pub fn with_variation<T>(&mut self, make: fn(&mut Self) -> T) -> [T; 2] {
        let original = self.part("original", make);
        let mut varied = self.current.made.children.last().cloned().unwrap_or_default();
        let mut position = self.below(varied.size());
        let edit = self.below(4);
        if let Some(node) = varied.nth(&mut position) {
            _ = node.apply_edit(edit, true) || node.apply_edit(0, true);
        }
        [original, make(&mut Self::replaying(varied))]
    }

    fn enter(&mut self, kind: &'static str) {
        let mut node = self.current.children.next().unwrap_or_default();
        node.kind = kind;
        if let Some(random) = &mut self.random {
            node.tag = random.next_u64();
        }
        self.callers.push(std::mem::replace(&mut self.current, Call::replaying(node)));
    }

    fn leave(&mut self) {
        let ended = std::mem::replace(&mut self.current, self.callers.pop().expect("a call is under way"));
        self.current.made.children.push(ended.made);
    }
}

/// The configuration of a runner whose cases follow from `seed`.
pub fn seeded(seed: u64) -> Config {
    Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() }
}

/// Makes a new tag out of two.
pub fn mix(tag: u64, other: u64) -> u64 {
    let spread = (tag.rotate_left(23) ^ other).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (spread ^ (spread >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

/// Whatever holds [`Choices`]. These methods give the tree its shape.
pub trait Chooser: Sized {
    fn choices(&mut self) -> &mut Choices;

    /// Makes a part that shrinks apart from its neighbours, and may be replaced by one of the same `kind` inside it.
    fn part<T>(&mut self, kind: &'static str, make: impl FnOnce(&mut Self) -> T) -> T {
        self.choices().enter(kind);
        let made = make(self);
        self.choices().leave();
        made
    }

    /// Makes some parts, any of which shrinking may remove.
    fn many<T>(
        &mut self,
        kind: &'static str,
        counts: RangeInclusive<usize>,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        self.part(LIST, |chooser| {
            let (choices, (least, most)) = (chooser.choices(), counts.into_inner());
            let count = match &mut choices.random {
                Some(random) => least + random.next_u32() as usize % (most - least + 1),
                None => choices.current.children.len().clamp(least, most),
            };
            (0..count).map(|_| chooser.part(kind, &mut make)).collect()
        })
    }
}

impl Chooser for Choices {
    fn choices(&mut self) -> &mut Choices {
        self
    }
}

/// The proptest strategy whose values are the files that a generator writes.
#[derive(Clone, Copy, Debug)]
pub struct Cases(pub fn(&mut Choices) -> Vec<u8>);

impl Cases {
    fn make(self, mut choices: Choices) -> Case {
        let file = self.0(&mut choices);
        Case { choices: choices.current.made, file }
    }
}

impl Strategy for Cases {
    type Tree = Shrinker;
    type Value = Vec<u8>;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let best = self.make(Choices::new(runner));
        Ok(Shrinker { cases: *self, best, trial: None, node: 0, edit: 0, thorough: false, progressed: false })
    }
}

struct Case {
    choices: Node,
    file: Vec<u8>,
}

/// Tries each edit at each node, from the root down, for as long as a round finds a shorter file that still fails.
pub struct Shrinker {
    cases: Cases,
    best: Case,
    trial: Option<Case>,
    /// The next node to edit, counted in preorder, and its next edit.
    node: usize,
    edit: usize,
    /// The first round only removes things, which is where the large gains are.
    thorough: bool,
    progressed: bool,
}

impl Shrinker {
    fn next_trial(&mut self) -> bool {
        self.trial = None;
        loop {
            let mut root = self.best.choices.clone();
            let Some(node) = root.nth(&mut self.node.clone()) else {
                if self.thorough && !self.progressed {
                    return false;
                }
                (self.node, self.edit, self.thorough, self.progressed) = (0, 0, true, false);
                continue;
            };
            if !node.apply_edit(self.edit, self.thorough) {
                (self.node, self.edit) = (self.node + 1, 0);
                continue;
            }
            let trial = self.cases.make(Choices::replaying(root));
            if (trial.file.len(), &trial.file) < (self.best.file.len(), &self.best.file) {
                self.trial = Some(trial);
                return true;
            }
            self.edit += 1;
        }
    }
}

impl ValueTree for Shrinker {
    type Value = Vec<u8>;

    fn current(&self) -> Vec<u8> {
        self.trial.as_ref().unwrap_or(&self.best).file.clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(trial) = self.trial.take() {
            (self.best, self.progressed) = (trial, true);
        }
        self.next_trial()
    }

    fn complicate(&mut self) -> bool {
        self.edit += 1;
        self.next_trial()
    }
}

impl Node {
    fn size(&self) -> usize {
        1 + self.children.iter().map(Self::size).sum::<usize>()
    }

    fn nth(&mut self, skip: &mut usize) -> Option<&mut Self> {
        let Some(rest) = skip.checked_sub(1) else { return Some(self) };
        *skip = rest;
        self.children.iter_mut().find_map(|child| child.nth(skip))
    }

    fn nearest_of_kind<'a>(&'a self, kind: &str, found: &mut Vec<&'a Self>) {
        for child in &self.children {
            if child.kind == kind { found.push(child) } else { child.nearest_of_kind(kind, found) }
        }
    }

    /// Makes the edit of this number, and tells whether there is one.
    fn apply_edit(&mut self, edit: usize, thorough: bool) -> bool {
        let Some(edit) = edit.checked_sub(1) else {
            *self = Self { tag: self.tag, ..Self::default() };
            return true;
        };
        if self.kind == LIST {
            return (edit < self.children.len()).then(|| self.children.remove(edit)).is_some();
        }
        let mut inner = Vec::new();
        self.nearest_of_kind(self.kind, &mut inner);
        let Some(edit) = edit.checked_sub(inner.len()) else {
            *self = Self { tag: self.tag, ..inner[edit].clone() };
            return true;
        };
        let number = self.numbers.get_mut(edit / 2).filter(|_| thorough);
        number.map(|number| *number = if edit % 2 == 0 { 0 } else { *number / 2 }).is_some()
    }
}
