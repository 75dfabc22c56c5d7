//! Kernels whose checks are proved at the launch, at the edges of what can be proved.

use omp::prelude::*;

use crate::support::*;

#[test]
fn an_index_just_past_the_end_panics_and_one_just_inside_does_not() {
    fn window(a: &[u8], start: usize, width: usize) -> u8 {
        (start..=start + width).fold(0, |all, at| all ^ a[at])
    }
    #[target]
    fn shifted(a: &[u8], b: &mut [u8], by: usize) {
        for i in 0..b.len() {
            b[i] = a[i + by];
        }
    }
    #[target]
    fn windows(a: &[u8], b: &mut [u8], width: usize) {
        for i in 0..b.len() {
            b[i] = window(a, i, width);
        }
    }
    #[target]
    fn in_teams(a: &[u8], b: &mut [u8], width: usize) {
        #[teams(num_threads(48))]
        for i in 0..b.len() {
            let mut all = 0;
            #[parallel(reduction(^: all))]
            for at in i..=i + width {
                all ^= a[at];
            }
            b[i] = all;
        }
    }
    for (len, by) in [(1, 0), (33, 5), (600_001, 16), (600_001, 3)] {
        let a = Vec::from_iter(integers(len + by, 256, 1).into_iter().map(|it| it as u8));
        let (mut b, last) = (vec![0; len], a.len() - 1);
        let message = format!("the len is {last} but the index is {last}");
        shifted(&a, &mut b, by);
        assert!(b == a[by..]);
        assert_panics(&message, || shifted(&a[..last], &mut b, by));

        let (a, b) = (&a[..len.min(300) + by], &mut b[..len.min(300)]);
        let (want, last) = (Vec::from_iter((0..b.len()).map(|i| window(a, i, by))), a.len() - 1);
        let message = format!("the len is {last} but the index is {last}");
        windows(a, b, by);
        assert_eq!(b, want);
        assert_panics(&message, || windows(&a[..last], b, by));
        b.fill(0);
        in_teams(a, b, by);
        assert_eq!(b, want);
        assert_panics(&message, || in_teams(&a[..last], b, by));
    }
}

#[test]
fn a_check_that_fails_only_where_the_loop_does_not_go_is_no_error() {
    #[target]
    fn guarded(a: &[u32], b: &mut [u32]) {
        for i in 0..b.len() {
            b[i] = if i * i % 7 == 3 { a[i + a.len()] } else { a[i] };
        }
    }
    let (a, mut b) = (integers(1000, 99, 1), vec![0; 1000]);
    guarded(&a, &mut b);
    assert_eq!(a, b);
}

#[test]
fn division_by_a_fixed_number_is_exact() {
    macro_rules! compare {
        ($($name:ident $integer:ident),*) => {$(
            #[target]
            fn $name(x: &[$integer], out: &mut [[$integer; 2]], divisor: $integer) {
                for (out, x) in out.iter_mut().zip(x) {
                    *out = [x / divisor, x % divisor];
                }
            }
            let shifted = |(at, high): (u32, u32)| (u64::from(high) << 32 | 0x9e37_79b9) >> (at % 64);
            let random = (0..).zip(integers(96, u32::MAX, 1)).map(shifted);
            let edges = [0, 1, 2, 3, 7, 641, $integer::MAX / 2 + 1, $integer::MAX - 1, $integer::MAX];
            let x = Vec::from_iter(edges.into_iter().flat_map(|it| [it, !it]));
            let x = [x, random.map(|it| it as $integer).collect()].concat();
            let mut out = vec![[0; 2]; x.len()];
            for &divisor in &x {
                let divide = |x: &$integer| Some([x.checked_div(divisor)?, x % divisor]);
                match x.iter().map(divide).collect::<Option<Vec<_>>>() {
                    Some(want) => {
                        $name(&x, &mut out, divisor);
                        assert_eq!(out, want, "by {divisor}");
                    }
                    None => assert_panics("attempt to divide", || $name(&x, &mut out, divisor)),
                }
            }
        )*};
    }
    compare!(words u32, signed_words i32, wide u64, signed_wide i64);
}

#[test]
fn an_inclusive_range_may_end_at_its_types_limit() {
    fn sums(low: u64, high: u64, i: usize) -> [u64; 3] {
        let mut all = [i as u64; 3];
        for k in low..=high {
            all[0] = all[0].wrapping_mul(3) ^ k;
        }
        for k in (low..=high).rev() {
            all[1] = all[1].wrapping_mul(3) ^ k;
        }
        for k in low as u8..=high as u8 {
            all[2] = all[2].wrapping_mul(3) ^ u64::from(k);
        }
        all
    }
    #[target]
    fn each(out: &mut [[u64; 3]], low: u64, high: u64) {
        for i in 0..out.len() {
            out[i] = sums(low, high, i);
        }
    }
    for end in [3, 255, i32::MAX as u64, u32::MAX.into(), i64::MAX as u64, u64::MAX] {
        for [low, high] in [[end - 3, end], [end, end], [end, end - 1], [0, end % 11]] {
            let mut out = [[0; 3]; 40];
            each(&mut out, low, high);
            assert_eq!(out, std::array::from_fn(|i| sums(low, high, i)), "{low}..={high}");
        }
    }
}

#[test]
fn an_index_may_pass_through_numbers_beyond_32_bits() {
    #[target]
    fn pick(a: &[u32], b: &mut [u32], far: usize) {
        for i in 0..b.len() {
            b[i] = a[(i + far) * 3 % a.len()] + a[(i + far).saturating_sub(far + 1)];
        }
    }
    let (a, mut b) = (integers(1009, 99, 1), vec![0; 1000]);
    for far in [0, 715_827_000, (1 << 31) - 500, (1 << 32) - 500, 1 << 40] {
        pick(&a, &mut b, far);
        assert!((0..1000).all(|i| b[i] == a[(i + far) * 3 % 1009] + a[i.max(1) - 1]), "{far}");
    }
}

#[test]
fn a_team_of_any_size_reduces_twice_in_a_row() {
    #[target]
    fn spread(a: &[u32], out: &mut [u32], n: usize, threads: usize) {
        #[teams(num_threads(threads))]
        for i in 0..out.len() {
            let (mut top, mut sum) = (0, 0);
            #[parallel(reduction(max: top))]
            for j in 0..n {
                top = top.max(a[i * n + j]);
            }
            #[parallel(reduction(+: sum))]
            for j in 0..n {
                sum += top - a[i * n + j];
            }
            out[i] = sum;
        }
    }
    let a = integers(3 * 1500, 1 << 20, 1);
    let want = |row: &[u32]| row.iter().max().unwrap() * 1500 - row.iter().sum::<u32>();
    for threads in [1, 31, 32, 33, 64, 100, 1024] {
        let mut out = [0; 3];
        spread(&a, &mut out, 1500, threads);
        assert!(out.into_iter().eq(a.chunks(1500).map(want)), "{threads}");
    }
}
