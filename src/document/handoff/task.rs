//! What a file of task state says: the goal, the next step, and the files that the work is about.

use jiff::Timestamp;

use super::cited::{self, Cited, Source};
use super::labels::{self, Line};
use super::record::Record;
use super::{Form, data};
use crate::base::root::Root;

/// How the heading of a progress list starts.
pub const PROGRESS_HEADING: &str = "agent workflow";

/// A task, as an agent last wrote it down.
pub struct Task {
    pub goal: Option<String>,
    pub next: Option<String>,
    pub written: Option<Timestamp>,
    /// The files that it names which have been edited since.
    pub edited: Vec<String>,
    /// Those that no longer exist.
    pub gone: Vec<String>,
}

#[derive(Default)]
struct Claims {
    goal: Option<String>,
    next: Option<String>,
    files: Vec<Cited>,
}

impl Task {
    /// The task in `state.json`, `RESUME.json` or an unfinished progress list. A state file that
    /// cannot be parsed still gives one, since it is worth pointing to.
    pub fn read(root: &Root, path: &str, text: String) -> Option<Self> {
        let Claims { goal, next, files } = match Form::of_name(path) {
            Some(Form::State) => Record::of_json(path, text)
                .map(data::with_usual_keys)
                .map(of_state)
                .unwrap_or_default(),
            Some(Form::Resume) => Record::of_json(path, text)
                .map(data::with_usual_keys)
                .map(of_resume)
                .unwrap_or_default(),
            _ => of_progress_list(&labels::prose_lines(&text))?,
        };
        let source = Source::new(root, path);
        let gone = files
            .iter()
            .filter(|file| file.must_exist && source.locate(&file.path).is_none());
        let mut gone: Vec<String> = gone.map(|file| file.path.clone()).collect();
        gone.sort();
        gone.dedup();
        Some(Self {
            goal,
            next,
            written: source.written(),
            edited: source.edited(&files, None),
            gone,
        })
    }
}

fn of_state(record: Record) -> Claims {
    let evidence = record
        .strings("/verified")
        .into_iter()
        .flat_map(|(_, text)| cited::in_prose(&(0, text)));
    let files = data::listed_paths(&record, "/changed")
        .into_iter()
        .chain(evidence)
        .collect();
    Claims {
        goal: first_text(&record, "/goal"),
        next: first_text(&record, "/open"),
        files,
    }
}

fn of_resume(record: Record) -> Claims {
    let todos = record.strings("/todo_snapshot");
    let first = |state| {
        todos
            .iter()
            .find_map(|(_, todo)| data::todo_text(todo, state))
            .map(String::from)
    };
    let next = first_text(&record, "/resume_hint")
        .or(first(data::IN_PROGRESS))
        .or(first(data::PENDING));
    let files = data::listed_paths(&record, "/uncommitted_changes");
    Claims {
        goal: first_text(&record, "/current_objective"),
        next,
        files,
    }
}

/// The first list that has an open item.
fn of_progress_list(lines: &[Line]) -> Option<Claims> {
    let list_at = |start: usize| {
        let (level, title) = labels::heading(lines[start].1)?;
        let (label, name) = title.split_once(':')?;
        label
            .trim()
            .eq_ignore_ascii_case(PROGRESS_HEADING)
            .then_some(())?;
        let is_inside =
            |(_, line): &&Line| labels::heading(line).is_none_or(|(other, _)| other > level);
        let items = lines[start + 1..]
            .iter()
            .take_while(is_inside)
            .filter_map(|(_, line)| labels::item(line));
        let (open, done): (Vec<&str>, Vec<&str>) = items.partition(|item| item.starts_with("[ ]"));
        let next = open.first()?.trim_start_matches("[ ]").trim();
        // What is still to do may name files that are yet to be made.
        let planned = open.iter().flat_map(|item| cited::in_prose(&(0, item)));
        let planned = planned.map(|file| Cited {
            must_exist: false,
            ..file
        });
        let files = done
            .iter()
            .flat_map(|item| cited::in_prose(&(0, item)))
            .chain(planned)
            .collect();
        Some(Claims {
            goal: Some(name.trim().into()),
            next: Some(next.into()),
            files,
        })
    };
    (0..lines.len()).find_map(list_at)
}

fn first_text(record: &Record, pointer: &str) -> Option<String> {
    record
        .strings(pointer)
        .into_iter()
        .find(|(_, text)| !text.trim().is_empty())
        .map(|(_, text)| text.into())
}
