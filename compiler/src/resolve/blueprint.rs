//! Prefabs, and the merging of a block of entries into one. A derived prefab and a `spawn` merge alike.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bases::parents_first;
use super::{BodySyntax, Resolution, Resolver, Scope};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    Blueprint, BodyOwner, Definition, FieldId, FieldKind, PrefabId, Setting, SettingTarget, SettingValue, Type,
    TypeDefId, TypeDefKind, TypeList,
};
use crate::source::Span;
use crate::syntax::ast::{self, DeclarationKind, SpawnEntry};

/// A block of entries laid over a prefab, before the values written in it are checked.
pub(crate) struct Merge {
    /// All the components, and those settings of the prefab that survive.
    pub blueprint: Blueprint,
    /// The values written in the block, in order.
    pub arguments: Vec<EntryArgument>,
    /// Whether a reported mistake leaves the result in doubt.
    pub is_damaged: bool,
}

/// A value written in a block of entries.
pub(crate) struct EntryArgument {
    /// What it sets; `None` after a reported mistake.
    pub target: Option<SettingTarget>,
    /// The field whose type it must have. For `hp = 1` over an unknown prefab there may be none.
    pub field: Option<FieldId>,
    pub value: ast::ExprId,
    /// Where the field's name is written.
    span: Span,
}

impl Resolution {
    /// Lays `entries` over `prefab`, which is `None` if it will be known only at run time.
    pub fn merge_entries(&self, scope: Scope, prefab: Option<&Blueprint>, entries: &[SpawnEntry]) -> Merge {
        let mut merge =
            Merge { blueprint: prefab.cloned().unwrap_or_default(), arguments: Vec::new(), is_damaged: false };
        let inherited = merge.blueprint.components.len();
        let mut classes = FxHashMap::default();
        for entry in entries {
            match entry {
                SpawnEntry::Error(_) => merge.is_damaged = true,
                SpawnEntry::Shared(name, value) => {
                    let target = Some(SettingTarget::Shared(name.symbol));
                    merge.arguments.push(EntryArgument { target, field: None, value: *value, span: name.span });
                }
                SpawnEntry::Component(path, arguments) => {
                    let class = self.entry_class(scope, path, &mut classes);
                    let placed = class.map(|class| (class, self.place(&mut merge.blueprint, inherited, class)));
                    match placed {
                        Some((class, position))
                            if prefab.is_some() && merge.blueprint.components[position] == class =>
                        {
                            merge.is_damaged |= !self.check_buildable(class, path.span());
                        }
                        _ => merge.is_damaged |= class.is_none(),
                    }
                    self.add_arguments(scope, &mut merge, placed, arguments);
                }
            }
        }
        self.settle_targets(&mut merge, prefab.is_some());
        merge
    }

    fn entry_class(&self, scope: Scope, path: &ast::Path, seen: &mut FxHashMap<TypeDefId, Span>) -> Option<TypeDefId> {
        let found = self.resolve_path(scope, path, "component")?;
        let class = match found {
            Definition::Type(def) => Some(def),
            Definition::Alias(_) => match self.apply_type(scope, found, TypeList::default(), path.span()) {
                Type::ERROR => return None,
                target => self.program.named(target),
            },
            _ => None,
        };
        let Some(class) = class.filter(|&class| self.program[class].kind == TypeDefKind::Component) else {
            self.wrong_kind(path.span(), found, "a component");
            return None;
        };
        if let Some(first) = seen.insert(class, path.span()) {
            let message =
                format!("`{}` is added twice; an entity holds one of each class at most", self.type_name(class));
            self.report(
                Diagnostic::new(Code::InvalidEntry, path.span(), message).with_related(first, "first added here"),
            );
            return None;
        }
        Some(class)
    }

    /// Finds an entry's position among the first `inherited` components, or else adds it at the end.
    fn place(&self, blueprint: &mut Blueprint, inherited: usize, class: TypeDefId) -> usize {
        let program = &self.program;
        let find =
            |fits: &dyn Fn(TypeDefId) -> bool| blueprint.components[..inherited].iter().position(|&old| fits(old));
        let extends = |class, base| program.lineage(class).any(|ancestor| ancestor == base);
        if let Some(position) = find(&|old| old == class).or_else(|| find(&|old| extends(old, class))) {
            return position;
        }
        if let Some(position) = find(&|old| extends(class, old)) {
            blueprint.components[position] = class;
            return position;
        }
        blueprint.components.push(class);
        blueprint.components.len() - 1
    }

    /// Whether a class can be built; if it is abstract, that is reported.
    pub fn check_buildable(&self, class: TypeDefId, span: Span) -> bool {
        let is_abstract = self.program[class].is_abstract;
        if is_abstract {
            let message = format!("`{}` is abstract, so it cannot be built", self.type_name(class));
            let error = Diagnostic::new(Code::NotConstructible, span, message).with_help("build one of its subclasses");
            self.report(self.with_declaration(error, Definition::Type(class)));
        }
        !is_abstract
    }

    fn add_arguments(
        &self,
        scope: Scope,
        merge: &mut Merge,
        placed: Option<(TypeDefId, usize)>,
        written: &ast::Arguments,
    ) {
        for argument in &written.list {
            let field = placed.and_then(|(class, _)| self.named_field(scope, class, argument));
            let target = field.zip(placed).map(|(field, (_, position))| match self.program[field].kind {
                FieldKind::Plain => SettingTarget::Field(position as u32, field),
                _ => SettingTarget::Shared(self.program[field].header.name),
            });
            merge.is_damaged |= target.is_none();
            let span = argument.name.map_or(written.span, |name| name.span);
            merge.arguments.push(EntryArgument { target, field, value: argument.value, span });
        }
    }

    /// The field of a component or state that an argument names. A failure is reported.
    pub fn named_field(&self, scope: Scope, def: TypeDefId, argument: &ast::Argument) -> Option<FieldId> {
        let program = &self.program;
        let owner = self.describe(Definition::Type(def));
        let Some(name) = argument.name else {
            let span = self.asts[scope.module][argument.value].span;
            self.error(Code::InvalidArgument, span, format!("{owner} takes its fields by name, as in `speed: 2`"));
            return None;
        };
        let written = self.text(name.symbol);
        let error = |message| Diagnostic::new(Code::InvalidArgument, name.span, message);
        match program.class_member(def, name.symbol) {
            Some(Definition::Field(field)) if program[def].is_extern && !program[field].is_mutable => {
                self.report(error(format!("`{written}` is the host's to set, so it cannot be given")));
            }
            Some(Definition::Field(field)) if program[field].kind != FieldKind::Sibling => {
                self.note_use(scope.module, name.span, Definition::Field(field));
                return Some(field);
            }
            Some(Definition::Field(_)) => {
                self.report(error(format!("`{written}` is bound by `require` to a sibling, so it cannot be given")));
            }
            _ if self.damaged_types.contains(&def) => {}
            _ => {
                let fields = program.all_fields(def).into_iter().map(|field| self.text(program[field].header.name));
                self.report(self.suggest(error(format!("{owner} has no field `{written}`")), written, fields));
            }
        }
        None
    }

    /// Ties `hp = 1` entries to fields, refuses repeats, and drops the prefab's overridden settings.
    fn settle_targets(&self, merge: &mut Merge, is_prefab_known: bool) {
        let program = &self.program;
        let mut given = FxHashMap::default();
        for argument in &mut merge.arguments {
            let Some(target) = argument.target else { continue };
            if let Some(first) = given.insert(target, argument.span) {
                let error = Diagnostic::new(Code::InvalidEntry, argument.span, "this field is given a value twice");
                self.report(error.with_related(first, "first given here"));
                argument.target = None;
            }
            let (SettingTarget::Shared(name), None) = (target, argument.field) else { continue };
            let slot_in = |&class: &TypeDefId| match program.class_member(class, name)? {
                Definition::Field(field) if self.is_shared(field) => Some(field),
                _ => None,
            };
            argument.field = merge.blueprint.components.iter().find_map(slot_in);
            if let Some(field) = argument.field {
                self.refer(argument.span, Definition::Field(field));
            } else if is_prefab_known || !self.shared_fields.contains_key(&name) {
                argument.target = None;
                if !merge.is_damaged {
                    let (written, scope) = (self.text(name), if is_prefab_known { " here" } else { "" });
                    let message = format!("no component{scope} has a shared field `{written}`");
                    let error = Diagnostic::new(Code::InvalidEntry, argument.span, message)
                        .with_note("a plain field is set in its component's entry, as in `Health(max: 5)`");
                    self.report(self.suggest(error, written, self.shared_fields.keys().map(|&name| self.text(name))));
                }
                merge.is_damaged = true;
            }
        }
        merge.blueprint.settings.retain(|setting| !given.contains_key(&setting.target));
    }

    /// Whether a field's value lives in a slot of the entity.
    pub fn is_shared(&self, field: FieldId) -> bool {
        matches!(self.program[field].kind, FieldKind::Shared | FieldKind::RequiredShared)
    }
}

impl Resolver {
    pub(super) fn resolve_prefabs(&mut self) {
        let bases: FxHashMap<_, _> =
            self.program.prefabs.ids().filter_map(|prefab| Some((prefab, self.written_base(prefab)?))).collect();
        let mut done = FxHashSet::default();
        for prefab in parents_first(self.program.prefabs.ids(), |prefab| bases.get(&prefab).copied().into_iter()) {
            let base = bases.get(&prefab).copied();
            if base.is_some_and(|base| !done.contains(&base)) {
                let header = &self.program[prefab].header;
                let message = format!("the prefab `{}` ends up starting from itself", self.text(header.name));
                self.error(Code::CyclicDefinition, header.span, message);
                self.damaged_prefabs.insert(prefab);
            } else {
                self.program.prefabs[prefab].base = base;
            }
            self.resolve_prefab(prefab);
            done.insert(prefab);
        }
    }

    fn written_base(&mut self, prefab: PrefabId) -> Option<PrefabId> {
        let module = self.program[prefab].header.module;
        let ast = self.ast(module);
        let DeclarationKind::Prefab(written) = &ast[self.prefab_syntax[prefab]].kind else { return None };
        let path = written.base.as_ref()?;
        match self.resolve_path(Scope::of(module), path, "prefab") {
            Some(Definition::Prefab(base)) => return Some(base),
            Some(other) => self.wrong_kind(path.span(), other, "a prefab"),
            None => {}
        }
        self.damaged_prefabs.insert(prefab);
        None
    }

    fn resolve_prefab(&mut self, prefab: PrefabId) {
        let scope = Scope::of(self.program[prefab].header.module);
        let ast = self.ast(scope.module);
        let DeclarationKind::Prefab(written) = &ast[self.prefab_syntax[prefab]].kind else { return };
        let base = self.program[prefab].base;
        let is_damaged = base.into_iter().chain([prefab]).any(|prefab| self.damaged_prefabs.contains(&prefab));
        let empty = Blueprint::default();
        let start = base.map_or(&empty, |base| &self.program[base].blueprint);
        let mut merge = self.merge_entries(scope, (!is_damaged).then_some(start), &written.entries);
        for argument in merge.arguments {
            let Some((target, field)) = argument.target.zip(argument.field) else { continue };
            let body = self.add_body(BodyOwner::PrefabArgument(prefab), scope, BodySyntax::Expr(argument.value));
            self.sources[body].sets = Some(field);
            merge.blueprint.settings.push(Setting { target, value: SettingValue::Prefab(body) });
        }
        if is_damaged || merge.is_damaged {
            self.damaged_prefabs.insert(prefab);
        }
        self.program.prefabs[prefab].blueprint = merge.blueprint;
    }
}
