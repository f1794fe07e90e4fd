//! IDs as the format admits them, and hashes.

use xxhash_rust::xxh3::xxh3_64;

pub const MAX_ID_CHARS: usize = 121;
const SHORT_HASH_CHARS: usize = 6;

pub fn is_id(text: &str) -> bool {
    text.len() <= MAX_ID_CHARS
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.:-".contains(c))
}

/// `name` as an ID. One that had to be changed ends in a hash, so that different names stay apart.
pub fn id_from(name: &str) -> String {
    if is_id(name) {
        return name.into();
    }
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let slug = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    // The end of a path says more than its start.
    let room = MAX_ID_CHARS - SHORT_HASH_CHARS - 1;
    let tail = &slug[slug.len().saturating_sub(room)..];
    format!("{tail}-{}", short_hash(name))
        .trim_start_matches('-')
        .into()
}

pub fn short_hash(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))[..SHORT_HASH_CHARS].into()
}

/// A text's hash, as files record it.
pub fn hash_of(text: &str) -> String {
    hash_label(xxh3_64(text.as_bytes()))
}

pub fn hash_label(hash: u64) -> String {
    format!("xxh3:{hash:016x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_an_id_of_its_own() {
        let long = "folder/".repeat(40);
        let names = ["WO-1", "a/b.md", "a b.md", "菜谱", "-", "", &long];
        let mut ids = names.map(id_from).to_vec();
        assert_eq!(ids[0], "WO-1");
        assert!(ids.iter().all(|id| is_id(id)), "{ids:?}");
        ids.sort();
        ids.dedup();
        assert_eq!(ids.len(), names.len());
    }
}
