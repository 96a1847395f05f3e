//! Attributes: which exist, where each may stand, and what they say.

use super::{AttributeSlot, BodySyntax, Resolver, Scope};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{BodyOwner, FieldId, Header, ModuleId, TypeDefId, Visibility};
use crate::syntax::ast::{self, Attribute, Declaration, ExprKind, ModifierKind};

/// The attributes that scripts may use, each with what it is for.
pub(crate) const ATTRIBUTES: [(&str, &str); 4] = [
    ("export", "a field, or an `extern component`"),
    ("order", "a component"),
    ("was", "something that has a name"),
    ("write_only", "an `extern var`, or a `var` of an `extern` type"),
];

/// The attributes that only the library uses.
const LIBRARY_ATTRIBUTES: [&str; 6] = ["builtin", "internal", "intrinsic", "native", "pure", "where"];

pub(crate) const EXPORT_OPTIONS: [&str; 4] = ["min", "max", "step", "label"];

/// What stands in front of something that has a name.
#[derive(Clone, Copy)]
pub(super) struct Preamble<'a> {
    pub documentation: Option<&'a str>,
    pub attributes: &'a [Attribute],
    pub is_private: bool,
}

impl<'a> From<&'a Declaration> for Preamble<'a> {
    fn from(declaration: &'a Declaration) -> Self {
        Self {
            documentation: declaration.documentation.as_deref(),
            attributes: &declaration.attributes,
            is_private: declaration.is(ModifierKind::Private),
        }
    }
}

impl<'a> From<&'a ast::Parameter> for Preamble<'a> {
    fn from(field: &'a ast::Parameter) -> Self {
        Self { documentation: field.documentation.as_deref(), attributes: &field.attributes, is_private: false }
    }
}

impl Resolver {
    /// The header of a declaration, which may have `@was` and the attributes in `allowed`.
    pub(super) fn header(&self, module: ModuleId, name: ast::Name, preamble: Preamble, allowed: &[&str]) -> Header {
        self.check_attributes(module, preamble.attributes, |word| word == "was" || allowed.contains(&word));
        let visibility = match self.library_attribute(module, preamble.attributes, "internal") {
            _ if preamble.is_private => Visibility::Private,
            Some(_) => Visibility::Internal,
            None => Visibility::Public,
        };
        let was = self.attribute(preamble.attributes, "was").and_then(|was| self.text_argument(module, was));
        let doc = preamble.documentation.map(str::to_owned);
        Header { name: name.symbol, span: name.span, module, visibility, doc, was }
    }

    /// Reports the attributes that are unknown, repeated, or not `allowed` here.
    pub(super) fn check_attributes(&self, module: ModuleId, attributes: &[Attribute], allowed: impl Fn(&str) -> bool) {
        let mut seen = Vec::new();
        for attribute in attributes {
            let word = self.text(attribute.name.symbol);
            let error = |message| Diagnostic::new(Code::InvalidAttribute, attribute.name.span, message);
            if self.program[module].is_library && LIBRARY_ATTRIBUTES.contains(&word) {
                continue;
            }
            match ATTRIBUTES.iter().find(|(known, _)| *known == word) {
                None => {
                    let unknown = error(format!("there is no attribute `@{word}`"));
                    self.report(unknown.with_nearest(word, ATTRIBUTES.map(|(known, _)| known)));
                }
                Some((_, purpose)) if !allowed(word) => self.report(error(format!("`@{word}` is only for {purpose}"))),
                Some(_) if seen.contains(&word) => self.report(error(format!("`@{word}` is written twice"))),
                Some(_) if word == "write_only" && !attribute.arguments.list.is_empty() => {
                    self.report(error("`@write_only` takes no arguments".to_owned()));
                }
                Some(_) => seen.push(word),
            }
        }
    }

    pub(super) fn attribute<'a>(&self, attributes: &'a [Attribute], word: &str) -> Option<&'a Attribute> {
        attributes.iter().find(|attribute| self.text(attribute.name.symbol) == word)
    }

    /// An attribute that counts only in the library.
    pub(super) fn library_attribute<'a>(
        &self,
        module: ModuleId,
        attributes: &'a [Attribute],
        word: &str,
    ) -> Option<&'a Attribute> {
        self.attribute(attributes, word).filter(|_| self.program[module].is_library)
    }

    /// The one argument of an attribute, which must be a plain string.
    pub(super) fn text_argument(&self, module: ModuleId, attribute: &Attribute) -> Option<String> {
        if let [ast::Argument { name: None, value }] = attribute.arguments.list[..]
            && let ExprKind::String(text) = &self.asts[module][value].kind
        {
            return Some(text.to_string());
        }
        let word = self.text(attribute.name.symbol);
        self.error(Code::InvalidAttribute, attribute.span, format!("`@{word}` takes one string: `@{word}(\"name\")`"));
        None
    }

    pub(super) fn declare_order(&mut self, component: TypeDefId, attributes: &[Attribute]) {
        let Some(order) = self.attribute(attributes, "order") else { return };
        match order.arguments.list[..] {
            [ast::Argument { name: None, value }] => {
                self.add_attribute_argument(AttributeSlot::Order(component), self.scope_of(component), value);
            }
            _ => self.error(Code::InvalidAttribute, order.span, "`@order` takes one whole number: `@order(-1)`"),
        }
    }

    /// Notes the `@export` of an `extern component`.
    pub(super) fn declare_kept(&mut self, component: TypeDefId, attributes: &[Attribute]) {
        let Some(export) = self.attribute(attributes, "export") else { return };
        if !export.arguments.list.is_empty() {
            self.error(Code::InvalidAttribute, export.span, "`@export` takes no arguments on a component");
        }
        self.program.type_defs[component].is_kept = true;
    }

    pub(super) fn declare_export(&mut self, field: FieldId, attributes: &[Attribute]) {
        let Some(export) = self.attribute(attributes, "export") else { return };
        if export.arguments.list.is_empty() {
            self.program[field].export.settle(Default::default());
        }
        let scope = self.scope_of(self.program[field].owner);
        let mut seen = Vec::new();
        for argument in &export.arguments.list {
            let span = argument.name.map_or(self.asts[scope.module][argument.value].span, |name| name.span);
            let written = argument.name.map_or("", |name| self.text(name.symbol));
            let error = |message| Diagnostic::new(Code::InvalidAttribute, span, message);
            match EXPORT_OPTIONS.into_iter().find(|&option| option == written) {
                Some(option) if seen.contains(&option) => self.report(error(format!("`{option}` is given twice"))),
                Some(option) => {
                    seen.push(option);
                    self.add_attribute_argument(AttributeSlot::Export(field, option), scope, argument.value);
                }
                None => {
                    let message = "`@export` takes only `min`, `max`, `step` and `label`, by name".to_owned();
                    self.report(error(message).with_nearest(written, EXPORT_OPTIONS));
                }
            }
        }
    }

    fn add_attribute_argument(&mut self, slot: AttributeSlot, scope: Scope, value: ast::ExprId) {
        let body = self.add_body(BodyOwner::Attribute, scope, BodySyntax::Expr(value));
        self.attribute_arguments.push((slot, body));
    }
}
