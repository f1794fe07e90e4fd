//! Agent hosts: what each one loads at session start, by its profile under `config/hosts/`.

pub mod call;
pub(crate) mod caps;
mod disk;
pub(crate) mod event;
pub(crate) mod file_tree;
mod follow;
pub(crate) mod governing;
pub(crate) mod hook;
pub(crate) mod imports;
mod listing;
mod loaded;
pub mod mcp;
pub(crate) mod profile;
pub(crate) mod settings;
pub(crate) mod setup;
mod shell;
mod sources;
pub(crate) mod survey;
pub(crate) mod wording;

use std::fmt;
use std::sync::OnceLock;

use serde::{Serialize, Serializer};

pub use self::caps::{Cut, Unit};
pub use self::imports::{Import, ImportSyntax, find_imports};
pub use self::loaded::Via;
use self::profile::Profile;
pub use self::profile::SourceKind;
pub use self::setup::EntryKind;
use crate::base::built_in;
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::text;
use crate::base::tokens::Tokenizer;

/// The instructions file that all hosts are meant to share.
pub(crate) const AGENTS_FILE: &str = "AGENTS.md";

/// The name and text of each file in `config/hosts/`, as `build.rs` found them.
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/hosts.rs"));

static PROFILES: [OnceLock<Profile>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];

/// A program that runs an agent, such as Claude Code or Codex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Host(usize);

impl Host {
    /// Every host, in the order of their names.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..FILES.len()).map(Self)
    }

    /// The hosts that have files of their own in the project.
    pub fn in_use(root: &Root) -> Vec<Self> {
        let is_there = |sign: &String| root.path().join(sign).symlink_metadata().is_ok();
        Self::all()
            .filter(|host| host.profile().signs.iter().any(is_there))
            .collect()
    }

    /// The host that a profile refers to by `name`.
    pub(crate) fn named(name: &str) -> Self {
        name.parse().expect("a profile names a host that has one")
    }

    /// The name used on the command line.
    pub fn name(self) -> &'static str {
        FILES[self.0].0
    }

    /// The name of the product.
    pub fn title(self) -> &'static str {
        &self.profile().title
    }

    /// How its models count, where ctxdex has that tokenizer or an estimator for it.
    pub fn tokenizer(self) -> Option<Tokenizer> {
        self.profile().tokenizer
    }

    pub(crate) fn profile(self) -> &'static Profile {
        let (name, json) = FILES[self.0];
        PROFILES[self.0].get_or_init(|| built_in::parse(name, json))
    }
}

impl std::str::FromStr for Host {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let typed = text::key(name);
        let known = Self::all().find(|host| host.name() == typed);
        known
            .or_else(|| Self::all().find(|host| text::key(host.title()) == typed))
            .ok_or_else(|| {
                let names = Self::all().map(Self::name).collect::<Vec<_>>().join(", ");
                Error::invalid(format!("unknown agent `{name}`; use one of {names}"))
            })
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Host {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_str(self.name())
    }
}
