//! Log entries, as events.

use serde::Serialize;
use serde_json::Value;

use super::row::written;
use super::{Index, Limit, Rows, is_entity};
use crate::base::error::Result;
use crate::document::Node;
use crate::find::filter::{self, Filter};
use crate::index::Entry;

const FILTERED_LIMIT: Limit = Limit {
    usual: 50,
    most: 200,
};
const UNFILTERED_LIMIT: Limit = Limit {
    usual: 50,
    most: 100,
};
const SUMMARY_CHARS: usize = 500;

/// Which events to list. Each condition must match exactly.
#[derive(Clone, Copy, Debug, Default)]
pub struct EventQuery<'a> {
    /// Of this type, such as `session.handover`.
    pub event_type: Option<&'a str>,
    /// About the entity with this whole ID.
    pub subject: Option<&'a str>,
    /// By this actor.
    pub actor: Option<&'a str>,
    /// The most rows to give: 50 unless set, and from 1 to 200, or to 100 with no condition.
    pub limit: Option<i64>,
}

/// Something that happened.
#[derive(Clone, Debug, Serialize)]
pub struct Event {
    /// The log entry's ID.
    pub id: String,
    /// When it happened.
    pub timestamp: Option<String>,
    /// Its type.
    pub event_type: String,
    /// Who did it.
    pub actor: Option<String>,
    /// What it happened to.
    pub subject: Option<String>,
    /// The start of its summary.
    pub summary: Option<String>,
}

impl Index<'_> {
    /// The events that fit `query`, latest first.
    pub fn events(self, query: EventQuery) -> Result<Rows<Event>> {
        let conditions = [
            ("event_type", query.event_type),
            ("subject", query.subject),
            ("actor", query.actor),
        ];
        let fields = conditions
            .into_iter()
            .filter_map(|(name, value)| Some((name.into(), value?.into())));
        let filter = Filter {
            fields: fields.collect(),
            ..Filter::default()
        };
        let limit = if filter.fields.is_empty() {
            UNFILTERED_LIMIT
        } else {
            FILTERED_LIMIT
        };

        let (mut entries, _) = filter::select(self.view, &filter)?;
        entries.retain(|entry| entry.is_event() && is_entity(*entry));
        entries.sort_unstable_by(|a, b| {
            b.happened()
                .cmp(&a.happened())
                .then_with(|| a.file_order(*b))
        });
        let notes = if entries.is_empty() {
            filter::unmet_conditions(self.view, &filter)?
                .iter()
                .map(ToString::to_string)
                .collect()
        } else {
            Vec::new()
        };

        let (mut events, mut total) = (Vec::new(), entries.len());
        for entry in entries {
            if events.len() == limit.of(query.limit) {
                break;
            }
            let (fields, _) = self.read(entry)?;
            // The index compares values in any letter case.
            let is_exact =
                |(name, value): &(String, String)| text_of(&fields, name).as_ref() == Some(value);
            if filter.fields.iter().all(is_exact) {
                events.push(Event::of(entry, &fields));
            } else {
                total -= 1;
            }
        }
        Ok(Rows::new(events, total, limit, notes))
    }
}

impl Event {
    fn of(entry: Entry, fields: &Node) -> Self {
        Self {
            id: entry.id().unwrap_or_default().into(),
            timestamp: entry.happened().map(written),
            event_type: text_of(fields, "event_type").unwrap_or_default(),
            actor: text_of(fields, "actor"),
            subject: text_of(fields, "subject"),
            summary: text_of(fields, "summary").map(preview),
        }
    }
}

fn text_of(fields: &Node, name: &str) -> Option<String> {
    match fields.field(name)?.to_json() {
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

fn preview(summary: String) -> String {
    if summary.chars().count() <= SUMMARY_CHARS {
        return summary;
    }
    let start: String = summary.chars().take(SUMMARY_CHARS - "...".len()).collect();
    format!("{}...", start.trim_end())
}
