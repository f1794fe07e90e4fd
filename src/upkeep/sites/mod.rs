//! The project's documentation sites: where their pages lie, how they resolve links, and which
//! pages their navigation lists.

mod generator;
mod navigation;
mod resolve;

use std::sync::OnceLock;

use foldhash::HashSet;

use self::generator::{GENERATORS, Generator, UNNAMED, setting};
use self::navigation::Navigation;
pub use self::resolve::Resolution;
use super::inventory::Inventory;
use crate::base::config::Config;
use crate::base::error::Result;
use crate::base::root::Root;
use crate::base::{git, paths};

const ROOTS_KEY: &str = "context.check.site_roots";

/// All of a project's sites, with the list of files in which they were found.
pub struct Sites<'a> {
    root: &'a Root,
    pub files: Inventory,
    sites: Vec<Site>,
    /// The project's path in its repository, where it is not at the top.
    repository_prefix: OnceLock<String>,
}

struct Site {
    generator: &'static Generator,
    /// The folder that holds its config.
    folder: String,
    /// The folders that hold its pages, the main one first.
    content: Vec<String>,
    /// Other folders that are served from its root.
    assets: Vec<String>,
    /// Routes that lead elsewhere, without slashes at their ends. Some end in a wildcard.
    redirects: Vec<String>,
    /// Whether it may have pages that its files do not show.
    is_partial: bool,
    navigation: OnceLock<Navigation>,
    /// The last parts of the routes of its pages.
    page_names: OnceLock<HashSet<String>>,
}

/// The folders that the project's config names as roots of sites.
pub fn configured_roots(root: &Root, config: &Config) -> Result<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct Settings {
        site_roots: Vec<String>,
    }
    let Settings { site_roots } = config.section("context.check")?;
    let existing = |typed: &String| {
        let folder = root
            .relative(typed)
            .map_err(|cause| config.error(ROOTS_KEY, cause))?;
        if root.path().join(&*folder).is_dir() {
            Ok(folder.into())
        } else {
            Err(config.error(ROOTS_KEY, format!("there is no folder {typed}")))
        }
    };
    site_roots.iter().map(existing).collect()
}

impl<'a> Sites<'a> {
    /// Finds the sites by their config files, and adds those whose roots are `configured`.
    pub fn find(root: &'a Root, configured: &[String]) -> Self {
        let files = Inventory::of(root);
        let markers: Vec<(&Generator, &String)> = GENERATORS
            .iter()
            .flat_map(|generator| {
                generator
                    .markers
                    .iter()
                    .map(move |marker| (generator, marker))
            })
            .collect();
        let globs = paths::globs(markers.iter().map(|(_, marker)| format!("**/{marker}")))
            .expect("markers are valid globs");
        let mut sites = Vec::new();
        for path in files.paths().filter(|path| globs.is_match(path)) {
            let (generator, marker) = markers[globs.matches(path)[0]];
            let folder = paths::ancestors(path)
                .nth(marker.split('/').count())
                .unwrap_or_default();
            let config = match generator.config.as_slice() {
                [] => read_all(root, [path]),
                patterns => read_all(root, matching(&files, folder, patterns)),
            };
            sites.extend(Site::new(generator, folder, Some(&config), &files));
        }
        // Of two sites with the same pages the later counts, and a known generator says more.
        sites.sort_by_key(|site| site.generator.routes != generator::Routes::Unknown);
        for folder in configured {
            if !sites.iter().any(|site| site.content[0] == *folder) {
                sites.extend(Site::new(&UNNAMED, folder, None, &files));
            }
        }
        Self {
            root,
            files,
            sites,
            repository_prefix: OnceLock::new(),
        }
    }

    /// Whether `path` is a page of a site for readers outside the project.
    pub fn is_published(&self, path: &str) -> bool {
        // A config at the project's top often publishes no more than the README.
        self.site_of(path)
            .is_some_and(|(site, content)| site.generator.is_published && !content.is_empty())
    }

    /// Whether a site's navigation leads to the page at `path`.
    pub fn is_in_navigation(&self, path: &str) -> bool {
        let Some((site, content)) = self.site_of(path) else {
            return false;
        };
        let navigation = site.navigation.get_or_init(|| Navigation::of(site, self));
        site.generator.is_published && navigation.lists(site, path, content, self.root)
    }

    /// The site that `path` is a page of, with the folder of pages that it lies in.
    fn site_of(&self, path: &str) -> Option<(&Site, &str)> {
        let folders = self.sites.iter().flat_map(|site| {
            site.content
                .iter()
                .map(move |folder| (site, folder.as_str()))
        });
        folders
            .filter(|(_, folder)| paths::is_within(path, folder))
            .max_by_key(|(_, folder)| folder.len())
    }

    fn repository_prefix(&self) -> &str {
        self.repository_prefix.get_or_init(|| {
            git::line(self.root, &["rev-parse", "--show-prefix"]).unwrap_or_default()
        })
    }
}

impl Site {
    /// `None` if the settings are another program's, or there is no folder of pages.
    fn new(
        generator: &'static Generator,
        folder: &str,
        config: Option<&str>,
        files: &Inventory,
    ) -> Option<Self> {
        let settings = config.unwrap_or_default();
        if !generator.config_mentions.is_empty()
            && !mentions_any(settings, &generator.config_mentions)
        {
            return None;
        }
        let values =
            |key: &'static Option<String>| key.iter().flat_map(|key| setting(settings, key));
        let existing = |base: &str, relative: &str| {
            paths::follow(base, relative).filter(|path| files.is_folder(path))
        };

        let named = values(&generator.content_key).filter(|value| !value.starts_with('/'));
        let usual = generator.content.iter().map(String::as_str);
        let content: Vec<String> = named
            .chain(usual)
            .filter_map(|relative| existing(folder, relative))
            .collect();
        let bases = [folder, content.first()?];
        let assets = bases.iter().flat_map(|base| {
            generator
                .assets
                .iter()
                .filter_map(|relative| existing(base, relative))
        });
        Some(Self {
            generator,
            folder: folder.into(),
            assets: assets.collect(),
            content,
            redirects: values(&generator.redirect_key)
                .map(|route| route.trim_matches('/').into())
                .collect(),
            is_partial: config.is_some_and(|text| text.trim().is_empty())
                || mentions_any(settings, &generator.partial_if),
            navigation: OnceLock::new(),
            page_names: OnceLock::new(),
        })
    }
}

fn mentions_any(text: &str, words: &[String]) -> bool {
    words.iter().any(|word| text.contains(word))
}

/// The files below `folder` that match one of `patterns`, which are relative to it.
fn matching<'f>(files: &'f Inventory, folder: &str, patterns: &[String]) -> Vec<&'f str> {
    let globs = paths::globs(patterns).expect("a generator's patterns are valid globs");
    let matches =
        |path: &&str| paths::below(path, folder).is_some_and(|relative| globs.is_match(relative));
    files.files_below(folder).filter(matches).collect()
}

/// The text of several files, one after the other.
fn read_all<'p>(root: &Root, paths: impl IntoIterator<Item = &'p str>) -> String {
    let read = |path| {
        root.read(path)
            .inspect_err(|cause| log::debug!("no settings of a site: {cause}"))
            .ok()
    };
    paths
        .into_iter()
        .filter_map(read)
        .collect::<Vec<_>>()
        .join("\n")
}
