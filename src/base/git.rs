//! Asking git about the project.

mod absent;
mod repository;
mod settings;

use std::path::Path;
use std::process::{Command, Stdio};

pub use self::absent::Absent;
pub use self::repository::Repository;
pub use self::settings::Settings;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::root::Root;

/// An environment variable that is empty for git, to clear a setting with `--config-env`.
const EMPTY_VARIABLE: &str = "CTXDEX_EMPTY";

/// Git sets these for its hooks. Inherited, they would point git at another repository, or make
/// it take the project's folder for the top of the checkout.
const LOCATING_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_PREFIX",
];
const INDEX_VARIABLE: &str = "GIT_INDEX_FILE";

/// Runs git in the project and returns what it printed.
fn run(root: &Root, arguments: &[&str]) -> Result<Vec<u8>> {
    output_of(&mut command(root, arguments))
}

fn output_of(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().map_err(|cause| {
        Error::new(ErrorKind::Io, format!("cannot run git: {cause}")).with_cause(cause)
    })?;
    if !output.status.success() {
        return Err(Error::invalid(format!(
            "git: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )));
    }
    Ok(output.stdout)
}

/// The one line that a command prints, without its line end.
pub fn line(root: &Root, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&run(root, arguments)?)
        .trim_end_matches('\n')
        .into())
}

/// The tracked files that differ from how `revision` has them, as project paths.
pub fn changed_since(root: &Root, revision: &str) -> Result<Vec<String>> {
    let filters = without_filters(root);
    let mut arguments: Vec<&str> = filters.iter().map(String::as_str).collect();
    arguments.extend([
        "diff",
        "--name-only",
        "-z",
        "--relative",
        "--no-renames",
        "--ignore-submodules=dirty",
    ]);
    arguments.extend(["--end-of-options", revision, "--"]);
    listed(root, &arguments)
}

/// The paths that a command run with `-z` prints.
pub fn listed(root: &Root, arguments: &[&str]) -> Result<Vec<String>> {
    Ok(String::from_utf8_lossy(&run(root, arguments)?)
        .split_terminator('\0')
        .map(String::from)
        .collect())
}

/// To compare a working file, git pipes it through any filter program that its config names.
/// These options turn them all off.
pub fn without_filters(root: &Root) -> Vec<String> {
    let keys = run(
        root,
        &["config", "--name-only", "-z", "--get-regexp", r"^filter\."],
    )
    .unwrap_or_default();
    // `-c` cannot name a key that holds `=`, so the empty value comes from the environment.
    String::from_utf8_lossy(&keys)
        .split_terminator('\0')
        .map(|key| format!("--config-env={key}={EMPTY_VARIABLE}"))
        .collect()
}

/// The paths below `folder` in its repository's own index, relative to `folder`. Each ends in a
/// zero byte.
pub fn tracked_paths(folder: &Path) -> Result<Vec<u8>> {
    output_of(&mut command_in(folder, &["ls-files", "-z"]))
}

/// Git in the project, for a caller that streams its input or output.
pub fn command(root: &Root, arguments: &[&str]) -> Command {
    let mut git = command_in(root.path(), arguments);
    // In a hook of `git commit --all`, what is about to be committed is in an index of its own.
    if let Some(index) = std::env::var_os(INDEX_VARIABLE)
        && Repository::containing(root.path())
            .is_some_and(|repository| repository.owns(index.as_ref()))
    {
        git.env(INDEX_VARIABLE, index);
    }
    git
}

fn command_in(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder)
        // A checkout's own git config must not get to run programs.
        .args([
            "-c",
            "core.fsmonitor=false",
            "-c",
            "log.showSignature=false",
        ])
        // A bare repository can be committed as plain files, with a config that names any work tree.
        .args(["-c", "safe.bareRepository=explicit"])
        .args(["-c", "core.quotePath=false", "--no-optional-locks"])
        .args(arguments)
        .env(EMPTY_VARIABLE, "")
        .env_remove(INDEX_VARIABLE)
        .stdin(Stdio::null());
    for variable in LOCATING_VARIABLES {
        git.env_remove(variable);
    }
    git
}
