//! The answers of processkit's `index-management` server, from ctxdex's index.
//!
//! Each result serialises as that server's reply. `docs/processkit.md` lists the differences.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! let entity = "---\nid: NOTE-20260101_0900-WarmOak-kiln\n---\nLet the kiln cool overnight.\n";
//! std::fs::write(folder.path().join("kiln.md"), entity)?;
//!
//! let snapshot = ctxdex::Project::open(folder.path())?.snapshot()?;
//! let index = ctxdex::processkit::Index::of(snapshot.view());
//! assert_eq!(index.search("NEAR(kiln overnight, 1) NOT glaze", None)?.total, 1);
//! assert_eq!(index.entity("WarmOak")?.row.kind, "Note");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod entity;
mod events;
mod fts;
mod matching;
mod row;
mod search;
mod status;

pub use self::entity::Entity;
pub use self::events::{Event, EventQuery};
pub use self::row::{Row, Rows};
pub use self::search::Scored;
pub use self::status::{NoVectors, SemanticStatus, Stats, VectorStatus};
use crate::base::config::FORMAT;
use crate::base::error::Result;
use crate::base::paths;
use crate::document::FileRole;
use crate::find::filter::{self, Filter};
use crate::find::list::{keep_first, newest_first};
use crate::index::{Entry, View};

const ENTITY_LIMIT: Limit = Limit {
    usual: 50,
    most: 500,
};

/// A snapshot as processkit sees it: entities, archived ones included, and skills.
#[derive(Clone, Copy)]
pub struct Index<'a> {
    view: View<'a>,
}

/// Which entities to list. Kind and state must match exactly.
#[derive(Clone, Copy, Debug, Default)]
pub struct EntityQuery<'a> {
    /// Of this kind. Skills are listed only when this is `Skill`, or a category is given.
    pub kind: Option<&'a str>,
    /// In this state.
    pub state: Option<&'a str>,
    /// In this category.
    pub category: Option<&'a str>,
    /// The most rows to give: 50 unless set, and from 1 to 500.
    pub limit: Option<i64>,
}

/// How many rows a tool gives by default, and at most.
#[derive(Clone, Copy)]
struct Limit {
    usual: usize,
    most: usize,
}

impl Limit {
    fn of(self, asked: Option<i64>) -> usize {
        asked.map_or(self.usual, |asked| {
            asked.clamp(1, self.most as i64) as usize
        })
    }
}

impl<'a> Index<'a> {
    /// The documents of `view` as processkit's index, which also serves the archive.
    pub fn of(view: View<'a>) -> Self {
        Self {
            view: view.with_archived(true).tree_only(),
        }
    }
}

impl Index<'_> {
    /// The entities that fit `query`, newest first.
    pub fn query(self, query: EntityQuery) -> Result<Rows<Row>> {
        let EntityQuery {
            kind,
            state,
            category,
            limit,
        } = query;
        let filter = Filter {
            kinds: Vec::from_iter(kind.map(String::from)),
            states: Vec::from_iter(state.map(String::from)),
            fields: Vec::from_iter(category.map(|category| ("category".into(), category.into()))),
            ..Filter::default()
        };
        let (mut entries, _) = filter::select(self.view, &filter)?;
        let wants_skills = kind.is_some() || category.is_some();
        entries
            .retain(|entry| is_entity(*entry) || (wants_skills && entry.role() == FileRole::Skill));

        let near_miss = entries.first().copied();
        let is = |wanted: Option<&str>, actual: Option<&str>| wanted.is_none() || wanted == actual;
        entries.retain(|entry| is(kind, entry.kind()) && is(state, entry.state()));
        let notes = match near_miss {
            None => filter::unmet_conditions(self.view, &filter)?
                .iter()
                .map(ToString::to_string)
                .collect(),
            Some(entry) if entries.is_empty() => {
                let spelt: Vec<&str> = kind
                    .and(entry.kind())
                    .into_iter()
                    .chain(state.and(entry.state()))
                    .collect();
                vec![format!(
                    "Filters must match exactly; try {}.",
                    spelt.join(" and ")
                )]
            }
            Some(_) => Vec::new(),
        };
        let total = entries.len();
        keep_first(&mut entries, ENTITY_LIMIT.of(limit), newest_first);
        Ok(Rows::new(
            entries.into_iter().map(Row::of).collect(),
            total,
            ENTITY_LIMIT,
            notes,
        ))
    }

    fn serves(self, entry: Entry) -> bool {
        self.view.shows(entry) && (entry.role() == FileRole::Skill || is_entity(entry))
    }
}

/// An ID and a kind make an entity, in an envelope or in flat frontmatter.
fn is_entity(entry: Entry) -> bool {
    may_be_entity(entry) && entry.kind().is_some() && entry.has_id()
}

/// Schemas and the skills' own documentation have envelopes too, but processkit passes over YAML
/// files and the skills folder.
fn may_be_entity(entry: Entry) -> bool {
    entry.role() == FileRole::Document
        && paths::is_markdown(entry.path())
        && !paths::is_within(entry.path(), &FORMAT.layout.skills)
}
