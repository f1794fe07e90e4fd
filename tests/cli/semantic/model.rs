//! Where the model comes from, and what a checkout's config may not do.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::{env, fs, thread};

use super::{FILES, found, toy, user_cache};
use crate::support::{Run, Sandbox, assert_has};

/// A hub that has only a main branch, with the wrong bytes in every file. It tells what it is asked.
fn bad_hub() -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let status = if head[0].contains("/main/") {
                "200 OK"
            } else {
                "404 Not Found"
            };
            sender.send(head[0].clone()).unwrap();
            write!(
                stream,
                "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: 2\r\n\r\n{{}}"
            )
            .unwrap();
        }
    });
    (endpoint, requests)
}

fn with_config(config: &str) -> Sandbox {
    let project = Sandbox::with(&FILES);
    project.write(
        "ctxdex.toml",
        format!("[context.search]\nsemantic = true\n{config}\n"),
    );
    project
}

#[test]
fn only_index_semantic_downloads_and_it_keeps_nothing_wrong() {
    let (endpoint, requests) = bad_hub();
    let project = with_config("");
    let run =
        |arguments: &[&str]| Run::of(project.command(arguments).env("HF_ENDPOINT", &endpoint));

    assert_has(
        &run(&["index"]).stdout,
        "`ctxdex index --semantic` downloads the model",
    );
    let answer = run(&["search", "fuel", "--semantic"]).stdout;
    assert_has(&answer, "garage.md");
    assert_has(&answer, "all text is pending");
    assert_eq!(requests.try_iter().count(), 0);

    let refused = run(&["index", "--semantic"]);
    assert_eq!(refused.code, 2);
    assert_has(&refused.stderr, "wrong checksum");
    assert_has(
        &requests.try_iter().last().unwrap(),
        "/sentence-transformers/all-MiniLM-L6-v2/resolve/main/config.json",
    );
    assert!(
        !user_cache(&project)
            .join("models/all-MiniLM-L6-v2/config.json")
            .exists()
    );
}

#[test]
fn the_download_never_goes_around_a_proxy() {
    let (endpoint, direct) = bad_hub();
    let (proxy, proxied) = bad_hub();
    let project = with_config("");
    let download = |variables: &[(&str, &str)]| {
        let mut command = project.command(&["index", "--semantic"]);
        let run = Run::of(
            command
                .env("HF_ENDPOINT", &endpoint)
                .envs(variables.iter().copied()),
        );
        (
            direct.try_iter().count() > 0,
            proxied.try_iter().count() > 0,
            run.stderr,
        )
    };
    // It hangs up on whoever connects.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let socks = format!("socks5://{}", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().for_each(drop));

    assert!(matches!(
        download(&[("all_proxy", &socks), ("http_proxy", &proxy)]),
        (false, true, _)
    ));
    assert!(matches!(
        download(&[("all_proxy", &socks)]),
        (false, false, _)
    ));
    assert!(matches!(
        download(&[("HTTP_PROXY", &proxy), ("no_proxy", "127.0.0.1")]),
        (true, false, _)
    ));
    for (variable, value, cause) in [
        (
            "http_proxy",
            "not a proxy",
            "http_proxy names no usable proxy",
        ),
        ("HF_HUB_OFFLINE", "1", "HF_HUB_OFFLINE is set"),
    ] {
        let (went_direct, _, message) = download(&[(variable, value)]);
        assert!(!went_direct);
        assert_has(&message, cause);
    }
}

#[test]
fn the_config_may_name_a_folder_in_the_project() {
    let project = with_config("model = \"models/toy\"");
    toy::write(&project.path("models/toy"));
    project.text(&["index"]);
    assert_eq!(project.search("automobile"), ["garage.md"]);
}

#[test]
fn only_the_user_may_name_a_folder_outside() {
    let project = with_config("model = \"../home/toy\"");
    toy::write(&project.home().join("toy"));
    let refused = project.run(&["search", "automobile"]);
    assert_eq!(refused.code, 2);
    assert_has(&refused.stderr, "ctxdex.toml:3: context.search.model");

    let run = |arguments: &[&str]| {
        Run::of(
            project
                .command(arguments)
                .env("CTXDEX_MODEL", "../home/toy"),
        )
    };
    run(&["index"]);
    assert_has(&run(&["search", "automobile"]).stdout, "garage.md");
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_the_config_outside() {
    let project = with_config("model = \"toy\"");
    toy::write(&project.path("toy"));
    let (inside, outside) = (
        project.path("toy/tokenizer.json"),
        project.home().join("tokenizer.json"),
    );
    fs::rename(&inside, &outside).unwrap();
    std::os::unix::fs::symlink(outside, inside).unwrap();
    assert_has(&project.run(&["index"]).stderr, "leads outside the project");
}

#[test]
fn a_broken_model_is_named_with_its_fault() {
    let project = Sandbox::with(&FILES);
    let fault = || {
        let run = project.run(&["index", "--semantic", "--model", "toy"]);
        assert_eq!(run.code, 2, "{run:#?}");
        run.stderr
    };
    assert_has(
        &fault(),
        "toy is not a model's folder: it has no config.json",
    );
    toy::write(&project.path("toy"));
    let config = project.read("toy/config.json");
    project.write("toy/config.json", config.replace("bert", "mpnet"));
    assert_has(&fault(), "it is a mpnet model");
    project.write("toy/config.json", config.replace("32", "64"));
    assert_has(&fault(), "is F32 [12, 32], not F32 or BF16 [12, 64]");
    project.write("toy/model.safetensors", "not weights");
    assert_has(&fault(), "cannot use the model toy");
}

#[test]
#[ignore = "needs the embedding model"]
fn the_standard_model_is_downloaded_and_understands_a_paraphrase() {
    let project = Sandbox::with(&[
        (
            "retry.md",
            "# Backoff\n\nWhen a request fails, wait twice as long before each new attempt.\n",
        ),
        (
            "keys.md",
            "# Rotation\n\nCredentials expire after ninety days and must be replaced.\n",
        ),
        ("lunch.md", "# Canteen\n\nSoup is served at noon.\n"),
    ]);
    let is_for_network = |name: &str| {
        name.starts_with("SSL_CERT_")
            || name == "HF_ENDPOINT"
            || name.to_lowercase().ends_with("_proxy")
    };
    let run = Run::of(
        project
            .command(&["index", "--semantic"])
            .envs(env::vars().filter(|(name, _)| is_for_network(name))),
    );
    assert_has(
        &(run.stdout + &run.stderr),
        "3 chunks embedded with all-MiniLM-L6-v2",
    );

    assert_eq!(
        found(&project, &["how often do passwords change?"]),
        ["keys.md"]
    );
    assert_eq!(found(&project, &["lunchtime food"]), ["lunch.md"]);
    assert_eq!(found(&project, &["xqzvw kjhgf"]), [""; 0]);
    assert_eq!(found(&project, &["volcanic eruptions"]), [""; 0]);
}
