//! The passes that each kernel goes through, in their order.

use anyhow::{Result, bail, ensure};

use self::Action::{Edit, Llvm, Run};
use self::Role::{Needed, Tuning};
use super::passes::ptxas_workarounds::{exits, masks};
use super::passes::{
    Unit, heap, inlining, legal_names, local_atomics, locality, odd_variables, parameter_address,
    primitives, shared, stack, teams, thread_state, variants, wrapped_indices,
};
use super::tuning::{
    alignment, arrays, casts, copies, equal_indices, fast_math, head_counts, long_copies,
    pointer_calls, proofs, reached, recursion, registers, sink_shared_stores, wide_constants,
};
use crate::llvm::Module;

/// Lists the tuning passes to leave out.
pub const SKIP_VARIABLE: &str = "CARGO_OMP_SKIP";

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Needed,
    Tuning,
}

#[derive(Clone, Copy)]
enum Action {
    /// A change that needs only the module.
    Edit(fn(&Module)),
    Run(fn(&mut Unit) -> Result<()>),
    /// A pipeline written as for `opt -passes`.
    Llvm(&'static str),
}

/// One step of the pipeline.
#[derive(Clone, Copy)]
pub struct Pass(&'static str, Role, Action);

/// The first pass that each variant of a kernel goes through by itself.
const FORK: &str = "variant";

const PASSES: &[Pass] = &[
    Pass("iteration", Needed, Run(variants::find_iteration)),
    Pass("fast-math", Tuning, Run(fast_math::allow)),
    Pass("shared-memory", Needed, Run(shared::allocate)),
    Pass("constants", Needed, Run(primitives::fold_constants)),
    Pass("inlining", Needed, Run(inlining::run)),
    Pass("teams", Needed, Run(teams::run)),
    Pass("tidying", Tuning, Run(proofs::tidy)),
    Pass("proofs", Tuning, Run(proofs::run)),
    Pass(FORK, Needed, Run(variants::settle)),
    Pass("locality", Needed, Run(locality::settle)),
    Pass("context", Needed, Run(thread_state::store_context)),
    Pass("copies", Tuning, Edit(copies::split)),
    Pass("reached", Tuning, Run(reached::tag)),
    Pass("arrays", Tuning, Run(arrays::tag)),
    Pass("alignment", Tuning, Run(alignment::raise)),
    Pass("equal-indices", Tuning, Run(equal_indices::merge)),
    Pass("array-markers", Needed, Edit(primitives::remove_array_markers)),
    Pass("constant-intrinsics", Needed, Llvm("function(lower-constant-intrinsics)")),
    Pass("pointer-calls", Tuning, Edit(pointer_calls::prune)),
    Pass("optimise", Tuning, Llvm("default<O3>")),
    Pass("heap", Needed, Run(heap::attach)),
    Pass("reciprocal-roots", Tuning, Edit(fast_math::fuse_reciprocal_roots)),
    Pass("recursion", Tuning, Run(recursion::remove)),
    Pass("long-copies", Tuning, Run(long_copies::widen)),
    Pass("stack", Needed, Run(stack::guard)),
    Pass("head-counts", Tuning, Run(head_counts::remove)),
    Pass("control", Needed, Run(thread_state::supply_control)),
    // Alignment is known only in the global address space, and accesses are widened by it.
    Pass(
        "address-spaces",
        Tuning,
        Llvm("function(infer-address-spaces,early-cse,infer-alignment)"),
    ),
    Pass("sink-shared-stores", Tuning, Edit(sink_shared_stores::sink)),
    Pass("casts", Tuning, Edit(casts::shorten)),
    Pass("wide-constants", Tuning, Edit(wide_constants::load)),
    Pass("local-atomics", Needed, Run(local_atomics::allow)),
    // An optimisation after this point would undo the workarounds.
    Pass("exits", Needed, Edit(exits::protect)),
    Pass("masks", Needed, Edit(masks::protect)),
    Pass("wrapped-indices", Needed, Edit(wrapped_indices::protect)),
    Pass("odd-variables", Needed, Edit(odd_variables::wrap)),
    Pass("parameter-address", Needed, Run(parameter_address::expose)),
    Pass("registers", Tuning, Run(registers::budget)),
    Pass("legal-names", Needed, Edit(legal_names::legalise)),
];

impl Pass {
    /// The pass of this name.
    pub fn named(name: &str) -> Result<Self> {
        let Some(pass) = PASSES.iter().find(|pass| pass.0 == name) else {
            bail!("`{name}` is none of {}", Vec::from_iter(PASSES.iter().map(|it| it.0)).join(", "))
        };
        Ok(*pass)
    }

    /// Applies it.
    pub fn run(self, unit: &mut Unit) -> Result<()> {
        match self.2 {
            Edit(edit) => edit(unit.module),
            Run(run) => run(unit)?,
            Llvm(pipeline) => unit.machine.run(unit.module, pipeline)?,
        }
        Ok(())
    }
}

/// The passes, without those that `skipped`, a value of [`SKIP_VARIABLE`], lists.
pub fn without(skipped: &str) -> Result<Vec<Pass>> {
    let skipped = skipped.to_lowercase().replace('_', "-").replace(',', " ");
    let skipped = Vec::from_iter(skipped.split_whitespace());
    let tuning = Vec::from_iter(PASSES.iter().filter(|pass| pass.1 == Tuning).map(|pass| pass.0));
    for name in &skipped {
        ensure!(
            *name == "all" || tuning.contains(name),
            "{SKIP_VARIABLE} lists `{name}`, which is no tuning pass; use `all`, or any of {}",
            tuning.join(", ")
        );
    }
    let is_listed = |name| skipped.contains(&name) || skipped.contains(&"all");
    Ok(PASSES.iter().copied().filter(|pass| pass.1 == Needed || !is_listed(pass.0)).collect())
}

/// Of `passes`, those that a kernel's variants share, and the rest.
pub fn split(passes: &[Pass]) -> (&[Pass], &[Pass]) {
    passes.split_at(passes.iter().position(|pass| pass.0 == FORK).expect("it is needed"))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn names(skipped: &str) -> Vec<&'static str> {
        without(skipped).unwrap().iter().map(|pass| pass.0).collect()
    }

    #[test]
    fn only_tuning_passes_can_be_skipped() {
        assert_eq!(names("").len(), PASSES.len());
        assert_eq!(names(" Copies, fast_math,").len(), PASSES.len() - 2);
        assert!(names("all").contains(&"teams") && !names("all").contains(&"optimise"));
        let error = without("teams").err().unwrap().to_string();
        assert!(error.contains("`teams`, which is no tuning pass") && error.contains("copies"));
    }

    #[test]
    fn each_pass_of_our_own_has_a_test() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
        for Pass(name, ..) in PASSES.iter().filter(|pass| !matches!(pass.2, Llvm(_))) {
            assert!(folder.join(format!("{name}.ll")).exists(), "`{name}` has no test");
        }
    }
}
