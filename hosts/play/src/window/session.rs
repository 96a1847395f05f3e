//! A game in an open window: what happens in each frame, and at each event.

use std::time::{Duration, Instant};

use emath::{Rect, Vec2, vec2};
use gambol::{Console, lend};
use miniquad::{EventHandler, KeyCode, KeyMods, MouseButton, window};

use super::clock::Clock;
use super::gpu::Gpu;
use super::overlay::Overlay;
use super::prompt::Prompt;
use super::{Game, PlayError, Project, controls, opening_size};
use crate::canvas::Canvas;
use crate::transcript::Tone;

/// The window answers this often, however long a step stands for.
const LONGEST_SLEEP: Duration = Duration::from_millis(30);
/// Steps that catch up with the clock give way to drawing after this long.
const LONGEST_CATCHING_UP: Duration = Duration::from_millis(50);
const TIME_BETWEEN_LOOKS_AT_IMAGES: Duration = Duration::from_millis(250);

const GREETING: &str = "Type `:help` for help. Esc closes the console, and F5 starts the game again.";

pub struct Session<P> {
    game: Game,
    project: P,
    gpu: Gpu,
    clock: Clock,
    /// The size of the game's screen, in its own units.
    screen: Vec2,
    /// How many of the canvas's vertices the game has drawn. The overlay's follow.
    game_vertices: usize,
    /// Where the mouse last was on that screen, for a world that starts later.
    mouse: Vec2,
    console: Option<Console>,
    prompt: Prompt,
    /// Why the world does not run the code as it was last saved.
    refusal: Option<String>,
    last_look_at_images: Instant,
}

impl<P: Project> Session<P> {
    pub fn new(game: Game, project: P) -> Self {
        let gpu = Gpu::new().unwrap_or_else(|reason| project.finish(Err(PlayError::NoWindow(reason))));
        game.transcript.add(Tone::Typed, GREETING);
        let mut session = Self {
            gpu,
            clock: Clock::new(game.dt, Instant::now()),
            screen: Vec2::ONE,
            game_vertices: 0,
            mouse: Vec2::ZERO,
            console: project.console(&game.world),
            prompt: Prompt::default(),
            refusal: None,
            last_look_at_images: Instant::now(),
            game,
            project,
        };
        session.begin_frame();
        session.end_frame();
        session
    }

    fn is_over(&self) -> bool {
        self.game.world.quit_requested() || self.game.frames.is_some_and(|last| self.game.world.frame() >= last)
    }

    fn canvas(&mut self) -> &mut Canvas {
        self.game.stage.canvas.get_or_insert_default()
    }

    /// The largest part of the window that has the shape of the screen, in pixels.
    fn viewport(&self) -> Rect {
        let window = Vec2::from(window::screen_size());
        let size = (self.screen * (window / self.screen).min_elem()).round().max(Vec2::ONE);
        Rect::from_min_size(((window - size) / 2.0).floor().to_pos2(), size)
    }

    fn begin_frame(&mut self) {
        self.screen = lend(&mut self.game.stage, || controls::screen_size(&mut self.game.world));
        let (screen, pixels) = (self.screen, self.viewport().size());
        self.canvas().begin(screen, pixels);
    }

    fn end_frame(&mut self) {
        lend(&mut self.game.stage, || self.game.world.draw());
        self.game_vertices = self.canvas().mesh().vertices.len();
    }

    /// Takes the steps that are due. The picture is what the last of them draws, and then what `on draw` does.
    fn advance(&mut self) {
        let (now, mut has_stepped) = (Instant::now(), false);
        while !self.is_over() && now.elapsed() < LONGEST_CATCHING_UP && self.clock.take_step(now) {
            self.begin_frame();
            lend(&mut self.game.stage, || self.game.world.step(self.game.dt));
            has_stepped = true;
        }
        if has_stepped {
            self.end_frame();
        }
    }

    fn follow_changes(&mut self) {
        if let Some(outcome) = lend(&mut self.game.stage, || self.project.reload(&mut self.game.world)) {
            // Those that the new code still has will come again.
            self.dismiss_faults();
            self.code_changed(outcome);
        }
        if self.last_look_at_images.elapsed() > TIME_BETWEEN_LOOKS_AT_IMAGES {
            self.last_look_at_images = Instant::now();
            if self.game.stage.images.refresh() {
                self.dismiss_faults();
            }
        }
    }

    fn restart(&mut self) {
        self.dismiss_faults();
        let started = lend(&mut self.game.stage, || self.project.restart());
        let outcome = started.map(|world| self.game.world = world);
        controls::move_mouse(&mut self.game.world, self.mouse);
        self.code_changed(outcome);
    }

    fn code_changed(&mut self, outcome: Result<(), String>) {
        match &outcome {
            Ok(()) => self.console = self.project.console(&self.game.world),
            Err(refusal) => self.game.transcript.add(Tone::Error, refusal),
        }
        self.refusal = outcome.err();
    }

    fn dismiss_faults(&mut self) {
        self.game.transcript.record().faults.clear();
    }

    fn toggle_console(&mut self) {
        self.prompt.is_open = !self.prompt.is_open;
        self.dismiss_faults();
        controls::release_all(&mut self.game.world);
    }

    fn draw_overlay(&mut self) {
        let (Game { stage, transcript, .. }, scale) = (&mut self.game, window::dpi_scale());
        let canvas = stage.canvas.get_or_insert_default();
        canvas.begin_overlay(self.game_vertices, scale);
        let size = canvas.mesh().size / scale;
        let mut overlay = Overlay::new(canvas, size);
        let faults: Vec<_> = transcript.record().faults.iter().map(ToString::to_string).collect();
        if let Some(refusal) = &self.refusal {
            overlay.trouble(refusal, "The old code keeps running. Save to try again, or press F5 to start afresh.");
        } else if !faults.is_empty() {
            let advice =
                if self.console.is_some() { "The game goes on. F1 opens the console." } else { "F1 hides this." };
            overlay.trouble(&faults.join("\n"), advice);
        }
        if self.prompt.is_open {
            overlay.console(&mut self.prompt, transcript);
        }
    }

    fn finish(&mut self) -> ! {
        let written = self.game.screenshot.take().map(|path| {
            let picture = self.gpu.capture(self.game.stage.canvas.get_or_insert_default(), opening_size(self.screen));
            let written = picture.encode().and_then(|file| std::fs::write(&path, file));
            written.map_err(|error| PlayError::Screenshot(path, error))
        });
        self.project.finish(written.unwrap_or(Ok(())))
    }
}

impl<P: Project> EventHandler for Session<P> {
    fn update(&mut self) {
        std::thread::sleep(self.clock.time_to_next_step(Instant::now()).min(LONGEST_SLEEP));
        self.follow_changes();
        self.advance();
    }

    fn draw(&mut self) {
        self.draw_overlay();
        if self.is_over() {
            self.finish();
        }
        let viewport = self.viewport();
        self.gpu.show(self.game.stage.canvas.get_or_insert_default(), viewport);
    }

    fn key_down_event(&mut self, key: KeyCode, _: KeyMods, is_repeat: bool) {
        match (key, &mut self.console) {
            (KeyCode::F1 | KeyCode::GraveAccent | KeyCode::F5, _) if is_repeat => {}
            (KeyCode::F1 | KeyCode::GraveAccent, Some(_)) => self.toggle_console(),
            (KeyCode::F1, None) => self.dismiss_faults(),
            (KeyCode::F5, _) if self.project.is_editable() => self.restart(),
            (_, Some(console)) if self.prompt.is_open => {
                let Game { world, stage, transcript, .. } = &mut self.game;
                lend(stage, || self.prompt.press(key, console, world, transcript));
            }
            _ if is_repeat => {}
            _ => controls::set_key(&mut self.game.world, key, true),
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        controls::set_key(&mut self.game.world, key, false);
    }

    fn char_event(&mut self, letter: char, modifiers: KeyMods, _: bool) {
        // Windows reports AltGr as Ctrl with Alt, and macOS gives keys such as the arrows letters for private use.
        let is_shortcut = modifiers.logo || modifiers.ctrl && !modifiers.alt;
        let is_text = !letter.is_control() && !matches!(letter, '`' | '\u{F700}'..='\u{F8FF}');
        if self.prompt.is_open && is_text && !is_shortcut {
            self.prompt.before.push(letter);
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        let viewport = self.viewport();
        let point = (vec2(x, y) - viewport.min.to_vec2()) * self.screen / viewport.size();
        self.mouse = point;
        controls::move_mouse(&mut self.game.world, self.mouse);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.mouse_motion_event(x, y);
        controls::set_button(&mut self.game.world, button, true);
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, _: f32, _: f32) {
        controls::set_button(&mut self.game.world, button, false);
    }

    fn mouse_wheel_event(&mut self, _: f32, distance: f32) {
        // Each system has a unit of its own, but sends one event for each notch.
        controls::turn_wheel(&mut self.game.world, distance.clamp(-1.0, 1.0));
    }

    /// This is also how miniquad says that another window has the keyboard, which will hear of the keys coming up.
    fn window_minimized_event(&mut self) {
        controls::release_all(&mut self.game.world);
    }

    fn quit_requested_event(&mut self) {
        self.finish();
    }
}
