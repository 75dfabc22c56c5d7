//! What `#[declare_target]` adds to a trait.

use std::any::TypeId;

/// Makes a trait object tell its type, which the address of its table of methods does not.
pub trait Object {
    /// The type, whatever its lifetimes are. Only the runtime calls this, through the table.
    #[inline]
    fn __omp_object_key(&self) -> &'static TypeId
    where
        Self: 'static,
    {
        const { &TypeId::of::<Self>() }
    }
}

impl<T: ?Sized> Object for T {}
