//! The model's shape, and random weights for it.

use rand::Rng;

#[derive(Clone, Copy)]
pub struct Config {
    pub dim: usize,
    pub hidden: usize,
    pub layers: usize,
    pub head: usize,
    pub vocab: usize,
    pub window: usize,
}

pub struct Weights {
    pub embed: Vec<f32>,
    pub norm1: Vec<f32>,
    pub norm2: Vec<f32>,
    pub norm3: Vec<f32>,
    pub wq: Vec<f32>,
    pub wk: Vec<f32>,
    pub wv: Vec<f32>,
    pub wo: Vec<f32>,
    pub w1: Vec<f32>,
    pub w2: Vec<f32>,
    pub w3: Vec<f32>,
    pub cos: Vec<f32>,
    pub sin: Vec<f32>,
}

impl Config {
    /// That of Llama 2 with 110 million parameters.
    pub const LARGE: Self =
        Self { dim: 768, hidden: 2048, layers: 12, head: 64, vocab: 32000, window: 1024 };
    pub const TINY: Self =
        Self { dim: 128, hidden: 256, layers: 2, head: 64, vocab: 500, window: 32 };
}

impl Weights {
    pub fn random(c: &Config) -> Self {
        let mut rng = crate::common::rng();
        let mut noise = |len: usize, middle: f32| {
            (0..len).map(|_| middle + rng.random_range(-0.06..0.06)).collect()
        };
        let angle = |at: usize| {
            let (position, pair) = (at / (c.head / 2), at % (c.head / 2));
            position as f32 * 1e4f32.powf(-2.0 * pair as f32 / c.head as f32)
        };
        let (cos, sin) =
            (0..c.window * c.head / 2).map(angle).map(|it| (it.cos(), it.sin())).unzip();
        let (square, wide) = (c.layers * c.dim * c.dim, c.layers * c.dim * c.hidden);
        let [norm1, norm2, norm3] = [c.layers, c.layers, 1].map(|count| noise(count * c.dim, 1.0));
        let [embed, wq, wk, wv, wo, w1, w2, w3] =
            [c.vocab * c.dim, square, square, square, square, wide, wide, wide]
                .map(|len| noise(len, 0.0));
        Self { embed, norm1, norm2, norm3, wq, wk, wv, wo, w1, w2, w3, cos, sin }
    }
}
