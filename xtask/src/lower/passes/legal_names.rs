//! Renames symbols, since PTX allows few of the characters in Rust's.

use crate::llvm::Module;
use crate::lower::analysis::names::{legal, path_of};

/// How much of a Rust name a PTX symbol keeps.
const MAX_LEN: usize = 60;

/// Gives each private symbol a name that is legal, readable and its own.
pub fn legalise(module: &Module) {
    let private = module.symbols().into_iter().filter(|symbol| symbol.is_local());
    for (number, symbol) in private.enumerate() {
        let path = path_of(symbol);
        let is_anonymous = path.starts_with("alloc_") || path.starts_with("anon.");
        let mut name = legal(if is_anonymous { "constant" } else { &path });
        name.truncate(MAX_LEN);
        symbol.set_name(&format!("{name}${number}"));
    }
}
