//! Interned names, so that comparing and hashing a name costs as little as it does for an integer.

use std::borrow::Cow;
use std::ops::Index;

use lasso::{Rodeo, Spur};
use rustc_hash::FxBuildHasher;
use unicode_normalization::UnicodeNormalization;

/// `name` in the form in which names are compared: NFC, so that an accent is the same however it was typed.
pub fn normalised(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfc().collect::<String>().into() }
}

/// A name in a [`Names`] table. Symbols order by first use, not by spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(Spur);

/// The names of one compilation. `names[symbol]` is a name's text, which is [`normalised`].
pub struct Names(Rodeo<Spur, FxBuildHasher>);

impl Names {
    /// The symbol for `text`, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> Symbol {
        Symbol(self.0.get_or_intern(text))
    }

    /// The symbol for `text`, if any source has used that name.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.0.get(text).map(Symbol)
    }
}

impl Index<Symbol> for Names {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        self.0.resolve(&symbol.0)
    }
}

impl Default for Names {
    fn default() -> Self {
        Self(Rodeo::with_hasher(FxBuildHasher))
    }
}
