//! The way by which the opening context reaches a session, if there is one.

use super::{StartReport, StartRequest};
use crate::base::error::Result;
use crate::base::root::Root;
use crate::hosts::hook::OutputCap;
use crate::hosts::survey::{self, Survey};
use crate::hosts::{Host, Unit};
use crate::index::{Project, View};

/// What stands between a server's own instructions and the opening context.
const SEPARATOR: &str = "\n\n";

pub(crate) struct Delivery {
    /// The settings file that sets it up.
    pub path: String,
    pub channel: Channel,
    host: Host,
    cap: Option<OutputCap>,
    gives_private: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Channel {
    Hook,
    /// The MCP server's instructions, for a host that is started where it does not find its hook.
    Server,
}

impl Delivery {
    /// How a session of `host` that starts in `folder` gets the opening context.
    pub fn find(root: &Root, host: Host, folder: &str) -> Result<Option<Self>> {
        let profile = host.profile();
        let borrowed = profile.hook.also_runs.iter().map(|name| Host::named(name));
        let Some(hook) = [host]
            .into_iter()
            .chain(borrowed)
            .find_map(|owner| owner.own_hook(root))
        else {
            return Ok(None);
        };
        if folder.is_empty() || !profile.hook.only_from_root {
            let (path, gives_private) = (hook.path, hook.gives_private);
            return Ok(Some(Self {
                path,
                channel: Channel::Hook,
                host,
                cap: profile.hook.cap,
                gives_private,
            }));
        }
        let servers = host
            .servers(root, folder, false)?
            .into_iter()
            .filter(|_| profile.mcp.carries_opening);
        let mut own = servers.filter_map(|server| Some((server.own_list(host)?, server)));
        Ok(own.next().map(|(list, server)| {
            let unit = Unit::Characters;
            let taken = unit.measure(&list.instructions) + SEPARATOR.len();
            let cap = profile.mcp.instructions_cap.map(|cap| OutputCap {
                size: cap.saturating_sub(taken),
                unit,
            });
            Self {
                gives_private: server.gives_private(),
                path: server.path,
                channel: Channel::Server,
                host,
                cap,
            }
        }))
    }

    /// What is delivered to a session whose host has loaded `by_host`.
    pub fn opening(&self, view: View, folder: &str, by_host: &Survey) -> Result<StartReport> {
        let request = StartRequest {
            agent: Some(self.host),
            folder: folder.into(),
            ..StartRequest::default()
        };
        super::compose(
            view.with_private(self.gives_private),
            &request,
            by_host,
            self.cap,
        )
    }
}

/// What the MCP server is to add to its instructions for `host`, started in the project's `folder`.
/// That is nothing, unless the host runs no hook there. The index is opened only if it is needed.
pub fn server_opening(project: &Project, host: Host, folder: &str) -> Result<String> {
    let delivery = Delivery::find(project.root(), host, folder)?;
    let Some(delivery) = delivery.filter(|delivery| delivery.channel == Channel::Server) else {
        return Ok(String::new());
    };
    let snapshot = project.snapshot()?;
    let by_host = survey::survey(snapshot.view(), host, folder, false)?;
    Ok([
        SEPARATOR,
        &delivery.opening(snapshot.view(), folder, &by_host)?.text,
    ]
    .concat())
}
