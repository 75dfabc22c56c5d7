//! How a loop assigns a `lastprivate` variable.

use syn::{Expr, Result};

use super::scan::{Findings, Sighting};
use crate::parse::chain::Step;
use crate::parse::walk::Access;
use crate::parse::{bare, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Assignment {
    /// Every iteration assigns all of it, which rustc checks.
    Whole,
    /// Some iterations do, and the last of those counts.
    Conditional,
    /// Every iteration assigns the same parts. The others keep their values.
    Parts,
}

/// Reads the `sightings` of one such variable.
pub fn assignment(sightings: &[Sighting], findings: &Findings) -> Result<Assignment> {
    let is_whole =
        |it: &Sighting| it.mention.access == Access::Assign && it.mention.chain.steps().is_empty();
    let is_sure = |it: &Sighting| it.is_top_level && !findings.has_continue;
    if sightings.iter().any(|it| is_whole(it) && is_sure(it) || it.mention.access == Access::Opaque)
    {
        return Ok(Assignment::Whole);
    }
    if sightings.iter().any(is_whole) {
        let is_plain = |it: &Sighting| {
            is_whole(it) && !it.is_enclosed
                || matches!(it.mention.access, Access::Read | Access::Borrow)
        };
        let is_conditional = sightings.iter().all(is_plain) && !findings.is_obscure;
        return Ok(if is_conditional { Assignment::Conditional } else { Assignment::Whole });
    }
    let is_fixed =
        |step: &Step| !matches!(step, Step::Index(_, at) if !matches!(bare(at), Expr::Lit(_)));
    let mut assigned = Vec::new();
    for sighting in sightings {
        let (chain, part) = (&sighting.mention.chain, text(&sighting.tokens()));
        match sighting.mention.access {
            _ if assigned.contains(&part) => {}
            Access::Assign if is_sure(sighting) && chain.rest.iter().all(is_fixed) => {
                assigned.push(part)
            }
            _ if findings.is_obscure && !sighting.writes() => return Ok(Assignment::Whole),
            _ => refuse!(
                sighting.tokens(),
                "`{}` is `lastprivate`, so an iteration must assign it before it uses it: all of it, or in every iteration the same parts; to carry a value from one iteration to the next, use a `reduction`",
                chain.place
            ),
        }
    }
    Ok(Assignment::Parts)
}
