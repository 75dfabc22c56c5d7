//! Bodies under gravity: another crate's types in a kernel, and a time loop on the host.

mod common;

use anyhow::{Result, ensure};
use clap::Parser;
use glam::Vec3;
use indicatif::ProgressIterator;
use omp::prelude::*;
use rand::Rng;

const TIME_STEP: f32 = 0.01;

/// Keeps close encounters finite, and a body from pulling itself.
const SOFTENING: f32 = 0.01;

#[derive(Clone, Copy, PartialEq)]
struct Body {
    position: Vec3,
    mass: f32,
}

fn acceleration(at: Vec3, bodies: &[Body]) -> Vec3 {
    let pull = |other: &Body| {
        let offset = other.position - at;
        let squared = offset.length_squared() + SOFTENING;
        offset * (other.mass / (squared * squared.sqrt()))
    };
    bodies.iter().map(pull).sum()
}

/// The slices go to the device before the first step, and come back after the last.
#[target]
fn simulate(bodies: &mut [Body], velocities: &mut [Vec3], steps: usize) {
    #[host]
    for _ in (0..steps).progress_with(common::progress("steps", steps)) {
        for (velocity, body) in velocities.iter_mut().zip(bodies.iter()) {
            *velocity += acceleration(body.position, bodies) * TIME_STEP;
        }
        for (body, velocity) in bodies.iter_mut().zip(velocities.iter()) {
            body.position += *velocity * TIME_STEP;
        }
    }
}

fn serial(bodies: &mut [Body], velocities: &mut [Vec3], steps: usize) {
    for _ in (0..steps).progress_with(common::progress("check", steps)) {
        for (velocity, body) in velocities.iter_mut().zip(bodies.iter()) {
            *velocity += acceleration(body.position, bodies) * TIME_STEP;
        }
        for (body, velocity) in bodies.iter_mut().zip(velocities.iter()) {
            body.position += *velocity * TIME_STEP;
        }
    }
}

/// Lets a spinning cloud of bodies collapse.
#[derive(Parser)]
struct Args {
    /// The number of bodies
    #[arg(long, default_value_t = 4096, value_parser = common::count())]
    bodies: usize,
    /// The number of time steps
    #[arg(long, default_value_t = 20, value_parser = common::count())]
    steps: usize,
}

fn main() -> Result<()> {
    let Args { bodies: n, steps } = Args::parse();
    common::announce_device()?;
    let mut rng = common::rng();
    let mut bodies = Vec::from_iter((0..n).map(|_| Body {
        position: Vec3::from_array(rng.random()) * 2.0 - Vec3::ONE,
        mass: rng.random_range(0.5..1.5) / n as f32,
    }));
    let mut velocities = Vec::from_iter(bodies.iter().map(|b| 0.3 * Vec3::Z.cross(b.position)));
    let mut expected = (bodies.clone(), velocities.clone());

    let ((), time) = common::timed(|| simulate(&mut bodies, &mut velocities, steps));
    let energy: f32 =
        bodies.iter().zip(&velocities).map(|(body, v)| 0.5 * body.mass * v.length_squared()).sum();
    println!("{n} bodies, {steps} steps in {time:.2?}; the kinetic energy is {energy:.5}");

    // Arithmetic and roots round as on the host, so even a chaotic system has the same bits.
    serial(&mut expected.0, &mut expected.1, steps);
    ensure!((bodies, velocities) == expected, "the bodies differ from the serial run's");
    println!("all bodies match the serial run");
    Ok(())
}
