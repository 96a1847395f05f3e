//! References, and the header that every object starts with.
//!
//! A header is one word: a 32-bit [`Shape`], then 32 bits that belong to the object's kind (a collection's version, a
//! string's hash, a component's flags). It holds no address, so the heap says nothing about where code lies.

use std::num::NonZeroUsize;

use gambol_bytecode::{ClassId, TypeId};

use super::Heap;

/// In the extra bits of a string or buffer: it has an allocation of its own.
pub(super) const LARGE: u32 = 1;
/// In the extra bits of a string: it is a constant, which the program owns.
pub(super) const STATIC: u32 = 2;

/// What an object is, and so where its references are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// An object of a class. The header holds the bare id, for dispatch.
    Instance(ClassId),
    /// A list, map or set of this type, or else one boxed value of it.
    Typed(TypeId),
    /// A string that holds its own bytes.
    Text,
    /// A string that is the start of a buffer.
    TextView,
    /// Storage that only its owner knows how to read.
    Buffer,
}

impl Shape {
    const TYPED: u32 = 1 << 31;
    const TEXT: u32 = crate::abi::text::HOLDS_BYTES;
    const TEXT_VIEW: u32 = u32::MAX - 1;
    const BUFFER: u32 = u32::MAX - 2;

    /// The header of an object of this shape.
    #[inline]
    pub fn header(self, extra: u32) -> u64 {
        let id = match self {
            Self::Instance(class) => class.0,
            Self::Typed(ty) => Self::TYPED | ty.0,
            Self::Text => Self::TEXT,
            Self::TextView => Self::TEXT_VIEW,
            Self::Buffer => Self::BUFFER,
        };
        u64::from(id) | u64::from(extra) << 32
    }
}

const _: () = assert!(cfg!(target_endian = "little"), "headers and lanes are laid out for little-endian machines");

/// The address of a live object. See the [module above](super) for what keeps it live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Ref(NonZeroUsize);

impl Ref {
    /// # Safety
    /// `address` is that of a live object with a header.
    #[inline]
    pub unsafe fn at(address: usize) -> Self {
        // SAFETY: no object lies at zero.
        Self(unsafe { NonZeroUsize::new_unchecked(address) })
    }

    /// # Safety
    /// `word` is zero or a live reference.
    #[inline]
    pub unsafe fn from_word(word: u64) -> Option<Self> {
        NonZeroUsize::new(word as usize).map(Self)
    }

    /// # Safety
    /// `word` is a live reference.
    #[inline]
    pub unsafe fn from_word_unchecked(word: u64) -> Self {
        // SAFETY: as the caller says.
        unsafe { Self::at(word as usize) }
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.get()
    }

    #[inline]
    pub fn to_word(self) -> u64 {
        self.address() as u64
    }

    /// The object's words, starting with its header.
    #[inline]
    pub fn words(self) -> *mut u64 {
        std::ptr::with_exposed_provenance_mut(self.address())
    }

    #[inline]
    fn shape_id(self) -> u32 {
        // SAFETY: every object starts with a header.
        unsafe { self.words().cast::<u32>().read() }
    }

    #[inline]
    pub fn shape(self) -> Shape {
        match self.shape_id() {
            id if id < Shape::TYPED => Shape::Instance(ClassId(id)),
            Shape::TEXT => Shape::Text,
            Shape::TEXT_VIEW => Shape::TextView,
            Shape::BUFFER => Shape::Buffer,
            id => Shape::Typed(TypeId(id - Shape::TYPED)),
        }
    }

    /// The class of an instance. Anything else gives an id that no table has.
    #[inline]
    pub fn class(self) -> ClassId {
        ClassId(self.shape_id())
    }

    /// The type of a collection or a boxed value. Anything else gives an id that no table has.
    #[inline]
    pub fn ty(self) -> TypeId {
        TypeId(self.shape_id() ^ Shape::TYPED)
    }

    /// The number of elements of a collection.
    ///
    /// # Safety
    /// It is a list, a map or a set.
    #[inline]
    pub unsafe fn length(self) -> usize {
        // SAFETY: every collection has this word.
        unsafe { self.word(super::list::LENGTH) as usize }
    }

    /// The half of the header that belongs to the object's kind.
    #[inline]
    pub fn extra(self) -> u32 {
        // SAFETY: every object starts with a header.
        unsafe { self.words().cast::<u32>().add(1).read() }
    }

    /// # Safety
    /// The bits keep the meaning that the object's kind gives them.
    #[inline]
    pub unsafe fn set_extra(self, extra: u32) {
        // SAFETY: every object starts with a header.
        unsafe { self.words().cast::<u32>().add(1).write(extra) }
    }

    /// # Safety
    /// The object has an initialised word at `index`.
    #[inline]
    pub unsafe fn word(self, index: usize) -> u64 {
        // SAFETY: as the caller says.
        unsafe { self.words().add(index).read() }
    }

    /// Stores without the write barrier.
    ///
    /// # Safety
    /// The object has a word at `index`, for which `value` is well typed, and no reference is overwritten.
    #[inline]
    pub unsafe fn set_word(self, index: usize, value: u64) {
        // SAFETY: as the caller says.
        unsafe { self.words().add(index).write(value) }
    }

    /// # Safety
    /// The word at `index` is a reference, nullable or not.
    #[inline]
    pub unsafe fn reference(self, index: usize) -> Option<Self> {
        // SAFETY: a live object's references are live.
        unsafe { Self::from_word(self.word(index)) }
    }

    /// Stores through the write barrier.
    ///
    /// # Safety
    /// The word at `index` is a reference, for which `value` is well typed.
    #[inline]
    pub unsafe fn set_reference(self, heap: &mut Heap, index: usize, value: Option<Self>) {
        // SAFETY: as the caller says.
        unsafe {
            heap.before_dropping(self.reference(index));
            self.set_word(index, value.map_or(0, Self::to_word));
        }
    }
}

/// The references of one value, which lie at the word offsets `references` from `start`.
///
/// # Safety
/// Each of those words is zero or a live reference, for as long as the iterator is used.
#[inline]
pub(crate) unsafe fn references_in(start: *const u64, references: &[u32]) -> impl Iterator<Item = Ref> {
    // SAFETY: as the caller says.
    references.iter().filter_map(move |&offset| unsafe { Ref::from_word(start.add(offset as usize).read()) })
}

/// Copies a few words. Most keys and values are one, for which a call of `memcpy` would be most of the cost.
///
/// # Safety
/// `target` has room for them, elsewhere.
#[inline(always)]
pub(crate) unsafe fn copy_words(words: &[u64], target: *mut u64) {
    // SAFETY: as the caller says.
    unsafe {
        // The words have usually just been stored one by one, and a wider load of them would stall the processor.
        let word = |source: &u64| std::ptr::read_volatile(source);
        match words {
            [] => {}
            [a] => target.write(*a),
            [a, b] => target.cast::<[u64; 2]>().write([word(a), word(b)]),
            [a, b, c] => target.cast::<[u64; 3]>().write([word(a), word(b), word(c)]),
            _ => target.copy_from_nonoverlapping(words.as_ptr(), words.len()),
        }
    }
}

/// Tells the processor that what is at `address`, which may be any number, is about to be read.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch cannot fault, and every x86-64 processor has this one.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    let _ = address;
}
