//! `check`: one gate for CI and pre-commit. Each file here finds the breaches of a few rules, and
//! `rules` says how grave they are.

mod files;
mod links;
mod loading;
mod rules;
mod skills;
mod tree;

use serde::Serialize;

use self::rules::Rules;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::document::handoff::Form;
use crate::find::graph;
use crate::index::View;

/// What to check.
#[derive(Clone, Debug, Default)]
pub struct CheckRequest {
    /// Only these files and folders. A file is checked even if it is not indexed.
    pub paths: Vec<String>,
    /// Hold the named files to this form, instead of going by their names and content.
    pub form: Option<Form>,
    /// The most findings of each rule that the text shows; 0 for all.
    pub limit: usize,
}

/// The answer to [`run`].
#[derive(Clone, Debug, Serialize)]
pub struct CheckReport {
    /// How many findings are errors.
    pub errors: usize,
    /// How many are warnings.
    pub warnings: usize,
    /// All of them: errors first, then by rule and place.
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub(crate) limit: usize,
}

/// Something to put right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The file.
    pub path: String,
    /// The line, counted from 1.
    pub line: usize,
    /// The rule's name, by which config can turn it down or off.
    pub rule: &'static str,
    /// Whether it fails the check.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: &'static str,
}

/// How grave a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It fails the check.
    Error,
    /// It is only reported.
    Warning,
}

/// The files and folders that findings are wanted for. Empty for the whole project.
struct Scope(Vec<String>);

impl Scope {
    fn covers(&self, path: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|place| paths::is_within(path, place))
    }

    /// Whether the user named this very file.
    fn names(&self, path: &str) -> bool {
        self.0.iter().any(|place| place == path)
    }
}

/// Checks the budget, the index pages, the documents and their links, the skills, and the files
/// that agents hand each other. Of the documents, it reads only the skills.
pub fn run(view: View, request: &CheckRequest) -> Result<CheckReport> {
    let view = view.with_private(false).with_archived(true);
    let rules = Rules::of(view.config())?;
    let scope = Scope(request.paths.iter().map(|typed| existing(view, typed)).collect::<Result<_>>()?);
    let ((files, mut breaches), (links, skills)) = rayon::join(
        || rayon::join(|| files::project_files(view, &scope), || tree::tree_breaches(view)),
        || rayon::join(|| graph::graph(view), || skills::skill_breaches(view, &scope)),
    );
    let loading = loading::loading_breaches(view, &scope, &files)?;
    breaches.extend(links::link_breaches(
        view,
        &links,
        &links::unindexed_documents(view, &scope, &loading.files),
    ));
    breaches.extend(files::file_breaches(view, &scope, &files, request.form));
    breaches.extend(skills.into_iter().chain(loading.breaches));

    let wanted = breaches.into_iter().filter(|breach| scope.covers(&breach.path)).chain(loading.totals);
    let mut findings: Vec<Finding> = wanted.filter_map(|breach| rules.finding(breach)).collect();
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    findings.dedup();
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    Ok(CheckReport { errors, warnings: findings.len() - errors, findings, limit: request.limit })
}

/// A path that is mistyped would pass every check.
fn existing(view: View, typed: &str) -> Result<String> {
    match view.root().resolve(typed)?.exists() {
        true => Ok(view.root().relative(typed)?.into()),
        false => Err(Error::invalid(format!("{typed}: no such file or folder in the project"))),
    }
}

impl Finding {
    fn order(&self) -> impl Ord {
        (self.severity, self.rule, &self.path, self.line, &self.message)
    }
}
