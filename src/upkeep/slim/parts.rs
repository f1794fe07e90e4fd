//! Gathers the units that leave into parts, and gives each a name, a scope and a home.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::naming;
use super::scope::Mentions;
use super::settings::{RuleForm, SETTINGS};
use super::signals::Matter;
use super::sources::{Source, Whole};
use super::units::Unit;
use super::wishes::Wish;
use crate::base::paths;

/// A unit this small joins its neighbour whatever that one's size.
const SCRAP_TOKENS: usize = 120;

/// Neighbouring units that go into one file.
pub struct Part {
    pub source: usize,
    pub units: Range<usize>,
    pub lines: Range<usize>,
    pub name: String,
    /// What else it holds, which its name does not say.
    pub topics: Vec<String>,
    /// The headings above its first text, then its topic if it is a later stretch of a section.
    pub trail: Vec<String>,
    /// That of its largest unit.
    pub matter: Matter,
    pub mentions: Mentions,
    pub scope: Vec<String>,
    pub path: String,
    /// Set if a host loads it by itself, for the paths of its scope.
    pub form: Option<&'static RuleForm>,
}

/// Where the parts of the sources may go.
pub struct Homes {
    pub folder: String,
    /// For each source, the rules of a host that loads it.
    pub forms: Vec<Option<&'static RuleForm>>,
    /// The paths that are taken in those folders, in lower case.
    pub taken: HashSet<String>,
}

/// The parts of all sources, in order. `leaves` has a flag for each unit of each.
pub fn gather(
    sources: &[Source],
    leaves: &[Vec<bool>],
    homes: &Homes,
    part_tokens: usize,
) -> Vec<Part> {
    let mut parts = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let runs = runs(&source.units, &leaves[index], part_tokens);
        parts.extend(runs.into_iter().map(|units| Part::of(index, source, units)));
    }
    let mut given: HashMap<String, usize> = HashMap::default();
    for index in 0..parts.len() {
        let source = &sources[parts[index].source];
        if source.whole.is_some() {
            continue;
        }
        let form = homes.forms[parts[index].source].filter(|_| !parts[index].scope.is_empty());
        let is_free = |path: &String| {
            !homes.taken.contains(&path.to_lowercase())
                && given
                    .get(path)
                    .is_none_or(|other| is_copy(sources, &parts[*other], &parts[index]))
        };
        let path = parts[index]
            .paths_to_try(source, form, &homes.folder)
            .find(is_free)
            .expect("numbers do not run out");
        given.insert(path.clone(), index);
        (parts[index].path, parts[index].form) = (path, form);
    }
    parts
}

/// Two hosts' files often say the same, and can then share a part. Links could differ in meaning.
fn is_copy(sources: &[Source], one: &Part, other: &Part) -> bool {
    let [first, second] =
        [one, other].map(|part| sources[part.source].file.exact(part.lines.clone()));
    let has_links = ["](", "][", "]:", "[[", "[^", "href=", "src="]
        .iter()
        .any(|mark| first.contains(mark));
    one.source != other.source
        && first == second
        && !has_links
        && (&one.trail, &one.name, &one.topics) == (&other.trail, &other.name, &other.topics)
}

/// The ranges of units that become parts. Small neighbours under one heading share a file.
fn runs(units: &[Unit], leaves: &[bool], part_tokens: usize) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    let mut tokens = 0;
    for (index, unit) in units.iter().enumerate() {
        if !leaves[index] || matches!(unit.wish, Some(Wish::Repeat(_))) {
            continue;
        }
        let joins = |run: &&mut Range<usize>| {
            let previous = &units[run.end - 1];
            // Sections at the top have less in common than those under one heading.
            let small = if unit.parent.is_some() {
                part_tokens * 2 / 5
            } else {
                part_tokens / 6
            };
            let are_small =
                unit.tokens.max(previous.tokens) <= small && tokens + unit.tokens <= part_tokens;
            let is_scrap =
                tokens.min(unit.tokens) <= SCRAP_TOKENS && tokens + unit.tokens <= 2 * part_tokens;
            // What every task needs must not take on the paths of a section beside it.
            let is_akin = unit.parent.is_some() || is_general(unit) == is_general(previous);
            let is_sibling = !unit.is_heading && unit.parent == previous.parent;
            let is_rest = unit.follows == Some(run.end - 1)
                && tokens + unit.tokens <= part_tokens + part_tokens / 4;
            run.end == index
                && (previous.is_heading
                    || (is_sibling && (is_rest || (is_akin && (are_small || is_scrap)))))
        };
        if let Some(run) = runs.last_mut().filter(joins) {
            run.end += 1;
            tokens += unit.tokens;
        } else {
            runs.push(index..index + 1);
            tokens = unit.tokens;
        }
    }
    runs
}

fn is_general(unit: &Unit) -> bool {
    !matches!(unit.matter, Matter::Area | Matter::Reference)
}

impl Part {
    fn of(index: usize, source: &Source, range: Range<usize>) -> Self {
        let units = &source.units[range.clone()];
        let texts: Vec<&Unit> = units.iter().filter(|unit| !unit.is_heading).collect();
        let first = texts.first().copied().unwrap_or(&units[0]);
        let mut mentions = Mentions::default();
        units
            .iter()
            .for_each(|unit| mentions.extend(&unit.mentions));

        let is_rest = |unit: &Unit| unit.follows.is_some_and(|before| range.contains(&before));
        let mut names: Vec<String> = texts
            .iter()
            .filter(|unit| !is_rest(unit))
            .map(|unit| name_of(unit))
            .collect();
        names.dedup();
        let is_under_one_heading = units[0].is_heading && names.len() > 1;
        let heading = first
            .parent
            .map(|parent| &source.units[parent])
            .filter(|_| is_under_one_heading);
        let largest = texts
            .iter()
            .copied()
            .rev()
            .filter(|unit| !is_rest(unit))
            .max_by_key(|unit| unit.tokens)
            .unwrap_or(first);
        let lead = heading.unwrap_or(if first.tokens <= SCRAP_TOKENS {
            largest
        } else {
            first
        });
        let name = name_of(lead);
        names.retain(|other| *other != name);

        let (has_scope, form) = match source.whole {
            Some(Whole::Linked { takes_scope }) => (takes_scope, None),
            Some(Whole::Scoped(form)) => (true, Some(form)),
            None => (true, None),
        };
        Self {
            source: index,
            lines: units[0].lines.start..units[units.len() - 1].lines.end,
            units: range,
            name,
            topics: names,
            trail: lead.trail.iter().chain(&lead.topic).cloned().collect(),
            matter: largest.matter,
            scope: if has_scope {
                mentions.scope()
            } else {
                Vec::new()
            },
            mentions,
            path: source.path.clone(),
            form,
        }
    }

    /// Its name, then that with the section above it or its file, then with a number.
    fn paths_to_try<'a>(
        &self,
        source: &Source,
        form: Option<&'a RuleForm>,
        folder: &'a str,
    ) -> impl Iterator<Item = String> + use<'a> {
        let (folder, ending) = form.map_or((folder, ".md"), |form| (&form.folder, &form.ending));
        let stem = self
            .name
            .split(": ")
            .take(2)
            .map(naming::file_stem)
            .collect::<Vec<_>>()
            .join("-");
        let of_file = format!(
            "{stem}-{}",
            naming::words_of(paths::stem(&source.path)).join("-")
        );
        let is_continued = source.units[self.units.start].follows.is_some();
        let plain = [Some(stem.clone()), (!is_continued).then_some(of_file)]
            .into_iter()
            .flatten();
        let stems = plain.chain((2..).map(move |number| format!("{stem}-{number}")));
        stems.map(move |stem| paths::join(folder, &(stem + ending)))
    }

    /// Where it came from and what it holds, for search and for the hosts that list their rules.
    pub fn description(&self) -> String {
        let mut trail = self.trail.clone();
        trail.extend(trail.is_empty().then(|| self.name.clone()));
        let trail = trail.join(" > ");
        if self.topics.is_empty() {
            trail
        } else {
            format!("{trail}; {}", self.topics.join(", "))
        }
    }

    /// Its frontmatter, with `\n` line ends. A file that stays in place needs only its scope.
    pub fn frontmatter(&self, has_description: bool) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let mut lines = vec!["---".to_owned()];
        lines.extend(
            has_description.then(|| format!("description: {}", quoted(&self.description()))),
        );
        let form = self.form.unwrap_or(&SETTINGS.rule_forms[0]);
        if form.is_list && !self.scope.is_empty() {
            lines.push(format!("{}:", form.field));
            lines.extend(
                self.scope
                    .iter()
                    .map(|glob| format!("  - {}", quoted(glob))),
            );
        } else if !self.scope.is_empty() {
            let globs = self.scope.join(",");
            lines.push(format!(
                "{}: {}",
                form.field,
                if form.is_bare { globs } else { quoted(&globs) }
            ));
        }
        lines.join("\n") + "\n---\n"
    }
}

fn name_of(unit: &Unit) -> String {
    let mut headings = unit
        .trail
        .iter()
        .rev()
        .map(|heading| naming::short(heading))
        .filter(|name| !name.is_empty());
    match (headings.next(), &unit.topic) {
        (Some(heading), Some(topic)) => format!("{heading}: {topic}"),
        (Some(heading), None) => heading,
        (None, topic) => format!(
            "More instructions: {}",
            topic.as_deref().unwrap_or("opening")
        ),
    }
}
