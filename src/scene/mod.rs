//! Scene files: entities as JSON, checked against a program before any of them is spawned.

mod json;
mod names;
mod value;

use std::fmt;
use std::path::Path;

use gambol_bytecode::world::Role;
use gambol_bytecode::{Class, ClassId, ClassKind, Field, PrefabId, Unit};
use gambol_vm::{Blueprint, Cell, Internals, World};

use self::json::{Checked, Member, Node};
use self::names::{Directory, unknown};
use crate::files;
use crate::outline::{declared_type, shared_type};

/// The newest format that this can read. A scene without a `version` is of the first.
const VERSION: u64 = 1;

/// The text of a scene file. It is checked when it is spawned, against that world's program.
#[derive(Clone, Debug)]
pub struct Scene {
    name: String,
    text: String,
}

/// Why a scene was refused. None of its entities is left in the world.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneError {
    /// The name of the file.
    pub file: String,
    /// The line and the column, from 1, unless the file could not be read.
    pub place: Option<(usize, usize)>,
    /// The cause.
    pub message: String,
}

impl Scene {
    /// Reads a scene file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let file = path.as_ref().display().to_string();
        match std::fs::read(path) {
            Ok(bytes) => Self::from_bytes(file, &bytes),
            Err(error) => Err(SceneError {
                file,
                place: None,
                message: format!("cannot read the scene: {}", files::reason(&error)),
            }),
        }
    }

    /// Takes the contents of a scene file, which errors will call `name`.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Result<Self, SceneError> {
        let name = name.into();
        match json::decode(bytes) {
            Ok(text) => Ok(Self { name, text }),
            Err((text, why)) => Err(Self { name, text }.error(usize::MAX, why.to_owned())),
        }
    }

    /// Spawns all its entities, or none. All are built before any `on create` runs.
    pub fn spawn(&self, world: &mut World) -> Result<(), SceneError> {
        let checked = json::make_strict(&self.text).and_then(|text| read(world.program().unit(), Node::root(&text)?));
        let (offsets, blueprints) = checked.map_err(|problem| self.error(problem.offset, problem.message))?;
        world.populate(&blueprints).map_err(|error| {
            let trace: String = error.fault.trace.iter().map(|frame| format!("\n  at {frame}")).collect();
            self.error(offsets[error.blueprint], format!("this entity cannot be built: {error}{trace}"))
        })
    }

    fn error(&self, offset: usize, message: String) -> SceneError {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        let place = (before.matches('\n').count() + 1, line.chars().count() + 1);
        SceneError { file: self.name.clone(), place: Some(place), message }
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.file)?;
        self.place.iter().try_for_each(|(line, column)| write!(formatter, ":{line}:{column}"))?;
        write!(formatter, ": {}", self.message)
    }
}

impl std::error::Error for SceneError {}

/// An entity whose name and parent are known, and whose contents are still text.
struct Outlined<'a> {
    node: Node<'a>,
    name: String,
    parent: Option<usize>,
    prefab: Option<Node<'a>>,
    components: Option<Node<'a>>,
}

/// The names that a scene's values can use.
struct Reader<'a> {
    unit: &'a Unit,
    components: Directory<ClassId>,
    prefabs: Directory<PrefabId>,
    entities: Directory<usize>,
}

/// The blueprint of each entity, parents first, and where each is written.
fn read(unit: &Unit, root: Node) -> Checked<(Vec<usize>, Vec<Blueprint>)> {
    let members = root.members("an object with `entities`")?;
    // A newer scene has keys that this does not know, and its version is the better thing to complain about.
    if let Some(Member { value, .. }) = members.iter().find(|member| member.name == "version")
        && !(1..=VERSION).contains(&value.expect("a version number")?)
    {
        return Err(
            value.refuse(format!("this scene is of a version that this Gambol cannot read; it reads {VERSION}"))
        );
    }
    let [_, entities] = keyed(members, ["version", "entities"])?;
    let mut outlined = Vec::new();
    outline(entities.ok_or_else(|| root.refuse("this scene has no `entities`".to_owned()))?, None, &mut outlined)?;

    let mut reader = Reader::new(unit);
    for (position, entity) in outlined.iter().enumerate().filter(|(_, entity)| !entity.name.is_empty()) {
        reader.entities.add(&entity.name, &entity.name, position);
    }
    outlined.into_iter().map(|entity| Ok((entity.node.offset(), reader.blueprint(entity)?))).collect()
}

/// The value of each of `keys`, where `null` counts as left out. Any other key is refused.
fn keyed<'a, const N: usize>(members: Vec<Member<'a>>, keys: [&str; N]) -> Checked<[Option<Node<'a>>; N]> {
    let mut values = [None; N];
    for Member { name, key, value } in members {
        let position = keys.iter().position(|known| *known == name).ok_or_else(|| unknown(key, "key", &name, keys))?;
        values[position] = Some(value).filter(|value| !value.is_null());
    }
    Ok(values)
}

fn outline<'a>(entities: Node<'a>, parent: Option<usize>, outlined: &mut Vec<Outlined<'a>>) -> Checked<()> {
    for node in entities.items("an array of entities")? {
        let members = node.members("an entity, as an object")?;
        let [name, prefab, components, children] = keyed(members, ["name", "prefab", "components", "children"])?;
        let name = name.map_or(Ok(String::new()), |name| name.expect("a name, as a string"))?;
        outlined.push(Outlined { node, name, parent, prefab, components });
        children.map_or(Ok(()), |children| outline(children, Some(outlined.len() - 1), outlined))?;
    }
    Ok(())
}

impl<'a> Reader<'a> {
    fn new(unit: &'a Unit) -> Self {
        // An abstract base can be named too, to override the fields of a prefab's component that extends it.
        let is_component = |(_, class): &(_, &Class)| matches!(class.role, Role::Component(_));
        let mut classes: Vec<_> =
            unit.classes.iter().filter(is_component).flat_map(|(id, _)| unit.lineage(id)).collect();
        classes.sort_unstable();
        classes.dedup();
        let components = classes.into_iter().filter(|&id| unit.classes[id].kind != ClassKind::Interface);
        let prefabs = unit.prefabs.iter().filter(|(_, prefab)| !prefab.name.is_empty());
        Self {
            unit,
            components: Directory::of_declarations(
                unit,
                "component",
                components.map(|id| (&*unit.classes[id].name, id)),
            ),
            prefabs: Directory::of_declarations(unit, "prefab", prefabs.map(|(id, prefab)| (&*prefab.name, id))),
            entities: Directory::new("entity in this scene called"),
        }
    }

    fn blueprint(&self, entity: Outlined) -> Checked<Blueprint> {
        let prefab = entity.prefab.map(|node| self.prefabs.find(node, &node.expect::<String>("the name of a prefab")?));
        let entries =
            entity.components.map_or(Ok(Vec::new()), |node| node.members("an object of components by name"))?;
        let mut components: Vec<(ClassId, _)> = Vec::new();
        for Member { name, key, value } in entries {
            let class = self.components.find(key, &name)?;
            if components.iter().any(|earlier| earlier.0 == class) {
                return Err(key.refuse(format!("`{name}` is given twice")));
            }
            let arguments = value.members(&format!("an object with the fields of `{name}`"))?.into_iter();
            components.push((class, arguments.map(|argument| self.argument(class, argument)).collect::<Checked<_>>()?));
        }
        Ok(Blueprint { name: entity.name, parent: entity.parent, prefab: prefab.transpose()?, components })
    }

    fn argument(&self, class: ClassId, Member { name, key, value }: Member) -> Checked<(String, Vec<Cell>)> {
        let (unit, owner) = (self.unit, self.unit.classes[class].short_name());
        let is_open = |field: &&Field| field.export.is_some() || shared_type(unit, field.ty).is_some();
        let fields = &unit.classes[class].fields;
        let field = match fields.iter().find(|field| field.name == name) {
            Some(field) if is_open(&field) => field,
            Some(_) => {
                let message =
                    format!("a scene cannot set `{name}` of `{owner}`, which is neither `@export` nor `shared`");
                return Err(key.refuse(message));
            }
            None => {
                let open = fields.iter().filter(is_open).map(|field| field.name.as_str());
                return Err(unknown(key, &format!("exported `{owner}` field"), &name, open));
            }
        };
        let cells = self.value(declared_type(unit, class, field), value).map_err(|mut problem| {
            problem.message = format!("in `{owner}.{name}`: {}", problem.message);
            problem
        })?;
        Ok((name, cells))
    }
}
