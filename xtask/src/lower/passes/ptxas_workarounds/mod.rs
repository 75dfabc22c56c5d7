//! Keeps from NVIDIA's assembler the code that it is known to get wrong.

mod conversions;
mod copies;
pub mod exits;
mod instructions;
pub mod masks;
mod operands;
mod statements;

/// `ptx`, as LLVM writes it, with the rewrites that only its text allows.
pub fn rewrite(ptx: &str) -> String {
    operands::disguise(&instructions::avoid(&conversions::part(ptx)))
}
