//! Joins what a host loads by itself with the configured always-load set, and counts both.

use super::{BudgetRequest, LoadedFile};
use crate::hosts::survey::{ALWAYS_LOAD, Loaded};
use crate::{Concern, Cut, Document, Notice, Problem, Result, Role, Snapshot, Tokenizer, paths};

/// Everything that stands before the first prompt.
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
        let host = request.agent.map(|host| self.survey(host, &request.folder, request.user));
        let mut survey = host.transpose()?.unwrap_or_default();
        let mut always = self.survey_always_loaded()?;
        survey
            .files
            .retain(|it| !it.is_listed() || always.file(&it.real).is_none_or(|it| it.importer.is_some()));
        always.files.retain(|file| survey.file(&file.real).is_none());
        // The set's imports cost nothing until a host expands them, but any host may be the one.
        let imported: Vec<Loaded> = always.files.extract_if(.., |file| file.importer.is_some()).collect();
        if request.agent.is_none() {
            survey.notices = [always.notices, self.loaded_too_soon(&imported)?].concat();
        }
        survey.files.extend(always.files);
        survey.problems.extend(always.problems);
        survey.notices.extend(self.loaded_too_soon(&survey.files)?);
        survey.tidy();

        let count = |file: &Loaded| LoadedFile {
            path: file.path.clone(),
            tokens: tokenizer.count(&file.sent()),
            via: file.via.clone(),
            listed: file.is_listed(),
        };
        let whole = survey.files.iter().filter(|file| !file.is_listed());
        Ok(FirstTurn {
            files: survey.files.iter().map(count).collect(),
            documents: whole.map(|file| self.parse_loaded(file, tokenizer)).collect(),
            missing: always.missing,
            problems: survey.problems,
            cuts: survey.cuts,
            notices: survey.notices,
        })
    }

    fn parse_loaded(&self, file: &Loaded, tokenizer: Tokenizer) -> Document {
        let mut document =
            Document::parse(&file.path, file.text[..file.end].into(), Role::of(&file.path), tokenizer);
        document.private |= self.is_private_file(&file.path, &file.text);
        document
    }

    /// Those of `files` whose text is loaded, although they are meant for later.
    fn loaded_too_soon(&self, files: &[Loaded]) -> Result<Vec<Notice>> {
        let patterns = paths::globs(&self.config.budget.on_demand)?;
        let is_on_demand = |file: &&Loaded| {
            let real = self.root.strip(&file.real);
            !file.is_listed() && real.iter().chain([&file.path]).any(|path| patterns.is_match(path))
        };
        let notice = |file: &Loaded| {
            let (path, line) = match (&file.importer, self.config.always_load_origin()) {
                (Some((path, line)), _) => (path.as_str(), *line),
                (None, Some(origin)) if file.via == ALWAYS_LOAD => origin,
                (None, _) => (file.path.as_str(), 1),
            };
            let message =
                format!("{} is meant to be loaded on demand, but every session loads it", file.path);
            Notice::new(path, line, Concern::OnDemandLoaded, message)
        };
        Ok(files.iter().filter(is_on_demand).map(notice).collect())
    }
}
