//! Hands a frame's triangles to OpenGL.

use std::rc::{Rc, Weak};

use emath::{Rect, Vec2};
use miniquad::{
    BlendFactor, BlendState, BlendValue, BufferId, BufferLayout, BufferSource, BufferType, BufferUsage, Equation,
    FilterMode, MipmapFilterMode, PassAction, Pipeline, PipelineParams, RenderPass, RenderingBackend, ShaderMeta,
    ShaderSource, TextureId, TextureParams, UniformBlockLayout, UniformDesc, UniformType, UniformsSource,
    VertexAttribute, VertexFormat,
};

use crate::canvas::{Atlas, Canvas, Texture, Vertex};
use crate::images::Image;

/// How many times each pixel is sampled, to smooth the edges of shapes.
pub const SAMPLES: i32 = 4;

const VERTEX_SHADER: &str = "#version 100
attribute vec2 position;
attribute vec2 texel;
attribute vec4 colour;
uniform vec2 size;
varying vec2 place;
varying vec4 tint;
void main() {
    gl_Position = vec4((position / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    place = texel;
    tint = colour / 255.0;
}";

const FRAGMENT_SHADER: &str = "#version 100
precision highp float;
uniform sampler2D image;
varying vec2 place;
varying vec4 tint;
void main() {
    gl_FragColor = texture2D(image, place) * tint;
}";

pub struct Gpu {
    gl: Box<dyn RenderingBackend>,
    pipeline: Pipeline,
    vertices: BufferId,
    indices: BufferId,
    atlas: TextureId,
    /// A copy of each image that has been drawn, for as long as the image lasts.
    images: Vec<(Weak<Image>, TextureId)>,
}

impl Gpu {
    pub fn new() -> Result<Self, String> {
        let mut gl = miniquad::window::new_rendering_backend();
        let uniforms = UniformBlockLayout { uniforms: vec![UniformDesc::new("size", UniformType::Float2)] };
        let source = ShaderSource::Glsl { vertex: VERTEX_SHADER, fragment: FRAGMENT_SHADER };
        let shader = gl.new_shader(source, ShaderMeta { uniforms, images: vec!["image".to_owned()] });
        let attributes = [
            VertexAttribute::new("position", VertexFormat::Float2),
            VertexAttribute::new("texel", VertexFormat::Float2),
            VertexAttribute::new("colour", VertexFormat::Byte4),
        ];
        let over =
            BlendState::new(Equation::Add, BlendFactor::One, BlendFactor::OneMinusValue(BlendValue::SourceAlpha));
        let parameters = PipelineParams { color_blend: Some(over), ..PipelineParams::default() };
        let shader = shader.map_err(|error| error.to_string())?;
        let side = Atlas::SIDE as u16;
        Ok(Self {
            pipeline: gl.new_pipeline(&[BufferLayout::default()], &attributes, shader, parameters),
            vertices: gl.new_buffer(BufferType::VertexBuffer, BufferUsage::Stream, BufferSource::empty::<Vertex>(1)),
            indices: gl.new_buffer(BufferType::IndexBuffer, BufferUsage::Stream, BufferSource::empty::<u32>(1)),
            atlas: gl.new_texture_from_rgba8(side, side, &vec![0; Atlas::SIDE * Atlas::SIDE * 4]),
            images: Vec::new(),
            gl,
        })
    }

    /// Shows the canvas in `viewport` of the window, with black around it.
    pub fn show(&mut self, canvas: &mut Canvas, viewport: Rect) {
        self.render(canvas, None, viewport);
        self.gl.commit_frame();
    }

    /// Draws the canvas aside, so that the picture does not depend on what has become of the window.
    pub fn capture(&mut self, canvas: &mut Canvas, size: Vec2) -> Image {
        let (width, height) = (size.x as u32, size.y as u32);
        let parameters = TextureParams { width, height, ..TextureParams::default() };
        let picture = self.gl.new_render_texture(parameters);
        let pass = if self.gl.info().features.resolve_attachments {
            let samples = self.gl.new_render_texture(TextureParams { sample_count: SAMPLES, ..parameters });
            self.gl.new_render_pass_mrt(&[samples], Some(&[picture]), None)
        } else {
            self.gl.new_render_pass(picture, None)
        };
        self.render(canvas, Some(pass), Rect::ZERO.with_max_x(size.x).with_max_y(size.y));
        let mut from_bottom = vec![[0; 4]; width as usize * height as usize];
        self.gl.texture_read_pixels(picture, from_bottom.as_flattened_mut());
        Image { width, height, pixels: from_bottom.rchunks(width as usize).flatten().copied().collect() }
    }

    fn render(&mut self, canvas: &mut Canvas, pass: Option<RenderPass>, viewport: Rect) {
        let (mesh, atlas) = canvas.parts();
        if let Some((top, rows)) = atlas.take_changes() {
            let [top, width, height] = [top, Atlas::SIDE, rows.len() / Atlas::SIDE].map(|pixels| pixels as i32);
            self.gl.texture_update_part(self.atlas, 0, top, width, height, rows.as_flattened());
        }
        for (_, copy) in self.images.extract_if(.., |(image, _)| image.strong_count() == 0) {
            self.gl.delete_texture(copy);
        }
        self.vertices = self.fill(self.vertices, BufferType::VertexBuffer, &mesh.vertices);
        self.indices = self.fill(self.indices, BufferType::IndexBuffer, &mesh.indices);

        self.gl.begin_pass(pass, PassAction::clear_color(0.0, 0.0, 0.0, 1.0));
        // OpenGL counts from the bottom, which comes to the same for a viewport in the middle.
        let [x, y, width, height] = [viewport.min.x, viewport.min.y, viewport.width(), viewport.height()];
        self.gl.apply_viewport(x as i32, y as i32, width as i32, height as i32);
        self.gl.apply_pipeline(&self.pipeline);
        self.gl.apply_uniforms(UniformsSource::table(&<[f32; 2]>::from(mesh.size)));
        for (texture, run) in &mesh.batches {
            let texture = self.texture(texture);
            self.gl.apply_bindings_from_slice(&[self.vertices], self.indices, &[texture]);
            self.gl.draw(run.start as i32, run.len() as i32, 1);
        }
        self.gl.end_render_pass();
    }

    /// Puts `items` in `buffer`, or in a larger one that takes its place.
    fn fill<T>(&mut self, mut buffer: BufferId, kind: BufferType, items: &[T]) -> BufferId {
        if self.gl.buffer_size(buffer) < size_of_val(items) {
            self.gl.delete_buffer(buffer);
            buffer = self.gl.new_buffer(kind, BufferUsage::Stream, BufferSource::empty::<T>(items.len() * 2));
        }
        self.gl.buffer_update(buffer, BufferSource::slice(items));
        buffer
    }

    fn texture(&mut self, texture: &Texture) -> TextureId {
        let Texture::Image { image, is_smooth } = texture else { return self.atlas };
        let known = self.images.iter().find(|(known, _)| known.as_ptr() == Rc::as_ptr(image)).map(|&(_, copy)| copy);
        let copy = known.unwrap_or_else(|| {
            let copy =
                self.gl.new_texture_from_rgba8(image.width as u16, image.height as u16, image.pixels.as_flattened());
            self.images.push((Rc::downgrade(image), copy));
            copy
        });
        let filter = if *is_smooth { FilterMode::Linear } else { FilterMode::Nearest };
        self.gl.texture_set_filter(copy, filter, MipmapFilterMode::None);
        copy
    }
}
