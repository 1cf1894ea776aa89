mod account;
mod editor;
mod mcp;
mod names;

fn main() {}
