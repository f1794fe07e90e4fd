//! Joins what a host loads by itself with the configured always-load set, and counts both.

use super::{BudgetRequest, LoadedFile};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::paths;
use crate::base::tokens::Tokenizer;
use crate::document::{Document, FileRole};
use crate::hosts::Cut;
use crate::hosts::survey::{self, ALWAYS_LOAD, Loaded};
use crate::index::View;

/// Everything that stands before the first prompt.
pub(super) struct FirstTurn {
    /// The host's files, then the rest of the always-load set.
    pub files: Vec<LoadedFile>,
    /// Those of `files` whose text is loaded, as far as the host reads them.
    pub documents: Vec<Document>,
    pub missing: Vec<String>,
    pub problems: Vec<Diagnostic>,
    pub cuts: Vec<Cut>,
    pub notices: Vec<Diagnostic>,
}

pub(super) fn first_turn(view: View, request: &BudgetRequest, tokenizer: Tokenizer) -> Result<FirstTurn> {
    let host = request.agent.map(|host| survey::survey(view, host, &request.folder, request.user));
    let mut survey = host.transpose()?.unwrap_or_default();
    let mut always = survey::survey_always_loaded(view)?;
    survey.files.retain(|it| !it.is_listed() || always.file(&it.real).is_none_or(|it| it.importer.is_some()));
    always.files.retain(|file| survey.file(&file.real).is_none());
    // The set's imports cost nothing until a host expands them, but any host may be the one.
    let imported: Vec<Loaded> = always.files.extract_if(.., |file| file.importer.is_some()).collect();
    if request.agent.is_none() {
        survey.notices = [always.notices, loaded_too_soon(view, &imported)?].concat();
    }
    survey.files.extend(always.files);
    survey.problems.extend(always.problems);
    survey.notices.extend(loaded_too_soon(view, &survey.files)?);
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
        documents: whole.map(|file| parse_loaded(view, file, tokenizer)).collect(),
        missing: always.missing,
        problems: survey.problems,
        cuts: survey.cuts,
        notices: survey.notices,
    })
}

fn parse_loaded(view: View, file: &Loaded, tokenizer: Tokenizer) -> Document {
    let mut document =
        Document::parse(&file.path, file.text[..file.end].into(), FileRole::of(&file.path), tokenizer);
    document.private |= view.hides_file(&file.path, &file.text).is_some();
    document
}

/// Those of `files` whose text is loaded, although they are meant for later.
fn loaded_too_soon(view: View, files: &[Loaded]) -> Result<Vec<Diagnostic>> {
    let patterns = paths::globs(&view.config().budget.on_demand)?;
    let is_on_demand = |file: &&Loaded| {
        let real = view.root().strip(&file.real);
        !file.is_listed() && real.iter().chain([&file.path]).any(|path| patterns.is_match(path))
    };
    let notice = |file: &Loaded| {
        let (path, line) = match (&file.importer, view.config().always_load_origin()) {
            (Some((path, line)), _) => (path.as_str(), *line),
            (None, Some(origin)) if file.via == ALWAYS_LOAD => origin,
            (None, _) => (file.path.as_str(), 1),
        };
        let message = format!("{} is meant to be loaded on demand, but every session loads it", file.path);
        Diagnostic::new(path, line, Rule::OnDemandLoaded, message)
    };
    Ok(files.iter().filter(is_on_demand).map(notice).collect())
}
