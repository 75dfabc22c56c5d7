//! The one list of library functions that a kernel can call. The PTX step finds them by name.

use super::edges;

macro_rules! export {
    ($($module:ident $arguments:tt: $($double:ident $single:ident),*;)*) => {$($(
        export!(@one $module $double f64 $arguments);
        export!(@one $module $single f32 $arguments);
    )*)*};
    (@one $module:ident $name:ident $float:ident ($($argument:ident),*)) => {
        #[unsafe(export_name = concat!(symbol!(MATH), stringify!($name)))]
        extern "C" fn $name($($argument: $float),*) -> $float {
            $module::$name($($argument),*)
        }
        #[cfg(all(test, target_os = "linux", target_env = "gnu"))]
        super::domains::compare!($name $float ($($argument),*));
    };
}

export! {
    super (x): exp expf, log logf, erf erff;
    edges (x): acosh acoshf;
    edges (x, y): hypot hypotf;
    libm (x): sin sinf, cos cosf, tan tanf, asin asinf, acos acosf, atan atanf, sinh sinhf,
        cosh coshf, tanh tanhf, asinh asinhf, atanh atanhf, exp2 exp2f, exp10 exp10f,
        expm1 expm1f, log2 log2f, log10 log10f, log1p log1pf, cbrt cbrtf, erfc erfcf, tgamma tgammaf;
    libm (x, y): pow powf, atan2 atan2f, fdim fdimf, fmod fmodf;
}

/// The host's algorithm for `powi`, so that the bits agree.
macro_rules! powi {
    ($($name:ident $float:ty),*) => {$(
        #[unsafe(export_name = concat!(symbol!(MATH), stringify!($name)))]
        extern "C" fn $name(mut base: $float, exponent: i32) -> $float {
            let (mut bits, mut product) = (exponent.unsigned_abs(), 1.0);
            loop {
                if bits & 1 != 0 {
                    product *= base;
                }
                bits >>= 1;
                if bits == 0 {
                    return if exponent < 0 { 1.0 / product } else { product };
                }
                base *= base;
            }
        }
    )*};
}
powi!(powi f64, powif f32);

/// Casts between floats and 128-bit integers, which the GPU has no instruction for.
macro_rules! wide_casts {
    ($($float:ident: $from_u128:ident $from_i128:ident $to_u128:ident $to_i128:ident;)*) => {$(
        #[unsafe(export_name = concat!(symbol!(MATH), stringify!($from_u128)))]
        fn $from_u128(value: u128) -> $float {
            // Dropped bits fold into the lowest kept one, so there is only one rounding.
            let shift = 64u32.saturating_sub(value.leading_zeros());
            let kept = value >> shift;
            let sticky = u64::from(kept << shift != value);
            (kept as u64 | sticky) as $float * f64::from_bits(u64::from(1023 + shift) << 52) as $float
        }

        #[unsafe(export_name = concat!(symbol!(MATH), stringify!($from_i128)))]
        fn $from_i128(value: i128) -> $float {
            let size = $from_u128(value.unsigned_abs());
            if value < 0 { -size } else { size }
        }

        #[unsafe(export_name = concat!(symbol!(MATH), stringify!($to_u128)))]
        fn $to_u128(value: $float) -> u128 {
            let value = f64::from(value);
            let exponent = (value.to_bits() >> 52) as u32;
            match exponent {
                1087..1151 => u128::from(value.to_bits() << 11 | 1 << 63) << (exponent - 1086),
                1151..2048 if !value.is_nan() => u128::MAX,
                _ => u128::from(value as u64),
            }
        }

        #[unsafe(export_name = concat!(symbol!(MATH), stringify!($to_i128)))]
        fn $to_i128(value: $float) -> i128 {
            let size = $to_u128(value.abs());
            if value < 0.0 { 0i128.saturating_sub_unsigned(size) } else { 0i128.saturating_add_unsigned(size) }
        }
    )*};
}
wide_casts! {
    f64: from_u128 from_i128 to_u128 to_i128;
    f32: from_u128f from_i128f to_u128f to_i128f;
}

#[unsafe(export_name = concat!(symbol!(MATH), "memcmp"))]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    for index in 0..len {
        // SAFETY: C's contract for `memcmp`.
        let (a, b) = unsafe { (*a.add(index), *b.add(index)) };
        if a != b {
            return i32::from(a) - i32::from(b);
        }
    }
    0
}
