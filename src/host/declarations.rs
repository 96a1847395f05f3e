//! Writes a host's API as Gambol source.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::Path;

use gambol_vm::host::{Declaration, DeclarationKind, Member, Shape};

use super::Host;
use super::item::{Item, ItemKind};
use crate::files;

const HEADER: &str = "// The host wrote this file, and will write it again. Change the host instead.\n";
const INDENT: &str = "    ";

impl Host {
    /// The source of each module by its path: `extern` declarations with their doc comments.
    pub fn declarations(&self) -> BTreeMap<String, String> {
        let mut homes = Homes::default();
        for (module, item) in self.modules.iter().flat_map(|(path, items)| items.iter().map(move |item| (path, item))) {
            match item.kind {
                ItemKind::Type { rust_type, .. } => _ = homes.types.insert(rust_type, (module, &item.name)),
                ItemKind::Value(describe) => _ = homes.values.entry(describe().name).or_insert(module),
                _ => {}
            }
        }
        let sources = self.modules.iter().map(|(module, items)| match self.sources.get(module) {
            Some(source) => (module.clone(), format!("{HEADER}\n{source}")),
            None => (module.clone(), Writer::module(module, items, &mut homes)),
        });
        sources.collect()
    }

    /// Writes each module as a `.gam` file under `folder`. Name that as `host` in `gambol.toml`, and `gambol check`,
    /// `gambol build` and the editor know the engine without running it.
    ///
    /// A file that is up to date is not touched, so a game can call this at each start.
    pub fn write_declarations(&self, folder: impl AsRef<Path>) -> io::Result<()> {
        for (module, source) in self.declarations() {
            let path = folder.as_ref().join(module.replace('.', "/") + ".gam");
            if std::fs::read(&path).ok().as_deref() != Some(source.as_bytes()) {
                path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                files::write_atomically(&path, source.as_bytes())?;
            }
        }
        Ok(())
    }
}

/// The module that declares each type.
#[derive(Default)]
struct Homes<'a> {
    types: HashMap<TypeId, (&'a str, &'a str)>,
    values: HashMap<&'static str, &'a str>,
}

struct Writer<'a, 'h> {
    module: &'a str,
    homes: &'h mut Homes<'a>,
    imports: BTreeMap<&'a str, BTreeSet<&'a str>>,
    /// The values that had no home until this module mentioned them.
    adopted: Vec<Declaration>,
}

impl<'a, 'h> Writer<'a, 'h> {
    fn module(module: &'a str, items: &[Item], homes: &'h mut Homes<'a>) -> String {
        let mut writer = Self { module, homes, imports: BTreeMap::new(), adopted: Vec::new() };
        let mut paragraphs: Vec<_> = items.iter().map(|item| writer.item(item, None)).collect();
        while let Some(declaration) = writer.adopted.pop() {
            paragraphs.push(comment(declaration.doc) + &writer.value(&declaration));
        }
        let import =
            |(module, names): (_, BTreeSet<_>)| format!("import {module} {{ {} }}\n", Vec::from_iter(names).join(", "));
        let imports: String = writer.imports.into_iter().map(import).collect();
        let all = [HEADER.to_owned(), imports].into_iter().chain(paragraphs);
        all.filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// `owner` is present for a member, and says whether that is one of a component.
    fn item(&mut self, Item { name, doc, kind }: &Item, owner: Option<bool>) -> String {
        let prefix = if owner.is_none() { "extern " } else { "" };
        let declaration = match kind {
            ItemKind::Function { parameters, result, waits, is_static } => {
                let parameters = parameters.iter().map(|(parameter, shape)| {
                    let default = parameter.default.as_ref().map(|default| format!(" = {default}"));
                    format!("{}: {}{}", parameter.name, self.spell(shape), default.unwrap_or_default())
                });
                let parameters = parameters.collect::<Vec<_>>().join(", ");
                let result = result.as_ref().map(|result| format!(" -> {}", self.spell(result))).unwrap_or_default();
                let (prefix, keyword) =
                    (if *is_static { "static " } else { prefix }, if *waits { "task" } else { "fn" });
                format!("{prefix}{keyword} {name}({parameters}){result}\n")
            }
            ItemKind::Variable { shape, is_readable, is_writable } => {
                // Exporting a component's field is what lets a scene set it.
                let export = if owner == Some(true) && *is_writable { "@export " } else { "" };
                let (hidden, keyword) =
                    (if *is_readable { "" } else { "@write_only " }, if *is_writable { "var" } else { "let" });
                format!("{export}{hidden}{prefix}{keyword} {name}: {}\n", self.spell(shape))
            }
            ItemKind::Type { is_component, members, .. } => {
                let members = members.iter().map(|member| self.item(member, Some(*is_component))).collect();
                format!("extern {} {name} {}", if *is_component { "component" } else { "class" }, block(members))
            }
            ItemKind::Value(describe) if doc.is_empty() => comment(describe().doc) + &self.value(&describe()),
            ItemKind::Value(describe) => self.value(&describe()),
        };
        comment(doc) + &declaration
    }

    fn value(&mut self, Declaration { name, kind, .. }: &Declaration) -> String {
        match kind {
            DeclarationKind::Struct(fields) => {
                let field = |(member, text): (&Member, _)| format!("{}var {text}\n", comment(member.doc));
                format!("struct {name} {}", block(fields.iter().zip(self.members(fields)).map(field).collect()))
            }
            DeclarationKind::Message(fields) => format!("message {name}{}\n", self.payload(fields)),
            DeclarationKind::Enum(variants) => {
                let variants =
                    variants.iter().map(|it| format!("{}{}{}\n", comment(it.doc), it.name, self.payload(&it.fields)));
                format!("enum {name} {}", block(variants.collect()))
            }
        }
    }

    /// The fields of a message or a variant, in parentheses if there are any.
    fn payload(&mut self, fields: &[Member]) -> String {
        let members = self.members(fields);
        if fields.iter().all(|field| field.doc.is_empty()) {
            return if fields.is_empty() { String::new() } else { format!("({})", members.join(", ")) };
        }
        let lines = fields.iter().zip(members).map(|(field, text)| format!("{}{text},\n", comment(field.doc)));
        format!("(\n{})", indented(&lines.collect::<String>()))
    }

    /// Each as `name: type`. One that has no name in Rust is `value`, or `value1`, `value2` and so on.
    fn members(&mut self, fields: &[Member]) -> Vec<String> {
        let spell = |(number, field): (usize, &Member)| match (field.name, self.spell(&field.shape)) {
            ("", ty) if fields.len() == 1 => format!("value: {ty}"),
            ("", ty) => format!("value{number}: {ty}"),
            (name, ty) => format!("{name}: {ty}"),
        };
        (1..).zip(fields).map(spell).collect()
    }

    /// A type as source, noting what has to be imported or declared for it.
    fn spell(&mut self, shape: &Shape) -> String {
        shape.spell(&mut |named| {
            let (home, name) = match named {
                Shape::Declared(describe) => {
                    let declaration = describe();
                    let name = declaration.name;
                    let adopt = || {
                        self.adopted.push(declaration);
                        self.module
                    };
                    (*self.homes.values.entry(name).or_insert_with(adopt), name)
                }
                Shape::Object(rust_type, _) if let Some(&known) = self.homes.types.get(rust_type) => known,
                // The compiler says that there is no such type, and points at the declaration.
                _ => return named.to_string(),
            };
            if home != self.module {
                self.imports.entry(home).or_default().insert(name);
            }
            name.to_owned()
        })
    }
}

fn comment(doc: &str) -> String {
    doc.lines().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect()
}

fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!("{INDENT}{line}\n")).collect()
}

fn block(lines: String) -> String {
    if lines.is_empty() { "{}\n".to_owned() } else { format!("{{\n{}}}\n", indented(&lines)) }
}
