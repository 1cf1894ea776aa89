//! Tests that run the binary as a user would. One test program, so that it links once.

mod manual;
mod report;
mod support;

#[cfg(unix)]
mod live_record;
