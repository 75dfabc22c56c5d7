//! A kernel that is never launched. It has the PTX step write the copy plan of a type.

use crate::abi::{Header, Site};
use crate::run::program::{Program, Share};
use crate::value::copy;
use crate::value::sealed::trusted;
use crate::views::referent::Referent;

/// The kernel whose only root is a `T`.
#[repr(C)]
pub struct Describe<T> {
    header: Header,
    value: Referent<T, true>,
}

// SAFETY: `Describe` is `repr(C)`, and starts with its header.
unsafe impl<T> Program for Describe<T> {
    const SITE: &'static Site = &Site::new("Resident::new", (file!(), line!(), 1), 0, 0);
    type State = ();

    fn identity(&self) {}

    fn combine(&self, (): (), (): ()) {}

    unsafe fn run_on_gpu(&self) {}

    unsafe fn run_on_host(&self, _: &Share) {}
}

copy!([T] Describe<T>);
trusted!([T] Describe<T>);
