//! A run: the folder that holds a roster and the packets, orders and results of one piece of work.

use super::file::{Format, Parsed, RunFile};
use super::formats::{Order, Packet, Roster, WorkResult, id_from};
use super::rules::FileKind;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::root::Root;
use crate::document::handoff::record::Record;

/// Folders that hold one sort of a run's files.
const SORTED_FOLDERS: [&str; 3] = ["packets", "orders", "results"];

pub struct Run {
    pub folder: RunFile,
    pub roster: Option<Parsed<Roster>>,
    pub packets: Vec<Parsed<Packet>>,
    pub orders: Vec<Parsed<Order>>,
    pub results: Vec<Parsed<WorkResult>>,
    /// The files that should be among the above, and are not valid.
    pub malformed: Vec<Diagnostic>,
    /// The orders that malformed results claim to answer.
    pub answered_badly: Vec<String>,
}

impl RunFile {
    /// The folder of the run that this file belongs to: its own, or the one above that, if the
    /// roster is there or its own is called something like `work_orders`.
    pub(super) fn run_folder(&self) -> Self {
        let (own, outer) = (self.folder(), self.folder().folder());
        let has_roster = |folder: &Self| folder.roster_file().exists();
        let is_sorted = SORTED_FOLDERS.iter().any(|name| own.name().ends_with(name));
        if !has_roster(&own) && (has_roster(&outer) || is_sorted) { outer } else { own }
    }

    /// Whether `path` lies in this run folder, where outputs and evidence belong. A run that has the
    /// whole project for its folder sets nothing apart.
    pub(super) fn sets_apart(&self, path: &str) -> bool {
        self.project_path().is_some_and(|folder| !folder.is_empty() && paths::is_within(path, folder))
    }

    pub(super) fn roster_file(&self) -> Self {
        self.child(&FileKind::Roster.file_name())
    }

    /// The roster that was `given`, or else the one in this folder, if there is one.
    pub(super) fn roster(&self, given: Option<&Self>) -> Result<Option<Parsed<Roster>>> {
        let found = self.roster_file();
        given.or(found.exists().then_some(&found)).map(Self::read_valid).transpose()
    }

    /// The ID of the run in this folder, where nothing else names it.
    pub(super) fn run_id(&self) -> String {
        id_from(self.name().trim_start_matches('.'))
    }
}

impl Parsed<Roster> {
    /// The active agents that have `role`, of which there must be one.
    pub fn require(&self, role: &str) -> Result<Vec<&str>> {
        let agents = self.data.agents_for(role);
        if agents.is_empty() {
            let active = self.data.agents.iter().map(|agent| agent.role.as_str());
            let roles: Vec<&str> = active.filter(|role| !self.data.agents_for(role).is_empty()).collect();
            return Err(Error::invalid(format!("{} has no active agent with the role {role}", self.file))
                .with_hint(format!("its roles are: {}", roles.join(", "))));
        }
        Ok(agents)
    }
}

impl Run {
    /// Reads the run's files. A folder that does not exist yet has none.
    pub fn read(folder: &RunFile) -> Result<Self> {
        let mut run = Self {
            folder: folder.clone(),
            roster: None,
            packets: Vec::new(),
            orders: Vec::new(),
            results: Vec::new(),
            malformed: Vec::new(),
            answered_badly: Vec::new(),
        };
        for file in if folder.exists() { folder.json_files()? } else { Vec::new() } {
            let unreadable = |cause: Error| {
                Err(Diagnostic::new(&file.to_string(), 1, Rule::HandoffForm, cause.to_string()))
            };
            match file.record().unwrap_or_else(unreadable) {
                Ok(record) => run.add(&file, record),
                // Other tools' JSON may lie here too, and may have comments.
                Err(breach) if is_named_like_a_run_file(&file) => run.malformed.push(breach),
                Err(_) => {}
            }
        }
        Ok(run)
    }

    fn add(&mut self, file: &RunFile, record: Record) {
        fn parsed<T: Format>(
            file: &RunFile,
            record: Record,
            faults: &mut Vec<Diagnostic>,
        ) -> Option<Parsed<T>> {
            Parsed::new(file, record).map_err(|breaches| faults.extend(breaches)).ok()
        }
        let faults = &mut self.malformed;
        match FileKind::of(&record).or(FileKind::of_name(file.name())) {
            Some(FileKind::Packet) => self.packets.extend(parsed(file, record, faults)),
            Some(FileKind::Order) => self.orders.extend(parsed(file, record, faults)),
            Some(FileKind::Result) => {
                let claimed = record.value["work_order_id"].as_str().map(String::from);
                match parsed(file, record, faults) {
                    Some(result) => self.results.push(result),
                    None => self.answered_badly.extend(claimed),
                }
            }
            Some(FileKind::Roster) if file.folder().to_string() == self.folder.to_string() => {
                self.roster = parsed(file, record, faults);
            }
            _ => {}
        }
    }

    /// The packet that an order refers to, by path or by ID.
    pub fn packet_of(&self, root: &Root, order: &Parsed<Order>) -> Option<RunFile> {
        let Order { context_packet_ref: reference, coordination_id, .. } = &order.data;
        let has_id = |it: &&Parsed<Packet>| {
            it.data.context_packet_id == *reference && it.data.coordination_id == *coordination_id
        };
        let by_id = self.packets.iter().find(has_id).map(|packet| packet.file.clone());
        // A run's folder may have been moved since.
        let by_name = self.packets.iter().find(|it| it.file.name() == paths::name(reference));
        let beside = order.file.folder().child(reference);
        let places =
            [by_id, RunFile::inside(root, reference).ok(), Some(beside), by_name.map(|it| it.file.clone())];
        places.into_iter().flatten().find(|file| !reference.is_empty() && file.exists())
    }

    /// The results that answer `order`.
    pub fn results_of(&self, order: &Order) -> Vec<&Parsed<WorkResult>> {
        self.results.iter().filter(|result| result.data.answers(order)).collect()
    }

    /// The orders whose work `review` is about: those that produced the packet's targets, or,
    /// failing that, its inputs and dependencies.
    pub fn authors(&self, review: &Order, packet: Option<&Packet>) -> Vec<&Order> {
        let orders = self.orders.iter().map(|order| &order.data);
        let others = orders.filter(|it| {
            it.coordination_id == review.coordination_id && it.work_order_id != review.work_order_id
        });
        let artifacts = packet.map_or(&[][..], |packet| &packet.artifact_refs);
        let makers = |names: &[String]| -> Vec<&Order> {
            let named = artifacts.iter().filter(|it| names.contains(&it.artifact_id)).map(|it| &it.path);
            let names: Vec<&String> = names.iter().chain(named).collect();
            others.clone().filter(|order| names.iter().any(|name| self.produced(order, name))).collect()
        };
        let contract = packet.and_then(|packet| packet.review_contract.as_ref());
        let of_targets = contract.map(|contract| makers(&contract.target_refs)).filter(|it| !it.is_empty());
        of_targets.unwrap_or_else(|| {
            let mut earlier = makers(&[&review.input_artifacts[..], &review.dependencies].concat());
            // A second round builds on the first review, and is not about it.
            earlier.retain(|order| order.role != review.role);
            earlier
        })
    }

    /// Whether `name` is the order's ID, or the ID or path of something that came of it.
    fn produced(&self, order: &Order, name: &str) -> bool {
        let is_named = |path: &str| !path.is_empty() && paths::follow("", path) == paths::follow("", name);
        let results = self.results_of(order);
        let mut artifacts = results.iter().flat_map(|result| &result.data.produced_artifacts);
        order.work_order_id == name
            || is_named(&order.output_contract.path)
            || artifacts.any(|artifact| artifact.artifact_id == name || is_named(&artifact.path))
            || results.iter().any(|result| result.listed_changes().iter().any(|(_, path)| is_named(path)))
    }
}

fn is_named_like_a_run_file(file: &RunFile) -> bool {
    let place = format!("{}/{}", file.folder().name(), file.name()).to_lowercase();
    ["packet", "order", "result", "roster"].iter().any(|word| place.contains(word))
}
