//! Finds the types that the host and a kernel would read differently, since a kernel's CPU has no
//! features.

use crate::llvm::{DebugType, Kind};

fn field_types(ty: DebugType) -> impl Iterator<Item = DebugType> {
    ty.fields().into_iter().filter_map(DebugType::inner)
}

/// Whether `ty` has no data, and is or holds the proof that `cpufeatures` has asked the CPU.
fn is_token(ty: DebugType) -> bool {
    ty.kind() == Kind::Struct
        && ty.size() == 0
        && (ty.name() == "InitToken" || field_types(ty).any(is_token))
}

/// Whether `ty` is or holds a union, other than the standard library's `MaybeUninit`.
fn has_union(ty: DebugType) -> bool {
    match ty.kind() {
        Kind::Union => !ty.path().starts_with("core::"),
        Kind::Struct => field_types(ty).any(has_union),
        _ => false,
    }
}

/// Whether the struct `ty` has a union with no tag but the CPU's features, as `aes::Aes128` does.
pub fn choose_form_of(ty: DebugType) -> bool {
    field_types(ty).any(is_token) && has_union(ty)
}
