//! A file's identity and times, which change whenever its content may have.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Kernels stamp files from a clock that ticks every few milliseconds.
const FINE_TICK: Duration = Duration::from_millis(20);
/// FAT and some network filesystems count in seconds.
const COARSE_TICK: Duration = Duration::from_millis(2100);
/// A change time further ahead than this comes from a clock that has since been set back.
const LONGEST_SWEEP: Duration = Duration::from_secs(10);

/// Hashes what `stat` says into `seed`. The change time is what catches an edit that keeps size
/// and modification time: no program can set it.
pub fn stamp(metadata: &Metadata, seed: u64) -> u64 {
    let mut bytes = [0; 48];
    let (modified, (changed, inode)) = (since_epoch(metadata.modified().ok()), changed(metadata));
    bytes[..16].copy_from_slice(&modified.as_nanos().to_le_bytes());
    bytes[16..32].copy_from_slice(&changed.as_nanos().to_le_bytes());
    bytes[32..40].copy_from_slice(&inode.to_le_bytes());
    bytes[40..].copy_from_slice(&metadata.len().to_le_bytes());
    xxh3_64_with_seed(&bytes, seed)
}

/// Whether the file changed so near `now` that another write could leave the same stamp.
pub fn is_racy(metadata: &Metadata, now: SystemTime) -> bool {
    let (changed, _) = changed(metadata);
    let tick = if changed.subsec_nanos() == 0 {
        COARSE_TICK
    } else {
        FINE_TICK
    };
    let now = since_epoch(Some(now));
    changed + tick > now && changed < now + LONGEST_SWEEP
}

fn since_epoch(time: Option<SystemTime>) -> Duration {
    time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok())
        .unwrap_or_default()
}

#[cfg(unix)]
fn changed(metadata: &Metadata) -> (Duration, u64) {
    use std::os::unix::fs::MetadataExt;
    (
        Duration::new(
            metadata.ctime().unsigned_abs(),
            metadata.ctime_nsec() as u32,
        ),
        metadata.ino(),
    )
}

#[cfg(not(unix))]
fn changed(metadata: &Metadata) -> (Duration, u64) {
    (
        since_epoch(metadata.modified().ok()),
        since_epoch(metadata.created().ok()).as_nanos() as u64,
    )
}

/// Whether the file has hard links, through which it can change with no event in its folder.
#[cfg(unix)]
pub fn has_other_names(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

/// Elsewhere, events never stand in for a sweep.
#[cfg(not(unix))]
pub fn has_other_names(_: &Metadata) -> bool {
    false
}
