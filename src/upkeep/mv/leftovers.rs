//! Finds the places that still name the old path. A program's source and a block of code are not
//! for ctxdex to rewrite, but their owner should hear of them.

use serde::Serialize;

use super::source::Source;
use crate::base::git;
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
    let from = &source.whole.from;
    // The name of a top folder may be a common word.
    let is_top_folder = !source.folders.is_empty() && !from.contains('/');
    let old_path = if is_top_folder { format!("{from}/") } else { from.clone() };
    let search = ["grep", "--untracked", "--no-full-name", "--no-color", "-lzIF", "-e", &old_path];
    // With no match, git fails too.
    let files = git::listed(view.root(), &search).inspect_err(|error| log::debug!("no leftovers: {error}"));

    let mut leftovers = Vec::new();
    for file in files.unwrap_or_default() {
        let Ok(Some(bytes)) = plan.read_bytes(&file) else { continue };
        let text = String::from_utf8_lossy(&bytes);
        if view.hides_file(&file, &text).is_some() {
            continue;
        }
        let is_page = FileRole::of(&file) == FileRole::Page;
        let generated = is_page.then(|| find_block(&text).ok().flatten()).flatten().unwrap_or_default();
        let path = relinker.destination(&file).unwrap_or(file);
        for (line, (offset, content)) in (1..).zip(crate::base::text::lines_with_offsets(&text)) {
            if !generated.contains(&offset) && names(content, &old_path) {
                leftovers.push(Leftover { path: path.clone(), line });
            }
        }
    }
    leftovers
}

/// Whether `line` has `path` as a path, and not as part of a longer one or of a URL.
fn names(line: &str, path: &str) -> bool {
    let is_name_character = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    line.match_indices(path).any(|(at, _)| {
        let before = line[..at].trim_end_matches(['.', '/']);
        let after = line[at + path.len()..].trim_start_matches('.');
        !before.ends_with(is_name_character) && (path.ends_with('/') || !after.starts_with(is_name_character))
    })
}
