//! Symbols' names: as Rust spells them, and as PTX allows.

use crate::llvm::Value;

/// The Rust path of `symbol`, without its hash.
pub fn path_of(symbol: Value) -> String {
    format!("{:#}", rustc_demangle::demangle(&symbol.name()))
}

/// `path` without the type arguments that end it, which only one of the mangling schemes records.
pub fn without_arguments(path: &str) -> &str {
    path.split_once("::<").map_or(path, |(function, _)| function)
}

/// Whether the function at `path` is one of the standard library's, or only formats.
pub fn is_of_std(path: &str) -> bool {
    let owner = path.trim_start_matches(['<', '&']);
    ["core::", "alloc::", "std::"].iter().any(|it| owner.starts_with(it))
        || path.contains("core::fmt::")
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

#[cfg(test)]
mod tests {
    use super::legal;

    #[test]
    fn any_name_becomes_an_identifier() {
        assert_eq!(legal("<a::B as c>::größe.1"), "_a_B_as_c_gru00f6u00dfe_1");
        assert_eq!([legal(""), legal("2d")], ["_", "_2d"]);
    }
}
