//! What a role gets: the general defaults, then `config/roles.toml`, then the project's config.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use toml::Table;

use super::formats::PacketKind;
use crate::base::config::Config;
use crate::base::error::Result;
use crate::base::text;

const SECTION: &str = "context.packet.roles";
const ANY_ROLE: &str = "*";

static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../config/roles.toml")).expect("roles.toml is valid")
});

#[derive(Deserialize)]
struct BuiltIn {
    read_only: Vec<String>,
    roles: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    names: Vec<String>,
    set: Table,
}

#[derive(Deserialize)]
pub struct RoleDefaults {
    pub tokens: usize,
    pub packet_kind: PacketKind,
    pub kinds: Vec<String>,
    pub hidden_kinds: Vec<String>,
    pub allowed_paths: Vec<String>,
    pub forbidden_paths: Vec<String>,
    pub produces: String,
    /// Whether any table is about this role.
    #[serde(skip)]
    pub is_known: bool,
}

impl RoleDefaults {
    pub fn of(role: &str, config: &Config) -> Result<Self> {
        let mut configured: BTreeMap<String, Table> = config.section(SECTION)?;
        let mut table = configured.remove(ANY_ROLE).unwrap_or_default();
        let is_role = |name: &String| text::key(name) == text::key(role);
        let built_in = BUILT_IN.roles.iter().filter(|group| group.names.iter().any(is_role));
        let own = configured.iter().find(|(name, _)| is_role(name));
        let layers: Vec<&Table> = built_in.map(|group| &group.set).chain(own.map(|(_, set)| set)).collect();
        layers.iter().for_each(|layer| table.extend(Table::clone(layer)));
        let key = format!("{SECTION}.{}", own.map_or(ANY_ROLE, |(name, _)| name));
        let defaults: Self = table.try_into().map_err(|cause| config.error(&key, cause.message()))?;
        Ok(Self { is_known: !layers.is_empty(), ..defaults })
    }
}

/// Whether the format lets `role` work in a read-only workspace alone.
pub fn is_read_only(role: &str) -> bool {
    BUILT_IN.read_only.iter().any(|name| text::key(name) == text::key(role))
}
