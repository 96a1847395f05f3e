//! Passes the player's input to `play.input`, and asks `play.window` what the game wants.
//!
//! A program has only the modules that it imports, so a function may well be missing. Then the game does not care.

use emath::{Vec2, vec2};
use gambol::value::Signature;
use gambol::{Dynamic, World};
use miniquad::{KeyCode, MouseButton};

macro_rules! keys {
    ($($code:ident $(= $name:ident)?)*) => { &[$((KeyCode::$code, [$(stringify!($name),)? stringify!($code)][0])),*] };
}

/// Each key that games can read, with its variant of `Key`.
const KEYS: &[(KeyCode, &str)] = keys! {
    A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
    Key0=Digit0 Key1=Digit1 Key2=Digit2 Key3=Digit3 Key4=Digit4
    Key5=Digit5 Key6=Digit6 Key7=Digit7 Key8=Digit8 Key9=Digit9
    Left Right Up Down Space Enter KpEnter=Enter Escape Tab Backspace Insert Delete Home End PageUp PageDown
    LeftShift RightShift LeftControl RightControl LeftAlt RightAlt
    Minus Equal Comma Period Slash Backslash Semicolon Apostrophe LeftBracket RightBracket
    F2 F3 F4 F6 F7 F8 F9 F10 F11 F12
};

const BUTTONS: &[(MouseButton, &str)] =
    &[(MouseButton::Left, "MouseLeft"), (MouseButton::Right, "MouseRight"), (MouseButton::Middle, "MouseMiddle")];

pub fn set_key(world: &mut World, key: KeyCode, is_down: bool) {
    set(world, KEYS, key, is_down);
}

pub fn set_button(world: &mut World, button: MouseButton, is_down: bool) {
    set(world, BUTTONS, button, is_down);
}

pub fn release_all(world: &mut World) {
    call::<fn()>(world, "play.input.release_all", ());
}

pub fn move_mouse(world: &mut World, point: Vec2) {
    call::<fn([f32; 2])>(world, "play.input.move_mouse", (point.into(),));
}

pub fn turn_wheel(world: &mut World, notches: f32) {
    call::<fn(f32)>(world, "play.input.turn_wheel", (notches,));
}

pub fn title(world: &mut World) -> String {
    let title = call::<fn() -> String>(world, "play.window.title", ());
    title.map_or("Gambol".to_owned(), |title| title.replace(char::is_control, " "))
}

pub fn screen_size(world: &mut World) -> Vec2 {
    let size = call::<fn() -> [f32; 2]>(world, "play.window.size", ()).map(Vec2::from);
    // A package may have a `play.window` of its own.
    size.filter(|size| [size.x, size.y].iter().all(|side| (1.0..=4096.0).contains(side))).unwrap_or(vec2(960.0, 540.0))
}

fn set<C: PartialEq>(world: &mut World, names: &[(C, &str)], code: C, is_down: bool) {
    if let Some(&(_, name)) = names.iter().find(|(known, _)| *known == code) {
        let function = if is_down { "play.input.press" } else { "play.input.release" };
        call::<fn(Dynamic)>(world, function, (Dynamic::Variant(name.to_owned(), Vec::new()),));
    }
}

fn call<S: Signature>(world: &mut World, name: &str, arguments: S::Arguments) -> Option<S::Result> {
    world.function::<S>(name).ok()?.call(world, arguments).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::window::tests::start;

    #[test]
    fn the_player_can_press_every_key_that_scripts_know() {
        let source = "import play.input\nfn count() -> int { input.Key.values().count(|key| !input.down(key)) }";
        let (mut world, ..) = start(source);
        KEYS.iter().for_each(|&(key, _)| set_key(&mut world, key, true));
        BUTTONS.iter().for_each(|&(button, _)| set_button(&mut world, button, true));
        world.step(1.0);
        assert_eq!(call::<fn() -> i64>(&mut world, "count", ()), Some(0));
    }

    #[test]
    fn the_defaults_do_not_depend_on_importing_the_module() {
        let [with, without] = ["import play.window", ""].map(|source| {
            let (mut world, ..) = start(source);
            (title(&mut world), screen_size(&mut world))
        });
        assert_eq!(with, without);
    }
}
