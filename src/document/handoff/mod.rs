//! The notes and state files that agents leave for each other: what each must hold, and whether
//! what it says of the project is still true.

mod cited;
pub(crate) mod data;
mod labels;
mod notes;
pub(crate) mod record;
pub(crate) mod shape;
pub(crate) mod task;

use std::str::FromStr;

use self::cited::Source;
pub use self::notes::Outcome;
pub(crate) use self::notes::outcome;
use self::record::Record;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::{paths, text};
use crate::document::Frontmatter;

/// A convention for handing work over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A `## Handoff` block.
    Handoff,
    /// A sub-agent's RESULT and EVIDENCE.
    Report,
    /// A last line that says `VERDICT: PASS` or `FAIL`.
    Verdict,
    /// An assignment, with `slice_objective` and `relevant_files`.
    Slice,
    /// `RESUME.json`
    Resume,
    /// `.ai-session/state.json`
    State,
    /// `PULSE.log`
    Pulse,
    /// `.agents/drops/<id>.drop.yaml`
    Drop,
}

impl Form {
    const NAMES: [(&str, Self); 8] = [
        ("handoff", Self::Handoff),
        ("report", Self::Report),
        ("verdict", Self::Verdict),
        ("slice", Self::Slice),
        ("resume", Self::Resume),
        ("state", Self::State),
        ("pulse", Self::Pulse),
        ("drop", Self::Drop),
    ];

    /// The form that a file's name promises. In lower case, `handoff.md` may be any page, and
    /// `resume.json` a person's.
    pub(crate) fn of_name(path: &str) -> Option<Self> {
        let is_upper_case = !paths::stem(path).contains(char::is_lowercase);
        let path = path.to_lowercase();
        match paths::name(&path) {
            "_handoff.md" => Some(Self::Handoff),
            "handoff.md" if is_upper_case => Some(Self::Handoff),
            "resume.json" if is_upper_case => Some(Self::Resume),
            "state.json" if paths::name(paths::parent(&path)) == ".ai-session" => Some(Self::State),
            "pulse.log" => Some(Self::Pulse),
            name if name.ends_with(".drop.yaml") || name.ends_with(".drop.yml") => Some(Self::Drop),
            _ => None,
        }
    }
}

impl FromStr for Form {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let known = Self::NAMES
            .iter()
            .find(|(name, _)| *name == text::key(typed));
        known.map(|(_, form)| *form).ok_or_else(|| {
            Error::invalid(format!(
                "use one of {}",
                Self::NAMES.map(|(name, _)| name).join(", ")
            ))
        })
    }
}

/// What is wrong with the handoff in the file `path`, which holds `text`. Unless a `form` is
/// demanded, its name and content say which forms apply, and a file with none has no breaches.
pub(crate) fn inspect(
    root: &Root,
    path: &str,
    text: String,
    form: Option<Form>,
) -> Vec<Diagnostic> {
    let source = Source::new(root, path);
    let expected = form.or(Form::of_name(path));
    let is_json = paths::has_extension(path, &["json"]);
    if expected == Some(Form::Pulse) {
        return notes::check_pulse(&source, &labels::prose_lines(&text));
    }
    let is_data = match expected {
        Some(Form::Resume | Form::State | Form::Drop) => true,
        Some(Form::Slice) | None => paths::has_extension(path, &["json", "yaml", "yml"]),
        Some(_) => false,
    };
    if !is_data {
        return inspect_text(&source, &text, form);
    }
    let parsed = if is_json {
        Record::of_json(path, text)
    } else {
        Record::of_yaml(path, &text)
    };
    let record = match parsed {
        Ok(record) => data::with_usual_keys(record),
        Err(breach) if expected.is_some() => return vec![breach],
        // Nothing says that this file is meant as a handoff.
        Err(_) => return Vec::new(),
    };
    match expected.or(data::form_of(&record)) {
        Some(Form::Resume) => data::check_resume(&source, &record),
        Some(Form::State) => data::check_state(&source, &record),
        Some(Form::Drop) => data::check_drop(&record),
        Some(Form::Slice) => data::check_slice(&source, &record),
        _ => Vec::new(),
    }
}

/// One note may hold several forms, such as a report that ends in a verdict.
fn inspect_text(source: &Source, text: &str, form: Option<Form>) -> Vec<Diagnostic> {
    let lines = labels::prose_lines(text);
    let is_named = Form::of_name(source.path) == Some(Form::Handoff);
    let blocks = notes::blocks(&lines, is_named || form == Some(Form::Handoff));
    let is_report = form == Some(Form::Report) || notes::is_report(&lines);
    let in_frontmatter = data::with_usual_keys(Record::of_fields(
        source.path,
        Frontmatter::of_markdown(text).fields,
    ));
    let slice = if data::is_slice(&in_frontmatter) {
        in_frontmatter
    } else {
        data::slice_in_text(source.path, &lines)
    };
    let is_slice = form == Some(Form::Slice) || data::is_slice(&slice);

    let mut breaches = Vec::new();
    if form == Some(Form::Handoff) || !blocks.is_empty() || (is_named && !is_report && !is_slice) {
        breaches.extend(notes::check_blocks(source, &blocks));
    }
    if is_report {
        breaches.extend(notes::check_report(source, &lines));
    }
    if form == Some(Form::Verdict) || notes::verdict_line(&lines).is_some() {
        breaches.extend(notes::check_verdict(source, &lines));
    }
    if is_slice {
        breaches.extend(data::check_slice(source, &slice));
    }
    breaches
}
