//! The source keeps to the architecture: imports point one way, and only `render/` speaks CLI.

use std::path::Path;

use crate::support::files_in;

/// Lowest first. Each may use only those before it.
const LAYERS: [&str; 11] = [
    "base",
    "document",
    "index",
    "find",
    "hosts",
    "edit",
    "serve",
    "delegate",
    "upkeep",
    "processkit",
    "render",
];
/// The binary's own folders, which reach the library through its public API.
const SHELLS: [&str; 2] = ["cli", "mcp"];

/// Each line of the library that is neither a comment nor a unit test, with its layer and place.
fn library_lines() -> Vec<(usize, String, String)> {
    let mut lines = Vec::new();
    for (path, bytes) in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let Some((folder, _)) = path.split_once('/') else {
            continue;
        };
        if SHELLS.contains(&folder) || !path.ends_with(".rs") || path.ends_with("/tests.rs") {
            continue;
        }
        let layer = LAYERS.iter().position(|layer| *layer == folder);
        let layer = layer.unwrap_or_else(|| panic!("src/{folder} is not among the layers"));
        let text = String::from_utf8(bytes).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for (number, line) in (1..).zip(code.lines()) {
            if !line.trim_start().starts_with("//") {
                lines.push((layer, format!("src/{path}:{number}"), line.to_owned()));
            }
        }
    }
    lines
}

#[test]
fn each_layer_uses_only_those_before_it() {
    let mut upward = Vec::new();
    for (layer, place, line) in library_lines() {
        for path in line.split("crate::").skip(1) {
            let name: String = path
                .chars()
                .take_while(char::is_ascii_alphanumeric)
                .collect();
            if !LAYERS[..=layer].contains(&name.as_str()) {
                upward.push(format!("{place}: {}", line.trim()));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn only_render_names_a_command_or_a_flag() {
    // A flag within a sentence is advice. One that starts a string is an argument for git.
    const MARKS: [&str; 4] = ["`ctxdex ", " --", "(--", "`--"];
    let is_advice = |line: &str| {
        MARKS.iter().any(|mark| {
            line.split(mark)
                .skip(1)
                .any(|rest| rest.starts_with(|next: char| next.is_ascii_lowercase()))
        })
    };
    let mut lines = library_lines();
    lines.retain(|(layer, _, line)| {
        LAYERS[*layer] != "render" && is_advice(&line.replace("diff --git", ""))
    });
    let found: Vec<String> = lines
        .iter()
        .map(|(_, place, line)| format!("{place}: {}", line.trim()))
        .collect();
    assert!(found.is_empty(), "{found:#?}");
}
