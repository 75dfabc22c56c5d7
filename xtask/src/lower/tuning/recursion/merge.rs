//! Makes one function that calls itself out of several that call each other.

use crate::llvm::{Block, Builder, Convention, Linkage, Module, Type, Value};
use crate::lower::analysis::names;

fn add(module: &Module, name: &str, signature: Type) -> Value {
    let function = module.add_function(name, signature);
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.mark("nounwind");
    function.mark("convergent");
    function
}

/// What `function` gives, or a bit in place of nothing.
fn result_of(function: Value) -> Type {
    Some(function.content_type().result())
        .filter(|it| !it.is_void())
        .unwrap_or(function.context().int(1))
}

/// A function that takes the number of one of `members` and the parameters of all, and has a result for
/// each. Once the members are inlined, it alone is recursive. It has the name of one of them.
pub fn into_one(module: &Module, members: &[Value]) -> Value {
    let context = module.context();
    let parameters = members.iter().flat_map(|member| member.parameters()).map(Value::ty);
    let parameters = Vec::from_iter([context.int(32)].into_iter().chain(parameters));
    let results = context.structure(&Vec::from_iter(members.iter().map(|&it| result_of(it))));
    let namesake = members.iter().min_by_key(|&&it| names::is_std_or_formats(&names::path_of(it)));
    let name =
        namesake.map(|it| (it.name(), it.set_name("member")).0).expect("a cycle has members");
    let merged = add(module, &name, results.function(&parameters));

    let (start, mut cases, mut first) = (Block::append(merged), Vec::new(), 1);
    for (number, &member) in (0..).zip(members) {
        let own = first..first + member.parameters().len();
        let gives = !member.content_type().result().is_void();
        member
            .calls()
            .into_iter()
            .chain([member])
            .for_each(|it| it.set_convention(Convention::LLVMCCallConv));

        let door = add(module, "door", member.content_type());
        member.replace_uses(door);
        let mut arguments = Vec::from_iter(parameters.iter().map(|ty| ty.undefined()));
        arguments[0] = context.int(32).constant(number.into());
        arguments.splice(own.clone(), door.parameters());
        let builder = Builder::at_end(Block::append(door));
        let all = builder.call(merged, &arguments);
        builder.leave(gives.then(|| builder.field(all, number)));

        let case = Block::append(merged);
        let builder = Builder::at_end(case);
        let (result, all) =
            (builder.call(member, &merged.parameters()[own.clone()]), results.undefined());
        builder.leave(Some(if gives { builder.with_field(all, number, result) } else { all }));
        [door, member].into_iter().for_each(Value::force_inline);
        cases.push(case);
        first = own.end;
    }
    Builder::at_end(start).switch(merged.parameters()[0], &cases);
    merged
}
