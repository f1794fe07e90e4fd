//! Dates as people write them.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime;
use jiff::{Timestamp, tz::TimeZone};

use crate::base::error::{Error, Result};

const DAYS: [&str; 13] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%d %B %Y",
    "%d %b %Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%B %d %Y",
    "%b %d %Y",
    "%d-%b-%Y",
    "%A, %B %d, %Y",
    "%a, %d %b %Y",
];
const TIMES: [&str; 7] = [
    "",
    " %H:%M",
    " %H:%M:%S",
    " %I:%M %p",
    " %I:%M:%S %p",
    " %H:%M:%S %z",
    " %H:%M:%S %:z",
];

/// Reads a date or a timestamp. One with no offset is taken as UTC, so that every machine agrees.
///
/// `03/04/2026` is refused, since it is two different days in different countries.
pub fn parse_date(text: &str) -> Result<Timestamp> {
    let text = text
        .trim()
        .trim_end_matches(" UTC")
        .trim_end_matches(" GMT");
    let iso = text.parse().ok().or_else(|| in_utc(text.parse().ok()?));
    if let Some(found) = iso.or_else(|| DAYS.iter().find_map(|day| spelled(text, day))) {
        return Ok(found);
    }
    let either = |days: [&str; 3]| days.iter().find_map(|day| spelled(text, day));
    let day_first = either(["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y"]);
    let month_first = either(["%m/%d/%Y", "%m-%d-%Y", "%m.%d.%Y"]);
    match (day_first, month_first) {
        (Some(one), Some(other)) if one != other => Err(Error::invalid(format!(
            "the date `{text}` could be {} or {}; write it as YYYY-MM-DD",
            day_of(one),
            day_of(other)
        ))),
        (Some(found), _) | (_, Some(found)) => Ok(found),
        (None, None) => Err(Error::invalid(format!(
            "`{}` is not a date; write it as YYYY-MM-DD",
            crate::base::text::one_line(text, 40)
        ))),
    }
}

/// Whether `value` looks like an ISO date with a time.
pub fn is_timestamp(value: &str) -> bool {
    matches!(value.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', rest @ ..] if rest.len() < 20)
}

/// The calendar day of `time`, in UTC.
pub fn day_of(time: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(time).date()
}

/// The whole days from `since` to `now`; 0 if `since` is the later.
pub fn days_between(since: Timestamp, now: Timestamp) -> usize {
    (now.duration_since(since).as_hours() / 24)
        .try_into()
        .unwrap_or(0)
}

fn spelled(text: &str, day: &str) -> Option<Timestamp> {
    let parsed = TIMES
        .iter()
        .find_map(|time| strtime::parse([day, time].concat(), text).ok())?;
    // A two-digit year would pass for the first century.
    parsed.year().filter(|year| *year >= 1000)?;
    parsed
        .to_timestamp()
        .ok()
        .or_else(|| in_utc(parsed.to_datetime().ok()?))
}

fn in_utc(time: DateTime) -> Option<Timestamp> {
    TimeZone::UTC.to_timestamp(time).ok()
}
