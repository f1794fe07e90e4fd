//! Builds the bytes of one layer from documents.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use tantivy::directory::{Directory, RamDirectory};
use tantivy::indexer::SingleSegmentIndexWriter;
use tantivy::store::Compressor;
use tantivy::tokenizer::TokenizerManager;
use tantivy::{Index, IndexSettings, TantivyDocument, TantivyError};
use xxhash_rust::xxh3::xxh3_64;

use super::keys;
use super::read::Read;
use super::schema::{self, Field, TermReader, Terms};
use super::sketch::Sketch;
use super::table::{Flags, Id, NO_DATE, Rare, Record, Row, StoredLink, Table, Totals};
use crate::base::config::{FORMAT, IndexConfig};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::{date, limits, paths, text};
use crate::document::value::{Node, same_key};
use crate::document::{Document, FileRole};
use crate::index::scan::Found;

pub struct LayerWriter<'a> {
    config: &'a IndexConfig,
    directory: RamDirectory,
    index: SingleSegmentIndexWriter,
    table: Table,
    labels: HashMap<String, u32>,
    targets: HashSet<Arc<str>>,
    terms: [Terms; 4],
}

impl<'a> LayerWriter<'a> {
    /// A writer for about `bytes` of text.
    pub fn new(bytes: u64, config: &'a IndexConfig) -> Result<Self> {
        let directory = RamDirectory::create();
        let tokenizers = TokenizerManager::new();
        tokenizers.register(schema::TOKENIZER, TermReader::default());
        let settings = IndexSettings {
            docstore_compression: Compressor::None,
            docstore_compress_dedicated_thread: false,
            ..IndexSettings::default()
        };
        // The budget only sizes the first hash table, which grows as needed.
        let budget = (bytes as usize / 2).max(100_000);
        let builder = Index::builder()
            .schema(schema::schema())
            .settings(settings)
            .tokenizers(tokenizers);
        Ok(Self {
            config,
            index: builder.single_segment_index_writer(directory.clone(), budget)?,
            directory,
            table: Table {
                labels: vec![String::new()],
                ..Table::default()
            },
            labels: HashMap::default(),
            targets: HashSet::default(),
            terms: Default::default(),
        })
    }

    /// Adds one of the documents of `file`.
    pub fn add(&mut self, file: &Found, read: Read) -> Result<()> {
        self.terms.iter_mut().for_each(Terms::clear);
        let word_starts = if read.is_hidden {
            Vec::new()
        } else {
            self.cut_terms(&read.document)
        };
        let mut indexed = TantivyDocument::with_capacity(
            self.terms.iter().map(|terms| terms.encoded.len() + 8).sum(),
        );
        for (field, terms) in Field::ALL.iter().zip(&self.terms) {
            indexed.add_text(field.id(), &terms.encoded);
        }
        self.index.add_document(indexed)?;

        let flags = self.flags(file, &read);
        let row = self.row(file, &read.document, flags);
        if !read.document.problems.is_empty() {
            self.table.flawed.push(self.table.rows.len() as u32);
        }
        self.table.totals =
            self.table
                .totals
                .plus(Totals::of(row.stamp, row.bytes, row.lengths, flags));
        // Only pages that people write can be near duplicates in any useful sense.
        let is_sketched =
            row.role == FileRole::Document && !flags.intersects(Flags::EVENT | Flags::ARCHIVED);
        let body = &self.terms[Field::Body as usize];
        let sketch = is_sketched
            .then(|| Sketch::of(body.words()))
            .flatten()
            .map(Box::new);
        self.table.rows.push(row);
        let record = Record {
            sketch,
            ..self.record(file, read, word_starts)
        };
        self.table.records.push(record);
        Ok(())
    }

    /// tantivy's files, then the table.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let index = self.index.finalize()?;
        let mut names = index.directory().list_managed_files();
        names.insert(PathBuf::from("meta.json"));
        let mut bytes = Vec::new();
        for name in names
            .iter()
            .filter(|name| self.directory.exists(name).unwrap_or(false))
        {
            let start = bytes.len() as u64;
            let file = self.directory.open_read(name).map_err(TantivyError::from)?;
            bytes.extend_from_slice(&file.read_bytes().map_err(TantivyError::from)?);
            self.table
                .index_files
                .push((name.display().to_string(), start, bytes.len() as u64));
        }
        rkyv::api::high::to_bytes_in(&self.table, bytes).map_err(|cause: rkyv::rancor::Error| {
            Error::new(ErrorKind::Io, format!("cannot build the index: {cause}")).with_cause(cause)
        })
    }

    /// Fills `self.terms`, and returns the position at which each passage after the first starts.
    fn cut_terms(&mut self, document: &Document) -> Vec<u32> {
        let [title, summary, body, keys] = &mut self.terms;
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
                    body.add_words(value);
                    body.add_gap();
                }
            }
            let start = range.start.max(document.body_start).min(range.end);
            let clamp = |offset: usize| offset.clamp(start, range.end);
            body.add_words(&outline.text[start..clamp(generated.start)]);
            body.add_words(&outline.text[clamp(generated.end)..range.end]);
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
                body.add_words(file_name);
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
            lengths: Field::TEXT.map(|field| self.terms[field as usize].length),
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
