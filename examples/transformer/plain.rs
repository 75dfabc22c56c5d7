//! The model as it is written for rayon. One attribute, on `matmul`, puts its products on the GPU.

use rayon::prelude::*;

use crate::weights::{Config, Weights};

pub struct Model<'a> {
    matmul: fn(&mut [f32], &[f32], &[f32]),
    c: &'a Config,
    w: &'a Weights,
    x: Vec<f32>,
    xb: Vec<f32>,
    xb2: Vec<f32>,
    hb: Vec<f32>,
    hb2: Vec<f32>,
    q: Vec<f32>,
    k: Vec<f32>,
    v: Vec<f32>,
    scores: Vec<f32>,
    logits: Vec<f32>,
    keys: Vec<f32>,
    values: Vec<f32>,
}

#[omp::target]
fn matmul(out: &mut [f32], w: &[f32], x: &[f32]) {
    let n = x.len();
    out.par_iter_mut()
        .enumerate()
        .for_each(|(i, o)| *o = x.iter().zip(&w[i * n..]).fold(0.0, |s, (a, b)| s + a * b));
}

fn matmul_with_rayon(out: &mut [f32], w: &[f32], x: &[f32]) {
    let n = x.len();
    out.par_iter_mut()
        .enumerate()
        .for_each(|(i, o)| *o = x.iter().zip(&w[i * n..]).fold(0.0, |s, (a, b)| s + a * b));
}

fn rmsnorm(out: &mut [f32], x: &[f32], w: &[f32]) {
    let scale = 1.0 / (x.iter().fold(0.0, |s, x| s + x * x) / x.len() as f32 + 1e-5).sqrt();
    out.iter_mut().zip(x).zip(w).for_each(|((o, x), w)| *o = x * scale * w);
}

fn add(x: &mut [f32], y: &[f32]) {
    x.iter_mut().zip(y).for_each(|(x, y)| *x += y);
}

fn softmax(v: &mut [f32]) {
    let top = v.iter().copied().fold(f32::MIN, f32::max);
    let mut all = 0.0;
    for x in v.iter_mut() {
        *x = (*x - top).exp();
        all += *x;
    }
    for x in v {
        *x /= all;
    }
}

impl<'a> Model<'a> {
    /// A model that has seen no token. Unless it `offloads`, rayon runs all of it.
    pub fn new(c: &'a Config, w: &'a Weights, offloads: bool) -> Self {
        let [x, xb, xb2, q, k, v] = [c.dim; 6].map(|len| vec![0.0; len]);
        let (cache, scores) = (c.layers * c.window * c.dim, c.dim / c.head * c.window);
        let [hb, hb2, scores, logits, keys, values] =
            [c.hidden, c.hidden, scores, c.vocab, cache, cache].map(|len| vec![0.0; len]);
        let matmul = if offloads {
            |out: &mut [f32], w: &[f32], x: &[f32]| matmul(out, w, x)
        } else {
            matmul_with_rayon
        };
        Self { matmul, c, w, x, xb, xb2, hb, hb2, q, k, v, scores, logits, keys, values }
    }

    fn rope(&mut self, pos: usize) {
        for i in (0..self.c.dim).step_by(2) {
            let at = (pos * self.c.head + i % self.c.head) / 2;
            let (cos, sin) = (self.w.cos[at], self.w.sin[at]);
            let (q0, q1, k0, k1) = (self.q[i], self.q[i + 1], self.k[i], self.k[i + 1]);
            self.q[i] = q0 * cos - q1 * sin;
            self.q[i + 1] = q1 * cos + q0 * sin;
            self.k[i] = k0 * cos - k1 * sin;
            self.k[i + 1] = k1 * cos + k0 * sin;
        }
    }

    #[allow(clippy::needless_range_loop, reason = "the program is kept as it was written")]
    fn attend(&mut self, layer: usize, pos: usize) {
        let (dim, head, base) = (self.c.dim, self.c.head, layer * self.c.window * self.c.dim);
        self.scores
            .par_chunks_exact_mut(self.c.window)
            .zip(self.xb.par_chunks_exact_mut(head))
            .enumerate()
            .for_each(|(h, (scores, out))| {
                let q = &self.q[h * head..(h + 1) * head];
                for t in 0..=pos {
                    let key = &self.keys[base + t * dim + h * head..][..head];
                    scores[t] =
                        q.iter().zip(key).fold(0.0, |s, (a, b)| s + a * b) / (head as f32).sqrt();
                }
                softmax(&mut scores[..=pos]);
                out.fill(0.0);
                for t in 0..=pos {
                    let value = &self.values[base + t * dim + h * head..][..head];
                    for i in 0..head {
                        out[i] += scores[t] * value[i];
                    }
                }
            });
    }

    /// The logits after `token`, which is at the position `pos`.
    pub fn forward(&mut self, token: usize, pos: usize) -> &[f32] {
        let (w, dim, hidden, matmul) = (self.w, self.c.dim, self.c.hidden, self.matmul);
        self.x.copy_from_slice(&w.embed[token * dim..][..dim]);
        for l in 0..self.c.layers {
            rmsnorm(&mut self.xb, &self.x, &w.norm1[l * dim..][..dim]);
            matmul(&mut self.q, &w.wq[l * dim * dim..][..dim * dim], &self.xb);
            matmul(&mut self.k, &w.wk[l * dim * dim..][..dim * dim], &self.xb);
            matmul(&mut self.v, &w.wv[l * dim * dim..][..dim * dim], &self.xb);
            self.rope(pos);
            let at = (l * self.c.window + pos) * dim;
            self.keys[at..at + dim].copy_from_slice(&self.k);
            self.values[at..at + dim].copy_from_slice(&self.v);
            self.attend(l, pos);
            matmul(&mut self.xb2, &w.wo[l * dim * dim..][..dim * dim], &self.xb);
            add(&mut self.x, &self.xb2);
            rmsnorm(&mut self.xb, &self.x, &w.norm2[l * dim..][..dim]);
            matmul(&mut self.hb, &w.w1[l * dim * hidden..][..dim * hidden], &self.xb);
            matmul(&mut self.hb2, &w.w3[l * dim * hidden..][..dim * hidden], &self.xb);
            for i in 0..hidden {
                self.hb[i] = self.hb[i] / (1.0 + (-self.hb[i]).exp()) * self.hb2[i];
            }
            matmul(&mut self.xb, &w.w2[l * dim * hidden..][..dim * hidden], &self.hb);
            add(&mut self.x, &self.xb);
        }
        rmsnorm(&mut self.xb, &self.x, &w.norm3);
        matmul(&mut self.logits, &w.embed, &self.xb);
        &self.logits
    }
}
