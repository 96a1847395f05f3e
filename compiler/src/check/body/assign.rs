//! Assignment, and the places that can be changed.

use super::locals::Origin;
use super::{Checker, Expect, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    Callee, Conversion, Definition, ExprId, ExprKind, FieldId, FieldKind, Input, LocalId, Place, PlaceRoot, Statement,
    Step, Type, TypeDefKind, TypeKind,
};
use crate::source::{Span, Symbol};
use crate::stack::with_room;
use crate::syntax::ast::{self, BinaryOperator, ExprKind as Syntax};

/// The left side of `=`.
enum Target {
    /// `_`, or something whose mistake has been reported. It takes a value of the given type.
    Nowhere(Type),
    Place(Place),
    Tuple(Vec<Target>, Span),
}

type Refusal = Option<Box<Diagnostic>>;

impl Checker<'_> {
    pub(super) fn assign(
        &mut self,
        operator: Option<BinaryOperator>,
        target: ast::ExprId,
        value: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let Some(operator) = operator else { return self.store(target, value, span) };
        let mut current = self.postfix_operand(target);
        if operator == BinaryOperator::Coalesce {
            current = self.optional_operand(current, "`??=`").unwrap_or_else(|| self.invalid(span));
        } else if let ExprKind::Convert(Conversion::Downcast, _) = self.body[current].kind {
            current = self.widened(current);
        }
        let Some(place) = self.place_changed_by(current, None) else {
            self.check_loosely(Operand::Written(value));
            return self.add(ExprKind::Error, Type::UNIT, span);
        };
        // Updating what is inside an optional leaves it present, which is all that is known of a value.
        let ty = place.ty();
        let assigned = whole_variable(&place).filter(|_| place.path.is_empty() || self.typing.is_reference(ty));
        let kind = if operator == BinaryOperator::Coalesce {
            ExprKind::AssignIfNone(Box::new(place), self.check(value, ty))
        } else {
            let old = self.new_local(None, ty, place.span, Origin::Hidden);
            let left = self.read(old, place.span);
            let value = self.arithmetic(operator, left, Operand::Written(value), span);
            let value = self.coerce_for(&place, value);
            ExprKind::Update(Box::new(place), old, value)
        };
        assigned.into_iter().for_each(|local| self.note_assignment(local, span));
        self.add(kind, Type::UNIT, span)
    }

    fn store(&mut self, target: ast::ExprId, value: ast::ExprId, span: Span) -> ExprId {
        let target = self.target(target, true);
        let expect = match self.type_of_target(&target) {
            ty if ty == self.resolution.hole => Expect::Any,
            ty if matches!(target, Target::Tuple(..)) => Expect::Hint(ty),
            ty => Expect::Exactly(ty),
        };
        let value = self.infer_alone(value, expect);
        self.store_in(target, value, span)
    }

    /// Checks the left side of `=`. Only a whole one may stand after `?.`, which then skips the assignment.
    fn target(&mut self, written: ast::ExprId, is_whole: bool) -> Target {
        let (ast, written) = (self.ast, self.ast.unparenthesised(written));
        match &ast[written].kind {
            Syntax::Discard => return Target::Nowhere(self.resolution.hole),
            Syntax::Tuple(items) => {
                return Target::Tuple(
                    items.iter().map(|&item| with_room(|| self.target(item, false))).collect(),
                    ast[written].span,
                );
            }
            _ => {}
        }
        let current = if is_whole { self.postfix_operand(written) } else { self.infer(written, Expect::Any) };
        let current = if matches!(ast[written].kind, Syntax::Name(_) | Syntax::SelfValue) {
            self.widened(current)
        } else {
            current
        };
        self.write_only_reads.remove(&current);
        if let ExprKind::Local(local) = self.body[current].kind {
            self.variables.facts[local].reads -= 1;
        }
        self.place_changed_by(current, None).map_or(Target::Nowhere(Type::ERROR), Target::Place)
    }

    fn type_of_target(&self, target: &Target) -> Type {
        match target {
            Target::Nowhere(ty) => *ty,
            Target::Place(place) => place.ty(),
            Target::Tuple(items, _) => {
                self.types.tuple(items.iter().map(|item| with_room(|| self.type_of_target(item))))
            }
        }
    }

    fn store_in(&mut self, target: Target, value: ExprId, span: Span) -> ExprId {
        let kind = match target {
            Target::Nowhere(_) => ExprKind::Block(vec![Statement::Expr(value)], None),
            Target::Place(place) => {
                let value = self.coerce_for(&place, value);
                whole_variable(&place).into_iter().for_each(|local| self.note_assignment(local, span));
                ExprKind::Assign(Box::new(place), value)
            }
            Target::Tuple(items, at) => {
                let value = self.storable(value);
                let (parts, source) = (self.tuple_parts(self.ty(value), items.len(), at), self.span(value));
                let (whole, binding) = self.hold(value);
                let store = |(position, (item, ty))| {
                    let whole = self.read(whole, source);
                    let part = self.add(ExprKind::Part(whole, position), ty, source);
                    Statement::Expr(with_room(|| self.store_in(item, part, span)))
                };
                ExprKind::Block(
                    [binding].into_iter().chain((0..).zip(items.into_iter().zip(parts)).map(store)).collect(),
                    None,
                )
            }
        };
        self.add(kind, Type::UNIT, span)
    }

    /// The place that `value` is read from, which an assignment or the `mut fn` of this name is to change. If it cannot
    /// be changed, that is reported.
    pub(super) fn place_changed_by(&mut self, value: ExprId, method: Option<Symbol>) -> Option<Place> {
        match self.place(value) {
            Ok(place) => Some(place),
            Err(refusal) => {
                let note = method.map(|name| {
                    format!("`{}` is a `mut fn`: it changes the value that it is called on", self.text(name))
                });
                self.report(note.into_iter().fold(*refusal?, Diagnostic::with_note));
                None
            }
        }
    }

    fn place(&self, value: ExprId) -> Result<Place, Refusal> {
        let (mut path, mut current) = (Vec::new(), value);
        let root = loop {
            let (step, whole) = match self.body[current].kind {
                _ if self.is_invalid(current) => return Err(None),
                ExprKind::Local(local) => break self.changeable_local(local, self.span(current), path.is_empty())?,
                ExprKind::Global(global) if self.program[global].is_mutable => break PlaceRoot::Global(global),
                ExprKind::Global(global) => return Err(self.fixed(Definition::Global(global), self.span(current))),
                ExprKind::Element(list, index) => break PlaceRoot::Element(list, index),
                ExprKind::Field(_, field) if !self.program[field].is_mutable => {
                    return Err(self.fixed_field(field, self.span(current)));
                }
                ExprKind::Field(object, field) if self.program.is_object(self.ty(object)) => {
                    break PlaceRoot::Field(object, field);
                }
                ExprKind::Field(whole, field) => (Step::Field(field), whole),
                ExprKind::Part(whole, position) => (Step::Part(position), whole),
                ExprKind::Convert(Conversion::Unwrap, whole) => (Step::Unwrap, whole),
                _ => break self.map_entry(current)?,
            };
            path.push((step, self.ty(current)));
            current = whole;
        };
        path.reverse();
        Ok(Place { root, root_type: self.ty(current), path, span: self.span(value) })
    }

    /// The entry that `value` is read from, if it is `map[key]`. Anything else is stored nowhere.
    pub(super) fn map_entry(&self, value: ExprId) -> Result<PlaceRoot, Refusal> {
        let refuse = |message, help| {
            Err(Some(Box::new(Diagnostic::new(Code::NotAssignable, self.span(value), message).with_help(help))))
        };
        match &self.body[value].kind {
            ExprKind::Call(call)
                if let Callee::Method(method, receiver) = &call.callee
                    && self.program.named(self.ty(*receiver)).is_none()
                    && self.text(self.program[method.function].header.name) == "at" =>
            {
                match self.types.kind(self.ty(*receiver)) {
                    TypeKind::Map(..) => Ok(PlaceRoot::Entry(*receiver, call.arguments[0].value)),
                    _ => {
                        refuse("a string cannot be changed", "build a new one, with `slice` and `+` or with `replace`")
                    }
                }
            }
            ExprKind::Constant(_) => refuse("a constant cannot be changed", "a `var` can"),
            _ => refuse(
                "this value is not stored anywhere, so a change to it would be lost",
                "keep it in a `var`, change that, and store it back",
            ),
        }
    }

    fn changeable_local(&self, id: LocalId, span: Span, is_whole: bool) -> Result<PlaceRoot, Refusal> {
        let local = &self.body[id];
        if local.is_mutable {
            return Ok(PlaceRoot::Local(id));
        }
        let refuse = |message: String| Diagnostic::new(Code::NotAssignable, span, message);
        let name = local.name.map_or("self", |name| self.text(name));
        let error = match self.variables.facts[id].origin {
            _ if self.is_receiver(id) && self.typing.is_reference(local.ty) => {
                refuse("`self` cannot be assigned".to_owned())
            }
            _ if self.is_receiver(id) => {
                Diagnostic::new(Code::MutatingMethod, span, "only a `mut fn` can change `self`")
                    .with_help("write `mut` in front of this method's `fn`")
            }
            _ if self.body.inputs.iter().any(|&(input, own)| own == id && matches!(input, Input::Field(_))) => {
                refuse(format!("a default sees `{name}` as a fixed copy, so it cannot change it"))
                    .with_help("use a method, or assign this field in `init` or `on create`")
            }
            Origin::Hidden => refuse("`?.` gives a copy of a value, so a change to it would be lost".to_owned())
                .with_help("test it with `!= none`, and then change it through `!`"),
            Origin::Statement(keyword) => refuse(format!("`{name}` is a `let`, so it cannot be changed"))
                .with_related(local.span, "declared here")
                .with_fix("make it a `var`", keyword, "var"),
            Origin::Loop if !is_whole => {
                refuse(format!("the loop variable `{name}` is a copy, so a change to it would be lost"))
                    .with_help("loop over the positions, and change `items[i]`")
            }
            origin => {
                let role = match origin {
                    Origin::Loop => "a loop variable",
                    Origin::Parameter => "a parameter",
                    _ => "bound by a pattern",
                };
                refuse(format!("`{name}` is {role}, so it cannot be changed"))
                    .with_help("copy it into a `var`, and change that")
            }
        };
        Err(Some(Box::new(error)))
    }

    fn fixed_field(&self, id: FieldId, span: Span) -> Refusal {
        let (field, name) = (&self.program[id], self.text(self.program[id].header.name));
        let refuse = |message| Diagnostic::new(Code::NotAssignable, span, message);
        let error = match field.kind {
            FieldKind::Sibling => refuse(format!("`{name}` is bound by `require`, so it cannot be changed")),
            _ if self.program[field.owner].kind == TypeDefKind::Message => {
                refuse(format!("`{name}` is a field of a message, which cannot be changed"))
                    .with_help(format!("make a changed copy: `with({name}: ..)`"))
            }
            _ => return self.fixed(Definition::Field(id), span),
        };
        Some(Box::new(error))
    }

    fn fixed(&self, definition: Definition, span: Span) -> Refusal {
        let message = format!("{} is a `let`, so it cannot be changed", self.resolution.describe(definition));
        let error = Diagnostic::new(Code::NotAssignable, span, message);
        let error = match self.written_variable(definition) {
            Some(variable) => error.with_fix("declare it with `var`", variable.keyword, "var"),
            None => error.with_help("declare it with `var`"),
        };
        Some(Box::new(self.resolution.with_declaration(error, definition)))
    }
}

/// The variable that a store to `place` replaces altogether.
fn whole_variable(place: &Place) -> Option<LocalId> {
    match place.root {
        PlaceRoot::Local(local) if place.path.iter().all(|(step, _)| matches!(step, Step::Unwrap)) => Some(local),
        _ => None,
    }
}
