//! One configuration: an `mcp-lint.toml`, or the `mcp-lint` table in a manifest's metadata.

use std::collections::HashMap;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::{Compat, Problem, Severity, SourceText, suggest};

pub const FILE_NAME: &str = "mcp-lint.toml";
const TABLE_NAME: &str = "mcp-lint";
const KEYS: [&str; 4] = ["compat", "exclude", "include-tests", "rules"];
const COMPATS: [(&str, Compat); 2] = [("dual", Compat::Dual), ("modern", Compat::Modern)];
const LEVELS: [(&str, Level); 4] = [
    ("off", Level::Off),
    ("note", Level::At(Severity::Note)),
    ("warning", Level::At(Severity::Warning)),
    ("error", Level::At(Severity::Error)),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Off,
    At(Severity),
}

#[derive(Debug, Default)]
pub struct Config {
    pub compat: Compat,
    pub include_tests: bool,
    /// By rule name.
    pub levels: HashMap<&'static str, Level>,
    exclude: Option<Gitignore>,
}

type Value<'i> = Spanned<DeValue<'i>>;

impl Config {
    /// Reads a configuration file. Its excludes are relative to `base`.
    pub fn from_file(file: &SourceText, base: &Path) -> Result<Self, Problem> {
        Reader(file).config(&parse(file)?, base)
    }

    /// Reads `[package.metadata.mcp-lint]` or `[workspace.metadata.mcp-lint]`, if the manifest has either.
    pub fn from_manifest(file: &SourceText, base: &Path) -> Result<Option<Self>, Problem> {
        if !file.text.contains(TABLE_NAME) {
            return Ok(None);
        }
        let manifest = parse(file)?;
        let table_of = |section| manifest.get(section)?.get_ref().get("metadata")?.get_ref().get(TABLE_NAME);
        let reader = Reader(file);
        match (table_of("package"), table_of("workspace")) {
            (Some(_), Some(second)) => {
                Err(reader.wrong(second, "both the package and the workspace have one; keep one"))
            }
            (Some(table), None) | (None, Some(table)) => {
                reader.config(reader.table(table, TABLE_NAME)?, base).map(Some)
            }
            (None, None) => Ok(None),
        }
    }

    pub fn excludes(&self, path: &Path, is_dir: bool) -> bool {
        let Some(exclude) = &self.exclude else { return false };
        path.strip_prefix(exclude.path())
            .is_ok_and(|inner| exclude.matched_path_or_any_parents(inner, is_dir).is_ignore())
    }
}

fn parse(file: &SourceText) -> Result<DeTable<'_>, Problem> {
    DeTable::parse(&file.text).map(Spanned::into_inner).map_err(|error| {
        file.problem(error.span().map_or(0, |span| span.start), format!("does not parse: {}", error.message()))
    })
}

/// Walks the table by hand, where serde could not suggest a name or point at a glob.
struct Reader<'a>(&'a SourceText);

impl Reader<'_> {
    fn config(&self, table: &DeTable, base: &Path) -> Result<Config, Problem> {
        let mut config = Config::default();
        for (key, value) in table {
            match key.get_ref().as_ref() {
                "compat" => config.compat = self.one_of(value, "compat", &COMPATS)?,
                "exclude" => config.exclude = Some(self.patterns(value, base)?),
                "include-tests" => {
                    let flag = value.get_ref().as_bool();
                    config.include_tests = flag.ok_or_else(|| self.wrong(value, "`include-tests` is true or false"))?;
                }
                "rules" => config.levels = self.levels(value)?,
                unknown => return Err(self.wrong(key, &format!("unknown key `{unknown}`; {}", hint_for_key(unknown)))),
            }
        }
        Ok(config)
    }

    fn levels(&self, value: &Value) -> Result<HashMap<&'static str, Level>, Problem> {
        let mut levels = HashMap::new();
        for (name, level) in self.table(value, "rules")? {
            let rule =
                suggest::rule(name.get_ref()).map_err(|message| match KEYS.contains(&name.get_ref().as_ref()) {
                    true => self.wrong(name, &format!("`{}` belongs above the `rules` table", name.get_ref())),
                    false => self.wrong(name, &message),
                })?;
            levels.insert(rule.name.as_str(), self.one_of(level, &rule.name, &LEVELS)?);
        }
        Ok(levels)
    }

    fn patterns(&self, value: &Value, base: &Path) -> Result<Gitignore, Problem> {
        let not_a_list = |at| self.wrong(at, "`exclude` is a list of patterns, such as [\"vendor/\"]");
        let mut builder = GitignoreBuilder::new(base);
        for pattern in value.get_ref().as_array().ok_or_else(|| not_a_list(value))?.iter() {
            let line = pattern.get_ref().as_str().ok_or_else(|| not_a_list(pattern))?;
            // `./vendor` would match nothing in a .gitignore, and nobody means that.
            let line = line.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(line);
            builder.add_line(None, line).map_err(|error| self.wrong(pattern, &error.to_string()))?;
        }
        builder.build().map_err(|error| self.wrong(value, &error.to_string()))
    }

    fn one_of<T: Copy>(&self, value: &Value, key: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
        let typed = value.get_ref().as_str().unwrap_or_default();
        let chosen = choices.iter().find(|(name, _)| *name == typed);
        chosen.map(|&(_, choice)| choice).ok_or_else(|| {
            let names = choices.iter().map(|&(name, _)| name);
            let hint = suggest::did_you_mean(typed, names.clone()).map(|hint| format!("; {hint}")).unwrap_or_default();
            let quoted: Vec<_> = names.map(|name| format!("\"{name}\"")).collect();
            self.wrong(value, &format!("`{key}` is one of {}{hint}", quoted.join(", ")))
        })
    }

    fn table<'v, 'i>(&self, value: &'v Value<'i>, key: &str) -> Result<&'v DeTable<'i>, Problem> {
        value.get_ref().as_table().ok_or_else(|| self.wrong(value, &format!("`{key}` is a table")))
    }

    fn wrong<T>(&self, at: &Spanned<T>, why: &str) -> Problem {
        self.0.problem(at.span().start, format!("is not a valid configuration: {why}"))
    }
}

fn hint_for_key(typed: &str) -> String {
    match suggest::rule(typed) {
        Ok(_) => "a rule's level belongs in the `rules` table".to_owned(),
        Err(_) => suggest::did_you_mean(typed, KEYS).unwrap_or_else(|| format!("the keys are {}", KEYS.join(", "))),
    }
}
