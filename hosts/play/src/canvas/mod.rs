//! Turns shapes, sprites and text into one list of triangles for each frame. It knows nothing of windows or OpenGL.
//!
//! A point passes through three spaces. The camera takes the game's *world* to the *screen*, which has the size that the
//! game asked for, and that is scaled to the *pixels* that the window has now. Triangles are in pixels, so that circles
//! and text can be as fine as the window is.

mod atlas;
mod mesh;
mod shapes;
#[cfg(test)]
mod tests;
mod text;

use std::rc::Rc;

use emath::{Rect, Rot2, Vec2, vec2};
use gambol::Color;

pub use self::atlas::Atlas;
pub use self::mesh::{Mesh, Texture, Vertex};
pub use self::text::text_size;
use crate::images::Image;

/// The corners of a square from zero to one, in order around it.
const CORNERS: [Vec2; 4] = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(1.0, 1.0), vec2(0.0, 1.0)];

/// `Camera` of `gam/draw.gam`.
#[derive(Clone, Copy, gambol::Value)]
pub struct Camera {
    center: [f32; 2],
    zoom: f32,
    rotation: f32,
}

/// A part of an image.
pub struct Sprite {
    pub image: Rc<Image>,
    /// In the image's pixels.
    pub region: Rect,
    pub is_smooth: bool,
}

#[derive(Default)]
pub struct Canvas {
    mesh: Mesh,
    atlas: Atlas,
    screen: Vec2,
    view: View,
}

/// From the units in which things are being drawn to pixels.
#[derive(Clone, Copy, Default)]
struct View {
    /// It scales as well as turns.
    turn: Rot2,
    origin: Vec2,
}

impl View {
    fn apply(self, point: Vec2) -> Vec2 {
        self.origin + self.turn * point
    }

    fn scale(self) -> f32 {
        self.turn.length()
    }
}

impl Canvas {
    /// Begins an empty frame of so many `pixels`, which show a screen of the size `screen`.
    pub fn begin(&mut self, screen: Vec2, pixels: Vec2) {
        self.mesh.clear(pixels);
        self.atlas.make_room();
        self.screen = screen;
        self.set_camera(None);
    }

    /// Drops what was drawn after the first `vertices`, and goes on in units of `scale` pixels.
    pub fn begin_overlay(&mut self, vertices: usize, scale: f32) {
        self.mesh.truncate(vertices);
        self.view = View { turn: scale * Rot2::IDENTITY, origin: Vec2::ZERO };
    }

    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// What the graphics card needs for a frame.
    pub fn parts(&mut self) -> (&Mesh, &mut Atlas) {
        (&self.mesh, &mut self.atlas)
    }

    pub fn set_camera(&mut self, camera: Option<Camera>) {
        let Camera { center, zoom, rotation } =
            camera.unwrap_or(Camera { center: (self.screen / 2.0).into(), zoom: 1.0, rotation: 0.0 });
        let turn = (zoom * self.mesh.size.x / self.screen.x) * Rot2::from_angle(-rotation);
        self.view = View { turn, origin: self.mesh.size / 2.0 - turn * Vec2::from(center) };
    }

    /// Covers every pixel, whatever the camera.
    pub fn cover(&mut self, tint: Color) {
        let corners = CORNERS.map(|corner| Vertex::plain(corner * self.mesh.size, mesh::paint(tint)));
        self.mesh.add_quad(Texture::Atlas, corners);
    }

    pub fn sprite(&mut self, sprite: Sprite, center: Vec2, scale: Vec2, rotation: f32, tint: Color) {
        let Sprite { image, region, is_smooth } = sprite;
        let turn = Rot2::from_angle(rotation);
        let corners = CORNERS.map(|corner| Vertex {
            position: self.view.apply(center + turn * ((corner - Vec2::splat(0.5)) * region.size() * scale)).into(),
            texel: ((region.min.to_vec2() + corner * region.size()) / image.size()).into(),
            colour: mesh::paint(tint),
        });
        self.mesh.add_quad(Texture::Image { image, is_smooth }, corners);
    }
}
