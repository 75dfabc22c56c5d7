//! Reductions and `lastprivate`.

use omp::prelude::*;

use crate::support::{LENGTHS, floats, integers};

const TRIPS: [usize; 7] = [0, 1, 31, 32, 33, 1023, (1 << 20) + 1];
const THREADS: [usize; 4] = [1, 31, 33, 1024];

/// Mostly ones, so that no product overflows; in a long loop mostly zeros, so that no sum does.
fn terms(trips: usize) -> (Vec<u8>, Vec<u8>) {
    let rare = |i: usize| i.is_multiple_of(trips.div_ceil(4).max(1));
    (0..trips).map(|i| (if rare(i) { 3 + i as u8 % 16 } else { 0 }, 1 + u8::from(rare(i)))).unzip()
}

macro_rules! every_operator {
    ($($name:ident: $ty:ty $(, $bits:ident)?;)*) => {$(
        #[test]
        fn $name() {
            #[target(reduction(+: sum), reduction(*: product), reduction(min: least), reduction(max: most), num_threads(threads))]
            fn arithmetic(terms: &[u8], factors: &[u8], threads: usize) -> [$ty; 4] {
                let [mut sum, mut product, mut least, mut most] = [5, 3, 9, 1].map(|start: u8| start as $ty);
                for (&term, &factor) in terms.iter().zip(factors) {
                    sum += term as $ty;
                    product *= factor as $ty;
                    least = least.min(factor as $ty);
                    if term as $ty > most {
                        most = term as $ty;
                    }
                }
                [sum, product, least, most]
            }
            $(#[target(reduction(&: and), reduction(|: or), reduction(^: xor), num_threads(threads))]
            fn $bits(terms: &[u8], threads: usize) -> [$ty; 3] {
                let (mut and, mut or, mut xor): ($ty, $ty, $ty) = (127, 64, 33);
                for &term in terms {
                    and &= !(term as $ty);
                    or |= term as $ty;
                    xor ^= term as $ty;
                }
                [and, or, xor]
            })?
            for trips in TRIPS {
                let (terms, factors) = terms(trips);
                let want = [5 + terms.iter().sum::<u8>(), 3 * factors.iter().product::<u8>(), factors.iter().fold(9, |a, &b| b.min(a)), terms.iter().fold(1, |a, &b| b.max(a))];
                for threads in THREADS {
                    assert_eq!(arithmetic(&terms, &factors, threads), want.map(|x| x as $ty), "{trips} trips, {threads} threads");
                    $(
                        let want = terms.iter().fold([127, 64, 33], |[and, or, xor], term| [and & !term, or | term, xor ^ term]);
                        assert_eq!($bits(&terms, threads), want.map(|x| x as $ty), "{trips} trips, {threads} threads");
                    )?
                }
            }
        }
    )*};
}

every_operator! {
    of_u8: u8, bits; of_u16: u16, bits; of_u32: u32, bits; of_u64: u64, bits; of_u128: u128, bits; of_usize: usize, bits;
    of_i8: i8, bits; of_i16: i16, bits; of_i32: i32, bits; of_i64: i64, bits; of_i128: i128, bits; of_isize: isize, bits;
    of_f32: f32; of_f64: f64;
}

#[test]
fn logical_operators() {
    #[target(reduction(&&: all), reduction(||: any))]
    fn run(a: &[u32], limit: u32) -> (bool, bool) {
        let (mut all, mut any) = (true, false);
        for &x in a {
            all = all && x < limit;
            any |= x == limit;
        }
        (all, any)
    }
    for (n, limit) in LENGTHS.into_iter().flat_map(|n| [(n, 999), (n, 1000)]) {
        let a = integers(n, 1000, 4);
        assert_eq!(run(&a, limit), (a.iter().all(|&x| x < limit), a.contains(&limit)));
    }
}

#[test]
fn several_beside_written_arrays() {
    #[target(reduction(+: a, b, c, d, *e), reduction(min: least), lastprivate(last))]
    fn run(p: &mut [i64], q: &mut [i64], e: &mut i64) -> [i64; 6] {
        let (mut a, mut b, mut c, mut d, mut least, mut last) = (0, 0, 0, 0i64, 0, 0);
        for i in 0..p.len() {
            let x = i as i64;
            (p[i], q[i]) = (x, -x);
            a += x + 1;
            b -= x;
            c = c + x + 1;
            d = d.wrapping_add(i64::MAX);
            *e += 2;
            least = std::cmp::min(least, 5 - x);
            last = 1 - x;
        }
        [a, b, c, d, least, last]
    }
    let (mut p, mut q, mut e) = ([0; 1024], [0; 1024], 1);
    assert_eq!(run(&mut p, &mut q, &mut e), [524_800, -523_776, 524_800, -1024, -1018, -1022]);
    assert_eq!((p[1023], q[1023], e), (1023, -1023, 2049));
    assert_eq!(run(&mut [], &mut [], &mut e), [0; 6]);
}

#[test]
fn custom_types_and_functions() {
    fn better(a: (f64, usize), b: (f64, usize)) -> (f64, usize) {
        if b.0 > a.0 || (b.0 == a.0 && b.1 < a.1) { b } else { a }
    }
    #[target(reduction(better: best = (f64::MIN, usize::MAX)), reduction(+: total))]
    fn run(a: &[f64]) -> (usize, num_complex::Complex<f64>) {
        let (mut best, mut total) = ((f64::MIN, usize::MAX), num_complex::Complex::new(1.0, 0.0));
        for (i, &x) in a.iter().enumerate() {
            best = better(best, (x, i));
            total += num_complex::Complex::new(x, 1.0);
        }
        (best.1, total)
    }
    for n in LENGTHS {
        let a = floats(n, 5);
        let best = a.iter().copied().zip(0..).fold((f64::MIN, usize::MAX), better).1;
        assert_eq!(
            run(&a),
            (best, num_complex::Complex::new(1.0 + a.iter().sum::<f64>(), n as f64))
        );
    }
}

#[test]
fn a_float_sum_repeats_bit_for_bit() {
    #[target(reduction(+: sum), schedule(dynamic, 16))]
    fn harmonic(n: u32) -> f32 {
        let mut sum = 0.0;
        for i in 1..n {
            sum += 1.0 / i as f32;
        }
        sum
    }
    let first = harmonic(100_000);
    assert!((first - 12.0901).abs() < 1e-2 && (0..10).all(|_| harmonic(100_000) == first));
}

#[test]
#[cfg_attr(debug_assertions, ignore = "needs a GPU or a release build")]
fn more_iterations_than_32_bits_count() {
    #[target(reduction(+: count), reduction(max: last))]
    fn run(n: u64) -> (u64, u64) {
        let (mut count, mut last) = (0, 0u64);
        for i in 0..n {
            count += 1;
            last = last.max(i);
        }
        (count, last)
    }
    assert_eq!(run((1 << 32) + 3), ((1 << 32) + 3, (1 << 32) + 2));
}

#[test]
fn histograms_of_any_size() {
    #[target(reduction(+: counts, weights), reduction(max: latest))]
    fn run(keys: &[u32], counts: &mut [u16], weights: &mut [f64], latest: &mut [i64]) {
        for (i, &key) in keys.iter().enumerate() {
            let bin = key as usize % counts.len();
            counts[bin] += 1;
            weights[bin] += 0.5;
            latest[bin] = latest[bin].max(i as i64);
        }
    }
    for (n, bins) in
        [(0, 4), (50, 100), (60_000, 7), (60_000, 2000), (200_000, 9000), (200_000, 100_000)]
    {
        let keys = integers(n, 1 << 20, 6);
        let mut got = (vec![1; bins], vec![2.0; bins], vec![-1; bins]);
        let mut want = got.clone();
        run(&keys, &mut got.0, &mut got.1, &mut got.2);
        for (i, bin) in keys.iter().map(|&key| key as usize % bins).enumerate() {
            (want.0[bin], want.1[bin], want.2[bin]) =
                (want.0[bin] + 1, want.1[bin] + 0.5, i as i64);
        }
        assert!(got == want, "{n} keys, {bins} bins");
    }
}

#[test]
fn into_every_entry_of_a_local_array() {
    #[target(reduction(+: sums))]
    fn run() -> [u32; 1024] {
        let mut sums = [0; 1024];
        for i in 1..=1024 {
            for k in 0..1024 {
                sums[k] += i;
            }
        }
        sums
    }
    assert_eq!(run(), [524_800; 1024]);
}

#[test]
fn scans() {
    fn check<T: omp::Number + std::fmt::Debug>(convert: fn(u32) -> T, add: fn(T, T) -> T) {
        for n in LENGTHS.into_iter().chain([8192, 8193, 700_000]) {
            let input: Vec<T> = integers(n, 16, 7).into_iter().map(convert).collect();
            let mut want = vec![T::default()];
            input.iter().for_each(|&x| want.push(add(want[want.len() - 1], x)));
            let (mut inclusive, mut exclusive) = (input.clone(), Buffer::filled(n, convert(1)));
            assert_eq!(omp::scan::inclusive(&input, &mut inclusive), want[n]);
            assert_eq!(omp::scan::exclusive(&Buffer::from(input), &mut exclusive), want[n]);
            assert!(inclusive == want[1..] && exclusive.read() == &want[..n], "{n}");
        }
    }
    check(|x| x as u8, u8::wrapping_add);
    check(|x| x, u32::wrapping_add);
    check(|x| i128::from(x) << 70, i128::wrapping_add);
    check(f64::from, |a, b| a + b);
}
