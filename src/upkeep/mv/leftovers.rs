//! Finds the places that still name the old path. A program's source and a block of code are not
//! for ctxdex to rewrite, but their owner should hear of them.

use serde::Serialize;

use super::source::Source;
use crate::base::{git, paths, text};
use crate::document::FileRole;
use crate::document::generated::find_block;
use crate::edit::Plan;
use crate::edit::relink::Relinker;
use crate::index::View;

/// A line that names the old path.
#[derive(Clone, Debug, Serialize)]
pub struct Leftover {
    /// The file, where it is after the move.
    pub path: String,
    /// The line, counted from 1.
    pub line: usize,
}

/// Searches the files as `plan` leaves them. Outside a git repository it finds nothing.
pub fn find(view: View, source: &Source, relinker: &Relinker, plan: &mut Plan) -> Vec<Leftover> {
    let name = paths::stem(&source.whole.from);
    let search = [
        "grep",
        "--untracked",
        "--no-full-name",
        "--no-color",
        "-lzIF",
        "-e",
        name,
    ];
    // With no match, git fails too.
    let files =
        git::listed(view.root(), &search).inspect_err(|error| log::debug!("no leftovers: {error}"));

    let mut leftovers = Vec::new();
    for file in files.unwrap_or_default() {
        let spellings = spellings_in(&file, source, relinker);
        let Ok(Some(bytes)) = plan.read_bytes(&file) else {
            continue;
        };
        let text = String::from_utf8_lossy(&bytes);
        if view.hides_file(&file, &text).is_some() {
            continue;
        }
        let is_page = FileRole::of(&file) == FileRole::Page;
        let generated = is_page
            .then(|| find_block(&text).ok().flatten())
            .flatten()
            .unwrap_or_default();
        let path = relinker.destination(&file).unwrap_or(file);
        for (line, (offset, content)) in (1..).zip(text::lines_with_offsets(&text)) {
            if !generated.contains(&offset)
                && spellings.iter().any(|spelling| names(content, spelling))
            {
                leftovers.push(Leftover {
                    path: path.clone(),
                    line,
                });
            }
        }
    }
    leftovers
}

/// How the file `holder` may write the old path. A site's navigation, as in `mkdocs.yml`, starts
/// from some folder on the way, and may leave out the extension.
fn spellings_in(holder: &str, source: &Source, relinker: &Relinker) -> Vec<String> {
    let from = source.whole.from.as_str();
    let is_folder = !source.folders.is_empty();
    let bases = paths::ancestors(paths::parent(from));
    let bases = bases.filter(|base| base.is_empty() || !paths::is_document(holder));
    let mut spellings = Vec::new();
    for (base, rest) in bases.filter_map(|base| Some((base, paths::below(from, base)?))) {
        if let Some((folder, name)) = rest.rsplit_once('/') {
            spellings.push(if is_folder {
                rest.into()
            } else {
                paths::join(folder, paths::stem(name))
            });
        } else if is_folder && (base.is_empty() || base == paths::parent(holder)) {
            // A lone name may be a common word.
            spellings.push(format!("{rest}/"));
        } else if !is_folder && (base.is_empty() || relinker.is_unique_name(rest)) {
            spellings.push(rest.into());
        }
    }
    spellings
}

/// Whether `line` has `path` as a path, and not as part of a longer one or of a URL.
fn names(line: &str, path: &str) -> bool {
    let is_name_character = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    line.match_indices(path).any(|(at, _)| {
        let before = line[..at].trim_end_matches(['.', '/']);
        let after = &line[at + path.len()..];
        !before.ends_with(is_name_character)
            && (path.ends_with('/') || !after.starts_with(is_name_character))
    })
}
