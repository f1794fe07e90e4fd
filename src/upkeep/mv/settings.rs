//! Mends the paths in the project's config, and finds the files of agent hosts that hold paths.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

use crate::base::config;
use crate::base::error::Result;
use crate::base::{paths, text};
use crate::edit::Plan;
use crate::edit::relink::Relinker;
use crate::hosts::{Host, survey};
use crate::index::View;
use crate::upkeep::slim;

/// The tables that are ctxdex's, in a file that it may share with another tool.
const CONFIG_TABLES: &[&str] = &["context", "context-budget"];
/// The keys whose values are paths or patterns.
const CONFIG_KEYS: &[&str] = &[
    "files",
    "patterns",
    "roots",
    "pages",
    "exclude",
    "archive",
    "pinned",
    "model",
    "allowed-paths",
    "forbidden-paths",
];

/// The same for the record from which `slim` is taken back.
const RECORD_TABLES: &[&str] = &["run"];
const RECORD_KEYS: &[&str] = &["path", "part", "folders"];

/// Adds the mended files to `plan`, and returns their paths.
pub fn mend(relinker: &Relinker, plan: &mut Plan) -> Result<Vec<String>> {
    let mut mended = Vec::new();
    let configs = config::FILES
        .into_iter()
        .map(|file| (file, CONFIG_TABLES, CONFIG_KEYS));
    for (file, tables, keys) in configs.chain([(slim::RECORD_FILE, RECORD_TABLES, RECORD_KEYS)]) {
        let Some(before) = plan.read(file)? else {
            continue;
        };
        let after = with_moved_paths(relinker, &before, tables, keys);
        if after != before {
            plan.write(file, &after)?;
            mended.push(file.into());
        }
    }
    Ok(mended)
}

fn with_moved_paths(relinker: &Relinker, config: &str, tables: &[&str], keys: &[&str]) -> String {
    // Whatever reads a damaged file reports it.
    let Ok(document) = DeTable::parse(config) else {
        return config.into();
    };
    let mut values = Vec::new();
    for (name, table) in document.get_ref() {
        if tables.contains(&text::key(name.get_ref()).as_str()) {
            collect_paths(table, keys, false, &mut values);
        }
    }
    values.sort_by_key(|(span, _)| span.start);
    let mut mended = config.to_owned();
    for (span, pattern) in values.into_iter().rev() {
        let path = pattern
            .trim_start_matches('!')
            .trim_start_matches("./")
            .trim_start_matches('/');
        if let Some(moved) = relinker.destination(path) {
            let lead = &pattern[..pattern.len() - path.len()];
            mended.replace_range(
                span,
                &toml::Value::from([lead, &moved].concat()).to_string(),
            );
        }
    }
    mended
}

fn collect_paths<'t>(
    value: &'t toml::Spanned<DeValue>,
    keys: &[&str],
    is_path: bool,
    found: &mut Vec<(Range<usize>, &'t str)>,
) {
    match value.get_ref() {
        DeValue::String(pattern) if is_path => found.push((value.span(), pattern)),
        DeValue::Array(items) => items
            .iter()
            .for_each(|item| collect_paths(item, keys, is_path, found)),
        DeValue::Table(table) => {
            for (key, inner) in table {
                collect_paths(
                    inner,
                    keys,
                    keys.contains(&text::key(key.get_ref()).as_str()),
                    found,
                );
            }
        }
        _ => {}
    }
}

/// The hosts' JSON settings, and the instructions that they load, which git may ignore.
pub fn files_of_hosts(view: View) -> Vec<String> {
    let mut files = Vec::new();
    for host in Host::in_use(view.root()) {
        let settings = host.profile().settings.iter();
        files.extend(
            settings
                .filter(|path| paths::has_extension(path, &["json", "jsonc"]))
                .cloned(),
        );
        match survey::survey(view, host, "", false) {
            Ok(loaded) => files.extend(
                loaded
                    .files
                    .into_iter()
                    .map(|file| file.path)
                    .filter(|path| paths::is_markdown(path)),
            ),
            Err(error) => log::warn!("cannot tell what {} loads: {error}", host.title()),
        }
    }
    files.retain(|path| view.root().exists(path));
    files
}
