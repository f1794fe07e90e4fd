//! Which lines of a document a tool has shown to the agent.
//!
//! Hosts and shells have many ways to read part of a file, and may cut what they read. Rather than
//! understand each of them, this looks for the document's lines in the tool's result.

use std::ops::RangeInclusive;

use foldhash::HashSet;

/// A shorter run of lines may be in a result by chance, and tells the agent little.
const MIN_RUN_BYTES: usize = 60;

/// The lines of a tool's result.
pub struct Shown<'a>(HashSet<&'a str>);

impl<'a> Shown<'a> {
    pub fn in_result(result: &'a str) -> Self {
        Self(
            result
                .lines()
                .flat_map(|line| [line.trim(), without_line_number(line)])
                .collect(),
        )
    }

    /// The runs of lines of `document` that were shown.
    pub fn runs_of(&self, document: &str) -> Vec<RangeInclusive<usize>> {
        let numbered = (1..).zip(document.lines().map(str::trim));
        let filled: Vec<(usize, &str)> = numbered.filter(|(_, line)| !line.is_empty()).collect();
        let is_shown = |(_, line): &(usize, &str)| self.0.contains(line);
        let is_telling = |run: &[(usize, &str)]| {
            run.len() == filled.len()
                || run.iter().map(|(_, line)| line.len()).sum::<usize>() >= MIN_RUN_BYTES
        };
        let runs = filled.chunk_by(|a, b| is_shown(a) == is_shown(b));
        runs.filter(|run| is_shown(&run[0]) && is_telling(run))
            .map(|run| run[0].0..=run[run.len() - 1].0)
            .collect()
    }
}

/// What follows `12:`, `12.`, `12→` or `12` and a tab.
fn without_line_number(line: &str) -> &str {
    let rest = line
        .trim_start()
        .trim_start_matches(|character: char| character.is_ascii_digit());
    rest.strip_prefix([':', '.', '-', '|', '→'])
        .unwrap_or(rest)
        .trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOCUMENT: &str = "# Firing\n\nLet the kiln cool overnight before you open the door.\n\n\
                            1. Never stack wet ware.\n## Glazes\n\nStir each glaze well.\n";

    #[test]
    fn lines_are_found_behind_any_numbering() {
        for prefix in ["", "    12\t", "12: ", "12→"] {
            let result: String = DOCUMENT
                .lines()
                .take(5)
                .map(|line| format!("{prefix}{line}\n"))
                .collect();
            assert_eq!(
                Shown::in_result(&result).runs_of(DOCUMENT),
                [1..=5],
                "{prefix:?}"
            );
        }
    }

    #[test]
    fn a_stray_heading_is_no_read_but_all_of_a_short_file_is() {
        assert_eq!(Shown::in_result("## Glazes\n").runs_of(DOCUMENT), []);
        assert_eq!(
            Shown::in_result("Be brief.").runs_of("Be brief.\n"),
            [1..=1]
        );
    }
}
