//! "Did you mean" for names that the user typed.

use super::{Rule, rule};

/// Below this Jaro-Winkler similarity a suggestion is more noise than help.
const MIN_SIMILARITY: f64 = 0.8;

/// The rule of that name, or a message that suggests one.
pub fn rule(name: &str) -> Result<&'static Rule, String> {
    rule::find(name).ok_or_else(|| {
        let names = rule::all().iter().map(|rule| rule.name.as_str());
        let hint = did_you_mean(name, names).unwrap_or_else(|| "`mcp-lint rules` lists them".to_owned());
        format!("unknown rule `{name}`; {hint}")
    })
}

pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let typed: String = typed.chars().take(64).collect::<String>().to_lowercase().replace('_', "-");
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&typed, name), name));
    let (score, name) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= MIN_SIMILARITY).then(|| format!("did you mean `{name}`?"))
}
