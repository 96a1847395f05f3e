//! Known mistakes, planted anywhere in a program that is otherwise well typed.

use super::Generator;
use crate::language::tree::Expr;
use crate::language::types::{Head, Type};

/// Stands in the source just before the mistake, until [`marked`] turns it into a comment.
const MARK: char = '\u{2}';

/// A type to which nothing converts, and from which nothing does.
const STRANGER: &str = "struct Stranger { let id = 0 }";

type Mistake = (&'static str, fn(&mut Generator) -> Option<String>);

/// Each gives a statement of one line.
const MISTAKES: &[Mistake] = &[
    ("mistake: unknown name", |_| Some("print(undeclared)".to_owned())),
    ("mistake: unknown member", |g| g.variable(|_, _| true).map(|name| format!("print({name}.unheard_of)"))),
    ("mistake: wrong type", |g| g.variable(|_, _| true).map(|name| format!("let _: Stranger = {name}"))),
    ("mistake: assignment to a let", |g| g.variable(|_, changes| !changes).map(|name| format!("{name} = {name}"))),
    ("mistake: unchecked optional", |g| {
        let (ty, name) = (g.any_type().optional(), g.fresh_name("v"));
        Some(format!("let _ = |{name}: {ty}| {{ let _: {} = {name} }}", ty.arguments[0]))
    }),
    ("mistake: condition that is no bool", |g| {
        g.variable(|ty, _| *ty != Type::BOOL).map(|name| format!("if {name} {{ print(1) }}"))
    }),
    ("mistake: call of no function", |g| g.variable(|ty, _| ty.head != Head::Function).map(|name| format!("{name}()"))),
    ("mistake: too many arguments", |g| g.variable(|_, _| true).map(|name| format!("print({name}, {name})"))),
    ("mistake: covariant list", |g| {
        let (above, below) = g.related_classes()?;
        Some(format!("let _: List<{above}> = List<{below}>()"))
    }),
    ("mistake: missing arm", |g| {
        g.variable(|ty, _| *ty == Type::INT).map(|name| format!("match {name} {{ 0 => print(0), 1..=9 => print(1) }}"))
    }),
    ("mistake: statement without effect", |g| {
        g.variable(|ty, _| *ty == Type::INT).map(|name| format!("{name} + 1; print(1)"))
    }),
    ("mistake: break out of a lambda", |_| Some("let _ = || { if frame() > 0 { break } }".to_owned())),
    ("mistake: wait in a lambda", |_| Some("let _ = || { wait(1) }".to_owned())),
    ("mistake: hidden wait", |g| g.context.can_wait.then(|| "print((wait(1), 2))".to_owned())),
    ("mistake: unmet bound", |g| {
        g.variable(|ty, _| matches!(ty.head, Head::Float | Head::List | Head::Function))
            .map(|name| format!("print([{name}: 1])"))
    }),
];

const MISFIT: &str = "mistake: operand of the wrong type";

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    MISTAKES.iter().map(|mistake| mistake.0).chain([MISFIT])
}

/// `source` with a comment that expects an error on the line of its mistake.
pub(super) fn marked(source: &str) -> String {
    let mark =
        |line: &str| format!("{}{}\n", line.replace(MARK, ""), if line.contains(MARK) { "    // error:" } else { "" });
    source.lines().chain(["", STRANGER]).map(mark).collect()
}

impl Generator<'_> {
    /// The name of a variable, of which `suits` accepts the type and whether it can be assigned.
    fn variable(&mut self, suits: fn(&Type, bool) -> bool) -> Option<String> {
        let names = self.context.variables.iter().filter_map(|variable| match &variable.expr {
            // The counter of a `while` is a `var`, which the generator only pretends that it cannot assign.
            Expr::Name(name) if !name.starts_with('n') && suits(&variable.ty, variable.is_assignable) => {
                Some((variable.tag, name))
            }
            _ => None,
        });
        self.choices.pick_tagged(names).cloned()
    }

    fn plant(&mut self, name: &str, source: &str) -> Expr {
        self.owed_mistake = None;
        self.coverage.count(name);
        Expr::verbatim(format!("{MARK}{source}"), [])
    }

    /// Picks one of [`MISTAKES`], or past their end, a misfit.
    pub(super) fn owe_mistake(&mut self) {
        self.owed_mistake = Some(self.choices.below(MISTAKES.len() + 4));
    }

    /// Now and then, a value that does not fit where one is expected.
    pub(super) fn misfit(&mut self) -> Option<Expr> {
        (self.owed_mistake? >= MISTAKES.len() && self.choices.one_in(15)).then(|| self.plant(MISFIT, "Stranger()"))
    }

    pub(super) fn mistaken_statement(&mut self) -> Option<Expr> {
        let (name, make) = MISTAKES.get(self.owed_mistake?)?;
        let source = self.choices.one_in(5).then(|| make(self))??;
        Some(self.plant(name, &source))
    }

    /// Plants a mistake at the end, if there has been none so far.
    pub(super) fn settle_mistake(&mut self) {
        if self.owed_mistake.is_some() {
            self.act(|g| vec![g.plant(MISFIT, "let _: int = Stranger()")]);
        }
    }
}
