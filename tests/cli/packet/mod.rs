//! Packets, orders, results, gates and votes.

mod accept;
mod build;
#[cfg(unix)]
mod cycle;
mod formats;
#[cfg(unix)]
mod gates;
#[cfg(unix)]
mod rivals;
mod safety;
#[cfg(unix)]
mod vote;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, assert_has};

const OBJECTIVE: &str = "Add jitter to the retry of gauge uploads";

impl Sandbox {
    fn read_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// Sets values in a JSON file, each at its pointer. Null removes a key.
    fn edit_json(&self, path: &str, edits: &[(&str, Value)]) {
        let mut file = self.read_json(path);
        for (pointer, value) in edits {
            let (outer, key) = pointer.rsplit_once('/').unwrap();
            let object = file.pointer_mut(outer).unwrap().as_object_mut().unwrap();
            match value {
                Value::Null => object.remove(key),
                _ => object.insert(key.into(), value.clone()),
            };
        }
        self.write(path, format!("{file:#}"));
    }

    /// A git repository with two source files and a note, all committed.
    fn repository() -> Self {
        let project = Self::with(&[
            ("src/retry.py", "wait = backoff\n"),
            ("src/alerts.py", "quiet = False\n"),
            (
                "context/uploads.md",
                "# Uploads\n\nGauges retry their uploads.\n",
            ),
        ]);
        project.commit_all();
        project
    }

    fn commit_all(&self) {
        self.git(&["init", "-q"]);
        self.git(&["config", "user.name", "test"]);
        self.git(&["config", "user.email", "test@example.invalid"]);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "Start"]);
    }

    /// Runs a script in which `ctxdex` is the binary under test.
    fn try_shell(&self, script: &str) -> Run {
        let script = format!("ctxdex() {{ \"$0\" \"$@\"; }}\n{script}");
        Run::of(
            self.program("sh")
                .args(["-ec", &script, env!("CARGO_BIN_EXE_ctxdex")]),
        )
    }

    /// The output of a script that must succeed.
    #[track_caller]
    fn shell(&self, script: &str) -> String {
        let run = self.try_shell(script);
        assert_eq!(run.code, 0, "{script}: {run:#?}");
        run.stdout
    }

    /// Checks that a script ends with this exit status, and says this on either stream.
    #[track_caller]
    fn assert_says(&self, script: &str, code: i32, expected: &str) {
        let run = self.try_shell(script);
        assert_eq!(run.code, code, "{script}: {run:#?}");
        assert_has(&(run.stdout + &run.stderr), expected);
    }

    /// Changes a file in the worktree of the order `id`, as its agent would.
    fn work(&self, id: &str, path: &str, text: &str) {
        self.write(&format!(".delegation/worktrees/{id}/{path}"), text);
    }

    /// The state of an order in the default run.
    #[track_caller]
    fn state(&self, id: &str) -> String {
        let status = self.json(&["packet", "status"]);
        let order = status["orders"]
            .as_array()
            .unwrap()
            .iter()
            .find(|order| order["work_order_id"] == id);
        order.unwrap()["state"].as_str().unwrap().into()
    }

    /// Builds `run/NAME.packet.json`.
    #[track_caller]
    fn build_packet(&self, name: &str, role: &str, flags: &[&str]) -> Value {
        let run = self.try_packet(name, role, flags);
        assert_eq!(run.code, 0, "{run:#?}");
        self.read_json(&format!("run/{name}.packet.json"))
    }

    fn try_packet(&self, name: &str, role: &str, flags: &[&str]) -> Run {
        let output = format!("run/{name}.packet.json");
        let fixed = [
            "packet",
            "build",
            "--role",
            role,
            "--objective",
            OBJECTIVE,
            "--output",
            &output,
        ];
        self.run(&[&fixed, flags].concat())
    }

    /// Orders the packet `name`, and answers the order as an obedient agent would.
    #[track_caller]
    fn order_and_answer(&self, name: &str, flags: &[&str]) {
        let issued = self.json(
            &[
                &["packet", "order", &format!("run/{name}.packet.json")],
                flags,
            ]
            .concat(),
        );
        self.write(
            issued["order"]["output_contract"]["path"].as_str().unwrap(),
            "Done.\n",
        );
        self.write(
            &format!("run/{name}.result.json"),
            format!("{:#}", issued["result_template"]),
        );
    }
}

fn artifact(path: &str, kind: &str) -> Value {
    json!({ "artifact_id": "ART-1", "type": kind, "path": path, "status": "ready" })
}

/// The fenced blocks of one language in a page of the manual.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

#[cfg(unix)]
#[test]
fn the_manual_runs_as_written() {
    let manual = include_str!("../../../docs/packets.md");
    let project = Sandbox::fixture("tidewatch");
    project.write(
        "ctxdex.toml",
        project.read("ctxdex.toml") + blocks(manual, "toml")[0],
    );
    project.commit_all();
    let [cycle, rivals] = blocks(manual, "sh")[..] else {
        panic!("the manual has two examples")
    };

    let output = project.shell(cycle);
    assert!(output.ends_with(blocks(manual, "text")[0]), "{output}");
    project.shell(
        output
            .lines()
            .find_map(|line| line.strip_prefix("To merge it: "))
            .unwrap(),
    );
    assert_eq!(project.read("retry.py"), "wait = random() * backoff\n");
    assert!(!project.path(".delegation/worktrees/jitter").exists());
    assert_has(&project.text(&["packet", "status"]), "2 orders: 2 done.");

    assert_has(&project.shell(rivals), "Picked cap, and cancelled cap-b.");
}
