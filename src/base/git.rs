//! Asking git about the project.

use std::process::{Command, Stdio};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::root::Root;

/// An environment variable that is empty for git, to clear a setting with `--config-env`.
const EMPTY_VARIABLE: &str = "CTXDEX_EMPTY";

/// Runs git in the project and returns what it printed.
fn run(root: &Root, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = command(root, arguments)
        .output()
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot run git: {cause}")))?;
    if !output.status.success() {
        return Err(Error::invalid(format!("git: {}", String::from_utf8_lossy(&output.stderr).trim())));
    }
    Ok(output.stdout)
}

/// The one line that a command prints, without its line end.
pub fn line(root: &Root, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&run(root, arguments)?).trim_end_matches('\n').into())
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
    Ok(String::from_utf8_lossy(&run(root, arguments)?).split_terminator('\0').map(String::from).collect())
}

/// To compare a working file, git pipes it through any filter program that its config names.
/// These options turn them all off.
pub fn without_filters(root: &Root) -> Vec<String> {
    let keys = run(root, &["config", "--name-only", "-z", "--get-regexp", r"^filter\."]).unwrap_or_default();
    // `-c` cannot name a key that holds `=`, so the empty value comes from the environment.
    String::from_utf8_lossy(&keys)
        .split_terminator('\0')
        .map(|key| format!("--config-env={key}={EMPTY_VARIABLE}"))
        .collect()
}

/// Git in the project, for a caller that streams its input or output.
pub fn command(root: &Root, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(root.path())
        // A checkout's own git config must not get to run programs.
        .args(["-c", "core.fsmonitor=false", "-c", "log.showSignature=false"])
        // A bare repository can be committed as plain files, with a config that names any work tree.
        .args(["-c", "safe.bareRepository=explicit"])
        .args(["-c", "core.quotePath=false", "--no-optional-locks"])
        .args(arguments)
        .env(EMPTY_VARIABLE, "")
        .stdin(Stdio::null());
    git
}
