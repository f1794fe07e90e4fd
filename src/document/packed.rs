//! processkit's archives: a JSON manifest beside a tarball of entity files.

use std::io::Read;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::{limits, text};

/// An archived entity's file.
pub struct Member {
    /// Where the file was before it was packed.
    pub original_path: String,
    /// `<tarball>::<member>`, as processkit writes it.
    pub location: String,
    pub text: String,
}

#[derive(Deserialize)]
struct Manifest {
    entities: Vec<Listed>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    original_path: String,
    member_path: String,
    body_index: Option<String>,
    #[serde(rename = "apiVersion")]
    api_version: Value,
    kind: Value,
    metadata: Value,
    spec: Value,
}

/// The tarball that belongs to a manifest.
pub fn tarball_of(manifest: &str) -> String {
    format!(
        "{}.tar.gz",
        manifest.rsplit_once('.').map_or(manifest, |(stem, _)| stem)
    )
}

/// The entities that a manifest lists. If the tarball fails, they are made up of what the manifest
/// holds, and the problem says so.
pub fn unpack(
    root: &Root,
    path: &str,
    manifest: &str,
) -> Result<(Vec<Member>, Option<Diagnostic>), Diagnostic> {
    let Manifest { entities } = serde_json::from_str(manifest).map_err(|cause| {
        Diagnostic::new(
            path,
            cause.line().max(1),
            Rule::Unreadable,
            format!("invalid archive manifest: {cause}"),
        )
    })?;
    let tarball = tarball_of(path);
    let (mut files, mut cause) = match read_tarball(root, &tarball) {
        Ok(files) => (files, None),
        Err(error) => (HashMap::default(), Some(error.to_string())),
    };
    let mut member = |listed: Listed| {
        let text = files.remove(&listed.member_path).unwrap_or_else(|| {
            cause.get_or_insert_with(|| format!("{tarball} has no readable {}", listed.member_path));
            let Listed { api_version, kind, metadata, spec, .. } = &listed;
            let fields = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec});
            format!("---\n{fields:#}\n---\n{}", listed.body_index.as_deref().unwrap_or_default())
        });
        let location = format!("{tarball}::{}", listed.member_path);
        // The name is only ever shown, but it must not look like a way out of the project.
        let original_path = root
            .relative(&listed.original_path)
            .ok()
            .map(String::from)
            .filter(|path| !path.is_empty());
        Member {
            original_path: original_path.unwrap_or_else(|| location.clone()),
            location,
            text,
        }
    };
    let members = entities.into_iter().map(&mut member).collect();
    let message = cause.map(|cause| format!("{cause}; only the manifest's excerpts are indexed"));
    Ok((
        members,
        message.map(|message| Diagnostic::new(path, 1, Rule::Unreadable, message)),
    ))
}

fn read_tarball(root: &Root, path: &str) -> Result<HashMap<String, String>> {
    let packed = root.read_bytes(path)?;
    let failed = |cause| Error::io(path, cause);
    // The cap on the stream also bounds headers, such as long names, that no entry accounts for.
    let mut archive =
        tar::Archive::new(flate2::read::GzDecoder::new(&packed[..]).take(limits::ARCHIVE_BYTES));
    let (mut files, mut total) = (HashMap::default(), 0u64);
    for entry in archive.entries().map_err(failed)? {
        let mut entry = entry.map_err(failed)?;
        total = total.saturating_add(entry.size());
        if total > limits::ARCHIVE_BYTES || entry.size() > limits::FILE_BYTES {
            let (all, each) = (limits::ARCHIVE_BYTES >> 20, limits::FILE_BYTES >> 20);
            return Err(Error::invalid(format!(
                "{path} unpacks past the limit of {all} MiB, or {each} MiB a file"
            )));
        }
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).map_err(failed)?;
        if let Ok(text) = text::decode(&name, &bytes) {
            files.insert(name, text);
        }
    }
    Ok(files)
}
