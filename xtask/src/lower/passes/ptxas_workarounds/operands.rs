//! Rewrites the instructions that NVIDIA's assembler, up to CUDA 13.0 at least, gets wrong only for certain
//! operands. Each change costs at most an instruction or two in its machine code.
//!
//! - On sm_90 and sm_100 it merges two 32-bit minima or maxima into one of three numbers, and drops the
//!   negation of an operand. A subtraction or a product is a negation whenever the assembler can work out a
//!   0 or a -1, as in the first round of a loop.
//! - It takes the absolute value of an `f32` to be above every negative number, which is false for NaN.
//! - It takes a float's minimum with 1, and then its maximum with 0, in the other order. NaN then gives 0.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::copies::with_copies;
use super::statements::{self, follow, functions, listed, replace_lines, split};

const NEGATIONS: [&str; 6] =
    ["neg.s32", "sub.s32", "sub.u32", "sub.u16", "mul.lo.s32", "mul.wide.s16"];

/// How the operations start whose result may be one of their operands, or that with another sign.
const PASSING_ON: [&str; 7] =
    ["mov.", "selp.", "cvt.s32.s16", "cvt.u32.u16", "neg.f32", "min.f32", "max.f32"];

/// The registers of `function` that may hold the result of one of the `operations`.
fn results<'a>(function: &'a str, operations: &[&str]) -> HashSet<&'a str> {
    let (mut found, mut copies) = (Vec::new(), Vec::new());
    for (operation, registers) in statements::all(function) {
        let Some((&result, sources)) = registers.split_first() else { continue };
        if operations.contains(&operation) {
            found.push(result);
        } else if PASSING_ON.iter().any(|copy| operation.starts_with(copy)) {
            copies.extend(sources.iter().map(|&source| (source, result)));
        }
    }
    follow(found, copies)
}

/// A comparison as the negation of its `opposite`, if an operand is one of the `absolutes`.
fn comparison(opposite: &str, operands: &str, absolutes: &HashSet<&str>) -> Option<String> {
    let [to, left, right] = listed(operands)?;
    (absolutes.contains(left) || absolutes.contains(right))
        .then(|| format!("setp.{opposite}.f32 \t{operands};\n\tnot.pred \t{to}, {to};"))
}

/// `ptx` with those instructions in forms that the assembler gets right.
pub fn disguise(ptx: &str) -> String {
    let in_function = |function| {
        let negations = LazyCell::new(|| results(function, &NEGATIONS));
        let absolutes = LazyCell::new(|| results(function, &["abs.f32"]));
        let minima = LazyCell::new(|| results(function, &["min.f32", "min.f64"]));
        replace_lines(function, |line| {
            let (operation, operands) = split(line)?;
            let hide = |bits, registers: &HashSet<&str>| {
                let [to, left, right] = listed(operands)?;
                with_copies(operation, to, &[left, right], bits, |it| registers.contains(it))
            };
            match operation {
                "min.s32" | "max.s32" | "min.u32" | "max.u32" => hide(32, &negations),
                "max.f32" => hide(32, &minima),
                "max.f64" => hide(64, &minima),
                "setp.lt.f32" => comparison("geu", operands, &absolutes),
                "setp.le.f32" => comparison("gtu", operands, &absolutes),
                "setp.gt.f32" => comparison("leu", operands, &absolutes),
                "setp.ge.f32" => comparison("ltu", operands, &absolutes),
                _ => None,
            }
        })
    };
    functions(ptx).map(in_function).collect()
}

#[cfg(test)]
mod tests {
    use super::disguise;

    #[test]
    fn only_an_operand_that_may_be_negated_is_copied() {
        let start = "\tneg.s32 \t%r1, %r2;\n\tmov.b32 \t%r3, %r1;\n";
        let other = "\tmax.s32 \t%r4, %r2, %r3;\n}\n";
        let ptx = disguise(&format!("{start}{other}{other}"));
        let steps =
            "cvt.u64.u32 %long, %r3; cvt.u32.u64 %copy1, %long;\n\tmax.s32 \t%r4, %r2, %copy1; }";
        assert!(ptx.starts_with(start) && ptx.ends_with(&format!("{steps}\n}}\n{other}")), "{ptx}");
    }

    #[test]
    fn only_a_comparison_of_an_absolute_value_is_turned_around() {
        let start = "\tabs.f32 \t%r1, %r2;\n\tsetp.gt.f32 \t%p1, %r2, %r3;\n";
        assert_eq!(
            disguise(&format!("{start}\tsetp.lt.f32 \t%p2, %r3, %r1;\n")),
            format!("{start}\tsetp.geu.f32 \t%p2, %r3, %r1;\n\tnot.pred \t%p2, %p2;\n")
        );
    }
}
