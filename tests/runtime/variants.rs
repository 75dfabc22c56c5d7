//! Which variant of a kernel a launch gets, and over how many iterations, as the log tells.

use omp::prelude::*;

use crate::child::*;

#[target(fallible)]
fn shifted(a: &[u8], b: &mut [u8], by: usize) {
    for i in 0..b.len() {
        b[i] = a[i + by];
    }
}

#[target]
fn number(a: &mut [usize], n: usize) {
    for y in 0..n {
        for x in 0..n {
            a[y * n + x] = y;
        }
    }
}

fn launches(body: impl FnOnce()) -> Vec<String> {
    let log = passes(&[&with_device()[..], &[("OMP_INFO", "1")]].concat(), body);
    log.lines().filter(|line| line.contains(": launch ")).map(Into::into).collect()
}

#[test]
#[ignore = "needs a GPU"]
fn a_launch_gets_the_fastest_variant_that_is_right() {
    let log = launches(|| {
        let a = Buffer::filled(1 << 22, 1);
        assert!(shifted(&a, &mut Buffer::zeroed(1 << 22), 0).is_ok());
        assert!(shifted(&a, &mut Buffer::zeroed(100), 1).is_ok());
        assert!(shifted(&a, &mut Buffer::zeroed(1 << 22), 1).is_err());
    });
    let remarks = log.iter().map(|line| line.rsplit(", ").next().unwrap());
    assert_eq!(Vec::from_iter(remarks), ["in tiles", "proved", "checked"], "{log:?}");
}

#[test]
#[ignore = "needs a GPU"]
fn adjacent_loops_are_one_launch_if_their_ranges_are_equal() {
    #[target]
    fn chain(a: &[f32], b: &mut [f32], c: &mut [f32]) {
        for i in 0..a.len() {
            b[i] = 2.0 * a[i];
        }
        for j in 0..c.len() {
            c[j] = b[j] + a[j];
        }
    }
    let log = passes(&[("OMP_INFO", "1")], || {
        chain(&[1.0; 100], &mut [0.0; 100], &mut [0.0; 100]);
        chain(&Buffer::zeroed(70), &mut Buffer::zeroed(70), &mut Buffer::zeroed(60));
    });
    let counts =
        ["launch 100 ", "launch 70 ", "launch 60 ", "upload"].map(|it| log.matches(it).count());
    // With debug assertions any kernel may panic, since it checks its pointers.
    let fused = usize::from(!cfg!(debug_assertions));
    assert_eq!(counts, [2 - fused, 1, 1, 1], "{log}");
    assert_eq!(log.matches("launch adjacent loop 1 too").count(), fused, "{log}");
}

#[test]
fn a_perfect_nest_is_collapsed_unasked() {
    let log = launches(|| number(&mut Buffer::zeroed(70 * 70), 70));
    assert!(log.len() == 1 && log[0].contains(" 4900 "), "{log:?}");
}
