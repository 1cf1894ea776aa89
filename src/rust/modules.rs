//! How files hang together as modules.

use std::path::{Path, PathBuf};

use super::{File, Flag, Kind, Node, Program};
use crate::project::manifest::normalize;
use crate::project::packages::TargetKind;

/// `#[path]` can make a file its own ancestor.
const MAX_MODULE_DEPTH: usize = 32;

impl Program {
    /// The node whose children are the module's items: itself, or the root of its file.
    pub fn module_body<'a>(&'a self, module: Node<'a>) -> Option<Node<'a>> {
        if module.is(Kind::Mod) && !module.has(Flag::Inline) { self.module_file(module)?.root() } else { Some(module) }
    }

    pub(super) fn module_file<'a>(&'a self, declaration: Node<'a>) -> Option<&'a File> {
        let files = declaration.file.module_files.get_or_init(|| {
            let modules = declaration.at(0).subtree().filter(|node| node.is(Kind::Mod) && !node.has(Flag::Inline));
            modules.filter_map(|module| Some((module.key().1, self.find_module_file(module)?.id))).collect()
        });
        let position = files.binary_search_by_key(&declaration.key().1, |(index, _)| *index).ok()?;
        Some(self.file(files[position].1))
    }

    fn find_module_file<'a>(&'a self, declaration: Node<'a>) -> Option<&'a File> {
        let path = &declaration.file.source.path;
        let mut outer: Vec<&str> = declaration.ancestors().filter(|node| node.is(Kind::Mod)).map(Node::name).collect();
        outer.reverse();
        let outer = PathBuf::from_iter(outer);
        // Whether a file owns its folder depends on how it was reached, so try both.
        let folders = [path.with_extension("").join(&outer), path.with_file_name(&outer)];
        let name = declaration.name();
        let candidates: Vec<PathBuf> = match explicit_path(declaration) {
            Some(given) => folders.iter().rev().map(|folder| normalize(&folder.join(given))).collect(),
            None => {
                folders.iter().flat_map(|it| [it.join(format!("{name}.rs")), it.join(name).join("mod.rs")]).collect()
            }
        };
        let krate = self.crate_of(declaration.file);
        candidates.iter().find_map(|candidate| self.file_at(krate, candidate))
    }

    /// The `mod name;` that brings the file in. `None` for a crate's root.
    pub fn declaration<'a>(&'a self, file: &'a File) -> Option<Node<'a>> {
        self.node((*file.declaration.get_or_init(|| self.find_declaration(file).map(Node::key)))?)
    }

    fn find_declaration<'a>(&'a self, file: &'a File) -> Option<Node<'a>> {
        let path = &file.source.path;
        let name = if path.ends_with("mod.rs") { path.parent()?.file_name()? } else { path.file_stem()? }.to_str()?;
        let krate = self.crate_of(file);
        let is_above = |other: &&File| {
            let folder = other.source.name.rfind('/').map_or("", |slash| &other.source.name[..=slash]);
            file.source.name.starts_with(folder)
        };
        let quoted = format!("{}\"", path.file_name()?.to_str()?);

        let by_name = self
            .files(krate)
            .iter()
            .filter(is_above)
            .filter(|other| other.mentions("mod") && other.has_name(name, &[';']));
        let by_path = self.files_mentioning(krate, "#[path").filter(|other| other.mentions(&quoted));
        let roots = by_name.chain(by_path).filter(|other| other.id != file.id).filter_map(File::root);
        let declares = |node: &Node<'a>| {
            node.is(Kind::Mod) && !node.has(Flag::Inline) && self.module_file(*node).is_some_and(|it| it.id == file.id)
        };
        roots.flat_map(Node::subtree).filter(declares).min_by_key(|node| node.has(Flag::Test))
    }

    /// The chain of declarations from the file up to its crate's root.
    fn declarations<'a>(&'a self, file: &'a File) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.declaration(file), |node| self.declaration(node.file)).take(MAX_MODULE_DEPTH)
    }

    /// The body of the module around a module's body.
    pub(super) fn parent_module<'a>(&'a self, body: Node<'a>) -> Option<Node<'a>> {
        let inside = if body.is(Kind::File) { self.declaration(body.file)? } else { body };
        inside.ancestors().find(|node| node.is_module())
    }

    /// What `crate` means in the file.
    pub fn crate_root<'a>(&'a self, file: &'a File) -> Option<Node<'a>> {
        let top = self.declarations(file).last().map_or(file, |declaration| declaration.file);
        let krate = self.crate_of(file);
        let path = &top.source.path;
        let is_root = path.ends_with("lib.rs")
            || top.root().is_some_and(|root| root.definitions("main").next().is_some())
            || krate.target.library_root.as_ref() == Some(path);
        // A macro may hide the declaration.
        let usual =
            || ["src/lib.rs", "src/main.rs"].iter().find_map(|it| self.file_at(krate, &krate.target.folder.join(it)));
        if is_root { top } else { usual().unwrap_or(top) }.root()
    }

    /// Whether only tests compile the whole file.
    pub fn is_test_file(&self, file: &File) -> bool {
        self.is_declared_for_tests(file) || file.root().is_some_and(|root| root.has(Flag::Test))
    }

    /// The same, as far as it shows without parsing the file itself.
    pub fn is_declared_for_tests(&self, file: &File) -> bool {
        let target = &self.crate_of(file).target;
        let inside = file.source.path.strip_prefix(&target.folder).unwrap_or(Path::new(""));
        let in_test_folder = || inside.iter().any(|part| part == "tests" || part == "tests.rs");
        target.kind == TargetKind::Test
            || self.declarations(file).any(|it| it.has(Flag::Test) || is_for_tests(it.name()))
            || (in_test_folder() && self.declaration(file).is_none())
    }
}

fn explicit_path(declaration: Node<'_>) -> Option<&str> {
    Some(declaration.attribute("path")?.child(Kind::Str)?.name())
}

/// Modules of mocks are often public, for the sake of other crates' tests.
fn is_for_tests(module: &str) -> bool {
    ["testing", "test_util", "test_utils", "test_support", "test_helpers", "mock", "mocks"].contains(&module)
        || module.ends_with("_mock")
}
