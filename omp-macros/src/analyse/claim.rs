//! Chooses the part of a written array that each iteration owns.
//!
//! A wrong choice cannot cause a race: the launch proves that the parts are disjoint, and every
//! access is checked against its part. The checks here only turn sure panics into compile errors.

use std::collections::BTreeMap;

use syn::Result;

use super::formula::Formula;
use super::index::Index;
use super::stride::{self, Guess};
use super::uses::{Findings, Occurrence};
use super::{remedy, row, trial};
use crate::parse::header::Loop;
use crate::syntax::expr::text;

/// The shape of an iteration's part.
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

impl Claim {
    /// The formulas that say where the part is.
    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Self::Element(index) | Self::Row(index) => vec![index],
            Self::Column(start, period) => vec![start, period],
            Self::Subscripts(subscripts) => subscripts.iter().flatten().collect(),
            Self::Measured | Self::Guessed | Self::Everything => Vec::new(),
        }
    }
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

    /// The claim that covers `occurrences`, which are all indexed, and have at least `least_rank`
    /// subscripts if that is above 1.
    pub fn choose(self, occurrences: &[&Occurrence], least_rank: usize) -> Result<Claim> {
        let guess = self.guess(occurrences, least_rank);
        let is_listed = occurrences[0].has_subscript_list;
        let is_flat = (least_rank == 1 || is_listed)
            && occurrences.iter().all(|occurrence| occurrence.has_subscript_list == is_listed);
        if let Some(open) =
            occurrences.iter().find(|it| it.indices[0].is_range && it.indices[0].last.is_none())
            && guess.is_ok()
        {
            return remedy::open_range(open);
        }
        let all =
            |test: fn(&Occurrence) -> bool| occurrences.iter().all(|occurrence| test(occurrence));
        let is_arithmetic = all(Occurrence::is_arithmetic);
        let Guess { claim, is_doubtful } = match guess {
            Err(_) if is_flat && self.may_be_apart(occurrences) => {
                return Ok(self.general(occurrences));
            }
            guess => guess?,
        };
        // A call that does not vary may hide any offset, which the guess has taken for 0.
        let is_measurable = is_flat && !self.is_inner && all(Occurrence::is_affine_in_detail);
        Ok(match claim {
            // The iterations that are skipped may have indices that others have too.
            Claim::Element(_) | Claim::Row(_) if self.header.is_triangular && is_measurable => {
                Claim::Measured
            }
            Claim::Row(start)
                if is_arithmetic
                    && let Some(start) = row::start(occurrences, &start, self.findings) =>
            {
                Claim::Row(start)
            }
            Claim::Row(_) | Claim::Column(..) if is_measurable => Claim::Measured,
            Claim::Column(..) if is_doubtful && is_arithmetic => Claim::Everything,
            Claim::Subscripts(fixed)
                if is_listed && is_arithmetic && is_skewed(&fixed, self.header) =>
            {
                self.general(occurrences)
            }
            claim => claim,
        })
    }

    /// The claim that the indices' shape suggests, with no help from the launch.
    pub fn guess(self, occurrences: &[&Occurrence], least_rank: usize) -> Result<Guess> {
        let first =
            occurrences.iter().find(|occurrence| occurrence.writes()).unwrap_or(&occurrences[0]);
        let formulas = |count: usize| first.indices.iter().take(count).map(|index| &index.formula);
        let available =
            first.indices.len().min(if first.has_subscript_list { usize::MAX } else { 3 });
        let Some(needed) = (1..=available).find(|&count| self.covers_every_loop(formulas(count)))
        else {
            return remedy::same_element(first, formulas(available).any(Formula::has_counter));
        };
        let guess = match needed.max(least_rank) {
            _ if first.has_subscript_list => self.subscripts(occurrences, first, available),
            1 => stride::guess(occurrences, first, self.header),
            rank => self.subscripts(occurrences, first, rank),
        };
        guess.or_else(remedy::conflict)
    }

    fn subscripts<'a>(
        self,
        occurrences: &[&'a Occurrence],
        first: &Occurrence,
        rank: usize,
    ) -> std::result::Result<Guess, &'a Occurrence> {
        let expand =
            |index: &Index| index.is_affine().then(|| index.formula.expand(&mut BTreeMap::new()));
        let mut fixed: Vec<_> = first
            .indices
            .iter()
            .take(rank)
            .map(|index| (index.is_affine() && index.formula.has_counter()).then_some(index))
            .collect();
        for occurrence in occurrences {
            for (own, index) in fixed.iter_mut().zip(&occurrence.indices) {
                own.take_if(|own| expand(own) != expand(index));
            }
            let formulas = fixed.iter().flatten().map(|index| &index.formula);
            if occurrence.indices.len() < rank || !self.covers_every_loop(formulas) {
                return Err(occurrence);
            }
        }
        let fixed = fixed.into_iter().map(|index| Some(index?.formula.clone())).collect();
        Ok(Guess { claim: Claim::Subscripts(fixed), is_doubtful: false })
    }

    /// Whether the indices may be affine, and free of races for some values.
    fn may_be_apart(self, occurrences: &[&Occurrence]) -> bool {
        let is_plausible = |occurrence: &&Occurrence| {
            let details = occurrence.subscripts().iter().map(|index| &index.detail);
            let has_end = |index: &Index| !index.is_range || index.last.is_some();
            occurrence.subscripts().iter().all(has_end)
                && !details.clone().any(Formula::depends_on_data)
                && (!occurrence.writes() || self.covers_every_loop(details))
        };
        occurrences.iter().all(is_plausible)
            && !trial::surely_race(occurrences, self.header, self.findings)
    }

    /// The claim for indices whose shape says nothing.
    fn general(self, occurrences: &[&Occurrence]) -> Claim {
        let spelling = |occurrence: &Occurrence| {
            let (prelude, chain) = (occurrence.prelude.as_ref()?, &occurrence.mention.chain);
            let is_single = !occurrence.has_subscript_list && !occurrence.indices[0].is_range;
            (is_single && occurrence.serial_loops().is_empty() && !occurrence.is_conditional)
                .then(|| (chain.indices().next().map(text), prelude.identity()))
        };
        let first = occurrences.iter().find_map(|occurrence| spelling(occurrence));
        let is_same = |occurrence: &&Occurrence| {
            let own = occurrence.prelude.as_ref().map(|prelude| prelude.identity());
            first == own.map(|own| (occurrence.mention.chain.indices().next().map(text), own))
        };
        match self.is_inner {
            false => Claim::Measured,
            true if first.is_some() && occurrences.iter().all(is_same) => Claim::Guessed,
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
