//! Applies the one clear answer of each finding that has one.

use super::repair::plan_repairs;
use super::{CheckReport, CheckRequest, Finding, Fixes};
use crate::base::diagnostic::Rule;
use crate::base::error::{Error, Result};
use crate::edit::Plan;
use crate::index::{Project, View};
use crate::serve::pages;

/// Puts right what it can, accepted findings included, and reports on what is left. A dry run
/// changes nothing, and reports on the project as it is.
pub fn run(project: &Project, request: &CheckRequest, dry_run: bool) -> Result<CheckReport> {
    let everything = CheckRequest {
        ignores_baseline: true,
        ..request.clone()
    };
    let mut fixes = Fixes {
        findings: 0,
        dry_run,
        files: Vec::new(),
        failures: Vec::new(),
    };
    // A repair may change what a page says of its document, so the pages come second.
    for step in [plan_text_repairs, plan_pages] {
        let snapshot = project.snapshot()?;
        let findings = super::run(snapshot.view(), &everything)?.findings;
        let mut plan = Plan::new(snapshot.root());
        let (planned, mut failures) = step(snapshot.view(), &findings, &mut plan);
        let previews = plan.previews();
        if !dry_run {
            failures.extend(plan.commit_each());
        }
        let is_done = |path: &str| failures.iter().all(|(failed, _)| failed != path);
        fixes.findings += planned
            .iter()
            .filter(|finding| is_done(&finding.path))
            .count();
        fixes.files.extend(
            previews
                .into_iter()
                .filter(|preview| is_done(&preview.path)),
        );
        fixes
            .failures
            .extend(failures.iter().map(|(_, error)| error.to_string()));
    }
    let report = super::run(project.snapshot()?.view(), request)?;
    Ok(CheckReport {
        fixes: Some(fixes),
        ..report
    })
}

/// The findings that a step took on, and the files for which it failed.
type Planned<'f> = (Vec<&'f Finding>, Vec<(String, Error)>);

fn plan_text_repairs<'f>(_: View, findings: &'f [Finding], plan: &mut Plan) -> Planned<'f> {
    let repairable: Vec<&Finding> = findings
        .iter()
        .filter(|finding| !finding.repairs.is_empty())
        .collect();
    let repairs = repairable.iter().flat_map(|finding| {
        finding
            .repairs
            .iter()
            .map(|repair| (finding.path.as_str(), repair))
    });
    let failures = plan_repairs(plan, repairs);
    (repairable, failures)
}

fn plan_pages<'f>(view: View, findings: &'f [Finding], plan: &mut Plan) -> Planned<'f> {
    let stale: Vec<&Finding> = findings
        .iter()
        .filter(|finding| finding.rule == Rule::StaleIndex)
        .collect();
    if stale.is_empty() {
        return (stale, Vec::new());
    }
    let reported: foldhash::HashSet<&str> =
        stale.iter().map(|finding| finding.path.as_str()).collect();
    let (mut pages, _) = pages::stale_pages(view);
    // Pages in the old layout go along, since the new pages link to them or no longer do.
    pages.retain(|page| page.is_old_layout || reported.contains(page.path.as_str()));
    let failures = pages
        .into_iter()
        .filter_map(|page| page.add_to(plan).err().map(|error| (page.path, error)));
    (stale, failures.collect())
}
