//! The project behind a server, kept current in the background.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use ctxdex::{Problem, Project, Result, Snapshot};

pub struct LiveProject {
    project: Project,
    /// A snapshot warns of a new problem once, and that may be the background's snapshot.
    untold: Mutex<BTreeSet<Problem>>,
}

impl LiveProject {
    /// Returns at once: the index is built while the client shakes hands.
    pub fn start(project: Project) -> Arc<Self> {
        let live = Arc::new(Self { project, untold: Mutex::default() });
        let background = live.clone();
        std::thread::spawn(move || background.keep_current());
        live
    }

    /// The project as it is now, and what the client should be warned of.
    pub fn snapshot(&self) -> Result<(Snapshot, Vec<Problem>)> {
        let mut untold = self.untold.lock().unwrap_or_else(PoisonError::into_inner);
        let snapshot = self.project.snapshot()?;
        let mut warnings: BTreeSet<Problem> = snapshot.warnings().into_iter().collect();
        if !untold.is_subset(&warnings) {
            // Some may have been mended since.
            warnings.extend(snapshot.problems().into_iter().filter(|problem| untold.contains(problem)));
        }
        untold.clear();
        Ok((snapshot, warnings.into_iter().collect()))
    }

    fn keep_current(&self) {
        let mut untold = self.untold.lock().unwrap_or_else(PoisonError::into_inner);
        // The next call meets the same error, and has someone to tell.
        untold.extend(self.project.snapshot().iter().flat_map(Snapshot::warnings));
    }
}
