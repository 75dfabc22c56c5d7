//! What a kernel's indices tell the runtime: which parts of an array it reads, and whether a whole
//! tile of iterations is in bounds.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Result;

use super::parts::{self, Leaves};
use super::{capture, own};
use crate::check::claim::Claim;
use crate::check::formula::{Formula, Key, Leaf};
use crate::check::scan::{Findings, Sighting};
use crate::check::ways::{Usage, Way};
use crate::parse::header::{Kind, Loop};
use crate::parse::scope::{Role, Scope};

/// A tile repeats the body up to 4 times in one loop, and 16 times in a collapsed one.
const MOST_EXPRESSIONS: [usize; 2] = [200, 100];

pub struct Indices<'a> {
    pub header: &'a Loop,
    pub findings: &'a Findings,
    pub scope: &'a Scope,
}

impl Indices<'_> {
    /// The formula of a read, if restating it cannot cause a type error.
    fn formula<'s>(&self, sighting: &'s Sighting) -> Option<&'s Formula> {
        let index = sighting
            .indices
            .first()
            .filter(|index| index.is_affine() && !sighting.has_subscript_list)?;
        let is_doubtful = |part: &Formula| match part {
            Formula::Leaf(Leaf::Length(place)) => {
                !self.scope.get(&place.root).is_some_and(|root| matches!(root.role, Role::Held))
            }
            Formula::Leaf(_) => !index.formula.has_counter(),
            Formula::Counter(source) => !matches!(self.header.sources[*source].kind, Kind::Range),
            _ => false,
        };
        (!index.formula.any(&is_doubtful)).then_some(&index.formula)
    }

    /// The runs that hold every element of a read-only array that the loop uses.
    pub fn reach(&self, usage: &Usage, leaves: Leaves<'_>) -> Option<TokenStream> {
        if self.findings.is_obscure {
            return None;
        }
        let mut runs = Vec::new();
        for sighting in &usage.sightings {
            // A trait may give a slice a `dim` that reads it, but cannot replace these.
            if !sighting.mention.calls(&["len", "is_empty"]) {
                let formula = self.formula(sighting).filter(|_| sighting.indices[0].is_exact)?;
                let affine = parts::affine(formula, self.header, leaves).ok()?;
                runs.push(quote!((#affine, 1)));
            }
        }
        if runs.is_empty() {
            let affine = parts::affine(&Formula::Number(0), self.header, leaves).ok()?;
            runs.push(quote!((#affine, 0)));
        }
        Some(quote!(#(#runs),*))
    }

    /// The body of the kernel's oracle, if tiles will pay. `usages` come with their slots.
    pub fn oracle(&self, usages: &[(usize, &Usage)], leaves: Leaves<'_>) -> Option<TokenStream> {
        let (header, findings) = (self.header, self.findings);
        let is_collapsed = header.levels.len() > 1;
        let is_involved = header.is_teams
            || findings.has_loops
            || !findings.criticals.is_empty()
            || (is_collapsed && findings.has_calls);
        let has_counts = header
            .clauses
            .names
            .iter()
            .any(|name| name == "schedule" || name == "num_teams" || name == "num_threads");
        if is_involved || has_counts || findings.size > MOST_EXPRESSIONS[usize::from(is_collapsed)]
        {
            return None;
        }
        let (mut checks, mut pitches) = (BTreeMap::new(), BTreeMap::new());
        for &(slot, usage) in usages {
            match usage.way {
                Way::Read | Way::Own(Claim::Element(_)) => {}
                Way::Fold(..) | Way::Last(_) => continue,
                _ if usage.sightings.iter().all(|sighting| sighting.mention.is_length()) => {
                    continue;
                }
                _ => return None,
            }
            let is_fixed = |sighting: &Sighting| {
                sighting
                    .indices
                    .iter()
                    .all(|index| index.is_affine() && !index.formula.has_counter())
            };
            for sighting in usage.sightings.iter().filter(|sighting| !is_fixed(sighting)) {
                let formula = self.formula(sighting)?;
                let (capture, index) = (capture(slot), parts::formula(formula, leaves).ok()?);
                checks.insert(format!("{slot} {index}"), quote!(#capture.holds(#index)));
                pitches.extend(
                    self.pitches(formula, leaves)
                        .ok()?
                        .into_iter()
                        .map(|pitch| (pitch.to_string(), pitch)),
                );
            }
        }
        let (counters, checks, pitches) =
            (parts::counters(header), checks.values(), pitches.values());
        let [query, mask, known, all] = ["query", "mask", "known", "pitches"].map(own);
        Some(quote!(match #query {
            ::omp::__private::kernel::Query::InBounds(#counters) => true #(& #checks)*,
            ::omp::__private::kernel::Query::Aligned { mask: #mask, known: #known } => {
                let #all = [#(#pitches),*];
                unsafe { ::omp::__private::index_math::keep_alignment(#all, #mask, #known) }
            }
        }))
    }

    /// How far apart the rows are that `formula` walks along, where that is not a constant.
    fn pitches(&self, formula: &Formula, leaves: Leaves<'_>) -> Result<Vec<TokenStream>> {
        let mut factors = BTreeMap::new();
        let terms = formula.expand(&mut factors);
        let is_inner =
            |source: usize| self.header.sources[source].depth + 1 == self.header.levels.len();
        let walks_along = terms.iter().any(|(keys, times)| {
            matches!(keys[..], [Key::Counter(source)] if is_inner(source)) && *times == 1
        });
        let outer =
            (0..self.header.sources.len()).filter(|&source| walks_along && !is_inner(source));
        let pitches = outer.filter_map(|source| {
            let own = terms.iter().filter(|(keys, _)| keys.first() == Some(&Key::Counter(source)));
            let pitch: BTreeMap<_, _> =
                own.map(|(keys, times)| (keys[1..].to_vec(), *times)).collect();
            pitch
                .keys()
                .any(|keys| !keys.is_empty())
                .then(|| Formula::of_terms(pitch.iter(), &factors))
        });
        pitches.map(|pitch| parts::formula(&pitch, leaves)).collect()
    }
}
