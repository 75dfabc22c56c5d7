//! Finds fields and pointers in the descriptions of types.

use crate::llvm::{DebugType, Kind};

/// A value of this type, at this offset.
#[derive(Clone, Copy)]
pub struct Part {
    /// The offset.
    pub at: usize,
    /// The type.
    pub ty: DebugType,
}

impl Part {
    /// Its fields, each with its name as Rust spells that.
    pub fn fields(self) -> impl Iterator<Item = (String, Self)> {
        self.ty.fields().into_iter().filter(|it| it.kind() == Kind::Field).filter_map(
            move |field| {
                let name = field.name();
                let name = name.strip_prefix("_ref__").or(name.strip_prefix("__")).unwrap_or(&name);
                Some((name.into(), Self { at: self.at + field.offset(), ty: field.inner()? }))
            },
        )
    }

    /// The field that `path` leads to, such as `buf.inner.cap`.
    pub fn field(self, path: &str) -> Option<Self> {
        path.split('.').try_fold(self, |part, name| Some(part.fields().find(|it| it.0 == name)?.1))
    }

    /// The offset of that field, which must be one word.
    pub fn word(self, path: &str) -> Option<usize> {
        self.field(path).filter(|field| field.ty.size() == 8).map(|field| field.at)
    }

    /// If it is a pointer with a length or with a table of methods: its address, and that other word.
    pub fn wide_pointer(self) -> Option<(Self, usize)> {
        let name = self.ty.name();
        (name.starts_with(['&', '*']) || name.starts_with("alloc::boxed::Box<")).then_some(())?;
        let pair = |address, other| self.field(address).zip(self.word(other));
        pair("data_ptr", "length").or_else(|| pair("pointer", "vtable"))
    }

    /// The first pointer in it, however it is wrapped.
    pub fn pointer(self) -> Option<Self> {
        if self.ty.kind() == Kind::Pointer || self.wide_pointer().is_some() {
            return Some(self);
        }
        self.fields().find_map(|(_, field)| field.pointer())
    }

    /// The part that has an enum's variants.
    pub fn variants(self) -> Option<Self> {
        let ty = self.ty.fields().into_iter().find(|it| it.kind() == Kind::Variants)?;
        Some(Self { at: self.at, ty })
    }

    /// Whether the type has no values.
    pub fn is_impossible(self) -> bool {
        match self.variants() {
            Some(variants) => variants.fields().all(|(_, variant)| variant.is_impossible()),
            None if self.ty.kind() == Kind::Struct => self.fields().any(|it| it.1.is_impossible()),
            None => self.ty.name() == "!",
        }
    }
}
