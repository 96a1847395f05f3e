//! Binds closures to `extern` declarations that the host has stated as source, as a host in another language does.
//!
//! Such a closure takes and gives [`Dynamic`](super::Dynamic) values, so its Rust types say nothing about the script's.
//! The declarations are compiled instead, and the closure takes their types as its own. The linker then holds every
//! program to those, and the closure can rely on what it is given.

use std::fmt;
use std::sync::Arc;

use gambol_bytecode::disassemble::source_type_name;
use gambol_bytecode::world::Role;
use gambol_bytecode::{Member, Type, TypeId, Unit, nearest};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{declared_result, title};
use super::value::Matcher;
use super::{Bindings, ComponentHooks, Error, ErrorKind, HostClass, HostFunction, Shape};

/// What a closure does for a declaration, and so what it gets from the script. That of a member gets the object first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Duty {
    /// Runs an `extern fn`, with its arguments.
    Function,
    /// Starts an `extern task`, with its arguments and a [`Pending`](super::Pending).
    Task,
    /// Hears that a call of a task has ended without the host. It gets only the `Pending`.
    Cancel,
    /// Reads a variable or a field.
    Get,
    /// Writes a variable or a field, with the value.
    Set,
    /// Stores a new `extern component`, with its entity.
    Add,
    /// Drops such a component, with its entity.
    Remove,
    /// Hears a message that is sent, with the entity and the message.
    Send,
    /// Hears a message that is broadcast, with the message.
    Broadcast,
}

/// A unit that imports everything that the host's modules declare.
#[derive(Clone, Default)]
pub struct Stated(Arc<Unit>);

/// One type of a host's declarations.
#[derive(Clone)]
pub struct StatedType(Arc<Unit>, TypeId);

impl Stated {
    /// Takes such a unit, and lets programs have its components.
    pub fn new(unit: Unit, bindings: &mut Bindings) -> Self {
        for class in unit.externs.iter().map(|&class| &unit.classes[class]) {
            if let Role::Component(_) = class.role {
                let component = Some(ComponentHooks { add: None, remove: None });
                let rust_type = std::any::TypeId::of::<Self>();
                bindings.classes.entry(class.name.clone()).or_insert(HostClass { rust_type, component });
            }
        }
        Self(Arc::new(unit))
    }

    /// Has `function` do `duty` for the declaration at `path`, which is in `module`.
    pub fn bind(
        &self,
        bindings: &mut Bindings,
        (module, path): (&str, &str),
        duty: Duty,
        function: HostFunction,
    ) -> Result<(), Error> {
        let is_hook = matches!(duty, Duty::Cancel | Duty::Add | Duty::Remove);
        if is_hook && function.description().calls_back {
            return Err(Error::mismatch(format!(
                "this hook of `{path}` takes a `Context`, but runs where no script can"
            )));
        }
        match duty {
            Duty::Function | Duty::Task => self.bind_import(bindings, module, path, duty == Duty::Task, function)?,
            Duty::Get => self.bind_import(bindings, module, &format!("{path}.get"), false, function)?,
            Duty::Set => self.bind_import(bindings, module, &format!("{path}.set"), false, function)?,
            Duty::Cancel => {
                self.import(path, true)?;
                let hook = self.conform(path, function, Vec::new(), None, true)?;
                bindings.cancellations.insert(path.to_owned(), hook);
            }
            Duty::Add | Duty::Remove => {
                let hooks = bindings.classes.get_mut(path).and_then(|class| class.component.as_mut());
                let hooks = hooks.ok_or_else(|| unknown(format!("no `extern component` is declared as `{path}`")))?;
                let hook = Some(self.conform(path, function, vec![Shape::Entity], None, false)?);
                if duty == Duty::Add { hooks.add = hook } else { hooks.remove = hook }
            }
            Duty::Send | Duty::Broadcast => {
                let is_wanted = |ty: &Type| matches!(ty, Type::Struct(it) if it.is_message && it.name == path);
                let found = self.0.types.table().iter().find(|(_, ty)| is_wanted(ty));
                let (ty, _) = found.ok_or_else(|| unknown(format!("no message is declared as `{path}`")))?;
                let parameters = (duty == Duty::Send).then_some(Shape::Entity).into_iter().chain([self.shape(ty)]);
                bindings.listeners.push(self.conform(path, function, parameters.collect(), None, false)?);
            }
        }
        Ok(())
    }

    fn bind_import(
        &self,
        bindings: &mut Bindings,
        module: &str,
        name: &str,
        waits: bool,
        function: HostFunction,
    ) -> Result<(), Error> {
        let (unit, import) = (&self.0, self.import(name, waits)?);
        let parameters = import.parameters.iter().map(|&ty| self.shape(ty)).collect();
        let function = self.conform(name, function, parameters, Some(declared_result(unit, import).0), waits)?;
        let is_member = matches!(import.parameters.first().map(|&ty| &unit.types[ty]), Some(&Type::Object(class))
            if gambol_bytecode::host::is_within(name, &unit.classes[class].name));
        if !is_member {
            bindings.modules.insert(name.to_owned(), module.to_owned());
        }
        bindings.functions.insert(name.to_owned(), function);
        Ok(())
    }

    fn import(&self, name: &str, waits: bool) -> Result<&gambol_bytecode::Import, Error> {
        let imports = || self.0.imports.values().iter().filter(|import| import.name.contains('.'));
        let Some(import) = imports().find(|import| import.name == name) else {
            let near = nearest(name, imports().map(|import| import.name.as_str()));
            let hint = near.map(|near| format!("; they have {}", title(near))).unwrap_or_default();
            return Err(unknown(format!("the host's declarations lack {}{hint}", title(name))));
        };
        match (declared_result(&self.0, import).1, waits) {
            (true, false) => Err(Error::mismatch(format!("`{name}` is a task, not a function"))),
            (false, true) => Err(Error::mismatch(format!("`{name}` is a function, not a task"))),
            _ => Ok(import),
        }
    }

    /// Gives `function` the stated types, if those that it has of its own fit them.
    fn conform(
        &self,
        name: &str,
        function: HostFunction,
        parameters: Vec<Shape>,
        result: Option<TypeId>,
        is_pending: bool,
    ) -> Result<HostFunction, Error> {
        let (mut description, no_classes) = (function.description().clone(), FxHashMap::default());
        let mut matcher = Matcher::new(&self.0, &no_classes);
        let mut fits = |own: &Shape, stated: &Shape| match stated {
            Shape::Stated(stated) => matcher.fits(own, stated.1),
            _ => matches!(own, Shape::Entity | Shape::Any),
        };
        let (own, result) = (&description.parameters, result.map(|ty| self.shape(ty)));
        let gives = description.pending.as_ref().or(description.result.as_ref());
        let is_whole = own.len() == parameters.len() || description.takes_rest && own.len() < parameters.len();
        let is_fitting = is_whole
            && own.iter().zip(&parameters).all(|(own, stated)| fits(own, stated))
            && result.as_ref().is_none_or(|result| fits(gives.unwrap_or(&Shape::Tuple(Vec::new())), result))
            && description.pending.is_some() == is_pending
            && (description.result.is_none() || result.is_some() && !is_pending);
        if !is_fitting {
            return Err(Error::mismatch(format!("the closure for {} does not fit its declaration", title(name))));
        }
        description.parameters = parameters;
        if is_pending {
            description.pending = result
        } else {
            description.result = result
        }
        Ok(function.described_as(description))
    }

    fn shape(&self, ty: TypeId) -> Shape {
        Shape::Stated(StatedType(Arc::clone(&self.0), ty))
    }
}

fn unknown(message: String) -> Error {
    Error::new(ErrorKind::Unknown, message)
}

impl StatedType {
    /// Its name with its module, if it is a struct or a message.
    pub(super) fn path(&self) -> Option<&str> {
        if let Type::Struct(declared) = &self.0.types[self.1] { Some(&declared.name) } else { None }
    }

    /// Whether `ty` is the same type in `other`, down to the names and the order of all members.
    pub(super) fn is(&self, other: &Unit, ty: TypeId) -> bool {
        let (own, mut pairs, mut seen) = (&*self.0, vec![(self.1, ty)], FxHashSet::default());
        let same_members = |pairs: &mut Vec<_>, ours: &[Member], theirs: &[Member]| {
            pairs.extend(ours.iter().zip(theirs).map(|(our, their)| (our.ty, their.ty)));
            ours.iter().map(|it| &it.name).eq(theirs.iter().map(|it| &it.name))
        };
        while let Some((ours, theirs)) = pairs.pop() {
            let mut both = |ours: &[TypeId], theirs: &[TypeId]| {
                pairs.extend(ours.iter().copied().zip(theirs.iter().copied()));
                ours.len() == theirs.len()
            };
            let is_same = match (&own.types[ours], &other.types[theirs]) {
                _ if !seen.insert((ours, theirs)) => true,
                (&Type::Optional(a), &Type::Optional(b))
                | (&Type::List(a), &Type::List(b))
                | (&Type::Set(a), &Type::Set(b)) => both(&[a], &[b]),
                (&Type::Map(a, b), &Type::Map(c, d)) => both(&[a, b], &[c, d]),
                (Type::Tuple(a), Type::Tuple(b)) => both(a, b),
                (Type::Struct(a), Type::Struct(b)) => {
                    a.name == b.name && same_members(&mut pairs, &a.fields, &b.fields)
                }
                (Type::Enum(a), Type::Enum(b)) => {
                    let mut variants = a.variants.iter().zip(&b.variants);
                    (&a.name, a.variants.len()) == (&b.name, b.variants.len())
                        && variants.all(|(a, b)| a.name == b.name && same_members(&mut pairs, &a.fields, &b.fields))
                }
                (&Type::Object(a), &Type::Object(b)) => {
                    own.classes[a].name == other.classes[b].name
                        && own.externs.contains(&a) == other.externs.contains(&b)
                }
                (a, b) => a == b,
            };
            if !is_same {
                return false;
            }
        }
        true
    }
}

impl fmt::Display for StatedType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&source_type_name(&self.0, self.1))
    }
}

impl fmt::Debug for StatedType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
