//! Turns tiktoken-rs's encodings into tables that the binary uses in place, turns the data in
//! `config/` into JSON, and fingerprints the code that decides what a cache holds.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex_automata::Anchored;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::primitives::StateID;
use tiktoken_rs::CoreBPE;
use xxhash_rust::xxh3::Xxh3;

#[path = "src/base/tokens/layout.rs"]
mod layout;

type Outcome = Result<(), Box<dyn Error>>;

/// tiktoken-rs does not export this pattern. Its possessive repeats are plain ones here, which
/// match the same text.
const CL100K_PATTERN: &str = r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+$|\s*[\r\n]|\s+(?!\S)|\s";

/// Everything that shapes the cache's bytes. A layer imports only from those before it, so the
/// first three hold every type that the index stores.
const CACHE_INPUTS: [&str; 8] = [
    "src/base",
    "src/document",
    "src/index",
    "src/find/semantic/chunk.rs",
    "config/format.toml",
    "config/conventions",
    "config/claude-estimator.toml",
    "Cargo.lock",
];

fn main() -> Outcome {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    write_tokenizer_tables(&out)?;
    println!("cargo::rerun-if-changed=config");
    for (name, json) in data_in("config")? {
        fs::write(out.join(format!("{name}.json")), json)?;
    }
    // A new host, convention or site is a new file and nothing else.
    for subject in ["hosts", "conventions", "sites"] {
        let files = data_in(&format!("config/{subject}"))?;
        fs::write(out.join(format!("{subject}.rs")), format!("{files:?}"))?;
    }
    export_cache_version()
}

/// The tables take seconds to build, and depend on nothing but this program. So they are kept
/// when it is run again for the fingerprint's sake.
fn write_tokenizer_tables(out: &Path) -> Outcome {
    let program = fs::metadata(env::current_exe()?)?;
    let maker = format!("{:?} {}", program.modified()?, program.len());
    let record = out.join("tables-made-by");
    if fs::read_to_string(&record).is_ok_and(|recorded| recorded == maker) {
        return Ok(());
    }
    write_ranks(&out.join("o200k"), &tiktoken_rs::o200k_base()?)?;
    write_ranks(&out.join("cl100k"), &tiktoken_rs::cl100k_base()?)?;
    write_splitter(&out.join("o200k"), tiktoken_rs::O200K_BASE_PAT_STR)?;
    write_splitter(&out.join("cl100k"), CL100K_PATTERN)?;
    Ok(fs::write(record, maker)?)
}

/// The name and the JSON of each TOML file in `folder`.
fn data_in(folder: &str) -> Result<Vec<(String, String)>, Box<dyn Error>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder)
        .max_depth(1)
        .sort_by_file_name()
    {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".toml") {
            let data: serde_json::Value = toml::from_str(&fs::read_to_string(entry.path())?)
                .map_err(|cause| format!("{}: {cause}", entry.path().display()))?;
            files.push((name.into(), data.to_string()));
        }
    }
    Ok(files)
}

/// Writes every token's bytes in rank order, where each one ends, and a hash table over them.
fn write_ranks(stem: &Path, encoding: &CoreBPE) -> Outcome {
    // Ordinary ranks are contiguous; a gap separates them from the special tokens.
    let tokens: Vec<Vec<u8>> = (0..)
        .map_while(|rank| encoding.decode_bytes(&[rank]).ok())
        .collect();
    let mut slots = vec![layout::EMPTY; tokens.len() * 3 / 2];
    let mut offsets = vec![0];
    for (rank, token) in (0..).zip(&tokens) {
        let (mut index, tag) = layout::locate(token, slots.len());
        while slots[index] != layout::EMPTY {
            index = (index + 1) % slots.len();
        }
        slots[index] = tag | rank;
        offsets.push(offsets[rank as usize] + token.len() as u32);
    }
    let bytes = |words: &[u32]| {
        words
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect::<Vec<_>>()
    };
    fs::write(stem.with_extension("slots"), bytes(&slots))?;
    fs::write(stem.with_extension("offsets"), bytes(&offsets))?;
    fs::write(stem.with_extension("tokens"), tokens.concat())?;
    Ok(())
}

/// A DFA cannot look ahead, so the closing whitespace alternatives become a second pattern, whose
/// match the counter shortens.
fn write_splitter(stem: &Path, pattern: &str) -> Outcome {
    let (head, _) = pattern
        .split_once(r"|\s+(?!\S)")
        .ok_or("unknown piece pattern")?;
    let config = dense::Config::new()
        .start_kind(StartKind::Anchored)
        .accelerate(false)
        .minimize(true);
    let dfa = dense::Builder::new()
        .configure(config)
        .build_many(&[head, r"\s+"])?;
    write_automaton(stem, &dfa)
}

/// Writes the transitions in half the room that regex-automata's own form takes.
fn write_automaton(stem: &Path, dfa: &dense::DFA<Vec<u32>>) -> Outcome {
    let columns: Vec<u8> = (0..=u8::MAX)
        .map(|byte| dfa.byte_classes().get(byte))
        .collect();
    let mut sample_bytes: Vec<u8> = (0..=u8::MAX).collect();
    sample_bytes.dedup_by_key(|byte| columns[usize::from(*byte)]);

    let start = dfa
        .universal_start_state(Anchored::Yes)
        .ok_or("the pattern looks behind")?;
    let mut states = vec![StateID::ZERO, start];
    let mut rows = HashMap::from([(StateID::ZERO, layout::DEAD), (start, layout::START)]);
    let mut transitions = Vec::new();
    let mut written = 0;
    while let Some(&state) = states.get(written) {
        let by_byte = sample_bytes.iter().map(|byte| dfa.next_state(state, *byte));
        for next in by_byte.chain([dfa.next_eoi_state(state)]) {
            let mut code = *rows.entry(next).or_insert_with(|| {
                states.push(next);
                states.len() as u16 - 1
            });
            assert!(
                code <= layout::STATE_MASK,
                "the automaton has too many states"
            );
            if dfa.is_match_state(next) {
                let is_spaces = dfa.match_pattern(next, 0).as_usize() == 1;
                code |= layout::ENDS_PIECE | if is_spaces { layout::ENDS_SPACES } else { 0 };
            }
            transitions.extend(code.to_le_bytes());
        }
        written += 1;
    }
    fs::write(stem.with_extension("columns"), columns)?;
    fs::write(
        stem.with_extension("width"),
        (sample_bytes.len() + 1).to_string(),
    )?;
    Ok(fs::write(stem.with_extension("transitions"), transitions)?)
}

/// A version number that someone must remember to raise would sooner or later be forgotten.
fn export_cache_version() -> Outcome {
    let mut hasher = Xxh3::new();
    for input in CACHE_INPUTS {
        println!("cargo::rerun-if-changed={input}");
        for entry in walkdir::WalkDir::new(input).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.update(&fs::read(entry.path())?);
            }
        }
    }
    println!(
        "cargo::rustc-env=CTXDEX_CACHE_VERSION={:016x}",
        hasher.digest()
    );
    Ok(())
}
