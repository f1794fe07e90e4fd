//! The limits of the Agent Skills specification.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Scope;
use super::rules::DATA;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::paths;
use crate::base::text::{one_line, thousands};
use crate::document::{FileRole, Frontmatter, Node};
use crate::hosts::Host;
use crate::index::{Entry, View};

const RULE: Rule = Rule::SkillLimits;

pub(super) fn skill_breaches(view: View, scope: &Scope) -> Vec<Diagnostic> {
    let is_wanted = |it: &Entry| it.role() == FileRole::Skill && !it.is_archived() && scope.covers(it.path());
    let indexed: Vec<Entry> = view.entries().filter(is_wanted).collect();
    let named = scope.0.iter().filter(|path| FileRole::of(path) == FileRole::Skill && !view.is_indexed(path));
    let listed = listed_skills(view, scope, &indexed);
    let skills = indexed
        .iter()
        .map(|entry| (entry.path(), Some(*entry)))
        .chain(named.chain(&listed).map(|path| (path.as_str(), None)));
    let check = |(path, entry): (&str, Option<Entry>)| {
        // The index reports a file that cannot be read.
        let Ok(text) = view.root().read(path) else { return Vec::new() };
        let Frontmatter { fields, body_start, .. } = Frontmatter::of_markdown(&text);
        let (head, body) = text.split_at(body_start);
        let count = |text| view.tokenizer().count(text);
        let mut breaches = field_breaches(path, &fields);
        if entry.is_none_or(|it| it.tokens() > DATA.skills.body_tokens || it.lines() > DATA.skills.body_lines)
        {
            let tokens =
                entry.map_or_else(|| count(body), |entry| entry.tokens().saturating_sub(count(head)));
            breaches.extend(size_breach(view, path, head.lines().count() + 1, tokens, body.lines().count()));
        }
        breaches
    };
    Vec::from_iter(skills).into_par_iter().flat_map_iter(check).collect()
}

/// The skills in the folders that hosts list, besides those `indexed`. Each real file counts once.
fn listed_skills(view: View, scope: &Scope, indexed: &[Entry]) -> Vec<String> {
    let sources = Host::all().flat_map(|host| &host.profile().sources);
    let patterns: BTreeSet<&String> = sources
        .flat_map(|source| &source.files)
        .filter(|pattern| !pattern.starts_with(['~', '/']) && FileRole::of(pattern) == FileRole::Skill)
        .collect();
    let is_public = |path: &str| view.root().read(path).is_ok_and(|it| view.hides_file(path, &it).is_none());
    let mut seen: BTreeSet<String> = indexed.iter().map(|entry| entry.path().into()).collect();
    patterns
        .into_iter()
        .flat_map(|pattern| view.root().glob(pattern).unwrap_or_default())
        .filter(|path| scope.covers(path) && !view.is_indexed(path))
        .filter(|path| view.root().real(path).is_ok_and(|real| seen.insert(real.into())) && is_public(path))
        .collect()
}

fn size_breach(view: View, path: &str, line: usize, tokens: usize, lines: usize) -> Option<Diagnostic> {
    let (most_tokens, most_lines) = (DATA.skills.body_tokens, DATA.skills.body_lines);
    let message = format!(
        "the body has {} in {} lines; the advice is at most {} in {most_lines}",
        view.tokenizer().label(tokens),
        thousands(lines),
        thousands(most_tokens)
    );
    (tokens > most_tokens || lines > most_lines)
        .then(|| Diagnostic::new(path, line, Rule::SkillSize, message))
}

fn field_breaches(path: &str, fields: &Node) -> Vec<Diagnostic> {
    let limits = &DATA.skills;
    let field = |key| fields.get(key).and_then(|node| Some((node.line, node.text()?)));
    let mut breaches = Vec::new();
    for key in ["name", "description"].into_iter().filter(|key| field(key).is_none()) {
        breaches.push(Diagnostic::new(path, 1, RULE, format!("the skill has no `{key}`")));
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
            breaches.push(Diagnostic::new(path, line, RULE, message));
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
            breaches.push(Diagnostic::new(path, line, RULE, message));
        } else if !folder.is_empty() && one_line(folder, limits.name) != shown {
            breaches.push(Diagnostic::new(
                path,
                line,
                RULE,
                format!("the name `{shown}` must equal its folder's, `{folder}`"),
            ));
        }
    }
    breaches
}
