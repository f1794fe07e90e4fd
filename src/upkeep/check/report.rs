//! The findings as text, and as GitHub annotations.

use std::fmt;

use super::{CheckReport, Finding, Severity};
use crate::base::git;
use crate::base::root::Root;
use crate::base::text::{counted, unbroken};

impl CheckReport {
    /// A workflow command for each finding, then the totals. GitHub wants paths from the top of
    /// the repository that `root` lies in.
    pub fn to_github(&self, root: &Root) -> String {
        let prefix = git::line(root, &["rev-parse", "--show-prefix"]).unwrap_or_default();
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let annotation = |Finding { path, line, rule, severity, message, fix }: &Finding| {
            let file = property(&format!("{prefix}{path}"));
            let text = data(&format!("{message}\nFix: {fix}"));
            format!("::{severity} file={file},line={line},title=ctxdex {rule}::{text}\n")
        };
        self.findings.iter().map(annotation).chain([self.totals() + "\n"]).collect()
    }

    fn totals(&self) -> String {
        match self.findings.is_empty() {
            true => "No findings.".into(),
            false => format!("{}, {}.", counted(self.errors, "error"), counted(self.warnings, "warning")),
        }
    }

    /// The findings of one rule. Unless all are wanted, those that say the same take one line.
    fn write_rule(&self, findings: &[Finding], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Finding { rule, severity, fix, .. } = &findings[0];
        let count = if findings.len() > 1 { format!(" ({})", findings.len()) } else { String::new() };
        writeln!(f, "{severity}: {rule}{count}")?;
        let mut lines: Vec<(&Finding, usize)> = Vec::new();
        let mut hidden = 0;
        for finding in findings {
            let same = (self.limit > 0)
                .then(|| lines.iter().position(|(first, _)| first.message == finding.message));
            match same.flatten() {
                Some(at) => lines[at].1 += 1,
                None if self.limit == 0 || lines.len() < self.limit => lines.push((finding, 0)),
                None => hidden += 1,
            }
        }
        let is_shortened = lines.len() < findings.len();
        for (Finding { path, line, message, .. }, repeats) in lines {
            let others = if repeats > 0 {
                format!(" (and in {})", counted(repeats, "other place"))
            } else {
                String::new()
            };
            writeln!(f, "  {}:{line}: {message}{others}", unbroken(path))?;
        }
        if is_shortened {
            let more = if hidden > 0 { format!("and {hidden} more; ") } else { String::new() };
            writeln!(f, "  {more}--limit 0 lists all")?;
        }
        writeln!(f, "  fix: {fix}\n")
    }
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.chunk_by(|a, b| a.rule == b.rule).try_for_each(|rule| self.write_rule(rule, f))?;
        writeln!(f, "{}", self.totals())
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}
