//! Times safe annotated loops beside hand-written CUDA, on the same inputs in the same run.

mod chart;
mod harness;
mod host;
mod kernels;
mod workloads;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use self::harness::{RUNS, Size, TINY_RUNS};

/// Times safe annotated loops beside hand-written CUDA, and prints a Markdown table.
#[derive(Parser)]
struct Options {
    /// The executable built from cuda_baseline.cu
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Draw the ratios in this SVG file
    #[arg(long, value_name = "FILE", requires = "baseline")]
    chart: Option<PathBuf>,
    /// Time triad and dot at sizes from 2^10 to 2^30 instead
    #[arg(long)]
    sweep: bool,
    /// Compare the host back end with rayon instead; needs OMP_TARGET_OFFLOAD=disabled on a GPU
    #[arg(long, conflicts_with_all = ["sweep", "baseline"])]
    host: bool,
    /// Use small inputs, as happens anyway where there is no GPU
    #[arg(long)]
    small: bool,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
    /// The workloads to run [default: all]
    #[arg(value_parser = WORKLOADS.map(|(name, ..)| name))]
    names: Vec<String>,
}

/// Its name, that of its baseline, and how to run it.
type Workload = (&'static str, &'static str, fn(Size) -> f64);

const WORKLOADS: [Workload; 20] = [
    ("footprint", "footprint", workloads::footprint),
    ("launch", "launch", workloads::launch),
    ("triad", "triad", |size| workloads::triad(size.pow2(27, 16))),
    ("dot", "dot", |size| workloads::dot(size.pow2(27, 18), RUNS)),
    ("dot_small", "dot_small", |_| workloads::dot(1 << 16, TINY_RUNS)),
    ("vecadd_mapped", "vecadd_mapped", workloads::vecadd_mapped),
    ("vecadd_beside_pinned", "vecadd_pinned", workloads::vecadd_mapped),
    ("voxel_atomic", "voxel_atomic", workloads::voxel_atomic),
    ("voxel_reduction", "voxel_shared", workloads::voxel_reduction),
    ("stencil", "stencil", workloads::stencil),
    ("nbody", "nbody", |size| workloads::nbody(size, kernels::nbody)),
    ("nbody_fast_math", "nbody_rsqrt", |size| workloads::nbody(size, kernels::nbody_fast)),
    ("black_scholes", "black_scholes", workloads::black_scholes),
    ("spmv_teams", "spmv", |size| workloads::spmv(size, kernels::spmv_teams)),
    ("spmv_level2", "spmv", |size| workloads::spmv(size, kernels::spmv_level2)),
    ("matmul_fast_math", "matmul", workloads::matmul),
    ("scan", "scan", workloads::scan),
    ("overlap_one", "overlap_one", |size| workloads::overlap(size, 1)),
    ("overlap", "overlap", |size| workloads::overlap(size, 8)),
    ("critical", "critical", workloads::critical),
];

fn run_baseline(path: &Path, size: Size, mut names: Vec<&str>) -> Result<HashMap<String, f64>> {
    names.dedup();
    let output = Command::new(path).args(size.0.then_some("--small")).args(names).output();
    let output = output.with_context(|| format!("cannot run {}", path.display()))?;
    let text = String::from_utf8_lossy(&output.stdout);
    ensure!(
        output.status.success(),
        "the baseline failed: {text}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let figures = text.lines().filter_map(|line| line.split_once(' '));
    figures.map(|(name, figure)| Ok((name.to_owned(), figure.parse()?))).collect()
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
        host::compare(Size(options.small))
            .into_iter()
            .for_each(|(name, [ours, theirs])| print_row(name, ours, Some(theirs)));
        return Ok(());
    }
    // The baseline runs first and alone, because it measures the whole device's memory.
    let is_chosen = |(name, ..): &Workload| {
        options.names.is_empty() || options.names.iter().any(|chosen| chosen == name)
    };
    let chosen: Vec<Workload> = WORKLOADS.into_iter().filter(is_chosen).collect();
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
    let mut ratios = Vec::new();
    let mut report = |name: &str, theirs: &str, ours: f64| {
        print_row(name, ours, baseline.get(theirs).copied());
        ratios.extend(
            baseline
                .get(theirs)
                .filter(|_| name != "footprint")
                .map(|theirs| (name.to_owned(), ours / theirs)),
        );
    };
    if options.sweep {
        for bits in (10..=size.pow2(30, 16).ilog2()).step_by(2) {
            for (name, time) in
                [("triad", workloads::triad(1 << bits)), ("dot", workloads::dot(1 << bits, RUNS))]
            {
                report(&format!("{name} of 2^{bits}"), &format!("{name}_{bits}"), time);
            }
        }
    } else {
        chosen.iter().for_each(|(name, theirs, run)| report(name, theirs, run(size)));
    }
    options.chart.map_or(Ok(()), |path| chart::draw(&path, &device.to_string(), &ratios))
}
