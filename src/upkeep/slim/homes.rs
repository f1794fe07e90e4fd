//! The folders that parts go to.

use foldhash::HashSet;

use super::parts::Homes;
use super::record;
use super::sessions::Session;
use super::settings::{RuleForm, SETTINGS};
use super::sources::Source;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::index::View;

/// Where the parts of each source go, and the hosts' rule folders that git would not share.
///
/// A part with a scope becomes a rule of the costliest host that loads its source and has such rules.
pub fn find(
    view: View,
    sources: &[Source],
    wanted: &[&Session],
    all: &[Session],
    into: Option<&str>,
) -> Result<(Homes, Vec<String>)> {
    let is_shared = |folder: &str| {
        view.hides_path(&paths::join(folder, "any-part.md"))
            .is_none()
    };
    let folder = view
        .root()
        .relative(into.unwrap_or(&SETTINGS.folder))?
        .to_string();
    if !is_shared(&folder) {
        let error = Error::invalid(format!(
            "{folder}/ is private or ignored by git, so other clones would lack the parts"
        ));
        return Err(error.with_hint("name another folder for the parts".to_owned()));
    }
    if SETTINGS
        .rule_forms
        .iter()
        .any(|form| paths::is_within(&folder, &form.folder))
    {
        let error = Error::invalid(format!(
            "a host would always load the parts in {folder}/ that have no scope"
        ));
        return Err(error.with_hint("name another folder for the parts".to_owned()));
    }
    if view.hides_path(record::FILE).is_some() {
        let error = Error::invalid(format!(
            "git ignores {}, so other clones could not undo the moves",
            record::FILE
        ));
        return Err(error.with_hint(format!("add the line `!{}` to .gitignore", record::FILE)));
    }

    let mut ignored = Vec::new();
    let mut form_for = |source: &Source| {
        let hosts = wanted
            .iter()
            .copied()
            .chain(all)
            .filter(|session| session.loads(&source.path))
            .filter_map(|session| session.agent);
        let mut forms = hosts.filter_map(|host| {
            SETTINGS
                .rule_forms
                .iter()
                .find(|form| form.host == host.name())
        });
        let first = forms
            .clone()
            .next()
            .filter(|_| into.is_none() && source.is_chosen)?;
        let form = forms.find(|form| is_shared(&form.folder));
        if form.is_none() && !ignored.contains(&first.folder) {
            ignored.push(first.folder.clone());
        }
        form
    };
    let forms: Vec<Option<&'static RuleForm>> = sources.iter().map(&mut form_for).collect();

    let mut taken = HashSet::default();
    for folder in forms
        .iter()
        .flatten()
        .map(|form| &form.folder)
        .chain([&folder])
    {
        let listing = view
            .root()
            .resolve(folder)?
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        taken.extend(
            listing.map(|entry| {
                paths::join(folder, &entry.file_name().to_string_lossy()).to_lowercase()
            }),
        );
    }
    Ok((
        Homes {
            folder,
            forms,
            taken,
        },
        ignored,
    ))
}
