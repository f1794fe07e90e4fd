//! Follows a link as the site that its page belongs to would, or else as a forge would.

use super::generator::Routes;
use super::navigation::page_names;
use super::{Site, Sites};
use crate::base::paths;

/// What a route may leave out.
const PAGE_EXTENSIONS: [&str; 7] = ["md", "mdx", "markdown", "rst", "adoc", "html", "ipynb"];
/// Where sites whose generator is not known keep the files that they serve from their root.
const ASSET_FOLDERS: [&str; 3] = ["", "public", "static"];
/// Folders of fragments, whose links start at whichever page includes them.
const FRAGMENT_FOLDERS: [&str; 6] = [
    "snippets",
    "partials",
    "_partials",
    "includes",
    "_includes",
    "parts",
];
/// A forge's own pages, which a link such as `../../issues` reaches from a file in the repository.
const FORGE_ROUTES: [&str; 14] = [
    "issues",
    "pulls",
    "pull",
    "wiki",
    "releases",
    "actions",
    "discussions",
    "blob",
    "tree",
    "commits",
    "compare",
    "labels",
    "graphs",
    "security",
];

/// Where a link leads.
#[derive(Debug, PartialEq, Eq)]
pub enum Resolution {
    Found,
    /// To something that the project's files cannot vouch for or rule out.
    Unknown,
    /// To none of these project paths, of which the first is the most natural reading.
    Missing(Vec<String>),
}

/// A link's destination, without its anchor or query.
#[derive(Clone, Copy)]
struct Destination<'a> {
    path: &'a str,
    is_absolute: bool,
    /// Whether it names a page by its address in the site, and not a file.
    is_route: bool,
}

impl Sites<'_> {
    /// Follows a link from the file `from` to `path`, which is decoded and has no anchor.
    pub fn resolve(&self, from: &str, path: &str) -> Resolution {
        let destination = Destination::new(path);
        let site = self.site_of(from);
        let bases = self.bases(from, site, destination);
        let prefix = site.map_or("", |(site, _)| &site.generator.route_prefix);
        let below_prefix = path
            .strip_prefix('/')
            .and_then(|route| paths::below(route, prefix));
        let path = below_prefix
            .filter(|_| destination.is_route)
            .unwrap_or(path);
        let targets: Vec<String> = bases
            .iter()
            .filter_map(|base| paths::follow(base, path))
            .collect();
        if targets.iter().any(|target| self.has_file_or_page(target)) {
            return Resolution::Found;
        }
        match site {
            _ if targets.is_empty() => Resolution::Unknown,
            Some((site, _)) => self.resolve_in_site(site, from, destination, targets),
            None => self.resolve_in_repository(destination, targets),
        }
    }

    /// The folder that an absolute link in `from` must start at to reach `target`.
    pub fn root_for(&self, from: &str, target: &str) -> Option<&str> {
        let Some((site, _)) = self.site_of(from) else {
            return Some("");
        };
        let roots = site.assets.iter().chain(&site.content).map(String::as_str);
        let is_served_by_path =
            site.generator.routes == Routes::Paths || !paths::is_markdown(target);
        roots
            .into_iter()
            .find(|root| is_served_by_path && paths::is_within(target, root))
    }

    /// The folders that the link may start at, the most natural first.
    fn bases(
        &self,
        from: &str,
        site: Option<(&Site, &str)>,
        destination: Destination,
    ) -> Vec<String> {
        let folder = paths::parent(from);
        let bases: Vec<&str> = match (site, destination.is_absolute) {
            (Some((site, content)), true) => {
                let others = site.content.iter().chain(&site.assets).map(String::as_str);
                [content].into_iter().chain(others).chain([""]).collect()
            }
            (Some((site, content)), false) => {
                // A page is served as a folder, so `../b/` in `a.md` is its sibling.
                let as_folder = paths::without_extension(from);
                let may_start_at_top =
                    site.generator.resolves_from_top && !destination.path.starts_with('.');
                [folder, as_folder]
                    .into_iter()
                    .chain(may_start_at_top.then_some(content))
                    .collect()
            }
            (None, true) => {
                let mut above: Vec<&str> = paths::ancestors(folder).collect();
                above.reverse();
                return above
                    .iter()
                    .flat_map(|top| ASSET_FOLDERS.map(|assets| paths::join(top, assets)))
                    .collect();
            }
            (None, false) => vec![folder],
        };
        bases.into_iter().map(String::from).collect()
    }

    fn has_file_or_page(&self, target: &str) -> bool {
        let route = target.strip_suffix(".html").unwrap_or(target);
        let is_index = paths::name(route) == "index" && self.files.is_folder(paths::parent(route));
        self.files.contains(route)
            || (is_index
                && self
                    .files
                    .contains(&paths::join(paths::parent(route), "README.md")))
            || PAGE_EXTENSIONS
                .iter()
                .any(|extension| self.files.contains(&format!("{route}.{extension}")))
    }

    fn resolve_in_site(
        &self,
        site: &Site,
        from: &str,
        destination: Destination,
        targets: Vec<String>,
    ) -> Resolution {
        if site.generator.resolves_by_name && self.has_name(site, destination.path) {
            return Resolution::Found;
        }
        let routes = targets
            .iter()
            .filter_map(|target| paths::below(target, &site.content[0]));
        if routes
            .chain([destination.path.trim_matches('/')])
            .any(|route| site.redirects(route))
        {
            return Resolution::Found;
        }
        let has_folder = |target: &String| self.files.is_folder(paths::parent(target));
        let is_certain = match site.generator.routes {
            _ if !destination.is_absolute && is_fragment(from) => false,
            _ if site.is_partial && !targets.iter().any(has_folder) => false,
            Routes::Unknown if destination.is_absolute => {
                !destination.is_route && targets.iter().any(has_folder)
            }
            _ if !destination.is_route => true,
            Routes::Paths => !self.has_route_template(&targets[0]),
            Routes::Names => !site.is_partial && self.names_no_page(site, destination),
            Routes::Unknown => false,
        };
        if is_certain {
            Resolution::Missing(targets)
        } else {
            Resolution::Unknown
        }
    }

    fn resolve_in_repository(&self, destination: Destination, targets: Vec<String>) -> Resolution {
        let mut parts = destination
            .path
            .split('/')
            .filter(|part| !matches!(*part, "" | "." | ".."));
        let first = parts.next().unwrap_or_default();
        let is_certain = if destination.is_absolute {
            // It may be a route of some site, a path on the writer's machine, or start above the project.
            let is_in_project = self.files.is_folder(first)
                || (parts.next().is_none() && paths::is_markdown(first));
            is_in_project && !destination.is_route && self.repository_prefix().is_empty()
        } else {
            let is_forge_page =
                destination.path.starts_with("../") && FORGE_ROUTES.contains(&first);
            !is_forge_page && !destination.path.ends_with(".html")
        };
        if is_certain {
            Resolution::Missing(targets)
        } else {
            Resolution::Unknown
        }
    }

    /// Whether some path in the site ends in `tail`, as a file or as a page.
    fn has_name(&self, site: &Site, tail: &str) -> bool {
        let Some(tail) = paths::follow("", tail) else {
            return false;
        };
        [format!("{tail}.md"), tail].iter().any(|tail| {
            self.files
                .ending_with(tail)
                .any(|path| paths::is_within(path, &site.folder))
        })
    }

    /// Whether a file such as `[name].md` may make the page at `target`.
    fn has_route_template(&self, target: &str) -> bool {
        let existing = paths::ancestors(target)
            .find(|folder| self.files.is_folder(folder))
            .unwrap_or_default();
        let first_template = self
            .files
            .files_starting_with(paths::join(existing, "["))
            .next();
        first_template.is_some()
    }

    /// Whether a route lies among the site's pages, and ends in the name of none of them.
    fn names_no_page(&self, site: &Site, destination: Destination) -> bool {
        let generator = site.generator;
        let parts: Vec<&str> = destination
            .path
            .trim_end_matches(".html")
            .split('/')
            .filter(|part| !part.is_empty())
            .collect();
        let Some(&last) = parts.last() else {
            return false;
        };
        let is_among_pages =
            !destination.is_absolute || (parts.len() > 1 && parts[0] == generator.route_prefix);
        let is_generated = parts
            .iter()
            .any(|part| generator.generated_routes.iter().any(|name| name == part));
        // An earlier version of the pages may be kept elsewhere.
        let has_version = parts
            .iter()
            .any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
        if !is_among_pages || is_generated || has_version || last == ".." {
            return false;
        }
        let names = site.page_names.get_or_init(|| {
            let pages = site
                .content
                .iter()
                .flat_map(|folder| self.files.files_below(folder));
            pages
                .filter(|path| paths::is_markdown(path))
                .flat_map(|path| page_names(self.root, path))
                .collect()
        });
        !names.contains(last)
    }
}

impl Site {
    fn redirects(&self, route: &str) -> bool {
        self.redirects
            .iter()
            .any(|source| match source.split_once([':', '*']) {
                Some((fixed, _)) => paths::is_within(route, fixed.trim_end_matches('/')),
                None => source == route,
            })
    }
}

impl<'a> Destination<'a> {
    fn new(path: &'a str) -> Self {
        let extension = paths::name(path)
            .rsplit_once('.')
            .map(|(_, extension)| extension);
        let names_a_file = extension.is_some_and(|extension| {
            extension != "html" && extension.starts_with(char::is_alphabetic)
        });
        Self {
            path,
            is_absolute: path.starts_with('/'),
            is_route: !names_a_file,
        }
    }
}

fn is_fragment(path: &str) -> bool {
    let is_partial_file = paths::name(path).starts_with('_') && paths::stem(path) != "_index";
    is_partial_file
        || paths::parent(path)
            .split('/')
            .any(|folder| FRAGMENT_FOLDERS.contains(&folder))
}
