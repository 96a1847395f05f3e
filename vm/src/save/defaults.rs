//! Gives new fields and globals their first values.
//!
//! A constant is written at once. Anything else is a script, which may look at the whole world, so it runs only after
//! every object is complete. Until then its cells hold a *blank*: zero, or an empty string, collection or object. The
//! collector stays stopped until the last field has its value, which keeps the addresses of those cells good.

use gambol_bytecode::migration::Initial;
use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, FunctionId, Referent, Scalar, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Purpose;
use super::catalogue::{FieldInfo, FieldKind};
use super::error::{LoadError, Loading};
use super::loader::{Loader, Place};
use super::order::{Order, Turn};
use super::plan::RecordPlan;
use super::values::Target;
use crate::heap::{Ref, copy_words};
use crate::world::Part;

/// The address and the type of each cell of a value.
type Cells = SmallVec<[(*mut u64, Scalar); 1]>;

/// A first value that is known, but not written yet.
struct Assignment {
    value: Value,
    target: Cells,
}

enum Value {
    Constant(&'static [gambol_bytecode::Literal]),
    Call(FunctionId, Cells),
}

#[derive(Default)]
pub(super) struct Defaults {
    globals: Vec<Assignment>,
    fields: Vec<Assignment>,
    /// The new defaults of slots that held their old ones. They wait until the slots have been filled.
    retuned: Vec<Assignment>,
    retuned_slots: FxHashSet<u64>,
    /// New `require` fields, each with its component, its cell and the class that it needs.
    unbound: Vec<(Part, *mut u64, ClassId, Place)>,
    blanks: FxHashMap<ClassId, Ref>,
}

impl Defaults {
    /// How many fields wait for a script.
    pub fn computed_fields(&self) -> usize {
        self.fields.len()
    }
}

fn cells_at(target: Target, scalars: &[Scalar]) -> Cells {
    scalars.iter().enumerate().map(|(cell, &scalar)| (target.from(cell).address(), scalar)).collect()
}

impl Loader<'_> {
    pub(super) fn start_global(&mut self, start: FunctionId, scalars: &[Scalar], target: Target) -> Loading {
        let target = cells_at(target, scalars);
        self.write_blank(&target)?;
        self.defaults.globals.push(Assignment { value: Value::Call(start, Cells::new()), target });
        Ok(())
    }

    /// Starts the field at `position` of a `record`, whose earlier fields have been started or read.
    pub(super) fn start_field(
        &mut self,
        fields: &'static [FieldInfo],
        position: usize,
        record: Target,
        part: Option<Part>,
    ) -> Loading {
        let (field, types) = (&fields[position], &self.program.unit().types);
        let target = record.from(field.cells.start);
        match (field.kind, part, field.constant_default()) {
            _ if field.cells.is_empty() => return Ok(()),
            (FieldKind::Plain, _, Some(literals)) if self.program.unit().slot_of(field.ty).is_none() => {
                for (cell, (&literal, scalar)) in literals.iter().zip(types.cells(field.ty)).enumerate() {
                    target.from(cell).set(&super::literal_words(self.program, literal)[..scalar.words()]);
                }
                return Ok(());
            }
            (FieldKind::State | FieldKind::Changed, ..) => return Ok(()),
            (FieldKind::Required(class), Some(component), _) => {
                self.defaults.unbound.push((component, target.address(), class, self.place));
                return Ok(());
            }
            (FieldKind::Shared(class), Some(component), _) => {
                let (slot, is_new) = self.slot_beside(component, class)?;
                target.set(&[slot.object().to_word()]);
                if !is_new {
                    return Ok(());
                }
            }
            _ if field.initial.is_none() && matches!(types[field.ty], Type::Optional(_)) => return Ok(()),
            _ => {}
        }
        let assignment = self.assignment(fields, position, record)?;
        self.assign(assignment)
    }

    /// Notes that the slot in a shared field held that field's old default. The first such field decides.
    pub(super) fn retune_slot(&mut self, plan: &RecordPlan, position: usize, record: Target) -> Loading {
        if self.defaults.retuned_slots.insert(record.from(plan.fields[position].cells.start).get()) {
            // An earlier shared field that this default reads may be new and have no slot yet. Then the old value stays.
            self.defaults.retuned.extend(self.assignment(plan.fields, position, record).ok());
        }
        Ok(())
    }

    fn assignment(&self, fields: &'static [FieldInfo], position: usize, record: Target) -> Loading<Assignment> {
        let value = match &fields[position].initial {
            Some(Initial::Constant(literals)) => Value::Constant(literals),
            Some(Initial::Computed { function, inputs }) => {
                let inputs = inputs.iter().map(|&input| self.value_cells(&fields[input as usize], record));
                Value::Call(*function, inputs.collect::<Loading<Vec<_>>>()?.into_iter().flatten().collect())
            }
            None => return Err(self.misfit("is new, and has no default")),
        };
        Ok(Assignment { value, target: self.value_cells(&fields[position], record)? })
    }

    /// Where the value of a field lies, which for a shared one is in its slot.
    fn value_cells(&self, field: &FieldInfo, record: Target) -> Loading<Cells> {
        let (unit, target) = (self.program.unit(), record.from(field.cells.start));
        let Some((class, ty)) = unit.slot_of(field.ty) else { return Ok(cells_at(target, unit.types.cells(field.ty))) };
        // SAFETY: the field holds a slot of this class or nothing, and the slot's value follows its flag.
        let value = unsafe {
            let slot = Ref::from_word(target.get()).ok_or_else(|| self.misfit("has no slot"))?;
            Target::new(slot.words(), &self.program.field_layout(class).offsets[1..])
        };
        Ok(cells_at(value, unit.types.cells(ty)))
    }

    fn assign(&mut self, assignment: Assignment) -> Loading {
        let Value::Constant(literals) = assignment.value else {
            self.write_blank(&assignment.target)?;
            self.defaults.fields.push(assignment);
            return Ok(());
        };
        for (&literal, &(address, scalar)) in literals.iter().zip(&assignment.target) {
            // SAFETY: the verifier has checked the literal against the type of this cell.
            unsafe { copy_words(&super::literal_words(self.program, literal)[..scalar.words()], address) };
        }
        Ok(())
    }

    /// Makes sure that no reference among `cells` is missing.
    fn write_blank(&mut self, cells: &[(*mut u64, Scalar)]) -> Loading {
        let program = self.program;
        let mut pending = Cells::from_slice(cells);
        while let Some((address, scalar)) = pending.pop() {
            let Scalar::Ref(referent) = scalar else { continue };
            let object = match referent {
                Referent::String => program.empty_string().object(),
                Referent::Collection(ty) => self.attempt(|it| it.allocate_zeroed(program.collection_allocation(ty)))?,
                Referent::Object(wanted) => self.blank_object(wanted, &mut pending)?,
            };
            // SAFETY: the object is of the type of this cell.
            unsafe { address.write(object.to_word()) };
        }
        Ok(())
    }

    /// The one blank that stands for any `wanted`. If it is new, its own cells are added to `pending`.
    fn blank_object(&mut self, wanted: ClassId, pending: &mut Cells) -> Loading<Ref> {
        if let Some(&known) = self.defaults.blanks.get(&wanted) {
            return Ok(known);
        }
        let (program, classes) = (self.program, &self.program.unit().classes);
        let enums_held = |class: &ClassId| {
            let holds_enum =
                |cell: &&Scalar| matches!(cell, Scalar::Ref(Referent::Object(it)) if classes[*it].role == Role::Enum);
            program.field_layout(*class).cells.iter().filter(holds_enum).count()
        };
        let class = program.instances(wanted).iter().min_by_key(enums_held);
        let class =
            class.ok_or_else(|| self.misfit(format!("needs a `{}`, which nothing makes", classes[wanted].name)))?;
        let object = self.attempt(|machine| machine.allocate_zeroed(program.class_allocation(class)))?;
        Part::new(program, object).into_iter().for_each(Part::mark_removed);
        let layout = program.field_layout(class);
        // SAFETY: these are the cells of the new object.
        pending.extend(cells_at(unsafe { Target::new(object.words(), &layout.offsets) }, &layout.cells));
        Ok(*self.defaults.blanks.entry(wanted).or_insert(object))
    }

    /// Binds what is newly required.
    pub(super) fn bind_requirements(&mut self) -> Loading {
        for (component, cell, class, place) in std::mem::take(&mut self.defaults.unbound) {
            self.place = place;
            if let Some(sibling) = self.required_sibling(component, class)? {
                // SAFETY: the sibling is of the class of this cell.
                unsafe { cell.write(sibling.object().to_word()) };
            }
        }
        Ok(())
    }

    /// Runs the defaults, and lets the collector run again.
    pub(super) fn run_defaults(&mut self) -> Loading {
        std::mem::take(&mut self.defaults.retuned).into_iter().try_for_each(|assignment| self.assign(assignment))?;
        let Defaults { globals, fields, blanks, .. } = std::mem::take(&mut self.defaults);
        self.machine.heap.presume_alive();
        self.machine.heap.is_collector_stopped = !fields.is_empty();
        self.machine.held.extend(blanks.values().copied());
        let outcome =
            self.in_order(globals, fields).into_iter().try_for_each(|call| self.call_default(call.1, &call.2, &call.3));
        self.machine.held.clear();
        outcome?;
        self.machine.heap.is_collector_stopped = false;
        self.refuse_escaped(&blanks)
    }

    /// Each call with its turn, its function, its inputs and its target.
    fn in_order(&self, globals: Vec<Assignment>, fields: Vec<Assignment>) -> Vec<(Turn, FunctionId, Cells, Cells)> {
        let as_call = |assignment: Assignment| match assignment.value {
            Value::Call(function, inputs) => Some((Turn::Global, function, inputs, assignment.target)),
            Value::Constant(_) => None,
        };
        let mut calls: Vec<_> = globals.into_iter().filter_map(as_call).collect();
        let mut order = Order::new(self.program, calls.iter().map(|call| call.1).collect());
        let mut late_cells: FxHashSet<*mut u64> = FxHashSet::default();
        for (_, function, inputs, target) in fields.into_iter().filter_map(as_call) {
            let after_input = |cell: &(*mut u64, Scalar)| {
                if late_cells.contains(&cell.0) { Turn::AfterGlobals } else { Turn::BeforeGlobals }
            };
            let turn = inputs.iter().map(after_input).fold(order.earliest(function), Turn::max);
            if turn == Turn::AfterGlobals {
                late_cells.extend(target.iter().map(|cell| cell.0));
            }
            calls.push((turn, function, inputs, target));
        }
        calls.sort_by_key(|call| call.0);
        calls
    }

    /// No order serves defaults that read each other. A blank object that one of them kept must not stay in the world.
    fn refuse_escaped(&self, blanks: &FxHashMap<ClassId, Ref>) -> Loading {
        if blanks.is_empty() {
            return Ok(());
        }
        let addresses: FxHashSet<usize> = blanks.values().map(|blank| blank.address()).collect();
        let reachable = self.machine.capture(Purpose::Hash).1.unwrap_or_default();
        match reachable.into_iter().flatten().find(|object| addresses.contains(&object.address())) {
            Some(blank) => Err(LoadError::Incompatible(format!(
                "a new default keeps a `{}` from a new field or global that has no value yet; add them one at a time",
                self.program.unit().classes[blank.class()].name
            ))),
            None => Ok(()),
        }
    }

    fn call_default(&mut self, function: FunctionId, inputs: &Cells, target: &Cells) -> Loading {
        let parameters = self.program.unit().functions[function].parameters();
        let (mut arguments, mut fits) = (Vec::new(), inputs.len() == parameters.len());
        for (&(address, scalar), &parameter) in inputs.iter().zip(parameters) {
            // SAFETY: the cell exists, and holds a value of its type or zero.
            let words = unsafe { std::slice::from_raw_parts(address, scalar.words()) };
            // SAFETY: as above.
            fits &= match scalar.referent().map(|referent| (referent, unsafe { Ref::from_word(words[0]) })) {
                None => scalar == parameter,
                Some((_, None)) => matches!(parameter, Scalar::Nullable(_)),
                Some((Referent::String, Some(_))) => parameter.referent() == Some(Referent::String),
                Some((_, Some(object))) => self.machine.fits(object, parameter),
            };
            arguments.extend_from_slice(words);
        }
        if !fits {
            let name = &self.program.unit().functions[function].name;
            return Err(LoadError::Incompatible(format!(
                "the default of `{name}` cannot be given the fields that it reads"
            )));
        }
        let mut results = vec![0; target.iter().map(|(_, scalar)| scalar.words()).sum()];
        self.machine.withheld_faults = Some(Vec::new());
        // SAFETY: the arguments have just been checked, and the verifier has checked that the function gives the
        // target's cells.
        let outcome = self.machine.as_world(|machine| unsafe { machine.call(function, &arguments, &mut results) });
        if let Some(fault) = self.machine.withheld_faults.take().and_then(|mut faults| faults.pop()) {
            return Err(LoadError::Faulted(fault));
        }
        self.attempt(|_| outcome)?;
        let mut words = &results[..];
        for &(address, scalar) in target {
            // SAFETY: these are the words for that cell. A global needs no barrier, and for a field none is on.
            unsafe { copy_words(words.split_off(..scalar.words()).unwrap_or_default(), address) };
        }
        Ok(())
    }
}
