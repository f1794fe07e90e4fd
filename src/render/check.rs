//! The findings of `check` as text, and as GitHub annotations.

use std::fmt;

use super::{Render, Surface, display_as_cli};
use crate::base::git;
use crate::base::root::Root;
use crate::base::text::{counted, unbroken};
use crate::upkeep::check::{CheckReport, Finding, Severity};

display_as_cli!(CheckReport);

impl Render for CheckReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        for findings in self.findings.chunk_by(|a, b| a.rule == b.rule) {
            write_rule(f, findings, self.limit, surface)?;
        }
        writeln!(f, "{}", totals(self))
    }
}

impl CheckReport {
    /// A workflow command for each finding, then the totals. GitHub wants paths from the top of the
    /// repository that `root` lies in.
    pub fn to_github(&self, root: &Root) -> String {
        let prefix = git::line(root, &["rev-parse", "--show-prefix"]).unwrap_or_default();
        let escape_data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let escape_property = |text: &str| escape_data(text).replace(':', "%3A").replace(',', "%2C");
        let annotation = |finding: &Finding| {
            let Finding { path, line, rule, severity, fix, .. } = finding;
            let file = escape_property(&format!("{prefix}{path}"));
            let text = escape_data(&format!("{}\nFix: {fix}", finding.message));
            format!("::{severity} file={file},line={line},title=ctxdex {rule}::{text}\n")
        };
        self.findings.iter().map(annotation).chain([totals(self) + "\n"]).collect()
    }
}

fn totals(report: &CheckReport) -> String {
    if !report.findings.is_empty() {
        format!("{}, {}.", counted(report.errors, "error"), counted(report.warnings, "warning"))
    } else {
        "No findings.".into()
    }
}

/// The findings of one rule.
fn write_rule(
    f: &mut fmt::Formatter<'_>,
    findings: &[Finding],
    limit: usize,
    surface: Surface,
) -> fmt::Result {
    let Finding { rule, severity, fix, .. } = &findings[0];
    let count = if findings.len() > 1 { format!(" ({})", findings.len()) } else { String::new() };
    writeln!(f, "{severity}: {rule}{count}")?;
    let lines = fold(findings, limit);
    for &(finding, repeats) in &lines {
        let others = if repeats > 0 {
            format!(" (and in {})", counted(repeats, "other place"))
        } else {
            String::new()
        };
        writeln!(f, "  {}:{}: {}{others}", unbroken(&finding.path), finding.line, finding.message)?;
    }
    if lines.len() < findings.len() {
        let hidden = findings.len() - lines.iter().map(|(_, repeats)| 1 + repeats).sum::<usize>();
        let more = if hidden > 0 { format!("and {hidden} more; ") } else { String::new() };
        writeln!(f, "  {more}{} lists all", surface.setting("limit", 0))?;
    }
    writeln!(f, "  fix: {fix}\n")
}

/// The first `limit` findings that differ in their message, each with the number of its repeats.
/// With no limit, every finding stands by itself.
fn fold(findings: &[Finding], limit: usize) -> Vec<(&Finding, usize)> {
    if limit == 0 {
        return findings.iter().map(|finding| (finding, 0)).collect();
    }
    let mut lines: Vec<(&Finding, usize)> = Vec::new();
    for finding in findings {
        match lines.iter().position(|(first, _)| first.message == finding.message) {
            Some(line) => lines[line].1 += 1,
            None if lines.len() < limit => lines.push((finding, 0)),
            None => {}
        }
    }
    lines
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}
