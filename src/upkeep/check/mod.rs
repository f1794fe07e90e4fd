//! `check`: one gate for CI and pre-commit. Each file here finds what breaks a few rules, and
//! `rules` says how grave that is.

mod baseline;
mod fields;
mod files;
pub mod fix;
mod links;
mod loading;
mod named_paths;
mod path_rules;
mod references;
mod repair;
mod rules;
mod skills;
mod survey;
mod tree;

use serde::{Deserialize, Serialize};

pub use self::baseline::BASELINE_FILE;
use self::baseline::Baseline;
use self::repair::Repair;
use self::rules::Rules;
use self::survey::Survey;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::document::handoff::Form;
use crate::edit::Preview;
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
    /// Also report the findings that the project's baseline accepts.
    pub ignores_baseline: bool,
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
    /// What the project's baseline did, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineUse>,
    /// What [`fix::run`] changed, or would change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixes: Option<Fixes>,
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
    /// The rule that is broken. Config can turn it down or off by its name.
    #[serde(serialize_with = "rule_name")]
    pub rule: Rule,
    /// Whether it fails the check.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What was probably meant, as it would be written there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    /// What to do about it.
    pub fix: &'static str,
    /// Whether it has one clear answer, which [`fix::run`] applies.
    pub fixable: bool,
    #[serde(skip)]
    repairs: Vec<Repair>,
}

/// How grave a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It fails the check.
    Error,
    /// It is only reported.
    Warning,
}

/// How a baseline bore on a report.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct BaselineUse {
    /// How many findings it accepts, which the report leaves out.
    pub accepted: usize,
    /// How many of its lines no longer match a finding.
    pub unused: usize,
}

/// The changes that put findings right.
#[derive(Clone, Debug, Serialize)]
pub struct Fixes {
    /// How many findings they put right.
    pub findings: usize,
    /// Whether they were only worked out, and not made.
    pub dry_run: bool,
    /// The change to each file.
    pub files: Vec<Preview>,
    /// The files that could not be changed, each as a message with the cause.
    pub failures: Vec<String>,
}

/// A broken rule, with what its finder knows about putting it right.
struct Detected {
    diagnostic: Diagnostic,
    suggestion: Option<String>,
    repairs: Vec<Repair>,
}

/// The files and folders that findings are wanted for. Empty for the whole project.
struct Scope(Vec<String>);

/// Checks the budget, the index pages, the documents and their links, what agents are told, and the
/// files that they hand each other.
pub fn run(view: View, request: &CheckRequest) -> Result<CheckReport> {
    let scope = Scope::of(view, &request.paths)?;
    let baseline = if request.ignores_baseline {
        None
    } else {
        Baseline::read(view.root())?
    };
    let mut findings = findings(view, &scope, request.form)?;
    let baseline = baseline.map(|mut baseline| {
        let found = findings.len();
        findings.retain(|finding| !baseline.excuses(finding));
        let unused = baseline
            .unused()
            .filter(|accepted| scope.covers(&accepted.path))
            .count();
        BaselineUse {
            accepted: found - findings.len(),
            unused,
        }
    });
    let errors = findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .count();
    Ok(CheckReport {
        errors,
        warnings: findings.len() - errors,
        findings,
        baseline,
        fixes: None,
        limit: request.limit,
    })
}

/// Makes the project's present findings its baseline, and reports on the check that then passes.
pub fn write_baseline(view: View) -> Result<CheckReport> {
    let findings = findings(view, &Scope(Vec::new()), None)?;
    Baseline::write(view.root(), &findings)?;
    let baseline = (!findings.is_empty()).then_some(BaselineUse {
        accepted: findings.len(),
        unused: 0,
    });
    Ok(CheckReport {
        errors: 0,
        warnings: 0,
        findings: Vec::new(),
        baseline,
        fixes: None,
        limit: 0,
    })
}

/// Every finding in `scope` that the project's config asks for, in the report's order.
fn findings(view: View, scope: &Scope, form: Option<Form>) -> Result<Vec<Finding>> {
    let view = view.with_private(false).with_archived(true);
    let rules = Rules::of(view.config())?;
    let ((files, mut detected), (survey, of_skills)) = rayon::join(
        || {
            rayon::join(
                || files::project_files(view, scope),
                || tree::problems_and_pages(view),
            )
        },
        || {
            rayon::join(
                || Survey::new(view, scope),
                || skills::broken_skills(view, scope),
            )
        },
    );
    let loading = loading::loading_breaches(view, scope, &files)?;
    let survey = survey?.with_loaded(&loading.files);

    detected.extend(
        survey
            .unindexed
            .iter()
            .flat_map(|document| document.problems.clone()),
    );
    detected.extend(of_skills);
    detected.extend(references::broken_references(&survey));
    detected.extend(files::broken_handoffs(view, scope, &files, form));
    detected.extend(loading.breaches);
    let mut detected: Vec<Detected> = detected
        .into_iter()
        .map(|diagnostic| fields::with_repairs(view, diagnostic))
        .collect();
    detected.extend(links::broken_links(&survey));
    detected.extend(named_paths::dead_paths(&survey));
    detected.extend(path_rules::faulty_rules(&survey));

    detected.retain(|found| scope.wants(&found.diagnostic.path));
    detected.extend(loading.totals.into_iter().map(Detected::from));
    let mut findings: Vec<Finding> = detected
        .into_iter()
        .filter_map(|found| rules.finding(found))
        .collect();
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    findings.dedup_by(|later, first| {
        let is_repeat = later.order() == first.order();
        if is_repeat {
            first.repairs.append(&mut later.repairs);
        }
        is_repeat
    });
    Ok(findings)
}

impl Scope {
    /// A mistyped path is refused, since it would pass every check.
    fn of(view: View, typed: &[String]) -> Result<Self> {
        let existing = |typed: &String| {
            if view.root().resolve(typed)?.exists() {
                Ok(view.root().relative(typed)?.into())
            } else {
                Err(Error::invalid(format!(
                    "{typed}: no such file or folder in the project"
                )))
            }
        };
        typed.iter().map(existing).collect::<Result<_>>().map(Self)
    }

    fn covers(&self, path: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|place| paths::is_within(path, place))
    }

    /// Whether the user named this very file.
    fn names(&self, path: &str) -> bool {
        self.0.iter().any(|place| place == path)
    }

    /// Test data and others' code get findings only if the user names them.
    fn wants(&self, path: &str) -> bool {
        let is_asked_for = |place: &String| {
            paths::is_within(path, place) && rules::is_foreign(&paths::join(place, ""))
        };
        self.covers(path) && (!rules::is_foreign(path) || self.0.iter().any(is_asked_for))
    }
}

impl From<Diagnostic> for Detected {
    fn from(diagnostic: Diagnostic) -> Self {
        Self {
            diagnostic,
            suggestion: None,
            repairs: Vec::new(),
        }
    }
}

impl Finding {
    fn order(&self) -> (Severity, &str, &str, usize, &str) {
        (
            self.severity,
            self.rule.name(),
            &self.path,
            self.line,
            &self.message,
        )
    }
}

fn rule_name<S: serde::Serializer>(rule: &Rule, output: S) -> std::result::Result<S::Ok, S::Error> {
    output.serialize_str(rule.name())
}
