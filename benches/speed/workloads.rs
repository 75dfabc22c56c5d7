//! Runs each kernel on the baseline's inputs, checks its result, and returns its median time.

use std::hint::black_box;

use omp::Buffer;

use crate::harness::*;
use crate::kernels::{self, Cell, GRID};

pub fn launch(_: Size) -> f64 {
    let mut count = Buffer::from(vec![7]);
    let time = median(TINY_RUNS, || kernels::increment(&mut count));
    assert_eq!(count.read()[0] as usize, 7 + WARMUPS + TINY_RUNS);
    time
}

fn pair(n: usize) -> (Buffer<f64>, Buffer<f64>) {
    let (a, b) = rayon::join(|| doubles(n, 1, 1.0, 2.0), || doubles(n, 2, 1.0, 2.0));
    (a.into(), b.into())
}

pub fn triad(n: usize) -> f64 {
    let ((b, c), mut a) = (pair(n), Buffer::zeroed(n));
    let time = median(RUNS, || kernels::triad(&mut a, &b, &c, 3.25));
    assert!(a.read().iter().zip(b.read()).zip(c.read()).all(|((a, b), c)| *a == b + 3.25 * c));
    time
}

pub fn dot(n: usize, runs: usize) -> f64 {
    let ((a, b), mut got) = (pair(n), 0.0);
    let time = median(runs, || got = kernels::dot(&a, &b));
    let parts = a.read().chunks(4096).zip(b.read().chunks(4096));
    let want: f64 = parts.map(|(a, b)| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>()).sum();
    assert_near(got, want, 1e-10 * want);
    time
}

pub fn vecadd_mapped(size: Size) -> f64 {
    let n = size.pow2(27, 16);
    let (a, b, mut c) = (doubles(n, 1, 1.0, 2.0), doubles(n, 2, 1.0, 2.0), vec![0.0; n]);
    let time = median(SLOW_RUNS, || kernels::add(&a, &b, &mut c, n));
    assert!((0..n).all(|i| c[i] == a[i] + b[i]));
    time
}

/// The points, and the cells that they fill. Every sum is exact, in any order.
fn voxels(size: Size) -> (Buffer<[f32; 3]>, Vec<Cell>) {
    let coordinates = singles(3 * size.pow2(24, 14), 3, 0.0, 1.0);
    let (points, mut cells) = (coordinates.as_chunks().0, vec![Cell::default(); GRID.pow(3)]);
    for &point in points {
        let cell = &mut cells[kernels::cell_of(point)];
        cell.mean = std::array::from_fn(|axis| cell.mean[axis] + f64::from(point[axis]));
        cell.count += 1;
    }
    (points.into(), cells)
}

fn on_device<T: omp::Value>(len: usize, value: T) -> Buffer<T> {
    let buffer = Buffer::filled(len, value);
    buffer.prefetch();
    buffer
}

pub fn voxel_atomic(size: Size) -> f64 {
    let ((points, want), mut cells) = (voxels(size), Buffer::default());
    let clear = |cells: &mut _| *cells = on_device(want.len(), Cell::default());
    let time = median_after(RUNS, &mut cells, clear, |cells| kernels::voxel_atomic(&points, cells));
    assert!(cells.read() == want);
    time
}

pub fn voxel_reduction(size: Size) -> f64 {
    let ((points, want), mut grid) = (voxels(size), Default::default());
    let len = want.len();
    let clear = |grid: &mut _| *grid = (on_device(3 * len, 0.0), on_device(len, 0));
    let time = median_after(RUNS, &mut grid, clear, |(sums, counts)| {
        kernels::voxel_reduction(&points, sums, counts)
    });
    let (sums, counts) = (grid.0.read(), grid.1.read());
    assert!(
        (0..len).all(|k| want[k]
            == Cell { mean: [0, 1, 2].map(|axis| sums[axis * len + k]), count: counts[k] })
    );
    time
}

pub fn stencil(size: Size) -> f64 {
    let n = size.pow2(13, 9);
    let input = Buffer::from(singles(n * n, 4, 1.0, 2.0));
    let mut output = input.clone();
    let time = median(RUNS, || kernels::stencil(&input, &mut output, n));
    let u = input.read();
    for (i, &got) in output.read().iter().enumerate() {
        let is_edge = [i / n, i % n].iter().any(|&at| at == 0 || at == n - 1);
        assert_eq!(
            got,
            if is_edge { u[i] } else { 0.2 * (u[i] + u[i - 1] + u[i + 1] + u[i - n] + u[i + n]) }
        );
    }
    time
}

pub fn nbody(size: Size, kernel: fn(&Buffer<[f32; 4]>, &mut Buffer<[f32; 3]>)) -> f64 {
    let n = size.pow2(15, 10);
    let (bodies, mut acceleration) =
        (Buffer::from(singles(4 * n, 5, 0.0, 1.0).as_chunks().0), Buffer::zeroed(n));
    let time = median(RUNS, || kernel(&bodies, &mut acceleration));
    for (&me, got) in bodies.read().iter().zip(acceleration.read()).step_by(61) {
        for (axis, &got) in got.iter().enumerate() {
            let pulls =
                bodies.read().iter().map(|&other| f64::from(kernels::pull(me, other)[axis]));
            assert_near(got.into(), pulls.clone().sum(), 1e-4 * pulls.map(f64::abs).sum::<f64>());
        }
    }
    time
}

pub fn black_scholes(size: Size) -> f64 {
    let n = size.pow2(24, 14);
    let inputs = [(6, 50.0, 150.0), (7, 50.0, 150.0), (8, 0.25, 5.0)];
    let [spot, strike, years] = inputs.map(|(seed, lo, hi)| Buffer::from(doubles(n, seed, lo, hi)));
    let (mut call, mut put) = (Buffer::zeroed(n), Buffer::zeroed(n));
    let time = median(RUNS, || kernels::black_scholes(&spot, &strike, &years, &mut call, &mut put));
    let [spot, strike, years, call, put] = [&spot, &strike, &years, &call, &put].map(Buffer::read);
    for i in 0..n {
        let want = kernels::price(spot[i], strike[i], years[i]);
        assert_near(call[i], want.0, 1e-10);
        assert_near(put[i], want.1, 1e-10);
    }
    time
}

type Spmv = fn(&Buffer<u32>, &Buffer<u32>, &Buffer<f64>, &Buffer<f64>, &mut Buffer<f64>);

pub fn spmv(size: Size, kernel: Spmv) -> f64 {
    let (rows, per_row) = (size.pow2(20, 10), 64);
    let start = Buffer::from_iter((0..=rows).map(|row| (row * per_row) as u32));
    let mut col =
        Buffer::from_iter(random(9, 0.0, rows as f64).take(rows * per_row).map(|x| x as u32));
    col.write().chunks_mut(per_row).for_each(<[u32]>::sort_unstable);
    let (val, x) =
        (Buffer::from(doubles(col.len(), 10, 1.0, 2.0)), Buffer::from(doubles(rows, 11, 1.0, 2.0)));
    let mut y = Buffer::zeroed(rows);
    let time = median(RUNS, || kernel(&start, &col, &val, &x, &mut y));
    let x = x.read();
    for ((col, val), &got) in
        col.read().chunks(per_row).zip(val.read().chunks(per_row)).zip(y.read())
    {
        assert_near(got, col.iter().zip(val).map(|(&c, v)| v * x[c as usize]).sum(), 1e-10);
    }
    time
}

pub fn matmul(size: Size) -> f64 {
    let n = size.pow2(12, 7);
    let [a, b] =
        [14, 15].map(|seed| Buffer::<[f32; 4]>::from(singles(n * n, seed, 0.0, 1.0).as_chunks().0));
    let mut c = Buffer::zeroed(n * n / 4);
    let time = median(RUNS, || kernels::matmul(&a, &b, &mut c, n / 64));
    let [a, b, c] = [&a, &b, &c].map(|matrix| matrix.read().as_flattened());
    for i in (0..n * n).step_by(4099) {
        let want: f64 = (0..n).map(|k| f64::from(a[i / n * n + k] * b[k * n + i % n])).sum();
        assert_near(c[i].into(), want, 1e-4 * want);
    }
    time
}

pub fn scan(size: Size) -> f64 {
    let input = Buffer::from_iter(random(16, 0.0, 16.0).take(size.pow2(27, 16)).map(|x| x as u32));
    let mut output = Buffer::zeroed(input.len());
    let time = median(RUNS, || _ = black_box(omp::scan::inclusive(&input, &mut output)));
    let want =
        input.read().iter().scan(0, |total, x| Some(*total + x).inspect(|sum| *total = *sum));
    assert!(want.eq(output.read().iter().copied()));
    time
}

pub fn overlap(size: Size, regions: usize) -> f64 {
    let steps = size.pow2(20, 10) as u32;
    let starts = singles(regions * 128, 12, 0.1, 1.0);
    let mut pairs = Vec::from_iter(
        starts.chunks(128).map(|starts| (Buffer::from(starts), Buffer::zeroed(128))),
    );
    let time = median(RUNS, || {
        let tasks = Vec::from_iter(
            pairs.iter_mut().map(|(starts, ends)| kernels::spin_all(starts, ends, steps)),
        );
        tasks.into_iter().for_each(omp::Task::wait);
    });
    assert!(
        pairs
            .iter()
            .all(|(starts, ends)| ends.read()[13] == kernels::spin(starts.read()[13], steps))
    );
    time
}

pub fn critical(_: Size) -> f64 {
    let (values, mut best) = (Buffer::from(doubles(4096, 13, 1.0, 2.0)), Buffer::default());
    let clear = |best: &mut _| *best = on_device(1, (0.0, 0));
    let time = median_after(SLOW_RUNS, &mut best, clear, |best| kernels::largest(&values, best));
    let (value, index) = best.read()[0];
    assert!(values.read()[index] == value && values.read().iter().all(|&other| other <= value));
    time
}

/// The MiB of device memory in use after a first small region. It must run before all else.
pub fn footprint(_: Size) -> f64 {
    let mut count = [7];
    kernels::increment(&mut count);
    assert_eq!(count, [8]);
    omp::memory_info().map_or(0.0, |(free, total)| (total - free) as f64 / f64::from(1 << 20))
}
