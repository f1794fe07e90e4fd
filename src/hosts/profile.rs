//! The form of a file under `config/hosts/`. A path that starts with `~/` is the user's own.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::caps::{Cap, Unit};
use super::imports::ImportSyntax;
use crate::base::tokens::Tokenizer;
use crate::document::Node;
use crate::document::metadata::comma_list;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub title: String,
    /// Absent where the host's models vary, or their vocabulary is not built in.
    pub tokenizer: Option<Tokenizer>,
    /// Paths that show that a project uses this host.
    pub signs: Vec<String>,
    /// What it loads that ctxdex cannot see, besides its own prompt and tools.
    pub uncounted: String,
    pub home: Option<Home>,
    /// Its JSON or TOML settings. Later files win, and lists add up.
    #[serde(default)]
    pub settings: Vec<String>,
    /// The setting that lists globs of absolute paths not to load.
    pub exclude_setting: Option<String>,
    pub imports: Option<Imports>,
    /// What it loads, in order.
    pub sources: Vec<Source>,
    pub hook: Option<Hook>,
    #[serde(default)]
    pub setup: Setup,
}

/// The host's folder in the user's home, and the environment variable that moves it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Home {
    pub folder: String,
    pub variable: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Imports {
    pub syntax: ImportSyntax,
    pub hops: usize,
}

/// Files that a host finds and treats alike.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    /// Why these files are loaded, as reports put it.
    pub via: String,
    /// Globs. `{repository}` is the repository's path, with `-` for all but letters and digits.
    pub files: Vec<String>,
    /// The setting that names more of them.
    pub setting: Option<String>,
    /// Tried if `files` finds nothing in any folder.
    pub fallback: Vec<String>,
    pub folders: Folders,
    /// Whether the first file found in a folder hides the others.
    pub first_only: bool,
    pub only: Option<FieldTest>,
    pub unless: FieldTest,
    pub strips: Vec<Stripped>,
    /// Present if the host shows the model a line about each file instead of its text.
    pub lists: Option<Listing>,
    pub caps: Vec<Cap>,
}

/// Where a source's globs are tried. The user's own files come first on the way down, else last.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Folders {
    /// The project's root.
    #[default]
    Root,
    /// The folder in which the host is started.
    Current,
    /// From the repository's root to the current folder.
    Down,
    /// From the filesystem's root to the current folder.
    DownFromTop,
    /// From the current folder to the repository's root.
    Up,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stripped {
    Frontmatter,
    /// HTML comments that are blocks of their own.
    Comments,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Listing {
    /// The frontmatter fields that follow the name.
    pub fields: Vec<String>,
    /// Whether the first paragraph stands in for absent fields.
    pub or_opening: bool,
    /// Whether the line has the file's path.
    pub path: bool,
    /// Whether a second file of the same name is listed too.
    pub namesakes: bool,
}

/// Frontmatter fields, each with the values that pass. With none listed, any value does.
#[derive(Default, Deserialize)]
pub struct FieldTest(BTreeMap<String, Vec<String>>);

/// How the host talks to a session-start hook.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hook {
    pub reply: serde_json::Value,
    /// The JSON pointer to the place in `reply` that takes the context.
    pub context_at: String,
    /// The reply's key for a message to the user.
    pub warning_key: Option<String>,
    pub cap: Option<OutputCap>,
    /// The environment variable that holds the folder in which the session began.
    pub project_variable: Option<String>,
    /// Input keys that only this host sends. They give it away when it runs another host's hooks.
    #[serde(default)]
    pub input_marks: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OutputCap {
    pub size: usize,
    pub unit: Unit,
}

/// What `init` writes for the host.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// The files that can import AGENTS.md. The first that exists is used, or else the first.
    pub import_into: Vec<String>,
    pub entries: Vec<SetupEntry>,
}

/// A hook or a server in one of the host's settings files.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SetupEntry {
    pub what: String,
    /// The first that exists is used, or else the first.
    pub files: Vec<String>,
    /// The keys that lead to the entry, or to its list.
    pub at: Vec<String>,
    /// Whether it is an item in a list, as hooks are.
    pub is_item: bool,
    /// Its value in JSON, or its whole table in TOML.
    pub text: String,
    /// What a new file must hold besides.
    pub new_file: Option<String>,
    /// What the user still has to do.
    pub note: Option<String>,
}

impl Source {
    pub fn admits(&self, fields: &Node) -> bool {
        self.only.as_ref().is_none_or(|test| test.passes(fields)) && !self.unless.passes(fields)
    }
}

impl FieldTest {
    fn passes(&self, fields: &Node) -> bool {
        self.0.iter().any(|(name, wanted)| {
            let fits =
                |value: &String| wanted.is_empty() || wanted.iter().any(|it| it.eq_ignore_ascii_case(value));
            fields.get(name).is_some_and(|node| comma_list(node).iter().any(fits))
        })
    }
}
