//! Messages in both directions.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use gambol_bevy::{Addressed, Script, ScriptApp};

use crate::{Game, assert_says, each_way};

#[derive(Message, Reflect, Clone, Debug, PartialEq)]
struct Hit {
    by: Entity,
    damage: u8,
}

#[derive(Message, Reflect, Clone, Debug, PartialEq)]
struct Alarm;

fn register(app: &mut App) {
    app.add_script_message::<Hit>().add_script_message::<Alarm>();
}

const FIGHTERS: &str = r#"
    import bevy { Alarm, Hit }
    component Fighter {
        on Hit(hit) {
            print("{entity.name()} takes {hit.damage} from {if hit.by.alive() { hit.by.name() } else { "a ghost" }}")
            if hit.damage == 9 { hit.by.send(Hit(by: entity, damage: 1)) }
        }
        on Alarm { print("{entity.name()} wakes") }
    }
    component Shield { on Hit { consume() } }
    fn raise_alarm() { broadcast(Alarm()) }
    fn overkill(entity: Entity) { entity.send(Hit(by: entity, damage: 300)) }
    fn tap(entity: Entity) { entity.send(Hit(by: entity, damage: 2)) }
"#;

fn fighter(game: &mut Game, name: &'static str) -> Entity {
    game.spawn((Name::new(name), Script::new("Fighter")))
}

fn written<M: Message>(game: &mut Game) -> Vec<M> {
    game.world().resource_mut::<Messages<M>>().drain().collect()
}

#[test]
fn a_broadcast_crosses_once_in_each_direction() {
    each_way(register, FIGHTERS, |game| {
        fighter(game, "Al");
        fighter(game, "Bo");
        game.world().write_message(Alarm);
        assert_eq!(game.frame(), ["Al wakes", "Bo wakes"]);
        assert_eq!(written::<Alarm>(game), [Alarm]);

        game.run("raise_alarm");
        assert_eq!(game.frame(), ["Al wakes", "Bo wakes"]);
        assert_eq!(written::<Alarm>(game), [Alarm]);
        game.update();
    });
}

#[test]
fn a_message_reaches_one_entity_and_its_reply_comes_back() {
    each_way(register, FIGHTERS, |game| {
        let (al, _) = (fighter(game, "Al"), fighter(game, "Bo"));
        let trap = game.spawn(Name::new("a trap"));
        let blow = Addressed { entity: al, message: Hit { by: trap, damage: 9 } };
        game.world().write_message(blow.clone());
        assert_eq!(game.frame(), ["Al takes 9 from a trap"]);
        let reply = Addressed { entity: trap, message: Hit { by: al, damage: 1 } };
        assert_eq!(written::<Addressed<Hit>>(game), [blow, reply]);
    });
}

#[test]
fn entities_that_are_gone_are_harmless() {
    each_way(register, FIGHTERS, |game| {
        let (al, gone) = (fighter(game, "Al"), fighter(game, "Bo"));
        game.update();
        game.world().despawn(gone);
        game.world().write_message(Addressed { entity: gone, message: Hit { by: al, damage: 9 } });
        game.world().write_message(Addressed { entity: al, message: Hit { by: gone, damage: 9 } });
        assert_eq!(game.frame(), ["Al takes 9 from a ghost"]);
    });
}

#[test]
fn bevy_gets_no_message_that_is_consumed_or_does_not_fit() {
    each_way(register, FIGHTERS, |game| {
        let shielded = game.spawn(Script::new("Shield"));
        game.run_on("tap", shielded);
        let al = fighter(game, "Al");
        game.run_on("overkill", al);
        assert_says(&game.said().concat(), "fault: 300 does not fit in a `u8`");
        assert_eq!(written::<Addressed<Hit>>(game), []);
    });
}

#[test]
#[should_panic = "`Slept` cannot be a message for scripts: scripts have no type for `Duration`"]
fn a_message_has_to_cross_whole() {
    #[derive(Message, Reflect)]
    struct Slept(std::time::Duration);
    App::new().add_script_message::<Slept>();
}
