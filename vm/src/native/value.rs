//! How the arguments and results of primitives are read from words and written to them.

use gambol_bytecode::Type;
use gambol_bytecode::arithmetic::Word;

use crate::heap::{Ref, copy_words};
use crate::link::{LinkedImport, Pattern};

/// A Rust type that stands for a Gambol type: `i64`, `f64`, `bool`, [`Text`](super::Text), [`Texts`](super::Texts), and
/// `Option`s and tuples of those. Only the runtime can add one.
///
/// # Safety
/// `read`, `write` and `words` agree with the cells of every type that `pattern` fits.
pub unsafe trait Value {
    /// The same type, borrowing from one call.
    type In<'a>;

    /// Whether an `Option` of it may be an argument.
    #[doc(hidden)]
    const READS_IN_OPTIONAL: bool = true;

    #[doc(hidden)]
    fn pattern() -> Pattern;

    #[doc(hidden)]
    #[inline(always)]
    fn words(_: &LinkedImport) -> usize {
        1
    }

    /// Whether an optional of this type is one nullable word.
    #[doc(hidden)]
    #[inline(always)]
    fn is_reference(_: &LinkedImport) -> bool {
        false
    }

    /// # Safety
    /// The next words are a value of a type that `pattern` fits, which the collector can see for `'a`.
    #[doc(hidden)]
    unsafe fn read<'a>(from: &mut Reader<'a>) -> Self::In<'a>;

    /// # Safety
    /// There is room for a value of a type that `pattern` fits.
    #[doc(hidden)]
    unsafe fn write(value: Self::In<'_>, to: &mut Writer<'_>);
}

/// The arguments that are still to be read.
pub struct Reader<'a> {
    pub(crate) import: &'a LinkedImport,
    first: *const u64,
    next: *const u64,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(crate) fn new(import: &'a LinkedImport, first: *const u64) -> Self {
        Self { import, first, next: first }
    }

    /// # Safety
    /// That many words are left.
    #[inline(always)]
    pub(crate) unsafe fn words(&mut self, count: usize) -> &'a [u64] {
        if count == 0 {
            return &[];
        }
        // SAFETY: as the caller says, and arguments stay in place for the whole call.
        unsafe {
            self.next = self.next.add(count);
            std::slice::from_raw_parts(self.next.sub(count), count)
        }
    }

    /// All the words that are left.
    ///
    /// # Safety
    /// Every cell of the import's parameters is one word.
    #[inline(always)]
    pub(crate) unsafe fn rest(&mut self) -> &'a [u64] {
        // SAFETY: `next` lies among the arguments, which have a word for each cell.
        unsafe { self.words(self.import.parameter_cells.len() - self.next.offset_from_unsigned(self.first)) }
    }

    /// # Safety
    /// A word is left.
    #[inline(always)]
    pub(crate) unsafe fn word(&mut self) -> u64 {
        // SAFETY: as the caller says.
        unsafe { self.words(1)[0] }
    }

    /// # Safety
    /// The next word is a reference that is not `none`.
    #[inline(always)]
    pub(crate) unsafe fn reference(&mut self) -> Ref {
        // SAFETY: as the caller says.
        unsafe { Ref::from_word_unchecked(self.word()) }
    }
}

/// The results that are still to be written.
pub struct Writer<'a> {
    import: &'a LinkedImport,
    next: *mut u64,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    pub(crate) fn new(import: &'a LinkedImport, next: *mut u64) -> Self {
        Self { import, next }
    }

    /// # Safety
    /// There is room for these words, and they are well typed there.
    #[inline(always)]
    pub(crate) unsafe fn put(&mut self, words: &[u64]) {
        // SAFETY: as the caller says.
        unsafe { copy_words(words, self.next) };
        self.next = self.next.wrapping_add(words.len());
    }
}

/// Implements [`Value`] for a type that is one word, given how to read and to write that word.
macro_rules! one_word_value {
    ($ty:ty, $borrowed:ty, $pattern:expr, $is_reference:expr, |$from:ident| $read:expr, |$value:ident| $write:expr) => {
        // SAFETY: every type that the pattern fits is one word, of the kind that the two expressions convert.
        unsafe impl $crate::native::Value for $ty {
            type In<'a> = $borrowed;

            fn pattern() -> $crate::link::Pattern {
                $pattern
            }

            #[inline(always)]
            fn is_reference(_: &$crate::link::LinkedImport) -> bool {
                $is_reference
            }

            #[inline(always)]
            unsafe fn read<'a>($from: &mut $crate::native::Reader<'a>) -> Self::In<'a> {
                // SAFETY: the caller says that the next word is one of these.
                unsafe { $read }
            }

            #[inline(always)]
            unsafe fn write($value: Self::In<'_>, to: &mut $crate::native::Writer<'_>) {
                let word = $write;
                // SAFETY: the caller says that there is room for one of these.
                unsafe { to.put(&[word]) }
            }
        }
    };
}
pub(super) use one_word_value;

one_word_value!(i64, i64, Pattern::Exactly(Type::Int), false, |from| Word::from_word(from.word()), |it| it.to_word());
one_word_value!(f64, f64, Pattern::Exactly(Type::Float), false, |from| Word::from_word(from.word()), |it| it.to_word());
one_word_value!(bool, bool, Pattern::Exactly(Type::Bool), false, |from| from.word() != 0, |it| it.to_word());

// SAFETY: an optional reference is that word or zero, and any other optional is a flag and then the value or zeros.
unsafe impl<T: Value> Value for Option<T> {
    type In<'a> = Option<T::In<'a>>;

    fn pattern() -> Pattern {
        Pattern::Optional(T::pattern().into())
    }

    #[inline(always)]
    fn words(import: &LinkedImport) -> usize {
        T::words(import) + usize::from(!T::is_reference(import))
    }

    #[inline(always)]
    unsafe fn read<'a>(from: &mut Reader<'a>) -> Self::In<'a> {
        // A bundle could set the flag and leave a reference in the payload `none`, so no payload with members is read.
        const { assert!(T::READS_IN_OPTIONAL, "an optional argument must be a single word") };
        // SAFETY: the first word is the reference or the flag.
        unsafe {
            let words = from.words(Self::words(from.import));
            let payload = &words[words.len() - T::words(from.import)..];
            (words[0] != 0).then(|| T::read(&mut Reader::new(from.import, payload.as_ptr())))
        }
    }

    #[inline(always)]
    unsafe fn write(value: Self::In<'_>, to: &mut Writer<'_>) {
        // SAFETY: there is room for the flag, if there is one, and for the value.
        unsafe {
            if !T::is_reference(to.import) {
                to.put(&[value.is_some().into()]);
            }
            match value {
                Some(value) => T::write(value, to),
                None => (0..T::words(to.import)).for_each(|_| to.put(&[0])),
            }
        }
    }
}

macro_rules! tuple_values {
    ($(($($ty:ident $index:tt),*))*) => {$(
        // SAFETY: a tuple is the cells of its members, in order.
        #[allow(clippy::unused_unit, unused_unsafe, reason = "the empty tuple is made by the same macro")]
        unsafe impl<$($ty: Value),*> Value for ($($ty,)*) {
            type In<'a> = ($($ty::In<'a>,)*);
            const READS_IN_OPTIONAL: bool = false;

            fn pattern() -> Pattern {
                Pattern::Tuple(vec![$($ty::pattern()),*])
            }

            #[inline(always)]
            fn words(_import: &LinkedImport) -> usize {
                0 $(+ $ty::words(_import))*
            }

            #[inline(always)]
            unsafe fn read<'a>(_from: &mut Reader<'a>) -> Self::In<'a> {
                // SAFETY: the members come one after another.
                unsafe { ($($ty::read(_from),)*) }
            }

            #[inline(always)]
            unsafe fn write(_value: Self::In<'_>, _to: &mut Writer<'_>) {
                // SAFETY: the members go one after another.
                unsafe { $($ty::write(_value.$index, _to);)* }
            }
        }
    )*};
}

tuple_values! { () (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }
