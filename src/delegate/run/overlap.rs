//! Whether two lists of allowed paths can name the same file, even one that does not exist yet.

use foldhash::HashSet;

use crate::base::paths::{self, PathSet};
use crate::delegate::format::Packet;

/// A pattern with more alternatives than this is taken for the folder that holds them all.
const MAX_ALTERNATIVES: usize = 256;
const ANY_FOLDERS: &str = "**";

/// An allowed path of each packet, if there are two that can name the same file.
pub fn shared_paths<'a>(first: &'a Packet, second: &'a Packet) -> Option<(&'a str, &'a str)> {
    let forbidden =
        PathSet::new(&[&first.forbidden_paths[..], &second.forbidden_paths].concat()).ok();
    // One may have all of `src` but `src/ui`, and the other `src/ui`.
    let is_carved_out = |pattern: &str| {
        let mut either_list = first.forbidden_paths.iter().chain(&second.forbidden_paths);
        either_list.any(|listed| listed == pattern)
            || forbidden
                .as_ref()
                .is_some_and(|set| set.contains(paths::fixed_part(pattern)))
    };
    let open_to = |packet: &'a Packet| -> Vec<&'a str> {
        packet
            .allowed_paths
            .iter()
            .map(String::as_str)
            .filter(|pattern| !is_carved_out(pattern))
            .collect()
    };
    let (ours, theirs) = (open_to(first), open_to(second));
    let mut pairs = ours
        .iter()
        .flat_map(|our| theirs.iter().map(move |their| (*our, *their)));
    pairs.find(|(our, their)| overlap(our, their))
}

fn overlap(first: &str, second: &str) -> bool {
    let (ours, theirs) = (alternatives(first), alternatives(second));
    ours.iter().any(|our| {
        theirs
            .iter()
            .any(|their| paths_meet(&components(our), &components(their)))
    })
}

/// `src/{a,b}` as `src/a` and `src/b`.
fn alternatives(pattern: &str) -> Vec<String> {
    let pattern = paths::follow("", pattern.trim()).unwrap_or_default();
    let mut pending = vec![pattern.clone()];
    let mut plain = Vec::new();
    while let Some(next) = pending.pop() {
        if plain.len() + pending.len() > MAX_ALTERNATIVES {
            return vec![paths::fixed_part(&pattern).into()];
        }
        // The first closing brace ends an innermost group.
        let group = next
            .split_once('}')
            .and_then(|(head, after)| Some((head.rsplit_once('{')?, after)));
        match group {
            Some(((before, choices), after)) => {
                pending.extend(
                    choices
                        .split(',')
                        .map(|choice| [before, choice, after].concat()),
                );
            }
            None => plain.push(next),
        }
    }
    plain
}

fn components(pattern: &str) -> Vec<&str> {
    pattern
        .split('/')
        .filter(|component| !component.is_empty())
        .collect()
}

/// A pattern names what it matches and all that lies below. But `*.md` is not taken for a folder
/// in which `**/*.rs` could find something, or any two such patterns would overlap.
fn paths_meet(first: &[&str], second: &[&str]) -> bool {
    let covers_rest = |ended: &[&str], other: &[&str], reached: usize| {
        let names_a_file = ended
            .last()
            .is_some_and(|name| name.rfind('.').is_some_and(|dot| dot > 0));
        !names_a_file || reached == other.len() || other.starts_with(ended)
    };
    let is_match = |ours: usize, theirs: usize| {
        (ours == first.len() && covers_rest(first, second, theirs))
            || (theirs == second.len() && covers_rest(second, first, ours))
    };
    can_align(
        first,
        second,
        |name| *name == ANY_FOLDERS,
        |our, their| names_meet(our, their),
        is_match,
    )
}

fn names_meet(first: &str, second: &str) -> bool {
    let (first, second) = (symbols(first), symbols(second));
    let is_match = |ours, theirs| (ours, theirs) == (first.len(), second.len());
    can_align(
        &first,
        &second,
        |symbol| *symbol == Symbol::AnyText,
        Symbol::meets,
        is_match,
    )
}

/// Walks through two patterns at once. A wildcard may be passed over, or take in an element of the
/// other pattern; other elements must meet. Tells whether a place is reached that `is_match`.
fn can_align<T>(
    first: &[T],
    second: &[T],
    is_wildcard: impl Fn(&T) -> bool,
    meet: impl Fn(&T, &T) -> bool,
    is_match: impl Fn(usize, usize) -> bool,
) -> bool {
    let mut pending = vec![(0, 0)];
    let mut seen = HashSet::default();
    while let Some((ours, theirs)) = pending.pop() {
        if ours > first.len() || theirs > second.len() || !seen.insert((ours, theirs)) {
            continue;
        }
        if is_match(ours, theirs) {
            return true;
        }
        let (our, their) = (first.get(ours), second.get(theirs));
        if our.is_some_and(&is_wildcard) || their.is_some_and(&is_wildcard) {
            pending.extend([(ours + 1, theirs), (ours, theirs + 1)]);
        } else if our.zip(their).is_some_and(|(our, their)| meet(our, their)) {
            pending.push((ours + 1, theirs + 1));
        }
    }
    false
}

#[derive(PartialEq)]
enum Symbol {
    Literal(char),
    AnyCharacter,
    AnyText,
}

impl Symbol {
    fn meets(&self, other: &Self) -> bool {
        self == other || *self == Self::AnyCharacter || *other == Self::AnyCharacter
    }
}

fn symbols(name: &str) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    let mut chars = name.chars();
    while let Some(c) = chars.next() {
        symbols.push(match c {
            '*' => Symbol::AnyText,
            '?' => Symbol::AnyCharacter,
            // A class such as `[a-f]` is also the literal name of a folder in some frameworks.
            '[' if chars.any(|inside| inside == ']') => Symbol::AnyText,
            _ => Symbol::Literal(c),
        });
    }
    symbols
}

#[cfg(test)]
mod tests {
    use super::overlap;

    #[test]
    fn patterns_that_can_name_one_file_overlap() {
        let pairs = [
            ("src", "src/ui/button.rs"),
            ("**", "README.md"),
            ("src/", "./src"),
            ("src/*.rs", "src/main.*"),
            ("src/{a,b}/**", "src/b"),
            ("src/{a,{b,c}}", "src/c/x.rs"),
            ("docs", "**/*.rs"),
            ("**/*.md", "README.md"),
            ("v1.2", "v1.2/notes"),
            ("v1.2", "v1.2/**/*.md"),
            ("app/[id]/page.tsx", "app/[id]"),
            ("part[0-9].md", "part1.md"),
        ];
        for (first, second) in pairs {
            assert!(
                overlap(first, second) && overlap(second, first),
                "{first} and {second}"
            );
        }
    }

    #[test]
    fn others_do_not() {
        let pairs = [
            ("src/ingest", "src/ingestion"),
            ("src/*.rs", "src/*.md"),
            ("src/*.rs", "src/ui/**"),
            ("src/{a,b}/**", "src/c"),
            ("**/*.md", "**/*.rs"),
            ("README.md", "**/*.rs"),
            ("tests/a_*", "tests/b_*"),
        ];
        for (first, second) in pairs {
            assert!(
                !overlap(first, second) && !overlap(second, first),
                "{first} and {second}"
            );
        }
    }
}
