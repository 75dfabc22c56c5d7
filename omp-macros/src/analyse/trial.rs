//! Tries a loop's indices with made-up sizes, to tell a sure race from one that depends on values.
//!
//! Only a sure race is a compile error. Any other loop is left to the launch, which knows the sizes.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::formula::{Formula, SerialRange};
use super::uses::{Findings, Occurrence};
use crate::parse::header::Loop;

const TRIALS: u64 = 64;

/// Each is well beyond the products of the smaller ones, so that any order of sizes gets its turn.
const SIZES: [i128; 8] = [5, 6, 7, 9, 60, 900, 80_000, 90_000_000];

/// The most accesses that one trial looks at.
const MOST_ACCESSES: usize = 3000;

struct Trial {
    seed: u64,
    counters: BTreeMap<usize, i128>,
    serial: BTreeMap<usize, i128>,
    /// For each element, an iteration that has used it, and one that has written it.
    uses: HashMap<Vec<i128>, [Option<Vec<i128>>; 2]>,
    accesses: usize,
}

/// The first few items of `(start..end).step_by(step)`, and the last two.
fn some_of(start: i128, end: i128, step: i128) -> impl Iterator<Item = i128> {
    let count = (end.wrapping_sub(start).wrapping_add(step - 1) / step).max(0);
    let steps = (0..count.min(5)).chain((count - 2).max(5)..count);
    steps.map(move |steps| start.wrapping_add(steps.wrapping_mul(step)))
}

impl Trial {
    fn size(&self, name: impl Hash) -> i128 {
        let mut hasher = DefaultHasher::new();
        (self.seed, name).hash(&mut hasher);
        SIZES[hasher.finish() as usize % SIZES.len()]
    }

    fn value(&self, formula: &Formula) -> i128 {
        match formula {
            Formula::Number(number) => *number,
            Formula::Counter(source) => self.counters[source],
            Formula::Serial(range) => self.serial[&range.variable],
            Formula::Sum(a, b) => self.value(a).wrapping_add(self.value(b)),
            Formula::Product(a, b) => self.value(a).wrapping_mul(self.value(b)),
            Formula::Negation(inner) => self.value(inner).wrapping_neg(),
            Formula::Quotient(a, b) => self.value(a).checked_div(self.value(b)).unwrap_or(0),
            Formula::Remainder(a, b) => self.value(a).checked_rem(self.value(b)).unwrap_or(0),
            other => self.size(other.key()),
        }
    }

    /// Whether `occurrence` collides with another iteration, in some iteration of the serial `loops`.
    fn collides(&mut self, occurrence: &Occurrence, loops: &[&SerialRange]) -> bool {
        if let [range, inner @ ..] = loops {
            let step = range.step.as_ref().map_or(1, |step| self.value(step).max(1));
            return some_of(self.value(&range.start), self.value(&range.end), step).any(
                |counter| {
                    self.serial.insert(range.variable, counter);
                    self.accesses < MOST_ACCESSES && self.collides(occurrence, inner)
                },
            );
        }
        let own = Some(Vec::from_iter(self.counters.values().copied()));
        (0..2).any(|end| {
            let element = occurrence.subscripts().iter().map(|index| self.value(index.ends()[end]));
            let [user, writer] = self.uses.entry(element.collect()).or_default();
            self.accesses += 1;
            let other =
                if occurrence.writes() { user.clone().or(writer.clone()) } else { writer.clone() };
            *if occurrence.writes() { writer } else { user } = own.clone();
            other.is_some() && other != own
        })
    }

    /// The first of `occurrences` to collide; `Err` if the loop has fewer than two iterations.
    fn run(
        &mut self,
        occurrences: &[&Occurrence],
        header: &Loop,
        findings: &Findings,
    ) -> Result<Option<usize>, ()> {
        // The sources of one loop advance together.
        let mut iterations = vec![BTreeMap::new()];
        for depth in 0..header.levels.len() {
            let sources = (0..header.sources.len()).filter(|&at| header.sources[at].depth == depth);
            let range = |source: usize| match &findings.ranges[source] {
                Some(ends) => ends.each_ref().map(|end| self.value(end)),
                None => [self.size(source), self.size(source) + self.size(("count", depth))],
            };
            let counters = Vec::from_iter(
                sources.map(|at| (at, Vec::from_iter(some_of(range(at)[0], range(at)[1], 1)))),
            );
            let count = counters.iter().map(|(_, values)| values.len()).min().unwrap_or(0);
            let extended = |outer: &BTreeMap<usize, i128>, at: usize| {
                let own = counters.iter().map(|(source, values)| (*source, values[at]));
                outer.clone().into_iter().chain(own).collect()
            };
            iterations = iterations
                .iter()
                .flat_map(|outer| (0..count).map(|at| extended(outer, at)))
                .collect();
        }
        (iterations.len() > 1).then_some(()).ok_or(())?;
        Ok(iterations.into_iter().find_map(|counters| {
            self.counters = counters;
            occurrences.iter().position(|occurrence| {
                let loops = occurrence.serial_loops();
                self.collides(occurrence, &Vec::from_iter(loops.values().map(|range| &**range)))
            })
        }))
    }
}

/// Whether the arithmetic indices among `occurrences` race at every size that is tried. Conditions in
/// the body count as true.
pub fn surely_race(occurrences: &[&Occurrence], header: &Loop, findings: &Findings) -> bool {
    let known =
        Vec::from_iter(occurrences.iter().copied().filter(|occurrence| occurrence.is_arithmetic()));
    let mut outcomes = (0..TRIALS).filter_map(|seed| {
        let (counters, serial, uses) = Default::default();
        Trial { seed, counters, serial, uses, accesses: 0 }.run(&known, header, findings).ok()
    });
    !header.is_stepped
        && outcomes.next().flatten().is_some()
        && outcomes.all(|found| found.is_some())
}
