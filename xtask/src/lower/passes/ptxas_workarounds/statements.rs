//! Reads the statements of PTX, as far as the rewrites need.

use std::collections::{HashMap, HashSet};

use crate::lower::analysis::graph::closure;

/// The pieces of `ptx` that each end with a function. Registers are numbered anew in each.
pub fn functions(ptx: &str) -> impl Iterator<Item = &str> {
    ptx.split_inclusive("\n}\n")
}

/// An instruction's operation, and the registers that it names, in order.
pub fn parse(statement: &str) -> Option<(&str, Vec<&str>)> {
    let mut words = statement.split(|c: char| c.is_whitespace() || "[]{},;+".contains(c));
    let operation = words.find(|word| !word.is_empty() && !word.starts_with('@'))?;
    Some((operation, words.filter(|word| word.starts_with('%')).collect()))
}

/// Each statement of `function`, as [`parse`] gives it.
pub fn all(function: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    function.split([';', '\n']).filter_map(parse)
}

/// These `registers`, and all to which the `links` lead from them.
pub fn follow<'a>(registers: Vec<&'a str>, links: Vec<(&'a str, &'a str)>) -> HashSet<&'a str> {
    let mut next = HashMap::<_, Vec<_>>::new();
    links.into_iter().for_each(|(from, to)| next.entry(from).or_default().push(to));
    closure(registers, |register| next.get(register).into_iter().flatten().copied())
}

/// The operation on `line`, and the text of its operands.
pub fn split(line: &str) -> Option<(&str, &str)> {
    let (operation, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    Some((operation, operands.trim()))
}

/// The `operands` of an instruction, if it has `N` of them. Each part of a vector counts as one.
pub fn listed<const N: usize>(operands: &str) -> Option<[&str; N]> {
    let parts = operands.split(',').map(|part| part.trim().trim_matches(['{', '}']));
    Vec::from_iter(parts).try_into().ok()
}

/// `ptx`, with each line for which there is a `replacement` replaced.
pub fn replace_lines(ptx: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let mut result = String::with_capacity(ptx.len());
    for line in ptx.lines() {
        match replacement(line) {
            Some(statements) => result.extend(["\t", &statements, "\n"]),
            None => result.extend([line, "\n"]),
        }
    }
    result
}
