//! Which of the project's paths a text is about.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::base::paths;
use crate::base::root::Root;
use crate::upkeep::inventory::Inventory;

/// A folder with more than one in this many of the project's files is too wide to be a subject,
/// unless the text keeps coming back to it.
const WIDE_SHARE: usize = 20;
/// In a small project, any folder has a large share.
const NEVER_WIDE_FILES: usize = 30;
const INSISTENT_MENTIONS: usize = 3;
/// Text that names more folders, with nothing in common, is a tour of the project and about none of them.
const MOST_SCATTERED_FOLDERS: usize = 8;

/// The files of the project that git does not ignore.
pub struct Tree {
    /// Sorted.
    files: Vec<String>,
    /// The paths of the files and folders with each name. A folder's ends in `/`.
    by_name: HashMap<String, Vec<String>>,
}

/// The globs that a text names, each with how often.
#[derive(Clone, Default)]
pub struct Mentions(BTreeMap<String, Mention>);

#[derive(Clone, Copy)]
struct Mention {
    times: usize,
    is_wide: bool,
}

impl Tree {
    pub fn of_project(root: &Root) -> Self {
        Self::of_files(
            Inventory::of(root)
                .files_below("")
                .map(String::from)
                .collect(),
        )
    }

    fn of_files(mut files: Vec<String>) -> Self {
        files.retain(|file| !paths::is_private(file));
        files.sort_unstable();
        let mut by_name: HashMap<String, Vec<String>> = HashMap::default();
        let mut previous = "";
        for file in &files {
            let is_new = |folder: &&str| !paths::is_within(previous, folder);
            for folder in paths::ancestors(paths::parent(file)).take_while(is_new) {
                by_name
                    .entry(paths::name(folder).into())
                    .or_default()
                    .push(format!("{folder}/"));
            }
            by_name
                .entry(paths::name(file).into())
                .or_default()
                .push(file.clone());
            previous = file;
        }
        Self { files, by_name }
    }

    /// What `text` names. Documents are left out: they are named to be read, not to be worked on.
    pub fn mentions(&self, text: &str) -> Mentions {
        let mut mentions = Mentions::default();
        let separates = |c: char| c.is_whitespace() || "`\"'()[],;|=".contains(c);
        for word in text
            .split(separates)
            .filter(|word| word.contains(['/', '.']))
        {
            let word = word
                .strip_prefix("**")
                .filter(|rest| !rest.starts_with('/'))
                .unwrap_or(word);
            let word = word
                .trim_end_matches(['.', ':', '!', '?', '*'])
                .trim_start_matches("./");
            if word.starts_with('/') || word.contains(':') || paths::is_markdown(word) {
                continue;
            }
            let found = if word.contains(['<', '*', '{']) {
                self.pattern(word)
            } else {
                self.named(word)
            };
            if let Some((glob, is_wide)) = found {
                mentions.add(glob, Mention { times: 1, is_wide });
            }
        }
        mentions
    }

    /// The one folder that is named like a heading, whose lower-case `words` these are.
    pub fn namesakes(&self, words: &[String]) -> Mentions {
        let mut mentions = Mentions::default();
        let mut found = ["-", "_"]
            .into_iter()
            .filter_map(|joint| self.named(&(words.join(joint) + "/")));
        if let Some((glob, is_wide)) = found.find(|(glob, _)| glob.ends_with("/**")) {
            mentions.add(glob, Mention { times: 2, is_wide });
        }
        mentions
    }

    /// A path may be written whole or by its last components.
    fn named(&self, word: &str) -> Option<(String, bool)> {
        let written = word.trim_end_matches('/');
        let namesakes = self.by_name.get(paths::name(written))?;
        let lead = |path: &'_ String| {
            path.trim_end_matches('/')
                .strip_suffix(written)
                .map(str::len)
        };
        let ends_so = |path: &&String| {
            lead(path).is_some_and(|lead| lead == 0 || path[..lead].ends_with('/'))
        };
        let is_meant =
            |path: &&String| word.contains('/') || (!path.ends_with('/') && word.contains('.'));
        let found: Vec<&String> = namesakes.iter().filter(ends_so).filter(is_meant).collect();
        let whole = found.iter().find(|path| lead(path) == Some(0));
        match (whole, &found[..]) {
            (Some(path), _) | (None, [path]) if path.ends_with('/') => Some((
                format!("{}**", literal(path)),
                self.is_wide(self.below(path).len()),
            )),
            // Every package has a manifest, and every task may touch one.
            (Some(path), _) | (None, [path]) => Some((literal(path), !path.contains('/'))),
            (None, [first, ..]) if !first.ends_with('/') => {
                Some((format!("**/{}", literal(written)), true))
            }
            (None, _) => None,
        }
    }

    /// `forms/<action>.json` and `models/{a,b}/` stand for globs, if some file fits.
    fn pattern(&self, word: &str) -> Option<(String, bool)> {
        let segments: Vec<String> = word
            .trim_end_matches('/')
            .split('/')
            .map(with_wildcard)
            .collect();
        let fixed = segments
            .iter()
            .take_while(|segment| !segment.contains('*'))
            .count();
        if fixed == 0 {
            return None;
        }
        let fits = |file: &&String| {
            let mut names = file.split('/');
            segments
                .iter()
                .all(|segment| names.next().is_some_and(|name| fits_segment(name, segment)))
        };
        let fitting: Vec<&String> = self
            .below(&format!("{}/", segments[..fixed].join("/")))
            .iter()
            .filter(fits)
            .collect();
        let is_folder = fitting.first()?.split('/').count() > segments.len();
        let glob = segments.join("/") + if is_folder { "/**" } else { "" };
        // A pattern that goes on below its first folders is written on purpose, however much it fits.
        Some((glob, segments.len() <= 2 && self.is_wide(fitting.len())))
    }

    fn below(&self, folder: &str) -> &[String] {
        let from = &self.files[self.files.partition_point(|file| file.as_str() < folder)..];
        &from[..from.partition_point(|file| file.starts_with(folder))]
    }

    fn is_wide(&self, files: usize) -> bool {
        files > NEVER_WIDE_FILES && files * WIDE_SHARE > self.files.len()
    }
}

/// Hosts differ in how a glob escapes a character, but all read `?`.
fn literal(path: &str) -> String {
    path.replace(['[', ']', '{', '}', '*', ',', '\\'], "?")
}

/// A segment with all from its first placeholder to its last made one `*`.
fn with_wildcard(segment: &str) -> String {
    let Some(start) = segment.find(['<', '*', '{']) else {
        return segment.into();
    };
    let end = segment
        .rfind(['>', '*', '}'])
        .filter(|end| *end >= start)
        .map_or(segment.len(), |end| end + 1);
    format!("{}*{}", &segment[..start], &segment[end..])
}

fn fits_segment(name: &str, segment: &str) -> bool {
    match segment.split_once('*') {
        Some((start, end)) => name
            .strip_prefix(start)
            .is_some_and(|rest| rest.ends_with(end)),
        None => name == segment,
    }
}

impl Mentions {
    fn add(&mut self, glob: String, mention: Mention) {
        self.0
            .entry(glob)
            .and_modify(|known| known.times += mention.times)
            .or_insert(mention);
    }

    pub fn extend(&mut self, other: &Self) {
        other
            .0
            .iter()
            .for_each(|(glob, mention)| self.add(glob.clone(), *mention));
    }

    pub fn count(&self) -> usize {
        self.0.values().map(|mention| mention.times).sum()
    }

    /// The globs that should bring the text back, without those that another covers.
    pub fn scope(&self) -> Vec<String> {
        let is_subject =
            |mention: &Mention| !mention.is_wide || mention.times >= INSISTENT_MENTIONS;
        let globs = self
            .0
            .iter()
            .filter(|(_, mention)| is_subject(mention))
            .map(|(glob, _)| glob.as_str());
        let folders: BTreeSet<&str> = globs
            .clone()
            .filter_map(|glob| glob.strip_suffix("/**"))
            .collect();
        if folders.len() > MOST_SCATTERED_FOLDERS
            && self
                .main_folder()
                .is_none_or(|folder| !folder.contains('/'))
        {
            return globs
                .filter(|glob| !glob.ends_with("/**"))
                .map(String::from)
                .collect();
        }
        let is_covered = |glob: &str| {
            let own = glob.strip_suffix("/**").unwrap_or(glob);
            paths::ancestors(paths::parent(own)).any(|folder| folders.contains(folder))
        };
        globs
            .filter(|glob| !is_covered(glob))
            .map(String::from)
            .collect()
    }

    /// The deepest folder that holds most of what is named, if the text names it more than once.
    pub fn main_folder(&self) -> Option<&str> {
        let mut times: BTreeMap<&str, usize> = BTreeMap::new();
        for (glob, mention) in &self.0 {
            let folder = if glob.contains(['*', '?']) {
                paths::fixed_part(glob)
            } else {
                paths::parent(glob)
            };
            for above in paths::ancestors(folder).filter(|above| !above.is_empty()) {
                *times.entry(above).or_default() += mention.times;
            }
        }
        let all = self.count();
        let holding = times
            .into_iter()
            .filter(|(_, times)| *times >= 2 && times * 3 >= all * 2);
        holding
            .map(|(folder, _)| folder)
            .max_by_key(|folder| folder.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(text: &str) -> Vec<String> {
        let files = [
            "api/a/api.yml",
            "api/a/forms/new.json",
            "api/b/api.yml",
            "docs/x.md",
            "package.json",
            "web/app/[id].ts",
            "web/app/store.ts",
        ];
        Tree::of_files(files.map(String::from).into())
            .mentions(text)
            .scope()
    }

    #[test]
    fn paths_are_found_whole_by_their_end_and_as_patterns() {
        assert_eq!(scope("See `store.ts`."), ["web/app/store.ts"]);
        assert_eq!(scope("In **web/app**, as in app/store.ts:"), ["web/app/**"]);
        assert_eq!(
            scope("Add `api/<name>/forms/<action>.json`"),
            ["api/*/forms/*.json"]
        );
    }

    #[test]
    fn documents_urls_and_what_does_not_exist_are_no_scope() {
        assert!(
            scope("docs/x.md, https://a.org/web/app, /web/app, gone.ts and/or the app.").is_empty()
        );
    }

    #[test]
    fn a_common_name_counts_only_if_the_text_insists() {
        assert!(scope("`api.yml` and `package.json`").is_empty());
        assert_eq!(scope("`api.yml`, `api.yml`, `api.yml`"), ["**/api.yml"]);
    }
}
