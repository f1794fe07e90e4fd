//! Works through the sources in a host's profile.

use std::path::Path;

use foldhash::HashSet;
use globset::{GlobBuilder, GlobSetBuilder};

use super::caps::Cutter;
use super::disk::Place;
use super::imports::block_comments;
use super::loaded::Loaded;
use super::profile::{Folders, Listing, Source, Stripped};
use super::settings::{self, Settings};
use super::survey::{PrivacyTest, Survey, Surveyor};
use super::{AGENTS_FILE, Host};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::tokens::Tokenizer;
use crate::base::{limits, paths};
use crate::document::{Document, FileRole, Frontmatter, Node};
use crate::index::store::keys::file_name;

/// What `host` loads by itself when started in `folder`. This needs no index.
pub fn of_host(root: &Root, host: Host, folder: &str, user: bool, is_private: PrivacyTest) -> Result<Survey> {
    let profile = host.profile();
    let mut surveyor = Surveyor::new(root, folder, user, is_private)?;
    surveyor.disk.host_home = profile.home.as_ref();
    surveyor.imports = profile.imports;
    let settings = surveyor.settings(&profile.settings);
    surveyor.exclude(&settings.strings(profile.exclude_setting.as_deref()));
    for source in &profile.sources {
        surveyor.load(host, source, &settings);
    }
    // A file that is imported whole is counted once, like any other.
    let files = &surveyor.survey.files;
    let whole: HashSet<_> = files.iter().filter(|it| !it.is_listed()).map(|it| it.real.clone()).collect();
    surveyor.survey.files.retain(|file| !file.is_listed() || !whole.contains(&file.real));
    surveyor.mind_agents_file(host);
    Ok(surveyor.finish())
}

impl Surveyor<'_> {
    fn settings(&mut self, files: &[String]) -> Settings {
        let mut settings = Settings::default();
        for pattern in files {
            for place in self.find(std::slice::from_ref(pattern), Folders::Root, false) {
                let Some(file) = self.open(&place, "settings") else { continue };
                match settings::parse(&file.path, &file.text) {
                    Ok(values) => settings.0.push(values),
                    Err(problem) => self.survey.problems.push(problem),
                }
            }
        }
        settings
    }

    fn exclude(&mut self, patterns: &[String]) {
        // For the host, too, a pattern that is not valid matches nothing.
        let globs =
            patterns.iter().filter_map(|it| GlobBuilder::new(it).literal_separator(true).build().ok());
        let mut set = GlobSetBuilder::new();
        globs.for_each(|glob| _ = set.add(glob));
        self.excluded = set.build().unwrap_or_default();
    }

    fn find(&mut self, patterns: &[String], folders: Folders, first_only: bool) -> Vec<Place> {
        let mut places = Vec::new();
        for folder in self.disk.folders(folders) {
            let before = places.len();
            for pattern in patterns {
                match self.disk.find(folder, pattern) {
                    Ok(found) => places.extend(found),
                    Err(error) => self.survey.not_counted(pattern, error),
                }
            }
            if first_only {
                places.truncate(before + 1);
            }
        }
        places
    }

    /// The files that a source names, but for those that an earlier one has loaded.
    fn places(&mut self, source: &Source, settings: &Settings) -> Vec<Place> {
        let mut named = settings.strings(source.setting.as_deref());
        named.retain(|pattern| !pattern.contains("://"));
        // The checkout may have written these, so they must not pass for the user's own.
        let leads_out = |pattern: &mut String| {
            pattern.starts_with("~/") || Path::new(pattern).has_root() || paths::follow("", pattern).is_none()
        };
        for pattern in named.extract_if(.., leads_out) {
            let message = "not counted: the host's settings name it, but it lies outside the project";
            self.survey.notices.push(Diagnostic::new(&pattern, 1, Rule::OutsideImport, message));
        }
        if named.len() > limits::IMPORTS {
            named.truncate(limits::IMPORTS);
            let cause = Error::invalid(format!("what it names past the limit of {}", limits::IMPORTS));
            self.survey.not_counted(source.setting.as_deref().unwrap_or_default(), cause);
        }
        let mut places = self.find(&[&source.files[..], &named].concat(), source.folders, source.first_only);
        let is_users_loaded = |place: &Place| {
            place.is_users && self.disk.real(place).is_some_and(|it| self.survey.file(&it).is_some())
        };
        if places.iter().all(is_users_loaded) {
            places = self.find(&source.fallback, source.folders, source.first_only);
        }
        places.retain(|place| source.lists.is_some() || !self.excluded.is_match(&place.path));
        places
    }

    fn load(&mut self, host: Host, source: &Source, settings: &Settings) {
        let (mut files, mut places) = (Vec::new(), Vec::new());
        let (mut names, mut seen) = (HashSet::default(), HashSet::default());
        for place in self.places(source, settings) {
            let Some(mut file) = self.open(&place, &source.via) else { continue };
            let Frontmatter { fields, .. } = Frontmatter::of_markdown(&file.text);
            if !source.admits(&fields) || !seen.insert(file.real.clone()) {
                continue;
            }
            if let Some(listing) = &source.lists {
                let name = fields.get("name").and_then(Node::text);
                let name = name.unwrap_or(file_name(&file.path, FileRole::of(&file.path))).to_owned();
                if !names.insert(name.clone()) && !listing.namesakes {
                    continue;
                }
                describe(&mut file, &name, &fields, listing);
            }
            strip(&mut file, &source.strips);
            files.push(file);
            places.push(place);
        }
        for cap in &source.caps {
            let size = settings.number(cap.setting.as_deref()).unwrap_or(cap.size);
            let cutter = Cutter { is_private: self.is_private, host, cap, size, noun: &source.via };
            self.survey.cuts.extend(cutter.apply(&mut files));
        }
        for (file, place) in files.into_iter().zip(places) {
            if file.is_listed() {
                self.survey.files.push(file);
            } else if self.survey.file(&file.real).is_none() {
                self.survey.files.push(file);
                self.follow_imports(self.survey.files.len() - 1, &place, 0, &|it| strip(it, &source.strips));
            }
        }
    }

    fn mind_agents_file(&mut self, host: Host) {
        let root = self.disk.root;
        let (Ok(real), Ok(Some(text))) = (root.resolve(AGENTS_FILE), root.read_optional(AGENTS_FILE)) else {
            return;
        };
        if self.survey.holder_of(&real, &text).is_none() {
            let mut message = format!("{} does not load this file", host.title());
            if self.imports.is_some() {
                message += &format!("; `ctxdex init --agent {}` imports it", host.name());
            }
            self.survey.notices.push(Diagnostic::new(AGENTS_FILE, 1, Rule::AgentsFileUnread, message));
        }
    }
}

/// Turns a file into its line in one of the host's lists.
fn describe(file: &mut Loaded, name: &str, fields: &Node, listing: &Listing) {
    let values = listing.fields.iter().filter_map(|it| fields.get(it)).flat_map(Node::items);
    let mut description = values.filter_map(Node::text).collect::<Vec<_>>().join(" ");
    if description.is_empty() && listing.or_opening {
        let document = Document::parse(
            &file.path,
            std::mem::take(&mut file.text),
            FileRole::Document,
            Tokenizer::default(),
        );
        description = document.summary.unwrap_or_default();
    }
    file.label = Some(match listing.path {
        true => format!("- {name} ({}): ", file.path),
        false => format!("- {name}: "),
    });
    file.via += " description";
    (file.end, file.text, file.is_crlf) = (description.len(), description, false);
}

fn strip(file: &mut Loaded, parts: &[Stripped]) {
    let mut start = 0;
    if parts.contains(&Stripped::Frontmatter) {
        start = Frontmatter::of_markdown(&file.text).body_start;
        file.stripped.push(0..start);
    }
    if parts.contains(&Stripped::Comments) {
        let comments = block_comments(&file.text[start..]);
        file.stripped.extend(comments.into_iter().map(|it| start + it.start..start + it.end));
    }
}
