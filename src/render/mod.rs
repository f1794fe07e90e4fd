//! Words the library's reports, for the command line or for an MCP client.
//!
//! No other layer names a command, a flag or a tool.

mod budget;
mod check;
mod find;
mod gate;
mod get;
mod groom;
mod handout;
mod hosts;
mod init;
mod load;
mod moves;
mod next_step;
mod packet;
mod pages;
mod run;
mod semantic;
mod slim;
mod start;
mod suggest;
mod usage;
mod vote;
mod warnings;

use std::fmt;

pub use self::warnings::warning_lines;
use crate::base::text::thousands;

/// Where a text will be read, which decides how it names commands and options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// The command line, with commands and flags.
    Cli,
    /// An MCP client, with tools and their arguments.
    Mcp,
}

impl Surface {
    /// An option's name: `--limit`, or `limit`.
    pub fn option(self, name: &str) -> String {
        match self {
            Self::Cli => format!("--{name}"),
            Self::Mcp => name.into(),
        }
    }

    /// An option with its value: `--limit 0`, or `limit=0`.
    pub fn setting(self, name: &str, value: impl fmt::Display) -> String {
        match self {
            Self::Cli => format!("--{name} {value}"),
            Self::Mcp => format!("{name}={value}"),
        }
    }
}

/// The line that ends a list of `total` items of which only `shown` are printed, if any are left.
fn rest_in_json(total: usize, shown: usize) -> Option<String> {
    (total > shown).then(|| format!("and {} more (--json lists them)", thousands(total - shown)))
}

/// Something that can be put into words.
pub trait Render {
    /// Writes it for readers on `surface`.
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result;

    /// Its text for readers on `surface`, to print or to format.
    fn on(&self, surface: Surface) -> impl fmt::Display {
        fmt::from_fn(move |f| self.render(f, surface))
    }
}

/// Makes types that implement [`Render`] print as the CLI words them.
macro_rules! display_as_cli {
    ($($report:ty),+) => {$(
        impl std::fmt::Display for $report {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                $crate::render::Render::render(self, f, $crate::render::Surface::Cli)
            }
        }
    )+};
}

/// Makes notes print as the CLI words them, and serialise as that sentence.
macro_rules! serialize_as_sentence {
    ($($note:ty),+) => {$(
        $crate::render::display_as_cli!($note);

        impl serde::Serialize for $note {
            fn serialize<S: serde::Serializer>(&self, output: S) -> std::result::Result<S::Ok, S::Error> {
                output.collect_str(self)
            }
        }
    )+};
}

pub(crate) use {display_as_cli, serialize_as_sentence};
