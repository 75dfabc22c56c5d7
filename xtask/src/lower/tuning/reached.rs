//! Tells the optimiser that what a kernel reaches through data that it only reads is in global memory,
//! and does not change. Only atomics could, and no plain load reads one.

use std::collections::HashSet;

use anyhow::Result;
use omp_device::abi::symbols::ARRAY;

use crate::llvm::{Builder, Opcode, Value, space};
use crate::lower::analysis::origin::{constant_offset, origins};
use crate::lower::passes::Unit;

/// Tags each load that is certainly from such memory.
pub fn tag(&mut Unit { module, entry, kernel, iteration, .. }: &mut Unit) -> Result<()> {
    if kernel.copy_plan.roots.is_empty() {
        return Ok(());
    }
    let context = module.context();
    let is_load = |it: &Value| it.opcode() == Some(Opcode::LLVMLoad) && it.is_plain_access();
    let loads = Vec::from_iter(entry.function.instructions().into_iter().filter(is_load));
    // The header and the slots come before the user's values.
    let is_captured = |load: Value| {
        let at = constant_offset(module, load.operand(0));
        at.is_some_and(|(base, offset)| base == entry.parameter() && offset >= iteration.fixed_from)
    };
    let is_read_array = |it: Value| it.calls_named(ARRAY) && it.operand(2).as_int() == Some(1);
    let mut pointers =
        HashSet::<_>::from_iter(loads.iter().copied().filter(|it| it.ty().is_pointer()));
    let leads_in = |load: Value, pointers: &HashSet<Value>| {
        let is_null = |it: Value| it == it.ty().zero();
        origins(load.operand(0))
            .into_iter()
            .all(|it| pointers.contains(&it) || is_read_array(it) || is_null(it))
    };
    // A loop may follow pointers, so each counts until it is seen to come from elsewhere.
    loop {
        let before = pointers.clone();
        pointers.retain(|&it| is_captured(it) || leads_in(it, &before));
        if pointers.len() == before.len() {
            break;
        }
    }
    let is_reached = |load: &Value| {
        leads_in(*load, &pointers)
            && origins(load.operand(0)).iter().any(|it| pointers.contains(it))
    };
    for load in Vec::from_iter(loads.into_iter().filter(is_reached)) {
        let global = context.pointer_in(space::GLOBAL);
        load.set_operand(
            0,
            Builder::before(load).cast(Opcode::LLVMAddrSpaceCast, load.operand(0), global),
        );
        load.set_metadata("invariant.load", Some(context.node(&[])));
    }
    Ok(())
}
