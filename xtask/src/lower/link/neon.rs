//! Replaces the NEON operations that `core::arch` does not express in portable IR, as Arm defines them.

use crate::llvm::{Builder, Module, Opcode, Predicate, Type, Value};

/// What is done with two lanes.
#[derive(Clone, Copy)]
enum Operation {
    Instruction(Opcode),
    /// One of LLVM's intrinsics, by its stem.
    Intrinsic(&'static str),
}

/// Each operation, by the stem of Arm's names for it.
const OPERATIONS: [(&str, Operation); 12] = [
    ("add", Operation::Instruction(Opcode::LLVMAdd)),
    ("sadd", Operation::Instruction(Opcode::LLVMAdd)),
    ("uadd", Operation::Instruction(Opcode::LLVMAdd)),
    ("fadd", Operation::Instruction(Opcode::LLVMFAdd)),
    // A NaN wins in these two, and loses in the next two.
    ("fmax", Operation::Intrinsic("maximum")),
    ("fmin", Operation::Intrinsic("minimum")),
    ("fmaxnm", Operation::Intrinsic("maxnum")),
    ("fminnm", Operation::Intrinsic("minnum")),
    ("smax", Operation::Intrinsic("smax")),
    ("smin", Operation::Intrinsic("smin")),
    ("umax", Operation::Intrinsic("umax")),
    ("umin", Operation::Intrinsic("umin")),
];

/// Which lanes meet.
#[derive(Clone, Copy)]
enum Form {
    /// Those of the same number in two vectors.
    Alike,
    /// Neighbours, in the first vector and then in the second.
    Pairs,
    /// Neighbours in one vector, and then the results, until one is left.
    Across,
}

/// Each form, by the end of Arm's names for it.
const FORMS: [(&str, Form); 3] = [("", Form::Alike), ("p", Form::Pairs), ("v", Form::Across)];

/// LLVM's name for a number of this type, unless a GPU has none.
fn suffix(ty: Type) -> Option<String> {
    ty.float_bits().map(|bits| format!("f{bits}")).or(ty.int_bits().map(|bits| format!("i{bits}")))
}

/// Calls the intrinsic `stem`, on numbers of a type that has a [`suffix`].
fn intrinsic(module: &Module, builder: &Builder, stem: &str, arguments: &[Value]) -> Value {
    let ty = arguments[0].ty();
    let name = format!("llvm.{stem}.{}", suffix(ty).unwrap_or_default());
    builder.call(module.declare(&name, ty.function(&vec![ty; arguments.len()])), arguments)
}

fn lanes(builder: &Builder, vector: Value) -> Vec<Value> {
    let split = |count| (0..count).map(|lane| builder.lane(vector, lane)).collect();
    vector.ty().lanes().map_or(vec![vector], split)
}

fn joined(builder: &Builder, ty: Type, lanes: Vec<Value>) -> Value {
    if ty.lanes().is_none() {
        return lanes[0];
    }
    (0..).zip(lanes).fold(ty.undefined(), |all, (at, lane)| builder.with_lane(all, at, lane))
}

fn combined(module: &Module, call: Value, operation: Operation, form: Form) -> Value {
    let builder = &Builder::before(call);
    let apply = |pair: &[Value]| match operation {
        Operation::Instruction(opcode) => builder.binary(opcode, pair[0], pair[1]),
        Operation::Intrinsic(stem) => intrinsic(module, builder, stem, pair),
    };
    let mut all = Vec::from_iter(call.arguments().into_iter().flat_map(|it| lanes(builder, it)));
    let results = match form {
        Form::Alike => {
            let (first, second) = all.split_at(all.len() / 2);
            first.iter().zip(second).map(|(&a, &b)| apply(&[a, b])).collect()
        }
        Form::Pairs => all.chunks(2).map(apply).collect(),
        Form::Across => {
            while all.len() > 1 {
                all = all.chunks(2).map(apply).collect();
            }
            all
        }
    };
    joined(builder, call.ty(), results)
}

/// `tbl` with one register: each index picks a byte of the table, or gives zero if it is beyond it.
fn looked_up(call: Value) -> Value {
    let (builder, byte) = (&Builder::before(call), call.ty().scalar());
    let table = lanes(builder, call.operand(0));
    let pick = |index| {
        (0..).zip(&table).fold(byte.zero(), |other, (at, &entry)| {
            builder.select(
                builder.compare(Predicate::LLVMIntEQ, index, byte.constant(at)),
                entry,
                other,
            )
        })
    };
    joined(builder, call.ty(), lanes(builder, call.operand(1)).into_iter().map(pick).collect())
}

/// `smull` and `umull`: the products of lanes that have been widened by `extension`.
fn long_product(call: Value, extension: Opcode) -> Value {
    let builder = Builder::before(call);
    let [a, b] = [0, 1].map(|at| builder.cast(extension, call.operand(at), call.ty()));
    builder.binary(Opcode::LLVMMul, a, b)
}

fn rounded(module: &Module, call: Value) -> Value {
    let builder = &Builder::before(call);
    let round = |lane| intrinsic(module, builder, "roundeven", &[lane]);
    joined(builder, call.ty(), lanes(builder, call.operand(0)).into_iter().map(round).collect())
}

/// What the intrinsic with this `stem` gives in `call`, if that is known.
fn result(module: &Module, call: Value, stem: &str) -> Option<Value> {
    let lane = call.arguments().first()?.ty().scalar();
    suffix(lane)?;
    match stem {
        "smull" => return Some(long_product(call, Opcode::LLVMSExt)),
        "umull" => return Some(long_product(call, Opcode::LLVMZExt)),
        "tbl1" => return Some(looked_up(call)),
        "frintn" => return Some(rounded(module, call)),
        _ => {}
    }
    let (operation, form) = OPERATIONS.into_iter().find_map(|(start, operation)| {
        let end = stem.strip_prefix(start)?;
        FORMS.into_iter().find(|(name, _)| *name == end).map(|(_, form)| (operation, form))
    })?;
    (call.ty().scalar() == lane).then(|| combined(module, call, operation, form))
}

/// Replaces the calls of `function`, whose name is `llvm.aarch64.neon.` and then `name`.
pub fn replace(module: &Module, function: Value, name: &str) {
    let stem = name.split('.').next().unwrap_or_default();
    for call in function.calls().into_iter().filter(|call| call.is_call()) {
        if let Some(result) = result(module, call, stem) {
            call.replace(result);
        }
    }
}
