//! What the window draws over the game: errors and faults at the bottom, and the console at the top.

use emath::{Vec2, vec2};
use gambol::Color;

use super::prompt::Prompt;
use crate::canvas::{Canvas, text_size};
use crate::transcript::{Tone, Transcript};

const TEXT_SIZE: f32 = 16.0;
const PADDING: f32 = 10.0;
/// How much of the window's height a panel may cover.
const LARGEST_SHARE: f32 = 0.5;

const CONSOLE_BACKGROUND: Color = Color([0.04, 0.05, 0.09, 0.92]);
const TROUBLE_BACKGROUND: Color = Color([0.16, 0.02, 0.04, 0.92]);

fn colour(tone: Tone) -> Color {
    Color(match tone {
        Tone::Plain => [0.92, 0.93, 0.95, 1.0],
        Tone::Typed => [0.45, 0.8, 1.0, 1.0],
        Tone::Error => [1.0, 0.47, 0.45, 1.0],
    })
}

pub struct Overlay<'a> {
    canvas: &'a mut Canvas,
    size: Vec2,
    cell: Vec2,
    /// How many letters fit across a panel, and down one.
    columns: usize,
    rows: usize,
}

impl<'a> Overlay<'a> {
    pub fn new(canvas: &'a mut Canvas, size: Vec2) -> Self {
        let cell = text_size("0", TEXT_SIZE);
        let room = ((size * vec2(1.0, LARGEST_SHARE) - Vec2::splat(2.0 * PADDING)) / cell).max(Vec2::splat(2.0));
        Self { canvas, size, cell, columns: room.x as usize, rows: room.y as usize }
    }

    /// Shows as much as fits of the start of `text`, and then `advice`.
    pub fn trouble(&mut self, text: &str, advice: &str) {
        let tone = |line: &str| if line.starts_with(char::is_alphabetic) { Tone::Error } else { Tone::Plain };
        let lines = text.trim_end().lines().flat_map(|line| wrap(tone(line), line, self.columns));
        let rows: Vec<_> = lines.take(self.rows - 1).chain([(Tone::Typed, advice.to_owned())]).collect();
        let top = self.size.y - self.height_of(rows.len());
        self.panel(top, &rows, TROUBLE_BACKGROUND);
        self.canvas.rect(vec2(0.0, top - 2.0), vec2(self.size.x, 2.0), colour(Tone::Error), 0.0);
    }

    pub fn console(&mut self, prompt: &mut Prompt, transcript: &Transcript) {
        let record = transcript.record();
        let latest_first = record.lines.iter().rev().flat_map(|(tone, line)| wrap(*tone, line, self.columns).rev());
        let mut rows: Vec<_> = latest_first.take(prompt.scroll + self.rows - 1).collect();
        prompt.scroll = rows.len().saturating_sub(self.rows - 1);
        rows.drain(..prompt.scroll);
        rows.resize(self.rows - 1, (Tone::Plain, String::new()));
        rows.reverse();

        // A long line slides sideways, to keep the cursor in sight.
        let before = format!("{}{}", prompt.marker(), prompt.before);
        let cursor = before.chars().count();
        let hidden = cursor.saturating_sub(self.columns - 1);
        rows.push((Tone::Typed, before.chars().chain(prompt.after.chars()).skip(hidden).take(self.columns).collect()));

        self.panel(0.0, &rows, CONSOLE_BACKGROUND);
        let cursor = Vec2::splat(PADDING) + self.cell * vec2((cursor - hidden) as f32, (self.rows - 1) as f32);
        self.canvas.rect(cursor, vec2(1.0, self.cell.y), colour(Tone::Plain), 0.0);
        self.canvas.rect(vec2(0.0, self.height_of(self.rows)), vec2(self.size.x, 2.0), colour(Tone::Typed), 0.0);
    }

    fn height_of(&self, rows: usize) -> f32 {
        rows as f32 * self.cell.y + 2.0 * PADDING
    }

    fn panel(&mut self, top: f32, rows: &[(Tone, String)], background: Color) {
        self.canvas.rect(vec2(0.0, top), vec2(self.size.x, self.height_of(rows.len())), background, 0.0);
        for (row, (tone, text)) in rows.iter().enumerate() {
            let corner = vec2(PADDING, top + PADDING + row as f32 * self.cell.y);
            self.canvas.text(text, corner, TEXT_SIZE, colour(*tone), Vec2::ZERO);
        }
    }
}

/// Breaks a line into rows, after a space where there is one.
fn wrap(tone: Tone, line: &str, columns: usize) -> std::vec::IntoIter<(Tone, String)> {
    let (mut rows, mut rest) = (Vec::new(), line);
    while let Some((limit, _)) = rest.char_indices().nth(columns) {
        let (row, later) = rest.split_at(rest[..limit].rfind(' ').map_or(limit, |space| space + 1));
        rows.push((tone, row.to_owned()));
        rest = later;
    }
    rows.push((tone, rest.to_owned()));
    rows.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_between_words_if_they_can() {
        let rows = |line| wrap(Tone::Plain, line, 6).map(|(_, row)| row).collect::<Vec<_>>();
        assert_eq!(rows("an épée, rustproof"), ["an ", "épée, ", "rustpr", "oof"]);
        assert_eq!(rows(""), [""]);
    }

    #[test]
    fn the_console_scrolls_no_further_than_its_first_line_in_any_window() {
        let transcript = Transcript::default();
        transcript.add(Tone::Plain, &"x\n".repeat(20));
        for (size, most) in [(vec2(1.0, 1.0), 19), (vec2(400.0, 400.0), 10), (vec2(4000.0, 4000.0), 0)] {
            let (mut canvas, mut prompt) = (Canvas::default(), Prompt::default());
            prompt.scroll = 1000;
            Overlay::new(&mut canvas, size).console(&mut prompt, &transcript);
            assert_eq!(prompt.scroll, most);
        }
    }
}
