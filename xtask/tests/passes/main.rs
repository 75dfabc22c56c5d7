//! Runs each pass of the PTX step on the file of IR that has its name, and checks what comes out.
//!
//! The expectations are comments in that file, in the language of the crate `filecheck`. A line
//! `; site:` gives the kernel's flags and its number of threads.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use filecheck::{CheckerBuilder, NO_VARIABLES};
use omp_device::abi::{Site, symbols};

/// The files of IR in and under `folder`.
fn ir_files(folder: &str) -> Vec<PathBuf> {
    let root = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    let files = glob::glob(&format!("{root}/{folder}/**/*.ll")).unwrap().map(Result::unwrap);
    let files = Vec::from_iter(files);
    assert!(!files.is_empty());
    files
}

/// The flags and the number of threads that `text` asks for.
fn site(text: &str) -> [u32; 2] {
    let line = text.lines().find_map(|line| line.strip_prefix("; site:")).unwrap_or_default();
    line.split_whitespace().fold([0, 0], |[flags, threads], word| match word {
        "FAST_MATH" => [flags | Site::FAST_MATH, threads],
        "TEAMS" => [flags | Site::TEAMS, threads],
        "LARGE_BLOCKS" => [flags | Site::LARGE_BLOCKS, threads],
        number => [flags, number.parse().unwrap()],
    })
}

/// How the pass falls short of what `file` expects, if it does.
fn shortfall(file: &Path) -> Option<String> {
    let text = fs::read_to_string(file).unwrap();
    let checker = CheckerBuilder::new().text(&text).unwrap().finish();
    assert!(!checker.is_empty(), "{} expects nothing", file.display());

    let mut tool = Command::new(env!("CARGO_BIN_EXE_cargo-omp"));
    tool.args(["omp", "__pass"]).arg(file.file_stem().unwrap()).arg(file);
    let output = tool.args(site(&text).map(|number| number.to_string())).output().unwrap();
    let [ir, errors] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    let (is_met, explanation) = checker.explain(&ir, NO_VARIABLES).unwrap();
    (!is_met || !output.status.success())
        .then(|| format!("{}:\n{errors}{explanation}", file.display()))
}

#[test]
fn each_pass_gives_what_its_file_expects() {
    let files = ir_files("tests/passes");
    let shortfalls = Vec::from_iter(files.iter().filter_map(|file| shortfall(file)));
    assert!(shortfalls.is_empty(), "{}", shortfalls.join("\n"));
}

#[test]
fn the_tools_own_ir_uses_the_names_of_the_abi() {
    for file in ir_files("src") {
        let text = fs::read_to_string(&file).unwrap();
        let words = text.split(['@', '(', ',', ' ', '\n']);
        for name in words.filter(|word| word.starts_with("__omp_")) {
            let is_in_family = name.starts_with(symbols::MATH) || name.starts_with(symbols::X86);
            assert!(is_in_family || symbols::ALL.contains(&name), "{name} in {}", file.display());
        }
    }
}
