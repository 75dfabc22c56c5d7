//! The attributes of functions and calls.

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Type, Value};

/// What an attribute describes.
#[derive(Clone, Copy)]
pub enum Place {
    /// The function or the call as a whole.
    Whole,
    /// What it gives.
    Result,
    /// A parameter, counted from 0.
    Parameter(usize),
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Self::Whole => llvm_sys::LLVMAttributeFunctionIndex,
            Self::Result => llvm_sys::LLVMAttributeReturnIndex,
            Self::Parameter(index) => index as u32 + 1,
        }
    }
}

fn kind(name: &str) -> u32 {
    let kind = ffi!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
    assert!(kind != 0, "this LLVM has no attribute `{name}`");
    kind
}

impl Value {
    fn attach(self, place: Place, attribute: LLVMAttributeRef) {
        if self.is_function() {
            ffi!(LLVMAddAttributeAtIndex(self.0, place.index(), attribute));
        } else {
            ffi!(LLVMAddCallSiteAttribute(self.0, place.index(), attribute));
        }
    }

    /// Whether a function has this attribute.
    pub fn has(self, name: &str) -> bool {
        self.has_at(Place::Whole, name)
    }

    /// Whether this `place` of a function has it.
    pub fn has_at(self, place: Place, name: &str) -> bool {
        !ffi!(LLVMGetEnumAttributeAtIndex(self.0, place.index(), kind(name))).is_null()
    }

    /// What a function's parameter points to, if that is passed `byval`.
    pub fn by_value(self, parameter: usize) -> Option<Type> {
        let place = Place::Parameter(parameter).index();
        let attribute = ffi!(LLVMGetEnumAttributeAtIndex(self.0, place, kind("byval")));
        (!attribute.is_null()).then(|| Type(ffi!(LLVMGetTypeAttributeValue(attribute))))
    }

    /// Whether it is a function that touches no memory, and needs no other thread.
    pub fn has_no_effects(self) -> bool {
        self.is_function() && self.has("speculatable") && !self.has("convergent")
    }

    /// The alignment that a call promises for one of its pointer arguments.
    pub fn argument_alignment(self, index: usize) -> u64 {
        let place = Place::Parameter(index).index();
        let attribute = ffi!(LLVMGetCallSiteEnumAttribute(self.0, place, kind("align")));
        if attribute.is_null() { 1 } else { ffi!(LLVMGetEnumAttributeValue(attribute)) }
    }

    /// Adds an attribute that takes no argument to a function or a call.
    pub fn mark(self, name: &str) {
        self.add_attribute(Place::Whole, name, 0);
    }

    /// Removes an attribute from a function or a call.
    pub fn unmark(self, name: &str) {
        self.remove_attribute(Place::Whole, name);
    }

    /// Adds an attribute that takes a number.
    pub fn add_attribute(self, place: Place, name: &str, number: u64) {
        self.attach(place, ffi!(LLVMCreateEnumAttribute(self.context().0, kind(name), number)));
    }

    /// Adds an attribute that takes a type.
    pub fn add_type_attribute(self, place: Place, name: &str, ty: Type) {
        self.attach(place, ffi!(LLVMCreateTypeAttribute(self.context().0, kind(name), ty.0)));
    }

    /// Adds an attribute that is written in quotes.
    pub fn add_text_attribute(self, place: Place, key: &str, text: &str) {
        let attribute = ffi!(LLVMCreateStringAttribute(
            self.context().0,
            key.as_ptr().cast(),
            key.len() as u32,
            text.as_ptr().cast(),
            text.len() as u32,
        ));
        self.attach(place, attribute);
    }

    /// The text of a function's attribute that is written in quotes.
    pub fn text_attribute(self, key: &str) -> Option<String> {
        let (start, mut len) = (key.as_ptr().cast(), key.len() as u32);
        let found = ffi!(LLVMGetStringAttributeAtIndex(self.0, Place::Whole.index(), start, len));
        let start =
            (!found.is_null()).then(|| ffi!(LLVMGetStringAttributeValue(found, &mut len)))?;
        Some(super::text(start, len as usize))
    }

    /// Removes an attribute that is not written in quotes.
    pub fn remove_attribute(self, place: Place, name: &str) {
        if self.is_function() {
            ffi!(LLVMRemoveEnumAttributeAtIndex(self.0, place.index(), kind(name)));
        } else {
            ffi!(LLVMRemoveCallSiteEnumAttribute(self.0, place.index(), kind(name)));
        }
    }

    /// Removes a function's attribute that is.
    pub fn remove_text_attribute(self, key: &str) {
        let (start, len) = (key.as_ptr().cast(), key.len() as u32);
        ffi!(LLVMRemoveStringAttributeAtIndex(self.0, Place::Whole.index(), start, len));
    }

    /// Forgets that a function's parameters are its thread's alone, since other lanes act on them.
    pub fn share_parameters(self) {
        let calls = self.calls();
        for index in 0..self.parameters().len() {
            for holder in calls.iter().chain([&self]) {
                holder.remove_attribute(Place::Parameter(index), "noalias");
            }
        }
    }

    /// Keeps a function out of its callers.
    pub fn forbid_inlining(self) {
        self.unmark("alwaysinline");
        self.mark("noinline");
    }

    /// Has the next inlining pass copy a function into all of its callers.
    pub fn force_inline(self) {
        self.unmark("noinline");
        self.mark("alwaysinline");
        self.calls().into_iter().for_each(|call| call.unmark("noinline"));
    }
}
