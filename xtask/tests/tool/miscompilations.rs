//! The patterns that LLVM or NVIDIA's assembler gets wrong are not in the PTX.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use crate::guards::{Kernel, variants};

/// Every variant of every kernel. The first of each goes by its function's name.
static KERNELS: LazyLock<BTreeMap<String, Kernel>> = LazyLock::new(|| {
    let mut all = BTreeMap::new();
    for (mut name, kernel) in variants("miscompiled", "") {
        while all.contains_key(&name) {
            name.push('+');
        }
        all.insert(name, kernel);
    }
    all
});

/// Each instruction or declaration in the module of `function`, as its words.
fn statements(function: &str) -> Vec<Vec<&'static str>> {
    let lines = KERNELS[function].ptx.lines().filter_map(|line| line.split("//").next());
    let words = |statement: &'static str| {
        let words = statement.split([' ', '\t', ',', '{', '}']).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>()
    };
    lines.flat_map(|line| line.split(';')).map(words).filter(|words| !words.is_empty()).collect()
}

fn has(function: &str, operation: &str) -> bool {
    statements(function).iter().any(|words| words[0] == operation)
}

#[test]
fn no_store_is_narrower_than_an_untyped_register() {
    let mut narrow = HashSet::new();
    for function in KERNELS.keys() {
        for words in statements(function).iter().filter(|words| words[0].starts_with("st.")) {
            let own = match words[0].rsplit('.').next().unwrap() {
                "b8" => None,
                "b16" => Some("%rs"),
                "b32" | "u32" | "f32" => Some("%r"),
                _ => Some("%rd"),
            };
            for source in &words[2..] {
                let class = source.trim_end_matches(char::is_numeric);
                assert!(!class.starts_with("%r") || Some(class) == own, "{function}: {words:?}");
                narrow.extend((class == "%bits").then_some((function.as_str(), words[0])));
            }
        }
    }
    for store in ["st.global.b8", "st.global.b32"] {
        assert!(narrow.contains(&("float_bits", store)), "{}", KERNELS["float_bits"].ptx);
    }
}

#[test]
fn nothing_negates_a_signed_16_bit_number() {
    for operation in ["neg.s16", "abs.s16", "sub.s16"] {
        assert!(KERNELS.keys().all(|function| !has(function, operation)), "{operation}");
    }
    // LLVM 23 writes an absolute value as the larger of a number and its negation.
    let has_size = has("negations", "abs.s32") || has("negations", "max.s32");
    assert!(has("negations", "sub.u16") && has_size, "{}", KERNELS["negations"].ptx);
}

#[test]
fn no_absolute_value_can_wrap_and_no_extreme_has_16_bits() {
    for operation in ["abs.s32", "abs.s64", "min.s16", "max.s16", "min.u16", "max.u16"] {
        assert!(!has("extremes", operation), "{}", KERNELS["extremes"].ptx);
    }
    assert!(has("extremes", "min.s32"), "{}", KERNELS["extremes"].ptx);
}

#[test]
fn a_signed_byte_is_picked_and_not_extracted() {
    let is_picked = has("signed_fields", "prmt.b32") && !has("signed_fields", "bfe.s32");
    assert!(is_picked, "{}", KERNELS["signed_fields"].ptx);
}

#[test]
fn no_operation_has_a_form_that_is_merged_wrongly() {
    let (function, ptx) = ("merged_operations", &KERNELS["merged_operations"].ptx);
    for operation in ["mul.hi.u32", "selp.f32", "setp.gt.f32"] {
        assert!(!has(function, operation), "{operation} is in {ptx}");
    }
    let hides_negation =
        |words: &Vec<&str>| words[0] == "max.s32" && words.iter().any(|it| it.starts_with("%copy"));
    assert!(statements(function).iter().any(hides_negation), "{ptx}");
}

#[test]
fn no_integer_conversion_reads_a_converted_float() {
    let all = statements("bits_of_a_flag");
    let conversions =
        Vec::from_iter(all.windows(2).filter(|it| it[0][0].starts_with("cvt.rn.f32")));
    assert!(!conversions.is_empty(), "{}", KERNELS["bits_of_a_flag"].ptx);
    for pair in conversions {
        assert_eq!(pair[1], ["add.rn.f32", pair[0][1], pair[0][1], "0.0"]);
    }
}

#[test]
fn addresses_whose_distance_varies_are_computed_apart() {
    let variants_of = |function| {
        assert!(KERNELS.contains_key(function));
        KERNELS.keys().filter(move |name| name.starts_with(function))
    };
    for function in ["opposite_steps", "adjacent_indices"].into_iter().flat_map(variants_of) {
        let loads = statements(function).into_iter().filter(|it| it[0].starts_with("ld.global.nc"));
        let bases = Vec::from_iter(loads.map(|words| words[2].split(['+', ']']).next().unwrap()));
        // Each kernel reads one value, and two more at addresses that follow from it.
        assert_eq!(bases.len(), 3, "{}", KERNELS[function].ptx);
        assert_ne!(bases[1], bases[2], "{}", KERNELS[function].ptx);
    }
}

#[test]
fn an_index_that_was_cut_is_extended_again() {
    let extends = ["cvt.s32.s8", "cvt.s64.s8"].iter().any(|it| has("cut_index", it));
    assert!(extends, "{}", KERNELS["cut_index"].ptx);
}

#[test]
fn every_variable_has_a_type_of_ptx() {
    let shared = statements("odd_word").into_iter().filter(|words| words.contains(&".shared"));
    let types = Vec::from_iter(shared.map(|words| words[words.len() - 2]));
    assert!(types.len() > 1, "{}", KERNELS["odd_word"].ptx);
    let is_legal = |ty: &&str| ["8", "16", "32", "64"].contains(&&ty[2..]);
    assert!(types.iter().all(is_legal), "{types:?}");
}
