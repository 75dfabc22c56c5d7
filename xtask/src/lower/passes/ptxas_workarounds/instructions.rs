//! Rewrites the PTX instructions that NVIDIA's assembler, up to CUDA 13.0 at least, gets wrong. The
//! driver holds the same assembler, and none of these changes survives into its machine code, save
//! the extension that was missing.
//!
//! - A store may take the low bits of a wider register. LLVM's registers have no type, and if a
//!   float operation wrote this one, the assembler converts its *value* to an integer instead.
//! - It keeps a 16-bit number extended to 32 bits, and takes a signed negation or absolute value to
//!   be extended already, which is false for -32768. A subtraction counts as a negation whenever
//!   the assembler can work out that its first operand is zero.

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

/// What replaces `line`, if it holds such an instruction.
fn replacement(line: &str) -> Option<String> {
    let (operation, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    let operands = operands.trim();
    let pair = || operands.split_once(',').map(|(to, from)| (to, from.trim()));
    match operation {
        "sub.s16" => Some(format!("sub.u16 \t{operands};")),
        "neg.s16" => pair().map(|(to, from)| format!("sub.u16 \t{to}, 0, {from};")),
        "abs.s16" => pair().map(|(to, from)| {
            format!(
                "{{ .reg .s32 %wide; cvt.s32.s16 %wide, {from};\n\t\
                 abs.s32 \t%wide, %wide; cvt.u16.u32 {to}, %wide; }}"
            )
        }),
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
    fn other_instructions_stay() {
        let ptx = "\tst.global.b32 \t[%rd1], %r2;\n\tst.b8 \t[%rd1], 0;\n\tneg.s32 \t%r1, %r2;\n";
        assert_eq!(avoid(ptx), ptx);
    }
}
