//! Gives each place that a loop uses its one way of being used.

use syn::Result;

use super::claim::{Claim, Claimant};
use super::last::{self, Assignment};
use super::remedy;
use super::scan::{Findings, Sighting, scan};
use super::update::{Join, example};
use crate::parse::chain::{Chain, Place, Step};
use crate::parse::clauses::{LoopClauses, Map, Operator, Reduction};
use crate::parse::header::Loop;
use crate::parse::scope::{Role, Scope};
use crate::parse::walk::{Access, Mention, mentions};

/// The launch's last lock serves 128-bit atomics.
const MOST_CRITICAL_NAMES: usize = 15;

#[derive(Clone)]
pub enum Way {
    Read,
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
    pub way: Way,
    pub sightings: Vec<Sighting>,
}

impl Usage {
    /// Whether it is used as an array.
    pub fn is_indexed(&self) -> bool {
        self.sightings.iter().any(|sighting| {
            sighting.mention.chain.is_indexed() || sighting.mention.calls(&UNCHECKED)
        })
    }

    /// Whether it is a reference, and what it refers to is meant.
    pub fn derefs(&self, scope: &Scope) -> bool {
        let is_reference = matches!(scope.0[self.variable].role, Role::Reference | Role::Item(_));
        self.sightings.iter().any(|sighting| sighting.mention.chain.derefs())
            || (is_reference && self.place.fields.is_empty())
    }

    pub fn is_opaque(&self) -> bool {
        self.sightings.iter().any(|sighting| sighting.mention.access == Access::Opaque)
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
        let (Way::Fold(operator, _) | Way::Reduced(operator, _)) = &usage.way else { continue };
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
    let sightings = std::mem::take(&mut findings.sightings);
    let written = sightings
        .iter()
        .filter(|sighting| writes(sighting, scope))
        .map(|sighting| &sighting.mention.chain.place);
    let inherited =
        parent().filter(|usage| !matches!(usage.way, Way::Read)).map(|usage| &usage.place);
    let written: Vec<&Place> = written.chain(clauses.places()).chain(inherited).collect();
    let all = || {
        sightings
            .iter()
            .map(|sighting| &sighting.mention.chain.place)
            .chain(written.iter().copied())
    };
    // So does one that a macro gets, which may give its name a new meaning.
    let is_opaque = |place: &Place| {
        let mut mentions = sightings.iter().map(|sighting| &sighting.mention);
        place.root != "self"
            && mentions
                .any(|mention| mention.access == Access::Opaque && mention.chain.place == *place)
    };
    let mut usages: Vec<Usage> = Vec::new();
    for sighting in &sightings {
        let own = &sighting.mention.chain.place;
        let wholes = all().filter(|whole| {
            whole.contains(own)
                && (written.iter().any(|written| whole.overlaps(written)) || is_opaque(whole))
        });
        let count = wholes.map(|whole| whole.fields.len()).min().unwrap_or(own.fields.len());
        let mut sighting = sighting.clone();
        if count < own.fields.len() {
            sighting.mention.chain = sighting.mention.chain.shortened(count);
            sighting.indices.clear();
        }
        let (place, variable) = (sighting.mention.chain.place.clone(), sighting.mention.variable);
        match usages.iter_mut().find(|usage| usage.place == place) {
            Some(usage) => usage.sightings.push(sighting),
            None => {
                usages.push(Usage { place, variable, way: Way::Read, sightings: vec![sighting] })
            }
        }
    }
    if let Some(unused) = clauses
        .lastprivate
        .iter()
        .find(|place| !usages.iter().any(|usage| usage.place.overlaps(place)))
    {
        refuse!(unused, "`{unused}` is `lastprivate`, so every iteration must assign it");
    }
    for usage in &mut usages {
        let parent = parent().find(|parent| parent.place == usage.place).map(|parent| &parent.way);
        usage.way =
            Choice { usage, header, findings: &findings, scope, given }.way(&reductions, parent)?;
        let read_only = given.maps.iter().any(|map| map.read_only && map.place == usage.place);
        if let Some(write) =
            usage.sightings.iter().find(|sighting| read_only && writes(sighting, scope))
        {
            return mapped_to(write.tokens(), &usage.place);
        }
    }
    require_fixed_ranges(header, scope, &usages)?;
    Ok((usages, findings))
}

/// The range of a collapsed loop is evaluated once, so the body may not change it.
fn require_fixed_ranges(header: &Loop, scope: &Scope, usages: &[Usage]) -> Result<()> {
    let mut inner = header.clone();
    inner.clauses = LoopClauses::default();
    inner.levels.remove(0);
    let changes = |place: &Place| {
        usages.iter().any(|usage| !matches!(usage.way, Way::Read) && usage.place.overlaps(place))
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

pub fn mapped_to<T>(write: impl quote::ToTokens, place: &Place) -> Result<T> {
    refuse!(write, "`{place}` is mapped `to`, so a kernel cannot write it; map it `tofrom`")
}

/// Whether it writes, as far as the syntax tells. A call whose result is dropped can have no other
/// purpose.
fn writes(sighting: &Sighting, scope: &Scope) -> bool {
    let mention = &sighting.mention;
    let is_call =
        matches!(mention.access, Access::Method(_, true)) && scope.0[mention.variable].mutable;
    sighting.writes() || (is_call && (mention.chain.is_indexed() || sighting.critical.is_some()))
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
    fn require(&self, fits: impl Fn(&Sighting) -> bool, message: String) -> Result<()> {
        let is_array = self.usage.is_indexed();
        let wrong = self
            .usage
            .sightings
            .iter()
            .find(|sighting| !(fits(sighting) || is_array && sighting.mention.is_length()));
        wrong.map_or(Ok(()), |wrong| Err(syn::Error::new_spanned(wrong.tokens(), message)))
    }

    fn way(&self, reductions: &[Reduction], parent: Option<&Way>) -> Result<Way> {
        let Usage { place, sightings, .. } = self.usage;
        let (clauses, is_array) = (&self.header.clauses, self.usage.is_indexed());
        if let Some(reduction) = reductions.iter().find(|reduction| reduction.place.overlaps(place))
        {
            let example = example(reduction, is_array);
            let message = format!(
                "`{}` is being reduced, so it may appear only in its own update, such as `{example}`; use its value after the loop",
                reduction.place
            );
            self.require(
                |sighting| {
                    sighting.update.is_some() && sighting.mention.chain.is_indexed() == is_array
                },
                message,
            )?;
            let outer = match parent {
                Some(Way::Fold(_, outer) | Way::Reduced(_, outer)) => outer.clone(),
                _ => Join::Comparison,
            };
            let join =
                sightings.iter().filter_map(|it| it.update.clone()).fold(outer, Join::serving);
            return match (reduction.operator.clone(), is_array) {
                (Operator::Custom(function, _), true) => refuse!(
                    function,
                    "the elements of an array are reduced with an operator, `min` or `max`; for a function, reduce the array as one value"
                ),
                (operator, true) => Ok(Way::Reduced(operator, join)),
                (operator, false) => Ok(Way::Fold(operator, join)),
            };
        }
        if clauses.lastprivate.contains(place) {
            return last::assignment(sightings, self.findings).map(Way::Last);
        }
        if clauses.relaxed.contains(place) || matches!(parent, Some(Way::Relaxed)) {
            let fits = |sighting: &Sighting| match (
                sighting.mention.chain.steps(),
                &sighting.mention.access,
            ) {
                ([Step::Index(..)], Access::Assign | Access::Update) => true,
                ([Step::Index(..), ..], _) => {
                    !writes(sighting, self.scope) && !sighting.indices[0].is_range
                }
                _ => false,
            };
            self.require(fits, format!("`{place}` is `relaxed`, which allows only `{place}[k]`, `{place}[k] = e` and `{place}[k] += e` or its kin; copy the element with `let`, change the copy, and store it"))?;
            return Ok(Way::Relaxed);
        }
        if sightings.iter().any(|sighting| sighting.mention.access == Access::Atomic) {
            let is_plain = |it: &&Sighting| {
                it.mention.access != Access::Atomic && !(is_array && it.mention.is_length())
            };
            remedy::not_atomic(&Vec::from_iter(sightings.iter().filter(is_plain)))?;
            return Ok(Way::Atomic);
        }
        if sightings.iter().any(|sighting| sighting.mention.calls(&UNCHECKED[1..]))
            || matches!(parent, Some(Way::Unchecked))
        {
            self.require(|sighting| sighting.mention.calls(&UNCHECKED), format!("the loop writes `{place}` with `get_unchecked_mut`, so it must read it with `get_unchecked`"))?;
            return Ok(Way::Unchecked);
        }
        let write = sightings.iter().find(|sighting| writes(sighting, self.scope));
        let critical = match parent {
            Some(Way::Critical(name)) => Some(name),
            _ => write.and_then(|write| write.critical.as_ref()),
        };
        match (write, critical) {
            (_, Some(name)) => {
                let fits = |sighting: &Sighting| {
                    sighting.critical.as_ref() == Some(name)
                        && sighting.mention.access != Access::Opaque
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
                    .map(|()| Way::Critical(name.clone()))
                    .or_else(|error| self.own(parent, Self::guessed).map_err(|_| error))
            }
            (Some(write), None) if !write.mention.chain.is_indexed() => self.whole(write),
            (Some(_), None) => self.own(parent, Claimant::choose),
            (None, None) => Ok(self.called(parent).unwrap_or(Way::Read)),
        }
    }

    /// The way for a place that is written, if at all, by methods whose results are used. Where
    /// this wrongly gives none, the borrow checker refuses the call.
    fn called(&self, parent: Option<&Way>) -> Option<Way> {
        let Usage { place, variable, sightings, .. } = self.usage;
        let variable = &self.scope.0[*variable];
        let map = self.given.maps.iter().find(|map| map.place == *place);
        let call = sightings.iter().find(|sighting| {
            matches!(sighting.mention.access, Access::Method(..))
                && sighting.mention.chain.is_indexed() == self.usage.is_indexed()
                && !sighting.mention.is_length()
        })?;
        let is_writable = match map {
            Some(map) => {
                !map.read_only && (variable.has_objects || !matches!(variable.role, Role::Held))
            }
            None if self.usage.is_indexed() => variable.has_objects,
            None => variable.mutable && place.fields.is_empty(),
        };
        let is_beside_call = |sighting: &Sighting| {
            sighting.critical == call.critical && sighting.mention.access != Access::Opaque
        };
        match &call.critical {
            _ if !is_writable || matches!(parent, Some(Way::Read)) => None,
            Some(name) if !self.usage.is_indexed() && sightings.iter().all(is_beside_call) => {
                Some(Way::Critical(name.clone()))
            }
            // Reads may well leave a row or a column, and must not panic for that.
            _ => self.own(parent, Self::guessed).ok().filter(|way| {
                map.is_some() || matches!(way, Way::Own(Claim::Element(_) | Claim::Subscripts(_)))
            }),
        }
    }

    /// The claim for a place that need not have one.
    fn guessed(claimant: Claimant<'a>, sightings: &[&Sighting], rank: usize) -> Result<Claim> {
        claimant.guess(sightings, rank).map(|guess| guess.claim)
    }

    fn own(
        &self,
        parent: Option<&Way>,
        choose: fn(Claimant<'a>, &[&Sighting], usize) -> Result<Claim>,
    ) -> Result<Way> {
        let Usage { place, sightings, .. } = self.usage;
        let fits = |sighting: &Sighting| {
            !sighting.indices.is_empty() || sighting.mention.access == Access::Opaque
        };
        self.require(fits, format!("the loop writes `{place}`, so an iteration may use only its own part; index it here, or use a second array"))?;
        let indexed: Vec<_> =
            sightings.iter().filter(|sighting| !sighting.indices.is_empty()).collect();
        let rank = match parent {
            Some(Way::Own(Claim::Subscripts(subscripts))) => subscripts.len(),
            _ => 1,
        };
        match indexed[..] {
            [] => self.whole(&sightings[0]),
            _ => {
                let (header, findings) = (self.header, self.findings);
                let claimant = Claimant { header, findings, is_inner: self.given.parent.is_some() };
                choose(claimant, &indexed, rank).map(Way::Own)
            }
        }
    }

    /// Refuses a write to all of a place.
    fn whole(&self, write: &Sighting) -> Result<Way> {
        let Usage { place, sightings, .. } = self.usage;
        if write.mention.chain.steps().iter().any(|step| matches!(step, Step::Index(..)))
            && let Some(whole) =
                sightings.iter().find(|sighting| sighting.mention.chain.steps().is_empty())
        {
            refuse!(
                whole.tokens(),
                "this uses all of `{place}`, while the loop writes an array in it; name the fields that are needed, or call a function that takes them"
            );
        }
        remedy::same_place(write)
    }
}
