//! What scripts see: the three modules, and the Rust behind the `extern` functions of `play.draw`.

use std::path::PathBuf;
use std::sync::LazyLock;

use emath::{Rect, Vec2};
use gambol::{Bundle, Color, Host, Package};

use crate::canvas::{self, Camera, Canvas, Sprite};
use crate::images::Images;

const MODULES: [(&str, &str); 3] = [
    ("play.draw", include_str!("../gam/draw.gam")),
    ("play.input", include_str!("../gam/input.gam")),
    ("play.window", include_str!("../gam/window.gam")),
];

// These bound the memory of a frame, and the time of one call.
const MAX_VERTICES: usize = 2_000_000;
const MAX_CORNERS: usize = 10_000;
const MAX_TEXT_BYTES: usize = 100_000;

type Point = [f32; 2];

/// The host that offers the modules. Its functions need a [`Stage`] to be [lent](gambol::lend).
pub fn host() -> &'static Host {
    static HOST: LazyLock<Host> = LazyLock::new(|| {
        let mut host = Host::new();
        for (path, source) in MODULES {
            host.module(path).declared_as(source);
        }
        register_drawing(&mut host);
        host
    });
    &HOST
}

/// Lets `package` import the modules, unless it is written for another host.
pub fn offer_to(package: Package) -> Package {
    package.with_default_host(host())
}

/// Whether `bundle` has any of the modules, and so is a game for a window.
pub fn is_used_by(bundle: &Bundle) -> bool {
    bundle.modules().any(|module| MODULES.iter().any(|(path, _)| module == *path))
}

/// What scripts draw on. Until a window shows it, it checks what they ask for and draws nothing.
pub struct Stage {
    pub(crate) images: Images,
    pub(crate) canvas: Option<Canvas>,
}

impl Stage {
    /// A stage for a game whose images are under `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { images: Images::new(folder.into()), canvas: None }
    }

    fn paint(&mut self, paint: impl FnOnce(&mut Canvas)) -> Result<(), String> {
        let Some(canvas) = &mut self.canvas else { return Ok(()) };
        at_most(MAX_VERTICES, canvas.mesh().vertices.len(), "vertices in one frame")?;
        paint(canvas);
        Ok(())
    }
}

fn at_most(limit: usize, count: usize, what: &str) -> Result<(), String> {
    if count <= limit { Ok(()) } else { Err(format!("cannot draw more than {limit} {what}")) }
}

/// The names of the parameters, their defaults and the documentation are in `gam/draw.gam`.
fn register_drawing(host: &mut Host) {
    host.module("play.draw")
        .function("set_camera", |stage: &mut Stage, camera: Option<Camera>| stage.paint(|it| it.set_camera(camera)))
        .function("clear", |stage: &mut Stage, tint: Color| stage.paint(|it| it.cover(tint)))
        .function("line", |stage: &mut Stage, from: Point, to: Point, tint: Color, width: f32| {
            stage.paint(|it| it.line(from.into(), to.into(), tint, width))
        })
        .function("rect", |stage: &mut Stage, corner: Point, size: Point, tint: Color, outline: f32| {
            stage.paint(|it| it.rect(corner.into(), size.into(), tint, outline))
        })
        .function("circle", |stage: &mut Stage, center: Point, radius: f32, tint: Color, outline: f32| {
            stage.paint(|it| it.circle(center.into(), radius, tint, outline))
        })
        .function("polygon", |stage: &mut Stage, points: Vec<Point>, tint: Color, outline: f32| {
            at_most(MAX_CORNERS, points.len(), "corners in one polygon")?;
            stage.paint(|it| it.polygon(&points.into_iter().map(Vec2::from).collect::<Vec<_>>(), tint, outline))
        })
        .function("glow", |stage: &mut Stage, center: Point, radius: f32, tint: Color| {
            stage.paint(|it| it.glow(center.into(), radius, tint))
        })
        .function("text", |stage: &mut Stage, text: &str, at: Point, size: f32, tint: Color, anchor: Point| {
            at_most(MAX_TEXT_BYTES, text.len(), "bytes of text at once")?;
            stage.paint(|it| it.text(text, at.into(), size, tint, anchor.into()))
        })
        .function("text_size", |text: &str, size: f32| Point::from(canvas::text_size(text, size)))
        .function("sprite", sprite)
        .function("image_size", |stage: &mut Stage, path: &str| {
            stage.images.get(path).map(|it| Point::from(it.size()))
        });
}

#[expect(clippy::too_many_arguments, reason = "a script names those that it needs")]
fn sprite(
    stage: &mut Stage,
    path: &str,
    center: Point,
    scale: Point,
    rotation: f32,
    tint: Color,
    region: Option<[f32; 4]>,
    is_smooth: bool,
) -> Result<(), String> {
    let image = stage.images.get(path)?;
    let [x, y, width, height] = region.unwrap_or([0.0, 0.0, image.size().x, image.size().y]);
    let region = Rect::from_min_size([x, y].into(), [width, height].into());
    stage.paint(|it| it.sprite(Sprite { image, region, is_smooth }, center.into(), scale.into(), rotation, tint))
}
