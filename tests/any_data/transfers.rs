//! What moves, as the log of another run of this program tells.

use std::process::Command;

use ndarray::Array2;
use omp::prelude::*;

use crate::support::{agrees, on_gpu};

/// The sizes of the uploads and of the downloads of `body`, from 1,000 bytes on.
fn moves(body: impl FnOnce()) -> [Vec<usize>; 2] {
    assert!(on_gpu(), "this test needs a GPU");
    if std::env::var_os("OMP_INFO").is_some() {
        body();
        std::process::exit(0);
    }
    let (mut child, test) =
        (Command::new(std::env::current_exe().unwrap()), std::thread::current());
    child.args(["--exact", test.name().unwrap(), "--nocapture", "--ignored"]).env("OMP_INFO", "1");
    let output = child.output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    [": upload ", ": download "].map(|verb| {
        let sizes =
            log.lines().filter_map(|line| line.split_once(verb)?.1.split(' ').next()?.parse().ok());
        sizes.filter(|&bytes| bytes >= 1000).collect()
    })
}

#[test]
#[ignore = "needs a GPU, or its code on the simulator"]
fn a_resident_value_moves_once_for_each_change() {
    #[target(reduction(+: sum))]
    fn sum(values: &[u8]) -> u32 {
        let mut sum = 0;
        for &x in values {
            sum += u32::from(x);
        }
        sum
    }
    let [uploads, downloads] = moves(|| {
        let mut model = Resident::new((vec![1; 1 << 20], vec![vec![2u8; 9]; 1000]));
        for round in 0..2 {
            for _ in 0..3 {
                let whole = &*model;
                agrees(2, |i| whole.0[i] + whole.1[i][0]);
                assert_eq!(sum(&model.0[..2000]), 2000 + round);
            }
            model.0[0] += 1;
        }
    });
    assert_eq!((uploads.len(), uploads[0], uploads[2], downloads), (4, 1 << 20, 1 << 20, vec![]));
}

#[test]
#[ignore = "needs a GPU, or its code on the simulator"]
fn a_resident_array_comes_back_when_the_host_looks() {
    #[target(collapse(2))]
    fn cool(heat: &mut Resident<Array2<f64>>) {
        let (rows, columns) = heat.dim();
        for k in 0..rows {
            for j in 0..columns {
                heat[[k, j]] *= 0.5;
            }
        }
    }
    let moved = moves(|| {
        let mut heat = Resident::new(Array2::ones((100, 100)));
        (0..10).for_each(|_| cool(&mut heat));
        assert_eq!((heat[[0, 0]], heat.sum()), (1.0 / 1024.0, 10_000.0 / 1024.0));
    });
    assert_eq!(moved, [[80_000], [80_000]]);
}

#[test]
#[ignore = "needs a GPU, or its code on the simulator"]
fn a_lack_of_memory_loses_nothing() {
    #[target(fallible)]
    fn exchange(rows: &mut [[Vec<u8>; 2]], huge: &Buffer<u8>) {
        for row in rows {
            row.swap(0, huge[0].into());
        }
    }
    assert!(on_gpu());
    let mut rows = vec![[vec![1], vec![2]]; 100];
    let error = exchange(&mut rows, &Buffer::filled(1 << 40, 1)).unwrap_err();
    assert!(matches!(error.kind(), omp::ErrorKind::OutOfMemory { .. }), "{error}");
    exchange(&mut rows, &Buffer::filled(1, 1)).unwrap();
    assert_eq!(rows, vec![[vec![2], vec![1]]; 100]);
}
