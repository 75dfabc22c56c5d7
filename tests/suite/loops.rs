//! Loop forms, captures and host code.

use omp::prelude::*;

use crate::support::{LENGTHS, assert_panics, floats, panic_of};

#[test]
fn integer_ranges() {
    #[target]
    fn mark(out: &mut [i64], lo: i32, hi: i32) {
        for i in lo..hi {
            out[(i + 50) as usize] += i64::from(i);
        }
        for i in (lo..=hi).step_by(3) {
            out[(i + 50) as usize] += 1000;
        }
        for i in (0..100u8).rev().skip(7).take(20) {
            out[i as usize] *= 2;
        }
        let range = 3..9;
        for i in range {
            out[i] = -1;
        }
    }
    for (lo, hi) in [(-50, 49), (0, 0), (7, 3), (-3, 4)] {
        let (mut got, mut want) = ([0; 100], [0i64; 100]);
        mark(&mut got, lo, hi);
        (lo..hi).for_each(|i| want[(i + 50) as usize] += i64::from(i));
        (lo..=hi).step_by(3).for_each(|i| want[(i + 50) as usize] += 1000);
        (73..93).for_each(|i| want[i] *= 2);
        want[3..9].fill(-1);
        assert_eq!(got, want);
    }
}

#[test]
fn slice_iterators() {
    #[target]
    fn run(a: &[f64], b: &[f64], out: &mut [f64]) {
        for (i, ((o, x), &y)) in out.iter_mut().zip(a).zip(b.iter().rev()).enumerate() {
            *o = x * y + i as f64;
        }
        for (o, w) in out.iter_mut().zip(a.windows(3)) {
            *o += w[0] - w[2];
        }
        for (piece, from) in out.chunks_mut(5).zip(b.chunks(5)) {
            piece[0] += from.iter().sum::<f64>();
        }
        for (piece, from) in out.chunks_exact_mut(4).zip(a.chunks_exact(2)) {
            piece[3] -= from[1];
        }
        let half = out.len() / 2;
        for o in &mut out[half..] {
            *o += half as f64;
        }
    }
    for n in LENGTHS {
        let (a, b, mut got) = (floats(n, 1), floats(n, 2), vec![0.0; n]);
        run(&a, &b, &mut got);
        let mut want: Vec<_> = (0..n).map(|i| a[i] * b[n - 1 - i] + i as f64).collect();
        want.iter_mut().zip(a.windows(3)).for_each(|(o, w)| *o += w[0] - w[2]);
        want.chunks_mut(5).zip(b.chunks(5)).for_each(|(p, f)| p[0] += f.iter().sum::<f64>());
        want.chunks_exact_mut(4).zip(a.chunks_exact(2)).for_each(|(p, f)| p[3] -= f[1]);
        want[n / 2..].iter_mut().for_each(|o| *o += (n / 2) as f64);
        assert_eq!(got, want);
    }
}

#[test]
fn continue_skips_an_iteration() {
    #[target]
    fn run(out: &mut [usize]) {
        'rows: for i in 0..out.len() {
            if i % 2 == 0 {
                continue;
            }
            for k in 2..5 {
                if i % k == 0 {
                    continue 'rows;
                }
                if k > i {
                    break;
                }
            }
            out[i] = i;
        }
    }
    let mut got = [99; 10];
    run(&mut got);
    assert_eq!(got, [99, 1, 99, 99, 99, 5, 99, 7, 99, 99]);
}

#[test]
fn fields_are_captured_by_path() {
    struct Settings {
        name: String,
        step: f64,
    }
    struct Body {
        position: Vec<f64>,
        velocity: Buffer<f64>,
        table: [f64; 4],
        settings: Settings,
    }
    impl Body {
        #[target]
        fn advance(&mut self, outer: &Settings) {
            for i in 0..self.position.len() {
                self.position[i] +=
                    self.velocity[i] * self.settings.step * outer.step + self.table[i % 4];
                assert!(self.position[i] >= 0.0);
            }
        }
    }
    let settings = |step| Settings { name: "unused".into(), step };
    let mut body = Body {
        position: vec![1.0; 5],
        velocity: Buffer::filled(5, 2.0),
        table: [0.0, 1.0, 2.0, 3.0],
        settings: settings(0.5),
    };
    body.advance(&settings(3.0));
    assert_eq!((body.position, &*body.settings.name), (vec![4.0, 5.0, 6.0, 7.0, 4.0], "unused"));
}

#[test]
fn generics_closures_and_trait_impls() {
    #[target]
    fn map<T: omp::Value, U: omp::Value>(
        from: &[T],
        to: &mut [U],
        f: impl Fn(T) -> U + omp::Value,
    ) {
        for (to, from) in to.iter_mut().zip(from) {
            *to = f(*from);
        }
    }
    trait Scale {
        fn scale(&self, values: &mut [f32]);
    }
    #[derive(Clone, Copy)]
    struct By(f32);
    impl By {
        fn of(&self, value: f32) -> f32 {
            self.0 * value
        }
    }
    impl Scale for By {
        #[target(slices)]
        fn scale(&self, values: &mut [f32]) {
            for value in values {
                *value = self.of(*value);
            }
        }
    }
    let (offset, mut out) = (0.5, [0.0; 3]);
    map(&[1u8, 2, 3], &mut out, move |x| f32::from(x) + offset);
    (&By(2.0) as &dyn Scale).scale(&mut out);
    assert_eq!(out, [3.0, 5.0, 7.0]);
}

#[test]
fn host_code_between_kernels_sees_current_values() {
    #[target]
    fn run(u: &mut [i64], steps: usize) -> Vec<i64> {
        let (mut next, mut seen) = (vec![0; u.len()], Vec::new());
        #[host]
        for _ in 0..steps {
            for i in 1..u.len() {
                next[i] = u[i - 1] + u[i];
            }
            next[0] = next[2];
            for i in 0..u.len() {
                u[i] = next[i];
            }
            seen.push(u.iter().sum());
            u[1] += 1;
        }
        seen.extend_from_slice(u);
        seen.extend(next);
        seen
    }
    assert_eq!(run(&mut [1, 2, 3], 2), [13, 27, 9, 10, 9, 9, 9, 9]);
}

#[test]
fn parameters_can_be_swapped() {
    #[target]
    fn run<'a>(mut u: &'a mut [i32], mut v: &'a mut [i32]) {
        let mut steps = 3;
        while steps > 0 {
            for i in 0..u.len() {
                v[i] = u[i] * 2;
            }
            std::mem::swap(&mut u, &mut v);
            steps -= 1;
        }
    }
    let (mut u, mut v) = ([1, 2], Buffer::zeroed(2));
    run(&mut u, &mut v);
    assert_eq!((&u[..], v.read()), (&[4, 8][..], &[8, 16][..]));
}

#[test]
fn names_keep_their_meaning() {
    macro_rules! twice {
        ($name:ident) => {
            $name + $name
        };
    }
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Pair {
        x: i32,
        y: i32,
    }
    #[target]
    fn run(out: &mut [Pair], x: i32, y: i32, choice: Option<i32>) {
        for i in 0..out.len() {
            let y = match choice {
                Some(x) if x > 0 => x + twice!(y),
                None => 0,
                _ => x,
            };
            let add = |x: i32| x + y;
            out[i] = Pair { x, y: add(i as i32) };
        }
    }
    let mut out = [Pair { x: 0, y: 0 }; 2];
    run(&mut out, 1, 10, Some(100));
    assert_eq!(out, [Pair { x: 1, y: 120 }, Pair { x: 1, y: 121 }]);
}

#[test]
fn an_index_out_of_bounds_is_the_callers_panic() {
    const LINE: u32 = line!() + 4;
    #[target]
    fn gather(a: &[f64], at: &[usize], out: &mut [f64]) {
        for i in 0..out.len() {
            out[i] = a[at[i]];
        }
    }
    let message = panic_of(|| gather(&[1.0; 3], &[0, 7], &mut [0.0; 2]));
    assert!(message.contains(&format!("loops.rs:{LINE}:")), "{message}");
    assert!(message.contains("the len is 3 but the index is 7"), "{message}");
    let mut out = [0.0; 2];
    gather(&[1.0, 2.0], &[1, 0], &mut out);
    assert_eq!(out, [2.0, 1.0]);
}

#[test]
fn checks_made_ahead_add_no_panic_and_lose_none() {
    #[target]
    fn shift(a: &[f32], out: &mut [f32], end: usize) {
        for i in 0..out.len() {
            out[i] = if i >= 5 && i < end { a[i - 5] } else { -1.0 };
        }
    }
    let (a, mut out) = (vec![2.0; 300_000], vec![0.0; 400_003]);
    shift(&a, &mut out, 300_005);
    assert!(
        out.iter()
            .enumerate()
            .all(|(i, &x)| x == if (5..300_005).contains(&i) { 2.0 } else { -1.0 })
    );
    assert_panics("the len is 300000 but the index is 300000", || shift(&a, &mut out, 300_006));
}

#[test]
fn fallible_returns_errors() {
    #[target(fallible, reduction(+: sum))]
    fn sum(a: &[i32], n: usize) -> i32 {
        let mut sum = 0;
        for i in 0..n {
            assert!(a[i] >= 0, "a negative entry");
            sum += a[i];
        }
        sum
    }
    #[target(fallible, map(tofrom: a[0..n]))]
    fn parse_and_fill(a: &mut [i32], n: usize, text: &str) -> anyhow::Result<i32> {
        let value: i32 = text.parse()?;
        for i in 0..n {
            a[i] = value;
        }
        Ok(value)
    }
    assert_eq!(sum(&[1, 2], 2).unwrap(), 3);
    let error = sum(&[1, -2], 2).unwrap_err();
    assert!(
        matches!(error.kind(), omp::ErrorKind::Panic { message, file, .. } if message == "a negative entry" && file == file!()),
        "{error}"
    );
    assert_eq!(parse_and_fill(&mut [0], 1, "4").unwrap(), 4);
    assert!(parse_and_fill(&mut [0], 1, "x").unwrap_err().is::<std::num::ParseIntError>());
    assert!(
        parse_and_fill(&mut [0], 2, "4").unwrap_err().to_string().contains("0..2 is out of range")
    );
}

#[test]
fn regions_start_from_rayons_threads() {
    use rayon::prelude::*;
    #[target(reduction(+: sum))]
    fn triangle(n: u64) -> u64 {
        let mut sum = 0;
        for i in 0..=n {
            sum += i;
        }
        sum
    }
    assert!(
        (0..64u64).into_par_iter().all(|k| triangle(k * 3000) == k * 3000 * (k * 3000 + 1) / 2)
    );
}

#[test]
fn schedules_and_queries() {
    #[target]
    fn owners(cyclic: &mut [[usize; 4]], blocks: &mut [usize], times: &mut [u8]) {
        #[parallel(num_teams(2), num_threads(3), schedule(static, 2))]
        for owner in cyclic {
            *owner = [omp::team_num(), omp::thread_num(), omp::num_teams(), omp::num_threads()];
        }
        #[parallel(num_teams(1), num_threads(8), thread_limit(4), schedule(static))]
        for owner in blocks {
            *owner = omp::thread_num();
        }
        #[parallel(schedule(dynamic, 7))]
        for count in times.iter_mut() {
            *count += 1;
        }
        #[parallel(schedule(guided), num_threads(5000))]
        for count in times.iter_mut() {
            *count += u8::from(omp::num_threads() == 1024);
        }
        #[parallel(schedule(runtime))]
        for count in times.iter_mut() {
            *count += 1;
        }
    }
    let (mut cyclic, mut blocks, mut times) = ([[0; 4]; 30], [9; 10], vec![0; 50_000]);
    for round in 1..=2 {
        owners(&mut cyclic, &mut blocks, &mut times);
        assert!(times.iter().all(|&count| count == 3 * round));
    }
    assert_eq!(cyclic, std::array::from_fn(|i| [i / 2 % 6 / 3, i / 2 % 3, 2, 3]));
    assert_eq!(blocks, [0, 0, 0, 1, 1, 1, 2, 2, 3, 3]);
}

#[test]
fn a_count_must_be_positive() {
    #[target(num_teams(teams))]
    fn run(out: &mut [u8], teams: i32) {
        for x in out {
            *x = 1;
        }
    }
    assert_panics("`num_teams` needs a count above zero", || run(&mut [0], -1));
}
