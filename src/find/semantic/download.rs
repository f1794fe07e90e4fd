//! Fetches the standard model from Hugging Face. Nothing else in ctxdex opens a connection.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ring::digest::{Context, SHA256};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::model::{CONFIG, TOKENIZER, WEIGHTS};
use super::user_cache;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::next_step::NextStep;
use crate::index::Progress;

const HUB: &str = "https://huggingface.co";
const OWNER: &str = "sentence-transformers";
const NAME: &str = "all-MiniLM-L6-v2";
const REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
const FILES: [Pinned; 3] = [
    Pinned {
        name: CONFIG,
        bytes: 612,
        sha256: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    },
    Pinned {
        name: TOKENIZER,
        bytes: 466_247,
        sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    },
    Pinned {
        name: WEIGHTS,
        bytes: 90_868_376,
        sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A mirror may fetch the whole file before it sends the first byte.
const STALL_TIMEOUT: Duration = Duration::from_secs(300);

struct Pinned {
    name: &'static str,
    bytes: u64,
    sha256: &'static str,
}

/// The standard model's folder, if it has been downloaded.
pub fn existing() -> Option<PathBuf> {
    folder()
        .ok()
        .filter(|folder| FILES.iter().all(|file| file.is_in(folder)))
}

/// Downloads what is missing of the standard model.
pub fn fetch(on_progress: &dyn Fn(Progress)) -> Result<()> {
    let folder = folder()?;
    let _lock = user_cache::lock(&folder, || {
        on_progress(Progress {
            stage: "Waiting for another download",
            done: 0,
            total: 1,
        })
    })?;
    for file in FILES.iter().filter(|file| !file.is_in(&folder)) {
        let total = file.bytes as usize >> 10;
        let report = |bytes: usize| {
            on_progress(Progress {
                stage: "Downloading the model (KiB)",
                done: bytes >> 10,
                total,
            })
        };
        if let Err(cause) = file.copy_from_hub_cache(&folder) {
            log::debug!(
                "no usable {} in the cache of Hugging Face's tools: {cause}",
                file.name
            );
            file.download(&folder, report).map_err(|cause| {
                Error::new(
                    ErrorKind::Io,
                    format!("cannot download {} of {OWNER}/{NAME}: {cause}", file.name),
                )
                .with_hint(NextStep::RetryDownload)
                .with_cause(cause)
            })?;
        }
    }
    Ok(())
}

fn folder() -> Result<PathBuf> {
    user_cache::path(Path::new("models").join(NAME))
}

/// It trusts the system's certificates, and takes its proxy from the environment.
#[allow(
    deprecated,
    reason = "public files with pinned checksums need no post-quantum secrecy"
)]
fn agent(endpoint: &str) -> io::Result<Agent> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy_for(endpoint)?)
        .user_agent(concat!("ctxdex/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(STALL_TIMEOUT));
    Ok(config.build().new_agent())
}

/// The proxy that curl would take, or failing that, any that is set. Left to itself, ureq prefers
/// `all_proxy`, and connects directly if it cannot parse a value.
fn proxy_for(endpoint: &str) -> io::Result<Option<Proxy>> {
    let (own, other) = if endpoint.starts_with("http:") {
        ("http_proxy", "https_proxy")
    } else {
        ("https_proxy", "http_proxy")
    };
    let in_either_case = |name: &str| variable(name).or_else(|| variable(&name.to_uppercase()));
    let configured = [own, "all_proxy", other]
        .into_iter()
        .find_map(|name| Some((name, in_either_case(name)?)));
    let Some((name, address)) = configured else {
        return Ok(None);
    };
    // The address may hold a password, so it is not repeated.
    let invalid =
        |cause: ureq::Error| io::Error::other(format!("{name} names no usable proxy: {cause}"));
    let proxy = Proxy::new(&address).map_err(invalid)?;
    let mut builder = Proxy::builder(proxy.protocol())
        .host(proxy.host())
        .port(proxy.port());
    if let Some(username) = proxy.username() {
        builder = builder
            .username(username)
            .password(proxy.password().unwrap_or_default());
    }
    for host in in_either_case("no_proxy").unwrap_or_default().split(',') {
        builder = builder.no_proxy(host.trim());
    }
    builder.build().map(Some).map_err(invalid)
}

/// Where Hugging Face's own tools keep what they have downloaded.
fn hub_cache() -> Option<PathBuf> {
    let path = |name| variable(name).map(PathBuf::from);
    let user_cache = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = || path("HF_HOME").or_else(|| Some(user_cache()?.join("huggingface")));
    path("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")))
}

fn is_offline() -> bool {
    variable("HF_HUB_OFFLINE")
        .is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

impl Pinned {
    fn is_in(&self, folder: &Path) -> bool {
        fs::metadata(folder.join(self.name)).is_ok_and(|metadata| metadata.len() == self.bytes)
    }

    fn copy_from_hub_cache(&self, folder: &Path) -> io::Result<()> {
        let cache = hub_cache().ok_or(io::ErrorKind::NotFound)?;
        let copy = cache.join(format!(
            "models--{OWNER}--{NAME}/snapshots/{REVISION}/{}",
            self.name
        ));
        self.save(File::open(copy)?, folder, |_| {})
    }

    fn download(&self, folder: &Path, report: impl Fn(usize)) -> io::Result<()> {
        if is_offline() {
            return Err(io::Error::other("HF_HUB_OFFLINE is set"));
        }
        let endpoint = variable("HF_ENDPOINT").unwrap_or(HUB.into());
        let repository = format!("{}/{OWNER}/{NAME}", endpoint.trim_end_matches('/'));
        let agent = agent(&endpoint)?;
        let get = |revision| {
            agent
                .get(format!("{repository}/resolve/{revision}/{}", self.name))
                .call()
        };
        let response = match get(REVISION) {
            // Some mirrors hold only the main branch.
            Err(ureq::Error::StatusCode(403 | 404)) => get("main"),
            response => response,
        };
        self.save(
            response
                .map_err(ureq::Error::into_io)?
                .into_body()
                .into_reader(),
            folder,
            report,
        )
    }

    /// The file gets its name only once it is whole and right.
    fn save(&self, source: impl Read, folder: &Path, report: impl Fn(usize)) -> io::Result<()> {
        let mut body = source.take(self.bytes);
        let draft_path = folder.join("download");
        let mut draft = File::create(&draft_path)?;
        let (mut digest, mut buffer, mut done) = (Context::new(&SHA256), vec![0; 1 << 16], 0);
        while let count @ 1.. = body.read(&mut buffer)? {
            digest.update(&buffer[..count]);
            draft.write_all(&buffer[..count])?;
            done += count;
            report(done);
        }
        let sha256: String = digest
            .finish()
            .as_ref()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        if sha256 != self.sha256 {
            return Err(io::Error::other("what arrived has the wrong checksum"));
        }
        draft.sync_data()?;
        fs::rename(draft_path, folder.join(self.name))
    }
}
