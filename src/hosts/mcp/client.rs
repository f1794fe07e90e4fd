//! Just enough of an MCP client to ask a server for its tools, over standard input and output.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::ToolList;
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::{limits, text};

/// As long as the most patient host waits for a server.
const PATIENCE: Duration = Duration::from_secs(30);
const MESSAGE_CHARS: usize = 200;

/// Starts a server, reads its instructions and tools, and stops it.
pub(super) fn list_tools<'a>(
    root: &Root,
    command_line: &[&str],
    variables: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<ToolList> {
    let Some((program, arguments)) = command_line.split_first() else {
        return Err(Error::invalid(
            "it has no command, and a server at a URL is not asked",
        ));
    };
    let mut command = Command::new(expand(program, root));
    command.args(arguments.iter().map(|argument| expand(argument, root)));
    command.envs(variables.map(|(name, value)| (name, expand(value, root))));
    let mut connection = Connection::start(command.current_dir(root.path()), program)?;

    let client = json!({"name": "ctxdex", "version": env!("CARGO_PKG_VERSION")});
    let greeting =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let welcome = connection.request("initialize", greeting)?;
    connection.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
    let instructions = welcome["instructions"].as_str().unwrap_or_default().into();
    let mut list = ToolList {
        instructions,
        tools: Vec::new(),
    };

    let mut next_page = welcome["capabilities"].get("tools").map(|_| json!({}));
    while let Some(parameters) = next_page {
        let page = connection.request("tools/list", parameters)?;
        list.tools
            .extend(page["tools"].as_array().into_iter().flatten().cloned());
        next_page = page["nextCursor"]
            .as_str()
            .map(|cursor| json!({ "cursor": cursor }));
    }
    Ok(list)
}

/// `text` with the variables that hosts allow in a server's entry: `${NAME}`, `${NAME:-DEFAULT}`,
/// `${env:NAME}` and `${workspaceFolder}`.
fn expand(text: &str, root: &Root) -> String {
    let mut pieces = text.split("${");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (reference, rest) = piece.split_once('}').unwrap_or(("", piece));
        let (name, default) = reference.split_once(":-").unwrap_or((reference, ""));
        let value = match name.trim_start_matches("env:") {
            "workspaceFolder" | "CLAUDE_PROJECT_DIR" => root.path().to_string_lossy().into(),
            name => std::env::var(name).unwrap_or_else(|_| default.into()),
        };
        expanded.extend([&value, rest]);
    }
    expanded
}

struct Connection {
    server: Child,
    messages: Receiver<Value>,
    deadline: Instant,
    last_id: u64,
}

impl Connection {
    fn start(command: &mut Command, program: &str) -> Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = command
            .spawn()
            .map_err(|cause| Error::io(text::unbroken(program), cause))?;
        let output = server
            .stdout
            .take()
            .expect("the output is piped")
            .take(limits::FILE_BYTES);
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            // Some servers print a banner, which hosts pass over too.
            let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
            lines
                .filter_map(|line| serde_json::from_slice(&line).ok())
                .try_for_each(|json| sender.send(json))
        });
        Ok(Self {
            server,
            messages,
            deadline: Instant::now() + PATIENCE,
            last_id: 0,
        })
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let input = self.server.stdin.as_mut().expect("the input is piped");
        input
            .write_all(format!("{message}\n").as_bytes())
            .map_err(|cause| ended().with_cause(cause))
    }

    fn request(&mut self, method: &str, parameters: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": parameters}),
        )?;
        loop {
            let left = self.deadline.saturating_duration_since(Instant::now());
            let message = self
                .messages
                .recv_timeout(left)
                .map_err(|cause| match cause {
                    RecvTimeoutError::Timeout => Error::invalid(format!(
                        "it gave no answer in {} seconds",
                        PATIENCE.as_secs()
                    )),
                    RecvTimeoutError::Disconnected => ended(),
                })?;
            if message["id"] != self.last_id || message.get("method").is_some() {
                continue;
            }
            return message.get("result").cloned().ok_or_else(|| {
                let cause = message["error"]["message"].as_str().unwrap_or_default();
                Error::invalid(format!(
                    "it refused {method}: {}",
                    text::one_line(cause, MESSAGE_CHARS)
                ))
            });
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Closed input ends a server that a launcher such as npx has started in its turn.
        drop(self.server.stdin.take());
        if let Err(cause) = self.server.kill().and_then(|()| self.server.wait()) {
            log::warn!("cannot stop an MCP server: {cause}");
        }
    }
}

fn ended() -> Error {
    Error::invalid("it ended without an answer")
}
