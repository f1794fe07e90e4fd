//! Guesses which files a shell command works on. Codex has no other way to read one.
//!
//! Nothing is expanded or run. A wrong guess is harmless, since callers keep only real files.

use std::path::PathBuf;

use crate::base::paths;

/// One program with its arguments, out of a pipeline or a list.
#[derive(Debug, Default)]
pub struct Command {
    words: Vec<String>,
    /// The files after `<` and `>`.
    redirected: Vec<String>,
}

impl Command {
    /// The program's name, without its folder.
    pub fn program(&self) -> &str {
        self.words
            .first()
            .map_or("", |program| paths::name(program))
    }

    fn add(&mut self, word: String, is_redirected: bool) {
        let sets_variable = self.words.is_empty() && word.contains('=');
        if is_redirected {
            self.redirected.push(word);
        } else if !sets_variable {
            self.words.push(word);
        }
    }
}

/// Cuts a command line at its operators.
pub fn commands(line: &str) -> Vec<Command> {
    let (mut commands, mut command) = (Vec::new(), Command::default());
    let (mut word, mut quote, mut is_redirected) = (String::new(), None, false);
    let mut characters = line.chars().chain(['\n']).peekable();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            // Before a letter, a backslash is more likely part of a Windows path.
            (None | Some('"'), '\\')
                if characters
                    .peek()
                    .is_some_and(|next| !next.is_alphanumeric()) =>
            {
                word.extend(characters.next().filter(|escaped| *escaped != '\n'));
            }
            (None, ' ' | '\t' | '<' | '>' | '\n' | ';' | '|' | '&' | '(' | ')') => {
                if !word.is_empty() {
                    command.add(
                        std::mem::take(&mut word),
                        std::mem::take(&mut is_redirected),
                    );
                }
                match character {
                    ' ' | '\t' => {}
                    '<' | '>' => is_redirected = true,
                    _ => {
                        commands.push(std::mem::take(&mut command));
                        is_redirected = false;
                    }
                }
            }
            _ => word.push(character),
        }
    }
    commands
}

/// What `commands` redirect, and what they pass to any of `programs`.
pub fn files(commands: &[Command], programs: &[String]) -> Vec<PathBuf> {
    let (mut folder, mut files) = (PathBuf::new(), Vec::new());
    for command in commands {
        let arguments = command
            .words
            .iter()
            .skip(1)
            .filter(|word| !word.starts_with('-'));
        if command.program() == "cd" {
            folder.extend(arguments);
        } else if programs.iter().any(|program| program == command.program()) {
            files.extend(arguments.map(|argument| folder.join(argument)));
        }
        files.extend(command.redirected.iter().map(|file| folder.join(file)));
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guessed(line: &str) -> String {
        let files = files(&commands(line), &["cat".into(), "sed".into()]);
        files
            .iter()
            .map(|file| file.to_string_lossy().replace('\\', "/"))
            .collect::<Vec<_>>()
            .join(", ")
    }

    #[test]
    fn files_are_found_through_quotes_pipes_and_changes_of_folder() {
        assert_eq!(
            guessed(r#"LC_ALL=C /bin/cat -n "a b.sql" c\ d.sql|wc -l"#),
            "a b.sql, c d.sql"
        );
        assert_eq!(
            guessed("cd api && sed -n '1,9p;q' q.sql"),
            "api/1,9p;q, api/q.sql"
        );
        assert_eq!(
            guessed("echo 'cat x' >> new.sql 2>&1; cargo test"),
            "new.sql"
        );
        assert_eq!(guessed("git add a.sql"), "");
    }
}
