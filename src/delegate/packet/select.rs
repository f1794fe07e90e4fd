//! Fills a packet: first what was named, then what `load` would choose, while the cap allows.

use super::build::PacketRequest;
use super::file::RunFile;
use super::formats::{Packet, id_from};
use super::reference::{LineSpan, Opened, Reference};
use super::roles::RoleDefaults;
use super::{rules, show};

use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::base::paths::PathSet;
use crate::base::text::{key, thousands};
use crate::delegate::packet::reference;
use crate::index::{Entry, View};
use crate::serve::load::{self, LoadRequest, Part};

/// How many of the next best documents are named as left out.
const NEXT_BEST: usize = 5;
/// Against the best match, what a document must score to be chosen, and to be given more room.
const MIN_RELEVANCE: f32 = 0.6;
const STRONG_RELEVANCE: f32 = 0.8;
const MIN_EXCERPT_TOKENS: usize = 50;

pub struct Selection<'a> {
    view: View<'a>,
    pub packet: Packet,
    run: RunFile,
    limit: usize,
    forbidden: PathSet,
    opened: Vec<Opened>,
}

impl<'a> Selection<'a> {
    pub fn new(view: View<'a>, packet: Packet, run: RunFile, limit: usize) -> Result<Self> {
        PathSet::new(&packet.allowed_paths)?;
        let forbidden = PathSet::new(&packet.forbidden_paths)?;
        Ok(Self { view, packet, run, limit, forbidden, opened: Vec::new() })
    }

    /// Adds references that the user named, and returns their IDs.
    pub fn name_all(&mut self, names: &[String]) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for name in names {
            let (opened, span) = reference::open_named(self.view, name, &self.run)?;
            if self.forbidden.contains(&opened.reference.path) {
                let (path, role) = (&opened.reference.path, &self.packet.role);
                return Err(Error::invalid(format!(
                    "{path} is among the paths that this {role} must not see"
                )));
            }
            ids.push(self.add(opened, Vec::from_iter(span)));
        }
        ids.dedup();
        Ok(ids)
    }

    /// Adds the best matches for the objective, and returns what there is to say about the rest.
    pub fn add_matches(&mut self, request: &PacketRequest, role: &RoleDefaults) -> Result<Vec<String>> {
        let (named, room) = (self.opened.len(), self.room()?);
        let mut filter = request.filter.clone();
        // Asking for kinds outright overrides the role's choice of them.
        let hidden_kinds = if filter.kinds.is_empty() { &role.hidden_kinds[..] } else { &[] };
        if filter.kinds.is_empty() {
            filter.kinds.clone_from(&role.kinds);
        }
        let load = LoadRequest {
            tokens: room,
            for_path: request.for_path.clone(),
            filter,
            ..LoadRequest::new(&request.objective)
        };
        let admits = |entry: Entry| {
            entry.packed_at().is_none()
                && !self.forbidden.contains(entry.path())
                && hidden_kinds.iter().all(|hidden| entry.kind().map(key) != Some(key(hidden)))
                && self.opened.iter().all(|it| it.reference.path != entry.path())
        };
        let loaded = load::load_among(self.view, &load, &admits)?;
        let mut next_best = self.add_parts(&loaded.parts)?;
        next_best.extend(loaded.omitted.into_iter().map(|it| (it.path, it.tokens)));
        let tokenizer = self.view.tokenizer();
        let left_out = next_best
            .iter()
            .take(NEXT_BEST)
            .map(|(path, tokens)| format!("{path} ({})", tokenizer.label(*tokens)));
        let left_out: Vec<String> = left_out.filter(|it| !rules::has_banned_words(it)).collect();
        let omissions = &mut self.packet.omissions;
        omissions.push("Private documents, and what every session loads anyway.".into());
        omissions
            .extend(hidden_kinds.iter().map(|kind| format!("Documents of kind {kind}: not for this role.")));
        omissions.extend(
            left_out.iter().map(|it| format!("{it}: a weaker match, or more than the cap had room for.")),
        );

        let mut notes = loaded.notes;
        if !left_out.is_empty() {
            notes.push(format!("Next best, left out:\n  {}", left_out.join("\n  ")));
        } else if self.opened.len() == named {
            notes.push("No other document matches the objective.".into());
        }
        Ok(notes)
    }

    /// Refers to what `load` chose, and returns the rest with its costs. Each reference costs the
    /// agent a read, so weak matches and crumbs give their room to more of the strong ones.
    fn add_parts(&mut self, parts: &[Part]) -> Result<Vec<(String, usize)>> {
        let (mut strong, mut left_out) = (Vec::new(), Vec::new());
        // The very best match may be one that is always loaded, and so no part.
        let best = parts.iter().map(|part| part.relevance).fold(f32::MIN_POSITIVE, f32::max);
        for (rank, parts) in parts.chunk_by(|a, b| a.path == b.path).enumerate() {
            let (path, relevance, index) = (&parts[0].path, parts[0].relevance / best, self.opened.len());
            let spans = parts.iter().map(|it| LineSpan { start_line: it.start_line, end_line: it.end_line });
            self.add(reference::open_reference(self.view, path, &self.run)?, spans.collect());
            let Reference { lines, tokens, .. } = &self.opened[index].reference;
            let is_crumb = !lines.is_empty() && *tokens < MIN_EXCERPT_TOKENS;
            // `load` has counted its own layout, and only a count of this one is a guarantee.
            if (rank > 0 && (is_crumb || relevance < MIN_RELEVANCE)) || self.cost() > self.limit {
                self.opened.truncate(index);
                left_out.push((path.clone(), self.view.entry(path).map_or(0, Entry::tokens)));
            } else if relevance >= STRONG_RELEVANCE {
                strong.push(index);
            }
        }
        strong.into_iter().for_each(|index| self.widen(index));
        Ok(left_out)
    }

    /// Makes a reference whole if there is room, or else one unbroken run of lines.
    fn widen(&mut self, index: usize) {
        let (narrow, tokenizer) = (self.opened[index].reference.clone(), self.view.tokenizer());
        let (Some(first), Some(last)) = (narrow.lines.first(), narrow.lines.last()) else { return };
        // Counting a run of more lines than the cap has tokens would be slow, and in vain.
        if last.end_line - first.start_line > self.limit {
            return;
        }
        let unbroken = vec![LineSpan { start_line: first.start_line, end_line: last.end_line }];
        let whole = self.view.entry(&narrow.path).map_or(usize::MAX, Entry::tokens);
        let choices = (whole <= self.limit / 2).then(Vec::new).into_iter().chain([unbroken]);
        for spans in choices {
            self.opened[index].keep_lines(spans, tokenizer);
            if self.opened[index].reference.tokens <= self.limit / 2 && self.cost() <= self.limit {
                return;
            }
        }
        self.opened[index].reference = narrow;
    }

    /// What an agent spends on the assignment and all of its references.
    pub fn cost(&self) -> usize {
        self.view.tokenizer().count(&self.prompt(true))
    }

    pub fn prompt(&self, inline: bool) -> String {
        show::prompt(&self.packet, &self.opened, inline, self.view.tokenizer())
    }

    pub fn finish(self) -> (Packet, Vec<Reference>) {
        let (mut packet, references) =
            (self.packet, Vec::from_iter(self.opened.into_iter().map(|it| it.reference)));
        packet.artifact_refs = references.iter().map(Reference::artifact).collect();
        // An agent that is given the packet alone must keep to the cap too.
        let excerpts = references.iter().filter(|it| !it.lines.is_empty());
        packet
            .instructions
            .extend(excerpts.map(|it| format!("{}{} of {}", show::EXCERPT, it.line_list(), it.id)));
        (packet, references)
    }

    /// Adds some lines of a file, or with none all of it, and returns the reference's ID.
    fn add(&mut self, mut opened: Opened, mut spans: Vec<LineSpan>) -> String {
        let known = self.opened.iter().position(|it| it.reference.path == opened.reference.path);
        let index = known.unwrap_or(self.opened.len());
        match known.map(|index| &self.opened[index].reference.lines) {
            Some(lines) if lines.is_empty() || spans.is_empty() => spans.clear(),
            Some(lines) => spans.extend(lines),
            None => {
                if self.opened.iter().any(|it| it.reference.id == opened.reference.id) {
                    opened.reference.id = id_from(&format!("./{}", opened.reference.path));
                }
                // The prompt finds a review's targets by their IDs.
                self.packet.artifact_refs.push(opened.reference.artifact());
                self.opened.push(opened);
            }
        }
        self.opened[index].keep_lines(spans, self.view.tokenizer());
        self.opened[index].reference.id.clone()
    }

    /// The tokens that are left, or the error that what was named is over the cap already.
    fn room(&self) -> Result<usize> {
        let (cost, tokenizer) = (self.cost(), self.view.tokenizer());
        self.limit.checked_sub(cost).ok_or_else(|| {
            let mut costs: Vec<_> =
                self.opened.iter().map(|it| (it.reference.tokens, it.reference.place())).collect();
            costs.push((
                cost.saturating_sub(costs.iter().map(|it| it.0).sum()),
                "the assignment itself".into(),
            ));
            let rows: String = costs
                .iter()
                .map(|(tokens, what)| format!("\n{:>11}  {what}", tokenizer.label(*tokens)))
                .collect();
            Error::invalid(format!(
                "what was named costs {}, over the cap of {}:{rows}",
                tokenizer.label(cost),
                thousands(self.limit)
            ))
            .with_hint(NextStep::MakePacketFit)
        })
    }
}
