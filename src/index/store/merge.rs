//! Which files go into which layer, so that layers stay few and threads stay busy.

use std::ops::RangeInclusive;

use super::table::Flags;
use super::{Entry, LiveLayer};
use crate::base::limits;
use crate::index::scan::{Found, is_archive_manifest};

/// The text in one layer: enough to be worth a thread, and little enough to bound memory.
const LAYER_BYTES: RangeInclusive<u64> = 256 << 10..=16 << 20;
/// What a file weighs besides its text, when work is shared out.
const FILE_WEIGHT: u64 = 512;
/// The most unchanged text that one refresh reads again, to keep the layers few.
const MERGE_BYTES: u64 = 2 << 20;

/// How much work it is to index `files`, in bytes of text.
pub fn weight(files: &[&Found]) -> u64 {
    files
        .iter()
        .map(|file| file.bytes.min(limits::FILE_BYTES) + FILE_WEIGHT)
        .sum()
}

/// Takes out the layers that are mostly dead, or small beside the new text, and returns their
/// files to be read again. As in a binary counter, sizes double and each file is seldom reread.
pub fn take_for_merge(layers: &mut Vec<LiveLayer>, new_weight: u64) -> Vec<Found> {
    let live_weight = |layer: &LiveLayer| layer.totals.bytes + layer.totals.rows * FILE_WEIGHT;
    layers.sort_by_key(live_weight);
    let mut files = Vec::new();
    let mut taken_weight = 0;
    layers.retain(|layer| {
        let weight = live_weight(layer);
        let is_mostly_dead =
            layer.totals.bytes * 5 < layer.layer.table().totals.bytes.to_native() * 3;
        let is_small =
            weight <= (new_weight + taken_weight) * 2 && taken_weight + weight <= MERGE_BYTES;
        let is_taken = weight == 0 || is_mostly_dead || is_small;
        if is_taken {
            taken_weight += weight;
            files.extend(
                layer
                    .rows()
                    .filter(|entry| entry.row().has(Flags::FIRST))
                    .map(found_again),
            );
        }
        !is_taken
    });
    files
}

/// A file as it was when `entry` was read from it. If it has changed since, the old stamp makes
/// the next sweep notice.
fn found_again(entry: Entry) -> Found {
    let (row, path) = (entry.row(), entry.file());
    let is_fault = row.has(Flags::HIDDEN) && row.bytes == 0 && !is_archive_manifest(path);
    Found {
        path: path.into(),
        role: entry.role(),
        stamp: row.stamp.into(),
        bytes: row.bytes.to_native().into(),
        is_racy: row.has(Flags::RACY),
        is_private: entry.is_private(),
        real_path: Some(entry.real_path())
            .filter(|real| *real != path)
            .map(Into::into),
        skills: Vec::new(),
        state_file: entry.state_file().map(Into::into),
        fault: entry
            .problems()
            .next()
            .filter(|_| is_fault)
            .map(|problem| problem.message.into()),
    }
}

/// Splits `files` into runs of equal weight, as many as keep every thread equally busy.
pub fn shares<'f>(files: &'f [&'f Found]) -> Vec<&'f [&'f Found]> {
    let total = weight(files);
    let threads = rayon::current_num_threads() as u64;
    let fewest = total.div_ceil(*LAYER_BYTES.end());
    let most = total / LAYER_BYTES.start();
    let share_weight = total.div_ceil(fewest.next_multiple_of(threads).min(most).max(1));
    let mut filled = 0;
    let ends_share = |file: &&Found| {
        filled += weight(&[file]);
        let is_full = filled >= share_weight;
        if is_full {
            filled = 0;
        }
        is_full
    };
    files.split_inclusive(ends_share).collect()
}
