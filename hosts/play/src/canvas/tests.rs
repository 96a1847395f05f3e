use std::f32::consts::{FRAC_PI_2, PI};

use super::*;

const WHITE: Color = Color([1.0; 4]);

/// A screen of 100 by 50, at two pixels to the unit.
fn drawn(draw: impl FnOnce(&mut Canvas)) -> Canvas {
    let mut canvas = Canvas::default();
    canvas.begin(vec2(100.0, 50.0), vec2(200.0, 100.0));
    draw(&mut canvas);
    canvas
}

/// In the screen's units.
fn area(draw: impl FnOnce(&mut Canvas)) -> f32 {
    let Mesh { vertices, indices, .. } = drawn(draw).mesh;
    let triangles =
        indices.as_chunks().0.iter().map(|it: &[u32; 3]| it.map(|i| Vec2::from(vertices[i as usize].position)));
    triangles.map(|[a, b, c]| (b - a).rot90().dot(c - a).abs() / 8.0).sum()
}

/// In pixels.
fn bounds(draw: impl FnOnce(&mut Canvas)) -> Rect {
    Rect::from_points(&drawn(draw).mesh.vertices.iter().map(|vertex| vertex.position.into()).collect::<Vec<_>>())
}

#[test]
fn shapes_cover_their_area_once() {
    let ell = [[0.0, 0.0], [2.0, 0.0], [2.0, 8.0], [10.0, 8.0], [10.0, 10.0], [0.0, 10.0]].map(Vec2::from);
    let closed_twice = [[0.0, 0.0], [9.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0], [0.0, 0.0]].map(Vec2::from);
    for (found, expected) in [
        (area(|it| it.line(Vec2::ZERO, vec2(3.0, 4.0), WHITE, 2.0)), 10.0),
        (area(|it| it.rect(Vec2::ZERO, vec2(10.0, 5.0), WHITE, 0.0)), 50.0),
        (area(|it| it.rect(Vec2::ZERO, vec2(10.0, 5.0), WHITE, 2.0)), 60.0),
        (area(|it| it.circle(Vec2::ZERO, 20.0, WHITE, 0.0)), PI * 400.0),
        (area(|it| it.circle(Vec2::ZERO, 20.0, WHITE, 1.0)), PI * 40.0),
        (area(|it| it.circle(Vec2::ZERO, 3.0, WHITE, 60.0)), PI * 33.0 * 33.0),
        (area(|it| it.polygon(&ell, WHITE, 0.0)), 36.0),
        (area(|it| it.polygon(&closed_twice, WHITE, 1.0)), 36.0),
    ] {
        assert!((found / expected - 1.0).abs() < 0.01, "{found} is not {expected}");
    }
}

#[test]
fn an_outline_keeps_its_width_up_to_a_sharp_corner() {
    let needle = [[0.0, -1.0], [90.0, 0.0], [0.0, 1.0]].map(Vec2::from);
    let vertices = drawn(|it| it.polygon(&needle, WHITE, 4.0)).mesh.vertices;
    let at_the_point = vertices.iter().map(|vertex| vertex.position.into()).filter(|at: &emath::Pos2| at.x > 170.0);
    assert_eq!(Rect::from_points(&at_the_point.collect::<Vec<_>>()).height().round(), 8.0);
}

#[test]
fn the_camera_puts_its_center_in_the_middle() {
    let camera = Camera { center: [500.0, 500.0], zoom: 3.0, rotation: FRAC_PI_2 };
    let seen = bounds(|it| {
        it.set_camera(Some(camera));
        it.rect(vec2(500.0, 500.0), vec2(2.0, 1.0), WHITE, 0.0);
    });
    assert_eq!((seen.min.round(), seen.max.round()), ([100.0, 38.0].into(), [106.0, 50.0].into()));
}

#[test]
fn text_lies_around_its_anchor() {
    let seen = bounds(|it| it.text("HHHH\nHH", vec2(50.0, 25.0), 10.0, WHITE, Vec2::splat(0.5)));
    assert!(seen.center().distance([100.0, 50.0].into()) < 2.0, "{seen}");
    assert!((seen.width() - 2.0 * text_size("HHHH", 10.0).x).abs() < 3.0, "{seen}");
    assert_eq!(text_size("a\tb\n", 10.0), vec2(text_size("12345", 10.0).x, 20.0));
}

#[test]
fn no_number_makes_a_bad_triangle() {
    let numbers = [0.0, -1.0, 1e-30, 7.0, 1e30, f32::INFINITY, f32::NAN];
    let mut canvas = drawn(|_| {});
    for (a, b) in numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b))) {
        let (point, tint) = (vec2(a, b), Color([a, b, a, b]));
        for camera in [None, Some(Camera { center: [0.0, 0.0], zoom: a, rotation: b })] {
            canvas.set_camera(camera);
            canvas.line(point, Vec2::ZERO, tint, a);
            canvas.rect(point, point, tint, b);
            canvas.circle(Vec2::ZERO, a, tint, b);
            canvas.glow(point, b, tint);
            let image = Rc::new(Image { width: 1, height: 1, pixels: vec![[0; 4]] });
            let region = Rect::from_min_size(point.to_pos2(), point);
            canvas.sprite(Sprite { image, region, is_smooth: true }, point, point, a, tint);
            canvas.text("a\u{10FFFF}\r", Vec2::ZERO, a, tint, Vec2::splat(b));
            (0..=4).for_each(|count| canvas.polygon(&[point, point.yx(), Vec2::X, point][..count], tint, b));
        }
    }
    let Mesh { vertices, indices, .. } = &canvas.mesh;
    assert!(indices.iter().all(|&index| Vec2::from(vertices[index as usize].position).is_finite()));
}

#[test]
fn text_still_shows_after_the_atlas_has_filled_up() {
    let letters: String = ('!'..'ɏ').flat_map(|letter| [letter, '\n']).collect();
    let mut canvas = drawn(|it| letters.lines().for_each(|line| it.text(line, Vec2::ZERO, 128.0, WHITE, Vec2::ZERO)));
    canvas.begin(vec2(100.0, 50.0), vec2(200.0, 100.0));
    canvas.text("Ɏ", Vec2::ZERO, 128.0, WHITE, Vec2::ZERO);
    assert_eq!(canvas.mesh.indices.len(), 6);
}

#[test]
fn an_overlay_replaces_the_last_one() {
    let mut canvas = drawn(|it| it.cover(WHITE));
    for _ in 0..2 {
        canvas.begin_overlay(4, 1.0);
        canvas.cover(WHITE);
    }
    assert_eq!((canvas.mesh.vertices.len(), canvas.mesh.batches[0].1.clone()), (8, 0..12));
}
