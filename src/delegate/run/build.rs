//! Writes a packet by itself, ahead of any order.

use super::folder::Run;
use super::standing;
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::delegate::format::{FileKind, Packet, RunFile};
use crate::delegate::lock;
use crate::delegate::packet::{Draft, PacketReport, PacketRequest};
use crate::index::View;

/// Builds a `context_packet.json`, and writes it if the request names a file.
pub fn build_packet(view: View, request: &PacketRequest) -> Result<PacketReport> {
    let file = match &request.output {
        Some(output) => output.clone(),
        None => RunFile::inside(view.root(), &FileKind::Packet.file_name())?,
    };
    let mut request = request.clone();
    if let Some(roster) = file.run_folder().roster(request.roster.as_ref())? {
        roster.require(request.role.trim())?;
        request.run_id.get_or_insert(roster.data.coordination_id);
    }
    let draft = Draft::new(view, &request, &file)?;
    if request.output.is_some() {
        let _turn = lock::take_turn(view);
        let mut plan = file.plan();
        draft.add_to(&mut plan)?;
        protect_packet_under_way(view, &draft)?;
        plan.commit()?;
    }
    Ok(draft.into_report(request.output.is_some()))
}

/// Work is judged by its packet, so the packet must not change under it.
fn protect_packet_under_way(view: View, draft: &Draft) -> Result<()> {
    let file = &draft.packet.file;
    if file
        .read_if_valid::<Packet>()
        .is_none_or(|present| draft.renews(view, &present))
    {
        return Ok(());
    }
    let run = Run::read(&file.run_folder())?;
    for standing in standing::survey(view, &run)? {
        if standing.is_under_way()
            && run.packet_file(view.root(), standing.order).as_ref() == Some(file)
        {
            let message = format!(
                "{file} holds another packet, whose order {} is under way",
                standing.id()
            );
            return Err(Error::invalid(message)
                .with_hint(NextStep::CancelOrder(standing.order.file.to_string())));
        }
    }
    Ok(())
}
