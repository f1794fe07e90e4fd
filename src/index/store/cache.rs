//! The cache folder: layer files, the manifest that names them, and the writers' lock.
//!
//! Nothing here is trusted. A layer is used only while its file has the stamp that the manifest
//! recorded, so one that was damaged, copied or committed to git is simply built again.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use ownedbytes::OwnedBytes;
use rkyv::rancor;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::layer::{Layer, LayerFile};
use super::table::ArchivedTable;
use crate::base::root::{self, CACHE_FOLDER, DRAFT_PREFIX, Root};
use crate::index::scan::stamp::stamp;

const MANIFEST: &str = "manifest";
const LOCK: &str = "lock";
const LAYER: &str = ".layer";
const NOTICES: [(&str, &str); 2] = [
    (".gitignore", "*\n"),
    (
        "CACHEDIR.TAG",
        "Signature: 8a477f597d28d172789f06886806bc55\n# A ctxdex cache. It is safe to delete.\n",
    ),
];

#[derive(Clone, Debug)]
pub struct Cache(PathBuf);

/// One commit: replacing this file is the only way in which the index changes.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Manifest {
    pub roots: Vec<String>,
    /// Each layer, with those of its documents that have since changed or gone.
    pub layers: Vec<(LayerFile, Vec<u32>)>,
}

/// The right to write. The system takes it back if the process dies.
pub struct Lock<'a> {
    cache: &'a Cache,
    _file: File,
}

impl Cache {
    /// `.ctxdex/` in the project, or a folder of the project's own under `shared`.
    pub fn locate(root: &Root, shared: Option<&Path>) -> Self {
        Self(match shared {
            Some(folder) => std::path::absolute(folder)
                .unwrap_or(folder.into())
                .join(root.cache_name()),
            None => root.path().join(CACHE_FOLDER),
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes sure that the folder exists, and is no link to somewhere else.
    pub fn create(&self) -> io::Result<()> {
        // A project that has been deleted must not come back for its cache's sake.
        if !self.0.exists()
            && (!self.0.ends_with(CACHE_FOLDER) || self.0.parent().is_some_and(Path::exists))
        {
            fs::create_dir_all(&self.0)?;
        }
        if !self.0.symlink_metadata()?.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        for (name, text) in NOTICES {
            if self.0.join(name).symlink_metadata().is_err() {
                // Unlike the index, these must be readable by whoever runs git or a backup.
                root::replace_file(&self.0.join(name), text.as_bytes())?;
            }
        }
        Ok(())
    }

    /// The path of a file in the cache, if it is there and is no link.
    pub fn existing(&self, name: &str) -> Option<PathBuf> {
        let path = self.0.join(name);
        (self.0.symlink_metadata().ok()?.is_dir() && path.symlink_metadata().ok()?.is_file())
            .then_some(path)
    }

    /// Opens a file that is only ever locked, creating it if need be.
    pub fn lock_file(&self, name: &str) -> io::Result<File> {
        self.create()?;
        let path = self.0.join(name);
        if path
            .symlink_metadata()
            .is_ok_and(|metadata| !metadata.is_file())
        {
            fs::remove_file(&path)?;
        }
        File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
    }

    /// Waits until no other process holds the lock `name`, and holds it until the file is dropped.
    /// `None` where the cache cannot be written.
    pub fn take_turn(&self, name: &str) -> Option<File> {
        let locked = self
            .lock_file(name)
            .and_then(|file| file.lock().map(|()| file));
        let report =
            |cause: &io::Error| log::warn!("cannot write the cache {}: {cause}", self.0.display());
        locked.inspect_err(report).ok()
    }

    /// Waits for other writers. `None` where the cache cannot be written.
    pub fn lock(&self) -> Option<Lock<'_>> {
        Some(Lock {
            cache: self,
            _file: self.take_turn(LOCK)?,
        })
    }

    /// Whether some writer holds the lock.
    pub fn is_being_written(&self) -> bool {
        self.is_locked(LOCK)
    }

    pub fn is_locked(&self, name: &str) -> bool {
        let file = self.existing(name).and_then(|path| File::open(path).ok());
        file.is_some_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The last commit, if it is whole and was made with this `fingerprint`.
    pub fn manifest(&self, fingerprint: u64) -> Option<Manifest> {
        rkyv::from_bytes::<_, rancor::Failure>(&self.read_sealed(MANIFEST, fingerprint)?).ok()
    }

    /// What [`Cache::put_sealed`] wrote, if it is whole and was made with this `fingerprint`.
    pub fn read_sealed(&self, name: &str, fingerprint: u64) -> Option<Vec<u8>> {
        let read = fs::read(self.existing(name)?);
        let mut bytes = read
            .inspect_err(|cause| log::warn!("cannot read the cache's {name}: {cause}"))
            .ok()?;
        let Some(body) = unseal(&bytes, fingerprint) else {
            log::debug!("the cache's {name} is out of date or damaged");
            return None;
        };
        bytes.truncate(body.len());
        Some(bytes)
    }

    /// Replaces a file with `bytes` and a checksum, for [`unseal`].
    pub fn put_sealed(&self, name: &str, mut bytes: Vec<u8>, fingerprint: u64) -> io::Result<()> {
        bytes.extend(xxh3_64_with_seed(&bytes, fingerprint).to_le_bytes());
        self.put(name, &bytes, false).map(drop)
    }

    /// Whether a layer's file is still as it was written.
    pub fn holds(&self, layer: LayerFile) -> bool {
        let metadata = self.0.join(layer_name(layer.id)).symlink_metadata();
        metadata.is_ok_and(|metadata| stamp(&metadata, layer.id) == layer.stamp)
    }

    pub fn open_layer(&self, layer: LayerFile) -> Option<Layer> {
        // Opening a pipe would wait for ever.
        self.holds(layer).then_some(())?;
        let mapped = self.map_layer(layer);
        mapped
            .inspect_err(|cause| log::warn!("cannot open {}: {cause}", layer_name(layer.id)))
            .ok()
    }

    fn map_layer(&self, layer: LayerFile) -> io::Result<Layer> {
        let file = File::open(self.0.join(layer_name(layer.id)))?;
        // The name may have passed to another file since it was looked at.
        if stamp(&file.metadata()?, layer.id) != layer.stamp {
            return Err(io::Error::other("it has been replaced"));
        }
        // SAFETY: ctxdex never changes a layer in place, and checks the stamp again for each
        // snapshot. As with any mapped file, another program that overwrites it while a snapshot
        // is in use can crash this one.
        let bytes = OwnedBytes::new(unsafe { Mmap::map(&file) }?);
        // Without inodes and change times, a stamp can be forged.
        if cfg!(not(unix)) {
            rkyv::access::<ArchivedTable, rancor::Error>(&bytes).map_err(io::Error::other)?;
        }
        // SAFETY: the manifest's fingerprint covers the source and the dependencies of every
        // stored type, and the open file has the stamp of the one that was written with it.
        Ok(unsafe { Layer::new(bytes, Some(layer)) })
    }

    fn put(&self, name: &str, bytes: &[u8], durable: bool) -> io::Result<File> {
        let mut draft = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .tempfile_in(&self.0)?;
        draft.write_all(bytes)?;
        if durable {
            draft.as_file().sync_data()?;
        }
        Ok(draft.persist(self.0.join(name))?)
    }
}

impl Lock<'_> {
    pub fn save_layer(&self, bytes: &[u8]) -> Option<Layer> {
        let id = xxh3_64(bytes);
        // After a power cut, a file can keep its stamp and lose its data.
        let saved = self
            .cache
            .put(&layer_name(id), bytes, true)
            .and_then(|file| file.metadata());
        let metadata = saved
            .inspect_err(|cause| log::warn!("a layer stays in memory: {cause}"))
            .ok()?;
        self.cache.open_layer(LayerFile {
            id,
            stamp: stamp(&metadata, id),
        })
    }

    /// Publishes `manifest`, then removes the layers that it dropped and what killed writers left.
    pub fn commit(&self, manifest: &Manifest, fingerprint: u64) -> io::Result<()> {
        let bytes = rkyv::to_bytes::<rancor::Error>(manifest)
            .map_err(io::Error::other)?
            .into_vec();
        self.cache.put_sealed(MANIFEST, bytes, fingerprint)?;
        let kept: Vec<String> = manifest
            .layers
            .iter()
            .map(|(layer, _)| layer_name(layer.id))
            .collect();
        for entry in fs::read_dir(&self.cache.0)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if (name.starts_with(DRAFT_PREFIX) && is_abandoned(&entry))
                || (name.ends_with(LAYER) && !kept.contains(&name))
            {
                // Windows keeps a file that a reader has open; a later commit gets it.
                if let Err(cause) = fs::remove_file(entry.path()) {
                    log::debug!("{name} stays in the cache: {cause}");
                }
            }
        }
        Ok(())
    }
}

/// What a sealed file holds, if it is whole and was made with this `fingerprint`.
pub fn unseal(file: &[u8], fingerprint: u64) -> Option<&[u8]> {
    let (body, checksum) = file.split_last_chunk()?;
    (xxh3_64_with_seed(body, fingerprint).to_le_bytes() == *checksum).then_some(body)
}

/// Whether a passing file has been there so long that its maker must be dead.
pub fn is_abandoned(file: &fs::DirEntry) -> bool {
    let modified = file.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age.as_secs() > 60))
}

fn layer_name(id: u64) -> String {
    format!("{id:016x}{LAYER}")
}
