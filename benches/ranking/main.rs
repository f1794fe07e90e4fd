//! Measures the ranking on any folders of documents.
//!
//! `cargo bench --bench ranking -- FOLDER...` scores a folder's `queries.jsonl`, if it has one: a
//! line for each query, as `{"text": "...", "relevant": ["path", ...]}`. In any other folder it
//! searches for each document by its own ID and title.

mod labelled;

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;

use ctxdex::document::FileRole;
use ctxdex::find::search::SearchRequest;
use ctxdex::index::Entry;
use ctxdex::{Project, Snapshot};

fn main() -> Result<(), Box<dyn Error>> {
    let mut folders: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with("--"))
        .collect();
    if folders.is_empty() {
        folders.push("fixtures/tidewatch".into());
    }
    for folder in folders {
        println!("{folder}");
        let snapshot = Project::open(&folder)?.snapshot()?;
        let queries = Path::new(&folder).join("queries.jsonl");
        if queries.exists() {
            println!(
                "  {:.3?}",
                labelled::score(&snapshot, &labelled::read(&queries)?)?
            );
        } else {
            report("ID first", &snapshot, 1, |entry| entry.id(), str::to_owned)?;
            report(
                "title first",
                &snapshot,
                1,
                |entry| Some(entry.title()),
                str::to_owned,
            )?;
            report(
                "mistyped title in the top three",
                &snapshot,
                3,
                |entry| Some(entry.title()),
                mistype,
            )?;
            report("file name first", &snapshot, 1, file_stem, str::to_owned)?;
        }
    }
    Ok(())
}

/// Searches for each document by a `name` that no other has, and prints how often that works.
fn report(
    what: &str,
    snapshot: &Snapshot,
    limit: usize,
    name: fn(Entry<'_>) -> Option<&str>,
    typed: impl Fn(&str) -> String,
) -> ctxdex::base::error::Result<()> {
    let mut owners: HashMap<String, Vec<Entry>> = HashMap::new();
    for entry in snapshot
        .view()
        .entries()
        .filter(|entry| entry.role() != FileRole::Page)
    {
        owners
            .entry(name(entry).unwrap_or_default().to_lowercase())
            .or_default()
            .push(entry);
    }
    owners.retain(|name, owners| !name.is_empty() && owners.len() == 1);
    let mut found = 0;
    for entry in owners.values().flatten() {
        let hits = snapshot
            .search(&SearchRequest {
                limit,
                ..SearchRequest::new(typed(name(*entry).unwrap_or_default()))
            })?
            .hits;
        found += usize::from(hits.iter().any(|hit| hit.item.path == entry.path()));
    }
    if !owners.is_empty() {
        println!(
            "  {what}: {found} of {} ({:.1}%)",
            owners.len(),
            100.0 * found as f64 / owners.len() as f64
        );
    }
    Ok(())
}

fn file_stem(entry: Entry<'_>) -> Option<&str> {
    Path::new(entry.path()).file_stem()?.to_str()
}

/// Replaces one letter, chosen by the title's length.
fn mistype(title: &str) -> String {
    let mut characters: Vec<char> = title.chars().collect();
    let letters: Vec<usize> = (0..characters.len())
        .filter(|at| characters[*at].is_alphabetic())
        .collect();
    if let Some(&at) = letters.get(title.len() * 7919 % letters.len().max(1)) {
        characters[at] = if characters[at] == 'x' { 'z' } else { 'x' };
    }
    characters.into_iter().collect()
}
