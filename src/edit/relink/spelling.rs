//! Writes the path from one file to another.

use crate::base::{paths, text};
use crate::document::links::Syntax;
use crate::document::links::resolve::{Base, Reading};

/// The shortest path from `folder` to `target`, with no escapes. It is `.` for the folder itself.
pub fn relative_path(folder: &str, target: &str) -> String {
    let parts = |path| str::split(path, '/').filter(|part| !part.is_empty());
    let shared = parts(folder)
        .zip(parts(target))
        .take_while(|(one, other)| one == other)
        .count();
    let up = parts(folder).skip(shared).map(|_| "..");
    let steps: Vec<&str> = up.chain(parts(target).skip(shared)).collect();
    if steps.is_empty() {
        ".".into()
    } else {
        steps.join("/")
    }
}

/// The shortest way to write `reading` in the file `from`, with the leading `/` or `./` and the
/// closing `/` that `model` has. `None` if `syntax` has no way to write it.
pub fn in_style_of(model: &str, syntax: Syntax, from: &str, reading: &Reading) -> Option<String> {
    let path = relative_path(reading.base.folder(from), &reading.as_written());
    let climbs = path == ".." || path.starts_with("../");
    if climbs && matches!(reading.base, Base::Fixed(_)) {
        // The file has left its site.
        return None;
    }
    let is_bare = matches!(syntax, Syntax::Field | Syntax::Mention);
    let is_mere_word = is_bare && !path.contains('/') && !paths::is_document(&path);
    let wants_dot = model.starts_with("./")
        || syntax == Syntax::Module
        || (is_mere_word && !model.ends_with('/'));
    let lead = match () {
        _ if model.starts_with('/') => "/",
        _ if wants_dot && reading.base == Base::OwnFolder && !climbs && path != "." => "./",
        _ => "",
    };
    if (lead, path.as_str()) == ("/", ".") {
        return Some(lead.into());
    }
    let tail = if model.ends_with('/') { "/" } else { "" };
    if syntax.is_url() {
        return Some([lead, &text::link_destination(&path), tail].concat());
    }
    can_spell(&path, model, syntax).then(|| [lead, &path, tail].concat())
}

/// A syntax with no escapes can take a special character only where it held one before.
pub fn can_spell(path: &str, model: &str, syntax: Syntax) -> bool {
    let special = match syntax {
        Syntax::Wiki => "#|^[]\\",
        Syntax::Import => " #\\`*[]<>",
        Syntax::Field => "#\\\"',:[]{}",
        Syntax::Literal => " #\\`<>[]",
        _ => "\\\"'`",
    };
    !path.contains(|c: char| c.is_control() || (special.contains(c) && !model.contains(c)))
}
