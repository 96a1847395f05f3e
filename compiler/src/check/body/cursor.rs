//! Notes what the checker knows where an editor's cursor stands, for completion.
//!
//! The editor writes a name of its own at the cursor. So what it is offered follows the same scopes, narrowing and
//! expected types as the code that will be written there.

use std::cell::RefCell;

use super::names::{Meaning, Usage};
use super::{Checker, Expect};
use crate::hir::{ExprId, ModuleId, Type, TypeDefId};
use crate::source::Symbol;
use crate::syntax::ast::{self, ExprKind as Syntax};

/// What the checker knew at the cursor.
#[derive(Clone)]
pub(crate) struct Sighting {
    pub expected: Option<Type>,
    pub sight: Sight,
}

/// Where the name at the cursor is looked up.
#[derive(Clone)]
pub(crate) enum Sight {
    /// In scope. The variables come innermost first, and `hosts` are the state and the type around the body.
    Name {
        variables: Vec<(Symbol, Type)>,
        hosts: Vec<TypeDefId>,
        has_receiver: bool,
    },
    Module(ModuleId),
    Type(TypeDefId),
    /// Among the members of a value, which has each of these types or bounds.
    Value {
        faces: Vec<Type>,
        lacks_question_mark: bool,
    },
    /// Among the methods that this type inherits.
    Base(TypeDefId),
    Pattern,
}

impl Checker<'_> {
    /// If `expr` ends with the cursor's name, notes what is known there and gives something to stand in for it.
    pub(super) fn meaning_at_cursor(&mut self, expr: ast::ExprId, expect: Expect) -> Option<Meaning> {
        let (cursor, span) = (self.analysis.cursor?, self.ast[expr].span);
        let sight = match self.ast[expr].kind {
            Syntax::Name(name) if name == cursor => {
                let visible = self.visible_names().iter().rev();
                let visible: Vec<_> = visible.filter_map(|&name| Some((name, self.visible_local(name)?))).collect();
                let variables = visible.into_iter().map(|(name, local)| {
                    let read = self.read_narrowed(local, span);
                    (name, self.ty(read))
                });
                let variables = variables.collect();
                let hosts = self.state.into_iter().chain(self.host).collect();
                Some(Sight::Name { variables, hosts, has_receiver: self.has_receiver() })
            }
            Syntax::Member { receiver, name: Some(name), optional } if name.symbol == cursor => {
                match self.meaning(receiver, Expect::Any, Usage::Qualifier) {
                    Meaning::Module(module) => Some(Sight::Module(module)),
                    Meaning::Type(def, _) => Some(Sight::Type(def)),
                    Meaning::Super => self.host.map(Sight::Base),
                    other => {
                        let value = self.value_of(other, Expect::Any, span);
                        Some(self.sight_of_value(value, optional))
                    }
                }
            }
            _ => return None,
        };
        self.analysis.sighting.set(sight.map(|sight| Sighting { expected: expect.ty(), sight }));
        Some(self.no_meaning(span))
    }

    /// Notes the type that a pattern tests, if the pattern is the cursor's name.
    pub(super) fn note_pattern_at_cursor(&self, path: &ast::Path, ty: Type) {
        if self.analysis.cursor == Some(path.last().symbol) {
            self.analysis.sighting.set(Some(Sighting { expected: Some(ty), sight: Sight::Pattern }));
        }
    }

    fn sight_of_value(&mut self, value: ExprId, is_optional: bool) -> Sight {
        let own = self.ty(value);
        let views = RefCell::new(vec![own]);
        self.viewed_to_fit(value, |_, view| {
            views.borrow_mut().push(view);
            false
        });
        let faces = views.into_inner().into_iter().map(|view| self.typing.peel(view).1).flat_map(|view| {
            self.typing.faces(view).into_iter().chain(self.typing.component(view).map(|_| Type::ANY_COMPONENT))
        });
        let lacks_question_mark = !is_optional && self.types.inside_optional(own).is_some();
        Sight::Value { faces: faces.collect(), lacks_question_mark }
    }
}
