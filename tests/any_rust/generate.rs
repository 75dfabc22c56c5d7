//! The generator as a program, which `scripts/generate` compiles. It is no module of the tests.
//!
//! Usage: generate FOLDER SEED FUNCTIONS EXPRESSIONS

#[allow(dead_code)]
mod elements;
mod generator;

use std::error::Error;
use std::path::Path;

/// The functions and the batches in one program. The time to compile one grows faster than they do.
const SHARE: [u64; 2] = [25, 7];

const HEAD: &str = r#"#![allow(warnings, arithmetic_overflow, unconditional_panic)]
#[path = "../elements.rs"] mod elements;
#[macro_use] #[path = "../twins.rs"] mod twins;
use {elements::*, omp::prelude::*, twins::*};
fn main() -> std::process::ExitCode { twins::main(FUNCTIONS, BATCHES) }
"#;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, seed, functions, expressions] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: generate FOLDER SEED FUNCTIONS EXPRESSIONS".into());
    };
    let seed: u64 = seed.parse()?;
    let counts = [functions.parse()?, expressions.parse::<u64>()?.div_ceil(elements::BATCH as u64)];
    let programs = counts[0].div_ceil(SHARE[0]).max(counts[1].div_ceil(SHARE[1]));
    for program in 0..programs {
        let start = |count: u64, program: u64| seed + count * program / programs;
        let [functions, batches] = counts.map(|all| start(all, program)..start(all, program + 1));
        let path = Path::new(folder).join(format!("part{program}.rs"));
        std::fs::write(path, format!("{HEAD}{}", generator::source(functions, batches)))?;
    }
    Ok(())
}
