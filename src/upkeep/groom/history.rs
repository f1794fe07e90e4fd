//! When git last saw each file change. Modification times say nothing: a clone resets them.

use foldhash::HashMap;
use jiff::Timestamp;

use crate::base::error::Result;
use crate::base::git;
use crate::base::root::Root;

/// The latest change of each file.
#[derive(Default)]
pub(super) struct History(HashMap<String, Change>);

#[derive(Clone, Copy)]
pub(super) enum Change {
    /// The commit that brought the file, which may have been written long before.
    Added(Timestamp),
    Edited(Timestamp),
    Uncommitted,
}

impl History {
    /// Reads the history of `folders`, or with none of the whole project, in one pass.
    pub fn read(root: &Root, folders: &[String]) -> Result<Self> {
        let run = |settings: &[String], command: &[&str]| {
            let shared = ["--relative", "--no-renames", "--no-ext-diff", "--no-color", "-z", "HEAD", "--"];
            let mut arguments = vec!["--literal-pathspecs"];
            arguments.extend(settings.iter().map(String::as_str));
            arguments.extend(command.iter().chain(&shared));
            arguments.extend(folders.iter().map(String::as_str));
            git::listed(root, &arguments)
        };
        let (log, edited) = rayon::join(
            || run(&[], &["log", "--root", "--no-follow", "--format=@%at", "--name-status"]),
            || run(&git::without_filters(root), &["diff", "--name-only", "--ignore-submodules"]),
        );
        let mut changes: HashMap<String, Change> =
            edited?.into_iter().map(|path| (path, Change::Uncommitted)).collect();

        // Newest first: a commit's `@time`, then a status and a path for each of its files.
        let (log, mut time) = (log?, Timestamp::MAX);
        let mut fields = log.iter().map(String::as_str);
        while let Some(field) = fields.next().map(str::trim) {
            if let Some(seconds) = field.strip_prefix('@') {
                time = seconds.parse().ok().and_then(|it| Timestamp::from_second(it).ok()).unwrap_or(time);
            } else if let Some(path) = fields.next().filter(|path| !changes.contains_key(*path)) {
                changes.insert(
                    path.into(),
                    if field == "A" { Change::Added(time) } else { Change::Edited(time) },
                );
            }
        }
        Ok(Self(changes))
    }

    pub fn of(&self, path: &str) -> Option<Change> {
        self.0.get(path).copied()
    }
}
