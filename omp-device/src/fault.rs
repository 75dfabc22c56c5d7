//! How the checks in this crate fail, with the same words on both back ends.

use std::fmt::Write;

/// Panics with `pattern` as [`render`] fills it in.
#[cfg(not(omp_device))]
#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn fail(pattern: &'static str, name: &'static str, values: [usize; 3]) -> ! {
    panic!("{}", render(pattern, name, values.map(|value| value as u64)))
}

/// Ends the thread, leaving `pattern` for the host to [`render`].
#[cfg(omp_device)]
#[inline(always)]
#[track_caller]
pub(crate) fn fail(pattern: &'static str, name: &'static str, values: [usize; 3]) -> ! {
    crate::panics::with_pattern(std::panic::Location::caller(), pattern, name, values)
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
