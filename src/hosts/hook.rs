//! How a host talks to a hook, and whether it still holds what the hook gave it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::Deserialize;
use serde_json::Value;

use super::Host;
use super::caps::Unit;
use super::event::Access;
use super::wording::Wording;

/// How much of a transcript's end is searched. It is more than any model's window holds.
const TRANSCRIPT_BYTES: u64 = 32 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hook {
    /// The reply, in which the strings `{event}` and `{context}` are replaced.
    reply: Value,
    /// The reply's key for a message to the user.
    pub warning_key: Option<String>,
    pub cap: Option<OutputCap>,
    /// The environment variable that holds the folder in which the session began.
    pub project_variable: Option<String>,
    /// Whether the host finds the project's hooks only when it is started in the root.
    pub only_from_root: bool,
    pub on_resume: OnResume,
    pub escapes_angle_brackets: bool,
    /// What the host writes around the hook's text.
    pub around: Wording,
    /// The other hosts whose hooks it runs.
    pub also_runs: Vec<String>,
    /// The input keys and environment variables that give it away when it runs those.
    input_marks: Vec<String>,
    variable_marks: Vec<String>,
    transcript: Option<Transcript>,
    pub with_file: WithFile,
}

/// What a host loads by itself when the agent works on a file: the instructions of the folders
/// above it, and path rules.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WithFile {
    /// The ways of working on the file that bring this about.
    pub after: Vec<Access>,
    /// The names of the files that only a read brings, unless another file imports them.
    pub only_after_read: Vec<String>,
    /// The folders whose path rules it knows.
    pub rules: Vec<String>,
}

/// What becomes of the hook's text when a session is resumed.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnResume {
    #[default]
    Drops,
    Keeps,
    /// The model has it if the transcript has.
    AsInTranscript,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OutputCap {
    pub size: usize,
    pub unit: Unit,
}

/// The file in which a host records a session, hooks' replies included.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Transcript {
    /// Where it is, if the hook's input does not say. `{session}` is the session's ID.
    path: Option<String>,
    /// What the host writes there when it drops earlier messages.
    loss: String,
    /// Whether it holds all that was sent by the time that a prompt hook runs.
    #[serde(default)]
    is_complete: bool,
    /// Whether no hook is told of a compaction, so that it shows only here.
    #[serde(default)]
    is_only_sign: bool,
}

impl Hook {
    /// The reply that gives `context` to the model.
    pub fn reply(&self, event: &str, context: &str) -> Value {
        fn fill(value: &mut Value, event: &str, context: &str) {
            match value {
                Value::Object(members) => members
                    .values_mut()
                    .for_each(|member| fill(member, event, context)),
                _ if *value == "{event}" => *value = event.into(),
                _ if *value == "{context}" => *value = context.into(),
                _ => {}
            }
        }
        let mut reply = self.reply.clone();
        fill(&mut reply, event, context);
        reply
    }

    /// The hook's `text` as the model gets it.
    pub fn as_sent(&self, text: &str) -> String {
        if self.escapes_angle_brackets {
            text.replace('<', "&lt;").replace('>', "&gt;")
        } else {
            text.into()
        }
    }
}

impl Host {
    /// The host that is calling a hook which was set up for this one.
    pub(crate) fn caller_of_hook(self, input: &Value) -> Self {
        let may_call = |other: &Self| {
            let borrows = other
                .profile()
                .hook
                .also_runs
                .iter()
                .any(|name| name == self.name());
            borrows || other.set_up_as() == self
        };
        let by_variable = |other: &Self| {
            other
                .profile()
                .hook
                .variable_marks
                .iter()
                .any(|name| std::env::var_os(name).is_some())
        };
        let by_input = |other: &Self| {
            other
                .profile()
                .hook
                .input_marks
                .iter()
                .any(|key| input.get(key).is_some())
        };
        let candidates = || Self::all().filter(may_call);
        candidates()
            .find(by_variable)
            .or_else(|| candidates().filter(by_input).last())
            .unwrap_or(self)
    }

    /// Whether the model still has the text that starts with `mark`, by the transcript of the
    /// session in a hook's `input`. `None` if that does not tell.
    pub(crate) fn still_has(self, mark: &str, input: &Value) -> Option<bool> {
        let transcript = self.profile().hook.transcript.as_ref()?;
        let (_, recorded) = self.read_transcript(transcript, input)?;
        match [mark, &transcript.loss].map(|text| memmem::rfind(&recorded, text.as_bytes())) {
            [None, None] if !transcript.is_complete => None,
            [given, lost] => Some(given > lost),
        }
    }

    /// The offset in the session's transcript of the last compaction, for a host that tells no hook.
    pub(crate) fn unannounced_compaction(self, input: &Value) -> Option<u64> {
        let transcript = self
            .profile()
            .hook
            .transcript
            .as_ref()
            .filter(|transcript| transcript.is_only_sign)?;
        let (start, recorded) = self.read_transcript(transcript, input)?;
        Some(start + memmem::rfind(&recorded, transcript.loss.as_bytes())? as u64)
    }

    fn read_transcript(self, transcript: &Transcript, input: &Value) -> Option<(u64, Vec<u8>)> {
        let path = self.transcript_path(transcript, input)?;
        read_end(&path)
            .inspect_err(|cause| log::debug!("{}: {cause}", path.display()))
            .ok()
    }

    fn transcript_path(self, transcript: &Transcript, input: &Value) -> Option<PathBuf> {
        let Some(pattern) = &transcript.path else {
            return Some(input.get("transcript_path")?.as_str()?.into());
        };
        let session = input
            .get("session_id")?
            .as_str()
            .filter(|id| !id.contains(['/', '\\', '.']))?;
        let path = pattern.replace("{session}", session);
        match self
            .profile()
            .home
            .as_ref()
            .and_then(|home| home.moved(&path))
        {
            Some((folder, rest)) => Some(folder.join(rest)),
            None => Some(std::env::home_dir()?.join(path.strip_prefix("~/")?)),
        }
    }
}

/// The end of a file, after the offset at which that starts.
fn read_end(path: &Path) -> io::Result<(u64, Vec<u8>)> {
    // Opening a pipe would wait for ever.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut file = File::open(path)?;
    let start = file.seek(SeekFrom::Start(
        metadata.len().saturating_sub(TRANSCRIPT_BYTES),
    ))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok((start, bytes))
}
