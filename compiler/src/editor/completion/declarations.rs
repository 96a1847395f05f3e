//! What may be written among declarations, and the places that take one kind of name: states, events and entries.

use super::offer::{Distance, Offer, Wanted};
use crate::editor::describe::describe_hook;
use crate::editor::occurrences::calls;
use crate::editor::{Description, SymbolKind};
use crate::hir::{Definition, Event, FieldKind, Hook, Implementation, Receiver, TypeDefId, TypeDefKind};
use crate::resolve::{ATTRIBUTES, EXPORT_OPTIONS};
use crate::syntax::ast::DeclarationKind;

const ITEM_KEYWORDS: &[&str] = &[
    "abstract",
    "class",
    "component",
    "const",
    "enum",
    "extern",
    "fn",
    "import",
    "interface",
    "let",
    "message",
    "prefab",
    "private",
    "struct",
    "task",
    "test",
    "type",
    "var",
];
const MEMBER_KEYWORDS: &[&str] = &["const", "fn", "let", "private", "static", "task", "var"];

impl Offer<'_> {
    /// The type or state in whose braces the cursor stands.
    fn owner(&self) -> Option<TypeDefId> {
        let name =
            self.view.ast(self.cursor.file).declarations.iter().find_map(|declaration| match &declaration.kind {
                _ if !declaration.span.contains(self.cursor) => None,
                DeclarationKind::Type(declared) => Some(declared.name.span),
                DeclarationKind::State(state) => Some(state.name.span),
                _ => None,
            })?;
        Some(self.view.program.type_defs.iter().find(|(_, def)| def.header.span == name)?.0)
    }

    /// The [`owner`](Self::owner), or in a state its component.
    fn component(&self) -> Option<TypeDefId> {
        self.owner().map(|owner| self.view.program[owner].state.map_or(owner, |state| state.component))
    }

    pub fn declaration_keywords(&mut self) {
        let Some(owner) = self.owner() else { return self.add_keywords(ITEM_KEYWORDS, None) };
        let (common, own): (_, &[&str]) = match self.view.program[owner].kind {
            TypeDefKind::Struct | TypeDefKind::Message | TypeDefKind::Enum => (MEMBER_KEYWORDS, &["mut"]),
            TypeDefKind::Class => (MEMBER_KEYWORDS, &["abstract", "init", "override"]),
            TypeDefKind::Component => {
                (MEMBER_KEYWORDS, &["abstract", "initial", "on", "override", "require", "shared", "state"])
            }
            TypeDefKind::Interface => (&["fn", "task"], &[]),
            TypeDefKind::State => (&["let", "var"], &["on", "override"]),
        };
        self.add_keywords(&[common, own].concat(), None);
    }

    pub fn attributes(&mut self) {
        for (name, place) in ATTRIBUTES {
            let description = Description { heading: format!("@{name}"), documentation: Some(format!("For {place}.")) };
            self.add(name, SymbolKind::Keyword, description, None, Distance::Keyword);
        }
    }

    /// The options of `@export` that it has not been given.
    pub fn export_options(&mut self, is_given: impl Fn(&str) -> bool) {
        for option in EXPORT_OPTIONS.into_iter().filter(|option| !is_given(option)) {
            let item =
                self.add(&format!("{option}:"), SymbolKind::Parameter, Description::default(), None, Distance::Local);
            item.text = Some(format!("{option}: "));
        }
    }

    /// The states of the component around the cursor, or of the one in front of `.in_state(`.
    pub fn states(&mut self, has_receiver: bool) {
        let (view, program) = (self.view, self.view.program);
        let call = || calls(view.ast(self.cursor.file)).find(|call| call.arguments.span.contains(self.cursor));
        let component = if has_receiver {
            call().and_then(|call| program.named(view.receiver_before(call.name)?))
        } else {
            self.component()
        };
        for state in component.map(|component| program.states(component)).unwrap_or_default() {
            if self.is_visible(Definition::Type(state)) {
                self.add_definition(Definition::Type(state), None, Distance::Member);
            }
        }
    }

    /// What may follow `on`.
    pub fn events(&mut self, qualifiers: &[&str], is_continued: bool) {
        let is_in_state = self.owner() != self.component();
        let suits = |hook| match hook {
            Hook::Enter | Hook::Exit => is_in_state,
            Hook::Create | Hook::Start | Hook::Destroy => !is_in_state,
            _ => true,
        };
        if qualifiers.is_empty() {
            for (hook, name) in Hook::ALL.into_iter().filter(|&(hook, _)| suits(hook)) {
                let item = self.add(name, SymbolKind::Handler, describe_hook(hook), None, Distance::Member);
                item.text = (hook.takes_time_step() && !is_continued).then(|| format!("{name}(dt)"));
            }
            let documentation = Some("Runs after any of these shared fields has changed. It may wait.".to_owned());
            let description = Description { heading: "on changed(field, ..)".to_owned(), documentation };
            self.add("changed", SymbolKind::Handler, description, None, Distance::Member);
        }
        self.named(qualifiers, Wanted::Kind(TypeDefKind::Message));
    }

    pub fn own_shared_fields(&mut self) {
        let (program, Some(component)) = (self.view.program, self.component()) else { return };
        self.members(program[component].ty, |member| {
            matches!(member, Definition::Field(it) if matches!(program[it].kind, FieldKind::Shared | FieldKind::RequiredShared))
        });
    }

    /// What a spawn's or a prefab's braces take.
    pub fn entries(&mut self, qualifiers: &[&str], has_arguments: bool) {
        self.named(qualifiers, Wanted::Kind(TypeDefKind::Component));
        for (_, item) in self.items.iter_mut().filter(|(_, item)| item.kind == SymbolKind::Component && !has_arguments)
        {
            item.text = Some(format!("{}()", item.label));
        }
        for fields in self.view.analysis.resolution().shared_fields.values().filter(|_| qualifiers.is_empty()) {
            self.add_definition(Definition::Field(fields[0]), None, Distance::Library);
        }
    }

    /// What the type around the cursor inherits and has not replaced. After a `keyword`, only what that declares.
    pub fn overrides(&mut self, keyword: Option<&str>, has_parameters: bool) {
        let (view, program) = (self.view, self.view.program);
        let Some(owner) = self.owner() else { return };
        let (ty, first) = (program[owner].ty, self.items.len());
        let Some(base) = program.base_of(ty) else { return };
        let own = &program[owner];
        self.members(base, |member| match member {
            _ if program.header(member).is_some_and(|header| own.members.contains_key(&header.name)) => false,
            Definition::Function(method) => {
                let method = &program[method];
                method.receiver != Receiver::None
                    && method.generics.len() == method.inherited_generics
                    && method.implementation != Implementation::Extern
            }
            Definition::Field(field) => {
                !own.overridden_defaults.contains_key(&field)
                    && matches!(program[field].kind, FieldKind::Plain | FieldKind::Shared)
            }
            _ => false,
        });
        let Some(base) = program.named(base) else { return };
        for state in program.states(base) {
            let name = program.text(program[state].header.name);
            if !own.states.iter().any(|&it| program[it].header.name == program[state].header.name) {
                self.add_definition(Definition::Type(state), None, Distance::Member).description.heading =
                    format!("state {name}");
            }
        }
        for handler in program.handlers(base).into_iter().map(|handler| &program[handler]) {
            if !own.handlers.iter().any(|&it| program[it].event == handler.event)
                && !matches!(handler.event, Event::Changed(_))
            {
                let name = view.sources.text(handler.span);
                let description = match handler.event {
                    Event::Hook(hook) => describe_hook(hook),
                    _ => Description { heading: format!("on {name}"), documentation: None },
                };
                self.add(name, SymbolKind::Handler, description, None, Distance::Member);
            }
        }
        for (rank, mut item) in self.items.split_off(first) {
            let heading = item.description.heading.trim_start_matches("shared ");
            let Some((word, rest)) = heading.split_once(' ').filter(|(word, _)| keyword.is_none_or(|it| it == *word))
            else {
                continue;
            };
            let start = if keyword.is_some() { String::new() } else { format!("{word} ") };
            item.text = Some(match item.kind {
                _ if has_parameters => format!("{start}{}", item.label),
                SymbolKind::Field => format!("{start}{} = ", item.label),
                _ => format!("{start}{rest} {{ }}"),
            });
            self.items.push((rank, item));
        }
    }
}
