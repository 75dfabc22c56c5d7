//! Times safe annotated loops beside hand-written CUDA, on the same inputs in the same run.

mod chains;
mod chart;
mod data;
mod everyday;
mod harness;
mod host;
mod kernels;
mod math;
mod workloads;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;

use self::harness::{RUNS, Size, TINY_RUNS};

/// Times safe annotated loops beside hand-written CUDA, and prints a Markdown table.
#[derive(Parser)]
struct Options {
    /// The executable built from cuda_baseline.cu, or from the file for --everyday, --math or --chains
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Draw the ratios in this SVG file
    #[arg(long, value_name = "FILE", requires = "baseline")]
    chart: Option<PathBuf>,
    /// Time triad and dot at sizes from 2^10 to 2^30 instead
    #[arg(long)]
    sweep: bool,
    /// Time loops that nobody has tuned instead; their twins are in cuda_everyday.cu
    #[arg(long, conflicts_with_all = ["sweep", "host", "math"])]
    everyday: bool,
    /// Time each math function instead; their twins are in cuda_math.cu
    #[arg(long, conflicts_with_all = ["sweep", "host"])]
    math: bool,
    /// Time chains of iterators instead, beside CUB in cuda_chains.cu and beside `for` loops
    #[arg(long, conflicts_with_all = ["sweep", "host", "math", "everyday", "data"])]
    chains: bool,
    /// Compare the host back end with rayon instead; needs OMP_TARGET_OFFLOAD=disabled on a GPU
    #[arg(long, conflicts_with_all = ["sweep", "baseline"])]
    host: bool,
    /// Compare kernels on structs and nested arrays with the same on flat arrays instead
    #[arg(long, conflicts_with_all = ["sweep", "baseline", "host", "everyday", "math"])]
    data: bool,
    /// Use small inputs, as happens anyway where there is no GPU
    #[arg(long)]
    small: bool,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
    /// The workloads to run [default: all]
    names: Vec<String>,
}

/// A workload's microseconds; and if it does not check its own result, a number that depends on all of it.
#[derive(Clone, Copy)]
struct Figure {
    time: f64,
    checksum: Option<f64>,
}

impl From<f64> for Figure {
    fn from(time: f64) -> Self {
        Self { time, checksum: None }
    }
}

/// Its name, that of its baseline, and how to run it.
type Workload = (&'static str, &'static str, fn(Size) -> Figure);

/// How far two checksums may differ, relatively. CUDA fuses multiply and add, and sums in another order.
const TOLERANCE: f64 = 1e-3;

const TUNED: &[Workload] = &[
    ("footprint", "footprint", |size| workloads::footprint(size).into()),
    ("launch", "launch", |size| workloads::launch(size).into()),
    ("triad", "triad", |size| workloads::triad(size.pow2(27, 16)).into()),
    ("dot", "dot", |size| workloads::dot(size.pow2(27, 18), RUNS).into()),
    ("dot_small", "dot_small", |_| workloads::dot(1 << 16, TINY_RUNS).into()),
    ("vecadd_mapped", "vecadd_mapped", |size| workloads::vecadd_mapped(size).into()),
    ("vecadd_beside_pinned", "vecadd_pinned", |size| workloads::vecadd_mapped(size).into()),
    ("voxel_atomic", "voxel_atomic", |size| workloads::voxel_atomic(size).into()),
    ("voxel_reduction", "voxel_shared", |size| workloads::voxel_reduction(size).into()),
    ("stencil", "stencil", |size| workloads::stencil(size).into()),
    ("nbody", "nbody", |size| workloads::nbody(size, kernels::nbody).into()),
    ("nbody_fast_math", "nbody_rsqrt", |size| workloads::nbody(size, kernels::nbody_fast).into()),
    ("black_scholes", "black_scholes", |size| workloads::black_scholes(size).into()),
    ("spmv_teams", "spmv", |size| workloads::spmv(size, kernels::spmv_teams).into()),
    ("spmv_level2", "spmv", |size| workloads::spmv(size, kernels::spmv_level2).into()),
    ("matmul_fast_math", "matmul", |size| workloads::matmul(size).into()),
    ("scan", "scan", |size| workloads::scan(size).into()),
    ("overlap_one", "overlap_one", |size| workloads::overlap(size, 1).into()),
    ("overlap", "overlap", |size| workloads::overlap(size, 8).into()),
    ("critical", "critical", |size| workloads::critical(size).into()),
];

fn run_baseline(path: &Path, size: Size, mut names: Vec<&str>) -> Result<HashMap<String, Figure>> {
    names.dedup();
    let output = Command::new(path).args(size.0.then_some("--small")).args(names).output();
    let output = output.with_context(|| format!("cannot run {}", path.display()))?;
    let text = String::from_utf8_lossy(&output.stdout);
    ensure!(
        output.status.success(),
        "the baseline failed: {text}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let figure = |line: &str| {
        let mut words = line.split(' ');
        let name = words.next().unwrap_or_default().to_owned();
        let time =
            words.next().with_context(|| format!("the baseline printed `{line}`"))?.parse()?;
        Ok((name, Figure { time, checksum: words.next().map(str::parse).transpose()? }))
    };
    text.lines().map(figure).collect()
}

fn print_row(name: &str, ours: f64, theirs: Option<f64>) {
    match theirs {
        Some(theirs) => println!("| {name} | {ours:.1} | {theirs:.1} | {:.3} |", ours / theirs),
        None => println!("| {name} | {ours:.1} | | |"),
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.host {
        ensure!(!omp::default_device().is_gpu(), "--host needs OMP_TARGET_OFFLOAD=disabled");
        println!(
            "{} threads\n\n| workload | µs | rayon, µs | ratio |\n|---|--:|--:|--:|",
            rayon::current_num_threads()
        );
        [host::compare(Size(options.small)), chains::beside_rayon(Size(options.small))]
            .concat()
            .into_iter()
            .for_each(|(name, [ours, theirs])| print_row(name, ours, Some(theirs)));
        return Ok(());
    }
    if options.data {
        let device = omp::default_device();
        println!("{device}\n\n| workload | µs | reference, µs | ratio |\n|---|--:|--:|--:|");
        data::compare(Size(options.small || !device.is_gpu()))
            .into_iter()
            .for_each(|(name, [ours, theirs])| print_row(name, ours, Some(theirs)));
        return Ok(());
    }
    let all = match options {
        Options { everyday: true, .. } => everyday::WORKLOADS,
        Options { math: true, .. } => math::WORKLOADS,
        Options { chains: true, .. } => chains::WORKLOADS,
        _ => TUNED,
    };
    let known = Vec::from_iter(all.iter().map(|(name, ..)| *name));
    if let Some(name) = options.names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!("there is no workload `{name}`; there are {}", known.join(", "));
    }
    let is_chosen = |(name, ..): &&Workload| {
        options.names.is_empty() || options.names.iter().any(|chosen| chosen == name)
    };
    let chosen = Vec::from_iter(all.iter().filter(is_chosen));
    // The baseline runs first and alone, because it measures the whole device's memory.
    let names = if options.sweep {
        vec!["sweep"]
    } else {
        chosen.iter().map(|workload| workload.1).collect()
    };
    let baseline =
        options.baseline.as_ref().map(|path| run_baseline(path, Size(options.small), names));
    let baseline = baseline.transpose()?.unwrap_or_default();

    let device = omp::default_device();
    let size = Size(options.small || !device.is_gpu());
    println!(
        "{device}; footprint is in MiB\n\n| workload | µs | CUDA, µs | ratio |\n|---|--:|--:|--:|"
    );
    let (mut ratios, mut different) = (Vec::new(), Vec::new());
    let mut report = |name: &str, theirs: &str, ours: Figure| {
        let [plain, best] =
            [theirs.to_owned(), format!("{theirs}:best")].map(|it| baseline.get(&it));
        print_row(name, ours.time, plain.map(|it| it.time));
        best.inspect(|best| {
            print_row(&format!("{name}, against the best"), ours.time, Some(best.time))
        });
        ratios.extend(
            plain.filter(|_| name != "footprint").map(|it| (name.to_owned(), ours.time / it.time)),
        );
        if let Some((ours, theirs)) = ours.checksum.zip(plain.and_then(|it| it.checksum))
            && !size.0
            && (ours.is_nan() || (ours - theirs).abs() > TOLERANCE * theirs.abs())
        {
            different.push(format!("{name} gives {ours:e}, and CUDA {theirs:e}"));
        }
    };
    if options.sweep {
        for bits in (10..=size.pow2(30, 16).ilog2()).step_by(2) {
            for (name, time) in
                [("triad", workloads::triad(1 << bits)), ("dot", workloads::dot(1 << bits, RUNS))]
            {
                report(&format!("{name} of 2^{bits}"), &format!("{name}_{bits}"), time.into());
            }
        }
    } else {
        chosen.iter().for_each(|(name, theirs, run)| report(name, theirs, run(size)));
    }
    if options.chains && options.names.is_empty() {
        println!("\n| workload | µs | `for` loop, µs | ratio |\n|---|--:|--:|--:|");
        chains::beside_loops(size)
            .into_iter()
            .for_each(|(name, [ours, theirs])| print_row(name, ours, Some(theirs)));
    }
    let logarithms =
        ratios.iter().filter(|(name, _)| !name.starts_with("time_loop")).map(|(_, it)| it.ln());
    if (options.everyday || options.math) && logarithms.clone().count() > 0 {
        let mean = (logarithms.clone().sum::<f64>() / logarithms.count() as f64).exp();
        println!("\nThe geometric mean, without the time loops, is {mean:.3}.");
    }
    ensure!(different.is_empty(), "the checksums differ: {}", different.join("; "));
    options.chart.map_or(Ok(()), |path| chart::draw(&path, &device.to_string(), &ratios))
}
