//! Decides which model a project uses, and where its files may be read from.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::request::Settings;
use super::{download, user_cache};
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::base::paths;
use crate::base::root::Root;
use crate::index::View;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
const POOLING: &str = "1_Pooling/config.json";

/// What a user calls the model that ctxdex downloads.
const STANDARD: &str = "default";
const SETTING: &str = "context.search.model";

/// The files of a model, laid out as sentence-transformers saves them.
pub struct ModelFiles {
    pub folder: PathBuf,
    pub config: PathBuf,
    pub tokenizer: PathBuf,
    pub weights: PathBuf,
    pub pooling: Option<PathBuf>,
}

impl ModelFiles {
    /// The model named by `flag`, the environment, an earlier flag or the config, in that order;
    /// else the standard one. `None` if that has yet to be downloaded.
    pub fn find(view: View, flag: Option<&Path>) -> Result<Option<Self>> {
        let from_environment = env::var_os("CTXDEX_MODEL")
            .filter(|value| !value.is_empty())
            .map(PathBuf::from);
        let named = flag
            .map(PathBuf::from)
            .or(from_environment)
            .or_else(|| remembered(view.root()));
        let configured = Settings::of(view.config())?.model;
        let folder = match named {
            Some(folder) if folder.as_os_str() != STANDARD => Some(folder),
            None if !configured.is_empty() => return Self::in_project(view, &configured).map(Some),
            _ => download::existing(),
        };
        folder
            .map(|folder| Self::gather(folder.clone(), |name| Ok(folder.join(name))))
            .transpose()
    }

    /// A checkout is not trusted, so neither its config nor its links may lead out of it.
    fn in_project(view: View, folder: &str) -> Result<Self> {
        let resolve = |name: &str| {
            view.root()
                .resolve(&paths::join(folder, name))
                .map_err(|cause| {
                    view.config()
                        .error(SETTING, cause)
                        .with_hint(NextStep::NameOutsideModel)
                })
        };
        Self::gather(folder.into(), resolve)
    }

    fn gather(folder: PathBuf, locate: impl Fn(&str) -> Result<PathBuf>) -> Result<Self> {
        let required = |name| {
            Some(locate(name)?)
                .filter(|path| path.is_file())
                .ok_or_else(|| {
                    Error::invalid(format!(
                        "{} is not a model's folder: it has no {name}",
                        folder.display()
                    ))
                    .with_hint(NextStep::UseStandardModel)
                })
        };
        Ok(Self {
            config: required(CONFIG)?,
            tokenizer: required(TOKENIZER)?,
            weights: required(WEIGHTS)?,
            pooling: Some(locate(POOLING)?).filter(|path| path.is_file()),
            folder,
        })
    }
}

/// Notes that the project has vectors, and which model a flag has named for it, if any.
pub fn register(root: &Root, flag: Option<&Path>) -> Result<()> {
    let folder = match flag {
        Some(folder) if folder.as_os_str() == STANDARD => Some(folder.into()),
        Some(folder) => Some(
            folder
                .canonicalize()
                .map_err(|cause| Error::io(folder.display(), cause))?,
        ),
        None => remembered(root),
    };
    user_cache::write(
        &registration(root)?,
        folder.unwrap_or_default().as_os_str().as_encoded_bytes(),
    )
}

pub fn is_registered(root: &Root) -> bool {
    registration(root).is_ok_and(|path| path.exists())
}

fn remembered(root: &Root) -> Option<PathBuf> {
    fs::read_to_string(registration(root).ok()?)
        .ok()
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from)
}

fn registration(root: &Root) -> Result<PathBuf> {
    user_cache::path(Path::new("projects").join(root.cache_name()))
}
