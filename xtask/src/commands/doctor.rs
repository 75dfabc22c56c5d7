//! `cargo omp doctor`: checks each thing that offloading needs, in the order that it is needed.

use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use omp_settings::Policy;

use super::cuda::{Driver, Gpu};
use crate::arch::Arch;
use crate::lower;
use crate::toolchain::{Toolchain, output_of};

/// The newest PTX that each driver reads.
const PTX_OF_DRIVER: [(u32, &str); 10] = [
    (13000, "9.0 or later"),
    (12090, "8.8"),
    (12080, "8.7"),
    (12070, "8.6"),
    (12050, "8.5"),
    (12040, "8.4"),
    (12030, "8.3"),
    (12020, "8.2"),
    (12000, "8.0"),
    (11080, "7.8"),
];

#[derive(Default)]
struct Findings {
    failed: bool,
}

impl Findings {
    /// Prints the outcome of one check, whose success comes with a description.
    fn report<T>(&mut self, topic: &str, remedy: &str, outcome: Result<(T, String)>) -> Option<T> {
        match outcome {
            Ok((value, description)) => {
                println!("ok    {topic}: {description}");
                Some(value)
            }
            Err(error) => {
                println!("FAIL  {topic}: {error:#}\n      help: {remedy}");
                self.failed = true;
                None
            }
        }
    }
}

fn cuda_version(number: u32) -> String {
    format!("CUDA {}.{}", number / 1000, number % 1000 / 10)
}

fn toolchain() -> Result<(Toolchain, String)> {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let version = output_of(Command::new(&rustc).arg("--version"))?;
    let numbers =
        |text: &str| -> Vec<u32> { text.split(['.', '-']).map_while(|n| n.parse().ok()).collect() };
    let (found, needed) = (version.split(' ').nth(1).unwrap_or(""), env!("CARGO_PKG_RUST_VERSION"));
    ensure!(numbers(found) >= numbers(needed), "rustc {found} is older than {needed}");
    let toolchain = Toolchain::query(&rustc, &[])?;
    crate::platform::processor(Some(&toolchain.triple))?;
    let description = format!("{} for {}", version.trim(), toolchain.triple);
    Ok((toolchain, description))
}

fn trial_ptx(toolchain: &Toolchain, arch: Arch) -> Result<(String, String)> {
    let mut command = toolchain.with_llvm(lower::trial::SUBCOMMAND)?;
    let trial = output_of(command.arg(format!("--arch={arch}")))?;
    let lower::trial::Trial { ptx, warning } = serde_json::from_str(&trial)?;
    let warning = warning.map(|text| format!("\n      warning: {text}")).unwrap_or_default();
    Ok((ptx, format!("{} writes PTX for {arch}{warning}", toolchain.llvm()?.display())))
}

fn driver(arch: Arch) -> Result<(Driver, String)> {
    let driver = Driver::load()?;
    let version = driver.version()?;
    let name = cuda_version(version);
    ensure!(version >= arch.driver(), "{name} cannot read the PTX for {arch}");
    let ptx = PTX_OF_DRIVER.iter().find(|(first, _)| version >= *first).map_or("", |(_, ptx)| ptx);
    Ok((driver, format!("{name}, which reads PTX {ptx}")))
}

fn gpus(driver: &Driver) -> Result<(Vec<Gpu>, String)> {
    let gpus = driver.gpus()?;
    ensure!(!gpus.is_empty(), "the driver sees none");
    let describe = |gpu: &Gpu| format!("{} (sm_{}, {} MiB)", gpu.name, gpu.arch, gpu.memory >> 20);
    let description = gpus.iter().map(describe).collect::<Vec<_>>().join(", ");
    Ok((gpus, description))
}

fn variables() -> Result<((), String)> {
    let all =
        std::env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    let relevant =
        |pair: &String| pair.starts_with("OMP_") || pair.starts_with("CUDA_VISIBLE_DEVICES=");
    let mut set: Vec<_> = all.filter(relevant).collect();
    set.sort();
    let policy = omp_settings::read().map_err(anyhow::Error::msg)?.policy;
    ensure!(policy != Policy::Disabled, "OMP_TARGET_OFFLOAD=disabled keeps every loop on the host");
    let visible = std::env::var("CUDA_VISIBLE_DEVICES").ok();
    ensure!(!matches!(visible.as_deref(), Some("" | "-1")), "CUDA_VISIBLE_DEVICES hides every GPU");
    let none = "no CUDA_VISIBLE_DEVICES or OMP_* is set";
    Ok(((), if set.is_empty() { none.into() } else { set.join(" ") }))
}

fn trial(driver: &Driver, gpu: &Gpu, ptx: &str, arch: Arch) -> Result<((), String)> {
    ensure!(gpu.arch >= arch.number(), "{} is sm_{}, older than {arch}", gpu.name, gpu.arch);
    let squares: [u32; 32] = driver.run(gpu, ptx, lower::trial::ENTRY)?;
    ensure!(squares.into_iter().eq((0..32).map(|n| n * n)), "{} gave wrong results", gpu.name);
    Ok(((), format!("ran on {}", gpu.name)))
}

/// Prints a line for each check, and fails if any does.
pub fn run(arch: Arch) -> ExitCode {
    let mut findings = Findings::default();
    let rustup = "install a current toolchain from rustup: `rustup toolchain install stable`";
    let toolchain = findings.report("toolchain", rustup, toolchain());
    let ptx =
        toolchain.and_then(|found| findings.report("libLLVM", rustup, trial_ptx(&found, arch)));
    findings.report("variables", "unset the variable, or correct it", variables());

    let install = format!(
        "install an NVIDIA driver for {} or later (in a container, pass the GPU in); \
         until then, programs run on the host's threads",
        cuda_version(arch.driver())
    );
    if let Some(driver) = findings.report("driver", &install, driver(arch)) {
        let look = "check that `nvidia-smi` lists a GPU, and that CUDA_VISIBLE_DEVICES includes it";
        let gpus = findings.report("GPUs", look, gpus(&driver)).unwrap_or_default();
        let retry =
            "pass an --arch no newer than the GPU, and see with `nvidia-smi` that it is free";
        for (gpu, ptx) in gpus.iter().zip(ptx.iter().cycle()) {
            findings.report("trial kernel", retry, trial(&driver, gpu, ptx, arch));
        }
    }
    if findings.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
