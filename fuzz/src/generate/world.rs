//! Messages, components, states, prefabs and tasks, which set each other off in every order.
//!
//! The evaluator does not know the world, so these are written as text, around blocks of the core language.

use super::Generator;
use crate::choices::Chooser;
use crate::language::print;
use crate::language::tree::{Callee, Expr};
use crate::language::types::{Type, listed};

/// Every hook spends energy, so that no chain of them is endless.
const STAGE: &str = "component Extra {}

let crowd = [spawn { Extra() }]
let jobs = [bg {}]
let bell = Signal<int>()
var energy = 200

fn someone(n: int) -> Entity { crowd[mod(n, crowd.len())] }

fn job(n: int) -> Task { jobs[mod(n, jobs.len())] }

fn tired(where: string) -> bool {
    energy -= 1
    if energy >= 0 { print(\"{frame()} {where}\") }
    energy < 0
}";

/// Each hook, and whether it may wait.
const HOOKS: [(&str, bool); 6] = [
    ("create", true),
    ("update", false),
    ("destroy", false),
    ("start", true),
    ("late_update", false),
    ("fixed_update", false),
];
const STATE_HOOKS: [(&str, bool); 4] = [("enter", true), ("exit", false), ("update", false), ("late_update", false)];

/// A statement of the world: its name, its weight, its source and a letter for each operand. In the source, `#C`, `#M`
/// and `#S` stand for a component, a message and a state. The letters are those of [`Generator::operand`].
type Effect = (&'static str, u64, &'static str, &'static str);

const EFFECTS: &[Effect] = &[
    ("world: send", 12, "$0.send($1)", "em"),
    ("world: send_after", 3, "$0.send_after(0.03, $1)", "em"),
    ("world: broadcast", 5, "broadcast($0)", "m"),
    ("world: consume", 2, "consume()", ""),
    ("world: spawn", 4, "crowd.push(spawn { $0 })", "c"),
    ("world: spawn a child", 3, "crowd.push(spawn (name: \"child\", parent: $0) { $1 })", "ec"),
    ("world: spawn a prefab", 2, "crowd.push(spawn Kit { $0 })", "c"),
    (
        "world: spawn an unknown prefab",
        2,
        "do {\n    let kits = [Kit, Variation]\n    crowd.push(spawn kits[$0 & 1] { $1 })\n}",
        "ic",
    ),
    ("world: destroy", 3, "$0.destroy()", "e"),
    ("world: add", 3, "if let target = $0.parent() ?? find(\"first\") && !target.has<#C>() { target.add(#C()) }", "e"),
    ("world: remove", 3, "print($0.remove<#C>())", "e"),
    ("world: set_enabled", 2, "$0.set_enabled($1)", "eb"),
    ("world: set_parent", 2, "$0.set_parent($1)", "ee"),
    (
        "world: look around",
        3,
        "print(($0.children(), find(\"child\"), first<#C>()?.state_name(), $1.get_all<#C>()))",
        "ee",
    ),
    ("world: get", 4, "if let other = $0.get<#C>() $1", "eO"),
    ("world: all", 3, "for other in all<#C>() $0", "L"),
    ("world: query", 2, "for (other, _) in query<#C, Extra>() $0", "L"),
    ("world: random", 1, "print(random_int(0, 99))", ""),
    ("world: bg", 6, "jobs.push(bg $0)", "G"),
    ("world: cancel", 3, "job($0).cancel()", "i"),
    ("world: raise", 4, "bell.raise($0)", "i"),
    ("world: goto", 14, "if $0 { goto #S }", "b"),
    ("world: wait", 4, "wait(0.04)", "w"),
    ("world: wait_until", 2, "wait_until(|| frame() % 3 == 0)", "w"),
    ("world: wait_for a send", 3, "wait_for<#M>($0)", "ew"),
    ("world: wait_for a broadcast", 2, "wait_for<#M>()", "w"),
    ("world: wait for a signal", 3, "match bell.wait() { note => print(note) }", "w"),
    ("world: join", 2, "job($0).join()", "iw"),
    ("world: and", 4, "do $0\nand do $1", "BBw"),
    ("world: race", 4, "race {\n    do $0\n    do $1\n}", "BBw"),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    EFFECTS.iter().map(|effect| effect.0)
}

/// What the program has declared. Without components, it stays out of the world.
#[derive(Default)]
pub(super) struct Cast {
    messages: Vec<(u64, (String, Type))>,
    components: Vec<Component>,
}

#[derive(Clone, Default)]
struct Component {
    tag: u64,
    name: String,
    base: Option<usize>,
    /// The position of the component that it requires.
    sibling: Option<usize>,
    /// Each with its type, those of the base first. `heat` is shared.
    fields: Vec<(String, Type)>,
    states: Vec<String>,
    /// The hooks and handlers that it has, once its body is made.
    events: Vec<String>,
}

impl Generator<'_> {
    pub(super) fn world(&mut self) {
        self.program.world.push(Expr::verbatim(STAGE, []));
        self.cast.messages = self.many("message", 1..=2, |g| (g.choices.tag(), (g.fresh_name("M"), g.any_type())));
        for (_, (name, ty)) in &self.cast.messages {
            self.program.world.push(Expr::verbatim(format!("message {name}(load: {ty})"), []));
        }
        let mut outlined = Vec::new();
        self.many("component", 1..=3, |g| {
            let component = g.outline(&outlined);
            outlined.push(component);
        });
        self.cast.components = outlined;
        for position in 0..self.cast.components.len() {
            let component = self.part("body", |g| g.at_top(|g| g.component(position)));
            self.program.world.push(component);
        }
        let entries = self.at_top(|g| [g.operand('c', 0), g.operand('c', 0)]);
        self.program.world.push(Expr::verbatim("prefab Kit { $0 }\n\nprefab Variation : Kit { $1 }", entries));
        self.act(|g| {
            let first = Expr::verbatim("crowd.push(spawn (name: \"first\") { Extra(), $0 })", [g.operand('c', 0)]);
            let others = g.many("spawn", 0..=6, |g| Expr::verbatim("crowd.push(spawn { $0 })", [g.operand('c', 0)]));
            [vec![first], others, g.many("job", 0..=4, |g| Expr::verbatim("jobs.push(bg $0)", [g.operand('G', 0)]))]
                .concat()
        });
        self.many("act", 0..=5, |g| g.act(|g| g.statements(1..=4)));
    }

    fn outline(&mut self, earlier: &[Component]) -> Component {
        let mut other =
            |times| (!earlier.is_empty() && self.choices.one_in(times)).then(|| self.choices.below(earlier.len()));
        let (base, sibling) = (other(4), other(3));
        let mut component = base.map_or(Component { sibling, ..Component::default() }, |base| earlier[base].clone());
        (component.tag, component.name, component.base) = (self.choices.tag(), self.fresh_name("P"), base);
        component.fields.extend(self.many("field", 0..=2, |g| (g.fresh_name("a"), g.any_type())));
        if base.is_none() && self.choices.one_in(2) {
            component.fields.push(("heat".to_owned(), Type::INT));
        }
        if self.choices.one_in(2) {
            component.states.extend(self.many("state", 1..=3, |g| g.fresh_name("Z")));
        }
        component
    }

    fn component(&mut self, position: usize) -> Expr {
        let own = self.cast.components[position].clone();
        let base = own.base.map_or(Component::default(), |base| self.cast.components[base].clone());
        let mut members = Vec::new();
        // A default that spawned would do so without end.
        let cast = std::mem::take(&mut self.cast);
        members.extend(own.fields[base.fields.len()..].iter().map(|(name, ty)| self.field(name, ty)));
        self.cast = cast;
        own.fields.iter().for_each(|(name, ty)| self.bring_in_sight(Expr::name(name), ty, true));
        if let Some(sibling) = own.sibling {
            let required = format!("require sibling: {}", self.cast.components[sibling].name);
            members.extend(own.base.is_none().then(|| Expr::verbatim(required, [])));
            self.see_fields("sibling", sibling);
        }
        (self.context.in_component, self.context.states) = (true, own.states.clone());
        let mut hooks = HOOKS.to_vec();
        hooks.extend(
            own.fields
                .iter()
                .any(|field| field.0 == "heat")
                .then_some(("changed(heat)", true))
                .filter(|_| own.base.is_none()),
        );
        let mut events = base.events;
        members.extend(self.events(&own.name, &hooks, &mut events));
        self.cast.components[position].events = events;
        for state in &own.states[base.states.len()..] {
            let inner = self.part("state", |g| {
                g.scoped(|g| {
                    let (name, ty) = (g.fresh_name("a"), g.choices.pick(&[Type::INT, Type::TEXT]));
                    let field = Expr::verbatim(format!("var {name} = $0"), [g.literal(&ty)]);
                    g.bring_in_sight(Expr::Name(name), &ty, true);
                    [vec![field], g.events(state, &STATE_HOOKS, &mut Vec::new())].concat()
                })
            });
            members.push(Expr::verbatim(format!("state {state} $0"), [Expr::Braces(inner)]));
        }
        let (order, colon) = (self.choices.pick(&["", "", "@order(-1) "]), if own.base.is_some() { " : " } else { "" });
        Expr::verbatim(format!("{order}component {}{colon}{} $0", own.name, base.name), [Expr::Braces(members)])
    }

    fn field(&mut self, name: &str, ty: &Type) -> Expr {
        let default = self.scoped(|g| {
            g.context.depth = 0;
            g.fitting(ty)
        });
        Expr::verbatim(format!("{}var {name}: {ty} = $0", if name == "heat" { "shared " } else { "" }), [default])
    }

    fn see_fields(&mut self, holder: &str, component: usize) {
        self.context.variables.retain(|own| !matches!(&own.expr, Expr::Name(name) if name.starts_with(holder)));
        for (name, ty) in self.cast.components[component].fields.clone() {
            self.bring_in_sight(Expr::Name(format!("{holder}.{name}")), &ty, true);
        }
    }

    /// Some of `hooks`, and some handlers. Those that are among `known` override, and the rest join them.
    fn events(&mut self, owner: &str, hooks: &[(&str, bool)], known: &mut Vec<String>) -> Vec<Expr> {
        let mut made = Vec::new();
        let events = self.many("event", 0..=7, |g| {
            let message = g.choices.one_in(3).then(|| g.message());
            let (event, can_wait) = message.as_ref().map_or_else(|| g.choices.pick(hooks), |(name, _)| (name, true));
            if made.iter().any(|earlier| earlier == event) {
                return None;
            }
            made.push(event.to_owned());
            let overrides = known.iter().any(|inherited| inherited == event);
            let mut body = vec![Expr::verbatim(format!("if tired(\"{owner} {event}\") {{ return }}"), [])];
            body.extend((overrides && g.choices.one_in(2)).then(|| Expr::verbatim("super()", [])));
            body.extend(g.nested(|g| {
                (g.context.result, g.context.can_wait) = (Some(Type::UNIT), can_wait);
                message.iter().for_each(|(_, ty)| g.bring_in_sight(Expr::name("got.load"), ty, false));
                let first = g.globals.len();
                [g.statements(0..=4), g.reports(first)].concat()
            }));
            let (prefix, name) =
                (if overrides { "override " } else { "" }, if message.is_some() { "(got)" } else { "" });
            Some(Expr::verbatim(format!("{prefix}on {event}{name} $0"), [Expr::Braces(body)]))
        });
        known.extend(made);
        events.into_iter().flatten().collect()
    }

    fn message(&mut self) -> (String, Type) {
        self.choices.pick_tagged(self.cast.messages.clone()).expect("a world has a message")
    }

    fn any_component(&mut self) -> usize {
        self.choices.pick_tagged(self.cast.components.iter().map(|own| own.tag).zip(0..)).unwrap_or(0)
    }

    /// Half the time, a statement of the world, if there is one.
    pub(super) fn effect(&mut self) -> Option<Expr> {
        if self.cast.components.is_empty() || self.choices.below(3) == 0 {
            return None;
        }
        let (name, _, source, letters) = EFFECTS[self.weighted_to_taste(EFFECTS.iter().map(|effect| effect.1))];
        let context = &self.context;
        let holds_block = letters.contains(char::is_uppercase);
        if letters.contains('w') && !context.can_wait
            || source.contains("#S") && context.states.is_empty()
            || holds_block && context.depth < 2
        {
            return None;
        }
        let (component, state) = (self.any_component(), self.choices.below(self.context.states.len().max(1)));
        let source = (source.replace("#C", &self.cast.components[component].name).replace("#M", &self.message().0))
            .replace("#S", self.context.states.get(state).map_or("", String::as_str));
        self.coverage.count(name);
        let operands = letters.chars().filter(|&letter| letter != 'w').map(|letter| self.operand(letter, component));
        Some(Expr::Verbatim(source, operands.collect()))
    }

    /// An `e`ntity, a `m`essage, an `i`nt, a `b`ool or the `c`omponents of a spawn; or a block for a `G`, which runs in
    /// the background, a `B`ranch, a `L`oop, or for an `O`ther `component`. A `w` is no operand, but says that it waits.
    fn operand(&mut self, letter: char, component: usize) -> Expr {
        self.part("operand", |g| match letter {
            'e' if g.context.in_component && !g.choices.one_in(2) => Expr::name("entity"),
            'e' => Expr::verbatim("someone($0)", [g.deeper(|g| g.exact(&Type::INT))]),
            'm' => {
                let (name, ty) = g.message();
                Expr::Call(Callee::Construct(name), Vec::new(), vec![(None, g.deeper(|g| g.fitting(&ty)))])
            }
            'i' => g.exact(&Type::INT),
            'b' => g.exact(&Type::BOOL),
            'c' => Expr::Name(g.entries()),
            _ => Expr::Braces(g.nested(|g| {
                match letter {
                    'G' => {
                        g.enter_closure(Some(&Type::UNIT));
                        (g.context.can_wait, g.context.in_lambda) = (true, false);
                    }
                    'B' => g.context.in_loop = false,
                    _ => g.see_fields("other", component),
                }
                g.context.in_loop |= letter == 'L';
                g.statements(1..=3)
            })),
        })
    }

    /// A component and all that it requires, the first with an argument now and then.
    fn entries(&mut self) -> String {
        let first = self.any_component();
        let field = self.cast.components[first].fields.first().cloned().filter(|_| self.choices.one_in(2));
        let mut argument =
            field.and_then(|(name, ty)| Some(format!("{name}: {}", print::expr(&Expr::Literal(self.scalar(&ty)?)))));
        let chain = std::iter::successors(Some(first), |&position| self.cast.components[position].sibling);
        listed(chain.map(|position| {
            format!("{}({})", self.cast.components[position].name, argument.take().unwrap_or_default())
        }))
    }
}
