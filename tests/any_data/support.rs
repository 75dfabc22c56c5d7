//! What the tests share.

use std::fmt::Debug;

use omp::prelude::*;

/// Checks that `each` gives the same in a kernel as in a plain loop, for `0..count`.
#[track_caller]
pub fn agrees<T>(count: usize, each: impl Fn(usize) -> T + Sync)
where
    T: Clone + Default + PartialEq + Debug + Send,
{
    #[target]
    fn run<T: Send>(out: &mut [T], each: &(impl Fn(usize) -> T + Sync)) {
        for (i, out) in out.iter_mut().enumerate() {
            *out = each(i);
        }
    }
    let mut found = vec![T::default(); count];
    run(&mut found, &each);
    assert_eq!(found, Vec::from_iter((0..count).map(each)));
}

pub fn on_gpu() -> bool {
    omp::default_device().is_gpu()
}

/// A number that depends on each of `bytes` and on its place.
pub fn digest(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(7, |sum: u64, byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
}
