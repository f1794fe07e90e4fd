//! What an agent has without being offered it.

use std::cell::OnceCell;

use super::candidate::Candidate;
use super::{Access, Reason, SuggestRequest, has_lines};
use crate::base::error::Result;
use crate::base::paths;
use crate::hosts::Host;
use crate::hosts::governing::{self, Scope};
use crate::hosts::survey::{self, Loaded, Survey};
use crate::index::View;

/// Texts are compared, and not paths, so that a copy or a link is known too.
pub struct Known<'a> {
    view: View<'a>,
    request: &'a SuggestRequest,
    /// Most calls have nothing to suggest, and then these files are never read.
    at_start: OnceCell<Vec<String>>,
}

impl<'a> Known<'a> {
    pub fn new(view: View<'a>, request: &'a SuggestRequest) -> Self {
        Self {
            view,
            request,
            at_start: OnceCell::new(),
        }
    }

    /// Whether every session starts with the text of `candidate`.
    pub fn starts_with(&self, candidate: &Candidate) -> bool {
        let at_start = self.at_start.get_or_init(|| self.texts_at_start());
        at_start
            .iter()
            .any(|text| has_lines(text, candidate.text()))
    }

    /// Whether the host loads `rule` by itself when the agent works on a file that it governs.
    pub fn comes_with_file(&self, rule: &Candidate) -> bool {
        let Some(host) = self.request.agent else {
            return false;
        };
        let with_file = &host.profile().hook.with_file;
        if !with_file.after.contains(&self.request.access) {
            return false;
        }
        match &rule.reason {
            Reason::Folder(folder) if !folder.is_empty() => {
                let comes = |file: &Loaded| {
                    let needs_read = with_file
                        .only_after_read
                        .iter()
                        .any(|name| name == paths::name(&file.path));
                    self.request.access == Access::Read
                        || !needs_read
                        || file.via.importer().is_some()
                };
                let files = self.instructions(host, folder);
                files
                    .iter()
                    .any(|file| comes(file) && has_lines(&file.text, rule.text()))
            }
            Reason::Glob(_) => paths::ancestors(rule.entry.path())
                .any(|above| with_file.rules.iter().any(|rules| above.ends_with(rules))),
            _ => false,
        }
    }

    fn texts_at_start(&self) -> Vec<String> {
        let (mut files, mut texts) = match self.request.agent {
            Some(host) => (self.instructions(host, &self.request.folder), Vec::new()),
            None => (Vec::new(), self.root_instructions()),
        };
        // A sub-agent does not get the opening context.
        if self
            .request
            .session
            .as_ref()
            .is_none_or(|session| session.subagent.is_none())
        {
            files.extend(files_of(survey::survey_always_loaded(self.view)));
        }
        // A host may cut a file short.
        texts.extend(files.iter().map(|file| file.text[..file.end].to_owned()));
        texts
    }

    fn instructions(&self, host: Host, folder: &str) -> Vec<Loaded> {
        files_of(survey::instructions_of(
            self.view.root(),
            host,
            folder,
            &|_, _| false,
        ))
    }

    /// What any host would start with.
    fn root_instructions(&self) -> Vec<String> {
        let general = governing::governing(self.view, "")
            .into_iter()
            .filter(|rule| rule.scope == Scope::Folder(""));
        general
            .filter_map(|rule| Some(self.view.outline(rule.entry).ok()?.text))
            .collect()
    }
}

fn files_of(survey: Result<Survey>) -> Vec<Loaded> {
    let survey =
        survey.inspect_err(|error| log::warn!("what is always loaded may be repeated: {error}"));
    survey.unwrap_or_default().files
}
