//! A scratch project, and the binary run in a sealed environment.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox {
    folder: TempDir,
}

/// What one call printed, and how it ended.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// A project that holds just these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self {
            folder: TempDir::new().unwrap(),
        };
        fs::create_dir(sandbox.root()).unwrap();
        fs::create_dir(sandbox.home()).unwrap();
        files
            .iter()
            .for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    /// A copy of a project under `fixtures/`.
    pub fn fixture(name: &str) -> Self {
        let sandbox = Self::with(&[]);
        for (path, bytes) in files_in(
            &Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("fixtures")
                .join(name),
        ) {
            sandbox.write(&path, bytes);
        }
        sandbox
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join("project")
    }

    /// The home folder that the binary sees. It lies outside the project.
    pub fn home(&self) -> PathBuf {
        self.root().with_file_name("home")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|cause| panic!("{path}: {cause}"))
    }

    /// Every file with its bytes, but for the cache and git's own.
    pub fn files(&self) -> Vec<(String, Vec<u8>)> {
        files_in(&self.root())
    }

    /// `program`, to be run in the project with nothing of the developer's environment.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.root())
            .env_clear()
            .env("HOME", self.home());
        // Hosts send absolute paths, and the scratch folder's name must not change a total.
        command.env("CTXDEX_CHECKOUT_PATH", "/project");
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_ctxdex"));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// The output of a call that must succeed.
    #[track_caller]
    pub fn text(&self, arguments: &[&str]) -> String {
        let run = self.run(arguments);
        assert_eq!(run.code, 0, "{arguments:?}: {run:#?}");
        run.stdout
    }

    /// The JSON of a call that could run, whether or not it had a finding.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        let run = self.run(&[&["--json"], arguments].concat());
        serde_json::from_str(&run.stdout)
            .unwrap_or_else(|cause| panic!("{arguments:?}: {cause}: {run:#?}"))
    }

    /// The paths of a search's hits, best first.
    #[track_caller]
    pub fn search(&self, text: &str) -> Vec<String> {
        column(&self.json(&["search", "--", text])["hits"], "path")
    }

    /// The subcommands that the help of `command` lists.
    pub fn subcommands(&self, command: &[&str]) -> Vec<String> {
        let help = self.text(&[command, &["--help"]].concat());
        let section = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let rows = section
            .take_while(|line| !line.is_empty())
            .filter(|line| !line.starts_with("   "));
        let names = rows.filter_map(|row| row.split_whitespace().next());
        names
            .filter(|name| *name != "help")
            .map(String::from)
            .collect()
    }

    /// Commits every change, as written at noon on `day`.
    pub fn commit_on(&self, day: &str) {
        self.git(&["add", "-A"]);
        self.git(&[
            "commit",
            "-qm",
            "Work",
            "--date",
            &format!("{day}T12:00:00Z"),
        ]);
    }

    /// Runs git in the project, as a made-up user.
    pub fn git(&self, arguments: &[&str]) {
        let identity = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ];
        let run = Run::of(self.program("git").args(identity).args(arguments));
        assert_eq!(run.code, 0, "git {arguments:?}: {run:#?}");
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

/// One string field of each object in a JSON array.
#[track_caller]
pub fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].as_str().unwrap().to_owned())
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// Settings for a property test that is quick and the same on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let walk = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    walk.filter_entry(|entry| entry.file_name() != ".ctxdex" && entry.file_name() != ".git")
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| {
            let path = entry
                .path()
                .strip_prefix(folder)
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/");
            (path, fs::read(entry.path()).unwrap())
        })
        .collect()
}
