//! What is voted on, by whom, and from which angles.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::base::{paths, text};
use crate::delegate::format::RunFile;
use crate::delegate::packet::Reader;
use crate::delegate::records::{self, slug};
use crate::document::{Document, FileRole};
use crate::index::View;

pub const VOTER_ROLE: &str = "reviewer";
const VERSION_CHARS: usize = 8;

/// The document that is voted on, as it is now.
pub struct Item {
    pub path: String,
    pub title: String,
    pub tokens: usize,
    /// Differs whenever the text does.
    pub version: String,
    /// The folder of its vote.
    pub folder: RunFile,
}

/// The content of `poll.json`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Poll {
    pub item: String,
    pub voters: Vec<String>,
    pub passes: Vec<String>,
}

impl Item {
    /// Finds a file by its path, or a document by any of its names.
    pub fn find(view: View, typed: &str) -> Result<Self> {
        let votes = records::folder(view, "votes")?;
        let (excerpt, lines) = Reader::new(view, &votes, VOTER_ROLE).open_named(typed)?;
        let path = excerpt.reference.path;
        if !lines.is_empty() {
            return Err(Error::invalid(format!(
                "a vote is on all of {path}, and not on a part of it"
            )));
        }
        let hash = &excerpt.reference.hash;
        let tokens = view.tokenizer().count(&excerpt.text);
        let document = Document::parse(&path, excerpt.text, FileRole::of(&path), view.tokenizer());
        Ok(Self {
            title: document.title,
            tokens,
            version: hash[hash.len() - VERSION_CHARS..].into(),
            folder: votes.child(&records::unique_slug(paths::stem(&path), &path)),
            path,
        })
    }

    pub fn poll_file(&self) -> RunFile {
        self.folder.child("poll.json")
    }

    pub fn ballot_folder(&self) -> RunFile {
        self.folder.child("ballots")
    }

    pub fn ballot_file(&self, pass: &str, voter: &str) -> RunFile {
        self.ballot_folder()
            .child(&slug(pass))
            .child(&format!("{}.json", slug(voter)))
    }

    pub fn poll(&self) -> Result<Poll> {
        let file = self.poll_file();
        if !file.exists() {
            return Err(
                Error::not_found(format!("no vote is open on {}", self.path))
                    .with_hint(NextStep::OpenVote(self.path.clone())),
            );
        }
        let poll: Poll = read_json(&file)?;
        poll.validate()
            .map_err(|cause| Error::invalid(format!("{file}: {cause}")))?;
        Ok(poll)
    }
}

impl Poll {
    /// There must be voters and passes, each with a name of its own.
    pub fn validate(&self) -> Result<()> {
        for (noun, names) in [("voter", &self.voters), ("pass", &self.passes)] {
            if names.is_empty() {
                return Err(Error::invalid(format!("a vote needs at least one {noun}")));
            }
            let mut seen = foldhash::HashSet::default();
            for name in names {
                if name.trim().is_empty() {
                    return Err(Error::invalid(format!("a {noun} has no name")));
                }
                if !seen.insert(text::key(name)) {
                    return Err(Error::invalid(format!(
                        "the {noun} `{name}` is named twice"
                    )));
                }
            }
        }
        Ok(())
    }

    /// A voter's name as the poll spells it.
    pub fn voter(&self, typed: &str) -> Result<&str> {
        find_name(&self.voters, typed, "voter")
    }

    /// A pass's name as the poll spells it.
    pub fn pass(&self, typed: &str) -> Result<&str> {
        find_name(&self.passes, typed, "pass")
    }
}

fn find_name<'a>(names: &'a [String], typed: &str, noun: &str) -> Result<&'a str> {
    let found = names
        .iter()
        .find(|name| text::key(name) == text::key(typed));
    found.map(String::as_str).ok_or_else(|| {
        let typed = text::one_line(typed, 80);
        Error::invalid(format!(
            "`{typed}` is no {noun} of this vote, which has: {}",
            names.join("; ")
        ))
    })
}

/// A file's content, or what is wrong on which line.
pub fn read_json<T: DeserializeOwned>(file: &RunFile) -> Result<T, Diagnostic> {
    let malformed = |line: usize, cause: String| {
        Diagnostic::new(&file.to_string(), line.max(1), Rule::HandoffForm, cause)
    };
    let text = file
        .text()
        .map_err(|cause| malformed(1, cause.to_string()))?;
    serde_json::from_str(&text)
        .map_err(|cause| malformed(cause.line(), text::unbroken(&cause.to_string())))
}

pub fn to_json(content: &impl Serialize) -> String {
    serde_json::to_string_pretty(content).expect("plain data has a JSON form") + "\n"
}
