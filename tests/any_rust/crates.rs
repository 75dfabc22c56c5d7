//! Crates that know nothing of GPUs.

use glam::{DVec3, Mat3A, Mat4, Quat, Vec3, Vec3A, Vec4};
use nalgebra::{Matrix3, Matrix4, Vector3};
use num_complex::Complex64;
use rand::distr::{Bernoulli, Uniform};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_distr::{Exp, Normal};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{agree, agree_by, agree_on_words, unit, words};

/// Arrays of numbers in `-4.0..4.0`.
fn samples<const N: usize>() -> Vec<[f64; N]> {
    words(500 * N, 8).chunks(N).map(|w| std::array::from_fn(|i| 4.0 * unit(w[i]))).collect()
}

/// Whether results that went through transcendental functions agree to this many parts.
fn within<const N: usize>(tolerance: f64) -> impl Fn(&[f64; N], &[f64; N]) -> bool {
    move |got, want| {
        got.iter()
            .zip(want)
            .all(|(got, want)| (got - want).abs() <= tolerance * want.abs().max(1.0))
    }
}

#[test]
fn glam_vectors() {
    let vector = |v: &[f64]| Vec4::from_array(std::array::from_fn(|i| v[i] as f32));
    let pairs: Vec<_> = samples::<8>().iter().map(|v| (vector(v), vector(&v[4..]))).collect();
    agree(&pairs, |(a, b)| {
        let (p, q) = (Vec3A::from_vec4(a), Vec3A::from_vec4(b));
        (
            [a.min(b), a.max(b), a.floor(), a.ceil(), a.round(), a.trunc(), a.abs(), a % b],
            [Vec4::select(a.cmplt(b), a, b), a.signum(), a.recip(), a.lerp(b, 0.3)],
            [p.cross(q), p.normalize(), p.project_onto(q), p.clamp_length_max(2.0)],
            [a.dot(b), p.distance(q), a.max_element(), p.min_element()],
            (a.cmpge(b).bitmask(), p.is_finite(), a.as_ivec4()),
            (Vec3::from(p).reflect(Vec3::Y), p.as_dvec3().cross(DVec3::ONE).length()),
        )
    });
}

#[test]
fn glam_matrices_and_quaternions() {
    let matrix = |m: &[f64; 16]| Mat4::from_cols_array(&m.map(|x| x as f32));
    agree(&Vec::from_iter(samples().iter().map(matrix)), |m| {
        let (turn, point) = (Quat::from_vec4(m.x_axis).normalize(), Vec3A::from_vec4(m.y_axis));
        (m.inverse() * m.transpose(), m.determinant(), turn * turn * point, Mat3A::from_quat(turn))
    });
    let rotated = |[angle, share]: [f64; 2]| {
        let turn = Quat::from_rotation_z(angle as f32 / 2.0);
        let between = Quat::from_rotation_x(1.0).slerp(turn, share.abs() as f32 / 4.0);
        between.to_array().map(f64::from)
    };
    agree_by(&samples(), rotated, within(1e-5));
}

#[test]
fn nalgebra_products_and_inverses() {
    agree(&Vec::from_iter(samples::<9>().iter().map(|m| Matrix3::from_row_slice(m))), |m| {
        let v = Vector3::new(1.0, -2.0, 0.5);
        (m * m.transpose(), m.try_inverse(), m.determinant(), (m * v).cross(&v).normalize())
    });
}

#[test]
fn nalgebra_decompositions() {
    agree(&samples::<16>(), |entries| {
        let m = Matrix4::from_column_slice(&entries);
        let corner = m.fixed_view::<3, 3>(0, 0);
        let positive = corner * corner.transpose() + Matrix3::identity();
        (m.lu().solve(&m.column(0).add_scalar(1.0)), positive.cholesky().map(|factors| factors.l()))
    });
}

#[test]
fn num_complex() {
    agree(&samples(), |[re, im]| {
        let c = Complex64::new(re, im) / 3.0;
        let orbit = std::iter::successors(Some(c), |z| Some(z * z + c));
        let steps = orbit.take(50).take_while(|z| z.norm_sqr() < 4.0).count();
        (steps, c.inv(), c.powi(5), c.conj() / (c + 1.0))
    });
    let transcendental = |[re, im]: [f64; 2]| {
        let c = Complex64::new(re, im);
        let all = [c.exp(), c.ln(), c.sqrt(), c.sin()];
        std::array::from_fn::<_, 8, _>(|i| if i < 4 { all[i].re } else { all[i - 4].im })
    };
    agree_by(&samples(), transcendental, within(1e-13));
}

#[test]
fn rand_with_uniform_distributions() {
    agree_on_words(|seed| {
        let (mut rng, mut deck) = (Xoshiro256PlusPlus::seed_from_u64(seed), [1, 2, 3, 4, 5, 6, 7]);
        rng.jump();
        deck.shuffle(&mut rng);
        (
            (rng.random::<f64>(), rng.random::<f32>(), rng.random::<u128>()),
            (rng.random_range(-5..=1000), rng.random_range(0.5..2.5)),
            rng.sample(Uniform::new(10u64, 1 << 40).unwrap()),
            rng.sample(Bernoulli::new(0.3).unwrap()),
            deck,
        )
    });
}

#[test]
fn rand_with_normal_and_exponential_distributions() {
    let draw = |seed| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        [rng.sample(Normal::new(1.0, 2.0).unwrap()), rng.sample(Exp::new(0.5).unwrap())]
    };
    // Enough to reach the tails, where a draw takes logarithms.
    agree_by(&words(20_000, 9), draw, within(1e-13));
}

#[test]
fn libm_functions() {
    agree(&samples(), |[x, y]| {
        (
            [libm::sin(x * 1e9), libm::atan2(x, y), libm::cbrt(x), libm::pow(x.abs(), y)],
            [libm::sqrt(x.abs()), libm::fma(x, y, 0.1), libm::remainder(x, y), libm::floor(x)],
            [libm::cosf(x as f32), libm::hypotf(x as f32, y as f32), libm::rintf(x as f32)],
            (libm::frexp(x), libm::ldexp(x, 70)),
        )
    });
    // These are, or may call, the functions that have faster versions on a GPU.
    let tuned = |[x, y]: [f64; 2]| {
        let (gamma, log_gamma) = (libm::tgamma(x.abs() + 0.1), libm::lgamma(y.abs() + 0.1));
        [
            libm::exp(x),
            libm::log(y.abs()),
            libm::erf(x),
            libm::erfc(y),
            libm::j0(x),
            gamma,
            log_gamma,
        ]
    };
    agree_by(&samples(), tuned, within(1e-13));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_sums_of_lanes_that_checksums_use() {
    use std::arch::x86_64::{__m128i, _mm_madd_epi16, _mm_sad_epu8};
    use std::mem::transmute;
    let mut pairs =
        Vec::from_iter(words(2000, 5).chunks(4).map(|it| [[it[0], it[1]], [it[2], it[3]]]));
    pairs.extend([[[0x8000_8000_8000_8000; 2]; 2], [[0; 2], [u64::MAX; 2]]]);
    // SAFETY: every x86-64 has SSE2, and these types are plain bytes.
    agree(&pairs, |pair| unsafe {
        let [a, b] = transmute::<[[u64; 2]; 2], [__m128i; 2]>(pair);
        transmute::<[__m128i; 2], [u64; 4]>([_mm_sad_epu8(a, b), _mm_madd_epi16(a, b)])
    });
}
