//! Finds the primitive behind each import, and checks the import's types against the primitive's signature.
//!
//! This is the only check that a primitive's arguments get: after it, calls pass bare words.

use gambol_bytecode::{ClassId, Import, ImportId, Scalar, Table, Type, TypeId, Unit};

use crate::abi::Shortcut;
use crate::host::LinkedFunction;
use crate::machine::Machine;
use crate::native::Natives;

/// How a back end calls a primitive. It gives `true` if it faulted.
///
/// The arguments and the results are arrays of words that do not overlap, and that stay where they are for the whole
/// call, even if it runs scripts. The results are written last.
pub type NativeCode = unsafe extern "C" fn(
    machine: *mut Machine,
    import: *const LinkedImport,
    arguments: *const u64,
    results: *mut u64,
) -> bool;

/// What a primitive may do besides faulting and spending fuel. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effects {
    /// It neither lets the collector run nor changes any field, global or collection.
    Reads,
    /// The collector may run.
    Allocates,
    /// It may change collections.
    ChangesCollections,
    /// It may run any script.
    RunsScripts,
}

/// The types that fit one place of a primitive's signature.
#[derive(Clone, Debug)]
pub enum Pattern {
    Exactly(Type),
    Optional(Box<Pattern>),
    Tuple(Vec<Pattern>),
    List(Box<Pattern>),
    /// A map, or a set, for which the value's variable stands for no type at all.
    Map,
    /// Any type, the same wherever the variable appears. A map's key is variable 0, and its value is variable 1.
    Variable(usize),
    /// Any class or interface.
    Object,
    /// The function type `task()`.
    TaskBody,
    /// A `string`, `int`, `float` or `bool`.
    Printable,
    /// All remaining parameters, each of which fits this.
    Rest(Box<Pattern>),
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub parameters: Vec<Pattern>,
    pub result: Pattern,
}

const VARIABLES: usize = 3;

/// What one variable of a signature stands for in one import.
#[derive(Clone, Copy, Default)]
pub(crate) struct Binding {
    pub ty: Option<TypeId>,
    /// Set if the type is a class or an interface.
    pub class: Option<ClassId>,
    pub words: usize,
    pub is_reference: bool,
}

/// An import with the primitive that serves it.
pub struct LinkedImport {
    /// The primitive, to which a back end passes this very import.
    pub code: NativeCode,
    /// What it may do.
    pub effects: Effects,
    /// What a back end may do in place of calling it.
    pub shortcut: Option<Shortcut>,
    pub(crate) variables: [Binding; VARIABLES],
    pub(crate) parameter_cells: Box<[Scalar]>,
    pub(crate) result: TypeId,
    /// For an import of the host, its own id and the function that `code` calls.
    pub(crate) host: Option<(ImportId, LinkedFunction)>,
}

impl LinkedImport {
    pub(crate) fn of_host(
        code: NativeCode,
        effects: Effects,
        id: ImportId,
        import: &Import,
        to: LinkedFunction,
    ) -> Self {
        let (variables, parameter_cells) = Default::default();
        Self { code, effects, shortcut: None, variables, parameter_cells, result: import.result, host: Some((id, to)) }
    }
}

/// Whatever is not a primitive is for `link_to_host`. The table is whole unless this adds to `problems`.
pub(super) fn link(
    unit: &Unit,
    natives: &Natives,
    shortcut_of: impl Fn(&Import) -> Option<Shortcut>,
    mut link_to_host: impl FnMut(ImportId) -> Result<LinkedImport, String>,
    problems: &mut Vec<String>,
) -> Table<ImportId, LinkedImport> {
    let own = crate::primitives::all();
    let mut linked = Table::default();
    for (id, import) in unit.imports.iter() {
        let Some(native) = own.get(&import.name).or_else(|| natives.get(&import.name)) else {
            problems.extend(link_to_host(id).map(|import| linked.push(import)).err());
            continue;
        };
        let mut matcher = Matcher { unit, variables: [None; VARIABLES] };
        if !matcher.fits_signature(&(native.signature)(), import) {
            problems.push(format!("the program declares `{}` with other types than this host gives it", import.name));
            continue;
        }
        linked.push(LinkedImport {
            code: native.code,
            effects: native.effects,
            shortcut: own.get(&import.name).and_then(|_| shortcut_of(import)),
            variables: std::array::from_fn(|index| matcher.binding(index, import)),
            parameter_cells: unit.types.cells_of(import.parameters.iter().copied()).into(),
            result: import.result,
            host: None,
        });
    }
    linked
}

struct Matcher<'a> {
    unit: &'a Unit,
    /// `Some(None)` is the value of a set.
    variables: [Option<Option<TypeId>>; VARIABLES],
}

impl Matcher<'_> {
    fn fits_signature(&mut self, signature: &Signature, import: &Import) -> bool {
        let parameters_fit = match &signature.parameters[..] {
            [fixed @ .., Pattern::Rest(each)]
                if let Some((first, rest)) = import.parameters.split_at_checked(fixed.len()) =>
            {
                self.all_fit(fixed, first) && rest.iter().all(|&ty| self.fits(each, ty))
            }
            all => self.all_fit(all, &import.parameters),
        };
        parameters_fit && self.fits(&signature.result, import.result)
    }

    fn all_fit(&mut self, patterns: &[Pattern], types: &[TypeId]) -> bool {
        patterns.len() == types.len() && patterns.iter().zip(types).all(|(pattern, &ty)| self.fits(pattern, ty))
    }

    fn fits(&mut self, pattern: &Pattern, id: TypeId) -> bool {
        let unit = self.unit;
        match (pattern, &unit.types[id]) {
            (Pattern::Exactly(wanted), ty) => wanted == ty,
            (Pattern::Optional(pattern), &Type::Optional(inner)) | (Pattern::List(pattern), &Type::List(inner)) => {
                self.fits(pattern, inner)
            }
            (Pattern::Tuple(patterns), Type::Tuple(items)) => self.all_fit(patterns, items),
            (Pattern::Map, &Type::Map(key, value)) => self.bind(0, Some(key)) && self.bind(1, Some(value)),
            (Pattern::Map, &Type::Set(key)) => self.bind(0, Some(key)) && self.bind(1, None),
            (&Pattern::Variable(index), _) => self.bind(index, Some(id)),
            (Pattern::TaskBody, &Type::Object(class)) => {
                unit.tasks.is_some_and(|tasks| unit.is_subclass(class, unit.methods[tasks.start].owner))
            }
            (Pattern::Object, Type::Object(_)) => true,
            (Pattern::Printable, ty) => matches!(ty, Type::String | Type::Int | Type::Float | Type::Bool),
            _ => false,
        }
    }

    fn bind(&mut self, index: usize, ty: Option<TypeId>) -> bool {
        *self.variables[index].get_or_insert(ty) == ty
    }

    /// A variable that the signature does not mention, as in `has<T>()`, is the import's type argument.
    fn binding(&self, index: usize, import: &Import) -> Binding {
        let types = &self.unit.types;
        let ty = self.variables[index].unwrap_or(import.type_arguments.get(index).copied());
        ty.map_or_else(Binding::default, |id| Binding {
            ty,
            class: if let Type::Object(class) = types[id] { Some(class) } else { None },
            words: Scalar::total_words(types.cells(id)),
            is_reference: types.is_reference(id),
        })
    }
}
