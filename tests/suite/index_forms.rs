//! Affine indices in many spellings and with random sizes. A loop that is free of races gives the
//! serial result, and any other fails.

#![expect(clippy::explicit_counter_loop, reason = "that is one of the forms")]

use std::collections::HashMap;

use omp::prelude::*;
use rand::Rng;

use crate::support::rng;

/// Sizes that the forms use as they please: three extents, three strides and a ghost width.
type Sizes = [usize; 7];

const LEN: usize = 4000;

fn at(j: usize, k: usize, width: usize) -> usize {
    k * width + j
}

#[derive(Clone, Copy)]
struct Layout {
    pitch: usize,
}

impl Layout {
    fn at(self, y: usize, x: usize) -> usize {
        y * self.pitch + x
    }
}

macro_rules! at {
    ($y:expr, $x:expr, $pitch:expr) => {
        $y * $pitch + $x
    };
}

/// An array that notes which iterations use each element.
#[derive(Default)]
struct Watched {
    values: Vec<u64>,
    uses: std::cell::RefCell<HashMap<usize, Vec<(usize, bool)>>>,
    iteration: usize,
}

impl Watched {
    fn note(&self, index: usize, writes: bool) {
        self.uses.borrow_mut().entry(index).or_default().push((self.iteration, writes));
    }

    fn has_race(&self) -> bool {
        let is_shared = |uses: &Vec<(usize, bool)>| {
            uses.iter().any(|(_, writes)| *writes) && uses.iter().any(|(by, _)| *by != uses[0].0)
        };
        self.uses.borrow().values().any(is_shared)
    }
}

impl std::ops::Index<usize> for Watched {
    type Output = u64;

    fn index(&self, index: usize) -> &u64 {
        self.note(index, false);
        &self.values[index]
    }
}

impl std::ops::IndexMut<usize> for Watched {
    fn index_mut(&mut self, index: usize) -> &mut u64 {
        self.note(index, true);
        &mut self.values[index]
    }
}

/// Compares a kernel with its serial twin on many sizes.
fn compare(
    kernel: fn(&mut [u64], Sizes) -> Result<(), omp::Error>,
    serial: fn(&mut Watched, Sizes),
) {
    let (mut rng, mut race_free) = (rng(7), 0);
    for _ in 0..150 {
        let sizes: Sizes = std::array::from_fn(|place| match place {
            0..3 => rng.random_range(0..6),
            6 => rng.random_range(0..3),
            _ if rng.random() => rng.random_range(0..8),
            _ => rng.random_range(8..60),
        });
        let mut got = Vec::from_iter(0..LEN as u64);
        let mut want = Watched { values: got.clone(), ..Watched::default() };
        serial(&mut want, sizes);
        match kernel(&mut got, sizes) {
            Ok(()) => {
                assert!(!want.has_race(), "a race goes unnoticed with {sizes:?}");
                assert!(got == want.values, "the result is wrong with {sizes:?}");
                race_free += 1;
            }
            Err(error) => assert!(want.has_race(), "a false alarm with {sizes:?}: {error}"),
        }
    }
    assert!(race_free > 20, "only {race_free} sizes are free of races");
}

/// A test for each form: its name, the statements before the loops, the parallel loops, the body.
macro_rules! forms {
    ($a:ident, $sizes:tt; $($name:ident { $($setup:tt)* } [$($loops:tt)*] $body:block)*) => {$(
        #[test]
        #[allow(unused_braces, unused_variables)]
        fn $name() {
            forms!(@kernel $a $sizes { $($setup)* } [$($loops)*] $body);
            fn serial($a: &mut Watched, $sizes: Sizes) {
                $($setup)*
                forms!(@serial $a [$($loops)*] $body);
            }
            compare(|a, sizes| kernel(a, sizes), serial);
        }
    )*};
    (@serial $a:ident [] $body:block) => {{
        $a.iteration += 1;
        $body
    }};
    (@serial $a:ident [$i:ident in $range:expr $(, $($rest:tt)*)?] $body:block) => {
        for $i in $range {
            forms!(@serial $a [$($($rest)*)?] $body);
        }
    };
    (@kernel $a:ident $sizes:tt { $($setup:tt)* } [$i:ident in $is:expr] $body:block) => {
        #[target(fallible)]
        fn kernel($a: &mut [u64], $sizes: Sizes) {
            $($setup)*
            for $i in $is { $body }
        }
    };
    (@kernel $a:ident $sizes:tt { $($setup:tt)* } [$i:ident in $is:expr, $j:ident in $js:expr] $body:block) => {
        #[target(fallible, collapse(2))]
        fn kernel($a: &mut [u64], $sizes: Sizes) {
            $($setup)*
            for $i in $is { for $j in $js { $body } }
        }
    };
    (@kernel $a:ident $sizes:tt { $($setup:tt)* } [$i:ident in $is:expr, $j:ident in $js:expr, $k:ident in $ks:expr] $body:block) => {
        #[target(fallible, collapse(3))]
        fn kernel($a: &mut [u64], $sizes: Sizes) {
            $($setup)*
            for $i in $is { for $j in $js { for $k in $ks { $body } } }
        }
    };
}

forms! {
    a, [l, m, n, p, q, r, g];

    strided {} [i in 0..l] { a[i * p + g] += 1; }
    two_strides {} [i in 0..l, j in 0..m] { a[i * p + j * q] += 1; }
    three_strides {} [i in 0..l, j in 0..m, k in 0..n] { a[i * p + j * q + k * r] += 1; }
    backwards {} [i in 0..l, j in (0..m).rev()] { a[1000 - i * p + j] += 1; }
    rows {} [y in 0..l] { for x in 0..m { a[y * p + x] += 1; } }
    rows_one_longer {} [y in 0..l] { for x in 0..=m { a[y * (p + 1) + x] += 1; } }
    rows_one_shorter {} [y in 0..l] { for x in 0..m { a[y * (p + 1 - 1) + x] += 1; } }
    rows_of_half {} [y in 0..l] { for x in 0..m { a[y * (p / 2 + 1) + x] += 1; } }
    padded_rows {} [y in g..l + g] { for x in g..m + g { a[y * (m + 2 * g) + x] += 1; } }
    rows_with_a_diagonal {} [y in 0..l] {
        for x in 0..m { a[y * p + x] = 0; }
        a[y * p + y] = 1;
    }
    running_sums_of_rows {} [y in 0..l] { for x in 1..m { a[y * p + x] += a[y * p + x - 1]; } }
    columns {} [x in 0..l] { for y in 0..m { a[y * p + x] += 1; } }
    padded_columns {} [x in 1..=l] { for y in 1..=m { a[y * (l + 2) + x] += 1; } }
    running_sums_of_columns {} [x in g..l + g] {
        for y in 1..m { a[y * (l + 2 * g) + x] += a[(y - 1) * (l + 2 * g) + x]; }
    }
    ghost_rows {} [x in 1..=l] {
        a[x] = a[l * (l + 2) + x];
        a[(l + 1) * (l + 2) + x] = a[(l + 2) + x];
    }
    ghost_columns {} [y in 1..=l] {
        a[y * (m + 2)] = a[y * (m + 2) + m];
        a[y * (m + 2) + m + 1] = a[y * (m + 2) + 1];
    }
    pencils_along_x {} [z in 1..=l, y in 1..=m] {
        for x in 1..=n { a[(z * (m + 2) + y) * (n + 2) + x] += 1; }
    }
    pencils_along_y {} [z in 1..=l, x in 1..=n] {
        for y in 1..=m { a[(z * (m + 2) + y) * (n + 2) + x] += 1; }
    }
    pencils_along_z {} [y in 1..=m, x in 1..=n] {
        for z in 1..=l { a[(z * (m + 2) + y) * (n + 2) + x] += 1; }
    }
    planes_across_y {} [y in 0..m] {
        for z in 0..l { for x in 0..n { a[(z * (m + g) + y) * (n + g) + x] += 1; } }
    }
    any_pencils {} [i in 0..l, j in 0..m] { for k in 0..n { a[i * p + j * q + k * r] += 1; } }
    any_planes {} [i in 0..l] { for j in 0..m { for k in 0..n { a[i * p + j * q + k * r] += 1; } } }
    triangle {} [y in 0..l] { for x in 0..=y { a[y * p + x] += 1; } }
    shifted_copy {} [i in 0..l] { a[i + p] = a[i + q] + 1; }
    odd_from_even {} [i in 0..l] { a[i * p + 1] = a[i * p] + a[i * p + 2]; }
    tuple_let {} [k in 0..l, j in 0..m] {
        let (here, up) = (k * p + j, 2000 + (k + 1) * p + j);
        a[here] = a[up];
    }
    helper {} [k in 0..l, j in 0..m] { a[at(j, k, p)] += 1; }
    helper_for_rows {} [k in 0..l] { for j in 0..m { a[at(j, k, p)] += 1; } }
    helper_for_columns {} [j in 0..l] { for k in 0..m { a[at(j, k, p)] += 1; } }
    method { let layout = Layout { pitch: p }; } [y in 0..l, x in 0..m] { a[layout.at(y, x)] += 1; }
    closure { let at = |y: usize, x: usize| y * p + x; } [y in 0..l, x in 0..m] { a[at(y, x)] += 1; }
    closure_inside {} [y in 0..l] {
        let at = |x: usize| y * p + x;
        for x in 0..m { a[at(x)] += 1; }
    }
    by_macro {} [y in 0..l, x in 0..m] { a[at!(y, x, p)] += 1; }
    quotient_and_remainder {} [i in 0..l * m] { a[i / m * p + i % m] += 1; }
    running_index {} [y in 0..l] {
        let mut index = y * p;
        for _ in 0..m {
            a[index] += 1;
            index += 1;
        }
    }
}

#[test]
fn a_helper_that_is_not_affine_cannot_race() {
    #[target(fallible)]
    fn scatter(a: &mut [u32], n: usize, index: usize) {
        for i in 0..n {
            a[swapped(i, index)] += 1;
        }
    }
    /// The identity, but that 40 goes to `index` and back.
    fn swapped(i: usize, index: usize) -> usize {
        if i == 40 { index } else { i }
    }
    let mut a = [0; 100];
    scatter(&mut a, 100, 40).unwrap();
    assert_eq!(a, [1; 100]);
    assert!(scatter(&mut a, 100, 41).unwrap_err().to_string().contains("own part of `a`"));
}

#[test]
fn an_inner_loop_takes_a_helper() {
    #[target]
    fn fill(a: &mut [usize], rows: usize, n: usize) {
        #[teams]
        for y in 0..rows {
            #[parallel]
            for x in 0..n {
                a[at(x, y, n)] = y + x;
            }
        }
    }
    let mut a = vec![0; 5 * 300];
    fill(&mut a, 5, 300);
    assert_eq!(a, Vec::from_iter((0..1500).map(|i| i / 300 + i % 300)));
}

#[test]
fn an_array_inside_an_element_that_does_not_vary() {
    struct Tile {
        density: Buffer<f64>,
        weight: f64,
    }
    struct Chunk {
        tiles: Vec<Tile>,
    }
    impl Chunk {
        #[target]
        fn fill(&mut self, t: usize, n: usize) {
            for i in 0..n {
                self.tiles[t].density[i] = self.tiles[t].weight;
            }
        }

        #[target]
        fn copy(&mut self, from: usize, to: usize, n: usize) {
            for i in 0..n {
                self.tiles[to].density[i] += self.tiles[from].density[i];
            }
        }
    }
    let tile = |weight| Tile { density: Buffer::filled(3, 1.0), weight };
    let mut chunk = Chunk { tiles: vec![tile(2.0), tile(5.0)] };
    chunk.fill(1, 2);
    chunk.copy(1, 0, 3);
    assert_eq!(chunk.tiles[1].density.read(), [5.0, 5.0, 1.0]);
    assert_eq!(chunk.tiles[0].density.read(), [6.0, 6.0, 2.0]);
}
