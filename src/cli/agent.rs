//! The `--agent` option's values.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ctxdex::hosts::Host;

const ALL: &str = "all";

/// One host, or all of them.
#[derive(Clone, Copy)]
pub enum Agents {
    One(Host),
    All,
}

/// Takes a host's name or `all`, and tells help and completions about them.
pub fn one_or_all() -> impl TypedValueParser<Value = Agents> {
    let names = PossibleValuesParser::new(Host::all().map(Host::name).chain([ALL]));
    names.map(|name| name.parse().map_or(Agents::All, Agents::One))
}

/// Takes a host's name.
pub fn one() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::all().map(Host::name)).try_map(|name| name.parse::<Host>())
}
