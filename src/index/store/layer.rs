//! One immutable part of the index, in a single file: posting lists, dictionaries and a table.

use ownedbytes::OwnedBytes;
use tantivy_fst::Map;
use tantivy_fst::raw::Fst;

use super::field::Field;
use super::posting_list::PostingList;
use super::table::ArchivedTable;

pub struct Layer {
    bytes: OwnedBytes,
    /// Its name and stamp in the cache; `None` if it could not be saved.
    pub file: Option<LayerFile>,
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
        Self { bytes, file }
    }

    pub fn table(&self) -> &ArchivedTable {
        // SAFETY: promised by the caller of `new`.
        unsafe { rkyv::access_unchecked(&self.bytes) }
    }

    /// The words of one field, each with the offset of its posting list.
    pub fn dictionary(&self, field: Field) -> Map<&[u8]> {
        let place = &self.table().dictionaries[field as usize];
        let bytes = &self.bytes[place.start.to_native() as usize..place.end.to_native() as usize];
        Map::from(Fst::new(bytes).expect("the layer is as it was written"))
    }

    pub fn posting_list(&self, offset: u64) -> PostingList<'_> {
        PostingList::new(&self.bytes[offset as usize..])
    }
}
