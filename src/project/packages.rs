//! Groups Rust files into the crates that they belong to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::manifest::{Dependency, Manifest};
use super::versions::LockFile;
use super::walk::{self, FileKind};
use super::{Root, sdk};
use crate::diagnostic::{Problem, SourceText};

const MANIFEST: &str = "Cargo.toml";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TargetKind {
    /// A package's library and binaries together, or files with no manifest.
    Main,
    Example,
    /// An integration test or a benchmark.
    Test,
}

/// Files that are analysed together.
#[derive(Debug)]
pub struct Target {
    pub name: String,
    pub kind: TargetKind,
    pub folder: PathBuf,
    pub manifest: Option<Arc<SourceText>>,
    /// The package's own library is among them, as a path dependency.
    pub dependencies: Vec<Dependency>,
    pub library_root: Option<PathBuf>,
    pub files: Vec<PathBuf>,
}

/// The targets of every package that holds one of `inputs`, and of the packages that those depend on by path.
pub fn targets(inputs: &[&Path], root: &Root, problems: &mut Vec<Problem>) -> Vec<Target> {
    let mut finder = Finder { root, problems, manifests: HashMap::new(), locks: HashMap::new() };
    let mut pending: Vec<PathBuf> = inputs.iter().filter_map(|input| finder.package_around(input)).collect();
    pending.extend(finder.packages_including(inputs));
    let mut seen = BTreeSet::new();
    let mut targets = Vec::new();
    while let Some(folder) = pending.pop() {
        if seen.insert(folder.clone()) {
            let found = finder.package_targets(&folder);
            pending.extend(found.iter().flat_map(|target| &target.dependencies).filter_map(|it| it.path.clone()));
            targets.extend(found);
        }
    }
    let claimed: BTreeSet<&Path> = targets.iter().flat_map(|target| &target.files).map(PathBuf::as_path).collect();
    let is_loose = |input: &&Path| walk::kind_of(input) == Some(FileKind::Rust) && !claimed.contains(input);
    let loose = finder.loose_targets(inputs.iter().copied().filter(is_loose));
    targets.extend(loose);
    targets.sort_by(|a, b| (&a.folder, a.kind, &a.name).cmp(&(&b.folder, b.kind, &b.name)));
    targets
}

struct Finder<'a> {
    root: &'a Root,
    problems: &'a mut Vec<Problem>,
    manifests: HashMap<PathBuf, Option<Arc<Manifest>>>,
    locks: HashMap<PathBuf, Option<LockFile>>,
}

impl Finder<'_> {
    fn load<T>(&mut self, path: &Path, parse: impl FnOnce(SourceText) -> Result<T, Problem>) -> Option<T> {
        let loaded = path.is_file().then(|| self.root.read(path).and_then(parse))?;
        loaded.map_err(|problem| self.problems.push(problem)).ok()
    }

    fn manifest(&mut self, folder: &Path) -> Option<Arc<Manifest>> {
        if !self.manifests.contains_key(folder) {
            let manifest = self.load(&folder.join(MANIFEST), Manifest::parse);
            self.manifests.insert(folder.to_owned(), manifest.map(Arc::new));
        }
        self.manifests[folder].clone()
    }

    fn package_around(&mut self, file: &Path) -> Option<PathBuf> {
        file.ancestors().skip(1).find(|folder| self.manifest(folder).is_some()).map(Path::to_owned)
    }

    /// The members that may take in, with `#[path]`, the files of a virtual workspace that are in no package.
    fn packages_including(&mut self, files: &[&Path]) -> Vec<PathBuf> {
        let mut endings: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
        for file in files.iter().filter(|file| walk::kind_of(file) == Some(FileKind::Rust)) {
            let around =
                self.package_around(file).filter(|it| self.manifest(it).is_some_and(|it| it.package_name().is_none()));
            // A run over the whole workspace has its members already.
            if let Some(workspace) = around.filter(|it| !files.contains(&it.join(MANIFEST).as_path())) {
                endings
                    .entry(workspace)
                    .or_default()
                    .push(format!("/{}\"]", file.file_name().unwrap_or_default().display()));
            }
        }
        let mut packages = Vec::new();
        for (workspace, endings) in endings {
            let includes = |other: &PathBuf| {
                SourceText::read(other, String::new())
                    .is_ok_and(|source| endings.iter().any(|it| source.text.contains(it)))
            };
            let others = self.rust_files(&workspace, |_| true).into_iter().filter(includes);
            packages.extend(others.filter_map(|other| self.package_around(&other)));
        }
        packages
    }

    fn workspace_of(&mut self, package: &Manifest) -> Option<Arc<Manifest>> {
        let start = package.named_workspace().unwrap_or_else(|| package.folder().to_owned());
        start.ancestors().find_map(|folder| self.manifest(folder).filter(|manifest| manifest.is_workspace()))
    }

    fn dependencies(&mut self, package: &Manifest) -> Vec<Dependency> {
        let workspace = self.workspace_of(package);
        let mut dependencies = package.dependencies(workspace.as_deref());
        let own_lock = package.folder().join("Cargo.lock");
        let shared_lock = workspace.map(|workspace| workspace.folder().join("Cargo.lock"));
        // A package that its workspace excludes has a lock file of its own.
        let lock = shared_lock.filter(|_| !own_lock.is_file()).unwrap_or(own_lock);
        for dependency in dependencies.iter_mut().filter(|it| sdk::named(&it.package).is_some()) {
            if !self.locks.contains_key(&lock) {
                let parsed = self.load(&lock, |source| LockFile::parse(&source));
                self.locks.insert(lock.clone(), parsed);
            }
            dependency.locked = self.locks[&lock].as_ref().and_then(|lock| lock.version_of(dependency));
        }
        dependencies
    }

    fn package_targets(&mut self, folder: &Path) -> Vec<Target> {
        let Some(manifest) = self.manifest(folder) else { return Vec::new() };
        let Some(package) = manifest.package_name() else { return Vec::new() };
        let dependencies = self.dependencies(&manifest);
        let library_root = Some(manifest.library_root()).filter(|path| path.is_file());
        let own_library = manifest.library_name().filter(|_| library_root.is_some()).map(|import| Dependency {
            import,
            package: package.to_owned(),
            requirement: None,
            locked: None,
            path: Some(folder.to_owned()),
            dev: false,
            features: Vec::new(),
            declared: super::manifest::Place { file: manifest.source.clone(), bytes: 0..0 },
            inherited: None,
        });
        let target = |((kind, name), files): ((TargetKind, String), Vec<PathBuf>)| Target {
            name: match kind {
                TargetKind::Main => package.to_owned(),
                TargetKind::Example => format!("{package} (example {name})"),
                TargetKind::Test => format!("{package} (test {name})"),
            },
            kind,
            folder: folder.to_owned(),
            manifest: Some(manifest.source.clone()),
            dependencies: dependencies.iter().chain(&own_library).cloned().collect(),
            library_root: library_root.clone().filter(|_| kind == TargetKind::Main),
            files,
        };
        self.package_files(&manifest).into_iter().map(target).collect()
    }

    fn package_files(&mut self, manifest: &Manifest) -> BTreeMap<(TargetKind, String), Vec<PathBuf>> {
        let folder = manifest.folder();
        let mut roots = manifest.target_paths("bin");
        roots.push(manifest.library_root());
        let mut homes = vec![(folder.join("src"), TargetKind::Main)];
        homes.extend(roots.iter().filter_map(|root| Some((root.parent()?.to_owned(), TargetKind::Main))));
        for (name, kind) in
            [("examples", TargetKind::Example), ("tests", TargetKind::Test), ("benches", TargetKind::Test)]
        {
            homes.push((folder.join(name), kind));
        }
        let listed = [("example", TargetKind::Example), ("test", TargetKind::Test), ("bench", TargetKind::Test)];
        for (section, kind) in listed {
            let paths = manifest.target_paths(section).into_iter();
            homes.extend(
                paths
                    .filter(|path| path.parent().is_some_and(|parent| !parent.ends_with(format!("{section}s"))))
                    .map(|path| (path, kind)),
            );
        }
        let enter = |inner: &Path| {
            homes.iter().any(|(home, _)| home.starts_with(inner) || inner.starts_with(home))
                && !inner.join(MANIFEST).exists()
        };
        let mut files = BTreeMap::from([((TargetKind::Main, String::new()), Vec::new())]);
        for file in self.rust_files(folder, enter) {
            let inside = homes.iter().filter(|(home, _)| file.starts_with(home));
            let Some((home, kind)) = inside.max_by_key(|(home, _)| home.as_os_str().len()) else { continue };
            let top = file.strip_prefix(home).ok().and_then(|rest| rest.iter().next()).unwrap_or(file.as_os_str());
            let name = Path::new(top).file_stem().filter(|_| *kind != TargetKind::Main).unwrap_or_default();
            files.entry((*kind, name.to_string_lossy().into_owned())).or_default().push(file);
        }
        files
    }

    fn rust_files(&mut self, folder: &Path, enter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut files = walk::files_in(folder, self.root, self.problems, &enter);
        let is_reached = |file: &&Path| file.ancestors().skip(1).take_while(|inner| *inner != folder).all(&enter);
        files.extend(self.root.new_files().filter(|it| it.starts_with(folder)).filter(is_reached).map(Path::to_owned));
        files.retain(|file| walk::kind_of(file) == Some(FileKind::Rust));
        files.sort();
        files
    }

    /// With no manifest, the files under a `lib.rs` or `main.rs` are one crate, and any other is its own.
    fn loose_targets<'p>(&mut self, files: impl Iterator<Item = &'p Path>) -> Vec<Target> {
        let has_root = |folder: &&Path| ["lib.rs", "main.rs"].iter().any(|name| folder.join(name).is_file());
        let mut groups: BTreeMap<&Path, BTreeSet<PathBuf>> = BTreeMap::new();
        for file in files {
            let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(self.root.path()));
            let home = folders
                .find(has_root)
                .filter(|home| !home.with_file_name(MANIFEST).exists() || self.package_around(file).is_none());
            groups.entry(home.unwrap_or(file)).or_default().insert(file.to_owned());
        }
        let target = |(home, mut files): (&Path, BTreeSet<PathBuf>)| {
            if home.is_dir() {
                files.extend(self.rust_files(home, |inner| !inner.join(MANIFEST).exists() && !has_root(&inner)));
            }
            Target {
                name: Some(self.root.name_of(home)).filter(|name| !name.is_empty()).unwrap_or_else(|| ".".to_owned()),
                kind: TargetKind::Main,
                folder: if home.is_dir() { home } else { home.parent().unwrap_or(home) }.to_owned(),
                manifest: None,
                dependencies: Vec::new(),
                library_root: None,
                files: files.into_iter().collect(),
            }
        };
        groups.into_iter().map(target).collect()
    }
}
