//! Rust source as an owned syntax tree for each file, and what its names mean across files.
//! Whatever cannot be worked out is `None`, and the checks stay silent about it.

mod calls;
mod memo;
mod modules;
mod program;
mod resolve;
mod shape;
pub mod syntax;
mod types;
mod values;

pub use program::{Crate, File, Program, SdkUse};
pub use resolve::Def;
pub use syntax::{Flag, Kind, Node};
pub use types::Ty;
