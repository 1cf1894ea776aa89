//! Which version of a dependency a build would use.

use semver::{Prerelease, Version, VersionReq};
use serde::Deserialize;

use super::manifest::Dependency;
use crate::diagnostic::{Problem, SourceText};

#[derive(Deserialize)]
pub struct LockFile {
    #[serde(default)]
    package: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    version: String,
}

impl LockFile {
    pub fn parse(source: &SourceText) -> Result<Self, Problem> {
        toml::from_str(&source.text).map_err(|error| {
            source.problem(error.span().map_or(0, |span| span.start), format!("does not parse: {}", error.message()))
        })
    }

    /// `None` also when the lock is stale, since cargo would resolve the dependency again.
    pub fn version_of(&self, dependency: &Dependency) -> Option<Version> {
        let requirement = dependency.requirement.as_deref().and_then(|text| VersionReq::parse(text).ok());
        let named = self.package.iter().filter(|locked| locked.name == dependency.package);
        named
            .filter_map(|locked| Version::parse(&locked.version).ok())
            .filter(|version| requirement.as_ref().is_none_or(|requirement| requirement.matches(version)))
            .max()
    }
}

impl Dependency {
    /// The locked version, or the highest that the requirement allows. A pre-release counts as its release.
    pub fn version(&self) -> Option<Version> {
        let version = self.locked.clone().or_else(|| highest_allowed(self.requirement.as_deref()?))?;
        Some(Version { pre: Prerelease::EMPTY, ..version })
    }
}

/// The parts that a requirement leaves open come out as `u64::MAX`.
fn highest_allowed(requirement: &str) -> Option<Version> {
    const OPEN: u64 = u64::MAX;
    let requirement = VersionReq::parse(requirement).ok()?;
    let near_bounds = requirement.comparators.iter().flat_map(|bound| {
        let (major, minor, patch) = (bound.major, bound.minor.unwrap_or(0), bound.patch.unwrap_or(0));
        [
            Version::new(major, OPEN, OPEN),
            Version::new(major, minor, OPEN),
            Version { pre: bound.pre.clone(), ..Version::new(major, minor, patch) },
            Version::new(major, minor, patch.saturating_sub(1)),
            Version::new(major, minor.saturating_sub(1), OPEN),
            Version::new(major.saturating_sub(1), OPEN, OPEN),
        ]
    });
    near_bounds.chain([Version::new(OPEN, OPEN, OPEN)]).filter(|version| requirement.matches(version)).max()
}

#[cfg(test)]
mod tests {
    use super::highest_allowed;

    #[test]
    fn the_highest_version_follows_cargo_rules() {
        for (requirement, highest) in [
            ("3.1", "3.*.*"),
            ("0.10", "0.10.*"),
            ("=3.1.4", "3.1.4"),
            ("~3.4", "3.4.*"),
            (">=1, <3", "2.*.*"),
            (">=3, <3.5.1", "3.5.0"),
            ("*", "*.*.*"),
            ("=3.0.0-beta.2", "3.0.0-beta.2"),
        ] {
            let found = highest_allowed(requirement).unwrap().to_string();
            assert_eq!(found.replace(&u64::MAX.to_string(), "*"), highest, "{requirement}");
        }
    }
}
