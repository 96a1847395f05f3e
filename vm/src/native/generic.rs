//! The argument and result types that only the runtime's own primitives use: generic values, and the world's handles.

use gambol_bytecode::Type;

use super::value::one_word_value;
use super::{Reader, Value, Writer};
use crate::heap::{List, Map, Ref};
use crate::link::{LinkedImport, Pattern};
use crate::world::{EntityId, Key, TaskId};

/// A value of the signature's variable `V`, as words. One that is given back must have that type.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a, const V: usize>(pub &'a [u64]);

// SAFETY: the linker has counted the words of the type that the variable stands for.
unsafe impl<const V: usize> Value for Cells<'_, V> {
    type In<'a> = Cells<'a, V>;
    const READS_IN_OPTIONAL: bool = false;

    fn pattern() -> Pattern {
        Pattern::Variable(V)
    }

    #[inline(always)]
    fn words(import: &LinkedImport) -> usize {
        import.variables[V].words
    }

    #[inline(always)]
    fn is_reference(import: &LinkedImport) -> bool {
        import.variables[V].is_reference
    }

    #[inline(always)]
    unsafe fn read<'a>(from: &mut Reader<'a>) -> Self::In<'a> {
        // SAFETY: the caller says that such a value comes next.
        Cells(unsafe { from.words(Self::words(from.import)) })
    }

    #[inline(always)]
    unsafe fn write(value: Self::In<'_>, to: &mut Writer<'_>) {
        // SAFETY: the caller says that there is room for such a value.
        unsafe { to.put(value.0) }
    }
}

/// All the arguments of a variadic primitive. The import's `parameter_cells` say what each is.
pub(crate) struct Printables<'a>(pub &'a [u64]);

// SAFETY: each printable is one cell of one word.
unsafe impl Value for Printables<'_> {
    type In<'a> = Printables<'a>;
    const READS_IN_OPTIONAL: bool = false;

    fn pattern() -> Pattern {
        Pattern::Rest(Pattern::Printable.into())
    }

    #[inline(always)]
    unsafe fn read<'a>(from: &mut Reader<'a>) -> Self::In<'a> {
        // SAFETY: the pattern stands for all the parameters.
        Printables(unsafe { from.rest() })
    }

    unsafe fn write(_: Self::In<'_>, _: &mut Writer<'_>) {
        unreachable!("no primitive gives a list of arguments")
    }
}

/// The last arguments of a variadic primitive, which are objects.
pub(crate) struct MoreObjects<'a>(&'a [u64]);

impl MoreObjects<'_> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Ref> {
        // SAFETY: the pattern makes each word an object, and arguments are roots.
        self.0.iter().map(|&word| unsafe { Ref::from_word_unchecked(word) })
    }
}

// SAFETY: each object is one word.
unsafe impl Value for MoreObjects<'_> {
    type In<'a> = MoreObjects<'a>;
    const READS_IN_OPTIONAL: bool = false;

    fn pattern() -> Pattern {
        Pattern::Rest(Pattern::Object.into())
    }

    #[inline(always)]
    unsafe fn read<'a>(from: &mut Reader<'a>) -> Self::In<'a> {
        // SAFETY: the pattern stands for all the parameters that are left.
        MoreObjects(unsafe { from.rest() })
    }

    unsafe fn write(_: Self::In<'_>, _: &mut Writer<'_>) {
        unreachable!("no primitive gives a list of arguments")
    }
}

/// Declares a wrapper that stands for the references that one pattern fits.
macro_rules! references {
    ($($(#[$doc:meta])* $name:ident($inner:ident) = $pattern:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub(crate) struct $name(pub $inner);

        one_word_value!($name, $name, $pattern, true, |from| $name(references!(@wrap $inner from.reference())), |it| {
            references!(@unwrap $inner it.0).to_word()
        });
    )*};
    (@wrap Ref $object:expr) => { $object };
    (@wrap List $object:expr) => { List::new($object) };
    (@unwrap Ref $value:expr) => { $value };
    (@unwrap List $value:expr) => { $value.object() };
}

fn list_of(element: Pattern) -> Pattern {
    Pattern::List(element.into())
}

references! {
    /// An object of any class. As an argument only.
    Object(Ref) = Pattern::Object;
    /// A list of objects, which are never `none`. As an argument only.
    Objects(List) = list_of(Pattern::Object);
    /// A `task()`.
    Body(Ref) = Pattern::TaskBody;
    /// A `List<task()>`.
    Bodies(List) = list_of(Pattern::TaskBody);
    /// An instance of variable 0. As a result only, and only once the primitive has checked that this is a class.
    Instance(Ref) = Pattern::Variable(0);
    /// A list of variable 0.
    Elements(List) = list_of(Pattern::Variable(0));
    /// A list of variables 0 and 1.
    Pairs(List) = list_of(Pattern::Tuple((0..2).map(Pattern::Variable).collect()));
    /// A list of variables 0, 1 and 2.
    Triples(List) = list_of(Pattern::Tuple((0..3).map(Pattern::Variable).collect()));
    /// A `List<Entity>`.
    Entities(List) = list_of(EntityId::pattern());
    /// A `List<(Task, int)>`.
    Sleepers(List) = list_of(<(TaskId, i64)>::pattern());
}

/// A `Prefab`, which may be any number in a forged bundle.
#[derive(Clone, Copy)]
pub(crate) struct PrefabWord(pub u64);

one_word_value!(Map, Map, Pattern::Map, true, |from| Map::new(from.reference()), |map| map.object().to_word());
one_word_value!(PrefabWord, PrefabWord, Pattern::Exactly(Type::Prefab), false, |from| PrefabWord(from.word()), |it| it
    .0);
one_word_value!(EntityId, EntityId, Pattern::Exactly(Type::Entity), false, |from| Key::from_word(from.word()), |id| {
    id.to_word()
});
one_word_value!(TaskId, TaskId, Pattern::Exactly(Type::Task), false, |from| Key::from_word(from.word()), |id| {
    id.to_word()
});
