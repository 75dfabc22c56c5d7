//! Chooses code by the side that is being compiled.

/// Keeps the items for the side being compiled.
#[cfg(not(omp_device))]
#[doc(hidden)]
#[macro_export]
macro_rules! by_side {
    (host { $($host:tt)* } nohost { $($nohost:tt)* }) => { $($host)* };
}

/// Keeps the items for the side being compiled.
#[cfg(omp_device)]
#[doc(hidden)]
#[macro_export]
macro_rules! by_side {
    (host { $($host:tt)* } nohost { $($nohost:tt)* }) => { $($nohost)* };
}
