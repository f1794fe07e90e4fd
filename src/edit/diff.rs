//! Shows what a plan would do.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashSet;
use serde::Serialize;

use crate::base::diff::{self, Hunk};
use crate::base::paths;

const ELLIPSIS: &str = "…";

/// The change to one file.
#[derive(Clone, Debug, Serialize)]
pub struct Preview {
    /// The file. For a move, its new path.
    pub path: String,
    /// What happens to it.
    pub action: Action,
    /// For a move, its old path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The changed lines, as the hunks of a unified diff. In any file but Markdown, `…` stands for
    /// the parts of those lines that stay, since settings may hold secrets.
    pub diff: String,
}

/// What a change does to its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// The file is new.
    Create,
    /// Its text changes.
    Update,
    /// It is removed.
    Delete,
    /// It gets another path, and its text may change too.
    Move,
}

/// The hunks that lead from one version of the file `path` to the other, with no context.
pub fn of_file(path: &str, before: &[u8], after: &[u8]) -> String {
    let [before, after] = [before, after].map(|bytes| encoding_rs::UTF_8.decode(bytes).0);
    let (before, after) = (diff::lines(&before), diff::lines(&after));
    let mut shown = String::new();
    for Hunk { old, new } in diff::hunks(&before, &after) {
        let _ = writeln!(shown, "@@ -{} +{} @@", place(&old), place(&new));
        let (old, new) = (before[old].concat(), after[new].concat());
        if paths::is_markdown(path) {
            for (sign, text) in [('-', old), ('+', new)] {
                shown.extend(
                    text.split_inclusive('\n')
                        .map(|line| format!("{sign}{line}")),
                );
                if !shown.ends_with('\n') {
                    shown += "\n\\ No newline at end of file\n";
                }
            }
        } else {
            for (sign, text) in ['-', '+'].into_iter().zip(without_what_stays(&old, &new)) {
                shown.extend(text.lines().map(|line| format!("{sign}{line}\n")));
            }
        }
    }
    shown
}

/// Lines as a hunk's header gives them. An empty run goes by the line before it.
fn place(lines: &Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => (lines.start + 1).to_string(),
        count => format!("{},{count}", lines.start + 1),
    }
}

/// Both texts, with an ellipsis for each stretch of words that they share.
fn without_what_stays(old: &str, new: &str) -> [String; 2] {
    let (old, new) = (tokens(old), tokens(new));
    let (mut removed, mut added) = (HashSet::default(), HashSet::default());
    let hunks = diff::hunks(&old, &new);
    for hunk in &hunks {
        removed.extend(old[hunk.old.clone()].iter().copied());
        added.extend(new[hunk.new.clone()].iter().copied());
    }
    // A word that only changes its place is not part of the change either.
    let shown = |token: &&str| {
        let has_moved = has_word(token) && removed.contains(token) && added.contains(token);
        if has_moved {
            ELLIPSIS.to_owned()
        } else {
            (*token).to_owned()
        }
    };
    let [mut old_shown, mut new_shown] = [String::new(), String::new()];
    let end = Hunk {
        old: old.len()..old.len(),
        new: new.len()..new.len(),
    };
    let mut equal_from = 0;
    for hunk in hunks.into_iter().chain([end]) {
        let equal = old[equal_from..hunk.old.start].concat();
        let hidden: String = equal.split_inclusive('\n').map(elided).collect();
        equal_from = hunk.old.end;
        old_shown.push_str(&hidden);
        new_shown.push_str(&hidden);
        old_shown.extend(old[hunk.old].iter().map(shown));
        new_shown.extend(new[hunk.new].iter().map(shown));
    }
    [old_shown, new_shown]
}

/// Keeps only the white space and the punctuation at both ends of a line.
fn elided(line: &str) -> String {
    let is_frame = |c: char| c.is_whitespace() || "{}[],".contains(c);
    let inner = line.trim_matches(is_frame);
    if inner.is_empty() {
        line.into()
    } else {
        line.replacen(inner, ELLIPSIS, 1)
    }
}

/// Quoted strings, words, and every other character alone.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => rest[1..]
                .find(['"', '\n'])
                .map_or(rest.len(), |end| end + 2),
            _ if first.is_alphanumeric() => rest
                .find(|c: char| !c.is_alphanumeric())
                .unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        tokens.push(token);
        rest = after;
    }
    tokens
}

fn has_word(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::of_file;

    #[test]
    fn a_line_of_settings_shows_only_what_changes() {
        let before = br#"{"servers":{"x":{"TOKEN":"secret"}},"key":"secret"}"#;
        let after = br#"{"servers":{"x":{"TOKEN":"secret"},"new":1},"key":"secret","more":2}"#;
        let diff = of_file(".mcp.json", before, after);
        assert_eq!(
            diff,
            "@@ -1 +1 @@\n-{…}},…}\n+{…},\"new\":1},…,\"more\":2}\n"
        );
        assert!(!of_file(".mcp.json", after, before).contains("secret"));
    }

    #[test]
    fn a_neighbour_that_gains_a_comma_is_not_shown() {
        let diff = of_file(
            "a.json",
            b"{\n  \"key\": \"secret\"\n}\n",
            b"{\n  \"key\": \"secret\",\n  \"new\": 1\n}\n",
        );
        assert_eq!(diff, "@@ -2 +2,2 @@\n-  …\n+  …,\n+  \"new\": 1\n");
    }

    #[test]
    fn markdown_shows_whole_lines() {
        assert_eq!(
            of_file("a.md", b"a\nb c\n", b"a\nb d\n"),
            "@@ -2 +2 @@\n-b c\n+b d\n"
        );
    }
}
