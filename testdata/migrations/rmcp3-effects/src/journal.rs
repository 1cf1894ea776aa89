use std::fs::OpenOptions;
use std::io::Write;

use rmcp::ErrorData;

pub fn append(file: &str, line: &str) -> Result<(), ErrorData> {
    let opened = OpenOptions::new().create(true).append(true).open(file);
    opened
        .and_then(|mut file| writeln!(file, "{line}"))
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))
}
