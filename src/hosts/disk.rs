//! The files that a survey may see: the project's, and the user's own only if asked.

use std::path::{Component, Path, PathBuf};

use foldhash::HashSet;

use super::profile::{Folders, Home};
use crate::base::error::{Error, Result};
use crate::base::root::{self, Root};
use crate::base::{paths, text};

/// A file that may be there.
#[derive(Clone)]
pub struct Place {
    pub path: PathBuf,
    /// Whether the user put it there. The checkout cannot choose such a place.
    pub is_users: bool,
}

pub struct Disk<'a> {
    pub root: &'a Root,
    /// The folder in which the host is started.
    pub current: PathBuf,
    /// The user's home folder, if their files count.
    pub home: Option<PathBuf>,
    pub host_home: Option<&'a Home>,
}

impl<'a> Disk<'a> {
    /// What a host sees when started in the project's `folder`.
    pub fn new(root: &'a Root, folder: &str, with_users_files: bool) -> Result<Self> {
        let home = with_users_files.then(std::env::home_dir).flatten();
        let home = home.map(|home| home.canonicalize().unwrap_or(home));
        Ok(Self {
            root,
            current: root.resolve(folder)?,
            home,
            host_home: None,
        })
    }

    /// The path by which reports know a place.
    pub fn name(&self, place: &Place) -> String {
        let in_home =
            || Some(Path::new("~").join(place.path.strip_prefix(self.home.as_ref()?).ok()?));
        self.root.strip(&place.path).unwrap_or_else(|| {
            let path = in_home().unwrap_or_else(|| place.path.clone());
            path.to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/")
        })
    }

    /// Where a place is with links followed. `None` if that is out of bounds.
    pub fn real(&self, place: &Place) -> Option<PathBuf> {
        match self.root.strip(&place.path) {
            Some(inside) => self.root.resolve(&inside).ok(),
            None => place.is_users.then(|| {
                place
                    .path
                    .canonicalize()
                    .unwrap_or_else(|_| place.path.clone())
            }),
        }
    }

    /// The text at a path that [`Disk::real`] gave, and whether its lines end in CRLF.
    pub fn read(&self, name: &str, real: &Path) -> Result<(String, bool)> {
        let bytes = root::read_bounded(real).map_err(|cause| Error::io(name, cause))?;
        Ok((
            text::decode(name, &bytes)?,
            memchr::memmem::find(&bytes, b"\r\n").is_some(),
        ))
    }

    /// The folders to search, in order. `None` stands for the user's home.
    pub fn folders(&self, folders: Folders) -> Vec<Option<&Path>> {
        let top = self.repository();
        let mut chain: Vec<&Path> = match folders {
            Folders::Root => vec![self.root.path()],
            Folders::Current => vec![&self.current],
            Folders::Ends if top == self.current => vec![top],
            Folders::Ends => vec![top, &self.current],
            Folders::DownFromTop => self.current.ancestors().collect(),
            Folders::Down | Folders::Up => self
                .current
                .ancestors()
                .take_while(|folder| folder.starts_with(top))
                .collect(),
        };
        chain.retain(|folder| self.home.is_some() || folder.starts_with(self.root.path()));
        let mut chain: Vec<_> = chain.into_iter().map(Some).chain([None]).collect();
        if matches!(folders, Folders::Down | Folders::DownFromTop) {
            chain.reverse();
        }
        chain
    }

    /// What `pattern` names in `folder`: files, and links that lead out of bounds.
    pub fn find(&self, folder: Option<&Path>, pattern: &str) -> Result<Vec<Place>> {
        let (base, pattern) = match (folder, pattern.starts_with("~/")) {
            (Some(folder), false) => (folder.to_owned(), pattern),
            (None, true) if self.home.is_some() => self.in_home(pattern),
            _ => return Ok(Vec::new()),
        };
        let is_users = !base.starts_with(self.root.path());
        let place = |path: &Path| Place {
            path: normalised(path),
            is_users,
        };
        let pattern = self.with_repository(pattern);
        let fixed = paths::fixed_part(&pattern);
        let start = place(&base.join(fixed));
        let is_inside = is_users || start.path.starts_with(self.root.path());
        if is_inside && start.path.symlink_metadata().is_err() {
            return Ok(Vec::new());
        }
        if self.real(&start).is_none() {
            return Ok(vec![start]);
        }
        if fixed == pattern {
            return Ok(Vec::from_iter(start.path.is_file().then_some(start)));
        }
        let (mut found, mut entered) = (Vec::new(), HashSet::default());
        let follows = |link: &Path| match self.real(&place(link)) {
            Some(real) => link.is_file() || entered.insert(real),
            None => {
                found.extend(link.is_dir().then(|| place(link)));
                link.is_file()
            }
        };
        let files = root::glob_below(
            &start.path,
            pattern[fixed.len()..].trim_start_matches('/'),
            follows,
        )?;
        found.extend(files.iter().map(|path| place(&start.path.join(path))));
        Ok(found)
    }

    /// The place that an import in the file `from` names.
    pub fn imported(&self, from: &Place, target: &str) -> Place {
        if let Some(in_home) = target.strip_prefix("~/") {
            // A checkout may ask for the user's own notes, but not for any file that they can read.
            let is_users = self.home.is_some() && (from.is_users || paths::is_markdown(target));
            let home = self.home.clone().unwrap_or_else(|| "~".into());
            let path = normalised(&home.join(in_home));
            let is_users = is_users && (from.is_users || path.starts_with(home));
            return Place { path, is_users };
        }
        let folder = from.path.parent().unwrap_or(&from.path);
        let path = normalised(&folder.join(target));
        Place {
            is_users: from.is_users && !path.starts_with(self.root.path()),
            path,
        }
    }

    /// The root of the git repository, or else of the project.
    fn repository(&self) -> &Path {
        self.current
            .ancestors()
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(self.root.path())
    }

    fn with_repository(&self, pattern: &str) -> String {
        let Some((before, after)) = pattern.split_once("{repository}") else {
            return pattern.into();
        };
        let name = self
            .repository()
            .to_string_lossy()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        [before, &name, after].concat()
    }

    fn in_home<'p>(&self, pattern: &'p str) -> (PathBuf, &'p str) {
        let moved = self.host_home.and_then(|home| home.moved(pattern));
        moved.unwrap_or_else(|| (self.home.clone().unwrap_or_default(), &pattern[2..]))
    }
}

impl Home {
    /// If the user has moved this folder and `path` lies in it: where it is, and the rest of `path`.
    pub fn moved<'p>(&self, path: &'p str) -> Option<(PathBuf, &'p str)> {
        let rest = paths::below(path, &self.folder)?;
        let folder = std::env::var_os(&self.variable).filter(|folder| !folder.is_empty())?;
        Some((folder.into(), rest))
    }
}

/// `path` with its `..` taken without a look at the disk, as the hosts take them.
fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}
