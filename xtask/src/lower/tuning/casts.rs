//! Gives `as` from a float to a wide integer the GPU's own instruction.
//!
//! That saturates as Rust does, but LLVM clamps the float first, which in `f64` takes a dozen more.

use crate::llvm::{Builder, Module};

/// LLVM's name for the result, and NVIDIA's.
const INTEGERS: [(&str, &str); 4] =
    [("si.sat.i32", "i"), ("ui.sat.i32", "ui"), ("si.sat.i64", "ll"), ("ui.sat.i64", "ull")];

/// Replaces each such cast.
pub fn shorten(module: &Module) {
    for (float, letter) in [("f32", 'f'), ("f64", 'd')] {
        for (integer, letters) in INTEGERS {
            for cast in module.calls_of(&format!("llvm.fpto{integer}.{float}")) {
                let (builder, number) = (Builder::before(cast), cast.operand(0));
                let name = format!("llvm.nvvm.{letter}2{letters}.rz");
                let converted = builder.call(module.declare(&name, cast.called_type()), &[number]);
                // The instruction turns a NaN into 0 only between types of 32 bits.
                cast.replace(match (float, cast.ty().int_bits()) {
                    ("f32", Some(32)) => converted,
                    _ => builder.select(builder.is_nan(number), cast.ty().zero(), converted),
                });
            }
        }
    }
}
