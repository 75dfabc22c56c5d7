//! Makes a second, fast form of a kernel, which is right if the runtime can prove some conditions.
//!
//! The [`reader`] describes one iteration's integer arithmetic as a [`list`] of nodes. Three changes
//! then each say what they require of it, before any is made: [`checks`] go, indices get [`narrowing`],
//! and [`divisions`] become multiplications. omp-host's `proof` decides the requirements at each launch.

mod checks;
mod divisions;
mod inclusive;
mod list;
mod loops;
mod narrowing;
mod reader;
mod unrolling;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use omp_device::abi::{Variant, symbols};

use self::narrowing::Narrowing;
use self::reader::Reader;
use crate::llvm::{Module, Value};
use crate::lower::analysis::control_flow::{Check, Flow};
use crate::lower::analysis::graph::closure;
use crate::lower::passes::variants::{ITERATION, Iteration};
use crate::lower::passes::{Unit, locality};

/// Beyond this size, an iteration would take too long to compile twice.
const MOST_INSTRUCTIONS: usize = 20_000;

/// Leaves numbers in registers, and unrolls loops of known length. Other loops keep their test at the
/// top, where it bounds the counter for all of the body.
const TIDYING: &str = "lower-constant-intrinsics,lower-expect,sroa,early-cse<memssa>,simplifycfg,\
    instcombine<no-verify-fixpoint>,loop(loop-unroll-full),sroa,early-cse<memssa>,\
    instcombine<no-verify-fixpoint>,simplifycfg,adce";

/// Brings the function that runs an iteration into the form that the proofs can read.
pub fn tidy(&mut Unit { module, machine, .. }: &mut Unit) -> Result<()> {
    let Some(function) = module.function(ITERATION) else { return Ok(()) };
    locality::fold_all(module, machine)?;
    machine.run_on(function, TIDYING)?;
    inclusive::count_plainly(function);
    Ok(())
}

/// The instructions that matter once `checks` are gone, each after those that dominate it.
fn live(flow: &Flow, checks: &[Check]) -> Vec<Value> {
    let (all, removed) =
        (flow.instructions(), HashSet::<_>::from_iter(checks.iter().map(|it| it.branch)));
    let acts = |it: &Value| match it.callee() {
        Some(callee) => !callee.has_no_effects() && !it.calls_named("llvm.assume"),
        None => it.ty().is_void() && !removed.contains(it) || it.is_atomic(),
    };
    let live = closure(all.iter().copied().filter(acts), |it| {
        it.operands().filter(|it| it.is_instruction())
    });
    all.into_iter().filter(|it| live.contains(it)).collect()
}

/// A copy of `module` in which `checks` are optional.
fn checked_copy(unit: &Unit, function: Value, checks: &[Check]) -> Result<Module> {
    let copy = unit.module.clone();
    let twin = copy.function(ITERATION).expect("it is a copy");
    let twins = HashMap::<_, _>::from_iter(function.blocks().into_iter().zip(twin.blocks()));
    let copied =
        checks.iter().map(|&it| Check { branch: twins[&it.branch.block()].terminator(), ..it });
    checks::make_optional(&copy, unit.machine, twin, &Vec::from_iter(copied))?;
    Ok(copy)
}

/// Turns `unit` into the proved variant and leaves the checked one in it, if that gains anything.
pub fn run(unit: &mut Unit) -> Result<()> {
    let Unit { module, kernel, iteration: Iteration { fixed_from, tile_size }, .. } = *unit;
    let function = module.function(ITERATION);
    let Some(function) = function.filter(|it| it.instructions().len() <= MOST_INSTRUCTIONS) else {
        return Ok(());
    };
    let flow = &Flow::of(function);
    let mut reader = Reader::new(module, flow, (function.parameters()[0], fixed_from), kernel);
    let checks = checks::require(&mut reader);
    let live = live(flow, &checks);
    let mut narrowing = Narrowing::require(&mut reader, &live);
    let divisions = divisions::require(&mut reader, &live, &narrowing);
    let is_nest = module.calls_of(symbols::WITHIN).len() > 1;
    if checks.len() + divisions.len() == 0
        && !narrowing.has_counters()
        && tile_size == 1
        && !is_nest
    {
        return Ok(());
    }
    let latches = unrolling::find(&reader);
    unit.checked = Some((checked_copy(unit, function, &checks)?, reader.list.finish()));
    unit.variant = Variant::Proved;

    checks::remove(&checks);
    narrowing.apply(module);
    divisions.iter().for_each(|division| division.apply(module, &narrowing));
    unrolling::ask(module, &latches);
    unit.machine.run_on(function, "simplifycfg,adce")
}
