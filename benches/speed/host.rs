//! The host back end beside the same loops written with rayon.

use std::hint::black_box;

use rayon::prelude::*;

use crate::harness::*;
use crate::kernels;

/// The medians of `ours` and `theirs`, which take turns so that both meet the same machine.
fn race<S>(runs: usize, state: &mut S, ours: impl Fn(&mut S), theirs: impl Fn(&mut S)) -> [f64; 2] {
    let rounds = [(); 5]
        .map(|()| [&ours as &dyn Fn(&mut S), &theirs].map(|side| median(runs, || side(state))));
    [0, 1].map(|side| {
        let mut times = rounds.map(|round| round[side]);
        times.sort_by(f64::total_cmp);
        times[2]
    })
}

/// Each workload's name, our time and rayon's.
pub fn compare(size: Size) -> Vec<(&'static str, [f64; 2])> {
    let n = size.pow2(25, 14);
    let (b, c, mut a) = (doubles(n, 1, 1.0, 2.0), doubles(n, 2, 1.0, 2.0), vec![0.0; n]);
    let par_triad =
        |a: &mut [f64]| a.par_iter_mut().zip(&b).zip(&c).for_each(|((a, b), c)| *a = b + 3.25 * c);
    let triad = race(11, &mut a, |a| kernels::triad(a, &b, &c, 3.25), |a| par_triad(a));
    let tiny = race(
        TINY_RUNS,
        &mut a,
        |a| kernels::triad(&mut a[..256], &b, &c, 3.25),
        |a| par_triad(&mut a[..256]),
    );
    let dot = race(
        11,
        &mut 0.0,
        |sum| *sum = black_box(kernels::dot(&b, &c)),
        |sum| {
            *sum = black_box(b.par_iter().zip(&c).map(|(x, y)| x * y).sum());
        },
    );

    let n = size.pow2(13, 7);
    let u = singles(n * n, 4, 1.0, 2.0);
    let stencil = race(
        11,
        &mut u.clone(),
        |out| kernels::stencil(&u, out, n),
        |out| {
            out.par_chunks_mut(n).enumerate().take(n - 1).skip(1).for_each(|(y, row)| {
                for (x, out) in row.iter_mut().enumerate().take(n - 1).skip(1) {
                    let i = y * n + x;
                    *out = 0.2 * (u[i] + u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
                }
            });
        },
    );

    let numbers = singles(4 * size.pow2(13, 7), 5, 0.0, 1.0);
    let bodies: &[[f32; 4]] = numbers.as_chunks().0;
    let nbody = race(
        5,
        &mut vec![[0.0; 3]; bodies.len()],
        |out| kernels::nbody(bodies, out),
        |out| {
            out.par_iter_mut().zip(bodies).for_each(|(out, &me)| {
                let pulls = bodies.iter().map(|&other| kernels::pull(me, other));
                *out =
                    pulls.fold([0.0; 3], |[x, y, z], pull| [x + pull[0], y + pull[1], z + pull[2]]);
            });
        },
    );
    vec![
        ("triad", triad),
        ("dot", dot),
        ("stencil", stencil),
        ("nbody", nbody),
        ("triad of 256", tiny),
    ]
}
