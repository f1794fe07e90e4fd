//! The budget as one self-contained web page. Its template, style and scripts are in `html/`.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashMap;
use serde::Serialize;

use crate::base::paths;
use crate::base::text::counted;
use crate::base::tokens::Tokenizer;
use crate::render::Surface;
use crate::upkeep::budget::{
    BudgetPage, BudgetReport, BudgetStatus, LeftOff, LoadedFile, MappedDocument,
};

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

/// What the scripts are given. Folders and headings repeat, so documents refer to them by number.
#[derive(Serialize)]
struct PageData<'a> {
    project: &'a str,
    tokenizer: Tokenizer,
    estimated: bool,
    target_tokens: usize,
    max_tokens: usize,
    agents: Vec<Bar<'a>>,
    left_out: Vec<String>,
    folders: Vec<&'a str>,
    headings: Vec<&'a str>,
    documents: Vec<DocumentRow<'a>>,
    /// For each other tokenizer and each document: its cost, then that of each section.
    recounts: BTreeMap<&'static str, Vec<&'a [usize]>>,
}

/// Folder, file name, title, tokens, then four numbers a section: heading, level, line, own tokens.
type DocumentRow<'a> = (usize, &'a str, &'a str, usize, Vec<usize>);

#[derive(Serialize)]
struct Bar<'a> {
    name: &'a str,
    tokenizer: Tokenizer,
    estimated: bool,
    total: usize,
    /// The tokens that the host cuts.
    lost: usize,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<Loss>,
}

#[derive(Serialize)]
struct Loss {
    /// The first line that does not arrive whole.
    line: usize,
    tokens: usize,
    /// Of the file's tokens.
    share: f64,
}

impl fmt::Display for BudgetPage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Only `<` can end a script element early, and in JSON it occurs only inside strings.
        let json = serde_json::to_string(&self.data())
            .map_err(|_| fmt::Error)?
            .replace('<', "\\u003c");
        // The data goes in last, so that nothing in it is taken for a placeholder.
        let page = TEMPLATE
            .replacen("{{style}}", STYLE, 1)
            .replacen("{{script}}", SCRIPT, 1);
        f.write_str(&page.replacen("{{data}}", &json, 1))
    }
}

impl BudgetPage {
    fn data(&self) -> PageData<'_> {
        let (mut folders, mut headings) = (Numbering::default(), Numbering::default());
        let mut documents = Vec::with_capacity(self.documents.len());
        for MappedDocument {
            path,
            title,
            sections,
            costs,
        } in &self.documents
        {
            let mut numbers = Vec::with_capacity(4 * sections.len());
            for (section, tokens) in sections.iter().zip(&costs[0][1..]) {
                numbers.extend([
                    headings.number(&section.heading),
                    section.level.into(),
                    section.line,
                    *tokens,
                ]);
            }
            documents.push((
                folders.number(paths::parent(path)),
                paths::name(path),
                &**title,
                costs[0][0],
                numbers,
            ));
        }
        let recount = |(number, tokenizer): (usize, &Tokenizer)| {
            (
                tokenizer.name(),
                self.documents
                    .iter()
                    .map(|document| &document.costs[number][..])
                    .collect(),
            )
        };
        let LeftOff {
            private,
            archived,
            unreadable,
        } = self.left_off;
        let left_off = [
            (private, "private document"),
            (archived, "archived document"),
            (unreadable, "unreadable document"),
        ];
        let left_off = left_off.into_iter().filter(|(count, _)| *count > 0);
        PageData {
            project: &self.project,
            tokenizer: self.tokenizers[0],
            estimated: self.tokenizers[0].is_estimate(),
            target_tokens: self.sessions[0].target_tokens,
            max_tokens: self.sessions[0].max_tokens,
            agents: self
                .sessions
                .iter()
                .map(|session| self.bar(session))
                .collect(),
            left_out: left_off
                .map(|(count, noun)| format!("{} not shown", counted(count, noun)))
                .collect(),
            folders: folders.texts,
            headings: headings.texts,
            documents,
            recounts: self
                .tokenizers
                .iter()
                .enumerate()
                .skip(1)
                .map(recount)
                .collect(),
        }
    }

    fn bar<'a>(&'a self, session: &'a BudgetReport) -> Bar<'a> {
        // Of two cuts in one file, the later is made in what the earlier has left.
        let cut_lines: HashMap<&str, usize> = session
            .cuts
            .iter()
            .map(|cut| (&*cut.path, cut.line))
            .collect();
        let bar_file = |file: &'a LoadedFile| BarFile {
            file,
            document: self
                .on_map(&file.path)
                .filter(|_| file.is_whole() || file.listed),
            cut: (file.cut_tokens > 0).then(|| Loss {
                line: cut_lines.get(&*file.path).copied().unwrap_or(1),
                tokens: file.cut_tokens,
                share: file.cut_tokens as f64 / (file.cut_tokens + file.tokens) as f64,
            }),
        };
        let mut notes = session.remarks(Surface::Cli);
        notes.extend(
            session
                .missing
                .iter()
                .map(|path| format!("{path} is missing")),
        );
        Bar {
            name: session.title(),
            tokenizer: session.tokenizer,
            estimated: session.estimated,
            total: session.total,
            lost: session.files.iter().map(|file| file.cut_tokens).sum(),
            status: session.own_status(),
            files: session.files.iter().map(bar_file).collect(),
            notes,
        }
    }

    /// The path under which the map has a loaded file.
    fn on_map(&self, path: &str) -> Option<&str> {
        let find = |path: &str| {
            self.documents
                .binary_search_by(|document| document.path.as_str().cmp(path))
                .ok()
        };
        let number = find(path).or_else(|| find(self.links.get(path)?))?;
        Some(&self.documents[number].path)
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
