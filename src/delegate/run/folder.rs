//! The files in a run's folder, and how they refer to each other.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::checkout::Checkout;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::{paths, text};
use crate::delegate::format::{
    FileKind, Format, Order, Packet, Parsed, Roster, RunFile, WorkResult, is_run_file,
};
use crate::document::handoff::record::Record;

/// The folder of the run where none is named.
pub const DEFAULT_RUN: &str = ".delegation";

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
    /// Places in `orders`, by an order's ID and by the ID or path of all that came of it.
    by_product: OnceCell<HashMap<String, Vec<usize>>>,
}

impl Run {
    /// Reads the run in a folder of the project, by default [`DEFAULT_RUN`].
    pub fn named(root: &Root, folder: Option<&str>) -> Result<Self> {
        Self::read(&RunFile::inside(root, folder.unwrap_or(DEFAULT_RUN))?)
    }

    /// Reads the run of an order that is named by its ID, its file or its result's file. Returns the
    /// order's ID with it.
    pub fn of_order(root: &Root, typed: &str, folder: Option<&str>) -> Result<(Self, String)> {
        if !paths::has_extension(typed, &["json"]) {
            let run = Self::named(root, folder)?;
            let id = run.order(typed)?.data.work_order_id.clone();
            return Ok((run, id));
        }
        let file = RunFile::inside(root, typed)?;
        let id = if FileKind::of_text(&file.text()?) == Some(FileKind::Result) {
            file.read_valid::<WorkResult>()?.data.work_order_id
        } else {
            file.read_valid::<Order>()?.data.work_order_id
        };
        let run = if folder.is_some() {
            Self::named(root, folder)?
        } else {
            Self::read(&file.run_folder())?
        };
        Ok((run, id))
    }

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
            by_product: OnceCell::new(),
        };
        let files = if folder.exists() {
            folder.json_files()?
        } else {
            Vec::new()
        };
        for file in files {
            let record = file.record().unwrap_or_else(|cause| {
                Err(Diagnostic::new(
                    &file.to_string(),
                    1,
                    Rule::HandoffForm,
                    cause.to_string(),
                ))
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
            Some(FileKind::Roster) if file.folder() == self.folder => {
                self.roster = self.parse(file, record)
            }
            _ => {}
        }
    }

    fn add_result(&mut self, result: Parsed<WorkResult>) {
        self.results
            .entry(result.data.work_order_id.clone())
            .or_default()
            .push(result);
    }

    fn parse<T: Format>(&mut self, file: &RunFile, record: Record) -> Option<Parsed<T>> {
        Parsed::new(file, record)
            .map_err(|breaches| self.malformed.extend(breaches))
            .ok()
    }

    /// The order with this ID.
    pub fn order(&self, id: &str) -> Result<&Parsed<Order>> {
        self.orders
            .iter()
            .find(|order| order.data.work_order_id == id)
            .ok_or_else(|| {
                let error = Error::not_found(format!(
                    "{} has no order {}",
                    self.folder,
                    text::one_line(id, 80)
                ));
                let own_file = self.folder.child(&format!("{id}.order.json")).to_string();
                let known = self
                    .orders
                    .iter()
                    .map(|order| order.data.work_order_id.as_str());
                if let Some(breach) = self.malformed.iter().find(|breach| breach.path == own_file) {
                    Error::from(breach.clone())
                } else if self.orders.is_empty() {
                    error
                } else {
                    error.with_hint(text::spelling_advice(id, known))
                }
            })
    }

    /// An order's packet, if it is there and valid.
    pub fn packet(&self, root: &Root, order: &Parsed<Order>) -> Option<Parsed<Packet>> {
        self.packet_file(root, order)?.read_if_valid()
    }

    pub fn required_packet(&self, root: &Root, order: &Parsed<Order>) -> Result<Parsed<Packet>> {
        let missing = || {
            Error::not_found(format!(
                "the packet {} was not found",
                order.data.context_packet_ref
            ))
        };
        self.packet_file(root, order)
            .ok_or_else(missing)?
            .read_valid()
    }

    /// Whether `path` is a packet, an order or the like of this run.
    pub fn owns_file(&self, checkout: &Checkout, path: &str) -> bool {
        self.folder
            .project_path()
            .is_some_and(|folder| paths::is_within(path, folder))
            && is_run_file(&checkout.project, path)
    }

    /// Whether `path` holds what is said about an order's work, and not the work itself.
    pub fn is_paperwork(&self, order: &Parsed<Order>, path: &str) -> bool {
        let is_beside_order = paths::parent(path) == paths::parent(order.file.reference());
        let is_note = paths::has_extension(path, &["md", "diff", "patch"])
            && path == order.data.output_contract.path;
        self.folder.sets_apart(path)
            || (is_beside_order && is_note)
            || ["report.md", "diff"]
                .iter()
                .any(|ending| order.sibling(ending).reference() == path)
    }

    /// Those of the `changed` files that are an order's work.
    pub fn work_among(
        &self,
        checkout: &Checkout,
        order: &Parsed<Order>,
        mut changed: Vec<String>,
    ) -> Vec<String> {
        changed.retain(|path| !self.is_paperwork(order, path) && !self.owns_file(checkout, path));
        changed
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
        let by_path = [
            RunFile::inside(root, reference).ok(),
            Some(order.file.folder().child(reference)),
        ];
        // A run's folder may have been moved since.
        let by_name = || {
            self.packets
                .iter()
                .map(|packet| &packet.file)
                .find(|file| file.name() == paths::name(reference))
        };
        by_id
            .map(|packet| packet.file.clone())
            .or_else(|| by_path.into_iter().flatten().find(RunFile::exists))
            .or_else(|| by_name().cloned())
    }

    /// The results that answer `order`.
    pub fn results_of(&self, order: &Order) -> Vec<&Parsed<WorkResult>> {
        let claimed = self.results.get(&order.work_order_id).into_iter().flatten();
        claimed
            .filter(|result| result.data.answers(order))
            .collect()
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
        let by_product = self.by_product.get_or_init(|| self.index_products());
        let paths = names.iter().filter_map(|name| Some(packet?.path_of(name)));
        let keys = names
            .iter()
            .map(String::as_str)
            .chain(paths)
            .filter_map(product_key);
        let found: BTreeSet<usize> = keys
            .filter_map(|key| by_product.get(&key))
            .flatten()
            .copied()
            .collect();
        let orders = found.into_iter().map(|index| &self.orders[index].data);
        orders
            .filter(|order| order.coordination_id == review.coordination_id)
            .filter(|order| order.work_order_id != review.work_order_id)
            .collect()
    }

    fn index_products(&self) -> HashMap<String, Vec<usize>> {
        let mut by_product: HashMap<String, Vec<usize>> = HashMap::default();
        for (index, Parsed { data: order, .. }) in self.orders.iter().enumerate() {
            let mut products = vec![order.work_order_id.as_str(), &order.output_contract.path];
            for result in self.results_of(order) {
                for artifact in &result.data.produced_artifacts {
                    products.extend([artifact.artifact_id.as_str(), &artifact.path]);
                }
                products.extend(result.listed_changes().iter().map(|change| change.path));
            }
            for key in products.into_iter().filter_map(product_key) {
                by_product.entry(key).or_default().push(index);
            }
        }
        by_product
    }
}

/// An ID as it is, or a path however it is spelled.
fn product_key(name: &str) -> Option<String> {
    paths::follow("", name).filter(|key| !key.is_empty())
}

fn is_named_like_a_run_file(file: &RunFile) -> bool {
    let place = format!("{}/{}", file.folder().name(), file.name()).to_lowercase();
    ["packet", "order", "result", "roster"]
        .iter()
        .any(|word| place.contains(word))
}
