//! Recognises each line or JSON value of a file by its content, and hands it to the reader for its shape.

mod direction;
mod document;
mod har;
mod log;
mod own;
mod record;
mod response;
mod scanner;
mod sink;
mod sse;

use std::io::{self, Read};
use std::path::Path;

use scanner::Scanner;
use sink::{Envelope, Format, Sink};

use super::event::{Channel, Event};
use super::place::{Mark, Spot};
use crate::diagnostic::{Position, Problem};

/// Code and prose quote messages, but are not traffic.
const NEVER_TRAFFIC: [&str; 28] = [
    "adoc", "c", "cpp", "cs", "go", "h", "htm", "html", "http", "ipynb", "java", "js", "jsx", "kt", "md", "mdx", "mjs",
    "php", "py", "rb", "rst", "sh", "swift", "toml", "ts", "tsx", "yaml", "yml",
];

/// In these folders, a `.json` file of one message is an example or a test's input.
const SAMPLE_FOLDERS: [&str; 8] = ["doc", "docs", "example", "examples", "fixtures", "test", "testdata", "tests"];

const MAX_TEXT_AHEAD: usize = 1000;

/// What reading a file showed, apart from its events.
#[derive(Debug, Default)]
pub struct File {
    pub format: Format,
    pub verbatim: bool,
    /// It shows messages to a reader or a test, and is no record of traffic.
    pub only_quotes: bool,
    is_har: bool,
    first_text: Option<Position>,
    has_json: bool,
    breaks: Vec<(Position, String)>,
    unlisted_breaks: usize,
    refusal: Option<(Position, String)>,
}

pub fn file(name: &str, input: &mut dyn Read, emit: &mut dyn FnMut(&Channel, Event)) -> File {
    let extension = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    if NEVER_TRAFFIC.contains(&&*extension) {
        return File::default();
    }
    let mut reader = Reader {
        scanner: Scanner::new(input),
        sink: Sink::new(emit),
        responses: response::Responses::default(),
        is_named_lines: matches!(&*extension, "jsonl" | "ndjson"),
        is_framed: false,
        file: File { is_har: extension == "har", ..File::default() },
    };
    if let Err(error) = reader.read() {
        reader.sink.refusal = Some((reader.scanner.mark().position, format!("cannot be read: {error}")));
    }
    let Reader { sink, is_named_lines, file, .. } = reader;
    let commonest = sink.counts.into_iter().max_by_key(|&(format, count)| (format == Format::Own, count));
    let (format, records) = commonest.unwrap_or_default();
    let is_mostly_text = sink.text_lines > records && !is_named_lines;
    let is_unmarked = matches!(format, Format::Lines | Format::Json | Format::Text);
    let is_sample = records == 1 && extension == "json" && name.split('/').any(|part| SAMPLE_FOLDERS.contains(&part));
    File {
        format,
        verbatim: format == Format::Lines && !is_mostly_text,
        only_quotes: is_unmarked && ((is_mostly_text && extension == "txt") || is_sample),
        breaks: sink.breaks,
        unlisted_breaks: sink.unlisted_breaks,
        refusal: sink.refusal,
        ..file
    }
}

impl File {
    /// Broken JSON is worth a word only in a file that is traffic, or that is named like a HAR.
    pub fn problems(&self, name: &str, is_traffic: bool) -> Vec<Problem> {
        let problem =
            |position, message, fatal| Problem { position: Some(position), fatal, ..Problem::new(name, message) };
        let mut problems = Vec::new();
        let should_be_har = self.is_har && (self.format == Format::Har || !is_traffic);
        if let Some((position, cause)) = self.breaks.first().filter(|_| should_be_har) {
            problems.push(problem(*position, format!("is not valid JSON: {cause}"), true));
        } else if should_be_har
            && !is_traffic
            && self.refusal.is_none()
            && (!self.has_json || self.first_text.is_some())
        {
            let cause = if self.first_text.is_some() { "expected `{`" } else { "it is empty" };
            let position = self.first_text.unwrap_or(Mark::START.position);
            problems.push(problem(position, format!("is not valid JSON: {cause}"), true));
        } else if is_traffic {
            for (position, cause) in &self.breaks {
                problems.push(problem(*position, format!("has a record that is not valid JSON: {cause}"), false));
            }
            if self.unlisted_breaks > 0 {
                problems.push(Problem::new(name, format!("has more broken records: {}", self.unlisted_breaks)));
            }
        }
        problems.extend(self.refusal.clone().map(|(position, message)| problem(position, message, true)));
        problems
    }
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    sink: Sink<'a>,
    responses: response::Responses,
    /// The file's name promises one record a line.
    is_named_lines: bool,
    is_framed: bool,
    file: File,
}

impl Reader<'_> {
    fn read(&mut self) -> io::Result<()> {
        if self.scanner.peek()?.bytes().take(64).any(|byte| byte == 0) {
            let is_expected = self.is_named_lines || self.file.is_har;
            let cause = "it is not text in UTF-8, or in UTF-16 with a byte order mark";
            return if is_expected { Err(io::Error::other(cause)) } else { Ok(()) };
        }
        while self.sink.refusal.is_none() && self.scanner.load_line()? {
            let line = self.scanner.line();
            // Joined files leave byte order marks inside, and JSON text sequences open with a record separator.
            let content = line.trim_start_matches([' ', '\t', '\r', ',', '\u{feff}', '\u{1a}', '\u{1e}']);
            if content.is_empty() {
                self.responses.blank_line(&mut self.sink);
                self.scanner.skip_line();
            } else if log::opens_json(content) {
                self.scanner.advance(line.len() - content.len());
                self.value()?;
            } else {
                self.text()?;
            }
        }
        self.responses.finish(&mut self.sink);
        Ok(())
    }

    fn value(&mut self) -> io::Result<()> {
        let first_line = self.scanner.mark().position.line;
        let fragment = self.scanner.take_value()?;
        let is_one_line = self.scanner.mark().position.line == first_line;
        let is_first = !std::mem::replace(&mut self.file.has_json, true);
        let is_alone = is_first && self.scanner.peek()?.trim_ascii().is_empty();
        let format = match (self.is_framed, is_one_line) {
            (true, _) => Format::Framed,
            (false, true) => Format::Lines,
            (false, false) => Format::Json,
        };
        let envelope = self.responses.body(&mut self.sink).unwrap_or_else(|| Envelope::of(format));
        let may_be_batch = match envelope.format {
            Format::Lines => !is_alone || self.is_named_lines,
            Format::Json => !is_alone,
            _ => true,
        };
        let found = document::read(&fragment, &envelope, may_be_batch, &mut self.sink);
        self.sink.note_break(&fragment);
        if fragment.tape.error.is_some() && !found {
            self.sink.emit(&envelope.channel, Event::Gap);
        } else if !found {
            self.unexplained(&Spot::all_of(&fragment));
        }
        Ok(())
    }

    fn text(&mut self) -> io::Result<()> {
        let line = self.scanner.line();
        let starts_with = |name: &str| line.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        if self.responses.takes(line) {
            self.responses.line(&self.scanner.take_line(), &mut self.sink);
        } else if starts_with("Content-Length:") || (self.is_framed && starts_with("Content-Type:")) {
            self.is_framed = true;
            self.scanner.skip_line();
        } else if ["#", "//", "$ "].into_iter().any(starts_with) {
            // A person's heading, or the command that they ran.
            self.scanner.skip_line();
        } else if starts_with("```") {
            // Pasted from a report, fence and all.
            self.sink.text_lines += 1;
            self.scanner.skip_line();
        } else if !log::read(&mut self.scanner, &mut self.sink)? {
            self.file.first_text.get_or_insert(self.scanner.mark().position);
            let line = self.scanner.take_line();
            self.unexplained(&Spot::all_of(&line));
        }
        Ok(())
    }

    fn unexplained(&mut self, spot: &Spot) {
        self.sink.text_lines += 1;
        // A file of little but text is a log, whose lines are not worth following.
        if self.is_named_lines || self.sink.text_lines <= self.sink.counts.values().sum::<usize>() + MAX_TEXT_AHEAD {
            self.sink.stray(&Channel::default(), spot, false);
        }
    }
}
