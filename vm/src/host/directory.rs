//! Finds a program's declarations by the names that a host writes.

use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, PrefabId, Type, TypeId, Unit, nearest};
use rustc_hash::FxHashMap;

use super::{Error, ErrorKind};
use crate::link::Program;

pub(crate) struct Directory {
    /// The position of each among the unit's exports.
    pub functions: Names<usize>,
    /// Components, and the classes and interfaces above them.
    pub classes: Names<ClassId>,
    pub prefabs: Names<PrefabId>,
    pub messages: Names<TypeId>,
}

/// Declarations of one kind, each by its bare name and with its module in front.
pub(crate) struct Names<T> {
    what: &'static str,
    entries: FxHashMap<String, Vec<(String, T)>>,
}

impl Program {
    pub(super) fn directory(&self) -> &Directory {
        self.host.directory.get_or_init(|| {
            let unit = self.unit();
            let components = unit.classes.iter().filter(|(_, class)| matches!(class.role, Role::Component(_)));
            let mut classes: Vec<_> = components.flat_map(|(id, _)| unit.supertypes(id)).collect();
            classes.sort_unstable();
            classes.dedup();
            let messages = unit.types.table().iter().filter_map(|(id, ty)| match ty {
                Type::Struct(declared) if declared.is_message => Some((&declared.name, id)),
                _ => None,
            });
            Directory {
                messages: Names::new(unit, "message", messages),
                functions: Names::new(unit, "function", unit.exports.iter().map(|it| &it.name).zip(0..)),
                classes: Names::new(unit, "component", classes.into_iter().map(|id| (&unit.classes[id].name, id))),
                prefabs: Names::new(unit, "prefab", unit.prefabs.iter().map(|(id, prefab)| (&prefab.name, id))),
            }
        })
    }
}

impl<T: Copy> Names<T> {
    /// What a mod declares has no bare name, so that adding one never changes what the host's names mean.
    fn new<'a>(unit: &Unit, what: &'static str, declarations: impl Iterator<Item = (&'a String, T)>) -> Self {
        let mut entries = FxHashMap::<String, Vec<_>>::default();
        for (name, value) in declarations.filter(|(name, _)| name.contains('.')) {
            let bare = Some(Unit::short_name(name)).filter(|_| !unit.is_from_mod(name));
            for key in bare.into_iter().chain([name.as_str()]) {
                entries.entry(key.to_owned()).or_default().push((name.clone(), value));
            }
        }
        Self { what, entries }
    }

    pub fn find(&self, written: &str) -> Result<T, Error> {
        let message = match self.entries.get(written).map(Vec::as_slice) {
            Some(&[(_, value)]) => return Ok(value),
            Some([(first, _), (second, _), ..]) => {
                format!("`{written}` could be `{first}` or `{second}`; write the one that is meant")
            }
            _ => {
                let mut known: Vec<_> = self.entries.keys().map(String::as_str).collect();
                known.sort_unstable();
                let in_a_mod = known.iter().copied().find(|name| Unit::short_name(name) == written);
                let hint = in_a_mod.or_else(|| nearest(written, known)).map(|near| format!("; did you mean `{near}`?"));
                format!("there is no {} `{written}`{}", self.what, hint.unwrap_or_default())
            }
        };
        Err(Error::new(ErrorKind::Unknown, message))
    }
}
