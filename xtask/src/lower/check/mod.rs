//! Decides whether a program's kernels can run on a GPU.

pub mod dead_branches;
mod gated;
mod refusal;

use anyhow::Result;

use super::link::gather::Program;
use super::link::survey::Survey;
use crate::diagnostic::Diagnostic;

/// The errors in `program`. Few programs need their dead branches removed to have none, or to need no heap.
pub fn errors(program: &mut Program) -> Result<Vec<Diagnostic>> {
    if !program.kernels.iter().any(|kernel| kernel.allocates) && refusal::check(program).is_empty()
    {
        return Ok(Vec::new());
    }
    let asking = gated::kernels_that_ask(program);
    dead_branches::remove(&program.module)?;
    gated::cut(program, &asking)?;
    program.find_allocations();
    // A kernel is not refused for the sake of its messages.
    let survey = Survey::of(&program.module);
    for at in 0..program.kernels.len() {
        let reach = survey.reach(&program.roots(&program.kernels[at]));
        program.kernels[at].formats &=
            reach.symbols.iter().all(|&it| refusal::hazard_of(it, &survey).is_none());
    }
    Ok(refusal::check(program))
}
