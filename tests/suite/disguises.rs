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

#[test]
fn a_macro_rebinds_a_value_whose_fields_are_read() {
    macro_rules! double {
        ($name:ident) => {
            let $name = ($name.0 * 2,);
        };
    }
    #[target]
    fn run(out: &mut [u32], scale: (u32,)) {
        for o in out {
            double!(scale);
            *o = scale.0;
        }
    }
    let mut got = [0; 2];
    run(&mut got, (3,));
    assert_eq!(got, [6; 2]);
}

#[test]
fn a_substituted_macro_or_attribute_changes_a_name() {
    macro_rules! shift {
        ($name:ident) => {
            let $name = $name + 4000;
        };
    }
    macro_rules! define {
        ($shift:path, $condition:meta) => {
            #[target]
            fn run(a: &[u32], b: &[u32], out: &mut [u32]) {
                for (o, i) in out.iter_mut().zip(0..10) {
                    $shift!(i);
                    *o = a[i];
                }
                for (o, i) in out.iter_mut().zip(0..10) {
                    *o += b[i];
                    #[$condition]
                    let b = [0; 0];
                    *o += b[i + 4000];
                }
            }
        };
    }
    define!(shift, cfg(false));
    let (a, b, mut got) = (integers(5000, 100, 5), integers(5000, 100, 6), [0; 10]);
    run(&a, &b, &mut got);
    assert_eq!(got, std::array::from_fn(|i| a[i + 4000] + b[i] + b[i + 4000]));
}

#[test]
fn continue_in_the_slice_of_an_inner_loop() {
    #[target]
    fn run(a: &[u32], out: &mut [u32]) {
        for i in 0..out.len() {
            let mut sum = 0;
            #[parallel(reduction(+: sum))]
            for x in a[if i == 1 { continue } else { i }..].iter() {
                sum += x;
            }
            out[i] = sum;
        }
    }
    let mut got = [9; 3];
    run(&[1, 2, 3], &mut got);
    assert_eq!(got, [6, 9, 3]);
}

#[test]
fn a_label_hides_that_of_the_kernel() {
    #[target]
    fn run(out: &mut [u32]) {
        'next: for o in out {
            if *o == 9 {
                continue 'next;
            }
            'next: for step in 0..4 {
                if step == 1 {
                    continue 'next;
                }
                *o += step;
            }
        }
    }
    let mut got = [0, 9];
    run(&mut got);
    assert_eq!(got, [5, 9]);
}

#[test]
fn the_length_of_what_a_critical_section_writes() {
    #[derive(Clone, Copy)]
    struct Stack([usize; 8], usize);
    impl Stack {
        fn len(&self) -> usize {
            self.1
        }
    }
    impl std::ops::Index<usize> for Stack {
        type Output = usize;

        fn index(&self, index: usize) -> &usize {
            &self.0[index]
        }
    }
    #[target]
    fn run(mut stack: Stack) -> ([usize; 4], usize) {
        let mut bins = [0; 4];
        for i in 0..8 {
            let bin = i % bins.len();
            #[critical]
            {
                bins[bin] += stack[stack.len()] + bins.len();
                stack.1 += 1;
            }
        }
        (bins, stack.len())
    }
    assert_eq!(run(Stack([1; 8], 0)), ([10; 4], 8));
}

#[test]
fn a_section_ends_where_an_earlier_kernel_says() {
    #[target(nowait, map(to: b[..count]))]
    fn run(a: &[usize], b: &[u32], out: &mut [u32]) {
        let mut count = 0;
        #[parallel(reduction(+: count))]
        for x in a {
            count += x;
        }
        for i in 0..3 {
            out[i] = b[i];
        }
    }
    let mut got = [0; 3];
    run(&[1, 2], &[4, 5, 6, 7], &mut got).wait();
    assert_eq!(got, [4, 5, 6]);
}

#[test]
fn a_macro_rebinds_the_counter_of_a_written_array() {
    macro_rules! halve {
        ($name:ident) => {
            let $name = $name / 2;
        };
    }
    #[target]
    fn run(a: &mut [u8], n: usize, way: u8) {
        for i in 0..n {
            if way == 0 {
                halve!(i);
                a[i] += 1;
            }
        }
        for i in 0..n {
            for e in 0..2 {
                if way == 1 {
                    halve!(i);
                    a[i * 2 + e] += 1;
                }
            }
        }
        for i in 0..n {
            for e in 0..2 {
                if way == 2 {
                    halve!(i);
                    a[e * n + i] += 1;
                }
            }
        }
        for i in 0..1 {
            #[parallel]
            for j in 0..n {
                halve!(j);
                a[i * n + j] += 1;
            }
        }
    }
    for way in 0..4 {
        assert_panics("outside this iteration's own part of `a`", || run(&mut [0; 8], 4, way));
    }
}

#[test]
fn a_stride_changes_each_time_it_is_read() {
    struct Shrinking(std::cell::Cell<usize>);
    impl std::ops::Deref for Shrinking {
        type Target = Pitch;

        fn deref(&self) -> &Pitch {
            if self.0.replace(1) == 0 { &Pitch { pitch: 2 } } else { &Pitch { pitch: 0 } }
        }
    }
    struct Pitch {
        pitch: usize,
    }
    #[target]
    fn run(a: &mut [u8], grid: &Shrinking) {
        for i in 0..4 {
            a[i * grid.pitch] += 1;
        }
    }
    assert_panics("two iterations would write", || run(&mut [0; 8], &Shrinking(0.into())));
}

#[test]
fn a_row_or_a_cast_reaches_the_next_iteration() {
    #[target]
    fn rows(a: &mut [u8], n: usize) {
        for i in 0..2 {
            a[i * n..][..n + 1].fill(1);
        }
    }
    #[target]
    fn truncated(a: &mut [u8]) {
        for i in 0..a.len() {
            a[usize::from(i as u8)] += 1;
        }
    }
    #[target]
    fn swapped(a: &mut [u8], gap: usize) {
        for i in 0..2 {
            a.swap(i * 2, i * 2 + gap);
        }
    }
    let outside = "outside this iteration's own part of `a`";
    assert_panics(outside, || rows(&mut [0; 9], 4));
    assert_panics(outside, || truncated(&mut [0; 300]));
    assert_panics(outside, || swapped(&mut [0; 9], 2));
}
