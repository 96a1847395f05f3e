//! Reading a script's value.
//!
//! Reading allocates nothing in the heap and runs no script, so what is being read stays as it is.

use gambol_bytecode::TypeId;
use gambol_bytecode::arithmetic::Lanes;
use gambol_bytecode::world::Role;

use super::{Form, Kind, Value, with_words, wrong_kind};
use crate::heap::{List, Map, Ref, Str};
use crate::host::Error;
use crate::machine::Machine;

/// How many collections may lie inside each other. A script can put a list inside itself.
const DEEPEST_NESTING: u32 = 128;

/// One value of a script, for [`Value::read`].
pub struct Source<'a> {
    pub(in crate::host) machine: &'a mut Machine,
    words: *const u64,
    pub(in crate::host) form: &'a Form,
    /// How many collections it lies in.
    depth: u32,
}

/// The fields of a struct, a tuple or a variant that are still to be read.
pub struct FieldSources<'a> {
    machine: &'a mut Machine,
    words: *const u64,
    types: std::slice::Iter<'a, TypeId>,
    depth: u32,
}

impl<'a> Source<'a> {
    /// # Safety
    /// For `'a`, `words` is a value of type `ty`, except that any reference in it may be `none`.
    #[inline]
    pub(in crate::host) unsafe fn new(machine: &'a mut Machine, ty: TypeId, words: *const u64) -> Self {
        Self { form: &machine.program.host.forms[ty], machine, words, depth: 0 }
    }

    /// # Safety
    /// The same, for the type that `form` is of.
    #[inline]
    pub(in crate::host) unsafe fn of_form(machine: &'a mut Machine, form: &'a Form, words: *const u64) -> Self {
        Self { machine, words, form, depth: 0 }
    }

    /// The first word, of a kind that has one.
    #[inline]
    pub(in crate::host) fn word(&self, is_wanted: impl FnOnce(&Kind) -> bool) -> Result<u64, Error> {
        // SAFETY: the value has a word.
        if is_wanted(&self.form.kind) && self.form.words > 0 { Ok(unsafe { *self.words }) } else { Err(wrong_kind()) }
    }

    /// The reference, of a kind that is one.
    #[inline]
    pub(in crate::host) fn reference(&self, is_wanted: impl FnOnce(&Kind) -> bool) -> Result<Ref, Error> {
        // SAFETY: the callers want only kinds that are references.
        unsafe { Ref::from_word(self.word(is_wanted)?) }.ok_or_else(wrong_kind)
    }

    /// The text, after paying for it. It lives for as long as the collector can see the value.
    #[inline]
    pub(in crate::host) fn text<'t>(mut self) -> Result<&'t str, Error> {
        // SAFETY: the kind says that it is a string.
        let text = unsafe { Str::new(self.reference(|kind| matches!(kind, Kind::Text))?) }.as_str();
        self.machine.spend_on_bytes(text.len())?;
        if self.depth > 0 {
            self.count_copy(text.len())?;
        }
        Ok(text)
    }

    /// The 32-bit lanes of a vector, the first in the lowest bits. Those past its last may hold anything.
    #[inline]
    #[doc(hidden)]
    pub fn vector_bits(&self) -> Result<u128, Error> {
        let low = self.word(|kind| matches!(kind, Kind::Vector(_)))?;
        // SAFETY: the form says that there is a second word.
        let high = if self.form.words > 1 { unsafe { *self.words.add(1) } } else { 0 };
        Ok(u128::from(low) | u128::from(high) << 64)
    }

    #[inline]
    pub(super) fn lanes(&self) -> Result<Lanes, Error> {
        self.vector_bits().map(|bits| std::array::from_fn(|lane| (bits >> (32 * lane)) as u32))
    }

    #[inline]
    pub(super) fn optional(self) -> Result<Option<Self>, Error> {
        let Kind::Optional { payload, has_flag } = self.form.kind else { return Err(wrong_kind()) };
        let (depth, is_present) = (self.depth, self.word(|_| true)? != 0);
        // SAFETY: the payload follows the flag, if there is one.
        Ok(is_present
            .then(|| Self { depth, ..unsafe { Self::new(self.machine, payload, self.words.add(has_flag.into())) } }))
    }

    /// The fields of a struct or a tuple, in order.
    #[inline]
    #[doc(hidden)]
    pub fn fields(self) -> Result<FieldSources<'a>, Error> {
        let Kind::Record(types) = &self.form.kind else { return Err(wrong_kind()) };
        Ok(FieldSources { machine: self.machine, words: self.words, types: types.iter(), depth: self.depth })
    }

    /// Has `read` make a value of the position and the fields of an enum's variant.
    #[inline]
    #[doc(hidden)]
    pub fn variant<T>(self, read: impl FnOnce(usize, FieldSources<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let Kind::Enum(payloads) = &self.form.kind else { return Err(wrong_kind()) };
        let position = usize::try_from(self.word(|_| true)?).unwrap_or(usize::MAX);
        let payload = payloads.get(position).ok_or_else(wrong_kind)?;
        with_words(payload.places.len(), |gathered| {
            for (word, &place) in gathered.iter_mut().zip(&payload.places) {
                // SAFETY: the places are words of the enum.
                *word = unsafe { *self.words.add(place as usize) };
            }
            let Self { machine, depth, .. } = self;
            read(position, FieldSources { machine, words: gathered.as_ptr(), types: payload.fields.iter(), depth })
        })
    }

    /// The elements of a list or a set, or the pairs of a map.
    pub(super) fn elements<T: Value, C: FromIterator<T>>(mut self) -> Result<C, Error> {
        let collection = self.reference(|kind| matches!(kind, Kind::List | Kind::Map))?;
        let forms = &self.machine.program.host.forms;
        let element = forms.element(self.form.ty);
        // SAFETY: the kind says that it is a collection.
        let (words, length) = (forms[element].words, unsafe { collection.length() });
        match self.depth {
            0 => self.machine.scratch.allowance = self.machine.heap.limit(),
            DEEPEST_NESTING => return Err(Error::mismatch("the collections lie too deep inside each other")),
            _ => {}
        }
        self.machine.spend(length)?;
        self.count_copy(length.saturating_mul(size_of::<T>().max(1)))?;

        let (machine, depth) = (self.machine, self.depth + 1);
        // SAFETY: the kind says which collection it is, and a map's value follows its key. Nothing changes meanwhile.
        unsafe {
            let read = |machine: &mut Machine, start| T::read(Source { depth, ..Source::new(machine, element, start) });
            if matches!(self.form.kind, Kind::List) {
                let first = List::new(collection).words(machine).as_ptr();
                return (0..length).map(|index| read(machine, first.add(index * words))).collect();
            }
            let entries = (0..).filter_map(|number| {
                let (key, value) = Map::new(collection).at(machine, number)?;
                Some(read(machine, [key, value].concat().as_ptr()))
            });
            entries.take(length).collect()
        }
    }

    /// A small heap can hold a value that is huge as a tree, so a copy may not be larger than the heap could be.
    fn count_copy(&mut self, bytes: usize) -> Result<(), Error> {
        let left = self.machine.scratch.allowance.checked_sub(bytes);
        self.machine.scratch.allowance = left.ok_or_else(|| self.machine.out_of_memory())?;
        Ok(())
    }

    /// The host's key for one of its objects, or the entity of one of its components.
    #[inline]
    pub(in crate::host) fn host_key(self) -> Result<u64, Error> {
        let object = self.reference(|kind| matches!(kind, Kind::HostObject(_) | Kind::HostComponent(_)))?;
        if let Kind::HostObject(class) = self.form.kind {
            // SAFETY: the verifier has checked that the first field of an `extern class` is an `int`.
            return Ok(unsafe { object.word(self.machine.program.first_field_word(class)) });
        }
        self.entity_of(object)
    }

    /// The same for a value of an abstract class or an interface, if its object happens to be one of the host's.
    pub(super) fn host_key_if_any(self, object: Ref) -> Result<Option<u64>, Error> {
        let (program, class) = (self.machine.program, object.class());
        match program.unit().classes[class].role {
            _ if !program.unit().externs.contains(&class) => Ok(None),
            Role::Component(_) => self.entity_of(object).map(Some),
            // SAFETY: as above.
            _ => Ok(Some(unsafe { object.word(program.first_field_word(class)) })),
        }
    }

    #[inline]
    fn entity_of(self, object: Ref) -> Result<u64, Error> {
        let component = self.machine.component(object)?;
        if !self.machine.is_on_entity(component) {
            let class = self.machine.program.unit().classes[object.class()].short_name();
            return Err(Error::stale(format!("this `{class}` has been removed from its entity")));
        }
        Ok(component.entity().to_word())
    }
}

impl FieldSources<'_> {
    /// Reads the next field.
    #[inline]
    pub fn take<T: Value>(&mut self) -> Result<T, Error> {
        let &ty = self.types.next().ok_or_else(wrong_kind)?;
        // SAFETY: the fields lie one after another.
        let source = Source { depth: self.depth, ..unsafe { Source::new(self.machine, ty, self.words) } };
        self.words = self.words.wrapping_add(source.form.words);
        T::read(source)
    }

    pub(super) fn remaining(&self) -> usize {
        self.types.len()
    }
}
