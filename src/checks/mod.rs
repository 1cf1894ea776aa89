//! The rules that need logic.

pub mod source;
pub mod traffic;
