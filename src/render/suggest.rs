//! Suggestions: each text under a line that says why it applies, then a line for each pointer.
//!
//! The wording states facts, since a host may take orders from a hook for an attack. It has no
//! angle brackets, which Gemini CLI would escape.

use std::fmt;

use super::find::cost;
use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::text::{escaped, one_line};
use crate::serve::suggest::{Evidence, Judged, Reason, SuggestReport, Suggestion};

const HEADING_CHARS: usize = 70;
const SCOPE_CHARS: usize = 200;

display_as_cli!(SuggestReport);
serialize_as_sentence!(Reason);

impl Render for SuggestReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        for item in &self.items {
            if let Some(text) = &item.text {
                writeln!(
                    f,
                    "From the project's {} ({}):\n{text}\n",
                    place(item),
                    item.reason
                )?;
            }
        }
        let mut pointers = self.items.iter().filter(|item| !item.inline).peekable();
        if pointers.peek().is_some() {
            let getter = match surface {
                Surface::Cli => "`ctxdex get`",
                Surface::Mcp => "get_entity",
            };
            writeln!(
                f,
                "Project documents that may apply, to read directly or with {getter}:"
            )?;
        }
        for item in pointers {
            write!(
                f,
                "- {} ({})",
                place(item),
                cost(item.tokens, self.estimated)
            )?;
            if !item
                .path
                .to_lowercase()
                .contains(&item.heading.to_lowercase())
            {
                write!(f, " \"{}\"", one_line(&item.heading, HEADING_CHARS))?;
            }
            writeln!(f, ": {}", item.reason)?;
        }
        if self.more > 0 && !self.items.is_empty() {
            writeln!(f, "There was no room to name {} more.", self.more)?;
        }
        self.judged
            .as_ref()
            .map_or(Ok(()), |judged| write_judged(f, judged))
    }
}

impl Render for Reason {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::Folder(folder) if folder.is_empty() => f.write_str("rules for every file"),
            Self::Folder(folder) => write!(f, "rules for {}/", escaped(folder)),
            Self::Glob(glob) => write!(f, "rules for {}", one_line(glob, SCOPE_CHARS)),
            Self::Mention(path) => write!(f, "names {}", escaped(crate::base::paths::name(path))),
            Self::Words(words) => write!(f, "matches {}", words.join(", ")),
            Self::WasRead => f.write_str("read earlier in this session"),
        }
    }
}

/// A reference that `get` takes.
fn place(item: &Suggestion) -> String {
    let path = escaped(&item.path);
    match (item.start_line, item.end_line) {
        _ if item.is_whole => path.to_string(),
        (start, end) if start == end => format!("{path}:{start}"),
        (start, end) => format!("{path}:{start}-{end}"),
    }
}

fn write_judged(f: &mut fmt::Formatter<'_>, judged: &Judged) -> fmt::Result {
    if judged.documents.is_empty() {
        return writeln!(f, "No current document has a telling word of the prompt.");
    }
    let Judged {
        probability,
        threshold,
        ..
    } = judged;
    writeln!(
        f,
        "Probability that a document is needed: {probability:.2} (silent below {threshold:.2})"
    )?;
    write_evidence(f, &judged.evidence)?;
    for document in &judged.documents {
        writeln!(
            f,
            "Share of {}: {:.2}",
            escaped(&document.path),
            document.share
        )?;
        write_evidence(f, &document.evidence)?;
    }
    Ok(())
}

fn write_evidence(f: &mut fmt::Formatter<'_>, evidence: &[Evidence]) -> fmt::Result {
    let write =
        |Evidence {
             feature,
             value,
             points,
         }: &Evidence| { writeln!(f, "  {points:+6.2}  {feature} ({value:.2})") };
    evidence.iter().try_for_each(write)
}
