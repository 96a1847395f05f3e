//! Reads a unit that is written by hand, for tests of whatever takes bytecode.
//!
//! The text is close to what the [disassembler](crate::disassemble) writes, with one item or step on each line:
//!
//! ```
//! let unit = gambol_bytecode::assemble(
//!     r#"
//!     interface Shape
//!     method Shape area(float) -> float
//!     class Square : Shape                  // or `abstract`; inherited members are filled in
//!         let side: float
//!         area = Square.area
//!     import print(string)                  // or `pure`; `import list_remove<int>(List<int>, int)`
//!
//!     fn Square.area(this: Square, scale: float) -> float
//!         side: float = GetField(side) this // a register gets its type where it is first written
//!         area: float = MulFloat side, scale
//!         Return area
//!     fn no_laps() -> int
//!         zero: int = Const(0)
//!         Return zero
//!     global var laps: int = no_laps
//!     fn main()                             // becomes `Unit::main`
//!         Jump again
//!     again:
//!         Spend(1)
//!         laps: int = GetGlobal(laps, 0) @7 // `@` gives the step a site on that line
//!         done: bool = EqualInt laps, laps
//!         Branch done, end, again
//!     end:
//!         text: string = Const("done")
//!         CallImport(print) text
//!         Return
//!     "#,
//! );
//! assert!(gambol_bytecode::verify(unit.unwrap()).is_ok());
//! ```
//!
//! A class is declared after its supertypes. Roles, prefabs and the like are set on the unit afterwards.

mod code;
mod line;

use std::collections::HashMap;

use self::line::Line;
use crate::world::Role;
use crate::*;

/// The error is a message.
type Parsed<T = ()> = Result<T, String>;

/// Reads a unit from `text`, without verifying it. The error quotes the line that cannot be read.
pub fn assemble(text: &str) -> Result<Unit, String> {
    let mut items: Vec<Item> = Vec::new();
    for line in text.lines().map(Line::new).filter(|line| !line.is_done()) {
        match items.last_mut() {
            Some(item) if !KEYWORDS.contains(&line.peek()) => item.body.push(line),
            _ => items.push(Item { head: line, body: Vec::new() }),
        }
    }
    let mut assembler = Assembler::default();
    items.iter().try_for_each(|item| item.head.clone().read_start(|head| assembler.declare(head)))?;
    // Classes name methods, and code names fields.
    for stage in [&["method"][..], &["class", "abstract", "interface", "global", "import", "pure"], &["fn"]] {
        let mut chosen = items.iter().filter(|item| stage.contains(&item.head.peek()));
        chosen.try_for_each(|item| assembler.define(item))?;
    }
    Ok(assembler.unit)
}

const KEYWORDS: [&str; 8] = ["class", "abstract", "interface", "method", "global", "import", "pure", "fn"];

/// A line that starts with a keyword, and those up to the next.
struct Item<'a> {
    head: Line<'a>,
    body: Vec<Line<'a>>,
}

#[derive(Default)]
struct Assembler {
    unit: Unit,
    types: HashMap<Type, TypeId>,
}

/// The first entry of `table` whose name is the next word.
fn named<I: Id, T>(table: &Table<I, T>, name_of: impl Fn(&T) -> &String, line: &mut Line) -> Parsed<I> {
    let name = line.word()?;
    let found = table.iter().find(|(_, entry)| name_of(entry) == name);
    found.map(|(id, _)| id).ok_or_else(|| format!("`{name}` is not declared"))
}

impl Assembler {
    /// Gives classes and functions their ids, so that they can be named ahead of their place.
    fn declare(&mut self, head: &mut Line) -> Parsed {
        let kind = match head.word()? {
            "class" => ClassKind::Concrete,
            "abstract" => ClassKind::Abstract,
            "interface" => ClassKind::Interface,
            "fn" => {
                let name = head.word()?;
                let id = self.unit.functions.push(Function { name: name.into(), ..Function::default() });
                self.unit.main = self.unit.main.or((name == "main").then_some(id));
                return Ok(());
            }
            other if KEYWORDS.contains(&other) => return Ok(()),
            _ => return Err("expected an item".into()),
        };
        self.unit.classes.push(Class {
            name: head.word()?.into(),
            doc: String::new(),
            kind,
            base: None,
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            role: Role::Plain,
        });
        Ok(())
    }

    fn define(&mut self, item: &Item) -> Parsed {
        let mut head = item.head.clone();
        match head.word()? {
            "fn" => return self.define_function(head, &item.body),
            "class" | "abstract" | "interface" => return self.define_class(head, &item.body),
            "method" => head.read(|head| self.define_method(head))?,
            "global" => head.read(|head| self.define_global(head))?,
            keyword => head.read(|head| self.define_import(head, keyword == "pure"))?,
        }
        item.body.iter().try_for_each(|stray| stray.clone().read(|_| Ok(())))
    }

    fn define_class(&mut self, head: Line, body: &[Line]) -> Parsed {
        let id = head.read(|head| {
            let id = self.class(head)?;
            head.eat(":");
            while !head.is_done() {
                let above = self.class(head)?;
                self.inherit(id, above);
            }
            Ok(id)
        })?;
        body.iter().try_for_each(|line| line.clone().read(|line| self.define_member(id, line)))
    }

    fn inherit(&mut self, id: ClassId, above_id: ClassId) {
        let above = self.unit.classes[above_id].clone();
        let class = &mut self.unit.classes[id];
        if above.kind == ClassKind::Interface {
            class.interfaces.push(above_id);
        } else {
            (class.base, class.fields, class.methods) = (Some(above_id), above.fields, above.methods);
        }
        class.interfaces.extend(above.interfaces);
        class.interfaces.sort_unstable();
        class.interfaces.dedup();
    }

    fn define_member(&mut self, class: ClassId, line: &mut Line) -> Parsed {
        if matches!(line.peek(), "let" | "var") {
            let (mutable, name, ty) = self.binding(line)?;
            self.unit.classes[class].fields.push(Field { name, ty, mutable, default: None, export: None });
        } else {
            let method = self.method(line)?;
            line.expect("=")?;
            let function = self.function(line)?;
            let methods = &mut self.unit.classes[class].methods;
            methods.retain(|entry| entry.0 != method);
            methods.push((method, function));
            methods.sort_unstable();
        }
        Ok(())
    }

    /// Reads `let name: Type` or `var name: Type`.
    fn binding(&mut self, line: &mut Line) -> Parsed<(bool, String, TypeId)> {
        let (mutable, name) = (line.word()? == "var", line.word()?.into());
        line.expect(":")?;
        Ok((mutable, name, self.ty(line)?))
    }

    fn define_method(&mut self, line: &mut Line) -> Parsed {
        let (owner, name) = (self.class(line)?, line.word()?.into());
        let parameters = self.types_between(line, "(", ")")?;
        let (parameters, results) = (self.unit.types.cells_of(parameters), self.results(line)?);
        self.unit.methods.push(Method { name, owner, parameters, results });
        Ok(())
    }

    fn define_global(&mut self, line: &mut Line) -> Parsed {
        let (mutable, name, ty) = self.binding(line)?;
        line.expect("=")?;
        let start = self.function(line)?;
        self.unit.globals.push(Global { name, ty, mutable, start });
        Ok(())
    }

    fn define_import(&mut self, line: &mut Line, pure: bool) -> Parsed {
        let name = line.word()?.into();
        let type_arguments = if line.peek() == "<" { self.types_between(line, "<", ">")? } else { Vec::new() };
        let parameters = self.types_between(line, "(", ")")?;
        let result = if line.eat("->") { self.ty(line)? } else { self.intern(Type::Tuple(Vec::new()))? };
        self.unit.imports.push(Import { name, type_arguments, parameters, result, pure });
        Ok(())
    }

    /// Reads the rest of a signature, from its arrow if it has one.
    fn results(&mut self, line: &mut Line) -> Parsed<Vec<Scalar>> {
        let mut results = Vec::new();
        line.eat("->");
        while !line.is_done() {
            let ty = self.ty(line)?;
            results.extend(self.unit.types.cells(ty));
        }
        Ok(results)
    }

    fn types_between(&mut self, line: &mut Line, open: &str, close: &str) -> Parsed<Vec<TypeId>> {
        let mut types = Vec::new();
        line.expect(open)?;
        while !line.eat(close) {
            types.push(self.ty(line)?);
        }
        Ok(types)
    }

    fn ty(&mut self, line: &mut Line) -> Parsed<TypeId> {
        let ty = match line.peek() {
            "(" => Type::Tuple(self.types_between(line, "(", ")")?),
            "List" | "Map" | "Set" => match (line.word()?, &self.types_between(line, "<", ">")?[..]) {
                ("List", &[element]) => Type::List(element),
                ("Set", &[element]) => Type::Set(element),
                ("Map", &[key, value]) => Type::Map(key, value),
                _ => return Err("wrong number of type arguments".into()),
            },
            name => match built_in_type(name) {
                Some(ty) => line.word().map(|_| ty)?,
                None => Type::Object(self.class(line)?),
            },
        };
        let id = self.intern(ty)?;
        if line.eat("?") { self.intern(Type::Optional(id)) } else { Ok(id) }
    }

    fn intern(&mut self, ty: Type) -> Parsed<TypeId> {
        if let Some(&id) = self.types.get(&ty) {
            return Ok(id);
        }
        let id = self.unit.types.push(ty.clone()).map_err(|error| error.to_string())?;
        self.types.insert(ty, id);
        Ok(id)
    }

    fn class(&self, line: &mut Line) -> Parsed<ClassId> {
        named(&self.unit.classes, |class| &class.name, line)
    }

    fn method(&self, line: &mut Line) -> Parsed<MethodId> {
        named(&self.unit.methods, |method| &method.name, line)
    }

    fn function(&self, line: &mut Line) -> Parsed<FunctionId> {
        named(&self.unit.functions, |function| &function.name, line)
    }
}

fn built_in_type(name: &str) -> Option<Type> {
    use VectorKind::*;
    Some(match name {
        "int" => Type::Int,
        "float" => Type::Float,
        "bool" => Type::Bool,
        "string" => Type::String,
        "Entity" => Type::Entity,
        "Task" => Type::Task,
        "Prefab" => Type::Prefab,
        _ => Type::Vector([Vec2, Vec3, Vec4, Quat, Color, IVec2, IVec3].into_iter().find(|kind| kind.name() == name)?),
    })
}
