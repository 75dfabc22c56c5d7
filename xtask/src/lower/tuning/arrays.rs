//! Tells the optimiser what Rust knows of mapped arrays: they are in global memory, aligned and
//! disjoint, and those that the loop only reads do not change.

use crate::lower::analysis::origin;
use crate::lower::passes::Unit;
use anyhow::Result;
use omp_device::abi::symbols::ARRAY;
use std::collections::{BTreeMap, HashSet};

use omp_device::abi::copy_plan::CopyPlan;
use omp_device::abi::{VECTOR_ALIGN, Variant};

use crate::llvm::{Builder, Context, Opcode, Value, space};

/// The loads and stores whose address may come from `roots`.
fn accesses_from(roots: &[Value]) -> Vec<Value> {
    use Opcode::*;
    let (mut accesses, mut seen) = (Vec::new(), HashSet::new());
    let mut pending: Vec<_> = roots.iter().flat_map(|root| root.users()).collect();
    while let Some(user) = pending.pop() {
        if !seen.insert(user) {
            continue;
        }
        match user.opcode() {
            Some(LLVMGetElementPtr | LLVMSelect | LLVMPHI | LLVMFreeze) => {
                pending.extend(user.users())
            }
            _ if user.is_plain_access() => accesses.push(user),
            _ => {}
        }
    }
    accesses
}

/// The slot of the array that `marker` names, and whether it is read-only.
fn array_of(marker: Value) -> Option<(u64, bool)> {
    marker.calls_named(ARRAY).then_some(())?;
    Some((marker.operand(1).as_int()?, marker.operand(2).as_int()? != 0))
}

fn origins_of(access: Value) -> Vec<Value> {
    access.address().map(origin::origins).unwrap_or_default()
}

fn mark_invariant(access: Value) {
    if access.opcode() == Some(Opcode::LLVMLoad) {
        access.set_metadata("invariant.load", Some(access.context().node(&[])));
    }
}

fn add_scopes(access: Value, kind: &str, scopes: impl Iterator<Item = Value>) {
    let earlier = access.metadata(kind).into_iter().flat_map(Value::operands);
    access.set_metadata(
        kind,
        Some(access.context().node(&earlier.chain(scopes).collect::<Vec<_>>())),
    );
}

/// What the address of `marker` is aligned to. The checked variant also takes views, which may start
/// at any element. An array that the `plan` copies is aligned as it is on the host.
fn alignment(marker: Value, variant: Variant, plan: &CopyPlan) -> u64 {
    if array_of(marker).is_some_and(|(slot, _)| plan.covers(slot as usize)) {
        return 1;
    }
    let stride = marker.operand(3).as_int().unwrap_or(1);
    1 << (VECTOR_ALIGN as u64 | if variant == Variant::Checked { stride } else { 0 })
        .trailing_zeros()
}

/// The address that `marker` passes on, as a pointer that is visibly global and has this `alignment`.
/// Unless that `is_sure` of its array, it holds only where the marker stands.
fn global_address(context: Context, marker: Value, alignment: u64, is_sure: bool) -> Value {
    let (base, global, word) =
        (marker.operand(0), context.pointer_in(space::GLOBAL), context.int(64));
    // A mere cast to the global space and back would be folded away.
    if is_sure && base.opcode() == Some(Opcode::LLVMLoad) {
        let builder = Builder::before(base);
        let address = builder.load(global, base.operand(0));
        address.set_metadata("align", Some(context.node(&[word.constant(alignment)])));
        address.set_metadata("noundef", Some(context.node(&[])));
        return builder.generic(address);
    }
    let builder = Builder::before(marker);
    let number = builder.cast(Opcode::LLVMPtrToInt, base, word);
    let aligned = builder.binary(Opcode::LLVMAnd, number, word.constant(!(alignment - 1)));
    builder.generic(builder.cast(Opcode::LLVMIntToPtr, aligned, global))
}

/// Tags each access that is certainly to one array, or to the kernel's value; removes the markers.
pub fn tag(&mut Unit { module, entry, kernel, variant, .. }: &mut Unit) -> Result<()> {
    let (context, markers) = (module.context(), module.calls_of(ARRAY));
    let domain = context.node(&[context.string("arrays")]);
    let scope =
        |(slot, _)| (slot, context.node(&[context.string(&format!("slot {slot}")), domain]));
    let scopes: BTreeMap<_, _> = markers.iter().copied().filter_map(array_of).map(scope).collect();

    for access in accesses_from(&markers) {
        let arrays: Vec<_> = origins_of(access).into_iter().map(array_of).collect();
        let Some(&Some((slot, read_only))) = arrays.first() else { continue };
        if arrays.iter().any(|array| *array != arrays[0]) {
            continue;
        }
        let others = scopes.iter().filter(|(other, _)| **other != slot).map(|(_, scope)| *scope);
        add_scopes(access, "alias.scope", std::iter::once(scopes[&slot]));
        add_scopes(access, "noalias", others);
        if read_only {
            mark_invariant(access);
        }
    }
    let claims = markers
        .iter()
        .map(|&it| (it.operand(1).as_int(), alignment(it, variant, &kernel.copy_plan)));
    let claims = Vec::from_iter(claims);
    for (marker, &(slot, own)) in markers.into_iter().zip(&claims) {
        let is_sure = claims.iter().all(|&(other, alignment)| other != slot || alignment >= own);
        marker.replace(global_address(context, marker, own, is_sure));
    }
    let parameter = [entry.parameter()];
    let reads = accesses_from(&parameter).into_iter().filter(|&read| origins_of(read) == parameter);
    reads.for_each(mark_invariant);
    Ok(())
}
