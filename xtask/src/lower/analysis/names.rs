//! Symbols' names: as Rust spells them, and as PTX allows.

use crate::llvm::Value;

/// The Rust path of `symbol`, without its hash.
pub fn path_of(symbol: Value) -> String {
    demangled(&symbol.name())
}

/// Where two symbols have one name, LLVM adds a number to the second, and for a GPU with no dot before it.
fn demangled(name: &str) -> String {
    let lengths = name.trim_end_matches(|it: char| it.is_ascii_digit()).len()..=name.len();
    let found = lengths.rev().find_map(|len| rustc_demangle::try_demangle(&name[..len]).ok());
    found.map_or_else(|| name.into(), |path| format!("{path:#}"))
}

/// `path` without the type arguments that end it, which only one of the mangling schemes records.
pub fn without_arguments(path: &str) -> &str {
    path.split_once("::<").map_or(path, |(function, _)| function)
}

/// Whether the function at `path` is part of `core::fmt`, or implements one of its traits.
pub fn formats(path: &str) -> bool {
    path.contains("core::fmt::")
}

fn starts_in_std(path: &str) -> bool {
    let owner = path.trim_start_matches(['<', '&']);
    ["core::", "alloc::", "std::"].iter().any(|it| owner.starts_with(it))
}

/// Whether the function at `path` is one of the standard library's, or only formats.
pub fn is_std_or_formats(path: &str) -> bool {
    starts_in_std(path) || formats(path)
}

/// Whether its code is the standard library's, whatever trait it implements: it belongs to a module of
/// that, to a primitive type or to a type parameter.
pub fn is_written_in_std(path: &str) -> bool {
    let owner = path.split(' ').next().unwrap_or_default();
    starts_in_std(owner) || owner.starts_with('<') && !owner.contains("::")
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
    use super::{demangled, legal};

    #[test]
    fn a_number_that_llvm_has_added_is_no_part_of_the_path() {
        let names = ["_ZN1a4log217h96d64b886dc40efdE99", "_RNvC1a4log27", "_RNvC1a4log2", "log2"];
        assert_eq!(names.map(demangled), ["a::log2", "a::log2", "a::log2", "log2"]);
    }

    #[test]
    fn any_name_becomes_an_identifier() {
        assert_eq!(legal("<a::B as c>::größe.1"), "_a_B_as_c_gru00f6u00dfe_1");
        assert_eq!([legal(""), legal("2d")], ["_", "_2d"]);
    }
}
