//! Moves an element in accesses as wide as its size allows, though its type promises less alignment.

#[repr(C, align(4))]
struct By4<T>(T);
#[repr(C, align(8))]
struct By8<T>(T);
#[repr(C, align(16))]
struct By16<T>(T);

/// The alignment that all elements of an array have, if the first has it.
pub const fn alignment<T>() -> usize {
    let by_size = 1 << (size_of::<T>() | 16).trailing_zeros();
    if by_size > align_of::<T>() { by_size } else { align_of::<T>() }
}

/// # Safety
/// As for `ptr::read`. With `ALIGNED`, the address has the [`alignment`].
#[inline(always)]
pub unsafe fn read<T, const ALIGNED: bool>(from: *const T) -> T {
    // SAFETY: the wrapper has the element's size, and the address has the wrapper's alignment.
    unsafe {
        match const { if ALIGNED { alignment::<T>() } else { 0 } } {
            4 => from.cast::<By4<T>>().read().0,
            8 => from.cast::<By8<T>>().read().0,
            16 => from.cast::<By16<T>>().read().0,
            _ => from.read(),
        }
    }
}

/// # Safety
/// As for `ptr::write`. With `ALIGNED`, the address has the [`alignment`].
#[inline(always)]
pub unsafe fn write<T, const ALIGNED: bool>(to: *mut T, value: T) {
    // SAFETY: the wrapper has the element's size, and the address has the wrapper's alignment.
    unsafe {
        match const { if ALIGNED { alignment::<T>() } else { 0 } } {
            4 => to.cast::<By4<T>>().write(By4(value)),
            8 => to.cast::<By8<T>>().write(By8(value)),
            16 => to.cast::<By16<T>>().write(By16(value)),
            _ => to.write(value),
        }
    }
}
