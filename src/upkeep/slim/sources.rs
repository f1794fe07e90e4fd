//! The always-loaded files that may be changed, and why the others may not.

use super::blocks::{self, Block, Kind};
use super::lines::Lines;
use super::report::{Obstacle, ObstacleKind};
use super::scope::Tree;
use super::sessions::{Session, SessionFile};
use super::settings::{RuleForm, SETTINGS, is_among};
use super::signals::Matter;
use super::units::{self, Divider, Unit};
use super::wishes::Wish;
use crate::base::config::FORMAT;
use crate::base::error::Result;
use crate::base::paths;
use crate::base::tokens::Tokenizer;
use crate::document::{FileRole, Frontmatter};
use crate::hosts::imports::{ImportSyntax, find_imports};
use crate::hosts::{AGENTS_FILE, Host, Via};
use crate::index::View;

pub struct Source {
    /// With links followed.
    pub path: String,
    /// Every path by which it is loaded or can be linked to.
    pub names: Vec<String>,
    /// As it is on disk.
    pub original: String,
    pub file: Lines,
    pub blocks: Vec<Block>,
    pub imports: Vec<Import>,
    /// Whether the request lets it change.
    pub is_chosen: bool,
    /// Whether sessions get it only because another file imports it.
    is_imported: bool,
    /// Set if it is not divided, but stops being loaded as a whole.
    pub whole: Option<Whole>,
    /// One for each block.
    pub wishes: Vec<Option<Wish>>,
    /// Blocks that another source has too, each with that source.
    pub repeated_blocks: Vec<(usize, usize)>,
    pub units: Vec<Unit>,
}

/// How a file stops being loaded while it stays where it is.
#[derive(Clone, Copy)]
pub enum Whole {
    /// Its imports become links.
    Linked { takes_scope: bool },
    /// It is a host's rule, and gets the paths that it is about.
    Scoped(&'static RuleForm),
}

pub struct Import {
    /// Counted from 0.
    pub line: usize,
    pub written: String,
    pub target: String,
}

/// Reads the files of all `sessions`, each once. Those that cannot change are obstacles.
pub fn read(
    view: View,
    sessions: &[Session],
    tokenizer: Tokenizer,
) -> Result<(Vec<Source>, Vec<Obstacle>)> {
    let (mut sources, mut obstacles) = (Vec::<Source>::new(), Vec::<Obstacle>::new());
    for file in sessions.iter().flat_map(|session| &session.files) {
        if let Some(known) = sources
            .iter_mut()
            .find(|source| Some(&source.path) == file.real.as_ref())
        {
            known.is_imported &= file.via.importer().is_some();
            known
                .names
                .extend((!known.names.contains(&file.name)).then(|| file.name.clone()));
        } else if obstacles
            .iter()
            .all(|known| known.path.as_ref() != Some(&file.name))
        {
            match Source::read(view, file, tokenizer)? {
                Ok(source) => sources.push(source),
                Err(kind) => obstacles.push(Obstacle {
                    kind,
                    path: Some(file.name.clone()),
                    line: None,
                    tokens: 0,
                }),
            }
        }
    }
    Ok((sources, obstacles))
}

impl Source {
    fn read(
        view: View,
        loaded: &SessionFile,
        tokenizer: Tokenizer,
    ) -> Result<Result<Self, ObstacleKind>> {
        // Moving such a file's text would publish it.
        let Some(path) = loaded
            .real
            .clone()
            .filter(|_| view.hides_path(&loaded.name).is_none())
        else {
            return Ok(Err(ObstacleKind::Private));
        };
        if !view.root().exists(&path) {
            return Ok(Err(ObstacleKind::NotInstructions));
        }
        let original = String::from_utf8(view.root().read_bytes(&path)?).ok();
        let Some(original) = original.filter(|text| !text.replace("\r\n", "").contains('\r'))
        else {
            return Ok(Err(ObstacleKind::Encoding));
        };
        let file = Lines::of(&original);
        let text = file.plain(0..file.len());
        if view.hides_file(&path, &text).is_some() {
            return Ok(Err(ObstacleKind::Private));
        }
        let is_state = FileRole::of(&path) == FileRole::Page
            || FORMAT.layout.foreign_pages.contains(&path)
            || loaded.via == Via::Handover
            || paths::stem(&path).eq_ignore_ascii_case("handover");
        let is_imported = loaded.via.importer().is_some();
        if !is_imported && (is_state || !paths::is_markdown(&path)) {
            return Ok(Err(ObstacleKind::NotInstructions));
        }
        let blocks = blocks::of_file(&file, tokenizer);
        if blocks.first().is_some_and(says_generated) {
            return Ok(Err(ObstacleKind::Managed));
        }
        let mut names = vec![path.clone(), loaded.name.clone()];
        names.dedup();
        Ok(Ok(Self {
            imports: if paths::is_markdown(&path) {
                imports_of(view, &path, &text)
            } else {
                Vec::new()
            },
            whole: (is_state || !paths::is_markdown(&path))
                .then_some(Whole::Linked { takes_scope: false }),
            is_chosen: true,
            is_imported,
            wishes: vec![None; blocks.len()],
            repeated_blocks: Vec::new(),
            units: Vec::new(),
            path,
            names,
            original,
            file,
            blocks,
        }))
    }

    /// Settles whether the file is divided. A document that is only imported for reference, and a
    /// rule that is all about one folder, are best left in one piece.
    pub fn choose_form(&mut self, tree: &Tree) {
        let has_one_wish = self
            .wishes
            .iter()
            .all(|wish| *wish == self.wishes[0] && *wish != Some(Wish::Fixed));
        if self.whole.is_some() || self.is_entry_point() || self.blocks.is_empty() || !has_one_wish
        {
            return;
        }
        let unit = self.divider(tree, usize::MAX).whole(self.name());
        let has_frontmatter =
            Frontmatter::of_markdown(&self.file.plain(0..self.file.len())).body_start > 0;
        let is_for_people = is_among(paths::stem(&self.path), &SETTINGS.for_people);
        let form = SETTINGS
            .rule_forms
            .iter()
            .find(|form| paths::is_within(&self.path, &form.folder));
        // Such a rule has no map that could keep a warning in sight.
        let is_about_one_folder = unit.mentions.main_folder().is_some()
            && !unit.mentions.scope().is_empty()
            && unit.strong.is_empty();
        if self.is_imported
            && (is_for_people || matches!(unit.matter, Matter::Area | Matter::Reference))
        {
            self.whole = Some(Whole::Linked {
                takes_scope: !is_for_people && !has_frontmatter,
            });
        } else if let Some(form) =
            form.filter(|_| !self.is_imported && !has_frontmatter && is_about_one_folder)
        {
            self.whole = Some(Whole::Scoped(form));
        }
    }

    pub fn divide(&mut self, tree: &Tree, part_tokens: usize) {
        let divider = self.divider(tree, part_tokens);
        self.units = if self.blocks.is_empty() {
            Vec::new()
        } else if self.whole.is_some() {
            vec![divider.whole(self.name())]
        } else {
            divider.divide(Vec::from_iter(
                (!self.is_entry_point()).then(|| self.name()),
            ))
        };
    }

    pub fn is_managed(&self, line: usize) -> bool {
        self.blocks
            .iter()
            .any(|block| block.kind == Kind::Managed && block.lines.contains(&line))
    }

    fn divider<'a>(&'a self, tree: &'a Tree, part_tokens: usize) -> Divider<'a> {
        Divider {
            blocks: &self.blocks,
            wishes: &self.wishes,
            tree,
            part_tokens,
        }
    }

    /// Its title, or else the name of its file.
    fn name(&self) -> String {
        let title = units::title_of(&self.blocks).filter(|_| paths::is_markdown(&self.path));
        title
            .map_or(paths::name(&self.path), |(_, title)| title)
            .into()
    }

    /// Whether it is a host's main file, whose title says nothing of a subject.
    fn is_entry_point(&self) -> bool {
        let signs = Host::all()
            .flat_map(|host| &host.profile().signs)
            .map(|sign| paths::name(sign));
        signs
            .chain([AGENTS_FILE])
            .any(|sign| self.names.iter().any(|name| paths::name(name) == sign))
    }
}

/// A comment that opens a managed block speaks for that block alone, and is part of it.
fn says_generated(block: &Block) -> bool {
    let text = block.text.to_lowercase();
    block.kind == Kind::Other
        && text.starts_with("<!--")
        && SETTINGS
            .generated_marks
            .iter()
            .any(|mark| text.contains(mark))
}

fn imports_of(view: View, path: &str, text: &str) -> Vec<Import> {
    let found = find_imports(text, ImportSyntax::Markdown)
        .into_iter()
        .filter_map(|import| {
            let target = paths::follow(paths::parent(path), &import.target)
                .and_then(|target| view.root().real(&target).ok());
            let target = target
                .filter(|target| view.root().path().join(&**target).is_file())
                .map(|target| target.to_string());
            let is_outside =
                import.target.starts_with(['~', '/']) || import.target.starts_with("../");
            let target = target.or(is_outside.then(String::new))?;
            Some(Import {
                line: import.line - 1,
                written: import.target,
                target,
            })
        });
    found.collect()
}
