//! What each file of a run must satisfy by itself, beyond its field table.

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::Value;

use super::ids::{MAX_ID_CHARS, is_id};
use super::kind::FileKind;
use super::types::{Carrier, Isolation, Order, SCHEMA_VERSION, Workspace};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::{paths, text};
use crate::document::handoff::record::Record;
use crate::document::handoff::shape;

/// The format's own validator fails a packet that has these words, whatever it says with them.
const BANNED_WORDS: &str = "full chat";

/// The format lets these roles work in a read-only workspace alone.
const READ_ONLY_ROLES: [&str; 8] = [
    "spec_reviewer",
    "technical_design_reviewer",
    "plan_reviewer",
    "code_reviewer",
    "test_strategy_reviewer",
    "evidence_reviewer",
    "security_data_reviewer",
    "verifier",
];

/// Everything that is wrong with a file of `kind`, taken alone.
pub fn all(record: &Record, kind: FileKind) -> Vec<Diagnostic> {
    let mut breaches = form(record, kind);
    if kind == FileKind::Order
        && let Ok(order) = Order::deserialize(&record.value)
    {
        breaches.extend(working_conditions(record, &order));
    }
    breaches
}

/// What keeps a file from being one of `kind`.
pub fn form(record: &Record, kind: FileKind) -> Vec<Diagnostic> {
    let (table, mut breaches) = match kind {
        FileKind::Packet => ("packet", packet_rules(record)),
        FileKind::Order => ("order", Vec::new()),
        FileKind::Result => ("result", result_rules(record)),
        FileKind::Roster => ("roster", roster_rules(record)),
        FileKind::Index | FileKind::Journal => return Vec::new(),
    };
    let is_earlier_shape = record.value.get("workflow_id").is_some();
    let variant = if is_earlier_shape { "a" } else { "b" };
    let tables = [
        "run",
        table,
        &format!("run_{variant}"),
        &format!("{table}_{variant}"),
    ];
    breaches.extend(shape::check(record, &tables));

    let version = record.value["schema_version"].as_i64();
    if version.is_some_and(|version| version != i64::from(SCHEMA_VERSION)) {
        breaches.push(record.malformed("/schema_version", format!("must be {SCHEMA_VERSION}")));
    }
    breaches.extend(ids_and_paths(record));
    breaches.sort();
    breaches
}

/// Whether an order's carrier, isolation and workspace go together.
pub fn working_conditions(record: &Record, order: &Order) -> Vec<Diagnostic> {
    let (carrier, workspace) = (order.execution_carrier, order.workspace_policy);
    let mut breaches = Vec::new();
    let is_fresh = order.context_isolation == Some(Isolation::FreshContext);
    if is_fresh && !carrier.is_some_and(Carrier::can_start_fresh) {
        let message =
            "only a subagent, a separate session or an external carrier can have a fresh context";
        breaches.push(record.breach(Rule::FreshContext, "/context_isolation", message));
    }

    let mut report =
        |rule, message: &str| breaches.push(record.breach(rule, "/workspace_policy", message));
    let is_blank = |field: &Option<String>| field.as_deref().unwrap_or_default().trim().is_empty();
    let writes = workspace.is_some_and(|workspace| workspace != Workspace::SharedReadonly);
    if workspace == Some(Workspace::SharedWriter) && carrier != Some(Carrier::MainSession) {
        let message =
            "only the main session may write in the shared workspace; use an isolated worktree";
        report(Rule::SharedWorkspace, message);
    }
    if writes && is_read_only_role(&order.role) {
        report(
            Rule::ReadOnlyRole,
            &format!("a {} must work in a shared_readonly workspace", order.role),
        );
    }
    if workspace == Some(Workspace::IsolatedWorktree) && is_blank(&order.worktree_ref) {
        report(
            Rule::HandoffForm,
            "an isolated worktree needs a `worktree_ref`",
        );
    }
    if writes && is_blank(&order.merge_owner) {
        report(
            Rule::HandoffForm,
            "an order that writes needs a `merge_owner`",
        );
    }
    breaches
}

pub fn is_read_only_role(role: &str) -> bool {
    READ_ONLY_ROLES
        .iter()
        .any(|name| text::key(name) == text::key(role))
}

pub fn has_banned_words(line: &str) -> bool {
    line.to_lowercase().contains(BANNED_WORDS)
}

/// These two rules go by the name of a key, at any depth.
fn ids_and_paths(record: &Record) -> Vec<Diagnostic> {
    let mut breaches = Vec::new();
    for (pointer, value) in record.strings("") {
        let key = paths::name(&pointer);
        let is_path = key == "path" || key.ends_with("_path") || key.ends_with("_ref");
        let escapes =
            value.starts_with(['/', '\\']) || value.split(['/', '\\']).any(|part| part == "..");
        if key.ends_with("_id") && !is_id(value) {
            let cause = format!(
                "must be 1 to {MAX_ID_CHARS} of `A-Z a-z 0-9 _ . : -`, the first a letter or a digit"
            );
            breaches.push(record.malformed(&pointer, cause));
        } else if is_path && escapes {
            breaches.push(record.malformed(&pointer, "must be a relative path with no `..`"));
        }
    }
    breaches
}

fn packet_rules(record: &Record) -> Vec<Diagnostic> {
    let mut breaches = Vec::new();
    for (pointer, line) in [
        record.strings("/instructions"),
        record.strings("/omissions"),
    ]
    .concat()
    {
        if has_banned_words(line) {
            let cause = format!(
                "has the words \"{BANNED_WORDS}\", which the format forbids; say it another way"
            );
            breaches.push(record.malformed(&pointer, cause));
        }
    }
    if record.value["packet_kind"] == "review" && record.value.get("review_contract").is_none() {
        breaches.push(record.malformed(
            "/packet_kind",
            "is `review`, which needs a `review_contract`",
        ));
    }
    breaches
}

fn result_rules(record: &Record) -> Vec<Diagnostic> {
    let cause = match (record.value["status"].as_str(), record.value.get("error")) {
        (Some("completed"), Some(Value::Object(_))) => "must be null in a completed result",
        (Some("blocked" | "failed" | "needs_human"), Some(Value::Null)) => {
            "must have a `code` and a `message`, since the work is not completed"
        }
        _ => return Vec::new(),
    };
    vec![record.malformed("/error", cause)]
}

fn roster_rules(record: &Record) -> Vec<Diagnostic> {
    let mut seen = HashSet::default();
    let mut breaches = Vec::new();
    for (pointer, id) in record.strings("/agents") {
        if pointer.ends_with("/agent_id") && !seen.insert(id) {
            breaches.push(record.malformed(&pointer, format!("repeats {id}")));
        }
    }
    breaches
}
