//! Decides whether a GPU's threads take a kernel's iterations in tiles.

use std::collections::BTreeMap;

use super::captures::{Capture, Reads};
use crate::analyse::claim::Claim;
use crate::analyse::formula::{Formula, Key};
use crate::analyse::index::Index;
use crate::analyse::modes::AccessMode;
use crate::analyse::uses::Occurrence;
use crate::parse::header::Loop;

/// A tile repeats the body up to 16 times, and in one loop over floats 2 or 4 times.
const MOST_EXPRESSIONS: [usize; 2] = [200, 100];

/// What must hold for a tile to run without bounds checks, and with wide loads.
#[derive(Default)]
pub struct Tiles {
    /// The distances between rows, which must keep the first row's alignment.
    pub pitches: Vec<Formula>,
    /// The slots of the arrays that take a list of subscripts, and know that distance themselves.
    pub shaped: Vec<usize>,
}

/// The kernel's tiles, if they will pay.
pub fn plan(reads: Reads<'_>) -> Option<Tiles> {
    let Reads { header, findings, captures, .. } = reads;
    let is_collapsed = header.levels.len() > 1;
    let is_involved = header.is_teams
        || findings.has_loops
        || !findings.criticals.is_empty()
        || (is_collapsed && findings.has_calls);
    let is_count =
        |name: &syn::Ident| name == "schedule" || name == "num_teams" || name == "num_threads";
    if is_involved
        || header.clauses.names.iter().any(is_count)
        || findings.size > MOST_EXPRESSIONS[usize::from(is_collapsed)]
    {
        return None;
    }
    let mut tiles = Tiles::default();
    for Capture { slot, usage, .. } in captures {
        let mut indexed = usage.occurrences.iter().filter(|it| !it.mention.is_length());
        let has_lists = usage.is_indexed()
            && indexed.all(|it| it.has_subscript_list && it.indices.iter().all(Index::is_affine));
        match usage.mode {
            AccessMode::Read | AccessMode::Own(Claim::Subscripts(_)) if has_lists => {
                tiles.shaped.push(*slot);
                continue;
            }
            AccessMode::Read | AccessMode::Own(Claim::Element(_)) => {}
            AccessMode::Reduced(..) => continue,
            _ if usage.occurrences.iter().all(|it| it.mention.is_length()) => continue,
            _ => return None,
        }
        let is_fixed = |occurrence: &Occurrence| {
            occurrence.indices.iter().all(|index| index.is_affine() && !index.formula.has_counter())
        };
        for occurrence in usage.occurrences.iter().filter(|it| !is_fixed(it)) {
            tiles.pitches.extend(pitches(reads.formula(occurrence)?, header));
        }
    }
    Some(tiles)
}

/// How far apart the rows are that `index` walks along, where that is not a constant.
fn pitches(index: &Formula, header: &Loop) -> Vec<Formula> {
    let mut factors = BTreeMap::new();
    let terms = index.expand(&mut factors);
    let is_inner = |source: usize| header.sources[source].depth + 1 == header.levels.len();
    let walks_along = terms.iter().any(|(keys, times)| {
        matches!(keys[..], [Key::Counter(source)] if is_inner(source)) && *times == 1
    });
    let outer = (0..header.sources.len()).filter(|&source| walks_along && !is_inner(source));
    let pitch = |source| {
        let own = terms.iter().filter(|(keys, _)| keys.first() == Some(&Key::Counter(source)));
        let pitch: BTreeMap<_, _> = own.map(|(keys, times)| (keys[1..].to_vec(), *times)).collect();
        pitch.keys().any(|keys| !keys.is_empty()).then(|| Formula::of_terms(pitch.iter(), &factors))
    };
    outer.filter_map(pitch).collect()
}
