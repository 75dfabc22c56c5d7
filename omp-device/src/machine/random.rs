//! The streams of `omp::rng()`.
//!
//! Number `n` of a stream is a function of the stream's key, its iteration and `n`, so it does not
//! matter which thread asks. The function is Philox4x32-10, from Salmon, Moraes, Dror and Shaw,
//! "Parallel random numbers: as easy as 1, 2, 3" (SC 2011).

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};

use super::intrinsics::{self, ON_GPU};

/// The 128 random bits for a `counter` under a `key`.
#[inline]
fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let [a, b, c, d] = counter;
        let first = u64::from(a).wrapping_mul(0xd251_1f53);
        let second = u64::from(c).wrapping_mul(0xcd9e_8d57);
        counter = [
            (second >> 32) as u32 ^ b ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ d ^ key[1],
            first as u32,
        ];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    counter
}

/// Where a thread is in its random numbers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Stream {
    key: u64,
    iteration: u64,
    /// How many numbers it has given.
    taken: u64,
    /// The next one, if that count is odd.
    spare: u64,
}

impl Stream {
    #[inline(always)]
    const fn new(key: u64, iteration: u64) -> Self {
        Self { key, iteration, taken: 0, spare: 0 }
    }

    #[inline(always)]
    fn next(&mut self) -> u64 {
        let number = self.taken;
        self.taken = number.wrapping_add(1);
        if number % 2 == 1 {
            return self.spare;
        }
        let halves = |word: u64| [word as u32, (word >> 32) as u32];
        let ([a, b], [c, d]) = (halves(number / 2), halves(self.iteration));
        let [a, b, c, d] = philox([a, b, c, d], halves(self.key));
        self.spare = u64::from(d) << 32 | u64::from(c);
        u64::from(b) << 32 | u64::from(a)
    }
}

thread_local! {
    /// The stream that a seed has given this thread, or the iteration that it is running.
    static SEEDED: Cell<Option<Stream>> = const { Cell::new(None) };
    /// The one that it uses otherwise.
    static OWN: Cell<Stream> = Cell::new(Stream::new(RandomState::new().hash_one(()), 0));
}

/// Makes the random numbers of this thread, and of the kernels that it starts, repeat from here on.
///
/// They are then the same on a GPU and on the host, however many threads run the kernels.
pub fn seed(seed: u64) {
    SEEDED.set(Some(Stream::new(seed, u64::MAX)));
}

#[cfg(omp_device)]
#[inline(never)]
#[unsafe(export_name = symbol!(DRAW))]
extern "C" fn draw_on_gpu() -> u64 {
    // SAFETY: the stream is this thread's, and the iteration has begun it.
    unsafe { (*intrinsics::stream().cast::<Stream>()).next() }
}

/// The next number of the caller's stream.
#[inline]
pub fn draw() -> u64 {
    #[cfg(omp_device)]
    return draw_on_gpu();
    #[cfg(not(omp_device))]
    SEEDED.get().map_or_else(unseeded, |mut stream| {
        let number = stream.next();
        SEEDED.set(Some(stream));
        number
    })
}

/// A number that no seed has a part in.
#[inline]
pub fn unseeded() -> u64 {
    let mut stream = OWN.get();
    let number = stream.next();
    OWN.set(stream);
    number
}

/// The key of a loop's streams. It is 0 if their numbers need not repeat.
#[derive(Clone, Copy)]
pub struct Key(pub u64);

impl Key {
    /// The key for a loop that the caller is about to run.
    #[inline(always)]
    pub fn next() -> Self {
        if !is_repeatable() {
            return Self(0);
        } else if !ON_GPU {
            return Self(draw() | 1);
        }
        // SAFETY: the stream is this thread's, and the iteration has begun it.
        Self(unsafe { (*intrinsics::stream().cast::<Stream>()).next() } | 1)
    }

    /// Whether iterations have streams of their own.
    #[inline(always)]
    pub(crate) fn is_set(self) -> bool {
        if ON_GPU { intrinsics::draws() } else { self.0 != 0 }
    }

    /// Gives the thread the stream of an `iteration`, if it [has one](Self::is_set).
    #[inline(always)]
    pub(crate) fn begin(self, iteration: u64) {
        if self.is_set() {
            replace(Some(Stream::new(self.0, iteration)));
        }
    }
}

/// Whether the caller's numbers depend only on a key and on its iteration.
#[inline(always)]
pub fn is_repeatable() -> bool {
    if ON_GPU { intrinsics::draws() } else { SEEDED.get().is_some() }
}

#[inline(always)]
fn replace(stream: Option<Stream>) -> Option<Stream> {
    if !ON_GPU {
        return SEEDED.replace(stream);
    }
    let place = intrinsics::stream().cast::<Stream>();
    // SAFETY: the stream is this thread's, and any bits are one.
    stream.filter(|_| intrinsics::draws()).map(|stream| unsafe { place.replace(stream) })
}

/// Puts back, when it is dropped, the stream that the thread had before a loop's iterations.
pub(crate) struct Resume(Option<Stream>);

impl Resume {
    #[inline(always)]
    pub fn later() -> Self {
        Self(replace(ON_GPU.then_some(Stream::new(0, 0))))
    }
}

impl Drop for Resume {
    #[inline(always)]
    fn drop(&mut self) {
        replace(self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::philox;

    /// The known answers that the generator's authors publish with their library Random123.
    #[test]
    fn philox_gives_its_known_answers() {
        assert_eq!(philox([0; 4], [0; 2]), [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
        assert_eq!(philox([!0; 4], [!0; 2]), [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]);
        assert_eq!(
            philox([0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344], [0xa4093822, 0x299f31d0]),
            [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]
        );
    }
}
