//! `--processkit`: the tools of processkit's `index-management` server, which reply in JSON.

use ctxdex::processkit::{Entity, EntityQuery, EventQuery, Index, Rows};
use ctxdex::{Error, ErrorKind, Result};
use serde::Serialize;
use serde_json::json;

use super::arguments::arguments;
use super::load::LoadContext;
use super::reply::Window;
use super::tool::{Call, Reply, Tool, declare};
use super::toolset::Toolset;

/// Claude Code warns of a reply above 10,000 tokens.
const BODY_CHARS: usize = 30_000;

pub static DROP_IN: Toolset = Toolset {
    name: "processkit-index-management",
    instructions: "This project's processkit entities and skills, always current: there is no need to \
        reindex. Start a task with load_context. Rows show each entity's cost in tokens.",
    is_strict: false,
    tools: &[
        declare::<Reindex>(),
        declare::<QueryEntities>(),
        declare::<GetEntity>(),
        declare::<GetEntityByPath>(),
        declare::<ListEntities>(),
        declare::<SearchEntities>(),
        declare::<SemanticStatus>(),
        declare::<SemanticSearch>(),
        declare::<HybridSearch>(),
        declare::<QueryEvents>(),
        declare::<ListErrors>(),
        declare::<Stats>(),
        declare::<LoadContext>(),
    ],
};

arguments! { Reindex {} }

impl Tool for Reindex {
    const NAME: &str = "reindex";
    const ABOUT: &str = "Count entities, events and errors. Never needed: every answer is current.";

    fn run(self, call: Call) -> Result<Reply> {
        let mut counts = json!(Index::of(call.view).stats());
        counts["project_root"] = call.view.root().path().to_string_lossy().into();
        compact(&counts)
    }
}

arguments! {
    QueryEntities {
        kind: Option<String> = "e.g. WorkItem, DecisionRecord, Skill",
        state: Option<String>,
        limit: Option<i64> = "Default 50, at most 500",
        category: Option<String> = "Of skills",
    }
}

impl Tool for QueryEntities {
    const NAME: &str = "query_entities";
    const ABOUT: &str = "List entities or skills, newest first. Filters match exactly.";

    fn run(self, call: Call) -> Result<Reply> {
        let query = EntityQuery {
            kind: self.kind.as_deref(),
            state: self.state.as_deref(),
            category: self.category.as_deref(),
            limit: self.limit,
        };
        rows(Index::of(call.view).query(query)?)
    }
}

arguments! {
    GetEntity {
        id: String = "Whole ID, its start, or its word pair",
        offset: Option<usize> = "Where to continue a body that was cut",
    }
}

impl Tool for GetEntity {
    const NAME: &str = "get_entity";
    const ABOUT: &str = "Fetch an entity or a skill, with its spec and body.";

    fn run(self, call: Call) -> Result<Reply> {
        entity(call, Index::of(call.view).entity(&self.id), self.offset)
    }
}

arguments! {
    GetEntityByPath {
        path: String,
        offset: Option<usize> = "Where to continue a body that was cut",
    }
}

impl Tool for GetEntityByPath {
    const NAME: &str = "get_entity_by_path";
    const ABOUT: &str = "Fetch an entity by its file's path, even if the file has moved.";

    fn run(self, call: Call) -> Result<Reply> {
        entity(
            call,
            Index::of(call.view).entity_at(&self.path),
            self.offset,
        )
    }
}

arguments! {
    ListEntities {
        kind: Option<String> = "e.g. WorkItem, DecisionRecord, Skill",
        state: Option<String>,
        limit: Option<i64> = "Default 50, at most 500",
    }
}

impl Tool for ListEntities {
    const NAME: &str = "list_entities";
    const ABOUT: &str = "The same as query_entities.";

    fn run(self, call: Call) -> Result<Reply> {
        let Self { kind, state, limit } = self;
        QueryEntities {
            kind,
            state,
            limit,
            category: None,
        }
        .run(call)
    }
}

arguments! {
    SearchEntities {
        text: String = "Words, \"phrase\", OR, NOT, prefix*, title:word, NEAR(a b, 5)",
        limit: Option<i64> = "Default 50, at most 100",
    }
}

impl Tool for SearchEntities {
    const NAME: &str = "search_entities";
    const ABOUT: &str = "Full-text search of entities and skills. All words must match.";

    fn run(self, call: Call) -> Result<Reply> {
        rows(Index::of(call.view).search(&self.text, self.limit)?)
    }
}

arguments! { SemanticStatus {} }

impl Tool for SemanticStatus {
    const NAME: &str = "semantic_status";
    const ABOUT: &str = "Say what semantic search is based on.";

    fn run(self, call: Call) -> Result<Reply> {
        compact(&Index::of(call.view).semantic_status()?)
    }
}

arguments! {
    SemanticSearch {
        text: String,
        limit: Option<i64> = "Default 50, at most 100",
    }
}

impl Tool for SemanticSearch {
    const NAME: &str = "semantic_search_entities";
    const ABOUT: &str = "Find the entities and skills closest to a question or a description.";

    fn run(self, call: Call) -> Result<Reply> {
        rows(Index::of(call.view).similar(&self.text, self.limit)?)
    }
}

arguments! {
    HybridSearch {
        text: String,
        limit: Option<i64> = "Default 50, at most 100",
    }
}

impl Tool for HybridSearch {
    const NAME: &str = "hybrid_search_entities";
    const ABOUT: &str = "Ranked search in which not every word must match.";

    fn run(self, call: Call) -> Result<Reply> {
        rows(Index::of(call.view).hybrid(&self.text, self.limit)?)
    }
}

arguments! {
    QueryEvents {
        event_type: Option<String> = "e.g. session.handover",
        subject: Option<String> = "Whole ID",
        actor: Option<String>,
        limit: Option<i64> = "Default 50, at most 200",
    }
}

impl Tool for QueryEvents {
    const NAME: &str = "query_events";
    const ABOUT: &str = "List log entries, latest first. Filters match exactly.";

    fn run(self, call: Call) -> Result<Reply> {
        let query = EventQuery {
            event_type: self.event_type.as_deref(),
            subject: self.subject.as_deref(),
            actor: self.actor.as_deref(),
            limit: self.limit,
        };
        rows(Index::of(call.view).events(query)?)
    }
}

arguments! {
    ListErrors {
        limit: Option<i64> = "Default 100, at most 500",
    }
}

impl Tool for ListErrors {
    const NAME: &str = "list_errors";
    const ABOUT: &str = "List broken files and doubled IDs.";

    fn run(self, call: Call) -> Result<Reply> {
        rows(Index::of(call.view).errors(self.limit))
    }
}

arguments! { Stats {} }

impl Tool for Stats {
    const NAME: &str = "stats";
    const ABOUT: &str = "Count entities, events, errors and skills.";

    fn run(self, call: Call) -> Result<Reply> {
        compact(&Index::of(call.view).stats())
    }
}

/// processkit reports a miss as a normal reply.
fn entity(call: Call, found: Result<Entity>, offset: Option<usize>) -> Result<Reply> {
    let mut entity = match found {
        Err(error) if error.kind() != ErrorKind::Io => {
            return compact(&json!({"error": error.to_string()}));
        }
        found => found?,
    };
    let window = Window {
        room: BODY_CHARS,
        ..Window::new(call, offset, None)
    };
    let (shown, cut) = window.part(&entity.body);
    let remarks = Vec::from_iter(cut.map(|cut| format!("{cut} the body.")));
    entity.body = shown.into();
    Ok(Reply {
        remarks,
        ..compact(&entity)?
    })
}

fn rows(found: Rows<impl Serialize>) -> Result<Reply> {
    Ok(Reply {
        remarks: found.notes,
        ..compact(&found.rows)?
    })
}

fn compact(value: &impl Serialize) -> Result<Reply> {
    match serde_json::to_string(value) {
        Ok(json) => Ok(json.into()),
        Err(cause) => Err(Error::invalid(cause.to_string()).with_cause(cause)),
    }
}
