//! Packets, orders and results.

mod accept;
mod build;
mod formats;
mod safety;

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

    /// Builds `run/NAME.packet.json`.
    #[track_caller]
    fn build_packet(&self, name: &str, role: &str, flags: &[&str]) -> Value {
        let run = self.try_packet(name, role, flags);
        assert_eq!(run.code, 0, "{run:#?}");
        self.read_json(&format!("run/{name}.packet.json"))
    }

    fn try_packet(&self, name: &str, role: &str, flags: &[&str]) -> Run {
        let output = format!("run/{name}.packet.json");
        let fixed = ["packet", "build", "--role", role, "--objective", OBJECTIVE, "--output", &output];
        self.run(&[&fixed, flags].concat())
    }

    /// Orders the packet `name`, and answers the order as an obedient agent would.
    #[track_caller]
    fn order_and_answer(&self, name: &str, flags: &[&str]) {
        let issued = self.json(&[&["packet", "order", &format!("run/{name}.packet.json")], flags].concat());
        self.write(issued["order"]["output_contract"]["path"].as_str().unwrap(), "Done.\n");
        self.write(&format!("run/{name}.result.json"), format!("{:#}", issued["result_template"]));
    }
}

fn artifact(path: &str, kind: &str) -> Value {
    json!({ "artifact_id": "ART-1", "type": kind, "path": path, "status": "ready" })
}

#[cfg(unix)]
#[test]
fn the_cycle_in_the_manual_runs_as_written() {
    let manual = include_str!("../../../docs/packets.md");
    let blocks =
        |fence| manual.split(fence).skip(1).map(|rest: &'static str| rest.split("```").next().unwrap());
    let project = Sandbox::fixture("tidewatch");
    project.git(&["init", "-q"]);
    project.git(&["config", "user.name", "test"]);
    project.git(&["config", "user.email", "test@example.invalid"]);
    project.write("ctxdex.toml", project.read("ctxdex.toml") + blocks("```toml").next().unwrap());
    let script = format!("ctxdex() {{ \"$0\" \"$@\"; }}\n{}", blocks("```sh\n").collect::<String>());

    let run = Run::of(project.program("sh").args(["-ec", &script, env!("CARGO_BIN_EXE_ctxdex")]));
    assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{}", run.stdout);
    assert_eq!(run.stdout.matches("Accepted: completed.").count(), 3);
    assert_has(&run.stdout, "Under review:\n- run/code.diff\n");
    assert!(run.stdout.ends_with(blocks("```text\n").next().unwrap()), "{}", run.stdout);

    project.write("run/tree/src/alerts/send.rs", "// unlisted\n");
    let status = project.run(&["packet", "status", "run"]);
    assert_eq!(status.code, 1);
    assert_has(
        &status.stdout,
        "src/alerts/send.rs, which git shows as changed, is outside the allowed paths",
    );
}
