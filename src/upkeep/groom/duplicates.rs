//! Documents with the same or nearly the same text, found without comparing all pairs.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::GroomRule;
use super::rules::RULESET;
use super::survey::{Match, Survey};
use crate::base::paths;
use crate::base::root::Root;
use crate::document::{FileRole, words};
use crate::index::Entry;
use crate::index::store::sketch::{Runs, SLOTS, Sketch};

/// Two sketches are compared only if they are equal in some band of this many slots.
const BAND_SLOTS: usize = 3;
/// How many documents a band remembers. The cap keeps the search linear in any tree.
const BAND_DOCUMENTS: usize = 8;
/// How far a sketch's estimate may fall short, in percent, and still have the files compared.
const ESTIMATE_MARGIN: usize = 20;
/// A document that proves unlike its partner tries again, among the others that did.
const ROUNDS: usize = 3;

/// The copies among the documents that no other rule has `taken`.
pub(super) fn duplicates<'a>(survey: &Survey<'a>, taken: &HashSet<Entry<'a>>) -> Vec<Match<'a>> {
    let may_go = |entry: Entry| {
        survey.is_subject(entry)
            && !survey.rules.is_found_by_convention(entry)
            && !paths::lies_in_any(entry.path(), &RULESET.copy_folders)
    };
    let mut pool = originals_first(survey, taken, may_go);

    let mut found = Vec::new();
    let mut first_with: HashMap<u64, Entry> = HashMap::default();
    pool.retain(|&entry| {
        let original = *first_with.entry(entry.text_hash()).or_insert(entry);
        if original != entry && may_go(entry) {
            let reason = format!("the same text as {}", original.path());
            found.push(Match::whole(entry, GroomRule::Duplicate, reason));
        }
        original == entry
    });

    if survey.rules.action(GroomRule::NearDuplicate).is_some() {
        pool.retain(|entry| !RULESET.is_templated(*entry));
        let percent = survey.rules.threshold("near_duplicate_percent");
        for Pair {
            entry,
            original,
            percent,
        } in near_copies(survey.view.root(), pool, percent)
        {
            let reason = format!("shares {percent}% of its wording with {}", original.path());
            if may_go(entry) {
                found.push(Match::whole(entry, GroomRule::NearDuplicate, reason));
            }
        }
    }
    // Each page of a site has its address, and each source file its notes, however alike they are.
    let has_own_place =
        |path| survey.sites().is_published(path) || survey.sites().files.has_namesake(path);
    found.retain(|copy| copy.entry.is_in_tree() || !has_own_place(copy.entry.path()));
    found
}

/// Of two copies the earlier is kept: one that has to stay, else one that is linked, else one
/// that is named after its ID, else the older.
fn originals_first<'a>(
    survey: &Survey<'a>,
    taken: &HashSet<Entry<'a>>,
    may_go: impl Fn(Entry<'a>) -> bool,
) -> Vec<Entry<'a>> {
    let is_comparable = |entry: &Entry| {
        entry.role() == FileRole::Document
            && entry.tokens() > 1
            && (entry.is_in_tree() || !survey.is_record(*entry))
            && !(entry.is_private()
                || entry.is_put_away()
                || entry.is_event()
                || taken.contains(entry))
    };
    let mut pool: Vec<Entry> = survey
        .graph
        .entries()
        .iter()
        .copied()
        .filter(is_comparable)
        .collect();
    let linked = survey.graph.cited_by(|edge| !edge.from.is_archived());
    pool.sort_by_cached_key(|&entry| {
        let is_misnamed = entry.id().is_some_and(|id| id != paths::stem(entry.path()));
        (
            may_go(entry),
            !linked.contains_key(&entry),
            is_misnamed,
            entry.created(),
            entry.path().len(),
        )
    });
    pool
}

struct Pair<'a> {
    entry: Entry<'a>,
    original: Entry<'a>,
    percent: usize,
}

/// Sketches propose the pairs, and the files themselves decide.
fn near_copies<'a>(root: &Root, mut pool: Vec<Entry<'a>>, percent: usize) -> Vec<Pair<'a>> {
    let mut found = Vec::new();
    for _ in 0..ROUNDS {
        let groups = groups(&pool, SLOTS * percent.saturating_sub(ESTIMATE_MARGIN) / 100);
        let measure = |(original, others): (Entry<'a>, Vec<Entry<'a>>)| {
            let wording = Wording::of(root, original);
            others.into_par_iter().map(move |entry| Pair {
                entry,
                original,
                percent: wording.shared_percent(&Wording::of(root, entry)),
            })
        };
        let pairs: Vec<Pair> = groups.into_par_iter().flat_map(measure).collect();
        let (alike, unlike): (Vec<_>, Vec<_>) =
            pairs.into_iter().partition(|pair| pair.percent >= percent);
        found.extend(alike);
        let unlike: HashSet<Entry> = unlike.iter().map(|pair| pair.entry).collect();
        pool.retain(|entry| unlike.contains(entry));
    }
    found
}

/// Each document that resembles no earlier one, with the later ones that resemble it most.
fn groups<'a>(pool: &[Entry<'a>], min_agreement: usize) -> Vec<(Entry<'a>, Vec<Entry<'a>>)> {
    let mut groups: Vec<(Entry, Vec<Entry>)> = Vec::new();
    let mut sketches: Vec<Sketch> = Vec::new();
    let mut by_band: HashMap<(usize, [u8; BAND_SLOTS]), Vec<usize>> = HashMap::default();
    for (entry, sketch) in pool
        .iter()
        .filter_map(|entry| Some((*entry, entry.sketch()?)))
    {
        let bands = || {
            sketch
                .0
                .as_chunks::<BAND_SLOTS>()
                .0
                .iter()
                .copied()
                .enumerate()
        };
        let met = bands().filter_map(|band| by_band.get(&band)).flatten();
        match met
            .map(|&group| (sketch.agreement(&sketches[group]), group))
            .max()
        {
            Some((agreement, group)) if agreement >= min_agreement => groups[group].1.push(entry),
            _ => {
                for band in bands() {
                    let members = by_band.entry(band).or_default();
                    if members.len() < BAND_DOCUMENTS {
                        members.push(groups.len());
                    }
                }
                groups.push((entry, Vec::new()));
                sketches.push(sketch);
            }
        }
    }
    groups.retain(|(_, others)| !others.is_empty());
    groups
}

/// The runs of three words in a file.
struct Wording(HashSet<u64>);

impl Wording {
    /// A file that cannot be read has none, and the snapshot warns of it.
    fn of(root: &Root, entry: Entry) -> Self {
        let mut hashes = HashSet::with_capacity_and_hasher(entry.tokens(), Default::default());
        let mut runs = Runs::default();
        words::each(
            &root.read(entry.path()).unwrap_or_default(),
            |word, cut, _| {
                if cut != words::Cut::Part {
                    hashes.insert(runs.ending_in(word.as_bytes()));
                }
            },
        );
        Self(hashes)
    }

    /// The share of either's runs that both have.
    fn shared_percent(&self, other: &Self) -> usize {
        let shared = self.0.intersection(&other.0).count();
        shared * 100 / (self.0.len() + other.0.len() - shared).max(1)
    }
}
