//! The two git settings that decide what is ignored.
//!
//! Every sweep needs them, and starting `git config` would take longer than a small sweep does.

use std::env;
use std::path::{Path, PathBuf};

use super::Repository;

/// Git's own limit.
const INCLUDE_DEPTH: usize = 10;

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    /// `core.ignoreCase`.
    pub ignores_case: bool,
    /// `core.excludesFile`: the user's ignore file.
    pub excludes_file: Option<PathBuf>,
}

/// Gives a file's text, or nothing if there is none.
type ReadFile<'a> = &'a dyn Fn(&Path) -> Option<String>;

impl Settings {
    /// The user's settings, overlaid with those of `repository`.
    pub fn of(repository: &Repository, read: ReadFile) -> Self {
        let home = env::home_dir();
        let user_folder = path_variable("XDG_CONFIG_HOME")
            .or_else(|| Some(home.as_ref()?.join(".config")))
            .map(|folder| folder.join("git"));
        let in_user_folder = |name| user_folder.as_ref().map(|folder| folder.join(name));
        let user_files = match path_variable("GIT_CONFIG_GLOBAL") {
            Some(file) => [Some(file), None],
            None => [
                in_user_folder("config"),
                home.map(|home| home.join(".gitconfig")),
            ],
        };
        let mut settings = Self {
            ignores_case: false,
            excludes_file: in_user_folder("ignore"),
        };
        for file in user_files
            .into_iter()
            .flatten()
            .chain([repository.config_file()])
        {
            settings.overlay(&file, read, &mut { INCLUDE_DEPTH });
        }
        settings
    }

    fn overlay(&mut self, file: &Path, read: ReadFile, includes_left: &mut usize) {
        let Some(text) = read(file) else { return };
        let mut section = String::new();
        for mut line in text.lines().map(str::trim) {
            if let Some((name, rest)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']'))
            {
                section = name.to_ascii_lowercase();
                line = rest;
            }
            // A key that stands alone is true.
            let (key, value) = line.split_once('=').unwrap_or((line, "true"));
            match (section.as_str(), unquote(key).to_ascii_lowercase().as_str()) {
                ("core", "ignorecase") => self.ignores_case = is_true(&unquote(value)),
                ("core", "excludesfile") => self.excludes_file = expand_home(&unquote(value)),
                ("include", "path") if *includes_left > 0 => {
                    *includes_left -= 1;
                    if let Some(included) = expand_home(&unquote(value)) {
                        self.overlay(&file.with_file_name("").join(included), read, includes_left);
                    }
                }
                _ => {}
            }
        }
    }
}

/// A value without its quotes, its escapes and the comment after it.
fn unquote(written: &str) -> String {
    let mut value = String::new();
    let mut is_quoted = false;
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => break,
            '\\' => value.extend(characters.next()),
            _ => value.push(character),
        }
    }
    value.trim().to_owned()
}

fn is_true(value: &str) -> bool {
    ["true", "yes", "on", "1"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(value))
}

fn expand_home(path: &str) -> Option<PathBuf> {
    match path.strip_prefix("~/") {
        Some(rest) => Some(env::home_dir()?.join(rest)),
        None => (!path.is_empty()).then(|| path.into()),
    }
}

fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(config: &str) -> Settings {
        let read = |path: &Path| match path.file_name()?.to_str()? {
            "config" => Some(config.to_owned()),
            "more" => Some("[core]\nignorecase = on\n[include]\npath = more".to_owned()),
            _ => None,
        };
        let mut settings = Settings::default();
        settings.overlay(Path::new("/git/config"), &read, &mut { INCLUDE_DEPTH });
        settings
    }

    #[test]
    fn ignore_case_is_read_in_every_spelling() {
        for config in [
            "[core]\n\tignorecase = true\n",
            "[Core]\r\nIgnoreCase\r\n",
            "[core] ignorecase = \"yes\" ; on this disk",
            "[include]\npath = more",
        ] {
            assert!(settings(config).ignores_case, "{config}");
        }
        for config in [
            "[core]\n# ignorecase = true",
            "[core \"other\"]\nignorecase = true",
            "[core]\nignorecase = true\nignorecase = false",
        ] {
            assert!(!settings(config).ignores_case, "{config}");
        }
    }

    #[test]
    fn a_path_keeps_what_is_quoted() {
        let found = settings("[core]\nexcludesFile = \"/my #1/ignore\" # mine");
        assert_eq!(found.excludes_file, Some("/my #1/ignore".into()));
    }
}
