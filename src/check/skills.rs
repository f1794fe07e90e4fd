//! The limits of the Agent Skills specification.

use rayon::prelude::*;

use super::Scope;
use super::rules::DATA;
use crate::text::{one_line, thousands};
use crate::{Breach, Entry, Frontmatter, Node, Role, Snapshot, paths};

const RULE: &str = "skill-limits";

impl Snapshot {
    pub(super) fn skill_breaches(&self, scope: &Scope) -> Vec<Breach> {
        let is_wanted = |it: &Entry| {
            it.role() == Role::Skill && !it.is_private() && !it.is_archived() && scope.covers(it.path())
        };
        let indexed: Vec<Entry> = self.entries().filter(is_wanted).collect();
        let named = scope.0.iter().filter(|path| Role::of(path) == Role::Skill && self.entry(path).is_none());
        let skills = indexed
            .iter()
            .map(|entry| (entry.path(), Some(*entry)))
            .chain(named.map(|path| (path.as_str(), None)));
        let check = |(path, entry): (&str, Option<Entry>)| {
            // The index reports a file that cannot be read.
            let Ok(text) = self.root.read(path) else { return Vec::new() };
            let Frontmatter { fields, body_start, .. } = Frontmatter::of_markdown(&text);
            let (head, body) = text.split_at(body_start);
            let count = |text| self.tokenizer().count(text);
            let mut breaches = field_breaches(path, &fields);
            if entry
                .is_none_or(|it| it.tokens() > DATA.skills.body_tokens || it.lines() > DATA.skills.body_lines)
            {
                let tokens =
                    entry.map_or_else(|| count(body), |entry| entry.tokens().saturating_sub(count(head)));
                breaches.extend(self.size_breach(
                    path,
                    head.lines().count() + 1,
                    tokens,
                    body.lines().count(),
                ));
            }
            breaches
        };
        Vec::from_iter(skills).into_par_iter().flat_map_iter(check).collect()
    }

    fn size_breach(&self, path: &str, line: usize, tokens: usize, lines: usize) -> Option<Breach> {
        let (most_tokens, most_lines) = (DATA.skills.body_tokens, DATA.skills.body_lines);
        let message = format!(
            "the body has {} in {} lines; the advice is at most {} in {most_lines}",
            self.tokenizer().label(tokens),
            thousands(lines),
            thousands(most_tokens)
        );
        (tokens > most_tokens || lines > most_lines).then(|| Breach::new(path, line, "skill-size", message))
    }
}

fn field_breaches(path: &str, fields: &Node) -> Vec<Breach> {
    let limits = &DATA.skills;
    let field = |key| fields.get(key).and_then(|node| Some((node.line, node.text()?)));
    let mut breaches = Vec::new();
    for key in ["name", "description"].into_iter().filter(|key| field(key).is_none()) {
        breaches.push(Breach::new(path, 1, RULE, format!("the skill has no `{key}`")));
    }
    for (key, most) in
        [("name", limits.name), ("description", limits.description), ("compatibility", limits.compatibility)]
    {
        let Some((line, length)) = field(key).map(|(line, text)| (line, text.chars().count())) else {
            continue;
        };
        if length > most {
            let message =
                format!("`{key}` has {} characters; the limit is {}", thousands(length), thousands(most));
            breaches.push(Breach::new(path, line, RULE, message));
        }
    }
    if let Some((line, name)) = field("name") {
        let is_word =
            |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
        let (folder, shown) = (paths::name(paths::parent(path)), one_line(name, limits.name));
        if !name.split('-').all(is_word) {
            let message = format!(
                "the name `{shown}` must be lower-case letters and digits, with single hyphens between"
            );
            breaches.push(Breach::new(path, line, RULE, message));
        } else if !folder.is_empty() && one_line(folder, limits.name) != shown {
            breaches.push(Breach::new(
                path,
                line,
                RULE,
                format!("the name `{shown}` must equal its folder's, `{folder}`"),
            ));
        }
    }
    breaches
}
