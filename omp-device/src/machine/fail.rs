//! How the checks in this crate fail, with the same words on both back ends.

/// Panics with `pattern` as [`render`](crate::abi::render) fills it in.
#[cfg(not(omp_device))]
#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn fail(pattern: &'static str, name: &'static str, values: [usize; 3]) -> ! {
    panic!("{}", crate::abi::render(pattern, name, values.map(|value| value as u64)))
}

/// Ends the thread, leaving `pattern` for the host to [`render`](crate::abi::render).
#[cfg(omp_device)]
#[inline(always)]
#[track_caller]
pub(crate) fn fail(pattern: &'static str, name: &'static str, values: [usize; 3]) -> ! {
    super::panic_stubs::with_pattern(std::panic::Location::caller(), pattern, name, values)
}
