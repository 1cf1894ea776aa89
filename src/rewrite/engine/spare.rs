//! Keeps safe fixes off the code of findings that the user has accepted.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use crate::diagnostic::{Finding, Outcome, Safety};
use crate::rewrite::Decline;

/// Findings can share a fix, such as the number in a constant. It is declined if one of them is suppressed.
pub fn spare_suppressed(mut outcome: Outcome) -> Outcome {
    let suppressed = outcome.suppressed.iter().map(|it| &it.finding);
    let spared: HashMap<_, _> = suppressed.filter_map(|it| Some((safe_edits(it)?, &it.location))).collect();
    for finding in &mut outcome.findings {
        if let Some(place) = safe_edits(finding).and_then(|edits| spared.get(&edits).map(|it| (*it).clone())) {
            let reason = "the fix would also change this, whose finding is suppressed or in the baseline";
            finding.remedy = Some(Decline::at_location(place, reason).into());
        }
    }
    outcome
}

fn safe_edits(finding: &Finding) -> Option<Vec<(PathBuf, Range<usize>, String)>> {
    let changes = finding.fix().filter(|fix| fix.safety == Safety::Safe)?.changes.iter();
    let edits = changes.flat_map(|change| change.edits.iter().map(move |edit| (change.file.path.as_path(), edit)));
    Some(edits.map(|(path, edit)| (path.into(), edit.range.clone(), edit.text.clone())).collect())
}
