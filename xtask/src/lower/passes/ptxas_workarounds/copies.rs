//! Gives NVIDIA's assembler copies of registers in place of the registers, where it would otherwise merge
//! instructions wrongly. It sees through such a copy only afterwards, and then removes it.

/// An `operation` whose `sources` have so many `bits`. Each that `is_hidden` is read from a copy.
pub fn with_copies(
    operation: &str,
    to: &str,
    sources: &[&str],
    bits: u32,
    is_hidden: impl Fn(&str) -> bool,
) -> Option<String> {
    let mut copies = String::new();
    let mut source = |(index, &from): (usize, &&str)| {
        if !from.starts_with('%') || !is_hidden(from) {
            return from.to_owned();
        }
        let copy = format!("%copy{index}");
        copies += &match bits {
            64 => format!(
                "cvt.u32.u64 %part0, {from}; shr.u64 %long, {from}, 32; cvt.u32.u64 %part1, %long;\n\t\
                 mov.b64 {copy}, {{%part0, %part1}};\n\t"
            ),
            _ => format!("cvt.u64.u{bits} %long, {from}; cvt.u{bits}.u64 {copy}, %long;\n\t"),
        };
        copy
    };
    let sources = Vec::from_iter(sources.iter().enumerate().map(&mut source)).join(", ");
    let registers = format!(".reg .b64 %long; .reg .b32 %part<2>; .reg .b{bits} %copy<2>;");
    (!copies.is_empty())
        .then(|| format!("{{ {registers}\n\t{copies}{operation} \t{to}, {sources}; }}"))
}
