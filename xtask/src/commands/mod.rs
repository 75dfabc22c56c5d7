//! What the user can ask for.

pub mod cargo;
mod cuda;
pub mod doctor;
pub mod init;
pub mod ptx;
