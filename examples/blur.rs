//! Blurs a picture with a Gaussian: two kernels, and a vector that stays on the device between them.

mod common;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use glam::Vec4;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgb, RgbImage, Rgba};
use omp::prelude::*;

/// The weighted sum around `at` along a line of `len` pixels, whose ends repeat outwards.
fn convolve(weights: &[f32], at: usize, len: usize, pixel: impl Fn(usize) -> Vec4) -> Vec4 {
    let radius = weights.len() / 2;
    let term = |(k, &weight)| pixel(usize::saturating_sub(at + k, radius).min(len - 1)) * weight;
    weights.iter().enumerate().map(term).sum()
}

#[target]
fn blur(pixels: &mut [Vec4], width: usize, height: usize, weights: &[f32]) {
    let mut across = vec![Vec4::ZERO; pixels.len()];
    #[parallel(collapse(2))]
    for y in 0..height {
        for x in 0..width {
            across[y * width + x] = convolve(weights, x, width, |x| pixels[y * width + x]);
        }
    }
    #[parallel(collapse(2))]
    for y in 0..height {
        for x in 0..width {
            pixels[y * width + x] = convolve(weights, y, height, |y| across[y * width + x]);
        }
    }
}

fn serial(pixels: &[Vec4], width: usize, height: usize, weights: &[f32]) -> Vec<Vec4> {
    let all = || (0..height).flat_map(|y| (0..width).map(move |x| (y, x)));
    let across: Vec<_> =
        all().map(|(y, x)| convolve(weights, x, width, |x| pixels[y * width + x])).collect();
    all().map(|(y, x)| convolve(weights, y, height, |y| across[y * width + x])).collect()
}

fn gaussian(sigma: f32) -> Vec<f32> {
    let radius = (3.0 * sigma).ceil() as i32;
    let bell = (-radius..=radius).map(|k| (-0.5 * (k as f32 / sigma).powi(2)).exp());
    let total: f32 = bell.clone().sum();
    bell.map(|weight| weight / total).collect()
}

/// Goes by the file's contents, whatever its name, and turns a photograph upright.
fn load(path: &Path) -> Result<DynamicImage> {
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

fn save(picture: DynamicImage, keep_alpha: bool, path: &Path) -> Result<()> {
    match ImageFormat::from_path(path)? {
        ImageFormat::Png if keep_alpha => picture.into_rgba8().save(path)?,
        _ => picture.into_rgb8().save(path)?,
    }
    Ok(())
}

fn checkerboard() -> DynamicImage {
    let colours = [Rgb([250, 200, 40]), Rgb([20, 60, 140])];
    RgbImage::from_fn(1024, 768, |x, y| colours[(x / 64 + y / 64) as usize % 2]).into()
}

/// Blurs a picture.
#[derive(Parser)]
struct Args {
    /// A PNG or JPEG file [default: a checkerboard]
    input: Option<PathBuf>,
    /// The PNG or JPEG file to write, with 8 bits a channel
    #[arg(long, default_value = "blur.png")]
    output: PathBuf,
    /// The Gaussian's standard deviation, in pixels
    #[arg(long, default_value_t = 4.0)]
    sigma: f32,
}

fn main() -> Result<()> {
    let Args { input, output, sigma } = Args::parse();
    ensure!(sigma > 0.0 && sigma <= 1000.0, "--sigma must be above 0 and at most 1000");
    common::announce_device()?;
    let picture = match input {
        Some(path) => load(&path).with_context(|| format!("cannot read {}", path.display()))?,
        None => checkerboard(),
    };
    let (has_alpha, mut picture) = (picture.color().has_alpha(), picture.into_rgba32f());
    let (width, height) = (picture.width() as usize, picture.height() as usize);

    // Colours are weighted by their opacity, so that invisible ones do not bleed.
    let weighted = |&Rgba([r, g, b, a]): &Rgba<f32>| Vec4::new(r, g, b, 1.0) * a;
    let (mut pixels, weights) = (Vec::from_iter(picture.pixels().map(weighted)), gaussian(sigma));
    let expected = serial(&pixels, width, height, &weights);
    let ((), time) = common::timed(|| blur(&mut pixels, width, height, &weights));
    ensure!(pixels == expected, "the picture differs from the serial run's");
    println!("{width} by {height} in {time:.2?}; all pixels match the serial run");

    for (to, from) in picture.pixels_mut().zip(pixels) {
        to.0 = (from / from.w.max(f32::MIN_POSITIVE)).with_w(from.w).to_array();
    }
    save(picture.into(), has_alpha, &output)
        .with_context(|| format!("cannot write {}", output.display()))?;
    println!("wrote {}", output.display());
    Ok(())
}
