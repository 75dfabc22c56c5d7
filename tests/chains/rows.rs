//! Tasks with loops and chains inside, which a team may share.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::agree;
use crate::support::integers;

macro_rules! rows {
    ($($name:ident |$y:ident, $row:ident, $input:ident, $width:ident| $body:block)*) => {$(
        #[test]
        #[allow(unused_variables, clippy::needless_range_loop)]
        fn $name() {
            for (width, height) in [(3, 40), (66, 7), (300, 3), (33, 300)] {
                agree!(($input: &[u32] = &integers(width * height, 100, 1), $width: usize = width) -> Vec<u32> {
                    let mut out = $input.to_vec();
                    out.par_chunks_mut($width).enumerate().for_each(|($y, $row)| $body);
                    out
                });
            }
        }
    )*};
}

rows! {
    over_the_elements |y, row, input, width| {
        let first = row[0];
        for (x, (cell, other)) in row.iter_mut().zip(&input[y..]).enumerate().skip(1) {
            if x % 5 == 0 {
                continue;
            }
            *cell += first * other + x as u32;
        }
    }
    by_index |y, row, input, width| {
        for x in 0..width / 3 {
            for channel in 0..3 {
                row[3 * x + channel] += input[y * width + x] * channel as u32;
            }
        }
        row[0] += row[2];
    }
    each_element_needs_the_one_before |y, row, input, width| {
        for x in 1..width {
            row[x] += row[x - 1];
        }
    }
    parts_that_overlap |y, row, input, width| {
        for x in 0..(width - 1) / 2 {
            row[2 * x] = x as u32;
            row[2 * x + 2] += 1;
        }
    }
    a_variable_carries_over |y, row, input, width| {
        let mut sum = 0;
        row.iter_mut().for_each(|cell| {
            sum += *cell;
            *cell = sum;
        });
    }
    scratch_on_the_stack |y, row, input, width| {
        let mut scratch = [0; 40];
        for (x, cell) in scratch.iter_mut().enumerate() {
            *cell = (x * y) as u32;
        }
        for (x, cell) in row.iter_mut().enumerate() {
            *cell += scratch[x * 7 % 40];
        }
    }
    nested_chains |y, row, input, width| {
        let total: u32 = row.par_iter().sum();
        let top = row.par_iter().enumerate().max_by_key(|it| it.1).unwrap().0;
        row.par_iter_mut().for_each(|cell| *cell = *cell * 1000 / (total + 1) + top as u32);
    }
    an_atomic_of_the_task |y, row, input, width| {
        let count = AtomicU32::new(0);
        row.par_iter().for_each(|cell| _ = count.fetch_add(cell % 2, Relaxed));
        row[0] = count.into_inner();
    }
    a_nested_sort |y, row, input, width| { row.par_sort_unstable(); }
}

#[test]
fn teams_give_results_in_order() {
    for (width, height) in [(70, 9), (40, 700)] {
        agree!((all: &[u32] = &integers(width * height, 100, 2), width: usize = width) -> (Vec<u32>, Option<u32>) {
            let sums = all.par_chunks(width).map(|row| row.par_iter().sum()).collect();
            (sums, all.par_chunks(width).map(|row| row.par_iter().sum()).reduce_with(|_, later| later))
        });
    }
}
