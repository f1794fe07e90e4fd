//! What each file of a run must satisfy by itself, beyond its field table.

use serde::Deserialize;
use serde_json::Value;

use super::formats::{Carrier, Isolation, MAX_ID_CHARS, Order, SCHEMA_VERSION, Workspace, is_id};
use super::roles;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::paths;
use crate::base::root::Root;
use crate::document::handoff::record::Record;
use crate::document::handoff::shape;

/// The format's own validator fails a packet that has these words, whatever it says with them.
const BANNED_WORDS: &str = "full chat";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Packet,
    /// A packet's side file.
    Index,
    Order,
    Result,
    Roster,
}

impl FileKind {
    /// What a file's keys say that it is.
    pub fn of(record: &Record) -> Option<Self> {
        let has = |key| record.value.get(key).is_some();
        Some(match () {
            _ if !has("coordination_id") && !has("workflow_id") => return None,
            _ if has("context_packet_id") && has("artifacts") => Self::Index,
            _ if has("context_packet_id") => Self::Packet,
            _ if has("work_order_id") && (has("objective") || has("output_contract")) => Self::Order,
            _ if has("work_order_id") => Self::Result,
            _ if has("agents") => Self::Roster,
            _ => return None,
        })
    }

    /// What a file's name says that it is.
    pub fn of_name(path: &str) -> Option<Self> {
        let name = paths::name(path).to_lowercase();
        let kinds = [Self::Packet, Self::Order, Self::Result, Self::Roster];
        kinds.into_iter().find(|kind| name.ends_with(&kind.file_name()))
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Packet => "context packet",
            Self::Index => "side file of a packet",
            Self::Order => "work order",
            Self::Result => "work result",
            Self::Roster => "agent roster",
        }
    }

    pub fn file_name(self) -> String {
        self.noun().replace(' ', "_") + ".json"
    }
}

/// Whether the project's file `path` is one of a run's.
pub fn is_run_file(root: &Root, path: &str) -> bool {
    let record = || Record::of_json(path, root.read(path).ok()?).ok();
    paths::has_extension(path, &["json"]) && record().is_some_and(|it| FileKind::of(&it).is_some())
}

/// Everything that is wrong with a file of `kind`, taken alone.
pub fn all(record: &Record, kind: FileKind) -> Vec<Diagnostic> {
    let mut breaches = form(record, kind);
    if let (FileKind::Order, Ok(order)) = (kind, Order::deserialize(&record.value)) {
        breaches.extend(working_conditions(record, &order));
    }
    breaches
}

/// What keeps a file from being one of `kind`.
pub fn form(record: &Record, kind: FileKind) -> Vec<Diagnostic> {
    let (table, own_rules): (_, fn(&Record) -> Vec<Diagnostic>) = match kind {
        FileKind::Packet => ("packet", packet_rules),
        FileKind::Order => ("order", |_| Vec::new()),
        FileKind::Result => ("result", result_rules),
        FileKind::Roster => ("roster", roster_rules),
        FileKind::Index => return Vec::new(),
    };
    let variant = if record.value.get("workflow_id").is_some() { "a" } else { "b" };
    let tables = ["run", table, &format!("run_{variant}"), &format!("{table}_{variant}")];
    let mut breaches = shape::check(record, &tables);
    if record.value["schema_version"].as_i64().is_some_and(|version| version != i64::from(SCHEMA_VERSION)) {
        breaches.push(record.malformed("/schema_version", format!("must be {SCHEMA_VERSION}")));
    }
    breaches.extend(ids_and_paths(record));
    breaches.extend(own_rules(record));
    breaches.sort();
    breaches
}

/// Whether an order's carrier, isolation and workspace go together.
pub fn working_conditions(record: &Record, order: &Order) -> Vec<Diagnostic> {
    let Order { execution_carrier: carrier, workspace_policy: workspace, .. } = *order;
    let is_set = |field: &Option<String>| field.as_ref().is_some_and(|it| !it.trim().is_empty());
    let writes = workspace.is_some_and(|it| it != Workspace::SharedReadonly);
    let rules = [
        (
            order.context_isolation == Some(Isolation::FreshContext)
                && !carrier.is_some_and(Carrier::can_start_fresh),
            (Rule::FreshContext, "/context_isolation"),
            "only a subagent, a separate session or an external carrier can have a fresh context".into(),
        ),
        (
            workspace == Some(Workspace::SharedWriter) && carrier != Some(Carrier::MainSession),
            (Rule::SharedWorkspace, "/workspace_policy"),
            "only the main session may write in the shared workspace; use an isolated worktree".into(),
        ),
        (
            writes && roles::is_read_only(&order.role),
            (Rule::ReadOnlyRole, "/workspace_policy"),
            format!("a {} must work in a shared_readonly workspace", order.role),
        ),
        (
            workspace == Some(Workspace::IsolatedWorktree) && !is_set(&order.worktree_ref),
            (Rule::HandoffForm, "/workspace_policy"),
            "an isolated worktree needs a `worktree_ref`".into(),
        ),
        (
            writes && !is_set(&order.merge_owner),
            (Rule::HandoffForm, "/workspace_policy"),
            "an order that writes needs a `merge_owner`".into(),
        ),
    ];
    let broken = rules.into_iter().filter(|(is_broken, ..)| *is_broken);
    broken
        .map(|(_, (rule, pointer), message): (_, _, String)| record.breach(rule, pointer, message))
        .collect()
}

pub fn has_banned_words(line: &str) -> bool {
    line.to_lowercase().contains(BANNED_WORDS)
}

/// These two rules go by the name of a key, at any depth.
fn ids_and_paths(record: &Record) -> Vec<Diagnostic> {
    let breach = |(pointer, text): (String, &str)| {
        let key = paths::name(&pointer);
        let is_path = key == "path" || key.ends_with("_path") || key.ends_with("_ref");
        let escapes = text.starts_with(['/', '\\']) || text.split(['/', '\\']).any(|part| part == "..");
        let cause = match () {
            _ if key.ends_with("_id") && !is_id(text) => {
                format!("must be 1 to {MAX_ID_CHARS} of `A-Z a-z 0-9 _ . : -`, the first a letter or a digit")
            }
            _ if is_path && escapes => "must be a relative path with no `..`".into(),
            _ => return None,
        };
        Some(record.malformed(&pointer, cause))
    };
    record.strings("").into_iter().filter_map(breach).collect()
}

fn packet_rules(record: &Record) -> Vec<Diagnostic> {
    let lines = ["/instructions", "/omissions"].into_iter().flat_map(|field| record.strings(field));
    let cause = format!("has the words \"{BANNED_WORDS}\", which the format forbids; say it another way");
    let mut breaches: Vec<Diagnostic> = lines
        .filter(|(_, line)| has_banned_words(line))
        .map(|(at, _)| record.malformed(&at, &cause))
        .collect();
    if record.value["packet_kind"] == "review" && record.value.get("review_contract").is_none() {
        breaches.push(record.malformed("/packet_kind", "is `review`, which needs a `review_contract`"));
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
    let mut seen = foldhash::HashSet::default();
    let ids = record.strings("/agents").into_iter().filter(|(pointer, _)| pointer.ends_with("/agent_id"));
    ids.filter(|(_, id)| !seen.insert(*id))
        .map(|(at, id)| record.malformed(&at, format!("repeats {id}")))
        .collect()
}
