//! Text, in one font whose letters are all as wide as each other.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};
use emath::{Vec2, vec2};
use gambol::Color;

use super::mesh::paint;
use super::{CORNERS, Canvas, Texture, Vertex};

pub static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the built-in font is valid"));

/// Up to this many pixels, text has a picture for each whole size. Above it, one serves a range of sizes.
const LARGEST_EXACT: f32 = 48.0;
const LARGEST_PICTURE: f32 = 256.0;
const TAB_COLUMNS: usize = 4;

pub fn text_size(text: &str, size: f32) -> Vec2 {
    let widest = text.split('\n').map(columns).max().unwrap_or(0);
    cell(size) * vec2(widest as f32, text.split('\n').count() as f32)
}

/// The room of one letter.
fn cell(size: f32) -> Vec2 {
    vec2(FONT.as_scaled(1.0).h_advance(FONT.glyph_id('0')), 1.0) * size.max(0.0)
}

fn columns(line: &str) -> usize {
    line.chars().fold(0, column_after)
}

fn column_after(column: usize, letter: char) -> usize {
    match letter {
        '\t' => (column + 1).next_multiple_of(TAB_COLUMNS),
        _ => column + usize::from(!letter.is_control()),
    }
}

impl Canvas {
    /// Each line is placed by `anchor` on its own, so centred text is centred line by line.
    pub fn text(&mut self, text: &str, at: Vec2, size: f32, tint: Color, anchor: Vec2) {
        let (cell, top) = (cell(size), -anchor.y * text_size(text, size).y);
        let ascent = FONT.as_scaled(size).ascent();
        for (row, line) in text.split('\n').enumerate() {
            let start = at + vec2(-anchor.x * columns(line) as f32 * cell.x, top + row as f32 * cell.y + ascent);
            let mut column = 0;
            for letter in line.chars() {
                if !letter.is_control() {
                    self.letter(letter, start + vec2(column as f32 * cell.x, 0.0), size, tint);
                }
                column = column_after(column, letter);
            }
        }
    }

    /// Draws one letter from the start of its baseline.
    fn letter(&mut self, letter: char, pen: Vec2, size: f32, tint: Color) {
        let (pen, height) = (self.view.apply(pen), size * self.view.scale());
        let is_in_sight = (pen - self.mesh.size / 2.0).length() < self.mesh.size.length() / 2.0 + 2.0 * height;
        if !((1.0..f32::MAX).contains(&height) && is_in_sight) {
            return;
        }
        let picture_height = match height <= LARGEST_EXACT {
            true => height.round(),
            false => ((height.log2() * 4.0).ceil() / 4.0).exp2().round().min(LARGEST_PICTURE),
        };
        let Some(glyph) = self.atlas.glyph(FONT.glyph_id(letter), picture_height as u16) else { return };
        // Small upright letters are sharp only if their pixels fall on the window's.
        let is_exact = height <= LARGEST_EXACT && self.view.turn.angle() == 0.0;
        let (pen, stretch) = if is_exact { (pen.round(), 1.0) } else { (pen, height / picture_height) };
        let turn = stretch * self.view.turn.normalized();
        let corners = CORNERS.map(|corner| Vertex {
            position: (pen + turn * glyph.bounds.lerp_inside(corner).to_vec2()).into(),
            texel: glyph.texels.lerp_inside(corner).into(),
            colour: paint(tint),
        });
        self.mesh.add_quad(Texture::Atlas, corners);
    }
}
