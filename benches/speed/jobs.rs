//! The jobs, and how each is asked for through each interface.

use std::fs::File;
use std::hint::black_box;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use ctxdex::delegate::packet::PacketRequest;
use ctxdex::delegate::run::build_packet;
use ctxdex::find::filter::Filter;
use ctxdex::find::list;
use ctxdex::find::search::SearchRequest;
use ctxdex::serve::get::{self, GetRequest};
use ctxdex::serve::load::{self, LoadRequest};
use ctxdex::serve::pages::{self, Pages};
use ctxdex::serve::start;
use ctxdex::serve::suggest::{self, SuggestRequest};
use ctxdex::upkeep::slim::{self, SlimRequest};
use ctxdex::upkeep::{budget, check, groom};
use ctxdex::{Project, Snapshot};
use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::timing::{Row, figure, measure, once, repeat};
use crate::tree::Tree;

const TASK: &str = "plan the migration of the release process and update the docs";

/// A document's name, and words to search for.
type Sample = (String, String);
/// An MCP tool's name and arguments.
type Tool = (&'static str, fn(&Sample) -> Value);

struct Job<'a> {
    name: &'static str,
    /// What happens to the tree before each run.
    before: fn(&Tree),
    cli: Vec<&'a str>,
    mcp: Option<Tool>,
    library: fn(&Snapshot, &Sample) -> ctxdex::base::error::Result<String>,
}

fn jobs(tree: &Tree) -> Vec<Job<'_>> {
    let search = |name, before| Job {
        name,
        before,
        cli: vec!["search", &tree.word],
        mcp: Some(("search_entities", |(_, words)| json!({"text": words}))),
        library: |snapshot, (_, words)| {
            Ok(snapshot.search(&SearchRequest::new(words))?.to_string())
        },
    };
    let job = |name, cli, mcp, library| Job {
        name,
        before: |_| {},
        cli,
        mcp,
        library,
    };
    vec![
        search("search", |_| {}),
        job(
            "search, a sentence",
            vec!["search", TASK],
            Some(("search_entities", |_| json!({"text": TASK}))),
            |snapshot, _| Ok(snapshot.search(&SearchRequest::new(TASK))?.to_string()),
        ),
        job(
            "list",
            vec!["list", "--kind", "WorkItem"],
            Some(("query_entities", |_| json!({"kind": "WorkItem"}))),
            |snapshot, _| {
                Ok(list::run(
                    snapshot.view(),
                    &Filter {
                        kinds: vec!["WorkItem".into()],
                        ..Filter::default()
                    },
                    20,
                )?
                .to_string())
            },
        ),
        job(
            "get",
            vec!["get", &tree.sample(1).0],
            Some(("get_entity", |(id, _)| json!({"id": id}))),
            |snapshot, (id, _)| {
                Ok(get::run(
                    snapshot.view(),
                    &GetRequest {
                        references: vec![id.clone()],
                        ..GetRequest::default()
                    },
                )?
                .to_string())
            },
        ),
        job(
            "load",
            vec!["load", TASK],
            Some(("load_context", |_| json!({"task": TASK}))),
            |snapshot, _| Ok(load::run(snapshot.view(), &LoadRequest::new(TASK))?.to_string()),
        ),
        job("suggest", vec!["suggest", TASK], None, |snapshot, _| {
            let request = SuggestRequest {
                prompt: TASK.into(),
                ..SuggestRequest::default()
            };
            Ok(suggest::run(snapshot.view(), &request)?.to_string())
        }),
        job("map", vec!["map"], None, |snapshot, _| {
            Ok(pages::map::run(snapshot.view(), &Default::default())?.to_string())
        }),
        job(
            "slim",
            vec!["slim", "--tokens", "1000"],
            None,
            |snapshot, _| {
                let request = SlimRequest {
                    tokens: Some(1000),
                    ..SlimRequest::default()
                };
                Ok(slim::run(snapshot.view(), &request)?.to_string())
            },
        ),
        job("start", vec!["start"], None, |snapshot, _| {
            Ok(start::run(snapshot.view(), &Default::default())?.to_string())
        }),
        job(
            "budget",
            vec!["budget"],
            Some(("context_budget", |_| json!({}))),
            |snapshot, _| Ok(budget::run(snapshot.view(), &Default::default())?.to_string()),
        ),
        job(
            "packet build",
            vec!["packet", "build", "--role", "planner", "--objective", TASK],
            None,
            |snapshot, _| {
                let request = PacketRequest {
                    role: "planner".into(),
                    objective: TASK.into(),
                    ..Default::default()
                };
                Ok(build_packet(snapshot.view(), &request)?.to_string())
            },
        ),
        job(
            "index, nothing to do",
            vec!["index"],
            None,
            |snapshot, _| Ok(pages::run(snapshot.view(), Pages::Write)?.to_string()),
        ),
        job(
            "groom",
            vec!["groom"],
            Some(("groom_candidates", |_| json!({}))),
            |snapshot, _| Ok(groom::run(snapshot.view(), &Default::default())?.to_string()),
        ),
        job("check", vec!["check"], None, |snapshot, _| {
            Ok(check::run(
                snapshot.view(),
                &ctxdex::upkeep::check::CheckRequest {
                    limit: 5,
                    ..Default::default()
                },
            )?
            .to_string())
        }),
        search("search after one edit", Tree::edit),
        search("search after a branch switch", Tree::switch_branch),
    ]
}

pub fn time_builds(tree: &Tree) -> Vec<Row> {
    let cold = |job: &dyn Fn()| Some(measure(|_| tree.delete_cache(), |_| job()));
    let in_library = || {
        drop(
            Project::open(tree.sandbox.root())
                .and_then(|project| pages::run(project.snapshot()?.view(), Pages::Write))
                .expect("it builds"),
        )
    };
    let build = Row {
        job: "index, cold".into(),
        r: tree.r(),
        cli: cold(&|| tree.ctxdex(&["index"])),
        library: cold(&in_library),
        ..Row::default()
    };
    let (spawns, _) = crate::peers::time_spawn(&mut tree.sandbox.command(&["mcp"]));
    vec![
        build,
        Row {
            job: "spawn to tool list".into(),
            r: tree.r(),
            mcp: Some(spawns),
            ..Row::default()
        },
    ]
}

pub fn time_queries(tree: &Tree) -> Vec<Row> {
    let time_cli = |job: &Job| {
        settle(tree);
        Some(measure(|_| (job.before)(tree), |_| tree.ctxdex(&job.cli)))
    };
    let mut rows = Vec::new();
    for job in jobs(tree) {
        let mut row = Row {
            job: job.name.into(),
            r: tree.r(),
            cli: time_cli(&job),
            ..Row::default()
        };

        let mut server = Client::start(&tree.sandbox, &[]);
        server.text("query_entities", json!({}));
        row.watched = time_cli(&job);
        row.mcp = job.mcp.map(|(tool, arguments)| {
            measure(
                |_| (job.before)(tree),
                |run| drop(server.text(tool, arguments(tree.sample(run)))),
            )
        });
        drop(server);

        let project = Project::open(tree.sandbox.root())
            .expect("the project opens")
            .watch();
        let call = |run| {
            drop(black_box(
                project
                    .snapshot()
                    .and_then(|snapshot| (job.library)(&snapshot, tree.sample(run)))
                    .expect(job.name),
            ))
        };
        call(0);
        row.library = Some(measure(|_| (job.before)(tree), call));
        rows.push(row);
    }
    rows
}

/// `suggest` as a host calls it for each prompt: with an event on standard input, and a session.
pub fn time_hook(tree: &Tree) -> Row {
    let event_file = tree.sandbox.home().join("event.json");
    let sessions = AtomicUsize::new(0);
    let write_event = |_| {
        let event = json!({
            "hook_event_name": "UserPromptSubmit", "cwd": tree.sandbox.root(), "prompt": TASK,
            "session_id": format!("session-{}", sessions.fetch_add(1, Ordering::Relaxed)),
        });
        std::fs::write(&event_file, event.to_string()).expect("the event can be written");
    };
    let time = || {
        settle(tree);
        Some(measure(write_event, |_| {
            let event = File::open(&event_file).expect("the event was written");
            let mut hook = tree.sandbox.command(&["suggest", "--hook", "claude"]);
            let output = hook.stdin(event).output().expect("it starts");
            assert!(output.status.success());
        }))
    };
    let (r, cli) = (tree.r(), time());
    let mut server = Client::start(&tree.sandbox, &[]);
    server.text("query_entities", json!({}));
    Row {
        job: "suggest, as a hook".into(),
        r,
        cli,
        watched: time(),
        ..Row::default()
    }
}

/// This makes the tree a git repository, so it comes last.
pub fn time_budget_diff(tree: &Tree) -> Row {
    tree.sandbox.git(&["init", "-q"]);
    tree.sandbox.commit_on("2026-01-01");
    tree.edit();
    settle(tree);
    Row {
        job: "budget --diff, one edit".into(),
        r: tree.r(),
        cli: Some(repeat(|_| tree.ctxdex(&["budget", "--diff", "HEAD"]))),
        ..Row::default()
    }
}

/// Peak memory and cache size, and how both search and cache stand up to many edits.
pub fn print_footprint(tree: &Tree, edits: usize) {
    let search = || {
        settle(tree);
        repeat(|_| tree.ctxdex(&["search", &tree.word])).median / tree.r()
    };
    tree.delete_cache();
    let (peak, cache, fresh) = (peak_megabytes(tree), tree.cache_bytes() as f64, search());
    println!(
        "Cold index: {} MB at its peak. Cache: {} MB, {} of the text.\n",
        figure(peak),
        figure(cache / 1e6),
        figure(cache / tree.bytes() as f64)
    );
    if edits > 0 {
        let all = once(|| {
            for _ in 0..edits {
                tree.edit();
                tree.ctxdex(&["search", &tree.word]);
            }
        });
        let (slower, larger) = (search() / fresh, tree.cache_bytes() as f64 / cache);
        let mean = figure(all.median / edits as f64);
        println!(
            "After {edits} edits, each with a search ({mean} ms on average): search takes {slower:.2} times as long, and the cache is {larger:.2} times as large.\n"
        );
    }
}

/// Lets recent writes age past the clock's tick, after which no call reads them again.
fn settle(tree: &Tree) {
    std::thread::sleep(Duration::from_millis(60));
    tree.ctxdex(&["list"]);
}

/// As Linux reports it; elsewhere, not a number.
fn peak_megabytes(tree: &Tree) -> f64 {
    let mut build = tree
        .sandbox
        .command(&["index"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .expect("it starts");
    let mut peak = f64::NAN;
    while build.try_wait().expect("it runs").is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", build.id())).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim()
                .strip_suffix(" kB")?
                .parse::<f64>()
                .ok()
        });
        peak = kilobytes.map_or(peak, |kilobytes| kilobytes * 1024.0 / 1e6);
        std::thread::sleep(Duration::from_millis(1));
    }
    peak
}
