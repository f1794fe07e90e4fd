//! The budget as one self-contained web page. Its template, style and scripts are in `html/`.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use super::{BudgetReport, BudgetRequest, BudgetStatus, LoadedFile, report};
use crate::base::error::{Error, Result};
use crate::base::text::counted;
use crate::base::tokens::Tokenizer;
use crate::base::{paths, root};
use crate::document::Section;
use crate::index::{Entry, View};
use crate::upkeep::budget::agents;

const TEMPLATE: &str = include_str!("html/page.html");
const STYLE: &str = include_str!("html/page.css");
const SCRIPT: &str = concat!(
    include_str!("html/dom.js"),
    include_str!("html/tree.js"),
    include_str!("html/squarify.js"),
    include_str!("html/agents.js"),
    include_str!("html/explorer.js"),
    include_str!("html/main.js"),
);

/// The answer to [`budget_page`].
#[derive(Clone, Debug)]
pub struct BudgetPage {
    /// The whole page. It loads nothing else.
    pub html: String,
}

/// What the scripts are given. Folders and headings repeat, so documents refer to them by number.
#[derive(Serialize)]
struct PageData<'a> {
    project: String,
    tokenizer: Tokenizer,
    estimated: bool,
    target_tokens: usize,
    max_tokens: usize,
    agents: Vec<Bar<'a>>,
    left_out: Vec<String>,
    folders: Vec<&'a str>,
    headings: Vec<&'a str>,
    documents: Vec<DocumentRow<'a>>,
}

/// Folder, file name, title, tokens, then four numbers a section: heading, level, line, own tokens.
type DocumentRow<'a> = (usize, &'a str, &'a str, usize, Vec<usize>);

#[derive(Serialize)]
struct Bar<'a> {
    name: &'a str,
    tokenizer: Tokenizer,
    estimated: bool,
    total: usize,
    status: BudgetStatus,
    files: Vec<BarFile<'a>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct BarFile<'a> {
    #[serde(flatten)]
    file: &'a LoadedFile,
    /// Its path on the map, which differs for a link. None if it is not on the map.
    document: Option<&'a str>,
}

/// A document on the map.
struct Mapped {
    path: String,
    title: String,
    tokens: usize,
    sections: Vec<Section>,
}

/// A page with `budget`, the answer to `request`, and a treemap of the project. With the
/// always-load set it shows every host, as a reader may use one that the project has no files for.
pub fn budget_page(view: View, budget: &BudgetReport, request: &BudgetRequest) -> Result<BudgetPage> {
    let hosts = budget.agent.is_none().then(|| agents::budgets(view, request)).transpose()?;
    let budgets = match &hosts {
        Some(hosts) => [budget].into_iter().chain(&hosts.agents).collect(),
        None => budget.sessions(),
    };
    let tokenizer = request.tokenizer.unwrap_or(view.tokenizer());
    let (documents, left_out) = mapped_documents(view, &budgets, tokenizer);
    let (mut folders, mut headings) = (Numbering::default(), Numbering::default());
    let mut rows = Vec::with_capacity(documents.len());
    for Mapped { path, title, tokens, sections } in &documents {
        let sections = sections
            .iter()
            .flat_map(|it| [headings.number(&it.heading), it.level.into(), it.line, it.own_tokens]);
        let folder = folders.number(paths::parent(path));
        rows.push((folder, paths::name(path), title.as_str(), *tokens, sections.collect()));
    }
    Ok(BudgetPage::new(&PageData {
        project: view.root().path().file_name().unwrap_or_default().to_string_lossy().into(),
        tokenizer,
        estimated: tokenizer.is_estimate(),
        target_tokens: view.config().budget.target_tokens,
        max_tokens: view.config().budget.max_tokens,
        agents: budgets.iter().map(|budget| bar(view, budget, &documents)).collect(),
        left_out,
        folders: folders.texts,
        headings: headings.texts,
        documents: rows,
    }))
}

/// The documents of the map in path order, and a remark on each sort that is left off it.
fn mapped_documents(
    view: View,
    budgets: &[&BudgetReport],
    tokenizer: Tokenizer,
) -> (Vec<Mapped>, Vec<String>) {
    let (private, public): (Vec<_>, Vec<_>) =
        view.unrestricted().entries().partition(|entry| entry.is_private());
    let (archived, live): (Vec<_>, Vec<_>) = public.into_iter().partition(|entry| entry.is_archived());
    let mut documents: Vec<_> = live.par_iter().filter_map(|it| map_entry(view, *it, tokenizer)).collect();
    let left_out = [
        (private.len(), "private document"),
        (archived.len(), "archived document"),
        (live.len() - documents.len(), "unreadable document"),
    ];
    let left_out = left_out.into_iter().filter(|(count, _)| *count > 0);

    // AGENTS.md and its like often lie outside the index, and are what a reader looks for first.
    let loaded = budgets.iter().flat_map(|budget| &budget.files).filter(|file| !file.listed);
    let shareable = loaded.filter(|file| view.hides_path(&file.path).is_none());
    let reals: HashSet<_> = shareable.filter_map(|file| view.root().real(&file.path).ok()).collect();
    let unindexed = reals.iter().filter(|path| !view.is_indexed(path));
    documents.extend(unindexed.filter_map(|path| map_file(view, path, tokenizer)));

    documents.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    (documents, left_out.map(|(count, noun)| format!("{} not shown", counted(count, noun))).collect())
}

fn map_entry(view: View, entry: Entry, tokenizer: Tokenizer) -> Option<Mapped> {
    // An image among a skill's resources has no text to read.
    let (tokens, sections) = if entry.tokens() == 0 {
        (0, Vec::new())
    } else if tokenizer == view.tokenizer() {
        (entry.tokens(), view.outline(entry).ok()?.sections())
    } else {
        let recounted = map_file(view, entry.path(), tokenizer)?;
        (recounted.tokens, recounted.sections)
    };
    Some(Mapped { path: entry.path().into(), title: entry.title().into(), tokens, sections })
}

fn map_file(view: View, path: &str, tokenizer: Tokenizer) -> Option<Mapped> {
    let document = view.parse_file(path, tokenizer).ok().filter(|it| !it.private)?;
    let sections = document.outline.sections();
    Some(Mapped { path: document.path, title: document.title, tokens: document.tokens, sections })
}

fn bar<'a>(view: View, budget: &'a BudgetReport, documents: &'a [Mapped]) -> Bar<'a> {
    let on_map = |path: &str| {
        let index = documents.binary_search_by(|it| it.path.as_str().cmp(path)).ok()?;
        Some(documents[index].path.as_str())
    };
    let document = |path: &str| on_map(path).or_else(|| on_map(&view.root().real(path).ok()?));
    let missing = budget.missing.iter().filter(|_| budget.is_configured);
    Bar {
        name: budget.title(),
        tokenizer: budget.tokenizer,
        estimated: budget.estimated,
        total: budget.total,
        status: budget.status,
        files: budget.files.iter().map(|file| BarFile { file, document: document(&file.path) }).collect(),
        notes: report::remarks(budget).chain(missing.map(|path| format!("{path} is missing"))).collect(),
    }
}

impl BudgetPage {
    fn new(data: &PageData) -> Self {
        // Only `<` can end a script element early, and in JSON it occurs only inside strings.
        let json = serde_json::to_string(data).expect("the keys are strings").replace('<', "\\u003c");
        // The data goes in last, so that nothing in it is taken for a placeholder.
        let page = TEMPLATE.replacen("{{style}}", STYLE, 1).replacen("{{script}}", SCRIPT, 1);
        Self { html: page.replacen("{{data}}", &json, 1) }
    }

    /// Writes the page atomically. It replaces an HTML file or an empty one, and nothing else.
    pub fn write(&self, file: &Path) -> Result<()> {
        let name = file.to_string_lossy();
        let is_page = paths::has_extension(&name, &["html", "htm"]);
        if file.symlink_metadata().is_ok_and(|old| !old.is_file() || (old.len() > 0 && !is_page)) {
            return Err(Error::invalid(format!("{name} exists, and is not a plain HTML file"))
                .with_hint("name a file such as budget.html, or `-` for standard output"));
        }
        let written = std::path::absolute(file).and_then(|it| root::replace_file(&it, self.html.as_bytes()));
        written.map_err(|cause| Error::invalid(format!("cannot write {name}: {cause}")))
    }
}

/// Gives each distinct text the next number.
#[derive(Default)]
struct Numbering<'a> {
    numbers: HashMap<&'a str, usize>,
    texts: Vec<&'a str>,
}

impl<'a> Numbering<'a> {
    fn number(&mut self, text: &'a str) -> usize {
        *self.numbers.entry(text).or_insert_with(|| {
            self.texts.push(text);
            self.texts.len() - 1
        })
    }
}
