//! What has been registered, and the registering that modules and types have in common.

use std::any::TypeId;

use gambol_vm::host::{Bindings, Declaration, HostFunction, Shape};

/// One declaration of a module, or one member of a type.
#[derive(Clone)]
pub struct Item {
    pub name: String,
    pub doc: String,
    pub kind: ItemKind,
}

#[derive(Clone)]
pub enum ItemKind {
    Function { parameters: Vec<(Parameter, Shape)>, result: Option<Shape>, waits: bool, is_static: bool },
    Variable { shape: Shape, is_readable: bool, is_writable: bool },
    Type { rust_type: TypeId, is_component: bool, members: Vec<Item> },
    Value(fn() -> Declaration),
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// An expression, as source.
    pub default: Option<String>,
}

/// How a member takes its object.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    /// It is no member.
    Absent,
    /// As its first parameter.
    First,
    /// Not at all.
    Static,
}

/// The items of one module or type, with what it takes to bind more.
pub struct Scope<'a> {
    pub bindings: &'a mut Bindings,
    pub items: &'a mut Vec<Item>,
    pub module: &'a str,
    /// The module, or the type with its module.
    pub path: String,
}

impl Scope<'_> {
    #[track_caller]
    pub fn declare(&mut self, name: &str, kind: ItemKind) {
        let is_name = |c: char| c == '_' || c.is_alphanumeric();
        assert!(!name.is_empty() && name.chars().all(is_name), "`{name}` is not a name");
        assert!(self.items.iter().all(|item| item.name != name), "`{}.{name}` is registered twice", self.path);
        self.items.push(Item { name: name.to_owned(), doc: String::new(), kind });
    }

    #[track_caller]
    pub fn document(&mut self, name: &str, text: &str) {
        let item = self.items.iter_mut().find(|item| item.name == name);
        item.expect("`doc` must follow what it documents").doc = text.to_owned();
    }

    #[track_caller]
    pub fn function(&mut self, signature: &str, function: HostFunction, waits: bool, receiver: Receiver) {
        let description = function.description().clone();
        match (waits, &description.pending) {
            (true, None) => panic!("the task `{signature}` must take a `Pending`"),
            (false, Some(_)) => panic!("`{signature}` takes a `Pending`, so it must be registered as a task"),
            _ => assert!(!waits || description.result.is_none(), "`{signature}` gives its result through `complete`"),
        }
        let shapes = &description.parameters[usize::from(receiver == Receiver::First)..];
        let (name, parameters) = parse_signature(signature, shapes.len());
        let result = description.pending.or(description.result).filter(|result| !result.is_unit());
        let parameters = parameters.into_iter().zip(shapes.iter().cloned()).collect();
        self.declare(name, ItemKind::Function { parameters, result, waits, is_static: receiver == Receiver::Static });
        self.bind(name.to_owned(), function, receiver);
    }

    #[track_caller]
    pub fn getter(&mut self, name: &str, getter: HostFunction, receiver: Receiver) {
        let description = getter.description();
        let takes_nothing = description.parameters.len() == usize::from(receiver == Receiver::First);
        let shape = description.result.clone().filter(|_| takes_nothing && description.pending.is_none());
        let shape = shape.unwrap_or_else(|| panic!("the getter of `{name}` must give a value, and take none"));
        self.accessor(name, shape, true);
        self.bind(format!("{name}.get"), getter, receiver);
    }

    #[track_caller]
    pub fn setter(&mut self, name: &str, setter: HostFunction, receiver: Receiver) {
        assert_gives_nothing(&setter, "a setter");
        let [shape] = &setter.description().parameters[usize::from(receiver == Receiver::First)..] else {
            panic!("the setter of `{name}` must take one value")
        };
        self.accessor(name, shape.clone(), false);
        self.bind(format!("{name}.set"), setter, receiver);
    }

    /// Declares a variable with one of its two accessors, or adds the second.
    #[track_caller]
    fn accessor(&mut self, name: &str, shape: Shape, reads: bool) {
        let earlier = self.items.iter_mut().find(|item| item.name == name).map(|item| &mut item.kind);
        match earlier {
            Some(ItemKind::Variable { shape: other, is_readable, is_writable })
                if (*is_readable, *is_writable) == (!reads, reads) =>
            {
                assert!(other.to_string() == shape.to_string(), "`{name}` is read and written as different types");
                (*is_readable, *is_writable) = (true, true);
            }
            _ => self.declare(name, ItemKind::Variable { shape, is_readable: reads, is_writable: !reads }),
        }
    }

    fn bind(&mut self, name: String, function: HostFunction, receiver: Receiver) {
        let import = format!("{}.{name}", self.path);
        if receiver != Receiver::First {
            self.bindings.modules.insert(import.clone(), self.module.to_owned());
        }
        self.bindings.functions.insert(import, function);
    }

    #[track_caller]
    pub fn on_cancel(&mut self, hook: HostFunction) {
        let Some(Item { name, kind: ItemKind::Function { waits: true, .. }, .. }) = self.items.last() else {
            panic!("`on_cancel` must follow a task")
        };
        let description = hook.description();
        let fits = description.parameters.is_empty() && description.result.is_none() && !description.calls_back;
        assert!(fits, "the `on_cancel` of `{name}` can take only lent state and the `Pending`, and gives nothing");
        self.bindings.cancellations.insert(format!("{}.{name}", self.path), hook);
    }
}

#[track_caller]
pub fn assert_gives_nothing(function: &HostFunction, what: &str) {
    let description = function.description();
    assert!(description.result.is_none() && description.pending.is_none(), "{what} can neither give a value nor wait");
}

/// Reads `play(name, volume = 1.0)`. After a bare name, the parameters are called `a`, `b` and so on.
#[track_caller]
fn parse_signature(signature: &str, count: usize) -> (&str, Vec<Parameter>) {
    let Some((name, list)) = signature.split_once('(') else {
        return (signature, ('a'..).take(count).map(|name| Parameter { name: name.into(), default: None }).collect());
    };
    let list = list.trim_end().strip_suffix(')').unwrap_or_else(|| panic!("`{signature}` must end in `)`"));
    let parameter = |text: &str| {
        let (name, default) = text.split_once('=').map_or((text, None), |(name, default)| (name, Some(default)));
        Parameter { name: name.trim().to_owned(), default: default.map(|default| default.trim().to_owned()) }
    };
    let parameters: Vec<_> = split_at_commas(list).filter(|text| !text.trim().is_empty()).map(parameter).collect();
    assert!(
        parameters.len() == count,
        "`{signature}` names {} parameters, but its closure takes {count} from the script",
        parameters.len()
    );
    (name.trim(), parameters)
}

/// Splits at the commas that are in no bracket and no string.
fn split_at_commas(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    list.split(move |character| {
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            '(' | '[' | '{' if !is_quoted => depth += 1,
            ')' | ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && !is_quoted
    })
}
