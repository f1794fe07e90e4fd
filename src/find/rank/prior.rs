//! How likely a document is to be wanted, whatever its words. Current guidance comes first.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::built_in::built_in;
use crate::base::paths;
use crate::document::{FileRole, Status, words};
use crate::find::syntax::Query;
use crate::index::Entry;

/// The words by which a query asks for what has been put away.
const ASKS_FOR_THE_PAST: [&str; 6] = [
    "archive",
    "archived",
    "completed",
    "history",
    "why",
    "rationale",
];

static GENRES: LazyLock<Vec<Genre>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        genre: Vec<Genre>,
    }
    let file: File = built_in!("genres");
    file.genre
});

/// An entry of `config/genres.toml`, which explains the fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Genre {
    label: String,
    prior: f32,
    folders: Vec<String>,
    names: Vec<String>,
    both: bool,
    asked_by: Vec<String>,
}

/// Why a document counts for less than an equally good match.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Demotion {
    /// It is a folder's index page.
    IndexPage,
    /// It is a log entry.
    LogEntry,
    /// It is superseded, rejected or otherwise out of force.
    Retired,
    /// It is one of a skill's other files.
    SkillResource,
    /// It lies in a folder such as `archive/`.
    PutAway,
    /// Its work is done.
    Finished,
    /// Its path shows it to be a changelog, test data or the like.
    Genre {
        /// What the genre is called.
        label: &'static str,
        /// The factor on its score.
        prior: f32,
    },
}

impl Demotion {
    fn factor(self) -> f32 {
        match self {
            Self::IndexPage => 0.6,
            Self::LogEntry => 0.7,
            Self::Retired | Self::PutAway => 0.8,
            Self::SkillResource => 0.9,
            Self::Finished => 0.97,
            Self::Genre { prior, .. } => prior,
        }
    }
}

/// The priors for one query. What it asks for is not demoted.
pub struct Priors {
    genres: Vec<&'static Genre>,
    demotes_put_away: bool,
}

impl Priors {
    pub fn for_query(query: &Query) -> Self {
        let text = words::normalised(&query.text);
        let has = |wanted: &str| text.split(' ').any(|word| word == wanted);
        Self {
            genres: GENRES
                .iter()
                .filter(|genre| !genre.asked_by.iter().any(|word| has(word)))
                .collect(),
            demotes_put_away: !ASKS_FOR_THE_PAST.into_iter().any(has),
        }
    }

    /// The factor on the score of `entry`, up to 1.
    pub fn of(&self, entry: Entry) -> f32 {
        self.demotion(entry).map_or(1.0, Demotion::factor)
    }

    /// An upper bound on [`Priors::of`] that is cheap, since it does not read the path.
    pub fn at_most(&self, entry: Entry) -> f32 {
        self.by_state(entry).map_or(1.0, Demotion::factor)
    }

    /// The strongest reason to demote `entry`.
    pub fn demotion(&self, entry: Entry) -> Option<Demotion> {
        let path = entry.path().to_ascii_lowercase();
        let genres = self.genres.iter().filter(|genre| genre.includes(&path));
        let by_genre = genres.map(|genre| Demotion::Genre {
            label: &genre.label,
            prior: genre.prior,
        });
        self.by_state(entry)
            .into_iter()
            .chain(by_genre)
            .min_by(|a, b| a.factor().total_cmp(&b.factor()))
    }

    fn by_state(&self, entry: Entry) -> Option<Demotion> {
        Some(match (entry.role(), entry.status()) {
            (FileRole::Page, _) => Demotion::IndexPage,
            _ if entry.is_event() => Demotion::LogEntry,
            (_, Status::Retired) => Demotion::Retired,
            _ if entry.is_put_away() && self.demotes_put_away => Demotion::PutAway,
            (FileRole::Resource, _) => Demotion::SkillResource,
            (_, Status::Finished) => Demotion::Finished,
            _ => return None,
        })
    }
}

impl Genre {
    /// Whether the document at `path`, which is in lower case, is of this genre.
    fn includes(&self, path: &str) -> bool {
        let is_below = |folder: &String| {
            path.contains(folder.as_str()) && paths::folder_above(path, folder).is_some()
        };
        let is_in_folder = self.folders.iter().any(is_below);
        let file_stem = paths::stem(path);
        let has_name = self.names.iter().any(|name| match name.strip_suffix('*') {
            Some(start) => file_stem.starts_with(start),
            None => file_stem == name,
        });
        if self.both {
            is_in_folder && has_name
        } else {
            is_in_folder || has_name
        }
    }
}
