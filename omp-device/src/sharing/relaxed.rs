//! `relaxed(a)`: loads and stores at any index, each indivisible.

use std::mem::{MaybeUninit, transmute_copy};
use std::sync::atomic::Ordering::Relaxed;

use atomic_maybe_uninit::AtomicMaybeUninit;

use crate::machine::intrinsics::ON_GPU;
use crate::value::Copyable;

/// Runs `$access` with `$word` as the integer of the size of `$T`.
macro_rules! by_size {
    ($T:ty, $word:ident => $access:expr) => {{
        const {
            assert!(
                matches!(size_of::<$T>(), 1 | 2 | 4 | 8) && size_of::<$T>() == align_of::<$T>(),
                "`relaxed` needs elements of 1, 2, 4 or 8 bytes with that alignment",
            )
        };
        match size_of::<$T>() {
            1 => {
                type $word = u8;
                $access
            }
            2 => {
                type $word = u16;
                $access
            }
            4 => {
                type $word = u32;
                $access
            }
            _ => {
                type $word = u64;
                $access
            }
        }
    }};
}

/// The element at `address`. On a GPU, a volatile access is a relaxed atomic one.
///
/// # Safety
/// It is in an array that the loop uses only through this module.
#[inline(always)]
pub unsafe fn load<T: Copyable>(address: *mut T) -> T {
    // SAFETY: the word has the size and alignment of `T`, and may hold its padding.
    unsafe {
        by_size!(T, Word => transmute_copy(&if ON_GPU {
            address.cast::<MaybeUninit<Word>>().read_volatile()
        } else {
            (*address.cast::<AtomicMaybeUninit<Word>>()).load(Relaxed)
        }))
    }
}

/// Sets the element at `address`.
///
/// # Safety
/// It is in an array that the loop uses only through this module.
#[inline(always)]
pub unsafe fn store<T: Copyable>(address: *mut T, value: T) {
    // SAFETY: the word has the size and alignment of `T`, and may hold its padding.
    unsafe {
        by_size!(T, Word => {
            let word: MaybeUninit<Word> = transmute_copy(&value);
            if ON_GPU {
                address.cast::<MaybeUninit<Word>>().write_volatile(word);
            } else {
                (*address.cast::<AtomicMaybeUninit<Word>>()).store(word, Relaxed);
            }
        })
    }
}
