//! How a GPU reports a panic: raw facts, which the host turns into the message.

use std::fmt::Write;

/// The raw facts of a failure; the host formats them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FaultRecord {
    /// 0, or one of this type's constants.
    pub kind: u32,
    /// The line of the panic, or 0 if it has none.
    pub line: u32,
    /// The column of the panic.
    pub column: u32,
    /// The numbers that the message mentions.
    pub values: [u64; 3],
    /// The source file.
    pub file: Text,
    /// The message.
    pub text: Text,
    /// An array's name, or more of the message.
    pub detail: Text,
}

impl FaultRecord {
    /// `text` is the message, and `detail` follows it.
    pub const LITERAL: u32 = 1;
    /// `text` is a pattern for [`self::render`], and `detail` is a name.
    pub const PATTERN: u32 = 2;
    /// A launch that this one depends on failed, so this one did not run.
    pub const PRODUCER_FAILED: u32 = 3;
    /// The heap is full. The values are the bytes that were asked for, and those that it has.
    pub const HEAP_FULL: u32 = 4;
}

/// A string cut to a fixed room.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Text {
    /// How many of `bytes` count.
    pub len: u32,
    /// UTF-8, but for a character cut in two at the end.
    pub bytes: [u8; 508],
}

impl Text {
    /// The string.
    pub fn as_str(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes[..self.bytes.len().min(self.len as usize)])
    }
}

/// Replaces `$0`, `$1` and `$2` in `pattern` by `values`, and `$n` by `name`.
pub fn render(pattern: &str, name: &str, values: [u64; 3]) -> String {
    let mut pieces = pattern.split('$');
    let mut message = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let _ = match piece.as_bytes().first() {
            Some(digit @ b'0'..=b'2') => write!(message, "{}", values[usize::from(digit - b'0')]),
            _ => message.write_str(name),
        };
        message.push_str(piece.get(1..).unwrap_or_default());
    }
    message
}

pub(crate) const OUT_OF_BOUNDS: &str = "index out of bounds: the len is $1 but the index is $0";
pub(crate) const RANGE_OUT_OF_BOUNDS: &str = "range $0..$1 is out of range for slice of length $2";

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_not_read_as_a_pattern() {
        assert_eq!(super::render("`$n`[$0] of $2", "a$1", [3, 4, 5]), "`a$1`[3] of 5");
    }
}
