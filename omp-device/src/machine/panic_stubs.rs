//! What a panic becomes on a GPU: the thread records raw facts and exits, since `trap` would end
//! the process's use of the device. The PTX step points `core`'s entry points at these functions.

use std::fmt::Arguments;
use std::panic::Location;
use std::sync::atomic::Ordering::Relaxed;

use super::intrinsics;
use crate::abi::{self, Control, FaultRecord, Report, Text};

type Place = &'static Location<'static>;

/// A string, or the template of an `Arguments`, in the form that `Arguments` itself has.
#[derive(Clone, Copy)]
#[repr(C)]
struct Message {
    start: *const u8,
    /// Odd for a string, whose length it then holds above that bit; 0 for a template.
    tagged_len: usize,
}

impl Message {
    const NONE: Self = Self::of("");

    #[inline(always)]
    const fn of(text: &str) -> Self {
        Self { start: text.as_ptr(), tagged_len: text.len() << 1 | 1 }
    }

    /// Forgets the values, so that they and their formatting code are never needed.
    #[inline(always)]
    fn fixed_part(arguments: Arguments<'_>) -> Self {
        if let Some(text) = arguments.as_str() {
            return Self::of(text);
        }
        // SAFETY: `Arguments` is two pointers, the template first. The tests of panic messages
        // would show a change.
        let [start, _] = unsafe { std::mem::transmute::<Arguments<'_>, [*const u8; 2]>(arguments) };
        Self { start, tagged_len: 0 }
    }

    /// Writes the text, with `{}` for each value.
    #[inline(always)]
    unsafe fn store(self, to: *mut Text) {
        let mut len = 0usize;
        let mut push = |from: *const u8, count: usize| {
            let mut done = 0;
            while done < count && len < size_of::<Text>() - 4 {
                // SAFETY: `from` has `count` bytes, and `len` is inside `to`. Volatile keeps this
                // loop small.
                unsafe {
                    (&raw mut (*to).bytes).cast::<u8>().add(len).write_volatile(*from.add(done))
                };
                (done, len) = (done.wrapping_add(1), len.wrapping_add(1));
            }
        };
        let mut at = self.start;
        // SAFETY: this follows the encoding documented on `core::fmt::Arguments`.
        unsafe {
            loop {
                let (piece, count, next) = match self.tagged_len {
                    0 => match usize::from(*at) {
                        0 => break,
                        n @ ..0x80 => (at.add(1), n, at.add(n).add(1)),
                        0x80 => {
                            let n = usize::from(*at.add(1)) | usize::from(*at.add(2)) << 8;
                            (at.add(3), n, at.add(n).add(3))
                        }
                        options => {
                            let fields = (options & 0xe).count_ones() as usize;
                            (b"{}".as_ptr(), 2, at.add((options & 1) << 2).add(fields << 1).add(1))
                        }
                    },
                    tagged => (at, tagged >> 1, std::ptr::null()),
                };
                push(piece, count);
                if next.is_null() {
                    break;
                }
                at = next;
            }
            (*to).len = len as u32;
        }
    }
}

/// The launch's record, with `place` in it, unless another thread has failed first.
///
/// # Safety
/// `control` is the launch's.
#[inline(always)]
unsafe fn claim(control: *mut Control, place: Option<Place>) -> Option<*mut FaultRecord> {
    // SAFETY: the scratch outlives the launch, and only the thread that wins the swap writes.
    unsafe {
        if (*control).fault.load(Relaxed) != 0 || (*control).fault.swap(1, Relaxed) != 0 {
            return None;
        }
        let record = &raw mut (*((*control).report as *mut Report)).fault;
        (*record).line = place.map_or(0, Location::line);
        (*record).column = place.map_or(0, Location::column);
        Message::of(place.map_or("", Location::file)).store(&raw mut (*record).file);
        Some(record)
    }
}

/// Records the launch's first failure. It stays out of line, and takes only scalars, so that a
/// check costs a kernel few registers and no stack.
#[allow(clippy::too_many_arguments)]
#[inline(never)]
#[unsafe(export_name = symbol!(RECORD_FAULT))]
unsafe extern "C" fn record_fault(
    control: *mut Control,
    kind: u32,
    place: Option<Place>,
    text: Message,
    detail: *const u8,
    detail_len: usize,
    a: usize,
    b: usize,
    c: usize,
) -> ! {
    // SAFETY: the scratch outlives the launch, and only the thread that claims the record writes.
    unsafe {
        if let Some(record) = claim(control, place) {
            (*record).values = [a as u64, b as u64, c as u64];
            text.store(&raw mut (*record).text);
            Message { start: detail, tagged_len: detail_len }.store(&raw mut (*record).detail);
            (*record).kind = kind;
        }
    }
    intrinsics::exit()
}

#[inline(always)]
fn record(
    kind: u32,
    place: Option<Place>,
    text: Message,
    detail: Message,
    values: [usize; 3],
) -> ! {
    let [a, b, c] = values;
    // SAFETY: both messages were made from live strings or templates.
    unsafe {
        record_fault(
            intrinsics::control(),
            kind,
            place,
            text,
            detail.start,
            detail.tagged_len,
            a,
            b,
            c,
        )
    }
}

#[inline(always)]
fn literal(place: Option<Place>, text: Message) -> ! {
    record(FaultRecord::LITERAL, place, text, Message::NONE, [0; 3])
}

#[inline(always)]
pub(crate) fn with_pattern(place: Place, pattern: &str, name: &str, values: [usize; 3]) -> ! {
    record(FaultRecord::PATTERN, Some(place), Message::of(pattern), Message::of(name), values)
}

/// Records that a block of `bytes` does not fit in a heap of this `size`.
#[inline(always)]
pub(super) fn heap_full(bytes: usize, size: usize) -> ! {
    record(FaultRecord::HEAP_FULL, None, Message::NONE, Message::NONE, [bytes, size, 0])
}

unsafe extern "Rust" {
    /// The PTX step makes this [`format_panic`], in the kernels that format their panics.
    #[link_name = symbol!(WITH_VALUES)]
    safe fn with_values(arguments: &Arguments<'_>, place: Place) -> !;
}

/// Writes the message straight into the record, so that it needs no memory.
#[cold]
#[inline(never)]
#[unsafe(export_name = symbol!(FORMAT_PANIC))]
fn format_panic(arguments: &Arguments<'_>, place: Place) -> ! {
    struct Writer(*mut Text);
    impl std::fmt::Write for Writer {
        fn write_str(&mut self, piece: &str) -> std::fmt::Result {
            // SAFETY: only this thread writes the record.
            let text = unsafe { &mut *self.0 };
            for (to, &byte) in text.bytes.iter_mut().skip(text.len as usize).zip(piece.as_bytes()) {
                (*to, text.len) = (byte, text.len.wrapping_add(1));
            }
            Ok(())
        }
    }
    // SAFETY: the scratch outlives the launch, and only the thread that claims the record writes.
    unsafe {
        if let Some(record) = claim(intrinsics::control(), Some(place)) {
            // A formatter may end the thread.
            ((*record).text.len, (*record).detail.len, (*record).kind) =
                (0, 0, FaultRecord::LITERAL);
            let _ = std::fmt::write(&mut Writer(&raw mut (*record).text), *arguments);
        }
    }
    intrinsics::exit()
}

#[unsafe(export_name = symbol!(PANIC_FMT))]
fn panic_fmt(arguments: Arguments<'_>, place: Place) -> ! {
    if intrinsics::formats_panics() && arguments.as_str().is_none() {
        with_values(&arguments, place);
    }
    literal(Some(place), Message::fixed_part(arguments))
}

#[unsafe(export_name = symbol!(PANIC_NOUNWIND_FMT))]
fn panic_nounwind_fmt(arguments: Arguments<'_>, _backtrace: bool, place: Place) -> ! {
    literal(Some(place), Message::fixed_part(arguments))
}

#[unsafe(export_name = symbol!(PANIC_STR))]
fn panic_str(text: &str, place: Place) -> ! {
    literal(Some(place), Message::of(text))
}

#[unsafe(export_name = symbol!(UNWRAP_FAILED))]
fn unwrap_failed(text: &str, error: &dyn std::fmt::Debug, place: Place) -> ! {
    if intrinsics::formats_panics() {
        with_values(&format_args!("{text}: {error:?}"), place);
    }
    literal(Some(place), Message::of(text))
}

#[unsafe(export_name = symbol!(PANIC_BOUNDS_CHECK))]
fn panic_bounds_check(index: usize, len: usize, place: Place) -> ! {
    with_pattern(place, abi::OUT_OF_BOUNDS, "", [index, len, 0])
}

#[unsafe(export_name = symbol!(SLICE_INDEX_FAIL))]
fn slice_index_fail(start: usize, end: usize, len: usize, place: Place) -> ! {
    with_pattern(place, abi::RANGE_OUT_OF_BOUNDS, "", [start, end, len])
}

#[unsafe(export_name = symbol!(ASSERT_FAILED))]
fn assert_failed(
    kind: u8,
    left: &dyn std::fmt::Debug,
    right: &dyn std::fmt::Debug,
    arguments: Option<Arguments<'_>>,
    place: Place,
) -> ! {
    let text = match (kind, arguments.is_some()) {
        (0, false) => "assertion `left == right` failed",
        (0, true) => "assertion `left == right` failed: ",
        (1, false) => "assertion `left != right` failed",
        (1, true) => "assertion `left != right` failed: ",
        (_, false) => "assertion `left matches right` failed",
        (_, true) => "assertion `left matches right` failed: ",
    };
    if intrinsics::formats_panics() {
        let own = arguments.unwrap_or(format_args!(""));
        with_values(&format_args!("{text}{own}\n  left: {left:?}\n right: {right:?}"), place);
    }
    let detail = arguments.map_or(Message::NONE, Message::fixed_part);
    record(FaultRecord::LITERAL, Some(place), Message::of(text), detail, [0; 3])
}

/// Stands in for an entry point whose parameters are not the expected ones, and for `abort`.
#[unsafe(export_name = symbol!(ABORT))]
fn abort() -> ! {
    literal(None, Message::of("the kernel aborted"))
}

#[unsafe(export_name = symbol!(STACK_OVERFLOW))]
fn stack_overflow(function: &str, part: usize) -> ! {
    const PATTERN: &str = "the kernel overflowed its stack; OMP_STACKSIZE or the clause `stack(bytes)` sets a \
                           larger one. Each thread had $0 bytes, which ran out in `$n`";
    // SAFETY: the launch's header outlives its threads.
    let [loops, calls] = unsafe { (*intrinsics::header()).stack_bytes };
    let bytes = if part == abi::StackNeeds::LOOPS { loops } else { calls };
    record(
        FaultRecord::PATTERN,
        None,
        Message::of(PATTERN),
        Message::of(function),
        [bytes as usize, 0, 0],
    )
}
