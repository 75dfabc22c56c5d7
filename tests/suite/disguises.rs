//! Programs that do something other than they seem to. Each gives the serial loop's answer, also on
//! a device whose memory holds only what the macro asks to have uploaded.

use omp::prelude::*;

use crate::support::{assert_panics, integers};

#[test]
fn a_macro_reads_what_the_loop_seems_to_overwrite() {
    #[target]
    fn run(a: &mut [u32]) {
        for i in 0..a.len() {
            macro_rules! earlier {
                () => {
                    a[i]
                };
            }
            a[i] = earlier!() + 1;
        }
    }
    let start = integers(5000, 100, 1);
    let mut got = start.clone();
    run(&mut got);
    assert!(got.into_iter().eq(start.into_iter().map(|x| x + 1)));
}

#[test]
fn a_macro_in_a_pattern_rebinds_the_counter() {
    macro_rules! named {
        ($name:ident) => {
            $name
        };
    }
    #[target]
    fn run(a: &[u32], out: &mut [u32]) {
        for (i, o) in out.iter_mut().enumerate() {
            let named!(i) = i + 4000;
            *o = a[i];
        }
    }
    let (a, mut got) = (integers(5000, 100, 2), [0; 10]);
    run(&a, &mut got);
    assert_eq!(got, a[4000..4010]);
}

#[test]
fn cfg_removes_what_the_loop_seems_to_do() {
    #[target]
    fn run(a: &[u32], b: &mut [u32], c: &mut [u32], out: &mut [u32]) {
        for i in 0..out.len() {
            out[i] = a[i];
            #[cfg(false)]
            let a = [0; 0];
            out[i] += a[i + 4000];
        }
        for i in 0..out.len() {
            b[i] = 1;
            #[cfg(false)]
            [c[i]] = [1];
            std::hint::black_box(c.len());
        }
        #[parallel(collapse(2))]
        for i in 0..2 {
            #[cfg(false)]
            for j in 0..2 {
                b[i * 2 + j] = 2;
            }
        }
    }
    let (a, mut b, mut c, mut out) = (integers(5000, 100, 3), [0; 10], [7; 10], [0; 10]);
    run(&a, &mut b, &mut c, &mut out);
    assert_eq!((b, c, out), ([1; 10], [7; 10], std::array::from_fn(|i| a[i] + a[i + 4000])));
}

#[test]
fn continue_in_the_range_of_an_inner_loop() {
    #[target]
    fn run(a: &mut [usize]) {
        for i in 0..a.len() {
            let mut sum = 0;
            #[parallel(reduction(+: sum))]
            for j in 0..if i % 2 == 0 { i } else { continue } {
                sum += j;
            }
            a[i] = sum;
        }
    }
    let mut got = [9; 5];
    run(&mut got);
    assert_eq!(got, [0, 9, 1, 9, 6]);
}

#[test]
fn a_macro_points_an_item_at_the_stack() {
    macro_rules! replace {
        ($name:ident, $value:expr) => {
            let local = $value;
            let $name = &local;
        };
    }
    #[target]
    fn run(rows: &mut [usize], out: &mut [usize]) {
        for (i, row) in rows.chunks_mut(64).enumerate() {
            row[0] = i;
            replace!(row, [i; 64]);
            let mut sum = 0;
            #[parallel(reduction(+: sum))]
            for j in 0..64 {
                sum += row[j];
            }
            out[i] = sum;
        }
    }
    let mut got = [0; 100];
    run(&mut [0; 6400], &mut got);
    assert_eq!(got, std::array::from_fn(|i| i * 64));
}

#[test]
fn an_inner_loop_reads_a_lastprivate_field() {
    #[derive(Clone, Copy)]
    struct State {
        scale: usize,
    }
    #[target(lastprivate(state.scale, last))]
    fn run(out: &mut [usize], mut state: State, last: &mut usize) -> usize {
        for i in 0..out.len() {
            (state.scale, *last) = (i, 1);
            let mut sum = 0;
            #[parallel(reduction(+: sum))]
            for j in 0..4 {
                sum += j * state.scale + *last;
            }
            out[i] = sum;
        }
        state.scale
    }
    let (mut got, mut last) = ([0; 3], 0);
    assert_eq!((run(&mut got, State { scale: 100 }, &mut last), got, last), (2, [4, 10, 16], 1));
}

#[test]
fn a_macro_reads_the_result_of_an_earlier_kernel() {
    #[target(nowait)]
    fn run(a: &[u32], out: &mut [u32]) {
        let mut sum = 0;
        macro_rules! total {
            () => {
                sum
            };
        }
        #[parallel(reduction(+: sum))]
        for x in a {
            sum += x;
        }
        for o in out {
            *o = total!();
        }
    }
    let mut got = [0; 2];
    run(&[1, 2, 3], &mut got).wait();
    assert_eq!(got, [6; 2]);
}

#[test]
fn a_header_is_evaluated_from_left_to_right() {
    #[target]
    fn run(a: &mut [u8], mut next: impl FnMut() -> usize) {
        for i in (next()..a.len()).step_by(next()) {
            a[i] = 1;
        }
    }
    let (mut got, mut numbers) = ([0; 6], 1..);
    run(&mut got, || numbers.next().unwrap());
    assert_eq!(got, [0, 1, 0, 1, 0, 1]);
}

#[test]
#[allow(non_snake_case)]
fn a_capital_in_a_pattern_hides_a_variable() {
    #[target]
    fn run(a: &[u32], out: &mut [u32], N: usize) {
        for i in 0..N {
            if let Some(N) = N.checked_mul(400) {
                out[i] = a[i + N];
            }
        }
    }
    let (a, mut got) = (integers(5000, 100, 4), [0; 10]);
    run(&a, &mut got, 10);
    assert_eq!(got, a[4000..4010]);
}

#[test]
fn methods_that_read_a_mutable_array_take_any_index() {
    use glam::IVec2;
    #[target]
    fn run(numbers: &mut [i32], vectors: &mut [IVec2], out: &mut [i32], stride: usize) {
        for i in 0..out.len() {
            out[i] = numbers[i * stride].abs();
            for k in 0..3 {
                out[i] += vectors[i * 2 + k].element_sum();
            }
        }
    }
    let mut got = [0; 2];
    run(&mut [-100], &mut [1, 2, 3, 4, 5].map(IVec2::splat), &mut got, 0);
    assert_eq!(got, [112, 124]);
}

#[test]
fn a_macro_writes_another_iterations_element() {
    macro_rules! clear_first {
        ($array:ident) => {
            $array[0] = 0
        };
    }
    #[target]
    fn run(a: &mut [u8]) {
        for i in 0..a.len() {
            a[i] = 1;
            clear_first!(a);
        }
    }
    assert_panics("outside this iteration's own part of `a`", || run(&mut [0; 4]));
}

#[test]
fn functions_that_a_macro_writes() {
    macro_rules! fill {
        ($name:ident, |$i:ident| $value:expr) => {
            #[target]
            fn $name(out: &mut [usize]) {
                for ($i, o) in out.iter_mut().enumerate() {
                    *o = $value;
                }
            }
        };
    }
    macro_rules! both {
        ($out:ident, $($value:expr),*) => {$({
            fill!(run, |i| i * $value);
            let mut got = [0; 3];
            run(&mut got);
            $out.push(got);
        })*};
    }
    let mut results = Vec::from([[0; 3]]);
    both!(results, 2, 1 + 2);
    assert_eq!(results[1..], [[0, 2, 4], [0, 3, 6]]);
}
