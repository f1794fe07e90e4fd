//! The files that git tracks, which no ignore rule applies to.
//!
//! Git lists them once for each state of its index, and the list is kept in the cache. So a sweep
//! starts no process and parses no index, whatever format that has.

use std::path::Path;
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_64;

use crate::base::git;
use crate::index::scan::stamp;
use crate::index::store::cache::Cache;

/// Sorted paths, each followed by a zero byte. They are searched in place.
#[derive(Default)]
pub struct Tracked(Vec<u8>);

impl Tracked {
    /// The tracked files below `folder`, whose repository's index has this `metadata`.
    pub fn load(
        folder: &Path,
        index: &std::fs::Metadata,
        ignores_case: bool,
        cache: &Cache,
    ) -> Self {
        let name = format!(
            "tracked-{:016x}",
            xxh3_64(folder.as_os_str().as_encoded_bytes())
        );
        let seal = stamp::stamp(index, ignores_case.into());
        if let Some(list) = cache.read_sealed(&name, seal) {
            return Self(list);
        }
        let may_change_unseen = stamp::is_racy(index, SystemTime::now());
        let tracked = match git::tracked_paths(folder) {
            Ok(list) if ignores_case => Self::sorted(&list.to_ascii_lowercase()),
            Ok(list) => Self(list),
            Err(error) => {
                log::warn!(
                    "ignore rules apply to tracked files too, which cannot be listed: {error}"
                );
                return Self::default();
            }
        };
        if !may_change_unseen
            && let Err(cause) = cache
                .create()
                .and_then(|()| cache.put_sealed(&name, tracked.0.clone(), seal))
        {
            log::debug!("the list of tracked files is not cached: {cause}");
        }
        tracked
    }

    fn sorted(list: &[u8]) -> Self {
        let mut paths: Vec<&[u8]> = list.split_inclusive(|byte| *byte == 0).collect();
        paths.sort_unstable();
        Self(paths.concat())
    }

    pub fn contains(&self, path: &str) -> bool {
        self.starting_with(path).next() == Some(path.as_bytes())
    }

    /// The paths that start with `prefix`, in order.
    pub fn starting_with<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a [u8]> {
        let rest = &self.0[self.first_from(prefix.as_bytes())..];
        rest.split(|byte| *byte == 0)
            .take_while(|path| !path.is_empty() && path.starts_with(prefix.as_bytes()))
    }

    /// The offset of the first path that does not sort before `bound`.
    fn first_from(&self, bound: &[u8]) -> usize {
        let (mut low, mut high) = (0, self.0.len());
        while low < high {
            let middle = low.midpoint(high);
            let start = memchr::memrchr(0, &self.0[..middle]).map_or(0, |zero| zero + 1);
            let end =
                memchr::memchr(0, &self.0[start..]).map_or(self.0.len(), |length| start + length);
            if &self.0[start..end] < bound {
                low = end + 1;
            } else {
                high = start;
            }
        }
        low.min(self.0.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_is_found_and_no_other() {
        let paths = ["a", "a.md", "a/b.md", "a/c/d.md", "ab", "z"];
        for count in 0..=paths.len() {
            let list: String = paths[..count]
                .iter()
                .rev()
                .map(|path| format!("{path}\0"))
                .collect();
            let tracked = Tracked::sorted(list.as_bytes());
            for (position, path) in paths.iter().enumerate() {
                assert_eq!(
                    tracked.contains(path),
                    position < count,
                    "{path} among {count}"
                );
            }
            assert!(!tracked.contains("a/c") && !tracked.contains("zz"));
            assert_eq!(tracked.starting_with("a/").count(), count.clamp(2, 4) - 2);
        }
    }
}
