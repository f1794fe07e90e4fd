//! The default tools, which reply in the CLI's compact text.
//!
//! Every session pays for each word of these declarations. A test holds them to 900 tokens.

use ctxdex::base::date::parse_date;
use ctxdex::delegate::packet::{self, PacketRequest, RunFile};
use ctxdex::find::list;
use ctxdex::find::search::{self, SearchRequest};
use ctxdex::serve::get::{self, GetRequest};
use ctxdex::upkeep::budget::{self, BudgetRequest};
use ctxdex::upkeep::groom::{self, GroomRequest};
use ctxdex::{Error, Result};

use super::advice;
use super::filter::{ARCHIVED, filter};
use super::load::LOAD_CONTEXT;
use super::parameter::Parameter;
use super::reply::Window;
use super::tool::{Call, OUTPUT, Reply, Tool};
use super::toolset::Toolset;

const LISTED_DOCUMENTS: usize = 20;

const OFFSET: Parameter = Parameter::number("offset", "");
const MAX_CHARS: Parameter = Parameter::number("max_chars", "");

pub static NATIVE: Toolset = Toolset {
    name: "ctxdex",
    instructions: "This project's notes, decisions, work items and skills, always current. Start a task with \
        load_context. Find documents with search_entities or query_entities, which show each one's cost in \
        tokens; read a long one with get_entity at level 2, then by section. Replies stop at 8000 \
        characters unless you raise max_chars.",
    is_strict: true,
    tools: &[
        Tool {
            name: "query_entities",
            about: "List project documents by metadata, newest first, with token costs.",
            parameters: &[
                Parameter::text("kind", "e.g. WorkItem, DecisionRecord, Skill"),
                Parameter::text("state", "e.g. in-progress,blocked"),
                Parameter::text("category", "Of skills"),
                Parameter::text("tag", ""),
                Parameter::text("where", "field=value,..."),
                Parameter::text("under", "Folder"),
                Parameter::text("since", "YYYY-MM-DD"),
                Parameter::text("links_to", "ID"),
                ARCHIVED,
                Parameter::number("limit", "Default 20"),
                OFFSET,
                MAX_CHARS,
            ],
            run: query_entities,
        },
        Tool {
            name: "search_entities",
            about: "Ranked search of project documents and skills, with snippets.",
            parameters: &[
                Parameter::text("text", "Words, \"phrase\", -word, prefix*").required(),
                Parameter::text("kind", ""),
                Parameter::text("state", ""),
                Parameter::text("under", ""),
                ARCHIVED,
                Parameter::number("limit", "Default 10"),
                OFFSET,
                MAX_CHARS,
            ],
            run: search_entities,
        },
        Tool {
            name: "get_entity",
            about: "Read a document, whole or in part.",
            parameters: &[
                Parameter::text("id", "ID or part of one, skill name, or path").required(),
                Parameter::number("level", "0 folder index, 1 summary, 2 outline, 3 all (default)"),
                Parameter::text("section", "Heading or field"),
                Parameter::text("lines", "e.g. 40-80"),
                OFFSET,
                MAX_CHARS,
            ],
            run: get_entity,
        },
        LOAD_CONTEXT,
        Tool {
            name: "context_budget",
            about: "Tokens loaded at session start, against the budget.",
            parameters: &[Parameter::text("agent", "e.g. claude, codex, all"), OFFSET, MAX_CHARS],
            run: context_budget,
        },
        Tool {
            name: "groom_candidates",
            about: "What could be archived, shortened or removed.",
            parameters: &[
                Parameter::text("rule", ""),
                Parameter::number("limit", "Per rule, default 5"),
                Parameter::text("now", ""),
                Parameter::switch("full", ""),
                OFFSET,
                MAX_CHARS,
            ],
            run: groom_candidates,
        },
        Tool {
            name: "build_packet",
            about: "A sub-agent's assignment, with what it should read, within a token cap.",
            parameters: &[
                Parameter::text("role", "e.g. planner, implementer, reviewer").required(),
                Parameter::text("objective", "").required(),
                Parameter::number("tokens", ""),
                Parameter::text("include", "IDs or paths"),
                Parameter::text("target", "What to review"),
                Parameter::text("allow", "Paths it may change"),
                Parameter::text("criteria", "One a line"),
                ARCHIVED,
                Parameter::text(OUTPUT, "JSON file to write"),
            ],
            run: build_packet,
        },
    ],
};

fn query_entities(call: &Call) -> Result<Reply> {
    let window = Window::of(call)?;
    let limit = call.arguments.count("limit")?.unwrap_or(LISTED_DOCUMENTS);
    let listing = list::run(call.view, &filter(call)?, window.reach(limit))?;
    Ok(window.rows(&listing.items, listing.total, &listing.notes).into())
}

fn search_entities(call: &Call) -> Result<Reply> {
    let (window, usual) = (Window::of(call)?, SearchRequest::new(call.arguments.text_or_empty("text")));
    let limit = window.reach(call.arguments.count("limit")?.unwrap_or(usual.limit));
    let found = search::run(call.view, &SearchRequest { filter: filter(call)?, limit, ..usual })?;
    Ok(window.rows(&found.hits, found.total, &found.notes).into())
}

fn get_entity(call: &Call) -> Result<Reply> {
    let arguments = call.arguments;
    let request = GetRequest {
        references: vec![arguments.text_or_empty("id").into()],
        level: arguments.number("level").map(|level| level.try_into().unwrap_or(u8::MAX)),
        section: arguments.text("section").map(String::from),
        lines: arguments.text("lines").map(GetRequest::parse_lines).transpose()?,
    };
    if request.section.is_some() && request.lines.is_some() {
        return Err(Error::invalid("give `section` or `lines`, not both"));
    }
    let mut got = get::run(call.view, &request)?;
    if let Some(failure) = got.failures.pop() {
        return Err(failure);
    }
    Ok(Window::of(call)?.text(&got.to_string(), "level=2 lists the sections; ").into())
}

fn context_budget(call: &Call) -> Result<Reply> {
    let text = match call.arguments.text("agent") {
        Some(all) if all.eq_ignore_ascii_case("all") => {
            budget::budgets(call.view, &BudgetRequest::default())?.to_string()
        }
        agent => {
            let request =
                BudgetRequest { agent: agent.map(str::parse).transpose()?, ..BudgetRequest::default() };
            budget::run(call.view, &request)?.to_string()
        }
    };
    report(call, &text)
}

fn groom_candidates(call: &Call) -> Result<Reply> {
    let arguments = call.arguments;
    let grooming = groom::run(
        call.view,
        &GroomRequest {
            now: arguments.text("now").map(parse_date).transpose()?,
            rules: arguments.list("rule").iter().map(|rule| rule.parse()).collect::<Result<_>>()?,
            limit: arguments.count("limit")?.unwrap_or(GroomRequest::default().limit),
        },
    )?;
    report(call, &if arguments.is_on("full") { grooming.to_markdown() } else { grooming.to_string() })
}

fn build_packet(call: &Call) -> Result<Reply> {
    let Call { view, arguments, .. } = *call;
    let mut built = packet::build_packet(
        view,
        &PacketRequest {
            role: arguments.text_or_empty("role").into(),
            objective: arguments.text_or_empty("objective").into(),
            tokens: arguments.count("tokens")?,
            output: arguments.text(OUTPUT).map(|path| RunFile::inside(view.root(), path)).transpose()?,
            include: arguments.list("include"),
            targets: arguments.list("target"),

            allowed_paths: arguments.list("allow"),
            criteria: arguments.text_or_empty("criteria").lines().map(String::from).collect(),
            ..PacketRequest::default()
        },
    )?;
    built.notes = built.notes.iter().map(|note| advice::for_tools(note)).collect();
    // Half an assignment is worse than none, and the token cap has bounded it already.
    Ok(built.to_string().into())
}

fn report(call: &Call, text: &str) -> Result<Reply> {
    Ok(Window::of(call)?.text(&advice::for_tools(text), "").into())
}
