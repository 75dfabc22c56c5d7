//! Shows, where the loops' ranges allow it, that an iteration keeps to one row.
//!
//! Such a loop needs nothing measured at launch, and the check of each access is one comparison.

use std::collections::BTreeMap;

use super::formula::{Formula, Key, Polynomial};
use super::uses::{Findings, Occurrence};

fn expand(formula: &Formula) -> Polynomial {
    formula.expand(&mut BTreeMap::new())
}

/// Whether it is at least 0, given that strides and lengths are.
fn is_natural(formula: &Formula) -> bool {
    expand(formula).values().all(|&times| times >= 0)
}

/// The least value that `formula` takes in the loop, or the greatest.
fn extreme(formula: &Formula, greatest: bool, findings: &Findings) -> Option<Formula> {
    let (terms, mut loops) = (expand(formula), BTreeMap::new());
    formula.serial_loops(&mut loops);
    // An inner loop's range may depend on the counters around it, so it goes first.
    let varying = terms.keys().flatten().filter(|key| !matches!(key, Key::Fixed(_)));
    let Some(key) = varying.max() else { return Some(formula.clone()) };
    let [start, end] = match key {
        Key::Serial(variable) => [&loops[variable].start, &loops[variable].end].map(Formula::clone),
        Key::Counter(source) => findings.ranges[*source].clone()?,
        _ => return None,
    };
    let mut signs =
        terms.iter().filter(|(keys, _)| keys.contains(key)).map(|(_, times)| *times > 0);
    let rises = signs.next()?;
    signs.all(|other| other == rises).then_some(())?;
    let value = if rises == greatest { end.minus(Formula::Number(1)) } else { start };
    let is_key = |part: &Formula| match part {
        Formula::Serial(range) => *key == Key::Serial(range.variable),
        Formula::Counter(source) => *key == Key::Counter(*source),
        _ => false,
    };
    extreme(&formula.replacing(&|part| is_key(part).then(|| value.clone())), greatest, findings)
}

fn without_number(formula: &Formula) -> Polynomial {
    expand(formula).into_iter().filter(|(keys, _)| !keys.is_empty()).collect()
}

/// Whether `offset` takes every value between two fixed ones.
fn is_one_run(offset: &Formula) -> bool {
    let mut loops = BTreeMap::new();
    offset.serial_loops(&mut loops);
    let [range] = &Vec::from_iter(loops.values())[..] else { return false };
    let is_unit = |(keys, times): (&Vec<Key>, &i128)| match &keys[..] {
        [Key::Serial(_)] => times.abs() == 1,
        _ => keys.iter().all(|key| matches!(key, Key::Fixed(_))),
    };
    range.step.is_none()
        && range.start.is_fixed()
        && range.end.is_fixed()
        && expand(offset).iter().all(is_unit)
}

/// Where the row starts, if `occurrences` are sure to keep to one or else to race. They are arithmetic,
/// and `start` is a first guess.
pub fn start(occurrences: &[&Occurrence], start: &Formula, findings: &Findings) -> Option<Formula> {
    // In `if j > 0 { a[i * n + j] += a[i * n + j - 1] }`, the condition keeps the read in the row.
    let is_guarded = |own: &Occurrence| {
        let terms = without_number(&own.indices[0].detail);
        let is_like = |other: &&Occurrence| without_number(&other.indices[0].detail) == terms;
        own.is_conditional
            && occurrences.iter().any(|other| !other.is_conditional && is_like(other))
    };
    let judged = occurrences.iter().filter(|occurrence| !is_guarded(occurrence));
    let offsets = judged.flat_map(|occurrence| occurrence.indices[0].ends());
    let offsets = Vec::from_iter(offsets.map(|end| end.clone().minus(start.clone())));
    let extremes = |greatest| {
        offsets.iter().map(|offset| extreme(offset, greatest, findings)).collect::<Option<Vec<_>>>()
    };
    let (least, greatest) = (extremes(false)?, extremes(true)?);
    let is_above = least.iter().all(is_natural);

    let mut factors = BTreeMap::new();
    let terms = start.expand(&mut factors);
    let mut strides = BTreeMap::<_, Polynomial>::new();
    for (keys, times) in terms.iter().filter(|(keys, _)| matches!(keys[..], [Key::Counter(_), ..]))
    {
        strides.entry(&keys[0]).or_default().insert(keys[1..].to_vec(), times.abs());
    }
    let width = strides.values().min_by_key(|stride| stride.keys().map(Vec::len).max())?;
    let room = Formula::of_terms(width.iter(), &factors).minus(Formula::Number(1));
    if is_above && greatest.into_iter().all(|most| is_natural(&room.clone().minus(most))) {
        return Some(start.clone());
    }

    let is_same_run = |offset| without_number(offset) == without_number(&offsets[0]);
    if !(is_one_run(&offsets[0]) && offsets.iter().all(is_same_run)) {
        return None;
    }
    let lowest = least
        .into_iter()
        .min_by_key(|least| expand(least).get(&Vec::new()).copied().unwrap_or(0))?;
    let is_certain = occurrences.iter().all(|occurrence| !occurrence.is_conditional);
    let is_lower_bound = is_above && !occurrences.iter().any(|occurrence| is_guarded(occurrence));
    let terms = lowest.expand(&mut factors);
    match terms.is_empty() {
        true => Some(start.clone()),
        false => (is_certain || is_lower_bound)
            .then(|| start.clone().plus(Formula::of_terms(terms.iter(), &factors))),
    }
}
