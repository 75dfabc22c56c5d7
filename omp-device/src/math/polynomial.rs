//! Polynomial evaluation by Horner's rule.

/// `c[0] + c[1] x + c[2] x² + …`, in `N - 1` fused multiply-adds.
///
/// Once inlined, the loop unrolls and constant coefficients become operands.
#[inline(always)]
pub fn horner<const N: usize>(x: f64, c: &[f64; N]) -> f64 {
    let [lower @ .., highest] = c.as_slice() else {
        return 0.0;
    };
    lower.iter().rfold(*highest, |sum, &c| sum.mul_add(x, c))
}

/// [`horner`] in single precision.
#[inline(always)]
pub fn hornerf<const N: usize>(x: f32, c: &[f32; N]) -> f32 {
    let [lower @ .., highest] = c.as_slice() else {
        return 0.0;
    };
    lower.iter().rfold(*highest, |sum, &c| sum.mul_add(x, c))
}
