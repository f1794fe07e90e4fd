//! The hint that follows an error.

use std::fmt;

use super::vote::item_word;
use super::{Render, Surface, serialize_as_sentence};
use crate::base::next_step::NextStep;
use crate::base::text::shell_word;

serialize_as_sentence!(NextStep);

impl Render for NextStep {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let output = surface.option("output");
        match self {
            Self::Advice(advice) => f.write_str(advice),
            Self::NameProject => f.write_str(
                "run ctxdex inside a project, name one with -C, or put a ctxdex.toml here",
            ),

            Self::WritePages => f.write_str("run `ctxdex index`"),

            Self::Search(words) => match surface {
                Surface::Cli => write!(f, "try `ctxdex search {}`", shell_word(words)),
                Surface::Mcp => write!(f, "try search_entities for `{}`", shell_word(words)),
            },

            Self::RetryDownload => f.write_str(
                "try again, set HF_ENDPOINT to a mirror, or name a model's folder with --model",
            ),
            Self::NameOutsideModel => {
                f.write_str("name a folder outside the project with --model or CTXDEX_MODEL")
            }
            Self::UseStandardModel => {
                f.write_str("`ctxdex index --semantic --model default` uses the standard model")
            }
            Self::BuildWithSemantic => f.write_str("build it with `--features semantic`"),

            Self::DiffInRepository => f.write_str("--diff works in a git repository"),

            Self::ChooseAnotherOutput => write!(f, "choose another {output}"),
            Self::ReplaceRoster => write!(f, "edit it, delete it, or choose another {output}"),
            Self::MakePacketFit => {
                write!(
                    f,
                    "raise {}, or name a part: FILE#Section or FILE:10-40",
                    surface.option("tokens")
                )
            }
            Self::WriteOrder => f.write_str("`ctxdex packet assign` writes one"),
            Self::CancelOrder(file) => {
                write!(
                    f,
                    "choose another {output}, or run `ctxdex packet cancel {}`",
                    shell_word(file)
                )
            }
            Self::AcceptOrder(file) => match surface {
                Surface::Cli => write!(f, "first run `ctxdex packet accept {}`", shell_word(file)),
                Surface::Mcp => write!(f, "first call accept_work with id={file}"),
            },
            Self::SeparateOrders(id) => match surface {
                Surface::Cli => {
                    write!(
                        f,
                        "narrow --allow, or add --depends-on {id} to run after it, or --rival-of {id}"
                    )
                }
                Surface::Mcp => write!(f, "narrow allow, or set depends_on={id} to run after it"),
            },
            Self::OpenVote(item) => {
                write!(f, "run `ctxdex vote open {} --voters A,B`", item_word(item))
            }
            Self::ReopenVote(item) => write!(
                f,
                "`ctxdex vote open {}` prints new briefs",
                item_word(item)
            ),
        }
    }
}
