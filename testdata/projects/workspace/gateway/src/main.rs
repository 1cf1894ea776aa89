#[path = "../../common/caller.rs"]
mod caller;
#[cfg(feature = "test-util")]
mod fake;

fn main() {}
