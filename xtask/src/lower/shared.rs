//! Lays out shared memory. Each call that asks for some gets its own.

use anyhow::{Context, Result};

use super::kernel::Kernel;
use crate::llvm::{Builder, Module, Type, Value};

/// Asks for memory that the block shares.
pub const BLOCK: &str = "__omp_block_memory";

/// Asks for memory that the team shares.
pub const TEAM: &str = "__omp_team_memory";

/// Asks for the part whose size the runtime chooses. The teams' memory comes first in it.
pub const DYNAMIC: &str = "__omp_dynamic_memory";

/// Shared memory's address space.
pub const SHARED_SPACE: u32 = 3;

/// The widest access.
const VECTOR_BYTES: u64 = 16;

/// A new variable that the block shares.
pub fn variable(module: &Module, name: &str, ty: Type, alignment: u64) -> Value {
    let variable = module.add_variable(name, ty, SHARED_SPACE, Some(ty.undefined()));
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

/// Gives each request its place, before inlining can copy it. Returns the bytes that a team needs.
pub fn allocate(module: &Module, kernel: &Kernel) -> Result<u32> {
    let context = module.context();
    let (byte, word) = (context.int(8), context.int(32));
    for call in module.calls_of(BLOCK) {
        let (size, alignment) = layout(call)?;
        let memory = variable(module, "block_memory", byte.array(size.max(1)), alignment);
        call.replace(Builder::before(call).generic(memory));
    }

    let (mut places, mut end, mut widest) = (Vec::new(), 0u64, VECTOR_BYTES);
    for call in module.calls_of(TEAM) {
        let (size, alignment) = layout(call)?;
        let start = end.next_multiple_of(alignment.max(VECTOR_BYTES));
        places.push((call, start));
        (end, widest) = (start + size, widest.max(alignment));
    }
    let team_bytes = u32::try_from(end.next_multiple_of(widest)).ok();
    let team_bytes = team_bytes.context("its `#[shared]` variables take more than 4 GB")?;

    let dynamic = module.add_variable("dynamic_memory", byte.array(0), SHARED_SPACE, None);
    dynamic.set_alignment(widest as u32);
    for (call, start) in places {
        let builder = Builder::before(call);
        let row =
            if kernel.has_rows() { coordinate(module, &builder, "tid.y") } else { word.zero() };
        let team = builder.offset(byte.array(team_bytes.into()), builder.generic(dynamic), row);
        call.replace(builder.offset(byte, team, word.constant(start)));
    }
    for call in module.calls_of(DYNAMIC) {
        call.replace(Builder::before(call).generic(dynamic));
    }
    Ok(team_bytes)
}
