//! One short map of all the project's documents: each area, what it is for, and as much of what is
//! in it as the cap allows.
//!
//! Every folder and document gets a share of the reader's attention. A folder passes its share on to
//! what it holds, and the map names things in the order of their shares until it is full.

use std::collections::BTreeMap;

use serde::Serialize;

use super::data::DATA;
use super::describe::{
    better_introduction, description, is_instruction_file, rank_as_introduction,
};
use super::folders::is_date_shard;
use super::frame::Frame;
use super::page::most;
use crate::base::config::FORMAT;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::text::{markdown_text, one_line};
use crate::document::conventions::Change;
use crate::document::generated::MAP;
use crate::document::{FileRole, Status};
use crate::index::{Entry, View};

const DESCRIPTION_CHARS: usize = 70;
/// A longer file name is mostly an ID, and the title says more.
const NAME_CHARS: usize = 48;
/// A folder's own line costs about as much as this many names.
const LINE_COST: f64 = 6.0;
/// A folder with fewer things to name is as good as mapped once it is named itself.
const MIN_ITEMS_FOR_LINE: usize = 3;
/// The length of a name that costs what most do.
const USUAL_NAME_CHARS: f64 = 12.0;
/// Weights, where an ordinary document has 1.
const INSTRUCTION_WEIGHT: f64 = 3.0;
const WORK_ITEM_WEIGHT: f64 = 0.05;
/// The most that a folder of history or copies weighs, or one that a tool reads.
const BULK_WEIGHT: f64 = 0.5;

/// Which map is wanted.
#[derive(Clone, Debug, Default)]
pub struct MapRequest {
    /// The folder to map; by default, the whole project.
    pub folder: Option<String>,
    /// The cap; by default, the project's `map_tokens`.
    pub tokens: Option<usize>,
}

/// The answer to [`run`].
#[derive(Clone, Debug, Serialize)]
pub struct MapReport {
    /// The map, in Markdown.
    pub text: String,
    /// Its cost.
    pub tokens: usize,
}

/// Draws the map, and writes no file.
pub fn run(view: View, request: &MapRequest) -> Result<MapReport> {
    let view = view.with_private(false).with_archived(false);
    let top = view
        .root()
        .relative(request.folder.as_deref().unwrap_or_default())?;
    let map = Map::of(view, &top);
    if map.areas.is_empty() && !top.is_empty() {
        return Err(Error::not_found(format!(
            "there is no folder {top} with documents in it"
        )));
    }
    let cap = request.tokens.unwrap_or(view.config().index.map_tokens);
    let text = map.fitted(view, cap, |lines| {
        format!("{}\n\n{lines}", DATA.phrases.map)
    });
    let text = text.ok_or_else(|| Error::invalid(format!("no map fits in {cap} tokens")))?;
    Ok(MapReport {
        tokens: view.tokenizer().count(&text),
        text,
    })
}

/// The map as the block of a file.
pub(super) fn block(view: View, frame: Frame) -> String {
    let view = view.with_private(false).with_archived(false);
    let frame = Frame {
        markers: MAP,
        ..frame
    };
    let framed =
        |lines: String| frame.around("Map of the documents", &[DATA.phrases.map.clone(), lines]);
    Map::of(view, "")
        .fitted(view, view.config().index.map_tokens, framed)
        .unwrap_or_else(|| frame.empty())
}

struct Map<'a> {
    top: &'a str,
    areas: BTreeMap<&'a str, Area<'a>>,
}

/// A folder with documents in or below it.
#[derive(Default)]
struct Area<'a> {
    introduction: Option<Entry<'a>>,
    /// What can be named on its line.
    items: Vec<Item<'a>>,
    /// The weight of the documents that are never named, such as work items.
    unnamed_weight: f64,
}

/// A document or a subfolder.
struct Item<'a> {
    name: String,
    subfolder: Option<&'a str>,
    weight: f64,
    /// Whether it is a document, or a folder that is not worth a line.
    is_small: bool,
    /// Its share of attention for what its name costs, from which its rank follows.
    priority: f64,
    rank: usize,
}

impl<'a> Map<'a> {
    fn of(view: View<'a>, top: &'a str) -> Self {
        let mut map = Self {
            top,
            areas: BTreeMap::new(),
        };
        let mut entries: Vec<Entry> = view
            .entries_within(top)
            .filter(|entry| entry.path() != top)
            .collect();
        // Sums of floats depend on their order, and the map must not depend on the index's history.
        entries.sort_by(|a, b| a.file_order(*b));
        for entry in entries {
            let is_map_file = entry.path() == view.config().index.map;
            if matches!(entry.role(), FileRole::Document | FileRole::Skill) && !is_map_file {
                map.add(entry);
            }
        }
        map.weigh_folders();
        map.share_out(top, 1.0);
        map.rank_items();
        map
    }

    fn add(&mut self, entry: Entry<'a>) {
        let folder = paths::parent(entry.path());
        let is_skill = entry.role() == FileRole::Skill;
        let listed_in = if is_skill && folder != self.top {
            paths::parent(folder)
        } else {
            folder
        };
        let home = self.area_for(listed_in);
        for above in paths::ancestors(home).take_while(|above| above.len() >= self.top.len()) {
            self.areas.entry(above).or_default();
        }
        let area = self.areas.entry(home).or_default();
        if home != listed_in || entry.is_event() || entry.status() != Status::Standing {
            area.unnamed_weight += WORK_ITEM_WEIGHT;
        } else if rank_as_introduction(entry).is_some() && home != self.top {
            area.introduction = better_introduction(area.introduction, entry);
            area.unnamed_weight += weight_of(entry);
        } else {
            area.items
                .push(Item::new(name_of(entry), None, weight_of(entry)));
        }
    }

    /// The map does not look into a date shard, a single change or a folder of what is put away.
    fn area_for(&self, folder: &'a str) -> &'a str {
        let change =
            Change::of(&paths::join(folder, "")).map(|change| paths::parent(change.folder).len());
        let mut area = &folder[..change.unwrap_or(folder.len()).max(self.top.len())];
        for above in paths::ancestors(area).take_while(|above| above.len() > self.top.len()) {
            if is_date_shard(paths::name(above)) && paths::parent(above) != self.top {
                area = paths::parent(above);
            } else if is_put_away(above) {
                area = above;
            }
        }
        area
    }

    /// Makes each folder an item of its parent.
    fn weigh_folders(&mut self) {
        let deepest_first: Vec<&str> = self.areas.keys().rev().copied().collect();
        for path in deepest_first {
            let area = self.areas.entry(path).or_default();
            area.dampen();
            if path == self.top {
                continue;
            }
            let name = paths::name(path);
            let is_bulk = name.starts_with('.')
                || is_put_away(path)
                || DATA.bulk.iter().any(|bulk| bulk == name);
            let weight = if is_bulk {
                area.weight().min(BULK_WEIGHT)
            } else {
                area.weight()
            };
            let item = Item {
                is_small: area.is_small(),
                ..Item::new(format!("{name}/"), Some(path), weight)
            };
            self.areas
                .entry(paths::parent(path))
                .or_default()
                .items
                .push(item);
        }
    }

    /// Divides the `share` of a folder among its items, and sets their priorities.
    fn share_out(&mut self, path: &str, share: f64) {
        let has_line_anyway = path == self.top || paths::parent(path) == self.top;
        let Some(area) = self.areas.get_mut(path) else {
            return;
        };
        // No item is named before the folder is worth a line.
        let ceiling = match (has_line_anyway, area.is_small()) {
            (true, _) => share,
            (false, false) => share / LINE_COST,
            (false, true) => share / LINE_COST / LINE_COST,
        };
        let total = area.weight();
        let mut subfolders = Vec::new();
        for item in &mut area.items {
            let item_share = share * item.weight / total;
            let cost = (item.name.len() as f64 / USUAL_NAME_CHARS).max(1.0);
            item.priority = (item_share / cost).min(ceiling);
            subfolders.extend(item.subfolder.map(|subfolder| (subfolder, item_share)));
        }
        area.items.sort_by(|a, b| a.name.cmp(&b.name));
        for (subfolder, share) in subfolders {
            self.share_out(subfolder, share);
        }
    }

    /// The folders at the top come first, whatever their share.
    fn rank_items(&mut self) {
        let top = self.top;
        let is_at_top = |item: &Item| {
            item.subfolder
                .is_some_and(|path| paths::parent(path) == top)
        };
        let mut items: Vec<&mut Item> = self
            .areas
            .values_mut()
            .flat_map(|area| &mut area.items)
            .collect();
        items.sort_by(|a, b| {
            is_at_top(b)
                .cmp(&is_at_top(a))
                .then(b.priority.total_cmp(&a.priority))
        });
        for (rank, item) in items.into_iter().enumerate() {
            item.rank = rank;
        }
    }

    /// The fullest map that costs at most `cap` once it is `framed`.
    fn fitted(&self, view: View, cap: usize, framed: impl Fn(String) -> String) -> Option<String> {
        let items: usize = self.areas.values().map(|area| area.items.len()).sum();
        let top_folders = self
            .areas
            .keys()
            .filter(|path| **path != self.top && paths::parent(path) == self.top)
            .count();
        let fits = |text: &String| view.tokenizer().count(text) <= cap;
        let draw = |named, describes_all| framed(self.lines(self.top, named, describes_all));
        let describes_all = fits(&draw(top_folders, true));
        // Each name costs at least a token.
        let named = most(items.min(cap), |named| {
            (describes_all && named <= top_folders) || fits(&draw(named, describes_all))
        });
        Some(draw(named, describes_all)).filter(fits)
    }

    /// The lines of the folder `path` and those below it, with the first `named` items by rank. With
    /// `describes_all`, each folder at the top has a line even if nothing in it is named.
    fn lines(&self, path: &str, named: usize, describes_all: bool) -> String {
        let Some(area) = self.areas.get(path) else {
            return String::new();
        };
        let (mut names, mut lines_below, mut has_more) = (Vec::new(), String::new(), false);
        for item in &area.items {
            let lines = item
                .subfolder
                .map(|subfolder| self.lines(subfolder, named, describes_all));
            match lines.filter(|lines| !lines.is_empty()) {
                Some(lines) => lines_below += &lines,
                None if item.rank < named => names.push(markdown_text(&item.name)),
                None => has_more = true,
            }
        }
        let about = area
            .introduction
            .and_then(|entry| description(entry, DESCRIPTION_CHARS));
        let is_at_top = path != self.top && paths::parent(path) == self.top;
        let is_described = !lines_below.is_empty() && about.is_some();
        let is_otherwise_unnamed = is_at_top && describes_all && lines_below.is_empty();
        if names.is_empty() && !is_described && !is_otherwise_unnamed {
            return lines_below;
        }
        if has_more && !names.is_empty() {
            names.push("…".into());
        }
        line(path, about, &names) + &lines_below
    }
}

impl Area<'_> {
    fn is_small(&self) -> bool {
        self.items.len() < MIN_ITEMS_FOR_LINE && self.items.iter().all(|item| item.is_small)
    }

    /// Many things side by side weigh less than their sum, so that a thousand pages of one sort do
    /// not crowd out ten of another. Large subfolders have had their turn already.
    fn dampen(&mut self) {
        let small = self.items.iter().filter(|item| item.is_small);
        let sum = small.map(|item| item.weight).sum::<f64>() + self.unnamed_weight;
        // Square roots, unlike other powers, are rounded alike on every platform.
        let factor = 1.0 / sum.max(1.0).sqrt().sqrt();
        self.unnamed_weight *= factor;
        for item in self.items.iter_mut().filter(|item| item.is_small) {
            item.weight *= factor;
        }
    }

    fn weight(&self) -> f64 {
        self.items.iter().map(|item| item.weight).sum::<f64>() + self.unnamed_weight
    }
}

impl<'a> Item<'a> {
    fn new(name: String, subfolder: Option<&'a str>, weight: f64) -> Self {
        Self {
            name,
            subfolder,
            weight,
            is_small: true,
            priority: 0.0,
            rank: 0,
        }
    }
}

fn line(path: &str, about: Option<String>, names: &[String]) -> String {
    let folder = if path.is_empty() {
        "./".into()
    } else {
        markdown_text(path) + "/"
    };
    let about = about
        .map(|text| format!(" ({})", markdown_text(&text)))
        .unwrap_or_default();
    let colon = if names.is_empty() { "" } else { ": " };
    format!("- {folder}{about}{colon}{}\n", names.join(", "))
}

/// A longer document answers more questions. The weight changes only when the length doubles.
fn weight_of(entry: Entry) -> f64 {
    let doublings = entry.tokens().clamp(256, 8192).ilog2() - 8;
    let by_length = 0.6 + 0.2 * f64::from(doublings);
    if is_instruction_file(entry) {
        by_length * INSTRUCTION_WEIGHT
    } else {
        by_length
    }
}

fn name_of(entry: Entry) -> String {
    let stem = paths::stem(entry.path());
    let is_telling = stem.chars().count() <= NAME_CHARS
        && stem.contains(char::is_alphabetic)
        && entry.id() != Some(stem);
    let name = if entry.role() == FileRole::Document && is_telling {
        stem
    } else {
        entry.title()
    };
    one_line(name, NAME_CHARS)
}

fn is_put_away(folder: &str) -> bool {
    FORMAT
        .layout
        .put_away
        .iter()
        .any(|name| name.eq_ignore_ascii_case(paths::name(folder)))
}
