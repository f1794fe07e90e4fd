//! Builds the bytes of one layer from documents.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::field::Field;
use super::inverter::Inverter;
use super::keys;
use super::read::Read;
use super::sketch::SketchBuilder;
use super::table::{Flags, Id, NO_DATE, Rare, Record, Row, StoredLink, Table, Totals};
use crate::base::config::{FORMAT, IndexConfig};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::{date, limits, paths, text};
use crate::document::value::{Node, same_key};
use crate::document::{Document, FileRole};
use crate::index::scan::Found;

pub struct LayerWriter<'a> {
    config: &'a IndexConfig,
    table: Table,
    labels: HashMap<String, u32>,
    targets: HashSet<Arc<str>>,
    fields: [Inverter; Field::ALL.len()],
}

impl<'a> LayerWriter<'a> {
    pub fn new(config: &'a IndexConfig) -> Self {
        Self {
            config,
            table: Table {
                labels: vec![String::new()],
                ..Table::default()
            },
            labels: HashMap::default(),
            targets: HashSet::default(),
            fields: Default::default(),
        }
    }

    /// Adds one of the documents of `file`.
    pub fn add(&mut self, file: &Found, read: Read) {
        let flags = self.flags(file, &read);
        // Only pages that people write can be near duplicates in any useful sense.
        let is_sketched = read.document.role == FileRole::Document
            && !flags.intersects(Flags::EVENT | Flags::ARCHIVED);
        let mut sketch = is_sketched.then(SketchBuilder::new);
        for field in &mut self.fields {
            field.start_document(self.table.rows.len() as u32);
        }
        let word_starts = if read.is_hidden {
            Vec::new()
        } else {
            self.add_words(&read.document, &mut sketch)
        };

        let row = self.row(file, &read.document, flags);
        if !read.document.problems.is_empty() {
            self.table.flawed.push(self.table.rows.len() as u32);
        }
        self.table.totals =
            self.table
                .totals
                .plus(Totals::of(row.stamp, row.bytes, row.lengths, flags));
        self.table.rows.push(row);
        let record = Record {
            sketch: sketch.and_then(SketchBuilder::finish).map(Box::new),
            ..self.record(file, read, word_starts)
        };
        self.table.records.push(record);
    }

    /// The words of each field, then the table.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.table.dictionaries = self.fields.map(|field| field.write_to(&mut bytes));
        rkyv::api::high::to_bytes_in(&self.table, bytes).map_err(|cause: rkyv::rancor::Error| {
            Error::new(ErrorKind::Io, format!("cannot build the index: {cause}")).with_cause(cause)
        })
    }

    /// Fills `self.fields`, and returns the position at which each passage after the first starts.
    fn add_words(&mut self, document: &Document, sketch: &mut Option<SketchBuilder>) -> Vec<u32> {
        let [title, summary, body, keys] = &mut self.fields;
        keys::each(document, |key| keys.add_key(key));

        let Document {
            outline,
            generated,
            path,
            role,
            ..
        } = document;
        let mut values = Vec::new();
        document.fields.each_scalar(&mut |keys, value, line| {
            if !is_boilerplate(keys, value) {
                values.push((line, value));
            }
        });
        let mut values = values.into_iter().peekable();
        let (mut word_starts, mut line) = (Vec::new(), 1);
        for index in 0..outline.passages.len() {
            word_starts.extend((index > 0).then_some(body.positions));
            let range = outline.range(index..index + 1);
            if range.start < document.body_start {
                line += text::line_at(&outline.text[range.clone()], range.len()) - 1;
                let is_last = range.end >= document.body_start;
                while let Some((_, value)) = values.next_if(|(at, _)| *at < line || is_last) {
                    body.add_words(value, sketch);
                    body.add_gap();
                }
            }
            let start = range.start.max(document.body_start).min(range.end);
            let clamp = |offset: usize| offset.clamp(start, range.end);
            body.add_words(&outline.text[start..clamp(generated.start)], sketch);
            body.add_words(&outline.text[clamp(generated.end)..range.end], sketch);
        }

        if *role != FileRole::Page {
            title.add_telling_words(&document.title);
            let file_name = keys::file_name(path, *role);
            let file_name = if document.title == paths::name(path) {
                &document.title
            } else {
                file_name
            };
            if document.metadata.id.as_deref() != Some(file_name) {
                body.add_words(file_name, sketch);
            }
        }
        let use_when = document
            .fields
            .first_field(&FORMAT.fields.use_when)
            .and_then(Node::text);
        for text in document
            .summary
            .as_deref()
            .filter(|_| document.is_described)
            .into_iter()
            .chain(use_when)
        {
            summary.add_telling_words(text);
        }
        word_starts
    }

    fn flags(&self, file: &Found, read: &Read) -> Flags {
        let Read {
            document, location, ..
        } = read;
        let is_packed = location.is_some();
        let kind = document
            .metadata
            .kind
            .as_deref()
            .and_then(|name| FORMAT.kind(name));
        let mut flags = Flags::empty();
        flags.set(Flags::FIRST, !is_packed);
        flags.set(Flags::RACY, file.is_racy || read.is_worth_retrying);
        flags.set(Flags::HIDDEN, read.is_hidden);
        flags.set(Flags::PRIVATE, document.private);
        flags.set(
            Flags::ARCHIVED,
            is_packed || paths::is_within(&document.path, &self.config.archive),
        );
        flags.set(Flags::PUT_AWAY, FORMAT.layout.is_put_away(&document.path));
        flags.set(Flags::EVENT, kind.is_some_and(|(_, kind)| kind.event));
        flags.set(Flags::ENTITY, document.is_entity());
        flags.set(Flags::IN_TREE, self.config.is_in_tree(&file.path));
        flags
    }

    fn row(&mut self, file: &Found, document: &Document, flags: Flags) -> Row {
        let metadata = &document.metadata;
        let micros =
            |date: Option<jiff::Timestamp>| date.map_or(NO_DATE, jiff::Timestamp::as_microsecond);
        Row {
            stamp: file.stamp,
            bytes: if flags.contains(Flags::FIRST) {
                file.bytes.min(limits::FILE_BYTES) as u32
            } else {
                0
            },
            tokens: document.tokens as u32,
            lengths: Field::TEXT.map(|field| self.fields[field as usize].length),
            created: micros(metadata.created),
            updated: micros(metadata.updated),
            kind: self.label(metadata.kind.as_deref()),
            state: self.label(metadata.state.as_deref()),
            role: document.role,
            status: document.status(),
            flags: flags.bits(),
        }
    }

    fn record(
        &mut self,
        file: &Found,
        Read {
            document, location, ..
        }: Read,
        word_starts: Vec<u32>,
    ) -> Record {
        let blurb = document.blurb();
        let Document {
            path,
            title,
            metadata,
            outline,
            links,
            problems,
            fields,
            ..
        } = document;
        let happened = fields
            .field("timestamp")
            .and_then(|node| date::parse_date(node.text()?).ok());
        let id = match metadata.id {
            Some(id) if id == paths::stem(&path) => Id::FileStem,
            id => id.map_or(Id::None, Id::Other),
        };
        let rare = Rare {
            applies_to: metadata.applies_to,
            finished: metadata
                .finished
                .filter(|time| Some(*time) > metadata.updated)
                .map(jiff::Timestamp::as_microsecond),
            expires: metadata.expires.map(jiff::Timestamp::as_microsecond),
            pinned: metadata.pinned,
            state_file: file.state_file.as_deref().map(String::from),
            problems: problems
                .into_iter()
                .map(|problem| (problem.line as u32, problem.rule, problem.message))
                .collect(),
            real_path: file.real_path.as_deref().map(String::from),
            packed: location.map(|location| (path, location)),
            happened: happened
                .filter(|time| Some(*time) != metadata.created)
                .map(jiff::Timestamp::as_microsecond),
        };
        let api_version = self.label(fields.field("apiVersion").and_then(Node::text));
        let links = links.iter().map(|link| StoredLink {
            target: self.shared(&link.target),
            line: link.line as u32,
            relation: link.relation,
        });
        Record {
            file: file.path.clone(),
            id,
            id_line: metadata.id_line as u32,
            title,
            blurb,
            api_version,
            text_hash: xxh3_64(outline.text.as_bytes()),
            lines: text::line_at(&outline.text, outline.text.len().saturating_sub(1)) as u32,
            sketch: None,
            passages: outline.passages,
            word_starts,
            links: links.collect(),
            rare: (rare != Rare::default()).then(|| Box::new(rare)),
        }
    }

    fn label(&mut self, name: Option<&str>) -> u32 {
        let Some(name) = name else { return 0 };
        self.labels.get(name).copied().unwrap_or_else(|| {
            let label = self.table.labels.len() as u32;
            self.table.labels.push(name.into());
            self.labels.insert(name.into(), label);
            label
        })
    }

    fn shared(&mut self, target: &str) -> Arc<str> {
        self.targets.get(target).cloned().unwrap_or_else(|| {
            let target = Arc::<str>::from(target);
            self.targets.insert(target.clone());
            target
        })
    }
}

/// Timestamps and the format's own name say nothing about a document's subject.
fn is_boilerplate(keys: &[&str], value: &str) -> bool {
    date::is_timestamp(value) || keys.last().is_some_and(|key| same_key(key, "apiVersion"))
}
