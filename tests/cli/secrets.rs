//! Whatever is private or ignored reaches no output and no written file, by any route.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::support::{Run, Sandbox, assert_has, seeded};

/// No call is given this word, so it can only come from a hidden file.
const SECRET: &str = "zanzibar";
const FOLDERS: [&str; 4] = ["context", "context/work", "docs", "src/kiln"];
const NOW: &str = "2030-01-01";

/// How a file is kept from view.
#[derive(Clone, Copy, Debug)]
enum Hiding {
    Marked,
    PrivateFolder,
    PrivateSkill,
    IgnoredAtTop,
    IgnoredNearby,
    IgnoredFolder,
    Excluded,
    /// Ignored by git, while `.ignore` lets other tools see it.
    IgnoredButNegated,
}

/// How the rest of the project leads to it.
#[derive(Clone, Copy, Debug)]
enum Route {
    SymbolicLink,
    LinkedFolder,
    Import,
    AlwaysLoaded,
    Successor,
    MarkdownLink,
    /// It was public when the pages were last written.
    OldPage,
}

/// What keeps the pages from being compared with the documents.
#[derive(Clone, Copy, Debug)]
enum Obstacle {
    SparseCheckout,
    MergeConflict,
    LostMarker,
}

#[derive(Clone, Debug)]
struct Plant {
    folder: &'static str,
    state: &'static str,
    hiding: Hiding,
    route: Route,
}

fn plant() -> impl Strategy<Value = Plant> {
    use prop::sample::select;
    use {Hiding::*, Route::*};
    let hidings = [
        Marked,
        PrivateFolder,
        PrivateSkill,
        IgnoredAtTop,
        IgnoredNearby,
        IgnoredFolder,
        Excluded,
        IgnoredButNegated,
    ];
    let routes = [
        SymbolicLink,
        LinkedFolder,
        Import,
        AlwaysLoaded,
        Successor,
        MarkdownLink,
        OldPage,
    ];
    let states = ["in-progress", "done", "accepted"];
    (
        select(FOLDERS.to_vec()),
        select(states.to_vec()),
        select(hidings.to_vec()),
        select(routes.to_vec()),
    )
        .prop_map(|(folder, state, hiding, route)| Plant {
            folder,
            state,
            hiding,
            route,
        })
}

fn append(project: &Sandbox, path: &str, line: &str) {
    let before = std::fs::read_to_string(project.path(path)).unwrap_or_default();
    project.write(path, format!("{before}{line}\n"));
}

impl Plant {
    fn path(&self, number: usize) -> String {
        let folder = self.folder;
        match self.hiding {
            Hiding::PrivateFolder => format!("{folder}/private/n{number}.md"),
            Hiding::PrivateSkill => format!(".claude/skills/s{number}/n{number}.md"),
            Hiding::IgnoredFolder => format!("{folder}/local{number}/n{number}.md"),
            _ => format!("{folder}/n{number}.md"),
        }
    }

    fn text(&self, number: usize, extra_field: &str) -> String {
        format!(
            "---\nid: DEC-{number}\nkind: DecisionRecord\ntitle: Kiln {SECRET}\ndescription: Fire the kiln {SECRET}\n\
             state: {}\ntags: [{SECRET}]\ncreated: 2020-01-01\npaths: [\"src/**\"]\n{extra_field}---\n\
             # Kiln {SECRET}\n\nFire the kiln in src/kiln/fire.rs with {SECRET}. See [it]({SECRET}.md).\n",
            self.state
        )
    }

    fn hide(&self, project: &Sandbox, number: usize) {
        let (path, name) = (self.path(number), format!("n{number}.md"));
        match self.hiding {
            Hiding::Marked => project.write(&path, self.text(number, "private: true\n")),
            Hiding::PrivateFolder => {}
            Hiding::PrivateSkill => project.write(
                &format!(".claude/skills/s{number}/SKILL.md"),
                format!("---\nname: s{number}\ndescription: Kiln {SECRET}\nprivate: true\n---\n"),
            ),
            Hiding::IgnoredAtTop => append(project, ".gitignore", &name),
            Hiding::IgnoredNearby => append(
                project,
                &format!("{}/.gitignore", self.folder),
                &format!("/{name}"),
            ),
            Hiding::IgnoredFolder => append(project, ".gitignore", &format!("local{number}/")),
            Hiding::Excluded => append(project, ".git/info/exclude", &name),
            Hiding::IgnoredButNegated => {
                append(project, ".gitignore", &name);
                append(project, ".ignore", &format!("!{name}"));
            }
        }
    }

    /// Returns the path by which a reader would come to the file.
    fn lead_to(&self, project: &Sandbox, number: usize) -> String {
        let path = self.path(number);
        match self.route {
            Route::SymbolicLink => {
                let link = format!("context/link{number}.md");
                symlink(format!("../{path}"), project.path(&link)).unwrap();
                return link;
            }
            Route::LinkedFolder if !path.starts_with("context") => {
                let (folder, name) = path.rsplit_once('/').unwrap();
                symlink(format!("../{folder}"), project.path(&format!("context/shared{number}"))).unwrap();
                return format!("context/shared{number}/{name}");
            }
            Route::Import => append(project, "AGENTS.md", &format!("\n@{path}")),
            Route::Successor => project.write(
                &format!("context/old{number}.md"),
                format!(
                    "---\nstate: superseded\nsuperseded_by: DEC-{number}\n---\n# Old\n\nFire the kiln.\n"
                ),
            ),
            Route::MarkdownLink => append(project, "context/kiln.md", &format!("\nSee [more](../{path}).")),
            Route::LinkedFolder | Route::AlwaysLoaded | Route::OldPage => {}
        }
        path
    }
}

/// A project with the secret planted, and each path that leads to it.
fn project_with(plants: &[Plant]) -> (Sandbox, Vec<String>) {
    let project = Sandbox::with(&[
        ("AGENTS.md", "# Pottery\n\nFire the kiln slowly.\n"),
        ("CLAUDE.md", "@AGENTS.md\n"),
        (
            "context/kiln.md",
            "---\nstate: in-progress\n---\n# Kiln\n\nFire the kiln at cone six.\n",
        ),
        (
            "context/work/glaze.md",
            "---\nstate: done\ncreated: 2020-01-01\n---\n# Glaze\n",
        ),
        ("src/kiln/fire.rs", "fn main() {}\n"),
    ]);
    project.git(&["init", "-q"]);
    project.git(&["add", "-A"]);
    project.git(&["commit", "-qm", "Start"]);

    let numbered = || plants.iter().enumerate();
    for (number, plant) in numbered() {
        project.write(&plant.path(number), plant.text(number, ""));
        if !matches!(plant.route, Route::OldPage) {
            plant.hide(&project, number);
        }
    }
    project.run(&["index"]);

    let mut always_loaded = vec!["AGENTS.md".to_owned(), "context/INDEX.md".to_owned()];
    let mut paths = Vec::new();
    for (number, plant) in numbered() {
        match plant.route {
            Route::OldPage => plant.hide(&project, number),
            Route::AlwaysLoaded => always_loaded.push(plant.path(number)),
            _ => {}
        }
        paths.push(plant.lead_to(&project, number));
    }
    // A low target makes the reports go into detail.
    let config = "[context.budget]\ntarget_tokens = 10\n[context.budget.always_load]\nfiles = ";
    project.write("ctxdex.toml", format!("{config}{}\n", json!(always_loaded)));
    (project, paths)
}

/// Every command, with `PATH` standing for each path that leads to a secret. Those that write come last.
const COMMANDS: &[&str] = &[
    "list --limit 0",
    "list --kind Index,DecisionRecord --archived",
    "list --tag none --where title=none",
    "search kiln --explain --limit 0",
    "search zanzibr zanz*",
    "get PATH",
    "get PATH --level 2",
    "get PATH --section none",
    "get context --level 0",
    "get context/INDEX.md --level 2",
    "get context/INDEX.md context/work/INDEX.md",
    "get DEC-0 DEC-1 Kiln",
    "load fire the kiln --tokens 5000",
    "load --for src/kiln/fire.rs",
    "suggest fire the kiln --for src/kiln/fire.rs",
    "usage",
    "start",
    "start --hook claude",
    "budget",
    "budget --agent claude",
    "budget --agent all",
    "budget --diff HEAD",
    "budget --html -",
    "check --limit 0",
    "check PATH",
    "index --check",
    "groom --now 2030-01-01 --format markdown",
    "groom apply --all --dry-run --now 2030-01-01",
    "init --agent all --dry-run",
    "packet build --role coder --objective kiln --include PATH --output run/named.packet.json",
    "packet show --inline run/named.packet.json",
    "packet build --role coder --objective kiln --include context/INDEX.md --output run/page.packet.json",
    "packet show --inline run/page.packet.json",
    "packet build --role coder --objective kiln --for src/kiln/fire.rs --output run/a.packet.json",
    "packet show --inline run/a.packet.json",
    "packet verify run/a.packet.json",
    "packet roster --role coder --output run/agent_roster.json",
    "packet order run/a.packet.json",
    "packet status run",
    "packet assign --id fire --objective kiln --carrier main_session",
    "vote open context/kiln.md --voters a,b",
    "vote open PATH --voters a,b",
    "map",
    "slim --tokens 10 --diff",
    "mv context/kiln.md context/firing.md --dry-run",
    "index",
    "init --agent all",
    "groom apply --all --now 2030-01-01",
    "groom restore --all",
];

/// Commands that show nothing of the project, or that another part of this test covers.
const NOT_RUN: [&str; 3] = ["completions", "mcp", "watch"];

fn command_outputs(
    project: &Sandbox,
    paths: &[String],
    flags: &[&str],
) -> BTreeMap<String, String> {
    let lines = COMMANDS.iter().flat_map(|line| {
        let uses = if line.contains("PATH") {
            paths.len()
        } else {
            1
        };
        paths[..uses].iter().map(|path| line.replace("PATH", path))
    });
    let run = |line: String| {
        let arguments: Vec<&str> = flags.iter().copied().chain(line.split(' ')).collect();
        let Run {
            stdout,
            stderr,
            code,
        } = project.run(&arguments);
        assert!((0..=2).contains(&code), "{line}: {stderr}");
        (line, stdout + &stderr)
    };
    lines.map(run).collect()
}

/// Calls each tool that the server lists, with a value for each argument that could lead to `path`.
fn tool_outputs(project: &Sandbox, paths: &[String], flags: &[&str]) -> BTreeMap<String, String> {
    let mut client = Client::start(project, flags);
    let mut outputs = BTreeMap::new();
    for tool in client.tools().as_array().unwrap().clone() {
        for path in paths
            .iter()
            .map(String::as_str)
            .chain(["DEC-0", "context/INDEX.md"])
        {
            let known = json!({
                "id": path, "path": path, "include": path, "text": "kiln", "task": "fire the kiln",
                "objective": "fire the kiln", "role": "coder", "agent": "claude", "now": NOW, "full": true,
            });
            let mut arguments = known.as_object().unwrap().clone();
            arguments.retain(|name, _| tool["inputSchema"]["properties"].get(name).is_some());
            let (name, arguments) = (tool["name"].as_str().unwrap(), Value::Object(arguments));
            outputs
                .entry(format!("{name} {arguments}"))
                .or_insert_with(|| format!("{:?}", client.call(name, arguments)));
        }
    }
    outputs
}

fn holds_secret(text: &str) -> bool {
    text.to_lowercase().contains(SECRET)
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 0, ..seeded(8) })]

    #[test]
    fn no_command_or_tool_shows_what_is_hidden(plants in prop::collection::vec(plant(), 3..7), as_json: bool) {
        let (project, paths) = project_with(&plants);
        let before = project.files();
        let mut outputs = tool_outputs(&project, &paths, &[]);
        outputs.extend(tool_outputs(&project, &paths, &["--processkit"]).into_iter().map(|(call, text)| (call + " (drop-in)", text)));
        outputs.extend(command_outputs(&project, &paths, if as_json { &["--json"] } else { &[] }));
        prop_assert!(outputs.values().any(|text| text.contains("cone six")), "public text is served");

        let written = project.files().into_iter().filter(|file| !before.contains(file));
        outputs.extend(written.map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into())));
        outputs.retain(|_, text| holds_secret(text));
        let leaks: String = outputs.iter().map(|(source, text)| {
            format!("\n{source}: {:.300}", text.lines().find(|line| holds_secret(line)).unwrap())
        }).collect();
        prop_assert!(leaks.is_empty(), "{leaks}");
    }
}

#[test]
fn a_listing_that_cannot_be_checked_is_not_served() {
    use Obstacle::*;
    for obstacle in [SparseCheckout, MergeConflict, LostMarker] {
        let plant = Plant {
            folder: "context",
            state: "in-progress",
            hiding: Hiding::Marked,
            route: Route::OldPage,
        };
        let (project, paths) = project_with(&[plant]);
        let page = project.read("context/INDEX.md");
        assert!(holds_secret(&page));
        let page = match obstacle {
            SparseCheckout => page,
            MergeConflict => format!("<<<<<<< ours\n{page}=======\n{page}>>>>>>> theirs\n"),
            LostMarker => page.replace("<!-- ctxdex:end -->", ""),
        };
        project.write("context/INDEX.md", format!("Written by hand.\n\n{page}"));
        if matches!(obstacle, SparseCheckout) {
            project.commit_on("2026-01-01");
            project.git(&["sparse-checkout", "set", "context/other", "run"]);
        }
        assert_has(
            &project.text(&["get", "context/INDEX.md"]),
            "Written by hand.",
        );

        let mut outputs = tool_outputs(&project, &paths, &[]);
        outputs.extend(tool_outputs(&project, &paths, &["--processkit"]));
        outputs.extend(command_outputs(&project, &paths, &[]));
        outputs.retain(|_, text| holds_secret(text));
        assert_eq!(outputs, BTreeMap::new(), "{obstacle:?}");
    }
}

#[test]
fn an_old_map_does_not_name_a_document_that_has_become_private() {
    let path = format!("context/{SECRET}.md");
    let project = Sandbox::with(&[
        ("ctxdex.toml", "[context.index]\nmap = \"src/AGENTS.md\"\n"),
        ("src/AGENTS.md", "# Kiln map\n\nFire the kiln.\n"),
        ("context/kiln.md", "# Kiln\n"),
        (&path, "# Merger\n"),
    ]);
    project.run(&["index"]);
    assert!(holds_secret(&project.read("src/AGENTS.md")));
    project.write(&path, "---\nprivate: true\n---\n# Merger\n");

    let map = ["src/AGENTS.md".to_owned()];
    let mut outputs = tool_outputs(&project, &map, &[]);
    outputs.extend(tool_outputs(&project, &map, &["--processkit"]));
    outputs.insert("load".into(), project.text(&["load", &map[0]]));
    outputs.extend(command_outputs(&project, &map, &[]));
    outputs.retain(|_, text| holds_secret(text));
    assert_eq!(outputs, BTreeMap::new());
}

#[test]
fn a_document_that_only_shows_the_markers_is_served_whole() {
    let examples = [
        "Write:\n\n    <!-- ctxdex:map:begin -->\n\nThen this.\n",
        "First this.\n\n    <!-- ctxdex:map:end -->\n",
        "```\n<!-- ctxdex:map:begin -->\n```\n\nThen this.\n\n```\n",
    ];
    for text in examples {
        assert_has(
            &Sandbox::with(&[("a.md", text)]).text(&["get", "a.md"]),
            text,
        );
    }
}

#[test]
fn the_secret_shows_when_private_documents_are_asked_for() {
    let plant = Plant {
        folder: "context",
        state: "done",
        hiding: Hiding::Marked,
        route: Route::MarkdownLink,
    };
    let (project, paths) = project_with(&[plant]);
    assert!(holds_secret(&project.text(&[
        "get",
        &paths[0],
        "--private"
    ])));
    assert!(
        tool_outputs(&project, &paths, &["--private"])
            .values()
            .any(|text| holds_secret(text))
    );
}

#[test]
fn every_command_is_tried() {
    let mut commands = Sandbox::with(&[]).subcommands(&[]);
    commands.retain(|name| !NOT_RUN.contains(&name.as_str()));
    commands.retain(|name| {
        COMMANDS
            .iter()
            .all(|line| line.split(' ').next() != Some(name))
    });
    assert_eq!(commands, [""; 0], "add a call of each to COMMANDS");
}
