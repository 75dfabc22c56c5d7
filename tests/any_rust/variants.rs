//! `#[declare_variant]`, and the operations in `omp::cuda`.

use std::f32::consts::PI;
use std::ops::Add;

use omp::cuda;
use omp::prelude::*;

use crate::support::{in_kernel, on_gpu, unit, words};

#[declare_variant(device = host)]
fn bump(a: &mut u32, b: &mut u32, c: &mut u32) {
    (*a, *b, *c) = (*a + 5, *b + 5, *c + 5);
}

#[declare_variant(device = nohost)]
fn bump(a: &mut u32, b: &mut u32, c: &mut u32) {
    (*a, *b, *c) = (*a + 1, *b + 2, *c + 3);
}

#[test]
fn each_side_calls_its_own() {
    #[target]
    fn run(a: &mut [u32], b: &mut [u32], c: &mut [u32]) {
        for i in 0..a.len() {
            bump(&mut a[i], &mut b[i], &mut c[i]);
        }
    }
    let [mut a, mut b, mut c] = [[0; 100]; 3];
    (0..100).for_each(|i| bump(&mut a[i], &mut b[i], &mut c[i]));
    run(&mut a, &mut b, &mut c);
    assert_eq!([a, b, c], if on_gpu() { [6, 7, 8] } else { [10; 3] }.map(|sum| [sum; 100]));
}

#[derive(Clone, Copy)]
struct Pair<T>(T, T);

impl<T: Copy + Add<Output = T>> Pair<T> {
    #[declare_variant(device = host)]
    fn pick(&self) -> T {
        self.0
    }

    #[declare_variant(device = nohost)]
    fn pick(&self) -> T {
        self.1
    }

    #[declare_variant(device = host)]
    fn total<U: From<T>>(self) -> U {
        (self.0 + self.1).into()
    }

    #[declare_variant(device = nohost)]
    fn total<U: From<T>>(self) -> U {
        (self.0 + self.1 + self.pick()).into()
    }
}

#[declare_variant(device = host)]
fn end<T: Copy, const N: usize>(items: [T; N]) -> T {
    items[0]
}

#[declare_variant(device = nohost)]
fn end<T: Copy, const N: usize>(items: [T; N]) -> T {
    items[N - 1]
}

#[test]
fn on_methods_and_generics() {
    let all = |pair: Pair<u8>| {
        (
            pair.pick(),
            Pair(0.5, 1.5).pick(),
            pair.total::<u64>(),
            end([pair.0, 7, 9]),
            end(['a', 'z']),
        )
    };
    let (host, gpu) = ((1, 0.5, 21, 1, 'a'), (20, 1.5, 41, 9, 'z'));
    assert_eq!(all(Pair(1, 20)), host);
    assert_eq!(in_kernel(&[Pair(1, 20)], all), [if on_gpu() { gpu } else { host }]);
}

#[declare_variant(device = host)]
fn digits(n: u32) -> usize {
    n.to_string().len()
}

#[declare_variant(device = nohost)]
fn digits(n: u32) -> usize {
    n.checked_ilog10().unwrap_or(0) as usize + 1
}

#[test]
fn the_hosts_variant_may_use_the_heap() {
    assert_eq!(in_kernel(&[0, 9, 10, 12_345], digits), [1, 1, 2, 5]);
}

#[test]
fn approximate_functions_are_close() {
    let inputs: Vec<_> = words(5000, 13).into_iter().map(|w| unit(w) as f32 * PI).collect();
    let got = in_kernel(&inputs, |x| {
        let size = x.abs() + 0.01;
        let of_size = [cuda::log2(size), cuda::ln(size), cuda::rsqrt(size)];
        (
            [cuda::exp2(x), cuda::exp(x), cuda::sin(x), cuda::cos(x)],
            of_size,
            cuda::rsqrt(f64::from(size)),
        )
    });
    let mut report = std::collections::BTreeMap::new();
    for (&input, (of_x, of_size, double)) in inputs.iter().zip(got) {
        let (x, size) = (f64::from(input), f64::from(input.abs() + 0.01));
        let cases = [
            ("exp2", of_x[0].into(), x.exp2(), 2e-6),
            ("exp", of_x[1].into(), x.exp(), 2e-6),
            ("sin", of_x[2].into(), x.sin(), 2e-6),
            ("cos", of_x[3].into(), x.cos(), 2e-6),
            ("log2", of_size[0].into(), size.log2(), 2e-6),
            ("ln", of_size[1].into(), size.ln(), 2e-6),
            ("rsqrt of f32", of_size[2].into(), size.sqrt().recip(), 2e-6),
            ("rsqrt of f64", double, size.sqrt().recip(), 1e-14),
        ];
        for (name, got, want, tolerance) in cases {
            if got.is_nan() || (got - want).abs() > tolerance * want.abs().max(1.0) {
                report.insert(name, format!("x = {x}, size = {size}: {got}, not {want}"));
            }
        }
    }
    assert!(report.is_empty(), "{report:#?}");
}

#[test]
fn atomic_add_returns_each_earlier_value_once() {
    #[target]
    fn run(tickets: &mut [u32]) -> (u32, f32, f64) {
        let (mut next, mut single, mut double) = (0u32, 0.0f32, 0.0f64);
        for ticket in tickets.iter_mut() {
            *ticket = cuda::atomic_add(atomic!(next), 1);
            cuda::atomic_add(atomic!(single), 0.5);
            cuda::atomic_add(atomic!(double), 0.25);
        }
        (next, single, double)
    }
    let mut tickets = vec![0; 4000];
    assert_eq!(run(&mut tickets), (4000, 2000.0, 1000.0));
    tickets.sort_unstable();
    assert_eq!(tickets, Vec::from_iter(0..4000));
}

#[test]
fn the_clock_advances_and_the_architecture_is_known() {
    let [(start, later, arch)] = in_kernel(&[1_000_000], |tries| {
        let start = cuda::clock();
        (start, (0..tries).map(|_| cuda::clock()).find(|&now| now != start), cuda::arch())
    })[..] else {
        unreachable!("one input gives one result")
    };
    assert!(later > Some(start), "the clock went from {start} to {later:?}");
    assert!(if on_gpu() { arch >= 70 } else { arch == 0 }, "the architecture is {arch}");
    assert_eq!(cuda::arch(), 0);
}
