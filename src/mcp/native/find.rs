//! `query_entities` and `search_entities`

use ctxdex::Result;
use ctxdex::base::date::parse_date;
use ctxdex::find::filter::Filter;
use ctxdex::find::list;
use ctxdex::find::search::{self, SearchRequest};

use crate::mcp::arguments::arguments;
use crate::mcp::reply::Window;
use crate::mcp::tool::{Call, Reply, Tool};
use crate::mcp::values::List;

const LISTED_DOCUMENTS: usize = 20;

arguments! {
    QueryEntities {
        kind: List = "e.g. WorkItem, DecisionRecord, Skill",
        state: List = "e.g. in-progress,blocked",
        category: Option<String> = "Of skills",
        tag: List,
        r#where: List = "field=value,...",
        under: Option<String> = "Folder",
        since: Option<String> = "YYYY-MM-DD",
        links_to: Option<String> = "ID",
        archived: bool,
        limit: Option<usize> = "Default 20",
        offset: Option<usize>,
        max_chars: Option<usize>,
    }
}

impl Tool for QueryEntities {
    const NAME: &str = "query_entities";
    const ABOUT: &str = "List project documents by metadata, newest first, with token costs.";

    fn run(self, call: Call) -> Result<Reply> {
        let conditions = self.r#where.0.iter().map(|text| Filter::parse_field(text));
        let mut fields: Vec<_> = conditions.collect::<Result<_>>()?;
        fields.extend(self.category.map(|category| ("category".into(), category)));
        let filter = Filter {
            kinds: self.kind.0,
            states: self.state.0,
            tags: self.tag.0,
            under: Vec::from_iter(self.under),
            since: self.since.as_deref().map(parse_date).transpose()?,
            fields,
            links_to: self.links_to,
        };
        let window = Window::new(call, self.offset, self.max_chars);
        let limit = window.reach(self.limit.unwrap_or(LISTED_DOCUMENTS));
        let report = list::run(call.view.with_archived(self.archived), &filter, limit)?;
        Ok(window
            .rows(&report.items, report.total, &report.notes)
            .into())
    }
}

arguments! {
    SearchEntities {
        text: String = "Words, \"phrase\", -word, prefix*",
        kind: List,
        state: List,
        under: Option<String>,
        archived: bool,
        limit: Option<usize> = "Default 10",
        offset: Option<usize>,
        max_chars: Option<usize>,
    }
}

impl Tool for SearchEntities {
    const NAME: &str = "search_entities";
    const ABOUT: &str = "Ranked search of project documents and skills, with snippets.";

    fn run(self, call: Call) -> Result<Reply> {
        let window = Window::new(call, self.offset, self.max_chars);
        let mut request = SearchRequest::new(self.text);
        request.limit = window.reach(self.limit.unwrap_or(request.limit));
        request.filter = Filter {
            kinds: self.kind.0,
            states: self.state.0,
            under: Vec::from_iter(self.under),
            ..Filter::default()
        };
        let report = search::run(call.view.with_archived(self.archived), &request)?;
        Ok(window
            .rows(&report.hits, report.total, &report.notes)
            .into())
    }
}
