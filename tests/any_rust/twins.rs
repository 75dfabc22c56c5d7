//! Runs generated code on the default device and serially, and reports where the two differ.

use std::panic::catch_unwind;
use std::process::ExitCode;

use omp::prelude::*;

use crate::elements::{BATCH, Element, mix};

/// The sizes and settings of one call of a generated function.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The iterations, the width of a row, a step and an offset.
    pub n: usize,
    pub m: usize,
    pub k: usize,
    pub s: usize,
    pub threads: usize,
    pub teams: usize,
    pub chunk: usize,
    /// The length of the arrays that iterations share.
    pub bins: usize,
    /// The iteration that may panic.
    pub fatal: usize,
    /// The number of an array that may be too short, and its length.
    pub short: Option<(usize, usize)>,
    pub seed: u64,
}

impl Shape {
    /// The length of the array with this `number`, which is safe with `enough` elements.
    pub fn length(&self, number: usize, enough: usize) -> usize {
        self.short.filter(|(short, _)| *short == number).map_or(enough, |(_, len)| len.min(enough))
    }
}

/// A `#[target]` function, and the same without its attributes.
pub struct Twins {
    pub seed: u64,
    pub cost: usize,
    pub uses_width: bool,
    /// Calls the first if told to offload, or else the second. Gives the digests of the results.
    pub call: fn(Shape, bool) -> Vec<u64>,
}

fn words(seed: u64) -> impl Iterator<Item = u64> {
    (0..).map(move |index| mix(mix(seed) ^ index))
}

/// Random elements, some of them at the edges of their types.
pub fn elements<T: Element>(seed: u64, len: usize) -> Vec<T> {
    const EDGES: [u64; 8] = [0, 1, !0, 1 << 7, 1 << 15, 1 << 31, 1 << 63, !0 >> 1];
    let word = |word: u64| if word >> 61 == 0 { EDGES[word as usize % EDGES.len()] } else { word };
    words(seed).take(len).map(word).map(T::from_word).collect()
}

/// Whole numbers below 16.
pub fn small_numbers<T: std::str::FromStr>(seed: u64, len: usize) -> Vec<T> {
    words(seed).take(len).flat_map(|word| (word % 16).to_string().parse()).collect()
}

pub trait Elements {
    fn digest_all(&self) -> u64;
}

impl<T: Element> Elements for Vec<T> {
    fn digest_all(&self) -> u64 {
        self.iter().fold(0, |all, element| mix(all ^ element.digest()))
    }
}

impl Twins {
    /// The shape of one `trial`, whose time is at most that of `work` simple iterations.
    fn shape(&self, trial: u64, work: usize) -> Shape {
        let seed = mix(self.seed) >> 32 << 8 ^ trial << 48;
        let mut words = words(seed);
        let mut pick = |all: &[usize]| all[words.next().unwrap_or(0) as usize % all.len()];
        let m = pick(&[1, 2, 3, 4, 8, 17, 32, 33, 64, 70, 257, 600]);
        let most = work / self.cost / if self.uses_width { m.max(1) } else { 1 };
        let n = pick(&[0, 1, 2, 5, 31, 32, 33, 100, 255, 257, 1025, 4097, 40_001, 140_003]);
        let n = if trial == 0 { most } else { n.min(most) }.max(n.min(1));
        let fatal = pick(&[0, 1, 7, n / 2, n.saturating_sub(1)]);
        Shape {
            n,
            m,
            k: pick(&[1, 1, 2, 3, 4]),
            s: pick(&[0, 0, 1, 2, 3, 4, 5]),
            threads: pick(&[1, 2, 7, 31, 32, 33, 48, 64, 100, 256, 1000, 1024, 5000]),
            teams: pick(&[1, 2, 3, 17, 132, 1000, 70_000]),
            chunk: pick(&[1, 2, 3, 32, 1000, 1 << 40]),
            bins: pick(&[1, 2, 7, 64, 1000, 20_000]),
            fatal: if trial % 4 == 3 { fatal } else { usize::MAX },
            short: (trial % 4 == 2).then(|| {
                let len = pick(&[n / 2, n, n, n * m, n * m]) + pick(&[0, 1, 2, 3]);
                (pick(&[0, 0, 1, 1, 2, 3]), len.saturating_sub(2))
            }),
            seed,
        }
    }

    /// How the two differ in the first of these `trials` in which they do.
    pub fn difference(&self, trials: u64, work: usize) -> Option<String> {
        (0..trials).find_map(|trial| {
            let shape = self.shape(trial, work);
            let [want, got] = [false, true].map(|offload| {
                catch_unwind(|| (self.call)(shape, offload)).map_err(|panic| {
                    let fixed = panic.downcast_ref::<&str>().map(|text| text.to_string());
                    fixed.or(panic.downcast_ref::<String>().cloned()).unwrap_or_default()
                })
            });
            let is_alike = match (&got, &want) {
                // Many iterations may fail, and the device may report any of them.
                (Err(_), Err(_)) if shape.short.is_some() => true,
                (Err(got), Err(want)) => want == "fatal" && got.contains("fatal"),
                _ => got == want,
            };
            let seed = self.seed;
            (!is_alike)
                .then(|| format!("function {seed} gives {got:x?}, not {want:x?}, for {shape:?}"))
        })
    }
}

macro_rules! operands {
    ($($integer:ident)*; $($float:ident)*) => {
        /// Three numbers of each type.
        #[derive(Clone, Copy, Debug)]
        pub struct Operands {
            $(pub $integer: [$integer; 3],)*
            $(pub $float: [$float; 3],)*
        }

        impl Operands {
            fn new(seed: u64) -> Self {
                let mut words = words(seed);
                let mut three = || [(); 3].map(|()| words.next().unwrap_or(0));
                Self {
                    $($integer: three().map(|word| integer(word, $integer::BITS) as $integer),)*
                    $($float: three().map(|word| float(word) as $float),)*
                }
            }
        }
    };
}
operands!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128; f32 f64);

/// An integer of this many `bits`, which is often at an edge.
fn integer(word: u64, bits: u32) -> u128 {
    let (wide, sign) = (u128::from(mix(word)) << 64 | u128::from(mix(!word)), 1 << (bits - 1));
    let shift = (word >> 8) as u32 % bits;
    match word % 12 {
        0 => 0,
        1 => sign,
        2 => !0,
        3 => sign + wide % 5 - 2,
        4 => wide % 130,
        5 => !(wide % 130),
        6 => (1 << shift) - wide % 2,
        7 | 8 => wide >> (128 - bits + shift),
        _ => wide,
    }
}

/// A float that is often special, a tie, or at the edge of an integer type.
fn float(word: u64) -> f64 {
    const POWERS: [i32; 14] = [7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127, 128];
    let bits = mix(word);
    let size = match word % 14 {
        0 => [0.0, f64::INFINITY, f64::NAN][bits as usize % 3],
        1 => (bits % 32) as f64 / 2.0,
        2 | 3 => 2f64.powi(POWERS[bits as usize % 14]) + (bits >> 62) as f64 / 2.0 - 1.0,
        4 => f64::from_bits(bits >> 12),
        5 => f32::from_bits((bits >> 41) as u32).into(),
        6 => f64::from_word(bits & !3),
        7 => f32::from_word(bits & !3).into(),
        _ => (bits >> 40) as f64 / [1.0, 1e3, 1e7][bits as usize % 3],
    };
    if word >> 63 == 0 { size } else { -size }
}

type Digests = [u64; BATCH];

/// Expressions that share a kernel.
pub struct Batch {
    pub seed: u64,
    pub texts: [&'static str; BATCH],
    pub serial: fn(&Operands) -> Digests,
    pub offloaded: fn(&[Operands], &mut [Digests]),
}

#[target]
pub fn evaluate(
    inputs: &[Operands],
    outputs: &mut [Digests],
    expressions: impl Fn(&Operands) -> Digests + omp::Value,
) {
    for (output, input) in outputs.iter_mut().zip(inputs) {
        *output = expressions(input);
    }
}

macro_rules! batch {
    ($seed:literal, |$x:ident| [$($expression:expr,)*]) => {{
        #[inline(always)]
        fn expressions($x: &Operands) -> [u64; BATCH] {
            [$($expression.digest()),*]
        }
        Batch {
            seed: $seed,
            texts: [$(stringify!($expression)),*],
            serial: expressions,
            offloaded: |inputs, outputs| evaluate(inputs, outputs, expressions),
        }
    }};
}

impl Batch {
    /// How the expressions differ, on this many inputs.
    pub fn differences(&self, count: usize) -> Vec<String> {
        let inputs = Vec::from_iter(words(self.seed).take(count).map(Operands::new));
        let (want, mut got) =
            (Vec::from_iter(inputs.iter().map(self.serial)), vec![[0; BATCH]; count]);
        (self.offloaded)(&inputs, &mut got);
        let difference = |(column, text): (usize, &&str)| {
            let row = (0..count).find(|&row| got[row][column] != want[row][column])?;
            let (seed, got, want, x) =
                (self.seed, got[row][column], want[row][column], inputs[row]);
            Some(format!("batch {seed}: `{text}` gives {got:#x}, not {want:#x}, for {x:?}"))
        };
        self.texts.iter().enumerate().filter_map(difference).collect()
    }
}

/// The `main` of a program that `scripts/generate` writes.
#[allow(dead_code)]
pub fn main(functions: &[Twins], batches: &[Batch]) -> ExitCode {
    // Panics are among the results.
    std::panic::set_hook(Box::new(|_| {}));
    let in_functions = functions.iter().filter_map(|twins| twins.difference(12, 300_000));
    let in_batches = batches.iter().flat_map(|batch| {
        let failed = |_| vec![format!("batch {} panics", batch.seed)];
        catch_unwind(|| batch.differences(12_000)).unwrap_or_else(failed)
    });
    let count = in_batches.chain(in_functions).inspect(|text| println!("{text}")).count();
    let (functions, expressions) = (functions.len(), batches.len() * BATCH);
    let device = omp::default_device();
    println!("{functions} functions and {expressions} expressions, {count} different, on {device}");
    if count == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
