//! One immutable part of the index: a tantivy segment and its table, in a single file.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rkyv::tuple::ArchivedTuple3;
use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{Directory, FileHandle, OwnedBytes, WatchCallback, WatchHandle, WritePtr};
use tantivy::{Index, InvertedIndexReader, SegmentReader, TantivyError};

use super::schema::Field;
use super::table::ArchivedTable;
use crate::base::error::Result;

pub struct Layer {
    bytes: OwnedBytes,
    /// Its name and stamp in the cache; `None` if it could not be saved.
    pub file: Option<LayerFile>,
    segment: OnceLock<Result<Vec<Arc<InvertedIndexReader>>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct LayerFile {
    pub id: u64,
    pub stamp: u64,
}

impl Layer {
    /// # Safety
    ///
    /// `bytes` must be what this build's `LayerWriter` wrote. Checking that here would read the
    /// whole layer at every start.
    pub unsafe fn new(bytes: OwnedBytes, file: Option<LayerFile>) -> Self {
        Self {
            bytes,
            file,
            segment: OnceLock::new(),
        }
    }

    pub fn table(&self) -> &ArchivedTable {
        // SAFETY: promised by the caller of `new`.
        unsafe { rkyv::access_unchecked(&self.bytes) }
    }

    /// The words of one field. The segment is opened on first use, which a plain list never makes.
    pub fn words(&self, field: Field) -> Result<&InvertedIndexReader> {
        match self.segment.get_or_init(|| self.open_segment()) {
            Ok(fields) => Ok(&fields[field as usize]),
            Err(error) => Err(error.clone()),
        }
    }

    fn open_segment(&self) -> Result<Vec<Arc<InvertedIndexReader>>> {
        let files = self
            .table()
            .index_files
            .iter()
            .map(|ArchivedTuple3(name, start, end)| {
                let range = start.to_native() as usize..end.to_native() as usize;
                (PathBuf::from(name.as_str()), self.bytes.slice(range))
            });
        let segments = Index::open(Slices(Arc::new(files.collect())))?.searchable_segments()?;
        let segment = segments
            .first()
            .ok_or_else(|| TantivyError::InternalError("a layer has no segment".into()))?;
        let reader = SegmentReader::open(segment)?;
        Field::ALL
            .iter()
            .map(|field| Ok(reader.inverted_index(field.id())?))
            .collect()
    }
}

/// A read-only tantivy directory over parts of a layer. It takes no lock and touches no file.
#[derive(Clone, Debug)]
struct Slices(Arc<BTreeMap<PathBuf, OwnedBytes>>);

impl Slices {
    fn get(&self, path: &Path) -> Result<&OwnedBytes, OpenReadError> {
        self.0
            .get(path)
            .ok_or_else(|| OpenReadError::FileDoesNotExist(path.into()))
    }
}

impl Directory for Slices {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(Arc::new(self.get(path)?.clone()))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        Ok(self.get(path)?.to_vec())
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(self.0.contains_key(path))
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        Err(DeleteError::FileDoesNotExist(path.into()))
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Err(OpenWriteError::wrap_io_error(
            io::ErrorKind::ReadOnlyFilesystem.into(),
            path.into(),
        ))
    }

    fn atomic_write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::ReadOnlyFilesystem.into())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}
