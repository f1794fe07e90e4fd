//! Fills a packet: first what was named, then what `load` would choose, while the cap allows.

use foldhash::HashSet;

use super::build::{PacketNote, PacketRequest};
use super::excerpt::{Excerpt, Reader};
use super::prompt;
use super::reference::LineSpan;
use super::roles::RoleDefaults;
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::base::text::{key, thousands};
use crate::base::tokens::Tokenizer;
use crate::delegate::format::{Packet, id_from, rules};
use crate::index::Entry;
use crate::serve::load::{self, LoadNote, LoadRequest, Part};

/// How many of the next best documents are named as left out.
const NEXT_BEST: usize = 5;
/// Against the best match, what a document must score to be chosen, and to be given more room.
const MIN_RELEVANCE: f32 = 0.6;
const STRONG_RELEVANCE: f32 = 0.8;
const MIN_EXCERPT_TOKENS: usize = 50;

/// A packet while it is being filled.
pub struct Selection<'a> {
    pub packet: Packet,
    reader: Reader<'a>,
    tokenizer: Tokenizer,
    limit: usize,
    excerpts: Vec<Excerpt>,
}

/// A match that was not chosen, and the cost of all of it.
struct LeftOut {
    path: String,
    tokens: usize,
}

impl<'a> Selection<'a> {
    pub fn new(reader: Reader<'a>, packet: Packet, limit: usize) -> Self {
        Self {
            packet,
            tokenizer: reader.view.tokenizer(),
            reader,
            limit,
            excerpts: Vec::new(),
        }
    }

    /// Adds references that the user named, and returns their IDs.
    pub fn add_named(&mut self, names: &[String]) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for name in names {
            let (excerpt, spans) = self.reader.open_named(name)?;
            ids.push(self.add(excerpt, spans));
        }
        ids.dedup();
        Ok(ids)
    }

    /// Adds the best matches for the objective, and returns what there is to say about the rest.
    pub fn add_matches(
        &mut self,
        request: &PacketRequest,
        role: &RoleDefaults,
    ) -> Result<Vec<PacketNote>> {
        let mut filter = request.filter.clone();
        // Asking for kinds outright overrides the role's choice of them.
        let mut hidden_kinds: &[String] = &[];
        if filter.kinds.is_empty() {
            filter.kinds.clone_from(&role.kinds);
            hidden_kinds = &role.hidden_kinds;
        }
        let load = LoadRequest {
            tokens: Some(self.room()?),
            for_path: request.for_path.clone(),
            filter,
            ..LoadRequest::new(&request.objective)
        };
        let admits = |entry: Entry| {
            entry.packed_at().is_none()
                && hidden_kinds
                    .iter()
                    .all(|hidden| entry.kind().map(key) != Some(key(hidden)))
                && self.position(entry.path()).is_none()
        };
        // A role's cap is a limit. Only a cap that the caller names is room to be used.
        let fills_room = request.tokens.is_some();
        let loaded = load::load_among(self.reader.view, &load, &admits, fills_room)?;

        let named = self.excerpts.len();
        let mut left_out = self.add_parts(&loaded.parts);
        let mut seen: HashSet<String> = loaded.parts.iter().map(|part| part.path.clone()).collect();
        let omitted = loaded.governing.into_iter().chain(loaded.omitted);
        let omitted = omitted.filter(|omitted| seen.insert(omitted.path.clone()));
        left_out.extend(omitted.map(|omitted| LeftOut {
            path: omitted.path,
            tokens: omitted.tokens,
        }));
        let next_best = self.record_omissions(&left_out, hidden_kinds);

        // A packet has its own words for having nothing, or no room.
        let about_words = loaded
            .notes
            .into_iter()
            .filter(|note| matches!(note, LoadNote::Ranking(_) | LoadNote::AbsentWords(_)));
        let mut notes: Vec<PacketNote> = about_words.map(PacketNote::Matching).collect();
        if !next_best.is_empty() {
            notes.push(PacketNote::NextBest(next_best));
        } else if self.excerpts.len() == named {
            notes.push(PacketNote::NoOtherMatch);
        }
        Ok(notes)
    }

    /// What an agent spends on the assignment and all of its references.
    pub fn cost(&self) -> usize {
        self.tokenizer
            .count(&prompt::with_text(&self.packet, &self.excerpts))
    }

    pub fn finish(self) -> (Packet, Vec<Excerpt>) {
        let mut packet = self.packet;
        let references = self.excerpts.iter().map(|excerpt| &excerpt.reference);
        packet.artifact_refs = references
            .clone()
            .map(|reference| reference.artifact())
            .collect();
        // An agent that is given the packet alone must keep to the cap too.
        for partial in references.filter(|reference| !reference.lines.is_empty()) {
            packet.instructions.push(format!(
                "{}{} of {}",
                prompt::EXCERPT,
                partial.line_list(),
                partial.id
            ));
        }
        (packet, self.excerpts)
    }

    /// Refers to what `load` chose, and returns the rest. Each reference costs the agent a read, so
    /// weak matches and crumbs give their room to more of the strong ones.
    fn add_parts(&mut self, parts: &[Part]) -> Vec<LeftOut> {
        let mut strong = Vec::new();
        let mut left_out = Vec::new();
        // The very best match may be one that is always loaded, and so no part.
        let best = parts
            .iter()
            .map(|part| part.relevance)
            .fold(f32::MIN_POSITIVE, f32::max);
        for (rank, parts) in parts.chunk_by(|a, b| a.path == b.path).enumerate() {
            let path = &parts[0].path;
            let Some(excerpt) = self.open_match(path) else {
                continue;
            };
            let index = self.excerpts.len();
            let spans = parts.iter().map(|part| LineSpan {
                start_line: part.start_line,
                end_line: part.end_line,
            });
            let tokens = self.reader.view.entry(path).map_or(0, Entry::tokens);
            // A document that is no longer than a crumb is read whole.
            self.add(
                excerpt,
                spans.filter(|_| tokens >= MIN_EXCERPT_TOKENS).collect(),
            );

            let relevance = parts[0].relevance / best;
            let added = &self.excerpts[index].reference;
            let is_crumb = !added.lines.is_empty() && added.tokens < MIN_EXCERPT_TOKENS;
            let is_weak = rank > 0 && (is_crumb || relevance < MIN_RELEVANCE);
            // `load` has counted its own layout, and only a count of this one is a guarantee.
            if is_weak || self.cost() > self.limit {
                self.excerpts.truncate(index);
                left_out.push(LeftOut {
                    path: path.clone(),
                    tokens,
                });
            } else if relevance >= STRONG_RELEVANCE {
                strong.push(index);
            }
        }
        for index in strong {
            self.widen(index);
        }
        left_out
    }

    /// `None` for a match that may not enter the packet, or is in it already by another name.
    fn open_match(&self, path: &str) -> Option<Excerpt> {
        let excerpt = self
            .reader
            .open(path)
            .inspect_err(|cause| log::debug!("not chosen: {cause}"))
            .ok()?;
        self.position(&excerpt.reference.path)
            .is_none()
            .then_some(excerpt)
    }

    /// Makes a reference whole if there is room, or else one unbroken run of lines.
    fn widen(&mut self, index: usize) {
        let narrow = self.excerpts[index].reference.clone();
        let (Some(first), Some(last)) = (narrow.lines.first(), narrow.lines.last()) else {
            return;
        };
        // Counting a run of more lines than the cap has tokens would be slow, and in vain.
        if last.end_line - first.start_line > self.limit {
            return;
        }
        let fair_share = self.limit / 2;
        let mut choices = Vec::new();
        if self
            .reader
            .view
            .entry(&narrow.path)
            .is_some_and(|entry| entry.tokens() <= fair_share)
        {
            choices.push(Vec::new());
        }
        choices.push(vec![LineSpan {
            start_line: first.start_line,
            end_line: last.end_line,
        }]);
        for spans in choices {
            self.excerpts[index].keep_lines(spans, self.tokenizer);
            if self.excerpts[index].reference.tokens <= fair_share && self.cost() <= self.limit {
                return;
            }
        }
        self.excerpts[index].reference = narrow;
    }

    /// Says in the packet what it lacks. Returns the next best documents, each with its cost.
    fn record_omissions(&mut self, left_out: &[LeftOut], hidden_kinds: &[String]) -> Vec<String> {
        let label = |document: &LeftOut| {
            format!(
                "{} ({})",
                document.path,
                self.tokenizer.label(document.tokens)
            )
        };
        let mut next_best: Vec<String> = left_out.iter().take(NEXT_BEST).map(label).collect();
        next_best.retain(|document| !rules::has_banned_words(document));

        let omissions = &mut self.packet.omissions;
        omissions.push("Private documents, and what every session loads anyway.".into());
        for kind in hidden_kinds {
            omissions.push(format!("Documents of kind {kind}: not for this role."));
        }
        for document in &next_best {
            omissions.push(format!(
                "{document}: a weaker match, or more than the cap had room for."
            ));
        }
        next_best
    }

    /// Adds some lines of a file, or with none all of it, and returns the reference's ID.
    fn add(&mut self, excerpt: Excerpt, mut spans: Vec<LineSpan>) -> String {
        let index = match self.position(&excerpt.reference.path) {
            Some(index) => {
                let earlier = &self.excerpts[index].reference.lines;
                if earlier.is_empty() || spans.is_empty() {
                    spans.clear();
                } else {
                    spans.extend(earlier);
                }
                index
            }
            None => self.push(excerpt),
        };
        self.excerpts[index].keep_lines(spans, self.tokenizer);
        self.excerpts[index].reference.id.clone()
    }

    fn push(&mut self, mut excerpt: Excerpt) -> usize {
        let reference = &mut excerpt.reference;
        if self
            .excerpts
            .iter()
            .any(|other| other.reference.id == reference.id)
        {
            reference.id = id_from(&format!("./{}", reference.path));
        }
        // The prompt finds a review's targets by their IDs.
        self.packet.artifact_refs.push(reference.artifact());
        self.excerpts.push(excerpt);
        self.excerpts.len() - 1
    }

    fn position(&self, path: &str) -> Option<usize> {
        self.excerpts
            .iter()
            .position(|excerpt| excerpt.reference.path == path)
    }

    /// The tokens that are left, or the error that what was named is over the cap already.
    fn room(&self) -> Result<usize> {
        let cost = self.cost();
        if cost <= self.limit {
            return Ok(self.limit - cost);
        }
        let row = |tokens, what: &str| format!("\n{:>11}  {what}", self.tokenizer.label(tokens));
        let mut message = format!(
            "what was named costs {}, over the cap of {}:",
            self.tokenizer.label(cost),
            thousands(self.limit)
        );
        let mut rest = cost;
        for Excerpt { reference, .. } in &self.excerpts {
            message += &row(reference.tokens, &reference.place());
            rest = rest.saturating_sub(reference.tokens);
        }
        message += &row(rest, "the assignment itself");
        Err(Error::invalid(message).with_hint(NextStep::MakePacketFit))
    }
}
