//! Guesses from the shape of its indices whether an iteration has an element, a row or a column.

use std::collections::BTreeMap;

use super::claim::Claim;
use super::formula::{Formula, Key, Polynomial};
use super::uses::Occurrence;
use crate::parse::header::Loop;

pub struct Guess {
    pub claim: Claim,
    /// Whether some index seems to lie outside the column.
    pub is_doubtful: bool,
}

fn has_counter(keys: &[Key]) -> bool {
    keys.iter().any(|key| matches!(key, Key::Counter(_)))
}

/// The claim for `occurrences`, of which `first` decides the strides; or the one that does not fit.
pub fn guess<'a>(
    occurrences: &[&'a Occurrence],
    first: &Occurrence,
    header: &Loop,
) -> Result<Guess, &'a Occurrence> {
    // `i * (n + 1)` is best read with one stride, unless another index spells it `i * n + i`.
    with_strides(occurrences, first, header, Formula::with_whole_strides)
        .or_else(|_| with_strides(occurrences, first, header, Formula::clone))
}

fn with_strides<'a>(
    occurrences: &[&'a Occurrence],
    first: &Occurrence,
    header: &Loop,
    read: fn(&Formula) -> Formula,
) -> Result<Guess, &'a Occurrence> {
    let sure = |claim| Ok(Guess { claim, is_doubtful: false });
    let mut factors = BTreeMap::new();
    let own = read(&first.indices[0].formula).expand(&mut factors);
    let expanded: Vec<Polynomial> = occurrences
        .iter()
        .map(|occurrence| read(&occurrence.indices[0].formula).expand(&mut factors))
        .collect();
    let counted = |polynomial: &Polynomial| -> Polynomial {
        polynomial.clone().into_iter().filter(|(keys, _)| has_counter(keys)).collect()
    };
    if let Some(other) = expanded.iter().position(|other| counted(other) != counted(&own)) {
        return Err(occurrences[other]);
    }
    let differs = |(occurrence, polynomial): &(&&Occurrence, &Polynomial)| {
        !occurrence.indices[0].is_affine() || **polynomial != own
    };
    let Some((odd, _)) = occurrences.iter().zip(&expanded).find(differs) else {
        return sure(Claim::Element(first.indices[0].formula.clone()));
    };

    let strides = counted(&own);
    let is_alone =
        |counter: &Key| strides.keys().filter(|keys| keys.contains(counter)).count() == 1;
    let is_unit = !header.is_stepped
        && strides
            .iter()
            .any(|(keys, times)| keys.len() == 1 && times.abs() == 1 && is_alone(&keys[0]));
    match period(&expanded, &strides, is_unit) {
        Some((keys, times)) => {
            let repeats = |term: &[Key], coefficient: i128| {
                !has_counter(term)
                    && keys.iter().all(|key| term.contains(key))
                    && coefficient % times == 0
            };
            let starts = expanded.iter().map(|polynomial| {
                Vec::from_iter(polynomial.iter().filter(|(term, coefficient)| {
                    !term.contains(&Key::Unknown) && !repeats(term, **coefficient)
                }))
            });
            let start = starts.clone().min_by_key(Vec::len).unwrap_or_default();
            let is_doubtful = is_unit && starts.clone().any(|other| other != start);
            let claim = Claim::Column(
                Formula::of_terms(start.into_iter(), &factors),
                Formula::of_terms([(&keys, &times)].into_iter(), &factors),
            );
            Ok(Guess { claim, is_doubtful })
        }
        _ if is_unit => Err(odd),
        _ => {
            let starts = occurrences
                .iter()
                .map(|occurrence| occurrence.indices[0].formula.up_to_last_counter());
            let known_terms = |start: &&Formula| {
                start
                    .expand(&mut BTreeMap::new())
                    .keys()
                    .filter(|keys| !keys.contains(&Key::Unknown))
                    .count()
            };
            sure(Claim::Row(
                starts.min_by_key(known_terms).unwrap_or(&first.indices[0].formula).clone(),
            ))
        }
    }
}

/// The distance between an iteration's runs, as factors and a coefficient, unless it has only one:
/// the least step within its part that may be longer than a step between iterations.
fn period(indices: &[Polynomial], strides: &Polynomial, is_unit: bool) -> Option<(Vec<Key>, i128)> {
    let fixed = |keys: &[Key]| {
        Vec::from_iter(keys.iter().filter(|key| matches!(key, Key::Fixed(_))).cloned())
    };
    let steps = indices.iter().flatten().filter(|(keys, _)| !has_counter(keys)).filter_map(
        |(keys, times)| {
            let varies = indices.iter().any(|other| other.get(keys) != Some(times));
            match keys.contains(&Key::Unknown) {
                true => Some((fixed(keys), times.wrapping_abs())),
                false => (is_unit && varies && !keys.is_empty()).then(|| (keys.clone(), 1)),
            }
        },
    );
    let may_exceed = |(keys, times): &(Vec<Key>, i128)| {
        strides.iter().any(|(stride, coefficient)| match &keys[..] {
            [] => stride.len() == 1 && coefficient.abs() < *times,
            _ => keys.iter().any(|key| !stride.contains(key)),
        })
    };
    let steps = Vec::from_iter(steps.filter(may_exceed));
    let (least, times) = steps.iter().min_by_key(|(keys, times)| (keys.len(), *times))?.clone();
    // Rows `i * n` and `k * n` are a multiple of `n` apart.
    let mut common = least.clone();
    common.retain(|key| steps.iter().all(|(keys, _)| keys.contains(key)));
    Some(if common.is_empty() || common == least { (least, times) } else { (common, 1) })
}
