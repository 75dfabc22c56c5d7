//! No public type lets a short borrow pass for a long one, or a borrow cross threads unseen.

use omp::{Atomic, Borrowed, Buffer, Interop, Task};

fn buffer<'a, 'b>(it: Buffer<&'static str, Borrowed<'b>>) -> Buffer<&'a str, Borrowed<'b>> {
    it
}

fn buffers_loan<'a>(it: Buffer<u8, Borrowed<'a>>) -> Buffer<u8, Borrowed<'static>> {
    it
}

fn tasks_loan<'a>(it: Task<(), Borrowed<'a>>) -> Task<(), Borrowed<'static>> {
    it
}

fn atomic<'a, 'b>(it: &'b Atomic<&'static str>) -> &'b Atomic<&'a str> {
    it
}

fn interop<'a>(it: Interop<'static>) -> Interop<'a> {
    it
}

fn main() {}
