//! Spawning, inspecting, messages and drawing.

use gambol::{Component, Context, Dynamic, Entity, ErrorKind, Host, Spawn, Value, lend};

use super::each_way;

const ARENA: &str = r#"
    message Damage(amount: int, source: string)
    message Died(score: int)
    enum Team { Red, Blue }

    /// Hit points.
    component Health {
        /// The most that it can have.
        @export(min: 1, label: "Maximum") var max = 30
        @export let team = Team.Red
        @export var drops: List<string> = []
        shared var hp: int = max
        var secret = 0
        on create { print("{entity.name()} has {hp}") }
        on changed(hp) { print("now {hp}") }
        on Damage(m) { hp -= m.amount; if hp <= 0 { entity.send(Died(max)); broadcast(Died(0)) } }
        on draw { print("drawing {drops}") }
        on destroy { print("gone") }
    }
    component Shield { on Damage(m) { if m.source == "arrow" { consume() } } }
    component Medic { require health: Health }
    prefab Grunt { Shield(); Health(max: 10) }
"#;

#[derive(Debug, PartialEq, Value)]
struct Damage {
    amount: i32,
    source: String,
}

#[derive(Debug, PartialEq, Value)]
struct Died {
    score: i64,
}

#[test]
fn the_host_spawns_adds_removes_and_destroys() {
    each_way(&Host::new(), ARENA, |rig| {
        let world = &mut rig.world;
        let grunt = world.spawn("Grunt").unwrap();
        let strong = Component::new("Health").set("max", 300);
        let boss = world.spawn(Spawn::prefab("Grunt").name("boss").parent(grunt).with(strong)).unwrap();
        let empty = world.spawn(Spawn::new().name("empty")).unwrap();
        let health = world.class("Health").unwrap();
        world.add(empty, &health).unwrap();
        world.add(empty, "Medic").unwrap();
        assert_eq!(world.entities(), [grunt, boss, empty]);
        assert_eq!((world.find("boss"), world.name(boss), world.parent(boss)), (Some(boss), "boss", Some(grunt)));
        assert_eq!(world.children(grunt), [boss]);

        assert_eq!((world.remove(empty, "Health"), world.remove(empty, "Health")), (Ok(true), Ok(false)));
        assert_eq!((world.has(empty, "Health"), world.has(empty, "Medic")), (Ok(false), Ok(true)));
        world.destroy(grunt);
        assert!(!world.is_alive(boss));
        assert_eq!(world.add(boss, "Shield").unwrap_err().kind(), ErrorKind::Stale);
        assert_eq!(rig.said(), [" has 10", "boss has 300", "empty has 30", "gone", "gone", "gone"]);
    });
}

#[test]
fn a_spawn_that_fails_says_why_and_leaves_nothing() {
    each_way(&Host::new(), ARENA, |rig| {
        let with = |component: Component<'static>| Spawn::new().name("x").with(component);
        for (spawn, complaint) in [
            (Spawn::prefab("Grnt"), "there is no prefab `Grnt`; did you mean `Grunt`?"),
            (with("Helth".into()), "there is no component `Helth`; did you mean `Health`?"),
            (with(Component::new("Health").set("maxx", 1)), "`Health` has no field `maxx`; did you mean `max`?"),
            (with(Component::new("Health").set("max", 1.5)), "`Health.max` is `int`, but the host has `float`"),
            (
                with("Medic".into()),
                "fault: `Medic` requires a `Health` for its field `health`, but the entity has none",
            ),
            (Spawn::prefab("Grunt").parent(Entity::from_bits(99)), "fault: the parent has been destroyed"),
        ] {
            assert_eq!(rig.world.spawn(spawn).unwrap_err().to_string(), complaint);
        }
        assert_eq!(rig.world.entities(), []);
    });
}

#[test]
fn an_inspector_lists_and_edits_exported_and_shared_fields() {
    each_way(&Host::new(), ARENA, |rig| {
        let world = &mut rig.world;
        let grunt = world.spawn("Grunt").unwrap();
        let [shield, health] = <[_; 2]>::try_from(world.components(grunt)).unwrap();
        assert_eq!((shield.name(), health.path(), health.doc()), ("Shield", "main.Health", "Hit points."));
        let max = &health.fields()[0];
        assert_eq!(
            (max.min, max.label.as_deref(), max.doc.as_str()),
            (Some(1.0), Some("Maximum"), "The most that it can have.")
        );
        let row = |field: &gambol::Field| {
            let value: Dynamic = world.get(grunt, &format!("{}.{}", health.path(), field.name)).unwrap();
            format!("{}: {} = {value:?} {} {}", field.name, field.type_name, field.is_mutable, field.is_shared)
        };
        let rows: Vec<_> = health.fields().iter().map(row).collect();
        let expected = [
            "max: int = Int(10) true false",
            "team: Team = Variant(\"Red\", []) false false",
            "drops: List<string> = List([]) true false",
            "hp: int = Int(10) true true",
        ];
        assert_eq!(rows, expected);

        world.set(grunt, "Health.drops", Dynamic::List(vec![Dynamic::Text("gold".into())])).unwrap();
        world.set(grunt, "hp", 10).unwrap();
        world.step(0.1);
        world.draw();
        world.set(grunt, "Health.hp", 7).unwrap();
        world.step(0.1);
        assert_eq!(world.get::<u8>(grunt, "hp"), Ok(7));

        assert_eq!(world.set(grunt, "Health.secret", 1).unwrap_err().kind(), ErrorKind::Unknown);
        assert_eq!(world.set(grunt, "Health.max", Dynamic::Bool(true)).unwrap_err().kind(), ErrorKind::Mismatch);
        assert_eq!(world.get::<String>(grunt, "hp").unwrap_err().kind(), ErrorKind::Mismatch);
        let blue = Dynamic::Variant("Blue".into(), Vec::new());
        assert_eq!(
            world.set(grunt, "Health.team", blue).unwrap_err().to_string(),
            "`Health.team` is a `let`, and cannot change"
        );
        assert_eq!(rig.said(), [" has 10", "drawing [\"gold\"]", "now 7"]);
    });
}

#[test]
fn messages_cross_both_ways_unless_they_are_consumed() {
    let mut host = Host::new();
    host.on_send(|heard: &mut Vec<String>, _: Entity, damage: Damage| heard.push(damage.source))
        .on_send(|context: &mut Context, entity: Entity, _: Died| context.destroy(entity))
        .on_broadcast(|heard: &mut Vec<String>, died: Died| heard.push(format!("{died:?}")));
    each_way(&host, ARENA, |rig| {
        let (mut heard, grunt) = (Vec::<String>::new(), rig.world.spawn("Grunt").unwrap());
        let damage = |amount, source: &str| Damage { amount, source: source.into() };
        lend(&mut heard, || {
            rig.world.send(grunt, damage(5, "arrow")).unwrap();
            rig.world.broadcast(damage(5, "quake")).unwrap();
            rig.world.send(grunt, damage(5, "sword")).unwrap();
            rig.world.send(grunt, damage(5, "too late")).unwrap();
        });
        assert_eq!(heard, ["Died { score: 0 }", "sword"]);
        assert_eq!(rig.said(), [" has 10", "gone"]);
    });
}

#[test]
fn a_message_must_be_one_of_the_scripts() {
    #[derive(Value)]
    struct Unheard;
    #[derive(Value)]
    #[gambol(name = "Died")]
    struct Misspelt {
        points: i64,
    }
    each_way(&Host::new(), ARENA, |rig| {
        assert_eq!(rig.world.broadcast(Unheard).unwrap_err().to_string(), "there is no message `Unheard`");
        let error = rig.world.broadcast(Misspelt { points: 1 }).unwrap_err();
        assert!(error.to_string().ends_with("the members of `Died` differ in name, type or order"), "{error}");
    });
}
