//! Chooses the part of a written array that each iteration owns.
//!
//! A wrong choice cannot cause a race: the launch proves that the parts are disjoint, and every
//! access is checked against its part. The checks here only turn sure panics into compile errors.

use std::collections::BTreeMap;

use syn::Result;

use super::formula::{Formula, Index, Key, Polynomial};
use super::scan::Sighting;
use crate::parse::header::Loop;

#[derive(Clone)]
pub enum Claim {
    Element(Formula),
    /// The index at which the row starts.
    Row(Formula),
    /// The index of the column's first run, and the distance between runs.
    Column(Formula, Formula),
    /// The subscripts that the counters fix.
    Subscripts(Vec<Option<Formula>>),
}

const ADVICE: &str = "index it by the loop's counter, as in `a[i]`, `a[i * n + e]` or `a[e * n + i]`; \
    to write anywhere, use `#[atomic]`, `#[critical]` or the clause `relaxed(a)`";

fn has_counter(keys: &[Key]) -> bool {
    keys.iter().any(|key| matches!(key, Key::Counter(_)))
}

fn covers_every_loop<'a>(
    formulas: impl Iterator<Item = &'a Formula> + Clone,
    header: &Loop,
) -> bool {
    (0..header.levels.len()).all(|depth| {
        let is_own = |part: &Formula| matches!(part, Formula::Counter(source) if header.sources[*source].depth == depth);
        formulas.clone().any(|formula| formula.any(&is_own))
    })
}

/// The claim that covers `sightings`, which are all indexed, and have at least `least_rank`
/// subscripts if that is above 1.
pub fn choose(sightings: &[&Sighting], header: &Loop, least_rank: usize) -> Result<Claim> {
    let first = sightings.iter().find(|sighting| sighting.writes()).unwrap_or(&sightings[0]);
    let formulas = |count: usize| first.indices.iter().take(count).map(|index| &index.formula);
    let available =
        first.indices.len().min(if first.has_subscript_list() { usize::MAX } else { 3 });
    let needed = (1..=available).find(|&count| covers_every_loop(formulas(count), header));
    let place = &first.mention.chain.place;
    let Some(needed) = needed else {
        let whose = if formulas(available).any(Formula::has_counter) {
            "every collapsed loop's counter"
        } else {
            "the loop's counter"
        };
        refuse!(
            first.tokens(),
            "several iterations may write this element of `{place}`, because its index is not a multiple of {whose} plus an offset; {}",
            ADVICE.replace("`a", &format!("`{place}")).replace("(a)", &format!("({place})"))
        );
    };
    if first.has_subscript_list() {
        return subscripts(sightings, first, available, header);
    }
    match needed.max(least_rank) {
        1 => linear(sightings, first, header),
        rank => subscripts(sightings, first, rank, header),
    }
}

fn conflict<T>(other: &Sighting) -> Result<T> {
    let place = &other.mention.chain.place;
    refuse!(
        other.tokens(),
        "the loop writes `{place}`, and this may be another iteration's part of it; read from one array and write to another, or use the clause `relaxed({place})` if any order will do"
    )
}

fn subscripts(
    sightings: &[&Sighting],
    first: &Sighting,
    rank: usize,
    header: &Loop,
) -> Result<Claim> {
    let expand =
        |index: &Index| index.is_affine().then(|| index.formula.expand(&mut BTreeMap::new()));
    let mut fixed: Vec<_> = first
        .indices
        .iter()
        .take(rank)
        .map(|index| (index.is_affine() && index.formula.has_counter()).then_some(index))
        .collect();
    for sighting in sightings {
        if sighting.indices.len() < rank {
            return conflict(sighting);
        }
        for (own, index) in fixed.iter_mut().zip(&sighting.indices) {
            own.take_if(|own| expand(own) != expand(index));
        }
        if !covers_every_loop(fixed.iter().flatten().map(|index| &index.formula), header) {
            return conflict(sighting);
        }
    }
    Ok(Claim::Subscripts(fixed.into_iter().map(|index| Some(index?.formula.clone())).collect()))
}

fn linear(sightings: &[&Sighting], first: &Sighting, header: &Loop) -> Result<Claim> {
    let mut factors = BTreeMap::new();
    let own = first.indices[0].formula.expand(&mut factors);
    let expanded: Vec<Polynomial> =
        sightings.iter().map(|sighting| sighting.indices[0].formula.expand(&mut factors)).collect();
    let counted = |polynomial: &Polynomial| -> Polynomial {
        polynomial.clone().into_iter().filter(|(keys, _)| has_counter(keys)).collect()
    };
    if let Some(other) = expanded.iter().position(|other| counted(other) != counted(&own)) {
        return conflict(sightings[other]);
    }
    let differs = |(sighting, polynomial): &(&&Sighting, &Polynomial)| {
        !sighting.indices[0].is_affine() || **polynomial != own
    };
    let Some((odd, _)) = sightings.iter().zip(&expanded).find(differs) else {
        return Ok(Claim::Element(first.indices[0].formula.clone()));
    };

    let strides = counted(&own);
    let is_unit = strides.iter().any(|(keys, times)| keys.len() == 1 && times.abs() == 1)
        && !header.is_stepped;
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
            let start = starts.min_by_key(Vec::len).unwrap_or_default();
            Ok(Claim::Column(
                Formula::of_terms(start.into_iter(), &factors),
                Formula::of_terms([(&keys, &times)].into_iter(), &factors),
            ))
        }
        _ if is_unit => conflict(odd),
        _ => {
            let starts =
                sightings.iter().map(|sighting| sighting.indices[0].formula.up_to_last_counter());
            let known_terms = |start: &&Formula| {
                start
                    .expand(&mut BTreeMap::new())
                    .keys()
                    .filter(|keys| !keys.contains(&Key::Unknown))
                    .count()
            };
            Ok(Claim::Row(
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
    steps.filter(may_exceed).min_by_key(|(keys, times)| (keys.len(), *times))
}
