//! The documents that unfinished work or an instruction file points to, in whatever way.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::survey::{Survey, is_unfinished, name_of, name_of_file};
use crate::base::diagnostic::Rule;
use crate::base::{paths, text};
use crate::document::conventions::Change;
use crate::document::links::file_target;
use crate::document::{Document, FileRole, Link, Relation, Status};
use crate::edit::relink::SavedText;
use crate::find::graph::{Edge, Graph};
use crate::hosts::{ImportSyntax, find_imports};
use crate::index::{Entry, View};

const QUOTES: [char; 3] = ['`', '"', '\''];
const LONGEST_PATH: usize = 512;

/// Each such document, with the name of a file that points to it.
pub(super) fn needed<'a>(survey: &Survey<'a>) -> HashMap<Entry<'a>, String> {
    let graph = &survey.graph;
    // Only the lead of a change that is under way has its state, and all of its parts are work.
    let leads = graph
        .entries()
        .iter()
        .filter(|entry| is_unfinished(**entry));
    let open_changes: HashSet<&str> = leads
        .filter_map(|lead| Some(Change::of(lead.path())?.folder))
        .collect();
    let is_in_open_change = |entry: Entry| {
        !open_changes.is_empty()
            && Change::of(entry.path()).is_some_and(|change| open_changes.contains(change.folder))
    };
    let is_work =
        |entry: Entry| (is_unfinished(entry) || is_in_open_change(entry)) && !entry.is_put_away();
    let cited = graph.cited_by(|Edge { from, link }| is_work(from) && is_need(link.relation));
    let mut needed: HashMap<Entry, String> = cited
        .into_iter()
        .map(|(entry, edge)| (entry, name_of(edge.from).into()))
        .collect();
    let mut add = |entries: Vec<Entry<'a>>, by: &str| {
        for entry in entries {
            needed.entry(entry).or_insert_with(|| by.into());
        }
    };

    // The index holds links, but no path in prose, code or HTML.
    let work: Vec<Entry> = graph
        .entries()
        .iter()
        .copied()
        .filter(|entry| is_work(*entry))
        .collect();
    let root = survey.view.root();
    let named_by = |from: &Entry| {
        let text = root.read(from.path()).unwrap_or_default();
        named_in(graph, from.path(), &text, &Vec::from_iter(from.links()))
    };
    for (from, named) in work
        .iter()
        .zip(work.par_iter().map(named_by).collect::<Vec<_>>())
    {
        add(named, name_of(*from));
    }

    // An index page lists documents whether or not anything needs them.
    let nested = instruction_files(survey);
    let in_other_encodings = work_in_other_encodings(survey);
    let documents = survey
        .loaded
        .iter()
        .chain(&nested)
        .chain(&in_other_encodings);
    for document in documents.filter(|document| document.role != FileRole::Page) {
        let by = name_of_file(&document.path, document.private);
        for link in document.links.iter().filter(|link| is_need(link.relation)) {
            add(graph.find(link), by);
        }
        add(
            named_in(
                graph,
                &document.path,
                &document.outline.text,
                &document.links,
            ),
            by,
        );
    }
    needed
}

/// To replace a document is not to need it.
fn is_need(relation: Relation) -> bool {
    relation != Relation::Supersedes
}

/// The index holds nothing of a file that is not UTF-8, not even its state.
fn work_in_other_encodings(survey: &Survey) -> Vec<Document> {
    let is_unread = |entry: &&Entry| {
        entry
            .problems()
            .any(|problem| problem.rule == Rule::Unreadable)
    };
    let unread = survey
        .graph
        .entries()
        .iter()
        .filter(is_unread)
        .filter(|entry| !entry.is_put_away());
    let documents = unread.filter_map(|entry| parse_in_any_encoding(survey.view, entry.path()));
    documents
        .filter(|document| matches!(document.status(), Status::Active | Status::Open))
        .collect()
}

fn parse_in_any_encoding(view: View, path: &str) -> Option<Document> {
    let saved = SavedText::decode(&view.root().read_bytes(path).ok()?);
    let text = text::decode(path, saved.text.as_bytes()).ok()?;
    let mut document = Document::parse(path, text, FileRole::of(path), view.tokenizer());
    document.private |= view.hides_path(path).is_some();
    Some(document)
}

/// What a host loads once work reaches a folder or a file, and all that this imports.
fn instruction_files(survey: &Survey) -> Vec<Document> {
    let Survey {
        view,
        graph,
        outside,
        rules,
        ..
    } = survey;
    let indexed = graph
        .entries()
        .iter()
        .filter(|entry| !entry.is_archived())
        .map(|entry| entry.path());
    let files = indexed.chain(outside.iter().map(String::as_str));
    let mut waiting: Vec<String> = files
        .filter(|path| rules.instructions.is_match(path))
        .map(String::from)
        .collect();
    let mut seen: HashSet<String> = waiting.iter().cloned().collect();
    let mut documents = Vec::new();
    while let Some(path) = waiting.pop() {
        let Some(document) = parse_in_any_encoding(*view, &path) else {
            continue;
        };
        let imports = find_imports(&document.outline.text, ImportSyntax::Markdown);
        let imported = imports
            .iter()
            .filter_map(|import| file_target(&path, &import.target));
        waiting.extend(imported.filter(|target| seen.insert(target.clone())));
        documents.push(document);
    }
    documents
}

/// The other documents that the file `from` names by a path from its own folder or from the
/// project's, or links to without the extension.
fn named_in<'a>(
    graph: &Graph<'a>,
    from: &str,
    text: &str,
    links: &[Link<impl AsRef<str>>],
) -> Vec<Entry<'a>> {
    let targets = |relation| {
        links
            .iter()
            .filter(move |link| link.relation == relation)
            .map(|link| link.target.as_ref())
    };
    let written =
        paths_in(text).filter(|path| targets(Relation::Supersedes).all(|old| old != *path));
    let named = written
        .flat_map(|path| [from, ""].map(|base| file_target(base, path)))
        .flatten();
    let completed = targets(Relation::File).map(|target| format!("{target}.md"));
    let find = |target| {
        graph.find(&Link {
            target,
            line: 0,
            relation: Relation::File,
        })
    };
    named
        .chain(completed)
        .flat_map(find)
        .filter(|entry| entry.path() != from)
        .collect()
}

/// What may be the path of a document: a word or, since names can have spaces, a quotation.
fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let has_extension = |line: &&str| {
        memchr::memchr_iter(b'.', line.as_bytes()).any(|dot| {
            let letters = line[dot + 1..].bytes().take_while(u8::is_ascii_alphabetic);
            paths::may_be_indexed(&line[..dot + 1 + letters.count()])
        })
    };
    text.lines().filter(has_extension).flat_map(paths_in_line)
}

fn paths_in_line(text: &str) -> impl Iterator<Item = &str> {
    let ends_word =
        |c: char| c.is_whitespace() || QUOTES.contains(&c) || "()[]<>{}=@*|,;#“”‘’—".contains(c);
    let quotations = QUOTES.into_iter().flat_map(|quote| text.split(quote));
    let pieces = text
        .split(ends_word)
        .chain(quotations)
        .filter(|piece| piece.len() <= LONGEST_PATH);
    // An anchor, a line number or the end of a sentence may follow.
    let bare = pieces.filter_map(|piece| piece.split(['#', ':', '?']).next());
    bare.map(|piece| piece.trim_end_matches(['.', '!', '_']))
        .filter(|path| paths::may_be_indexed(path))
}
