//! Embeds every data file under `rules/`, so that adding a rule or an SDK touches no Rust.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    embed("rules", "rules.rs")?;
    embed("rules/sdk", "sdks.rs")
}

/// Writes a slice of `(file stem, contents)` for the folder's TOML files, sorted by stem.
fn embed(folder: &str, generated: &str) -> io::Result<()> {
    let mut stems = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        stems.extend(name.to_string_lossy().strip_suffix(".toml").map(str::to_owned));
    }
    stems.sort();
    let mut code = String::from("&[\n");
    for stem in stems {
        let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{folder}/{stem}.toml\")");
        writeln!(code, "({stem:?}, include_str!({path})),").expect("a String accepts writes");
    }
    code.push(']');
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join(generated), code)
}
