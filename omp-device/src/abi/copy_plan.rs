//! Where the pointers are in a kernel's data, so that the runtime can copy all that it reaches.
//!
//! The PTX step reads this from the types' debug information. Each `at` is an offset in bytes.

use nanoserde::{DeBin, SerBin};

/// A place in [`CopyPlan::types`].
pub type TypeNumber = usize;

/// What one kernel reaches. It has no roots if the kernel's data is all plain bytes.
#[derive(Default, SerBin, DeBin)]
pub struct CopyPlan {
    /// Where the kernel holds data that is more than that.
    pub roots: Vec<Root>,
    /// The types that those reach.
    pub types: Vec<TypePlan>,
    /// The traits whose objects they reach.
    pub traits: Vec<TraitPlan>,
    /// The GPU's tables of methods, one after the other. A method is a number in them.
    pub tables: Vec<u64>,
    /// The words of `tables` that point to another table, each with the first word of that.
    pub links: Vec<(usize, usize)>,
    /// Whether values that the kernel takes by reference are read from copies in the kernel itself.
    pub has_copies: bool,
    /// Whether any of the types holds an atomic.
    pub has_atomics: bool,
    /// Whether any has a pointer to a flat type that it does not own, which may lead into a `Vec`.
    pub borrows_flat: bool,
    /// Whether what the kernel gives may point into the data that it only reads.
    pub gives_pointers: bool,
}

/// A part of a kernel that leads to the user's data.
#[derive(Clone, Copy, SerBin, DeBin)]
#[allow(missing_docs)]
pub enum Root {
    /// A value.
    Value { at: usize, ty: TypeNumber },
    /// The address of a value, and where the kernel has room for a copy of it, if it fits.
    Reference { at: usize, copy_at: Option<usize>, ty: TypeNumber },
    /// The array in a slot.
    Array { slot: usize, ty: TypeNumber },
    /// The same, but the kernel makes its elements.
    Output { slot: usize, ty: TypeNumber },
    /// The value that the kernel gives.
    Result { ty: TypeNumber },
    /// A word that is to get the address in a slot.
    Address { at: usize, slot: usize },
}

/// One type. It is *flat* if it has no steps.
#[derive(Default, SerBin, DeBin)]
pub struct TypePlan {
    /// Its size.
    pub size: usize,
    /// Its alignment.
    pub align: usize,
    /// What in it is more than plain bytes.
    pub steps: Vec<Step>,
    /// Whether it may reach something that it does not own, or that changes behind a `&`.
    pub is_open: bool,
}

/// A part of a value that is more than plain bytes.
#[derive(SerBin, DeBin)]
#[allow(missing_docs)]
pub enum Step {
    /// So many values in a row.
    Array { at: usize, count: usize, ty: TypeNumber },
    /// The tag of an enum, of `size` bytes.
    Enum { at: usize, size: usize, cases: Vec<Case> },
    /// An address.
    Pointer { at: usize, holding: Holding, target: Target },
    /// An atomic of `size` bytes.
    Atomic { at: usize, size: usize },
    /// The state of a `OnceLock`, and the value that it may have.
    Once { at: usize, value_at: usize, ty: TypeNumber },
    /// One of the runtime's own types.
    Handle { at: usize, handle: Handle },
}

/// A variant of an enum.
#[derive(SerBin, DeBin)]
pub struct Case {
    /// Its tag; `None` for the variant that has all other values there.
    pub tag: Option<u64>,
    /// Its steps.
    pub steps: Vec<Step>,
}

/// How a pointer holds its target.
#[derive(Clone, Copy, PartialEq, SerBin, DeBin)]
pub enum Holding {
    /// As a `Box` does.
    Owned,
    /// As a `&mut` does.
    Exclusive,
    /// As a `&` does.
    Shared,
    /// As an `Arc` does: the target follows a strong and a weak count.
    Counted,
    /// As a `Weak` does.
    Weak,
    /// It points into memory that another field of the same value holds.
    Interior,
}

/// What a pointer leads to. The offsets are those of the fields beside it.
#[derive(Clone, Copy, SerBin, DeBin)]
#[allow(missing_docs)]
pub enum Target {
    /// One value.
    One { ty: TypeNumber },
    /// Elements, of which the first `len` have values.
    Vector { ty: TypeNumber, len_at: usize, capacity_at: usize },
    /// The same, but they start at `head` and wrap around.
    Ring { ty: TypeNumber, len_at: usize, capacity_at: usize, head_at: usize },
    /// A hash table's control bytes. Its buckets lie before them, the first one last.
    Table { ty: TypeNumber, len_at: usize, mask_at: usize },
    /// The first element of an array with so many axes, each with a length and a stride.
    Strided { ty: TypeNumber, axes: usize, lengths_at: usize, strides_at: usize },
    /// An object of a trait in [`CopyPlan::traits`].
    Object { of: usize, table_at: usize },
}

/// A type of the runtime, which knows where its data is.
#[derive(Clone, Copy, SerBin, DeBin)]
#[allow(missing_docs)]
pub enum Handle {
    /// The pointer to the storage of a `Buffer`.
    Buffer { ty: TypeNumber, len_at: usize },
    /// The array of a hold on a slice parameter.
    Held,
    /// The state of a `Resident`, and its value.
    Resident { value_at: usize, ty: TypeNumber },
}

/// The types that a program makes objects of one trait from.
#[derive(Default, SerBin, DeBin)]
pub struct TraitPlan {
    /// The word of the host's table that has the method which gives a type's key.
    pub key_word: usize,
    /// The types.
    pub implementors: Vec<Implementor>,
}

/// One of those.
#[derive(SerBin, DeBin)]
pub struct Implementor {
    /// The bits of its `TypeId`.
    pub key: u128,
    /// The type.
    pub ty: TypeNumber,
    /// Where its table starts in [`CopyPlan::tables`].
    pub table: usize,
}

impl CopyPlan {
    /// Its bytes in the section, which are none if it has no roots.
    pub fn to_bytes(&self) -> Vec<u8> {
        if self.roots.is_empty() { Vec::new() } else { self.serialize_bin() }
    }

    /// The plan with these bytes, if they are one.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Self::deserialize_bin(bytes).ok()
    }

    /// Whether the kernel makes values that are more than plain bytes.
    pub fn has_products(&self) -> bool {
        self.roots.iter().any(|root| matches!(root, Root::Output { .. } | Root::Result { .. }))
    }

    /// Whether the elements of the array in `slot` are more than plain bytes.
    pub fn covers(&self, slot: usize) -> bool {
        self.roots.iter().any(|root| matches!(root, Root::Array { slot: own, .. } if *own == slot))
    }
}
