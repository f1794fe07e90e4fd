//! The arguments that narrow which documents a tool considers.

use ctxdex::base::date::parse_date;
use ctxdex::find::filter::Filter;
use ctxdex::{Error, Result};

use super::parameter::Parameter;
use super::tool::Call;

pub const ARCHIVED: Parameter = Parameter::switch("archived", "");

/// The conditions among the arguments. A tool declares those that it takes.
pub fn filter(call: &Call) -> Result<Filter> {
    let arguments = call.arguments;
    let condition = |text: &String| match text.split_once('=') {
        Some((field, value)) => Ok((field.trim().into(), value.into())),
        None => Err(Error::invalid("`where` takes field=value, such as priority=high")),
    };
    let mut fields = arguments.list("where").iter().map(condition).collect::<Result<Vec<_>>>()?;
    fields.extend(arguments.text("category").map(|category| ("category".into(), category.into())));
    Ok(Filter {
        kinds: arguments.list("kind"),
        states: arguments.list("state"),
        tags: arguments.list("tag"),
        under: Vec::from_iter(arguments.text("under").map(String::from)),
        since: arguments.text("since").map(parse_date).transpose()?,
        fields,
        links_to: arguments.text("links_to").map(String::from),
    })
}
