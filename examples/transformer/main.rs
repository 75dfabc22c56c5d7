//! A language model with random weights, run in three ways: by rayon, with its products offloaded, and tuned.
//!
//! Two lines make the second of the first: `#[omp::target]` on `matmul`, and a `Resident` around the weights.

#[path = "../common/mod.rs"]
mod common;
mod plain;
mod tuned;
mod weights;

use anyhow::{Result, ensure};
use clap::Parser;
use omp::Resident;

use crate::weights::{Config, Weights};

/// Times a transformer's tokens, and compares its logits with rayon's.
#[derive(Parser)]
struct Options {
    /// How many tokens to run
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u32).range(2..))]
    tokens: u32,
    /// Use the shape with 110 million parameters, and not a tiny one
    #[arg(long)]
    large: bool,
}

/// Prints the time of each token but the first, which compiles and uploads, and gives the last logits.
fn run(
    name: &str,
    tokens: u32,
    vocabulary: usize,
    mut forward: impl FnMut(usize, usize) -> Vec<f32>,
) -> Vec<f32> {
    let mut step = |pos: usize| forward((pos * 7919 + 1) % vocabulary, pos);
    let first = step(0);
    let (logits, time) = common::timed(|| (1..tokens as usize).fold(first, |_, pos| step(pos)));
    println!("{name}: {:.2?} a token", time / (tokens - 1));
    logits
}

fn main() -> Result<()> {
    let Options { tokens, large } = Options::parse();
    let c = if large { Config::LARGE } else { Config::TINY };
    ensure!(
        tokens as usize <= c.window,
        "this model has room for {} tokens, not {tokens}",
        c.window
    );
    common::announce_device()?;
    let w = Resident::new(Weights::random(&c));

    let [expected, offloaded] =
        [("rayon", false), ("two lines changed", true)].map(|(name, offloads)| {
            let mut model = plain::Model::new(&c, &w, offloads);
            run(name, tokens, c.vocab, |token, pos| model.forward(token, pos).to_vec())
        });
    let mut model = tuned::Model::new(&c, &w);
    let tuned = run("tuned", tokens, c.vocab, |token, pos| model.forward(token, pos).to_vec());
    let is_near = |logits: &[f32]| logits.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-2);
    ensure!(is_near(&offloaded) && is_near(&tuned), "the logits differ from rayon's");
    println!("the results match rayon's");
    Ok(())
}
