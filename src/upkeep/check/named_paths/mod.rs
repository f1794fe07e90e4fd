//! Paths that instructions, rules and skills name, and that are gone.
//!
//! Such text also names examples, outputs and other projects' files. So a missing path counts only
//! with evidence that it was meant as one of this project: git saw it deleted, or its folder exists.

mod mentions;

use std::collections::BTreeSet;

use foldhash::HashSet;
use rayon::prelude::*;

use self::mentions::{Mention, Setting, mentions};
use super::Detected;
use super::repair::Repair;
use super::rules::DATA;
use super::survey::Survey;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::root::Root;
use crate::base::{git, paths, text};
use crate::document::FileRole;

/// How many paths one call of git is asked about, to stay within any system's limit on arguments.
const PATHS_PER_CALL: usize = 200;

/// A file that tells agents what to do.
struct Instructions<'a> {
    path: &'a str,
    text: String,
    mentions: Vec<Mention>,
}

/// A mention of something that is nowhere in the project.
struct Missing<'a> {
    file: &'a Instructions<'a>,
    mention: &'a Mention,
    /// The project paths that it may mean, nearest to its file first.
    readings: Vec<String>,
}

pub fn dead_paths(survey: &Survey) -> Vec<Detected> {
    let root = survey.view.root();
    let read = |path| {
        // The index reports a file that cannot be read.
        let text = root.read(path).ok()?;
        Some(Instructions {
            path,
            mentions: mentions(&text),
            text,
        })
    };
    let files: Vec<Instructions> = instruction_files(survey)
        .into_par_iter()
        .filter_map(read)
        .collect();
    let mentions = files
        .iter()
        .flat_map(|file| file.mentions.iter().map(move |mention| (file, mention)));
    let missing: Vec<Missing> = mentions
        .filter_map(|(file, mention)| Missing::new(survey, file, mention))
        .collect();
    let deleted = deleted_among(
        root,
        missing
            .iter()
            .flat_map(|missing| &missing.readings)
            .collect(),
    );
    missing
        .iter()
        .filter_map(|missing| missing.judge(survey, &deleted))
        .collect()
}

fn instruction_files<'s>(survey: &'s Survey) -> BTreeSet<&'s str> {
    let by_place = paths::globs(&DATA.instructions).expect("check.toml has valid globs");
    let indexed = survey.maintained().filter(|entry| match entry.role() {
        FileRole::Skill => true,
        FileRole::Document => !entry.has_id() && by_place.is_match(entry.path()),
        _ => false,
    });
    let is_shown =
        |path: &&str| FileRole::of(path) != FileRole::Page && survey.view.entry(path).is_some();
    let loaded = survey.loaded.iter().map(String::as_str).filter(is_shown);
    let unindexed = survey
        .unindexed
        .iter()
        .map(|document| document.path.as_str());
    let all = indexed
        .map(|entry| entry.path())
        .chain(loaded)
        .chain(unindexed);
    all.filter(|path| survey.scope.covers(path)).collect()
}

impl<'a> Missing<'a> {
    /// `None` if there is something that the mention may mean.
    fn new(survey: &Survey, file: &'a Instructions, mention: &'a Mention) -> Option<Self> {
        let written = &file.text[mention.range.clone()];
        let folders = paths::ancestors(paths::parent(file.path));
        let readings: Vec<String> = folders
            .filter_map(|folder| paths::follow(folder, written))
            .collect();
        if readings.is_empty()
            || readings
                .iter()
                .any(|path| survey.view.root().path().join(path).exists())
        {
            return None;
        }
        // It may start in whichever package the text is about, or leave out an extension.
        let tail = paths::follow("", written.trim_start_matches("../"))?;
        let files = survey.files();
        let is_abridged = files.ending_with(&tail).next().is_some() || files.has_module(&tail);
        (!is_abridged && !readings.iter().any(|path| survey.may_exist(path))).then_some(Self {
            file,
            mention,
            readings,
        })
    }

    fn judge(&self, survey: &Survey, deleted: &HashSet<String>) -> Option<Detected> {
        let Self { file, mention, .. } = self;
        let written = &file.text[mention.range.clone()];
        let sentence = mention.sentence(&file.text).to_lowercase();
        if says_any(&sentence, &DATA.mentions.absence) {
            return None;
        }
        let was_deleted = self.readings.iter().find(|path| deleted.contains(*path));
        let is_example = says_any(&sentence, &DATA.mentions.example)
            || says_any(&written.to_lowercase(), &DATA.mentions.stand_ins);
        let (missing, cause) = match was_deleted {
            Some(path) => (path, "was deleted or moved"),
            None if is_example || mention.setting == Setting::CodeBlock => return None,
            None => (
                self.readings
                    .iter()
                    .find(|path| self.is_anchored(survey, path))?,
                "does not exist",
            ),
        };
        let line = text::line_at(&file.text, mention.range.start);
        let message = format!("names `{written}`, which {cause}");
        let mut detected =
            Detected::from(Diagnostic::new(file.path, line, Rule::DeadPath, message));
        if let Some(guess) = survey.guess(file.path, missing) {
            let respelt = respell(written, missing, guess.path);
            if guess.is_certain && was_deleted.is_some() {
                detected.repairs.push(Repair::new(
                    &file.text,
                    line,
                    mention.range.clone(),
                    &respelt,
                ));
            }
            detected.suggestion = Some(respelt);
        }
        Some(detected)
    }

    /// Whether enough of the written path exists for `reading` to be what it means.
    fn is_anchored(&self, survey: &Survey, reading: &str) -> bool {
        let written = self.file.text[self.mention.range.clone()].trim_start_matches("./");
        let parts = written.trim_end_matches('/').split('/').count();
        let missing_parts = paths::ancestors(reading)
            .take_while(|path| !survey.files().contains(path))
            .count();
        let existing_parts = parts.saturating_sub(missing_parts);
        let names_a_file = written.ends_with('/') || paths::name(written).contains('.');
        // A skill may come from elsewhere, and speak of folders that any project has.
        let is_outside_skill = FileRole::of(self.file.path) == FileRole::Skill
            && !paths::is_within(reading, paths::parent(self.file.path));
        let needed_parts = if is_outside_skill || !names_a_file {
            2
        } else {
            1
        };
        existing_parts >= needed_parts && (names_a_file || self.mention.setting == Setting::Code)
    }
}

/// `target` as seen from the folder that the `written` path to `missing` starts at.
fn respell(written: &str, missing: &str, target: &str) -> String {
    let base = missing
        .strip_suffix(written.trim_start_matches("./").trim_end_matches('/'))
        .unwrap_or_default();
    let slash = if written.ends_with('/') { "/" } else { "" };
    let dot = if written.starts_with("./") { "./" } else { "" };
    format!(
        "{dot}{}{slash}",
        target.strip_prefix(base).unwrap_or(target)
    )
}

/// Whether some word of `text` starts with one of `words`.
fn says_any(text: &str, words: &[String]) -> bool {
    let starts_a_word = |at: usize| !text[..at].ends_with(char::is_alphanumeric);
    words
        .iter()
        .any(|word| text.match_indices(word).any(|(at, _)| starts_a_word(at)))
}

/// Those of `paths` that git has had, as a file or as a folder, in this branch.
fn deleted_among(root: &Root, paths: BTreeSet<&String>) -> HashSet<String> {
    let paths: Vec<&str> = paths.into_iter().map(String::as_str).collect();
    let once_added = |paths: &[&str]| {
        let log = [
            "--literal-pathspecs",
            "log",
            "--format=",
            "--name-only",
            "--relative",
            "--no-renames",
            "--root",
            "-z",
            "HEAD",
            "--",
        ];
        let files = git::listed(root, &[&log, paths].concat());
        files
            .inspect_err(|cause| log::debug!("no history of the missing paths: {cause}"))
            .unwrap_or_default()
    };
    let files: Vec<String> = paths
        .par_chunks(PATHS_PER_CALL)
        .flat_map_iter(once_added)
        .collect();
    files
        .iter()
        .flat_map(|file| paths::ancestors(file.trim_start_matches('\n')))
        .map(String::from)
        .collect()
}
