//! Puts right the findings that have one clear answer.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::edit::Plan;

/// Text to put in place of other text, within one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    line: usize,
    /// In bytes from the line's start, which is the same whatever line ends the file has.
    column: usize,
    old: String,
    new: String,
}

impl Repair {
    /// Replaces `range`, which lies on `line` of a file's `text`.
    pub fn new(text: &str, line: usize, range: Range<usize>, new: &str) -> Self {
        let line_start = text[..range.start].rfind('\n').map_or(0, |end| end + 1);
        Self {
            line,
            column: range.start - line_start,
            old: text[range].into(),
            new: new.into(),
        }
    }
}

/// Adds the repairs, each with its file, to `plan`. Returns the files that cannot be repaired.
pub fn plan_repairs<'a>(
    plan: &mut Plan,
    repairs: impl Iterator<Item = (&'a str, &'a Repair)>,
) -> Vec<(String, Error)> {
    let mut by_file: BTreeMap<&str, Vec<&Repair>> = BTreeMap::new();
    for (path, repair) in repairs {
        by_file.entry(path).or_default().push(repair);
    }
    let failure = |(path, repairs)| {
        repair_file(plan, path, repairs)
            .err()
            .map(|error| (String::from(path), error))
    };
    by_file.into_iter().filter_map(failure).collect()
}

fn repair_file(plan: &mut Plan, path: &str, mut repairs: Vec<&Repair>) -> Result<()> {
    let changed = || Error::invalid(format!("{path} has changed since it was checked"));
    let text = plan.read(path)?.ok_or_else(changed)?;
    let mut lines: Vec<String> = text.split_inclusive('\n').map(String::from).collect();
    // From the end, so that no repair moves the place of the next.
    repairs.sort_by_key(|repair| Reverse((repair.line, repair.column)));
    repairs.dedup();
    for Repair {
        line,
        column,
        old,
        new,
    } in repairs
    {
        let range = *column..column + old.len();
        let line = lines
            .get_mut(line - 1)
            .filter(|line| line.get(range.clone()) == Some(old));
        line.ok_or_else(changed)?.replace_range(range, new);
    }
    plan.write(path, &lines.concat())
}
