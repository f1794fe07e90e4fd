//! Opens a vote, and gives the brief of each pass.

use serde::Serialize;

use super::ballot::BallotBox;
use super::poll::{Item, Poll, VOTER_ROLE, to_json};
use super::record;
use crate::base::error::{Error, Result};
use crate::base::text::unbroken;
use crate::delegate::packet::{Draft, PacketRequest, RoleDefaults, show_packet};
use crate::index::View;

const DEFAULT_PASS: &str = "overall";

/// The vote to open. To open one again prints its briefs, and may add voters or passes.
#[derive(Clone, Debug, Default)]
pub struct OpenRequest {
    /// The file or document to judge.
    pub item: String,
    /// Who votes. By default, those of the vote that is open.
    pub voters: Vec<String>,
    /// The angle of each pass. By default, those of the vote that is open, or else just one.
    pub passes: Vec<String>,
    /// What else the voters should read.
    pub include: Vec<String>,
    /// The packet's cap. By default, a reviewer's, and the cost of the item on top.
    pub tokens: Option<usize>,
    /// Whether the briefs hold the text to read, for voters that cannot open files.
    pub inline: bool,
}

/// The answer of [`open`].
#[derive(Clone, Debug, Serialize)]
pub struct OpenReport {
    /// The item's path.
    pub item: String,
    /// The version of its text.
    pub item_version: String,
    /// The folder that holds the vote.
    pub folder: String,
    /// The packet's file.
    pub packet: String,
    /// Who votes.
    pub voters: Vec<String>,
    /// The passes.
    pub passes: Vec<Pass>,
}

/// One angle on the item.
#[derive(Clone, Debug, Serialize)]
pub struct Pass {
    /// The angle.
    pub name: String,
    /// What every voter gets.
    pub brief: Brief,
}

/// All that a voter needs for one pass.
#[derive(Clone, Debug)]
pub struct Brief {
    /// The project's folder, as an absolute path.
    pub project: String,
    /// The item's path.
    pub item: String,
    /// The version of its text.
    pub item_version: String,
    /// The angle.
    pub pass: String,
    /// Who votes.
    pub voters: Vec<String>,
    /// The packet, as a prompt.
    pub assignment: String,
}

/// Writes a vote's poll and packet.
pub fn open(view: View, request: &OpenRequest) -> Result<OpenReport> {
    let item = Item::find(view, &request.item)?;
    let poll = poll_for(&item, request)?;
    let packet_file = item.folder.child("context_packet.json");
    let draft = Draft::new(view, &packet_request(view, &item, request)?, &packet_file)?;

    let mut plan = packet_file.plan();
    draft.add_to(&mut plan)?;
    plan.write(item.poll_file().reference(), &to_json(&poll))?;
    record::supersede_earlier(view, &item, &mut plan)?;
    plan.commit()?;

    let assignment = show_packet(view, &packet_file, request.inline)?.text;
    let pass = |name: &String| Pass {
        name: name.clone(),
        brief: Brief {
            project: view.root().path().display().to_string(),
            item: item.path.clone(),
            item_version: item.version.clone(),
            pass: name.clone(),
            voters: poll.voters.clone(),
            assignment: assignment.clone(),
        },
    };
    Ok(OpenReport {
        passes: poll.passes.iter().map(pass).collect(),
        folder: item.folder.to_string(),
        packet: packet_file.to_string(),
        item: item.path,
        item_version: item.version,
        voters: poll.voters,
    })
}

fn poll_for(item: &Item, request: &OpenRequest) -> Result<Poll> {
    let tidy = |names: &[String]| names.iter().map(|name| unbroken(name)).collect();
    let mut poll = Poll {
        item: item.path.clone(),
        voters: tidy(&request.voters),
        passes: tidy(&request.passes),
    };
    if item.poll_file().exists() {
        let earlier = item.poll()?;
        if poll.voters.is_empty() {
            poll.voters.clone_from(&earlier.voters);
        }
        if poll.passes.is_empty() {
            poll.passes.clone_from(&earlier.passes);
        }
        // Otherwise a dissent could be got rid of by opening the vote again.
        let ballots = BallotBox::read(item, &earlier)?;
        let dropped = ballots.current().filter(|ballot| {
            poll.voter(&ballot.voter)
                .and(poll.pass(&ballot.pass))
                .is_err()
        });
        if let Some(ballot) = dropped.min_by_key(|ballot| (&ballot.pass, &ballot.voter)) {
            let (voter, pass) = (&ballot.voter, &ballot.pass);
            return Err(Error::invalid(format!(
                "{voter} has voted in the pass `{pass}`, so the vote must keep both"
            )));
        }
    } else if poll.passes.is_empty() {
        poll.passes.push(DEFAULT_PASS.into());
    }
    poll.validate()?;
    Ok(poll)
}

fn packet_request(view: View, item: &Item, request: &OpenRequest) -> Result<PacketRequest> {
    let usual_cap = RoleDefaults::of(VOTER_ROLE, view.config())?.tokens + item.tokens;
    Ok(PacketRequest {
        role: VOTER_ROLE.into(),
        objective: format!("Judge: {}", item.title),
        tokens: Some(request.tokens.unwrap_or(usual_cap)),
        targets: vec![item.path.clone()],
        include: request.include.clone(),
        // A voter who has read the others' ballots is no second opinion.
        forbidden_paths: vec![item.folder.to_string()],
        ..PacketRequest::default()
    })
}
