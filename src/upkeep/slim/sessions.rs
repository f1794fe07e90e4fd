//! What each host's session would cost with other text in its files.

use foldhash::HashMap;

use super::parts::Part;
use super::report::SessionTotals;
use crate::base::error::Result;
use crate::base::paths;
use crate::document::Frontmatter;
use crate::hosts::imports::block_comments;
use crate::hosts::profile::{self, Stripped};
use crate::hosts::wording::{self, Counter};
use crate::hosts::{Host, SourceKind, Via};
use crate::index::View;
use crate::upkeep::budget::{self, BudgetReport, BudgetRequest, LoadedFile};

pub struct Session {
    /// None for the configured always-load set.
    pub agent: Option<Host>,
    pub counter: Counter,
    pub estimated: bool,
    /// As the budget reports it.
    pub total: usize,
    /// The files whose text is loaded.
    pub files: Vec<SessionFile>,
    /// The numbers of those files, by their real paths.
    by_path: HashMap<String, Vec<usize>>,
}

pub struct SessionFile {
    /// As the host knows it.
    pub name: String,
    /// With links followed. None if it lies outside the project.
    pub real: Option<String>,
    pub via: Via,
    /// Its share of the session's total.
    pub tokens: usize,
    copies: usize,
    strips: &'static [Stripped],
    /// What it costs besides its text, for the words that the host puts around it.
    wrapping: isize,
}

/// The always-load set, then each host that is in use or is `wanted`.
pub fn of_project(view: View, wanted: Option<Host>) -> Result<Vec<Session>> {
    let own = budget::run(view, &BudgetRequest::default())?;
    let mut sessions: Vec<Session> = own
        .sessions()
        .into_iter()
        .map(|budget| Session::of(view, budget))
        .collect();
    if sessions.iter().all(|session| session.agent != wanted) {
        let budget = budget::run(
            view,
            &BudgetRequest {
                agent: wanted,
                ..BudgetRequest::default()
            },
        )?;
        sessions.push(Session::of(view, &budget));
    }
    Ok(sessions)
}

impl Session {
    fn of(view: View, budget: &BudgetReport) -> Self {
        let BudgetReport {
            agent,
            tokenizer,
            estimated,
            total,
            ..
        } = *budget;
        let mut session = Self {
            agent,
            counter: Counter::new(view, tokenizer),
            estimated,
            total,
            files: Vec::new(),
            by_path: HashMap::default(),
        };
        let whole = budget.files.iter().filter(|file| file.is_whole());
        session.files = whole.map(|file| session.file(view, file)).collect();
        for (number, file) in session.files.iter().enumerate() {
            if let Some(real) = &file.real {
                session
                    .by_path
                    .entry(real.clone())
                    .or_default()
                    .push(number);
            }
        }
        session
    }

    fn file(&self, view: View, loaded: &LoadedFile) -> SessionFile {
        let kind = match loaded.via {
            Via::Host(kind) => Some(kind),
            Via::Import { .. } => Some(SourceKind::Instructions),
            _ => None,
        };
        let mut of_kind = self
            .host_sources()
            .iter()
            .filter(|source| Some(source.kind) == kind);
        let mut file = SessionFile {
            name: loaded.path.clone(),
            real: view
                .root()
                .real(&loaded.path)
                .ok()
                .map(|real| real.to_string()),
            via: loaded.via.clone(),
            tokens: loaded.tokens,
            copies: loaded.copies,
            strips: of_kind.next().map_or(&[], |source| &source.strips),
            wrapping: 0,
        };
        // A file that cannot be read does not change either.
        if let Ok(text) = view.root().read(&loaded.path) {
            let whole = loaded.tokens + loaded.cut_tokens * loaded.copies;
            file.wrapping = whole.cast_signed() - self.cost_of(&file, &text).cast_signed();
        }
        file
    }

    pub fn totals(&self, after: usize) -> SessionTotals {
        SessionTotals {
            agent: self.agent,
            estimated: self.estimated,
            before: self.total,
            after,
        }
    }

    pub fn loads(&self, path: &str) -> bool {
        self.entries(path).next().is_some()
    }

    /// How many times it gets the file.
    pub fn copies_of(&self, path: &str) -> usize {
        self.entries(path).map(|file| file.copies).sum()
    }

    /// Whether it gets the file even where ctxdex is not installed.
    pub fn loads_unaided(&self, path: &str) -> bool {
        self.entries(path).any(|file| {
            self.agent.is_none() || matches!(file.via, Via::Host(_) | Via::Import { .. })
        })
    }

    /// A host may know one file by two names.
    pub fn entries(&self, path: &str) -> impl Iterator<Item = &SessionFile> {
        let numbers = self.by_path.get(path).into_iter().flatten();
        numbers.map(|number| &self.files[*number])
    }

    /// What `file` costs, uncut, if it holds `text`, which has `\n` line ends.
    pub fn cost_of(&self, file: &SessionFile, text: &str) -> usize {
        self.cost_of_text(file, text)
            .saturating_add_signed(file.wrapping)
    }

    /// Like [`Session::cost_of`], without the host's own words.
    pub fn cost_of_text(&self, file: &SessionFile, text: &str) -> usize {
        let has_frontmatter = !file.strips.contains(&Stripped::Frontmatter);
        let mut sent = text[if has_frontmatter {
            0
        } else {
            Frontmatter::of_markdown(text).body_start
        }..]
            .to_owned();
        if file.strips.contains(&Stripped::Comments) {
            block_comments(&sent)
                .into_iter()
                .rev()
                .for_each(|comment| sent.replace_range(comment, ""));
        }
        self.counter.text(&sent) * file.copies
    }

    /// Some hosts tell the model of each rule, even of one that they do not load.
    pub fn cost_of_listing(&self, parts: &[Part]) -> usize {
        let mut tokens = 0;
        for source in self
            .host_sources()
            .iter()
            .filter(|source| source.kind == SourceKind::Rule && source.only.is_none())
        {
            let Some(listing) = &source.lists else {
                continue;
            };
            let searches = |folder: &str| {
                source
                    .files
                    .iter()
                    .any(|pattern| paths::fixed_part(pattern) == folder)
            };
            let listed = parts
                .iter()
                .filter(|part| part.form.is_some_and(|form| searches(&form.folder)));
            let lines: Vec<String> = listed.map(|part| line_about(part, listing)).collect();
            tokens += lines
                .iter()
                .map(|line| self.counter.text(line))
                .sum::<usize>();
            tokens += if lines.is_empty() {
                0
            } else {
                self.counter.wording(&source.preamble)
            };
        }
        tokens
    }

    fn host_sources(&self) -> &'static [profile::Source] {
        self.agent.map_or(&[], |host| &host.profile().sources)
    }
}

fn line_about(part: &Part, listing: &profile::Listing) -> String {
    let values = |field: &str| match field {
        "description" => vec![part.description()],
        _ if part.form.is_some_and(|form| form.field == field) => part.scope.clone(),
        _ => Vec::new(),
    };
    wording::fill(&listing.line, |key| match key {
        "name" => Some(paths::stem(&part.path).into()),
        "path" | "below" => Some(part.path.clone()),
        "description" => Some(
            listing
                .fields
                .iter()
                .flat_map(|field| values(field))
                .collect::<Vec<_>>()
                .join(" - "),
        ),
        field => Some(values(field).join(", ")),
    })
}
