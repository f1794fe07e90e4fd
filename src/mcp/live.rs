//! The project behind a server, kept current in the background.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use ctxdex::base::diagnostic::{Diagnostic, Rule};
use ctxdex::find::semantic::{self, EmbedRequest};
use ctxdex::{Project, Result, Snapshot};

pub struct LiveProject {
    project: Project,
    /// The problems that the client knows of.
    told: Mutex<BTreeSet<Diagnostic>>,
}

impl LiveProject {
    /// Returns at once: the index is built while the client shakes hands.
    pub fn start(project: Project) -> Arc<Self> {
        let live = Arc::new(Self {
            project: project.watch(),
            told: Mutex::default(),
        });
        let background = live.clone();
        std::thread::spawn(move || background.keep_current());
        live
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The project as it is now, and what to warn the client of: each file whose text is missing
    /// from the answer, and any other problem once.
    pub fn snapshot(&self) -> Result<(Snapshot, Vec<Diagnostic>)> {
        let snapshot = self.project.snapshot()?;
        let problems: BTreeSet<Diagnostic> = snapshot.file_problems().collect();
        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due =
            |problem: &&Diagnostic| problem.rule == Rule::Unreadable || !told.contains(problem);
        let warnings = problems.iter().filter(is_due).cloned().collect();
        *told = problems;
        Ok((snapshot, warnings))
    }

    fn keep_current(&self) {
        while self.project.root().path().exists() {
            // The next call meets the same error, and has someone to tell.
            let snapshot = self.project.next_snapshot();
            // This embeds only where the config asks for it, and downloads nothing.
            let _ = snapshot.and_then(|snapshot| {
                semantic::embed(&self.project, snapshot.view(), &EmbedRequest::default())
            });
        }
    }
}
