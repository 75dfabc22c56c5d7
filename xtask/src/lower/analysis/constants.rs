//! Reads the bytes of constants.

use crate::llvm::{Module, Opcode, Value};

/// The bytes of a constant. rustc writes one as a packed run of bytes and pointers; the address of
/// a symbol reads as 0.
pub fn bytes_of(module: &Module, constant: Value) -> Vec<u8> {
    if let Some(bytes) = constant.as_bytes() {
        return bytes;
    }
    let size = module.size_of(constant.ty()) as usize;
    if let Some(number) = constant.as_int() {
        return number.to_le_bytes()[..size].to_vec();
    }
    match constant.opcode() {
        // A `TypeId` is a hash in the form of two pointers.
        Some(Opcode::LLVMIntToPtr) => bytes_of(module, constant.operand(0)),
        None if !constant.is_symbol()
            && !constant.is_expression()
            && constant.operands().next().is_some() =>
        {
            constant.operands().flat_map(|part| bytes_of(module, part)).collect()
        }
        _ => vec![0; size],
    }
}

/// The bytes of a constant that is made of nothing but bytes.
pub fn plain_bytes(module: &Module, constant: Value) -> Option<Vec<u8>> {
    let parts = constant.operands().map(Value::as_bytes).collect::<Option<Vec<_>>>()?;
    Some(parts.concat()).filter(|bytes| bytes.len() as u64 == module.size_of(constant.ty()))
}

/// What the constant `pointer` points to.
pub fn contents(pointer: Value) -> Option<Value> {
    pointer.is_variable().then(|| pointer.initializer())?
}
