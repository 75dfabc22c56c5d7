//! Makes a call through a table of methods work with the numbers that a copied object has there.

use crate::llvm::{Block, Builder, Linkage, Module, Opcode, Predicate, Value};
use crate::lower::analysis::origin::constant_offset;
use crate::lower::describe::objects::Method;

/// Lets other modules call those of `methods` that `twin` defines.
pub fn export(twin: &Module, methods: &[Method]) {
    let functions = methods.iter().filter_map(|method| twin.function(&method.name));
    for function in functions.filter(|function| !function.is_declaration()) {
        function.set_linkage(Linkage::LLVMWeakODRLinkage);
    }
}

/// The offset in a table of methods from which `call` has what it calls.
fn offset_in_table(module: &Module, call: Value) -> Option<u64> {
    let load = call.callee().filter(|it| it.opcode() == Some(Opcode::LLVMLoad))?;
    load.metadata("invariant.load")?;
    constant_offset(module, load.operand(0)).map(|(_, offset)| offset)
}

/// A function that takes the operands of `call`, and calls the one of `methods` that the last stands for.
/// If none does, that is the address of a method, in a table that the kernel has made.
fn dispatcher(module: &Module, call: Value, methods: &[&Method]) -> Value {
    let types = Vec::from_iter(call.operands().map(Value::ty));
    let function = module.add_function("dispatch", call.ty().function(&types));
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.force_inline();
    let (parameters, word) = (function.parameters(), module.context().int(64));
    let (&given, arguments) = parameters.split_last().expect("a call has a callee");
    let perform = |block, callee| {
        let builder = Builder::at_end(block);
        let copy = builder.copy(call);
        arguments
            .iter()
            .chain([&callee])
            .enumerate()
            .for_each(|(at, &it)| copy.set_operand(at, it));
        builder.leave(Some(copy).filter(|result| !result.ty().is_void()));
    };
    let mut block = Block::append(function);
    let number = Builder::at_end(block).cast(Opcode::LLVMPtrToInt, given, word);
    for method in methods {
        let ([own, next], builder) =
            ([(); 2].map(|()| Block::append(function)), Builder::at_end(block));
        builder.branch(
            builder.compare(Predicate::LLVMIntEQ, number, word.constant(method.number)),
            own,
            next,
        );
        perform(own, module.declare(&method.name, method.signature));
        block = next;
    }
    perform(block, given);
    function
}

/// Adapts each call in `module` that may be of one of `methods`.
pub fn add(module: &Module, methods: &[Method]) {
    if methods.is_empty() {
        return;
    }
    for call in Vec::from_iter(module.instructions().filter(|it| it.is_call())) {
        let Some(offset) = offset_in_table(module, call) else { continue };
        let fits = |it: &&Method| it.offset == offset && it.signature == call.called_type();
        let candidates = Vec::from_iter(methods.iter().filter(fits));
        if !candidates.is_empty() {
            let (function, operands) =
                (dispatcher(module, call, &candidates), Vec::from_iter(call.operands()));
            call.replace(Builder::before(call).call(function, &operands));
        }
    }
}
