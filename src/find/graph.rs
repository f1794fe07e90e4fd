//! Every link of the tree, resolved: who points to whom, and which links lead nowhere.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::paths;
use crate::document::{FileRole, Link, Relation};
use crate::index::store::keys;
use crate::index::{Entry, View};

/// The links among all documents: private and archived ones and index pages too.
pub(crate) struct Graph<'a> {
    names: Names<'a>,
    /// Many links have the same target, so each is resolved once.
    resolved: HashMap<Address<'a>, Vec<Entry<'a>>>,
}

/// A link, with the document in which it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge<'a> {
    pub from: Entry<'a>,
    pub link: Link<&'a str>,
}

/// All that decides where a link leads: a path, a wiki name or an ID.
type Address<'a> = (&'a str, Relation);

fn address(link: Link<&str>) -> Address<'_> {
    match link.relation {
        Relation::File | Relation::Wiki => (link.target, link.relation),
        _ => (link.target, Relation::Reference),
    }
}

/// Resolves every link, without reading a file.
pub(crate) fn graph(view: View<'_>) -> Graph<'_> {
    let mut entries: Vec<Entry> = view.unrestricted().entries().collect();
    entries.sort_by(|one, other| one.file_order(*other));
    let addresses: HashSet<Address> = entries
        .iter()
        .flat_map(|entry| entry.links())
        .map(address)
        .collect();
    let names = Names::new(entries);
    let resolved: Vec<_> = Vec::from_iter(addresses)
        .into_par_iter()
        .map(|address| (address, names.find(address)))
        .collect();
    Graph {
        resolved: resolved.into_iter().collect(),
        names,
    }
}

impl<'a> Graph<'a> {
    /// Every document, in file order.
    pub fn entries(&self) -> &[Entry<'a>] {
        &self.names.entries
    }

    /// Every link, in file order.
    pub fn edges(&self) -> impl Iterator<Item = Edge<'a>> {
        self.entries()
            .iter()
            .flat_map(|&from| from.links().map(move |link| Edge { from, link }))
    }

    /// The documents that one of the tree's links [leads to](Link::leads_to), in file order. An ID
    /// that some document has in full is not also taken for the short form of others.
    ///
    /// A link to an image, a source file or a folder leads to no document, yet is not broken.
    pub fn targets(&self, link: Link<&'a str>) -> &[Entry<'a>] {
        self.resolved.get(&address(link)).map_or(&[], Vec::as_slice)
    }

    /// Like [`Graph::targets`], for a link in any file, indexed or not.
    pub fn find(&self, link: &Link) -> Vec<Entry<'a>> {
        self.names.find((&link.target, link.relation))
    }

    /// Each document that an `admitted` link leads to, with the first such link.
    pub fn cited_by(&self, admitted: impl Fn(Edge<'a>) -> bool) -> HashMap<Entry<'a>, Edge<'a>> {
        let (mut cited, mut followed) = (HashMap::default(), HashSet::default());
        for edge in self.edges().filter(|edge| admitted(*edge)) {
            if followed.contains(&address(edge.link)) {
                continue;
            }
            let targets = self.targets(edge.link);
            for &target in targets.iter().filter(|target| **target != edge.from) {
                cited.entry(target).or_insert(edge);
            }
            // A document does not cite itself, so another link to it must still be followed.
            if !targets.contains(&edge.from) {
                followed.insert(address(edge.link));
            }
        }
        cited
    }
}

/// The documents by each sort of name. A table is built when a link first needs it.
struct Names<'a> {
    entries: Vec<Entry<'a>>,
    paths: OnceLock<Table>,
    wiki_names: OnceLock<Table>,
    ids: OnceLock<Table>,
    id_parts: OnceLock<Table>,
}

impl<'a> Names<'a> {
    fn new(entries: Vec<Entry<'a>>) -> Self {
        let [paths, wiki_names, ids, id_parts] = Default::default();
        Self {
            entries,
            paths,
            wiki_names,
            ids,
            id_parts,
        }
    }

    /// The tables only narrow the search: [`Link::leads_to`] has the last word.
    fn find(&self, (target, relation): Address) -> Vec<Entry<'a>> {
        let link = Link {
            target,
            line: 0,
            relation,
        };
        let confirmed = |numbers: &[u32]| -> Vec<Entry<'a>> {
            let candidates = numbers.iter().map(|&number| self.entries[number as usize]);
            candidates.filter(|entry| link.leads_to(*entry)).collect()
        };
        match relation {
            Relation::File => confirmed(self.table(&self.paths, path_names).get(target)),
            Relation::Wiki => confirmed(
                self.table(&self.wiki_names, wiki_names)
                    .get(paths::name(target)),
            ),
            _ => {
                let whole = confirmed(self.table(&self.ids, id_names).get(target));
                if !whole.is_empty() {
                    return whole;
                }
                // An ID has every part of its short form, so the rarest part finds it.
                let parts =
                    self.table(&self.id_parts, |entry| id_names(entry)[0].split(['-', ' ']));
                let rarest = target
                    .split('-')
                    .map(|part| parts.get(part))
                    .min_by_key(|numbers| numbers.len());
                confirmed(rarest.unwrap_or_default())
            }
        }
    }

    fn table<'t, N>(
        &self,
        table: &'t OnceLock<Table>,
        names_of: impl Fn(Entry<'a>) -> N,
    ) -> &'t Table
    where
        N: IntoIterator<Item = &'a str>,
    {
        table.get_or_init(|| {
            let mut table = Table::default();
            for (at, &entry) in (0..).zip(&self.entries) {
                names_of(entry)
                    .into_iter()
                    .for_each(|name| table.add(name, at));
            }
            table
        })
    }
}

fn path_names(entry: Entry<'_>) -> impl Iterator<Item = &str> {
    let folder = (entry.role() == FileRole::Skill).then(|| paths::parent(entry.path()));
    folder
        .into_iter()
        .chain([entry.path(), paths::without_extension(entry.path())])
}

fn wiki_names(entry: Entry<'_>) -> [&str; 5] {
    let [id, file_name] = id_names(entry);
    [
        id,
        file_name,
        entry.title(),
        entry.path(),
        paths::stem(entry.path()),
    ]
    .map(paths::name)
}

fn id_names(entry: Entry<'_>) -> [&str; 2] {
    let file_name = keys::file_name(entry.path(), entry.role());
    [entry.id().unwrap_or(file_name), file_name]
}

/// From a name, in any letter case and with any leading zeros, to the numbers of the documents that may have it.
#[derive(Default)]
struct Table(HashMap<u64, Vec<u32>>);

impl Table {
    fn add(&mut self, name: &str, number: u32) {
        let numbers = self.0.entry(Self::key(name)).or_default();
        if numbers.last() != Some(&number) {
            numbers.push(number);
        }
    }

    fn get(&self, name: &str) -> &[u32] {
        self.0.get(&Self::key(name)).map_or(&[], Vec::as_slice)
    }

    /// Leaving out every zero is quicker than finding the leading ones, and a clash does no harm.
    fn key(name: &str) -> u64 {
        let mut folded = name.to_lowercase().into_bytes();
        folded.retain(|byte| *byte != b'0');
        xxh3_64(&folded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::Project;

    #[test]
    fn finds_what_comparing_all_pairs_finds() {
        let folder = tempfile::tempdir().unwrap();
        let links = "[a](../tasks/one.md) [b](../skills/kiln) [[first/task]] [[tasks/one]] [[TWO]] [[one.md]]\n\
                     BACK-WarmOak, BACK-20260509_1318, BACK-7, BACK-8, DEC-WarmOak, [c](gone.md)";
        let files = [
            (
                "tasks/one.md",
                "---\nid: BACK-20260509_1318-WarmOak-glaze\ntitle: First/Task\n---\n",
            ),
            (
                "tasks/two.md",
                "---\nid: BACK-20260509_1318-ColdElm-fire\nparent: back-7\n---\n",
            ),
            ("tasks/back-7 - Stack.md", "# Stack\n"),
            ("skills/kiln/SKILL.md", "---\nname: kiln\n---\n"),
            ("notes/links.md", links),
        ];
        let project = Project::open(folder.path()).unwrap();
        for (path, text) in files {
            std::fs::create_dir_all(folder.path().join(paths::parent(path))).unwrap();
            std::fs::write(folder.path().join(path), text).unwrap();
        }
        let snapshot = project.snapshot().unwrap();
        let graph = graph(snapshot.view());
        for Edge { link, .. } in graph.edges() {
            let expected: Vec<_> = graph
                .entries()
                .iter()
                .copied()
                .filter(|entry| link.leads_to(*entry))
                .collect();
            assert_eq!(graph.targets(link), expected, "{link:?}");
        }
        let dangling = graph
            .edges()
            .filter(|edge| graph.targets(edge.link).is_empty());
        let dangling: Vec<_> = dangling.map(|edge| edge.link.target).collect();
        assert_eq!(dangling, ["BACK-8", "DEC-WarmOak", "notes/gone.md"]);
        assert_eq!(graph.cited_by(|_| true).len(), 4);
    }
}
