//! Links to files that are not there.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Detected;
use super::repair::Repair;
use super::rules::DATA;
use super::survey::Survey;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::paths;
use crate::base::text::{self, LineCounter, link_destination};
use crate::document::links::resolve::readings;
use crate::document::links::{self, Syntax, WrittenLink};
use crate::document::{Link, Relation};
use crate::edit::relink::relative_path;
use crate::upkeep::sites::Resolution;

pub fn broken_links(survey: &Survey) -> Vec<Detected> {
    let suspects = suspects(survey);
    // Found here, so that no parallel task waits for it.
    if !suspects.is_empty() {
        survey.sites();
    }
    suspects
        .into_par_iter()
        .flat_map_iter(|path| broken_links_in(survey, path))
        .collect()
}

/// The files that have to be read, since the index holds a link of theirs that leads to no file.
fn suspects<'s>(survey: &'s Survey) -> Vec<&'s str> {
    let mut exists: HashMap<&str, bool> = HashMap::default();
    let mut is_dangling = |link: Link<&'s str>| {
        link.relation == Relation::File
            && survey.graph.targets(link).is_empty()
            && !*exists
                .entry(link.target)
                .or_insert_with(|| survey.view.root().exists(link.target))
    };
    let indexed = survey
        .maintained()
        .filter(|entry| entry.links().any(&mut is_dangling));
    let unindexed = survey
        .unindexed
        .iter()
        .map(|document| document.path.as_str());
    indexed.map(|entry| entry.path()).chain(unindexed).collect()
}

fn broken_links_in(survey: &Survey, from: &str) -> Vec<Detected> {
    // The index reports a file that cannot be read.
    let Ok(text) = survey.view.root().read(from) else {
        return Vec::new();
    };
    let mut lines = LineCounter::new(&text);
    let mut found = Vec::new();
    for link in links::read(from, &text) {
        if !link.is_certain || link.syntax == Syntax::Wiki || link.path.is_empty() {
            continue;
        }
        let Some(missing) = missing_target(survey, from, &text, &link) else {
            continue;
        };
        let written = &text[link.path.clone()];
        let quote = if written == missing {
            String::new()
        } else {
            format!("`{written}` ")
        };
        let message = format!("{quote}links to {missing}, which does not exist");
        let mut detected = Detected::from(Diagnostic::new(
            from,
            lines.line_at(link.path.start),
            Rule::BrokenLink,
            message,
        ));
        if let Some(guess) = survey.guess(from, &missing) {
            let respelt = respell(survey, from, written, link.syntax, guess.path);
            if let Some(respelt) = respelt.as_ref().filter(|_| guess.is_certain) {
                detected.repairs.push(Repair::new(
                    &text,
                    detected.diagnostic.line,
                    link.path,
                    respelt,
                ));
            }
            detected.suggestion = Some(respelt.unwrap_or_else(|| guess.path.into()));
        }
        found.push(detected);
    }
    found
}

/// The project path that a link means, if it is certain that nothing is there.
fn missing_target(survey: &Survey, from: &str, text: &str, link: &WrittenLink) -> Option<String> {
    let path = link.decoded(text);
    if is_placeholder(&path) || is_served_by_code(survey, &path) {
        return None;
    }
    // reStructuredText and AsciiDoc have rules of their own, whatever the site.
    if link.syntax == Syntax::Literal
        && readings(from, &path, link.syntax)
            .iter()
            .any(|reading| survey.files().contains(&reading.target))
    {
        return None;
    }
    let targets = if link.syntax == Syntax::Cursor {
        vec![link.target(from, text)?]
    } else if let Resolution::Missing(targets) = survey.sites().resolve(from, &path) {
        targets
    } else {
        return None;
    };
    let may_exist =
        |target: &String| survey.may_exist(target) || survey.may_exist(&format!("{target}.md"));
    if targets.iter().any(may_exist) {
        None
    } else {
        targets.into_iter().next()
    }
}

/// Whether a web framework answers at the absolute `path`, from a folder such as `app/llms.txt/`.
fn is_served_by_code(survey: &Survey, path: &str) -> bool {
    const HANDLERS: [&str; 4] = ["route.", "page.", "+server.", "+page."];
    let has_handler = |folder: &str| {
        let files = |name| {
            survey
                .files()
                .files_starting_with(paths::join(folder, name))
        };
        HANDLERS.into_iter().flat_map(files).next().is_some()
    };
    path.starts_with('/')
        && survey
            .files()
            .ending_with(path.trim_matches('/'))
            .any(has_handler)
}

/// A link to `target` in the style of the `written` one. `None` if that style cannot reach it.
fn respell(
    survey: &Survey,
    from: &str,
    written: &str,
    syntax: Syntax,
    target: &str,
) -> Option<String> {
    let is_route = !paths::name(written).contains('.') && paths::is_markdown(target);
    let shown = if is_route {
        paths::without_extension(target)
    } else {
        target
    };
    let path = if syntax == Syntax::Cursor {
        shown.into()
    } else if written.starts_with('/') {
        format!(
            "/{}",
            paths::below(shown, survey.sites().root_for(from, target)?)?
        )
    } else {
        let relative = relative_path(paths::parent(from), shown);
        let dot = if written.starts_with("./") && !relative.starts_with("../") {
            "./"
        } else {
            ""
        };
        format!("{dot}{relative}")
    };
    Some(if syntax.is_url() {
        link_destination(&path)
    } else {
        path
    })
}

/// Whether it stands where a link's target would, in an example or a template.
fn is_placeholder(path: &str) -> bool {
    let is_variable =
        !path.contains(['.', '/']) && path.contains('_') && !path.contains(char::is_lowercase);
    path.contains(['{', '<', '$', '*', '[', '…'])
        || path.starts_with(['@', '~', '%'])
        || path.contains("path/to/")
        || is_variable
        || DATA.placeholders.contains(&text::key(paths::name(path)))
}
