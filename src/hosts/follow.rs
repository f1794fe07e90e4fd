//! Follows the imports of a loaded file, as its host does.

use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::Via;
use super::disk::Place;
use super::imports::{Import, block_comments, find_imports};
use super::loaded::Loaded;
use super::profile::{Imports, Repeats, Stripped};
use super::survey::Surveyor;
use super::wording::Wording;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::{limits, paths, text};
use crate::document::Frontmatter;

const TARGET_CHARS: usize = 200;
/// Files that import each other many times over multiply at each hop.
const REPEATED_IMPORTS: usize = 10 * limits::IMPORTS;

pub(super) struct Follower {
    rules: &'static Imports,
    around: Wording,
    /// The files, by their place in the survey, from the instruction file to the present one.
    chain: Vec<usize>,
    /// The files that the present instruction file has led to.
    reached: HashSet<usize>,
    /// What has been read from each file so far.
    importers: HashMap<usize, Rc<Importer>>,
    repeated_imports: usize,
    /// Files past the last hop, which matter unless a shorter way leads to them.
    too_deep: Vec<(PathBuf, Diagnostic)>,
}

struct Importer {
    path: String,
    is_private: bool,
    imports: Vec<Import>,
}

impl Follower {
    /// `around` is what the host writes around any file.
    pub fn new(rules: &'static Imports, around: Wording) -> Self {
        Self {
            rules,
            around: rules.around.clone().unwrap_or(around),
            chain: Vec::new(),
            reached: HashSet::default(),
            importers: HashMap::default(),
            repeated_imports: 0,
            too_deep: Vec::new(),
        }
    }

    /// Adds what the instruction file with this `number` imports, depth first.
    pub fn follow(
        &mut self,
        surveyor: &mut Surveyor,
        number: usize,
        place: &Place,
        strips: &[Stripped],
    ) {
        self.reached = HashSet::from_iter([number]);
        self.enter(surveyor, number, place, strips);
    }

    pub fn finish(self, surveyor: &mut Surveyor) {
        let unloaded = self
            .too_deep
            .into_iter()
            .filter(|(real, _)| !surveyor.numbers.contains_key(real));
        surveyor
            .survey
            .notices
            .extend(unloaded.map(|(_, notice)| notice));
    }

    fn enter(
        &mut self,
        surveyor: &mut Surveyor,
        number: usize,
        place: &Place,
        strips: &[Stripped],
    ) {
        let is_repeat = self.importers.contains_key(&number);
        let importer = self.importer(surveyor, number);
        if is_repeat {
            self.repeated_imports += importer.imports.len();
            if self.repeated_imports > REPEATED_IMPORTS {
                let message = format!(
                    "not all of its repeats are counted: the limit is {REPEATED_IMPORTS} imports"
                );
                surveyor.survey.problems.push(Diagnostic::new(
                    &importer.path,
                    1,
                    Rule::Unreadable,
                    message,
                ));
                return;
            }
        }
        self.chain.push(number);
        for import in &importer.imports {
            let target = surveyor.disk.imported(place, &import.target);
            match surveyor.disk.real(&target) {
                Some(real) if real.is_file() => {
                    if let Some(imported) =
                        self.load(surveyor, &importer, import, &target, real, strips)
                    {
                        self.enter(surveyor, imported, &target, strips);
                    }
                }
                _ if is_repeat => {}
                real => self.report_failure(surveyor, number, &importer, import, real.is_some()),
            }
        }
        self.chain.pop();
    }

    /// Sends the file at `target` once more if the host would, and returns its place in the survey.
    fn load(
        &mut self,
        surveyor: &mut Surveyor,
        importer: &Importer,
        import: &Import,
        target: &Place,
        real: PathBuf,
        strips: &[Stripped],
    ) -> Option<usize> {
        if !self.admits(surveyor, target) {
            return None;
        }
        if self.chain.len() > self.rules.hops {
            let cause = format!(
                "is not loaded: imports are followed for {} hops",
                self.rules.hops
            );
            self.too_deep
                .push((real, importer.notice(import, Rule::BrokenImport, &cause)));
            return None;
        }
        if let Some(&number) = surveyor.numbers.get(&real) {
            let is_sent_again = match self.rules.repeats {
                Repeats::Once => false,
                Repeats::OncePerFile => self.reached.insert(number),
                Repeats::Always => !self.chain.contains(&number),
            };
            surveyor.survey.files[number].copies += usize::from(is_sent_again);
            return is_sent_again.then_some(number);
        }
        let mut file = surveyor.open(
            target,
            Via::Import {
                path: importer.path.clone(),
                line: import.line,
            },
        )?;
        strip(&mut file, strips);
        file.wording = self.around.about(&file.path);
        let number = surveyor.add(file);
        self.reached.insert(number);
        Some(number)
    }

    fn admits(&self, surveyor: &Surveyor, target: &Place) -> bool {
        let is_in_reach = !self.rules.below_start_only
            || target.is_users
            || target.path.starts_with(&surveyor.disk.current);
        let extension = target
            .path
            .extension()
            .map(|extension| extension.to_string_lossy().to_lowercase());
        let is_text = match (&self.rules.extensions, extension) {
            (Some(known), Some(extension)) => known.contains(&extension),
            _ => true,
        };
        is_in_reach && is_text && !surveyor.excluded.is_match(&target.path)
    }

    fn report_failure(
        &self,
        surveyor: &mut Surveyor,
        number: usize,
        importer: &Importer,
        import: &Import,
        is_in_bounds: bool,
    ) {
        if let Some(failed) = &self.rules.failed {
            surveyor.survey.files[number]
                .wording
                .add(&failed.about(paths::name(&import.target)));
        }
        let notice = if is_in_bounds {
            import
                .is_meant_as_file()
                .then(|| importer.notice(import, Rule::BrokenImport, "names no file"))
        } else {
            let cause = "leads outside the project, and is not counted";
            let is_path = import.is_meant_as_file() || import.target.starts_with('/');
            is_path.then(|| importer.notice(import, Rule::OutsideImport, cause))
        };
        surveyor.survey.notices.extend(notice);
    }

    fn importer(&mut self, surveyor: &mut Surveyor, number: usize) -> Rc<Importer> {
        let read = || {
            let file = &surveyor.survey.files[number];
            let mut imports = find_imports(&file.text[..file.end], self.rules.syntax);
            if let Some(Import { line, .. }) = imports.get(limits::IMPORTS) {
                let message = format!(
                    "imports from here on are not counted: the limit is {} a file",
                    limits::IMPORTS
                );
                surveyor.survey.problems.push(Diagnostic::new(
                    &file.path,
                    *line,
                    Rule::Unreadable,
                    message,
                ));
                imports.truncate(limits::IMPORTS);
            }
            let is_private = !imports.is_empty() && (surveyor.is_private)(&file.path, &file.text);
            Rc::new(Importer {
                path: file.path.clone(),
                is_private,
                imports,
            })
        };
        self.importers.entry(number).or_insert_with(read).clone()
    }
}

impl Importer {
    fn notice(&self, import: &Import, rule: Rule, cause: &str) -> Diagnostic {
        let name = if self.is_private {
            "an import".into()
        } else {
            format!("@{}", text::one_line(&import.target, TARGET_CHARS))
        };
        Diagnostic::new(&self.path, import.line, rule, format!("{name} {cause}"))
    }
}

/// Marks the parts of `file` that its host takes out.
pub(super) fn strip(file: &mut Loaded, parts: &[Stripped]) {
    let mut start = 0;
    if parts.contains(&Stripped::Frontmatter) {
        start = Frontmatter::of_markdown(&file.text).body_start;
        file.stripped.push(0..start);
    }
    if parts.contains(&Stripped::Comments) {
        let comments = block_comments(&file.text[start..]);
        file.stripped.extend(
            comments
                .into_iter()
                .map(|comment| start + comment.start..start + comment.end),
        );
    }
}
