//! Lays out shared memory. Each call that asks for some gets its own.

use super::Unit;
use anyhow::{Context, Result};
use omp_device::abi::symbols::{BLOCK_MEMORY, DYNAMIC_MEMORY, TEAM_MEMORY};

use crate::llvm::{Builder, Module, Type, Value, space};

/// The variable whose size the runtime chooses.
pub const DYNAMIC: &str = "dynamic_memory";

/// The widest access.
const VECTOR_BYTES: u64 = 16;

/// A new variable that the block shares.
pub fn variable(module: &Module, name: &str, ty: Type, alignment: u64) -> Value {
    let variable = module.add_variable(name, ty, space::SHARED, Some(ty.undefined()));
    variable.set_alignment(alignment as u32);
    variable
}

/// Reads one of the registers that place a thread in its block, such as `tid.x`.
pub fn coordinate(module: &Module, builder: &Builder, register: &str) -> Value {
    let signature = module.context().int(32).function(&[]);
    builder.call(module.declare(&format!("llvm.nvvm.read.ptx.sreg.{register}"), signature), &[])
}

/// The size and alignment that `call` asks for.
fn layout(call: Value) -> Result<(u64, u64)> {
    let layout = call.operand(0).as_int().zip(call.operand(1).as_int());
    layout.context("the size of some shared memory is not a constant")
}

/// Gives each request its place, before inlining can copy it.
pub fn allocate(unit: &mut Unit) -> Result<()> {
    let Unit { module, kernel, .. } = *unit;
    let context = module.context();
    let (byte, word) = (context.int(8), context.int(32));
    for call in module.calls_of(BLOCK_MEMORY) {
        let (size, alignment) = layout(call)?;
        let memory = variable(module, "block_memory", byte.array(size.max(1)), alignment);
        call.replace(Builder::before(call).generic(memory));
    }

    let (mut places, mut end, mut widest) = (Vec::new(), 0u64, VECTOR_BYTES);
    for call in module.calls_of(TEAM_MEMORY) {
        let (size, alignment) = layout(call)?;
        let start = end.next_multiple_of(alignment.max(VECTOR_BYTES));
        places.push((call, start));
        (end, widest) = (start + size, widest.max(alignment));
    }
    let team_bytes = u32::try_from(end.next_multiple_of(widest)).ok();
    let team_bytes = team_bytes.context("its `#[shared]` variables take more than 4 GB")?;

    let dynamic = module.add_variable(DYNAMIC, byte.array(0), space::SHARED, None);
    dynamic.set_alignment(widest as u32);
    for (call, start) in places {
        let builder = Builder::before(call);
        let row =
            if kernel.has_rows() { coordinate(module, &builder, "tid.y") } else { word.zero() };
        let team = builder.offset(byte.array(team_bytes.into()), builder.generic(dynamic), row);
        call.replace(builder.offset(byte, team, word.constant(start)));
    }
    for call in module.calls_of(DYNAMIC_MEMORY) {
        call.replace(Builder::before(call).generic(dynamic));
    }
    unit.team_bytes = team_bytes;
    Ok(())
}
