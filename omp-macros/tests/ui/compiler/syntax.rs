//! A syntax error in a body, which leaves the function callable with a `Buffer`.

use omp::prelude::*;

#[target]
fn unfinished(a: &mut [u32]) {
    #[parallel(num_threads(32))]
    for i in 0..a.len() {
        a[i] = 1 +;
    }
}

fn main() {
    unfinished(&mut Buffer::zeroed(4));
}
