//! The heap against an array: objects move between every kind of holder while the collector is at work, and each is
//! held in one place only, so a missing root or barrier frees one that is still wanted.

use super::{Script, or_none};
use crate::choices::{Choices, Chooser};

const DECLARATIONS: &str = r#"class Parcel {
    let label: string
    var inner: Parcel? = none
    fn to_string() -> string { label }
}

struct Crate { var weight = vec3(1, 2, 3); var parcel: Parcel? = none }
enum Pocket { Empty, Holding(parcel: Parcel?) }
message Mail(parcel: Parcel?)

component Porter {
    var held: Parcel? = none
    var pocket = Pocket.Empty
    shared var load: Parcel? = none

    on Mail(mail) { held = mail.parcel }

    // So that a cycle can start while a task's frame or a message is the only holder.
    on update { litter(random_int(0, 8)) }

    fn empty_pocket() -> Parcel? {
        defer { pocket = Empty }
        match pocket { Holding(parcel) => parcel, _ => none }
    }
}

let shelf = Parcel("shelf", Parcel("box"))
let row = List<Parcel?>.filled(600, none)
let stack = List<Parcel?>.filled(600, none)
let crates = [Crate(), Crate()]
let lockers: Map<string, Parcel?> = ["kept": none, "rented": none]
let porter = (spawn { Porter() }).get<Porter>()!
var loose: Parcel? = none

fn litter(count: int) { for i in 0..count { lockers["litter"] = Parcel("litter {i}") } }"#;

/// The statements that move what a holder has to `moved` and leave it `none`, and that put `moved` into it.
const HOLDERS: [(&str, &str); 12] = [
    ("moved = loose; loose = none", "loose = moved"),
    ("moved = shelf.inner!.inner; shelf.inner!.inner = none", "shelf.inner!.inner = moved"),
    ("moved = row[0]; row[0] = none", "row[0] = moved"),
    ("moved = row[599]; row[599] = none", "row[599] = moved"),
    ("moved = stack.remove_at(599); stack.insert(0, none)", "stack[599] = moved"),
    ("moved = crates[1].parcel; crates[1] = Crate()", "crates[1].parcel = moved"),
    ("moved = lockers[\"kept\"]; lockers[\"kept\"] = none", "lockers[\"kept\"] = moved"),
    (
        "moved = lockers[\"rented\"]; _ = lockers.remove(\"rented\"); lockers[\"rented\"] = none",
        "lockers[\"rented\"] = moved",
    ),
    ("moved = porter.empty_pocket()", "porter.pocket = Holding(moved)"),
    ("moved = porter.load; porter.load = none", "porter.load = moved"),
    ("wait_frames(2); moved = porter.held; porter.held = none", "porter.entity.send_after(0, Mail(moved))"),
    ("moved = swap(none)", "_ = swap(moved)"),
];

pub fn generate(choices: &mut Choices) -> Vec<u8> {
    let (mut script, mut model, mut parcels) = (Script::default(), [None; HOLDERS.len()], 0);
    script.run("var captured: Parcel? = none", []);
    script.run("let swap = |new: Parcel?| { let old = captured; captured = new; old }", []);
    choices.many("move", 1..=60, |choices| {
        let ([from, to], litter) = ([(); 2].map(|()| choices.below(HOLDERS.len())), choices.pick(&[0, 1, 5, 40, 300]));
        let found = model[from].take();
        parcels += 1;
        model[to] = found.or(Some(parcels));
        let (take, put) = (HOLDERS[from].0, HOLDERS[to].1);
        let steps = format!("{take}; litter({litter}); print(moved); moved ??= Parcel(\"parcel {{{parcels} + random_int(0, 0)}}\"); {put}");
        script.run(&format!("do {{ var moved: Parcel? = none; {steps} }}"), [or_none(found.map(|id| format!("parcel {id}")))]);
    });
    script.finish(DECLARATIONS)
}
