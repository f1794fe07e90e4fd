//! The command line. Each command is a file with its arguments and a `run`.

mod agent;
mod budget;
mod check;
mod completions;
mod dashes;
mod filter;
mod get;
mod groom;
mod hook;
mod index;
mod init;
mod list;
mod load;
mod map;
mod mcp;
mod mv;
mod packet;
mod search;
mod semantic;
mod session;
mod slim;
mod start;
mod suggest;
mod usage;
mod vote;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use ctxdex::Result;

use self::session::{Outcome, Session};

/// Index a project's context tree, and hand agents just what a task needs
#[derive(Parser)]
#[command(
    name = "ctxdex",
    version,
    after_help = "\
Examples:
  ctxdex index                    Write the INDEX.md pages
  ctxdex budget                   See what every session starts with
  ctxdex search retry policy      Find a document

Exit status: 0 fine, 1 a finding, 2 could not run."
)]
struct Cli {
    /// The project's root [default: found from the current folder]
    #[arg(short = 'C', global = true, value_name = "DIR", display_order = 100)]
    root: Option<PathBuf>,
    /// Print JSON, for scripts
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Index(index::Args),
    Map(map::Args),
    List(list::Args),
    Search(search::Args),
    Get(get::Args),
    Load(load::Args),
    Suggest(suggest::Args),
    Packet(packet::Args),
    Vote(vote::Args),
    Budget(budget::Args),
    Slim(slim::Args),
    Start(start::Args),
    Init(init::Args),
    Mcp(mcp::Args),
    Watch(watch::Args),
    Groom(groom::Args),
    Mv(mv::Args),
    Usage(usage::Args),
    Check(check::Args),
    Completions(completions::Args),
}

pub fn run() -> ExitCode {
    let Cli {
        root,
        json,
        command,
    } = Cli::parse_from(dashes::shield(std::env::args_os()));
    let is_verbatim = matches!(
        command,
        Command::Get(_) | Command::Load(_) | Command::Suggest(_) | Command::Start(_)
    ) || matches!(&command, Command::Packet(args) if args.prints_documents());
    session::exit_code(dispatch(command, &Session::new(root, json, is_verbatim)))
}

fn dispatch(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Index(args) => args.run(session),
        Command::Map(args) => args.run(session),
        Command::List(args) => args.run(session),
        Command::Search(args) => args.run(session),
        Command::Get(args) => args.run(session),
        Command::Load(args) => args.run(session),
        Command::Suggest(args) => args.run(session),
        Command::Packet(args) => args.run(session),
        Command::Vote(args) => args.run(session),
        Command::Budget(args) => args.run(session),
        Command::Slim(args) => args.run(session),
        Command::Start(args) => args.run(session),
        Command::Init(args) => args.run(session),
        Command::Mcp(args) => args.run(session),
        Command::Watch(args) => args.run(session),
        Command::Groom(args) => args.run(session),
        Command::Mv(args) => args.run(session),
        Command::Usage(args) => args.run(session),
        Command::Check(args) => args.run(session),
        Command::Completions(args) => args.run(session),
    }
}
