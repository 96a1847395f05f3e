//! Finds what a name in a scene means, or says what it probably should have been.

use std::collections::BTreeMap;

use gambol_bytecode::{Unit, nearest};

use super::json::{Checked, Node, Problem};

/// Up to this many names are listed when none is near.
const MOST_LISTED: usize = 8;

/// Says that `written` is no `what`, with the nearest of `known`, or all of them if they are few.
pub fn unknown<'a>(place: Node, what: &str, written: &str, known: impl IntoIterator<Item = &'a str>) -> Box<Problem> {
    let known: Vec<&str> = known.into_iter().collect();
    let hint = match nearest(written, known.iter().copied()) {
        Some(near) => format!("; did you mean `{near}`?"),
        None if (1..=MOST_LISTED).contains(&known.len()) => format!("; the choices are `{}`", known.join("`, `")),
        None => String::new(),
    };
    place.refuse(format!("there is no {what} `{written}`{hint}"))
}

/// Things of one kind by name. A name that several have cannot be used.
pub struct Directory<T> {
    what: &'static str,
    /// Each name, with the full name and the value of whatever has it.
    entries: BTreeMap<String, Vec<(String, T)>>,
}

impl<T: Copy> Directory<T> {
    pub fn new(what: &'static str) -> Self {
        Self { what, entries: BTreeMap::new() }
    }

    /// Declarations, which go by their bare name, or with their module in front. Those of a mod need the module,
    /// so that adding one never changes what a scene means.
    pub fn of_declarations<'a>(
        unit: &Unit,
        what: &'static str,
        declarations: impl Iterator<Item = (&'a str, T)>,
    ) -> Self {
        let mut directory = Self::new(what);
        for (qualified, value) in declarations {
            directory.add(qualified, qualified, value);
            let short = Unit::short_name(qualified);
            if short != qualified && !unit.is_from_mod(qualified) {
                directory.add(short, qualified, value);
            }
        }
        directory
    }

    pub fn add(&mut self, name: &str, full_name: &str, value: T) {
        self.entries.entry(name.to_owned()).or_default().push((full_name.to_owned(), value));
    }

    /// What `written`, which stands at `place`, names.
    pub fn find(&self, place: Node, written: &str) -> Checked<T> {
        let what = self.what;
        match self.entries.get(written).map(Vec::as_slice) {
            Some(&[(_, value)]) => Ok(value),
            Some([(first, _), (second, _), ..]) if first != second => {
                Err(place.refuse(format!("`{written}` could be `{first}` or `{second}`; write the one that is meant")))
            }
            Some(_) => {
                Err(place.refuse(format!("there is more than one {what} `{written}`; give them different names")))
            }
            None => {
                let in_the_same_form = |name: &&str| name.contains('.') == written.contains('.');
                Err(unknown(place, what, written, self.entries.keys().map(String::as_str).filter(in_the_same_form)))
            }
        }
    }
}
