//! This package has only examples. `cargo package --workspace` wants each package to have a library or a program.
