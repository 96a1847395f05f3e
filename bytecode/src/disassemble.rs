//! Writes a unit as text, with names in place of ids.
//!
//! A step reads `results = Instruction(constants) operands`. A register shows its type where it is first written.

use std::any::Any;
use std::fmt::{self, Display, Write};

use crate::world::{Handler, Role};
use crate::*;

/// How deep the name of a type is spelled out. Types share their parts, so a full name can be of any length.
const NAME_DEPTH: usize = 5;
/// How many items of a tuple its name shows.
const NAME_ITEMS: usize = 6;

/// The whole of `unit`: its classes, globals, imports, prefabs, entries and functions.
pub fn disassemble(unit: &Verified) -> String {
    fmt::from_fn(|out| write_unit(out, unit)).to_string()
}

/// One function of `unit`. It must name only what exists, but need not be valid otherwise.
pub fn disassemble_function(unit: &Unit, function: &Function) -> String {
    fmt::from_fn(|out| write_function(out, unit, function)).to_string()
}

/// The type `id` as source writes it. Very deep or long types are cut short with `..`.
pub fn type_name(unit: &Unit, id: TypeId) -> String {
    spell_type(unit, id, NAME_DEPTH)
}

/// The type of a register as source writes it.
pub fn scalar_name(unit: &Unit, scalar: Scalar) -> String {
    match scalar {
        Scalar::Int => "int".into(),
        Scalar::Float => "float".into(),
        Scalar::Bool => "bool".into(),
        Scalar::Vector(kind) => kind.name().into(),
        Scalar::Entity => "Entity".into(),
        Scalar::Task => "Task".into(),
        Scalar::Prefab => "Prefab".into(),
        Scalar::Ref(Referent::String) => "string".into(),
        Scalar::Ref(Referent::Collection(id)) => type_name(unit, id),
        Scalar::Ref(Referent::Object(class)) => unit.classes[class].name.clone(),
        Scalar::Nullable(referent) => scalar_name(unit, Scalar::Ref(referent)) + "?",
    }
}

fn spell_type(unit: &Unit, id: TypeId, depth: usize) -> String {
    let inner = |id: &TypeId| depth.checked_sub(1).map_or("..".into(), |depth| spell_type(unit, *id, depth));
    match &unit.types[id] {
        Type::Optional(payload) => inner(payload) + "?",
        Type::Tuple(items) => {
            let rest = (items.len() > NAME_ITEMS).then(|| "..".into());
            format!("({})", list(items.iter().take(NAME_ITEMS).map(inner).chain(rest)))
        }
        Type::Struct(StructType { name, .. }) | Type::Enum(EnumType { name, .. }) => name.clone(),
        Type::List(element) => format!("List<{}>", inner(element)),
        Type::Map(key, value) => format!("Map<{}, {}>", inner(key), inner(value)),
        Type::Set(element) => format!("Set<{}>", inner(element)),
        _ => scalar_name(unit, unit.types.cells(id)[0]),
    }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn binding(mutable: bool) -> &'static str {
    if mutable { "var" } else { "let" }
}

fn write_unit(out: &mut impl Write, unit: &Unit) -> fmt::Result {
    for class in unit.classes.values() {
        write_class(out, unit, class)?;
    }
    for Global { name, ty, mutable, start } in unit.globals.values() {
        writeln!(out, "{} {name}: {} = {}", binding(*mutable), type_name(unit, *ty), unit.functions[*start].name)?;
    }
    for import in unit.imports.values() {
        let keyword = if import.pure { "pure" } else { "import" };
        let parameters = list(import.parameters.iter().map(|&ty| type_name(unit, ty)));
        writeln!(out, "{keyword} {}({parameters}) -> {}", import.name, type_name(unit, import.result))?;
    }
    for prefab in unit.prefabs.values() {
        let components = list(prefab.components.iter().map(|&class| &unit.classes[class].name));
        writeln!(out, "prefab {} {{ {components} }}", prefab.name)?;
    }
    if let Some(main) = unit.main {
        writeln!(out, "main = {}", unit.functions[main].name)?;
    }
    for test in &unit.tests {
        writeln!(out, "test {:?} = {}", test.name, unit.functions[test.function].name)?;
    }
    unit.functions.values().iter().try_for_each(|function| {
        writeln!(out)?;
        write_function(out, unit, function)
    })
}

fn write_class(out: &mut impl Write, unit: &Unit, class: &Class) -> fmt::Result {
    let keyword = match (&class.role, class.kind) {
        (Role::Plain, ClassKind::Concrete) => "class",
        (Role::Plain, ClassKind::Abstract) => "abstract",
        (Role::Plain, ClassKind::Interface) => "interface",
        (Role::Component(_), _) => "component",
        (Role::State(_), _) => "state",
        (Role::Slot { .. }, _) => "slot",
        (Role::Draft { .. }, _) => "draft",
        (Role::Wait { .. }, _) => "wait",
        (Role::Enum, _) => "enum",
    };
    let above = list(class.base.iter().chain(&class.interfaces).map(|&above| &unit.classes[above].name));
    writeln!(out, "{keyword} {}{}{above}", class.name, if above.is_empty() { "" } else { " : " })?;
    for field in &class.fields {
        writeln!(out, "    {} {}: {}", binding(field.mutable), field.name, type_name(unit, field.ty))?;
    }
    for &(method, function) in &class.methods {
        writeln!(out, "    {} = {}", unit.methods[method].name, unit.functions[function].name)?;
    }
    hooks(unit, &class.role)
        .into_iter()
        .try_for_each(|(event, function)| writeln!(out, "    on {event} = {}", unit.functions[function].name))
}

/// The functions that the world calls for a class, each with its occasion.
fn hooks(unit: &Unit, role: &Role) -> Vec<(String, FunctionId)> {
    let (named, handlers): (Vec<_>, &[Handler]) = match role {
        Role::Component(component) => {
            let phases = &component.phases;
            let mut named = vec![
                ("create", component.create),
                ("start", component.start),
                ("fixed_update", phases.fixed_update.map(|phase| phase.function)),
                ("update", phases.update.map(|phase| phase.function)),
                ("late_update", phases.late_update.map(|phase| phase.function)),
                ("draw", phases.draw.map(|phase| phase.function)),
                ("destroy", component.destroy),
            ];
            named.extend(component.watchers.iter().map(|watcher| ("changed", Some(watcher.function))));
            (named, &component.handlers)
        }
        Role::State(state) => (vec![("enter", state.enter), ("exit", state.exit)], &state.handlers),
        Role::Draft { build } => (vec![("build", Some(*build))], &[]),
        Role::Plain | Role::Slot { .. } | Role::Wait { .. } | Role::Enum => return Vec::new(),
    };
    let named = named.into_iter().filter_map(|(event, function)| Some((event.to_string(), function?)));
    named.chain(handlers.iter().map(|handler| (type_name(unit, handler.message), handler.function))).collect()
}

fn write_function(out: &mut impl Write, unit: &Unit, function: &Function) -> fmt::Result {
    let mut introduced = vec![false; function.registers.len()];
    let mut written = |reg: Reg| match std::mem::replace(&mut introduced[reg.index()], true) {
        true => format!("{reg:?}"),
        false => format!("{reg:?}: {}", scalar_name(unit, function.registers[reg])),
    };
    write!(out, "fn {}({})", function.name, list((0..function.parameter_count).map(Reg).map(&mut written)))?;
    let results = list(function.results.iter().map(|&result| scalar_name(unit, result)));
    writeln!(out, "{}{results}", if results.is_empty() { "" } else { " -> " })?;
    for (id, block) in function.blocks.iter() {
        if id != BlockId::ENTRY {
            writeln!(out, "{id:?}:")?;
        }
        let mut last_place = String::new();
        for step in &block.steps {
            let mut results = Vec::new();
            step.instr.for_each_write(|reg| results.push(written(reg)));
            let assignment = if results.is_empty() { String::new() } else { list(results) + " = " };
            let line = assignment + &operation(unit, function, &step.instr);
            match step.site.map(|site| place(unit, site)).filter(|place| *place != last_place) {
                Some(place) => {
                    writeln!(out, "    {line:<68} // {place}")?;
                    last_place = place;
                }
                None => writeln!(out, "    {line}")?,
            }
        }
        writeln!(out, "    {}", exit(&block.exit))?;
    }
    Ok(())
}

fn place(unit: &Unit, site: SiteId) -> String {
    let Site { function, file, line, .. } = unit.sites[site];
    if line == 0 { unit.strings[function].clone() } else { format!("{}:{line}", unit.strings[file]) }
}

fn with_operands(operation: String, operands: Vec<String>) -> String {
    if operands.is_empty() { operation } else { format!("{operation} {}", list(operands)) }
}

fn operation(unit: &Unit, function: &Function, instr: &Instr) -> String {
    let mut constants = Vec::new();
    instr.for_each_constant(|_, value, debug| constants.push(name_of(unit, value).unwrap_or(format!("{debug:?}"))));
    if let Instr::GetField { object, cell, .. } | Instr::SetField { object, cell, .. } = *instr {
        constants = vec![cell_name(unit, function.registers[object], cell).unwrap_or(cell.to_string())];
    }
    let operation = match instr {
        Instr::Unary { .. } | Instr::Binary { .. } => list(constants),
        _ if constants.is_empty() => instr.name().into(),
        _ => format!("{}({})", instr.name(), list(constants)),
    };
    let mut operands = Vec::new();
    instr.for_each_read(|reg| operands.push(format!("{reg:?}")));
    with_operands(operation, operands)
}

/// The name of the field that holds `cell`, with the position in it if it has several.
fn cell_name(unit: &Unit, object: Scalar, cell: u32) -> Option<String> {
    let Referent::Object(class) = object.referent()? else { return None };
    let mut position = cell as usize;
    for field in &unit.classes[class].fields {
        match unit.types.cells(field.ty).len() {
            width if position >= width => position -= width,
            1 => return Some(field.name.clone()),
            _ => return Some(format!("{}.{position}", field.name)),
        }
    }
    None
}

/// What an operand that is an id or a literal stands for.
fn name_of(unit: &Unit, constant: &dyn Any) -> Option<String> {
    None.or(constant.downcast_ref::<ClassId>().map(|&id| unit.classes[id].name.clone()))
        .or(constant.downcast_ref::<MethodId>().map(|&id| unit.methods[id].name.clone()))
        .or(constant.downcast_ref::<FunctionId>().map(|&id| unit.functions[id].name.clone()))
        .or(constant.downcast_ref::<GlobalId>().map(|&id| unit.globals[id].name.clone()))
        .or(constant.downcast_ref::<ImportId>().map(|&id| unit.imports[id].name.clone()))
        .or(constant.downcast_ref::<StringId>().map(|&id| literal(unit, Literal::String(id))))
        .or(constant.downcast_ref::<Literal>().map(|&value| literal(unit, value)))
}

fn literal(unit: &Unit, value: Literal) -> String {
    match value {
        Literal::Zero => "zero".into(),
        Literal::Int(value) => value.to_string(),
        Literal::Float(bits) => format!("{:?}", f64::from_bits(bits)),
        Literal::Bool(value) => value.to_string(),
        Literal::Vector(lanes) => list(lanes.map(|lane| format!("{lane:#x}"))),
        Literal::String(id) => format!("{:?}", unit.strings[id]),
        Literal::Prefab(id) => format!("prefab {}", unit.prefabs[id].name),
    }
}

fn exit(exit: &Exit) -> String {
    let name = match exit {
        Exit::Jump(_) => "Jump",
        Exit::Branch { .. } => "Branch",
        Exit::Switch { .. } => "Switch",
        Exit::Return(_) => "Return",
        Exit::Unreachable => "Unreachable",
    };
    let reads = exit.reads().iter().map(|reg| format!("{reg:?}"));
    with_operands(name.into(), reads.chain(exit.targets().map(|target| format!("{target:?}"))).collect())
}

/// A type as a script writes it, without modules.
pub fn source_type_name(unit: &Unit, id: TypeId) -> String {
    type_name(unit, id).split_inclusive(['<', '(', ' ']).map(Unit::short_name).collect()
}
