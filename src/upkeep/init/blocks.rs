//! The marked blocks in instruction files: the one in AGENTS.md, and the imports that lead to it.

use super::{InitNote, Installer, Part, kept, lines};
use crate::base::error::Result;
use crate::base::paths;
use crate::hosts::profile::Source;
use crate::hosts::{AGENTS_FILE, Host, find_imports, survey};

const AGENTS_BLOCK: &str = include_str!("../../../config/init/agents-block.md");
/// What earlier releases wrote, which must not be taken for the user's own lines.
const EARLIER_BLOCK: &str = include_str!("../../../config/init/agents-block-earlier.md");

impl Installer<'_> {
    /// Teaches the agent in each of these files.
    pub(super) fn put_agents_blocks(&mut self, paths: &[String]) -> Result<()> {
        paths.iter().try_for_each(|path| self.keep_if_empty(path))?;
        let body: String = AGENTS_BLOCK.lines().flat_map(|line| [line, "\n"]).collect();
        let body = body + &self.kept.line();
        paths
            .iter()
            .try_for_each(|path| self.put_block(path, &body, Part::AgentsBlock))
    }

    /// Whether the project was last set up by a release that granted no tools.
    pub(super) fn has_earlier_block(&self) -> bool {
        let last_line = EARLIER_BLOCK.lines().last().unwrap_or_default();
        self.old_block
            .as_ref()
            .is_some_and(|block| block.contains(last_line))
    }

    /// Imports AGENTS.md for a host that would not load it. If the host loads a copy instead, that
    /// file is returned, to be kept equal. `hosts` are all that are being set up.
    pub(super) fn lead_to_agents_file(
        &mut self,
        host: Host,
        hosts: &[Host],
    ) -> Result<Option<String>> {
        let setup = &host.profile().setup;
        let own_import = self.file_with_own_import(host)?;
        let text = self.root.read_optional(AGENTS_FILE)?;
        if own_import.is_none() {
            let survey = survey::instructions_of(self.root, host, "", &|_, _| true)?;
            let real = self.root.resolve(AGENTS_FILE)?;
            if let Some(holder) = text.as_ref().and_then(|text| survey.holder_of(&real, text)) {
                let is_copy = holder.real != real && setup.import_into.contains(&holder.path);
                return Ok(is_copy.then(|| holder.path.clone()));
            }
        }
        if setup.import_into.is_empty() {
            self.notes
                .extend(text.map(|_| InitNote::AgentsFileHidden(host)));
            return Ok(None);
        }
        let wanted = self.place_for_import(host, hosts)?;
        if let Some(path) = own_import.filter(|path| Some(*path) != wanted) {
            self.take_block(path, Part::Import)?;
        }
        if let Some(path) = wanted {
            self.keep_if_empty(path)?;
            let import = format!(
                "@{}{AGENTS_FILE}\n",
                "../".repeat(path.matches('/').count())
            );
            self.put_block(path, &import, Part::Import)?;
        }
        Ok(None)
    }

    /// Takes ctxdex's blocks out of the host's own instruction files.
    pub(super) fn take_imports(&mut self, host: Host) -> Result<()> {
        let agents_file = self.root.real(AGENTS_FILE)?;
        for path in import_files(host) {
            if self.may_hold_ours(path) && self.root.real(path)? != agents_file {
                self.take_block(path, Part::Import)?;
            }
        }
        Ok(())
    }

    pub(super) fn take_block(&mut self, path: &str, part: Part) -> Result<()> {
        let text = self.clear_block(path)?;
        let Some(block) = lines::block(path, &text)? else {
            return Ok(());
        };
        let rest = lines::without(&text, block);
        let stays = !rest.is_empty() || self.kept.get(path).is_some();
        self.set(path, stays.then_some(&rest), part)
    }

    fn file_with_own_import(&mut self, host: Host) -> Result<Option<&'static str>> {
        for path in import_files(host) {
            let text = self.plan.read(path)?.unwrap_or_default();
            if lines::block(path, &text)?
                .is_some_and(|block| text[block].lines().any(is_own_import))
            {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Where `host` needs an import of AGENTS.md, if anywhere.
    fn place_for_import(&mut self, host: Host, hosts: &[Host]) -> Result<Option<&'static str>> {
        let profile = host.profile();
        // A host that falls back on AGENTS.md also finds it from a subfolder, where an import fails.
        let falls_back = |source: &&Source| source.fallback.iter().any(|name| name == AGENTS_FILE);
        if let Some(source) = profile.sources.iter().find(falls_back)
            && !source.files.iter().any(|path| self.has_users_text(path))
        {
            return Ok(None);
        }
        let Some(path) = self.first_existing(&profile.setup.import_into) else {
            return Ok(None);
        };
        if self.imports_agents_file(host, path)? {
            return Ok(None);
        }
        let would_send_twice = |other: &Host| {
            let follows = |source: &Source| {
                !source.ignores_imports && source.files.iter().any(|name| name == path)
            };
            *other != host
                && other.profile().imports.is_some()
                && other.profile().sources.iter().any(follows)
        };
        let in_play = [hosts, &Host::in_use(self.root)].concat();
        let is_shared = Host::all().filter(would_send_twice).any(|other| {
            in_play
                .iter()
                .any(|host| host.set_up_as() == other.set_up_as())
        });
        Ok(profile
            .setup
            .import_apart
            .as_deref()
            .filter(|_| is_shared)
            .or(Some(path)))
    }

    /// Whether the user's own lines in `path` import AGENTS.md.
    fn imports_agents_file(&mut self, host: Host, path: &str) -> Result<bool> {
        let Some(rules) = &host.profile().imports else {
            return Ok(false);
        };
        let mut text = self.plan.read(path)?.unwrap_or_default();
        if let Some(block) = lines::block(path, &text)? {
            text.replace_range(block, "");
        }
        let leads_there = |target: &str| {
            paths::follow(paths::parent(path), target).as_deref() == Some(AGENTS_FILE)
        };
        Ok(find_imports(&text, rules.syntax)
            .iter()
            .any(|import| leads_there(&import.target)))
    }

    /// Whether `path` would exist without ctxdex's block.
    fn has_users_text(&self, path: &str) -> bool {
        let is_only_ours = |text: &str| {
            let is_all_block =
                matches!(lines::block(path, text), Ok(Some(block)) if block.len() == text.len());
            is_all_block
                && matches!(
                    lines::with_additions_above(path, text, is_own_line),
                    Ok(None)
                )
        };
        self.root.exists(path)
            && (self.kept.get(path).is_some()
                || !self.root.read(path).is_ok_and(|text| is_only_ours(&text)))
    }

    fn keep_if_empty(&mut self, path: &str) -> Result<()> {
        if self.plan.read(path)?.is_some_and(|text| text.is_empty()) {
            self.kept.insert(path, "");
        }
        Ok(())
    }

    /// The file's text, with nothing of the user's left in the block.
    fn clear_block(&mut self, path: &str) -> Result<String> {
        let text = self.plan.read(path)?.unwrap_or_default();
        let Some(moved) = lines::with_additions_above(path, &text, is_own_line)? else {
            return Ok(text);
        };
        self.notes.push(InitNote::LinesMoved(path.into()));
        Ok(moved)
    }

    fn put_block(&mut self, path: &str, body: &str, part: Part) -> Result<()> {
        let text = self.clear_block(path)?;
        self.set(path, Some(&lines::with_block(path, &text, body)?), part)
    }
}

/// The files in which a host may have been given an import.
fn import_files(host: Host) -> impl Iterator<Item = &'static str> {
    let setup = &host.profile().setup;
    setup
        .import_into
        .iter()
        .chain(&setup.import_apart)
        .map(String::as_str)
}

fn is_own_import(line: &str) -> bool {
    line.trim()
        .strip_prefix('@')
        .is_some_and(|path| path.trim_start_matches("../") == AGENTS_FILE)
}

/// Whether `line` is one that is written between the markers.
fn is_own_line(line: &str) -> bool {
    is_own_import(line)
        || line.starts_with(kept::OPENING)
        || AGENTS_BLOCK
            .lines()
            .chain(EARLIER_BLOCK.lines())
            .any(|own| own == line)
}
