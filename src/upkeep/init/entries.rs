//! Puts a hook or a server into a host's settings, and takes it out.

use serde_json::{Value, json};

use super::json::Container;
use super::kept::place;
use super::{Plan, lines};
use crate::base::error::{Error, Result};
use crate::hosts::profile::SetupEntry;
use crate::hosts::settings::{is_toml, parse};

/// In the record of what was there before, stands for a whole entry.
const USERS_OWN: &str = "entry";
const HOOK_COMMAND: &str = "ctxdex start";

impl Plan<'_> {
    /// Whether the host has this entry, as ctxdex writes it or in the user's own way.
    pub(super) fn has(&mut self, entry: &SetupEntry) -> bool {
        entry.files.iter().any(|path| self.settings(path).is_ok_and(|(_, values)| entry.is_in(&values)))
    }

    pub(super) fn add(&mut self, entry: &SetupEntry) -> Result<()> {
        let Some(path) = self.first_existing(&entry.files) else { return Ok(()) };
        let (old, values) = self.settings(path)?;
        if entry.is_in(&values) {
            if self.is_first {
                self.kept.insert(&place(path, &entry.at), USERS_OWN);
            }
            return Ok(());
        }
        match &old {
            Some(old) if entry.is_vacant(path, old) => self.kept.insert(path, old),
            Some(_) => {}
            None => {
                if let Some(folder) = self.drafts.empty_folder_above(path) {
                    self.kept.insert(folder, "");
                }
            }
        }
        let old =
            old.filter(|old| !entry.is_vacant(path, old)).unwrap_or_else(|| entry.new_file(path).into());
        let new = match is_toml(path) {
            true => Some(lines::append(&old, &entry.text)),
            false => self.insert_json(path, &old, entry),
        };
        let new =
            new.filter(|new| parse(path, new).is_ok_and(|values| entry.is_in(&values))).ok_or_else(|| {
                let at = entry.at.join(".");
                Error::invalid(format!(
                    "{path}: the {} cannot be added: the file has no place for {at}",
                    entry.what
                ))
                .with_hint(format!("add it by hand, and run this again: {}", entry.text.trim_end()))
            })?;
        self.notes.extend(entry.note.clone());
        self.drafts.set(path, Some(new), &entry.what)
    }

    pub(super) fn subtract(&mut self, entry: &SetupEntry) -> Result<()> {
        for path in &entry.files {
            if !self.may_hold_ours(path) {
                continue;
            }
            let (Some(old), values) = self.settings(path)? else { continue };
            if !entry.is_in(&values) || self.kept.get(&place(path, &entry.at)) == Some(USERS_OWN) {
                continue;
            }
            let new = match is_toml(path) {
                true => remove_toml(path, &old, &values, entry),
                false => self.remove_json(path, &old, &values, entry),
            };
            let Some(new) = new else {
                self.notes.push(format!("{path}: the {} is not as init wrote it, and stays.", entry.what));
                continue;
            };
            let before = self.kept.get(path).filter(|before| entry.is_vacant(path, before)).map(String::from);
            self.drafts.set(
                path,
                if entry.is_vacant(path, &new) { before } else { Some(new) },
                &entry.what,
            )?;
        }
        Ok(())
    }

    fn settings(&mut self, path: &str) -> Result<(Option<String>, Value)> {
        let text = self.drafts.read(path)?;
        let refuse = |problem| {
            Error::from(problem).with_hint("nothing was written; correct the file, and run this again")
        };
        let values = parse(path, text.as_deref().unwrap_or_default()).map_err(refuse)?;
        Ok((text, values))
    }

    /// Adds the entry to the deepest container on its way that exists, wrapped in those that don't.
    fn insert_json(&mut self, path: &str, text: &str, entry: &SetupEntry) -> Option<String> {
        let deepest = entry.at.len() - usize::from(!entry.is_item);
        let (depth, container) =
            (0..=deepest).rev().find_map(|it| Some((it, Container::at(text, &entry.at[..it])?)))?;
        if let Some(blank) = container.blank().filter(|_| !entry.is_vacant(path, text)) {
            self.kept.insert(&place(path, &entry.at[..depth]), blank);
        }
        let Some((key, inner_keys)) = entry.at[depth..].split_first() else {
            return Some(container.append(None, &entry.value()));
        };
        let value = if entry.is_item { json!([entry.value()]) } else { entry.value() };
        let value = inner_keys.iter().rfold(value, |value, key| json!({ key: value }));
        // A member of another type is in the way.
        container.position(key).is_none().then(|| container.append(Some(key), &value))
    }

    /// Takes out the entry, then each container that held nothing else and was not there before.
    fn remove_json(&self, path: &str, text: &str, values: &Value, entry: &SetupEntry) -> Option<String> {
        let (found, mut depth) = (entry.found_in(values)?, entry.at.len() - usize::from(!entry.is_item));
        let container = Container::at(text, &entry.at[..depth])?;
        let index = match entry.is_item {
            true => found.as_array()?.iter().position(|item| *item == entry.value())?,
            false => container.position(&entry.at[depth]).filter(|_| *found == entry.value())?,
        };
        let mut text = container.remove(index);
        loop {
            let (keys, container) = (&entry.at[..depth], Container::at(&text, &entry.at[..depth])?);
            let before = self.kept.get(&place(path, keys)).filter(|it| it.trim().is_empty());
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
    Some(lines::without(text, lines::find(text, &entry.text).filter(|_| is_unchanged)?))
}

impl SetupEntry {
    fn value(&self) -> Value {
        serde_json::from_str(&self.text).expect("a profile's entries are valid")
    }

    fn found_in<'v>(&self, values: &'v Value) -> Option<&'v Value> {
        self.at.iter().try_fold(values, |value, key| value.get(key))
    }

    fn is_in(&self, values: &Value) -> bool {
        self.found_in(values).is_some_and(|found| !self.is_item || found.to_string().contains(HOOK_COMMAND))
    }

    fn new_file(&self, path: &str) -> &str {
        self.new_file.as_deref().unwrap_or(if is_toml(path) { "" } else { "{}\n" })
    }

    /// Whether `text` says no more than a new file would.
    fn is_vacant(&self, path: &str, text: &str) -> bool {
        let letters = |text: &str| text.split_whitespace().collect::<String>();
        text.trim().is_empty() || letters(text) == letters(self.new_file(path))
    }
}
