//! Chains of parallel iterators as kernels, against rayon.

mod arrays;
mod failures;
mod programs;
mod random_chains;
mod results;
mod rows;
mod sorting;
mod spellings;
#[path = "../suite/support.rs"]
#[allow(dead_code)]
mod support;

/// Checks that an expression gives the same under `#[target]` as with rayon alone. Each side gets its own
/// copy of the arguments.
#[macro_export]
macro_rules! agree {
    (($($name:ident: $type:ty = $value:expr),*) -> $result:ty { $($body:tt)* }) => {{
        #[omp::target]
        fn offloaded($($name: $type),*) -> $result { $($body)* }
        fn with_rayon($($name: $type),*) -> $result { $($body)* }
        assert_eq!(offloaded($($value),*), with_rayon($($value),*));
    }};
}
