//! Hooks and message handlers: what each `on` block is for, and which one it replaces.

use rustc_hash::FxHashMap;

use super::{BodySyntax, Lookup, Resolver};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{BodyOwner, Definition, Event, FieldId, Handler, Hook, TypeDefId, TypeDefKind, TypeList};
use crate::syntax::ast::{self, DeclarationKind, ModifierKind};

/// What other engines call the hooks, in small letters and without underscores.
const FOREIGN_HOOKS: &[(&[&str], Hook)] = &[
    (&["awake", "entertree"], Hook::Create),
    (&["ready", "beginplay"], Hook::Start),
    (&["physicsprocess"], Hook::FixedUpdate),
    (&["process"], Hook::Update),
    (&["ondestroy", "exittree"], Hook::Destroy),
];

/// The hook that `name` stands for, in Gambol or another engine, however it is capitalised.
pub(crate) fn hook_meant_by(name: &str) -> Option<Hook> {
    let plain = name.replace('_', "").to_lowercase();
    let foreign = FOREIGN_HOOKS.iter().find(|(theirs, _)| theirs.contains(&plain.as_str())).map(|&(_, hook)| hook);
    foreign.or_else(|| Hook::ALL.iter().find(|(_, ours)| ours.replace('_', "") == plain).map(|&(hook, _)| hook))
}

impl Resolver {
    pub(super) fn resolve_handlers(&mut self, def: TypeDefId) {
        let written_handlers = std::mem::take(&mut self.type_syntax[def].handlers);
        if written_handlers.is_empty() {
            return;
        }
        let scope = self.scope_of(def);
        let ast = self.ast(scope.module);
        let inherited = self.program.handlers(def).into_iter();
        let mut known: FxHashMap<_, _> =
            inherited.map(|handler| (self.program[handler].event.clone(), handler)).collect();
        for declaration in written_handlers {
            let DeclarationKind::Handler(written) = &ast[declaration].kind else { continue };
            let Some(event) = self.resolve_event(def, written) else { continue };
            let (name, span) = (self.text(written.event.last().symbol), written.event.span());
            let id = self.program.handlers.next_id();
            let replaced = known.insert(event.clone(), id);
            match (replaced.map(|replaced| &self.program[replaced]), ast[declaration].is(ModifierKind::Override)) {
                (Some(first), _) if first.owner == def => {
                    let message = format!("`{}` already has an `on {name}` like this", self.type_name(def));
                    self.report(
                        Diagnostic::new(Code::DuplicateName, span, message).with_related(first.span, "the first"),
                    );
                }
                (Some(replaced), false) => {
                    self.missing_override(&format!("`on {name}`"), span, written.keyword, replaced.span)
                }
                (None, true) => self.needless_override(def, "handler for", name, span, Vec::new()),
                _ => {}
            }
            let body = self.add_body(BodyOwner::Handler(id), scope, BodySyntax::Block(written.body));
            if !matches!(event, Event::Changed(_)) {
                self.sources[body].parameter = written.parameters.first().map(|parameter| parameter.name);
            }
            self.program.handlers.push(Handler {
                owner: def,
                module: scope.module,
                span,
                event,
                body,
                overrides: replaced,
            });
            self.program.type_defs[def].handlers.push(id);
        }
    }

    fn resolve_event(&self, def: TypeDefId, written: &ast::Handler) -> Option<Event> {
        let word = if let [name] = written.event.segments[..] { self.text(name.symbol) } else { "" };
        let event = match Hook::ALL.iter().find(|(_, name)| *name == word) {
            Some(&(hook, _)) => Event::Hook(hook),
            None if word == "changed" => Event::Changed(self.watched_fields(def, written)?),
            None => Event::Message(self.handled_message(def, &written.event)?),
        };
        let in_state = self.program[def].kind == TypeDefKind::State;
        let misplaced = match event {
            Event::Hook(Hook::Enter | Hook::Exit) if !in_state => Some("belongs in a `state` block"),
            Event::Hook(Hook::Create | Hook::Start | Hook::Destroy) | Event::Changed(_) if in_state => {
                Some("belongs to the component itself; a state has `on enter` and `on exit`")
            }
            _ => None,
        };
        if let Some(place) = misplaced {
            self.error(Code::InvalidHandler, written.event.span(), format!("`on {word}` {place}"));
        }
        self.check_parameters(&event, written);
        Some(event)
    }

    fn check_parameters(&self, event: &Event, written: &ast::Handler) {
        let name = self.text(written.event.last().symbol);
        let most = match event {
            Event::Changed(_) => usize::MAX,
            _ => usize::from(self.program.event_parameter(event).is_some()),
        };
        if let Some(extra) = written.parameters.get(most) {
            let takes = if most == 0 { "no parameter" } else { "one parameter at most" };
            return self.error(Code::InvalidHandler, extra.span, format!("`on {name}` takes {takes}"));
        }
        for parameter in &written.parameters {
            if parameter.ty.is_some() || parameter.default.is_some() || !parameter.attributes.is_empty() {
                let bare = self.text(parameter.name.symbol);
                let message = format!("the parameter of `on {name}` is only a name, and takes no type");
                let error = Diagnostic::new(Code::InvalidHandler, parameter.span, message);
                self.report(error.with_fix(format!("write `{bare}`"), parameter.span, bare));
            }
        }
    }

    fn handled_message(&self, def: TypeDefId, path: &ast::Path) -> Option<TypeDefId> {
        let scope = self.scope_of(def);
        if let ([name], Lookup::Missing) = (&path.segments[..], self.lookup(scope, path.segments[0].symbol)) {
            let hooks = Hook::ALL.iter().map(|&(_, name)| name).chain(["changed"]).collect();
            let written = self.text(name.symbol);
            self.report(match hook_meant_by(written).map(Hook::name) {
                Some(ours) if self.import_that_binds(scope.module, name.symbol).is_none() => {
                    let message = format!("there is no hook or message `{written}` here; Gambol calls it `{ours}`");
                    let error = Diagnostic::new(Code::UnknownName, name.span, message);
                    error.with_fix(format!("write `{ours}`"), name.span, ours)
                }
                _ => self.unknown_name(scope, *name, "hook or message", hooks),
            });
            return None;
        }
        let found = self.resolve_path(scope, path, "message")?;
        let declared = match found {
            Definition::Type(declared) => Some(declared),
            Definition::Alias(_) => self.program.named(self.apply_type(scope, found, TypeList::default(), path.span())),
            _ => None,
        };
        let message = declared.filter(|&declared| self.program[declared].kind == TypeDefKind::Message);
        if message.is_none() {
            self.wrong_kind(path.span(), found, "a hook or a message");
        }
        message
    }

    fn watched_fields(&self, def: TypeDefId, written: &ast::Handler) -> Option<Vec<FieldId>> {
        if written.parameters.is_empty() {
            let message = "`on changed` names the shared fields that it watches, as in `on changed(hp)`";
            self.error(Code::InvalidHandler, written.event.span(), message);
            return None;
        }
        let component = self.program[def].state.map_or(def, |state| state.component);
        let watched = written.parameters.iter().map(|parameter| self.watched_field(component, parameter.name));
        let mut fields = watched.collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>()?;
        fields.sort();
        fields.dedup();
        Some(fields)
    }

    fn watched_field(&self, component: TypeDefId, name: ast::Name) -> Option<FieldId> {
        let program = &self.program;
        if let Some(Definition::Field(field)) = program.class_member(component, name.symbol)
            && self.is_shared(field)
        {
            self.note_use(program[component].header.module, name.span, Definition::Field(field));
            return Some(field);
        }
        if !self.damaged_types.contains(&component) {
            let written = self.text(name.symbol);
            let message = format!("`{}` has no shared field `{written}` to watch", self.type_name(component));
            let error = Diagnostic::new(Code::InvalidHandler, name.span, message)
                .with_note("`on changed` watches fields declared with `shared var` or `require shared`");
            let shared = program.all_fields(component).into_iter().filter(|&field| self.is_shared(field));
            self.report(self.suggest(error, written, shared.map(|field| self.text(program[field].header.name))));
        }
        None
    }
}
