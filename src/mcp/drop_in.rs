//! `--processkit`: the tools of processkit's `index-management` server, which reply in JSON.

use ctxdex::processkit::{Entity, EntityQuery, EventQuery, Index, Rows};
use ctxdex::{Error, ErrorKind, Result};
use serde::Serialize;
use serde_json::json;

use super::load::LOAD_CONTEXT;
use super::parameter::Parameter;
use super::reply::Window;
use super::tool::{Call, Reply, Tool};
use super::toolset::Toolset;

/// Claude Code warns of a reply above 10,000 tokens.
const BODY_CHARS: usize = 30_000;

const KIND: Parameter = Parameter::text("kind", "e.g. WorkItem, DecisionRecord, Skill");
const STATE: Parameter = Parameter::text("state", "");
const ENTITY_LIMIT: Parameter = Parameter::number("limit", "Default 50, at most 500");
const BODY_OFFSET: Parameter = Parameter::number("offset", "Where to continue a body that was cut");
const TEXT: Parameter = Parameter::text("text", "").required();
const SEARCH_LIMIT: Parameter = Parameter::number("limit", "Default 50, at most 100");

pub static DROP_IN: Toolset = Toolset {
    name: "processkit-index-management",
    instructions: "This project's processkit entities and skills, always current: there is no need to \
        reindex. Start a task with load_context. Rows show each entity's cost in tokens.",
    is_strict: false,
    tools: &[
        Tool {
            name: "reindex",
            about: "Count entities, events and errors. Never needed: every answer is current.",
            parameters: &[],
            run: reindex,
        },
        Tool {
            name: "query_entities",
            about: "List entities or skills, newest first. Filters match exactly.",
            parameters: &[KIND, STATE, ENTITY_LIMIT, Parameter::text("category", "Of skills")],
            run: query_entities,
        },
        Tool {
            name: "get_entity",
            about: "Fetch an entity or a skill, with its spec and body.",
            parameters: &[
                Parameter::text("id", "Whole ID, its start, or its word pair").required(),
                BODY_OFFSET,
            ],
            run: |call| entity(call, index(call).entity(call.arguments.text_or_empty("id"))),
        },
        Tool {
            name: "get_entity_by_path",
            about: "Fetch an entity by its file's path, even if the file has moved.",
            parameters: &[Parameter::text("path", "").required(), BODY_OFFSET],
            run: |call| entity(call, index(call).entity_at(call.arguments.text_or_empty("path"))),
        },
        Tool {
            name: "list_entities",
            about: "The same as query_entities.",
            parameters: &[KIND, STATE, ENTITY_LIMIT],
            run: query_entities,
        },
        Tool {
            name: "search_entities",
            about: "Full-text search of entities and skills. All words must match.",
            parameters: &[
                Parameter { about: "Words, \"phrase\", OR, NOT, prefix*, title:word, NEAR(a b, 5)", ..TEXT },
                SEARCH_LIMIT,
            ],
            run: |call| rows(index(call).search(call.arguments.text_or_empty("text"), limit(call))?),
        },
        Tool {
            name: "semantic_status",
            about: "Say what semantic search is based on.",
            parameters: &[],
            run: |call| compact(&index(call).semantic_status()?),
        },
        Tool {
            name: "semantic_search_entities",
            about: "Find the entities and skills closest to a question or a description.",
            parameters: &[TEXT, SEARCH_LIMIT],
            run: |call| rows(index(call).similar(call.arguments.text_or_empty("text"), limit(call))?),
        },
        Tool {
            name: "hybrid_search_entities",
            about: "Ranked search in which not every word must match.",
            parameters: &[TEXT, SEARCH_LIMIT],
            run: |call| rows(index(call).hybrid(call.arguments.text_or_empty("text"), limit(call))?),
        },
        Tool {
            name: "query_events",
            about: "List log entries, latest first. Filters match exactly.",
            parameters: &[
                Parameter::text("event_type", "e.g. session.handover"),
                Parameter::text("subject", "Whole ID"),
                Parameter::text("actor", ""),
                Parameter::number("limit", "Default 50, at most 200"),
            ],
            run: query_events,
        },
        Tool {
            name: "list_errors",
            about: "List broken files and doubled IDs.",
            parameters: &[Parameter::number("limit", "Default 100, at most 500")],
            run: |call| rows(index(call).errors(limit(call))),
        },
        Tool {
            name: "stats",
            about: "Count entities, events, errors and skills.",
            parameters: &[],
            run: |call| compact(&index(call).stats()),
        },
        LOAD_CONTEXT,
    ],
};

fn reindex(call: &Call) -> Result<Reply> {
    let mut counts = json!(index(call).stats());
    counts["project_root"] = call.view.root().path().to_string_lossy().into();
    compact(&counts)
}

fn query_entities(call: &Call) -> Result<Reply> {
    let [kind, state, category] = ["kind", "state", "category"].map(|name| call.arguments.text(name));
    rows(index(call).query(EntityQuery { kind, state, category, limit: limit(call) })?)
}

fn query_events(call: &Call) -> Result<Reply> {
    let [event_type, subject, actor] =
        ["event_type", "subject", "actor"].map(|name| call.arguments.text(name));
    rows(index(call).events(EventQuery { event_type, subject, actor, limit: limit(call) })?)
}

/// processkit reports a miss as a normal reply.
fn entity(call: &Call, found: Result<Entity>) -> Result<Reply> {
    let mut entity = match found {
        Err(error) if error.kind() != ErrorKind::Io => return compact(&json!({"error": error.to_string()})),
        found => found?,
    };
    let (shown, cut) = Window { room: BODY_CHARS, ..Window::of(call)? }.part(&entity.body);
    let remarks = Vec::from_iter(cut.map(|cut| format!("{cut} the body.")));
    entity.body = shown.into();
    Ok(Reply { remarks, ..compact(&entity)? })
}

fn index<'a>(call: &Call<'a>) -> Index<'a> {
    Index::of(call.view)
}

fn limit(call: &Call) -> Option<i64> {
    call.arguments.number("limit")
}

fn rows(found: Rows<impl Serialize>) -> Result<Reply> {
    Ok(Reply { remarks: found.notes, ..compact(&found.rows)? })
}

fn compact(value: &impl Serialize) -> Result<Reply> {
    serde_json::to_string(value).map(Reply::from).map_err(|cause| Error::invalid(cause.to_string()))
}
