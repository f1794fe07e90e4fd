//! The exact terms by which documents are filtered and named.

use xxhash_rust::xxh3::xxh3_64;

use crate::base::{date, paths, text};
use crate::document::value::unscoped;
use crate::document::{Document, FileRole, Node, Value, words};

/// Longer values are stored as hashes. Shorter ones can be listed back to the user.
const PLAIN_VALUE_BYTES: usize = 32;
/// A longer key is known by its start.
const KEY_BYTES: usize = 64;
/// Fields are told apart by this many levels of keys.
const KEY_DEPTH: usize = 8;
/// Starts a hashed value, which no folded value can.
pub const HASHED: char = ' ';
/// The field under which tags are kept, whichever field they came from.
pub const TAG: &str = "#";

/// The start of every term for the field at `keys`.
pub fn field_prefix(keys: &[&str]) -> String {
    let mut prefix = String::with_capacity(KEY_BYTES);
    // Each of a key's values repeats it, so without a bound a small file could fill the memory.
    for key in unscoped(keys).iter().take(KEY_DEPTH) {
        let letters = key[..key.floor_char_boundary(KEY_BYTES)].chars();
        let letters = letters.filter(|c| !matches!(c, '_' | '-' | ' ') && !c.is_control());
        for letter in letters {
            if letter.is_ascii() {
                prefix.push(letter.to_ascii_lowercase());
            } else {
                prefix.extend(letter.to_lowercase());
            }
        }
        prefix.push('.');
    }
    prefix.pop();
    prefix.push('=');
    prefix
}

/// The term that documents have whose field at `keys` is, or includes, `value`.
pub fn field(keys: &[&str], value: &str) -> String {
    let (mut term, value) = (field_prefix(keys), text::key(value));
    if value.len() <= PLAIN_VALUE_BYTES {
        return term + &value;
    }
    term.push(HASHED);
    term.extend(digest(&value, 8));
    term
}

/// The term of documents that go by `name`. It is short, so a hit needs checking.
pub fn handle(name: &str) -> String {
    std::iter::once('@')
        .chain(digest(&words::normalised(name), 5))
        .collect()
}

/// A hash as `length` printable characters of six bits each.
fn digest(text: &str, length: u32) -> impl Iterator<Item = char> + use<> {
    let hash = xxh3_64(text.as_bytes());
    (0..length).map(move |at| char::from(b'0' + (hash >> (at * 6) & 63) as u8))
}

/// The start of the terms of entities that have these words in a key of their `spec`, which
/// processkit's search matches too. With `is_prefix`, the last word may go on.
pub fn spec_key(words: &str, is_prefix: bool) -> String {
    ["\u{1}", words, if is_prefix { "" } else { " " }].concat()
}

/// The parts that single out an ID, before its slug: `20260509_1318` and `WarmOak`, or `42`.
pub fn distinctive_parts(id: &str) -> impl Iterator<Item = &str> {
    let has_digit = |part: &str| part.contains(|c: char| c.is_ascii_digit());
    let parts = id
        .split(['-', ' '])
        .enumerate()
        .filter(move |(at, part)| *at > 0 || has_digit(part));
    parts
        .map(|(_, part)| part)
        .take_while(|part| part.starts_with(|c: char| c.is_ascii_digit() || c.is_uppercase()))
        .filter(move |part| has_digit(part) || part.chars().skip(1).any(char::is_uppercase))
}

/// The name that a file gives its document: a skill's folder, or the file's stem.
pub fn file_name(path: &str, role: FileRole) -> &str {
    if role == FileRole::Skill {
        paths::name(paths::parent(path))
    } else {
        paths::stem(path)
    }
}

/// Calls `emit` with each of a document's terms.
pub fn each(document: &Document, mut emit: impl FnMut(&str)) {
    let Document {
        path,
        role,
        metadata,
        ..
    } = document;
    if *role != FileRole::Resource {
        document
            .fields
            .each_scalar(&mut |keys, value, _| emit(&field(keys, value)));
    }
    if let Some(spec) = document.fields.get("spec").filter(|_| document.is_entity()) {
        each_spec_key(spec, &mut emit);
    }
    for tag in &metadata.tags {
        emit(&field(&[TAG], tag));
    }
    // A skill's category is the folder between `skills/` and its own.
    let category = paths::parent(paths::parent(path));
    if *role == FileRole::Skill
        && paths::name(paths::parent(category)) == "skills"
        && document.fields.field("category").is_none()
    {
        emit(&field(&["category"], paths::name(category)));
    }
    if *role != FileRole::Page {
        let (file_name, id) = (file_name(path, *role), metadata.id.as_deref());
        let unpadded = id
            .map(text::unpadded)
            .filter(|unpadded| Some(&**unpadded) != id);
        let names = [
            Some(file_name),
            id.filter(|id| *id != file_name),
            unpadded.as_deref(),
            Some(&document.title),
        ];
        for name in names
            .into_iter()
            .flatten()
            .chain(distinctive_parts(id.unwrap_or(file_name)))
        {
            emit(&handle(name));
        }
    }
}

/// Emits each key from each of its words on, so that any run of them starts a term.
fn each_spec_key(node: &Node, emit: &mut impl FnMut(&str)) {
    if let Value::List(items) = &node.value {
        items.iter().for_each(|item| each_spec_key(item, emit));
    }
    // The body has no timestamps, but processkit's users can search for a day.
    if let Some(time) = node.text().filter(|text| date::is_timestamp(text)) {
        emit(&spec_key(&words::normalised(&time[..10]), false));
    }
    for (key, inner) in node.entries() {
        let words = words::normalised(&key[..key.floor_char_boundary(KEY_BYTES)]);
        let starts = words.match_indices(' ').map(|(gap, _)| gap + 1);
        starts
            .chain([0])
            .for_each(|start| emit(&spec_key(&words[start..], false)));
        each_spec_key(inner, emit);
    }
}
