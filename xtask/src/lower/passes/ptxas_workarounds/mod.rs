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
    // Each may write instructions that those after it must see.
    conversions::part(&operands::disguise(&instructions::avoid(ptx)))
}
