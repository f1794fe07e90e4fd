//! Gives a restored link the very bytes that it had. The relinker writes the shortest path, so the
//! ledger remembers each link that was written in another way.

use foldhash::{HashMap, HashSet};

use super::ledger::{Ledger, LinkKey, Spellings};
use crate::base::root::Root;
use crate::document::links::{self, Syntax, resolve};
use crate::edit::relink::{RelinkedFile, Rewrite};

/// Puts the spellings that `ledger` remembers into `file`, and returns those to remember of it.
pub fn exchange(root: &Root, ledger: &Ledger, file: &mut RelinkedFile) -> Spellings {
    let mut rewrites = std::mem::take(&mut file.rewrites);
    rewrites.retain(|rewrite| !was_never_rebased(root, ledger, file, rewrite));

    // A link is known by its target and by its number among this file's links to that target.
    let mut seen: HashMap<String, Vec<String>> = HashMap::default();
    let mut unusual: HashSet<String> = HashSet::default();
    for rewrite in &mut rewrites {
        let (written, target) = (&file.text()[rewrite.span.clone()], rewrite.old.as_written());
        if ledger.is_at_home(&file.path)
            && ledger.is_at_home(&target)
            && !rewrite.was_shortest(&file.path, written)
        {
            unusual.insert(target.clone());
        }
        let earlier = seen.entry(target).or_default();
        let remembered = ledger
            .spellings
            .get(&LinkKey::new(&file.new_path, &rewrite.new.as_written()));
        let original = remembered.and_then(|spellings| spellings.get(earlier.len()));
        if let Some(original) =
            original.filter(|original| still_fits(original, written, file, rewrite))
        {
            rewrite.replacement = Some(original.clone());
        }
        earlier.push(written.into());
    }
    rewrites.retain(|rewrite| {
        rewrite.replacement.as_deref() != Some(&file.text()[rewrite.span.clone()])
    });
    file.rewrites = rewrites;
    let to_remember = seen
        .into_iter()
        .filter(|(target, _)| unusual.contains(target));
    to_remember
        .map(|(target, written)| (LinkKey::new(&file.path, &target), written))
        .collect()
}

/// The file may have been edited since, and the ledger is anybody's text.
fn still_fits(original: &str, written: &str, file: &RelinkedFile, rewrite: &Rewrite) -> bool {
    if rewrite.syntax == Syntax::Wiki {
        return original.to_lowercase() == rewrite.new.as_written().to_lowercase();
    }
    let readings = resolve::readings(
        &file.new_path,
        &links::decode(original, rewrite.syntax),
        rewrite.syntax,
    );
    readings.contains(&rewrite.new) && original.starts_with('/') == written.starts_with('/')
}

/// Whether a link of an archived document leads nowhere from the archive, and to a file from the
/// document's home. Format version 1 left the links in admonitions like that.
fn was_never_rebased(root: &Root, ledger: &Ledger, file: &RelinkedFile, rewrite: &Rewrite) -> bool {
    let target_stays = rewrite.old.target == rewrite.new.target;
    if ledger.is_at_home(&file.path) || !target_stays || root.exists(&rewrite.old.target) {
        return false;
    }
    let path = links::decode(&file.text()[rewrite.span.clone()], rewrite.syntax);
    let from_home = resolve::readings(&file.new_path, &path, rewrite.syntax);
    let leads_to_a_file = |target: &str| root.exists(target) || ledger.has_home(target);
    from_home
        .iter()
        .any(|reading| leads_to_a_file(&reading.target))
}
