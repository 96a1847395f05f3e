//! What each name in a file stands for.

use super::{View, touch};
use crate::hir::{
    Bodies, Body, BodyOwner, Definition, FieldId, FieldKind, FunctionId, Input, LocalId, Receiver, Referent, Type,
    TypeDefId, Visibility,
};
use crate::source::{FileId, Span, Symbol, normalised};
use crate::syntax::ast::{Arguments, Ast, DeclarationKind, ExprId, ExprKind, SpawnEntry};

/// Anything that a name can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Definition(Definition),
    Parameter(FunctionId, usize),
    Local { name: Symbol, span: Span, ty: Type, is_mutable: bool, is_parameter: bool },
}

/// A name, and what it stands for.
#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub span: Span,
    pub target: Target,
}

/// Anything written as a name with arguments.
pub(super) struct Call<'a> {
    /// The last name of what is called.
    pub name: Span,
    pub arguments: &'a Arguments,
}

impl View<'_> {
    pub(super) fn target_at(self, place: Span) -> Option<Occurrence> {
        self.occurrences(place).pop()
    }

    /// The names that touch `area`, in order.
    pub(super) fn occurrences(self, area: Span) -> Vec<Occurrence> {
        let calls = calls(self.ast(area.file));
        let calls: Vec<_> = calls.filter(|call| touch(call.arguments.span, area)).collect();
        // The name of an argument means nothing without that of its callee.
        let wider = calls.iter().fold(area, |wider, call| wider.to(call.name));
        let mut found = self.declared_in(wider);
        let outside_bodies = self.analysis.references_in(area.file).into_iter();
        found.extend(outside_bodies.map(|(span, found)| Occurrence { span, target: Target::Definition(found) }));
        for id in self.analysis.bodies_in(self.module(area.file)) {
            let origin = self.program[id];
            let header =
                if let BodyOwner::Handler(handler) = origin.owner { self.program[handler].span } else { origin.span };
            if touch(header.to(origin.span), wider) {
                self.add_names_in_body(self.analysis.body(id), origin.owner, &mut found);
            }
        }
        self.add_shared_entries(area.file, &mut found);
        found.retain(|found| touch(found.span, wider) && self.is_spelt_out(*found));
        // The sort is stable, so the name of an override stays its own declaration and not a use of what it replaces.
        found.sort_by_key(|found| found.span);
        found.dedup_by_key(|found| found.span);

        let mut named = Vec::new();
        for call in calls.iter().filter(|call| call.arguments.list.iter().any(|argument| argument.name.is_some())) {
            let Ok(callee) = found.binary_search_by_key(&call.name, |found| found.span) else { continue };
            let slots = self.slots(found[callee].target);
            named.extend(call.arguments.list.iter().filter_map(|argument| {
                let name = argument.name?;
                let target = *slots.iter().find(|&&slot| self.name_of(slot) == self.program.text(name.symbol))?;
                Some(Occurrence { span: name.span, target })
            }));
        }
        found.append(&mut named);
        found.retain(|found| touch(found.span, area));
        found.sort_by_key(|found| found.span);
        found.dedup_by_key(|found| found.span);
        found
    }

    /// The parameters or fields that the arguments of `callee` fill.
    pub(super) fn slots(self, callee: Target) -> Vec<Target> {
        let program = self.program;
        let as_slots = |fields: &[FieldId]| {
            let open = fields.iter().filter(|&&field| {
                matches!(program[field].kind, FieldKind::Plain | FieldKind::Shared)
                    && !self.is_detail(Definition::Field(field))
            });
            open.map(|&field| Target::Definition(Definition::Field(field))).collect()
        };
        match self.callee(callee) {
            Some(Definition::Function(function)) => {
                (0..program[function].parameters.len()).map(|position| Target::Parameter(function, position)).collect()
            }
            Some(Definition::Type(def)) => as_slots(&program.all_fields(def)),
            Some(Definition::Variant(def, position)) => as_slots(&program[def].variants[position as usize].fields),
            _ => Vec::new(),
        }
    }

    /// What a call of `target` runs or builds. A built-in type is built by a function of its own.
    pub(super) fn callee(self, target: Target) -> Option<Definition> {
        let program = self.program;
        let def = match target {
            Target::Definition(Definition::Type(def)) => def,
            Target::Definition(Definition::Alias(alias)) => program.declaration(program[alias].target.get())?.0,
            Target::Definition(found @ (Definition::Function(_) | Definition::Variant(..))) => return Some(found),
            _ => return None,
        };
        match program.named(program[def].ty) {
            Some(_) => Some(Definition::Type(def)),
            None => program.member(def, program.names.get("new")?),
        }
    }

    /// Whether `definition` is for the library's own use.
    fn is_detail(self, definition: Definition) -> bool {
        let header = self.program.header(definition);
        header.is_some_and(|header| self.program[header.module].is_library && header.visibility != Visibility::Public)
    }

    /// Where the name of `target` is declared, which also tells it from every other.
    pub(super) fn declaration(self, target: Target) -> Span {
        let program = self.program;
        match target {
            Target::Local { span, .. } => span,
            Target::Parameter(function, position) => program[function].parameters[position].span,
            Target::Definition(Definition::Module(module)) => Span::new(program[module].file, 0..0),
            Target::Definition(Definition::Generic(generic)) => program[generic].span,
            Target::Definition(other) => program.header(other).map(|header| header.span).unwrap_or_default(),
        }
    }

    /// `target`, and all that has to share its name: what it overrides or implements, what overrides or implements
    /// any of those, and the other declarations of a shared field.
    pub(super) fn family(self, target: Target) -> Vec<Target> {
        let program = self.program;
        match target {
            Target::Definition(Definition::Function(method)) => {
                self.related_methods(method).into_iter().map(Definition::Function).map(Target::Definition).collect()
            }
            Target::Parameter(method, position) => {
                let kin = self.related_methods(method).into_iter();
                let kin = kin.filter(|&other| position < program[other].parameters.len());
                let kin = kin.map(|other| Target::Parameter(other, position));
                kin.filter(|&other| self.name_of(other) == self.name_of(target)).collect()
            }
            Target::Definition(Definition::Field(field))
                if let Some(all) = self.analysis.resolution().shared_fields.get(&program[field].header.name)
                    && all.contains(&field) =>
            {
                all.iter().map(|&field| Target::Definition(Definition::Field(field))).collect()
            }
            Target::Definition(Definition::Type(state)) if program[state].state.is_some() => {
                let name = program[state].header.name;
                let origin =
                    |def: TypeDefId| program.lineage(def).take_while(|&def| program[def].header.name == name).last();
                let kin = program.type_defs.ids().filter(|&other| origin(other) == origin(state));
                kin.map(|other| Target::Definition(Definition::Type(other))).collect()
            }
            _ => vec![target],
        }
    }

    /// Two methods of one name are related if some type inherits both.
    fn related_methods(self, method: FunctionId) -> Vec<FunctionId> {
        let program = self.program;
        let name = program[method].header.name;
        let mut family = vec![method];
        if program[method].receiver == Receiver::None {
            return family;
        }
        let inherited_by = |def: TypeDefId| {
            let interfaces = program[def].interfaces.iter().filter_map(|&interface| program.named(interface));
            let members =
                program.lineage(def).chain(interfaces).filter_map(|def| match program[def].members.get(&name)? {
                    Definition::Function(function) => Some(*function),
                    _ => None,
                });
            members.collect::<Vec<_>>()
        };
        let mut groups: Vec<_> = program.type_defs.ids().map(inherited_by).filter(|group| group.len() > 1).collect();
        let mut next = 0;
        while let Some(&member) = family.get(next) {
            for relative in groups.extract_if(.., |group| group.contains(&member)).flatten() {
                if !family.contains(&relative) {
                    family.push(relative);
                }
            }
            next += 1;
        }
        family
    }

    /// The declarations in `area`, but for those in bodies.
    fn declared_in(self, area: Span) -> Vec<Occurrence> {
        let program = self.program;
        let mut targets = Vec::new();
        for (id, def) in program.type_defs.iter().filter(|(_, def)| def.header.span.file == area.file) {
            let variants = (0..def.variants.len() as u32).map(|position| Definition::Variant(id, position));
            let fields = def.fields.iter().chain(def.variants.iter().flat_map(|variant| &variant.fields));
            let members = variants.chain(fields.copied().map(Definition::Field));
            targets.extend(members.chain([Definition::Type(id)]).map(Target::Definition));
        }
        for (id, function) in program.functions.iter().filter(|(_, function)| function.header.span.file == area.file) {
            targets.push(Target::Definition(Definition::Function(id)));
            targets.extend((0..function.parameters.len()).map(|position| Target::Parameter(id, position)));
        }
        let others = (program.globals.ids().map(Definition::Global))
            .chain(program.constants.ids().map(Definition::Constant))
            .chain(program.aliases.ids().map(Definition::Alias))
            .chain(program.prefabs.ids().map(Definition::Prefab))
            .chain(program.generics.ids().map(Definition::Generic));
        let targets = targets.into_iter().chain(others.map(Target::Definition));
        let declared = targets.map(|target| Occurrence { span: self.declaration(target), target });
        declared.filter(|declared| touch(declared.span, area)).collect()
    }

    fn add_names_in_body(self, body: &Body, owner: BodyOwner, found: &mut Vec<Occurrence>) {
        let target = |id: LocalId| {
            let (local, input) = (&body[id], body.inputs.iter().find(|(_, local)| *local == id));
            Some(match (input, owner) {
                (Some(&(Input::Field(field), _)), _) => Target::Definition(Definition::Field(field)),
                (
                    Some(&(Input::Parameter(position), _)),
                    BodyOwner::Function(of) | BodyOwner::ParameterDefault(of, _),
                ) => Target::Parameter(of, position as usize),
                _ => Target::Local {
                    name: local.name?,
                    span: local.span,
                    ty: local.ty,
                    is_mutable: local.is_mutable,
                    is_parameter: input.is_some(),
                },
            })
        };
        found.extend(
            body.locals.iter().filter_map(|(id, local)| Some(Occurrence { span: local.span, target: target(id)? })),
        );
        found.extend(body.references.iter().filter_map(|&(span, referent)| {
            let target = match referent {
                Referent::Local(local) => target(local)?,
                Referent::Definition(definition) => Target::Definition(definition),
            };
            Some(Occurrence { span, target })
        }));
    }

    /// The checker ties `hp = 1` in a spawn to no field unless it knows the prefab.
    fn add_shared_entries(self, file: FileId, found: &mut Vec<Occurrence>) {
        found.extend(spawn_entries(self.ast(file)).filter_map(|entry| {
            let SpawnEntry::Shared(name, _) = entry else { return None };
            let field = *self.analysis.resolution().shared_fields.get(&name.symbol)?.first()?;
            Some(Occurrence { span: name.span, target: Target::Definition(Definition::Field(field)) })
        }));
    }

    /// The checker also records uses that have no name, such as that of an operator's method.
    fn is_spelt_out(self, Occurrence { span, target }: Occurrence) -> bool {
        matches!(target, Target::Definition(Definition::Module(_)))
            || normalised(self.sources.text(span)) == self.name_of(target)
    }
}

pub(super) fn spawn_entries(ast: &Ast) -> impl Iterator<Item = &SpawnEntry> {
    let of_spawns = ast.expressions.iter().flat_map(|expr| match &expr.kind {
        ExprKind::Spawn(spawn) => &spawn.entries[..],
        _ => &[],
    });
    of_spawns.chain(ast.declarations.iter().flat_map(|declaration| match &declaration.kind {
        DeclarationKind::Prefab(prefab) => &prefab.entries[..],
        _ => &[],
    }))
}

pub(super) fn calls(ast: &Ast) -> impl Iterator<Item = Call<'_>> {
    let name_of = |callee: ExprId| {
        let base = if let ExprKind::Generic { base, .. } = ast[callee].kind { base } else { callee };
        match ast[base].kind {
            ExprKind::Name(_) => Some(ast[base].span),
            ExprKind::Member { name, .. } => Some(name?.span),
            _ => None,
        }
    };
    let in_expressions = ast.expressions.iter().filter_map(move |expr| match &expr.kind {
        ExprKind::Call { callee, arguments } => Some(Call { name: name_of(*callee)?, arguments }),
        ExprKind::Goto { state, arguments } => Some(Call { name: state.span, arguments }),
        _ => None,
    });
    in_expressions.chain(spawn_entries(ast).filter_map(|entry| match entry {
        SpawnEntry::Component(path, arguments) => Some(Call { name: path.last().span, arguments }),
        _ => None,
    }))
}
