//! Works through the sources in a host's profile.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use globset::{GlobBuilder, GlobSetBuilder};
use xxhash_rust::xxh3::xxh3_64;

use super::caps::Cutter;
use super::disk::{Disk, Place};
use super::follow::{Follower, strip};
use super::loaded::Loaded;
use super::profile::{Folders, Listing, Repeats, Source};
use super::settings::{self, Settings};
use super::survey::{PrivacyTest, Survey, Surveyor};
use super::{AGENTS_FILE, Host, Via, listing};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::{limits, paths};
use crate::document::Node;

/// What `host` loads by itself when started in `folder`. This needs no index.
pub fn of_host(
    root: &Root,
    host: Host,
    folder: &str,
    user: bool,
    is_private: PrivacyTest,
) -> Result<Survey> {
    let mut walk = SourceWalk::new(host, Disk::new(root, folder, user)?, is_private);
    host.profile()
        .sources
        .iter()
        .for_each(|source| walk.load(source));
    Ok(walk.finish())
}

/// The same without the host's lists, for which every skill would be read.
pub fn instructions_of(
    root: &Root,
    host: Host,
    folder: &str,
    is_private: PrivacyTest,
) -> Result<Survey> {
    let mut walk = SourceWalk::new(host, Disk::new(root, folder, false)?, is_private);
    let sources = host.profile().sources.iter();
    sources
        .filter(|source| source.lists.is_none())
        .for_each(|source| walk.load(source));
    Ok(walk.finish())
}

struct SourceWalk<'a> {
    host: Host,
    surveyor: Surveyor<'a>,
    settings: Settings,
    follower: Option<Follower>,
    /// The real files that a source has loaded whole, and the hashes of their texts.
    instruction_files: HashSet<PathBuf>,
    instruction_texts: HashSet<u64>,
}

impl<'a> SourceWalk<'a> {
    fn new(host: Host, disk: Disk<'a>, is_private: PrivacyTest<'a>) -> Self {
        let profile = host.profile();
        let mut walk = Self {
            host,
            surveyor: Surveyor::new(
                Disk {
                    host_home: profile.home.as_ref(),
                    ..disk
                },
                is_private,
            ),
            settings: Settings::default(),
            follower: profile
                .imports
                .as_ref()
                .map(|rules| Follower::new(rules, profile.around.clone())),
            instruction_files: HashSet::default(),
            instruction_texts: HashSet::default(),
        };
        walk.read_settings();
        walk
    }

    fn finish(mut self) -> Survey {
        if let Some(follower) = self.follower.take() {
            follower.finish(&mut self.surveyor);
        }
        self.mind_agents_file();
        let Surveyor {
            survey, numbers, ..
        } = &mut self.surveyor;
        // A file that is sent whole is counted once, like any other.
        survey
            .files
            .retain(|file| !file.is_listed() || !numbers.contains_key(&file.real));
        if let Some(first) = survey.files.iter_mut().find(|file| !file.is_listed()) {
            first.wording.tokens += self.host.profile().preamble_tokens;
        }
        self.surveyor.finish()
    }

    fn read_settings(&mut self) {
        let profile = self.host.profile();
        for pattern in &profile.settings {
            for place in self.find(std::slice::from_ref(pattern), Folders::Root, false) {
                let Some(file) = self.surveyor.open(&place, Via::AlwaysLoad) else {
                    continue;
                };
                match settings::parse(&file.path, &file.text) {
                    Ok(values) => self.settings.0.push(values),
                    Err(problem) => self.surveyor.survey.problems.push(problem),
                }
            }
        }
        let mut excluded = GlobSetBuilder::new();
        for pattern in self.settings.strings(profile.exclude_setting.as_deref()) {
            match GlobBuilder::new(&pattern).literal_separator(true).build() {
                Ok(glob) => _ = excluded.add(glob),
                Err(cause) => {
                    log::debug!("for the host, too, this pattern matches nothing: {cause}")
                }
            }
        }
        self.surveyor.excluded = excluded.build().unwrap_or_default();
    }

    fn load(&mut self, source: &'static Source) {
        let (places, mut files): (Vec<_>, Vec<_>) = self.admitted_files(source).into_iter().unzip();
        if let Some(first) = files.first_mut() {
            first.wording.add(&source.preamble);
        }
        for cap in &source.caps {
            let (is_private, size) = (self.surveyor.is_private, cap.size_under(&self.settings));
            let cutter = Cutter {
                is_private,
                host: self.host,
                kind: source.kind,
                cap,
                size,
            };
            self.surveyor.survey.cuts.extend(cutter.apply(&mut files));
        }
        for (place, file) in places.iter().zip(files) {
            if file.is_listed() {
                self.surveyor.survey.files.push(file);
            } else {
                self.send_whole(file, place, source);
            }
        }
    }

    /// The files of a source, each in the form in which the host would send it.
    fn admitted_files(&mut self, source: &Source) -> Vec<(Place, Loaded)> {
        let mut admitted = Vec::new();
        let mut list = ListSoFar::default();
        for place in self.places(source) {
            let via = if source.lists.is_some() {
                Via::Listed(source.kind)
            } else {
                Via::Host(source.kind)
            };
            let Some(mut file) = self.surveyor.open(&place, via) else {
                continue;
            };
            let fields = listing::fields_of(&file);
            if !source.admits(&fields) || self.instruction_files.contains(&file.real) {
                continue;
            }
            let is_new = match &source.lists {
                Some(listing) => list.describe(&mut file, &fields, source, listing),
                None => self.prepare_whole(&mut file, source),
            };
            admitted.extend(is_new.then_some((place, file)));
        }
        admitted
    }

    /// Returns `false` for a copy that the host passes over.
    fn prepare_whole(&mut self, file: &mut Loaded, source: &Source) -> bool {
        let profile = self.host.profile();
        strip(file, &source.strips);
        file.wording = source
            .around
            .as_ref()
            .unwrap_or(&profile.around)
            .about(&file.path);
        self.instruction_files.insert(file.real.clone());
        !profile.skips_copies
            || self
                .instruction_texts
                .insert(xxh3_64(file.text.trim().as_bytes()))
    }

    fn send_whole(&mut self, file: Loaded, place: &Place, source: &Source) {
        let rules = self.host.profile().imports.as_ref();
        let number = match self.surveyor.numbers.get(&file.real) {
            None => self.surveyor.add(file),
            Some(_) if rules.is_none_or(|rules| rules.repeats == Repeats::Once) => return,
            Some(&imported) => {
                self.surveyor.survey.files[imported].copies += 1;
                imported
            }
        };
        if let Some(follower) = self.follower.as_mut().filter(|_| !source.ignores_imports) {
            follower.follow(&mut self.surveyor, number, place, &source.strips);
        }
    }

    /// The files that a source names.
    fn places(&mut self, source: &Source) -> Vec<Place> {
        let patterns = [source.files.clone(), self.named_in_settings(source)].concat();
        let mut places = self.find(&patterns, source.folders, source.first_only);
        let is_users_and_loaded = |place: &Place| {
            let real = self.surveyor.disk.real(place);
            place.is_users && real.is_some_and(|real| self.instruction_files.contains(&real))
        };
        if places.iter().all(is_users_and_loaded) {
            places = self.find(&source.fallback, source.folders, source.first_only);
        }
        places.retain(|place| {
            source.lists.is_some() || !self.surveyor.excluded.is_match(&place.path)
        });
        places
    }

    fn named_in_settings(&mut self, source: &Source) -> Vec<String> {
        let survey = &mut self.surveyor.survey;
        let mut named = self.settings.strings(source.setting.as_deref());
        named.retain(|pattern| !pattern.contains("://"));
        // The checkout may have written these, so they must not pass for the user's own.
        let leads_out = |pattern: &mut String| {
            pattern.starts_with("~/")
                || Path::new(pattern).has_root()
                || paths::follow("", pattern).is_none()
        };
        for pattern in named.extract_if(.., leads_out) {
            let message =
                "not counted: the host's settings name it, but it lies outside the project";
            survey
                .notices
                .push(Diagnostic::new(&pattern, 1, Rule::OutsideImport, message));
        }
        if named.len() > limits::IMPORTS {
            named.truncate(limits::IMPORTS);
            let cause = Error::invalid(format!(
                "what it names past the limit of {}",
                limits::IMPORTS
            ));
            survey.not_counted(source.setting.as_deref().unwrap_or_default(), cause);
        }
        named
    }

    fn find(&mut self, patterns: &[String], folders: Folders, first_only: bool) -> Vec<Place> {
        let Surveyor { disk, survey, .. } = &mut self.surveyor;
        let mut places = Vec::new();
        for folder in disk.folders(folders) {
            let before = places.len();
            for pattern in patterns {
                match disk.find(folder, pattern) {
                    Ok(found) => places.extend(found),
                    Err(error) => survey.not_counted(pattern, error),
                }
            }
            if first_only {
                places.truncate(before + 1);
            }
        }
        places
    }

    fn mind_agents_file(&mut self) {
        let Surveyor { disk, survey, .. } = &mut self.surveyor;
        let found = (
            disk.root.resolve(AGENTS_FILE),
            disk.root.read_optional(AGENTS_FILE),
        );
        let (Ok(real), Ok(Some(text))) = found else {
            return;
        };
        if survey.holder_of(&real, &text).is_none() {
            let place = if disk.current == disk.root.path() {
                ""
            } else {
                " when started in this folder"
            };
            let message = format!("{} does not load this file{place}", self.host.title());
            survey.notices.push(Diagnostic::new(
                AGENTS_FILE,
                1,
                Rule::AgentsFileUnread,
                message,
            ));
        }
    }
}

/// What one of a host's lists holds so far.
#[derive(Default)]
struct ListSoFar {
    files: HashSet<PathBuf>,
    names: HashSet<String>,
    folders: HashSet<String>,
}

impl ListSoFar {
    /// Turns a file into its line. Returns `false` if the list has it, or its name, already.
    fn describe(
        &mut self,
        file: &mut Loaded,
        fields: &Node,
        source: &Source,
        listing: &Listing,
    ) -> bool {
        let is_new_name = self.names.insert(listing::identity(file, fields, listing));
        if !self.files.insert(file.real.clone()) || !(is_new_name || listing.namesakes) {
            return false;
        }
        let path = file.path.clone();
        let (folder, below) = split_at_searched_folder(&path, &source.files);
        listing::describe(file, fields, below, listing);
        file.wording = source.around.clone().unwrap_or_default().about(&path);
        if self.folders.insert(folder.into()) {
            file.wording.add(&listing.per_folder.about(folder));
        }
        true
    }
}

/// The folder in which one of the `globs` found `path`, and the rest of the path.
fn split_at_searched_folder<'p>(path: &'p str, globs: &[String]) -> (&'p str, &'p str) {
    let mut searched = globs.iter().map(|glob| paths::fixed_part(glob));
    let end = searched
        .find_map(|folder| Some(path.find(folder)? + folder.len()))
        .unwrap_or(0);
    (&path[..end], path[end..].trim_start_matches('/'))
}
