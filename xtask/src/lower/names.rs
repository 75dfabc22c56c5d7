//! Symbols' names: as Rust spells them, and as PTX allows.

use crate::llvm::{Module, Value};

/// How much of a Rust name a PTX symbol keeps.
const MAX_LEN: usize = 60;

/// The Rust path of `symbol`, without its hash.
pub fn path_of(symbol: Value) -> String {
    format!("{:#}", rustc_demangle::demangle(&symbol.name()))
}

/// `path` without the type arguments that end it, which only one of the mangling schemes records.
pub fn without_arguments(path: &str) -> &str {
    path.split_once("::<").map_or(path, |(function, _)| function)
}

/// `name` as a PTX identifier.
pub fn legal(name: &str) -> String {
    let mut legal = String::new();
    for character in name.chars() {
        if character.is_ascii_alphanumeric() {
            legal.push(character);
        } else if !character.is_ascii() {
            legal += &format!("u{:04x}", u32::from(character));
        } else if !legal.ends_with('_') {
            legal.push('_');
        }
    }
    if !legal.starts_with(|first: char| !first.is_ascii_digit()) {
        legal.insert(0, '_');
    }
    legal
}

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

#[cfg(test)]
mod tests {
    use super::legal;

    #[test]
    fn any_name_becomes_an_identifier() {
        assert_eq!(legal("<a::B as c>::größe.1"), "_a_B_as_c_gru00f6u00dfe_1");
        assert_eq!([legal(""), legal("2d")], ["_", "_2d"]);
    }
}
