//! Attaching scripts, and entities that come, move and go on either side.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use gambol_bevy::{Script, ScriptEntity, ScriptLinks};

use crate::{Health, assert_says, each_way};

const FAMILY: &str = r#"
    import bevy { Health, Transform }
    component Idle {}
    component Greeter {
        var greeting = "hello"
        var friend: Entity? = none
        on create { print("{greeting} from {entity.name()} to {friend?.name() ?? "all"}") }
        on destroy { print("{entity.name()} ends") }
    }
    component Ticker { on update { print("tick") } }
    component Guard {
        require health: Health
        require transform: Transform
        on create { print((health.points, transform.translation.x)) }
        on destroy { print("last {health.points} at {transform.translation.x}") }
    }
    prefab Sentry { Guard(); Health(points: 30); Transform(translation: vec3(3, 0, 0)) }

    fn raise_family() {
        let parent = spawn(name: "parent") {}
        spawn(name: "stays", parent: parent) { Health(points: 7) }
        spawn(name: "leaves", parent: parent) {}
    }
    fn break_family() {
        find("leaves")!.set_parent(none)
        find("parent")!.destroy()
    }
    fn flicker() { (spawn { Transform(); Health() }).destroy() }
    fn show_parent(child: Entity) { print(child.parent()?.name() ?? "no parent") }
"#;

#[test]
fn a_script_attaches_by_name_with_its_arguments() {
    each_way(
        |_| (),
        FAMILY,
        |game| {
            let friend = game.spawn(Name::new("Bo"));
            let script = Script::new("Idle").set("Greeter.greeting", "hi").set("Greeter.friend", Some(friend));
            let entity = game.spawn((Name::new("Al"), script));
            assert_eq!(game.frame(), ["hi from Al to Bo"]);
            let id = game.get::<ScriptEntity>(entity).unwrap().id();
            assert_eq!(game.world().resource::<ScriptLinks>().get(id), Some(entity));
        },
    );
}

#[test]
fn a_prefab_gives_what_the_entity_lacks_and_leaves_what_it_has() {
    each_way(
        |_| (),
        FAMILY,
        |game| {
            let bare = game.spawn(Script::prefab("Sentry"));
            game.spawn((Script::prefab("Sentry"), Health { points: 5 }, Transform::from_xyz(9.0, 0.0, 0.0)));
            assert_eq!(game.frame(), ["(30, 3.0)", "(5, 9.0)"]);
            assert_eq!(game.get(bare), Some(&Health { points: 30 }));
            assert_eq!(game.get(bare), Some(&Transform::from_xyz(3.0, 0.0, 0.0)));
        },
    );
}

#[test]
fn a_script_can_be_replaced_and_removed() {
    each_way(
        |_| (),
        FAMILY,
        |game| {
            let entity = game.spawn((Name::new("Al"), Script::new("Ticker"), Health::default()));
            game.world().entity_mut(entity).insert(Script::new("Greeter"));
            assert_eq!(game.frame(), ["hello from Al to all"]);
            game.world().entity_mut(entity).insert(Script::new("Ticker"));
            assert_eq!(game.frame(), ["Al ends", "tick"]);
            game.world().entity_mut(entity).remove::<Script>();
            game.update();
            assert_eq!(game.get(entity), Some(&Health::default()));
        },
    );
}

#[test]
fn a_script_that_does_not_fit_says_why_and_is_tried_again_after_a_reload() {
    each_way(
        |_| (),
        FAMILY,
        |game| {
            let misfits = [
                (Script::new("Tickler"), "there is no component `Tickler`; did you mean `Ticker`?"),
                (Script::new("Guard"), "`Guard` requires a `Health`"),
                (Script::new("Greeter").set("greeting", "hi"), "write `greeting` with its class"),
                (Script::new("Greeter").set("Greeter.greting", "hi"), "did you mean `greeting`?"),
                (Script::new("Greeter").set("Greeter.greeting", 5), "is not of the script's type"),
                (Script::new("Greeter").set("Greeter.greeting", 'c'), "scripts have no type for `char`"),
            ];
            for (script, words) in misfits {
                let entity = game.spawn(script);
                assert_says(&game.frame().concat(), words);
                game.world().despawn(entity);
            }
            game.spawn(Script::new("Newcomer"));
            assert_eq!([game.frame().len(), game.frame().len()], [1, 0]);
            assert_eq!(game.load(&format!("{FAMILY} component Newcomer {{ on create {{ print(1) }} }}")), "Reloaded");
            assert_eq!(game.said(), ["1"]);
        },
    );
}

#[test]
fn what_scripts_spawn_move_and_destroy_shows_in_bevy() {
    each_way(
        |_| (),
        FAMILY,
        |game| {
            game.run("raise_family");
            let [parent, stays, leaves] = ["parent", "stays", "leaves"].map(|name| game.named(name).unwrap());
            assert_eq!(**game.get::<Children>(parent).unwrap(), [stays, leaves]);
            let unscripted = game.spawn(ChildOf(parent));

            #[derive(Resource, Default)]
            struct Buried(Vec<u8>);
            game.app.init_resource::<Buried>().add_observer(
                |event: On<Despawn, ScriptEntity>, health: Query<&Health>, mut buried: ResMut<Buried>| {
                    buried.0.extend(health.get(event.entity).map(|health| health.points));
                },
            );
            game.run("break_family");
            let exists = [parent, stays, unscripted, leaves].map(|entity| game.world().get_entity(entity).is_ok());
            assert_eq!(exists, [false, false, false, true]);
            assert_eq!(game.get::<ChildOf>(leaves), None);
            assert_eq!(game.world().resource::<Buried>().0, [7]);

            game.run("flicker");
            let world = game.world();
            assert_eq!(world.query::<&ScriptEntity>().iter(world).count(), 1);
        },
    );
}

#[test]
fn despawning_destroys_children_first_and_they_still_see_their_components() {
    each_way(
        |_| (),
        FAMILY,
        |game| {
            let parent = game.spawn((Name::new("Al"), Script::new("Greeter")));
            let child = game.spawn((Script::prefab("Sentry"), ChildOf(parent)));
            assert_eq!(game.frame().len(), 2);
            game.world().get_mut::<Health>(child).unwrap().points = 1;
            let id = game.get::<ScriptEntity>(child).unwrap().id();
            game.world().despawn(parent);
            assert_eq!(game.frame(), ["last 1 at 3.0", "Al ends"]);
            assert_eq!(game.world().resource::<ScriptLinks>().get(id), None);
        },
    );
}

#[test]
fn an_entity_that_goes_before_scripts_run_is_never_seen() {
    each_way(
        |_| (),
        FAMILY,
        |game| {
            let entity = game.spawn(Script::new("Greeter"));
            game.world().despawn(entity);
            assert_eq!(game.frame(), [""; 0]);
        },
    );
}

#[test]
fn scripts_follow_bevys_parents() {
    each_way(
        |_| (),
        FAMILY,
        |game| {
            let upper = game.spawn(Name::new("upper"));
            let lower = game.spawn((Name::new("lower"), Script::new("Idle"), ChildOf(upper)));
            game.run_on("show_parent", lower);
            // The first move is overtaken, and its note comes before the one that makes room for it.
            let other = game.spawn(());
            game.world().entity_mut(upper).insert(ChildOf(other));
            game.world().entity_mut(lower).remove::<ChildOf>();
            game.world().entity_mut(upper).insert(ChildOf(lower));
            game.run_on("show_parent", lower);
            game.run_on("show_parent", upper);
            assert_eq!(game.said(), ["upper", "no parent", "lower"]);
        },
    );
}

#[test]
fn a_disabled_entity_takes_no_turns() {
    each_way(
        |_| (),
        FAMILY,
        |game| {
            let entity = game.spawn((Script::new("Ticker"), Disabled));
            assert_eq!(game.frame().len(), 0);
            game.world().entity_mut(entity).remove::<Disabled>();
            assert_eq!(game.frame(), ["tick"]);
            game.world().entity_mut(entity).insert(Disabled);
            assert_eq!(game.frame().len(), 0);
        },
    );
}

#[test]
fn a_clone_is_another_entity_to_scripts() {
    each_way(
        |_| (),
        FAMILY,
        |game| {
            let original = game.spawn(Script::new("Ticker"));
            assert_eq!(game.frame(), ["tick"]);
            let clone = game.world().entity_mut(original).clone_and_spawn();
            assert_eq!(game.frame(), ["tick", "tick"]);
            assert_ne!(game.get::<ScriptEntity>(clone), game.get(original));
        },
    );
}
