//! Values that a kernel cannot take, and a caller's argument that is no array.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::rc::Rc;

use omp::target;

#[target]
fn captures_an_rc(a: &mut [u32], name: Rc<str>) {
    for i in 0..a.len() {
        a[i] = name.len() as u32;
    }
}

#[target]
fn captures_a_cell(a: &[u32], sum: &Cell<u32>) {
    for i in 0..a.len() {
        sum.set(sum.get() + a[i]);
    }
}

#[target]
fn elements_in_an_rc(a: &mut [u32], rows: &[Rc<[u32]>]) {
    for i in 0..a.len() {
        a[i] = rows[i][0];
    }
}

#[target]
fn writes_a_deque(a: &mut VecDeque<u32>) {
    for i in 0..4 {
        a[i] = 1;
    }
}

#[target]
fn runs_over_a_deque(a: &VecDeque<u32>) {
    for x in a.iter() {
        assert!(*x > 0);
    }
}

#[target]
fn runs_without_an_end(a: &mut [u32]) {
    for i in 0.. {
        a[i] = 1;
    }
}

#[target]
fn owns_the_rest(a: &mut [u32], n: usize) {
    for i in 0..n {
        a[i * n..].fill(1);
    }
}

#[target]
fn atomic_flag(a: &[u32], seen: &mut bool) {
    for i in 0..a.len() {
        #[atomic]
        *seen = a[i] > 0;
    }
}

#[target(reduction(+: a))]
fn reduces_pairs(a: &mut [(u32, u32)]) {
    for i in 0..a.len() {
        a[i % 2] += (1, 1);
    }
}

#[target]
fn fill(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

fn passes_a_deque(a: &mut VecDeque<u32>) {
    fill(a);
}

/// Its `len` and its indices are not those of the slice that it dereferences to.
struct Rows<const INDEXED: bool>(Vec<u32>);

impl<const INDEXED: bool> Deref for Rows<INDEXED> {
    type Target = [u32];
    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl<const INDEXED: bool> DerefMut for Rows<INDEXED> {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }
}

impl Rows<false> {
    fn len(&self) -> usize {
        self.0.len() / 2
    }
}

impl Index<(usize, usize)> for Rows<true> {
    type Output = u32;
    fn index(&self, (i, j): (usize, usize)) -> &u32 {
        &self.0[i + j]
    }
}

impl IndexMut<(usize, usize)> for Rows<true> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut u32 {
        &mut self.0[i + j]
    }
}

#[target]
fn writes_wrappers_with_methods_of_their_own(a: &mut Rows<false>, b: &mut Rows<true>) {
    for i in 0..4 {
        a[i] = a.len() as u32;
        b[(i, 0)] = 1;
    }
}

fn main() {}
