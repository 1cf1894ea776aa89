//! The user's files: walking, manifests, lock files and configuration.

mod root;
pub mod walk;

pub use root::Root;
