//! `ctxdex packet pick`

use ctxdex::delegate::run::PickRequest;

/// Record which of some rival results wins, and cancel the others
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex packet pick jitter --because 'Only this one caps the wait' --keep 'The seeded test'")]
pub struct Args {
    /// The ID of the order that wins
    winner: String,
    /// An order that loses [default: all of the winner's rivals]
    #[arg(long, value_name = "ID")]
    over: Vec<String>,
    /// How the results compare; give one for each acceptance criterion, in their order
    #[arg(long, value_name = "TEXT")]
    because: Vec<String>,
    /// Something that is worth keeping from a result that loses
    #[arg(long, value_name = "TEXT")]
    keep: Vec<String>,
    /// The run's folder [default: .delegation]
    #[arg(long, value_name = "DIR")]
    run: Option<String>,
}

impl From<Args> for PickRequest {
    fn from(args: Args) -> Self {
        Self {
            winner: args.winner,
            losers: args.over,
            run: args.run,
            findings: args.because,
            keep: args.keep,
        }
    }
}
