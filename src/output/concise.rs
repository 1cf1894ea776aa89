//! One line for each finding, as editors and `grep` like it.

use std::io::{self, Write};

use super::{View, text};

pub fn write(view: &View, out: &mut dyn Write) -> io::Result<()> {
    for finding in &view.shown {
        let (place, level) = (text::place(&finding.location), finding.severity.label());
        writeln!(out, "{place}: {level}[{}]: {}", finding.rule.name, text::headline(finding))?;
    }
    Ok(())
}
