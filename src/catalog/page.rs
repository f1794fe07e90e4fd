//! Writes the generated block of one index page, within its token cap.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::folders::{Folder, is_active};
use crate::document::generated::{BEGIN, END};
use crate::query::list::{keep_first, newest_first};
use crate::text::{link_destination, markdown_text, one_line, shell_word, thousands};
use crate::{Entry, Role, Snapshot, Status, paths};

/// No line costs less, so a cap bounds how many documents are worth sorting.
const MIN_LINE_TOKENS: usize = 6;
/// Active items that keep their place even where folders must then be left out.
const RESERVED_ACTIVE: usize = 3;
const LISTED_STATES: usize = 5;
const TITLE_CHARS: usize = 80;

pub struct Page<'a> {
    pub snapshot: &'a Snapshot,
    pub path: &'a str,
    pub folder: &'a Folder<'a>,
    /// Each child folder, with the page or folder that its link leads to.
    pub children: Vec<(&'a str, &'a Folder<'a>, String)>,
    pub is_root: bool,
}

impl Page<'_> {
    /// Everything with links if that fits; else as many short lines as do, and counts for the rest.
    pub fn block(&self) -> String {
        let index = &self.snapshot.config.index;
        let cap = if self.is_root { index.root_page_tokens } else { index.page_tokens };
        let fits = |block: &str| self.snapshot.tokenizer().count(block) <= cap;

        let mut items: Vec<Entry> =
            self.folder.own.iter().chain(&self.folder.active_below).copied().collect();
        let all = items.len();
        keep_first(&mut items, cap / MIN_LINE_TOKENS + 1, |a, b| {
            urgency(*a).cmp(&urgency(*b)).then_with(|| order(a, b))
        });
        if items.len() == all && all * MIN_LINE_TOKENS * 2 < cap {
            let lines: Vec<String> = items.iter().map(|entry| self.linked_line(*entry)).collect();
            let block = self.assemble(&items, &lines, self.children.len());
            if fits(&block) {
                return block;
            }
        }
        items.retain(|entry| urgency(*entry) <= Status::Standing);
        let mut room = cap;
        let affordable = |line: &String| {
            room.checked_sub(self.snapshot.tokenizer().count(line)).map(|left| room = left).is_some()
        };
        let lines: Vec<String> =
            items.iter().map(|entry| self.short_line(*entry)).take_while(affordable).collect();
        let block =
            |listed: usize, children: usize| self.assemble(&items[..listed], &lines[..listed], children);
        let reserved =
            items.iter().take(RESERVED_ACTIVE.min(lines.len())).filter(|it| is_active(**it)).count();
        let children = most(self.children.len(), |children| fits(&block(reserved, children)));
        let block = block(most(lines.len(), |listed| fits(&block(listed, children))), children);
        let bare = || format!("{BEGIN}\n`{}`\n{END}\n", self.list_command());
        [block, bare()].into_iter().find(|it| fits(it)).unwrap_or_else(|| format!("{BEGIN}\n{END}\n"))
    }

    fn assemble(&self, items: &[Entry], lines: &[String], children: usize) -> String {
        let Folder { documents, tokens, .. } = *self.folder;
        let name = if self.path.is_empty() { "this project".into() } else { markdown_text(self.path) + "/" };
        let noun = if documents == 1 { "document" } else { "documents" };
        let mut out =
            format!("{BEGIN}\n## Index of {name}\n\n{} {noun}, {} tokens. ", about(documents), cost(tokens));
        out += match self.is_root {
            true => {
                "Fetch only what you need: `ctxdex load \"TASK\"`, `ctxdex search WORDS`, `ctxdex get ID`.\n"
            }
            false => "Read one with `ctxdex get ID`; a name or path works too.\n",
        };
        let active = items.iter().filter(|entry| is_active(**entry)).count();
        let mut section = |title: &str, lines: &[String]| {
            out.extend((!lines.is_empty()).then(|| format!("\n{title}:\n{}", lines.concat())));
        };
        section("Active", &lines[..active]);
        section("Folders (documents, tokens)", &self.folder_lines(children));
        section("Documents", &lines[active..]);
        out + &self.remainder(items, children) + END + "\n"
    }

    /// The `count` folders that matter most, in name order.
    fn folder_lines(&self, count: usize) -> Vec<String> {
        let active = |folder: &Folder| {
            folder.active_below.len() + folder.own.iter().filter(|it| is_active(**it)).count()
        };
        let mut children: Vec<_> = self.children.iter().map(|child| (child, active(child.1))).collect();
        children
            .sort_by_key(|((_, folder, _), active)| Reverse((*active > 0, folder.documents.checked_ilog2())));
        children.truncate(count);
        children.sort_by_key(|((path, ..), _)| *path);
        let line = |((path, folder, target), active): (&(&str, &Folder, String), usize)| {
            let active = if active > 0 { format!(", {} active", about(active)) } else { String::new() };
            format!(
                "- {} {}, {}{active}\n",
                self.link(self.relative(path), target),
                about(folder.documents),
                cost(folder.tokens)
            )
        };
        children.into_iter().map(line).collect()
    }

    /// What the page does not list, and the command that does.
    fn remainder(&self, listed: &[Entry], children: usize) -> String {
        let mut states: BTreeMap<&str, (Status, usize)> = BTreeMap::new();
        fn group(entry: Entry<'_>) -> &str {
            entry.state().unwrap_or(if entry.is_event() { "log entries" } else { "more" })
        }
        for entry in self.folder.own.iter().chain(&self.folder.active_below) {
            states.entry(group(*entry)).or_insert((Status::of(group(*entry)), 0)).1 += 1;
        }
        listed.iter().for_each(|entry| states.entry(group(*entry)).or_default().1 -= 1);
        let mut states: Vec<_> = states.into_iter().filter(|(_, (_, count))| *count > 0).collect();
        states.sort_by_key(|(_, (status, _))| *status);
        let others: usize = states.iter().skip(LISTED_STATES).map(|(_, (_, count))| count).sum();
        let named = states
            .iter()
            .take(LISTED_STATES)
            .map(|(state, (_, count))| (*count, markdown_text(&one_line(state, 30))));
        let rest =
            [(others, "in other states".into()), (self.children.len() - children, "more folders".into())];
        let counts: Vec<String> = named
            .chain(rest)
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{} {what}", about(count)))
            .collect();
        let mut out = String::new();
        if !counts.is_empty() {
            out += &format!("\nNot listed: {}. See `{}`.\n", counts.join(", "), self.list_command());
        }
        if self.folder.archived > 0 {
            out += &format!("\n{} archived: add `--archived`.\n", about(self.folder.archived));
        }
        out
    }

    fn list_command(&self) -> String {
        let is_plain = !self.path.is_empty() && !self.path.contains(|c: char| c == '`' || c.is_control());
        let place = if is_plain && !self.is_root {
            format!(" --under {}", shell_word(self.path))
        } else {
            String::new()
        };
        let has_states =
            self.folder.own.iter().chain(&self.folder.active_below).any(|entry| entry.state().is_some());
        format!("ctxdex list{place}{}", if has_states { " --state STATE" } else { "" })
    }

    fn linked_line(&self, entry: Entry) -> String {
        let described =
            (entry.role() == Role::Skill).then(|| self.snapshot.document(entry).ok()?.summary).flatten();
        let summary =
            described.map(|it| format!(": {}", markdown_text(&one_line(&it, 100)))).unwrap_or_default();
        format!(
            "- {}{}{summary}\n",
            self.link(&one_line(entry.title(), TITLE_CHARS), entry.path()),
            facts(entry)
        )
    }

    /// A file name made of a long ID costs more than its title, so the ID's start stands for it.
    fn short_line(&self, entry: Entry) -> String {
        let title = one_line(entry.title(), TITLE_CHARS);
        let label = match self.snapshot.short_name(entry) {
            Some(name) if name == title => markdown_text(name),
            Some(name) => markdown_text(&format!("{name}: {title}")),
            None => self.link(&title, entry.path()),
        };
        format!("- {label}{}\n", facts(entry))
    }

    fn link(&self, label: &str, target: &str) -> String {
        format!("[{}]({})", markdown_text(label), link_destination(self.relative(target)))
    }

    fn relative<'p>(&self, path: &'p str) -> &'p str {
        paths::below(path, self.path).unwrap_or(path)
    }
}

fn urgency(entry: Entry) -> Status {
    if entry.is_event() || entry.is_put_away() {
        entry.status().max(Status::Finished)
    } else {
        entry.status()
    }
}

/// Work goes newest first, reference material by name.
fn order(a: &Entry, b: &Entry) -> std::cmp::Ordering {
    let is_dated = |entry: &Entry| entry.state().is_some() || entry.is_event();
    is_dated(b)
        .cmp(&is_dated(a))
        .then_with(|| if is_dated(a) { newest_first(a, b) } else { a.file_order(*b) })
}

fn facts(entry: Entry) -> String {
    let state = entry.state().map(|state| markdown_text(&one_line(state, 30)) + ", ").unwrap_or_default();
    format!(" ({state}{})", cost(entry.tokens()))
}

/// The largest count up to `all` that `fits`, or 0. All may fit where one fewer does not, since
/// nothing then needs summing up.
fn most(all: usize, fits: impl Fn(usize) -> bool) -> usize {
    if fits(all) { all } else { Vec::from_iter(1..all).partition_point(|count| fits(*count)) }
}

/// Exact below 100, then two digits: `137` is `130+`.
fn about(count: usize) -> String {
    let unit = 10usize.pow(count.max(10).ilog10() - 1);
    if unit == 1 { count.to_string() } else { format!("{}+", thousands(count / unit * unit)) }
}

/// One significant digit, and halves between 1 and 2: `~300`, `~1.5k`, `~40k`.
fn cost(tokens: usize) -> String {
    let magnitude = 10usize.pow(tokens.max(100).ilog10());
    let unit = if tokens < magnitude * 2 && tokens >= 1000 { magnitude / 2 } else { magnitude };
    match ((tokens + unit / 2) / unit * unit).max(50) {
        rounded @ ..1_000 => format!("~{rounded}"),
        rounded @ ..1_000_000 => format!("~{}k", rounded as f64 / 1e3),
        rounded => format!("~{}M", rounded as f64 / 1e6),
    }
}
