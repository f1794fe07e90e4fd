//! Lets a query have words that start with a dash, as in `search plan -draft` and `load rm -rf`.

use std::ffi::OsString;
use std::path::Path;

/// The commands whose arguments are free text.
const TAKING_TEXT: [&str; 3] = ["search", "load", "suggest"];

/// Keeps the parser from taking such words for flags, by putting a space before each.
pub fn shield(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = arguments.collect();
    let is_command = |index: &usize| {
        let is_value = arguments[index - 1] == "-C";
        !is_value && !arguments[*index].as_encoded_bytes().starts_with(b"-")
    };
    let Some(command) = (1..arguments.len()).find(is_command) else {
        return arguments;
    };
    if TAKING_TEXT.iter().any(|name| arguments[command] == *name) {
        for argument in &mut arguments[command + 1..] {
            if let Some(text) = argument.to_str().filter(|text| is_dashed_text(text)) {
                *argument = format!(" {text}").into();
            }
        }
    }
    arguments
}

fn is_dashed_text(argument: &str) -> bool {
    // `-Cooling` is a word, and `-C../app` names the project.
    if let Some(folder) = argument.strip_prefix("-C") {
        return folder.chars().all(char::is_alphanumeric)
            && !folder.is_empty()
            && !Path::new(folder).is_dir();
    }
    match argument.as_bytes() {
        [b'-', b'-', ..] => argument
            .split('=')
            .next()
            .is_some_and(|name| name.contains(char::is_whitespace)),
        [b'-', b'n', b'0'..=b'9' | b'=', ..] => false,
        [b'-', _, _, ..] => true,
        _ => false,
    }
}
