//! Where the files of a run lie, and reading and writing them.

use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::rules::{self, FileKind};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::base::paths;
use crate::base::root::Root;
use crate::document::handoff::record::Record;

/// A file or folder of a run. It need not exist yet.
#[derive(Clone, Debug)]
pub struct RunFile {
    /// The project's root, or the filesystem's for a file outside the project.
    base: Root,
    path: String,
    is_inside: bool,
}

impl RunFile {
    /// A path in the project. One that leads outside is refused.
    pub fn inside(root: &Root, typed: &str) -> Result<Self> {
        Ok(Self { base: root.clone(), path: root.relative(typed)?.into(), is_inside: true })
    }

    /// A path that the user typed, which may also be absolute or climb out of the project.
    pub fn anywhere(root: &Root, typed: &str) -> Result<Self> {
        Self::inside(root, typed).or_else(|refusal| {
            let absolute = root.path().join(typed);
            let base = Root::at(absolute.ancestors().last().ok_or(refusal.clone())?)?;
            let real = base.resolve(&base.strip(&absolute).ok_or(refusal.clone())?)?;
            match root.strip(&real) {
                Some(path) => Self::inside(root, &path),
                None => Ok(Self { path: base.strip(&real).ok_or(refusal)?, base, is_inside: false }),
            }
        })
    }

    /// Its project path, unless it lies outside.
    pub(super) fn project_path(&self) -> Option<&str> {
        self.is_inside.then_some(&self.path)
    }

    /// How another file of the run refers to it. The format admits no absolute path.
    pub(super) fn reference(&self) -> &str {
        self.project_path().unwrap_or(self.name())
    }

    pub(super) fn name(&self) -> &str {
        match self.path.as_str() {
            "" => self.base.path().file_name().and_then(|name| name.to_str()).unwrap_or_default(),
            path => paths::name(path),
        }
    }

    pub(super) fn folder(&self) -> Self {
        Self { path: paths::parent(&self.path).into(), ..self.clone() }
    }

    /// The file called `name` in this folder.
    pub(super) fn child(&self, name: &str) -> Self {
        Self { path: paths::join(&self.path, paths::name(name)), ..self.clone() }
    }

    pub(super) fn exists(&self) -> bool {
        self.base.exists(&self.path)
    }

    /// The JSON files in this folder and in those directly below it, in order.
    pub(super) fn json_files(&self) -> Result<Vec<Self>> {
        let folder = self.base.resolve(&self.path)?;
        if !folder.is_dir() {
            return Err(Error::not_found(format!("{self} is not a folder")));
        }
        let walk = walkdir::WalkDir::new(folder).max_depth(2).sort_by_file_name().into_iter().flatten();
        Ok(walk
            .filter_map(|entry| self.base.strip(entry.path()))
            .filter(|path| paths::has_extension(path, &["json"]))
            .map(|path| Self { path, ..self.clone() })
            .collect())
    }

    /// Its data, or why it is not JSON.
    pub(super) fn record(&self) -> Result<Result<Record, Diagnostic>> {
        let text = self.base.read(&self.path).map_err(|cause| self.named_in_full(cause))?;
        Ok(Record::of_json(&self.to_string(), text))
    }

    /// Its content as a `T`, or how it differs from one.
    pub(super) fn read<T: Format>(&self) -> Result<Result<Parsed<T>, Vec<Diagnostic>>> {
        Ok(self.record()?.map_err(|breach| vec![breach]).and_then(|record| Parsed::new(self, record)))
    }

    /// Its content as a `T`, for a command that cannot go on without.
    pub(super) fn read_valid<T: Format>(&self) -> Result<Parsed<T>> {
        self.read()?.map_err(|breaches| refusal(&format!("{self} is no valid {}", T::KIND.noun()), &breaches))
    }

    /// Fails if writing would replace anything but an earlier file of the same kind.
    pub(super) fn claim(&self, kind: FileKind) -> Result<()> {
        if !self.exists() || self.base.read(&self.path)?.trim().is_empty() {
            return Ok(());
        }
        match self.record()?.is_ok_and(|record| FileKind::of(&record) == Some(kind)) {
            true => Ok(()),
            false => Err(Error::invalid(format!("{self} exists, and is no {}", kind.noun()))
                .with_hint(NextStep::ChooseAnotherOutput)),
        }
    }

    pub(super) fn write(&self, record: &Record) -> Result<()> {
        let json = format!("{:#}\n", record.value);
        self.base.write(&self.path, json.as_bytes()).map_err(|cause| self.named_in_full(cause))
    }

    /// Errors name a path from the base on.
    fn named_in_full(&self, error: Error) -> Error {
        Error::new(error.kind(), error.to_string().replacen(&self.path, &self.to_string(), 1))
    }
}

impl fmt::Display for RunFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.project_path() {
            Some("") => f.write_str("."),
            Some(path) => f.write_str(path),
            None => self.base.path().join(&self.path).display().fmt(f),
        }
    }
}

/// The typed content of one kind of file.
pub trait Format: DeserializeOwned {
    const KIND: FileKind;
}

/// A file that has the fields of its format.
pub struct Parsed<T> {
    pub file: RunFile,
    pub record: Record,
    pub data: T,
}

impl<T: Format> Parsed<T> {
    pub fn new(file: &RunFile, record: Record) -> Result<Self, Vec<Diagnostic>> {
        let breaches = rules::form(&record, T::KIND);
        if !breaches.is_empty() {
            return Err(breaches);
        }
        match T::deserialize(&record.value) {
            Ok(data) => Ok(Self { file: file.clone(), record, data }),
            Err(cause) => Err(vec![record.malformed("", format!("cannot be read: {cause}"))]),
        }
    }

    /// What is about to be written to `file`, held to the same rules as what is read.
    pub fn draft(file: &RunFile, data: &T) -> Result<Self>
    where
        T: Serialize,
    {
        let json = serde_json::to_string_pretty(data).map_err(|cause| Error::invalid(cause.to_string()))?;
        let record = Record::of_json(&file.to_string(), json).map_err(|breach| vec![breach]);
        record.and_then(|record| Self::new(file, record)).map_err(|breaches| not_written(file, &breaches))
    }
}

/// The error for a file that would break rules. It has no lines to name yet.
pub fn not_written(file: &RunFile, breaches: &[Diagnostic]) -> Error {
    let causes: String = breaches.iter().map(|breach| format!("\n  {}", breach.message)).collect();
    Error::invalid(format!("{file} was not written:{causes}"))
}

fn refusal(summary: &str, breaches: &[Diagnostic]) -> Error {
    let causes: String = breaches.iter().map(|breach| format!("\n  {}", breach.with_rule_name())).collect();
    Error::invalid(format!("{summary}:{causes}"))
}
