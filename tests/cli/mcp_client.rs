//! A small MCP client, which talks to the real binary over its standard streams.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};

use serde_json::{Value, json};

use crate::support::{Sandbox, column};

/// A running server. It is killed when this is dropped.
pub struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    last_id: u64,
    /// What each request carries in place of a handshake.
    meta: Option<Value>,
}

impl Client {
    /// `ctxdex mcp` with `flags`, past the `initialize` handshake.
    pub fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        Self::of(&mut sandbox.command(&[&["mcp"], flags].concat()))
    }

    /// The server that `command` starts, past the `initialize` handshake.
    pub fn of(command: &mut Command) -> Self {
        let mut client = Self::spawn(command);
        client.initialize("2025-06-18");
        client
    }

    /// `ctxdex mcp` with `flags`, spoken to in the protocol revision that has no handshake.
    pub fn without_handshake(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let mut client = Self::spawn(&mut sandbox.command(&[&["mcp"], flags].concat()));
        client.meta = Some(json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        }));
        client
    }

    /// A server to which nothing has been said.
    pub fn spawn(command: &mut Command) -> Self {
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        Self {
            server,
            output,
            last_id: 0,
            meta: None,
        }
    }

    pub fn initialize(&mut self, version: &str) -> Value {
        let client = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client});
        let result = self.request("initialize", params)["result"].take();
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        result
    }

    pub fn send(&mut self, line: &str) {
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(format!("{line}\n").as_bytes())
            .unwrap();
    }

    /// The whole response. Anything else on the server's output fails the test.
    #[track_caller]
    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        self.last_id += 1;
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.send(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        );
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let response: Value =
            serde_json::from_str(&line).unwrap_or_else(|cause| panic!("{cause}: {line:?}"));
        assert_eq!(response["id"], self.last_id, "{response}");
        response
    }

    pub fn tools(&mut self) -> Value {
        self.request("tools/list", json!({}))["result"]["tools"].take()
    }

    /// The text blocks of a reply, or the text of a tool error.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Vec<String>, String> {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let result = &response["result"];
        assert!(
            result.is_object() && result.get("structuredContent").is_none(),
            "{response}"
        );
        let blocks = column(&result["content"], "text");
        if result["isError"] == true {
            Err(blocks.concat())
        } else {
            Ok(blocks)
        }
    }

    /// All the text of a call that must succeed.
    #[track_caller]
    pub fn text(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).unwrap().join("\n")
    }

    /// The text of a call that must fail.
    #[track_caller]
    pub fn error(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).unwrap_err()
    }

    /// Closes the server's input, and waits for it to end.
    pub fn close(mut self) -> ExitStatus {
        self.server.wait().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
