//! Takes the last run back. Edits made since, in the slimmed files and in the parts, are kept.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::lines::{Lines, is_blank, without_line_end};
use super::record::{self, Change, ChangedFile, Record, Run};
use super::{headings, links, writing};
use crate::base::diff::{self, Hunk};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::edit::{Plan, Preview};
use crate::index::View;

/// How to undo.
#[derive(Clone, Debug, Default)]
pub struct UndoRequest {
    /// Change nothing, and report each file's diff.
    pub diff: bool,
}

/// What an undo gave back.
#[derive(Clone, Debug, Default, Serialize)]
pub struct UndoReport {
    /// The files that got their text or their links back.
    pub restored: Vec<String>,
    /// The parts, which are gone again.
    pub removed: Vec<String>,
    /// Parts that had been removed or renamed since, and so gave nothing back.
    pub missing: Vec<String>,
    /// How many runs before this one are still in force.
    pub earlier_runs: usize,
    /// Whether the files were changed.
    pub applied: bool,
    /// If asked for, what happens to each file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Preview>,
}

/// Puts back what the last run moved.
pub fn undo(view: View, request: &UndoRequest) -> Result<UndoReport> {
    let (mut record, record_bytes) = Record::read(view.root())?;
    let run = record.runs.pop().ok_or_else(|| {
        Error::not_found(format!(
            "there is nothing to undo: {} records no run",
            record::FILE
        ))
    })?;
    let mut report = UndoReport {
        earlier_runs: record.runs.len(),
        applied: !request.diff,
        ..UndoReport::default()
    };
    let mut plan = Plan::new(view.root());

    let homes = homes_of(&run);
    let mut parts: HashMap<String, String> = HashMap::default();
    for path in run
        .files
        .iter()
        .flat_map(|file| &file.changes)
        .filter_map(|change| change.part.as_ref())
    {
        match writing::read_exactly(&mut plan, expect_document(path)?)? {
            Some(text) => report.removed.extend(
                parts
                    .insert(path.clone(), text)
                    .is_none()
                    .then(|| path.clone()),
            ),
            None => report.missing.push(path.clone()),
        }
    }
    let recorded: HashSet<&str> = run.files.iter().map(|file| file.path.as_str()).collect();
    let linking_since =
        writing::documents_linking_to(view, &homes.keys().copied().collect()).into_iter();
    let linking_since: Vec<ChangedFile> = linking_since
        .filter(|path| !recorded.contains(path.as_str()) && !homes.contains_key(path.as_str()))
        .map(|path| ChangedFile {
            path,
            ..ChangedFile::default()
        })
        .collect();

    for file in run.files.iter().chain(&linking_since) {
        let Some(present) = writing::read_exactly(&mut plan, expect_document(&file.path)?)? else {
            if file.changes.iter().any(|change| change.part.is_some()) {
                let error = Error::invalid(format!(
                    "{} is gone, so its parts have nowhere to return to",
                    file.path
                ));
                return Err(error.with_hint(
                    "bring the file back under that name, even as an empty one".to_owned(),
                ));
            }
            continue;
        };
        let text = restored(file, &present, &parts, &homes);
        if text != present {
            plan.write_bytes(&file.path, text.into_bytes())?;
            report.restored.push(file.path.clone());
        }
    }
    // The record goes last, so that an undo that is cut short can be finished.
    report
        .removed
        .iter()
        .try_for_each(|path| plan.remove(path))?;
    plan.replace(
        record::FILE,
        record_bytes.as_deref(),
        record.to_text().as_deref().map(str::as_bytes),
    )?;
    run.folders
        .iter()
        .for_each(|folder| plan.remove_folder_if_empty(folder));
    if request.diff {
        report.changes = plan.previews();
    } else {
        plan.commit()?;
    }
    Ok(report)
}

/// The record is anybody's text, and must not lead to other files than a run could have changed.
fn expect_document(path: &str) -> Result<&str> {
    let refusal = || {
        Error::invalid(format!(
            "{} names {path}, which is no Markdown file",
            record::FILE
        ))
    };
    paths::is_markdown(path).then_some(path).ok_or_else(refusal)
}

/// The file that each part of `run` came from.
pub(super) fn homes_of(run: &Run) -> HashMap<&str, &str> {
    let parts = run
        .files
        .iter()
        .rev()
        .flat_map(|file| file.changes.iter().map(move |change| (change, file)));
    parts
        .filter_map(|(change, file)| Some((change.part.as_deref()?, file.path.as_str())))
        .collect()
}

/// What `file` held before the run, with the edits that have made it `present`.
pub(super) fn restored(
    file: &ChangedFile,
    present: &str,
    parts: &HashMap<String, String>,
    homes: &HashMap<&str, &str>,
) -> String {
    // A run or an undo that was cut short has left this file as it was.
    if record::print_of_text(present) == file.was {
        return present.into();
    }
    if file.changes.is_empty() {
        return links::restore(present, &file.path, &file.path, &file.links, homes);
    }
    let now = Lines::of(present);
    let texts: Vec<Option<String>> = file
        .changes
        .iter()
        .map(|change| text_of_part(change, parts, &file.path, homes))
        .collect();
    let names_a_part = |line: &str| {
        file.changes
            .iter()
            .filter_map(|change| change.part.as_ref())
            .any(|part| line.contains(paths::name(part)))
    };
    let mut returning = texts.iter().flatten().peekable();
    if returning.peek().is_some()
        && !names_a_part(present)
        && returning.all(|text| present.contains(text.as_str()))
    {
        return present.into();
    }

    let alignment = Alignment::of(&file.lines, &now.lines);
    let respelled = links::restore(
        &now.exact(0..now.len()),
        &file.path,
        &file.path,
        &file.links,
        homes,
    );
    let mut lines: Vec<&str> = respelled.split_inclusive('\n').collect();
    let mut insertions = vec![String::new(); lines.len() + 1];
    for (change, text) in file.changes.iter().zip(&texts) {
        let added = change.at
            ..change
                .at
                .saturating_add(change.added)
                .min(alignment.same.len());
        added
            .clone()
            .filter_map(|line| alignment.same[line])
            .for_each(|line| lines[line] = "");
        // A map entry that has been reworded since would lead nowhere.
        let map = alignment.place_of(added.start)..alignment.place_of(added.end);
        let leads_to_part = |entry: &str| {
            entry.starts_with("- [")
                && parts
                    .keys()
                    .any(|part| entry.contains(&format!("{})", paths::name(part))))
        };
        map.filter(|line| leads_to_part(&now.lines[*line]))
            .for_each(|line| lines[line] = "");
        let is_converted = file.crlf != (now.line_end == "\r\n");
        let own_text = if is_converted {
            now.in_style(&change.text.replace("\r\n", "\n"))
        } else {
            change.text.clone()
        };
        insertions[alignment.place_of(change.at)]
            .extend([text.as_deref().unwrap_or_default(), &own_text]);
    }
    let mut whole: String = insertions
        .iter()
        .zip(lines.iter().chain([&""]))
        .flat_map(|(text, line)| [text.as_str(), line])
        .collect();
    if (file.lacked_last_line_end && !alignment.has_new_end) || now.lacks_last_line_end {
        whole.truncate(without_line_end(&whole).len());
    }
    now.file_with(&whole)
}

/// A part's text, as it is to stand in the file `home` again.
fn text_of_part(
    change: &Change,
    parts: &HashMap<String, String>,
    home: &str,
    homes: &HashMap<&str, &str>,
) -> Option<String> {
    let path = change.part.as_ref()?;
    let part = Lines::of(parts.get(path)?);
    let mut lines: Vec<&str> = part.lines.iter().map(String::as_str).collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    if lines.first().is_some_and(is_fence) {
        let end = lines
            .iter()
            .skip(1)
            .position(is_fence)
            .map_or(0, |last| last + 2);
        lines.drain(..end);
    }
    let mut next = 0;
    for added in change.head.lines() {
        if lines
            .get(next)
            .is_some_and(|line| without_line_end(line) == added)
        {
            lines.remove(next);
        } else if !is_blank(added) {
            next = (next + 1).min(lines.len());
        }
    }
    let text = links::restore(&lines.concat(), path, home, &change.links, homes);
    Some(headings::lowered(&text, change.raised))
}

/// Where the lines that a run left are now.
struct Alignment {
    /// For each of them, the present line, if it is unchanged.
    same: Vec<Option<usize>>,
    /// For the place above each of them and for the end, the present place.
    places: Vec<usize>,
    /// Whether lines have been added at the end, or the last ones changed.
    has_new_end: bool,
}

impl Alignment {
    fn of(prints: &str, present: &[String]) -> Self {
        let then: Vec<&str> = prints.split_whitespace().collect();
        let now: Vec<String> = present
            .iter()
            .map(|line| record::print_of_line(line))
            .collect();
        let mut alignment = Self {
            same: vec![None; then.len()],
            places: vec![0; then.len() + 1],
            has_new_end: false,
        };
        let now: Vec<&str> = now.iter().map(String::as_str).collect();
        let end = Hunk {
            old: then.len()..then.len(),
            new: now.len()..now.len(),
        };
        let mut equal_from = 0;
        for Hunk { old, new } in diff::hunks(&then, &now).into_iter().chain([end]) {
            for line in equal_from..old.start {
                let present_line = new.start - (old.start - line);
                alignment.places[line] = present_line;
                alignment.same[line] = Some(present_line);
            }
            for (offset, line) in old.clone().enumerate() {
                alignment.places[line] = new.start + offset.min(new.len());
            }
            alignment.has_new_end |= old.end == then.len() && !new.is_empty();
            equal_from = old.end;
        }
        alignment.places[then.len()] = now.len();
        alignment
    }

    fn place_of(&self, place: usize) -> usize {
        self.places[place.min(self.places.len() - 1)]
    }
}
