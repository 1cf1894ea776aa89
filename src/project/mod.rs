//! The user's files: walking, manifests, lock files and configuration.

pub mod config;
pub mod manifest;
pub mod packages;
mod root;
pub mod sdk;
mod versions;
pub mod walk;

pub use root::Root;
