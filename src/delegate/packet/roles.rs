//! What a role gets: the general defaults, then `config/roles.toml`, then the project's config.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use toml::Table;

use crate::base::built_in::built_in;
use crate::base::config::Config;
use crate::base::error::Result;
use crate::base::text;
use crate::delegate::format::PacketKind;

const SECTION: &str = "context.packet.roles";
const ANY_ROLE: &str = "*";

static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| built_in!("roles"));

#[derive(Deserialize)]
struct BuiltIn {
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
        let is_role = |name: &String| text::key(name) == text::key(role);
        let mut configured: BTreeMap<String, Table> = config.section(SECTION)?;
        let mut settings = configured.remove(ANY_ROLE).unwrap_or_default();
        let mut is_known = false;
        for group in BUILT_IN
            .roles
            .iter()
            .filter(|group| group.names.iter().any(is_role))
        {
            settings.extend(group.set.clone());
            is_known = true;
        }
        let mut key = format!("{SECTION}.{ANY_ROLE}");
        if let Some((name, own)) = configured.into_iter().find(|(name, _)| is_role(name)) {
            settings.extend(own);
            key = format!("{SECTION}.{name}");
            is_known = true;
        }
        let defaults: Self = settings
            .try_into()
            .map_err(|cause| config.error(&key, cause.message()))?;
        Ok(Self {
            is_known,
            ..defaults
        })
    }
}
