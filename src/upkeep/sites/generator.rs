//! What is particular to each generator of documentation sites, from `config/sites/`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::built_in;

/// The name and JSON of each generator's file, as `build.rs` found them.
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/sites.rs"));

pub static GENERATORS: LazyLock<Vec<Generator>> = LazyLock::new(|| {
    let parse = |(name, text): &(&str, &str)| built_in::parse(name, text);
    FILES.iter().map(parse).collect()
});

/// Stands for the generator of a site that the project's own config names.
pub static UNNAMED: LazyLock<Generator> = LazyLock::new(|| Generator {
    content: vec![".".into()],
    assets: vec!["public".into(), "static".into()],
    routes: Routes::Paths,
    ..Generator::default()
});

/// Paths and globs are relative to the site's folder, which is the one that holds a marker.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Generator {
    /// Globs of the files or folders that mark a site.
    pub markers: Vec<String>,
    /// Globs of the files that hold the site's settings. With none, the marker does.
    pub config: Vec<String>,
    /// Where a marker has a common name, the settings must have one of these words.
    pub config_mentions: Vec<String>,
    /// The folders that hold the pages, unless the setting `content_key` names others.
    pub content: Vec<String>,
    pub content_key: Option<String>,
    /// Other folders whose files are served from the site's root.
    pub assets: Vec<String>,
    pub routes: Routes,
    /// With [`Routes::Names`], the first part of every page's route.
    pub route_prefix: String,
    /// A route with one of these parts leads to a page that has no file.
    pub generated_routes: Vec<String>,
    /// The setting whose values are routes that are redirected.
    pub redirect_key: Option<String>,
    /// With one of these words in its settings, the site has pages that its files do not show.
    pub partial_if: Vec<String>,
    /// Whether a relative link may also start at the top of the pages.
    pub resolves_from_top: bool,
    /// Whether a link may give just the end of a path, in any letter case.
    pub resolves_by_name: bool,
    /// Whether the pages are written for readers outside the project.
    pub is_published: bool,
    /// Globs of the files that list the pages. With none, every page is listed.
    pub navigation: Vec<String>,
    /// Every page is listed if those files have one of these words,
    pub lists_all_if: Vec<String>,
    /// or lack one of these.
    pub lists_all_unless: Vec<String>,
    /// Folders whose pages are always listed.
    pub listed_folders: Vec<String>,
}

/// How a link without a file's extension finds its page.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Routes {
    /// A route is the page's path.
    Paths,
    /// A route ends in the page's name, ID or slug.
    Names,
    /// By rules that ctxdex does not know.
    Unknown,
}

impl Default for Generator {
    fn default() -> Self {
        Self {
            markers: Vec::new(),
            config: Vec::new(),
            config_mentions: Vec::new(),
            content: Vec::new(),
            content_key: None,
            assets: Vec::new(),
            routes: Routes::Unknown,
            route_prefix: String::new(),
            generated_routes: Vec::new(),
            redirect_key: None,
            partial_if: Vec::new(),
            resolves_from_top: false,
            resolves_by_name: false,
            is_published: true,
            navigation: Vec::new(),
            lists_all_if: Vec::new(),
            lists_all_unless: Vec::new(),
            listed_folders: Vec::new(),
        }
    }
}

/// Every literal value of `key` in a site's settings. Those are often a program, which is never
/// run, so this reads `key: value` and `key = "value"` alike in JSON, YAML, TOML and JavaScript.
pub fn setting<'a>(config: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    config.match_indices(key).filter_map(move |(start, _)| {
        if config[..start].ends_with(|c: char| c.is_alphanumeric() || c == '_') {
            return None;
        }
        let after_key = config[start + key.len()..]
            .trim_start_matches(QUOTES)
            .trim_start_matches(' ');
        let value = after_key
            .strip_prefix([':', '='])?
            .trim_start_matches([' ', '[']);
        match value.strip_prefix(QUOTES) {
            Some(quoted) => quoted.split(QUOTES).next(),
            None => value.split(|c: char| c.is_whitespace() || c == ',').next(),
        }
        .filter(|value| !value.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_read_in_any_syntax() {
        let config = "path: '../docs', sidebarPath: 'no', \"path\": \"api\"\npath = \"book\"\npath: plain # note\nxpath: no";
        assert_eq!(
            setting(config, "path").collect::<Vec<_>>(),
            ["../docs", "api", "book", "plain"]
        );
    }
}
