//! The library's advice names commands and flags. Here it comes to name tools and arguments.
//!
//! Only notes and hints pass through here, never the text of a document.

/// Each phrase of the library's, and what a client of the server is told instead.
const PHRASES: [(&str, &str); 2] =
    [("(--archived)", "(archived=true)"), ("try `ctxdex search ", "try search_entities for `")];

pub fn for_tools(advice: &str) -> String {
    PHRASES.iter().fold(advice.into(), |text, (command, tool)| text.replace(command, tool))
}
