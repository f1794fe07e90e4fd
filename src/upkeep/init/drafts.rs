//! The files as they will be. Nothing is written until every edit has been worked out.

use std::fs;

use super::kept::Kept;
use super::{Edit, EditAction};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::root::Root;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Drafts<'a> {
    root: &'a Root,
    files: Vec<Draft>,
}

struct Draft {
    /// With links followed, so that a file with two names has one draft.
    path: String,
    mark: &'static str,
    before: Option<String>,
    after: Option<String>,
    reasons: Vec<String>,
}

impl<'a> Drafts<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self { root, files: Vec::new() }
    }

    /// A file's text with its own line ends, and the edits so far.
    pub fn read(&mut self, path: &str) -> Result<Option<String>> {
        Ok(self.draft(path)?.after.clone())
    }

    /// Replaces a file's text, or with `None` deletes it.
    pub fn set(&mut self, path: &str, text: Option<String>, reason: &str) -> Result<()> {
        let draft = self.draft(path)?;
        if draft.after != text {
            draft.after = text;
            draft.reasons.push(reason.into());
        }
        Ok(())
    }

    /// The nearest folder above `path` that exists, if it is empty.
    pub fn empty_folder_above<'p>(&self, path: &'p str) -> Option<&'p str> {
        let folder = folders_above(path).find(|folder| self.root.exists(folder))?;
        fs::read_dir(self.root.resolve(folder).ok()?).ok()?.next().is_none().then_some(folder)
    }

    pub fn write(&self, kept: &Kept) -> Result<()> {
        for Draft { path, mark, after, .. } in self.changed() {
            match after {
                Some(text) => self.root.write(path, [mark, text.as_str()].concat().as_bytes())?,
                None => self.delete(path, kept)?,
            }
        }
        Ok(())
    }

    pub fn edits(&self) -> Vec<Edit> {
        let edit = |Draft { path, before, after, reasons, .. }: &Draft| {
            let action = match (before, after) {
                (None, _) => EditAction::Create,
                (_, None) => EditAction::Delete,
                _ => EditAction::Update,
            };
            let [before, after] = [before, after].map(|text| text.as_deref().unwrap_or_default());
            // Settings may hold secrets, so the lines around a change are not shown.
            let diff =
                similar::TextDiff::from_lines(before, after).unified_diff().context_radius(0).to_string();
            Edit { path: path.clone(), action, what: reasons.clone(), diff }
        };
        self.changed().map(edit).collect()
    }

    fn changed(&self) -> impl Iterator<Item = &Draft> {
        self.files.iter().filter(|draft| draft.before != draft.after)
    }

    fn delete(&self, path: &str, kept: &Kept) -> Result<()> {
        fs::remove_file(self.root.resolve(path)?).map_err(|cause| Error::io(path, cause))?;
        for folder in folders_above(path).take_while(|folder| kept.get(folder).is_none()) {
            // This fails for a folder that holds anything else.
            if fs::remove_dir(self.root.resolve(folder)?).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn draft(&mut self, path: &str) -> Result<&mut Draft> {
        let path = String::from(self.root.real(path)?);
        if let Some(index) = self.files.iter().position(|draft| draft.path == path) {
            return Ok(&mut self.files[index]);
        }
        let bytes = self.root.exists(&path).then(|| self.root.read_bytes(&path)).transpose()?;
        let refuse =
            || Error::invalid(format!("{path}:1: the text encoding is not UTF-8; save the file as UTF-8"));
        let text =
            bytes.map(|it| String::from_utf8(it).ok().filter(|it| !it.contains('\0')).ok_or_else(refuse));
        let text = text.transpose()?;
        let mark = if text.as_ref().is_some_and(|it| it.starts_with(BYTE_ORDER_MARK)) {
            BYTE_ORDER_MARK
        } else {
            ""
        };
        let before = text.map(|it| it[mark.len()..].to_owned());
        self.files.push(Draft { path, mark, after: before.clone(), before, reasons: Vec::new() });
        Ok(self.files.last_mut().expect("one was just added"))
    }
}

/// Nearest first, without the root.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    paths::ancestors(path).skip(1).take_while(|it| !it.is_empty())
}
