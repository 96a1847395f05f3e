//! Lines, rectangles, circles, polygons and glows.

use std::f32::consts::TAU;

use emath::Vec2;
use gambol::Color;

use super::mesh::paint;
use super::{CORNERS, Canvas, Texture, Vertex};

/// How many half widths a sharp corner of an outline may stick out. A sharper one is cut off.
const MITRE_LIMIT: f32 = 3.0;
/// The rings of a glow: how far out each is, and how bright.
const GLOW: [(f32, f32); 6] = [(0.0, 1.0), (0.15, 0.7), (0.3, 0.38), (0.5, 0.14), (0.75, 0.03), (1.0, 0.0)];

impl Canvas {
    pub fn line(&mut self, from: Vec2, to: Vec2, tint: Color, width: f32) {
        let side = (to - from).normalized().rot90() * width.max(0.0) / 2.0;
        self.fill_convex(&[from + side, to + side, to - side, from - side], tint);
    }

    pub fn rect(&mut self, corner: Vec2, size: Vec2, tint: Color, outline: f32) {
        let corners = CORNERS.map(|unit| corner + unit * size);
        if outline > 0.0 { self.outline(&corners, tint, outline) } else { self.fill_convex(&corners, tint) }
    }

    pub fn circle(&mut self, center: Vec2, radius: f32, tint: Color, outline: f32) {
        let half = if radius > 0.0 { outline.max(0.0) / 2.0 } else { 0.0 };
        let (spokes, hole) = (self.spokes(radius + half), (radius - half) / (radius + half));
        if half > 0.0 && hole > 0.0 {
            let edges: Vec<_> = spokes.flat_map(|spoke| [center + spoke * hole, center + spoke]).collect();
            self.fill_band(edges, tint);
        } else {
            self.fill_convex(&spokes.map(|spoke| center + spoke).collect::<Vec<_>>(), tint);
        }
    }

    pub fn polygon(&mut self, corners: &[Vec2], tint: Color, outline: f32) {
        if outline > 0.0 {
            self.outline(corners, tint, outline);
        } else if corners.iter().all(|corner| corner.is_finite()) {
            let mut indices = Vec::<u32>::new();
            let points = corners.iter().map(|corner| [corner.x, corner.y].map(f64::from));
            earcut::Earcut::new().earcut(points, &[], &mut indices);
            self.fill(corners.iter().copied(), indices, tint);
        }
    }

    pub fn glow(&mut self, center: Vec2, radius: f32, tint: Color) {
        let ([red, green, blue, _], view) = (paint(tint), self.view);
        let rings = GLOW.map(|(reach, light)| (reach, [red, green, blue, 0].map(|it| (f32::from(it) * light) as u8)));
        // Its edge cannot be seen, so it needs fewer sides than a circle.
        let spokes: Vec<_> = self.spokes(radius / 4.0).collect();
        let vertices = spokes.iter().flat_map(|&spoke| {
            rings.map(|(reach, colour)| Vertex::plain(view.apply(center + spoke * 4.0 * reach), colour))
        });
        self.mesh.add(Texture::Atlas, vertices, ring_of_quads(spokes.len(), GLOW.len()));
    }

    /// From a circle's center to enough points of its rim that no side is a quarter of a pixel off.
    fn spokes(&self, radius: f32) -> impl Iterator<Item = Vec2> + use<> {
        let sides = if radius > 0.0 { ((4.5 * (radius * self.view.scale()).sqrt()) as u16).clamp(8, 512) } else { 0 };
        (0..sides).map(move |side| Vec2::angled(TAU * f32::from(side) / f32::from(sides)) * radius)
    }

    fn fill_convex(&mut self, corners: &[Vec2], tint: Color) {
        let fan = (2..corners.len() as u32).flat_map(|corner| [0, corner - 1, corner]);
        self.fill(corners.iter().copied(), fan, tint);
    }

    /// A band along the closed path through `corners`. Its pieces meet in mitres, so they do not show through each other.
    fn outline(&mut self, corners: &[Vec2], tint: Color, width: f32) {
        if !corners.iter().all(|corner| corner.is_finite()) {
            return;
        }
        let mut corners = corners.to_vec();
        corners.dedup();
        if corners.first() == corners.last() {
            corners.pop();
        }
        if let [from, to] = corners[..] {
            return self.line(from, to, tint, width);
        }
        let count = corners.len();
        let normal = |side: usize| (corners[(side + 1) % count] - corners[side % count]).normalized().rot90();
        let edges = (0..count).flat_map(|corner| {
            let (before, after, at) = (normal(corner + count - 1), normal(corner), corners[corner]);
            let mean = (before + after) / 2.0;
            let is_mitred = mean.length() * MITRE_LIMIT >= 1.0;
            let ribs = if is_mitred { [Some(mean / mean.length_sq()), None] } else { [Some(before), Some(after)] };
            ribs.into_iter().flatten().flat_map(move |rib| [at - rib * width / 2.0, at + rib * width / 2.0])
        });
        self.fill_band(edges.collect(), tint);
    }

    /// A closed band, from points that lie on its two edges in turn.
    fn fill_band(&mut self, edges: Vec<Vec2>, tint: Color) {
        let quads = ring_of_quads(edges.len() / 2, 2);
        self.fill(edges.into_iter(), quads, tint);
    }

    fn fill(&mut self, points: impl Iterator<Item = Vec2>, indices: impl IntoIterator<Item = u32>, tint: Color) {
        let (view, colour) = (self.view, paint(tint));
        self.mesh.add(Texture::Atlas, points.map(|point| Vertex::plain(view.apply(point), colour)), indices);
    }
}

/// The triangles that join each of `ribs` rows of `length` vertices to the next, and the last to the first.
fn ring_of_quads(ribs: usize, length: usize) -> impl Iterator<Item = u32> {
    let quads = (0..ribs)
        .flat_map(move |rib| (1..length).map(move |step| (rib * length + step, (rib + 1) % ribs * length + step)));
    quads.flat_map(|(here, next)| [here - 1, here, next, here - 1, next, next - 1].map(|index| index as u32))
}
