//! `#[teams]`, and `#[parallel]` inside a kernel.

use omp::prelude::*;

use crate::support::{assert_panics, floats, integers};

#[test]
fn sparse_products() {
    #[target]
    fn spmv(start: &[u32], col: &[u32], val: &[f64], x: &[f64], y: &mut [f64], threads: usize) {
        #[teams(num_threads(32))]
        for r in 0..y.len() {
            let mut sum = 0.0;
            #[parallel(reduction(+: sum))]
            for j in start[r] as usize..start[r + 1] as usize {
                sum += val[j] * x[col[j] as usize];
            }
            y[r] = sum;
        }
        #[teams(num_threads(threads))]
        for (r, y) in y.iter_mut().enumerate() {
            let (row, mut sum) = (start[r] as usize..start[r + 1] as usize, 0.0);
            #[parallel(reduction(+: sum))]
            for (v, &c) in val[row.clone()].iter().zip(&col[row]) {
                sum += v * x[c as usize];
            }
            *y += sum;
        }
        for r in 0..y.len() {
            if r % 3 != 1 {
                let mut sum = 0.0;
                #[parallel(reduction(+: sum))]
                for j in start[r] as usize..start[r + 1] as usize {
                    sum += val[j] * x[col[j] as usize];
                }
                y[r] += sum;
            }
        }
    }
    for (rows, threads) in [(1, 1), (45, 31), (45, 33), (9, 1024), (5000, 64)] {
        let mut start = vec![0];
        integers(rows, 90, 1).iter().for_each(|len| start.push(start[start.len() - 1] + len));
        let entries = start[rows] as usize;
        let (col, val, x) = (integers(entries, 50, 2), floats(entries, 3), floats(50, 4));
        let mut got = vec![0.0; rows];
        spmv(&start, &col, &val, &x, &mut got, threads);
        let row = |r: usize| {
            (start[r] as usize..start[r + 1] as usize)
                .map(|j| val[j] * x[col[j] as usize])
                .sum::<f64>()
        };
        assert_eq!(
            got,
            Vec::from_iter((0..rows).map(|r| row(r) * if r % 3 == 1 { 2.0 } else { 3.0 }))
        );
    }
}

#[test]
fn levels() {
    #[target]
    fn run(plain: &mut [usize], teams: &mut [usize]) {
        for i in 0..2 {
            plain[i * 4] = omp::level();
            #[parallel]
            for j in 1..2 {
                plain[i * 4 + j] = omp::level();
            }
            let mut deepest = 0;
            #[parallel(reduction(max: deepest))]
            for _ in 0..40 {
                #[parallel]
                for _ in 0..3 {
                    deepest = deepest.max(omp::level());
                }
            }
            (plain[i * 4 + 2], plain[i * 4 + 3]) = (deepest, omp::level());
        }
        #[teams]
        for row in teams.chunks_mut(3) {
            row[0] = omp::level();
            let (mut first, mut second) = (9, 0);
            #[parallel(lastprivate(first), reduction(max: second))]
            for _ in 0..70 {
                first = omp::level();
                #[parallel]
                for _ in 0..5 {
                    second = second.max(omp::level());
                }
            }
            (row[1], row[2]) = (first, second);
        }
    }
    let (mut plain, mut teams) = ([9; 8], [9; 6]);
    run(&mut plain, &mut teams);
    assert_eq!((omp::level(), plain, teams), (0, [1, 2, 3, 1, 1, 2, 3, 1], [0, 1, 2, 0, 1, 2]));
}

#[test]
fn the_serial_part_takes_effect_once() {
    #[inline(never)]
    fn ticket(counter: &Atomic<u32>) -> u32 {
        counter.fetch_add(1)
    }
    #[target]
    fn run(tickets: &mut [u32], copies: &mut [u32], threads: usize) -> (u32, u32, u32) {
        let (mut counter, mut guarded, mut total) = (0, 0, 0);
        #[teams(num_threads(threads), reduction(+: total))]
        for t in 0..tickets.len() {
            let mine = ticket(atomic!(counter));
            tickets[t] += mine;
            total += 1;
            #[critical]
            guarded += 1;
            #[parallel]
            for j in 0..50 {
                copies[t * 50 + j] = mine + tickets[t];
                total += 1;
            }
        }
        (counter, guarded, total)
    }
    for threads in [1, 32, 48, 256] {
        let (mut tickets, mut copies) = ([0; 20], [0; 1000]);
        assert_eq!(run(&mut tickets, &mut copies, threads), (20, 20, 1020));
        assert_eq!(copies, std::array::from_fn(|i| 2 * tickets[i / 50]));
        tickets.sort_unstable();
        assert_eq!(tickets, std::array::from_fn(|i| i as u32));
    }
}

#[test]
fn transposes_through_team_memory() {
    const T: usize = 16;
    #[target]
    fn transpose(a: &[f64], b: &mut [f64], n: usize) {
        #[teams(collapse(2))]
        for by in 0..n.div_ceil(T) {
            for bx in 0..n.div_ceil(T) {
                #[shared]
                let mut tile = [[0.0; T]; T];
                #[parallel(collapse(2))]
                for y in 0..T {
                    for x in 0..T {
                        if bx * T + y < n && by * T + x < n {
                            tile[y][x] = a[(bx * T + y) * n + by * T + x];
                        }
                    }
                }
                #[parallel(collapse(2))]
                for y in 0..T.min(n - by * T) {
                    for x in 0..T.min(n - bx * T) {
                        b[(by * T + y) * n + bx * T + x] = tile[x][y];
                    }
                }
            }
        }
    }
    for n in [1, 16, 32, 64, 50] {
        let (a, mut b) = (floats(n * n, 5), vec![0.0; n * n]);
        transpose(&a, &mut b, n);
        assert_eq!(b, Vec::from_iter((0..n * n).map(|i| a[i % n * n + i / n])), "{n}");
    }
}

#[test]
fn atomics_and_reductions_on_team_memory() {
    #[target]
    fn run(keys: &[u32], out: &mut [[u32; 8]], wanted: bool) {
        #[teams(num_threads(96))]
        for (part, out) in keys.chunks(100).zip(out) {
            #[shared]
            let mut counts = [0u32; 8];
            #[shared]
            let mut sums = [0u32; 8];
            #[shared]
            let mut odd = 0u32;
            if wanted {
                odd += 1000;
            }
            #[parallel(reduction(+: sums))]
            for &key in part {
                #[atomic]
                counts[key as usize] += 1;
                sums[key as usize] += key;
                #[atomic]
                odd += key % 2;
            }
            if wanted {
                counts[0] += odd;
            }
            #[parallel]
            for (k, cell) in out.iter_mut().enumerate() {
                *cell = counts[k] + sums[k];
            }
        }
    }
    let (keys, mut got) = (integers(250, 8, 6), [[0; 8]; 3]);
    run(&keys, &mut got, true);
    for (part, got) in keys.chunks(100).zip(got) {
        let mut want = [1000, 0, 0, 0, 0, 0, 0, 0];
        for &key in part {
            want[key as usize] += 1 + key;
            want[0] += key % 2;
        }
        assert_eq!(got, want);
    }
}

/// racecheck knows only barriers, not locks, so it reports this one.
#[test]
fn a_lock_guards_team_memory() {
    #[target]
    fn run(keys: &[u32], out: &mut [u32]) {
        #[teams(num_threads(96))]
        for (part, out) in keys.chunks(100).zip(out) {
            #[shared]
            let mut sum = 7;
            #[parallel]
            for &key in part {
                #[critical]
                sum += key;
            }
            *out = sum;
        }
    }
    let (keys, mut got) = (integers(250, 8, 6), vec![0; 3]);
    run(&keys, &mut got);
    assert_eq!(got, Vec::from_iter(keys.chunks(100).map(|part| 7 + part.iter().sum::<u32>())));
}

#[test]
fn inner_loops_write_rows_and_local_arrays() {
    #[target]
    fn run(a: &mut [usize], nested: &mut [[usize; 40]], n: usize) {
        for i in 0..nested.len() {
            let mut own = [0; 7];
            #[parallel]
            for k in 0..7 {
                own[k] = k * i;
            }
            let row = &mut a[i * n..(i + 1) * n];
            #[parallel]
            for j in 0..n {
                row[j] = own[j % 7];
            }
            #[parallel]
            for j in 0..40 {
                nested[i][j] = row[j % n] + 1;
            }
        }
    }
    let (mut a, mut nested) = (vec![0; 70 * 45], [[0; 40]; 70]);
    run(&mut a, &mut nested, 45);
    assert_eq!(a, Vec::from_iter((0..70 * 45).map(|at| at % 45 % 7 * (at / 45))));
    assert_eq!(nested, std::array::from_fn(|i| std::array::from_fn(|j| j % 7 * i + 1)));
}

#[test]
fn a_panic_in_an_inner_loop_ends_the_launch() {
    #[target]
    fn run(a: &[u32], out: &mut [u32], threads: usize, sizes: [usize; 2]) {
        #[teams(num_threads(threads))]
        for o in out.iter_mut() {
            let mut sum = 0;
            #[parallel(reduction(+: sum))]
            for j in 0..sizes[0] {
                sum += a[j];
            }
            *o = sum;
        }
        for o in out.iter_mut() {
            let mut sum = 0;
            #[parallel(reduction(+: sum))]
            for j in 0..sizes[1] {
                sum += a[j];
            }
            *o += sum;
        }
    }
    let mut out = [0; 300];
    for threads in [32, 128] {
        assert_panics("the len is 70 but the index is 70", || {
            run(&[1; 70], &mut out, threads, [71, 0])
        });
        assert_panics("the len is 70 but the index is 70", || {
            run(&[1; 70], &mut out, threads, [0, 71])
        });
        run(&[1; 70], &mut out, threads, [70, 5]);
        assert_eq!(out, [75; 300]);
    }
}

#[target(fallible)]
fn use_team_memory<const N: usize>(out: &mut [u8]) {
    #[teams]
    for o in out {
        #[shared]
        let mut tile = [1u8; N];
        #[parallel]
        for k in 0..N / 2 {
            tile[2 * k + 1] = 2;
        }
        *o += tile[N - *o as usize - 1];
    }
}

#[test]
fn team_memory_may_be_large() {
    let mut out = [0, 1];
    use_team_memory::<60_000>(&mut out).unwrap();
    assert_eq!(out, [2, 2]);
}

#[test]
#[ignore = "needs a GPU or its emulation"]
fn team_memory_has_a_limit() {
    let message = use_team_memory::<300_000>(&mut [2, 2]).unwrap_err().to_string();
    assert!(
        message.contains("needs 300000 bytes of `#[shared]` memory, but a team on GPU"),
        "{message}"
    );
}
