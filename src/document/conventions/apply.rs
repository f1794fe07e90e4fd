//! Completes a parsed document with what its way of working says about it.

use super::status_line::{StatedState, Successor, parse_state, state_in_body};
use super::{Change, Convention};
use crate::base::config::FORMAT;
use crate::base::{paths, text};
use crate::document::{Document, FileRole, Link, Relation};

impl Document {
    /// Reads a state that is given in words, in a field or in the body, and names a part of a change.
    pub(in crate::document) fn with_conventions(mut self) -> Self {
        if self.role != FileRole::Document || self.is_entity() {
            return self;
        }
        let convention = Convention::of(&self.path);
        let stated = match self.state_field() {
            Some((line, written)) => {
                parse_state(written, line).filter(|stated| stated.successor.is_some())
            }
            None if convention.is_some_and(|convention| convention.status_line) => state_in_body(
                self.body(),
                text::line_at(&self.outline.text, self.body_start),
            ),
            None => None,
        };
        if let Some(StatedState { state, successor }) = stated {
            self.metadata.state = Some(state);
            let link = |Successor { name, line }| Link {
                target: name,
                line,
                relation: Relation::SupersededBy,
            };
            self.links.extend(successor.map(link));
        }
        if self.metadata.state.is_some() && self.metadata.kind.is_none() {
            self.metadata.kind = convention.and_then(|convention| convention.kind.clone());
        }
        // Every change has a `proposal` and `tasks`, so its own name must tell them apart.
        if self.title.eq_ignore_ascii_case(paths::stem(&self.path))
            && let Some(change) = Change::of(&self.path)
        {
            self.title = format!("{}: {}", change.name(), change.name_of_part(&self.path));
        }
        self
    }

    /// Takes a state from another file, unless its own frontmatter gives one.
    pub(crate) fn adopt_state(&mut self, state: &str) {
        if self.state_field().is_none() {
            self.metadata.state = Some(state.into());
        }
    }

    fn state_field(&self) -> Option<(usize, &str)> {
        let field = self.fields.first_field(&FORMAT.fields.state)?;
        Some((field.line, field.items().first()?.text()?))
    }
}
