//! Which file a path in a link means. Code hosts, agent hosts and docs sites each read it their own
//! way, and [`readings`] lists those that a move keeps true.

use super::Syntax;
use crate::base::paths;

/// One way to read a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// The file or folder that it then means. Unlike a project path it may start with `..`, as a
    /// link to `../../issues/7` on a code host does.
    pub target: String,
    /// Where the path starts.
    pub base: Base,
    /// How the path ends.
    pub ending: Ending,
}

/// The folder from which a path starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    /// That of the linking file.
    OwnFolder,
    /// The linking page itself, which a site serves as a folder: `../b/` in `a.md` is its sibling.
    OwnPage,
    /// The same for every file: the project's root, or a site's.
    Fixed(String),
}

/// A link that ends in `written` means a file that ends in `real`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    /// The end of the link.
    pub written: &'static str,
    /// The end of the file's name.
    pub real: &'static str,
}

/// The link spells out the whole name.
pub const LITERAL: Ending = Ending {
    written: "",
    real: "",
};
/// Site generators let a link leave out the extension, or give that of the built page.
const SITE_ENDINGS: [Ending; 6] = [
    LITERAL,
    Ending {
        written: "",
        real: ".md",
    },
    Ending {
        written: "",
        real: ".mdx",
    },
    Ending {
        written: "",
        real: ".rst",
    },
    Ending {
        written: "",
        real: ".adoc",
    },
    Ending {
        written: ".html",
        real: ".md",
    },
];

/// Where sites keep the files that they serve from their root.
const ASSET_FOLDERS: [&str; 2] = ["public", "static"];

/// The ways to read the decoded `path` of a link in the file `from`, likeliest first. The link
/// means the first target that exists, and if none does, the very first.
pub fn readings(from: &str, path: &str, syntax: Syntax) -> Vec<Reading> {
    let is_link = syntax.is_url() || syntax == Syntax::Literal;
    let endings = if is_link {
        &SITE_ENDINGS[..]
    } else {
        &[LITERAL]
    };
    let mut readings = Vec::new();
    for base in bases(from, path, syntax) {
        let joined = follow(base.folder(from), path);
        for &ending in endings {
            if let Some(stem) = joined.strip_suffix(ending.written) {
                readings.push(Reading {
                    target: [stem, ending.real].concat(),
                    base: base.clone(),
                    ending,
                });
            }
        }
    }
    readings
}

/// The files that a link to the project path `path` may mean, by its ending.
pub fn files_named_by(path: &str) -> impl Iterator<Item = String> {
    SITE_ENDINGS
        .iter()
        .filter_map(move |ending| Some([path.strip_suffix(ending.written)?, ending.real].concat()))
}

fn bases(from: &str, path: &str, syntax: Syntax) -> Vec<Base> {
    let root = Base::Fixed(String::new());
    let is_plainly_relative = path.starts_with("./") || path.starts_with("../");
    if syntax == Syntax::Cursor {
        return vec![root];
    }
    if path.starts_with('/') {
        // A site's root is some folder above its pages.
        let above = || paths::ancestors(paths::parent(from));
        let sites = above()
            .filter(|folder| !folder.is_empty())
            .map(String::from);
        let assets = above().flat_map(|folder| ASSET_FOLDERS.map(|name| paths::join(folder, name)));
        return [root]
            .into_iter()
            .chain(sites.chain(assets).map(Base::Fixed))
            .collect();
    }
    match syntax {
        Syntax::Markdown | Syntax::Html if path.starts_with("../") && !paths::is_document(path) => {
            vec![Base::OwnFolder, Base::OwnPage]
        }
        _ if is_plainly_relative => vec![Base::OwnFolder],
        Syntax::Literal => [Base::OwnFolder]
            .into_iter()
            .chain(antora_pages(from).map(Base::Fixed))
            .collect(),
        Syntax::Mention => vec![root, Base::OwnFolder],
        Syntax::Field if paths::parent(from).is_empty() => vec![root],
        Syntax::Field | Syntax::Import => vec![Base::OwnFolder, root],
        _ => vec![Base::OwnFolder],
    }
}

/// In an Antora module, a cross-reference starts from the module's `pages` folder.
fn antora_pages(from: &str) -> Option<String> {
    let module =
        paths::ancestors(from).find(|folder| paths::name(paths::parent(folder)) == "modules")?;
    Some(paths::join(module, "pages"))
}

impl Reading {
    /// The target, with the ending that the link gives it.
    pub fn as_written(&self) -> String {
        let stem = self
            .target
            .strip_suffix(self.ending.real)
            .unwrap_or(&self.target);
        [stem, self.ending.written].concat()
    }
}

impl Base {
    /// The folder, for a link in the file `from`.
    pub fn folder<'a>(&'a self, from: &'a str) -> &'a str {
        match self {
            Self::OwnFolder => paths::parent(from),
            Self::OwnPage => paths::without_extension(from),
            Self::Fixed(folder) => folder,
        }
    }
}

fn follow(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
