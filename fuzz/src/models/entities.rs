//! The store of entities and components against two flat vectors, which are searched for every answer.

use super::{Script, or_none};
use crate::choices::{Choices, Chooser};
use crate::language::types::listed;

const DECLARATIONS: &str = r#"message Ping

abstract component Part {
    let id: int
    fn to_string() -> string { "{id}" }
    on update { print("update {id}") }
    on Ping { print("ping {id}") }
    on destroy { print("destroy {id}") }
}

component Plain : Part {}
component Derived : Plain {}
@order(-1) component Early : Part {}

let es = List<Entity>()

fn number(e: Entity?) -> int? { es.index_of(e ?? return none) }"#;

/// In update order.
const CLASSES: [&str; 3] = ["Early", "Plain", "Derived"];
const NAMES: [&str; 3] = ["", "ant", "bee"];

struct Entity {
    name: &'static str,
    parent: Option<usize>,
    is_alive: bool,
    is_enabled: bool,
}

/// A living component. Ids rise in order of creation.
#[derive(Clone, Copy)]
struct Part {
    id: usize,
    class: usize,
    entity: usize,
}

#[derive(Default)]
struct Model {
    entities: Vec<Entity>,
    parts: Vec<Part>,
    parts_made: usize,
}

pub fn generate(choices: &mut Choices) -> Vec<u8> {
    let (mut script, mut model) = (Script::default(), Model::default());
    choices.many("operation", 1..=70, |choices| model.operate(&mut script, choices));
    script.expect("all<Part>()", ids(model.in_update_order()));
    script.finish(DECLARATIONS)
}

fn is_a(part: &Part, class: usize) -> bool {
    part.class == class || (CLASSES[part.class], CLASSES[class]) == ("Derived", "Plain")
}

fn ids(parts: impl IntoIterator<Item = Part>) -> String {
    format!("[{}]", listed(parts.into_iter().map(|part| part.id)))
}

fn lines(event: &str, parts: impl IntoIterator<Item = Part>) -> Vec<String> {
    parts.into_iter().map(|part| format!("{event} {}", part.id)).collect()
}

impl Model {
    fn operate(&mut self, script: &mut Script, choices: &mut Choices) {
        // Recent entities are more often alive.
        let mut recent = || self.entities.len().checked_sub(1 + choices.below(self.entities.len().clamp(1, 8)));
        let (Some(e), Some(other)) = (recent(), recent()) else { return self.spawn(script, choices, None) };
        let (class, living) =
            (choices.below(CLASSES.len()), Some(other).filter(|&other| self.entities[other].is_alive));
        let (name, is_alive) = (CLASSES[class], self.entities[e].is_alive);
        match choices.weighted([4, 3, 3, 3, 3, 3, 3, 2, 1, 3, 2, 2, 2, 2].into_iter()) {
            0 => self.spawn(script, choices, None),
            1 => self.spawn(script, choices, living),
            2 => script.run(&format!("es[{e}].destroy()"), self.destroy(e)),
            3 if is_alive && self.parts_of(e).iter().all(|part| part.class != class) => {
                script.run(&format!("es[{e}].add({})", self.attach(e, class)), []);
            }
            4 => {
                let found = self.parts_of(e).into_iter().find(|part| is_a(part, class));
                self.parts.retain(|part| found.is_none_or(|found| found.id != part.id));
                script.run(
                    &format!("print(es[{e}].remove<{name}>())"),
                    [lines("destroy", found), vec![found.is_some().to_string()]].concat(),
                );
            }
            5 if is_alive && living.is_none_or(|parent| !self.lineage(parent).any(|above| above == e)) => {
                let parent = or_none(living.map(|parent| format!("es[{parent}]")));
                script.mirror(&format!("es[{e}].set_parent({parent})"), || self.entities[e].parent = living);
            }
            6 if is_alive => {
                let is_enabled = !self.entities[e].is_enabled;
                script
                    .mirror(&format!("es[{e}].set_enabled({is_enabled})"), || self.entities[e].is_enabled = is_enabled);
            }
            7 => {
                let mut parts = self.parts_of(e);
                parts.sort_by_key(|part| CLASSES[part.class] != "Early");
                script.run(&format!("es[{e}].send(Ping())"), lines("ping", parts));
            }
            8 => script.run("broadcast(Ping())", lines("ping", self.in_update_order())),
            9 => {
                let is_active = |part: &Part| self.lineage(part.entity).all(|above| self.entities[above].is_enabled);
                script.run("wait_frames(1)", lines("update", self.in_update_order().into_iter().filter(is_active)));
            }
            10 => script.expect(
                &format!("es[{e}].children().map(|child| number(child))"),
                format!("[{}]", listed(self.children(e))),
            ),
            11 => {
                let wanted = NAMES[1 + class % 2];
                let oldest = self.entities.iter().position(|entity| entity.is_alive && entity.name == wanted);
                script.expect(&format!("number(find(\"{wanted}\"))"), or_none(oldest));
            }
            12 => {
                let partner = |part: Part| {
                    Some((part.id, self.parts_of(part.entity).into_iter().find(|own| is_a(own, class))?.id))
                };
                let pairs = self.in_update_order().into_iter().filter(|part| is_a(part, 1)).filter_map(partner);
                script.expect(&format!("query<Plain, {name}>()"), format!("{:?}", pairs.collect::<Vec<_>>()));
            }
            _ => script.expect(
                &format!("es[{e}].get_all<{name}>()"),
                ids(self.parts_of(e).into_iter().filter(|part| is_a(part, class))),
            ),
        }
    }

    fn spawn(&mut self, script: &mut Script, choices: &mut Choices, parent: Option<usize>) {
        let (name, classes) = (choices.pick(&NAMES), choices.pick(&[&[1][..], &[0], &[2], &[1, 0], &[0, 2], &[]]));
        self.entities.push(Entity { name, parent, is_alive: true, is_enabled: true });
        let entries = listed(classes.iter().map(|&class| self.attach(self.entities.len() - 1, class)));
        let parent = parent.map_or(String::new(), |parent| format!(", parent: es[{parent}]"));
        script.run(&format!("es.push(spawn (name: \"{name}\"{parent}) {{ {entries} }})"), []);
    }

    /// Adds a component, and gives the source that builds it.
    fn attach(&mut self, entity: usize, class: usize) -> String {
        self.parts_made += 1;
        self.parts.push(Part { id: self.parts_made, class, entity });
        format!("{}(id: {})", CLASSES[class], self.parts_made)
    }

    fn destroy(&mut self, e: usize) -> Vec<String> {
        self.entities[e].is_alive = false;
        let mut printed: Vec<_> = self.children(e).into_iter().flat_map(|child| self.destroy(child)).collect();
        printed.extend(lines("destroy", self.parts_of(e).into_iter().rev()));
        self.parts.retain(|part| part.entity != e);
        printed
    }

    fn lineage(&self, e: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(e), |&e| self.entities[e].parent)
    }

    fn children(&self, e: usize) -> Vec<usize> {
        (0..self.entities.len())
            .filter(|&child| self.entities[child].is_alive && self.entities[child].parent == Some(e))
            .collect()
    }

    fn parts_of(&self, e: usize) -> Vec<Part> {
        self.parts.iter().copied().filter(|part| part.entity == e).collect()
    }

    fn in_update_order(&self) -> Vec<Part> {
        let mut parts = self.parts.clone();
        parts.sort_by_key(|part| part.class);
        parts
    }
}
