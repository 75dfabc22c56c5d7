//! Keeps NVIDIA's assembler from taking a float's bits for its value.
//!
//! Up to CUDA 13.0 at least, it merges conversions that follow each other if the first starts from a
//! truth value. It overlooks that the second may read the first's float as an integer, so the bits of
//! 1.0 become 1. Adding zero parts the two, and changes no float that came from an integer.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::statements::{self, follow, functions, parse, replace_lines};

/// The registers of `function` that an instruction reads as integers, directly or through copies.
fn integers(function: &str) -> HashSet<&str> {
    let (mut found, mut copies) = (Vec::new(), Vec::new());
    for (operation, registers) in statements::all(function) {
        let Some((&result, sources)) = registers.split_first() else { continue };
        if operation.starts_with("mov.") || operation.starts_with("selp.") {
            copies.extend(sources.iter().map(|&source| (result, source)));
        } else if ![".f32", ".f64"].iter().any(|float| operation.ends_with(float))
            && !operation.starts_with("st.")
        {
            found.extend(sources);
        }
    }
    follow(found, copies)
}

/// If `line` converts an integer to a float, the register and the type of that.
fn converted(line: &str) -> Option<(&str, &str)> {
    let (operation, registers) = parse(line)?;
    let (float, source) = operation.strip_prefix("cvt.rn.")?.split_once('.')?;
    (matches!(float, "f32" | "f64") && source.starts_with(['u', 's']))
        .then_some((*registers.first()?, float))
}

/// `ptx` with an addition after each such conversion.
pub fn part(ptx: &str) -> String {
    let in_function = |function| {
        let integers = LazyCell::new(|| integers(function));
        replace_lines(function, |line| {
            let (float, ty) = converted(line).filter(|(it, _)| integers.contains(it))?;
            Some(format!("{}\n\tadd.rn.{ty} \t{float}, {float}, 0.0;", line.trim_start()))
        })
    };
    functions(ptx).map(in_function).collect()
}

#[cfg(test)]
mod tests {
    use super::part;

    #[test]
    fn only_a_float_whose_bits_are_used_gets_an_addition() {
        let convert = "\tcvt.rn.f32.u32 \t%r2, %r1;\n";
        let as_bits = "\tselp.b32 \t%r3, %r2, 0, %p1;\n\tcvt.u64.u32 \t%rd1, %r3;\n}\n";
        let added = format!("{convert}\tadd.rn.f32 \t%r2, %r2, 0.0;\n{as_bits}");
        let as_float =
            format!("{convert}\tcvt.f64.f32 \t%rd1, %r2;\n\tst.b32 \t[%rd2], %r2;\n}}\n");
        assert_eq!(part(&format!("{convert}{as_bits}{as_float}")), added + &as_float);
    }
}
