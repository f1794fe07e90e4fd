//! When git last saw each file change. Modification times say nothing: a clone resets them.
//!
//! Where the history leaves a doubt, a file counts as the younger, and so stays.

use foldhash::HashMap;
use jiff::Timestamp;

use crate::base::error::Result;
use crate::base::root::Root;
use crate::base::{git, paths};

/// The latest change of each file.
#[derive(Default)]
pub(super) struct History {
    /// The project's folder within the repository, ending in a slash unless it is empty.
    prefix: String,
    /// The folders whose history was asked for; with none, the whole project.
    folders: Vec<String>,
    /// By path in the repository.
    changes: HashMap<String, Change>,
    /// The new name of each file that was renamed, for edits that another branch made meanwhile.
    renamed: HashMap<String, String>,
    /// Whether a document is missing from the work tree. Any untracked file may then be that one.
    has_missing_document: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    /// The commit that brought the file, which may have been written long before.
    Added(Timestamp),
    Edited(Timestamp),
    Uncommitted,
}

struct Commit<'a> {
    authored: Timestamp,
    committed: Timestamp,
    has_parents: bool,
    files: Vec<FileChange<'a>>,
}

/// One entry of git's raw diff.
struct FileChange<'a> {
    path: &'a str,
    old_blob: &'a str,
    new_blob: &'a str,
    status: &'a str,
}

impl History {
    /// Reads the history of `folders`, or with none of the whole project, in one pass.
    pub fn read(root: &Root, folders: &[String]) -> Result<Self> {
        // Git's own search for renames reads files, which a partial clone would have to fetch.
        let run = |settings: &[String], command: &[&str]| {
            let mut arguments = vec!["--literal-pathspecs"];
            arguments.extend(settings.iter().map(String::as_str));
            arguments.extend(command);
            arguments.extend([
                "--raw",
                "--no-abbrev",
                "--no-renames",
                "--no-relative",
                "--no-color",
            ]);
            arguments.extend(["--no-ext-diff", "-z", "HEAD", "--"]);
            arguments.extend(folders.iter().map(String::as_str));
            arguments.extend(folders.is_empty().then_some("."));
            git::listed(root, &arguments)
        };
        // The full diff shows where a file came from, even if that is outside the folders.
        let log = [
            "log",
            "--root",
            "--reverse",
            "--full-diff",
            "--no-follow",
            "--format=@%at %ct %p",
        ];
        let (log, uncommitted) = rayon::join(
            || run(&[], &log),
            || {
                run(
                    &git::without_filters(root),
                    &["diff", "--ignore-submodules"],
                )
            },
        );
        let facts = git::line(
            root,
            &["rev-parse", "--is-shallow-repository", "--show-prefix"],
        )?;
        let (is_shallow, prefix) = facts.split_once('\n').unwrap_or((&facts, ""));

        let mut history = Self {
            prefix: prefix.into(),
            folders: folders.into(),
            ..Self::default()
        };
        for commit in commits(&log?) {
            if is_shallow == "true" && !commit.has_parents {
                history.take_shallow_boundary(&commit);
            } else {
                history.take(&commit);
            }
        }
        for pair in uncommitted?.chunks_exact(2) {
            history.has_missing_document |=
                pair[0].ends_with('D') && paths::may_be_indexed(&pair[1]);
            history.changes.insert(pair[1].clone(), Change::Uncommitted);
        }
        Ok(history)
    }

    pub fn of(&self, path: &str) -> Option<Change> {
        let known = self.changes.get(&[&self.prefix, path].concat()).copied();
        known.or(self.has_missing_document.then_some(Change::Uncommitted))
    }

    /// The first commit of a shallow clone seems to add every file, and may hide an edit to any.
    fn take_shallow_boundary(&mut self, commit: &Commit) {
        for file in &commit.files {
            self.edit(file.path, commit.authored.max(commit.committed));
        }
    }

    fn take(&mut self, commit: &Commit) {
        let with_status = |status| {
            commit
                .files
                .iter()
                .filter(move |file| file.status == status)
        };
        let mut deleted: HashMap<&str, Vec<&str>> = HashMap::default();
        for file in with_status("D").filter(|file| paths::may_be_indexed(file.path)) {
            deleted.entry(file.old_blob).or_default().push(file.path);
        }
        let mut new_files = Vec::new();
        for file in with_status("A").filter(|file| paths::may_be_indexed(file.path)) {
            self.renamed.remove(file.path);
            match deleted.get_mut(file.new_blob).and_then(Vec::pop) {
                Some(old_path) => self.rename(old_path, file.path, commit.authored),
                None => new_files.push(file.path),
            }
        }
        // A file that was edited and renamed at once looks like a new one beside a deleted one.
        let may_be_edits = deleted.values().any(|paths| !paths.is_empty());
        let change = if may_be_edits {
            Change::Edited
        } else {
            Change::Added
        };
        for path in new_files {
            self.changes.insert(path.into(), change(commit.authored));
        }
        let is_edit = |file: &&FileChange| {
            !["A", "D"].contains(&file.status) && file.old_blob != file.new_blob
        };
        for file in commit.files.iter().filter(is_edit) {
            self.edit(file.path, commit.authored);
        }
    }

    /// A rename is no edit. But the log has not told all about a file from outside the folders.
    fn rename(&mut self, old_path: &str, new_path: &str, time: Timestamp) {
        let change = self
            .changes
            .remove(old_path)
            .filter(|_| self.covers(old_path));
        self.changes
            .insert(new_path.into(), change.unwrap_or(Change::Edited(time)));
        self.renamed.insert(old_path.into(), new_path.into());
    }

    fn covers(&self, path: &str) -> bool {
        let is_in_folders = |path: &str| {
            self.folders
                .iter()
                .any(|folder| paths::is_within(path, folder))
        };
        path.strip_prefix(&self.prefix)
            .is_some_and(|path| self.folders.is_empty() || is_in_folders(path))
    }

    fn edit(&mut self, path: &str, time: Timestamp) {
        if !paths::may_be_indexed(path) {
            return;
        }
        let mut path = path;
        while let Some(new_path) = self.renamed.get(path) {
            path = new_path;
        }
        let latest = match self.changes.get(path) {
            Some(Change::Edited(earlier)) => time.max(*earlier),
            _ => time,
        };
        self.changes.insert(path.into(), Change::Edited(latest));
    }
}

/// The log gives `@times parents` for each commit, then two fields for each of its files.
fn commits(log: &[String]) -> Vec<Commit<'_>> {
    let mut commits: Vec<Commit> = Vec::new();
    let mut fields = log.iter();
    while let Some(field) = fields.next() {
        let mut words = field.trim().trim_start_matches('@').split(' ');
        if field.trim_start().starts_with('@') {
            let mut time = || Timestamp::from_second(words.next()?.parse().ok()?).ok();
            let [authored, committed] = [time(), time()].map(|time| time.unwrap_or(Timestamp::MAX));
            commits.push(Commit {
                authored,
                committed,
                has_parents: words.next().is_some(),
                files: Vec::new(),
            });
        } else if let (Some(commit), Some(path), [_, _, old_blob, new_blob, status]) = (
            commits.last_mut(),
            fields.next(),
            words.collect::<Vec<_>>().as_slice(),
        ) {
            commit.files.push(FileChange {
                path,
                old_blob,
                new_blob,
                status,
            });
        }
    }
    commits
}
