//! The files in a run's folder, and how they refer to each other.

use foldhash::HashMap;

use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::paths;
use crate::base::root::Root;
use crate::delegate::format::{FileKind, Format, Order, Packet, Parsed, Roster, RunFile, WorkResult};
use crate::document::handoff::record::Record;

/// The roster and the packets, orders and results of one piece of work.
pub struct Run {
    pub folder: RunFile,
    pub roster: Option<Parsed<Roster>>,
    pub packets: Vec<Parsed<Packet>>,
    pub orders: Vec<Parsed<Order>>,
    /// By the ID of the order that they claim to answer.
    pub results: HashMap<String, Vec<Parsed<WorkResult>>>,
    /// The files that should be among the above, and are not valid.
    pub malformed: Vec<Diagnostic>,
    /// The orders that malformed results claim to answer.
    pub answered_badly: Vec<String>,
}

impl Run {
    /// Reads the run's files. A folder that does not exist yet has none.
    pub fn read(folder: &RunFile) -> Result<Self> {
        let mut run = Self {
            folder: folder.clone(),
            roster: None,
            packets: Vec::new(),
            orders: Vec::new(),
            results: HashMap::default(),
            malformed: Vec::new(),
            answered_badly: Vec::new(),
        };
        let files = if folder.exists() { folder.json_files()? } else { Vec::new() };
        for file in files {
            let record = file.record().unwrap_or_else(|cause| {
                Err(Diagnostic::new(&file.to_string(), 1, Rule::HandoffForm, cause.to_string()))
            });
            match record {
                Ok(record) => run.add(&file, record),
                Err(breach) if is_named_like_a_run_file(&file) => run.malformed.push(breach),
                // Other tools' JSON may lie here too, and may have comments.
                Err(breach) => log::debug!("not a file of the run: {breach}"),
            }
        }
        Ok(run)
    }

    fn add(&mut self, file: &RunFile, record: Record) {
        match FileKind::of(&record).or(FileKind::of_name(file.name())) {
            Some(FileKind::Packet) => {
                let packet = self.parse(file, record);
                self.packets.extend(packet);
            }
            Some(FileKind::Order) => {
                let order = self.parse(file, record);
                self.orders.extend(order);
            }
            Some(FileKind::Result) => {
                let claimed = record.value["work_order_id"].as_str().map(String::from);
                match self.parse(file, record) {
                    Some(result) => self.add_result(result),
                    None => self.answered_badly.extend(claimed),
                }
            }
            Some(FileKind::Roster) if file.folder() == self.folder => self.roster = self.parse(file, record),
            _ => {}
        }
    }

    /// Adds a result, in place of any other from the same file.
    pub fn add_result(&mut self, result: Parsed<WorkResult>) {
        let answers = self.results.entry(result.data.work_order_id.clone()).or_default();
        answers.retain(|other| other.file != result.file);
        answers.push(result);
    }

    fn parse<T: Format>(&mut self, file: &RunFile, record: Record) -> Option<Parsed<T>> {
        Parsed::new(file, record).map_err(|breaches| self.malformed.extend(breaches)).ok()
    }

    /// The file of the packet that an order refers to, by ID or by path.
    pub fn packet_file(&self, root: &Root, order: &Parsed<Order>) -> Option<RunFile> {
        let reference = &order.data.context_packet_ref;
        if reference.is_empty() {
            return None;
        }
        let by_id = self.packets.iter().find(|packet| {
            packet.data.context_packet_id == *reference
                && packet.data.coordination_id == order.data.coordination_id
        });
        // A run's folder may have been moved since.
        let by_name = self.packets.iter().find(|packet| packet.file.name() == paths::name(reference));
        let places = [
            by_id.map(|packet| packet.file.clone()),
            RunFile::inside(root, reference).ok(),
            Some(order.file.folder().child(reference)),
            by_name.map(|packet| packet.file.clone()),
        ];
        places.into_iter().flatten().find(RunFile::exists)
    }

    /// The results that answer `order`.
    pub fn results_of(&self, order: &Order) -> Vec<&Parsed<WorkResult>> {
        let claimed = self.results.get(&order.work_order_id).into_iter().flatten();
        claimed.filter(|result| result.data.answers(order)).collect()
    }

    /// The orders whose work `review` is about: those that produced the packet's targets, or,
    /// failing that, its inputs and dependencies.
    pub fn authors(&self, review: &Order, packet: Option<&Packet>) -> Vec<&Order> {
        if let Some(contract) = packet.and_then(|packet| packet.review_contract.as_ref()) {
            let authors = self.producers(&contract.target_refs, review, packet);
            if !authors.is_empty() {
                return authors;
            }
        }
        let inputs = [&review.input_artifacts[..], &review.dependencies].concat();
        let mut authors = self.producers(&inputs, review, packet);
        // A second round builds on the first review, and is not about it.
        authors.retain(|order| order.role != review.role);
        authors
    }

    /// The orders other than `review` that produced any of `names`.
    fn producers(&self, names: &[String], review: &Order, packet: Option<&Packet>) -> Vec<&Order> {
        let mut names: Vec<&str> = names.iter().map(String::as_str).collect();
        if let Some(packet) = packet {
            let paths: Vec<&str> = names.iter().map(|name| packet.path_of(name)).collect();
            names.extend(paths);
        }
        let orders = self.orders.iter().map(|order| &order.data);
        orders
            .filter(|order| order.coordination_id == review.coordination_id)
            .filter(|order| order.work_order_id != review.work_order_id)
            .filter(|order| names.iter().any(|name| self.produced(order, name)))
            .collect()
    }

    /// Whether `name` is the order's ID, or the ID or path of something that came of it.
    fn produced(&self, order: &Order, name: &str) -> bool {
        let is_named = |path: &str| !path.is_empty() && paths::follow("", path) == paths::follow("", name);
        let lists_it = |result: &&Parsed<WorkResult>| {
            let mut artifacts = result.data.produced_artifacts.iter();
            artifacts.any(|artifact| artifact.artifact_id == name || is_named(&artifact.path))
                || result.listed_changes().iter().any(|change| is_named(change.path))
        };
        order.work_order_id == name
            || is_named(&order.output_contract.path)
            || self.results_of(order).iter().any(lists_it)
    }
}

fn is_named_like_a_run_file(file: &RunFile) -> bool {
    let place = format!("{}/{}", file.folder().name(), file.name()).to_lowercase();
    ["packet", "order", "result", "roster"].iter().any(|word| place.contains(word))
}
