//! The triangles of a frame, in the order in which they are drawn.

use std::ops::Range;
use std::rc::Rc;

use emath::Vec2;
use gambol::Color;

use super::Atlas;
use crate::images::Image;

#[derive(Default)]
pub struct Mesh {
    /// The frame's width and height in pixels.
    pub size: Vec2,
    pub vertices: Vec<Vertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// Each run of `indices` that shares a texture.
    pub batches: Vec<(Texture, Range<usize>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 2],
    /// The place in the texture, from zero to one.
    pub texel: [f32; 2],
    /// Multiplied by its opacity, so a colour with no opacity adds light.
    pub colour: [u8; 4],
}

#[derive(Clone)]
pub enum Texture {
    /// Letters, and a patch of white for plain shapes, which therefore share batches.
    Atlas,
    Image {
        image: Rc<Image>,
        is_smooth: bool,
    },
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Atlas, Self::Atlas) => true,
            (Self::Image { image: a, is_smooth: x }, Self::Image { image: b, is_smooth: y }) => {
                Rc::ptr_eq(a, b) && x == y
            }
            _ => false,
        }
    }
}

/// A script's colour as a vertex holds it.
pub fn paint(Color(lanes): Color) -> [u8; 4] {
    let [red, green, blue, opacity] = lanes.map(|lane| lane.clamp(0.0, 1.0));
    [red, green, blue, 1.0].map(|lane| (lane * opacity * 255.0).round() as u8)
}

impl Vertex {
    pub fn plain(position: Vec2, colour: [u8; 4]) -> Self {
        Self { position: position.into(), texel: Atlas::WHITE, colour }
    }
}

impl Mesh {
    pub fn clear(&mut self, size: Vec2) {
        self.size = size;
        self.truncate(0);
    }

    /// Goes back to when there were so many vertices.
    pub fn truncate(&mut self, vertices: usize) {
        self.vertices.truncate(vertices);
        // Each shape's indices name only its own vertices.
        let end = self.indices.partition_point(|&index| (index as usize) < vertices);
        self.indices.truncate(end);
        self.batches.retain_mut(|(_, run)| {
            run.end = run.end.min(end);
            run.start < end
        });
    }

    /// Adds a shape whose `indices` count from its own first vertex, unless it lies at no finite place.
    pub fn add(
        &mut self,
        texture: Texture,
        vertices: impl IntoIterator<Item = Vertex>,
        indices: impl IntoIterator<Item = u32>,
    ) {
        let (first, start) = (self.vertices.len(), self.indices.len());
        self.vertices.extend(vertices);
        if !self.vertices[first..].iter().all(|vertex| Vec2::from(vertex.position).is_finite()) {
            return self.vertices.truncate(first);
        }
        self.indices.extend(indices.into_iter().map(|index| first as u32 + index));
        match self.batches.last_mut() {
            Some((last, run)) if *last == texture => run.end = self.indices.len(),
            _ => self.batches.push((texture, start..self.indices.len())),
        }
    }

    pub fn add_quad(&mut self, texture: Texture, corners: [Vertex; 4]) {
        self.add(texture, corners, [0, 1, 2, 0, 2, 3]);
    }
}
