//! Why a host loads a file, and what it cuts.

use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::base::text::{counted, thousands};
use crate::hosts::caps::Reach;
use crate::hosts::{Cut, SourceKind, Unit, Via};

const NAMED_LOSSES: usize = 8;

impl fmt::Display for SourceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Instructions => "instructions",
            Self::UserInstructions => "user instructions",
            Self::InstructionsSetting => "instructions setting",
            Self::Rule => "rule",
            Self::Memory => "memory",
            Self::Skill => "skill",
            Self::Subagent => "subagent",
        })
    }
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host(kind) => write!(f, "{kind}"),
            Self::Listed(kind) => write!(f, "{kind} description"),
            Self::Import { path, line } => write!(f, "import at {path}:{line}"),
            Self::AlwaysLoad => f.write_str("always_load"),
            Self::Handover => f.write_str("handover"),
            Self::Opening => f.write_str("the rest of the opening context"),
            Self::Server(name) => write!(f, "MCP server {name}"),
            Self::FileTree => f.write_str("list of the folder's files"),
        }
    }
}

impl Serialize for Via {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(self)
    }
}

impl Unit {
    /// `3 lines`.
    pub(super) fn amount(self, count: usize) -> String {
        let noun = match self {
            Self::Bytes => "byte",
            Self::Characters => "character",
            Self::Lines => "line",
        };
        counted(count, noun)
    }
}

impl Cut {
    /// What is lost and why, in a sentence.
    pub fn message(&self) -> String {
        let (host, kind) = (self.host.title(), self.kind);
        let (cap, excess) = (self.unit.amount(self.cap), self.unit.amount(self.excess));
        let mut message = match (self.rule.on, self.is_of_list) {
            (Reach::Whole, false) => {
                format!("{host} skips a file over {cap}, and this one has {excess}")
            }
            (Reach::Each, false) => {
                format!("{host} reads {cap} of this file, and drops {excess} from here")
            }
            (Reach::All, false) => {
                format!("{host} reads {cap} of {kind} in all, and drops {excess} from here")
            }
            (Reach::Whole, true) => {
                format!(
                    "{host} skips a {kind} whose description is over {cap}, and this one has {excess}"
                )
            }
            (Reach::Each, true) => {
                format!("{host} lists {cap} of a {kind}'s description, and drops {excess}")
            }
            (Reach::All, true) => {
                let descriptions = counted(self.lost.len(), "description");
                format!(
                    "{host} caps its {kind} list at {cap}, and drops {excess} of {descriptions}"
                )
            }
        };
        if !self.is_of_list && !self.lost.is_empty() {
            let (named, rest) = self.lost.split_at(self.lost.len().min(NAMED_LOSSES));
            message += &format!("; lost: {}", named.join(", "));
            if !rest.is_empty() {
                message += &format!(" and {} more", thousands(rest.len()));
            }
        }
        message.extend(self.rule.note.iter().map(|note| format!(" ({note})")));
        message.extend(
            self.rule
                .setting
                .iter()
                .map(|name| format!(" (its {name} raises the cap)")),
        );
        message
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path, self.line, self.message())
    }
}

impl Serialize for Cut {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let mut object = output.serialize_struct("Cut", 8)?;
        object.serialize_field("path", &self.path)?;
        object.serialize_field("line", &self.line)?;
        object.serialize_field("cap", &self.cap)?;
        object.serialize_field("unit", &self.unit)?;
        object.serialize_field("excess", &self.excess)?;
        object.serialize_field("lost", &self.lost)?;
        object.serialize_field("message", &self.message())?;
        object.serialize_field("is_of_list", &self.is_of_list)?;
        object.end()
    }
}
