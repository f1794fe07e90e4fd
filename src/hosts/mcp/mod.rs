//! The MCP servers in a host's settings, and what their tool lists cost.

mod client;

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::disk::Disk;
use super::profile::Folders;
use super::wording::Wording;
use super::{Host, settings};
use crate::base::built_in::built_in;
use crate::base::error::Result;
use crate::base::root::Root;
use crate::base::{paths, text};

static OWN_SERVER: LazyLock<OwnServer> = LazyLock::new(|| built_in!("mcp"));

/// What ctxdex's own server lists. A test keeps the file equal to that.
static OWN_LISTS: LazyLock<OwnLists> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../config/tool-lists.json"))
        .expect("the tool lists are valid")
});

#[derive(Deserialize)]
struct OwnServer {
    core_tools: Vec<String>,
    arguments: OwnArguments,
}

#[derive(Deserialize)]
struct OwnArguments {
    command: String,
    processkit: String,
    all_tools: String,
    private: String,
}

#[derive(Deserialize)]
struct OwnLists {
    native: ToolList,
    processkit: ToolList,
}

/// What a server tells a host when it starts.
#[derive(Clone, Default, Deserialize)]
pub(crate) struct ToolList {
    pub instructions: String,
    tools: Vec<Value>,
}

/// Where a host finds servers, and what it sends of each.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Mcp {
    /// The name that it gives to a server.
    client: Option<String>,
    /// The first to name a server wins.
    files: Vec<ServerFile>,
    folders: Folders,
    /// The key with which a server's entry names the only tools to offer.
    only_key: Option<String>,
    /// With `{server}`, `{name}`, and in JSON `{description}` and `{schema}`.
    tool: Wording,
    /// With `{server}` and `{instructions}`.
    instructions: Wording,
    /// In characters.
    pub instructions_cap: Option<usize>,
    /// What it writes once, before the first server's instructions.
    pub preamble_tokens: usize,
    /// Whether the instructions carry the opening context where the host runs no hook.
    pub carries_opening: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ServerFile {
    path: String,
    key: String,
}

/// A server that a host starts.
pub(crate) struct Server {
    pub name: String,
    /// The settings file that names it.
    pub path: String,
    entry: Value,
}

/// Whether ctxdex's tool of this name is one that agents use in every task.
pub fn is_core_tool(name: &str) -> bool {
    OWN_SERVER.core_tools.iter().any(|core| core == name)
}

/// The names of ctxdex's own tools that change nothing.
pub(super) fn read_only_tools() -> impl Iterator<Item = &'static str> {
    let read_only = OWN_LISTS
        .native
        .tools
        .iter()
        .filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    read_only.map(name_of)
}

impl Host {
    /// The host that gives this name as an MCP client.
    pub fn of_client(name: &str) -> Option<Self> {
        Self::all().find(|host| host.profile().mcp.client.as_deref() == Some(name))
    }

    /// Whether it is offered only the core tools, unless the user asks for all. Their schemas
    /// then stand in every request, and say all that the server's instructions would.
    pub fn gets_core_tools(self) -> bool {
        let mcp = &self.profile().mcp;
        mcp.client.is_some() && mcp.tool.text.contains("{schema}")
    }

    /// The servers that it starts in the project's `folder`.
    pub(crate) fn servers(self, root: &Root, folder: &str, user: bool) -> Result<Vec<Server>> {
        let profile = self.profile();
        let disk = Disk {
            host_home: profile.home.as_ref(),
            ..Disk::new(root, folder, user)?
        };
        let mut servers: Vec<Server> = Vec::new();
        let mut names = foldhash::HashSet::default();
        for folder in disk.folders(profile.mcp.folders) {
            for file in &profile.mcp.files {
                let found = servers_in(&disk, folder, file)?.into_iter();
                servers.extend(found.filter(|server| names.insert(server.name.clone())));
            }
        }
        servers
            .retain(|server| server.entry["enabled"] != false && server.entry["disabled"] != true);
        Ok(servers)
    }

    /// What it sends of a server that lists `list`.
    pub(crate) fn sends_of(self, server: &Server, list: &ToolList) -> Wording {
        let mcp = &self.profile().mcp;
        let mut sent = Wording::default();
        if !list.instructions.is_empty() {
            let kept: String = list
                .instructions
                .chars()
                .take(mcp.instructions_cap.unwrap_or(usize::MAX))
                .collect();
            sent.add(
                &mcp.instructions
                    .filled(&[("server", &server.name), ("instructions", &kept)]),
            );
        }
        let only = mcp
            .only_key
            .as_ref()
            .and_then(|key| server.entry.get(key)?.as_array());
        let is_offered = |tool: &&Value| {
            only.is_none_or(|names| {
                names
                    .iter()
                    .any(|name| name == "*" || name == name_of(tool))
            })
        };
        for tool in list.tools.iter().filter(is_offered) {
            sent.add(&mcp.tool.filled(&[
                ("server", &server.name),
                ("name", name_of(tool)),
                ("description", &tool["description"].to_string()),
                ("schema", &tool["inputSchema"].to_string()),
            ]));
        }
        sent
    }
}

fn servers_in(
    disk: &Disk,
    folder: Option<&std::path::Path>,
    file: &ServerFile,
) -> Result<Vec<Server>> {
    let Some(place) = disk.find(folder, &file.path)?.pop() else {
        return Ok(Vec::new());
    };
    let Some(real) = disk.real(&place) else {
        return Ok(Vec::new());
    };
    let path = disk.name(&place);
    let values = disk
        .read(&path, &real)
        .and_then(|(text, _)| Ok(settings::parse(&path, &text)?));
    let values = values.unwrap_or_else(|error| {
        log::warn!("the host starts no server from this file: {error}");
        Value::Null
    });
    let server = |(name, entry): (&String, &Value)| Server {
        name: text::unbroken(name),
        path: path.clone(),
        entry: entry.clone(),
    };
    Ok(values[&file.key]
        .as_object()
        .into_iter()
        .flatten()
        .map(server)
        .collect())
}

impl Server {
    /// If this is ctxdex, what it lists for `host`.
    pub fn own_list(&self, host: Host) -> Option<ToolList> {
        let (command, arguments) = (self.command_line(), &OWN_SERVER.arguments);
        let has = |word: &str| command.contains(&word);
        if paths::stem(command.first()?) != "ctxdex" || !has(&arguments.command) {
            return None;
        }
        if has(&arguments.processkit) {
            return Some(OWN_LISTS.processkit.clone());
        }
        let mut list = OWN_LISTS.native.clone();
        if host.gets_core_tools() && !has(&arguments.all_tools) {
            list.instructions.clear();
            list.tools.retain(|tool| is_core_tool(name_of(tool)));
        }
        Some(list)
    }

    /// Whether it was told to serve private documents.
    pub fn gives_private(&self) -> bool {
        self.command_line()
            .contains(&OWN_SERVER.arguments.private.as_str())
    }

    /// Starts it in the project, and asks what it lists.
    pub fn ask(&self, root: &Root) -> Result<ToolList> {
        let variables = ["env", "environment"]
            .into_iter()
            .filter_map(|key| self.entry[key].as_object());
        let variables = variables
            .flatten()
            .filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
        client::list_tools(root, &self.command_line(), variables)
    }

    /// The program and its arguments. Empty for a server at a URL.
    fn command_line(&self) -> Vec<&str> {
        let parts = [&self.entry["command"], &self.entry["args"]].into_iter();
        let words = parts.flat_map(|part| {
            part.as_array()
                .map_or(std::slice::from_ref(part), Vec::as_slice)
        });
        words.filter_map(Value::as_str).collect()
    }
}

fn name_of(tool: &Value) -> &str {
    tool["name"].as_str().unwrap_or_default()
}
