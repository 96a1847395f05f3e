//! What is in a world, in words, for a console or a debugger.

use gambol_bytecode::Unit;

use super::schedule::{Alarm, Event};
use super::{Clock, Index, Key};
use crate::machine::Machine;

impl Machine {
    pub(super) fn list_entities(&self) -> Vec<String> {
        let entities = &self.world.entities;
        let roots = self.entities_by_age().into_iter().filter(|&entity| entities[entity].parent.is_none());
        let mut pending: Vec<_> = roots.rev().map(|entity| (entity, 0)).collect();
        let mut lines = Vec::new();
        while let Some((entity, depth)) = pending.pop() {
            let (record, id) = (&entities[entity], entities.key(entity));
            let components = record.parts().filter(|part| part.info(self.program).is_some()).map(|part| {
                let name = self.program.unit().classes[part.class()].short_name();
                Some(self.state_name(part))
                    .filter(|it| !it.is_empty())
                    .map_or(name.to_owned(), |it| format!("{name} ({it})"))
            });
            let (indent, switch) = ("  ".repeat(depth.min(32)), if record.enabled { "" } else { ", disabled" });
            lines.push(format!("{indent}{}{switch}: {}", self.describe(id), components.collect::<Vec<_>>().join(", ")));
            let children = self.children_of(id).into_iter().rev().filter_map(|child| entities.find(child));
            pending.extend(children.map(|child| (child, depth + 1)));
        }
        lines
    }

    pub(super) fn list_tasks(&self) -> Vec<String> {
        let (tasks, unit) = (&self.world.tasks, self.program.unit());
        let alarms: rustc_hash::FxHashMap<Index, Alarm> = self.world.schedule.alarms(tasks).collect();
        let mut pending: Vec<Index> = self.root_tasks().into_iter().rev().collect();
        let mut lines = Vec::new();
        while let Some(task) = pending.pop() {
            let (record, indent) = (&tasks[task], "  ".repeat(usize::from(tasks[task].depth.min(32))));
            let what = if record.parent.is_some() { "a branch" } else { "a task" };
            let owner = record.owner.map(|owner| format!(" of {}", self.describe(owner.entity()))).unwrap_or_default();
            lines.push(format!("{indent}{what}{owner} waits for {}", self.describe_wait(task, alarms.get(&task))));
            for site in self.wait_sites(task).into_iter().rev().map(|site| unit.sites[site]) {
                let (function, file) = (unit.strings[site.function].clone(), unit.strings[site.file].clone());
                lines.push(format!(
                    "{indent}  at {}",
                    crate::Frame { function, file, line: site.line, column: site.column }
                ));
            }
            let branches: Vec<Index> = self.ring(record.first_branch).collect();
            pending.extend(branches.into_iter().rev());
        }
        lines
    }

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
