//! `#[atomic]` and `atomic!`.

use omp::prelude::*;

use crate::support::{floats, integers};

macro_rules! every_width {
    ($($name:ident: $ty:ty),*) => {$(
        #[test]
        fn $name() {
            #[target]
            fn run(keys: &[u32], cells: &mut [$ty]) {
                for &key in keys {
                    let x = key as $ty;
                    #[atomic]
                    cells[0] += x;
                    #[atomic]
                    cells[1] -= x;
                    #[atomic]
                    cells[2] = cells[2].max(x);
                    #[atomic]
                    cells[3] = cells[3].min(x);
                    #[atomic]
                    cells[4] |= x & 0x55;
                    #[atomic]
                    cells[5] &= x | 0x0f;
                    #[atomic]
                    cells[6] ^= x;
                    #[atomic]
                    cells[7] = 42;
                }
            }
            let (keys, mut got) = (integers(3000, u32::MAX, 1), [100; 9]);
            run(&keys, &mut got);
            let want = keys.iter().map(|&key| key as $ty).fold([100 as $ty; 9], |c, x| {
                [c[0].wrapping_add(x), c[1].wrapping_sub(x), c[2].max(x), c[3].min(x), c[4] | x & 0x55, c[5] & (x | 0x0f), c[6] ^ x, 42, 100]
            });
            assert_eq!(got, want);
        }
    )*};
}
every_width!(on_u8: u8, on_i8: i8, on_u16: u16, on_i16: i16, on_u32: u32, on_i32: i32, on_u64: u64, on_i64: i64, on_u128: u128, on_isize: isize);

#[test]
fn on_floats_and_scalars() {
    #[target]
    fn run(a: &[f64], most: &mut f64) -> (f32, f64) {
        let (mut count, mut product) = (0.0f32, 1.0);
        for (i, &x) in a.iter().enumerate() {
            #[atomic]
            count += 1.0;
            atomic!(*most).fetch_max(x);
            if i < 20 {
                #[atomic]
                product *= 2.0;
            }
        }
        (count, product)
    }
    let (a, mut most) = (floats(5000, 2), f64::NAN);
    assert_eq!(run(&a, &mut most), (5000.0, 1_048_576.0));
    assert_eq!(most, a.iter().copied().fold(0.0, f64::max));
}

#[test]
fn claimed_slots_are_unique_and_dense() {
    #[target(relaxed(out))]
    fn compact(n: u32, out: &mut [u32]) -> usize {
        let mut next = 0usize;
        for i in 0..n {
            if i % 3 == 0 {
                let slot = atomic!(next).fetch_add(1);
                out[slot] = i;
            }
        }
        next
    }
    let mut out = vec![0; 10_000];
    assert_eq!(compact(30_000, &mut out), 10_000);
    out.sort_unstable();
    assert_eq!(out, Vec::from_iter((0..30_000).step_by(3)));
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Voxel {
    mean: [f64; 3],
    covariance: [[f64; 3]; 3],
    count: u32,
}

#[declare_variant(device = host)]
fn atom_add(x: &Atomic<f64>, v: f64) {
    let mut seen = x.load();
    while let Err(newer) = x.compare_exchange(seen, seen + v) {
        seen = newer;
    }
}

#[declare_variant(device = nohost)]
fn atom_add(x: &Atomic<f64>, v: f64) {
    omp::cuda::atomic_add(x, v);
}

fn point(i: usize) -> (usize, [f64; 3]) {
    (i.wrapping_mul(2_654_435_761) >> 7 & 511, [i % 7, i % 11, i % 13].map(|x| x as f64))
}

#[target]
fn voxels_by_attribute(n: usize, cells: &mut [Voxel]) {
    for i in 0..n {
        let (k, p) = point(i);
        for a in 0..3 {
            #[atomic]
            cells[k].mean[a] += p[a];
            for b in 0..3 {
                #[atomic]
                cells[k].covariance[a][b] += p[a] * p[b];
            }
        }
        #[atomic]
        cells[k].count += 1;
    }
}

#[target]
fn voxels_by_variant(n: usize, cells: &mut [Voxel]) {
    for i in 0..n {
        let (k, p) = point(i);
        for a in 0..3 {
            atom_add(atomic!(cells[k].mean[a]), p[a]);
            for b in 0..3 {
                atom_add(atomic!(cells[k].covariance[a][b]), p[a] * p[b]);
            }
        }
        atomic!(cells[k].count).fetch_add(1);
    }
}

#[test]
fn voxel_sums() {
    let n = if cfg!(debug_assertions) { 1 << 15 } else { 1 << 24 };
    let mut want = vec![Voxel::default(); 512];
    let (mut first, mut second) = (want.clone(), want.clone());
    for (k, p) in (0..n).map(point) {
        for a in 0..3 {
            want[k].mean[a] += p[a];
            (0..3).for_each(|b| want[k].covariance[a][b] += p[a] * p[b]);
        }
        want[k].count += 1;
    }
    voxels_by_attribute(n, &mut first);
    voxels_by_variant(n, &mut second);
    assert!(first == want && second == want);
}

#[test]
fn on_an_iterations_own_variables() {
    #[target]
    fn run(out: &mut [f64]) {
        for i in 0..out.len() {
            let mut own = [0.0; 3];
            atom_add(atomic!(own[i % 3]), 1.0);
            #[parallel]
            for j in 0..9 {
                #[atomic]
                own[j % 3] += 2.0;
            }
            out[i] = own[0];
        }
    }
    let mut out = [0.0; 40];
    run(&mut out);
    assert_eq!(out, std::array::from_fn(|i| if i % 3 == 0 { 7.0 } else { 6.0 }));
}
