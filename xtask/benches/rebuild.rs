//! What the PTX step adds to a rebuild after a one-line edit: `cargo bench -p cargo-omp`.

#[allow(dead_code)]
#[path = "../tests/tool/project.rs"]
mod project;

use std::process::Command;
use std::time::Instant;

use project::{LEAN_PROFILE, Project, Run};

const COUNTS: [usize; 3] = [20, 60, 200];
const REPEATS: usize = 2;

/// The kinds of kernel, which the program takes in turn. `K` is a number of each one's own.
const KERNELS: [&str; 4] = [
    "#[target]
    fn kernel(a: &mut [f64], b: &[f64]) {
        for i in 0..a.len() {
            a[i] += K * b[i];
        }
    }",
    "#[target(reduction(+: sum))]
    fn kernel(a: &mut [f64], b: &[f64]) {
        let mut sum = 0.0;
        for (x, y) in a.iter().zip(b) {
            sum += x * y + K;
        }
        a[0] = sum;
    }",
    "#[target(collapse(2))]
    fn kernel(a: &mut [f64], b: &[f64]) {
        let n = a.len().isqrt();
        for y in 1..n - 1 {
            for x in 1..n - 1 {
                let i = y * n + x;
                a[i] = K * (b[i - 1] + b[i + 1] + b[i - n] + b[i + n]);
            }
        }
    }",
    "#[target]
    fn kernel(a: &mut [f64], b: &[f64]) {
        for (x, y) in a.iter_mut().zip(b) {
            *x = (K * y).exp() / y.sqrt();
        }
    }",
];

/// A program with `count` kernels, in which only the first one's number depends on `edit`.
fn program(count: usize, edit: usize) -> String {
    let (mut kernels, mut calls) = (String::new(), String::new());
    for (index, kernel) in KERNELS.iter().cycle().take(count).enumerate() {
        let number = format!("{index}.{}1", if index == 0 { edit } else { 0 });
        kernels += &kernel.replace("kernel", &format!("kernel_{index}")).replace('K', &number);
        kernels += "\n";
        calls += &format!("kernel_{index}(&mut a, &b);\n");
    }
    let data = "let (mut a, b) = std::hint::black_box((vec![0.0; 64], vec![1.0; 64]));";
    format!("use omp::prelude::*;\n{kernels}fn main() {{\n{data}\n{calls}}}\n")
}

/// The processor time of this process's children that have ended; see proc_pid_stat(5).
fn children_seconds() -> f64 {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let after_name = stat.rsplit_once(") ").unwrap().1.split(' ');
    after_name.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}

/// The elapsed and processor seconds that `build` takes after one line is edited, at best, and when
/// every kernel is new.
fn rebuild(project: &Project, count: usize, mut build: Command) -> [[f64; 2]; 2] {
    project.write("src/main.rs", "fn main() {}");
    build.succeeds();
    let mut time = |edit| {
        project.write("src/main.rs", &program(count, edit));
        let (start, before) = (Instant::now(), children_seconds());
        build.succeeds();
        [start.elapsed().as_secs_f64(), children_seconds() - before]
    };
    let first = time(0);
    [(1..=REPEATS).map(time).reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]).unwrap(), first]
}

fn main() {
    if !std::env::args().any(|argument| argument == "--bench") {
        return eprintln!("skipped: only `cargo bench` times rebuilds");
    }
    let project = Project::new("vector-add");
    project.edit("Cargo.toml", LEAN_PROFILE, "");
    println!("Seconds, with the processor's in brackets.\n");
    println!("| profile | kernels | changed | cargo | cargo omp | added |");
    println!("|---|---|---|---|---|---|");
    for profile in ["dev", "release"] {
        let line = format!("build --profile {profile}");
        for count in COUNTS {
            let plain = rebuild(&project, count, project.cargo(&line));
            let offloading = rebuild(&project, count, project.omp(&line));
            for ((plain, offloading), changed) in plain.into_iter().zip(offloading).zip([1, count])
            {
                let times = [plain, offloading, [0, 1].map(|i| offloading[i] - plain[i])];
                let cells = times.map(|[all, cpu]| format!("{all:.2} ({cpu:.2})"));
                println!("| {profile} | {count} | {changed} | {} |", cells.join(" | "));
            }
        }
    }
}
