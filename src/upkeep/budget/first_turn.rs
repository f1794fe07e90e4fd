//! Counts all that stands before the first prompt: a host's own files, the opening context, the
//! MCP servers' tool lists and the host's list of files.

use foldhash::{HashMap, HashSet};

use super::{BudgetNote, BudgetRequest, LoadedFile};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::paths;
use crate::base::tokens::Tokenizer;
use crate::document::{Document, FileRole};
use crate::hosts::mcp::ToolList;
use crate::hosts::survey::{self, Loaded, Survey};
use crate::hosts::wording::{Counter, Wording};
use crate::hosts::{Cut, Host, Via};
use crate::index::View;
use crate::serve::start::{Channel, Delivery};

#[derive(Default)]
pub(super) struct FirstTurn {
    pub files: Vec<LoadedFile>,
    pub unsent: Vec<String>,
    pub missing: Vec<String>,
    pub problems: Vec<Diagnostic>,
    pub cuts: Vec<Cut>,
    pub notices: Vec<Diagnostic>,
    pub notes: Vec<BudgetNote>,
    /// The files whose text is sent.
    texts: Vec<Loaded>,
}

/// What each server has answered, by its file and name, so that hosts which share one start it once.
pub(super) type ServerLists = HashMap<(String, String), Result<ToolList>>;

/// The first turn of the requested agent, or with none, the always-load set.
pub(super) fn count(
    view: View,
    request: &BudgetRequest,
    counter: &Counter,
    lists: &mut ServerLists,
) -> Result<FirstTurn> {
    let mut always = survey::survey_always_loaded(view)?;
    let mut turn = FirstTurn {
        missing: std::mem::take(&mut always.missing),
        problems: std::mem::take(&mut always.problems),
        ..FirstTurn::default()
    };
    match request.agent {
        Some(host) => {
            let mut by_host = survey::survey(view, host, &request.folder, request.user)?;
            let opening = turn.opening(view, host, &request.folder, &by_host, always, counter)?;
            turn.problems.append(&mut by_host.problems);
            (turn.cuts, turn.notices) = (by_host.cuts, by_host.notices);
            by_host
                .files
                .into_iter()
                .for_each(|file| turn.add_file(file, counter));
            turn.files.extend(opening);
            turn.add_servers(view, host, request, counter, lists)?;
            turn.add_file_tree(view, host, &request.folder, counter)?;
        }
        None => {
            // The set's imports cost nothing until a host expands them, but any host may be the one.
            let (imported, listed): (Vec<_>, Vec<_>) = always
                .files
                .into_iter()
                .partition(|file| file.via.importer().is_some());
            turn.notices = [always.notices, loaded_too_soon(view, imported.iter())?].concat();
            listed
                .into_iter()
                .for_each(|file| turn.add_file(file, counter));
        }
    }
    turn.notices
        .extend(loaded_too_soon(view, turn.texts.iter())?);
    for diagnostics in [&mut turn.notices, &mut turn.problems] {
        diagnostics.sort();
        diagnostics.dedup();
    }
    Ok(turn)
}

impl FirstTurn {
    /// The files whose text is sent, parsed as far as the host reads them.
    pub fn documents(&self, view: View, tokenizer: Tokenizer) -> Vec<Document> {
        let parse = |file: &Loaded| {
            let (path, read) = (&file.path, &file.text[..file.end]);
            let mut document = Document::parse(path, read.into(), FileRole::of(path), tokenizer);
            document.private |= view.hides_file(path, &file.text).is_some();
            document
        };
        self.texts.iter().map(parse).collect()
    }

    fn add_file(&mut self, file: Loaded, counter: &Counter) {
        let tokens = file.tokens(counter);
        self.files.push(LoadedFile {
            copies: file.copies,
            cut_tokens: file.cut_tokens(counter),
            ..row(&file.path, file.via.clone(), tokens)
        });
        if !file.is_listed() {
            self.texts.push(file);
        }
    }

    /// A row for each file in the opening context, and one for the rest of it.
    fn opening(
        &mut self,
        view: View,
        host: Host,
        folder: &str,
        by_host: &Survey,
        always: Survey,
        counter: &Counter,
    ) -> Result<Vec<LoadedFile>> {
        let mut rows = Vec::new();
        let delivery = Delivery::find(view.root(), host, folder)?;
        let (mut withheld, mut pages) =
            (HashSet::<String>::default(), HashSet::<String>::default());
        if let Some(delivery) = &delivery {
            let opening = delivery.opening(view, folder, by_host)?;
            let protocol = &host.profile().hook;
            let whole = match delivery.channel {
                Channel::Hook => {
                    counter.text(&protocol.as_sent(&opening.text))
                        + counter.wording(&protocol.around)
                }
                Channel::Server => counter.text(&opening.text),
            };
            for file in &opening.files {
                rows.push(row(
                    &file.path,
                    file.via.clone(),
                    counter.text(&file.content.to_string()),
                ));
            }
            let in_files: usize = rows.iter().map(|row| row.tokens).sum();
            rows.push(row(
                &delivery.path,
                Via::Opening,
                whole.saturating_sub(in_files),
            ));
            pages.extend(
                opening
                    .files
                    .iter()
                    .filter(|file| file.is_page())
                    .map(|file| file.path.clone()),
            );
            withheld.extend(opening.held_back.into_iter().map(|file| file.path));
        }

        let costs: HashMap<&str, usize> = rows
            .iter()
            .map(|row| (row.path.as_str(), row.tokens))
            .collect();
        let hosts_texts = by_host.texts();
        for file in always
            .files
            .into_iter()
            .filter(|file| !hosts_texts.contains(file.text.trim()))
        {
            match costs.get(file.path.as_str()) {
                // What is given of a page is made afresh, so the sections on disk cost nothing.
                Some(_) if pages.contains(&file.path) => {}
                Some(_) => self.texts.push(file),
                None if file.via == Via::AlwaysLoad || withheld.contains(&file.path) => {
                    self.unsent.push(file.path)
                }
                None => {}
            }
        }
        if !self.unsent.is_empty() && delivery.is_none() && folder.is_empty() {
            self.notes.push(BudgetNote::NoHook(host));
        }
        Ok(rows)
    }

    fn add_servers(
        &mut self,
        view: View,
        host: Host,
        request: &BudgetRequest,
        counter: &Counter,
        lists: &mut ServerLists,
    ) -> Result<()> {
        let mut preamble = Some(Wording::of_tokens(host.profile().mcp.preamble_tokens));
        let mut not_started = Vec::new();
        for server in host.servers(view.root(), &request.folder, request.user)? {
            let list = match server.own_list(host) {
                Some(list) => Ok(list),
                None if request.start_servers => {
                    let known = lists.entry((server.path.clone(), server.name.clone()));
                    known.or_insert_with(|| server.ask(view.root())).clone()
                }
                None => {
                    not_started.push(server.name);
                    continue;
                }
            };
            match list {
                Ok(list) => {
                    let mut sent = host.sends_of(&server, &list);
                    sent.add(
                        &preamble
                            .take_if(|_| !list.instructions.is_empty())
                            .unwrap_or_default(),
                    );
                    self.files.push(row(
                        &server.path,
                        Via::Server(server.name),
                        counter.wording(&sent),
                    ));
                }
                Err(cause) => self.notes.push(BudgetNote::ServerFailed {
                    name: server.name,
                    cause,
                }),
            }
        }
        if !not_started.is_empty() {
            self.notes.push(BudgetNote::ServersNotStarted(not_started));
        }
        Ok(())
    }

    fn add_file_tree(
        &mut self,
        view: View,
        host: Host,
        folder: &str,
        counter: &Counter,
    ) -> Result<()> {
        if let Some(tree) = &host.profile().file_tree {
            let drawing = tree.draw(&view.root().resolve(folder)?);
            let name = if folder.is_empty() { "." } else { folder };
            self.files.push(row(
                &format!("{name}/"),
                Via::FileTree,
                counter.text(&drawing),
            ));
        }
        Ok(())
    }
}

fn row(path: &str, via: Via, tokens: usize) -> LoadedFile {
    let listed = matches!(via, Via::Listed(_));
    LoadedFile {
        path: path.into(),
        tokens,
        via,
        listed,
        copies: 1,
        cut_tokens: 0,
    }
}

/// Those of `files` that are meant for later.
fn loaded_too_soon<'a>(
    view: View,
    files: impl Iterator<Item = &'a Loaded>,
) -> Result<Vec<Diagnostic>> {
    let patterns = paths::globs(&view.config().budget.on_demand)?;
    let is_on_demand = |file: &&Loaded| {
        let real = view.root().strip(&file.real);
        real.iter()
            .chain([&file.path])
            .any(|path| patterns.is_match(path))
    };
    let notice = |file: &Loaded| {
        let in_config = view
            .config()
            .always_load_origin()
            .filter(|_| file.via == Via::AlwaysLoad);
        let (path, line) = file.via.importer().or(in_config).unwrap_or((&file.path, 1));
        let message = format!(
            "{} is meant to be loaded on demand, but every session loads it",
            file.path
        );
        Diagnostic::new(path, line, Rule::OnDemandLoaded, message)
    };
    Ok(files.filter(is_on_demand).map(notice).collect())
}
