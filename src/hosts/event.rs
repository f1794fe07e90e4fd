//! What a hook's input says has happened, in terms that are the same for every host.

use std::path::PathBuf;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::built_in::built_in;
use serde_json::Value;

use super::shell;

/// How ctxdex's own program and MCP tools are known among an agent's calls.
const OWN_NAME: &str = "ctxdex";

static TOOLS: LazyLock<Tools> = LazyLock::new(|| built_in!("tools"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tools {
    read: Vec<String>,
    edit: Vec<String>,
    path_keys: Vec<String>,
    patch_marks: Vec<String>,
    shell: Vec<String>,
    folder_keys: Vec<String>,
    file_programs: Vec<String>,
    skill: Vec<String>,
    skill_keys: Vec<String>,
    unmarked_subagent: Vec<String>,
    result_keys: Vec<String>,
}

/// Names one agent's context: that of a session, or of a sub-agent in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionId {
    /// The host's ID for the session.
    pub session: String,
    /// Its ID for the sub-agent.
    pub subagent: Option<String>,
}

/// Something that an agent or its user has done.
#[derive(Debug, PartialEq)]
pub enum HookEvent {
    /// The user has sent this prompt.
    Prompt(String),
    /// A tool has worked on files, or fetched documents.
    Tool(ToolUse),
    /// The agent has loaded the skill with this name.
    Skill(String),
    /// The host is compacting the context, and will run no hook for a start.
    Compaction,
    /// A sub-agent has ended, and what it was given passed for given to its parent.
    UnmarkedSubagent,
}

/// One finished call of a tool.
#[derive(Debug, PartialEq)]
pub struct ToolUse {
    pub access: Access,
    /// Absolute, or relative to the folder in which the hook runs.
    pub files: Vec<PathBuf>,
    /// Whether ctxdex answered, so that the result names the documents that it quotes.
    pub is_own: bool,
    /// All the text that the tool returned.
    pub result: String,
}

/// How an agent came to work on a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    /// With the host's tool for reading.
    #[default]
    Read,
    /// With a tool that changes or creates it.
    Edit,
    /// With a shell command.
    Shell,
}

impl SessionId {
    /// The main agent of the session with this ID.
    pub fn new(session: impl Into<String>) -> Self {
        Self {
            session: session.into(),
            subagent: None,
        }
    }

    /// The agent that a hook's `input` is about.
    pub(crate) fn in_input(input: &Value) -> Option<Self> {
        // Copilot CLI gives a sub-agent a session ID of its own.
        let session = text_at(
            input,
            &[
                "parent_agent_id",
                "session_id",
                "sessionId",
                "conversation_id",
            ],
        )?;
        Some(Self {
            session: session.into(),
            subagent: text_at(input, &["agent_id"]).map(String::from),
        })
    }
}

impl HookEvent {
    /// Whether it follows a call of a tool.
    pub fn is_from_tool(&self) -> bool {
        !matches!(self, Self::Prompt(_) | Self::Compaction)
    }

    /// `None` for an event that has no bearing on documents.
    pub fn in_input(input: &Value) -> Option<Self> {
        if text_at(input, &["hook_event_name"])
            .is_some_and(|name| name.eq_ignore_ascii_case("PreCompact"))
        {
            return Some(Self::Compaction);
        }
        let Some(tool) = text_at(input, &["tool_name"]) else {
            return Some(Self::Prompt(
                without_hook_text(text_at(input, &["prompt"])?).into(),
            ));
        };
        let arguments = &input["tool_input"];
        let is_among = |names: &[String]| names.iter().any(|name| name == tool);
        let (access, files, is_own) = if is_among(&TOOLS.skill) {
            return Some(Self::Skill(text_at(arguments, &TOOLS.skill_keys)?.into()));
        } else if is_among(&TOOLS.unmarked_subagent) {
            return Some(Self::UnmarkedSubagent);
        } else if is_among(&TOOLS.read) {
            (Access::Read, named_files(arguments), false)
        } else if is_among(&TOOLS.edit) {
            (Access::Edit, named_files(arguments), false)
        } else if is_among(&TOOLS.shell) {
            let commands = shell::commands(text_at(arguments, &["command"])?);
            let is_own = commands.iter().any(|command| command.program() == OWN_NAME);
            (
                Access::Shell,
                shell::files(&commands, &TOOLS.file_programs),
                is_own,
            )
        } else {
            (Access::Read, Vec::new(), tool.contains(OWN_NAME))
        };
        if files.is_empty() && !is_own {
            return None;
        }
        let folders = [
            text_at(input, &["cwd"]),
            text_at(arguments, &TOOLS.folder_keys),
        ];
        let folder: PathBuf = folders.into_iter().flatten().collect();
        let mut files: Vec<PathBuf> = files.into_iter().map(|file| folder.join(file)).collect();
        // A command's other arguments, such as patterns, name no file.
        files.retain(|file| {
            if access == Access::Shell {
                file.is_file()
            } else {
                !file.is_dir()
            }
        });
        let results = TOOLS.result_keys.iter().filter_map(|key| input.get(key));
        let result = results.map(all_text).collect();
        (is_own || !files.is_empty()).then_some(Self::Tool(ToolUse {
            access,
            files,
            is_own,
            result,
        }))
    }
}

/// The first of `keys` that holds some text.
fn text_at<'v>(object: &'v Value, keys: &[impl AsRef<str>]) -> Option<&'v str> {
    keys.iter()
        .filter_map(|key| object.get(key.as_ref())?.as_str())
        .find(|text| !text.is_empty())
}

fn named_files(arguments: &Value) -> Vec<PathBuf> {
    if let Some(path) = text_at(arguments, &TOOLS.path_keys) {
        return vec![path.into()];
    }
    let patched = |line: &str| {
        TOOLS
            .patch_marks
            .iter()
            .find_map(|mark| Some(line.strip_prefix(mark)?.trim().into()))
    };
    all_text(arguments).lines().filter_map(patched).collect()
}

/// Every string in `value`, on lines of its own. Hosts also pass JSON on as a string.
fn all_text(value: &Value) -> String {
    match value {
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ (Value::Object(_) | Value::Array(_))) => all_text(&inner),
            _ => format!("{text}\n"),
        },
        Value::Array(items) => items.iter().map(all_text).collect(),
        Value::Object(members) => members.values().map(all_text).collect(),
        _ => String::new(),
    }
}

/// Without a terminal, Gemini CLI puts the opening context in front of the prompt.
fn without_hook_text(prompt: &str) -> &str {
    prompt
        .rsplit_once("</hook_context>")
        .map_or(prompt, |(_, typed)| typed)
        .trim()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn files(tool: &str, arguments: Value) -> Vec<PathBuf> {
        match HookEvent::in_input(
            &json!({"cwd": "/kiln", "tool_name": tool, "tool_input": arguments}),
        ) {
            Some(HookEvent::Tool(used)) => used.files,
            _ => Vec::new(),
        }
    }

    #[test]
    fn each_host_names_its_files_in_its_own_way() {
        let expected = [PathBuf::from("/kiln/api/q.sql")];
        assert_eq!(
            files("Write", json!({"file_path": "/kiln/api/q.sql"})),
            expected
        );
        assert_eq!(
            files("replace", json!({"file_path": "api/q.sql"})),
            expected
        );
        assert_eq!(
            files("read", json!({"filePath": "/kiln/api/q.sql"})),
            expected
        );
        let patch =
            "*** Begin Patch\n*** Add File: api/q.sql\n+*** Add File: no.sql\n*** End Patch\n";
        assert_eq!(files("apply_patch", json!({"command": patch})), expected);
        assert!(files("Glob", json!({"path": "api"})).is_empty());
    }

    #[test]
    fn the_opening_context_is_no_part_of_a_prompt() {
        let input = json!({"prompt": "<hook_context>Fire slowly.</hook_context>\n\nSay hello."});
        assert_eq!(
            HookEvent::in_input(&input),
            Some(HookEvent::Prompt("Say hello.".into()))
        );
    }
}
