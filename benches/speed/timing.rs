//! Takes times, and prints them as multiples of ripgrep's.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const MIN_RUNS: usize = 3;
const MAX_RUNS: usize = 400;
const TIME_PER_JOB: Duration = Duration::from_millis(700);

/// In milliseconds.
#[derive(Clone, Copy)]
pub struct Time {
    pub median: f64,
    pub p99: f64,
}

/// One job through each interface that has it.
#[derive(Default)]
pub struct Row {
    pub job: String,
    /// ripgrep's time, taken just before, since a machine's speed drifts.
    pub r: f64,
    pub cli: Option<Time>,
    pub watched: Option<Time>,
    pub mcp: Option<Time>,
    pub library: Option<Time>,
}

/// Times `job` over and over. `prepare` runs before each, untimed; both get the run's number.
pub fn measure(mut prepare: impl FnMut(usize), mut job: impl FnMut(usize)) -> Time {
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < MIN_RUNS || (times.len() < MAX_RUNS && began.elapsed() < TIME_PER_JOB) {
        prepare(times.len());
        times.push(once(|| job(times.len())).median);
    }
    times.sort_by(f64::total_cmp);
    Time {
        median: times[times.len() / 2],
        p99: times[times.len() * 99 / 100],
    }
}

pub fn repeat(job: impl FnMut(usize)) -> Time {
    measure(|_| {}, job)
}

pub fn once(job: impl FnOnce()) -> Time {
    let start = Instant::now();
    job();
    let time = start.elapsed().as_secs_f64() * 1e3;
    Time {
        median: time,
        p99: time,
    }
}

/// Runs a whole process. Exit status 1 is a finding, or ripgrep's "no match".
pub fn run(command: &mut Command) {
    let output = command
        .stdin(Stdio::null())
        .output()
        .unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
}

pub fn print_table(rows: &[Row]) {
    println!(
        "| job | R | CLI | CLI beside a watcher | MCP (99th percentile) | library, watching |\n|---|--:|--:|--:|--:|--:|"
    );
    for Row {
        job,
        r,
        cli,
        watched,
        mcp,
        library,
    } in rows
    {
        let ratio = |time: &Option<Time>| {
            time.map_or(String::new(), |time| {
                format!("{} ms, {} R", figure(time.median), figure(time.median / r))
            })
        };
        let mcp = mcp.map_or(String::new(), |time| {
            format!("{} ms ({})", figure(time.median), figure(time.p99))
        });
        let library = library.map_or(String::new(), |time| format!("{} ms", figure(time.median)));
        println!(
            "| {job} | {} ms | {} | {} | {mcp} | {library} |",
            figure(*r),
            ratio(cli),
            ratio(watched)
        );
    }
}

/// At least two significant digits.
pub fn figure(value: f64) -> String {
    format!(
        "{value:.*}",
        (1.0 - value.log10().floor()).clamp(0.0, 4.0) as usize
    )
}
