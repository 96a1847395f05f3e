//! What is in a world, in words, for a console or a debugger.

use gambol_bytecode::Unit;

use super::schedule::{Alarm, Event};
use super::{Clock, Index, Key, World};
use crate::machine::Machine;

impl World {
    /// A line for each entity, oldest first, with its components and their states. Children are indented under it.
    pub fn describe_entities(&self) -> Vec<String> {
        let (machine, entities) = (&*self.machine, &self.machine.world.entities);
        let roots = machine.entities_by_age().into_iter().filter(|&entity| entities[entity].parent.is_none());
        let mut pending: Vec<_> = roots.rev().map(|entity| (entity, 0)).collect();
        let mut lines = Vec::new();
        while let Some((entity, depth)) = pending.pop() {
            let (record, id) = (&entities[entity], entities.key(entity));
            let components = record.parts().filter(|part| part.info(machine.program).is_some()).map(|part| {
                let name = machine.program.unit().classes[part.class()].short_name();
                Some(machine.state_name(part))
                    .filter(|it| !it.is_empty())
                    .map_or(name.to_owned(), |it| format!("{name} ({it})"))
            });
            let (indent, switch) = ("  ".repeat(depth.min(32)), if record.enabled { "" } else { ", disabled" });
            lines.push(format!(
                "{indent}{}{switch}: {}",
                machine.describe(id),
                components.collect::<Vec<_>>().join(", ")
            ));
            let children = machine.children_of(id).into_iter().rev().filter_map(|child| entities.find(child));
            pending.extend(children.map(|child| (child, depth + 1)));
        }
        lines
    }

    /// Lines for each task: what it waits for, and where, innermost first. Branches are indented under their task.
    pub fn describe_tasks(&self) -> Vec<String> {
        let (machine, tasks, unit) = (&*self.machine, &self.machine.world.tasks, self.machine.program.unit());
        let alarms: rustc_hash::FxHashMap<Index, Alarm> = machine.world.schedule.alarms(tasks).collect();
        let mut pending: Vec<Index> = machine.root_tasks().into_iter().rev().collect();
        let mut lines = Vec::new();
        while let Some(task) = pending.pop() {
            let (record, indent) = (&tasks[task], "  ".repeat(usize::from(tasks[task].depth.min(32))));
            let what = if record.parent.is_some() { "a branch" } else { "a task" };
            let owner =
                record.owner.map(|owner| format!(" of {}", machine.describe(owner.entity()))).unwrap_or_default();
            lines.push(format!("{indent}{what}{owner} waits for {}", machine.describe_wait(task, alarms.get(&task))));
            for site in machine.wait_sites(task).into_iter().rev().map(|site| unit.sites[site]) {
                let (function, file) = (unit.strings[site.function].clone(), unit.strings[site.file].clone());
                lines.push(format!(
                    "{indent}  at {}",
                    crate::Frame { function, file, line: site.line, column: site.column }
                ));
            }
            let branches: Vec<Index> = machine.ring(record.first_branch).collect();
            pending.extend(branches.into_iter().rev());
        }
        lines
    }
}

impl Machine {
    fn describe_wait(&self, task: Index, alarm: Option<&Alarm>) -> String {
        let (record, clocks, unit) = (&self.world.tasks[task], &self.world.clocks, self.program.unit());
        let message =
            record.awaited.get().map(|ty| gambol_bytecode::disassemble::type_name(unit, ty)).unwrap_or_default();
        let message = Unit::short_name(&message);
        match alarm {
            Some(Alarm::Frame(frame)) => format!("frame {frame}"),
            Some(&Alarm::Time(clock, due)) => {
                let kind = if matches!(clock, Clock::Game) { "game" } else { "real" };
                format!("{:.3} s more of {kind} time", clocks.seconds_until(clock, due))
            }
            Some(&Alarm::Event(Event::Sent(entity))) => {
                format!("`{message}` at {}", self.describe(Key::from_word(entity)))
            }
            Some(Alarm::Event(Event::Broadcast(_))) => format!("a broadcast of `{message}`"),
            Some(Alarm::Event(Event::Ended(_))) => "another task".to_owned(),
            None if record.first_branch.is_some() => "its branches".to_owned(),
            None if record.is_parked => "a signal".to_owned(),
            None => match self.world.host.waits.get(&record.wait_number) {
                Some(wait) => format!("the host's `{}`", unit.imports[wait.import].name),
                None => "ever".to_owned(),
            },
        }
    }
}
