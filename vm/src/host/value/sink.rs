//! Writing a value for a script.
//!
//! The words start as zero, and whatever is allocated on the way goes into `Machine::held`. Code that writes a value
//! may leave parts of it out, so the references that cannot be `none` are checked at the end.

use gambol_bytecode::arithmetic::Lanes;
use gambol_bytecode::{Type, TypeId};

use super::{Form, Kind, Value, with_words, wrong_kind};
use crate::heap::{List, Map, Str};
use crate::host::Error;
use crate::machine::Machine;
use crate::world::EntityId;

/// The place for one value of a script, for [`Value::write`].
pub struct Sink<'a> {
    pub(in crate::host) machine: &'a mut Machine,
    words: &'a mut [u64],
    pub(in crate::host) form: &'a Form,
}

/// The fields of a struct, a tuple or a variant that are still to be written.
pub struct FieldSinks<'a> {
    machine: &'a mut Machine,
    words: &'a mut [u64],
    types: std::slice::Iter<'a, TypeId>,
}

impl Machine {
    /// Has `write` make a value of type `ty` in `words`, which are zero. If that succeeds they are well typed, and
    /// `held` has their references.
    #[inline]
    pub(in crate::host) fn write_value(
        &mut self,
        ty: TypeId,
        words: &mut [u64],
        write: impl FnOnce(Sink<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.write_form(&self.program.host.forms[ty], words, write)
    }

    /// Does the same for the type that `form` is of.
    #[inline(always)]
    pub(in crate::host) fn write_form(
        &mut self,
        form: &Form,
        words: &mut [u64],
        write: impl FnOnce(Sink<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        write(Sink { machine: self, words: &mut words[..form.words], form })?;
        if form.required.iter().any(|&word| words[word as usize] == 0) {
            return Err(Error::mismatch("a part of the value was not written"));
        }
        Ok(())
    }
}

impl<'a> Sink<'a> {
    /// Writes a value of a kind that is one word, of which `word` is a value.
    #[inline]
    pub(in crate::host) fn word(self, is_wanted: impl FnOnce(&Kind) -> bool, word: u64) -> Result<(), Error> {
        match self.words {
            [only] if is_wanted(&self.form.kind) => *only = word,
            _ => return Err(wrong_kind()),
        }
        Ok(())
    }

    pub(in crate::host) fn text(self, text: &str) -> Result<(), Error> {
        let string = Str::allocate(self.machine, text)?.object();
        self.machine.held.push(string);
        self.word(|kind| matches!(kind, Kind::Text), string.to_word())
    }

    #[inline]
    pub(super) fn lanes(self, lanes: Lanes) -> Result<(), Error> {
        let Kind::Vector(_) = self.form.kind else { return Err(wrong_kind()) };
        for (word, pair) in self.words.iter_mut().zip(lanes.chunks_exact(2)) {
            *word = u64::from(pair[0]) | u64::from(pair[1]) << 32;
        }
        Ok(())
    }

    /// Makes an optional present, and gives the place of its payload.
    #[inline]
    pub(in crate::host) fn present(self) -> Result<Self, Error> {
        let Kind::Optional { payload, has_flag } = self.form.kind else { return Err(wrong_kind()) };
        let (flag, words) = self.words.split_at_mut(has_flag.into());
        flag.fill(1);
        Ok(Self { form: &self.machine.program.host.forms[payload], machine: self.machine, words })
    }

    /// The fields of a struct or a tuple, in order.
    #[inline]
    #[doc(hidden)]
    pub fn fields(self) -> Result<FieldSinks<'a>, Error> {
        let Kind::Record(types) = &self.form.kind else { return Err(wrong_kind()) };
        Ok(FieldSinks { machine: self.machine, words: self.words, types: types.iter() })
    }

    /// Writes the variant of an enum that is at `position`, whose fields `write` gives.
    #[inline]
    #[doc(hidden)]
    pub fn variant(
        self,
        position: usize,
        write: impl FnOnce(FieldSinks<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Kind::Enum(payloads) = &self.form.kind else { return Err(wrong_kind()) };
        let payload = payloads.get(position).ok_or_else(wrong_kind)?;
        with_words(payload.places.len(), |gathered| {
            write(FieldSinks { machine: self.machine, words: gathered, types: payload.fields.iter() })?;
            self.words[0] = position as u64;
            payload.places.iter().zip(gathered).for_each(|(&place, word)| self.words[place as usize] = *word);
            Ok(())
        })
    }

    /// Writes a list or a set, or a map of pairs.
    pub(super) fn elements<T>(
        self,
        elements: impl IntoIterator<Item = T>,
        write: impl Fn(T, Sink<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (Kind::List | Kind::Map) = self.form.kind else { return Err(wrong_kind()) };
        let (program, machine) = (self.machine.program, &mut *self.machine);
        let (forms, element) = (&program.host.forms, program.host.forms.element(self.form.ty));
        let key_words = match program.unit().types[self.form.ty] {
            Type::Map(key, _) | Type::Set(key) => Some(forms[key].words),
            _ => None,
        };
        let collection = machine.allocate_zeroed(program.collection_allocation(self.form.ty))?;
        machine.held.push(collection);
        for value in elements {
            machine.holding(|machine| {
                with_words(forms[element].words, |words| {
                    machine.write_value(element, words, |to| write(value, to))?;
                    // SAFETY: the collection is of this type, the words are a well-typed element, and both are held.
                    unsafe {
                        match key_words.map(|count| words.split_at(count)) {
                            Some((key, value)) => Map::new(collection).insert(machine, key, value).map(drop)?,
                            None => List::new(collection).push(machine, words)?,
                        }
                    }
                    Ok::<_, Error>(())
                })
            })?;
        }
        self.word(|_| true, collection.to_word())
    }

    /// Writes the object that the host knows by `key`, or its component on the entity `key`.
    pub(in crate::host) fn host_key(self, key: u64) -> Result<(), Error> {
        let object = match self.form.kind {
            Kind::HostObject(class) => self.machine.host_object(class, key)?,
            Kind::HostComponent(class) => {
                let name = self.machine.program.unit().classes[class].short_name();
                let found = self.machine.first_on(EntityId::from_word(key), class);
                let component = found.ok_or_else(|| Error::stale(format!("the entity has no `{name}`")))?.object();
                self.machine.held.push(component);
                component
            }
            _ => return Err(wrong_kind()),
        };
        self.word(|_| true, object.to_word())
    }
}

impl FieldSinks<'_> {
    /// Writes the next field.
    #[inline]
    pub fn put<T: Value>(&mut self, value: &T) -> Result<(), Error> {
        let &ty = self.types.next().ok_or_else(wrong_kind)?;
        let form = &self.machine.program.host.forms[ty];
        let words = self.words.split_off_mut(..form.words).ok_or_else(wrong_kind)?;
        value.write(Sink { machine: self.machine, words, form })
    }

    pub(super) fn remaining(&self) -> usize {
        self.types.len()
    }
}
