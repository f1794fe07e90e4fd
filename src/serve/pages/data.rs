//! The contents of `config/pages.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::built_in::built_in;

pub static DATA: LazyLock<Data> = LazyLock::new(|| built_in!("pages"));

#[derive(Deserialize)]
pub struct Data {
    pub introductions: Vec<String>,
    pub instructions: Vec<String>,
    pub fillers: Vec<String>,
    pub boilerplate: Vec<String>,
    pub bulk: Vec<String>,
    pub phrases: Phrases,
}

/// The text that goes into the project's files.
#[derive(Deserialize)]
pub struct Phrases {
    pub top_page: String,
    pub page: String,
    pub list: String,
    pub list_under: String,
    pub list_by_state: String,
    pub list_pages: String,
    pub archived: String,
    pub map: String,
}
