//! The handovers that processkit keeps in its log.

use crate::base::config::FORMAT;
use crate::base::error::Result;
use crate::find::filter::{self, Filter};
use crate::index::{Entry, View};

/// The newest one. No log entry is read.
pub(crate) fn last_logged_handover(view: View<'_>) -> Result<Option<Entry<'_>>> {
    let fields = vec![(FORMAT.handover.field.clone(), FORMAT.handover.value.clone())];
    let filter = Filter {
        fields,
        ..Filter::default()
    };
    let logged = filter::select(view, &filter)?.0.into_iter();
    let newest = logged.max_by(|a, b| a.dated().cmp(&b.dated()).then_with(|| a.file_order(*b)));
    Ok(newest.and_then(|entry| view.entry(entry.path())))
}
