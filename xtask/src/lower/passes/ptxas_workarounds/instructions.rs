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
//! - It merges the extraction of a signed byte or half with a conversion to a float, and converts the
//!   signed number even where the conversion is of an unsigned one.

use std::fmt::Write;

/// The width of one of LLVM's registers, such as `%rd7`.
fn register_bits(operand: &str) -> Option<u32> {
    match operand.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "%rs" => Some(16),
        "%r" => Some(32),
        "%rd" => Some(64),
        _ => None,
    }
}

/// The `operands` of an instruction that has `N` plain ones.
fn listed<const N: usize>(operands: &str) -> Option<[&str; N]> {
    Vec::from_iter(operands.split(',').map(str::trim)).try_into().ok()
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
         {which}.{sign}32 \t%left, %left, %right; cvt.u16.u32 {to}, %left; }}"
    )
}

/// What replaces a minimum or a maximum, if it is one of 16-bit numbers or of pairs of them.
fn extreme(operation: &str, operands: &str) -> Option<String> {
    let (which, ty) = operation.split_once('.')?;
    let [to, left, right] = listed(operands)?;
    match ty.split_at_checked(1)? {
        (sign @ ("s" | "u"), "16") => Some(wide_extreme(which, sign, [to, left, right])),
        (sign @ ("s" | "u"), "16x2") => {
            let [low, high] = [["%half0", "%half0", "%half2"], ["%half1", "%half1", "%half3"]]
                .map(|halves| wide_extreme(which, sign, halves));
            Some(format!(
                "{{ .reg .b16 %half<4>; .reg .b32 %pair;\n\t\
                 mov.b32 %pair, {left}; mov.b32 {{%half0, %half1}}, %pair;\n\t\
                 mov.b32 %pair, {right}; mov.b32 {{%half2, %half3}}, %pair;\n\t\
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
             min.u{bits} \t{to}, {from}, %negated; }}"
        ),
    })
}

/// Two shifts that extract a signed field from a number of so many `bits`, if its place is constant.
fn signed_field(bits: &str, operands: &str) -> Option<String> {
    let [to, from, start, len] = listed(operands)?;
    let [all, start, len] = [bits, start, len].map(|it| it.parse::<u32>().ok());
    let above = all?.saturating_sub(start? + len?);
    let below = above + start?;
    Some(format!("shl.b{bits} \t{to}, {from}, {above};\n\tshr.s{bits} \t{to}, {to}, {below};"))
}

/// What replaces `line`, if it holds such an instruction.
fn replacement(line: &str) -> Option<String> {
    let (operation, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    let operands = operands.trim();
    match operation {
        "sub.s16" => Some(format!("sub.u16 \t{operands};")),
        "neg.s16" => listed(operands).map(|[to, from]| format!("sub.u16 \t{to}, 0, {from};")),
        "abs.s16" | "abs.s32" | "abs.s64" => absolute(operation.strip_prefix("abs.s")?, operands),
        "bfe.s32" | "bfe.s64" => signed_field(operation.strip_prefix("bfe.s")?, operands),
        _ if operation.starts_with("min.") || operation.starts_with("max.") => {
            extreme(operation, operands)
        }
        _ if operation.starts_with("st.") => narrow_store(operation, operands),
        _ => None,
    }
}

/// `ptx`, as LLVM writes it, without those instructions.
pub fn avoid(ptx: &str) -> String {
    let mut result = String::with_capacity(ptx.len());
    for line in ptx.lines() {
        let _ = match replacement(line) {
            Some(instructions) => writeln!(result, "\t{instructions}"),
            None => writeln!(result, "{line}"),
        };
    }
    result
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
    fn a_signed_field_moves_to_the_top_and_back() {
        assert_eq!(
            avoid("\tbfe.s32 \t%r1, %r2, 8, 8;\n\tbfe.s64 \t%rd1, %rd2, 60, 8;"),
            "\tshl.b32 \t%r1, %r2, 16;\n\tshr.s32 \t%r1, %r1, 24;\n\
             \tshl.b64 \t%rd1, %rd2, 0;\n\tshr.s64 \t%rd1, %rd1, 60;\n"
        );
    }

    #[test]
    fn other_instructions_stay() {
        let ptx = "\tst.global.b32 \t[%rd1], %r2;\n\tst.b8 \t[%rd1], 0;\n\tneg.s32 \t%r1, %r2;\n\
                   \tmin.s32 \t%r1, %r2, 0;\n\tmax.f16 \t%rs1, %rs2, %rs3;\n";
        assert_eq!(avoid(ptx), ptx);
    }
}
