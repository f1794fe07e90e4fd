//! Other tools on the same tree, where they are installed.

use std::cell::RefCell;
use std::process::Command;

use serde_json::json;

use crate::mcp_client::Client;
use crate::timing::{Row, Time, measure, once, repeat, run};
use crate::tree::Tree;

pub fn time_tools(tree: &Tree) -> Vec<Row> {
    let is_installed = |program| {
        tree.sandbox
            .program(program)
            .arg("--version")
            .output()
            .is_ok()
    };
    let call = |program, arguments: &[&str]| run(tree.sandbox.program(program).args(arguments));
    let row = |job: &str, time: Time| Row {
        job: job.into(),
        r: tree.r(),
        cli: Some(time),
        ..Row::default()
    };
    let mut rows = Vec::new();
    if is_installed("qmd") {
        rows.push(row(
            "qmd: build",
            once(|| call("qmd", &["collection", "add", tree.folder, "--name", "c"])),
        ));
        rows.push(row(
            "qmd: search",
            repeat(|_| call("qmd", &["search", &tree.word])),
        ));
        rows.push(row(
            "qmd: update, nothing to do",
            repeat(|_| call("qmd", &["update"])),
        ));
    }
    if is_installed("iwe") {
        call("iwe", &["init", "--auto"]);
        rows.push(row(
            "iwe: search",
            repeat(|_| call("iwe", &["find", "--lexical", &tree.word, "-l", "10"])),
        ));
    }
    rows
}

/// Times a server with processkit's tools, and ctxdex's stand-in for it with the same calls.
pub fn time_server(tree: &Tree, command: &str) -> Vec<Row> {
    let mut other = tree.sandbox.program("sh");
    other
        .args(["-c", &format!("exec {command}")])
        .stderr(std::process::Stdio::null());
    let mut rows = Vec::new();
    for (name, mut command) in [
        ("other server", other),
        (
            "mcp --processkit",
            tree.sandbox.command(&["mcp", "--processkit"]),
        ),
    ] {
        let r = tree.r();
        let mut add = |job: &str, time| {
            rows.push(Row {
                job: format!("{name}: {job}"),
                r,
                mcp: Some(time),
                ..Row::default()
            })
        };
        let (spawn, mut server) = time_spawn(&mut command);
        add("spawn to tool list", spawn);
        let mut call = |tool: &str, arguments| {
            drop(server.request("tools/call", json!({"name": tool, "arguments": arguments})))
        };
        add("reindex", once(|| call("reindex", json!({}))));
        add(
            "query",
            repeat(|_| call("query_entities", json!({"kind": "WorkItem", "limit": 10}))),
        );
        add(
            "search",
            repeat(|run| {
                call(
                    "search_entities",
                    json!({"text": tree.sample(run).1, "limit": 10}),
                )
            }),
        );
        add(
            "get",
            repeat(|run| call("get_entity", json!({"id": tree.sample(run).0}))),
        );
    }
    rows
}

/// The time from spawn to tool list, and the last of the servers.
pub fn time_spawn(command: &mut Command) -> (Time, Client) {
    // Stopping a server is no part of starting the next.
    let server = RefCell::new(None);
    let time = measure(
        |_| drop(server.take()),
        |_| drop(server.borrow_mut().insert(Client::of(command)).tools()),
    );
    (time, server.take().expect("it ran at least once"))
}
