//! `ctxdex vote`

use ctxdex::Result;
use ctxdex::delegate::vote::{self, CastRequest, Decision, OpenRequest, Verdict};

use super::session::{Outcome, Session};

/// Have several models judge one plan or decision
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex vote open docs/plan.md --voters claude,codex,gemini --pass 'architect and security' --pass tests
  ctxdex vote cast docs/plan.md --agent codex --pass tests --verdict approve --score 0.8
  ctxdex vote decide docs/plan.md")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Open(OpenArgs),
    Cast(CastArgs),
    /// Count the votes, and record the decision; exit 1 while the vote is open
    #[command(after_help = "\
Examples:
  ctxdex vote decide docs/plan.md")]
    Decide {
        /// The file or document that is voted on
        item: String,
    },
}

/// Open a vote, and print the brief of each pass
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex vote open docs/plan.md --voters claude,codex,gemini --pass 'architect and security' --pass tests")]
struct OpenArgs {
    /// The file or document to judge
    item: String,
    /// Who votes [default: those of the vote that is open]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    voters: Vec<String>,
    /// An angle from which every voter judges it [default: one pass, called overall]
    #[arg(long = "pass", value_name = "ANGLE")]
    passes: Vec<String>,
    /// Something else for the voters to read; add :10-40 or #Section for a part
    #[arg(long, value_name = "REF", num_args = 1..)]
    include: Vec<String>,
    /// The most that the packet may cost [default: a reviewer's cap, on top of the item]
    #[arg(long, value_name = "N")]
    tokens: Option<usize>,
    /// Put the text to read in the briefs, for voters that cannot open files
    #[arg(long)]
    inline: bool,
}

/// Cast one voter's vote in one pass
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex vote cast docs/plan.md --agent codex --pass tests --verdict reject --feedback 'No rollback test'
  ctxdex vote cast docs/plan.md --agent gemini --unavailable 'Out of quota'")]
struct CastArgs {
    /// The file or document that is voted on
    item: String,
    /// The voter
    #[arg(long, value_name = "NAME")]
    agent: String,
    /// The pass, if there are several
    #[arg(long, value_name = "ANGLE")]
    pass: Option<String>,
    /// approve or reject
    #[arg(long, required_unless_present = "unavailable")]
    verdict: Option<Verdict>,
    /// How sure the voter is, from 0 to 1, which is the vote's weight [default: 1]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    score: Option<f64>,
    /// The voter's reasons
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    feedback: Option<String>,
    /// Record that the voter cannot take part, in this pass or in all that it has not voted in
    #[arg(long, value_name = "REASON", conflicts_with_all = ["verdict", "score", "feedback"])]
    unavailable: Option<String>,
    /// The version that was judged, as the brief gives it; refuse the vote if the item has changed
    #[arg(long, value_name = "HASH")]
    item_version: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let snapshot = session.snapshot()?;
        let view = snapshot.view();
        match self.command {
            Command::Open(args) => session.print(&vote::open(view, &args.into())?),
            Command::Cast(args) => session.print(&vote::cast(view, &args.into())?),
            Command::Decide { item } => {
                let report = vote::decide(view, &item)?;
                session.print(&report)?;
                Ok(Outcome::finding_if(report.decision == Decision::Open))
            }
        }
    }
}

impl From<OpenArgs> for OpenRequest {
    fn from(args: OpenArgs) -> Self {
        let OpenArgs {
            item,
            voters,
            passes,
            include,
            tokens,
            inline,
        } = args;
        Self {
            item,
            voters,
            passes,
            include,
            tokens,
            inline,
        }
    }
}

impl From<CastArgs> for CastRequest {
    fn from(args: CastArgs) -> Self {
        Self {
            item: args.item,
            item_version: args.item_version,
            voter: args.agent,
            pass: args.pass,
            verdict: args.verdict.unwrap_or(Verdict::Unavailable),
            score: args.score,
            feedback: args.feedback.or(args.unavailable).unwrap_or_default(),
        }
    }
}
