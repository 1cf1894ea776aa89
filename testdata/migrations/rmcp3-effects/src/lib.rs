//! A shop whose tools ask before, after and between their writes.

mod dialog;
mod journal;
pub mod server;
mod tools;
