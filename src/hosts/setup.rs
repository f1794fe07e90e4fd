//! The entries that set a host up, and whether a project has them.

use serde::Deserialize;
use serde_json::Value;

use super::{Host, mcp, settings};
use crate::base::paths;
use crate::base::root::Root;

/// The plugins that stand in for hooks in OpenCode, by the names of their files.
const PLUGINS: [(&str, &str); 2] = [
    (
        "ctxdex.js",
        include_str!("../../config/init/opencode-plugin.js"),
    ),
    (
        "ctxdex-suggest.js",
        include_str!("../../config/init/opencode-suggest.js"),
    ),
];
/// An entry with this in its text stands for one entry for each tool that only reads.
const READ_ONLY_TOOL: &str = "{read_only_tool}";

/// What is written for a host.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// The host whose entries serve this one too.
    pub same_as: Option<String>,
    /// The files that can import AGENTS.md. The first that exists is used, or else the first.
    pub import_into: Vec<String>,
    /// Where the import goes if another host would follow it there, and so send AGENTS.md twice.
    pub import_apart: Option<String>,
    /// What the host will ask of the user.
    pub approvals: Vec<String>,
    entries: Vec<SetupEntry>,
}

/// One thing in a host's settings.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetupEntry {
    pub kind: EntryKind,
    /// Whether only earlier releases wrote it, so that it is taken out wherever it is found.
    #[serde(default)]
    pub is_retired: bool,
    /// The first that exists is used, or else the first.
    pub files: Vec<String>,
    /// The keys that lead to the entry, or to its list.
    #[serde(default)]
    pub at: Vec<String>,
    /// Its value in JSON, its whole table in TOML, or a plugin's whole file.
    #[serde(default)]
    pub text: String,
    /// What a new file must hold besides.
    pub new_file: Option<String>,
}

/// What an entry in a host's settings does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EntryKind {
    /// Gives a session its opening context.
    StartHook,
    /// Gives it again at a prompt, if the host has dropped it.
    PromptHook,
    /// Gives a sub-agent a short opening.
    SubagentHook,
    /// Names the documents that a prompt most likely needs.
    SuggestHook,
    /// Gives the rules for a file that a tool has worked on.
    FileHook,
    /// Does the work of the hooks in a host that has none.
    Plugin,
    /// Starts the MCP server.
    Server,
    /// Lets the server or a read-only tool run without a question.
    Grant,
    /// Is needed by the file's format.
    Setting,
}

impl EntryKind {
    /// How a hook of this kind is known for ctxdex's, whatever the user has added to its command.
    fn hook_command(self) -> Option<&'static str> {
        match self {
            Self::StartHook | Self::PromptHook | Self::SubagentHook => Some("ctxdex start"),
            Self::SuggestHook | Self::FileHook => Some("ctxdex suggest"),
            Self::Plugin | Self::Server | Self::Grant | Self::Setting => None,
        }
    }

    fn is_among(self, hooks: &Value) -> bool {
        self.hook_command()
            .is_some_and(|command| hooks.to_string().contains(command))
    }
}

impl Host {
    /// The host whose settings files this one is set up in.
    pub(crate) fn set_up_as(self) -> Self {
        self.profile()
            .setup
            .same_as
            .as_deref()
            .map_or(self, Self::named)
    }

    /// Its entries, retired ones included, in the order in which they are written.
    pub(crate) fn setup_entries(self) -> Vec<SetupEntry> {
        let mut entries = Vec::new();
        for entry in &self.set_up_as().profile().setup.entries {
            let with_text = |text: String| SetupEntry {
                text,
                ..entry.clone()
            };
            if entry.kind == EntryKind::Plugin {
                let plugin = PLUGINS
                    .iter()
                    .find(|(name, _)| paths::name(&entry.files[0]) == *name);
                let (_, source) = plugin.expect("a profile names a plugin that exists");
                entries.push(with_text(
                    source.lines().flat_map(|line| [line, "\n"]).collect(),
                ));
            } else if entry.text.contains(READ_ONLY_TOOL) {
                let tools = mcp::read_only_tools();
                entries
                    .extend(tools.map(|tool| with_text(entry.text.replace(READ_ONLY_TOOL, tool))));
            } else {
                entries.push(entry.clone());
            }
        }
        entries
    }

    /// The hook in this host's own settings that gives the opening context, if the project has it.
    pub(crate) fn own_hook(self, root: &Root) -> Option<InstalledHook> {
        let entries = &self.set_up_as().profile().setup.entries;
        let entry = entries
            .iter()
            .find(|entry| matches!(entry.kind, EntryKind::StartHook | EntryKind::Plugin))?;
        entry.files.iter().find_map(|path| {
            let text = root.read(path).ok()?;
            let call = match entry.kind {
                EntryKind::Plugin => text,
                _ => entry
                    .found_in(&settings::parse(path, &text).ok()?)
                    .filter(|hooks| entry.kind.is_among(hooks))?
                    .to_string(),
            };
            Some(InstalledHook {
                path: path.clone(),
                gives_private: call.contains("--private"),
            })
        })
    }
}

/// A hook that a project has.
pub struct InstalledHook {
    /// The file that holds it.
    pub path: String,
    pub gives_private: bool,
}

impl SetupEntry {
    /// Whether it is an item in a list, and not the value of a key.
    pub fn is_item(&self) -> bool {
        self.kind == EntryKind::Grant || self.kind.hook_command().is_some()
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.text).expect("a profile's entries are valid")
    }

    /// What stands at its place in a file's `values`: for an item, the list.
    pub fn found_in<'v>(&self, values: &'v Value) -> Option<&'v Value> {
        self.at.iter().try_fold(values, |value, key| value.get(key))
    }

    /// Whether a file with these `values` has it, as written here or in the user's own way.
    pub fn is_in(&self, values: &Value) -> bool {
        self.found_in(values).is_some_and(|found| match self.kind {
            kind if kind.hook_command().is_some() => kind.is_among(found),
            EntryKind::Grant => found
                .as_array()
                .is_some_and(|items| items.contains(&self.value())),
            _ => true,
        })
    }
}
