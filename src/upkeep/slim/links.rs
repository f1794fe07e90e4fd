//! Keeps links true when sections change files, and gives them their old spelling back.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Tag};

use super::record::Respelling;
use crate::base::{paths, text};
use crate::document::links::{self, Syntax, WrittenLink};
use crate::document::markdown;
use crate::edit::relink::relative_path;

/// Where each anchor of the changed files is to be found: `(file, anchor)` before, and after.
pub type Anchors = HashMap<(String, String), (String, String)>;

/// The anchor that code hosts give a heading, before they number those that are alike.
pub fn anchor_of(title: &str) -> String {
    let kept = title
        .chars()
        .filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

/// The anchors that HTML in `text` defines.
pub fn html_anchors(text: &str) -> impl Iterator<Item = String> {
    let starts = [" id=\"", " name=\""]
        .into_iter()
        .flat_map(|key| text.match_indices(key));
    starts.filter_map(|(at, key)| Some(text[at + key.len()..].split_once('"')?.0.to_lowercase()))
}

/// `text` from the file `from`, as it must read in the file `to`.
pub fn mend(text: &str, from: &str, to: &str, anchors: &Anchors) -> (String, Vec<Respelling>) {
    let mut links = Vec::new();
    let mended = rewrite(text, from, |link, written| {
        let new = mended(link, text, from, to, anchors).unwrap_or_else(|| written.into());
        links.push(Respelling(new.clone(), written.into()));
        new
    });
    // A link that already read like a mended one is recorded too, to tell the two apart.
    let changed: HashSet<String> = links
        .iter()
        .filter(|link| link.0 != link.1)
        .map(|link| link.0.clone())
        .collect();
    links.retain(|link| changed.contains(&link.0));
    (mended, links)
}

/// Takes back what [`mend`] did to text that is in the file `from` and returns to `to`.
///
/// A link that has been written since is mended too. `homes` has the file that each part returns to.
pub fn restore(
    text: &str,
    from: &str,
    to: &str,
    respellings: &[Respelling],
    homes: &HashMap<&str, &str>,
) -> String {
    let mut spellings: HashMap<&str, VecDeque<&str>> = HashMap::default();
    for Respelling(new, old) in respellings {
        spellings.entry(new).or_default().push_back(old);
    }
    rewrite(text, from, |link, written| {
        if let Some(old) = spellings.get_mut(written).and_then(VecDeque::pop_front) {
            return old.into();
        }
        let home = link
            .target(from, text)
            .and_then(|target| homes.get(target.as_str()).copied());
        let path = home
            .map(|home| spelled(link, text, to, home))
            .or_else(|| rebased(link, text, from, to));
        path.map_or(written.into(), |path| path + &written[link.path.len()..])
    })
}

fn rewrite(
    text: &str,
    path: &str,
    mut respell: impl FnMut(&WrittenLink, &str) -> String,
) -> String {
    let (mut rewritten, mut copied) = (String::with_capacity(text.len()), 0);
    for link in links::read_without_mentions(path, text) {
        let span = link.path.start
            ..link
                .anchor
                .as_ref()
                .map_or(link.path.end, |anchor| anchor.end);
        if (link.syntax.is_url() || link.syntax == Syntax::Wiki) && copied <= span.start {
            rewritten.extend([
                &text[copied..span.start],
                &respell(&link, &text[span.clone()]),
            ]);
            copied = span.end;
        }
    }
    rewritten + &text[copied..]
}

fn mended(
    link: &WrittenLink,
    text: &str,
    from: &str,
    to: &str,
    anchors: &Anchors,
) -> Option<String> {
    let anchor = link.anchor.clone().map(|anchor| &text[anchor]);
    if link.syntax == Syntax::Wiki {
        let name = &text[link.path.clone()];
        let file = if name.is_empty() {
            from.into()
        } else {
            format!("{}.md", name.trim_end_matches(".md"))
        };
        let (holder, _) = anchors.get(&(file.clone(), anchor_of(anchor?)))?;
        let is_true = if name.is_empty() {
            holder == to
        } else {
            *holder == file
        };
        return (!is_true).then(|| {
            format!(
                "{}#{}",
                holder.trim_end_matches(".md"),
                anchor.unwrap_or_default()
            )
        });
    }
    let target = if link.path.is_empty() {
        Some(from.to_owned())
    } else {
        link.target(from, text)
    };
    let key = target.clone().zip(anchor.map(|anchor| {
        percent_decode_str(anchor)
            .decode_utf8_lossy()
            .to_lowercase()
    }));
    match key
        .as_ref()
        .and_then(|key| anchors.get(key).filter(|place| *place != key))
    {
        Some((holder, anchor)) if holder == to && link.syntax != Syntax::Cursor => {
            Some(format!("#{anchor}"))
        }
        Some((holder, anchor)) => Some(format!("{}#{anchor}", spelled(link, text, to, holder))),
        None if link.path.is_empty() && from != to => {
            Some(format!("{}#{}", spelled(link, text, to, from), anchor?))
        }
        None => {
            let rest = &text[link.path.end
                ..link
                    .anchor
                    .as_ref()
                    .map_or(link.path.end, |anchor| anchor.end)];
            Some(rebased(link, text, from, to)? + rest)
        }
    }
}

/// The path to `target` from the file `holder`, in the manner of `link`.
fn spelled(link: &WrittenLink, text: &str, holder: &str, target: &str) -> String {
    text::link_destination(&if link.syntax == Syntax::Cursor {
        target.to_owned()
    } else if text[link.path.clone()].starts_with('/') {
        format!("/{target}")
    } else {
        relative_path(paths::parent(holder), target)
    })
}

/// A relative link's path, once its text has changed folders.
fn rebased(link: &WrittenLink, text: &str, from: &str, to: &str) -> Option<String> {
    let written = &text[link.path.clone()];
    let is_relative = !written.is_empty() && !written.starts_with(['/', '~', '$', '{']);
    if !is_relative
        || matches!(link.syntax, Syntax::Cursor | Syntax::Wiki)
        || paths::parent(from) == paths::parent(to)
    {
        return None;
    }
    Some(
        match link.target(from, text).filter(|_| !written.ends_with('/')) {
            Some(target) => spelled(link, text, to, &target),
            // On a code host, `../../issues` leads out of the files.
            None => format!(
                "{}/{written}",
                relative_path(paths::parent(to), paths::parent(from)).trim_end_matches('/')
            ),
        },
    )
}

/// The definitions of a file's reference links and footnotes, which their users must have at hand.
pub struct Definitions(Vec<Definition>);

struct Definition {
    /// In lower case, with its brackets.
    label: String,
    line: usize,
    text: String,
}

impl Definitions {
    pub fn of(text: &str) -> Self {
        if !text.contains("]:") {
            return Self(Vec::new());
        }
        let line_starts: Vec<usize> = text::lines_with_offsets(text)
            .map(|(offset, _)| offset)
            .collect();
        let definition = |label: String, span: Range<usize>| Definition {
            label: label.to_lowercase(),
            line: line_starts.partition_point(|start| *start <= span.start) - 1,
            text: text[span].trim().to_owned() + "\n",
        };
        let parser = markdown::parser(text);
        let references = parser.reference_definitions().iter();
        let mut found: Vec<Definition> = references
            .map(|(label, found)| definition(format!("[{label}]"), found.span.clone()))
            .collect();
        found.sort_by_key(|definition| definition.line);
        for (event, span) in parser.into_offset_iter() {
            if let Event::Start(Tag::FootnoteDefinition(label)) = event {
                found.push(definition(format!("[^{label}]"), span));
            }
        }
        Self(found)
    }

    /// Those that `text` uses and does not hold. `holds` tells which lines of the file it has.
    pub fn missing_from(&self, text: &str, holds: impl Fn(usize) -> bool) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        let text = text.to_lowercase();
        let labels: HashSet<&str> = text
            .match_indices(']')
            .filter_map(|(end, _)| {
                let near = text.ceil_char_boundary(end.saturating_sub(LONGEST_LABEL));
                Some(&text[near + text[near..end].rfind('[')?..=end])
            })
            .collect();
        let missing = self
            .0
            .iter()
            .filter(|found| !holds(found.line) && labels.contains(found.label.as_str()));
        missing.map(|found| found.text.as_str()).collect()
    }
}

/// CommonMark's own limit.
const LONGEST_LABEL: usize = 1000;
