//! The game's own components, and the types of their fields.

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{IVec2, Quat, Vec2, Vec3};
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;
use gambol_bevy::{Script, ScriptApp};

use crate::{Health, assert_says, each_way};

#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
struct Unit {
    title: String,
    team: Team,
    orders: Vec<Order>,
    stats: Stats,
    target: Option<Entity>,
    pose: (Quat, IVec2, bool),
    cooldown: Duration,
    #[reflect(ignore)]
    secret: u32,
}

#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
enum Team {
    #[default]
    Red,
    Blue,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
enum Order {
    Hold,
    Go(Vec2),
    Follow { leader: Entity, gap: f32 },
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
struct Stats {
    kills: u64,
    medals: Vec<String>,
}

#[derive(Component, Reflect, Debug, Default, PartialEq)]
#[require(Transform)]
struct Velocity(Vec3);

#[derive(Component, Reflect, Default)]
struct Player;

fn register(app: &mut App) {
    app.add_script_component::<Unit>().add_script_component::<Team>();
    app.add_script_component::<Velocity>().add_script_component::<Player>();
}

const UNITS: &str = r#"
    import bevy { Health, Player, Team, Transform, Unit, Velocity }
    import bevy.values { Order }
    component Idle {}
    component Poison {
        var damage = 1
        require health: Health
        on update { health.points -= damage }
    }
    fn describe(entity: Entity) {
        let unit = entity.get<Unit>()!
        print((unit.title, unit.team, unit.stats, unit.pose.1, unit.orders.len()))
        print(unit.target!.get<Health>()!.points)
    }
    fn promote(entity: Entity) {
        let unit = entity.get<Unit>()!
        unit.title += " II"
        unit.team = Blue
        unit.orders = [Order.Follow(leader: unit.target!, gap: 1.5), Order.Go(vec2(1, 2))]
        unit.stats = unit.stats.with(kills: 4, medals: ["gold"])
        unit.target = none
        unit.pose = (quat(0, 1, 0, 0), ivec2(5, 6), true)
    }
    fn recruit() {
        spawn(name: "hero") { Player(); Team(value: Blue); Velocity(value: vec3(1, 0, 0)); Transform(scale: vec3.ZERO) }
    }
    fn overheal(entity: Entity) { entity.get<Health>()!.points = 256 }
    fn take(entity: Entity) { entity.remove<Health>() }
    fn renew(entity: Entity) { entity.remove<Health>(); entity.add(Health()) }
    fn count() { print(all<Health>().map(|health| health.points)) }
"#;

#[test]
fn scripts_read_and_write_every_kind_of_field() {
    each_way(register, UNITS, |game| {
        let leader = game.spawn(Health { points: 42 });
        let unit = Unit {
            title: "Al".into(),
            orders: vec![Order::Hold; 3],
            stats: Stats { kills: 3, medals: vec!["tin".into(), "lead".into()] },
            target: Some(leader),
            cooldown: Duration::from_secs(2),
            secret: 7,
            ..Unit::default()
        };
        let entity = game.spawn((Script::new("Idle"), unit.clone()));
        game.run_on("describe", entity);
        assert_eq!(game.said(), [r#"("Al", Red, Stats(kills: 3, medals: ["tin", "lead"]), ivec2(0, 0), 3)"#, "42"]);
        game.run_on("promote", entity);
        let promoted = Unit {
            title: "Al II".into(),
            team: Team::Blue,
            orders: vec![Order::Follow { leader, gap: 1.5 }, Order::Go(Vec2::new(1.0, 2.0))],
            stats: Stats { kills: 4, medals: vec!["gold".into()] },
            target: None,
            pose: (Quat::from_xyzw(0.0, 1.0, 0.0, 0.0), IVec2::new(5, 6), true),
            ..unit
        };
        assert_eq!(game.get(entity), Some(&promoted));
    });
}

#[test]
fn scripts_spawn_markers_enums_and_tuple_structs() {
    each_way(register, UNITS, |game| {
        game.run("recruit");
        let hero = game.named("hero").unwrap();
        game.update();
        assert!(game.get::<Player>(hero).is_some());
        assert_eq!((game.get(hero), game.get(hero)), (Some(&Team::Blue), Some(&Velocity(Vec3::X))));
        // The default that `Velocity` brings with it gives way.
        assert_eq!(game.get(hero), Some(&Transform::from_scale(Vec3::ZERO)));
    });
}

#[test]
fn only_a_write_of_another_value_counts_as_a_change() {
    each_way(register, UNITS, |game| {
        let poisoned = game.spawn((Script::new("Poison"), Health::default()));
        game.spawn((Script::new("Poison").set("Poison.damage", 0), Health::default()));
        (0..3).for_each(|_| assert_eq!(game.changed_in_a_frame::<Health>(), [poisoned]));
        assert_eq!(game.get(poisoned), Some(&Health { points: 97 }));
    });
}

#[test]
fn a_number_that_does_not_fit_is_a_fault_either_way() {
    each_way(register, UNITS, |game| {
        let unit = Unit { stats: Stats { kills: u64::MAX, medals: Vec::new() }, ..Unit::default() };
        let entity = game.spawn((Script::new("Idle"), Health::default(), unit));
        assert_says(&game.try_on("overheal", entity).unwrap_err(), "`points`: 256 does not fit in a `u8`");
        assert_says(&game.try_on("describe", entity).unwrap_err(), "`18446744073709551615` does not fit in a script");
        assert_eq!(game.get(entity), Some(&Health::default()));
    });
}

#[test]
fn either_side_adds_and_removes_a_component() {
    each_way(register, UNITS, |game| {
        let entity = game.spawn(Script::new("Idle"));
        game.run("count");
        game.world().entity_mut(entity).insert(Health { points: 5 });
        game.run("count");
        game.run_on("renew", entity);
        assert_eq!(game.get(entity), Some(&Health::default()));
        game.run_on("take", entity);
        assert_eq!(game.get::<Health>(entity), None);
        game.world().entity_mut(entity).insert(Health { points: 6 });
        game.run("count");
        game.world().entity_mut(entity).remove::<Health>();
        game.run("count");
        assert_eq!(game.said(), ["[]", "[5]", "[6]", "[]"]);
    });
}

#[test]
fn using_a_component_that_bevy_has_removed_is_a_fault() {
    each_way(register, UNITS, |game| {
        let entity = game.spawn((Script::new("Poison"), Health::default()));
        game.update();
        game.world().entity_mut(entity).remove::<Health>();
        assert_says(&game.frame().concat(), "this `Health` has been removed from its entity");
    });
}

#[test]
fn a_reload_can_require_a_component_that_no_script_had_mentioned() {
    each_way(register, "component Medic {}", |game| {
        let entity = game.spawn((Script::new("Medic"), Health { points: 1 }));
        game.update();
        let healing = "import bevy\ncomponent Medic { require health: bevy.Health; on update { health.points = 9 } }";
        assert_eq!(game.load(healing), "Reloaded");
        assert_eq!(game.get(entity), Some(&Health { points: 9 }));
    });
}

#[test]
fn the_declarations_say_what_is_left_out() {
    let mut app = App::new();
    register(&mut app);
    let declarations = app.script_host().declarations();
    assert_says(&declarations["bevy"], "    @export var orders: List<values.Order>\n");
    assert_says(&declarations["bevy"], "    // `cooldown` is left out: scripts have no type for `Duration`.\n");
    assert_says(&declarations["bevy.values"], "    Go(value: vec2)\n    Follow(leader: Entity, gap: float)\n");
}

#[test]
#[should_panic = "`bevy.Player` is registered twice"]
fn a_name_is_registered_once() {
    App::new().add_script_component::<Player>().add_script_component::<Player>();
}
