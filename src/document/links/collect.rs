//! Gathers what the index keeps of a document's links: each target once, with its first line.

use std::ops::Range;

use foldhash::HashSet;

use super::ids::ids;
use super::{Link, Relation, Syntax, WrittenLink, fields};
use crate::base::config::FORMAT;
use crate::base::paths;
use crate::document::value::{Node, same_key, unscoped};

/// Collects links in file order, each once.
pub struct Collector<'a> {
    path: &'a str,
    own_id: Option<&'a str>,
    seen: HashSet<(String, Relation)>,
    pub links: Vec<Link>,
}

impl<'a> Collector<'a> {
    pub fn new(path: &'a str, own_id: Option<&'a str>) -> Self {
        Self {
            path,
            own_id,
            seen: HashSet::default(),
            links: Vec::new(),
        }
    }

    pub fn add_fields(&mut self, fields: &Node) {
        fields.each_scalar(&mut |keys, value, line| {
            self.add_value(unscoped(keys), value.trim(), line)
        });
    }

    /// Adds the links and mentions of a body that starts on `line`, but for those in `skipped`.
    pub fn add_body(
        &mut self,
        body: &str,
        mut line: usize,
        links: &[WrittenLink],
        skipped: Range<usize>,
    ) {
        let links = links
            .iter()
            .filter_map(|link| Some((link.path.start, self.target_of(link, body)?)));
        let mentions = ids(body).map(|id| (id.start, (body[id].to_owned(), Relation::Mention)));
        let mut found: Vec<_> = links.chain(mentions).collect();
        found.sort_by_key(|(offset, _)| *offset);
        let mut counted = 0;
        for (offset, (target, relation)) in found {
            line += memchr::memchr_iter(b'\n', &body.as_bytes()[counted..offset]).count();
            counted = offset;
            if !skipped.contains(&offset) {
                self.add(&target, line, relation);
            }
        }
    }

    fn add_value(&mut self, keys: &[&str], value: &str, line: usize) {
        let declared = declared_relation(keys);
        let links = fields::links(value);
        let targets: Vec<_> = links
            .iter()
            .filter_map(|link| self.target_of(link, value))
            .collect();
        for (target, relation) in &targets {
            // To replace a document is not to need it, as a link to it would say.
            if declared != Some(Relation::Supersedes) {
                self.add(target, line, *relation);
            }
            if let Some(declared) = declared {
                let name = if *relation == Relation::File {
                    paths::stem(target)
                } else {
                    paths::name(target)
                };
                self.add(name, line, declared);
            }
        }
        match declared {
            Some(_) if !targets.is_empty() => {}
            Some(relation) if !value.contains(char::is_whitespace) => {
                self.add(value, line, relation)
            }
            _ => self.add_ids(keys, value, line, declared),
        }
    }

    fn add_ids(&mut self, keys: &[&str], value: &str, line: usize, declared: Option<Relation>) {
        let is_reference_field = || {
            keys.first()
                .is_some_and(|key| is_among(key, &FORMAT.fields.references))
        };
        for id in ids(value) {
            let is_reference = id.len() == value.len() && is_reference_field();
            let plain = if is_reference {
                Relation::Reference
            } else {
                Relation::Mention
            };
            self.add(&value[id], line, declared.unwrap_or(plain));
        }
    }

    fn target_of(&self, link: &WrittenLink, text: &str) -> Option<(String, Relation)> {
        match link.syntax {
            _ if !link.is_certain => None,
            Syntax::Wiki => Some((text[link.path.clone()].into(), Relation::Wiki)),
            _ => Some((link.target(self.path, text)?, Relation::File)),
        }
    }

    fn add(&mut self, target: &str, line: usize, relation: Relation) {
        if !target.is_empty()
            && Some(target) != self.own_id
            && self.seen.insert((target.into(), relation))
        {
            self.links.push(Link {
                target: target.into(),
                line,
                relation,
            });
        }
    }
}

/// What a field such as `parent` or `supersedes` says of the document that it names.
fn declared_relation(keys: &[&str]) -> Option<Relation> {
    let [key] = keys else { return None };
    let names = &FORMAT.fields;
    let relations = [
        (&names.supersedes, Relation::Supersedes),
        (&names.superseded_by, Relation::SupersededBy),
        (&names.depends_on, Relation::DependsOn),
    ];
    relations
        .into_iter()
        .find(|(names, _)| is_among(key, names))
        .map(|(_, relation)| relation)
}

fn is_among(key: &str, names: &[String]) -> bool {
    names.iter().any(|name| same_key(name, key))
}
