//! Sets a project up for its agents, and takes that out again.
//!
//! Every edit only inserts text, and has an inverse that needs nothing but the project's files.

mod blocks;
mod entries;
mod json;
mod kept;
mod lines;

use foldhash::HashMap;
use serde::Serialize;

use self::kept::Kept;
use crate::base::config::{Config, OWN_FILE};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::root::Root;
use crate::edit::{Action, Plan};
use crate::hosts::setup::SetupEntry;
use crate::hosts::{AGENTS_FILE, EntryKind, Host};
use crate::index::Project;

const CONFIG: &str = include_str!("../../../config/init/ctxdex.toml");

/// What to set up, or to take out.
#[derive(Clone, Debug, Default)]
pub struct InitRequest {
    /// With none: the hosts that the project has files for, or every host for a removal.
    pub agents: Vec<Host>,
    /// Take out what an earlier call put in.
    pub remove: bool,
    /// Work out the edits, and write nothing.
    pub dry_run: bool,
}

/// The answer to [`run`].
#[derive(Clone, Debug, Serialize)]
pub struct InitReport {
    /// The hosts concerned.
    pub agents: Vec<Host>,
    /// Whether nothing was written.
    pub dry_run: bool,
    /// Whether this was a removal.
    pub remove: bool,
    /// One for each file that changes.
    pub edits: Vec<Edit>,
    /// What is left for the user to do or to know.
    pub notes: Vec<InitNote>,
}

/// The change to one file.
#[derive(Clone, Debug, Serialize)]
pub struct Edit {
    /// The file.
    pub path: String,
    /// What happens to it.
    pub action: Action,
    /// What goes in or comes out.
    pub what: Vec<Part>,
    /// The changed lines, as the hunks of a unified diff.
    pub diff: String,
}

/// One part of a set-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The project's config file.
    Config,
    /// The lines in AGENTS.md that teach an agent to query.
    AgentsBlock,
    /// The import of AGENTS.md, for a host that would not load it.
    Import,
    /// An entry in a host's settings.
    Entry(EntryKind),
}

/// Something for the user to do or to know.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum InitNote {
    /// No host has files in the project, so none was set up.
    NoHosts,
    /// What this host will ask of the user.
    Approvals(Host),
    /// This host has a file that hides AGENTS.md, and no way to import it.
    AgentsFileHidden(Host),
    /// The user's lines in the block of this file were moved out of it.
    LinesMoved(String),
    /// The config has been changed, and stays.
    ConfigStays,
    /// An entry has been changed, and stays.
    EntryStays {
        /// The settings file.
        path: String,
        /// What the entry is.
        kind: EntryKind,
    },
    /// A file may hold a part of the set-up, but cannot be read.
    Unreadable(Error),
}

/// Adds the config, a few lines in AGENTS.md, and each host's hooks and MCP server, or brings them
/// up to date. If one of the files cannot be parsed, or is saved meanwhile, none is written.
pub fn run(project: &Project, request: &InitRequest) -> Result<InitReport> {
    let InitRequest {
        dry_run, remove, ..
    } = *request;
    let mut agents = request.agents.clone();
    if agents.is_empty() {
        agents = if remove {
            Host::all().collect()
        } else {
            Host::in_use(project.root())
        };
    }
    agents.sort();
    agents.dedup();

    let mut installer = Installer::new(project.root())?;
    if remove {
        installer.take_out(&agents)?;
    } else {
        installer.put_in(&agents)?;
    }
    let edits = installer.edits();
    installer.remove_emptied_folders(&edits);
    if !dry_run {
        installer.plan.commit()?;
    }
    Ok(InitReport {
        agents,
        dry_run,
        remove,
        edits,
        notes: installer.notes,
    })
}

struct Installer<'a> {
    root: &'a Root,
    plan: Plan<'a>,
    /// For each real path, the parts that go in or come out.
    parts: HashMap<String, Vec<Part>>,
    kept: Kept,
    /// The block that AGENTS.md had. Without one, all that is in the project is the user's.
    old_block: Option<String>,
    notes: Vec<InitNote>,
}

impl<'a> Installer<'a> {
    fn new(root: &'a Root) -> Result<Self> {
        let mut plan = Plan::new(root);
        let text = plan.read(AGENTS_FILE)?.unwrap_or_default();
        let old_block = lines::block(AGENTS_FILE, &text)?.map(|range| text[range].to_owned());
        let kept = old_block.as_deref().map(Kept::read).unwrap_or_default();
        Ok(Self {
            root,
            plan,
            parts: HashMap::default(),
            kept,
            old_block,
            notes: Vec::new(),
        })
    }

    fn put_in(&mut self, hosts: &[Host]) -> Result<()> {
        Config::load(self.root)?;
        if self.plan.read(OWN_FILE)?.is_none() {
            self.set(OWN_FILE, Some(CONFIG), Part::Config)?;
        }
        let mut taught = vec![AGENTS_FILE.to_owned()];
        for &host in hosts {
            taught.extend(self.lead_to_agents_file(host, hosts)?);
        }
        for entry in entries_of(hosts) {
            if entry.is_retired {
                self.subtract(&entry)?;
            } else {
                self.add(&entry)?;
            }
        }
        if hosts.is_empty() {
            self.notes.push(InitNote::NoHosts);
        }
        // Where two hosts share a set-up, the notes of the one that owns it cover both.
        let is_covered =
            |host: &Host| host.set_up_as() != *host && hosts.contains(&host.set_up_as());
        self.notes.extend(
            hosts
                .iter()
                .filter(|host| !is_covered(host))
                .copied()
                .map(InitNote::Approvals),
        );
        // The block carries the record of what was there before, so it is written last.
        self.put_agents_blocks(&taught)
    }

    fn take_out(&mut self, hosts: &[Host]) -> Result<()> {
        let is_leaving = |other: &Host| {
            hosts
                .iter()
                .any(|host| host.set_up_as() == other.set_up_as())
        };
        let leaving = entries_of(hosts);
        let mut staying: Vec<Host> = Host::all().filter(|host| !is_leaving(host)).collect();
        staying.retain(|host| self.is_set_up(*host, &leaving));
        let needed = entries_of(&staying);
        // Retired entries go first, or they would look like changed copies of their replacements.
        let mut unwanted: Vec<_> = leaving
            .iter()
            .rev()
            .filter(|entry| !needed.contains(entry))
            .collect();
        unwanted.sort_by_key(|entry| !entry.is_retired);
        for entry in unwanted {
            self.subtract(entry)?;
        }
        hosts.iter().try_for_each(|host| self.take_imports(*host))?;
        if !staying.is_empty() {
            return Ok(());
        }
        self.take_block(AGENTS_FILE, Part::AgentsBlock)?;
        match self.plan.read(OWN_FILE)? {
            Some(text) if text.lines().eq(CONFIG.lines()) => {
                self.set(OWN_FILE, None, Part::Config)?
            }
            Some(_) if self.old_block.is_some() => self.notes.push(InitNote::ConfigStays),
            _ => {}
        }
        Ok(())
    }

    /// Whether `host` has a hook or a server that is not among those `leaving`.
    fn is_set_up(&mut self, host: Host, leaving: &[SetupEntry]) -> bool {
        let is_sign = |entry: &SetupEntry| {
            matches!(
                entry.kind,
                EntryKind::StartHook | EntryKind::Plugin | EntryKind::Server
            ) && !leaving.contains(entry)
        };
        host.setup_entries()
            .iter()
            .any(|entry| is_sign(entry) && self.has(entry))
    }

    /// Replaces a file's text, or with `None` removes the file.
    fn set(&mut self, path: &str, text: Option<&str>, part: Part) -> Result<()> {
        if self.plan.read(path)?.as_deref() == text {
            return Ok(());
        }
        if text.is_some()
            && let Some(folder) = self.empty_folder_above(path)
        {
            self.kept.insert(folder, "");
        }
        let parts = self.parts.entry(self.root.real(path)?.into()).or_default();
        if !parts.contains(&part) {
            parts.push(part);
        }
        match text {
            Some(text) => self.plan.write(path, text),
            None => self.plan.remove(path),
        }
    }

    /// Whether a removal need look into this file. Any other need not even be valid.
    fn may_hold_ours(&mut self, path: &str) -> bool {
        if !self.root.exists(path) {
            return false;
        }
        let bytes = self.root.read_bytes(path).unwrap_or_else(|error| {
            let is_noted = |note: &InitNote| matches!(note, InitNote::Unreadable(known) if known.to_string() == error.to_string());
            if !self.notes.iter().any(is_noted) {
                self.notes.push(InitNote::Unreadable(error));
            }
            Vec::new()
        });
        memchr::memmem::find(&bytes, b"ctxdex").is_some()
    }

    /// The first of `files` that exists, or else the first.
    fn first_existing<'f>(&self, files: &'f [String]) -> Option<&'f str> {
        files
            .iter()
            .find(|path| self.root.exists(path))
            .or(files.first())
            .map(String::as_str)
    }

    /// The nearest folder above `path` that exists, if it is empty.
    fn empty_folder_above<'p>(&self, path: &'p str) -> Option<&'p str> {
        let folder = folders_above(path).find(|folder| self.root.exists(folder))?;
        let mut listing = self.root.resolve(folder).ok()?.read_dir().ok()?;
        listing.next().is_none().then_some(folder)
    }

    fn remove_emptied_folders(&mut self, edits: &[Edit]) {
        for edit in edits.iter().filter(|edit| edit.action == Action::Delete) {
            for folder in
                folders_above(&edit.path).take_while(|folder| self.kept.get(folder).is_none())
            {
                self.plan.remove_folder_if_empty(folder);
            }
        }
    }

    fn edits(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for preview in self.plan.previews() {
            let what = self.parts.get(&preview.path).cloned().unwrap_or_default();
            edits.push(Edit {
                path: preview.path,
                action: preview.action,
                what,
                diff: preview.diff,
            });
        }
        edits
    }
}

/// The entries of these hosts, each once.
fn entries_of(hosts: &[Host]) -> Vec<SetupEntry> {
    let mut entries = Vec::new();
    for entry in hosts.iter().flat_map(|host| host.setup_entries()) {
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    entries
}

/// Nearest first, without the root.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    paths::ancestors(path)
        .skip(1)
        .take_while(|folder| !folder.is_empty())
}
