//! A path tracer as it is written for rayon: trait objects in a boxed tree, recursion and random numbers.
//!
//! Four lines put it on the GPU: `#[omp::target]` on `render`, `#[omp::declare_target]` on each of the two
//! traits, and `omp::rng()` for `rand::rng()`.

#[path = "../common/mod.rs"]
mod common;
mod materials;
mod shapes;
mod vector;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use image::RgbImage;
use rand::Rng;
use rayon::prelude::*;

use crate::materials::{Glass, Material, Matte, Metal, Ray};
use crate::shapes::{Shape, Sphere, tree};
use crate::vector::{V, in_ball, random};

fn sky(ray: &Ray) -> V {
    let t = 0.5 * (ray.dir.unit().1 + 1.0);
    V(1.0, 1.0, 1.0) * (1.0 - t) + V(0.5, 0.7, 1.0) * t
}

fn colour(ray: &Ray, world: &dyn Shape, depth: u32) -> V {
    if depth == 0 {
        return V::default();
    }
    match world.hit(ray, 0.001, f64::INFINITY) {
        Some(hit) => match hit.material.scatter(ray, &hit) {
            Some((tint, next)) => tint * colour(&next, world, depth - 1),
            None => V::default(),
        },
        None => sky(ray),
    }
}

struct Camera {
    width: usize,
    height: usize,
    samples: u32,
    depth: u32,
    eye: V,
    corner: V,
    right: V,
    down: V,
}

impl Camera {
    fn new(width: usize, samples: u32) -> Camera {
        let (height, eye) = ((width * 9).div_ceil(16), V(13.0, 2.0, 3.0));
        let (back, pitch) = (eye.unit(), 3.5 / height as f64);
        let side = V(0.0, 1.0, 0.0).cross(back).unit();
        let (right, down) = (side * pitch, -back.cross(side) * pitch);
        Camera {
            width,
            height,
            samples,
            depth: 50,
            eye,
            corner: eye - back * 10.0 - right * (width as f64 / 2.0) - down * (height as f64 / 2.0),
            right,
            down,
        }
    }

    fn pixel(&self, x: usize, y: usize, world: &dyn Shape) -> V {
        let mut sum = V::default();
        for _ in 0..self.samples {
            let from = self.eye + in_ball() * 0.05;
            let aim = self.corner
                + self.right * (x as f64 + random())
                + self.down * (y as f64 + random());
            sum = sum + colour(&Ray { from, dir: aim - from }, world, self.depth);
        }
        sum * (1.0 / self.samples as f64)
    }

    #[omp::target]
    fn render(&self, world: &dyn Shape) -> Vec<V> {
        (0..self.height)
            .into_par_iter()
            .flat_map_iter(|y| (0..self.width).map(move |x| self.pixel(x, y, world)))
            .collect()
    }

    fn render_with_rayon(&self, world: &dyn Shape) -> Vec<V> {
        (0..self.height)
            .into_par_iter()
            .flat_map_iter(|y| (0..self.width).map(move |x| self.pixel(x, y, world)))
            .collect()
    }
}

fn scene() -> Vec<Sphere> {
    let mut rng = common::rng();
    let mut r = move || rng.random::<f64>();
    let mut all = vec![
        Sphere {
            centre: V(0.0, -1000.0, 0.0),
            radius: 1000.0,
            material: Arc::new(Matte(V(0.5, 0.5, 0.5))),
        },
        Sphere { centre: V(0.0, 1.0, 0.0), radius: 1.0, material: Arc::new(Glass(1.5)) },
        Sphere {
            centre: V(-4.0, 1.0, 0.0),
            radius: 1.0,
            material: Arc::new(Matte(V(0.4, 0.2, 0.1))),
        },
        Sphere {
            centre: V(4.0, 1.0, 0.0),
            radius: 1.0,
            material: Arc::new(Metal(V(0.7, 0.6, 0.5), 0.0)),
        },
    ];
    for cell in 0..22 * 22 {
        let centre =
            V((cell / 22 - 11) as f64 + 0.9 * r(), 0.2, (cell % 22 - 11) as f64 + 0.9 * r());
        let (kind, tint) = (r(), V(r(), r(), r()));
        let material: Arc<dyn Material> = if kind < 0.8 {
            Arc::new(Matte(tint * tint))
        } else if kind < 0.95 {
            Arc::new(Metal(tint, 0.5 * r()))
        } else {
            Arc::new(Glass(1.5))
        };
        all.push(Sphere { centre, radius: 0.2, material });
    }
    all
}

/// Renders a field of spheres, and compares the picture's brightness with that of rayon's.
#[derive(Parser)]
struct Options {
    /// The picture's width in pixels
    #[arg(long, default_value_t = 400, value_parser = common::count())]
    width: usize,
    /// The rays for each pixel
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..))]
    samples: u32,
    /// The PNG file to write
    #[arg(long, default_value = "spheres.png")]
    output: PathBuf,
}

fn main() -> Result<()> {
    let Options { width, samples, output } = Options::parse();
    common::announce_device()?;
    let (camera, world) = (Camera::new(width, samples), tree(scene(), 0));
    // The first call compiles the kernel.
    Camera::new(1, 1).render(&*world);
    let (pixels, time) = common::timed(|| camera.render(&*world));
    let (expected, rayons) = common::timed(|| camera.render_with_rayon(&*world));
    println!("{time:.1?} under #[target], {rayons:.1?} with rayon");

    // The two differ in their random numbers.
    let mean = |all: &[V]| all.iter().map(|it| it.0 + it.1 + it.2).sum::<f64>() / all.len() as f64;
    let (found, expected) = (mean(&pixels), mean(&expected));
    let tolerance = 6.0 / (pixels.len() as f64 * f64::from(samples)).sqrt();
    ensure!(
        (found - expected).abs() < tolerance,
        "the brightness is {found}, but rayon's is {expected}"
    );
    println!("the results match rayon's");

    let bytes =
        pixels.iter().flat_map(|it| [it.0, it.1, it.2]).map(|part| (256.0 * part.sqrt()) as u8);
    let picture = RgbImage::from_vec(width as u32, camera.height as u32, bytes.collect());
    let saved = picture
        .expect("each pixel has three bytes")
        .save_with_format(&output, image::ImageFormat::Png);
    saved.with_context(|| format!("cannot write {}", output.display()))
}
