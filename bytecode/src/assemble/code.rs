//! Reads the signature, labels and steps of a function.

use std::collections::HashMap;
use std::fmt::Debug;

use super::{Assembler, Line, Parsed, named};
use crate::arithmetic::{BinaryOp, LaneOp, UnaryOp};
use crate::*;

impl Assembler {
    pub(super) fn define_function(&mut self, head: Line, body: &[Line]) -> Parsed {
        let is_label = |line: &&Line| line.peek_second() == ":" && !line.has("=");
        let labels = body.iter().filter(is_label).map(Line::peek).zip((1..).map(BlockId)).collect();
        let mut reader = Reader { assembler: self, function: Function::default(), names: HashMap::new(), labels };
        let id = head.read(|head| reader.signature(head))?;
        let mut steps = Vec::new();
        for line in body.iter().filter(|line| !is_label(line)) {
            line.clone().read(|line| {
                match reader.exit(line)? {
                    Some(exit) => _ = reader.function.blocks.push(Block { steps: std::mem::take(&mut steps), exit }),
                    None => steps.push(reader.step(line)?),
                }
                Ok(())
            })?;
        }
        let Reader { function, labels, .. } = reader;
        if !steps.is_empty() || function.blocks.len() != labels.len() + 1 {
            return Err(format!("each block of `{}` needs an exit, and each but the first a label", function.name));
        }
        self.unit.functions[id] = function;
        Ok(())
    }

    fn string(&mut self, text: &str) -> StringId {
        let known = self.unit.strings.iter().find(|(_, known)| *known == text).map(|(id, _)| id);
        known.unwrap_or_else(|| self.unit.strings.push(text.into()))
    }
}

/// The operation among `all` that is called `name`.
fn operation<T: Copy + Debug>(all: &[T], name: &str) -> Option<T> {
    all.iter().copied().find(|op| format!("{op:?}") == name)
}

fn exactly<const N: usize>(regs: &[Reg]) -> Parsed<[Reg; N]> {
    regs.try_into().map_err(|_| format!("expected {N} registers, found {}", regs.len()))
}

struct Reader<'a, 'text> {
    assembler: &'a mut Assembler,
    function: Function,
    names: HashMap<String, Reg>,
    labels: HashMap<&'text str, BlockId>,
}

impl Reader<'_, '_> {
    fn signature(&mut self, line: &mut Line) -> Parsed<FunctionId> {
        self.function.name = line.peek().into();
        let id = self.assembler.function(line)?;
        line.expect("(")?;
        self.function.parameter_count = self.registers_until(line, ")")?.len() as u32;
        self.function.results = self.assembler.results(line)?;
        Ok(id)
    }

    /// Reads `name`, or `name: Type`, which declares it.
    fn register(&mut self, line: &mut Line) -> Parsed<Reg> {
        let name = line.word()?;
        if line.eat(":") {
            let ty = self.assembler.ty(line)?;
            let &[scalar] = self.assembler.unit.types.cells(ty) else { return Err("a register is one cell".into()) };
            self.names.insert(name.into(), self.function.registers.push(scalar));
        }
        self.names.get(name).copied().ok_or_else(|| format!("`{name}` has no type yet"))
    }

    fn registers_until(&mut self, line: &mut Line, end: &str) -> Parsed<Regs> {
        let mut regs = Regs::new();
        while !line.is_done() && !line.eat(end) {
            regs.push(self.register(line)?);
        }
        Ok(regs)
    }

    fn label(&self, line: &mut Line) -> Parsed<BlockId> {
        let name = line.word()?;
        self.labels.get(name).copied().ok_or_else(|| format!("there is no label `{name}`"))
    }

    fn exit(&mut self, line: &mut Line) -> Parsed<Option<Exit>> {
        let exit = if line.eat("Jump") {
            Exit::Jump(self.label(line)?)
        } else if line.eat("Branch") {
            Exit::Branch { condition: self.register(line)?, then: self.label(line)?, otherwise: self.label(line)? }
        } else if line.eat("Switch") {
            let (value, mut cases, mut otherwise) = (self.register(line)?, Vec::new(), self.label(line)?);
            while !line.is_done() {
                cases.push(std::mem::replace(&mut otherwise, self.label(line)?));
            }
            Exit::Switch { value, cases, otherwise }
        } else if line.eat("Return") {
            Exit::Return(self.registers_until(line, "")?)
        } else {
            return Ok(line.eat("Unreachable").then_some(Exit::Unreachable));
        };
        Ok(Some(exit))
    }

    fn step(&mut self, line: &mut Line) -> Parsed<Step> {
        let writes = if line.has("=") { self.registers_until(line, "=")? } else { Regs::new() };
        let name = line.word()?;
        let mut constants = Line::new("");
        if line.eat("(") {
            constants = line.clone();
            while line.word()? != ")" {}
        }
        let reads = self.registers_until(line, "@")?;
        let site = if line.is_done() { None } else { Some(self.site(line.number()?)) };
        Ok(Step { instr: self.instruction(name, &mut constants, writes, reads)?, site })
    }

    fn site(&mut self, line: u32) -> SiteId {
        let (function, file) = (self.assembler.string(&self.function.name), self.assembler.string("test.gam"));
        self.assembler.unit.sites.push(Site { function, file, line, column: 1, package: None, inlined_at: None })
    }

    fn instruction(&mut self, name: &str, with: &mut Line, writes: Regs, reads: Regs) -> Parsed<Instr> {
        let unit = &self.assembler.unit;
        let dst = exactly(&writes).map(|[dst]| dst);
        let global = |with: &mut Line| named(&unit.globals, |global| &global.name, with);
        if let Some(op) = operation(UnaryOp::ALL, name) {
            return Ok(Instr::Unary { dst: dst?, op, src: exactly::<1>(&reads)?[0] });
        }
        if let Some(op) = operation(BinaryOp::ALL, name) {
            return exactly(&reads).and_then(|[a, b]| Ok(Instr::Binary { dst: dst?, op, a, b }));
        }
        Ok(match (name, &reads[..]) {
            ("Const", []) => Instr::Const { dst: dst?, value: self.literal(with)? },
            ("Move", &[src]) => Instr::Move { dst: dst?, src },
            ("Same", &[a, b]) => Instr::Same { dst: dst?, a, b },
            ("MakeVector", _) => Instr::MakeVector { dst: dst?, lanes: reads },
            ("GetLane", &[src]) => Instr::GetLane { dst: dst?, src, lane: with.number()? },
            ("WithLane", &[src, value]) => Instr::WithLane { dst: dst?, src, lane: with.number()?, value },
            ("Lanewise", &[a, b]) => {
                let op = operation(&[LaneOp::Add, LaneOp::Sub, LaneOp::Mul, LaneOp::Div], with.word()?);
                Instr::Lanewise { dst: dst?, op: op.ok_or("unknown operation")?, a, b }
            }
            ("Dot", &[a, b]) => Instr::Dot { dst: dst?, a, b },
            ("IsPresent", &[src]) => Instr::IsPresent { dst: dst?, src },
            ("Unwrap", &[src]) => Instr::Unwrap { dst: dst?, src },
            ("IsInstance", &[src]) => Instr::IsInstance { dst: dst?, src, class: self.assembler.class(with)? },
            ("Cast", &[src]) => Instr::Cast { dst: dst?, src, class: self.assembler.class(with)? },
            ("New", _) => Instr::New { dst: dst?, class: self.assembler.class(with)?, cells: reads },
            ("GetField", &[object]) => Instr::GetField { dst: dst?, object, cell: self.cell(object, with)? },
            ("SetField", &[object, value]) => Instr::SetField { object, cell: self.cell(object, with)?, value },
            ("GetGlobal", []) => Instr::GetGlobal { dst: dst?, global: global(with)?, cell: with.number()? },
            ("SetGlobal", &[value]) => Instr::SetGlobal { global: global(with)?, cell: with.number()?, value },
            ("NewCollection", []) => Instr::NewCollection { dst: dst? },
            ("Length", &[collection]) => Instr::Length { dst: dst?, collection },
            ("Version", &[collection]) => Instr::Version { dst: dst?, collection },
            ("CheckVersion", &[collection, version]) => Instr::CheckVersion { collection, version },
            ("CheckIndex", &[list, index]) => Instr::CheckIndex { list, index },
            ("GetElement", &[list, index]) => Instr::GetElement { dst: dst?, list, index, cell: with.number()? },
            ("SetElement", &[list, index, value]) => Instr::SetElement { list, index, cell: with.number()?, value },
            ("Push", &[list, ref cells @ ..]) => Instr::Push { list, cells: cells.into() },
            ("Call", _) => Instr::Call { results: writes, function: self.assembler.function(with)?, arguments: reads },
            ("CallMethod", _) => {
                Instr::CallMethod { results: writes, method: self.assembler.method(with)?, arguments: reads }
            }
            ("CallImport", _) => {
                let import = named(&unit.imports, |import| &import.name, with)?;
                Instr::CallImport { results: writes, import, arguments: reads }
            }
            ("Check", &[condition]) => {
                Instr::Check { condition, message: self.assembler.string(with.word()?.trim_matches('"')) }
            }
            ("Fault", &[message]) => Instr::Fault { message },
            ("Spend", []) => Instr::Spend { amount: with.number()? },
            ("NextTurn", []) => {
                let [component, second] = exactly(&writes)?;
                Instr::NextTurn { component, second, class: self.assembler.class(with)? }
            }
            _ => return Err(format!("there is no `{name}` with {} operands", reads.len())),
        })
    }

    /// Reads the number of a cell, or the name of a field for its first cell.
    fn cell(&self, object: Reg, with: &mut Line) -> Parsed<u32> {
        let unit = &self.assembler.unit;
        if let Some(Referent::Object(class)) = self.function.registers[object].referent()
            && let Some(field) = unit.classes[class].fields.iter().position(|field| field.name == with.peek())
        {
            return Ok(unit.first_cell(class, field) as u32);
        }
        with.number()
    }

    fn literal(&mut self, with: &mut Line) -> Parsed<Literal> {
        Ok(match with.peek() {
            "zero" => Literal::Zero,
            word @ ("true" | "false") => Literal::Bool(word == "true"),
            word if word.starts_with('"') => Literal::String(self.assembler.string(word.trim_matches('"'))),
            word => word.parse().map(Literal::Int).or_else(|_| with.number().map(f64::to_bits).map(Literal::Float))?,
        })
    }
}
