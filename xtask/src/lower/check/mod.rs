//! Decides whether a program's kernels can run on a GPU.

pub mod dead_branches;
mod gated;
mod refusal;

use anyhow::Result;

use super::link::gather::Program;
use crate::diagnostic::Diagnostic;

/// The errors in `program`. Few programs need their dead branches removed to have none.
pub fn errors(program: &Program) -> Result<Vec<Diagnostic>> {
    if refusal::check(program).is_empty() {
        return Ok(Vec::new());
    }
    let asking = gated::kernels_that_ask(program);
    dead_branches::remove(&program.module)?;
    gated::cut(program, &asking)?;
    Ok(refusal::check(program))
}
