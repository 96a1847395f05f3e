//! The list of items as it grows, and the items that an expression, a pattern or a type takes.

use super::{Completion, Unloaded};
use crate::check::{Sight, Sighting};
use crate::diagnostics::Edit;
use crate::editor::occurrences::Target;
use crate::editor::{Description, SymbolKind, View};
use crate::hir::{Definition, Implementation, ModuleId, Receiver, Type, TypeDefKind};
use crate::source::Span;
use crate::syntax::ast::DeclarationKind;

const STATEMENT_KEYWORDS: &[&str] = &["let", "var", "while", "for", "defer", "race", "else", "and"];
const EXPRESSION_KEYWORDS: &[&str] = &["if", "match", "do", "return", "break", "continue", "spawn", "bg"];

/// How near to the cursor something is declared. Nearer things come first, among those that fit equally.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Local,
    Member,
    Module,
    Library,
    Keyword,
    Unimported,
}

/// Which of the names outside bodies suit a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Anything,
    Types,
    /// Components and interfaces.
    Attached,
    Kind(TypeDefKind),
    Prefabs,
}

pub struct Offer<'a> {
    pub view: View<'a>,
    pub unloaded: &'a [Unloaded],
    pub cursor: Span,
    pub module: ModuleId,
    /// The letters in front of the cursor.
    pub typed: &'a str,
    pub expected: Option<Type>,
    /// Whether the place takes only a prefab, or what may lead to one.
    pub only_prefabs: bool,
    /// Each item, with whether it misses the expected type and how far off it is declared.
    pub items: Vec<((bool, Distance), Completion)>,
    pub is_partial: bool,
    pub takes_entity_name: bool,
}

impl Wanted {
    pub fn takes(self, kind: SymbolKind) -> bool {
        use SymbolKind::*;
        match self {
            _ if kind == Module => true,
            Self::Anything => kind != TypeParameter,
            Self::Types => {
                matches!(kind, Struct | Enum | Class | Interface | Component | Message | Alias | TypeParameter)
            }
            Self::Attached => matches!(kind, Component | Interface | TypeParameter),
            Self::Kind(TypeDefKind::Message) => kind == Message,
            Self::Kind(TypeDefKind::Enum) => matches!(kind, Enum | Constant),
            Self::Kind(_) => kind == Component,
            Self::Prefabs => kind == Prefab,
        }
    }
}

impl<'a> Offer<'a> {
    pub fn new(view: View<'a>, unloaded: &'a [Unloaded], cursor: Span, typed: &'a str) -> Self {
        let module = view.module(cursor.file);
        Self {
            view,
            unloaded,
            cursor,
            module,
            typed,
            expected: None,
            only_prefabs: false,
            items: Vec::new(),
            is_partial: false,
            takes_entity_name: false,
        }
    }

    /// Adds an item, which gives a value of type `ty` if it gives any.
    pub fn add(
        &mut self,
        label: &str,
        kind: SymbolKind,
        description: Description,
        ty: Option<Type>,
        distance: Distance,
    ) -> &mut Completion {
        let is_sound = |ty| !self.view.program.types.has_error(ty) && ty != Type::NEVER && ty != Type::UNIT;
        let fits = ty.zip(self.expected).is_some_and(|(ty, expected)| {
            is_sound(ty) && is_sound(expected) && self.view.analysis.converts(ty, expected)
        });
        let item = Completion { label: label.to_owned(), kind, description, text: None, module: None, edit: None };
        &mut self.items.push_mut(((!fits, distance), item)).1
    }

    pub fn add_target(
        &mut self,
        label: &str,
        target: Target,
        receiver: Option<Type>,
        distance: Distance,
    ) -> &mut Completion {
        let view = self.view;
        // The name of an enum is not yet one of its values.
        let ty = view.type_of(target, receiver).filter(|_| view.kind_of(target) != SymbolKind::Enum);
        self.add(label, view.kind_of(target), view.describe(target, receiver), ty, distance)
    }

    pub fn add_definition(
        &mut self,
        definition: Definition,
        receiver: Option<Type>,
        distance: Distance,
    ) -> &mut Completion {
        let target = Target::Definition(definition);
        self.add_target(self.view.name_of(target), target, receiver, distance)
    }

    pub fn add_keywords(&mut self, keywords: &[&str], ty: Option<Type>) {
        for keyword in keywords {
            self.add(keyword, SymbolKind::Keyword, Description::default(), ty, Distance::Keyword);
        }
    }

    pub fn is_visible(&self, definition: Definition) -> bool {
        let name = self.view.name_of(Target::Definition(definition));
        let is_word = name.chars().all(|letter| unicode_ident::is_xid_continue(letter) || letter == '.');
        is_word && name != super::CURSOR && self.view.analysis.resolution().is_visible(self.module, definition)
    }

    /// What the checker's view of the cursor allows.
    pub fn sighted(&mut self, sighting: Sighting, qualifiers: &[&str], is_argument: bool, starts_statement: bool) {
        let (view, program) = (self.view, self.view.program);
        // A call that still lacks arguments is not checked, and so expects nothing of those that it has.
        self.expected = sighting.expected.filter(|&ty| ty != Type::ERROR).or_else(|| {
            let call = view.call_around(self.cursor.before()).filter(|_| sighting.expected.is_some())?;
            view.type_of(view.slot_at_cursor(&call)?.1, call.receiver)
        });
        match sighting.sight {
            Sight::Name { variables, hosts, has_receiver } => {
                if is_argument {
                    self.argument_names(true);
                }
                for (name, ty) in variables {
                    let heading = format!("{}: {}", program.text(name), program.type_text(ty));
                    let description = Description { heading, documentation: None };
                    self.add(program.text(name), SymbolKind::Variable, description, Some(ty), Distance::Local);
                }
                self.own_members(&hosts, has_receiver);
                if self.only_prefabs {
                    self.items.retain(|((misses, _), _)| !misses);
                    return self.named(&[], Wanted::Prefabs);
                }
                self.expected_values();
                self.named(&[], Wanted::Anything);
                self.add_keywords(&["true", "false"], Some(Type::BOOL));
                self.add_keywords(EXPRESSION_KEYWORDS, None);
                self.add_keywords(if starts_statement { STATEMENT_KEYWORDS } else { &[] }, None);
            }
            Sight::Module(module) => self.items_of(module, Wanted::Anything),
            Sight::Type(def) => self.static_members(def),
            Sight::Value { faces, lacks_question_mark } => {
                faces.into_iter().for_each(|face| self.instance_members(face));
                let before = view.sources[self.cursor.file].text()[..self.cursor.start as usize].trim_end();
                let dot = Span::new(self.cursor.file, before.len() - 1..before.len() - 1);
                for (_, item) in self.items.iter_mut().filter(|_| lacks_question_mark) {
                    item.edit = Some(Edit::new(dot, "?"));
                }
            }
            Sight::Base(def) => {
                let ty = program[def].ty;
                for base in program.base_of(ty).into_iter().chain(program.interfaces_of(ty)) {
                    self.members(base, |member| {
                        matches!(member, Definition::Function(it) if matches!(program[it].implementation, Implementation::Body(_)) && program[it].receiver != Receiver::None)
                    });
                }
            }
            Sight::Pattern => match self.resolve(qualifiers) {
                Some(Definition::Type(def)) => {
                    self.members(program[def].ty, |it| matches!(it, Definition::Variant(..) | Definition::Constant(_)))
                }
                _ => {
                    if qualifiers.is_empty() {
                        self.expected_values();
                    }
                    self.named(qualifiers, Wanted::Kind(TypeDefKind::Enum));
                }
            },
        }
    }

    /// The parameters or fields that the call around the cursor has not been given yet.
    pub fn argument_names(&mut self, needs_colon: bool) {
        let view = self.view;
        let Some(active) = view.call_around(self.cursor.before()) else { return };
        let given = &active.call.arguments.list;
        let by_position = given[..active.position].iter().filter(|argument| argument.name.is_none()).count();
        for slot in view.slots(active.callee).into_iter().skip(by_position) {
            let name = view.name_of(slot);
            let is_given =
                given.iter().filter_map(|given| given.name).any(|given| view.program.text(given.symbol) == name);
            if !is_given && !matches!(slot, Target::Definition(field) if !self.is_visible(field)) {
                let description =
                    Description { heading: view.slot_text(slot, active.receiver), ..view.describe(slot, None) };
                let item = self.add(&format!("{name}:"), SymbolKind::Parameter, description, None, Distance::Local);
                item.text = Some(if needs_colon { format!("{name}: ") } else { name.to_owned() });
            }
        }
    }

    /// The variants of an expected enum, and `none`.
    fn expected_values(&mut self) {
        let program = self.view.program;
        let inner = self.expected.and_then(|expected| program.types.inside_optional(expected));
        if let Some(ty) = inner.or(self.expected).filter(|&ty| program.named_kind(ty) == Some(TypeDefKind::Enum)) {
            self.members(ty, |member| matches!(member, Definition::Variant(..)));
        }
        self.add_keywords(&["none"], inner.and(self.expected));
    }

    /// The names of the module that `qualifiers` names, or without any, those in scope and those that an import brings.
    pub fn named(&mut self, qualifiers: &[&str], wanted: Wanted) {
        let (view, program) = (self.view, self.view.program);
        if !qualifiers.is_empty() {
            if let Some(Definition::Module(module)) = self.resolve(qualifiers) {
                self.items_of(module, wanted);
            }
            return;
        }
        let place = self.cursor.before();
        let around = view.ast(self.cursor.file).declarations.iter().filter(|it| it.span.contains(place));
        let generics = around.flat_map(|declaration| match &declaration.kind {
            DeclarationKind::Function(function) => &function.generics[..],
            DeclarationKind::Type(declared) => &declared.generics,
            DeclarationKind::Alias(alias) => &alias.generics,
            _ => &[],
        });
        for generic in generics.filter(|_| wanted.takes(SymbolKind::TypeParameter)) {
            self.add(
                program.text(generic.name.symbol),
                SymbolKind::TypeParameter,
                Description::default(),
                None,
                Distance::Local,
            );
        }
        self.items_of(self.module, wanted);
        let imported = view.analysis.resolution().imported(self.module).map(|(name, it)| (name, it, Distance::Module));
        for (name, item, distance) in
            imported.chain(program.prelude.iter().map(|(&name, &it)| (name, it, Distance::Library)))
        {
            if wanted.takes(view.kind_of(Target::Definition(item))) && self.is_visible(item) {
                self.add_target(program.text(name), Target::Definition(item), None, distance);
            }
        }
        self.unimported(wanted);
    }

    pub fn items_of(&mut self, module: ModuleId, wanted: Wanted) {
        for &item in self.view.program[module].items.values() {
            if wanted.takes(self.view.kind_of(Target::Definition(item))) && self.is_visible(item) {
                self.add_definition(item, None, Distance::Module);
            }
        }
    }

    /// What a dotted name of modules and their items stands for.
    pub fn resolve(&self, path: &[&str]) -> Option<Definition> {
        let program = self.view.program;
        let (first, rest) = path.split_first()?;
        let name = program.names.get(first)?;
        let imported = || Some(self.view.analysis.resolution().imported(self.module).find(|it| it.0 == name)?.1);
        let found =
            program[self.module].items.get(&name).copied().or_else(imported).or_else(|| program.library_item(first))?;
        rest.iter().try_fold(found, |found, name| match found {
            Definition::Module(module) => program[module].items.get(&program.names.get(name)?).copied(),
            _ => None,
        })
    }
}
