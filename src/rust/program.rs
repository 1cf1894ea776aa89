//! The crates of one run. Every file is read, but parsed only when something looks into it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use memchr::memmem;
use rayon::prelude::*;
use semver::{Version, VersionReq};

use super::memo::Memo;
use super::syntax::{self, Node, Tree};
use crate::diagnostic::{Problem, SourceText};
use crate::project::Root;
use crate::project::manifest::{Dependency, normalize};
use crate::project::packages::{Target, TargetKind};
use crate::project::sdk::{self, Sdk, Supply};

pub struct Program {
    pub crates: Vec<Crate>,
    files: Vec<File>,
    pub root: Root,
    pub include_tests: bool,
}

pub struct Crate {
    pub id: usize,
    pub target: Target,
    files: Range<usize>,
    by_path: HashMap<PathBuf, usize>,
    by_name: HashMap<String, usize>,
    /// The crates of this program that it depends on, by the name it imports.
    local_dependencies: Vec<(String, usize)>,
    closure: OnceLock<Vec<usize>>,
    mentions: Mutex<HashMap<String, Arc<[usize]>>>,
    /// The files that seem to define a function, by its name.
    functions: OnceLock<HashMap<String, Vec<usize>>>,
}

pub struct File {
    pub id: usize,
    pub source: Arc<SourceText>,
    krate: usize,
    include_tests: bool,
    code: OnceLock<Result<String, Problem>>,
    tree: OnceLock<Result<Tree, Problem>>,
    pub(super) declaration: OnceLock<Option<(usize, u32)>>,
    pub(super) module_files: OnceLock<Vec<(u32, usize)>>,
    pub(super) callees: Memo,
    pub(super) callers: Memo,
}

/// An SDK as one crate gets it.
#[derive(Clone, Debug)]
pub struct SdkUse<'a> {
    pub sdk: &'static Sdk,
    /// Its own, or that of a local crate that re-exports the SDK.
    pub dependency: Option<&'a Dependency>,
    pub version: Option<Version>,
}

impl File {
    /// Parses the file if that has not been done. `None` if it does not parse.
    pub fn root(&self) -> Option<Node<'_>> {
        let tree = self.tree.get_or_init(|| syntax::parse(&self.source, self.code().as_ref().map_err(Problem::clone)?));
        tree.as_ref().ok().map(|tree| Node::root(self, tree))
    }

    pub fn is_parsed(&self) -> bool {
        self.tree.get().is_some()
    }

    /// Why it did not parse, if that was tried.
    pub fn problem(&self) -> Option<&Problem> {
        self.tree.get()?.as_ref().err()
    }

    /// A search of the raw text, comments included: it may only decide what is worth parsing.
    fn code(&self) -> &Result<String, Problem> {
        self.code.get_or_init(|| syntax::code_only(&self.source, self.include_tests))
    }

    /// The text without comments and inline test modules; empty if it is past a limit.
    pub(super) fn bare_text(&self) -> &str {
        self.code().as_deref().unwrap_or_default()
    }

    /// Whether a search succeeds outside comments and inline test modules. It parses nothing.
    pub fn holds(&self, search: impl Fn(&str) -> bool) -> bool {
        search(&self.source.text) && self.code().as_deref().map_or(true, search)
    }

    /// Whether `name` stands whole in the code, and what follows it, after any space, starts with one of `next`.
    pub fn has_name(&self, name: &str, next: &[char]) -> bool {
        let finder = memmem::Finder::new(name);
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        self.holds(|code| {
            finder.find_iter(code.as_bytes()).any(|at| {
                let after = code[at + name.len()..].trim_start();
                // In the raw text a comment may come between.
                !code[..at].ends_with(is_word) && (after.starts_with(next) || after.starts_with('/'))
            })
        })
    }

    pub fn mentions(&self, text: &str) -> bool {
        let finder = memmem::Finder::new(text);
        self.holds(|code| finder.find(code.as_bytes()).is_some())
    }
}

impl Program {
    pub fn load(mut targets: Vec<Target>, root: &Root, include_tests: bool, problems: &mut Vec<Problem>) -> Self {
        targets.retain(|target| include_tests || target.kind != TargetKind::Test);
        let mut texts: Vec<_> = targets.par_iter().map(|target| read_target(target, root)).collect();
        drop_claimed_loose_files(&targets, &mut texts);
        let is_library = |(_, target): &(usize, &Target)| target.library_root.is_some();
        let libraries: HashMap<PathBuf, usize> =
            targets.iter().enumerate().filter(is_library).map(|(id, target)| (target.folder.clone(), id)).collect();
        let mut program = Self { crates: Vec::new(), files: Vec::new(), root: root.clone(), include_tests };
        for (id, (target, texts)) in targets.into_iter().zip(texts).enumerate() {
            let first = program.files.len();
            for text in texts {
                match text {
                    Ok(source) => program.add_file(source, id),
                    Err(problem) => problems.push(problem),
                }
            }
            let local = |it: &Dependency| Some((it.import.clone(), *libraries.get(it.path.as_ref()?)?));
            let usable =
                target.dependencies.iter().filter(|it| !it.dev || include_tests || target.kind != TargetKind::Main);
            program.crates.push(Crate {
                id,
                files: first..program.files.len(),
                by_path: program.files[first..].iter().map(|file| (file.source.path.clone(), file.id)).collect(),
                by_name: program.files[first..].iter().map(|file| (file.source.name.clone(), file.id)).collect(),
                local_dependencies: usable.filter(|it| sdk::named(&it.package).is_none()).filter_map(local).collect(),
                closure: OnceLock::new(),
                mentions: Mutex::default(),
                functions: OnceLock::new(),
                target,
            });
        }
        program
    }

    fn add_file(&mut self, source: SourceText, krate: usize) {
        let (id, include_tests) = (self.files.len(), self.include_tests);
        self.files.push(File {
            id,
            source: Arc::new(source),
            krate,
            include_tests,
            code: OnceLock::new(),
            tree: OnceLock::new(),
            declaration: OnceLock::new(),
            module_files: OnceLock::new(),
            callees: Memo::default(),
            callers: Memo::default(),
        });
    }

    pub fn files(&self, krate: &Crate) -> &[File] {
        &self.files[krate.files.clone()]
    }

    pub fn file_at(&self, krate: &Crate, path: &Path) -> Option<&File> {
        krate.by_path.get(path).map(|&id| &self.files[id])
    }

    /// By the name under which it is shown.
    pub fn file_named(&self, krate: &Crate, name: &str) -> Option<&File> {
        krate.by_name.get(name).map(|&id| &self.files[id])
    }

    pub fn crate_of(&self, file: &File) -> &Crate {
        &self.crates[file.krate]
    }

    /// The crate's files that [`File::mentions`] the text.
    pub fn files_mentioning<'a>(&'a self, krate: &Crate, text: &str) -> impl Iterator<Item = &'a File> + use<'a> {
        let mut cache = krate.mentions.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let ids = cache.entry(text.to_owned()).or_insert_with(|| {
            let finder = memmem::Finder::new(text);
            let holds = |file: &&File| file.holds(|code| finder.find(code.as_bytes()).is_some());
            self.files(krate).iter().filter(holds).map(|file| file.id).collect()
        });
        let ids = ids.clone();
        (0..ids.len()).map(move |position| &self.files[ids[position]])
    }

    /// The crate's files whose code has `fn name`.
    pub(super) fn files_defining<'a>(
        &'a self,
        krate: &'a Crate,
        name: &str,
    ) -> impl ExactSizeIterator<Item = &'a File> + use<'a> {
        let functions = krate.functions.get_or_init(|| {
            let mut functions: HashMap<String, Vec<usize>> = HashMap::new();
            for file in self.files(krate) {
                let text = file.bare_text();
                for at in memmem::find_iter(text.as_bytes(), "fn") {
                    let Some(rest) = text[at + 2..].strip_prefix(char::is_whitespace) else { continue };
                    let name = rest
                        .trim_start()
                        .trim_start_matches("r#")
                        .split(|c: char| c != '_' && !c.is_alphanumeric())
                        .next();
                    let files = functions.entry(name.unwrap_or_default().to_owned()).or_default();
                    if files.last() != Some(&file.id) {
                        files.push(file.id);
                    }
                }
            }
            functions
        });
        functions.get(name).map_or(&[][..], Vec::as_slice).iter().map(|&id| &self.files[id])
    }

    pub(super) fn file(&self, id: usize) -> &File {
        &self.files[id]
    }

    pub(super) fn node(&self, (file, index): (usize, u32)) -> Option<Node<'_>> {
        Some(self.files[file].root()?.at(index))
    }

    pub(super) fn local_dependency(&self, krate: &Crate, import: &str) -> Option<&Crate> {
        krate.local_dependencies.iter().find(|(name, _)| name == import).map(|&(_, id)| &self.crates[id])
    }

    /// The crate, then every crate of the program that it depends on, directly or not.
    pub fn with_dependencies<'a>(&'a self, krate: &'a Crate) -> impl Iterator<Item = &'a Crate> + use<'a> {
        let ids = krate.closure.get_or_init(|| {
            let mut seen = HashSet::from([krate.id]);
            let mut ids = vec![krate.id];
            let mut next = 0;
            while let Some(&current) = ids.get(next) {
                ids.extend(
                    self.crates[current].local_dependencies.iter().map(|(_, id)| *id).filter(|id| seen.insert(*id)),
                );
                next += 1;
            }
            ids
        });
        ids.iter().map(|&id| &self.crates[id])
    }

    pub fn sdk_use<'a>(&'a self, krate: &'a Crate, sdk: &'static Sdk) -> SdkUse<'a> {
        let dependencies = self.with_dependencies(krate).flat_map(|krate| &krate.target.dependencies);
        let dependency = dependencies.filter(|dependency| dependency.package == sdk.name).min_by_key(|it| it.dev);
        SdkUse { sdk, dependency, version: dependency.and_then(Dependency::version) }
    }
}

impl SdkUse<'_> {
    /// `None` if the version is unknown.
    pub fn matches(&self, versions: &VersionReq) -> Option<bool> {
        self.version.as_ref().map(|version| versions.matches(version))
    }

    pub fn speaks_modern(&self) -> Option<bool> {
        let mut features = self.dependency.into_iter().flat_map(|dependency| &dependency.features);
        if features.any(|(feature, _)| self.sdk.legacy_features.contains(feature)) {
            return Some(false);
        }
        self.matches(&self.sdk.modern)
    }

    pub fn supplies(&self, supply: Supply) -> Option<bool> {
        self.sdk.supplies.get(&supply).map_or(Some(false), |versions| self.matches(versions))
    }

    /// The locked version, or else the requirement as written.
    pub fn version_text(&self) -> Option<String> {
        let dependency = self.dependency?;
        let written = || Some(dependency.requirement.as_ref()?.trim_start_matches(['=', '^', ' ']).to_owned());
        dependency.locked.as_ref().map(Version::to_string).or_else(written)
    }
}

/// Such as "rmcp 3.1.4".
impl std::fmt::Display for SdkUse<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.sdk.name)?;
        self.version_text().map_or(Ok(()), |version| write!(out, " {version}"))
    }
}

type Texts = Vec<Result<SourceText, Problem>>;

/// Also reads the files that `#[path]` brings in from outside the target's folders.
fn read_target(target: &Target, root: &Root) -> Texts {
    let read = |path: &PathBuf| root.read(path);
    let mut texts: Texts = target.files.par_iter().map(read).collect();
    let mut known: HashSet<PathBuf> = target.files.iter().cloned().collect();
    let mut next = 0;
    while let Some(text) = texts.get(next) {
        let outside = text.iter().flat_map(path_attributes).filter(|path| path.is_file() && known.insert(path.clone()));
        texts.extend(outside.map(|path| read(&path)).collect::<Texts>());
        next += 1;
    }
    texts
}

fn path_attributes(source: &SourceText) -> impl Iterator<Item = PathBuf> {
    memmem::find_iter(source.text.as_bytes(), "#[path").filter_map(|at| {
        let line_start = source.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let value = source.text[at..].split('"').nth(1).filter(|_| source.text[line_start..at].trim().is_empty())?;
        Some(normalize(&source.path.with_file_name(value))).filter(|path| path.extension().is_some_and(|it| it == "rs"))
    })
}

/// A file that a package takes in through `#[path]` is not also a crate of its own.
fn drop_claimed_loose_files(targets: &[Target], texts: &mut [Texts]) {
    let in_packages = targets.iter().zip(texts.iter()).filter(|(target, _)| target.manifest.is_some());
    let taken_in = in_packages.flat_map(|(target, texts)| texts[target.files.len()..].iter().flatten());
    let claimed: HashSet<PathBuf> = taken_in.map(|source| source.path.clone()).collect();
    for (_, texts) in targets.iter().zip(texts).filter(|(target, _)| target.manifest.is_none()) {
        texts.retain(|text| !text.as_ref().is_ok_and(|source| claimed.contains(&source.path)));
    }
}
