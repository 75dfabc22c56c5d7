//! Kernels of independent expressions, each over a few related types.

use super::grammar::{FLOATS, Grammar, INTEGERS, Type};

/// Faults tend to need several operations of one width in a row.
pub const FAMILIES: &[&[Type]] = &[
    &["i8", "u8"],
    &["i16", "u16"],
    &["i8", "u8", "i16", "u16", "i32"],
    &["u8", "i16", "f32"],
    &["i32", "u32"],
    &["i64", "u64"],
    &["i128", "u128"],
    &["i32", "u64", "f32", "f64"],
    FLOATS,
    INTEGERS,
];

fn expression(grammar: &mut Grammar) -> String {
    grammar.numbers = grammar.pick(FAMILIES).to_vec();
    let operand = |(index, ty): (usize, Type)| (format!("x.{ty}[{}]", index % 3), ty);
    let types = [(); 5].map(|()| grammar.number());
    let operands = Vec::from_iter(types.into_iter().enumerate().map(operand));
    loop {
        let template = grammar.pick(&["@", "@", "(@ as i32)", "(@ as u16)", "(@ as f32)"]);
        let depth = grammar.pick(&[2, 2, 3]);
        let text = grammar.fill(template, types[0], &operands, depth);
        if text.contains("x.") && text.len() < 300 {
            return text;
        }
    }
}

/// The batch of this `seed`, as a call of the macro `batch!`.
pub fn batch(seed: u64) -> String {
    let mut grammar = Grammar::new(!seed);
    grammar.calls = false;
    let lines = (0..crate::elements::BATCH).map(|_| format!("    {},\n", expression(&mut grammar)));
    format!("batch!({seed}, |x| [\n{}])", String::from_iter(lines))
}
