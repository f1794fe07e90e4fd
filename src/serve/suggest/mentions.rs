//! The passages of current documents that name a file.

use std::ops::Range;

use super::Reason;
use super::candidate::{self, Candidate};
use crate::base::error::Result;
use crate::base::paths;
use crate::document::units::{self, UnitKind};
use crate::document::{Outline, words};
use crate::find::filter::Filter;
use crate::find::rank::{self, Ranked};
use crate::find::syntax::Query;
use crate::index::View;

/// How many documents are read in search of the file's name.
const READ_DOCUMENTS: usize = 12;
/// How many passages are suggested for one file.
const MAX_MENTIONS: usize = 2;
/// A file that more documents name, such as a manifest, is named in passing.
const MAX_NAMING_DOCUMENTS: usize = 8;
/// Changelogs, plans and test data have lower priors. They name many files, and govern none.
const MIN_PRIOR: f32 = 0.9;
/// A longer passage is named, and not given.
const INLINE_TOKENS: usize = 120;
/// With fewer other words, a passage merely lists the file.
const MIN_OTHER_WORDS: usize = 4;

/// How surely some text means the file, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    /// It has the whole path, from the root or from the document.
    Path,
    /// It has the name, with some of the folders.
    Tail,
    /// It has the name alone.
    Name,
}

/// The few paragraphs, list items and table rows that best name the file `path`.
pub fn of_file<'a>(
    view: View<'a>,
    path: &str,
    is_new: &dyn Fn(&Candidate) -> bool,
) -> Result<Vec<Candidate<'a>>> {
    let mut found = Vec::new();
    let mut naming_documents = 0;
    for hit in documents_naming(view, path)? {
        let Some(outline) = candidate::read(view, hit.entry) else {
            continue;
        };
        let blocks = blocks_naming(&outline, paths::parent(hit.entry.path()), path);
        naming_documents += usize::from(!blocks.is_empty());
        // One passage of each document comes before a second of any.
        for (place, (naming, block)) in blocks.into_iter().take(MAX_MENTIONS).enumerate() {
            let mention = Candidate::new(
                hit.entry,
                outline.clone(),
                block,
                Reason::Mention(path.into()),
            );
            found.extend(
                mention.map(|mention| ((naming, place), mention.inline_up_to(INLINE_TOKENS))),
            );
        }
    }
    if naming_documents > MAX_NAMING_DOCUMENTS {
        return Ok(Vec::new());
    }
    found.sort_by_key(|(order, _)| *order);
    Ok(found
        .into_iter()
        .map(|(_, mention)| mention)
        .filter(is_new)
        .take(MAX_MENTIONS)
        .collect())
}

/// The index knows words, so these documents may also name another file of the same name.
fn documents_naming<'a>(view: View<'a>, path: &str) -> Result<Vec<Ranked<'a>>> {
    let name = paths::name(path);
    let with_folder = paths::join(paths::name(paths::parent(path)), name);
    let mut hits: Vec<Ranked> = Vec::new();
    for phrase in [path, &with_folder, name] {
        let ranking = rank::rank(
            view,
            &Query::phrase(phrase)?,
            &Filter::default(),
            2 * READ_DOCUMENTS,
        )?;
        for hit in ranking.hits {
            let is_known =
                hit.entry.path() == path || hits.iter().any(|known| known.entry == hit.entry);
            let is_guidance = hit.prior >= MIN_PRIOR && super::is_current(hit.entry);
            if is_guidance && !is_known {
                hits.push(hit);
            }
        }
    }
    hits.truncate(READ_DOCUMENTS);
    Ok(hits)
}

/// The blocks of prose that say something of `path`, in a document that lies in `folder`.
fn blocks_naming(outline: &Outline, folder: &str, path: &str) -> Vec<(Naming, Range<usize>)> {
    let mut blocks = Vec::new();
    for (index, passage) in outline.passages.iter().enumerate() {
        let has_name = outline.text[outline.range(index..index + 1)].contains(paths::name(path));
        if passage.lead.is_frontmatter() || !has_name {
            continue;
        }
        for pieces in units::of_passage(outline, index).chunk_by(|_, next| next.continues) {
            let block = pieces[0].range.start..pieces[pieces.len() - 1].range.end;
            let is_prose = pieces[0].kind.is_content() && pieces[0].kind != UnitKind::Code;
            let text = &outline.text[block.clone()];
            if is_prose && says_more_than_names(text) {
                blocks.extend(naming_in(text, folder, path).map(|naming| (naming, block)));
            }
        }
    }
    blocks.sort_by_key(|(naming, _)| *naming);
    blocks
}

fn says_more_than_names(text: &str) -> bool {
    let is_word = |word: &&str| word.contains(char::is_alphabetic) && !word.contains(['/', '`']);
    let unspaced_letters = text
        .chars()
        .filter(|letter| words::is_unspaced(*letter))
        .count();
    text.split_whitespace().filter(is_word).count() + unspaced_letters / 2 >= MIN_OTHER_WORDS
}

fn naming_in(text: &str, folder: &str, path: &str) -> Option<Naming> {
    let name = paths::name(path);
    let is_in_path = |character: char| {
        (character.is_alphanumeric() && !words::is_unspaced(character))
            || "/._-".contains(character)
    };
    let naming_at = |(start, _): (usize, &str)| {
        let (before, after) = (&text[..start], &text[start + name.len()..]);
        // A full stop may end the sentence, or start another extension.
        if after.trim_start_matches('.').starts_with(is_in_path) {
            return None;
        }
        let written = &text[before.trim_end_matches(is_in_path).len()..start + name.len()];
        let leads_here =
            |base: &str| paths::follow(base, written).is_some_and(|target| target == path);
        if leads_here("") || leads_here(folder) {
            Some(Naming::Path)
        } else if written == name {
            let is_below_document = !folder.is_empty() && paths::is_within(path, folder);
            (is_distinctive(name) || is_below_document).then_some(Naming::Name)
        } else {
            let rest = path.strip_suffix(written.trim_start_matches(['.', '/']))?;
            rest.ends_with('/').then_some(Naming::Tail)
        }
    };
    text.match_indices(name).filter_map(naming_at).min()
}

/// Many files are called `index.ts` or `__init__.py`, and few `orm_models.py`.
fn is_distinctive(name: &str) -> bool {
    let mut count = 0;
    words::each(paths::stem(name), |_, _, _| count += 1);
    count > 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namesake_is_no_mention() {
        let naming = |text| naming_in(text, "docs", "src/api/index.ts");
        assert_eq!(naming("See `src/api/index.ts`."), Some(Naming::Path));
        assert_eq!(
            naming("See [it](../src/api/index.ts#L3)."),
            Some(Naming::Path)
        );
        assert_eq!(naming("Routes are in api/index.ts."), Some(Naming::Tail));
        for other in [
            "index.ts",
            "web/index.ts",
            "myapi/index.ts",
            "src/api/index.tsx",
            "src/api/index.ts.map",
        ] {
            assert_eq!(naming(other), None, "{other}");
        }
    }

    #[test]
    fn a_name_alone_must_be_distinctive_or_near() {
        assert_eq!(
            naming_in("orm_models.py", "docs", "src/orm_models.py"),
            Some(Naming::Name)
        );
        assert_eq!(
            naming_in("old_orm_models.py", "docs", "src/orm_models.py"),
            None
        );
        assert_eq!(
            naming_in("index.ts", "src", "src/api/index.ts"),
            Some(Naming::Name)
        );
    }
}
