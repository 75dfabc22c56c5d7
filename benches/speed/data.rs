//! Kernels on a program's own data structures, beside the same work on flat arrays.

use std::hint::black_box;

use ndarray::Array2;
use omp::prelude::*;

use crate::harness::*;

struct Plate {
    side: usize,
    heat: Vec<f32>,
}

impl Plate {
    fn at(&self, y: usize, x: usize) -> f32 {
        self.heat[y * self.side + x]
    }

    #[target(collapse(2))]
    fn smooth(&self, out: &mut [f32]) {
        for y in 1..self.side - 1 {
            for x in 1..self.side - 1 {
                out[y * self.side + x] = 0.25
                    * (self.at(y, x - 1)
                        + self.at(y, x + 1)
                        + self.at(y - 1, x)
                        + self.at(y + 1, x));
            }
        }
    }
}

#[target(collapse(2))]
fn smooth_array(u: &Resident<Array2<f32>>, out: &mut Resident<Array2<f32>>) {
    for y in 1..u.nrows() - 1 {
        for x in 1..u.ncols() - 1 {
            out[[y, x]] = 0.25 * (u[[y, x - 1]] + u[[y, x + 1]] + u[[y - 1, x]] + u[[y + 1, x]]);
        }
    }
}

#[target(collapse(2))]
fn smooth_flat(u: &[f32], out: &mut [f32], n: usize) {
    for y in 1..n - 1 {
        for x in 1..n - 1 {
            let i = y * n + x;
            out[i] = 0.25 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
        }
    }
}

struct Graph {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Graph {
    fn neighbours(&self, node: usize) -> &[u32] {
        &self.targets[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    #[target]
    fn gather(&self, from: &[f32], out: &mut [f32]) {
        for node in 0..out.len() {
            out[node] = self.neighbours(node).iter().map(|&it| from[it as usize]).sum();
        }
    }
}

#[target]
fn gather_flat(starts: &[u32], targets: &[u32], from: &[f32], out: &mut [f32]) {
    for node in 0..out.len() {
        let neighbours = &targets[starts[node] as usize..starts[node + 1] as usize];
        out[node] = neighbours.iter().map(|&it| from[it as usize]).sum();
    }
}

/// Reads one element of a few rows, so that its time is that of getting all of them to the device.
#[target]
fn peek(rows: &[Vec<f32>], out: &mut [f32]) {
    for i in 0..out.len() {
        out[i] = rows[i * i % rows.len()][0];
    }
}

#[target]
fn peek_flat(all: &[f32], out: &mut [f32]) {
    for i in 0..out.len() {
        out[i] = all[i * i % all.len()];
    }
}

fn stencils(n: usize) -> [(&'static str, [f64; 2]); 2] {
    let heat = singles(n * n, 1, 0.0, 1.0);
    let (flat, mut want, mut out) =
        (Buffer::from(&heat[..]), Buffer::zeroed(n * n), Buffer::zeroed(n * n));
    let array = Resident::new(Array2::from_shape_vec((n, n), heat.clone()).unwrap());
    let (plate, mut cells) =
        (Resident::new(Plate { side: n, heat }), Resident::new(Array2::zeros((n, n))));
    let reference = median(RUNS, || smooth_flat(&flat, &mut want, n));
    let times = [
        median(RUNS, || plate.smooth(&mut out)),
        median(RUNS, || smooth_array(&array, &mut cells)),
    ];
    assert!(out.read() == want.read() && cells.as_slice() == Some(want.read()));
    [("stencil_of_self", [times[0], reference]), ("stencil_of_array2", [times[1], reference])]
}

fn graph(nodes: usize) -> [f64; 2] {
    let starts = Vec::from_iter((0..=nodes as u32).map(|node| 8 * node + node % 5));
    let targets =
        Vec::from_iter(random(2, 0.0, nodes as f64).take(8 * nodes + 4).map(|it| it as u32));
    let flat = (Buffer::from(&starts[..]), Buffer::from(&targets[..]));
    let (graph, from) =
        (Resident::new(Graph { starts, targets }), Buffer::from(singles(nodes, 3, 0.0, 1.0)));
    let (mut out, mut want) = (Buffer::zeroed(nodes), Buffer::zeroed(nodes));
    let ours = median(RUNS, || graph.gather(&from, &mut out));
    let reference = median(RUNS, || gather_flat(&flat.0, &flat.1, &from, &mut want));
    assert!(out.read() == want.read());
    [ours, reference]
}

/// Each workload's name, its time, and that of its reference.
pub fn compare(size: Size) -> Vec<(&'static str, [f64; 2])> {
    let mut all = Vec::from(stencils(size.pow2(13, 6)));
    all.push(("graph_of_self", graph(size.pow2(22, 8))));

    let mut out = Buffer::zeroed(64);
    let large = vec![singles(size.pow2(25, 8), 4, 0.0, 1.0); 4];
    let ours = median(SLOW_RUNS, || peek(&large, &mut out));
    let reference = median(SLOW_RUNS, || large.iter().for_each(|row| peek_flat(row, &mut out)));
    all.push(("upload_four_large", [ours, reference]));

    let rows = |count: usize| Vec::from_iter((0..count).map(|i| vec![i as f32; 1 + i % 15]));
    let count = size.pow2(20, 8);
    let (few, many) = (rows(count), rows(10 * count));
    let flat = vec![0.0; few.iter().map(|row| row.len() + size_of_val(row) / 4).sum()];
    let ours = median(SLOW_RUNS, || peek(&few, &mut out));
    let cloning =
        median_after(SLOW_RUNS, &mut Vec::new(), Vec::clear, |to| to.push(black_box(few.clone())));
    let transfer = median(SLOW_RUNS, || peek_flat(&flat, &mut out));
    all.push(("upload_many_small", [ours, 2.0 * cloning + transfer]));
    all.push(("upload_ten_times_more", [median(1, || peek(&many, &mut out)), ours]));

    let (kept, one) = (Resident::new(few), Resident::new(rows(1)));
    let times = [&kept, &one].map(|rows| median(TINY_RUNS, || peek(rows, &mut out)));
    all.push(("launch_of_resident", times));
    all
}
