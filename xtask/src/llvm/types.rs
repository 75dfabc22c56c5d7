//! Types, and the constants made from them.

use llvm_sys::LLVMTypeKind::{self, *};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Context, Value, library};

/// A type of the IR.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Type(pub(super) LLVMTypeRef);

impl Context {
    /// `void`.
    pub fn void(self) -> Type {
        Type(ffi!(LLVMVoidTypeInContext(self.0)))
    }

    /// The integer of this width.
    pub fn int(self, bits: u32) -> Type {
        Type(ffi!(LLVMIntTypeInContext(self.0, bits)))
    }

    /// `float` for 32 bits, or else `double`.
    pub fn float(self, bits: u32) -> Type {
        Type(if bits == 32 {
            ffi!(LLVMFloatTypeInContext(self.0))
        } else {
            ffi!(LLVMDoubleTypeInContext(self.0))
        })
    }

    /// A structure of these `fields`.
    pub fn structure(self, fields: &[Type]) -> Type {
        let (start, len) = (fields.as_ptr().cast_mut().cast(), fields.len() as u32);
        Type(ffi!(LLVMStructTypeInContext(self.0, start, len, 0)))
    }

    /// A generic pointer.
    pub fn pointer(self) -> Type {
        self.pointer_in(0)
    }

    /// A pointer into an address space.
    pub fn pointer_in(self, space: u32) -> Type {
        Type(ffi!(LLVMPointerTypeInContext(self.0, space)))
    }
}

impl Type {
    fn is(self, kind: LLVMTypeKind) -> bool {
        library::type_kind(self.0) == kind as u32
    }

    /// An array of this type.
    pub fn array(self, len: u64) -> Self {
        Self(ffi!(LLVMArrayType2(self.0, len)))
    }

    /// A vector of this type.
    pub fn vector(self, lanes: u32) -> Self {
        Self(ffi!(LLVMVectorType(self.0, lanes)))
    }

    /// A function that returns this type.
    pub fn function(self, parameters: &[Self]) -> Self {
        let (start, len) = (parameters.as_ptr().cast_mut().cast(), parameters.len() as u32);
        Self(ffi!(LLVMFunctionType(self.0, start, len, 0)))
    }

    /// What a function of this signature returns.
    pub fn result(self) -> Self {
        Self(ffi!(LLVMGetReturnType(self.0)))
    }

    /// Whether this is `void`.
    pub fn is_void(self) -> bool {
        self.is(LLVMVoidTypeKind)
    }

    /// The width, if this is an integer.
    pub fn int_bits(self) -> Option<u32> {
        self.is(LLVMIntegerTypeKind).then(|| ffi!(LLVMGetIntTypeWidth(self.0)))
    }

    /// The width, if this is `float` or `double`.
    pub fn float_bits(self) -> Option<u32> {
        self.is(LLVMFloatTypeKind).then_some(32).or(self.is(LLVMDoubleTypeKind).then_some(64))
    }

    /// Whether this is a pointer.
    pub fn is_pointer(self) -> bool {
        self.is(LLVMPointerTypeKind)
    }

    /// The address space of a pointer.
    pub fn address_space(self) -> u32 {
        ffi!(LLVMGetPointerAddressSpace(self.0))
    }

    /// The number of lanes, if this is a vector.
    pub fn lanes(self) -> Option<u32> {
        self.is(LLVMVectorTypeKind).then(|| ffi!(LLVMGetVectorSize(self.0)))
    }

    /// The type of a vector's lanes; any other type itself.
    pub fn scalar(self) -> Self {
        self.lanes().map_or(self, |_| Self(ffi!(LLVMGetElementType(self.0))))
    }

    /// An integer constant.
    pub fn constant(self, value: u64) -> Value {
        Value(ffi!(LLVMConstInt(self.0, value, 0)))
    }

    /// The same, extended with its sign to a type of any width.
    pub fn signed(self, value: i64) -> Value {
        Value(ffi!(LLVMConstInt(self.0, value as u64, 1)))
    }

    /// The constant with no bit set.
    pub fn zero(self) -> Value {
        Value(ffi!(LLVMConstNull(self.0)))
    }

    /// `undef`.
    pub fn undefined(self) -> Value {
        Value(ffi!(LLVMGetUndef(self.0)))
    }
}
