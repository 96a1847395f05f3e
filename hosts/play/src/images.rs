//! PNG images: reading a game's own when they are first drawn and whenever they change, and writing screenshots.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use emath::{Vec2, vec2};

/// The longest side that every graphics card of the last fifteen years takes.
const MAX_SIDE: u32 = 8192;
/// A script can make up any number of paths, so only so many failures are remembered.
const MAX_FAILURES: usize = 256;

/// Rows of pixels from the top, each red, green, blue and opacity, with the colour multiplied by the opacity.
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    pub fn size(&self) -> Vec2 {
        vec2(self.width as f32, self.height as f32)
    }

    fn decode(file: impl BufRead + Seek) -> Result<Self, String> {
        let refusal = |error: png::DecodingError| format!("it is not a valid PNG file ({error})");
        let mut decoder = png::Decoder::new(file);
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(refusal)?;
        let (width, height) = reader.info().size();
        let length = reader.output_buffer_size().filter(|_| width.max(height) <= MAX_SIDE);
        let mut samples = vec![0; length.ok_or(format!("it is {width} by {height}, and the limit is {MAX_SIDE}"))?];
        let frame = reader.next_frame(&mut samples).map_err(refusal)?;
        let pixels = samples[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(|pixel| {
            let opacity = if pixel.len() % 2 == 0 { pixel[pixel.len() - 1] } else { u8::MAX };
            let colour = if pixel.len() < 3 { [pixel[0]; 3] } else { [pixel[0], pixel[1], pixel[2]] };
            let [red, green, blue] = colour.map(|lane| ((u16::from(lane) * u16::from(opacity) + 127) / 255) as u8);
            [red, green, blue, opacity]
        });
        Ok(Self { width: frame.width, height: frame.height, pixels: pixels.collect() })
    }

    /// The image over black, as a PNG file.
    pub fn encode(&self) -> io::Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>())?;
        writer.finish()?;
        Ok(file)
    }
}

/// The images under one folder.
pub struct Images {
    folder: PathBuf,
    /// By the path within the folder. Paths compare by their parts, so each file is here once however it is spelt.
    known: HashMap<PathBuf, Known>,
}

struct Known {
    image: Result<Rc<Image>, String>,
    stamp: Stamp,
}

/// When a file was last changed, and its size.
type Stamp = Option<(SystemTime, u64)>;

impl Images {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, known: HashMap::new() }
    }

    pub fn get(&mut self, path: &str) -> Result<Rc<Image>, String> {
        let within = Path::new(path).strip_prefix(".").unwrap_or(Path::new(path));
        if let Some(known) = self.known.get(within) {
            return known.image.clone();
        }
        if !within.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(format!("cannot read the image `{path}`: it must lie inside the game's folder"));
        }
        let file = self.folder.join(path);
        let stamp = stamp(&file);
        let image = read(&file).map(Rc::new);
        let image = image.map_err(|reason| format!("cannot read the image `{}`: {reason}", file.display()));
        if image.is_ok() || self.known.values().filter(|known| known.image.is_err()).count() < MAX_FAILURES {
            self.known.insert(within.to_owned(), Known { image: image.clone(), stamp });
        }
        image
    }

    /// Forgets each image whose file has changed, come or gone, and tells whether there was one.
    pub fn refresh(&mut self) -> bool {
        self.known.extract_if(|path, known| known.stamp != stamp(&self.folder.join(path))).count() > 0
    }
}

fn stamp(file: &Path) -> Stamp {
    fs::metadata(file).and_then(|facts| Ok((facts.modified()?, facts.len()))).ok()
}

fn read(file: &Path) -> Result<Image, String> {
    let reason = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    };
    // Opening a pipe would wait for ever.
    if !fs::metadata(file).map_err(reason)?.is_file() {
        return Err("it is not a file".to_owned());
    }
    Image::decode(BufReader::new(File::open(file).map_err(reason)?))
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use png::{BitDepth, ColorType};

    use super::*;

    fn file(width: u32, colour: ColorType, depth: BitDepth, samples: &[u8]) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, 1);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == ColorType::Indexed {
            encoder.set_palette(&[9, 9, 9, 200, 100, 0][..]);
            encoder.set_trns(&[255, 51][..]);
        }
        encoder.write_header().unwrap().write_image_data(samples).unwrap();
        file
    }

    #[test]
    fn every_kind_of_pixel_is_read() {
        for (colour, depth, samples, pixel) in [
            (ColorType::Grayscale, BitDepth::One, &[0x80][..], [255; 4]),
            (ColorType::GrayscaleAlpha, BitDepth::Eight, &[100, 51], [20, 20, 20, 51]),
            (ColorType::Rgb, BitDepth::Sixteen, &[1, 0, 2, 0, 3, 0], [1, 2, 3, 255]),
            (ColorType::Rgba, BitDepth::Eight, &[255, 100, 0, 51], [51, 20, 0, 51]),
            (ColorType::Indexed, BitDepth::Eight, &[1], [40, 20, 0, 51]),
        ] {
            assert_eq!(Image::decode(Cursor::new(file(1, colour, depth, samples))).unwrap().pixels, [pixel]);
        }
    }

    #[test]
    fn a_damaged_or_huge_image_is_refused() {
        let whole = file(1, ColorType::Rgb, BitDepth::Eight, &[1, 2, 3]);
        let reason = |bytes: &[u8]| Image::decode(Cursor::new(bytes)).err().unwrap();
        assert!((0..whole.len() - 24).all(|end| reason(&whole[..end]).contains("not a valid PNG")));
        assert!(reason(&file(8193, ColorType::Grayscale, BitDepth::Eight, &[0; 8193])).contains("limit is 8192"));
    }

    #[test]
    fn an_image_that_was_missing_is_found_once_it_is_there() {
        let folder = tempfile::tempdir().unwrap();
        let mut images = Images::new(folder.path().into());
        assert!(images.get("a.png").is_err() && !images.refresh());
        let image = Image { width: 1, height: 2, pixels: vec![[1, 2, 3, 255], [4, 5, 6, 255]] };
        fs::write(folder.path().join("a.png"), image.encode().unwrap()).unwrap();
        assert!(images.refresh());
        assert_eq!(images.get("a.png").unwrap().pixels, image.pixels);
        assert!(Rc::ptr_eq(&images.get("a.png").unwrap(), &images.get("././/a.png").unwrap()));
    }
}
