//! The handoffs that are written as text: the block, the report, the verdict and the pulse log.

use super::cited::{self, Cited, Source};
use super::labels::{self, Line, Part};
use crate::base::date::parse_date;
use crate::base::diagnostic::Diagnostic;
use crate::base::text;

const BLOCK_FIELDS: [&str; 5] = ["Status", "Changes", "Verified", "Blockers", "Next"];
const BLOCK_STATES: [&str; 3] = ["complete", "partial", "blocked"];
const REPORT_PARTS: [&str; 6] = ["RESULT", "EVIDENCE", "CHANGES", "RISKS", "NEXT", VERDICT];
const REQUIRED_PARTS: [&str; 2] = ["RESULT", "EVIDENCE"];
const OPTIONAL_PARTS: [&str; 3] = ["CHANGES", "RISKS", "NEXT"];
const VERDICT: &str = "VERDICT";
const SUMMARY_CHARS: usize = 300;
const VERDICT_FORM: &str = "`VERDICT: PASS — outcome` or `VERDICT: FAIL — outcome`";

/// The `## Handoff` blocks of a note, each from its heading on. Unless one `is_expected`, a section
/// that is merely about handoffs does not count.
pub fn blocks<'a, 't>(lines: &'a [Line<'t>], is_expected: bool) -> Vec<&'a [Line<'t>]> {
    let opens_block = |line: &str| {
        let (level, title) = labels::heading(line)?;
        let word = title.split([':', ' ']).next()?;
        ["handoff", "hand-off"]
            .contains(&text::key(word).as_str())
            .then_some(level)
    };
    let mut blocks = Vec::new();
    for (start, (_, title)) in lines.iter().enumerate() {
        let Some(level) = opens_block(title) else {
            continue;
        };
        let ends = |(_, line): &Line| {
            opens_block(line).is_some()
                || labels::heading(line).is_some_and(|(other, _)| other <= level)
        };
        let length = lines[start + 1..]
            .iter()
            .position(ends)
            .map_or(lines.len() - start, |at| at + 1);
        let block = &lines[start..start + length];
        let fields = labels::parts(block, &BLOCK_FIELDS).len();
        let names_agents = title.contains("->") || title.contains('→');
        if fields >= 2 || (level > 1 && is_expected) || (names_agents && fields > 0) {
            blocks.push(block);
        }
    }
    blocks
}

/// Checks each block's form. Only the last is held to the files, since the others are history.
pub fn check_blocks(source: &Source, blocks: &[&[Line]]) -> Vec<Diagnostic> {
    let Some(last) = blocks.last() else {
        return vec![source.malformed(1, "there is no `## Handoff: From -> To` block")];
    };
    let mut breaches: Vec<Diagnostic> = blocks
        .iter()
        .flat_map(|block| block_form(source, block))
        .collect();

    let parts = labels::parts(last, &BLOCK_FIELDS);
    let verified = filled(&parts, "Verified");
    let files = [
        cited_in(filled(&parts, "Changes"), cited::in_list),
        cited_in(verified, cited::in_prose),
    ]
    .concat();
    breaches.extend(source.missing(&files));
    if let Some(evidence) = verified.filter(|part| !says_none(part)) {
        breaches.extend(source.stale(evidence.line, &files, None));
    }
    breaches
}

fn block_form(source: &Source, block: &[Line]) -> Vec<Diagnostic> {
    let parts = labels::parts(block, &BLOCK_FIELDS);
    let mut breaches = Vec::new();
    let absent: Vec<&str> = BLOCK_FIELDS
        .into_iter()
        .filter(|name| filled(&parts, name).is_none())
        .collect();
    if !absent.is_empty() {
        let (heading_line, _) = block[0];
        breaches.push(source.malformed(
            heading_line,
            format!("the handoff lacks **{}:**", absent.join(":**, **")),
        ));
    }
    if let Some(status) = filled(&parts, "Status") {
        let state = status.first_word();
        if !BLOCK_STATES.contains(&state.as_str()) {
            let wanted = BLOCK_STATES.join("` or `");
            breaches.push(source.malformed(
                status.line,
                format!("Status must be `{wanted}`, not `{state}`"),
            ));
        }
    }
    if let Some(changes) = filled(&parts, "Changes") {
        let is_file =
            |(_, line): &Line| source.locate(labels::item(line).unwrap_or(line)).is_some();
        let lists_files = !cited_in(Some(changes), cited::in_list).is_empty()
            || changes.lines.iter().any(is_file);
        if !lists_files && !says_none(changes) {
            breaches.push(
                source.malformed(changes.line, "Changes must list file paths, or say `none`"),
            );
        }
    }
    breaches
}

/// Whether a note is a sub-agent's report. "Result" and "Evidence" alone are ordinary words.
pub fn is_report(lines: &[Line]) -> bool {
    let parts = labels::parts(lines, &REQUIRED_PARTS);
    let opens_the_note = |part: &Part| lines.iter().take(2).any(|(number, _)| *number == part.line);
    parts.iter().any(|part| part.written == part.name)
        || (parts.len() == 2 && opens_the_note(&parts[0]))
}

pub fn check_report(source: &Source, lines: &[Line]) -> Vec<Diagnostic> {
    let parts = labels::parts(lines, &REPORT_PARTS);
    let mut breaches = report_form(source, &parts);
    let evidence = filled(&parts, "EVIDENCE");
    let files = [
        cited_in(evidence, cited::in_prose),
        cited_in(filled(&parts, "CHANGES"), cited::in_list),
    ]
    .concat();
    breaches.extend(source.missing(&files));
    breaches.extend(evidence.and_then(|part| source.stale(part.line, &files, None)));
    breaches
}

fn report_form(source: &Source, parts: &[Part]) -> Vec<Diagnostic> {
    let label_of = |name: &str| parts.iter().find(|part| part.name == name);
    let mut breaches = Vec::new();
    for name in REQUIRED_PARTS
        .into_iter()
        .filter(|name| filled(parts, name).is_none())
    {
        let line = label_of(name).map_or(1, |part| part.line);
        breaches.push(source.malformed(line, format!("the report lacks its {name}")));
    }
    for empty in OPTIONAL_PARTS
        .into_iter()
        .filter_map(label_of)
        .filter(|part| part.lines.is_empty())
    {
        breaches
            .push(source.malformed(empty.line, format!("{} is empty; leave it out", empty.name)));
    }
    if let Some(result) = filled(parts, "RESULT")
        && result
            .lines
            .iter()
            .filter(|(_, line)| labels::item(line).is_some())
            .count()
            > 1
    {
        breaches.push(source.malformed(result.line, "RESULT must be one conclusion, not a list"));
    }
    let shows_a_run = |(_, line): &Line| {
        line.contains(['`', '$', '→'])
            || line.contains("->")
            || line.to_lowercase().contains("test")
    };
    if let Some(evidence) = filled(parts, "EVIDENCE")
        && cited_in(Some(evidence), cited::in_prose).is_empty()
        && !evidence.lines.iter().any(shows_a_run)
    {
        breaches.push(source.malformed(
            evidence.line,
            "EVIDENCE cites no `file:symbol`, command or test",
        ));
    }
    breaches
}

/// The last line that gives a verdict, or sets out to.
pub fn verdict_line<'t>(lines: &[Line<'t>]) -> Option<Line<'t>> {
    let gives_verdict = |line: &&Line| match labels::parts(&[**line], &[VERDICT]).first() {
        Some(part) if labels::heading(line.1).is_none() && !part.lines.is_empty() => {
            part.written == VERDICT
                || (lines.last() == Some(line) && is_outcome(&part.first_word()))
        }
        _ => false,
    };
    lines.iter().rfind(gives_verdict).copied()
}

/// What a note's `VERDICT` line says.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Outcome {
    /// Whether it says `PASS`, and not `FAIL`.
    pub passed: bool,
    /// The words after that.
    pub summary: String,
}

/// The last verdict in a note. `None` if it has none, and an error if that is neither of the two.
pub fn outcome(note: &str) -> Option<Result<Outcome, UnclearVerdict>> {
    let lines = labels::prose_lines(note);
    let verdict = labels::parts(&[verdict_line(&lines)?], &[VERDICT]).pop()?;
    let words = verdict
        .lines
        .first()?
        .1
        .trim_start_matches(|c: char| !c.is_alphanumeric());
    let (word, rest) = words.split_at(
        words
            .find(|c: char| !c.is_alphanumeric())
            .unwrap_or(words.len()),
    );
    let passed = match word.to_lowercase().as_str() {
        "pass" | "passed" => true,
        "fail" | "failed" => false,
        _ => return Some(Err(UnclearVerdict)),
    };
    let summary = rest.trim_start_matches([' ', '*', '_', ':', ',', '.', '-', '–', '—']);
    // The whole line may be set as code.
    let is_unpaired = summary.matches('`').count() % 2 == 1;
    let summary = if is_unpaired {
        summary.trim_end_matches('`')
    } else {
        summary
    };
    Some(Ok(Outcome {
        passed,
        summary: text::one_line(summary, SUMMARY_CHARS),
    }))
}

/// A verdict that says neither `PASS` nor `FAIL`.
pub struct UnclearVerdict;

pub fn check_verdict(source: &Source, lines: &[Line]) -> Option<Diagnostic> {
    let last = lines.last().map_or(1, |(number, _)| *number);
    let Some((number, line)) = verdict_line(lines) else {
        return Some(source.malformed(last, format!("the last line must be {VERDICT_FORM}")));
    };
    let mut words = line
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .skip(1);
    let is_well_formed = words.next().is_some_and(is_outcome) && words.next().is_some();
    if !is_well_formed {
        return Some(source.malformed(number, format!("the verdict must read {VERDICT_FORM}")));
    }
    (number != last).then(|| source.malformed(number, "the VERDICT must be the last line"))
}

pub fn check_pulse(source: &Source, lines: &[Line]) -> Vec<Diagnostic> {
    let entries = lines.iter().filter(|(_, line)| !line.starts_with('#'));
    let breach = |&(number, line): &Line| {
        let message = format!(
            "{}; write `[ISO time] [agent] [handoff]: scope — text`",
            pulse_fault(line).err()?
        );
        Some(source.malformed(number, message))
    };
    entries.filter_map(breach).collect()
}

fn pulse_fault(line: &str) -> Result<(), String> {
    let mut rest = line;
    let mut field = |name: &str| {
        let found = rest
            .trim_start()
            .strip_prefix('[')
            .and_then(|inside| inside.split_once(']'));
        let (value, after) = found
            .filter(|(value, _)| !value.trim().is_empty())
            .ok_or(format!("the {name} is missing"))?;
        rest = after;
        Ok::<_, String>(value)
    };
    let time = field("time")?;
    parse_date(time).map_err(|_| format!("`{}` is no ISO time", text::one_line(time, 40)))?;
    field("agent")?;
    field("event")?;
    let message = rest.strip_prefix(':').ok_or("the colon is missing")?;
    let halves = ["—", " – ", " -- ", " - "]
        .into_iter()
        .find_map(|dash| message.split_once(dash));
    match halves {
        Some((scope, text)) if !scope.trim().is_empty() && !text.trim().is_empty() => Ok(()),
        _ => Err("the scope or the text is missing".into()),
    }
}

/// The part called `name`, if it says anything.
fn filled<'a, 't>(parts: &'a [Part<'t>], name: &str) -> Option<&'a Part<'t>> {
    parts
        .iter()
        .find(|part| part.name == name && !part.lines.is_empty())
}

fn cited_in(part: Option<&Part>, read: fn(&Line) -> Vec<Cited>) -> Vec<Cited> {
    part.into_iter()
        .flat_map(|part| &part.lines)
        .flat_map(read)
        .collect()
}

fn says_none(part: &Part) -> bool {
    ["none", "nothing", "no", "not", "n"].contains(&part.first_word().as_str())
}

fn is_outcome(word: &str) -> bool {
    word.eq_ignore_ascii_case("pass") || word.eq_ignore_ascii_case("fail")
}

#[cfg(test)]
mod tests {
    use super::outcome;

    #[test]
    fn a_verdict_is_read_however_it_is_dressed() {
        for (note, passed, summary) in [
            ("Fine.\n\nVERDICT: PASS — it holds\n", true, "it holds"),
            ("`VERDICT: FAIL - no cap`", false, "no cap"),
            (
                "- **VERDICT:** **Failed**: see `cap`\n\nThanks!",
                false,
                "see `cap`",
            ),
            ("VERDICT: FAIL — at first\n\nVerdict: pass", true, ""),
        ] {
            let Some(Ok(read)) = outcome(note) else {
                panic!("no verdict in {note:?}")
            };
            assert_eq!((read.passed, read.summary.as_str()), (passed, summary));
        }
        assert!(outcome("```\nVERDICT: PASS — an example\n```\n").is_none());
        assert!(matches!(outcome("VERDICT: BLOCKED"), Some(Err(_))));
    }
}
