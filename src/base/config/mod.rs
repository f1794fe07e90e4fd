//! A project's settings: the defaults under `config/`, overlaid with its own files.

mod budget_status;
mod format;
mod overlay;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

pub use self::budget_status::BudgetStatus;
pub(crate) use self::format::FORMAT;
use self::overlay::Overlay;
use crate::base::built_in::built_in;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::root::Root;
use crate::base::tokens::Tokenizer;

/// The file that is ctxdex's alone, and so is checked throughout.
pub(crate) const OWN_FILE: &str = "ctxdex.toml";

/// Later files win.
pub(crate) const FILES: [&str; 5] = [
    "aibox.toml",
    "processkit.toml",
    "context/skills/agent-management/config/settings.toml",
    "context/skills/processkit/agent-management/config/settings.toml",
    OWN_FILE,
];

const PAGES_KEY: &str = "context.index.pages";
const MAP_KEY: &str = "context.index.map";

static DEFAULTS: LazyLock<Table> = LazyLock::new(|| built_in!("defaults"));

/// The settings in force.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// `[context.budget]`
    pub budget: BudgetConfig,
    /// `[context.index]`
    pub index: IndexConfig,
    settings: Settings,
}

/// What may be loaded at the start of a session.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct BudgetConfig {
    /// A total above this gets a warning.
    pub target_tokens: usize,
    /// A total above this fails.
    pub max_tokens: usize,
    /// How every cost is counted.
    pub tokenizer: Tokenizer,
    /// Paths and globs of the files that every session loads.
    #[serde(deserialize_with = "inner_list")]
    pub always_load: Vec<String>,
    /// Globs of the files that must stay out of the first turn.
    #[serde(deserialize_with = "inner_list")]
    pub on_demand: Vec<String>,
}

/// What is indexed, and how large its pages may be.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct IndexConfig {
    /// The folders to search, besides what agent hosts read. With none, the whole project.
    pub roots: Vec<String>,
    /// The folders that get index pages, if the project sets them.
    pub pages: Vec<String>,
    /// Patterns in `.gitignore` syntax for what to leave out.
    pub exclude: Vec<String>,
    /// The folder whose documents are archived.
    pub archive: String,
    /// The cap on the generated part of a root's page.
    pub root_page_tokens: usize,
    /// The cap on the generated part of any other page.
    pub page_tokens: usize,
    /// The Markdown file that holds the map; empty for none.
    pub map: String,
    /// The cap on the map.
    pub map_tokens: usize,
}

impl IndexConfig {
    /// The configured roots, or else `context/`, whether or not it exists.
    pub fn tree_folders(&self) -> &[String] {
        if self.roots.is_empty() {
            std::slice::from_ref(&FORMAT.layout.tree)
        } else {
            &self.roots
        }
    }

    /// Whether `path` lies in one of the [`IndexConfig::tree_folders`].
    pub fn is_in_tree(&self, path: &str) -> bool {
        self.tree_folders()
            .iter()
            .any(|top| paths::is_within(path, top))
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Settings {
    table: Table,
    /// For each dotted key that the project sets, the file and line.
    origins: BTreeMap<String, (&'static str, usize)>,
}

impl Config {
    /// Reads the project's config files.
    pub fn load(root: &Root) -> Result<Self> {
        let mut settings = Settings {
            table: DEFAULTS.clone(),
            origins: BTreeMap::new(),
        };
        for file in FILES {
            if let Some(text) = root.read_optional(file)? {
                Overlay { file, text: &text }.apply(&mut settings)?;
            }
        }
        let mut config = Self {
            budget: settings.section("context.budget")?,
            index: settings.section("context.index")?,
            settings,
        };
        config.normalise(root)?;
        Ok(config)
    }

    /// The table at a dotted `key`, such as `context.budget`, as a feature's own type.
    pub(crate) fn section<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        self.settings.section(key)
    }

    /// The file and line where the project sets `key`; `None` for a default.
    pub(crate) fn origin(&self, key: &str) -> Option<(&'static str, usize)> {
        self.settings.origins.get(key).copied()
    }

    /// Where the project lists its always-load files. Only then is a missing one a mistake.
    pub(crate) fn always_load_origin(&self) -> Option<(&'static str, usize)> {
        self.origin("context.budget.always_load.files")
    }

    /// The folders that the project names for its index pages. It may name none.
    pub(crate) fn page_folders(&self) -> Option<&[String]> {
        self.origin(PAGES_KEY).map(|_| self.index.pages.as_slice())
    }

    /// An error about the value of `key`, naming the place where it is set.
    pub(crate) fn error(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        self.settings.error(key, cause)
    }

    fn normalise(&mut self, root: &Root) -> Result<()> {
        let Self {
            budget,
            index,
            settings,
        } = self;
        let lists = [
            (
                "context.budget.always_load.files",
                &mut budget.always_load[..],
            ),
            ("context.budget.on_demand.patterns", &mut budget.on_demand),
            ("context.index.roots", &mut index.roots),
            (PAGES_KEY, &mut index.pages),
            (MAP_KEY, std::slice::from_mut(&mut index.map)),
            (
                "context.index.archive",
                std::slice::from_mut(&mut index.archive),
            ),
        ];
        for (key, list) in lists
            .into_iter()
            .filter(|(key, _)| settings.origins.contains_key(*key))
        {
            for path in list.iter_mut() {
                *path = root
                    .relative(path)
                    .map_err(|cause| settings.error(key, cause))?
                    .into();
            }
            paths::globs(list).map_err(|cause| settings.error(key, cause))?;
        }
        if let Some(folder) = index
            .pages
            .iter()
            .find(|folder| !index.roots.is_empty() && !index.is_in_tree(folder))
        {
            return Err(settings.error(
                PAGES_KEY,
                format!("{folder} lies outside the roots, so nothing in it is indexed"),
            ));
        }
        if !index.map.is_empty()
            && (!paths::is_markdown(&index.map) || paths::stem(&index.map) == "INDEX")
        {
            return Err(settings.error(
                MAP_KEY,
                "name a Markdown file that is no index page, such as MAP.md",
            ));
        }
        if index.archive.is_empty() {
            return Err(settings.error("context.index.archive", "name a folder inside the project"));
        }
        // A project that sets only one of the two limits moves the other out of its way.
        if budget.target_tokens > budget.max_tokens {
            let is_set = |name| {
                settings
                    .origins
                    .contains_key(&format!("context.budget.{name}"))
            };
            match (is_set("target_tokens"), is_set("max_tokens")) {
                (true, true) => {
                    return Err(
                        settings.error("context.budget.target_tokens", "is above max_tokens")
                    );
                }
                (true, false) => budget.max_tokens = budget.target_tokens,
                (false, _) => budget.target_tokens = budget.max_tokens,
            }
        }
        Ok(())
    }
}

impl Settings {
    fn section<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        let table = key
            .split('.')
            .try_fold(&self.table, |table, name| table.get(name)?.as_table());
        Value::Table(table.cloned().unwrap_or_default())
            .try_into()
            .map_err(|cause: toml::de::Error| {
                // The deserialiser ends its message with the key at fault, as "in `a.b`".
                let shown = cause.to_string();
                let inner = shown
                    .trim()
                    .rsplit_once("\nin `")
                    .map(|(_, key)| key.trim_end_matches('`'));
                self.error(
                    &inner.map_or(key.into(), |inner| format!("{key}.{inner}")),
                    cause.message(),
                )
            })
    }

    fn error(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        Error::invalid(match self.origins.get(key) {
            Some((file, line)) => format!("{file}:{line}: {key}: {cause}"),
            None => format!("{key}: {cause}"),
        })
    }
}

/// processkit wraps each list in a table of one key.
fn inner_list<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    Ok(BTreeMap::<String, Vec<String>>::deserialize(input)?
        .into_values()
        .flatten()
        .collect())
}
