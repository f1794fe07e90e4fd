//! Puts a hook, a server or a grant into a host's settings, and takes it out.

use serde_json::{Value, json};

use super::json::Container;
use super::kept::place;
use super::{InitNote, Installer, Part, lines};
use crate::base::error::{Error, Result};
use crate::hosts::EntryKind;
use crate::hosts::settings::{is_toml, parse};
use crate::hosts::setup::SetupEntry;

/// In the record of what was there before, stands for a whole entry.
const USERS_OWN: &str = "entry";

impl Installer<'_> {
    /// Whether the host has this entry, as ctxdex writes it or in the user's own way.
    pub(super) fn has(&mut self, entry: &SetupEntry) -> bool {
        entry.files.iter().any(|path| match entry.kind {
            EntryKind::Plugin => self.root.exists(path),
            _ => self
                .settings(path)
                .is_ok_and(|(_, values)| entry.is_in(&values)),
        })
    }

    pub(super) fn add(&mut self, entry: &SetupEntry) -> Result<()> {
        let Some(path) = self.first_existing(&entry.files) else {
            return Ok(());
        };
        if entry.kind == EntryKind::Plugin {
            return if self.root.exists(path) {
                Ok(())
            } else {
                self.set(path, Some(&entry.text), Part::Entry(entry.kind))
            };
        }
        let (old, values) = self.settings(path)?;
        if entry.is_in(&values) {
            if self.old_block.is_none()
                || (entry.kind == EntryKind::Grant && self.has_earlier_block())
            {
                self.kept.insert(&entry.place_in(path), USERS_OWN);
            }
            return Ok(());
        }
        let old = match old {
            Some(old) if !entry.is_vacant(path, &old) => old,
            vacant => {
                if let Some(old) = vacant {
                    self.kept.insert(path, &old);
                }
                entry.new_file(path).into()
            }
        };
        let new = if is_toml(path) {
            Some(lines::append(&old, &entry.text))
        } else {
            self.insert_json(path, &old, entry)
        };
        let holds_entry = |new: &String| parse(path, new).is_ok_and(|values| entry.is_in(&values));
        let new = new
            .filter(holds_entry)
            .ok_or_else(|| entry.no_place_in(path))?;
        self.set(path, Some(&new), Part::Entry(entry.kind))
    }

    pub(super) fn subtract(&mut self, entry: &SetupEntry) -> Result<()> {
        for path in &entry.files {
            let is_users = self.old_block.is_none() && entry.is_retired;
            if is_users
                || self.kept.get(&entry.place_in(path)) == Some(USERS_OWN)
                || !self.may_hold_ours(path)
            {
                continue;
            }
            let is_gone = match entry.kind {
                EntryKind::Plugin => self.subtract_plugin(path, entry)?,
                _ => self.subtract_from_settings(path, entry)?,
            };
            // A retired entry may share its place with the one that has replaced it.
            if !is_gone && !entry.is_retired {
                self.notes.push(InitNote::EntryStays {
                    path: path.clone(),
                    kind: entry.kind,
                });
            }
        }
        Ok(())
    }

    /// Returns `false` if the user has changed it.
    fn subtract_plugin(&mut self, path: &str, entry: &SetupEntry) -> Result<bool> {
        let is_unchanged = self
            .plan
            .read(path)?
            .is_none_or(|text| text.lines().eq(entry.text.lines()));
        if is_unchanged {
            self.set(path, None, Part::Entry(entry.kind))?;
        }
        Ok(is_unchanged)
    }

    /// Returns `false` if the user has changed it.
    fn subtract_from_settings(&mut self, path: &str, entry: &SetupEntry) -> Result<bool> {
        let (Some(old), values) = self.settings(path)? else {
            return Ok(true);
        };
        if !entry.is_in(&values) {
            return Ok(true);
        }
        let new = if is_toml(path) {
            remove_toml(path, &old, &values, entry)
        } else {
            self.remove_json(path, &old, &values, entry)
        };
        let Some(new) = new else { return Ok(false) };
        let rest = if entry.is_vacant(path, &new) {
            self.kept
                .get(path)
                .filter(|before| entry.is_vacant(path, before))
                .map(String::from)
        } else {
            Some(new)
        };
        self.set(path, rest.as_deref(), Part::Entry(entry.kind))?;
        Ok(true)
    }

    fn settings(&mut self, path: &str) -> Result<(Option<String>, Value)> {
        let text = self.plan.read(path)?;
        let refuse = |problem| {
            Error::from(problem)
                .with_hint("nothing was written; correct the file, and run this again")
        };
        let values = parse(path, text.as_deref().unwrap_or_default()).map_err(refuse)?;
        Ok((text, values))
    }

    /// Adds the entry to the deepest container on its way that exists, wrapped in those that don't.
    fn insert_json(&mut self, path: &str, text: &str, entry: &SetupEntry) -> Option<String> {
        let container_at = |depth: usize| Some((depth, Container::at(text, &entry.at[..depth])?));
        let (depth, container) = (0..=entry.depth()).rev().find_map(container_at)?;
        if let Some(blank) = container.blank().filter(|_| !entry.is_vacant(path, text)) {
            self.kept.insert(&place(path, &entry.at[..depth]), blank);
        }
        let Some((key, inner_keys)) = entry.at[depth..].split_first() else {
            return Some(container.append(None, &entry.value()));
        };
        let value = if entry.is_item() {
            json!([entry.value()])
        } else {
            entry.value()
        };
        let value = inner_keys
            .iter()
            .rfold(value, |value, key| json!({ key: value }));
        // A member of another type is in the way.
        container
            .position(key)
            .is_none()
            .then(|| container.append(Some(key), &value))
    }

    /// Takes out the entry, then each container that held nothing else and was not there before.
    fn remove_json(
        &self,
        path: &str,
        text: &str,
        values: &Value,
        entry: &SetupEntry,
    ) -> Option<String> {
        let (found, mut depth) = (entry.found_in(values)?, entry.depth());
        let container = Container::at(text, &entry.at[..depth])?;
        let position = if entry.is_item() {
            found
                .as_array()?
                .iter()
                .position(|item| *item == entry.value())?
        } else {
            container
                .position(&entry.at[depth])
                .filter(|_| *found == entry.value())?
        };
        let mut text = container.remove(position);
        loop {
            let (keys, container) = (
                &entry.at[..depth],
                Container::at(&text, &entry.at[..depth])?,
            );
            let before = self
                .kept
                .get(&place(path, keys))
                .filter(|before| before.trim().is_empty());
            match (container.blank(), before, keys.split_last()) {
                (Some(_), Some(before), _) => return Some(container.holding(before)),
                (Some(_), None, Some((key, outer_keys))) => {
                    let outer = Container::at(&text, outer_keys)?;
                    (text, depth) = (outer.remove(outer.position(key)?), depth - 1);
                }
                _ => return Some(text),
            }
        }
    }
}

fn remove_toml(path: &str, text: &str, values: &Value, entry: &SetupEntry) -> Option<String> {
    // Keys that the user has added to the table would fall into the one above it.
    let is_unchanged = entry.found_in(values) == entry.found_in(&parse(path, &entry.text).ok()?);
    Some(lines::without(
        text,
        lines::find(text, &entry.text).filter(|_| is_unchanged)?,
    ))
}

impl SetupEntry {
    /// How many keys lead to the object or list that holds it.
    fn depth(&self) -> usize {
        self.at.len() - usize::from(!self.is_item())
    }

    /// Its name in the record of what was there before. Grants share a list, as do prompt hooks.
    fn place_in(&self, path: &str) -> String {
        match self.kind {
            EntryKind::Grant => {
                format!("{}={}", place(path, &self.at), self.text.trim_matches('"'))
            }
            EntryKind::SuggestHook => format!("{}=suggest", place(path, &self.at)),
            _ => place(path, &self.at),
        }
    }

    fn new_file(&self, path: &str) -> &str {
        self.new_file
            .as_deref()
            .unwrap_or(if is_toml(path) { "" } else { "{}\n" })
    }

    /// Whether `text` says no more than a new file would.
    fn is_vacant(&self, path: &str, text: &str) -> bool {
        let letters = |text: &str| text.split_whitespace().collect::<String>();
        text.trim().is_empty() || letters(text) == letters(self.new_file(path))
    }

    fn no_place_in(&self, path: &str) -> Error {
        let (what, keys) = (Part::Entry(self.kind), self.at.join("."));
        Error::invalid(format!(
            "{path}: the {what} cannot be added: the file has no place for {keys}"
        ))
        .with_hint(format!(
            "add it by hand, and run this again: {}",
            self.text.trim_end()
        ))
    }
}
