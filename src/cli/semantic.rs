//! The switch for search by meaning, shared by the commands that rank.

#[derive(clap::Args)]
pub struct SemanticArgs {
    /// Rank by meaning as well as by words; needs `ctxdex index --semantic`
    #[arg(long, overrides_with = "no_semantic")]
    semantic: bool,
    /// Rank by words alone, whatever the config says
    #[arg(long)]
    no_semantic: bool,
}

impl From<SemanticArgs> for Option<bool> {
    fn from(args: SemanticArgs) -> Self {
        (args.semantic || args.no_semantic).then_some(args.semantic)
    }
}
