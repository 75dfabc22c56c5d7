//! Removes the branches that types rule out, so that what they call is not refused.
//!
//! Generic code picks its way by questions such as `R::is::<Dyn>()`, which is how nalgebra keeps
//! small matrices from a library for the CPU. Only the optimiser knows the answers. It works on a
//! copy, because inlining would hide the names that later passes and diagnostics go by.

use crate::lower::link::survey::Survey;
use anyhow::Result;

use crate::llvm::{Context, Linkage, Machine, Module, Opcode, Value};

/// Whether `function` makes an integer or a `bool` out of constants alone.
fn is_question(function: Value, survey: &Survey) -> bool {
    let may_vary = |symbol: &Value| {
        survey.hazards.contains_key(symbol) || symbol.is_variable() && symbol.is_mutable()
    };
    function.parameters().is_empty()
        && function.content_type().result().int_bits().is_some_and(|bits| bits <= 64)
        && !survey.graph.reach([function], |_| true).symbols.iter().any(may_vary)
}

/// The constant that `function` returns, if it does nothing else.
fn answer(function: Value) -> Option<u64> {
    let [only] = function.instructions()[..] else { return None };
    (only.opcode() == Some(Opcode::LLVMRet)).then(|| only.operand(0).as_int())?
}

/// What each of the functions `names` in `bitcode` always returns.
fn answers(bitcode: &[u8], names: &[String]) -> Result<Vec<Option<u64>>> {
    Context::scoped(|context| {
        let copy = context.read(bitcode)?;
        for symbol in copy.symbols().into_iter().filter(|symbol| !symbol.is_declaration()) {
            symbol.set_linkage(Linkage::LLVMInternalLinkage);
        }
        for question in names.iter().filter_map(|name| copy.function(name)) {
            question.set_linkage(Linkage::LLVMExternalLinkage);
        }
        Machine::run_untargeted(&copy, "globaldce,default<O1>")?;
        Ok(names.iter().map(|name| answer(copy.function(name)?)).collect())
    })
}

/// Replaces each question by its answer, and removes the code that can then never run.
pub fn remove(module: &Module) -> Result<()> {
    let (survey, mut questions) = (Survey::of(module), module.definitions());
    questions.retain(|&function| is_question(function, &survey));
    let names: Vec<_> = questions.iter().map(|question| question.name()).collect();
    for (question, answer) in questions.iter().zip(answers(&module.bitcode(), &names)?) {
        let Some(answer) = answer else { continue };
        question.calls().into_iter().for_each(|call| call.replace(call.ty().constant(answer)));
    }
    Machine::run_untargeted(module, "function(sccp,simplifycfg)")
}
