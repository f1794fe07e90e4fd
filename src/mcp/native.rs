//! The default tools, which reply in the CLI's compact text.
//!
//! Every session pays for each word of these declarations. A test holds them to 900 tokens.

use ctxdex::{BudgetRequest, Error, Filter, Get, GroomRequest, Result, Search, parse_date};

use super::advice;
use super::load::LOAD_CONTEXT;
use super::reply::Window;
use super::tool::{Call, Parameter, Reply, Tool, Toolset};

const LISTED_DOCUMENTS: usize = 20;

pub const ARCHIVED: Parameter = Parameter::switch("archived", "");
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
            parameters: &[Parameter::text("agent", "e.g. claude, codex, all"), MAX_CHARS],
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
                MAX_CHARS,
            ],
            run: groom_candidates,
        },
    ],
};

fn query_entities(call: &Call) -> Result<Reply> {
    let window = Window::of(call)?;
    let limit = call.arguments.count("limit")?.unwrap_or(LISTED_DOCUMENTS);
    let listing = call.snapshot.list(&filter(call)?, window.reach(limit))?;
    Ok(window.rows(&listing.items, listing.total, &listing.notes).into())
}

fn search_entities(call: &Call) -> Result<Reply> {
    let (window, usual) = (Window::of(call)?, Search::new(call.arguments.required("text")));
    let limit = window.reach(call.arguments.count("limit")?.unwrap_or(usual.limit));
    let found = call.snapshot.search(&Search { filter: filter(call)?, limit, ..usual })?;
    Ok(window.rows(&found.hits, found.total, &found.notes).into())
}

fn get_entity(call: &Call) -> Result<Reply> {
    let arguments = call.arguments;
    let request = Get {
        references: vec![arguments.required("id").into()],
        level: arguments.number("level").map(|level| level.try_into().unwrap_or(u8::MAX)),
        section: arguments.text("section").map(String::from),
        lines: arguments.text("lines").map(Get::parse_lines).transpose()?,
        private: call.private,
    };
    if request.section.is_some() && request.lines.is_some() {
        return Err(Error::invalid("give `section` or `lines`, not both"));
    }
    let mut got = call.snapshot.get(&request)?;
    if let Some(failure) = got.failures.pop() {
        return Err(failure);
    }
    let other_ways = |next| format!("offset={next} continues; level=2 lists the sections; ");
    Ok(Window::of(call)?.text(&got.to_string(), other_ways).into())
}

fn context_budget(call: &Call) -> Result<Reply> {
    let text = match call.arguments.text("agent") {
        Some(all) if all.eq_ignore_ascii_case("all") => {
            call.snapshot.budgets(&BudgetRequest::default())?.to_string()
        }
        agent => {
            let request =
                BudgetRequest { agent: agent.map(str::parse).transpose()?, ..BudgetRequest::default() };
            call.snapshot.budget(&request)?.to_string()
        }
    };
    report(call, &text)
}

fn groom_candidates(call: &Call) -> Result<Reply> {
    let arguments = call.arguments;
    let grooming = call.snapshot.groom(&GroomRequest {
        now: arguments.text("now").map(parse_date).transpose()?,
        rules: arguments.list("rule").iter().map(|rule| rule.parse()).collect::<Result<_>>()?,
        limit: arguments.count("limit")?.unwrap_or(GroomRequest::default().limit),
    })?;
    report(call, &if arguments.is_on("full") { grooming.to_markdown() } else { grooming.to_string() })
}

fn report(call: &Call, text: &str) -> Result<Reply> {
    Ok(Window::of(call)?.text(&advice::for_tools(text), |_| String::new()).into())
}

/// The conditions among the arguments. A tool declares those that it takes.
pub fn filter(call: &Call) -> Result<Filter> {
    let arguments = call.arguments;
    let condition = |text: &String| match text.split_once('=') {
        Some((field, value)) => Ok((field.trim().into(), value.into())),
        None => Err(Error::invalid("`where` takes field=value, such as priority=high")),
    };
    let mut fields = arguments.list("where").iter().map(condition).collect::<Result<Vec<_>>>()?;
    fields.extend(arguments.text("category").map(|category| ("category".into(), category.into())));
    Ok(Filter {
        kinds: arguments.list("kind"),
        states: arguments.list("state"),
        tags: arguments.list("tag"),
        under: Vec::from_iter(arguments.text("under").map(String::from)),
        since: arguments.text("since").map(parse_date).transpose()?,
        fields,
        links_to: arguments.text("links_to").map(String::from),
        archived: arguments.is_on("archived"),
        private: call.private,
    })
}
