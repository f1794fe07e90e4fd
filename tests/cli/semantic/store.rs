//! Vectors are computed once, and survive what happens around them.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::SystemTime;

use serde_json::Value;

use super::{FILES, embed, embedded, found, user_cache};
use crate::support::Sandbox;

fn model_folder(project: &Sandbox) -> PathBuf {
    fs::read_dir(user_cache(project).join("vectors"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path()
}

fn log_bytes(project: &Sandbox) -> u64 {
    fs::metadata(model_folder(project).join("log"))
        .unwrap()
        .len()
}

#[test]
fn a_move_a_new_state_or_a_deleted_cache_embeds_nothing() {
    let project = embedded(&[]);
    fs::rename(project.path("garage.md"), project.path("shed.md")).unwrap();
    project.write("kennel.md", FILES[1].1.replace("open", "closed"));
    fs::remove_dir_all(project.path(".ctxdex")).unwrap();
    assert_eq!(found(&project, &["automobile"]), ["shed.md"]);
    assert_eq!(embed(&project), 0);
}

#[test]
fn an_edit_embeds_only_its_own_section() {
    let section = |number| {
        format!(
            "## Part {number}\n\n{}\n",
            "Some words to fill the line.\n".repeat(20)
        )
    };
    let text = format!("# Long\n\n{}", (0..8).map(section).collect::<String>());
    let project = embedded(&[("long.md", &text)]);
    project.write(
        "long.md",
        text.replace("Part 1\n", "Part 1\n\nOne more sentence.\n"),
    );
    assert_eq!(embed(&project), 1);
}

#[test]
fn a_torn_or_damaged_log_costs_only_the_records_that_were_hit() {
    let project = embedded(&[]);
    let log = model_folder(&project).join("log");
    let mut bytes = fs::read(&log).unwrap();
    bytes.truncate(bytes.len() - 5);
    bytes[20] ^= 1;
    fs::write(&log, bytes).unwrap();
    project.write(".ctxdex/chunks", "garbage");

    assert_eq!(embed(&project), 2);
    assert_eq!(embed(&project), 0);
    assert_eq!(found(&project, &["puppy"]), ["kennel.md"]);
}

#[test]
fn runs_at_the_same_time_embed_each_chunk_once() {
    let project = embedded(&[]);
    (0..200).for_each(|number| project.write(&format!("{number}.md"), format!("# Dog {number}\n")));
    let start = || {
        project
            .command(&["index", "--semantic", "--json"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let added = [start(), start(), start()].map(|run| {
        let report: Value =
            serde_json::from_slice(&run.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(report["semantic"]["pending"], 0);
        report["semantic"]["added"].as_u64().unwrap()
    });
    assert_eq!(added.iter().sum::<u64>(), 200);
}

#[test]
fn dead_vectors_are_dropped_but_not_another_projects() {
    let project = embedded(&[]);
    let record = log_bytes(&project) / 3;
    let other = project.home().join("other");
    fs::create_dir(&other).unwrap();
    fs::write(other.join("music.md"), "# Music\n\nTune the violin.\n").unwrap();
    let embed_other = || {
        project.json(&[
            "-C",
            "../home/other",
            "index",
            "--semantic",
            "--model",
            "../home/toy",
        ])
    };
    assert_eq!(embed_other()["semantic"]["added"], 1);

    let mut drafts = 0..;
    let mut redraft_until_compacted = || loop {
        let before = log_bytes(&project);
        project.write(
            "garage.md",
            format!("# Garage\n\nCar {}.\n", drafts.next().unwrap()),
        );
        assert_eq!(embed(&project), 1);
        assert!(before <= 8 * record);
        if log_bytes(&project) < before {
            return log_bytes(&project) / record;
        }
    };
    assert_eq!(redraft_until_compacted(), 4);
    assert_eq!(embed_other()["semantic"]["added"], 0);

    fs::remove_dir_all(other).unwrap();
    for claim in fs::read_dir(model_folder(&project).join("claims")).unwrap() {
        File::options()
            .write(true)
            .open(claim.unwrap().path())
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
    }
    assert_eq!(redraft_until_compacted(), 3);
    assert_eq!(found(&project, &["automobile"]), ["garage.md"]);
}
