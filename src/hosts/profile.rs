//! The form of a file under `config/hosts/`. A path that starts with `~/` is the user's own.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::caps::Cap;
use super::file_tree::FileTree;
use super::hook::Hook;
use super::imports::ImportSyntax;
use super::mcp::Mcp;
use super::setup::Setup;
use super::wording::Wording;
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
    /// What it loads that ctxdex does not count, besides its own prompt and tools.
    pub uncounted: String,
    pub home: Option<Home>,
    /// Its JSON or TOML settings. Later files win, and lists add up.
    #[serde(default)]
    pub settings: Vec<String>,
    /// The setting that lists globs of absolute paths not to load.
    pub exclude_setting: Option<String>,
    /// What it writes once, before the first file that it sends whole.
    #[serde(default)]
    pub preamble_tokens: usize,
    /// What it writes around a file that it sends whole, unless the source says otherwise.
    #[serde(default)]
    pub around: Wording,
    /// Whether it passes over a file that has the text of one that it has loaded.
    #[serde(default)]
    pub skips_copies: bool,
    pub imports: Option<Imports>,
    /// What it loads, in order.
    pub sources: Vec<Source>,
    pub file_tree: Option<FileTree>,
    pub hook: Hook,
    pub mcp: Mcp,
    pub setup: Setup,
}

/// The host's folder in the user's home, and the environment variable that moves it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Home {
    pub folder: String,
    pub variable: String,
}

/// How the host follows `@path`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Imports {
    pub syntax: ImportSyntax,
    pub hops: usize,
    #[serde(default)]
    pub repeats: Repeats,
    /// Whether a project's import is dropped unless it lies below the folder in which the host starts.
    #[serde(default)]
    pub below_start_only: bool,
    /// If present, a file with any other extension is not imported.
    pub extensions: Option<Vec<String>>,
    /// What it writes around an imported file, if that differs from any other.
    pub around: Option<Wording>,
    /// What it writes in place of an import that names no file.
    pub failed: Option<Wording>,
}

/// How often a host sends a file that is imported more than once.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Repeats {
    #[default]
    Once,
    /// Once for each instruction file that leads to it.
    OncePerFile,
    Always,
}

/// Files that a host finds and treats alike.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    pub kind: SourceKind,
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
    pub unscoped: Option<Unscoped>,
    /// The fields that a file must have: all of them, or with `needs_any`, one.
    pub needs: Vec<String>,
    pub needs_any: bool,
    pub strips: Vec<Stripped>,
    pub ignores_imports: bool,
    /// Present if the host shows the model a line about each file instead of its text.
    pub lists: Option<Listing>,
    /// What the host writes once, before the first of these files.
    pub preamble: Wording,
    /// What it writes around each.
    pub around: Option<Wording>,
    pub caps: Vec<Cap>,
}

/// What the files of a source are to the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    /// The project's instructions, such as AGENTS.md.
    #[default]
    Instructions,
    /// The user's instructions for every project.
    UserInstructions,
    /// Instructions that one of the host's settings names.
    InstructionsSetting,
    /// A file in a folder of rules.
    Rule,
    /// What the agent has noted for itself.
    Memory,
    /// A skill or a command.
    Skill,
    /// The definition of a sub-agent.
    Subagent,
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
    /// The repository's root and the current folder, but none between them.
    Ends,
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

/// How a host lists files.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Listing {
    /// A file's line. It may hold `{name}`, `{description}`, `{path}`, `{below}` for the path below
    /// the glob's folder, and the name of any frontmatter field.
    pub line: String,
    /// The line of a file whose description does not fit.
    pub bare: String,
    /// The frontmatter fields that make up the description.
    pub fields: Vec<String>,
    /// Whether the first paragraph stands in for absent fields.
    pub or_opening: bool,
    /// What the host writes once for each folder that it lists files from.
    pub per_folder: Wording,
    /// Whether the host knows a file by its own name or its folder's, whatever its frontmatter says.
    pub known_by_file: bool,
    /// Whether a second file of the same name is listed too.
    pub namesakes: bool,
}

/// Frontmatter fields, each with the values that pass. With none listed, any value does.
#[derive(Default, Deserialize)]
pub struct FieldTest(BTreeMap<String, Vec<String>>);

/// Admits a rule that has no globs in `field`, or one of the globs in `or`, which match any file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unscoped {
    field: String,
    or: Vec<String>,
}

impl Source {
    /// Whether the host takes a file with this frontmatter.
    pub fn admits(&self, fields: &Node) -> bool {
        let has = |name: &String| fields.get(name).and_then(Node::text).is_some();
        let has_needed = if self.needs_any {
            self.needs.iter().any(has)
        } else {
            self.needs.iter().all(has)
        };
        has_needed
            && self.only.as_ref().is_none_or(|test| test.passes(fields))
            && self
                .unscoped
                .as_ref()
                .is_none_or(|test| test.passes(fields))
            && !self.unless.passes(fields)
    }
}

impl FieldTest {
    fn passes(&self, fields: &Node) -> bool {
        self.0.iter().any(|(name, wanted)| {
            let is_wanted = |value: &String| {
                wanted.is_empty() || wanted.iter().any(|other| other.eq_ignore_ascii_case(value))
            };
            fields
                .get(name)
                .is_some_and(|node| comma_list(node).iter().any(is_wanted))
        })
    }
}

impl Unscoped {
    fn passes(&self, fields: &Node) -> bool {
        let globs = fields.get(&self.field).map(comma_list).unwrap_or_default();
        globs.is_empty() || globs.iter().any(|glob| self.or.contains(glob))
    }
}
