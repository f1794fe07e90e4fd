//! The handoffs that are written as data: task state, drops and slices.

use jiff::Timestamp;
use serde_json::Value as Json;

use super::cited::{self, Cited, Source};
use super::labels::{self, Line, Part};
use super::record::{Record, member};
use super::{Form, shape};
use crate::base::date::parse_date;
use crate::base::diagnostic::Diagnostic;
use crate::base::paths;
use crate::document::value::same_key;
use crate::document::{Node, Value};

pub const IN_PROGRESS: &str = "in-progress:";
pub const PENDING: &str = "pending:";
const TODO_STATES: [&str; 3] = ["done:", IN_PROGRESS, PENDING];
/// A drop's text ends up in shell commands.
const SHELL_SYNTAX: [&str; 3] = ["$(", "`", "&&"];
const TRANSCRIPT_KEYS: [&str; 5] = [
    "transcript",
    "chat",
    "chat_history",
    "conversation",
    "messages",
];
const TIME_KEYS: [&str; 5] = ["at", "time", "timestamp", "verified_at", "when"];
pub const PATH_KEYS: [&str; 4] = ["path", "paths", "file", "files"];

/// `record` with the keys that have a meaning spelled as the checks know them. Others may be paths,
/// whose letter case matters.
pub fn with_usual_keys(mut record: Record) -> Record {
    respell(
        &mut record.value,
        &shape::open_field_names()
            .chain(TRANSCRIPT_KEYS)
            .collect::<Vec<_>>(),
    );
    let entry_keys = [&PATH_KEYS[..], &TIME_KEYS].concat();
    for field in record
        .value
        .as_object_mut()
        .into_iter()
        .flat_map(|fields| fields.values_mut())
    {
        match field {
            Json::Array(items) => items
                .iter_mut()
                .for_each(|entry| respell(entry, &entry_keys)),
            Json::Object(members) => members
                .values_mut()
                .for_each(|entry| respell(entry, &entry_keys)),
            _ => {}
        }
    }
    record
}

fn respell(value: &mut Json, known: &[&str]) {
    let Some(members) = value.as_object_mut() else {
        return;
    };
    for (key, inner) in std::mem::take(members) {
        let usual = known
            .iter()
            .find(|name| same_key(name, &key) && !members.contains_key(**name));
        members.insert(usual.map_or(key, |name| (*name).into()), inner);
    }
}

/// `.ai-session/state.json`
pub fn check_state(source: &Source, record: &Record) -> Vec<Diagnostic> {
    let mut breaches = shape::check(record, &["state"]);
    breaches.extend(copied_content(record));
    let changed = listed_paths(record, "/changed");
    breaches.extend(source.missing(&changed));
    for pointer in entries(record, "/verified") {
        let line = record.line(&pointer);
        let key = last_key(&pointer);
        let texts = record
            .strings(&pointer)
            .into_iter()
            .map(|(_, text)| text)
            .chain([key.as_str()]);
        let own: Vec<Cited> = texts
            .flat_map(|text| cited::in_prose(&(line, text)))
            .collect();
        breaches.extend(source.missing(&own));
        // Evidence that names no file, such as a run of all tests, is about every change.
        let names_a_file = own.iter().any(|file| source.locate(&file.path).is_some());
        let about = if names_a_file { &own } else { &changed };
        breaches.extend(source.stale(line, about, time_of(record, &pointer)));
    }
    breaches
}

/// `RESUME.json`
pub fn check_resume(source: &Source, record: &Record) -> Vec<Diagnostic> {
    let mut breaches = shape::check(record, &["resume"]);
    for (pointer, todo) in record.strings("/todo_snapshot") {
        if !TODO_STATES
            .iter()
            .any(|state| todo_text(todo, state).is_some())
        {
            breaches.push(record.malformed(
                &pointer,
                format!("must start with `{}`", TODO_STATES.join("` or `")),
            ));
        }
    }
    breaches.extend(source.missing(&listed_paths(record, "/uncommitted_changes")));
    breaches
}

/// What follows `state` in a todo that starts with it.
pub fn todo_text<'a>(todo: &'a str, state: &str) -> Option<&'a str> {
    let (written, text) = todo.split_once(':')?;
    same_key(written, state.trim_end_matches(':')).then(|| text.trim())
}

/// `.agents/drops/<id>.drop.yaml`
pub fn check_drop(record: &Record) -> Vec<Diagnostic> {
    let mut breaches = shape::check(record, &["drop"]);
    for (pointer, text) in ["/title", "/body"]
        .into_iter()
        .flat_map(|field| record.strings(field))
    {
        if let Some(syntax) = SHELL_SYNTAX
            .into_iter()
            .find(|syntax| text.contains(syntax))
        {
            breaches.push(record.malformed(
                &pointer,
                format!("must not hold {syntax}, which a shell would run"),
            ));
        }
    }
    breaches
}

/// The form that a file's keys show it is meant to have.
pub fn form_of(record: &Record) -> Option<Form> {
    let has = |key| record.value.get(key).is_some();
    if has("resume_hint") || has("todo_snapshot") {
        Some(Form::Resume)
    } else if has("goal") && has("verified") {
        Some(Form::State)
    } else {
        is_slice(record).then_some(Form::Slice)
    }
}

/// Whether data has enough of a slice's fields to be meant as one.
pub fn is_slice(record: &Record) -> bool {
    let has = |key| record.value.get(key).is_some();
    has("slice_objective") || (has("relevant_files") && has("reference_skills"))
}

/// The fields of a slice that is written as labelled text.
pub fn slice_in_text(path: &str, lines: &[Line]) -> Record {
    let scalar = |line, text: &str| Node {
        line,
        value: Value::Quoted(text.trim_matches([' ', '"']).into()),
    };
    let field = |part: Part| {
        let is_list = ["relevant_files", "reference_skills"].contains(&part.name);
        let entries = part.lines.iter().flat_map(|&(line, text)| {
            let text = labels::item(text).unwrap_or(text).trim_matches(['[', ']']);
            text.split(',')
                .filter(|entry| !entry.is_empty())
                .map(move |entry| scalar(line, entry))
        });
        let value = if is_list {
            Value::List(entries.collect())
        } else {
            Value::Quoted(part.lines.iter().map(|(_, text)| *text).collect())
        };
        (
            part.name.to_owned(),
            Node {
                line: part.line,
                value,
            },
        )
    };
    let fields = labels::parts(lines, &shape::field_names("slice"))
        .into_iter()
        .map(field)
        .collect();
    Record::of_fields(
        path,
        Node {
            line: 1,
            value: Value::Map(fields),
        },
    )
}

pub fn check_slice(source: &Source, record: &Record) -> Vec<Diagnostic> {
    let mut breaches = shape::check(record, &["slice"]);
    breaches.extend(copied_content(record));
    for (pointer, text) in ["/relevant_files", "/reference_skills"]
        .into_iter()
        .flat_map(|field| record.strings(field))
    {
        if text.trim().contains('\n') {
            breaches.push(record.malformed(&pointer, "must be a path or a name, not its content"));
        } else if paths::name(text.trim_matches('`')) == "AGENTS.md" {
            breaches.push(record.malformed(
                &pointer,
                "cites all of AGENTS.md; name a section, as AGENTS.md#testing",
            ));
        }
    }
    breaches.extend(source.missing(&listed_paths(record, "/relevant_files")));
    breaches
}

/// The paths of a list whose entries are strings or objects, or of an object keyed by path.
pub fn listed_paths(record: &Record, field: &str) -> Vec<Cited> {
    let mut cited = Vec::new();
    for pointer in entries(record, field) {
        let texts: Vec<String> = match record.value.pointer(&pointer) {
            _ if record.value.pointer(field).is_some_and(Json::is_object) => {
                vec![last_key(&pointer)]
            }
            Some(Json::String(text)) => vec![text.clone()],
            _ => PATH_KEYS
                .iter()
                .flat_map(|key| record.strings(&member(&pointer, key)))
                .map(|(_, text)| text.into())
                .collect(),
        };
        for text in texts.iter().filter(|text| !text.trim().contains('\n')) {
            cited.extend(cited::in_list(&(record.line(&pointer), text)));
        }
    }
    cited
}

/// The pointers of a list's items or an object's members, or else of the value itself.
fn entries(record: &Record, field: &str) -> Vec<String> {
    match record.value.pointer(field) {
        Some(Json::Array(items)) => (0..items.len())
            .map(|index| format!("{field}/{index}"))
            .collect(),
        Some(Json::Object(members)) => members.keys().map(|key| member(field, key)).collect(),
        Some(Json::String(text)) if !text.is_empty() => vec![field.into()],
        _ => Vec::new(),
    }
}

fn last_key(pointer: &str) -> String {
    paths::name(pointer).replace("~1", "/").replace("~0", "~")
}

/// When a piece of evidence says it was taken. A bare day is too coarse to set against an edit.
fn time_of(record: &Record, pointer: &str) -> Option<Timestamp> {
    let entry = record.value.pointer(pointer)?;
    let written = TIME_KEYS.iter().find_map(|key| entry.get(key)?.as_str())?;
    let time = parse_date(written).ok().filter(|_| written.contains(':'))?;
    // It is written to the second, and a file's time is finer.
    time.checked_add(jiff::SignedDuration::from_secs(1)).ok()
}

fn copied_content(record: &Record) -> Vec<Diagnostic> {
    let cause = "holds a transcript or copied source; keep conclusions and references";
    let keys = TRANSCRIPT_KEYS
        .iter()
        .map(|key| member("", key))
        .filter(|pointer| record.value.pointer(pointer).is_some());
    let fenced = record
        .strings("")
        .into_iter()
        .filter(|(_, text)| text.contains("```") && text.contains('\n'));
    keys.chain(fenced.map(|(pointer, _)| pointer))
        .map(|pointer| record.malformed(&pointer, cause))
        .collect()
}
