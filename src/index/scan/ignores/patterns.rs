//! The patterns of one ignore file, matched as git matches them.

use std::borrow::Cow;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob};

use crate::base::paths;

pub struct Patterns {
    /// The folder that they are relative to.
    folder: String,
    lines: Vec<String>,
    matcher: Gitignore,
    ignores_case: bool,
}

impl Patterns {
    /// `None` if `text` holds no pattern.
    pub fn parse(folder: &str, text: &str, ignores_case: bool) -> Option<Self> {
        let lines = text
            .lines()
            .map(|line| to_glob_syntax(line, ignores_case))
            .collect();
        let patterns = Self::compile(folder, lines, ignores_case);
        (!patterns.matcher.is_empty()).then_some(patterns)
    }

    fn compile(folder: &str, lines: Vec<String>, ignores_case: bool) -> Self {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for line in &lines {
            // For git, a malformed pattern matches nothing.
            if let Err(cause) = builder.add_line(None, line) {
                log::debug!("an ignore pattern for {folder}/ is skipped: {cause}");
            }
        }
        let matcher = builder.build().unwrap_or_else(|cause| {
            log::warn!("the ignore patterns for {folder}/ are skipped: {cause}");
            Gitignore::empty()
        });
        Self {
            folder: folder.into(),
            lines,
            matcher,
            ignores_case,
        }
    }

    /// The last pattern that matches `path` itself. The folders above it are not tried.
    pub fn matched(&self, path: &str, is_folder: bool) -> Match<&Glob> {
        match paths::below(path, &self.folder) {
            None | Some("") => Match::None,
            Some(relative) => self
                .matcher
                .matched(&*fold(relative, self.ignores_case), is_folder),
        }
    }

    /// These patterns, less those that hide the file `path` or a folder above it. `None` if
    /// there is no such pattern.
    pub fn sparing(&self, path: &str) -> Option<Self> {
        let mut spared: Option<Self> = None;
        for step in paths::ancestors(path) {
            while let Match::Ignore(glob) =
                spared.as_ref().unwrap_or(self).matched(step, step != path)
            {
                let mut lines = spared.as_ref().unwrap_or(self).lines.clone();
                lines.retain(|line| line.trim_end() != glob.original().trim_end());
                spared = Some(Self::compile(&self.folder, lines, self.ignores_case));
            }
        }
        spared
    }
}

/// Git folds only ASCII. Folding patterns and paths alike keeps plain names out of the regex engine.
pub fn fold(text: &str, ignores_case: bool) -> Cow<'_, str> {
    if ignores_case {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

/// Rewrites what git and the `ignore` crate read differently. For git, braces are plain
/// characters, `***` is `**`, and `[!a]` never matches a slash.
fn to_glob_syntax(line: &str, ignores_case: bool) -> String {
    let mut glob = String::with_capacity(line.len());
    let mut is_in_class = false;
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' if is_in_class => glob.extend(characters.next()),
            '\\' => glob.extend([character].into_iter().chain(characters.next())),
            '{' | '}' if !is_in_class => glob.extend(['\\', character]),
            '*' if glob.ends_with("**") && !glob.ends_with("\\**") => {}
            '[' if !is_in_class => {
                is_in_class = true;
                glob.push(character);
                if let Some(negation) = characters.next_if(|next| matches!(next, '!' | '^')) {
                    glob.push(negation);
                    // These two are plain only in first place.
                    glob.extend(characters.next_if(|next| matches!(next, ']' | '-')));
                    glob.push('/');
                }
            }
            _ => {
                is_in_class &= character != ']' || glob.ends_with('[');
                // In a class, git folds only the ends of a range.
                let is_folded =
                    !is_in_class || glob.ends_with('-') || characters.peek() == Some(&'-');
                glob.push(if ignores_case && is_folded {
                    character.to_ascii_lowercase()
                } else {
                    character
                });
            }
        }
    }
    // A slash that was added above must not tie the pattern to its folder.
    let has_inner_slash = |pattern: &str| pattern.trim_end().trim_end_matches('/').contains('/');
    if has_inner_slash(&glob) && !has_inner_slash(line) && !line.starts_with('#') {
        glob.insert_str(usize::from(line.starts_with('!')), "**/");
    }
    glob
}
