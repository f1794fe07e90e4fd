//! Narrows the documents by their metadata.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use jiff::Timestamp;

use crate::base::config::FORMAT;
use crate::base::error::{Error, Result};
use crate::base::paths::{self, ProjectPath};
use crate::base::text;
use crate::document::FileRole;
use crate::find::names;
use crate::find::note::Note;
use crate::index::store::field::Field;
use crate::index::store::postings::Pattern;
use crate::index::store::{LiveLayer, keys};
use crate::index::{Entry, View};

/// Which documents a call considers. Names and values match in any letter case.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Any of these kinds.
    pub kinds: Vec<String>,
    /// Any of these states.
    pub states: Vec<String>,
    /// All of these tags.
    pub tags: Vec<String>,
    /// In any of these folders.
    pub under: Vec<String>,
    /// Created or updated at this time or later.
    pub since: Option<Timestamp>,
    /// All of these frontmatter fields and values. A dot leads into a nested field.
    pub fields: Vec<(String, String)>,
    /// Linking to or mentioning this document.
    pub links_to: Option<String>,
}

/// A filter, prepared for one snapshot.
pub(crate) struct Selection<'a> {
    view: View<'a>,
    filter: &'a Filter,
    under: Vec<ProjectPath>,
    target: Option<Entry<'a>>,
    layers: Vec<LayerSelection>,
}

struct LayerSelection {
    kinds: Option<FixedBitSet>,
    states: Option<FixedBitSet>,
    /// For each tag and field, the documents that have it.
    keyed: Vec<FixedBitSet>,
}

impl<'a> Selection<'a> {
    pub fn new(view: View<'a>, filter: &'a Filter) -> Result<Self> {
        let kinds: Vec<&str> = filter
            .kinds
            .iter()
            .map(|typed| kind_meant(view, typed))
            .collect();
        let states: Vec<&str> = filter.states.iter().map(String::as_str).collect();
        let terms: Vec<Pattern> = filter
            .keyed()
            .map(|(keys, value)| Pattern::Exact(keys::field(&keys, value)))
            .collect();
        let prepare = |layer: &LiveLayer| {
            let keyed = terms
                .iter()
                .map(|term| layer.docs_with(Field::Keys, term))
                .collect();
            LayerSelection {
                kinds: labels_among(layer, &kinds),
                states: labels_among(layer, &states),
                keyed,
            }
        };
        let folders = filter
            .under
            .iter()
            .flat_map(|folder| names::unicode_forms(folder));
        Ok(Self {
            view,
            filter,
            under: folders
                .map(|path| view.root().relative(&path))
                .collect::<Result<_>>()?,
            target: filter
                .links_to
                .as_deref()
                .map(|name| names::resolve(view.with_archived(true), name))
                .transpose()?,
            layers: view.layers().iter().map(prepare).collect(),
        })
    }

    /// Whether the caller may know that `entry` exists.
    pub fn may_see(&self, entry: Entry) -> bool {
        self.view.with_archived(true).shows(entry)
    }

    /// Whether only its being archived keeps `entry` out.
    pub fn leaves_in_archive(&self, entry: Entry) -> bool {
        !self.view.shows_archived() && entry.is_archived()
    }

    /// Whether `entry` is among the selected documents.
    pub fn admits(&self, entry: Entry) -> bool {
        let holds =
            |layer: &LiveLayer| entry.doc < layer.len() && layer.entry(entry.doc) == Some(entry);
        let layer = self.view.layers().iter().position(holds);
        layer.is_some_and(|layer| self.fits(layer, entry)) && !self.leaves_in_archive(entry)
    }

    /// Whether `entry`, of the layer numbered `layer`, meets the conditions, archived or not.
    pub fn fits(&self, layer: usize, entry: Entry) -> bool {
        let (
            LayerSelection {
                kinds,
                states,
                keyed,
            },
            row,
        ) = (&self.layers[layer], entry.row());
        self.may_see(entry)
            && kinds
                .as_ref()
                .is_none_or(|kinds| kinds.contains(row.kind.to_native() as usize))
            && states
                .as_ref()
                .is_none_or(|states| states.contains(row.state.to_native() as usize))
            && keyed.iter().all(|docs| docs.contains(entry.doc as usize))
            && self
                .filter
                .since
                .is_none_or(|since| entry.dated() >= Some(since))
            && (self.under.is_empty()
                || self
                    .under
                    .iter()
                    .any(|folder| paths::is_within(entry.path(), folder)))
            && self.target.is_none_or(|target| {
                entry != target && entry.links().any(|link| link.leads_to(target))
            })
    }
}

impl Filter {
    /// Reads a condition on a field, such as `priority=high`.
    pub fn parse_field(text: &str) -> Result<(String, String)> {
        match text.split_once('=') {
            Some((field, value)) => Ok((field.trim().into(), value.into())),
            None => Err(Error::invalid(
                "expected FIELD=VALUE, such as priority=high",
            )),
        }
    }

    fn keyed(&self) -> impl Iterator<Item = (Vec<&str>, &str)> {
        let tags = self
            .tags
            .iter()
            .map(|tag| (vec![keys::TAG], tag.trim_start_matches('#')));
        tags.chain(
            self.fields
                .iter()
                .map(|(name, value)| (name.split('.').collect(), value.as_str())),
        )
    }
}

/// The documents that `filter` admits, in no order, and how many more the archive holds.
/// Index pages are among them only when their kind is asked for.
pub(crate) fn select<'a>(view: View<'a>, filter: &'a Filter) -> Result<(Vec<Entry<'a>>, usize)> {
    let selection = Selection::new(view, filter)?;
    let (mut selected, mut archived) = (Vec::new(), 0);
    for (index, layer) in view.layers().iter().enumerate() {
        let is_listed = |entry: &Entry| entry.role() != FileRole::Page || !filter.kinds.is_empty();
        for entry in layer
            .entries()
            .filter(|entry| selection.fits(index, *entry))
            .filter(is_listed)
        {
            if selection.leaves_in_archive(entry) {
                archived += 1
            } else {
                selected.push(entry)
            }
        }
    }
    Ok((selected, archived))
}

/// For each condition that no document meets, what exists instead.
pub(crate) fn unmet_conditions(view: View, filter: &Filter) -> Result<Vec<Note>> {
    let (view, visible) = (view.with_archived(true), Filter::default());
    let of_kind = Filter {
        kinds: filter.kinds.clone(),
        ..visible.clone()
    };
    let finds = |filter: &Filter| select(view, filter).map(|(found, _)| found.len());
    let tally = |filter: &Filter, label: fn(Entry<'_>) -> Option<&str>| {
        let mut counts = BTreeMap::new();
        for name in select(view, filter)?.0.into_iter().filter_map(label) {
            *counts.entry(name.to_owned()).or_default() += 1;
        }
        Result::<_>::Ok(counts)
    };
    if !filter.kinds.is_empty() && finds(&of_kind)? == 0 {
        return Ok(vec![no_such(
            "kind",
            &filter.kinds.join(" or "),
            tally(&visible, |entry| entry.kind())?,
        )]);
    }
    let mut notes = Vec::new();
    if !filter.states.is_empty()
        && finds(&Filter {
            states: filter.states.clone(),
            ..of_kind.clone()
        })? == 0
    {
        notes.push(no_such(
            "state",
            &filter.states.join(" or "),
            tally(&of_kind, |entry| entry.state())?,
        ));
    }
    for (keys, value) in filter.keyed() {
        let values = field_values(view, &keys, &of_kind)?;
        if !values.contains_key(&keys::field(&keys, value)[keys::field_prefix(&keys).len()..]) {
            let name = if keys == [keys::TAG] {
                "tag".into()
            } else {
                keys.join(".")
            };
            notes.push(no_such(&name, value, values));
        }
    }
    if !filter.under.is_empty()
        && finds(&Filter {
            under: filter.under.clone(),
            ..visible
        })? == 0
    {
        notes.push(Note::NothingUnder(filter.under.clone()));
    }
    Ok(notes)
}

fn field_values(view: View, keys: &[&str], filter: &Filter) -> Result<BTreeMap<String, usize>> {
    let (selection, prefix) = (Selection::new(view, filter)?, keys::field_prefix(keys));
    let mut counts = BTreeMap::new();
    for (index, layer) in view.layers().iter().enumerate() {
        for term in layer.spellings(Field::Keys, &Pattern::Prefix(prefix.clone())) {
            layer.each_posting(&term, |doc, _| {
                if layer
                    .entry(doc)
                    .is_some_and(|entry| selection.fits(index, entry))
                {
                    *counts
                        .entry(term.word[prefix.len()..].to_owned())
                        .or_default() += 1;
                }
            });
        }
    }
    Ok(counts)
}

/// `decisions` or `work-item` for the kind that it can only mean.
fn kind_meant<'a>(view: View, typed: &'a str) -> &'a str {
    let start = text::key(typed).replace('-', "");
    let start = start.strip_suffix('s').unwrap_or(&start);
    let mut known = FORMAT
        .kinds
        .keys()
        .filter(|kind| start.len() >= 3 && kind.to_lowercase().starts_with(start));
    // A layer keeps the labels of documents that are gone or hidden.
    let exists = |layer: &LiveLayer| {
        let Some(labels) = labels_among(layer, &[typed]).filter(|labels| !labels.is_clear()) else {
            return false;
        };
        let has_kind = |entry: &Entry| labels.contains(entry.row().kind.to_native() as usize);
        layer
            .entries()
            .filter(has_kind)
            .any(|entry| view.with_archived(true).shows(entry))
    };
    known
        .next()
        .filter(|_| !view.layers().iter().any(exists))
        .map_or(typed, String::as_str)
}

/// The layer's labels that are among `names`; `None` if there are no names to choose by.
fn labels_among(layer: &LiveLayer, names: &[&str]) -> Option<FixedBitSet> {
    // `todo` and `To Do` are one state.
    let bare = |name: &str| text::key(name).replace('-', "");
    let keys: Vec<String> = names.iter().map(|name| bare(name)).collect();
    let labels = (0..).zip(layer.layer.table().labels.iter()).skip(1);
    (!keys.is_empty()).then(|| {
        labels
            .filter(|(_, label)| keys.contains(&bare(label)))
            .map(|(at, _)| at)
            .collect()
    })
}

fn no_such(field: &str, value: &str, counts: BTreeMap<String, usize>) -> Note {
    let mut in_use: Vec<_> = counts
        .into_iter()
        .filter(|(value, _)| !value.starts_with(keys::HASHED))
        .collect();
    in_use.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    Note::NoSuchValue {
        field: field.into(),
        value: value.into(),
        in_use,
    }
}
