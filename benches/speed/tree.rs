//! A scratch copy of a project, and the ways in which the benchmark disturbs it.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, fs};

use ctxdex::Project;
use ctxdex::document::FileRole;
use ctxdex::find::names;

use crate::support::Sandbox;
use crate::timing;

/// The word that ripgrep and the CLI look for.
const USUAL_WORD: &str = "migration";
const SAMPLES: usize = 200;

pub struct Tree {
    name: String,
    pub sandbox: Sandbox,
    /// What ripgrep searches.
    pub folder: &'static str,
    pub documents: Vec<String>,
    pub word: String,
    /// Documents from all over the tree: a name to get, and two words of the title to search for.
    pub samples: Vec<(String, String)>,
    edits: AtomicUsize,
}

impl Tree {
    pub fn copy_of(project: &Path) -> Self {
        let sandbox = Sandbox::with(&[]);
        crate::support::files_in(project)
            .iter()
            .for_each(|(path, bytes)| sandbox.write(path, bytes));
        Self::new(
            &project.file_name().unwrap_or_default().to_string_lossy(),
            sandbox,
        )
    }

    pub fn new(name: &str, sandbox: Sandbox) -> Self {
        let snapshot = Project::open(sandbox.root())
            .and_then(|project| project.snapshot())
            .expect("the project opens");
        let mut entries: Vec<_> = snapshot
            .view()
            .entries()
            .filter(|entry| entry.role() != FileRole::Page && !entry.is_archived())
            .collect();
        entries.sort_by_key(|entry| entry.path());
        let sample = |entry: &ctxdex::index::Entry| {
            let words: Vec<&str> = entry
                .title()
                .split(|c: char| !c.is_alphabetic())
                .filter(|word| word.len() > 3)
                .collect();
            let name = entry
                .id()
                .filter(|id| names::resolve(snapshot.view(), id).is_ok())
                .unwrap_or(entry.path());
            (
                name.to_owned(),
                words[words.len().saturating_sub(2)..].join(" "),
            )
        };
        let samples: Vec<_> = entries
            .iter()
            .step_by(entries.len().div_ceil(SAMPLES))
            .map(sample)
            .filter(|sample| !sample.1.is_empty())
            .collect();
        let has_usual_word = snapshot
            .search(&ctxdex::find::search::SearchRequest::new(USUAL_WORD))
            .is_ok_and(|found| found.total > 0);
        let documents: Vec<String> = entries.iter().map(|entry| entry.path().into()).collect();
        Self {
            name: name.into(),
            folder: if snapshot.roots().is_empty() {
                "."
            } else {
                "context"
            },
            word: if has_usual_word {
                USUAL_WORD.into()
            } else {
                samples[0].1.clone()
            },
            documents,
            samples,
            sandbox,
            edits: AtomicUsize::new(0),
        }
    }

    /// The time of `rg -il WORD context`.
    pub fn r(&self) -> f64 {
        timing::repeat(|_| {
            timing::run(
                self.sandbox
                    .program("rg")
                    .args(["-il", &self.word, self.folder]),
            )
        })
        .median
    }

    pub fn ctxdex(&self, arguments: &[&str]) {
        timing::run(&mut self.sandbox.command(arguments));
    }

    pub fn sample(&self, run: usize) -> &(String, String) {
        &self.samples[run % self.samples.len()]
    }

    /// Changes the end of one more document.
    pub fn edit(&self) {
        let edit = self.edits.fetch_add(1, Ordering::Relaxed);
        let path = &self.documents[edit * 7919 % self.documents.len()];
        let mut bytes = fs::read(self.sandbox.path(path)).expect("the document exists");
        bytes.extend(format!("\n# edit {edit}\n").bytes());
        self.sandbox.write(path, bytes);
    }

    /// Changes one document in twenty, as a switch of branches might.
    pub fn switch_branch(&self) {
        (0..self.documents.len().div_ceil(20)).for_each(|_| self.edit());
    }

    pub fn delete_cache(&self) {
        let _ = fs::remove_dir_all(self.sandbox.path(".ctxdex"));
    }

    pub fn bytes(&self) -> u64 {
        self.documents
            .iter()
            .filter_map(|path| fs::metadata(self.sandbox.path(path)).ok())
            .map(|file| file.len())
            .sum()
    }

    pub fn cache_bytes(&self) -> u64 {
        let files = fs::read_dir(self.sandbox.path(".ctxdex"))
            .into_iter()
            .flatten()
            .flatten();
        files
            .filter_map(|file| file.metadata().ok())
            .map(|file| file.len())
            .sum()
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {} documents, {:.1} MB",
            self.name,
            self.documents.len(),
            self.bytes() as f64 / 1e6
        )
    }
}
