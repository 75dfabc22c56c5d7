//! How a loop assigns a `lastprivate` variable.

use syn::{Expr, Result};

use super::uses::{Findings, Occurrence};
use crate::syntax::chain::Projection;
use crate::syntax::expr::{bare, text};
use crate::syntax::walk::Access;

#[derive(Clone, Copy, PartialEq)]
pub enum Assignment {
    /// Every iteration assigns all of it, which rustc checks.
    Whole,
    /// Some iterations do, and the last of those counts.
    Conditional,
    /// Every iteration assigns the same parts. The others keep their values.
    Parts,
}

/// Reads the `occurrences` of one such variable.
pub fn assignment(occurrences: &[Occurrence], findings: &Findings) -> Result<Assignment> {
    let is_whole = |it: &Occurrence| {
        it.mention.access == Access::Assign && it.mention.chain.projections().is_empty()
    };
    let is_sure = |it: &Occurrence| it.is_top_level && !findings.has_continue;
    if occurrences
        .iter()
        .any(|it| is_whole(it) && is_sure(it) || it.mention.access == Access::Opaque)
    {
        return Ok(Assignment::Whole);
    }
    if occurrences.iter().any(is_whole) {
        let is_plain = |it: &Occurrence| {
            is_whole(it) && !it.is_enclosed
                || matches!(it.mention.access, Access::Read | Access::Borrow)
        };
        let is_conditional = occurrences.iter().all(is_plain) && !findings.has_opaque_code;
        return Ok(if is_conditional { Assignment::Conditional } else { Assignment::Whole });
    }
    let is_fixed = |step: &Projection| !matches!(step, Projection::Index(_, at) if !matches!(bare(at), Expr::Lit(_)));
    let mut assigned = Vec::new();
    for occurrence in occurrences {
        let (chain, part) = (&occurrence.mention.chain, text(&occurrence.tokens()));
        match occurrence.mention.access {
            _ if assigned.contains(&part) => {}
            Access::Assign if is_sure(occurrence) && chain.rest.iter().all(is_fixed) => {
                assigned.push(part)
            }
            _ if findings.has_opaque_code && !occurrence.writes() => return Ok(Assignment::Whole),
            _ => refuse!(
                occurrence.tokens(),
                "`{}` is `lastprivate`, so an iteration must assign it before it uses it: all of it, or in every iteration the same parts; to carry a value from one iteration to the next, use a `reduction`",
                chain.place
            ),
        }
    }
    Ok(Assignment::Parts)
}
