//! The flags that narrow which documents a command considers.

use ctxdex::base::date::parse_date;
use ctxdex::find::filter::Filter;
use ctxdex::{Snapshot, View};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterArgs {
    /// Of any of these kinds, such as WorkItem or Skill
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// In any of these states, such as in-progress
    #[arg(long, value_delimiter = ',')]
    state: Vec<String>,
    /// With all of these tags
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// In or below this folder
    #[arg(long, value_name = "PATH")]
    under: Vec<String>,
    /// Created or updated on or after this date
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    since: Option<jiff::Timestamp>,
    /// With this frontmatter field; a dot leads into a nested one
    #[arg(long = "where", value_name = "FIELD=VALUE", value_parser = Filter::parse_field)]
    fields: Vec<(String, String)>,
    /// Linking to or mentioning this document
    #[arg(long, value_name = "REF")]
    links_to: Option<String>,
    /// Add archived documents
    #[arg(long)]
    archived: bool,
    /// Add private documents
    #[arg(long)]
    private: bool,
}

impl FilterArgs {
    /// As much of `snapshot` as the flags ask to see.
    pub fn view<'a>(&self, snapshot: &'a Snapshot) -> View<'a> {
        snapshot
            .view()
            .with_archived(self.archived)
            .with_private(self.private)
    }
}

impl From<FilterArgs> for Filter {
    fn from(args: FilterArgs) -> Self {
        let FilterArgs {
            kind,
            state,
            tag,
            under,
            since,
            fields,
            links_to,
            ..
        } = args;
        Self {
            kinds: kind,
            states: state,
            tags: tag,
            under,
            since,
            fields,
            links_to,
        }
    }
}
