//! The same model, written for the GPU: all its state is in buffers, each row of a product has a team, and
//! a token is one batch.

use omp::prelude::*;

use crate::weights::{Config, Weights};

/// What scales `dim` values, whose squares add up to this, to a mean square of 1.
fn normaliser(squares: f32, dim: usize) -> f32 {
    1.0 / (squares / dim as f32 + 1e-5).sqrt()
}

/// The product of `w` with `x`, which is first normalised and scaled by `gains`.
#[target(fast_math)]
fn project(out: &mut [f32], w: &[f32], x: &[f32], gains: &[f32]) {
    let dim = x.len();
    #[teams(num_threads(32))]
    for row in 0..out.len() {
        let (mut sum, mut squares) = (0.0, 0.0);
        #[parallel(reduction(+: sum, squares))]
        for k in 0..dim {
            sum += w[row * dim + k] * x[k] * gains[k];
            squares += x[k] * x[k];
        }
        out[row] = sum * normaliser(squares, dim);
    }
}

/// Adds the product of `w` with `x` to `out`.
#[target(fast_math)]
fn accumulate(out: &mut [f32], w: &[f32], x: &[f32]) {
    let len = x.len();
    #[teams]
    for row in 0..out.len() {
        let mut sum = 0.0;
        #[parallel(reduction(+: sum))]
        for k in 0..len {
            sum += w[row * len + k] * x[k];
        }
        out[row] += sum;
    }
}

/// The same, for an `x` that is the second half of `both`, gated by the first.
#[target(fast_math)]
fn accumulate_gated(out: &mut [f32], w: &[f32], both: &[f32]) {
    let len = both.len() / 2;
    #[teams]
    for row in 0..out.len() {
        let mut sum = 0.0;
        #[parallel(reduction(+: sum))]
        for k in 0..len {
            sum += w[row * len + k] * both[k] / (1.0 + (-both[k]).exp()) * both[len + k];
        }
        out[row] += sum;
    }
}

/// The pair at `at` in `all`, turned by an angle.
fn turned(all: &[f32], at: usize, [cos, sin]: [f32; 2]) -> [f32; 2] {
    [all[at] * cos - all[at + 1] * sin, all[at + 1] * cos + all[at] * sin]
}

/// The score of each head, for each of the `seen` tokens. A token has its query, key and value in `memory`.
#[target(fast_math)]
fn score(scores: &mut [f32], memory: &[f32], turns: &[[f32; 2]], c: Config, seen: usize) {
    let (dim, head, pairs, last) = (c.dim, c.head, c.head / 2, seen - 1);
    #[teams(num_threads(32))]
    for at in 0..dim / head * seen {
        let (start, token) = (at / seen * head, at % seen);
        let mut sum = 0.0;
        #[parallel(reduction(+: sum))]
        for pair in 0..pairs {
            let k = start + 2 * pair;
            let query = turned(memory, 3 * last * dim + k, turns[last * pairs + pair]);
            let key = turned(memory, (3 * token + 1) * dim + k, turns[token * pairs + pair]);
            sum += query[0] * key[0] + query[1] * key[1];
        }
        scores[at] = sum / (head as f32).sqrt();
    }
}

/// Mixes those tokens' values by the softmax of their scores.
#[target(fast_math)]
fn mix(out: &mut [f32], scores: &[f32], memory: &[f32], head: usize, seen: usize) {
    let dim = out.len();
    #[teams(num_threads(32))]
    for i in 0..dim {
        let first = i / head * seen;
        let (mut top, mut all, mut sum) = (f32::MIN, 0.0, 0.0);
        #[parallel(reduction(max: top))]
        for token in 0..seen {
            top = top.max(scores[first + token]);
        }
        #[parallel(reduction(+: all, sum))]
        for token in 0..seen {
            let weight = (scores[first + token] - top).exp();
            all += weight;
            sum += weight * memory[(3 * token + 2) * dim + i];
        }
        out[i] = sum / all;
    }
}

/// One layer's weights, with the matrices that share an input stacked, and what it has made of each token.
struct Layer {
    gains: [Buffer<f32>; 2],
    attention: [Buffer<f32>; 2],
    feed: [Buffer<f32>; 2],
    memory: Buffer<f32>,
}

pub struct Model {
    config: Config,
    layers: Vec<Layer>,
    embed: Buffer<f32>,
    gains: Buffer<f32>,
    turns: Buffer<[f32; 2]>,
    /// The vectors that pass from one kernel to the next.
    state: [Buffer<f32>; 5],
}

impl Model {
    pub fn new(c: &Config, w: &Weights) -> Self {
        let layer = |number: usize| {
            let own = |all: &Vec<f32>| {
                all[number * (all.len() / c.layers)..][..all.len() / c.layers].to_vec()
            };
            let stack =
                |parts: &[&Vec<f32>]| Buffer::from_iter(parts.iter().flat_map(|part| own(part)));
            Layer {
                gains: [stack(&[&w.norm1]), stack(&[&w.norm2])],
                attention: [stack(&[&w.wq, &w.wk, &w.wv]), stack(&[&w.wo])],
                feed: [stack(&[&w.w1, &w.w3]), stack(&[&w.w2])],
                memory: Buffer::zeroed(c.window * 3 * c.dim),
            }
        };
        let scores = c.dim / c.head * c.window;
        Self {
            config: *c,
            layers: (0..c.layers).map(layer).collect(),
            embed: w.embed[..].into(),
            gains: w.norm3[..].into(),
            turns: w.cos.iter().zip(&w.sin).map(|(&cos, &sin)| [cos, sin]).collect(),
            state: [c.dim, scores, c.dim, 2 * c.hidden, c.vocab].map(Buffer::zeroed),
        }
    }

    /// The logits after `token`, which is at the position `pos`.
    pub fn forward(&mut self, token: usize, pos: usize) -> &[f32] {
        let Config { dim, head, .. } = self.config;
        let [x, scores, mixed, both, logits] = &mut self.state;
        self.embed.prefetch();
        omp::batch(|| {
            x.copy_from(self.embed.slice(token * dim..(token + 1) * dim));
            for Layer { gains, attention, feed, memory } in &mut self.layers {
                let now = memory.slice_mut(3 * pos * dim..3 * (pos + 1) * dim);
                project(now, &attention[0], x, &gains[0]);
                score(scores, memory, &self.turns, self.config, pos + 1);
                mix(mixed, scores, memory, head, pos + 1);
                accumulate(x, &attention[1], mixed);
                project(both, &feed[0], x, &gains[1]);
                accumulate_gated(x, &feed[1], both);
            }
            project(logits, &self.embed, x, &self.gains);
        });
        logits.read()
    }
}
