//! Writes the generated block of one index page, within its token cap.

use std::cmp::Reverse;

use super::folders::{Folder, group, is_active};
use crate::base::paths;
use crate::base::text::{link_destination, markdown_text, one_line, shell_word, thousands};
use crate::document::generated::{BEGIN, END};
use crate::document::{FileRole, Status};
use crate::find::list::{keep_first, newest_first};
use crate::find::names;
use crate::index::{Entry, View};

/// No line costs less, so a cap bounds how many documents are worth sorting.
const MIN_LINE_TOKENS: usize = 6;
/// Active items that keep their place even where folders must then be left out.
const RESERVED_ACTIVE: usize = 3;
const LISTED_STATES: usize = 5;
const TITLE_CHARS: usize = 80;

pub struct Page<'a> {
    pub view: View<'a>,
    pub path: &'a str,
    pub folder: &'a Folder<'a>,
    /// Each child folder, with the page or folder that its link leads to.
    pub children: Vec<(&'a str, &'a Folder<'a>, String)>,
    pub is_root: bool,
}

impl Page<'_> {
    /// Everything with links if that fits; else as many short lines as do, and counts for the rest.
    pub fn block(&self) -> String {
        let index = &self.view.config().index;
        let cap = if self.is_root { index.root_page_tokens } else { index.page_tokens };
        let fits = |block: &str| self.view.tokenizer().count(block) <= cap;

        let mut items: Vec<Entry> =
            self.folder.own.iter().chain(&self.folder.active_below).copied().collect();
        let by_urgency = |a: &Entry, b: &Entry| urgency(*a).cmp(&urgency(*b)).then_with(|| order(a, b));
        if items.len() * MIN_LINE_TOKENS * 2 < cap {
            items.sort_by(by_urgency);
            let mut room = cap;
            let lines: Vec<String> = items
                .iter()
                .map(|entry| self.linked_line(*entry))
                .take_while(|line| self.spend(&mut room, line))
                .collect();
            let block =
                (lines.len() == items.len()).then(|| self.assemble(&items, &lines, self.children.len()));
            if let Some(block) = block.filter(|block| fits(block)) {
                return block;
            }
        }
        items.retain(|entry| urgency(*entry) <= Status::Standing);
        keep_first(&mut items, cap / MIN_LINE_TOKENS + 1, by_urgency);
        let mut room = cap;
        let lines: Vec<String> = items
            .iter()
            .map(|entry| self.short_line(*entry))
            .take_while(|line| self.spend(&mut room, line))
            .collect();
        let block =
            |listed: usize, children: usize| self.assemble(&items[..listed], &lines[..listed], children);
        let reserved =
            items.iter().take(RESERVED_ACTIVE.min(lines.len())).filter(|it| is_active(**it)).count();
        let children = most(self.children.len(), |children| fits(&block(reserved, children)));
        let block = (0..=lines.len()).rev().map(|listed| block(listed, children)).find(|it| fits(it));
        let bare = || format!("{BEGIN}\n`{}`\n{END}\n", self.list_command());
        block.or_else(|| Some(bare()).filter(|it| fits(it))).unwrap_or_else(|| format!("{BEGIN}\n{END}\n"))
    }

    /// Takes the cost of `line` from `room`, if it is there to take.
    fn spend(&self, room: &mut usize, line: &str) -> bool {
        room.checked_sub(self.view.tokenizer().count(line)).map(|left| *room = left).is_some()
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
        let mut children: Vec<_> = self.children.iter().map(|child| (child, child.1.active)).collect();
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
        let mut groups = self.folder.groups.clone();
        listed.iter().for_each(|entry| *groups.entry(group(*entry)).or_default() -= 1);
        let mut groups: Vec<_> = groups.into_iter().filter(|(_, count)| *count > 0).collect();
        groups.sort_by_cached_key(|(name, _)| Status::of(name));
        let others: usize = groups.iter().skip(LISTED_STATES).map(|(_, count)| count).sum();
        let describe = |(name, count): &(&str, usize)| {
            format!("{} {}", about(*count), markdown_text(&one_line(name, 30)))
        };
        let mut counts: Vec<String> = groups.iter().take(LISTED_STATES).map(describe).collect();
        counts.extend((others > 0).then(|| describe(&("in other states", others))));
        let mut out = String::new();
        if !counts.is_empty() {
            out += &format!("\nNot listed: {}. See `{}`.\n", counts.join(", "), self.list_command());
        }
        if children < self.children.len() {
            let more = about(self.children.len() - children);
            out += &format!("\nFolders not listed: {more}. See `ctxdex list --kind Index`.\n");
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
        let has_states = self.folder.groups.keys().any(|name| Status::of(name) != Status::Standing);
        format!("ctxdex list{place}{}", if has_states { " --state STATE" } else { "" })
    }

    fn linked_line(&self, entry: Entry) -> String {
        let described =
            (entry.role() == FileRole::Skill).then(|| self.view.document(entry).ok()?.summary).flatten();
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
        let label = match names::short_name(self.view, entry) {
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
