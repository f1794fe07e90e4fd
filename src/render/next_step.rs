//! The hint that follows an error.

use std::fmt;

use super::{Render, Surface, serialize_as_sentence};
use crate::base::next_step::NextStep;
use crate::base::text::shell_word;

serialize_as_sentence!(NextStep);

impl Render for NextStep {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let output = surface.option("output");
        match self {
            Self::Advice(advice) => f.write_str(advice),
            Self::NameProject => {
                f.write_str("run ctxdex inside a project, name one with -C, or put a ctxdex.toml here")
            }

            Self::Search(words) => match surface {
                Surface::Cli => write!(f, "try `ctxdex search {}`", shell_word(words)),
                Surface::Mcp => write!(f, "try search_entities for `{}`", shell_word(words)),
            },

            Self::RetryDownload => {
                f.write_str("try again, set HF_ENDPOINT to a mirror, or name a model's folder with --model")
            }
            Self::NameOutsideModel => {
                f.write_str("name a folder outside the project with --model or CTXDEX_MODEL")
            }
            Self::UseStandardModel => {
                f.write_str("`ctxdex index --semantic --model default` uses the standard model")
            }
            Self::BuildWithSemantic => f.write_str("build it with `--features semantic`"),

            Self::StartWithoutHook => {
                f.write_str("`ctxdex init` tells the agent, in AGENTS.md, to run `ctxdex start`")
            }
            Self::DiffInRepository => f.write_str("--diff works in a git repository"),

            Self::ChooseAnotherOutput => write!(f, "choose another {output}"),
            Self::ReplaceRoster => write!(f, "edit it, delete it, or choose another {output}"),
            Self::MakePacketFit => {
                write!(f, "raise {}, or name a part: FILE#Section or FILE:10-40", surface.option("tokens"))
            }
            Self::WriteOrder => f.write_str("`ctxdex packet order` writes one"),
        }
    }
}
