//! The description of a type in the debug information.
//!
//! The operands of each start with its file, its scope and its name.

use std::hash::{Hash, Hasher};

use llvm_sys::debuginfo::LLVMMetadataKind::LLVMDINamespaceMetadataKind;
use llvm_sys::debuginfo::*;

use super::debug::Node;
use super::text;

/// What a description is of.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A number, or an enum without fields.
    Scalar,
    /// An address without a length. A function item is one of no size.
    Pointer,
    /// An array.
    Array,
    /// A struct, a tuple, a closure, an enum, or a pointer with a length or a table.
    Struct,
    /// A union.
    Union,
    /// The one part of an enum, which has a field for each variant.
    Variants,
    /// A field.
    Field,
    /// Something that rustc is not known to write.
    Unknown,
}

/// The description of a type, or of a field.
#[derive(Clone, Copy)]
pub struct DebugType(pub(super) Node);

impl PartialEq for DebugType {
    fn eq(&self, other: &Self) -> bool {
        self.0.0 == other.0.0
    }
}

impl Eq for DebugType {}

impl Hash for DebugType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.0.hash(state);
    }
}

impl DebugType {
    /// What it is of.
    pub fn kind(self) -> Kind {
        match ffi!(LLVMGetDINodeTag(self.0.0)) {
            0x04 | 0x24 => Kind::Scalar,
            0x0f => Kind::Pointer,
            0x01 => Kind::Array,
            0x13 => Kind::Struct,
            0x17 => Kind::Union,
            0x33 => Kind::Variants,
            0x0d => Kind::Field,
            _ => Kind::Unknown,
        }
    }

    /// Its name, with its type arguments.
    pub fn name(self) -> String {
        let mut len = 0;
        let start = ffi!(LLVMDITypeGetName(self.0.0, &mut len));
        match self.inner() {
            Some(element) if self.kind() == Kind::Array => format!("[{}; _]", element.name()),
            _ => text(start, len),
        }
    }

    /// Its modules and its name, without type arguments.
    pub fn path(self) -> String {
        let scope = |node: &Node| node.operand(1).filter(|it| it.is(LLVMDINamespaceMetadataKind));
        let modules = std::iter::successors(scope(&self.0), scope).filter_map(|it| it.operand(2));
        let name = self.name().split('<').next().unwrap_or_default().to_owned();
        modules.fold(name, |path, module| format!("{}::{path}", module.text()))
    }

    /// Its size in bytes.
    pub fn size(self) -> usize {
        ffi!(LLVMDITypeGetSizeInBits(self.0.0)) as usize / 8
    }

    /// Its alignment in bytes. A number's is its size.
    pub fn align(self) -> usize {
        match ffi!(LLVMDITypeGetAlignInBits(self.0.0)) {
            0 => self.size().next_power_of_two(),
            bits => bits as usize / 8,
        }
    }

    /// A field's offset in bytes.
    pub fn offset(self) -> usize {
        ffi!(LLVMDITypeGetOffsetInBits(self.0.0)) as usize / 8
    }

    /// A field's type, an array's element, a pointer's target, the field that is the tag of an enum's
    /// variants, or the type that a table of methods is for.
    pub fn inner(self) -> Option<Self> {
        self.0.operands(3).find_map(Node::as_type)
    }

    /// Its fields; for an enum, the one part that has its variants.
    pub fn fields(self) -> Vec<Self> {
        self.0.listed().filter_map(Node::as_type).collect()
    }

    /// Its first type argument.
    pub fn type_argument(self) -> Option<Self> {
        self.0.type_argument()
    }

    /// The tag of a variant's field, if it has one; and then its value, if that fits.
    pub fn tag(self) -> Option<Option<u64>> {
        let is_type = |&at: &usize| self.0.operand(at).and_then(Node::as_type).is_some();
        let tag = (3..self.0.value().operands().count()).find(is_type)? + 1;
        self.0.operand(tag).map(|_| self.0.value().operand(tag).as_int())
    }
}
