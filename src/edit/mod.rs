//! The one way in which ctxdex changes a user's files.
//!
//! A feature works out a [`Plan`], shows its [`Preview`]s or commits it. Nothing is written before
//! the commit, and the commit never replaces bytes that the plan has not seen.

mod commit;
pub mod diff;
mod disk;
mod names;
mod plan;
pub(crate) mod relink;
#[cfg(test)]
mod tests;

pub use self::diff::{Action, Preview};
pub use self::plan::Plan;
pub use self::relink::Move;

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::root::Root;

/// Writes one file that the user named as the output of a command. It may lie outside any project.
pub fn write_output(file: &Path, bytes: &[u8]) -> Result<()> {
    let failure = |cause| Error::io(file.display(), cause);
    let absolute = file
        .canonicalize()
        .or_else(|_| std::path::absolute(file))
        .map_err(failure)?;
    let folder = absolute.ancestors().skip(1).find(|folder| folder.is_dir());
    let below = folder.and_then(|folder| absolute.strip_prefix(folder).ok()?.to_str());
    let (Some(folder), Some(path)) = (folder, below) else {
        return Err(Error::invalid(format!(
            "{} is no name for a file",
            file.display()
        )));
    };
    let root = Root::at(folder)?;
    let mut plan = Plan::new(&root);
    plan.write_bytes(path, bytes.to_vec())?;
    plan.commit()
}
