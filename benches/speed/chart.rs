//! Draws search times as bars, in an SVG that reads on light and dark pages.

use std::fmt::Write;

use crate::timing::{Row, figure};

const WIDTH: f64 = 720.0;
const LABELS: f64 = 250.0;
const LINE: f64 = 30.0;

pub fn draw(title: &str, rows: &[Row]) -> String {
    let row = |job: &str| rows.iter().find(|row| row.job == job);
    let ours = row("search");
    let bars = [
        (
            "ctxdex over MCP",
            ours.and_then(|row| row.mcp).map(|time| time.median),
        ),
        (
            "ctxdex search, beside a watcher",
            ours.and_then(|row| row.watched).map(|time| time.median),
        ),
        (
            "ctxdex search",
            ours.and_then(|row| row.cli).map(|time| time.median),
        ),
        ("rg -il", ours.map(|row| row.r)),
        (
            "qmd search",
            row("qmd: search")
                .and_then(|row| row.cli)
                .map(|time| time.median),
        ),
        (
            "iwe find",
            row("iwe: search")
                .and_then(|row| row.cli)
                .map(|time| time.median),
        ),
    ];
    let bars: Vec<(&str, f64)> = bars
        .into_iter()
        .filter_map(|(label, time)| Some((label, time?)))
        .collect();
    let longest = bars.iter().map(|(_, time)| *time).fold(0.0, f64::max);
    let height = LINE * (bars.len() as f64 + 2.0);
    let title = title.replace('&', "&amp;").replace('<', "&lt;");
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" width=\"{WIDTH}\" font-family=\"sans-serif\" \
         font-size=\"14\" fill=\"#768390\">\n<text x=\"8\" y=\"22\" font-weight=\"bold\">One search ({title})</text>\n"
    );
    for (index, (label, time)) in bars.into_iter().enumerate() {
        let (y, length) = (
            LINE * (index as f64 + 2.0),
            ((WIDTH - LABELS - 80.0) * time / longest).max(1.0),
        );
        let colour = if label.starts_with("ctxdex") {
            "#2f81f7"
        } else {
            "#9aa5b1"
        };
        let _ = writeln!(
            svg,
            "<text x=\"{}\" y=\"{y}\" text-anchor=\"end\">{label}</text>\
             <rect x=\"{LABELS}\" y=\"{}\" width=\"{length:.1}\" height=\"18\" fill=\"{colour}\"/>\
             <text x=\"{:.1}\" y=\"{y}\">{} ms</text>",
            LABELS - 10.0,
            y - 14.0,
            LABELS + length + 8.0,
            figure(time)
        );
    }
    svg + "</svg>\n"
}
