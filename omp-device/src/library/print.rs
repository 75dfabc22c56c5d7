//! `omp::println!`: the kernel stores raw values, and the host formats them when it has ended.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::Report;
use crate::machine::intrinsics::{self, ON_GPU};

/// The most lines that one launch prints.
pub const CAPACITY: usize = 16384;

/// The most values in a line.
pub const MAX_VALUES: usize = 8;

/// The host's half of one `omp::println!`.
pub struct Format {
    /// A hash of the call's text, which is never 0.
    pub id: u64,
    /// Prints the line.
    pub print: fn(&[Printed; MAX_VALUES]),
}

/// Adds a [`Format`] to the section in which the linker collects them. `inventory` would do the same,
/// but leaves a warning in the user's crate that no attribute can silence.
#[doc(hidden)]
#[macro_export]
macro_rules! __register_format {
    ($section:expr, $format:expr) => {
        #[cfg(target_os = "linux")]
        #[used]
        #[unsafe(link_section = $section)]
        static FORMAT: $crate::library::print::Format = $format;
    };
}
pub use __register_format as register_format;

/// The program's formats.
#[cfg(target_os = "linux")]
fn formats() -> &'static [Format] {
    // Makes the linker define the section's bounds even if the program prints nothing.
    register_format!(symbol!(FORMATS), Format { id: 0, print: |_| {} });
    unsafe extern "Rust" {
        #[link_name = symbol!(FORMATS_START)]
        static START: [Format; 0];
        #[link_name = symbol!(FORMATS_STOP)]
        static STOP: [Format; 0];
    }
    // The optimiser must not take the bounds for two empty arrays.
    let bounds = [&raw const START, &raw const STOP];
    let [start, stop] = std::hint::black_box(bounds).map(|bound| bound.cast::<Format>());
    // SAFETY: the linker puts these symbols around the section, which holds only `Format`s.
    unsafe { std::slice::from_raw_parts(start, stop.offset_from_unsigned(start)) }
}

/// Only Linux offloads.
#[cfg(not(target_os = "linux"))]
fn formats() -> &'static [Format] {
    &[]
}

/// One call's record.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Line {
    /// The [`Format`]'s, or 0 where no line was written.
    pub id: u64,
    /// Its arguments.
    pub values: [Printed; MAX_VALUES],
}

impl Line {
    /// Prints the line.
    pub fn print(&self) {
        if let Some(format) = formats().iter().find(|format| format.id == self.id) {
            (format.print)(&self.values);
        }
    }
}

/// Prints a line, now or when the launch has ended.
#[inline(always)]
pub fn line<const N: usize>(id: u64, arguments: [Printed; N], print: fn(&[Printed; MAX_VALUES])) {
    let mut values = [Printed::Bool(false); MAX_VALUES];
    values[..N].copy_from_slice(&arguments);
    if ON_GPU { log_line(&Line { id, values }) } else { print(&values) }
}

/// The PTX step looks for this name to learn that a kernel needs a log.
#[inline(never)]
#[cfg_attr(omp_device, unsafe(export_name = symbol!(PRINT)))]
fn log_line(line: &Line) {
    // SAFETY: the runtime gave the launch a log, and the counter gives each line its own place.
    unsafe {
        let control = &*intrinsics::control();
        let report = control.report as *mut Report;
        let full = control.printed.load(Relaxed) as usize >= CAPACITY;
        match if full { CAPACITY } else { control.printed.fetch_add(1, Relaxed) as usize } {
            index @ ..CAPACITY => ((*report).log as *mut Line).add(index).write(*line),
            _ => (&raw mut (*report).log_overflowed).write_volatile(1),
        }
    }
}

/// The start of a string.
#[derive(Clone, Copy)]
pub struct Excerpt {
    len: u8,
    bytes: [u8; 46],
}

/// What `omp::println!` accepts: a number, a `bool`, a `char` or a string.
#[diagnostic::on_unimplemented(
    message = "`omp::println!` cannot print a `{Self}`",
    note = "it prints numbers, `bool`, `char` and `&str`; print the fields one by one"
)]
pub trait Printable {
    #[doc(hidden)]
    fn printed(&self) -> Printed;
}

impl<T: Printable + ?Sized> Printable for &T {
    #[inline(always)]
    fn printed(&self) -> Printed {
        (**self).printed()
    }
}

impl<T: Printable + ?Sized> Printable for &mut T {
    #[inline(always)]
    fn printed(&self) -> Printed {
        (**self).printed()
    }
}

impl Printable for str {
    #[inline]
    fn printed(&self) -> Printed {
        let mut bytes = [0; 46];
        let len = self.floor_char_boundary(bytes.len());
        bytes[..len].copy_from_slice(&self.as_bytes()[..len]);
        Printed::Str(Excerpt { len: len as u8, bytes })
    }
}

macro_rules! printed {
    (integers: $($int:ident $i:ty),*; floats: $($float:ident $f:ty),*; others: $($other:ident $o:ty),*) => {
        printed!(@types $($int $i,)* $($float $f,)* $($other $o),*);
        printed!(@traits [Display Debug] [$($int)* $($float)* $($other)*]);
        printed!(@traits [LowerExp UpperExp] [$($int)* $($float)*]);
        printed!(@traits [LowerHex UpperHex Binary Octal] [$($int)*]);
    };
    (@types $($variant:ident $type:ty),*) => {
        /// A value on its way to the host.
        #[derive(Clone, Copy)]
        #[allow(missing_docs)]
        pub enum Printed {
            $($variant($type),)*
            Str(Excerpt),
        }

        $(impl Printable for $type {
            #[inline(always)]
            fn printed(&self) -> Printed {
                Printed::$variant(*self)
            }
        })*
    };
    (@traits [$($trait:ident)*] $variants:tt) => { $(printed!(@trait $trait $variants);)* };
    (@text Debug) => { <str as fmt::Debug>::fmt };
    (@text $other:ident) => { <str as fmt::Display>::fmt };
    (@trait $trait:ident [$($variant:ident)*]) => {
        impl fmt::$trait for Printed {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                #[allow(unreachable_patterns)]
                match self {
                    $(Self::$variant(value) => fmt::$trait::fmt(value, formatter),)*
                    Self::Str(text) => printed!(@text $trait)(&*String::from_utf8_lossy(&text.bytes[..text.len.into()]), formatter),
                    other => fmt::Display::fmt(other, formatter),
                }
            }
        }
    };
}
printed! {
    integers: U8 u8, U16 u16, U32 u32, U64 u64, U128 u128, Usize usize,
        I8 i8, I16 i16, I32 i32, I64 i64, I128 i128, Isize isize;
    floats: F32 f32, F64 f64;
    others: Bool bool, Char char
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn a_line_finds_its_format() {
        static TEXT: Mutex<String> = Mutex::new(String::new());
        register_format!(
            symbol!(FORMATS),
            Format {
                id: 7,
                print: |values| *TEXT.lock().unwrap() += &format!("{:#x};", values[0]),
            }
        );
        for id in [0, 7, 9] {
            Line { id, values: [255u8.printed(); MAX_VALUES] }.print();
        }
        assert_eq!(*TEXT.lock().unwrap(), "0xff;");
    }

    #[test]
    fn a_string_keeps_its_quotes_under_debug() {
        assert_eq!(format!("{0:?} {0:>4}", "a\tb".printed()), format!("{0:?} {0:>4}", "a\tb"));
    }
}
