//! A record of calls: what was typed, both streams, the exit status, and what changed on disk.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use similar::TextDiff;

use crate::mcp_client::Client;
use crate::support::{Run, Sandbox, column};

type Files = BTreeMap<String, String>;

pub struct Transcript<'a> {
    project: &'a Sandbox,
    text: String,
    /// Patterns for what differs from run to run, each with the text that stands for it.
    filters: Vec<(&'static str, &'static str)>,
}

impl<'a> Transcript<'a> {
    pub fn of(project: &'a Sandbox) -> Self {
        // Files that have no date of their own are ordered by this time, so it must not vary.
        let saved = SystemTime::UNIX_EPOCH + Duration::from_secs(1_780_315_200); // 2026-06-01, at noon
        for (path, _) in project.files() {
            let file = File::options()
                .write(true)
                .open(project.path(&path))
                .unwrap();
            file.set_modified(saved).unwrap();
        }
        Self {
            project,
            text: String::new(),
            filters: Vec::new(),
        }
    }

    pub fn filter(&mut self, pattern: &'static str, replacement: &'static str) {
        self.filters.push((pattern, replacement));
    }

    /// Tells the reader what the test did between two calls.
    pub fn note(&mut self, note: &str) {
        self.text += &format!("# {note}\n\n");
    }

    /// Runs ctxdex. Spaces divide the arguments, except between single quotes.
    pub fn run(&mut self, arguments: &str) {
        self.record(&format!("$ ctxdex {arguments}"), |project| {
            show_run(&project.run(&split(arguments)))
        });
    }

    /// Runs ctxdex twice: for text, and for JSON.
    pub fn run_both(&mut self, arguments: &str) {
        self.run(arguments);
        self.run(&format!("--json {arguments}"));
    }

    pub fn run_with_input(&mut self, arguments: &str, input: &str) {
        self.record(
            &format!("$ echo '{input}' | ctxdex {arguments}"),
            |project| {
                let file = project.home().join("input");
                fs::write(&file, input).unwrap();
                show_run(&Run::of(
                    project
                        .command(&split(arguments))
                        .stdin(File::open(file).unwrap()),
                ))
            },
        );
    }

    /// Calls an MCP tool.
    pub fn call(&mut self, client: &mut Client, tool: &str, arguments: Value) {
        let params = serde_json::json!({"name": tool, "arguments": arguments});
        self.record(&format!("> {tool} {arguments}"), |_| {
            show_response(&client.request("tools/call", params))
        });
    }

    /// Records a result that the test got by itself.
    pub fn json(&mut self, heading: &str, result: &Value) {
        self.record(&format!("> {heading}"), |_| {
            format!("{}\n", unfold(result, ""))
        });
    }

    /// Compares the transcript with `recorded/NAME.snap`.
    #[track_caller]
    pub fn assert_matches(self, name: &str) {
        let text = self
            .text
            .replace(self.project.root().to_str().unwrap(), "[ROOT]")
            .replace(self.project.home().to_str().unwrap(), "[HOME]");
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path("recorded");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.set_filters(self.filters);
        settings.bind(|| insta::assert_snapshot!(name, text));
    }

    fn record(&mut self, heading: &str, call: impl FnOnce(&Sandbox) -> String) {
        let before = files_of(self.project);
        let output = call(self.project);
        let changes = show_changes(&before, &files_of(self.project));
        self.text += &format!("{heading}\n{output}{changes}\n");
    }
}

fn split(arguments: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (position, piece) in arguments.split('\'').enumerate() {
        let is_quoted = position % 2 == 1;
        if is_quoted {
            words.push(piece);
        } else {
            words.extend(piece.split_whitespace());
        }
    }
    words
}

fn show_run(run: &Run) -> String {
    let mut shown = match run.stdout.strip_suffix('\n').and_then(compact_json) {
        Some(json) => format!("{}\n", unfold(&json, "")),
        None => with_line_end(&run.stdout),
    };
    if !run.stderr.is_empty() {
        shown += &format!("[stderr]\n{}", with_line_end(&run.stderr));
    }
    shown + &format!("[exit {}]\n", run.code)
}

fn show_response(response: &Value) -> String {
    let Some(result) = response.get("result") else {
        return format!("{}\n[protocol error]\n", response["error"]);
    };
    let show_block = |block: &String| match compact_json(block) {
        Some(json) => format!("{}\n", unfold(&json, "")),
        None => with_line_end(block),
    };
    let blocks: Vec<String> = column(&result["content"], "text")
        .iter()
        .map(show_block)
        .collect();
    let ending = if result["isError"] == true {
        "[tool error]"
    } else {
        "[ok]"
    };
    format!("{}{ending}\n", blocks.join("[next block]\n"))
}

fn with_line_end(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') {
        text.to_owned()
    } else {
        format!("{text}[no line end]\n")
    }
}

/// The value, if `text` is JSON with no white space. Other JSON is recorded as it was printed.
fn compact_json(text: &str) -> Option<Value> {
    let json: Value = serde_json::from_str(text).ok()?;
    let compact = json.to_string();
    (compact == text).then_some(json)
}

/// Spreads JSON over lines so that it can be reviewed. A row with nothing long in it keeps to one.
fn unfold(json: &Value, indent: &str) -> String {
    const LONGEST_ROW: usize = 400;
    const LONGEST_WHOLE: usize = 100;

    let compact = json.to_string();
    let is_row = !indent.is_empty() && json.is_object();
    if compact.len() <= if is_row { LONGEST_ROW } else { LONGEST_WHOLE } {
        return compact;
    }
    let inner = format!("{indent}  ");
    match json {
        Value::Array(items) => {
            let lines: Vec<String> = items
                .iter()
                .map(|item| inner.clone() + &unfold(item, &inner))
                .collect();
            format!("[\n{}\n{indent}]", lines.join(",\n"))
        }
        Value::Object(fields) => {
            let line = |(key, value)| format!("{inner}{key:?}: {}", unfold(value, &inner));
            let lines: Vec<String> = fields.iter().map(line).collect();
            format!("{{\n{}\n{indent}}}", lines.join(",\n"))
        }
        _ => compact,
    }
}

fn files_of(project: &Sandbox) -> Files {
    let files = project.files().into_iter();
    files
        .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()))
        .collect()
}

fn show_changes(before: &Files, after: &Files) -> String {
    let mut shown = String::new();
    let mut removed: Vec<&String> = before
        .keys()
        .filter(|path| !after.contains_key(*path))
        .collect();
    for (path, new) in after {
        if let Some(old) = before.get(path) {
            if old != new {
                let diff = TextDiff::from_lines(old, new)
                    .unified_diff()
                    .context_radius(0)
                    .to_string();
                shown += &format!("[changed {path}]\n{diff}");
            }
        } else if let Some(position) = removed.iter().position(|source| before[*source] == *new) {
            shown += &format!("[moved {} to {path}]\n", removed.remove(position));
        } else {
            shown += &format!("[created {path}]\n{}", with_line_end(new));
        }
    }
    for path in removed {
        shown += &format!("[removed {path}]\n");
    }
    shown
}
