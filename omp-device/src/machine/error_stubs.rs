//! What error types ask of the operating system, as a kernel answers it. Only a backtrace that the kernel has
//! made gets here, since one of the host's cannot be copied.

use std::backtrace::Backtrace;
use std::fmt::{Formatter, Result};

#[unsafe(export_name = symbol!(BACKTRACE))]
fn backtrace() -> Backtrace {
    Backtrace::disabled()
}

#[unsafe(export_name = symbol!(DEBUG_BACKTRACE))]
fn debug_backtrace(_: &Backtrace, formatter: &mut Formatter<'_>) -> Result {
    formatter.write_str("<disabled>")
}

#[unsafe(export_name = symbol!(DISPLAY_BACKTRACE))]
fn display_backtrace(_: &Backtrace, formatter: &mut Formatter<'_>) -> Result {
    formatter.write_str("disabled backtrace")
}

/// C's `strerror_r`. The code that formats any `io::Error` mentions it, for those that are a number.
#[unsafe(export_name = concat!(symbol!(MATH), "__xpg_strerror_r"))]
fn error_text(_number: i32, _text: *mut u8, _room: usize) -> i32 {
    panic!("a kernel cannot look up the text of an error from the operating system")
}
