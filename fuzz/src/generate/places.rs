//! Reaches into variables, for values to read and places to change.

use super::Generator;
use crate::choices::{Chooser, mix};
use crate::language::tree::{Callee, Expr, Kind, Step};
use crate::language::types::{Bound, Head, Type};

/// A way into a value. An index is not made until its path is picked, so a step holds the type of its collection.
#[derive(Clone)]
struct Path {
    tag: u64,
    steps: Vec<Step<Type>>,
    ty: Type,
    is_assignable: bool,
}

impl Generator<'_> {
    /// `start`, and the paths that go on from it by up to `length` steps.
    fn paths(&self, start: Path, length: usize, found: &mut Vec<Path>) {
        let (inner, changes) = (&start.ty.arguments, start.is_assignable);
        let next: Vec<(Step<Type>, Type, bool)> = match &start.ty.head {
            _ if length == 0 => Vec::new(),
            Head::Vector(kind) => (0..kind.lanes).map(|lane| (Step::Lane(lane), kind.lane(), changes)).collect(),
            Head::Tuple => inner.iter().enumerate().map(|(at, ty)| (Step::Part(at), ty.clone(), changes)).collect(),
            Head::List | Head::Map => vec![(Step::Index(start.ty.clone()), inner[inner.len() - 1].clone(), true)],
            Head::Optional => vec![(Step::Force, inner[0].clone(), changes)],
            Head::Declared(name) => {
                let declaration = self.program.declaration(name);
                let changes = changes || declaration.kind == Kind::Class;
                let fields = declaration.fields.iter();
                fields.map(|own| (Step::Field(own.name.clone()), own.ty.with(inner), changes && own.mutable)).collect()
            }
            _ => Vec::new(),
        };
        for (position, (step, ty, is_assignable)) in (1..).zip(next) {
            let steps = [&start.steps[..], &[step]].concat();
            self.paths(Path { tag: mix(start.tag, position), steps, ty, is_assignable }, length - 1, found);
        }
        found.push(start);
    }

    fn paths_into(&self, tag: u64, ty: &Type, is_assignable: bool) -> Vec<Path> {
        let mut found = Vec::new();
        self.paths(Path { tag, steps: Vec::new(), ty: ty.clone(), is_assignable }, 3, &mut found);
        found
    }

    fn follow(&mut self, root: Expr, path: Path) -> Expr {
        path.steps.into_iter().fold(root, |whole, step| {
            whole.project(match step {
                Step::Index(list) if list.head == Head::List => Step::Index(self.index().into()),
                Step::Index(map) => Step::Index(self.key(&map.arguments[0]).into()),
                Step::Field(name) => Step::Field(name),
                Step::Part(position) => Step::Part(position),
                Step::Lane(lane) => Step::Lane(lane),
                Step::Force => Step::Force,
            })
        })
    }

    /// An index that is usually in range.
    fn index(&mut self) -> Expr {
        self.part("index", |g| match g.choices.weighted([24, 2, 2, 1].into_iter()) {
            0 => Expr::int(0),
            1 => Expr::int(1),
            2 => Expr::builtin("$0 & $1", &Type::INT, [g.exact(&Type::INT), Expr::int(1)]),
            _ => g.exact(&Type::INT),
        })
    }

    /// Something stored, of which `suits` accepts the type and whether it can be changed.
    pub(super) fn place(&mut self, suits: impl Fn(&Type, bool) -> bool) -> Option<(Expr, Type)> {
        // Paths that can fault are taken less often, or few programs would reach their end.
        let is_bold = !self.is_overdrawn() && self.choices.one_in(4);
        let is_risky = |step: &Step<Type>| matches!(step, Step::Force | Step::Index(Type { head: Head::Map, .. }));
        let mut found = Vec::new();
        for (position, variable) in self.context.variables.iter().enumerate() {
            let paths = self.paths_into(variable.tag, &variable.ty, variable.is_assignable).into_iter();
            let paths = paths
                .filter(|path| suits(&path.ty, path.is_assignable) && (is_bold || !path.steps.iter().any(is_risky)));
            found.extend(paths.map(|path| (path.tag, (position, path))));
        }
        let (position, path) = self.choices.pick_tagged(found)?;
        let ty = path.ty.clone();
        Some((self.follow(self.context.variables[position].expr.clone(), path), ty))
    }

    pub(super) fn read(&mut self, wanted: &Type) -> Option<Expr> {
        self.place(|ty, _| ty == wanted).map(|(place, _)| place)
    }

    pub(super) fn part_of_temporary(&mut self, wanted: &Type) -> Option<Expr> {
        let whole = self.any_type();
        let paths =
            self.paths_into(0, &whole, false).into_iter().filter(|path| path.ty == *wanted && !path.steps.is_empty());
        let path = self.choices.pick_tagged(paths.map(|path| (path.tag, path)))?;
        let root = self.exact(&whole);
        Some(self.follow(root, path))
    }

    pub(super) fn field_if_present(&mut self, wanted: &Type) -> Option<Expr> {
        let field_of = |g: &Self, name: &str| {
            let declaration = Some(g.program.declaration(name)).filter(|ty| ty.generics.is_empty())?;
            declaration.fields.iter().find(|field| field.ty.clone().optional() == *wanted).cloned()
        };
        let owner = self.declared_type(|g, name| field_of(g, name).is_some())?;
        let field = field_of(self, &owner.to_string())?;
        Some(Expr::FieldIfPresent(self.exact(&owner.optional()).into(), field.name, field.ty == *wanted))
    }

    pub(super) fn with(&mut self, ty: &Type) -> Option<Expr> {
        let Head::Declared(name) = &ty.head else { return None };
        let fields = &Some(self.program.declaration(name)).filter(|own| own.kind == Kind::Struct)?.fields;
        let field = self.choices.pick(fields);
        let arguments = vec![(None, self.exact(ty)), (Some(field.name), self.fitting(&field.ty.with(&ty.arguments)))];
        Some(Expr::Call(Callee::With, Vec::new(), arguments))
    }

    /// Statements that print what the variables from `first` on hold, the fields of objects included.
    pub(super) fn reports(&mut self, first: usize) -> Vec<Expr> {
        let mut reports = Vec::new();
        let variables = self.context.variables[first..].to_vec();
        for variable in variables {
            let mut parts = vec![(variable.expr.clone(), variable.ty.clone())];
            if let Head::Declared(name) = &variable.ty.head
                && let class = self.program.declaration(name)
                && class.kind == Kind::Class
            {
                let read = |name: &str| variable.expr.clone().project(Step::Field(name.to_owned()));
                parts.extend(class.fields.iter().map(|own| (read(&own.name), own.ty.with(&variable.ty.arguments))));
            }
            parts.retain(|(_, ty)| self.meets(ty, &Bound::Shown));
            let printed = parts.into_iter().map(|(part, ty)| Expr::builtin("print($0)", &ty, [part]));
            reports.extend(printed.filter(|_| self.part("report", |g| g.choices.below(8) != 0)));
        }
        reports
    }
}
