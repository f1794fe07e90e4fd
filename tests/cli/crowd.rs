//! Many processes on one tree.

use std::fs;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::mcp_client::Client;
use crate::support::{Sandbox, assert_has};

/// Stops the other threads when it is dropped, also by a failed assertion.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
fn four_servers_and_a_cli_loop_never_give_a_stale_answer() {
    let project = Sandbox::fixture("tidewatch");
    let mut servers = [(); 4].map(|()| Client::start(&project, &[]));
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _stop = Stop(&is_done);
        scope.spawn(|| {
            for round in (0..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                project.write("context/cli.md", format!("loop{round}"));
                assert_eq!(project.search(&format!("loop{round}")), ["context/cli.md"]);
            }
        });
        for round in 0..1000 {
            let path = format!("context/rounds/{}.md", round % 3);
            project.write(&path, format!("round{round:04}"));
            let reply = servers[round % 4].text(
                "search_entities",
                json!({"text": format!("round{round:04}")}),
            );
            assert!(
                reply.starts_with(&format!("{path}:1 ")),
                "round {round}: {reply}"
            );
        }
    });
}

#[test]
fn a_server_survives_what_happens_to_its_cache_and_folders() {
    let project = Sandbox::with(&[("context/a/note.md", "amber")]);
    let mut server = Client::start(&project, &[]);
    let mut expect = |path: &str| {
        assert_has(
            &server.text("search_entities", json!({"text": "amber"})),
            path,
        )
    };
    expect("context/a/note.md");
    for entry in fs::read_dir(project.path(".ctxdex"))
        .unwrap()
        .map(Result::unwrap)
    {
        drop(
            fs::File::options()
                .write(true)
                .open(entry.path())
                .map(|file| file.set_len(10)),
        );
    }
    expect("context/a/note.md");
    let _ = fs::remove_dir_all(project.path(".ctxdex"));
    expect("context/a/note.md");
    fs::rename(project.path("context/a"), project.path("context/b")).unwrap();
    expect("context/b/note.md");
    project.write("context/b/deep/new.md", "amber");
    expect("context/b/deep/new.md");
    // More events than the kernel's queue holds.
    (0..20_000).for_each(|round| project.write(&format!("context/{}.txt", round % 2), "noise"));
    project.write("context/last.md", "amber");
    expect("context/last.md");
}

#[test]
fn a_moved_or_copied_project_answers_for_itself() {
    let project = Sandbox::with(&[("one/context/a.md", "amber")]);
    let find =
        |root: &str, word: &str| project.json(&["-C", root, "search", word])["total"].clone();
    assert_eq!(find("one", "amber"), 1);
    fs::rename(project.path("one"), project.path("two")).unwrap();
    assert_eq!(find("two", "amber"), 1);
    assert!(
        project
            .program("cp")
            .args(["-Rp", "two", "three"])
            .status()
            .unwrap()
            .success()
    );
    project.write("three/context/a.md", "coral");
    assert_eq!(
        [
            find("two", "coral"),
            find("three", "coral"),
            find("three", "amber")
        ],
        [0, 1, 0]
    );
}

#[cfg(unix)]
#[test]
fn a_full_disk_costs_no_answer_and_no_text() {
    let project = Sandbox::with(&[("context/INDEX.md", "Mine\n"), ("context/a.md", "amber")]);
    project.text(&["list"]);
    project.write("context/a.md", "coral");
    // A limit of zero on file size makes every write fail, as a full disk does.
    let without_space = |arguments: &str| {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments}");
        crate::support::Run::of(project.program("sh").args([
            "-c",
            &script,
            env!("CARGO_BIN_EXE_ctxdex"),
        ]))
    };
    assert_has(&without_space("search coral").stdout, "context/a.md:1");
    assert_has(
        &without_space("index").stderr,
        "context/INDEX.md:1: not written",
    );
    assert_eq!(project.read("context/INDEX.md"), "Mine\n");
    assert_eq!(project.files().len(), 2);
    assert_eq!(project.search("coral"), ["context/a.md"]);
}

#[test]
#[ignore = "takes two minutes"]
fn sixteen_processes_with_random_kills_do_no_harm() {
    let project = Sandbox::fixture("tidewatch");
    project.write("context/INDEX.md", "Mine\n");
    let deadline = Instant::now() + Duration::from_secs(120);
    let work = |worker: u64| {
        let path = format!("context/team-{}/worker-{worker}.md", worker % 4);
        for round in (1..).take_while(|_| Instant::now() < deadline) {
            let word = |round: u64| format!("w{worker}r{round}x");
            project.write(&path, format!("# {}\n", word(round)));
            let dice = xxhash_rust::xxh3::xxh3_64(word(round).as_bytes());
            let command = ["index", "watch", "list"][dice as usize % 3];
            let mut victim = project
                .command(&[command])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            std::thread::sleep(Duration::from_micros((dice >> 8) % 120_000));
            victim.kill().and_then(|()| victim.wait()).unwrap();

            assert_eq!(project.search(&word(round)), [path.as_str()]);
            assert_eq!(project.search(&word(round - 1)), Vec::<String>::new());
            let run = project.run(&["index"]);
            assert_eq!((run.code, run.stderr.as_str()), (0, ""));
            assert!(project.read("context/INDEX.md").starts_with("Mine\n"));
        }
    };
    std::thread::scope(|scope| (0..16).for_each(|worker| drop(scope.spawn(move || work(worker)))));
    project.text(&["index"]);
    assert_eq!(project.run(&["index", "--check"]).code, 0);
    let strays: Vec<_> = project
        .files()
        .into_iter()
        .map(|(path, _)| path)
        .filter(|path| path.contains("/."))
        .collect();
    assert_eq!(strays, Vec::<String>::new());
}
