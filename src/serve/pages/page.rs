//! Writes the generated block of one index page, within its token cap.

use std::cmp::{Ordering, Reverse};

use super::data::DATA;
use super::describe::description;
use super::folders::{Folder, group, is_active};
use super::frame::Frame;
use super::rounding::{cost, count};
use crate::base::paths;
use crate::base::text::{link_destination, markdown_text, one_line, shell_word};
use crate::document::Status;
use crate::find::list::{keep_first, newest_first};
use crate::find::names::short_name;
use crate::index::{Entry, View};

/// No line costs less, so a cap bounds how many documents are worth sorting.
const MIN_LINE_TOKENS: usize = 6;
/// Active items that keep their place even where folders must then be cut short.
const RESERVED_ACTIVE: usize = 3;
const LISTED_STATES: usize = 5;
const TITLE_CHARS: usize = 80;
const STATE_CHARS: usize = 30;
/// The lengths that descriptions are tried at, until the page fits.
const DESCRIPTION_CHARS: [usize; 4] = [100, 60, 35, 0];

pub struct Page<'a> {
    pub view: View<'a>,
    pub path: &'a str,
    pub folder: &'a Folder<'a>,
    pub children: Vec<Child<'a>>,
    pub is_top: bool,
    pub frame: Frame,
}

/// A folder that a page links to.
pub struct Child<'a> {
    pub path: &'a str,
    pub folder: &'a Folder<'a>,
    /// Its page, or else the folder itself.
    pub target: String,
}

/// How much a page says of the folders below it. The largest get a line, and the next their name.
#[derive(Clone, Copy)]
struct FolderDetail {
    lines: usize,
    names: usize,
    description_chars: usize,
}

/// Documents, each with its line.
type Listing<'a> = [(Entry<'a>, String)];

impl<'a> Page<'a> {
    /// Everything with links if that fits; else as many short lines as do, and counts for the rest.
    pub fn block(&self) -> String {
        let items: Vec<Entry> = self
            .folder
            .own
            .iter()
            .chain(&self.folder.active_below)
            .copied()
            .collect();
        let bare = || {
            format!(
                "{}\n`{}`\n{}\n",
                self.frame.markers.begin,
                self.list_command(),
                self.frame.markers.end
            )
        };
        self.complete_block(&items)
            .or_else(|| self.abridged_block(items))
            .or_else(|| Some(bare()).filter(|block| self.fits(block)))
            .unwrap_or_else(|| self.frame.empty())
    }

    /// Whether a block in the layout of format version 1 is still true of the folder.
    pub fn is_told_by(&self, old_block: &str) -> bool {
        let documents = old_block
            .split("\n\n")
            .filter(|part| part.starts_with("Active:") || part.starts_with("Documents:"));
        let is_true = |line: &str| {
            let fits = |entry: &Entry| {
                line.contains(&facts(*entry)) && line.contains(&markdown_text(&title(*entry)))
            };
            self.folder
                .own
                .iter()
                .chain(&self.folder.active_below)
                .any(fits)
        };
        old_block.contains(&self.totals())
            && documents
                .flat_map(str::lines)
                .filter(|line| line.starts_with("- "))
                .all(is_true)
    }

    fn complete_block(&self, items: &[Entry<'a>]) -> Option<String> {
        if items.len() * MIN_LINE_TOKENS * 2 >= self.cap() {
            return None;
        }
        let mut items = items.to_vec();
        items.sort_by(by_urgency);
        let block_with = |description_chars: usize| {
            let listing =
                self.lines_that_fit(&items, |entry| self.linked_line(entry, description_chars));
            let folders = FolderDetail {
                lines: self.children.len(),
                names: 0,
                description_chars,
            };
            (listing.len() == items.len()).then(|| self.assemble(&listing, folders))
        };
        DESCRIPTION_CHARS
            .into_iter()
            .filter_map(block_with)
            .find(|block| self.fits(block))
    }

    fn abridged_block(&self, mut items: Vec<Entry<'a>>) -> Option<String> {
        items.retain(|entry| urgency(*entry) <= Status::Standing);
        keep_first(&mut items, self.cap() / MIN_LINE_TOKENS + 1, by_urgency);
        let listing = self.lines_that_fit(&items, |entry| self.short_line(entry));
        let reserved = listing
            .iter()
            .take(RESERVED_ACTIVE)
            .filter(|(entry, _)| is_active(*entry))
            .count();
        let folders = self.folder_detail(&listing[..reserved]);
        let blocks = (0..=listing.len())
            .rev()
            .map(|listed| self.assemble(&listing[..listed], folders));
        blocks.into_iter().find(|block| self.fits(block))
    }

    /// The most that can be said of the folders beside the `reserved` documents.
    fn folder_detail(&self, reserved: &Listing) -> FolderDetail {
        let all = self.children.len();
        let fits = |detail: FolderDetail| self.fits(&self.assemble(reserved, detail));
        let in_full = DESCRIPTION_CHARS.map(|description_chars| FolderDetail {
            lines: all,
            names: 0,
            description_chars,
        });
        in_full
            .into_iter()
            .find(|detail| fits(*detail))
            .unwrap_or_else(|| {
                let plain = |lines, names| FolderDetail {
                    lines,
                    names,
                    description_chars: 0,
                };
                let names = most(all.min(self.cap()), |names| fits(plain(0, names)));
                let lines = if names == all {
                    most(all, |lines| fits(plain(lines, all - lines)))
                } else {
                    0
                };
                plain(lines, names - lines)
            })
    }

    /// The first of `items`, with their lines, as far as those alone stay within the cap.
    fn lines_that_fit(
        &self,
        items: &[Entry<'a>],
        line_of: impl Fn(Entry<'a>) -> String,
    ) -> Vec<(Entry<'a>, String)> {
        let mut spent = 0;
        let lines = items.iter().map(|&entry| (entry, line_of(entry)));
        let fitting = lines.take_while(|(_, line)| {
            spent += self.view.tokenizer().count(line);
            spent <= self.cap()
        });
        fitting.collect()
    }

    fn cap(&self) -> usize {
        let index = &self.view.config().index;
        if self.is_top {
            index.root_page_tokens
        } else {
            index.page_tokens
        }
    }

    fn fits(&self, block: &str) -> bool {
        self.view.tokenizer().count(block) <= self.cap()
    }

    fn assemble(&self, listing: &Listing, folders: FolderDetail) -> String {
        let section = |title: &str, lines: String| {
            if lines.is_empty() {
                lines
            } else {
                format!("{title}:\n\n{lines}")
            }
        };
        let lines = |listing: &Listing| {
            listing
                .iter()
                .map(|(_, line)| line.as_str())
                .collect::<String>()
        };
        let (active, others) = listing.split_at(
            listing
                .iter()
                .take_while(|(entry, _)| is_active(*entry))
                .count(),
        );
        let (with_lines, by_name) = self.chosen_children(folders);
        let folder_lines = with_lines
            .iter()
            .map(|child| self.folder_line(child, folders.description_chars));
        let advice = if self.is_top {
            &DATA.phrases.top_page
        } else {
            &DATA.phrases.page
        };
        let paragraphs = [
            format!("{} {advice}", self.totals()),
            section("Active", lines(active)),
            section("Folders (documents, tokens)", folder_lines.collect()),
            self.folder_names(&by_name, folders),
            section("Documents", lines(others)),
            self.unlisted_documents(listing),
            self.archived_documents(),
        ];
        let name = if self.path.is_empty() {
            "this project".into()
        } else {
            markdown_text(self.path) + "/"
        };
        self.frame.around(&format!("Index of {name}"), &paragraphs)
    }

    fn totals(&self) -> String {
        let Folder {
            documents, tokens, ..
        } = *self.folder;
        let noun = if documents == 1 {
            "document"
        } else {
            "documents"
        };
        format!("{} {noun}, {} tokens.", count(documents), cost(tokens))
    }

    /// The folders that get a line and those that are only named, each in name order.
    fn chosen_children(&self, detail: FolderDetail) -> (Vec<&Child<'a>>, Vec<&Child<'a>>) {
        let mut with_lines: Vec<&Child> = self.children.iter().collect();
        with_lines.sort_by_key(|child| {
            Reverse((
                child.folder.active > 0,
                child.folder.documents.checked_ilog2(),
            ))
        });
        with_lines.truncate(detail.lines + detail.names);
        let mut by_name = with_lines.split_off(detail.lines);
        with_lines.sort_by_key(|child| child.path);
        by_name.sort_by_key(|child| child.path);
        (with_lines, by_name)
    }

    fn folder_line(&self, child: &Child, description_chars: usize) -> String {
        let Folder {
            documents,
            tokens,
            active,
            introduction,
            ..
        } = *child.folder;
        let link = self.link(self.relative(child.path), &child.target);
        let active = if active > 0 {
            format!(", {} active", count(active))
        } else {
            String::new()
        };
        let about = introduction.and_then(|entry| description(entry, description_chars));
        let about = about.or_else(|| sample_of_contents(child.folder, description_chars));
        format!(
            "- {link} {}, {}{active}{}\n",
            count(documents),
            cost(tokens),
            after_colon(about)
        )
    }

    fn folder_names(&self, named: &[&Child], detail: FolderDetail) -> String {
        let names: Vec<String> = named
            .iter()
            .map(|child| markdown_text(self.relative(child.path)))
            .collect();
        let label = if detail.lines > 0 {
            "Other folders"
        } else {
            "Folders"
        };
        let mut sentences = Vec::new();
        if !names.is_empty() {
            sentences.push(format!("{label}: {}.", names.join(", ")));
        }
        let unnamed = self.children.len() - detail.lines - detail.names;
        if unnamed > 0 {
            sentences.push(format!(
                "Folders not listed: {}. See `{}`.",
                count(unnamed),
                DATA.phrases.list_pages
            ));
        }
        sentences.join(" ")
    }

    /// What the page does not list, and the command that does.
    fn unlisted_documents(&self, listing: &Listing) -> String {
        let mut groups = self.folder.groups.clone();
        for (entry, _) in listing {
            *groups.entry(group(*entry)).or_default() -= 1;
        }
        let mut groups: Vec<(&str, usize)> =
            groups.into_iter().filter(|(_, size)| *size > 0).collect();
        if groups.is_empty() {
            return String::new();
        }
        groups.sort_by_cached_key(|(name, _)| Status::of(name));
        if groups.len() > LISTED_STATES {
            let others = groups.drain(LISTED_STATES..).map(|(_, size)| size).sum();
            groups.push(("in other states", others));
        }
        let describe = |(name, size): (&str, usize)| {
            format!(
                "{} {}",
                count(size),
                markdown_text(&one_line(name, STATE_CHARS))
            )
        };
        let counts: Vec<String> = groups.into_iter().map(describe).collect();
        format!(
            "Not listed: {}. See `{}`.",
            counts.join(", "),
            self.list_command()
        )
    }

    fn archived_documents(&self) -> String {
        match self.folder.archived {
            0 => String::new(),
            archived => format!("{} archived: {}.", count(archived), DATA.phrases.archived),
        }
    }

    fn list_command(&self) -> String {
        let phrases = &DATA.phrases;
        let mut command = phrases.list.clone();
        let fits_in_code = !self.path.contains(|c: char| c == '`' || c.is_control());
        if !self.is_top && fits_in_code {
            command += &format!(" {} {}", phrases.list_under, shell_word(self.path));
        }
        if self
            .folder
            .groups
            .keys()
            .any(|name| Status::of(name) != Status::Standing)
        {
            command += &format!(" {}", phrases.list_by_state);
        }
        command
    }

    fn linked_line(&self, entry: Entry, description_chars: usize) -> String {
        let about = after_colon(description(entry, description_chars));
        format!(
            "- {}{}{about}\n",
            self.link(&title(entry), entry.path()),
            facts(entry)
        )
    }

    /// A file name made of a long ID costs more than its title, so the ID's start stands for it.
    fn short_line(&self, entry: Entry) -> String {
        let title = title(entry);
        let label = match short_name(self.view, entry) {
            Some(name) if name == title => markdown_text(name),
            Some(name) => markdown_text(&format!("{name}: {title}")),
            None => self.link(&title, entry.path()),
        };
        format!("- {label}{}\n", facts(entry))
    }

    fn link(&self, label: &str, target: &str) -> String {
        format!(
            "[{}]({})",
            markdown_text(label),
            link_destination(self.relative(target))
        )
    }

    fn relative<'p>(&self, path: &'p str) -> &'p str {
        paths::below(path, self.path).unwrap_or(path)
    }
}

/// For a folder without an introduction, the names of its first subfolders and reference documents.
fn sample_of_contents(folder: &Folder, max_chars: usize) -> Option<String> {
    /// More than a description has room for.
    const SAMPLE: usize = 20;
    let mut documents: Vec<Entry> = folder
        .own
        .iter()
        .copied()
        .filter(|entry| !is_dated(*entry))
        .collect();
    keep_first(&mut documents, SAMPLE, |a, b| a.file_order(*b));
    let subfolders = folder
        .children
        .iter()
        .take(SAMPLE)
        .map(|path| paths::name(path));
    let names: Vec<&str> = subfolders
        .chain(documents.iter().map(|entry| entry.title()))
        .collect();
    (!names.is_empty() && max_chars > 0).then(|| one_line(&names.join(", "), max_chars))
}

fn after_colon(description: Option<String>) -> String {
    description
        .map(|text| format!(": {}", markdown_text(&text)))
        .unwrap_or_default()
}

fn urgency(entry: Entry) -> Status {
    if entry.is_event() || entry.is_put_away() {
        entry.status().max(Status::Finished)
    } else {
        entry.status()
    }
}

/// Within one urgency, work goes newest first, and reference material follows it by name.
fn by_urgency(a: &Entry, b: &Entry) -> Ordering {
    let rank = |entry: Entry| (urgency(entry), !is_dated(entry));
    rank(*a).cmp(&rank(*b)).then_with(|| {
        if is_dated(*a) {
            newest_first(a, b)
        } else {
            a.file_order(*b)
        }
    })
}

fn is_dated(entry: Entry) -> bool {
    entry.state().is_some() || entry.is_event()
}

fn title(entry: Entry) -> String {
    one_line(entry.title(), TITLE_CHARS)
}

fn facts(entry: Entry) -> String {
    let state = entry
        .state()
        .map(|state| markdown_text(&one_line(state, STATE_CHARS)) + ", ");
    format!(" ({}{})", state.unwrap_or_default(), cost(entry.tokens()))
}

/// The largest count up to `all` that `fits`, or 0. All may fit where one fewer does not, since
/// nothing then needs summing up.
pub(super) fn most(all: usize, fits: impl Fn(usize) -> bool) -> usize {
    if fits(all) {
        all
    } else {
        Vec::from_iter(1..all).partition_point(|count| fits(*count))
    }
}
