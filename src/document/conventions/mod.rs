//! Ways of working, such as decision records and OpenSpec: where their documents lie, and where
//! they say how far the work has come. Each is a file under `config/conventions/`.

mod apply;
mod status_line;
mod task_list;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use self::status_line::parse_state;
use self::task_list::Progress;
use super::frontmatter::Frontmatter;
use super::metadata::Status;
use crate::base::config::FORMAT;
use crate::base::{built_in, paths, text};

/// The name and JSON of each convention's file, as `build.rs` found them.
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/conventions.rs"));

static CONVENTIONS: LazyLock<Vec<Convention>> = LazyLock::new(|| {
    let parse = |(name, text): &(&str, &str)| built_in::parse(name, text);
    FILES.iter().map(parse).collect()
});

/// One way of working.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Convention {
    /// It covers the documents anywhere below a folder with one of these names,
    below: Vec<String>,
    /// and those whose file names start like this.
    name_prefixes: Vec<String>,
    /// The kind of a covered document that has a state, and names no kind itself.
    pub kind: Option<String>,
    /// Whether a covered document may give its state in its body.
    pub status_line: bool,
    /// Whether covered documents are kept word for word, and found without links.
    pub is_record: bool,
    /// The states that mean something else here than elsewhere.
    states: BTreeMap<String, Status>,
    change: Option<ChangeLayout>,
    /// The names of YAML files that give the state of the documents beside them.
    status_files: Vec<String>,
}

/// How a convention lays out a piece of work that takes a whole folder.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ChangeLayout {
    /// How the path of the folder that holds the changes ends.
    parent: String,
    /// Whether the name of a change starts with a digit.
    #[serde(default)]
    is_numbered: bool,
    /// The file whose check boxes tell how far the change has come.
    tasks: String,
    /// The document that stands for the change.
    lead: String,
    /// The command that archives a change, given its name, if moving the folder is not enough.
    archive_command: Option<String>,
}

/// One piece of work that takes a whole folder.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    pub folder: &'a str,
    layout: &'static ChangeLayout,
}

impl Convention {
    /// The convention of the document at `path`. Its name decides, or else the nearest folder.
    pub fn of(path: &str) -> Option<&'static Self> {
        let name = paths::name(path);
        let by_name = CONVENTIONS.iter().find(|convention| {
            convention.name_prefixes.iter().any(|prefix| {
                name.get(..prefix.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
            })
        });
        let by_folder = |folder: &str| {
            CONVENTIONS.iter().find(|convention| {
                convention
                    .below
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(folder))
            })
        };
        by_name.or_else(|| paths::parent(path).rsplit('/').find_map(by_folder))
    }

    /// What `state` means under this convention, if that is not what it usually means.
    pub fn status_of(&self, state: &str) -> Option<Status> {
        self.states.get(&text::key(state)).copied()
    }
}

impl<'a> Change<'a> {
    /// The change that the file at `path` is a part of.
    pub fn of(path: &'a str) -> Option<Self> {
        paths::ancestors(paths::parent(path)).find_map(Self::at)
    }

    fn at(folder: &'a str) -> Option<Self> {
        let (parent, name) = (paths::parent(folder), paths::name(folder));
        let fits = |layout: &&ChangeLayout| {
            let above = parent.strip_suffix(layout.parent.as_str());
            above.is_some_and(|above| above.is_empty() || above.ends_with('/'))
                && (!layout.is_numbered || name.starts_with(|c: char| c.is_ascii_digit()))
                && !FORMAT
                    .layout
                    .put_away
                    .iter()
                    .any(|put_away| put_away == name)
        };
        let layout = CONVENTIONS
            .iter()
            .filter_map(|convention| convention.change.as_ref())
            .find(fits)?;
        Some(Self { folder, layout })
    }

    pub fn name(&self) -> &'a str {
        paths::name(self.folder)
    }

    /// Whether `path` is the document that stands for the whole change.
    pub fn is_led_by(&self, path: &str) -> bool {
        paths::below(path, self.folder) == Some(&self.layout.lead)
    }

    /// The command that archives it, if moving its folder is not enough.
    pub fn archive_command(&self) -> Option<String> {
        Some(format!(
            "{} {}",
            self.layout.archive_command.as_ref()?,
            text::shell_word(self.name())
        ))
    }

    /// `tasks`, or for a file in a subfolder `billing spec`.
    fn name_of_part(&self, path: &str) -> String {
        let (folder, stem) = (paths::parent(path), paths::stem(path));
        if folder == self.folder {
            stem.into()
        } else {
            format!("{} {stem}", paths::name(folder))
        }
    }

    fn has_task_list(&self, path: &str) -> bool {
        paths::below(path, self.folder) == Some(&self.layout.tasks)
    }
}

/// Which documents a file may give a state to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum StateReach {
    /// The one that differs from it only in its extension.
    Namesake,
    /// Those in its folder.
    Folder,
    /// Those in its folder and below.
    Tree,
}

impl StateReach {
    /// `None` for a file that speaks for no other.
    pub fn of(path: &str) -> Option<Self> {
        let name = paths::name(path);
        if paths::is_yaml(name) {
            let is_named =
                !paths::parent(path).is_empty() && state_file_names().any(|known| known == name);
            return Some(if is_named {
                Self::Folder
            } else {
                Self::Namesake
            });
        }
        let is_task_list = state_file_names().any(|known| known == name)
            && Change::at(paths::parent(path)).is_some_and(|change| change.has_task_list(path));
        is_task_list.then_some(Self::Tree)
    }
}

/// The fixed names of the files that may give other documents their state.
pub(crate) fn state_file_names() -> impl Iterator<Item = &'static str> {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let task_lists = CONVENTIONS
            .iter()
            .filter_map(|convention| Some(&convention.change.as_ref()?.tasks));
        let status_files = CONVENTIONS
            .iter()
            .flat_map(|convention| &convention.status_files);
        task_lists.chain(status_files).map(String::as_str).collect()
    });
    NAMES.iter().copied()
}

/// The state that `state_file`, which holds `text`, gives to the document at `path`.
pub(crate) fn state_from_file(path: &str, state_file: &str, text: &str) -> Option<String> {
    if paths::is_yaml(state_file) {
        let fields = Frontmatter::of_yaml(text).fields;
        let written = fields.first_field(&FORMAT.fields.state)?.text()?;
        return parse_state(written, 1).map(|stated| stated.state);
    }
    let progress = Progress::of(text);
    // A change under way is one item of work, so only its lead shows up as such.
    let is_lead = Change::of(path).is_some_and(|change| change.is_led_by(path));
    progress
        .state()
        .filter(|_| is_lead || progress.is_complete())
        .map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_a_folder_directly_below_its_parent() {
        let folder = |path| Change::of(path).map(|change| change.folder);
        assert_eq!(
            folder("openspec/changes/glaze/specs/kiln/spec.md"),
            Some("openspec/changes/glaze")
        );
        assert_eq!(
            folder("app/specs/001-glaze/plan.md"),
            Some("app/specs/001-glaze")
        );
        assert_eq!(
            folder("openspec/changes/archive/2026-01-01-glaze/tasks.md"),
            None
        );
        assert_eq!(folder("openspec/specs/kiln/spec.md"), None);
        assert_eq!(folder("myspecs/001-glaze/plan.md"), None);
    }
}
