//! Rewrites the PTX instructions that NVIDIA's assembler, up to CUDA 13.0 at least, gets wrong. The
//! driver holds the same assembler. Each change costs at most an instruction or two in its machine code.
//!
//! - A store may take the low bits of a wider register. LLVM's registers have no type, and if a
//!   float operation wrote this one, the assembler converts its *value* to an integer instead.
//! - It keeps a 16-bit number extended to 32 bits, and takes a signed negation or absolute value to
//!   be extended already, which is false for -32768. A subtraction counts as a negation whenever
//!   the assembler can work out that its first operand is zero.
//! - It takes an absolute value to be positive or zero, which is false for a type's least number.
//! - From sm_90 on, a 16-bit minimum or maximum can also tell whether it chose its first operand. The
//!   assembler uses that answer where the result is compared with a constant second operand.
//! - It merges the extraction of a byte or a half with the conversions around it. That loses the sign's
//!   extension before an unsigned conversion to a float, and reads the low half for the high one of a number
//!   that was extended.
//! - Where a comparison has shown which constant a number is, it takes that constant for the number's
//!   high half too, and for its complement. Counting or reversing 64 bits reads the high half.
//! - It drops the extension of a byte to 16 bits if that was extended to 64 before.
//! - It merges the high half of a 32-bit product with a 64-bit subtraction, which then borrows for a zero.
//! - It takes a choice between a zero and 1.0 or -1.0 for a converted truth value. That makes 0.0 of -0.0,
//!   and casts -1.0 to the largest unsigned number. It also takes a chosen -0.0 to have no sign.

use std::fmt::Write;

use super::copies::with_copies;
use super::statements::{listed, replace_lines, split};

/// These floats, as LLVM writes them.
const ONE: &str = "0f3F800000";
const MINUS_ONE: &str = "0fBF800000";
const MINUS_ZERO: &str = "0f80000000";

/// The width of one of LLVM's registers, such as `%rd7`.
fn register_bits(operand: &str) -> Option<u32> {
    match operand.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "%rs" => Some(16),
        "%r" => Some(32),
        "%rd" => Some(64),
        _ => None,
    }
}

/// The store, with each source that is wider than it first moved to a register of integer type.
fn narrow_store(operation: &str, operands: &str) -> Option<String> {
    let bits: u32 = operation.rsplit('.').next()?.strip_prefix(['b', 'u', 's'])?.parse().ok()?;
    let (address, value) = operands.split_once("],")?;
    let mut moves = String::new();
    let mut source = |(index, operand): (usize, &str)| match register_bits(operand) {
        Some(width) if width > bits => {
            let integer = format!("%bits{index}");
            let _ = write!(moves, ".reg .u{width} {integer}; mov.b{width} {integer}, {operand}; ");
            integer
        }
        _ => operand.to_owned(),
    };
    let parts = value.trim().trim_matches(['{', '}']).split(',').map(str::trim);
    let sources = Vec::from_iter(parts.enumerate().map(&mut source)).join(", ");
    let value = if value.contains('{') { format!("{{{sources}}}") } else { sources };
    (!moves.is_empty()).then(|| format!("{{ {moves}\n\t{operation} \t{address}], {value}; }}"))
}

/// The minimum or maximum (`which`) of two 16-bit numbers with this `sign`, worked out in 32 bits.
fn wide_extreme(which: &str, sign: &str, [to, left, right]: [&str; 3]) -> String {
    format!(
        "{{ .reg .b32 %left, %right; cvt.{sign}32.{sign}16 %left, {left}; \
         cvt.{sign}32.{sign}16 %right, {right};\n\t\
         {which}.{sign}32 \t%left, %left, %right;\n\tcvt.u16.u32 {to}, %left; }}"
    )
}

/// What replaces a minimum or a maximum, if it is one of 16-bit numbers or of pairs of them.
fn extreme(operation: &str, operands: &str) -> Option<String> {
    let (which, ty) = operation.split_once('.')?;
    let [to, left, right] = listed(operands)?;
    match ty.split_at_checked(1)? {
        (sign @ ("s" | "u"), "16") => Some(wide_extreme(which, sign, [to, left, right])),
        (sign @ ("s" | "u"), "16x2") => {
            let left = halves(32, ["%half0", "%half1", left]);
            let right = halves(32, ["%half2", "%half3", right]);
            let [low, high] = [["%half0", "%half0", "%half2"], ["%half1", "%half1", "%half3"]]
                .map(|halves| wide_extreme(which, sign, halves));
            Some(format!(
                "{{ .reg .b16 %half<4>;\n\t{left}\n\t{right}\n\t\
                 {low}\n\t{high}\n\tmov.b32 \t{to}, {{%half0, %half1}}; }}"
            ))
        }
        _ => None,
    }
}

/// The absolute value of a number of so many `bits`. One of 16 is worked out in 32, where it cannot wrap.
fn absolute(bits: &str, operands: &str) -> Option<String> {
    let [to, from] = listed(operands)?;
    Some(match bits {
        "16" => format!(
            "{{ .reg .s32 %wide; cvt.s32.s16 %wide, {from};\n\t\
             abs.s32 \t%wide, %wide; cvt.u16.u32 {to}, %wide; }}"
        ),
        _ => format!(
            "{{ .reg .b{bits} %negated; sub.u{bits} %negated, 0, {from};\n\t\
             min.u{bits} \t{to}, {from}, %negated;\n\t}}"
        ),
    })
}

/// The extraction of a whole byte or half as a choice of bytes, if it is one.
fn field(is_signed: bool, operands: &str) -> Option<String> {
    let [to, from, start, len] = listed(operands)?;
    let [start, len]: [u32; 2] = [start.parse().ok()?, len.parse().ok()?];
    if !matches!((start, len), (0 | 8 | 16 | 24, 8) | (0 | 16, 16)) {
        return None;
    }
    // Each digit picks a byte. A 4 picks a zero, and adding 8 gives a byte's sign in all bits.
    let (first, last) = (start / 8, (start + len) / 8 - 1);
    let filler = if is_signed { 8 + last } else { 4 };
    let digit = |at: u32| (if first + at <= last { first + at } else { filler }) << (4 * at);
    Some(format!("prmt.b32 \t{to}, {from}, 0, {:#x};", (0..4).map(digit).sum::<u32>()))
}

/// Splits a number of so many `bits` into halves, with a shift for the high one. The low one may be `_`.
fn halves(bits: u32, [low, high, from]: [&str; 3]) -> String {
    let (half, cut) = (bits / 2, format!("cvt.u{}.u{bits}", bits / 2));
    let low = if low == "_" { String::new() } else { format!(" {cut} {low}, %whole;") };
    format!(
        "{{ .reg .b{bits} %whole; mov.b{bits} %whole, {from};{low}\n\t\
         shr.u{bits} \t%whole, %whole, {half}; {cut} {high}, %whole; }}"
    )
}

/// What replaces a move of so many `bits`, if it takes a number's high half.
fn unpacking(bits: u32, operands: &str) -> Option<String> {
    let parts @ [_, high, _] = listed(operands.strip_prefix('{')?)?;
    (high != "_").then(|| halves(bits, parts))
}

/// The extension of a byte's sign to 16 bits, by way of 32.
fn signed_byte(operands: &str) -> Option<String> {
    let [to, from] = listed(operands)?;
    (register_bits(to)? == 16).then(|| {
        format!("{{ .reg .b32 %wide; cvt.s32.s8 %wide, {from}; cvt.u16.u32 {to}, %wide; }}")
    })
}

/// The high half of a product of 32-bit numbers with this `sign`, taken from the whole product.
fn high_product(sign: &str, operands: &str) -> Option<String> {
    let [to, left, right] = listed(operands)?;
    let high = halves(64, ["_", to, "%product"]);
    Some(format!(
        "{{ .reg .b64 %product; mul.wide.{sign}32 %product, {left}, {right};\n\t{high} }}"
    ))
}

/// A choice between floats as one between their bits, if it could be taken for a converted truth value.
fn choice(operands: &str) -> Option<String> {
    let [_, left, right, _] = listed(operands)?;
    let is_at_risk = |first: &str, second: &str| {
        [MINUS_ZERO, MINUS_ONE].contains(&first) || first == ONE && second.starts_with('%')
    };
    (is_at_risk(left, right) || is_at_risk(right, left)).then(|| format!("selp.b32 \t{operands};"))
}

/// What replaces `line`, if it holds such an instruction.
fn replacement(line: &str) -> Option<String> {
    let (operation, operands) = split(line)?;
    match operation {
        "sub.s16" => Some(format!("sub.u16 \t{operands};")),
        "neg.s16" => listed(operands).map(|[to, from]| format!("sub.u16 \t{to}, 0, {from};")),
        "abs.s16" | "abs.s32" | "abs.s64" => absolute(operation.strip_prefix("abs.s")?, operands),
        "bfe.s32" | "bfe.u32" => field(operation == "bfe.s32", operands),
        "mov.b32" => unpacking(32, operands),
        "mov.b64" => unpacking(64, operands),
        "cvt.s16.s8" | "cvt.s8.s32" | "cvt.s8.s64" => signed_byte(operands),
        "mul.hi.s32" => high_product("s", operands),
        "mul.hi.u32" => high_product("u", operands),
        "not.b16" | "not.b32" | "not.b64" | "popc.b64" | "clz.b64" | "brev.b64" => {
            let ([to, from], (_, bits)) = (listed(operands)?, operation.split_once(".b")?);
            with_copies(operation, to, &[from], bits.parse().ok()?, |_| true)
        }
        "xor.b32" => replacement(&format!("not.b32 {};", operands.strip_suffix(", -1")?)),
        "selp.f32" => choice(operands),
        _ if operation.starts_with("min.") || operation.starts_with("max.") => {
            extreme(operation, operands)
        }
        _ if operation.starts_with("st.") => narrow_store(operation, operands),
        _ => None,
    }
}

/// `ptx`, as LLVM writes it, without those instructions.
pub fn avoid(ptx: &str) -> String {
    replace_lines(ptx, replacement)
}

#[cfg(test)]
mod tests {
    use super::avoid;

    #[test]
    fn only_the_wider_parts_of_a_vector_move() {
        assert_eq!(
            avoid("\tst.shared.v4.b16 \t[%rd1+8], {%rs1, %r2, 7, %rd3};"),
            "\t{ .reg .u32 %bits1; mov.b32 %bits1, %r2; .reg .u64 %bits3; mov.b64 %bits3, %rd3; \n\
             \tst.shared.v4.b16 \t[%rd1+8], {%rs1, %bits1, 7, %bits3}; }\n"
        );
    }

    #[test]
    fn each_half_of_a_pair_gets_its_own_maximum() {
        let ptx = avoid("\tmax.u16x2 \t%r1, %r2, 327685;");
        assert_eq!((ptx.matches("max.u32").count(), ptx.matches("max.").count()), (2, 2), "{ptx}");
        assert!(ptx.ends_with("mov.b32 \t%r1, {%half0, %half1}; }\n"), "{ptx}");
    }

    #[test]
    fn a_whole_byte_or_half_is_picked_with_its_sign_or_with_zeros() {
        for (field, digits) in [
            ("s32 \t%r1, %r2, 8, 8", "0x9991"),
            ("s32 \t%r1, %r2, 16, 16", "0xbb32"),
            ("u32 \t%r1, %r2, 24, 8", "0x4443"),
            ("u32 \t%r1, %r2, 0, 16", "0x4410"),
        ] {
            assert_eq!(
                avoid(&format!("\tbfe.{field};")),
                format!("\tprmt.b32 \t%r1, %r2, 0, {digits};\n")
            );
        }
    }

    #[test]
    fn other_instructions_stay() {
        let ptx = "\tst.global.b32 \t[%rd1], %r2;\n\tst.b8 \t[%rd1], 0;\n\tneg.s32 \t%r1, %r2;\n\
                   \tmin.s32 \t%r1, %r2, 0;\n\tmax.f16 \t%rs1, %rs2, %rs3;\n\
                   \tbfe.s32 \t%r1, %r2, 4, 8;\n\tmov.b32 \t%r1, {%rs1, %rs2};\n\tmov.b32 \t{%rs1, _}, %r1;\n";
        assert_eq!(avoid(ptx), ptx);
    }
}
