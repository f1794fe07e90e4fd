//! Where the files of a run lie, and reading and writing them.

use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ids::id_from;
use super::kind::FileKind;
use super::rules;
use super::types::Roster;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::next_step::NextStep;
use crate::base::paths;
use crate::base::root::Root;
use crate::document::handoff::record::Record;
use crate::edit::Plan;

/// Folders that hold one sort of a run's files.
const SORTED_FOLDERS: [&str; 3] = ["packets", "orders", "results"];

/// A file or folder of a run. It need not exist yet.
#[derive(Clone, Debug)]
pub struct RunFile {
    /// The project's root, or the filesystem's for a file outside the project.
    base: Root,
    path: String,
    is_inside: bool,
}

/// Naming files.
impl RunFile {
    /// A path in the project. One that leads outside is refused.
    pub fn inside(root: &Root, typed: &str) -> Result<Self> {
        Ok(Self {
            base: root.clone(),
            path: root.relative(typed)?.into(),
            is_inside: true,
        })
    }

    /// A path that the user typed, which may also be absolute or climb out of the project.
    pub fn anywhere(root: &Root, typed: &str) -> Result<Self> {
        let refusal = match Self::inside(root, typed) {
            Ok(file) => return Ok(file),
            Err(refusal) => refusal,
        };
        let absolute = root.path().join(typed);
        let base = Root::at(absolute.ancestors().last().ok_or(refusal.clone())?)?;
        let real = base.resolve(&base.strip(&absolute).ok_or(refusal.clone())?)?;
        match root.strip(&real) {
            Some(path) => Self::inside(root, &path),
            None => Ok(Self {
                path: base.strip(&real).ok_or(refusal)?,
                base,
                is_inside: false,
            }),
        }
    }

    /// Its project path, unless it lies outside.
    pub(crate) fn project_path(&self) -> Option<&str> {
        self.is_inside.then_some(&self.path)
    }

    /// How another file of the run refers to it. The format admits no absolute path.
    pub(crate) fn reference(&self) -> &str {
        self.project_path().unwrap_or(self.name())
    }

    pub(crate) fn name(&self) -> &str {
        match self.path.as_str() {
            "" => self
                .base
                .path()
                .file_name()
                .and_then(|name| name.to_str())
                .unwrap_or_default(),
            path => paths::name(path),
        }
    }

    pub(crate) fn folder(&self) -> Self {
        Self {
            path: paths::parent(&self.path).into(),
            ..self.clone()
        }
    }

    /// The file called `name` in this folder.
    pub(crate) fn child(&self, name: &str) -> Self {
        Self {
            path: paths::join(&self.path, paths::name(name)),
            ..self.clone()
        }
    }
}

/// Finding one's way about a run.
impl RunFile {
    /// The folder of the run that this file belongs to: its own, or the one above that, if the
    /// roster is there or its own is called something like `work_orders`.
    pub(crate) fn run_folder(&self) -> Self {
        let own = self.folder();
        let outer = own.folder();
        let is_sorted = SORTED_FOLDERS.iter().any(|name| own.name().ends_with(name));
        if !own.has_roster() && (outer.has_roster() || is_sorted) {
            outer
        } else {
            own
        }
    }

    /// Whether `path` lies in this run folder, where outputs and evidence belong. A run that has the
    /// whole project for its folder sets nothing apart.
    pub(crate) fn sets_apart(&self, path: &str) -> bool {
        self.project_path()
            .is_some_and(|folder| !folder.is_empty() && paths::is_within(path, folder))
    }

    /// The ID of the run in this folder, where nothing else names it.
    pub(crate) fn run_id(&self) -> String {
        id_from(self.name().trim_start_matches('.'))
    }

    pub(crate) fn roster_file(&self) -> Self {
        self.child(&FileKind::Roster.file_name())
    }

    pub(crate) fn has_roster(&self) -> bool {
        self.roster_file().exists()
    }

    /// The roster that was `given`, or else the one in this folder, if there is one.
    pub(crate) fn roster(&self, given: Option<&Self>) -> Result<Option<Parsed<Roster>>> {
        match given {
            Some(file) => file.read_valid().map(Some),
            None if self.has_roster() => self.roster_file().read_valid().map(Some),
            None => Ok(None),
        }
    }
}

/// Reading and writing.
impl RunFile {
    pub(crate) fn exists(&self) -> bool {
        self.base.exists(&self.path)
    }

    /// The JSON files in this folder and in those directly below it, in order.
    pub(crate) fn json_files(&self) -> Result<Vec<Self>> {
        let folder = self.base.resolve(&self.path)?;
        if !folder.is_dir() {
            return Err(Error::not_found(format!("{self} is not a folder")));
        }
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(folder)
            .max_depth(2)
            .sort_by_file_name()
        {
            let entry = entry.inspect_err(|cause| log::warn!("cannot list all of {self}: {cause}"));
            let path = entry.ok().and_then(|entry| self.base.strip(entry.path()));
            if let Some(path) = path.filter(|path| paths::has_extension(path, &["json"])) {
                files.push(Self {
                    path,
                    ..self.clone()
                });
            }
        }
        Ok(files)
    }

    pub(crate) fn text(&self) -> Result<String> {
        self.base
            .read(&self.path)
            .map_err(|cause| self.named_in_full(cause))
    }

    /// Its data, or why it is not JSON.
    pub(crate) fn record(&self) -> Result<Result<Record, Diagnostic>> {
        Ok(Record::of_json(&self.to_string(), self.text()?))
    }

    /// Its content as a `T`, or how it differs from one.
    pub(crate) fn read<T: Format>(&self) -> Result<Result<Parsed<T>, Vec<Diagnostic>>> {
        Ok(match self.record()? {
            Ok(record) => Parsed::new(self, record),
            Err(breach) => Err(vec![breach]),
        })
    }

    /// Its content as a `T`, for a command that cannot go on without.
    pub(crate) fn read_valid<T: Format>(&self) -> Result<Parsed<T>> {
        self.read()?.map_err(|breaches| {
            let causes: Vec<String> = breaches.iter().map(Diagnostic::with_rule_name).collect();
            Error::invalid(format!(
                "{self} is no valid {}:\n  {}",
                T::KIND.noun(),
                causes.join("\n  ")
            ))
        })
    }

    /// Its content as a `T`, where there need not be one.
    pub(crate) fn read_if_valid<T: Format>(&self) -> Option<Parsed<T>> {
        self.read_valid()
            .inspect_err(|cause| log::debug!("doing without: {cause}"))
            .ok()
    }

    /// An empty plan, in which this file and its neighbours can be written.
    pub(crate) fn plan(&self) -> Plan<'_> {
        Plan::new(&self.base)
    }

    /// Errors name a path from the base on.
    fn named_in_full(&self, error: Error) -> Error {
        if self.is_inside {
            return error;
        }
        let message = error.to_string().replacen(&self.path, &self.to_string(), 1);
        Error::new(error.kind(), message).with_cause(error)
    }
}

impl PartialEq for RunFile {
    fn eq(&self, other: &Self) -> bool {
        self.is_inside == other.is_inside && self.path == other.path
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
            Ok(data) => Ok(Self {
                file: file.clone(),
                record,
                data,
            }),
            Err(cause) => Err(vec![
                record.malformed("", format!("cannot be read: {cause}")),
            ]),
        }
    }

    /// What is about to be written to `file`, held to the same rules as what is read.
    pub fn draft(file: &RunFile, data: &impl Serialize) -> Result<Self> {
        let json = serde_json::to_string_pretty(data)
            .map_err(|cause| Error::invalid(format!("{file}: {cause}")).with_cause(cause))?;
        let record = Record::of_json(&file.to_string(), json)?;
        Self::new(file, record).map_err(|breaches| not_written(file, &breaches))
    }

    /// Adds this file to `plan`. It replaces nothing but an earlier file of the same kind.
    pub fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let json = format!("{:#}\n", self.record.value);
        let is_same_kind = |present: &str| FileKind::of_text(present) == Some(T::KIND);
        plan.write_generated(&self.file.path, &json, T::KIND.noun(), is_same_kind)
            .map_err(|cause| {
                let error = self.file.named_in_full(cause);
                let is_taken = error.kind() == ErrorKind::Invalid && self.file.exists();
                if is_taken {
                    error.with_hint(NextStep::ChooseAnotherOutput)
                } else {
                    error
                }
            })
    }

    /// Writes this file alone.
    pub fn write(&self) -> Result<()> {
        let mut plan = self.file.plan();
        self.add_to(&mut plan)?;
        plan.commit()
            .map_err(|cause| self.file.named_in_full(cause))
    }
}

impl Parsed<Roster> {
    /// The active agents that have `role`, of which there must be one.
    pub fn require(&self, role: &str) -> Result<Vec<&str>> {
        let agents = self.data.agents_for(role);
        if agents.is_empty() {
            let roles = self.data.agents.iter().map(|agent| agent.role.as_str());
            let staffed: Vec<&str> = roles
                .filter(|role| !self.data.agents_for(role).is_empty())
                .collect();
            return Err(Error::invalid(format!(
                "{} has no active agent with the role {role}",
                self.file
            ))
            .with_hint(format!("its roles are: {}", staffed.join(", "))));
        }
        Ok(agents)
    }
}

/// The error for a file that would break rules. It has no lines to name yet.
pub fn not_written(file: &RunFile, breaches: &[Diagnostic]) -> Error {
    let causes: Vec<&str> = breaches
        .iter()
        .map(|breach| breach.message.as_str())
        .collect();
    Error::invalid(format!(
        "{file} was not written:\n  {}",
        causes.join("\n  ")
    ))
}
