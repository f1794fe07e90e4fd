//! Config files, the project root, and the plain budget.

use serde_json::json;

use crate::support::{Run, Sandbox, assert_has, column};

#[test]
fn files_are_read_in_order_of_precedence() {
    let project = Sandbox::with(&[
        (
            "aibox.toml",
            "[container]\nname = 1\n[context]\npackages = []\n[context.budget]\ntarget_tokens = 1\nmax_tokens = 900",
        ),
        (
            "context/skills/processkit/agent-management/config/settings.toml",
            "[context_budget]\ntarget_tokens = 2",
        ),
    ]);
    let limits =
        || ["target_tokens", "max_tokens"].map(|key| project.json(&["budget"])[key].clone());
    assert_eq!(limits(), [2, 900]);
    project.write(
        "ctxdex.toml",
        "\u{feff}[Context.Budget]\r\nTarget-Tokens = 3\r\n",
    );
    assert_eq!(limits(), [3, 900]);
}

#[test]
fn a_mistake_is_named_with_file_and_line() {
    for (file, text, message) in [
        (
            "aibox.toml",
            "[context.budget]\ntarget_token = 5",
            "aibox.toml:2: unknown key `target_token` in [context.budget]; did you mean `target_tokens`?",
        ),
        (
            "ctxdex.toml",
            "\n[context.indx]",
            "ctxdex.toml:2: unknown key `indx` in [context]; did you mean `index`?",
        ),
        (
            "ctxdex.toml",
            "[context.budget]\nmax_tokens = \"lots\"",
            "ctxdex.toml:2: context.budget.max_tokens: expected integer, found string",
        ),
        (
            "ctxdex.toml",
            "[context.budget]\ntokenizer = \"gpt\"",
            "ctxdex.toml:2: context.budget.tokenizer: unknown tokenizer `gpt`",
        ),
        (
            "ctxdex.toml",
            "[context.index]\nroots = [\"../home\"]",
            "ctxdex.toml:2: context.index.roots: ../home leads outside the project",
        ),
        (
            "ctxdex.toml",
            "[context.index]\nroots = [\"dcos\"]",
            "ctxdex.toml:2: context.index.roots: there is no folder dcos",
        ),
        (
            "ctxdex.toml",
            "[context.budget.always_load]\nfiles = [\"/etc/hostname\"]",
            "ctxdex.toml:2: context.budget.always_load.files: /etc/hostname leads outside",
        ),
        ("ctxdex.toml", "[context.budget\n", "ctxdex.toml:1: "),
    ] {
        let run = Sandbox::with(&[(file, text)]).run(&["list"]);
        assert_eq!(run.code, 2, "{text}");
        assert_has(&run.stderr, message);
    }
}

#[test]
fn configured_roots_get_pages() {
    let project = Sandbox::with(&[
        ("ctxdex.toml", "[context.index]\nroots = [\"./docs/\"]"),
        ("docs/a.md", "a"),
        ("b.md", "b"),
    ]);
    assert_eq!(
        project.json(&["index"])["written"],
        json!(["docs/INDEX.md"])
    );
    assert_eq!(
        column(&project.json(&["list"])["items"], "path"),
        ["docs/a.md"]
    );
}

#[test]
fn the_root_is_found_upward_but_is_never_the_home_folder() {
    let project = Sandbox::fixture("tidewatch");
    let below = Run::of(
        project
            .command(&["search", "datum"])
            .current_dir(project.path("context/skills")),
    );
    assert!(
        below.stdout.starts_with("context/notes/glossary.md:"),
        "{below:?}"
    );

    std::fs::create_dir_all(project.home().join(".git")).unwrap();
    let at_home = Run::of(project.command(&["list"]).current_dir(project.home()));
    assert_eq!(at_home.code, 2);
    assert_has(&at_home.stderr, "holds far more than a project");
}

#[test]
fn over_budget_says_what_to_do() {
    let project = Sandbox::with(&[(
        "AGENTS.md",
        &format!("# Rules\n\n## 测试\n\n{}\n", "请先运行测试。".repeat(200)),
    )]);
    project.write("ctxdex.toml", "[context.budget]\ntarget_tokens = 500\n[context.budget.always_load]\nfiles = [\"*.md\", \"gone.md\"]");
    let budget = project.json(&["budget"]);
    assert_eq!(
        (&budget["status"], &budget["total"], &budget["missing"]),
        (&json!("over_target"), &json!(1008), &json!(["gone.md"]))
    );
    let text = project.text(&["budget"]);
    for part in [
        "508 over the target of 500",
        "AGENTS.md:3  测试",
        "target_tokens = 1500",
        "Missing: gone.md",
    ] {
        assert_has(&text, part);
    }
    project.write("ctxdex.toml", "[context.budget]\nmax_tokens = 500");
    assert_eq!(project.run(&["budget"]).code, 1);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let project = Sandbox::fixture("tidewatch");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(project.command(&["list"]).stdout(writer));
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
}
