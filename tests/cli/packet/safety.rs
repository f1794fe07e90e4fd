//! Nothing that is hidden enters a packet, by any of its names, and a packet replaces no other file.

use serde_json::json;

use super::{OBJECTIVE, artifact};
use crate::support::{Sandbox, assert_has, column};

const PACKET: &str = "run/a.packet.json";

fn secret() -> String {
    format!("# {OBJECTIVE}\n\nThe password is otter.\n")
}

/// Checks that `path` is neither chosen, nor taken when named, nor shown from a forged packet.
#[track_caller]
fn assert_never_enters(project: &Sandbox, path: &str) {
    project.build_packet("a", "implementer", &["--private"]);
    assert!(
        !project
            .text(&["packet", "show", PACKET, "--inline"])
            .contains("otter"),
        "{path}"
    );
    assert_has(
        &project
            .try_packet("b", "implementer", &["--include", path])
            .stderr,
        "cannot enter a packet",
    );
    project.edit_json(
        PACKET,
        &[("/artifact_refs", json!([artifact(path, "file")]))],
    );
    let shown = project.run(&["packet", "show", PACKET, "--inline"]);
    assert!(
        shown.code == 1 && !shown.stdout.contains("otter"),
        "{shown:#?}"
    );
}

#[cfg(unix)]
fn link(project: &Sandbox, name: &str, target: &str) {
    std::os::unix::fs::symlink(project.path(target), project.path(name)).unwrap();
}

#[test]
fn a_private_skills_other_files_stay_out() {
    let skill = "---\nname: vault\ndescription: Opens it\nprivate: true\n---\n";
    let project = Sandbox::with(&[
        ("context/a.md", "# A\n"),
        (".claude/skills/vault/SKILL.md", skill),
    ]);
    for path in [
        ".claude/skills/vault/notes.md",
        ".claude/skills/vault/scripts/open.sh",
    ] {
        project.write(path, secret());
        assert_never_enters(&project, path);
    }
}

#[test]
fn a_private_note_stays_out_even_in_the_runs_folder() {
    let project = Sandbox::with(&[(".gitignore", "run/\n"), ("run/plan.md", "A plan.\n")]);
    project.git(&["init", "-q"]);
    project.build_packet("a", "implementer", &["--include", "run/plan.md"]);
    project.write(
        "run/marked.md",
        format!("---\nprivate: true\n---\n{}", secret()),
    );
    project.write("run/private/notes.md", secret());
    project.write("run/.env", secret());
    for path in ["run/marked.md", "run/private/notes.md", "run/.env"] {
        assert_never_enters(&project, path);
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_as_hidden_as_its_target() {
    for target in ["mine.md", "notes/private/mine.md"] {
        let project = Sandbox::with(&[("context/a.md", "# A\n"), (".gitignore", "/mine.md\n")]);
        project.git(&["init", "-q"]);
        project.write(target, secret());
        link(&project, "context/link.md", target);
        assert_never_enters(&project, "context/link.md");
    }
}

#[cfg(unix)]
#[test]
fn a_forbidden_file_is_forbidden_by_each_of_its_names() {
    let project = Sandbox::with(&[("context/a.md", "# A\n"), ("docs/guide.md", &secret())]);
    link(&project, "context/guide.md", "docs/guide.md");
    for forbidden in ["docs", "docs/*.md", "context/guide.md"] {
        let packet = project.build_packet("a", "implementer", &["--forbid", forbidden]);
        assert_eq!(packet["artifact_refs"], json!([]), "{forbidden}");
        for name in ["docs/guide.md", "context/guide.md"] {
            let refused = project.try_packet(
                "b",
                "implementer",
                &["--forbid", forbidden, "--include", name],
            );
            assert_has(&refused.stderr, "must not see");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_file_with_two_names_enters_once() {
    let project = Sandbox::with(&[("context/a.md", "# A\n"), ("docs/guide.md", &secret())]);
    link(&project, "context/guide.md", "docs/guide.md");
    let packet = project.build_packet("a", "implementer", &["--include", "docs/guide.md"]);
    assert_eq!(column(&packet["artifact_refs"], "path"), ["docs/guide.md"]);
}

#[test]
fn no_other_file_is_replaced_even_an_empty_one() {
    for (taken, text) in [
        (PACKET, ""),
        (PACKET, "{}\n"),
        ("run/a.packet.index.json", "\n"),
    ] {
        let project = Sandbox::with(&[(taken, text)]);
        let before = project.files();
        assert_has(
            &project.try_packet("a", "planner", &[]).stderr,
            &format!("{taken} exists, and is no "),
        );
        assert_eq!(project.files(), before);
    }
}
