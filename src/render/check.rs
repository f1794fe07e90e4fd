//! The findings of `check` as text, and as GitHub annotations.

use std::fmt;

use super::{Render, Surface, display_as_cli};
use crate::base::git;
use crate::base::root::Root;
use crate::base::text::{counted, thousands, unbroken};
use crate::upkeep::check::{BASELINE_FILE, BaselineUse, CheckReport, Finding, Fixes, Severity};

display_as_cli!(CheckReport);

impl Render for CheckReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        if let Some(fixes) = &self.fixes {
            write_fixes(f, fixes)?;
        }
        for findings in self.findings.chunk_by(|a, b| a.rule == b.rule) {
            write_rule(f, findings, self.limit, surface)?;
        }
        writeln!(f, "{}", totals(self))?;
        let fixable = self
            .findings
            .iter()
            .filter(|finding| finding.fixable)
            .count();
        if fixable > 0 && self.fixes.is_none() {
            writeln!(
                f,
                "`ctxdex check --fix` mends {} of them.",
                thousands(fixable)
            )?;
        }
        self.baseline
            .map_or(Ok(()), |baseline| write_baseline(f, baseline))
    }
}

impl CheckReport {
    /// A workflow command for each finding, then the totals. GitHub wants paths from the top of the
    /// repository that `root` lies in.
    pub fn to_github(&self, root: &Root) -> String {
        let prefix = git::line(root, &["rev-parse", "--show-prefix"]).unwrap_or_default();
        let escape_data = |text: &str| {
            text.replace('%', "%25")
                .replace('\r', "%0D")
                .replace('\n', "%0A")
        };
        let escape_property =
            |text: &str| escape_data(text).replace(':', "%3A").replace(',', "%2C");
        let annotation = |finding: &Finding| {
            let Finding {
                path,
                line,
                rule,
                severity,
                fix,
                ..
            } = finding;
            let file = escape_property(&format!("{prefix}{path}"));
            let text = escape_data(&format!("{}\nFix: {fix}", full_message(finding)));
            format!("::{severity} file={file},line={line},title=ctxdex {rule}::{text}\n")
        };
        self.findings
            .iter()
            .map(annotation)
            .chain([totals(self) + "\n"])
            .collect()
    }
}

fn totals(report: &CheckReport) -> String {
    if !report.findings.is_empty() {
        format!(
            "{}, {}.",
            counted(report.errors, "error"),
            counted(report.warnings, "warning")
        )
    } else if report
        .baseline
        .is_some_and(|baseline| baseline.accepted > 0)
    {
        "No new findings.".into()
    } else {
        "No findings.".into()
    }
}

fn full_message(finding: &Finding) -> String {
    match &finding.suggestion {
        Some(meant) => format!("{}; did you mean `{meant}`?", finding.message),
        None => finding.message.clone(),
    }
}

/// The findings of one rule.
fn write_rule(
    f: &mut fmt::Formatter<'_>,
    findings: &[Finding],
    limit: usize,
    surface: Surface,
) -> fmt::Result {
    let Finding {
        rule,
        severity,
        fix,
        ..
    } = &findings[0];
    let count = if findings.len() > 1 {
        format!(" ({})", findings.len())
    } else {
        String::new()
    };
    writeln!(f, "{severity}: {rule}{count}")?;
    let lines = fold(findings, limit);
    for &(finding, repeats) in &lines {
        let others = if repeats > 0 {
            format!(" (and in {})", counted(repeats, "other place"))
        } else {
            String::new()
        };
        writeln!(
            f,
            "  {}:{}: {}{others}",
            unbroken(&finding.path),
            finding.line,
            full_message(finding)
        )?;
    }
    if lines.len() < findings.len() {
        let hidden = findings.len() - lines.iter().map(|(_, repeats)| 1 + repeats).sum::<usize>();
        let more = if hidden > 0 {
            format!("and {hidden} more; ")
        } else {
            String::new()
        };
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
        match lines
            .iter()
            .position(|(first, _)| first.message == finding.message)
        {
            Some(line) => lines[line].1 += 1,
            None if lines.len() < limit => lines.push((finding, 0)),
            None => {}
        }
    }
    lines
}

fn write_fixes(f: &mut fmt::Formatter<'_>, fixes: &Fixes) -> fmt::Result {
    for file in &fixes.files {
        if fixes.dry_run {
            write!(f, "--- {0}\n+++ {0}\n{1}", file.path, file.diff)?;
        } else {
            writeln!(f, "Mended {}", file.path)?;
        }
    }
    for failure in &fixes.failures {
        writeln!(f, "Not mended: {failure}")?;
    }
    let verb = if fixes.dry_run {
        "Would mend"
    } else {
        "Mended"
    };
    writeln!(
        f,
        "{verb} {} in {}.\n",
        counted(fixes.findings, "finding"),
        counted(fixes.files.len(), "file")
    )
}

fn write_baseline(f: &mut fmt::Formatter<'_>, baseline: BaselineUse) -> fmt::Result {
    if baseline.accepted > 0 {
        writeln!(
            f,
            "{BASELINE_FILE} accepts {}, which --no-baseline shows.",
            counted(baseline.accepted, "finding")
        )?;
    }
    if baseline.unused > 0 {
        writeln!(
            f,
            "{BASELINE_FILE} has {} to spare: --write-baseline writes it anew.",
            counted(baseline.unused, "line")
        )?;
    }
    Ok(())
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}
