//! Rewrites a file's links for a set of moves, and changes no other byte.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use super::Move;
use super::destinations::{self, Destination};
use super::ledger::{Ledger, LinkKey, Spellings};
use crate::base::root::Root;
use crate::base::{paths, text};

pub struct Relinker<'a> {
    moves: HashMap<&'a str, &'a str>,
    /// The same without `.md`, which site generators let a link leave out.
    bare_moves: HashMap<&'a str, &'a str>,
    ledger: &'a Ledger,
}

/// A file as it is to be after the moves.
pub struct Relinked {
    pub bytes: Vec<u8>,
    /// What the ledger must keep to undo this.
    pub spellings: Spellings,
}

impl<'a> Relinker<'a> {
    pub fn new(root: &Root, moves: &'a [Move], ledger: &'a Ledger) -> Self {
        let bare = |Move { from, to }: &'a Move| {
            // If a folder has that name, the link means the folder.
            let home = ledger.records.get(from).map_or(from, |record| &record.home);
            let is_taken = root.exists(home.strip_suffix(".md")?);
            from.strip_suffix(".md").zip(to.strip_suffix(".md")).filter(|_| !is_taken)
        };
        Self {
            moves: moves.iter().map(|it| (it.from.as_str(), it.to.as_str())).collect(),
            bare_moves: moves.iter().filter_map(bare).collect(),
            ledger,
        }
    }

    /// Where the file at `path` is going, if it moves.
    pub fn destination(&self, path: &str) -> Option<&'a str> {
        self.moves.get(path).copied()
    }

    /// A file that is not text stays as it is.
    pub fn relink(&self, path: &str, bytes: &[u8]) -> Relinked {
        let encoding = Encoding::for_bom(bytes).map_or(encoding_rs::UTF_8, |(encoding, _)| encoding);
        let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(bytes) else {
            return Relinked { bytes: bytes.into(), spellings: Spellings::new() };
        };
        let mut file = File { relinker: self, path, seen: HashMap::default(), unusual: Vec::new() };
        let (mut rewritten, mut copied) = (String::with_capacity(text.len()), 0);
        for Destination { span, is_wiki } in destinations::find(path, &text) {
            let written = &text[span.clone()];
            if let Some(new) = if is_wiki { self.wiki_name(written) } else { file.link(written) } {
                rewritten.extend([&text[copied..span.start], &new]);
                copied = span.end;
            }
        }
        rewritten.push_str(&text[copied..]);
        let bytes = match encoding {
            _ if encoding == UTF_16LE => rewritten.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if encoding == UTF_16BE => rewritten.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => rewritten.into_bytes(),
        };
        Relinked { bytes, spellings: file.spellings() }
    }

    /// A wiki link finds its page by name wherever that is, unless it gives the whole path.
    fn wiki_name(&self, written: &str) -> Option<String> {
        let bare = || self.destination(&format!("{written}.md"))?.strip_suffix(".md");
        let moved = self.destination(written).or_else(bare)?;
        // The way back could not tell a page in the top folder from a name.
        (written.contains('/') && moved.contains('/')).then(|| moved.into())
    }

    fn is_at_home(&self, path: &str) -> bool {
        let records = &self.ledger.records;
        !records.contains_key(path) && !records.contains_key(&format!("{path}.md"))
    }
}

/// The links of one file, taken in order.
struct File<'a> {
    relinker: &'a Relinker<'a>,
    path: &'a str,
    /// How each link that changes was written, by its target before the moves.
    seen: HashMap<String, Vec<String>>,
    /// The targets whose spellings must be remembered.
    unusual: Vec<String>,
}

impl File<'_> {
    /// What to write instead of `written`, if this file or the link's target moves.
    fn link(&mut self, written: &str) -> Option<String> {
        let relinker = self.relinker;
        let target = target_of(self.path, written)?;
        let new_path = relinker.destination(self.path).unwrap_or(self.path);
        let bare = || relinker.bare_moves.get(target.as_str()).copied();
        let new_target = relinker.destination(&target).or_else(bare).unwrap_or(&target);
        if (new_path, new_target) == (self.path, &target) {
            return None;
        }
        let earlier = self.seen.entry(target.clone()).or_default();
        let number = earlier.len();
        earlier.push(written.into());

        let leaves_home = relinker.is_at_home(self.path) && relinker.is_at_home(&target);
        if leaves_home && written != shortest(self.path, &target, written) {
            self.unusual.push(target.clone());
        }
        let remembered = relinker.ledger.spellings.get(&LinkKey::new(new_path, new_target));
        // The file may have been edited since, and the ledger is anybody's text.
        let still_fits = |old: &&String| {
            target_of(new_path, old).as_deref() == Some(new_target)
                && old.starts_with('/') == written.starts_with('/')
        };
        let old = remembered.and_then(|all| all.get(number)).filter(still_fits);
        Some(old.cloned().unwrap_or_else(|| shortest(new_path, new_target, written)))
    }

    fn spellings(mut self) -> Spellings {
        let kept = |target: &String| Some((LinkKey::new(self.path, target), self.seen.remove(target)?));
        self.unusual.iter().filter_map(kept).collect()
    }
}

/// The path that a link in the file `from` leads to. Unlike a project path it may start with `..`,
/// as a link to `../../issues/7` on a code host does.
fn target_of(from: &str, written: &str) -> Option<String> {
    let is_url = written.starts_with("//") || written.split('/').next()?.contains(':');
    if is_url || written.starts_with(['~', '$', '{']) {
        return None;
    }
    let decoded = percent_decode_str(&unescaped(written)).decode_utf8().ok()?.into_owned();
    let folder = if written.starts_with('/') { "" } else { paths::parent(from) };
    let mut parts = Vec::new();
    for part in folder.split('/').chain(decoded.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

fn unescaped(written: &str) -> Cow<'_, str> {
    if !written.contains(['\\', '&']) {
        return written.into();
    }
    let escapes = [("\\(", "("), ("\\)", ")"), ("\\_", "_"), ("\\[", "["), ("\\]", "]"), ("&amp;", "&")];
    escapes.iter().fold(written.to_owned(), |text, (escape, plain)| text.replace(escape, plain)).into()
}

/// The plainest link from the file `from` to `target` that starts and ends with a `/` where
/// `model` does.
fn shortest(from: &str, target: &str, model: &str) -> String {
    let (lead, folder) = if model.starts_with('/') { ("/", "") } else { ("", paths::parent(from)) };
    let parts = |path| str::split(path, '/').filter(|part| !part.is_empty());
    let shared = parts(folder).zip(parts(target)).take_while(|(one, other)| one == other).count();
    let steps: Vec<&str> =
        parts(folder).skip(shared).map(|_| "..").chain(parts(target).skip(shared)).collect();
    let tail = if model.ends_with('/') { "/" } else { "" };
    match (steps.is_empty(), lead) {
        (true, "") => [".", tail].concat(),
        (true, _) => lead.into(),
        (false, _) => [lead, &text::link_destination(&steps.join("/")), tail].concat(),
    }
}
