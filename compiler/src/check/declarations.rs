//! The checks of declarations that need the types or values of bodies.

use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Bodies, Body, BodyId, Export, ExprKind, FieldId, ModuleId, Referent, Type, TypeKind, Value};
use crate::resolve::AttributeSlot;
use crate::syntax::ast;

impl Analysis {
    /// Works out every type and value that a declaration leaves to be inferred.
    pub(super) fn infer_declarations(&self) {
        let program = self.program();
        for constant in program.constants.ids() {
            self.constant(constant);
        }
        for field in program.fields.ids() {
            self.field_type(field);
        }
        for global in program.globals.ids() {
            self.global_type(global);
        }
    }

    pub(super) fn check_declarations(&self) {
        self.apart(|| {
            self.check_signatures();
            self.check_growth();
            self.warn_of_idle_methods();
        });
        self.apart(|| self.warn_of_unused_imports(self.program().modules.ids()));
    }

    /// The checks that need no block.
    pub(super) fn check_signatures(&self) {
        self.evaluate_attributes();
        self.check_overriding_defaults();
        self.check_containment();
    }

    fn evaluate_attributes(&self) {
        let (resolution, program) = (&self.resolution, self.program());
        let mut exports = FxHashMap::<FieldId, Export>::default();
        for &(slot, body) in &resolution.attribute_arguments {
            let Some(value) = self.required_constant(self.body(body)) else { continue };
            let problem = match (slot, value) {
                (AttributeSlot::Order(component), Value::Int(order)) => {
                    program[component].order.settle(order);
                    continue;
                }
                (AttributeSlot::Order(_), _) => Err("`@order` takes a whole number".to_owned()),
                (AttributeSlot::Export(field, option), value) => {
                    self.set_export_option(exports.entry(field).or_default(), field, option, value)
                }
            };
            if let Err(message) = problem {
                resolution.error(Code::InvalidAttribute, program[body].span, message);
            }
        }
        for (field, export) in exports {
            let number = |bound: &Option<Value>| match bound {
                Some(Value::Int(whole)) => Some(super::constant::int_to_float(*whole)),
                Some(Value::Float(number)) => Some(*number),
                _ => None,
            };
            if number(&export.min).zip(number(&export.max)).is_some_and(|(min, max)| min > max) {
                resolution.error(
                    Code::InvalidAttribute,
                    program[field].header.span,
                    "the `min` of this `@export` is above its `max`",
                );
            }
            program[field].export.settle(export);
        }
    }

    fn set_export_option(&self, export: &mut Export, field: FieldId, option: &str, value: Value) -> Result<(), String> {
        let (types, ty) = (&self.program().types, self.field_type(field));
        let is_numeric = matches!(
            types.kind(types.inside_optional(ty).unwrap_or(ty)),
            TypeKind::Int
                | TypeKind::Float
                | TypeKind::Vector(_)
                | TypeKind::List(Type::INT | Type::FLOAT)
                | TypeKind::Error
        );
        match (option, &value) {
            ("label", Value::Text(label)) => export.label = Some(label.to_string()),
            ("label", _) => return Err("`label` takes a string".to_owned()),
            _ if !is_numeric => return Err(format!("`{option}` is only for a field that holds numbers")),
            ("min", Value::Int(_) | Value::Float(_)) => export.min = Some(value),
            ("max", Value::Int(_) | Value::Float(_)) => export.max = Some(value),
            (_, Value::Int(_) | Value::Float(_)) => export.step = Some(value),
            _ => return Err(format!("`{option}` takes a number")),
        }
        Ok(())
    }

    /// A call takes its defaults from the method that it names, so an override may not have others.
    fn check_overriding_defaults(&self) {
        let (resolution, program) = (&self.resolution, self.program());
        for (_, method) in program.functions.iter() {
            let Some(replaced) = method.overrides else { continue };
            for (own, theirs) in method.parameters.iter().zip(&program[replaced].parameters) {
                let Some((default, model)) = own.default.zip(theirs.default) else { continue };
                if own.ty == theirs.ty && self.defaults_differ(default, model) {
                    let message = format!("an override keeps the default of `{}` as it is", resolution.text(own.name));
                    let error = Diagnostic::new(Code::SignatureMismatch, program[default].span, message);
                    resolution.report(error.with_related(program[model].span, "this is the default"));
                }
            }
        }
    }

    fn defaults_differ(&self, a: BodyId, b: BodyId) -> bool {
        // Compared as text, since a NaN is the same default as another.
        let text = |value: &Value| format!("{value:?}");
        if let Some((a, b)) = self.constant_value(a).zip(self.constant_value(b)) {
            return text(&a) != text(&b);
        }
        let outline = |body: &Body| {
            let literal = |kind: &ExprKind| if let ExprKind::Constant(value) = kind { Some(text(value)) } else { None };
            let nodes = body.exprs.iter().map(|(_, expr)| (discriminant(&expr.kind), literal(&expr.kind)));
            let definitions = body.references.iter().filter_map(|(_, referent)| match referent {
                Referent::Definition(definition) => Some(self.program().header(*definition)?.name),
                Referent::Local(local) => body[*local].name,
            });
            (nodes.collect::<Vec<_>>(), definitions.collect::<Vec<_>>())
        };
        let is_sound = |body: &Body| body.exprs.iter().all(|(_, expr)| expr.ty != Type::ERROR);
        let (a, b) = (self.body(a), self.body(b));
        is_sound(a) && is_sound(b) && outline(a) != outline(b)
    }

    /// A file with a mistake is left out, since the use may be in what could not be understood.
    pub(super) fn warn_of_unused_imports(&self, modules: impl IntoIterator<Item = ModuleId>) {
        let errors = |diagnostic: &Diagnostic| diagnostic.is_error().then_some(diagnostic.span.file);
        let faulty: FxHashSet<_> = self.settled.borrow().diagnostics.iter().filter_map(errors).collect();
        for id in modules {
            let module = &self.program()[id];
            if !module.is_library && !faulty.contains(&module.file) && is_well_formed(&self.resolution.asts[id]) {
                self.resolution.warn_of_unused_imports(id);
            }
        }
    }
}

fn is_well_formed(ast: &ast::Ast) -> bool {
    !ast.declarations.iter().any(|declaration| matches!(declaration.kind, ast::DeclarationKind::Error))
        && !ast.statements.iter().any(|statement| matches!(statement.kind, ast::StatementKind::Error))
        && !ast.expressions.iter().any(|expr| matches!(expr.kind, ast::ExprKind::Error))
}
