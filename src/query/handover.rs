//! The handovers that processkit keeps in its log.

use crate::config::FORMAT;
use crate::{Entry, Filter, Result, Snapshot};

impl Snapshot {
    /// The newest one. No log entry is read.
    pub(crate) fn last_logged_handover(&self, private: bool) -> Result<Option<Entry<'_>>> {
        let fields = vec![(FORMAT.handover.field.clone(), FORMAT.handover.value.clone())];
        let filter = Filter { fields, private, ..Filter::default() };
        let logged = self.select(&filter)?.0.into_iter();
        let newest = logged.max_by(|a, b| a.dated().cmp(&b.dated()).then_with(|| a.file_order(*b)));
        Ok(newest.and_then(|it| self.entry(it.path())))
    }
}
