//! Gates, and the next step for a piece of work.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Render, Surface, serialize_as_sentence};
use crate::base::text::shell_word;
use crate::delegate::run::{Gate, Next, OrderName};

serialize_as_sentence!(Next);

impl Render for Gate {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        let label = if self.stops() { "Stopped" } else { "Warning" };
        write!(f, "{label}: {self} [{}]", self.name())?;
        if let Self::Escalate { failures, .. } = self {
            for (number, failure) in (1..).zip(failures) {
                write!(f, "\n  {number}. {failure}")?;
            }
        }
        Ok(())
    }
}

impl Serialize for Gate {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let mut fields = output.serialize_struct("Gate", 5)?;
        fields.serialize_field("gate", self.name())?;
        fields.serialize_field("stops", &self.stops())?;
        fields.serialize_field("orders", self.orders())?;
        fields.serialize_field("message", &self.to_string())?;
        if let Self::Escalate { failures, .. } = self {
            fields.serialize_field("failures", failures)?;
        }
        fields.end()
    }
}

impl Render for Next {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let on_surface = |name: &OrderName, command: &str, tool: &str, argument: &str| match surface
        {
            Surface::Cli => command_for(name, command),
            Surface::Mcp => format!("{tool}({argument}=\"{}\")", name.id),
        };
        match self {
            Self::Accept(name) => {
                write!(
                    f,
                    "When it has finished: {}",
                    on_surface(name, "accept", "accept_work", "id")
                )
            }
            Self::Review(name) => {
                let call = on_surface(name, "assign --review", "build_packet", "review");
                write!(
                    f,
                    "It is not done until another agent has reviewed it: {call}"
                )
            }
            Self::Rework(name) => {
                let call = on_surface(name, "assign --id", "build_packet", "id");
                write!(f, "For a prompt that sends `{}` back: {call}", name.id)
            }
            Self::Pick(name) => {
                write!(
                    f,
                    "If {} is the best: {} --because REASON",
                    name.id,
                    command_for(name, "pick")
                )
            }
            Self::Merge { worktree, subject } => {
                let git = format!("git -C {}", shell_word(worktree));
                f.write_str("To merge it: ")?;
                if let Some(subject) = subject {
                    write!(
                        f,
                        "{git} add -A && {git} commit -qm {} && ",
                        shell_word(subject)
                    )?;
                }
                write!(
                    f,
                    "git merge --no-edit $({git} rev-parse HEAD) && {git} worktree remove ."
                )
            }
        }
    }
}

fn command_for(name: &OrderName, command: &str) -> String {
    let run = name
        .run
        .as_ref()
        .map(|folder| format!(" --run {}", shell_word(folder)));
    format!(
        "ctxdex packet {command} {}{}",
        shell_word(&name.id),
        run.unwrap_or_default()
    )
}
