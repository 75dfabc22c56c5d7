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

#[target]
fn gate(out: &mut [f32], both: &[f32]) {
    let len = out.len();
    for i in 0..len {
        out[i] = both[i] / (1.0 + (-both[i]).exp()) * both[len + i];
    }
}

/// Turns each pair of the query and of the key in `qkv` by its angle, and stores the key and the value.
#[target]
fn remember(
    query: &mut [f32],
    key: &mut [f32],
    value: &mut [f32],
    qkv: &[f32],
    turns: &[[f32; 2]],
) {
    let dim = query.len();
    for i in 0..dim {
        let [cos, sin] = turns[i / 2 % turns.len()];
        let sin = if i % 2 == 0 { -sin } else { sin };
        query[i] = qkv[i] * cos + qkv[i ^ 1] * sin;
        key[i] = qkv[dim + i] * cos + qkv[dim + (i ^ 1)] * sin;
        value[i] = qkv[2 * dim + i];
    }
}

/// The score of each head, for each of the `seen` tokens.
#[target(fast_math)]
fn score(scores: &mut [f32], query: &[f32], keys: &[f32], head: usize, seen: usize) {
    let dim = query.len();
    #[teams(num_threads(32))]
    for at in 0..dim / head * seen {
        let (start, token) = (at / seen * head, at % seen);
        let mut sum = 0.0;
        #[parallel(reduction(+: sum))]
        for k in start..start + head {
            sum += query[k] * keys[token * dim + k];
        }
        scores[at] = sum / (head as f32).sqrt();
    }
}

/// Mixes those tokens' values by the softmax of their scores.
#[target(fast_math)]
fn mix(out: &mut [f32], scores: &[f32], values: &[f32], head: usize, seen: usize) {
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
            sum += weight * values[token * dim + i];
        }
        out[i] = sum / all;
    }
}

/// One layer's weights, with the matrices that share an input stacked, and its keys and values.
struct Layer {
    gains: [Buffer<f32>; 2],
    attention: [Buffer<f32>; 2],
    feed: [Buffer<f32>; 2],
    keys: Buffer<f32>,
    values: Buffer<f32>,
}

pub struct Model {
    config: Config,
    layers: Vec<Layer>,
    embed: Buffer<f32>,
    gains: Buffer<f32>,
    turns: Buffer<[f32; 2]>,
    /// The vectors that pass from one kernel to the next.
    state: [Buffer<f32>; 8],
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
                keys: Buffer::zeroed(c.window * c.dim),
                values: Buffer::zeroed(c.window * c.dim),
            }
        };
        let scores = c.dim / c.head * c.window;
        Self {
            config: *c,
            layers: (0..c.layers).map(layer).collect(),
            embed: w.embed[..].into(),
            gains: w.norm3[..].into(),
            turns: w.cos.iter().zip(&w.sin).map(|(&cos, &sin)| [cos, sin]).collect(),
            state: [c.dim, 3 * c.dim, c.dim, scores, c.dim, 2 * c.hidden, c.hidden, c.vocab]
                .map(Buffer::zeroed),
        }
    }

    /// The logits after `token`, which is at the position `pos`.
    pub fn forward(&mut self, token: usize, pos: usize) -> &[f32] {
        let Config { dim, head, .. } = self.config;
        let [x, qkv, query, scores, mixed, both, hidden, logits] = &mut self.state;
        let (now, turns) =
            (pos * dim..(pos + 1) * dim, self.turns.slice(pos * head / 2..(pos + 1) * head / 2));
        self.embed.prefetch();
        self.turns.prefetch();
        omp::batch(|| {
            x.copy_from(self.embed.slice(token * dim..(token + 1) * dim));
            for Layer { gains, attention, feed, keys, values } in &mut self.layers {
                project(qkv, &attention[0], x, &gains[0]);
                remember(
                    query,
                    keys.slice_mut(now.clone()),
                    values.slice_mut(now.clone()),
                    qkv,
                    turns,
                );
                score(scores, query, keys, head, pos + 1);
                mix(mixed, scores, values, head, pos + 1);
                accumulate(x, &attention[1], mixed);
                project(both, &feed[0], x, &gains[1]);
                gate(hidden, both);
                accumulate(x, &feed[1], hidden);
            }
            project(logits, &self.embed, x, &self.gains);
        });
        logits.read()
    }
}
