//! Moves the coefficients of `f64` polynomials to the GPU's constant memory.
//!
//! An instruction can hold only the high word of an `f64`. For any other constant the assembler fills
//! a register with two more instructions, again in each round of a loop. One that it has to load, it
//! loads once.

use std::collections::HashMap;

use crate::llvm::{Builder, Module, space};

/// These take an eighth of the constant memory.
const MOST_CONSTANTS: usize = 1024;

/// Loads each such operand of a multiply-add.
pub fn load(module: &Module) {
    let (context, mut variables) = (module.context(), HashMap::new());
    for call in module.calls_of("llvm.fma.f64") {
        for (index, constant) in call.arguments().into_iter().enumerate() {
            let is_wide = constant.as_float().is_some_and(|number| number.to_bits() as u32 != 0);
            if !is_wide || variables.len() == MOST_CONSTANTS {
                continue;
            }
            // It stays mutable, or the code generator would put the number back.
            let variable = *variables.entry(constant).or_insert_with(|| {
                module.add_variable("coefficient", constant.ty(), space::CONSTANT, Some(constant))
            });
            let loaded = Builder::before(call).load(constant.ty(), variable);
            loaded.set_metadata("invariant.load", Some(context.node(&[])));
            call.set_operand(index, loaded);
        }
    }
}
