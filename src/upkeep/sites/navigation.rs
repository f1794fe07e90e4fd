//! The pages that a site's sidebars and menus list.

use foldhash::HashSet;

use super::{Site, Sites, matching, mentions_any, read_all};
use crate::base::paths;
use crate::base::root::Root;
use crate::document::Frontmatter;

pub enum Navigation {
    /// The site lists every page by itself.
    Everything,
    /// Whatever may be a route in the files that list the pages, without extensions.
    Routes(HashSet<String>),
}

impl Navigation {
    pub(super) fn of(site: &Site, sites: &Sites) -> Self {
        let generator = site.generator;
        let text = read_all(
            sites.root,
            matching(&sites.files, &site.folder, &generator.navigation),
        );
        if text.trim().is_empty()
            || mentions_any(&text, &generator.lists_all_if)
            || generator
                .lists_all_unless
                .iter()
                .any(|word| !text.contains(word))
        {
            return Self::Everything;
        }
        let ends_route = |c: char| c.is_whitespace() || "\"'`,:#[]{}()".contains(c);
        let route = |word: &str| {
            let route = word.trim_start_matches("./").trim_matches('/');
            paths::without_extension(route).to_owned()
        };
        Self::Routes(text.split(ends_route).map(route).collect())
    }

    /// Whether it lists the page at `path`, which lies in the folder of pages `content`.
    pub(super) fn lists(&self, site: &Site, path: &str, content: &str, root: &Root) -> bool {
        let Self::Routes(routes) = self else {
            return true;
        };
        let is_in = |folder: &String| paths::is_within(path, &paths::join(&site.folder, folder));
        if site.generator.listed_folders.iter().any(is_in) {
            return true;
        }
        let route = paths::without_extension(paths::below(path, content).unwrap_or(path));
        // A sidebar may give the start of its routes once, and a page's ID in place of its name.
        let is_listed = |route: &str| {
            let starts = route
                .match_indices('/')
                .map(|(slash, _)| slash + 1)
                .chain([0]);
            starts
                .into_iter()
                .any(|start| routes.contains(&route[start..]))
        };
        is_listed(route)
            || page_names(root, path)
                .iter()
                .any(|name| is_listed(&paths::join(paths::parent(route), name)))
    }
}

/// What the route of the page at `path` may end in: its name with or without an ordering number,
/// its ID, or its slug.
pub(super) fn page_names(root: &Root, path: &str) -> Vec<String> {
    let fields = Frontmatter::of_markdown(&read_all(root, [path])).fields;
    let stated = ["id", "slug"]
        .into_iter()
        .filter_map(|key| fields.get(key)?.text());
    let stem = paths::stem(path);
    let is_folders_page = ["index", "readme"].contains(&stem.to_lowercase().as_str());
    let name = if is_folders_page {
        paths::name(paths::parent(path))
    } else {
        stem
    };
    let unnumbered = name
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .trim_start_matches(['-', '_', '.', ' ']);
    let names = [name, unnumbered].into_iter().chain(stated);
    names
        .map(|name| paths::name(name.trim_end_matches('/')).to_owned())
        .collect()
}
