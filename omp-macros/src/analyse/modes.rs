//! Gives each place that a loop uses its one mode of access.

use syn::Result;

use super::claim::{Claim, Claimant};
use super::last::{self, Assignment};
use super::remedy;
use super::update::{Join, example};
use super::uses::{Findings, Occurrence, scan};
use crate::parse::clauses::{LoopClauses, Map, Operator, Reduction};
use crate::parse::header::Loop;
use crate::syntax::chain::{Chain, Place, Projection};
use crate::syntax::errors::Errors;
use crate::syntax::scope::{Role, Scope};
use crate::syntax::walk::{Access, Mention, mentions};

/// The launch's last lock serves 128-bit atomics.
const MOST_CRITICAL_NAMES: usize = 15;

/// What keeps the iterations from racing on a place.
#[derive(Clone)]
pub enum AccessMode {
    Read,
    /// Each iteration has a part of its own.
    Own(Claim),
    Atomic,
    Critical(String),
    Relaxed,
    Unchecked,
    /// A reduction into the elements of an array.
    Reduced(Operator, Join),
    /// A reduction into a variable.
    Fold(Operator, Join),
    Last(Assignment),
}

/// How a loop uses a place from outside it.
#[derive(Clone)]
pub struct Usage {
    pub place: Place,
    /// The root's position in the scope.
    pub variable: usize,
    pub mode: AccessMode,
    pub occurrences: Vec<Occurrence>,
}

impl Usage {
    /// Whether it is used as an array.
    pub fn is_indexed(&self) -> bool {
        self.occurrences.iter().any(|occurrence| {
            occurrence.mention.chain.is_indexed() || occurrence.mention.calls(&UNCHECKED)
        })
    }

    /// Whether the loop keeps a value of its own for it, and stores that when it has ended.
    pub fn is_accumulated(&self) -> bool {
        matches!(self.mode, AccessMode::Fold(..) | AccessMode::Last(_))
    }

    /// Whether it is a reference, and what it refers to is meant.
    pub fn derefs(&self, scope: &Scope) -> bool {
        let is_reference = matches!(scope.0[self.variable].role, Role::Reference | Role::Item(_));
        self.occurrences.iter().any(|occurrence| occurrence.mention.chain.derefs())
            || (is_reference && self.place.fields.is_empty())
    }

    /// Whether a macro that cannot be read gets its name.
    pub fn is_opaque(&self) -> bool {
        self.occurrences.iter().any(|occurrence| occurrence.mention.access == Access::Opaque)
    }
}

/// What the code around a loop has already decided.
#[derive(Default)]
pub struct Given<'a> {
    pub maps: &'a [Map],
    /// The usages of the enclosing parallel loop, if there is one.
    pub parent: Option<&'a [Usage]>,
}

const UNCHECKED: [&str; 2] = ["get_unchecked", "get_unchecked_mut"];

/// Checks `header`, which stands in `scope`.
pub fn analyse(header: &Loop, scope: &Scope, given: &Given<'_>) -> Result<(Vec<Usage>, Findings)> {
    let clauses = &header.clauses;
    if let Some(unknown) = clauses.places().find(|place| scope.find(&place.root).is_none()) {
        refuse!(
            unknown,
            "`{}` is not a variable at this loop; declare it before the loop",
            unknown.root
        );
    }
    let parent = || {
        given
            .parent
            .into_iter()
            .flatten()
            .filter(|usage| scope.find(&usage.place.root) == Some(usage.variable))
    };
    let mut reductions = clauses.reductions.clone();
    for usage in parent() {
        let (AccessMode::Fold(operator, _) | AccessMode::Reduced(operator, _)) = &usage.mode else {
            continue;
        };
        if let Some(own) = reductions
            .iter()
            .find(|own| own.place == usage.place && own.operator.name() != operator.name())
        {
            refuse!(
                own.place,
                "the loop around this one reduces `{}` with `{}`; use the same here",
                own.place,
                operator.name()
            );
        }
        reductions.retain(|own| own.place != usage.place);
        reductions.push(Reduction { place: usage.place.clone(), operator: operator.clone() });
    }
    let (mut findings, outcome) = scan(header, &reductions, scope);
    if given.parent.is_none() {
        remedy::require_no_steps(&findings, clauses)?;
    }
    outcome?;
    if findings.criticals.len() > MOST_CRITICAL_NAMES {
        return Err(syn::Error::new(
            header.span,
            format!(
                "a loop can have at most {MOST_CRITICAL_NAMES} names of critical sections; let some share a name"
            ),
        ));
    }

    // A place that is written takes in the parts of it that are mentioned, and the reverse.
    let occurrences = std::mem::take(&mut findings.occurrences);
    let written = occurrences
        .iter()
        .filter(|occurrence| writes(occurrence, scope))
        .map(|occurrence| &occurrence.mention.chain.place);
    let inherited =
        parent().filter(|usage| !matches!(usage.mode, AccessMode::Read)).map(|usage| &usage.place);
    let written: Vec<&Place> = written.chain(clauses.places()).chain(inherited).collect();
    let all = || {
        occurrences
            .iter()
            .map(|occurrence| &occurrence.mention.chain.place)
            .chain(written.iter().copied())
    };
    // So does one that a macro gets, which may give its name a new meaning.
    let is_opaque = |place: &Place| {
        let mut mentions = occurrences.iter().map(|occurrence| &occurrence.mention);
        place.root != "self"
            && mentions
                .any(|mention| mention.access == Access::Opaque && mention.chain.place == *place)
    };
    let mut usages: Vec<Usage> = Vec::new();
    for occurrence in &occurrences {
        let own = &occurrence.mention.chain.place;
        let wholes = all().filter(|whole| {
            whole.contains(own)
                && (written.iter().any(|written| whole.overlaps(written)) || is_opaque(whole))
        });
        let count = wholes.map(|whole| whole.fields.len()).min().unwrap_or(own.fields.len());
        let mut occurrence = occurrence.clone();
        if count < own.fields.len() {
            occurrence.mention.chain = occurrence.mention.chain.shortened(count);
            occurrence.indices.clear();
        }
        let (place, variable) =
            (occurrence.mention.chain.place.clone(), occurrence.mention.variable);
        match usages.iter_mut().find(|usage| usage.place == place) {
            Some(usage) => usage.occurrences.push(occurrence),
            None => usages.push(Usage {
                place,
                variable,
                mode: AccessMode::Read,
                occurrences: vec![occurrence],
            }),
        }
    }
    if let Some(unused) = clauses
        .lastprivate
        .iter()
        .find(|place| !usages.iter().any(|usage| usage.place.overlaps(place)))
    {
        refuse!(unused, "`{unused}` is `lastprivate`, so every iteration must assign it");
    }
    let mut errors = Errors::default();
    for usage in &mut usages {
        let parent = parent().find(|parent| parent.place == usage.place).map(|parent| &parent.mode);
        let choice = Choice { usage, header, findings: &findings, scope, given };
        let Some(mode) = errors.check(choice.mode(&reductions, parent)) else { continue };
        usage.mode = mode;
        let read_only = given.maps.iter().any(|map| map.read_only && map.place == usage.place);
        if let Some(write) = usage.occurrences.iter().find(|it| read_only && writes(it, scope)) {
            errors.add(mapped_to(write.tokens(), &usage.place));
        }
    }
    errors.finish()?;
    require_fixed_ranges(header, scope, &usages)?;
    Ok((usages, findings))
}

/// The range of a collapsed loop is evaluated once, so the body may not change it.
fn require_fixed_ranges(header: &Loop, scope: &Scope, usages: &[Usage]) -> Result<()> {
    let mut inner = header.clone();
    inner.clauses = LoopClauses::default();
    inner.levels.remove(0);
    let changes = |place: &Place| {
        usages
            .iter()
            .any(|usage| !matches!(usage.mode, AccessMode::Read) && usage.place.overlaps(place))
    };
    let mentions = inner.numbers().into_iter().flat_map(|number| mentions(number, scope));
    for Mention { chain: Chain { place, .. }, access, .. } in mentions {
        if access == Access::Read && changes(&place) {
            refuse!(
                place,
                "a collapsed loop's range cannot depend on `{place}`, which the loop changes; \
                 copy the bound with `let` before the loop"
            );
        }
    }
    Ok(())
}

/// The error for a `write` to a `place` that its `map` clause makes read-only.
pub fn mapped_to(write: impl quote::ToTokens, place: &Place) -> syn::Error {
    let message = format!("`{place}` is mapped `to`, so a kernel cannot write it; map it `tofrom`");
    syn::Error::new_spanned(write, message)
}

/// Whether it writes, as far as the syntax tells. A call whose result is dropped can have no other
/// purpose.
fn writes(occurrence: &Occurrence, scope: &Scope) -> bool {
    let mention = &occurrence.mention;
    let is_call =
        matches!(mention.access, Access::Method(_, true)) && scope.0[mention.variable].mutable;
    occurrence.writes()
        || (is_call && (mention.chain.is_indexed() || occurrence.critical.is_some()))
}

struct Choice<'a> {
    usage: &'a Usage,
    header: &'a Loop,
    findings: &'a Findings,
    scope: &'a Scope,
    given: &'a Given<'a>,
}

impl<'a> Choice<'a> {
    /// Refuses the first use, other than of the length, that `fits` does not accept.
    fn require(&self, fits: impl Fn(&Occurrence) -> bool, message: String) -> Result<()> {
        let is_array = self.usage.is_indexed();
        let wrong =
            self.usage.occurrences.iter().find(|occurrence| {
                !(fits(occurrence) || is_array && occurrence.mention.is_length())
            });
        wrong.map_or(Ok(()), |wrong| Err(syn::Error::new_spanned(wrong.tokens(), message)))
    }

    fn mode(&self, reductions: &[Reduction], parent: Option<&AccessMode>) -> Result<AccessMode> {
        let Usage { place, occurrences, .. } = self.usage;
        let (clauses, is_array) = (&self.header.clauses, self.usage.is_indexed());
        if let Some(reduction) = reductions.iter().find(|reduction| reduction.place.overlaps(place))
        {
            let example = example(reduction, is_array);
            let message = format!(
                "`{}` is being reduced, so it may appear only in its own update, such as `{example}`; use its value after the loop",
                reduction.place
            );
            self.require(
                |occurrence| {
                    occurrence.update.is_some() && occurrence.mention.chain.is_indexed() == is_array
                },
                message,
            )?;
            let outer = match parent {
                Some(AccessMode::Fold(_, outer) | AccessMode::Reduced(_, outer)) => outer.clone(),
                _ => Join::Comparison,
            };
            let join =
                occurrences.iter().filter_map(|it| it.update.clone()).fold(outer, Join::serving);
            return match (reduction.operator.clone(), is_array) {
                (Operator::Custom(function, _), true) => refuse!(
                    function,
                    "the elements of an array are reduced with an operator, `min` or `max`; for a function, reduce the array as one value"
                ),
                (operator, true) => Ok(AccessMode::Reduced(operator, join)),
                (operator, false) => Ok(AccessMode::Fold(operator, join)),
            };
        }
        if clauses.lastprivate.contains(place) {
            return last::assignment(occurrences, self.findings).map(AccessMode::Last);
        }
        if clauses.relaxed.contains(place) || matches!(parent, Some(AccessMode::Relaxed)) {
            let fits = |occurrence: &Occurrence| match (
                occurrence.mention.chain.projections(),
                &occurrence.mention.access,
            ) {
                ([Projection::Index(..)], Access::Assign | Access::Update) => true,
                ([Projection::Index(..), ..], _) => {
                    !writes(occurrence, self.scope) && !occurrence.indices[0].is_range
                }
                _ => false,
            };
            self.require(fits, format!("`{place}` is `relaxed`, which allows only `{place}[k]`, `{place}[k] = e` and `{place}[k] += e` or its kin; copy the element with `let`, change the copy, and store it"))?;
            return Ok(AccessMode::Relaxed);
        }
        if occurrences.iter().any(|occurrence| occurrence.mention.access == Access::Atomic) {
            let is_plain = |it: &&Occurrence| {
                it.mention.access != Access::Atomic && !(is_array && it.mention.is_length())
            };
            remedy::not_atomic(&Vec::from_iter(occurrences.iter().filter(is_plain)))?;
            remedy::require_one_depth(occurrences)?;
            return Ok(AccessMode::Atomic);
        }
        if occurrences.iter().any(|occurrence| occurrence.mention.calls(&UNCHECKED[1..]))
            || matches!(parent, Some(AccessMode::Unchecked))
        {
            self.require(|occurrence| occurrence.mention.calls(&UNCHECKED), format!("the loop writes `{place}` with `get_unchecked_mut`, so it must read it with `get_unchecked`"))?;
            return Ok(AccessMode::Unchecked);
        }
        let write = occurrences.iter().find(|occurrence| writes(occurrence, self.scope));
        let critical = match parent {
            Some(AccessMode::Critical(name)) => Some(name),
            _ => write.and_then(|write| write.critical.as_ref()),
        };
        match (write, critical) {
            (_, Some(name)) => {
                let fits = |occurrence: &Occurrence| {
                    occurrence.critical.as_ref() == Some(name)
                        && occurrence.mention.access != Access::Opaque
                };
                let attribute = if name.is_empty() {
                    "#[critical]".into()
                } else {
                    format!("#[critical({name})]")
                };
                let message = format!(
                    "the loop writes `{place}` under `{attribute}`, so every use of it must be under that too, and outside macros"
                );
                self.require(fits, message)
                    .map(|()| AccessMode::Critical(name.clone()))
                    .or_else(|error| self.own(parent, Self::guessed).map_err(|_| error))
            }
            (Some(write), None) if !write.mention.chain.is_indexed() => self.whole(write),
            (Some(_), None) => self.own(parent, Claimant::choose),
            (None, None) => Ok(self.called(parent).unwrap_or(AccessMode::Read)),
        }
    }

    /// The mode for a place that is written, if at all, by methods whose results are used. Where
    /// this wrongly gives none, the borrow checker refuses the call.
    fn called(&self, parent: Option<&AccessMode>) -> Option<AccessMode> {
        let Usage { place, variable, occurrences, .. } = self.usage;
        let variable = &self.scope.0[*variable];
        let map = self.given.maps.iter().find(|map| map.place == *place);
        let call = occurrences.iter().find(|occurrence| {
            matches!(occurrence.mention.access, Access::Method(..))
                && occurrence.mention.chain.is_indexed() == self.usage.is_indexed()
                && !occurrence.mention.is_length()
        })?;
        let is_writable = match map {
            Some(map) => {
                !map.read_only && (variable.has_objects || !matches!(variable.role, Role::Held))
            }
            None if self.usage.is_indexed() => variable.has_objects,
            None => variable.mutable && place.fields.is_empty(),
        };
        let is_beside_call = |occurrence: &Occurrence| {
            occurrence.critical == call.critical && occurrence.mention.access != Access::Opaque
        };
        match &call.critical {
            _ if !is_writable || matches!(parent, Some(AccessMode::Read)) => None,
            Some(name) if !self.usage.is_indexed() && occurrences.iter().all(is_beside_call) => {
                Some(AccessMode::Critical(name.clone()))
            }
            // Reads may well leave a row or a column, and must not panic for that.
            _ => self.own(parent, Self::guessed).ok().filter(|mode| {
                map.is_some()
                    || matches!(mode, AccessMode::Own(Claim::Element(_) | Claim::Subscripts(_)))
            }),
        }
    }

    /// The claim for a place that need not have one.
    fn guessed(claimant: Claimant<'a>, occurrences: &[&Occurrence], rank: usize) -> Result<Claim> {
        claimant.guess(occurrences, rank).map(|guess| guess.claim)
    }

    fn own(
        &self,
        parent: Option<&AccessMode>,
        choose: fn(Claimant<'a>, &[&Occurrence], usize) -> Result<Claim>,
    ) -> Result<AccessMode> {
        let Usage { place, occurrences, .. } = self.usage;
        let fits = |occurrence: &Occurrence| {
            !occurrence.indices.is_empty() || occurrence.mention.access == Access::Opaque
        };
        self.require(fits, format!("the loop writes `{place}`, so an iteration may use only its own part; index it here, or use a second array"))?;
        let indexed: Vec<_> =
            occurrences.iter().filter(|occurrence| !occurrence.indices.is_empty()).collect();
        let rank = match parent {
            Some(AccessMode::Own(Claim::Subscripts(subscripts))) => subscripts.len(),
            _ => 1,
        };
        match indexed[..] {
            [] => self.whole(&occurrences[0]),
            _ => {
                let (header, findings) = (self.header, self.findings);
                let claimant = Claimant { header, findings, is_inner: self.given.parent.is_some() };
                choose(claimant, &indexed, rank).map(AccessMode::Own)
            }
        }
    }

    /// Refuses a write to all of a place.
    fn whole(&self, write: &Occurrence) -> Result<AccessMode> {
        let Usage { place, occurrences, .. } = self.usage;
        if write
            .mention
            .chain
            .projections()
            .iter()
            .any(|step| matches!(step, Projection::Index(..)))
            && let Some(whole) = occurrences
                .iter()
                .find(|occurrence| occurrence.mention.chain.projections().is_empty())
        {
            refuse!(
                whole.tokens(),
                "this uses all of `{place}`, while the loop writes an array in it; name the fields that are needed, or call a function that takes them"
            );
        }
        remedy::same_place(write)
    }
}
