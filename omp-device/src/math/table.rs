//! The list of library functions that a kernel can call. The PTX step finds them by name.

/// Exports each function under C's two names. The second is also that of its own version for `f32`,
/// unless a `=` says that one function is generic.
macro_rules! export {
    ($($module:ident $arguments:tt: $($double:ident $single:ident $(= $generic:ident)?),*;)*) => {$($(
        export!(@one $module $double f64 $arguments $double);
        export!(@one $module $single f32 $arguments $($generic)? $single);
    )*)*};
    (@one $module:ident $name:ident $float:ident ($($argument:ident),*) $function:ident $($unused:ident)?) => {
        #[unsafe(export_name = concat!(symbol!(MATH), stringify!($name)))]
        pub(super) extern "C" fn $name($($argument: $float),*) -> $float {
            super::$module::$function($($argument),*)
        }
        #[cfg(all(test, target_os = "linux", target_env = "gnu"))]
        super::domains::compare!($name $float ($($argument),*));
    };
}

export! {
    exp (x): exp expf, exp2 exp2f, expm1 expm1f = expm1;
    log (x): log logf = log, log2 log2f = log2, log10 log10f = log10, log1p log1pf = log1p;
    pow (x, y): pow powf = pow;
    trig (x): sin sinf = sin, cos cosf = cos, tan tanf;
    inverse_trig (x): asin asinf = asin, acos acosf = acos, atan atanf = atan;
    inverse_trig (y, x): atan2 atan2f = atan2;
    hyperbolic (x): sinh sinhf, cosh coshf, tanh tanhf;
    inverse_hyperbolic (x): asinh asinhf = asinh, acosh acoshf = acosh, atanh atanhf = atanh;
    roots (x): cbrt cbrtf;
    roots (x, y): hypot hypotf = hypot;
    remainder (x, y): fmod fmodf = fmod;
    erf (x): erf erff = erf;
    borrowed (x): exp10 exp10f, erfc erfcf, tgamma tgammaf;
    borrowed (x, y): fdim fdimf;
}

/// What stands in for the standard library's formulas.
macro_rules! formulas {
    ($($name:ident)*) => {$(
        #[unsafe(export_name = concat!(symbol!(MATH), stringify!($name)))]
        pub(super) extern "C" fn $name(x: f32) -> f32 {
            super::inverse_hyperbolic::$name(x)
        }
    )*};
}
formulas!(asinh_formula acosh_formula atanh_formula);

/// What stands in for `libm::expf`, and is within 1 ulp of it.
#[unsafe(export_name = concat!(symbol!(MATH), "close_expf"))]
pub(super) extern "C" fn close_expf(x: f32) -> f32 {
    super::exp::exp(x)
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
                    break;
                }
                base *= base;
            }
            if exponent >= 0 {
                return product;
            }
            // A plain 1 would let the optimiser divide for every exponent, and choose afterwards.
            crate::machine::intrinsics::opaque(1) as $float / product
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

#[unsafe(export_name = concat!(symbol!(MATH), "strlen"))]
unsafe extern "C" fn strlen(text: *const u8) -> usize {
    // SAFETY: C's contract for `strlen`.
    (0..).take_while(|&index| unsafe { *text.add(index) } != 0).count()
}
