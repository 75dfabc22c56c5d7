//! Puts a panic in place of the code that a crate calls only if the CPU has some feature.
//!
//! A kernel hears that there are none, so it does not get there. But a crate may carry the answer
//! through its own structs, where nothing can follow it before optimisation. The panic is left for
//! a kernel that is handed the host's answer, or that calls such code without regard to its own.

use std::collections::HashSet;

use anyhow::Result;
use omp_device::abi::{Key, symbols};

use crate::llvm::{Builder, Machine, Module, Value};
use crate::lower::analysis::graph;
use crate::lower::analysis::hazard::Hazard;
use crate::lower::analysis::kernel::KernelInfo;
use crate::lower::link::cpu_features;
use crate::lower::link::gather::Program;
use crate::lower::link::survey::Survey;

const MESSAGE: &str = "the kernel called code that needs a feature of the CPU; if a value from the \
                       host chose that code, make the value inside the loop";

/// The attributes that a function which may panic cannot have.
const PROMISES: [&str; 4] = ["memory", "willreturn", "speculatable", "nosync"];

/// The kernels that ask for the CPU's features. Removing dead branches hides this.
pub fn kernels_that_ask(program: &Program) -> HashSet<Key> {
    let survey = Survey::of(&program.module);
    let asks = |kernel: &&KernelInfo| {
        survey.reach(&program.roots(kernel)).symbols.into_iter().any(cpu_features::asks)
    };
    program.kernels.iter().filter(asks).map(|kernel| kernel.key).collect()
}

fn constant(module: &Module, contents: Value) -> Value {
    let variable = module.add_variable("needs_feature", contents.ty(), 0, Some(contents));
    variable.make_immutable();
    variable.set_alignment(8);
    variable
}

/// The arguments of the panic. Its place has no file and no line, and so stands for the loop's.
fn arguments(module: &Module) -> [Value; 3] {
    let (context, word) = (module.context(), module.context().int(64));
    let text = constant(module, context.bytes(MESSAGE.as_bytes()));
    let place = constant(module, Value::packed(&mut [text, word.array(2).zero()]));
    [text, word.constant(MESSAGE.len() as u64), place]
}

/// Makes each `#[target_feature]` function panic that leads to an instruction of the CPU's, unless a
/// kernel reaches it that is not among those `asking`.
pub fn cut(program: &Program, asking: &HashSet<Key>) -> Result<()> {
    let (module, survey) = (&program.module, Survey::of(&program.module));
    let is_instruction = |symbol: &Value| {
        matches!(survey.hazards.get(symbol), Some(Hazard::Intrinsic | Hazard::Assembly))
            || symbol.is_declaration() && symbol.name().starts_with(symbols::X86)
    };
    let instructions = module.functions().into_iter().filter(is_instruction);
    let mut gated = graph::with_callers(instructions);
    gated.retain(|function| !function.is_declaration());
    let mut reached = HashSet::new();
    for kernel in &program.kernels {
        let roots = program.roots(kernel);
        for symbol in survey.reach(&roots).symbols {
            if gated.contains(&symbol)
                && asking.contains(&kernel.key)
                && cpu_features::needs_more(symbol, roots[0])
            {
                reached.insert(symbol);
            } else {
                gated.remove(&symbol);
            }
        }
    }
    let cut = Vec::from_iter(gated.intersection(&reached));
    let Some(panic) = module.function(symbols::PANIC_STR).filter(|_| !cut.is_empty()) else {
        return Ok(());
    };
    let arguments = arguments(module);
    for &function in cut {
        Builder::at_start(function).call(panic, &arguments).mark("noreturn");
    }
    // What LLVM had found out about those functions, and about all that call them, no longer holds.
    for function in graph::with_callers(gated.intersection(&reached).copied()) {
        for holder in function.calls().into_iter().chain([function]) {
            PROMISES.into_iter().for_each(|name| holder.unmark(name));
        }
    }
    Machine::run_untargeted(module, "function(simplifycfg)")
}
