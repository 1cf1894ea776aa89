//! The user's files: walking, manifests, lock files and configuration.

pub mod config;
mod root;
pub mod walk;

pub use root::Root;
