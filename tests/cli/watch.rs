//! `ctxdex watch`, and other calls beside it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::support::{Sandbox, assert_has};

struct Watching {
    process: Child,
    lines: Receiver<String>,
}

impl Watching {
    fn start(project: &Sandbox) -> Self {
        let mut process = project
            .command(&["watch"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        let output = BufReader::new(process.stdout.take().unwrap());
        std::thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        let watching = Self { process, lines };
        watching.until("Every session starts");
        watching
    }

    /// What it prints, up to a line with `part`. The time-out only keeps a failure from hanging.
    fn until(&self, part: &str) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        while !lines.last().is_some_and(|line| line.contains(part)) {
            lines.push(
                self.lines
                    .recv_timeout(Duration::from_secs(60))
                    .unwrap_or_else(|_| panic!("no {part:?} in {lines:?}")),
            );
        }
        lines
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.process
            .kill()
            .and_then(|()| self.process.wait())
            .unwrap();
    }
}

/// As editors save, so that no half-written file is seen.
fn save(project: &Sandbox, path: &str, text: &str) {
    project.write("draft.tmp", text);
    std::fs::rename(project.path("draft.tmp"), project.path(path)).unwrap();
}

#[test]
fn one_edit_causes_one_update() {
    let project = Sandbox::fixture("tidewatch");
    let watching = Watching::start(&project);
    project.files();
    save(
        &project,
        "context/notes/glossary.md",
        "# Words of the sea\n",
    );
    assert_eq!(
        watching.until("notes/INDEX.md")[0],
        "19 documents: 0 added, 1 updated, 0 removed."
    );
    assert_has(&project.read("context/notes/INDEX.md"), "Words of the sea");

    save(&project, "AGENTS.md", &"A rule. ".repeat(600));
    let lines = watching.until("over the target");
    assert!(
        !lines.iter().any(|line| line.contains("INDEX.md")),
        "{lines:?}"
    );
    save(
        &project,
        "ctxdex.toml",
        "[context.budget]\ntarget_tokens = 9000",
    );
    watching.until("within the target of 9,000");
}

#[test]
fn calls_beside_a_watcher_see_every_write_at_once() {
    let project = Sandbox::with(&[("context/first.md", "first")]);
    let _watchers = [Watching::start(&project), Watching::start(&project)];
    for round in 0..60 {
        let (path, word) = (
            format!("context/folder-{}/note.md", round / 4),
            format!("word{round}"),
        );
        project.write(&path, &word);
        match round % 20 {
            7 => drop(std::fs::remove_dir_all(project.path(".ctxdex"))),
            13 => (0..100).for_each(|number| {
                project.write(&format!("context/bulk/{number}.md"), format!("bulk{round}"))
            }),
            _ => {}
        }
        assert_eq!(project.search(&word), [path]);
    }
    assert_eq!(project.json(&["search", "bulk53"])["total"], 100);
}

#[test]
fn a_state_follows_its_file_beside_a_watcher_and_through_merges() {
    let project = Sandbox::with(&[
        ("openspec/changes/a/proposal.md", "Why"),
        ("docs/b.md", "B"),
    ]);
    let _watching = Watching::start(&project);
    let count = |state: &str| project.json(&["list", "--state", state])["total"].clone();
    project.write("openspec/changes/a/tasks.md", "- [x] One\n- [ ] Two\n");
    project.write("docs/b.yaml", "status: in progress\n");
    assert_eq!(count("in-progress"), 2);
    for round in 0..12 {
        project.write(&format!("docs/{round}.md"), "New");
        project.write("docs/b.md", format!("Round {round}"));
        assert_eq!(count("in-progress"), 2);
    }
    project.write("openspec/changes/a/tasks.md", "- [x] One\n- [x] Two\n");
    std::fs::remove_file(project.path("docs/b.yaml")).unwrap();
    assert_eq!([count("in-progress"), count("done")], [0, 2]);
}
