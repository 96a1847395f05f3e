//! The scripts' copy of `Transform`, and Bevy's change detection.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::TransformPlugin;
use bevy_transform::components::{GlobalTransform, Transform};
use gambol_bevy::{Script, ScriptApp, ScriptLinks};

use crate::each_way;

const MOVERS: &str = r#"
    import bevy { Transform }
    component Mover {
        var speed = 8.0
        require transform: Transform
        on update(dt) { transform.translation.x += speed * dt }
    }
    component Idle {}
    fn launch() {
        let rocket = spawn(name: "rocket") { Transform(translation: vec3(0, 5, 0)); Mover() }
        spawn(name: "flame", parent: rocket) { Transform(translation: vec3(0, -1, 0)) }
        rocket.get<Transform>()!.scale *= 2
    }
    fn turn(entity: Entity) {
        let transform = entity.get<Transform>()!
        transform.rotate(vec3(0, 1, 0), 0.5)
        transform.translation = transform.forward() + 2 * transform.right() + 3 * transform.up()
    }
    fn give(entity: Entity) { entity.add(Transform(scale: vec3(2, 2, 2))) }
    fn take(entity: Entity) { entity.remove<Transform>() }
    fn show(entity: Entity) { print(entity.get<Transform>()?.translation) }
"#;

#[test]
fn both_sides_move_one_transform() {
    each_way(
        |_| (),
        MOVERS,
        |game| {
            let entity = game.spawn((Script::new("Mover"), Transform::from_xyz(10.0, 0.0, 0.0)));
            game.update();
            assert_eq!(game.get(entity), Some(&Transform::from_xyz(11.0, 0.0, 0.0)));
            game.world().get_mut::<Transform>(entity).unwrap().translation.y = 4.0;
            game.update();
            game.world().entity_mut(entity).insert(Transform::from_xyz(20.0, 4.0, 0.0));
            game.update();
            game.update();
            assert_eq!(game.get(entity), Some(&Transform::from_xyz(22.0, 4.0, 0.0)));
        },
    );
}

#[test]
fn only_a_transform_that_differs_counts_as_changed() {
    each_way(
        |_| (),
        MOVERS,
        |game| {
            let moving = game.spawn((Script::new("Mover"), Transform::default()));
            game.spawn((Script::new("Mover").set("Mover.speed", 0.0), Transform::default()));
            game.spawn((Script::new("Idle"), Transform::from_xyz(f32::NAN, 0.0, 0.0)));
            (0..3).for_each(|_| assert_eq!(game.changed_in_a_frame::<Transform>(), [moving]));
        },
    );
}

#[test]
fn bevy_propagates_what_scripts_spawn_and_move() {
    each_way(
        |app| _ = app.add_plugins(TransformPlugin),
        MOVERS,
        |game| {
            game.run("launch");
            let flame = game.named("flame").unwrap();
            for x in [1.0, 2.0] {
                game.update();
                assert_eq!(game.get::<GlobalTransform>(flame).unwrap().translation(), Vec3::new(x, 3.0, 0.0));
            }
        },
    );
}

#[test]
fn directions_are_those_of_bevy() {
    each_way(
        |_| (),
        MOVERS,
        |game| {
            let mut wanted = Transform::from_rotation(Quat::from_rotation_x(1.0));
            let entity = game.spawn((Script::new("Idle"), wanted));
            game.run_on("turn", entity);
            wanted.rotate_y(0.5);
            let turned = game.get::<Transform>(entity).unwrap();
            assert!(turned.rotation.abs_diff_eq(wanted.rotation, 1e-5));
            assert!(turned.translation.abs_diff_eq(*wanted.forward() + 2.0 * wanted.right() + 3.0 * wanted.up(), 1e-5));
        },
    );
}

#[test]
fn either_side_adds_and_removes_a_transform() {
    each_way(
        |_| (),
        MOVERS,
        |game| {
            let entity = game.spawn(Script::new("Idle"));
            game.run_on("give", entity);
            assert_eq!(game.get(entity), Some(&Transform::from_scale(Vec3::splat(2.0))));
            game.run_on("take", entity);
            assert_eq!(game.get::<Transform>(entity), None);
            game.world().entity_mut(entity).insert(Transform::from_xyz(1.0, 2.0, 3.0));
            game.run_on("show", entity);
            game.world().entity_mut(entity).remove::<Transform>();
            game.run_on("show", entity);
            assert_eq!(game.said(), ["vec3(1.0, 2.0, 3.0)", "none"]);
        },
    );
}

#[test]
fn what_a_host_function_writes_is_not_overwritten() {
    let teleport = |world: &mut World, id: gambol::Entity| {
        let entity = world.resource::<ScriptLinks>().get(id).unwrap();
        world.get_mut::<Transform>(entity).unwrap().translation.z = 50.0;
    };
    let source = format!("import game\n{MOVERS} fn jump(entity: Entity) {{ game.teleport(entity) }}");
    each_way(
        |app| _ = app.script_host().module("game").function("teleport", teleport),
        &source,
        |game| {
            let entity = game.spawn((Script::new("Mover"), Transform::default()));
            game.run_on("jump", entity);
            game.update();
            assert_eq!(game.get(entity), Some(&Transform::from_xyz(1.0, 0.0, 50.0)));
        },
    );
}
