//! What a primitive can do while it runs, and the strings that it can hold.

use std::marker::PhantomData;
use std::ops::Deref;

use gambol_bytecode::Type;

use super::value::one_word_value;
use crate::fault::{Outcome, Stop};
use crate::heap::{List, Ref, Str};
use crate::link::{LinkedImport, Pattern};
use crate::machine::Machine;

/// One call of a primitive. Its arguments, and whatever it makes, live for `'a`.
pub struct Call<'a> {
    pub(crate) machine: &'a mut Machine,
    pub(crate) import: &'a LinkedImport,
}

/// A `string`.
#[derive(Clone, Copy)]
pub struct Text<'a>(pub(crate) Str, PhantomData<&'a str>);

impl<'a> Text<'a> {
    /// The string must be one that the collector can see for `'a`, or be the primitive's result.
    #[inline]
    pub(crate) fn new(string: Str) -> Self {
        Self(string, PhantomData)
    }

    /// The text.
    #[inline]
    pub fn as_str(self) -> &'a str {
        self.0.as_str()
    }

    /// The number of Unicode scalar values, in constant time.
    #[inline]
    pub fn scalar_count(self) -> usize {
        self.0.scalars()
    }

    /// Whether it is all ASCII, in constant time.
    #[inline]
    pub fn is_ascii(self) -> bool {
        self.scalar_count() == self.len()
    }
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

/// A `List<string>`.
#[derive(Clone, Copy)]
pub struct Texts<'a>(List, PhantomData<&'a str>);

impl<'a> Texts<'a> {
    /// The strings, in order.
    #[inline]
    pub fn iter(self, call: &Call<'a>) -> impl ExactSizeIterator<Item = Text<'a>> + Clone + use<'a> {
        // SAFETY: the elements are strings, and a primitive outside the runtime can change no list that it was given.
        unsafe { self.0.words(call.machine).iter().map(|&word| Text::new(Str::new(Ref::from_word_unchecked(word)))) }
    }
}

one_word_value!(
    Text<'_>,
    Text<'a>,
    Pattern::Exactly(Type::String),
    true,
    |from| Text::new(Str::new(from.reference())),
    |text| text.0.object().to_word()
);
one_word_value!(
    Texts<'_>,
    Texts<'a>,
    Pattern::List(Pattern::Exactly(Type::String).into()),
    true,
    |from| Texts(List::new(from.reference()), PhantomData),
    |texts| texts.0.object().to_word()
);

impl<'a> Call<'a> {
    /// Pays for work that is about to be done. One unit is about one instruction, or one element.
    #[inline]
    pub fn spend(&mut self, fuel: usize) -> Outcome {
        self.machine.spend(fuel)
    }

    /// Pays for copying, comparing or searching this many bytes.
    #[inline]
    pub fn spend_on_bytes(&mut self, bytes: usize) -> Outcome {
        self.machine.spend_on_bytes(bytes)
    }

    /// Records a fault, for the primitive to return: `return Err(call.fault("why"))`.
    #[cold]
    pub fn fault(&mut self, message: impl Into<String>) -> Stop {
        self.machine.fault(message)
    }

    /// Makes a string, paying for its bytes.
    #[inline]
    pub fn text(&mut self, text: &str) -> Outcome<Text<'a>> {
        self.spend_on_bytes(text.len())?;
        let string = Str::allocate(self.machine, text)?;
        self.machine.held.push(string.object());
        Ok(Text::new(string))
    }

    /// Makes a string of what `write` writes, which is at most `most_bytes`. Fuel and memory for that many are paid
    /// first, so `most_bytes` may be any size.
    #[inline]
    pub fn build_text(&mut self, most_bytes: usize, write: impl FnOnce(&mut String)) -> Outcome<Text<'a>> {
        /// A buffer up to this size is not worth asking about, and is kept for the next call.
        const SMALL: usize = 1 << 16;

        self.spend_on_bytes(most_bytes)?;
        let mut buffer = std::mem::take(&mut self.machine.spare_text);
        if most_bytes > SMALL {
            self.machine.make_room(most_bytes)?;
            if most_bytes > Str::MOST_BYTES {
                return Err(self.machine.too_large(Str::LIMIT));
            }
            if buffer.try_reserve(most_bytes).is_err() {
                return Err(self.machine.out_of_memory());
            }
        }
        write(&mut buffer);
        let string = Str::allocate(self.machine, &buffer)?;
        self.machine.held.push(string.object());
        if buffer.capacity() <= 2 * SMALL {
            buffer.clear();
            self.machine.spare_text = buffer;
        }
        Ok(Text::new(string))
    }

    /// Makes the `List<string>` that this primitive gives, paying for each part as it comes.
    pub fn texts<'p>(&mut self, parts: impl IntoIterator<Item = &'p str>) -> Outcome<Texts<'a>> {
        let (machine, ty) = (&mut *self.machine, self.import.result);
        let types = &machine.program.unit().types;
        if !matches!(types[ty], Type::List(element) if types[element] == Type::String) {
            return Err(machine.fault("only a primitive that gives a `List<string>` can make one"));
        }
        let parts = parts.into_iter();
        let list = List::allocate(machine, ty, parts.size_hint().0)?;
        for part in parts {
            machine.spend(1 + part.len() / 16)?;
            // Room comes first, since nothing holds the new string until it is in the list.
            list.reserve(machine, 1)?;
            let string = Str::allocate(machine, part)?;
            // SAFETY: the list's elements are strings, and with room for this one the collector does not run.
            unsafe { list.push(machine, &[string.object().to_word()])? };
        }
        Ok(Texts(list, PhantomData))
    }

    /// Hands a line to the world's [`Output`](crate::Output), paying for its bytes.
    pub fn print(&mut self, line: &str) -> Outcome {
        self.spend_on_bytes(line.len())?;
        let printed = crate::host::without_panic(|| self.machine.output.print(line));
        printed.map_err(|panic| self.fault(format!("the host panicked in `print`: {panic}")))
    }

    /// Asks the host to stop once this frame or `main` is done.
    pub fn quit(&mut self) {
        self.machine.world.quit_requested = true;
    }

    /// The state of the world's random numbers. If it has not been drawn from yet, `start` makes it from the seed.
    #[inline]
    pub fn random_state(&mut self, start: impl FnOnce(u64) -> [u64; 4]) -> &mut [u64; 4] {
        let world = &mut self.machine.world;
        world.random.get_or_insert_with(|| start(world.seed))
    }
}
