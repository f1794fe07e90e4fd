//! Carries a plan out: drafts first, then one quick step for each file.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::disk::{self, Draft, DraftsInUse};
use super::plan::{Change, Content, Plan};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::index::Progress;

/// Each file is drafted, synced and put in place.
const STEPS_PER_FILE: usize = 3;

/// One change, ready to be made.
struct Step<'a> {
    change: &'a Change,
    place: PathBuf,
    operation: Operation<'a>,
}

enum Operation<'a> {
    Create(Draft),
    /// Gives a file that moves unchanged its new name. The old name goes in a step of its own.
    Link {
        source: PathBuf,
    },
    Replace {
        draft: Draft,
        before: &'a [u8],
        after: &'a [u8],
    },
    Remove {
        copy: Option<PathBuf>,
    },
}

pub fn all_or_none(plan: &Plan, report: &(dyn Fn(Progress) + Sync)) -> Result<()> {
    let changes = plan.changes();
    let (done, total) = (AtomicUsize::new(0), changes.len() * STEPS_PER_FILE);
    let advance = || {
        report(Progress {
            stage: "Writing files",
            done: done.fetch_add(1, Ordering::Relaxed) + 1,
            total,
        })
    };
    let in_use = DraftsInUse::announce(plan.root.path());

    let prepare = |change| Step::prepare(plan, change).inspect(|_| advance());
    let mut steps: Vec<Step> = changes
        .par_iter()
        .copied()
        .map(prepare)
        .collect::<Result<_>>()?;
    // Syncing is much quicker once all drafts are written than after each.
    steps
        .par_iter()
        .try_for_each(|step| step.sync().inspect(|()| advance()))?;
    steps.par_iter().try_for_each(Step::check)?;

    steps.sort_by_key(Step::phase);
    let removals = steps.split_off(steps.partition_point(|step| step.phase() < Phase::Remove));
    let new_folders = missing_folders(plan, &changes);
    write_or_take_back(plan, steps, &advance)
        .inspect_err(|_| remove_folders(plan, &new_folders))?;
    for folder in &plan.folders_to_create {
        fs::create_dir_all(plan.root.path().join(folder))
            .map_err(|cause| Error::io(folder, cause))?;
    }
    // From here on nothing is taken back: a file that cannot be removed is merely in two places.
    let outcomes: Vec<Result<()>> = removals
        .into_par_iter()
        .map(|step| step.take().inspect(|()| advance()))
        .collect();
    tidy_up(plan, in_use);
    outcomes.into_iter().collect()
}

pub fn each(plan: &Plan) -> Vec<(String, Error)> {
    let changes = plan.changes();
    let in_use = DraftsInUse::announce(plan.root.path());
    let steps: Vec<Result<Step>> = changes
        .par_iter()
        .map(|change| Step::prepare(plan, change))
        .collect();
    let finish = |step: Step| step.sync().and_then(|()| step.take());
    let outcomes: Vec<Result<()>> = steps.into_par_iter().map(|step| finish(step?)).collect();
    tidy_up(plan, in_use);
    let failure =
        |(change, outcome): (&&Change, Result<()>)| Some((change.path.clone(), outcome.err()?));
    changes.iter().zip(outcomes).filter_map(failure).collect()
}

fn write_or_take_back(plan: &Plan, steps: Vec<Step>, advance: &impl Fn()) -> Result<()> {
    let mut made: Vec<&Change> = Vec::new();
    let mut synced = 0;
    let mut phase = Phase::Create;
    for step in steps {
        // New files must outlast a power cut before text leaves the old ones.
        if step.phase() != phase {
            sync_folders(plan, &made);
            (phase, synced) = (step.phase(), made.len());
        }
        let change = step.change;
        if let Err(error) = step.take() {
            take_back(plan, &made);
            return Err(error);
        }
        made.push(change);
        advance();
    }
    sync_folders(plan, &made[synced..]);
    Ok(())
}

/// Stops at the first failure, since a file that stays changed may need the earlier ones.
fn take_back(plan: &Plan, made: &[&Change]) {
    for change in made.iter().rev() {
        let place = plan.root.path().join(&change.path);
        let outcome = match (change.before.bytes(), change.after.bytes()) {
            (Some(before), Some(after)) => Draft::new(&place, before, Some(&place))
                .and_then(|draft| draft.replace(&place, after, before)),
            (_, Some(after)) => disk::remove_if(&place, |file| disk::holds(file, after)),
            (_, None) => {
                let source = plan
                    .root
                    .path()
                    .join(change.moved_from.as_deref().unwrap_or_default());
                disk::remove_if(&place, |file| disk::is_copy(&source, file))
            }
        };
        if !matches!(outcome, Ok(true)) {
            log::warn!(
                "cannot take back the change to {}: {outcome:?}",
                change.path
            );
            return;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Create,
    Replace,
    Remove,
}

impl<'a> Step<'a> {
    fn prepare(plan: &Plan, change: &'a Change) -> Result<Self> {
        let place_of = |path: &String| plan.root.path().join(path);
        let place = plan.root.path().join(&change.path);
        let draft = |bytes, model: Option<&Path>| {
            Draft::new(&place, bytes, model).map_err(|cause| Error::io(&change.path, cause))
        };
        let unchanged_source = change
            .moved_from
            .as_ref()
            .filter(|from| *plan.before(from) == change.after);
        let operation = match (
            change.before.bytes(),
            change.after.bytes(),
            unchanged_source,
        ) {
            (_, _, Some(from)) => Operation::Link {
                source: place_of(from),
            },
            (_, None, _) => Operation::Remove {
                copy: change.moved_to.as_ref().map(place_of),
            },
            (None, Some(after), _) => {
                let model = change.moved_from.as_ref().map(place_of);
                Operation::Create(draft(after, model.as_deref())?)
            }
            (Some(before), Some(after), _) => Operation::Replace {
                draft: draft(after, Some(&place))?,
                before,
                after,
            },
        };
        Ok(Self {
            change,
            place,
            operation,
        })
    }

    fn phase(&self) -> Phase {
        match self.operation {
            Operation::Create(_) | Operation::Link { .. } => Phase::Create,
            Operation::Replace { .. } => Phase::Replace,
            Operation::Remove { .. } => Phase::Remove,
        }
    }

    fn sync(&self) -> Result<()> {
        match &self.operation {
            Operation::Create(draft) | Operation::Replace { draft, .. } => draft
                .sync()
                .map_err(|cause| Error::io(&self.change.path, cause)),
            Operation::Link { .. } | Operation::Remove { .. } => Ok(()),
        }
    }

    /// Fails if the file is neither as the plan found it nor as it wants it.
    fn check(&self) -> Result<()> {
        let Change {
            path,
            before,
            after,
            ..
        } = self.change;
        if *before == Content::Unread || is_at(&self.place, before) || is_at(&self.place, after) {
            Ok(())
        } else {
            Err(disk::changed_meanwhile(path))
        }
    }

    fn take(self) -> Result<()> {
        let Self {
            change,
            place,
            operation,
        } = self;
        let outcome: io::Result<bool> = match operation {
            Operation::Create(draft) => draft.create(&place),
            Operation::Link { source } => disk::add_name(&source, &place),
            Operation::Replace {
                draft,
                before,
                after,
            } => draft.replace(&place, before, after),
            Operation::Remove { copy } => {
                disk::remove_if(&place, |file| match change.before.bytes() {
                    Some(before) => disk::holds(file, before),
                    None => copy.as_ref().is_some_and(|copy| disk::is_copy(file, copy)),
                })
            }
        };
        match outcome {
            Ok(true) => Ok(()),
            // Another run, or another name of the same file, has made the same change.
            _ if is_at(&place, &change.after) => Ok(()),
            Ok(false) => Err(disk::changed_meanwhile(&change.path)),
            Err(cause) => Err(Error::io(&change.path, cause)),
        }
    }
}

fn is_at(place: &Path, content: &Content) -> bool {
    match content {
        Content::Absent => place.symlink_metadata().is_err(),
        Content::Bytes(bytes) => disk::holds(place, bytes),
        Content::Unread => false,
    }
}

/// Every folder above the files, the root included.
fn folders_above<'a>(changes: &[&'a Change]) -> BTreeSet<&'a str> {
    changes
        .iter()
        .flat_map(|change| paths::ancestors(&change.path).skip(1))
        .collect()
}

fn missing_folders(plan: &Plan, changes: &[&Change]) -> BTreeSet<String> {
    let folders = folders_above(changes).into_iter();
    folders
        .filter(|folder| !plan.root.path().join(folder).exists())
        .map(String::from)
        .collect()
}

fn sync_folders(plan: &Plan, changes: &[&Change]) {
    // The order of one change to the others matters. Alone, it is either made or not.
    if plan.changes().len() > 1 {
        let sync = |folder| disk::sync_folder(&plan.root.path().join(folder));
        folders_above(changes).into_par_iter().for_each(sync);
    }
}

fn tidy_up(plan: &Plan, in_use: DraftsInUse) {
    let folders = plan
        .folders_to_sweep
        .iter()
        .filter_map(|folder| plan.root.resolve(folder).ok());
    in_use.remove_abandoned(folders.collect());
    remove_folders(plan, &plan.folders_to_remove);
}

/// The deepest go first. Removing a folder that is not empty fails, as it should.
fn remove_folders(plan: &Plan, folders: &BTreeSet<String>) {
    for folder in folders.iter().rev() {
        if let Ok(Err(cause)) = plan.root.resolve(folder).map(fs::remove_dir) {
            log::debug!("{folder} stays: {cause}");
        }
    }
}
