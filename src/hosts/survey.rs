//! Follows files and their imports, as a host does at session start. It counts no tokens.

use std::path::{Path, PathBuf};

use super::disk::{Disk, Place};
use super::imports::{Import, find_imports};
pub use super::loaded::Loaded;
use super::profile::Imports;
pub use super::sources::of_host;
use super::{Cut, Host};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::tokens::Tokenizer;
use crate::base::{limits, text};
use crate::index::View;

/// The `via` of a file that the config lists.
pub const ALWAYS_LOAD: &str = "always_load";
const TARGET_CHARS: usize = 200;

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
        self.problems.push(Diagnostic::new(path, 1, Rule::Unreadable, format!("not counted: {cause}")));
    }

    /// The file at a real path, if its text is loaded.
    pub fn file(&self, real: &Path) -> Option<&Loaded> {
        self.files.iter().find(|file| file.real.as_os_str() == real && !file.is_listed())
    }

    /// The loaded file that is the one at `real`, or a copy of it.
    pub fn holder_of(&self, real: &Path, text: &str) -> Option<&Loaded> {
        let is_copy = |file: &&Loaded| !file.is_listed() && file.text.trim() == text.trim();
        self.file(real).or_else(|| self.files.iter().find(is_copy))
    }
}

pub(super) struct Surveyor<'a> {
    pub is_private: PrivacyTest<'a>,
    pub disk: Disk<'a>,
    pub imports: Option<Imports>,
    pub excluded: globset::GlobSet,
    pub survey: Survey,
    /// Files past the last hop, which matter unless a shorter way leads to them.
    pub too_deep: Vec<(PathBuf, Diagnostic)>,
}

/// What `host` loads by itself when started in the project's `folder`.
pub(crate) fn survey(view: View, host: Host, folder: &str, user: bool) -> Result<Survey> {
    of_host(view.root(), host, folder, user, &|path, text| view.hides_file(path, text).is_some())
}

/// How a session of `agent` is counted; with none, the always-load set.
pub(crate) fn tokenizer_for(view: View, agent: Option<Host>) -> Tokenizer {
    agent.map_or(view.tokenizer(), |host| host.tokenizer().unwrap_or_default())
}

/// The configured always-load files, then what they import for a host that expands imports.
pub(crate) fn survey_always_loaded(view: View) -> Result<Survey> {
    let is_private = |path: &str, text: &str| view.hides_file(path, text).is_some();
    let mut surveyor = Surveyor::new(view.root(), "", false, &is_private)?;
    let mut places = Vec::new();
    for pattern in &view.config().budget.always_load {
        let files = view.root().glob(pattern)?;
        if files.is_empty() {
            surveyor.survey.missing.push(pattern.clone());
        }
        for path in files {
            let place = Place { path: view.root().path().join(&path), is_users: false };
            if let Err(error) = view.root().resolve(&path) {
                surveyor.survey.not_counted(&path, error);
            } else if let Some(file) = surveyor.open(&place, ALWAYS_LOAD) {
                places.push(place);
                surveyor.survey.files.push(file);
            }
        }
    }
    // Most sets import nothing, and then no profile need be parsed.
    if surveyor.survey.files.iter().any(|file| file.text.contains('@')) {
        surveyor.imports = Host::all().find_map(|host| host.profile().imports);
    }
    for (index, place) in places.iter().enumerate() {
        surveyor.follow_imports(index, place, 0, &|_| {});
    }
    Ok(surveyor.finish())
}

impl<'a> Surveyor<'a> {
    pub fn new(root: &'a Root, folder: &str, user: bool, is_private: PrivacyTest<'a>) -> Result<Self> {
        let home = user.then(std::env::home_dir).flatten().map(|home| home.canonicalize().unwrap_or(home));
        let current = root.resolve(folder)?;
        Ok(Self {
            is_private,
            disk: Disk { root, current, home, host_home: None },
            imports: None,
            excluded: globset::GlobSet::empty(),
            survey: Survey::default(),
            too_deep: Vec::new(),
        })
    }

    pub fn finish(mut self) -> Survey {
        self.too_deep.retain(|(real, _)| self.survey.file(real).is_none());
        self.survey.notices.extend(self.too_deep.into_iter().map(|(_, notice)| notice));
        self.survey.tidy();
        self.survey
    }

    /// Reads a file that is not loaded yet, or records why it cannot be.
    pub fn open(&mut self, place: &Place, via: &str) -> Option<Loaded> {
        let path = self.disk.name(place);
        let Some(real) = self.disk.real(place) else {
            let message = "not counted: it leads outside the project";
            self.survey.notices.push(Diagnostic::new(&path, 1, Rule::OutsideImport, message));
            return None;
        };
        if self.survey.file(&real).is_some() {
            return None;
        }
        let read = self.disk.read(&path, &real);
        let (text, is_crlf) = read.map_err(|error| self.survey.not_counted(&path, error)).ok()?;
        let (via, end) = (via.into(), text.len());
        Some(Loaded {
            path,
            real,
            via,
            importer: None,
            text,
            label: None,
            stripped: Vec::new(),
            end,
            is_crlf,
        })
    }

    /// Adds what the file numbered `index` imports, depth first, each as `prepare` leaves it.
    pub fn follow_imports(&mut self, index: usize, from: &Place, hops: usize, prepare: &dyn Fn(&mut Loaded)) {
        let Some(rules) = self.imports else { return };
        let file = &self.survey.files[index];
        let importer = file.path.clone();
        let mut imports = find_imports(&file.text[..file.end], rules.syntax);
        if let Some(Import { line, .. }) = imports.get(limits::IMPORTS) {
            let message =
                format!("imports from here on are not counted: the limit is {} a file", limits::IMPORTS);
            self.survey.problems.push(Diagnostic::new(&importer, *line, Rule::Unreadable, message));
            imports.truncate(limits::IMPORTS);
        }
        let mut is_private = None;
        for import in imports {
            let mut notice = |rule, cause: &str| {
                let text = &self.survey.files[index].text;
                let name = match *is_private.get_or_insert_with(|| (self.is_private)(&importer, text)) {
                    true => "an import".into(),
                    false => format!("@{}", text::one_line(&import.target, TARGET_CHARS)),
                };
                Diagnostic::new(&importer, import.line, rule, format!("{name} {cause}"))
            };
            let place = self.disk.imported(from, &import.target);
            match self.disk.real(&place) {
                None if import.is_meant_as_file() || import.target.starts_with('/') => {
                    let notice = notice(Rule::OutsideImport, "leads outside the project, and is not counted");
                    self.survey.notices.push(notice);
                }
                Some(real) if real.is_file() && hops == rules.hops => {
                    let cause = format!("is not loaded: imports are followed for {hops} hops");
                    self.too_deep.push((real, notice(Rule::BrokenImport, &cause)));
                }
                Some(real) if real.is_file() => {
                    let via = format!("import at {importer}:{}", import.line);
                    let is_wanted = !self.excluded.is_match(&place.path);
                    let Some(mut file) = is_wanted.then(|| self.open(&place, &via)).flatten() else {
                        continue;
                    };
                    file.importer = Some((importer.clone(), import.line));
                    prepare(&mut file);
                    self.survey.files.push(file);
                    self.follow_imports(self.survey.files.len() - 1, &place, hops + 1, prepare);
                }
                Some(_) if import.is_meant_as_file() => {
                    let notice = notice(Rule::BrokenImport, "names no file");
                    self.survey.notices.push(notice);
                }
                _ => {}
            }
        }
    }
}
