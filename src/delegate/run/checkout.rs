//! The checkout that an order's work is done in, and what git says has changed there.

use std::collections::BTreeMap;
use std::fs;

use xxhash_rust::xxh3::xxh3_64;

use super::journal::Journal;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::root::Root;
use crate::base::{git, paths};
use crate::delegate::format::{Order, hash_label, hash_of};

/// Makes a diff the same whatever git's config says, and runs no program that it names.
const PLAIN_DIFF: [&str; 6] = [
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-renames",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];
/// How many paths go on one command line.
const PATHS_PER_CALL: usize = 100;

/// The project's own checkout or a linked worktree, and the commit that changes are counted from.
pub struct Checkout {
    /// The project's folder in it.
    pub project: Root,
    /// The worktree's top folder, which is above the project's if that is part of a repository.
    worktree: Option<Root>,
    base: String,
}

impl Checkout {
    /// The project's own checkout, since `base`.
    pub fn shared(root: &Root, base: &str) -> Self {
        Self {
            project: root.clone(),
            worktree: None,
            base: base.into(),
        }
    }

    /// The order's worktree, if it exists: since `base`, or else since it branched off.
    pub fn worktree_of(
        root: &Root,
        order: &Order,
        journal: &Journal,
        base: Option<&str>,
    ) -> Result<Option<Self>> {
        let Some(folder) = order.worktree().and_then(|path| root.resolve(path).ok()) else {
            return Ok(None);
        };
        if !folder.join(".git").is_file() {
            return Ok(None);
        }
        let worktree = Root::at(&folder)?;
        let base = match base {
            Some(given) => given.into(),
            None => {
                // The start still counts if the main checkout has since gone to another branch.
                let head = head(root)?;
                let start = journal.start_commit.as_deref().unwrap_or(&head);
                git::line(
                    &worktree,
                    &["merge-base", "--end-of-options", "HEAD", &head, start],
                )?
            }
        };
        Ok(Some(Self {
            project: Root::at(folder.join(prefix(root)?))?,
            worktree: Some(worktree),
            base,
        }))
    }

    /// The files that differ from the base, tracked or not, relative to the project's folder.
    pub fn changed_files(&self) -> Result<Vec<String>> {
        let top = self.worktree.as_ref().unwrap_or(&self.project);
        let prefix = top.strip(self.project.path()).unwrap_or_default();
        let from_project = |path: String| match paths::below(&path, &prefix) {
            Some(inside) => inside.to_owned(),
            None => "../".repeat(prefix.split('/').count()) + &path,
        };
        let changed = git::changed_since(top, &self.base)?
            .into_iter()
            .chain(untracked(top)?);
        let mut changed: Vec<String> = changed.map(from_project).collect();
        changed.sort();
        changed.dedup();
        Ok(changed)
    }

    /// The hash of each file as it is now.
    pub fn hashes(&self, files: &[String]) -> BTreeMap<String, String> {
        let hash = |path: &String| {
            let file = self.project.path().join(path);
            let content = match fs::read_link(&file) {
                Ok(target) => Ok(target.into_os_string().into_encoded_bytes()),
                Err(_) => self.project.read_bytes(path),
            };
            match (content, file.metadata()) {
                (Ok(bytes), _) => hash_label(xxh3_64(&bytes)),
                (_, Ok(unread)) => format!("{} bytes", unread.len()),
                _ => "absent".into(),
            }
        };
        files
            .iter()
            .map(|path| (path.clone(), hash(path)))
            .collect()
    }

    /// One hash for a whole change. It stays the same when the change is committed.
    pub fn change_hash(&self, files: &[String]) -> String {
        let lines = self
            .hashes(files)
            .into_iter()
            .map(|(path, hash)| format!("{hash} {path}\n"));
        hash_of(&lines.collect::<String>())
    }

    /// The unified diff of `files`. Git's index is left as it is.
    pub fn diff(&self, files: &[&str]) -> Result<String> {
        let untracked: foldhash::HashSet<String> = untracked(&self.project)?.into_iter().collect();
        let (new, tracked): (Vec<&str>, Vec<&str>) =
            files.iter().partition(|path| untracked.contains(**path));
        let filters = git::without_filters(&self.project);
        let mut command: Vec<&str> = filters.iter().map(String::as_str).collect();
        command.extend(["--literal-pathspecs", "diff"]);
        command.extend(PLAIN_DIFF);

        let mut diff = String::new();
        for batch in tracked.chunks(PATHS_PER_CALL) {
            let against_base = ["--relative", "--end-of-options", &self.base, "--"];
            diff += &self.run_diff(&[&command[..], &against_base, batch].concat())?;
        }
        for path in new {
            // Git takes this name for an absent file on every system.
            diff += &self
                .run_diff(&[&command[..], &["--no-index", "--", "/dev/null", path]].concat())?;
        }
        Ok(diff)
    }

    fn run_diff(&self, arguments: &[&str]) -> Result<String> {
        let output = git::command(&self.project, arguments)
            .output()
            .map_err(|cause| Error::io("git", cause))?;
        // An exit status of 1 only says that there are differences.
        if !matches!(output.status.code(), Some(0 | 1)) {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(Error::new(
                ErrorKind::Io,
                format!("git: {}", complaint.trim()),
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).replace('\0', "\u{fffd}"))
    }

    /// A file's text at the base, if it was there.
    pub fn text_at_base(&self, path: &str) -> Option<String> {
        git::line(
            &self.project,
            &[
                "cat-file",
                "blob",
                "--end-of-options",
                &format!("{}:./{path}", self.base),
            ],
        )
        .ok()
    }

    /// Whether commits were made here, and the project's own branch has them all.
    pub fn is_merged(&self) -> bool {
        let Some(worktree) = &self.worktree else {
            return false;
        };
        let last_step = git::line(
            worktree,
            &["log", "--walk-reflogs", "-1", "--format=%gs", "HEAD"],
        );
        let is_own_commit = |step: String| step.starts_with("commit") || step.starts_with("rebase");
        head(worktree).is_ok_and(|commit| commit == self.base) && last_step.is_ok_and(is_own_commit)
    }
}

/// The commit that is checked out.
pub fn head(root: &Root) -> Result<String> {
    git::line(root, &["rev-parse", "--verify", "HEAD"])
}

/// The path from the repository's top to the project's folder.
pub fn prefix(root: &Root) -> Result<String> {
    Ok(git::line(root, &["rev-parse", "--show-prefix"])?
        .trim_end_matches('/')
        .into())
}

/// Checks out the present commit at `path`, on no branch.
///
/// A checkout's own git config must not get to run programs. So no hook runs, and where that config
/// has filters, which the files may need, this fails and leaves the job to the agent.
pub fn add_worktree(root: &Root, path: &str) -> Result<()> {
    let settings = git::line(root, &["config", "--show-scope", "--name-only", "--list"])?;
    let is_own_filter =
        |line: &str| line.starts_with("local\tfilter.") || line.starts_with("worktree\tfilter.");
    if settings.lines().any(is_own_filter) {
        return Err(Error::invalid(
            "this repository's config names filter programs",
        ));
    }
    // Without `--force`, git refuses the path of a worktree that was deleted and not pruned.
    let add = [
        "worktree", "add", "--quiet", "--force", "--detach", "--", path, "HEAD",
    ];
    git::line(
        root,
        &[&["-c", "core.hooksPath=/dev/null"], &add[..]].concat(),
    )
    .map(drop)
}

/// The files that git neither tracks nor ignores. Other orders' worktrees are no such files.
fn untracked(root: &Root) -> Result<Vec<String>> {
    let mut files = git::listed(root, &["ls-files", "-z", "--others", "--exclude-standard"])?;
    files.retain(|path| !(path.ends_with('/') && root.path().join(path).join(".git").is_file()));
    Ok(files)
}
