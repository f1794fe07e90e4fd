//! What is loaded at session start, by a host or by the project's config. No tokens are counted.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::disk::{Disk, Place};
use super::follow::Follower;
pub use super::loaded::Loaded;
pub use super::sources::{instructions_of, of_host};
use super::wording::Wording;
use super::{Cut, Host, Via};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::root::Root;
use crate::base::tokens::Tokenizer;
use crate::index::View;

/// Whether nothing may be quoted from the file with this path and text.
pub type PrivacyTest<'a> = &'a dyn Fn(&str, &str) -> bool;

/// What is loaded at session start.
#[derive(Default)]
pub struct Survey {
    /// In order, each real file once.
    pub files: Vec<Loaded>,
    /// Always-load paths and globs that name no file.
    pub missing: Vec<String>,
    pub cuts: Vec<Cut>,
    pub notices: Vec<Diagnostic>,
    /// Files that would be loaded, but cannot be read.
    pub problems: Vec<Diagnostic>,
}

impl Survey {
    /// Puts the notices and problems in order, each once.
    pub fn tidy(&mut self) {
        self.notices.sort();
        self.notices.dedup();
        self.problems.sort();
        self.problems.dedup();
    }

    pub(super) fn not_counted(&mut self, path: &str, cause: Error) {
        self.problems.push(Diagnostic::new(
            path,
            1,
            Rule::Unreadable,
            format!("not counted: {cause}"),
        ));
    }

    /// The files whose text is loaded, as against a line about them.
    pub fn whole_files(&self) -> impl Iterator<Item = &Loaded> {
        self.files.iter().filter(|file| !file.is_listed())
    }

    /// The loaded file that is the one at `real`, or a copy of it.
    pub fn holder_of(&self, real: &Path, text: &str) -> Option<&Loaded> {
        let itself = self.whole_files().find(|file| file.real == real);
        itself.or_else(|| {
            self.whole_files()
                .find(|file| file.text.trim() == text.trim())
        })
    }

    /// The trimmed text of each file that is loaded whole, by which it is known even as a copy.
    pub fn texts(&self) -> HashSet<&str> {
        self.whole_files().map(|file| file.text.trim()).collect()
    }
}

/// What `host` loads by itself when started in the project's `folder`.
pub(crate) fn survey(view: View, host: Host, folder: &str, user: bool) -> Result<Survey> {
    of_host(view.root(), host, folder, user, &|path, text| {
        view.hides_file(path, text).is_some()
    })
}

/// How a session of `agent` is counted; with none, the always-load set.
pub(crate) fn tokenizer_for(view: View, agent: Option<Host>) -> Tokenizer {
    agent.map_or(view.tokenizer(), |host| {
        host.tokenizer().unwrap_or_default()
    })
}

/// The configured always-load files, then what they import for a host that expands imports.
pub(crate) fn survey_always_loaded(view: View) -> Result<Survey> {
    let root = view.root();
    let is_private = |path: &str, text: &str| view.hides_file(path, text).is_some();
    let mut surveyor = Surveyor::new(Disk::new(root, "", false)?, &is_private);
    let mut places = Vec::new();
    for pattern in &view.config().budget.always_load {
        let files = always_loaded_by(root, pattern)?;
        if files.is_empty() {
            surveyor.survey.missing.push(pattern.clone());
        }
        for path in files {
            let place = Place {
                path: root.path().join(&path),
                is_users: false,
            };
            match root.resolve(&path) {
                Err(error) => surveyor.survey.not_counted(&path, error),
                Ok(real) if surveyor.numbers.contains_key(&real) => {}
                Ok(_) => {
                    let opened = surveyor.open(&place, Via::AlwaysLoad);
                    places.extend(opened.map(|file| (surveyor.add(file), place)));
                }
            }
        }
    }
    // Most sets import nothing, and then no profile need be parsed.
    let may_import = surveyor
        .survey
        .files
        .iter()
        .any(|file| file.text.contains('@'));
    if let Some(rules) = Host::all()
        .filter(|_| may_import)
        .find_map(|host| host.profile().imports.as_ref())
    {
        let mut follower = Follower::new(rules, Wording::default());
        for (number, place) in places {
            follower.follow(&mut surveyor, number, &place, &[]);
        }
        follower.finish(&mut surveyor);
    }
    Ok(surveyor.finish())
}

/// The files that one always-load pattern names. A folder stands for the Markdown in it.
fn always_loaded_by(root: &Root, pattern: &str) -> Result<Vec<String>> {
    if root.path().join(pattern).is_dir() {
        root.glob(&paths::join(pattern, "**/*.md"))
    } else {
        root.glob(pattern)
    }
}

/// A survey that is being made.
pub(super) struct Surveyor<'a> {
    pub is_private: PrivacyTest<'a>,
    pub disk: Disk<'a>,
    /// The absolute paths that the host's settings keep it from loading.
    pub excluded: globset::GlobSet,
    pub survey: Survey,
    /// For each real file that is loaded whole, its place in the survey.
    pub numbers: HashMap<PathBuf, usize>,
}

impl<'a> Surveyor<'a> {
    pub fn new(disk: Disk<'a>, is_private: PrivacyTest<'a>) -> Self {
        Self {
            is_private,
            disk,
            excluded: globset::GlobSet::empty(),
            survey: Survey::default(),
            numbers: HashMap::default(),
        }
    }

    pub fn finish(mut self) -> Survey {
        self.survey.tidy();
        self.survey
    }

    /// Reads a file, or records why it cannot be read.
    pub fn open(&mut self, place: &Place, via: Via) -> Option<Loaded> {
        let path = self.disk.name(place);
        let Some(real) = self.disk.real(place) else {
            let message = "not counted: it leads outside the project";
            self.survey
                .notices
                .push(Diagnostic::new(&path, 1, Rule::OutsideImport, message));
            return None;
        };
        let read = self.disk.read(&path, &real);
        let (text, is_crlf) = read
            .map_err(|error| self.survey.not_counted(&path, error))
            .ok()?;
        Some(Loaded {
            path,
            real,
            via,
            end: text.len(),
            text,
            line: None,
            stripped: Vec::new(),
            is_crlf,
            wording: Wording::default(),
            copies: 1,
        })
    }

    /// Adds a file that is loaded whole, and returns its place in the survey.
    pub fn add(&mut self, file: Loaded) -> usize {
        let number = self.survey.files.len();
        self.numbers.insert(file.real.clone(), number);
        self.survey.files.push(file);
        number
    }
}
