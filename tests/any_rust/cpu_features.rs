//! Code that asks the CPU for its features, and so takes its portable path in a kernel.

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use sha2::{Digest, Sha256, Sha512};

use crate::support::{agree, in_kernel, on_gpu, words};

fn message<const N: usize>(word: u64) -> [u8; N] {
    std::array::from_fn(|i| (word.wrapping_mul(2 * i as u64 + 1) >> 32) as u8)
}

/// Whether the CPU has instructions for checksums.
fn has_checksums() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("sse4.2");
    #[cfg(target_arch = "aarch64")]
    return std::arch::is_aarch64_feature_detected!("crc");
}

#[test]
fn a_kernel_has_only_the_features_of_the_build() {
    let is_built_in = cfg!(any(target_feature = "sse4.2", target_feature = "crc"));
    let want = if on_gpu() { is_built_in } else { has_checksums() };
    assert_eq!(in_kernel(&[0u8], |_| has_checksums()), [want]);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn cpuid_has_no_leaves() {
    let leaves = in_kernel(&[0u32], |leaf| std::arch::x86_64::__cpuid(leaf).eax);
    assert_eq!(leaves[0] == 0, on_gpu());
}

#[cfg(target_arch = "x86_64")]
#[test]
fn code_that_the_hosts_answer_chooses_panics() {
    let checksum = |has: bool| {
        // SAFETY: either this CPU or the host's has the feature, and a GPU panics for the second.
        (has || has_checksums()).then(|| unsafe { std::arch::x86_64::_mm_crc32_u32(0, 1) })
    };
    assert_eq!(in_kernel(&[false], checksum), [checksum(false).filter(|_| !on_gpu())]);
    if on_gpu() && has_checksums() {
        let panic = std::panic::catch_unwind(|| in_kernel(&[true], checksum)).unwrap_err();
        let text = panic.downcast_ref::<String>().unwrap();
        assert!(text.contains("support.rs") && text.contains("a feature of the CPU"), "{text}");
    }
}

#[test]
fn the_standard_generator() {
    // It makes 32 words at a time.
    agree(&words(100, 1), |seed| StdRng::seed_from_u64(seed).random_iter::<u64>().nth(40));
}

#[test]
fn a_generator_from_the_host_goes_on() {
    #[omp::target]
    fn draw(generator: &StdRng, all: &mut [Option<u64>]) {
        for (i, word) in all.iter_mut().enumerate() {
            *word = generator.clone().random_iter().nth(i);
        }
    }
    let generator = &mut StdRng::seed_from_u64(1);
    let _: u64 = generator.random();
    let mut got = [None; 70];
    draw(generator, &mut got);
    assert!(generator.clone().random_iter().map(Some).take(70).eq(got));
}

#[test]
fn sha2() {
    agree(&words(100, 2), |word| -> ([u8; 32], [u8; 64]) {
        let text = &message::<200>(word)[..word as usize % 200];
        (Sha256::digest(text).into(), Sha512::digest(text).into())
    });
}

#[test]
fn blake3() {
    // A hasher from the host calls the functions for that CPU.
    #[omp::target]
    fn extend(start: &blake3::Hasher, all: &mut [[u8; 200]]) {
        for (i, out) in all.iter_mut().enumerate() {
            start.clone().update(&[i as u8; 70]).finalize_xof().fill(out);
        }
    }
    let mut start = blake3::Hasher::new_keyed(&message(3));
    let mut got = [[0; 200]; 20];
    extend(start.update(&message::<3000>(4)), &mut got);
    for (i, got) in got.iter().enumerate() {
        let mut want = [0; 200];
        start.clone().update(&[i as u8; 70]).finalize_xof().fill(&mut want);
        assert_eq!(*got, want);
    }
    agree(&words(100, 3), |word| {
        *blake3::hash(&message::<1024>(word)[..word as usize % 1025]).as_bytes()
    });
}

#[cfg(target_arch = "x86_64")]
#[test]
fn hashes_compare_in_each_byte() {
    agree(&Vec::from_iter(0..40usize), |changed| {
        let bytes = message::<32>(1 << 40 | changed as u64);
        let other = std::array::from_fn(|i| bytes[i] ^ u8::from(i == changed));
        blake3::Hash::from_bytes(bytes) == blake3::Hash::from_bytes(other)
    });
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_carries_and_the_division_of_big_numbers() {
    use std::arch::x86_64::{_addcarry_u64, _subborrow_u64};
    agree(&words(300, 4), |word| {
        let [a, b] = [word, word >> 2].map(|it| [it, !0, 0, !word][it as usize % 4]);
        let (mut sum, mut difference) = (0, 0);
        let (quotient, remainder): (u64, u64);
        let carries = [
            _addcarry_u64(word as u8 & 48, a, b, &mut sum),
            _subborrow_u64(word as u8 & 16, a, b, &mut difference),
        ];
        // SAFETY: the high word is below the divisor, so the quotient fits.
        unsafe {
            std::arch::asm!(
                "div {0:r}", in(reg) a | 1, inout("dx") (a | 1) / 3 => remainder, inout("ax") b => quotient,
                options(pure, nomem, nostack),
            );
        }
        (carries, [sum, difference, quotient, remainder])
    });
}
