//! Spellings that work on slices and variables, and so have to work on a kernel's views of them.

#![forbid(unsafe_code)]

use glam::Vec3;
use omp::prelude::*;

use crate::everyday::{compare, twins};
use crate::support::{floats, integers};

#[test]
fn an_element_is_updated_from_itself() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Body {
        position: Vec3,
        velocity: Vec3,
    }
    impl Body {
        fn push(&mut self, by: Vec3, dt: f32) {
            self.velocity += by * dt;
        }
    }
    twins! {
        #[target]
        fn(bodies: &mut [Body], dt: f32) {
            for i in 0..bodies.len() {
                bodies[i].position += bodies[i].velocity.abs() * dt;
                bodies[i].push(-bodies[i].position, dt);
                bodies[i].velocity *= bodies[i].position.dot(bodies[i].velocity);
            }
        }
    }
    let body = |x: f64| Body { position: Vec3::splat(x as f32), velocity: Vec3::NEG_X };
    compare!(bodies = Vec::from_iter(floats(40, 1).into_iter().map(body)), (&mut bodies, 0.5));
}

#[test]
fn a_name_for_a_mutable_slice() {
    twins! {
        #[target]
        fn(a: &mut [u32]) {
            let (left, right) = a.split_at_mut(8);
            for (l, r) in left.iter().zip(right) {
                *r += l;
            }
        }
    }
    compare!(a = integers(20, 99, 2), (&mut a));
}

#[test]
fn continue_in_the_header_of_a_serial_loop() {
    twins! {
        #[target]
        fn(a: &[u32], out: &mut [u32]) {
            for i in 0..out.len() {
                let mut sum = 0;
                for k in 0..match a[i].checked_sub(50) { Some(count) => count, None => continue } {
                    sum += k;
                }
                out[i] = sum;
            }
        }
    }
    compare!(out = [7; 20], (&integers(20, 99, 3), &mut out));
}

#[test]
fn host_code_sees_a_slice() {
    twins! {
        #[target(reduction(+: sum))]
        fn(a: &[u32], out: &mut [u32]) -> (u32, String) {
            let (mut copy, mut sum) = (a.to_owned(), 0);
            let pair: [u32; 2] = a.try_into().unwrap();
            for i in 0..2 {
                copy[i] += pair[1 - i];
                sum += copy[i];
            }
            let written: &mut [u32; 2] = out.try_into().unwrap();
            written.copy_from_slice(&copy);
            (sum, format!("[{}]", {
                let mut text = String::new();
                for x in &copy {
                    text += &x.to_string();
                }
                text
            }))
        }
    }
    compare!(out = [0; 2], (&[1, 2], &mut out));
}

#[test]
fn flags_in_an_array_and_swaps_in_a_relaxed_one() {
    twins! {
        #[target(reduction(||: seen), relaxed(a))]
        fn(keys: &[u32], seen: &mut [bool], a: &mut [u32]) {
            for i in 0..a.len() / 2 {
                seen[keys[i] as usize] = true;
                a.swap(i, a.len() - 1 - i);
            }
        }
    }
    let keys = integers(50, 99, 4);
    compare!(s = (vec![false; 99], integers(100, 99, 5)), (&keys, &mut s.0, &mut s.1));
}

#[test]
fn an_inner_loop_counts_down() {
    #[target]
    fn run(rows: usize, mut left: u64) -> u64 {
        #[teams(reduction(+: left))]
        for _ in 0..rows {
            let mut room = 200_u8;
            #[parallel(reduction(+: room))]
            for _ in 0..100 {
                room -= 1;
                left -= 2;
            }
            left += u64::from(room);
        }
        left
    }
    assert_eq!([run(70, 7200), run(3, u64::MAX), run(0, 5)], [200, u64::MAX - 300, 5]);
}

#[test]
fn a_task_that_may_give_nothing() {
    #[target(nowait, reduction(+: sum))]
    fn sum(a: &[u32], skip: usize) -> Option<u32> {
        let (n, mut sum) = (a.len().checked_sub(skip)?, 0);
        for i in 0..n {
            sum += a[i];
        }
        Some(sum)
    }
    assert_eq!([1, 4].map(|skip| sum(&[1, 2, 3], skip).wait()), [Some(3), None]);
}

#[test]
fn integers_rotate_as_values_and_slices_in_place() {
    twins! {
        #[target]
        fn(a: &[u32], rows: &mut [u32], pairs: &mut [[u32; 2]], seed: u32) {
            for i in 0..pairs.len() {
                rows[i * 4] = a[i].rotate_left(5) ^ a[0].rotate_right(1) ^ seed.rotate_left(2);
                if a[i] > 50 {
                    rows[i * 4..(i + 1) * 4].rotate_left(1)
                } else {
                    pairs[i].reverse()
                }
            }
        }
    }
    let a = integers(10, 99, 6);
    compare!(s = (integers(40, 99, 7), [[1, 2]; 10]), (&a, &mut s.0, &mut s.1, 77));
}

#[test]
fn a_critical_section_gives_a_value() {
    #[target]
    fn run(tickets: &mut [usize]) {
        let mut next = 0;
        for ticket in tickets {
            *ticket = #[critical]
            {
                next += 1;
                next
            };
        }
    }
    let mut got = [0; 100];
    run(&mut got);
    got.sort_unstable();
    assert_eq!(got, std::array::from_fn(|i| i + 1));
}

#[test]
fn the_body_iterates_over_borrowed_captures() {
    struct Filter {
        taps: Vec<u32>,
        more: Box<[u32]>,
    }
    macro_rules! define {
        ($name:ident $(, #[$attribute:meta], #[$inner:meta])?) => {
            $(#[$attribute])?
            fn $name(filter: &Filter, rows: &mut [[u32; 3]]) {
                let (weights, fixed) = (Vec::from([2, 3, 5]), [7, 8, 9]);
                let vector = nalgebra::Vector3::new(1, 2, 3);
                for row in rows {
                    for weight in &weights {
                        row[0] += weight;
                    }
                    for (cell, tap) in row.iter_mut().zip(&filter.taps) {
                        *cell *= tap;
                    }
                    row[1] += std::iter::zip(&weights, &fixed).map(|(a, b)| a * b).sum::<u32>();
                    row[2] += weights.iter().chain(&filter.more).chain(&vector).sum::<u32>();
                    $(#[$inner])?
                    for cell in row.iter_mut() {
                        for tap in &filter.taps {
                            *cell += tap;
                        }
                    }
                }
            }
        };
    }
    define!(serial);
    define!(offloaded, #[target], #[parallel]);
    let filter = Filter { taps: vec![4, 5, 6], more: [10, 20].into() };
    let mut want = Vec::from_iter((0..100).map(|i| [i, 2 * i, 3 * i]));
    let mut got = want.clone();
    serial(&filter, &mut want);
    offloaded(&filter, &mut got);
    assert_eq!(got, want);
}
