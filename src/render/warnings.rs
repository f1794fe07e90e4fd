//! The warnings that come before any answer.

use super::Surface;
use crate::base::diagnostic::Diagnostic;

/// A line for each of the first few warnings, and a count of the others.
pub fn warning_lines(warnings: &[Diagnostic], surface: Surface) -> Vec<String> {
    // Over MCP, they cost the agent tokens.
    let listed = match surface {
        Surface::Cli => 5,
        Surface::Mcp => 3,
    };
    let mut lines: Vec<String> = warnings
        .iter()
        .take(listed)
        .map(Diagnostic::to_string)
        .collect();
    if warnings.len() > listed {
        lines.push(format!(
            "and {} more; `ctxdex index --cache-only` lists them",
            warnings.len() - listed
        ));
    }
    lines
}
