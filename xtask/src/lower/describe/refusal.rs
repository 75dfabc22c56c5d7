//! Why a type cannot be copied to a GPU.

use crate::llvm::DebugType;

/// What is wrong with a part of a type.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// It has a pointer to something unknown, or a layout that no rule covers.
    Unknown,
    /// It can change behind a `&`, and is no atomic.
    Cell,
    /// It stands for something of the operating system's.
    System,
    /// It points to the host's code.
    Function,
    /// It is an object of a trait whose types are not known.
    Object,
    /// Its contents have a form that depends on the CPU's features.
    Features,
    /// It is more than plain bytes, where the runtime copies only those.
    NotFlat,
}

/// A part of a type that cannot be copied.
#[derive(PartialEq)]
pub struct Refusal {
    /// The fields that lead to it, such as `.names.0`; empty if it is the whole.
    pub path: String,
    /// Its type.
    pub ty: String,
    /// What is wrong with it.
    pub reason: Reason,
}

/// A type that can be copied, or not.
pub type Verdict<T = ()> = Result<T, Refusal>;

impl Refusal {
    /// That of all of `ty`.
    pub fn of(ty: DebugType, reason: Reason) -> Self {
        Self { path: String::new(), ty: ty.name(), reason }
    }

    /// The same, seen from one `step` further out.
    pub fn behind(self, step: &str) -> Self {
        Self { path: format!("{step}{}", self.path), ..self }
    }
}
