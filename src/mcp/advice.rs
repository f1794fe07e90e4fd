//! The library's advice names commands and flags. Here it comes to name tools and arguments.
//!
//! Only notes, hints, footers and reports pass through here, never the text of a document.

/// Each phrase of the library's, and what a client of the server is told instead. Those that `load`
/// prints must not grow, since it has counted their tokens.
const PHRASES: &[(&str, &str)] = &[
    ("raise --tokens", "raise tokens"),
    ("try `ctxdex search ", "try search_entities for `"),
    (" more (--rule ", " more (rule="),
    (" --limit 0)\n", ", limit=0)\n"),
    ("(--format markdown says why)", "(full=true says why)"),
    ("With no --target ", "With no target "),
    ("another --output", "another output"),
];

pub fn for_tools(advice: &str) -> String {
    PHRASES.iter().fold(advice.into(), |text, (command, tool)| text.replace(command, tool))
}
