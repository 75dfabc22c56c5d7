//! Adds two vectors on one thread, on the host's threads and on the GPU, and times each.

mod common;

use anyhow::{Result, ensure};
use clap::Parser;
use common::timed;
use omp::prelude::*;

#[target(map(to: a[0..n], b[0..n]), map(from: c[0..n]), if(offload))]
fn add(a: &[f64], b: &[f64], c: &mut [f64], n: usize, offload: bool) {
    for i in 0..n {
        c[i] = a[i] + b[i];
    }
}

/// Adds two vectors in four ways.
#[derive(Parser)]
struct Args {
    /// The number of elements; each takes 24 bytes
    #[arg(default_value_t = 1 << 24, value_parser = common::count())]
    size: usize,
}

fn main() -> Result<()> {
    let n = Args::parse().size;
    common::announce_device()?;
    let place = if omp::default_device().is_gpu() { "GPU" } else { "host threads" };

    let a: Vec<f64> = (0..n).map(|i| i as f64).collect();
    let b: Vec<f64> = (0..n).map(|i| (i % 1000) as f64 / 8.0).collect();
    let mut c = vec![f64::NAN; n];

    let ((), time) = timed(|| c.iter_mut().zip(&a).zip(&b).for_each(|((c, a), b)| *c = a + b));
    println!("{:<28}{time:>10.2?}", "one thread");

    // A kernel's first launch compiles it, and the first large transfer allocates; neither is timed.
    for (label, offload) in [("host threads".into(), false), (format!("{place}, from Vecs"), true)]
    {
        add(&a, &b, &mut c, n, offload);
        c.fill(f64::NAN);
        let ((), time) = timed(|| add(&a, &b, &mut c, n, offload));
        check(&a, &b, &c)?;
        println!("{label:<28}{time:>10.2?}");
    }

    // Buffers stay on the device, so the second call moves nothing.
    c.fill(f64::NAN);
    let (a, b, mut c) = (Buffer::from(a), Buffer::from(b), Buffer::from(c));
    add(&a, &b, &mut c, n, true);
    let (outcome, time) = timed(|| {
        add(&a, &b, &mut c, n, true);
        c.wait()
    });
    outcome?;
    check(a.read(), b.read(), c.read())?;
    println!("{:<28}{time:>10.2?}", format!("{place}, from Buffers"));

    println!("all {n} sums match the serial run");
    Ok(())
}

fn check(a: &[f64], b: &[f64], c: &[f64]) -> Result<()> {
    for (i, ((a, b), c)) in a.iter().zip(b).zip(c).enumerate() {
        ensure!(a + b == *c, "element {i} is {c}, but {a} + {b} is {}", a + b);
    }
    Ok(())
}
