//! The methods that a chain may have.

/// What an argument is.
#[derive(Clone, Copy, PartialEq)]
pub enum Parameter {
    /// The host evaluates it.
    Value,
    /// A function of so many parameters, which runs in the kernel.
    Function(usize),
    /// Another chain, or what can be one.
    Chain,
    /// A value that each thread gets a clone of.
    Cloned,
}

use Parameter::{Chain, Cloned, Function, Value};

type Table = &'static [(&'static str, &'static [Parameter])];

/// Each entry has names, and the parameters that they share.
const ADAPTORS: Table = &[
    ("enumerate copied cloned rev flatten flatten_iter", &[]),
    ("skip take step_by with_min_len with_max_len chunks", &[Value]),
    ("map filter filter_map flat_map flat_map_iter inspect", &[Function(1)]),
    ("zip zip_eq and", &[Chain]),
    ("fold map_init", &[Function(0), Function(2)]),
    ("fold_with map_with", &[Cloned, Function(2)]),
    ("fold_chunks", &[Value, Function(0), Function(2)]),
    ("fold_chunks_with", &[Value, Cloned, Function(2)]),
];

const ENDS: Table = &[
    ("sum product count min max collect unzip", &[]),
    ("collect_into_vec", &[Value]),
    (
        "for_each try_for_each any all min_by_key max_by_key partition find_any find_first find_last \
         find_map_any find_map_first find_map_last position_any position_first position_last",
        &[Function(1)],
    ),
    ("reduce_with min_by max_by", &[Function(2)]),
    ("reduce for_each_init try_for_each_init", &[Function(0), Function(2)]),
    ("for_each_with try_for_each_with", &[Cloned, Function(2)]),
];

/// Each of these is a whole chain.
const SORTS: Table = &[
    ("par_sort par_sort_unstable", &[]),
    ("par_sort_by par_sort_unstable_by", &[Function(2)]),
    ("par_sort_by_key par_sort_unstable_by_key par_sort_by_cached_key", &[Function(1)]),
];

/// The methods that cut a slice, each of which also has a form in `_mut`, but for the last.
pub const CUTS: &str = "par_chunks par_chunks_exact par_rchunks par_rchunks_exact par_windows";

/// The methods that cut an `ndarray` array, each of which also has a form in `_mut`.
pub const LANES: &str = "axis_iter outer_iter lanes rows columns";

/// Methods that no chain has, and what comes nearest.
const NEAREST: [(&str, &str); 17] = [
    (
        "chain interleave interleave_shortest intersperse",
        "`flat_map_iter`, or a chain for each part",
    ),
    ("try_reduce try_reduce_with", "`reduce`, with `Result`s as its items"),
    ("try_fold try_fold_with", "`fold`, with a `Result` as its accumulator"),
    ("update", "`map`"),
    ("positions", "`enumerate` and `filter_map`"),
    (
        "while_some take_any take_any_while skip_any skip_any_while take_while skip_while",
        "`filter`",
    ),
    ("partition_map unzip_into_vecs", "`unzip`"),
    ("collect_vec_list", "`collect`"),
    ("cmp partial_cmp eq ne lt le gt ge", "`zip` and `find_first`"),
    ("find", "`find_first`"),
    ("find_map", "`find_map_first`"),
    ("position", "`position_first`"),
    ("last", "`find_last`"),
    ("panic_fuse by_exponential_blocks by_uniform_blocks", "`with_min_len`, or nothing at all"),
    ("par_bridge par_drain", "`into_par_iter` on a `Vec` of the items"),
    (
        "par_chars par_char_indices par_bytes par_lines par_split_whitespace",
        "`par_iter` on the bytes, or on a `Vec` of the parts",
    ),
    (
        "par_split par_split_mut par_chunk_by par_chunk_by_mut par_array_windows",
        "`par_chunks`, `par_windows`, or `par_iter` on a `Vec` of the parts",
    ),
];

/// Whether `name` is one of `names`.
pub fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().any(|own| own == name)
}

fn find(table: Table, name: &str) -> Option<&'static [Parameter]> {
    table.iter().find(|(names, _)| is_among(name, names)).map(|(_, parameters)| *parameters)
}

pub fn adaptor(name: &str) -> Option<&'static [Parameter]> {
    find(ADAPTORS, name)
}

pub fn end(name: &str) -> Option<&'static [Parameter]> {
    find(ENDS, name)
}

pub fn sort(name: &str) -> Option<&'static [Parameter]> {
    find(SORTS, name)
}

/// What to write in place of the method `name`, if it is one of rayon's or the standard library's.
pub fn nearest(name: &str) -> Option<&'static str> {
    NEAREST.iter().find(|(names, _)| is_among(name, names)).map(|(_, nearest)| *nearest)
}

/// The method of a chain whose name is most like `name`.
pub fn most_alike(name: &str) -> &'static str {
    let all = ADAPTORS.iter().chain(ENDS).flat_map(|(names, _)| names.split_whitespace());
    all.min_by_key(|own| strsim::levenshtein(own, name)).expect("there are methods")
}

/// Rayon's name for the standard library's method `name`, if they differ.
pub fn in_rayon(name: &str) -> Option<&'static str> {
    let pairs = [
        ("reduce", "reduce_with"),
        ("find", "find_first"),
        ("find_map", "find_map_first"),
        ("position", "position_first"),
        ("rposition", "position_last"),
    ];
    pairs.into_iter().find(|(own, _)| *own == name).map(|(_, rayons)| rayons)
}
