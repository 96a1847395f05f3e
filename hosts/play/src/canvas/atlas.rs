//! One texture with a picture of each letter that has been drawn, at each size. It fills up row by row.

use std::collections::HashMap;
use std::ops::Range;

use ab_glyph::{Font, GlyphId};
use emath::{Rect, pos2, vec2};

use super::text::FONT;

/// The clear pixels around each picture, which keep its neighbours out when it is filtered.
const MARGIN: usize = 2;
/// The side of the white patch in the top left corner.
const PATCH: usize = 4;

pub struct Atlas {
    pixels: Vec<[u8; 4]>,
    /// By glyph and height. A space has no picture.
    glyphs: HashMap<(GlyphId, u16), Option<Glyph>>,
    /// The rows of pixels that the current row of pictures covers, and where the next one goes in it.
    shelf: Range<usize>,
    next_column: usize,
    is_full: bool,
    /// The first row of pixels that has changed since they were last taken.
    changed_from: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Glyph {
    /// In pixels from the start of the baseline.
    pub bounds: Rect,
    pub texels: Rect,
}

impl Default for Atlas {
    fn default() -> Self {
        let mut pixels = vec![[0; 4]; Self::SIDE * Self::SIDE];
        pixels.chunks_mut(Self::SIDE).take(PATCH).for_each(|row| row[..PATCH].fill([u8::MAX; 4]));
        let glyphs = HashMap::new();
        Self { pixels, glyphs, shelf: 0..PATCH, next_column: PATCH, is_full: false, changed_from: Some(0) }
    }
}

impl Atlas {
    pub const SIDE: usize = 2048;
    /// The middle of the white patch.
    pub const WHITE: [f32; 2] = [PATCH as f32 / 2.0 / Self::SIDE as f32; 2];

    /// Starts afresh if space is running out. That can happen only between frames, since triangles point into it.
    pub fn make_room(&mut self) {
        if self.is_full || self.shelf.start > Self::SIDE * 3 / 4 {
            *self = Self::default();
        }
    }

    /// The rows that have changed since the last call, with the number of the first.
    pub fn take_changes(&mut self) -> Option<(usize, &[[u8; 4]])> {
        let first = self.changed_from.take()?;
        Some((first, &self.pixels[first * Self::SIDE..self.shelf.end * Self::SIDE]))
    }

    /// The picture of a glyph in a line of `height` pixels, unless it has none or there is no room.
    pub fn glyph(&mut self, id: GlyphId, height: u16) -> Option<Glyph> {
        if let Some(&known) = self.glyphs.get(&(id, height)) {
            return known;
        }
        let glyph = self.render(id, height);
        self.glyphs.insert((id, height), glyph);
        glyph
    }

    fn render(&mut self, id: GlyphId, height: u16) -> Option<Glyph> {
        let outline = FONT.outline_glyph(id.with_scale(f32::from(height)))?;
        let bounds = outline.px_bounds();
        let (left, top) = self.reserve(bounds.width() as usize + 2 * MARGIN, bounds.height() as usize + 2 * MARGIN)?;
        let (left, top) = (left + MARGIN, top + MARGIN);
        outline.draw(|x, y, coverage| {
            self.pixels[(top + y as usize) * Self::SIDE + left + x as usize] = [(coverage * 255.0).round() as u8; 4];
        });
        // One clear pixel on each side lets the edge fade out.
        let at = |x, y| Rect::from_min_size(pos2(x, y), vec2(bounds.width(), bounds.height())).expand(1.0);
        Some(Glyph { bounds: at(bounds.min.x, bounds.min.y), texels: at(left as f32, top as f32) / Self::SIDE as f32 })
    }

    fn reserve(&mut self, width: usize, height: usize) -> Option<(usize, usize)> {
        if self.next_column + width > Self::SIDE {
            (self.shelf.start, self.next_column) = (self.shelf.end, 0);
        }
        let (left, top) = (self.next_column, self.shelf.start);
        if top + height > Self::SIDE {
            self.is_full = true;
            return None;
        }
        (self.next_column, self.shelf.end) = (left + width, self.shelf.end.max(top + height));
        self.changed_from.get_or_insert(top);
        Some((left, top))
    }
}
