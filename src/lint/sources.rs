//! Checks Rust files and manifests.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rayon::prelude::*;

use super::Settings;
use super::progress::with_spinner;
use crate::diagnostic::{Outcome, Problem};
use crate::project::packages;
use crate::project::walk::InputFile;
use crate::rust::{Crate, File, Program, syntax};
use crate::survey::{Seeds, Survey};
use crate::{checks, rewrite};

/// More would only reserve more stack.
const MAX_THREADS: usize = 8;
/// A file this small is parsed even if nothing in it can matter, so that a broken one is always said.
const ALWAYS_PARSED_BYTES: usize = 1024;

/// `inputs` choose what is reported. Their whole crates are analysed.
pub fn check(inputs: &[InputFile], settings: &Settings, outcome: &mut Outcome) {
    if inputs.is_empty() {
        return;
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    match rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(syntax::STACK_BYTES).build() {
        Ok(pool) => {
            let message = format!("Checking {} source files", inputs.len());
            outcome.absorb(with_spinner(message, || pool.install(|| check_crates(inputs, settings))));
        }
        Err(error) => {
            outcome.problems.push(Problem { fatal: true, ..Problem::new(".", format!("cannot be checked: {error}")) })
        }
    }
}

fn check_crates(inputs: &[InputFile], settings: &Settings) -> Outcome {
    let mut outcome = Outcome { source_files: inputs.len(), ..Outcome::default() };
    let paths: Vec<&Path> = inputs.iter().map(|input| input.path.as_path()).collect();
    let targets = packages::targets(&paths, &settings.root, &mut outcome.problems);
    let program = Program::load(targets, &settings.root, settings.include_tests, &mut outcome.problems);
    let seeds = Seeds::scan(&program);

    let names = |named_only: bool| -> HashSet<String> {
        inputs.iter().filter(|it| it.named || !named_only).map(|it| settings.root.name_of(&it.path)).collect()
    };
    let (requested, named) = (names(false), names(true));
    let is_requested = |krate: &&Crate| {
        let files = program.files(krate).iter().map(|file| &file.source);
        files.chain(&krate.target.manifest).any(|source| requested.contains(&source.name))
    };
    let crates: Vec<&Crate> = program.crates.iter().filter(is_requested).collect();
    let check = |krate: &&Crate| {
        // A bug of ours costs one crate, and is said.
        catch_unwind(AssertUnwindSafe(|| check_crate(&program, krate, &seeds, settings, &named))).unwrap_or_else(|_| {
            let problem = Problem::new(&krate.target.name, "was not analysed: mcp-lint has a bug; please report it");
            Outcome { problems: vec![Problem { fatal: true, ..problem }], ..Outcome::default() }
        })
    };
    crates.par_iter().with_max_len(1).map(check).collect::<Vec<_>>().into_iter().for_each(|part| outcome.absorb(part));

    outcome.findings.retain(|finding| requested.contains(&finding.location.path));
    let files = program.crates.iter().flat_map(|krate| program.files(krate));
    outcome.problems.extend(files.filter_map(File::problem).cloned());
    for problem in &mut outcome.problems {
        // A hook that passes shows no output, so a named file that was not analysed must not pass.
        problem.fatal |= named.contains(&problem.path);
    }
    outcome
}

fn check_crate<'a>(
    program: &'a Program,
    krate: &'a Crate,
    seeds: &Seeds<'a>,
    settings: &Settings,
    named: &HashSet<String>,
) -> Outcome {
    let survey = Survey::of(program, krate, seeds);
    let is_judged = survey.is_some() || krate.target.manifest.is_none();
    let must_parse = |file: &&File| {
        named.contains(&file.source.name) || (is_judged && file.source.text.len() <= ALWAYS_PARSED_BYTES)
    };
    program.files(krate).iter().filter(must_parse).for_each(|file| _ = file.root());
    let Some(survey) = survey else { return Outcome::default() };
    let mut findings = checks::source::check(&survey, settings.compat);
    rewrite::attach(&survey, &mut findings);
    Outcome { crates: Vec::from_iter(checks::source::verdict(&survey, &findings)), findings, ..Outcome::default() }
}
