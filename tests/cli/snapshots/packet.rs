//! `packet` and its subcommands.

use serde_json::json;

use super::projects::{pottery, tidewatch};
use super::transcript::Transcript;
use crate::support::Sandbox;

/// Issues an order for `run/NAME.packet.json`, and returns the result that it asks for.
fn order(project: &Sandbox, name: &str) -> serde_json::Value {
    let packet = format!("run/{name}.packet.json");
    project.text(&[
        "packet",
        "build",
        "--role",
        "implementer",
        "--objective",
        "Fire pots",
        "--allow",
        &format!("src/{name}"),
        "--output",
        &packet,
    ]);
    project.json(&["packet", "order", &packet, "--id", name])["result_template"].take()
}

#[test]
fn build() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run("packet build --role planner --objective 'Add jitter to retries' --tokens 500");
    transcript
        .run("packet build --role planner --objective 'Add jitter to retries' --tokens 300 --json");
    transcript.run("packet build --role reviewer --objective 'Review the thresholds' --target alert-thresholds --evidence glossary --tokens 500");
    transcript.run("packet build --role planner --objective zzqx");
    transcript.assert_matches("packet-build");
}

#[test]
fn build_failures() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.run("packet build --role planner --objective Fire --include firing --tokens 20");
    transcript.run("packet build --role planner --objective Fire --include zzqx");
    transcript
        .run("packet build --role planner --objective Fire --include context/private/prices.md");
    transcript.run("packet build --role planner --objective Fire --output AGENTS.md");
    transcript.run("packet build --role planner --objective ''");
    transcript.run("packet build --role planer --objective Fire");
    transcript.assert_matches("packet-build_failures");
}

#[test]
fn show_and_verify() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.run("packet build --role implementer --objective 'Cool the kiln' --include firing#Cooling --include glazes --allow src --forbid src/old --criterion 'No pot cracks' --constraint 'Use no fan' --instruction 'Ask first' -o run/code.packet.json");
    transcript.run_both("packet show run/code.packet.json");
    transcript.run("packet show run/code.packet.json --inline");
    transcript.run_both("packet verify run/code.packet.json");
    transcript.note("One reference is rewritten, and one is removed.");
    project.write("context/firing.md", "# Firing\n");
    std::fs::remove_file(project.path("context/glazes.md")).unwrap();
    transcript.run("packet show run/code.packet.json --inline");
    transcript.run_both("packet verify run/code.packet.json");
    transcript.run("packet verify AGENTS.md");
    transcript.run("packet show run/gone.packet.json");
    transcript.assert_matches("packet-show_and_verify");
}

#[test]
fn roster_and_order() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("packet roster --output run/agent_roster.json");
    transcript.run("packet roster --role tester --output run/agent_roster.json");
    transcript.note("A packet is built for a reviewer.");
    project.text(&[
        "packet",
        "build",
        "--role",
        "reviewer",
        "--objective",
        "Review",
        "--target",
        "firing",
        "-o",
        "run/review.packet.json",
    ]);
    transcript
        .run_both("packet order run/review.packet.json --id WO-review --produces run/review.md");
    transcript.run("packet order run/review.packet.json --agent stranger");
    transcript.run(
        "packet order run/review.packet.json --carrier main_session --isolation fresh_context",
    );
    transcript.run("packet order run/review.packet.json --carrier pigeon");
    transcript.assert_matches("packet-roster_and_order");
}

#[test]
fn accept_and_status() {
    let project = pottery();
    let mut done = order(&project, "done");
    done["discovered_facts"] = json!({"changed_files": ["src/done/fire.py"]});
    project.write("run/done.implementation.md", "Done.\n");
    project.write("run/done.result.json", done.to_string());

    let mut stuck = order(&project, "stuck");
    stuck["status"] = json!("blocked");
    stuck["error"] = json!({"code": "NO_CLAY", "message": "There is no clay"});
    stuck["produced_artifacts"] = json!([]);
    project.write("run/stuck.result.json", stuck.to_string());

    let mut wrong = order(&project, "wrong");
    wrong["role"] = json!("tester");
    wrong["discovered_facts"] = json!({"changed_files": ["AGENTS.md"]});
    project.write("run/wrong.result.json", wrong.to_string());

    order(&project, "late");

    let mut transcript = Transcript::of(&project);
    transcript.run_both("packet accept run/done.result.json --order run/done.order.json");
    transcript.run("packet accept run/stuck.result.json --order run/stuck.order.json");
    transcript.run_both("packet accept run/wrong.result.json --order run/wrong.order.json");
    transcript.run("packet accept run/late.result.json --order run/late.order.json");
    transcript.run_both("packet status run");
    transcript.run("packet status context");
    transcript.assert_matches("packet-accept_and_status");
}

#[test]
fn assign_and_review() {
    let project = pottery();
    project.git(&["init", "-q"]);
    project.git(&["add", "-A"]);
    project.git(&["commit", "-qm", "Start"]);
    // The files of a run hold a commit's hash, so only what is printed is recorded.
    let say = |arguments: &[&str]| {
        let run = project.run(&[&["packet"], arguments].concat());
        format!(
            "$ packet {}\n{}{}[exit {}]\n\n",
            arguments.join(" "),
            run.stdout,
            run.stderr,
            run.code
        )
    };
    let mut said = say(&[
        "assign",
        "--id",
        "cool",
        "--objective",
        "Cool the kiln",
        "--allow",
        "src",
        "--criterion",
        "No pot cracks",
    ]);
    said += &say(&["accept", "cool"]);
    project.write(".delegation/worktrees/cool/src/cool.py", "hours = 12\n");
    said += &say(&["accept", "cool", "--reply", "VERDICT: PASS — twelve hours"]);
    said += &say(&["status"]);
    said += &say(&["assign", "--review", "cool", "--inline"]);
    said += &say(&[
        "accept",
        "cool-review-1",
        "--reply",
        "VERDICT: PASS — slow enough",
    ]);
    let said = said.replace(project.root().to_str().unwrap(), "ROOT");
    insta::with_settings!({ snapshot_path => "recorded", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("packet-assign_and_review", said);
    });
}
