//! `ctxdex get`

use std::ops::RangeInclusive;

use ctxdex::Result;
use ctxdex::serve::get::{self, GetRequest};

use super::session::{Outcome, Session, report};

/// Print documents, whole or in part
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex get WarmOak                       By part of an ID
  ctxdex get release-checklist --level 2   A skill's overview and outline
  ctxdex get AGENTS.md --section Testing")]
pub struct Args {
    /// An ID, part of one, a skill's name, a path, or a place such as PATH:7-20 or PATH#anchor
    #[arg(required = true, value_name = "REF")]
    references: Vec<String>,
    /// 0: the folder's index; 1: title and summary; 2: with overview and outline; 3: all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=3))]
    level: Option<u8>,
    /// Only this section or frontmatter field
    #[arg(long, value_name = "NAME", conflicts_with = "lines")]
    section: Option<String>,
    /// Only these lines, such as 40-80 or 40-
    #[arg(long, value_name = "FROM-TO", value_parser = GetRequest::parse_lines)]
    lines: Option<RangeInclusive<usize>>,
    /// Allow private documents
    #[arg(long)]
    private: bool,
    /// Accepted for symmetry: archived documents are always found
    #[arg(long = "archived", hide = true)]
    _archived: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let Self {
            references,
            level,
            section,
            lines,
            private,
            ..
        } = self;
        let snapshot = session.snapshot()?;
        let view = snapshot.view().with_private(private);
        let mut got = get::run(
            view,
            &GetRequest {
                references,
                level,
                section,
                lines,
            },
        )?;
        session.print(&got)?;
        let last = got.failures.pop();
        got.failures.iter().for_each(report);
        last.map_or(Ok(Outcome::Fine), Err)
    }
}
