//! Chooses the part of a written array that each iteration owns.
//!
//! A wrong choice cannot cause a race: the launch proves that the parts are disjoint, and every
//! access is checked against its part. The checks here only turn sure panics into compile errors.

use std::collections::BTreeMap;

use syn::Result;

use super::formula::Formula;
use super::index::Index;
use super::scan::{Findings, Sighting};
use super::stride::{self, Guess};
use super::{remedy, row, trial};
use crate::parse::header::Loop;
use crate::parse::text;

#[derive(Clone)]
pub enum Claim {
    Element(Formula),
    /// The index at which the row starts.
    Row(Formula),
    /// The index of the column's first run, and the distance between runs.
    Column(Formula, Formula),
    /// The subscripts that the counters fix.
    Subscripts(Vec<Option<Formula>>),
    /// In a kernel: whatever the launch finds when it evaluates the indices.
    Measured,
    /// In an inner loop: the element that a helper's first results point to.
    Guessed,
    /// In an inner loop: all of it, because the loop runs on one thread.
    Everything,
}

/// The loop that claims are for.
#[derive(Clone, Copy)]
pub struct Claimant<'a> {
    pub header: &'a Loop,
    pub findings: &'a Findings,
    pub is_inner: bool,
}

impl Claimant<'_> {
    fn covers_every_loop<'a>(self, formulas: impl Iterator<Item = &'a Formula> + Clone) -> bool {
        (0..self.header.levels.len()).all(|depth| {
            let is_own = |part: &Formula| matches!(part, Formula::Counter(source) if self.header.sources[*source].depth == depth);
            let has_digit = |is_high: bool| {
                let is_digit = |part: &Formula| matches!(part, Formula::Digit(own, of) if *own == is_high && of.any(&is_own));
                formulas.clone().any(|formula| formula.any(&is_digit))
            };
            // A quotient tells iterations apart only together with its remainder.
            formulas.clone().any(|formula| formula.has_outside_digits(&is_own))
                || has_digit(true) && has_digit(false)
        })
    }

    /// The claim that covers `sightings`, which are all indexed, and have at least `least_rank`
    /// subscripts if that is above 1.
    pub fn choose(self, sightings: &[&Sighting], least_rank: usize) -> Result<Claim> {
        let guess = self.guess(sightings, least_rank);
        let is_listed = sightings[0].has_subscript_list;
        let is_flat = (least_rank == 1 || is_listed)
            && sightings.iter().all(|sighting| sighting.has_subscript_list == is_listed);
        if let Some(open) =
            sightings.iter().find(|it| it.indices[0].is_range && it.indices[0].last.is_none())
            && guess.is_ok()
        {
            return remedy::open_range(open);
        }
        let all = |test: fn(&Sighting) -> bool| sightings.iter().all(|sighting| test(sighting));
        let is_arithmetic = all(Sighting::is_arithmetic);
        let Guess { claim, is_doubtful } = match guess {
            Err(_) if is_flat && self.may_be_apart(sightings) => return Ok(self.general(sightings)),
            guess => guess?,
        };
        // A call that does not vary may hide any offset, which the guess has taken for 0.
        let is_measurable = is_flat && !self.is_inner && all(Sighting::is_affine_in_detail);
        Ok(match claim {
            Claim::Row(start)
                if is_arithmetic
                    && let Some(start) = row::start(sightings, &start, self.findings) =>
            {
                Claim::Row(start)
            }
            Claim::Row(_) | Claim::Column(..) if is_measurable => Claim::Measured,
            Claim::Column(..) if is_doubtful && is_arithmetic => Claim::Everything,
            Claim::Subscripts(fixed)
                if is_listed && is_arithmetic && is_skewed(&fixed, self.header) =>
            {
                self.general(sightings)
            }
            claim => claim,
        })
    }

    /// The claim that the indices' shape suggests, with no help from the launch.
    pub fn guess(self, sightings: &[&Sighting], least_rank: usize) -> Result<Guess> {
        let first = sightings.iter().find(|sighting| sighting.writes()).unwrap_or(&sightings[0]);
        let formulas = |count: usize| first.indices.iter().take(count).map(|index| &index.formula);
        let available =
            first.indices.len().min(if first.has_subscript_list { usize::MAX } else { 3 });
        let Some(needed) = (1..=available).find(|&count| self.covers_every_loop(formulas(count)))
        else {
            return remedy::same_element(first, formulas(available).any(Formula::has_counter));
        };
        let guess = match needed.max(least_rank) {
            _ if first.has_subscript_list => self.subscripts(sightings, first, available),
            1 => stride::guess(sightings, first, self.header),
            rank => self.subscripts(sightings, first, rank),
        };
        guess.or_else(remedy::conflict)
    }

    fn subscripts<'a>(
        self,
        sightings: &[&'a Sighting],
        first: &Sighting,
        rank: usize,
    ) -> std::result::Result<Guess, &'a Sighting> {
        let expand =
            |index: &Index| index.is_affine().then(|| index.formula.expand(&mut BTreeMap::new()));
        let mut fixed: Vec<_> = first
            .indices
            .iter()
            .take(rank)
            .map(|index| (index.is_affine() && index.formula.has_counter()).then_some(index))
            .collect();
        for sighting in sightings {
            for (own, index) in fixed.iter_mut().zip(&sighting.indices) {
                own.take_if(|own| expand(own) != expand(index));
            }
            let formulas = fixed.iter().flatten().map(|index| &index.formula);
            if sighting.indices.len() < rank || !self.covers_every_loop(formulas) {
                return Err(sighting);
            }
        }
        let fixed = fixed.into_iter().map(|index| Some(index?.formula.clone())).collect();
        Ok(Guess { claim: Claim::Subscripts(fixed), is_doubtful: false })
    }

    /// Whether the indices may be affine, and free of races for some values.
    fn may_be_apart(self, sightings: &[&Sighting]) -> bool {
        let is_plausible = |sighting: &&Sighting| {
            let details = sighting.subscripts().iter().map(|index| &index.detail);
            let has_end = |index: &Index| !index.is_range || index.last.is_some();
            sighting.subscripts().iter().all(has_end)
                && !details.clone().any(Formula::depends_on_data)
                && (!sighting.writes() || self.covers_every_loop(details))
        };
        sightings.iter().all(is_plausible)
            && !trial::surely_race(sightings, self.header, self.findings)
    }

    /// The claim for indices whose shape says nothing.
    fn general(self, sightings: &[&Sighting]) -> Claim {
        let spelling = |sighting: &Sighting| {
            let (prelude, chain) = (sighting.prelude.as_ref()?, &sighting.mention.chain);
            let is_single = !sighting.has_subscript_list && !sighting.indices[0].is_range;
            (is_single && sighting.serial_loops().is_empty() && !sighting.is_conditional)
                .then(|| (chain.indices().next().map(text), prelude.identity()))
        };
        let first = sightings.iter().find_map(|sighting| spelling(sighting));
        let is_same = |sighting: &&Sighting| {
            let own = sighting.prelude.as_ref().map(|prelude| prelude.identity());
            first == own.map(|own| (sighting.mention.chain.indices().next().map(text), own))
        };
        match self.is_inner {
            false => Claim::Measured,
            true if first.is_some() && sightings.iter().all(is_same) => Claim::Guessed,
            true => Claim::Everything,
        }
    }
}

/// Whether some loop has no subscript that it alone moves, as in `a[[i + j, j]]`.
fn is_skewed(fixed: &[Option<Formula>], header: &Loop) -> bool {
    let moves = |formula: &Formula, depth: usize| {
        formula
            .any(&|part| matches!(part, Formula::Counter(at) if header.sources[*at].depth == depth))
    };
    let depths = 0..header.levels.len();
    !depths.clone().all(|own| {
        let is_pinned =
            |formula| depths.clone().all(|depth| moves(formula, depth) == (depth == own));
        fixed.iter().flatten().any(is_pinned)
    })
}
