//! What a `Cargo.toml` says about a package, with the place where it says it.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use toml_edit::{Document, Item, TableLike};

use crate::diagnostic::{Location, Problem, SourceText};

#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<SourceText>,
    pub bytes: Range<usize>,
}

impl Place {
    pub fn location(&self) -> Location {
        self.file.locate(self.bytes.clone())
    }
}

#[derive(Clone, Debug)]
pub struct Dependency {
    /// The name that code imports, after any rename.
    pub import: String,
    pub package: String,
    pub requirement: Option<String>,
    /// From the lock file; looked up for SDKs only.
    pub locked: Option<semver::Version>,
    /// The folder of a path dependency.
    pub path: Option<PathBuf>,
    /// Only tests, examples and benchmarks get it.
    pub dev: bool,
    /// Its own list, the workspace's, and those that the package's features turn on.
    pub features: Vec<(String, Place)>,
    /// The key in the package's own manifest.
    pub declared: Place,
    /// The key in the workspace's manifest, if it is inherited.
    pub inherited: Option<Place>,
}

pub struct Manifest {
    pub source: Arc<SourceText>,
    document: Document<String>,
}

impl Manifest {
    pub fn parse(source: SourceText) -> Result<Self, Problem> {
        match Document::parse(source.text.clone()) {
            Ok(document) => Ok(Self { source: Arc::new(source), document }),
            Err(error) => {
                let offset = error.span().map_or(0, |span| span.start);
                Err(source.problem(offset, format!("does not parse: {}", error.message())))
            }
        }
    }

    pub fn folder(&self) -> &Path {
        self.source.path.parent().unwrap_or(&self.source.path)
    }

    fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// `None` for a virtual workspace.
    pub fn package_name(&self) -> Option<&str> {
        self.get(&["package", "name"])?.as_str()
    }

    pub fn library_name(&self) -> Option<String> {
        let name = self.get(&["lib", "name"]).and_then(Item::as_str).or(self.package_name())?;
        Some(name.replace('-', "_"))
    }

    pub fn library_root(&self) -> PathBuf {
        normalize(&self.folder().join(self.get(&["lib", "path"]).and_then(Item::as_str).unwrap_or("src/lib.rs")))
    }

    /// The paths given for the targets of one kind, such as `bin`.
    pub fn target_paths(&self, kind: &str) -> Vec<PathBuf> {
        let targets = self.get(&[kind]).and_then(Item::as_array_of_tables).into_iter().flatten();
        targets
            .filter_map(|target| target.get("path")?.as_str())
            .map(|path| normalize(&self.folder().join(path)))
            .collect()
    }

    pub fn is_workspace(&self) -> bool {
        self.get(&["workspace"]).is_some()
    }

    /// The workspace's folder, if the package names it.
    pub fn named_workspace(&self) -> Option<PathBuf> {
        Some(normalize(&self.folder().join(self.get(&["package", "workspace"])?.as_str()?)))
    }

    pub fn dependencies(&self, workspace: Option<&Self>) -> Vec<Dependency> {
        let platforms = self.get(&["target"]).and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
        let scopes = std::iter::once(self.document.as_item()).chain(platforms.map(|(_, scope)| scope));
        let mut dependencies = Vec::new();
        for scope in scopes {
            for (section, dev) in [("dependencies", false), ("dev-dependencies", true)] {
                let Some(table) = scope.get(section).and_then(Item::as_table_like) else { continue };
                dependencies.extend(table.iter().filter_map(|(key, _)| self.dependency(table, key, dev, workspace)));
            }
        }
        dependencies
    }

    fn dependency(&self, table: &dyn TableLike, key: &str, dev: bool, workspace: Option<&Self>) -> Option<Dependency> {
        let (declared, own) = self.entry(table, key)?;
        let inherits = own.get("workspace").and_then(Item::as_bool) == Some(true);
        let shared = workspace.filter(|_| inherits).and_then(|workspace| {
            let table = workspace.get(&["workspace", "dependencies"])?.as_table_like()?;
            Some((workspace, workspace.entry(table, key)?))
        });
        let (owner, details) = shared.as_ref().map_or((self, own), |(workspace, (_, item))| (*workspace, *item));
        let text = |name| details.get(name).and_then(Item::as_str);
        let mut features = self.strings(own.get("features"));
        features.extend(self.forwarded_features(key));
        if shared.is_some() {
            features.extend(owner.strings(details.get("features")));
        }
        Some(Dependency {
            import: key.replace('-', "_"),
            package: text("package").unwrap_or(key).to_owned(),
            requirement: details.as_str().or(text("version")).map(str::to_owned),
            locked: None,
            path: text("path").map(|path| normalize(&owner.folder().join(path))),
            dev,
            features,
            declared,
            inherited: shared.map(|(_, (place, _))| place),
        })
    }

    fn entry<'t>(&self, table: &'t dyn TableLike, key: &str) -> Option<(Place, &'t Item)> {
        let (key, item) = table.get_key_value(key)?;
        Some((self.place(key.span()?), item))
    }

    /// The `dependency/feature` and `dependency?/feature` entries of `[features]`.
    fn forwarded_features(&self, dependency: &str) -> Vec<(String, Place)> {
        let lists = self.get(&["features"]).and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
        let forwarded = |(entry, place): (String, Place)| {
            let (target, feature) = entry.split_once('/')?;
            (target.trim_end_matches('?') == dependency).then(|| (feature.to_owned(), place))
        };
        lists.flat_map(|(_, list)| self.strings(Some(list))).filter_map(forwarded).collect()
    }

    fn strings(&self, list: Option<&Item>) -> Vec<(String, Place)> {
        let values = list.and_then(Item::as_array).into_iter().flatten();
        values.filter_map(|value| Some((value.as_str()?.to_owned(), self.place(value.span()?)))).collect()
    }

    fn place(&self, bytes: Range<usize>) -> Place {
        Place { file: self.source.clone(), bytes }
    }
}

/// Removes `.` and `..` without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            other => normal.push(other),
        }
    }
    normal
}
