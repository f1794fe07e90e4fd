//! A temporary copy of the project as a commit has it.
//!
//! It is made from git's objects. `git archive` would honour `export-ignore`, and `git worktree`
//! would write to the repository and run its filters and hooks.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use foldhash::HashSet;
use tempfile::TempDir;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::next_step::NextStep;
use crate::base::root::Root;
use crate::base::{git, limits, paths};

const LINK_MODE: &str = "120000";
const COMPARED_TAG: &str = "H";

pub struct Checkout<'a> {
    /// The copy.
    pub root: Root,
    /// The commit, abbreviated.
    pub commit: String,
    project: &'a Root,
    _folder: TempDir,
}

/// What git says of the commit and of the present.
pub struct Listings {
    /// A record for each of the commit's files.
    pub tree: Vec<String>,
    /// The paths that may differ between the two.
    pub changed: Vec<String>,
    /// The present files that git does not ignore.
    pub known: HashSet<String>,
}

/// A file or a link in a commit.
pub struct Blob<'a> {
    pub path: &'a str,
    id: &'a str,
    pub is_link: bool,
}

impl<'a> Checkout<'a> {
    /// An empty folder for `revision`.
    pub fn of(project: &'a Root, revision: &str) -> Result<Self> {
        let commit = commit_named(project, revision)?;
        let folder = private_folder().map_err(failure)?;
        Ok(Self {
            root: Root::at(folder.path())?,
            commit,
            project,
            _folder: folder,
        })
    }

    /// Asks git three things at once. In a folder of a larger repository, it lists just that
    /// folder, relative to it.
    pub fn listings(&self) -> Result<Listings> {
        let commit = format!("{}^{{commit}}", self.commit);
        let commands: [&[&str]; 3] = [
            &["ls-tree", "-r", "-z", &commit],
            &[
                "diff-index",
                "-z",
                "--name-only",
                "--relative",
                "--ignore-submodules",
                &commit,
                "--",
            ],
            &[
                "ls-files",
                "-z",
                "-v",
                "--cached",
                "--others",
                "--exclude-standard",
            ],
        ];
        let list = |arguments| git::listed(self.project, arguments);
        let (changed, (tree, known)) = rayon::join(
            || list(commands[1]),
            || rayon::join(|| list(commands[0]), || list(commands[2])),
        );
        let mut listings = Listings {
            tree: tree?,
            changed: changed?,
            known: HashSet::default(),
        };
        for (tag, path) in known?.iter().filter_map(|row| row.split_once(' ')) {
            // Git does not compare the others: they are untracked, or it was told not to look.
            if tag != COMPARED_TAG {
                listings.changed.push(path.into());
            }
            listings.known.insert(path.into());
        }
        Ok(listings)
    }

    pub fn copy<'b>(&self, blobs: impl Iterator<Item = &'b Blob<'b>>) -> Result<()> {
        let mut blobs = Vec::from_iter(blobs);
        // While there are no links, nothing can be written through one.
        blobs.sort_by_key(|blob| blob.is_link);
        self.extract(&blobs).map_err(failure)
    }

    /// Copies in those of the project's `files` that git ignores, or that lie in a submodule. The
    /// commit says nothing of them, so they count as unchanged rather than as new.
    pub fn fill_in<'f>(
        &self,
        files: impl Iterator<Item = &'f str>,
        known: &HashSet<String>,
    ) -> Result<()> {
        for path in files.filter(|path| !known.contains(*path)) {
            let Ok(real) = self.project.real(path) else {
                continue;
            };
            let link = Path::new(path)
                .ancestors()
                .filter_map(Path::to_str)
                .filter(|part| self.is_link(part))
                .last();
            for path in link
                .into_iter()
                .chain([&*real])
                .filter(|path| !known.contains(*path))
            {
                self.copy_unless_present(path).map_err(failure)?;
            }
        }
        Ok(())
    }

    fn is_link(&self, path: &str) -> bool {
        self.project.path().join(path).is_symlink()
    }

    fn copy_unless_present(&self, path: &str) -> io::Result<()> {
        let source = self.project.path().join(path);
        if !source.exists() {
            return Ok(());
        }
        match self.vacant_place(path) {
            Some(place) if source.is_symlink() => make_link(&source.read_link()?, &place),
            Some(place) if source.is_file() => {
                // What cannot be read now has no cost on either side.
                let Ok(file) = File::open(&source) else {
                    return Ok(());
                };
                write_file(&place, file.metadata()?.len(), file)
            }
            _ => Ok(()),
        }
    }

    fn extract(&self, blobs: &[&Blob]) -> io::Result<()> {
        // From a file, git can take its requests at its own pace while its answers are read.
        let mut requests = tempfile::tempfile()?;
        requests.write_all(
            blobs
                .iter()
                .flat_map(|blob| [blob.id, "\n"])
                .collect::<String>()
                .as_bytes(),
        )?;
        requests.rewind()?;
        let mut command = git::command(self.project, &["cat-file", "--batch", "--buffer"]);
        let mut git = command
            .stdin(requests)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut answers = BufReader::new(git.stdout.take().expect("the output is piped"));
        let extracted = blobs
            .iter()
            .try_for_each(|blob| self.extract_next(blob, &mut answers));
        drop(answers);
        git.wait().and(extracted)
    }

    /// Reads one answer: `ID blob SIZE`, the content, and a newline.
    fn extract_next(&self, blob: &Blob, answers: &mut impl BufRead) -> io::Result<()> {
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse().ok());
        let size =
            size.ok_or_else(|| io::Error::other(format!("git has no content for {}", blob.path)))?;
        let mut content = answers.by_ref().take(size);
        match self.vacant_place(blob.path) {
            Some(place) if blob.is_link => {
                make_link(Path::new(&io::read_to_string(&mut content)?), &place)?
            }
            Some(place) => write_file(&place, size, &mut content)?,
            None => {}
        }
        io::copy(&mut content, &mut io::sink())?;
        answers.read_exact(&mut [0])
    }

    /// Where `path` goes, with its folder made. None if that is taken, or not inside the copy.
    fn vacant_place(&self, path: &str) -> Option<PathBuf> {
        let place = self
            .root
            .resolve(path)
            .ok()
            .filter(|place| place.symlink_metadata().is_err())?;
        fs::create_dir_all(place.parent()?).ok().map(|()| place)
    }
}

impl<'a> Blob<'a> {
    /// From `MODE TYPE ID<tab>PATH`. None for a submodule, and for a path that no sweep would find.
    pub fn parse(record: &'a str) -> Option<Self> {
        let (facts, path) = record.split_once('\t')?;
        let (mode, id) = facts.split_once(" blob ")?;
        (paths::follow("", path)? == path).then_some(Self {
            path,
            id,
            is_link: mode == LINK_MODE,
        })
    }
}

fn commit_named(project: &Root, revision: &str) -> Result<String> {
    git::line(project, &["rev-parse", "--git-dir"])
        .map_err(|error| error.with_hint(NextStep::DiffInRepository))?;
    let verify = |name: &str| {
        let id = git::line(
            project,
            &[
                "rev-parse",
                "--verify",
                "--quiet",
                "--short",
                "--end-of-options",
                name,
            ],
        );
        id.ok().filter(|id| !id.starts_with('^'))
    };
    // In two steps, because in `:/fix typo` a suffix would be part of the search.
    verify(revision)
        .and_then(|id| verify(&format!("{id}^{{commit}}")))
        .ok_or_else(|| {
            Error::invalid(format!("git knows no commit `{revision}`"))
                .with_hint("name one branch, tag or commit; in a shallow clone, fetch it first")
        })
}

fn write_file(place: &Path, size: u64, mut content: impl Read) -> io::Result<()> {
    let mut file = File::create_new(place)?;
    // Nothing reads a file over the limit: its size is all that shows.
    if size > limits::FILE_BYTES {
        file.set_len(size)
    } else {
        io::copy(&mut content, &mut file).map(drop)
    }
}

#[cfg(unix)]
fn make_link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

/// As git does where links need a privilege.
#[cfg(not(unix))]
fn make_link(target: &Path, place: &Path) -> io::Result<()> {
    fs::write(place, target.as_os_str().as_encoded_bytes())
}

/// The copy may hold private documents.
fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("ctxdex-").tempdir()
}

fn failure(cause: io::Error) -> Error {
    Error::new(
        ErrorKind::Io,
        format!("cannot copy the revision to a temporary folder: {cause}"),
    )
}
