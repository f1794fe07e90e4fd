//! Joins what a host loads by itself with the configured always-load set, and counts both.

use super::{BudgetRequest, LoadedFile};
use crate::hosts::survey::{ALWAYS_LOAD, Loaded, Survey};
use crate::{Concern, Cut, Document, Notice, Problem, Result, Role, Snapshot, Tokenizer, paths};

/// Everything that stands before the first prompt.
#[derive(Default)]
pub(super) struct FirstTurn {
    /// The host's files, then the rest of the always-load set.
    pub files: Vec<LoadedFile>,
    /// Those of `files` whose text is loaded, as far as the host reads them.
    pub documents: Vec<Document>,
    pub missing: Vec<String>,
    pub problems: Vec<Problem>,
    pub cuts: Vec<Cut>,
    pub notices: Vec<Notice>,
}

impl Snapshot {
    pub(super) fn first_turn(&self, request: &BudgetRequest, tokenizer: Tokenizer) -> Result<FirstTurn> {
        let configured = self.always_loaded(tokenizer)?;
        let hosts = request.agent.map(|host| self.survey(host, &request.folder, request.user));
        let hosts = hosts.transpose()?.unwrap_or_default();
        let mut turn =
            FirstTurn { missing: configured.missing, problems: configured.problems, ..Default::default() };

        let reals: Vec<_> =
            configured.documents.iter().filter_map(|it| self.root.resolve(&it.path).ok()).collect();
        for file in hosts.files.iter().filter(|file| !file.is_listed() || !reals.contains(&file.real)) {
            let (path, via) = (file.path.clone(), file.via.clone());
            turn.files.push(LoadedFile {
                path,
                tokens: tokenizer.count(&file.sent()),
                via,
                listed: file.is_listed(),
            });
            turn.documents.extend((!file.is_listed()).then(|| self.parse_loaded(file, tokenizer)));
        }
        for document in configured.documents {
            if hosts.file(&self.root.resolve(&document.path)?).is_none() {
                let (path, tokens) = (document.path.clone(), document.tokens);
                turn.files.push(LoadedFile { path, tokens, via: ALWAYS_LOAD.into(), listed: false });
                turn.documents.push(document);
            }
        }

        // With no host named, any host may be the one that expands the set's imports.
        let mut always = self.survey_always_loaded()?;
        match request.agent {
            None => turn.notices.append(&mut always.notices),
            Some(_) => {
                always.files.retain(|file| file.importer.is_none() && hosts.file(&file.real).is_none())
            }
        }
        turn.notices.extend(self.loaded_too_soon(&always)?);
        turn.notices.extend(self.loaded_too_soon(&hosts)?);
        turn.notices.extend(hosts.notices);
        turn.notices.sort();
        turn.problems.extend(hosts.problems);
        turn.problems.sort();
        turn.problems.dedup_by(|a, b| (&a.path, a.line) == (&b.path, b.line));
        turn.cuts = hosts.cuts;
        Ok(turn)
    }

    fn parse_loaded(&self, file: &Loaded, tokenizer: Tokenizer) -> Document {
        let mut document =
            Document::parse(&file.path, file.text[..file.end].into(), Role::of(&file.path), tokenizer);
        document.private |= self.is_private_file(&file.path, &file.text);
        document
    }

    /// The files in `survey` whose text is loaded, although they are meant for later.
    fn loaded_too_soon(&self, survey: &Survey) -> Result<Vec<Notice>> {
        let patterns = paths::globs(&self.config.budget.on_demand)?;
        let is_on_demand = |file: &&Loaded| {
            let real = self.root.strip(&file.real);
            !file.is_listed() && real.iter().chain([&file.path]).any(|path| patterns.is_match(path))
        };
        let notice = |file: &Loaded| {
            let (path, line) = match (&file.importer, self.config.origin("context.budget.always_load.files"))
            {
                (Some((path, line)), _) => (path.as_str(), *line),
                (None, Some(origin)) if file.via == ALWAYS_LOAD => origin,
                (None, _) => (file.path.as_str(), 1),
            };
            let message =
                format!("{} is meant to be loaded on demand, but every session loads it", file.path);
            Notice::new(path, line, Concern::OnDemandLoaded, message)
        };
        Ok(survey.files.iter().filter(is_on_demand).map(notice).collect())
    }
}
