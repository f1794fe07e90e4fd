//! One model's vectors: a log of records of one size, each keyed by the text that it stands for.
//!
//! A record is a key, a scale, a byte for each dimension, and a checksum. One process appends at
//! a time and readers take no lock: to them a torn or damaged record is simply not there.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::chunk::Key;
use super::embedder::Embedder;
use super::user_cache::{self, failure};
use crate::base::error::Result;

const KEY_BYTES: usize = size_of::<Key>();
const SCALE_BYTES: usize = size_of::<f32>();
const CHECKSUM_BYTES: usize = size_of::<u32>();
const READ_BUFFER_BYTES: usize = 1 << 18;

/// A direction, as signed bytes and the factor that scales them to length 1.
#[derive(Clone, Copy)]
pub struct Vector<Bytes = Vec<u8>> {
    scale: f32,
    steps: Bytes,
}

impl Vector {
    pub fn along(values: &[f32]) -> Self {
        let largest = values
            .iter()
            .fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        let steps: Vec<u8> = values
            .iter()
            .map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned())
            .collect();
        Self {
            scale: (dot(&steps, &steps).max(1) as f32).sqrt().recip(),
            steps,
        }
    }

    pub fn borrowed(&self) -> Vector<&[u8]> {
        Vector {
            scale: self.scale,
            steps: &self.steps,
        }
    }

    /// The cosine of the angle between the two.
    pub fn similarity(&self, other: Vector<&[u8]>) -> f32 {
        dot(&self.steps, other.steps) as f32 * self.scale * other.scale
    }
}

fn dot(left: &[u8], right: &[u8]) -> i32 {
    let widen = |step: &u8| i32::from(step.cast_signed());
    left.iter()
        .zip(right)
        .map(|(left, right)| widen(left) * widen(right))
        .sum()
}

pub struct Vectors {
    pub folder: PathBuf,
    path: PathBuf,
    record_bytes: usize,
}

/// The right to change the log.
pub struct Writer<'a> {
    vectors: &'a Vectors,
    log: File,
    _lock: File,
}

impl Vectors {
    pub fn of(embedder: &Embedder) -> Result<Self> {
        let folder =
            user_cache::path(Path::new("vectors").join(format!("{:032x}", embedder.fingerprint)))?;
        let record_bytes = KEY_BYTES + SCALE_BYTES + embedder.dimensions() + CHECKSUM_BYTES;
        Ok(Self {
            path: folder.join("log"),
            folder,
            record_bytes,
        })
    }

    /// Streams every sound record, so memory does not grow with the log.
    pub fn each(&self, mut visit: impl FnMut(Key, Vector<&[u8]>)) -> Result<()> {
        self.each_record(|record| {
            decode(record)
                .into_iter()
                .for_each(|(key, vector)| visit(key, vector));
            Ok(())
        })
    }

    /// Removes the keys that have a vector from `keys`.
    pub fn strike_from(&self, keys: &mut HashSet<Key>) -> Result<()> {
        self.each(|key, _| _ = keys.remove(&key))
    }

    /// Waits for any other writer, and drops the half record that a killed one may have left.
    pub fn writer(&self, on_wait: impl Fn()) -> Result<Writer<'_>> {
        let lock = user_cache::lock(&self.folder, on_wait)?;
        let open = || {
            let mut log = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(&self.path)?;
            let length = log.metadata()?.len();
            log.set_len(length - length % self.record_bytes as u64)?;
            io::Seek::seek(&mut log, io::SeekFrom::End(0))?;
            Ok(log)
        };
        Ok(Writer {
            vectors: self,
            log: open().map_err(failure(&self.path))?,
            _lock: lock,
        })
    }

    fn each_record(&self, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> Result<()> {
        let mut read = || -> io::Result<()> {
            let mut log = BufReader::with_capacity(READ_BUFFER_BYTES, File::open(&self.path)?);
            let mut record = vec![0; self.record_bytes];
            loop {
                log.read_exact(&mut record)?;
                visit(&record)?;
            }
        };
        read().or_else(|cause| match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof => Ok(()),
            _ => Err(failure(&self.path)(cause)),
        })
    }
}

impl Writer<'_> {
    pub fn append(&mut self, batch: &[(Key, Vector)]) -> Result<()> {
        let records: Vec<u8> = batch
            .iter()
            .flat_map(|(key, vector)| encode(*key, vector))
            .collect();
        self.log
            .write_all(&records)
            .map_err(failure(&self.vectors.path))
    }

    /// Rewrites the log with only the `live` keys, once it is more than twice the size that they
    /// need. Until then, going back to another branch or an earlier draft embeds nothing.
    pub fn compact(self, mut live: HashSet<Key>) -> Result<()> {
        let Vectors {
            path, record_bytes, ..
        } = self.vectors;
        if self.log.metadata().map_err(failure(path))?.len()
            <= (2 * live.len() * record_bytes) as u64
        {
            return Ok(());
        }
        let draft_path = path.with_extension("draft");
        let mut draft = BufWriter::new(File::create(&draft_path).map_err(failure(&draft_path))?);
        self.vectors.each_record(|record| match decode(record) {
            Some((key, _)) if live.remove(&key) => draft.write_all(record),
            _ => Ok(()),
        })?;
        draft
            .flush()
            .and_then(|()| draft.get_ref().sync_data())
            .and_then(|()| fs::rename(&draft_path, path))
            .map_err(failure(path))
    }
}

fn encode(key: Key, vector: &Vector) -> Vec<u8> {
    let mut record = [
        &key.to_le_bytes()[..],
        &vector.scale.to_le_bytes(),
        &vector.steps,
    ]
    .concat();
    record.extend(checksum(&record));
    record
}

fn decode(record: &[u8]) -> Option<(Key, Vector<&[u8]>)> {
    let (content, _) = record
        .split_last_chunk()
        .filter(|(content, sum)| checksum(content) == **sum)?;
    let (key, rest) = content.split_first_chunk()?;
    let (scale, steps) = rest.split_first_chunk()?;
    Some((
        Key::from_le_bytes(*key),
        Vector {
            scale: f32::from_le_bytes(*scale),
            steps,
        },
    ))
}

fn checksum(content: &[u8]) -> [u8; CHECKSUM_BYTES] {
    (xxh3_64(content) as u32).to_le_bytes()
}
