//! Sets a project up for its agents, and takes that out again.
//!
//! Every edit only inserts text, and has an inverse that needs nothing but the project's files.

mod drafts;
mod entries;
mod json;
mod kept;
mod lines;
mod report;

use self::drafts::Drafts;
use self::kept::Kept;
pub use self::report::{Edit, EditAction, InitReport};
use crate::base::config::{Config, OWN_FILE};
use crate::base::error::Result;
use crate::base::paths;
use crate::base::root::Root;
use crate::hosts::{AGENTS_FILE, Host, find_imports, survey};
use crate::index::Project;

const CONFIG: &str = include_str!("../../../config/init/ctxdex.toml");
const LESSON: &str = include_str!("../../../config/init/lesson.md");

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

/// Adds the config, a few lines in AGENTS.md, and each host's hook and MCP server. If one of
/// the files cannot be parsed, none is written.
pub fn run(project: &Project, request: &InitRequest) -> Result<InitReport> {
    let root = project.root();
    let mut agents = match (request.agents.is_empty(), request.remove) {
        (false, _) => request.agents.clone(),
        (true, false) => Host::in_use(root),
        (true, true) => Host::all().collect(),
    };
    agents.sort();
    agents.dedup();
    let mut plan = Plan::new(root)?;
    match request.remove {
        true => plan.take_out(&agents)?,
        false => plan.put_in(&agents)?,
    }
    if !request.dry_run {
        plan.drafts.write(&plan.kept)?;
    }
    let InitRequest { dry_run, remove, .. } = *request;
    Ok(InitReport { agents, dry_run, remove, edits: plan.drafts.edits(), notes: plan.notes })
}

/// Whether `host`'s own settings run the session-start hook.
pub(crate) fn has_hook(root: &Root, host: Host) -> bool {
    let mut hooks = host.profile().setup.entries.iter().filter(|entry| entry.is_item);
    Plan::new(root).is_ok_and(|mut plan| hooks.any(|entry| plan.has(entry)))
}

struct Plan<'a> {
    root: &'a Root,
    drafts: Drafts<'a>,
    kept: Kept,
    /// Whether the project has never been set up, so that all that is there is the user's.
    is_first: bool,
    notes: Vec<String>,
}

impl<'a> Plan<'a> {
    fn new(root: &'a Root) -> Result<Self> {
        let mut drafts = Drafts::new(root);
        let text = drafts.read(AGENTS_FILE)?.unwrap_or_default();
        let block = lines::block(AGENTS_FILE, &text)?;
        let kept = block.clone().map(|range| Kept::read(&text[range])).unwrap_or_default();
        Ok(Self { root, drafts, kept, is_first: block.is_none(), notes: Vec::new() })
    }

    fn put_in(&mut self, hosts: &[Host]) -> Result<()> {
        Config::load(self.root)?;
        if self.drafts.read(OWN_FILE)?.is_none() {
            self.drafts.set(OWN_FILE, Some(CONFIG.into()), "config")?;
        }
        let mut taught = vec![AGENTS_FILE.to_owned()];
        for &host in hosts {
            taught.extend(self.lead_to_agents_file(host)?);
            for entry in &host.profile().setup.entries {
                self.add(entry)?;
            }
        }
        if hosts.is_empty() {
            let note =
                "No agent has files here, so none has a hook or the MCP server: `ctxdex init --agent NAME`.";
            self.notes.push(note.into());
        }
        // The block carries the record of what was there before, so it is written last.
        taught.iter().try_for_each(|path| self.keep_if_empty(path))?;
        let lesson = format!("{LESSON}{}", self.kept.line());
        taught.iter().try_for_each(|path| self.put_block(path, &lesson, "how to query"))
    }

    /// Imports AGENTS.md for a host that would not load it. If the host loads a copy instead, that
    /// file is returned, to be kept equal.
    fn lead_to_agents_file(&mut self, host: Host) -> Result<Option<String>> {
        let survey = survey::of_host(self.root, host, "", false, &|_, _| true)?;
        let real = self.root.resolve(AGENTS_FILE)?;
        let text = self.root.read_optional(AGENTS_FILE)?;
        let files = &host.profile().setup.import_into;
        if let Some(holder) = text.as_ref().and_then(|text| survey.holder_of(&real, text)) {
            return Ok((holder.real != real && files.contains(&holder.path)).then(|| holder.path.clone()));
        }
        let (Some(path), Some(rules)) = (self.first_existing(files), host.profile().imports) else {
            let note = format!("{} does not load {AGENTS_FILE} here: another file hides it.", host.title());
            self.notes.extend(text.map(|_| note));
            return Ok(None);
        };
        let imports = find_imports(&self.drafts.read(path)?.unwrap_or_default(), rules.syntax);
        let leads_there =
            |target: &str| paths::follow(paths::parent(path), target).is_some_and(|it| it == AGENTS_FILE);
        if !imports.iter().any(|import| leads_there(&import.target)) {
            self.keep_if_empty(path)?;
            let import = format!("@{}{AGENTS_FILE}\n", "../".repeat(path.matches('/').count()));
            self.put_block(path, &import, "import of AGENTS.md")?;
        }
        Ok(None)
    }

    fn take_out(&mut self, hosts: &[Host]) -> Result<()> {
        for host in hosts {
            let setup = &host.profile().setup;
            setup.entries.iter().try_for_each(|entry| self.subtract(entry))?;
            let agents_file = self.root.real(AGENTS_FILE)?;
            for path in &setup.import_into {
                if self.may_hold_ours(path) && self.root.real(path)? != agents_file {
                    self.take_block(path, "ctxdex's lines")?;
                }
            }
        }
        let others = Host::all().filter(|host| !hosts.contains(host));
        if others.flat_map(|host| &host.profile().setup.entries).any(|entry| self.has(entry)) {
            return Ok(());
        }
        self.take_block(AGENTS_FILE, "how to query")?;
        match self.drafts.read(OWN_FILE)? {
            Some(text) if text.lines().eq(CONFIG.lines()) => self.drafts.set(OWN_FILE, None, "config")?,
            Some(_) if !self.is_first => {
                self.notes.push(format!("{OWN_FILE} has settings of yours, and stays."))
            }
            _ => {}
        }
        Ok(())
    }

    /// A removal passes over any other file, which then need not be valid.
    fn may_hold_ours(&self, path: &str) -> bool {
        self.root.read(path).is_ok_and(|text| text.contains("ctxdex"))
    }

    /// The first of `files` that exists, or else the first.
    fn first_existing<'f>(&self, files: &'f [String]) -> Option<&'f str> {
        files.iter().find(|path| self.root.exists(path)).or(files.first()).map(String::as_str)
    }

    fn keep_if_empty(&mut self, path: &str) -> Result<()> {
        if self.drafts.read(path)?.is_some_and(|text| text.is_empty()) {
            self.kept.insert(path, "");
        }
        Ok(())
    }

    /// The file's text, with nothing of the user's left in the block.
    fn clear_block(&mut self, path: &str) -> Result<String> {
        let text = self.drafts.read(path)?.unwrap_or_default();
        let Some(moved) = lines::with_additions_above(path, &text, is_own_line)? else { return Ok(text) };
        self.notes.push(format!("{path}: the lines that you wrote in ctxdex's block are kept, outside it."));
        Ok(moved)
    }

    fn put_block(&mut self, path: &str, body: &str, what: &str) -> Result<()> {
        let text = self.clear_block(path)?;
        self.drafts.set(path, Some(lines::with_block(path, &text, body)?), what)
    }

    fn take_block(&mut self, path: &str, what: &str) -> Result<()> {
        let text = self.clear_block(path)?;
        let Some(block) = lines::block(path, &text)? else { return Ok(()) };
        let rest = lines::without(&text, block);
        let stays = !rest.is_empty() || self.kept.get(path).is_some();
        self.drafts.set(path, stays.then_some(rest), what)
    }
}

/// Whether `line` is one that init writes between the markers.
fn is_own_line(line: &str) -> bool {
    let is_import = line.strip_prefix('@').is_some_and(|it| it.trim_start_matches("../") == AGENTS_FILE);
    is_import || line.starts_with(kept::OPENING) || LESSON.lines().any(|own| own == line)
}
