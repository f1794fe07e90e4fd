//! Figures that a small edit seldom changes, so that pages seldom go stale.

use crate::base::text::thousands;

/// A count, exact below 100 and then to two digits: `137` is `130+`.
pub fn count(count: usize) -> String {
    let unit = 10usize.pow(count.max(10).ilog10() - 1);
    if unit == 1 {
        count.to_string()
    } else {
        format!("{}+", thousands(count / unit * unit))
    }
}

/// Tokens to one significant digit, with halves between 1 and 2: `~300`, `~1.5k`, `~40k`.
pub fn cost(tokens: usize) -> String {
    let magnitude = 10usize.pow(tokens.max(100).ilog10());
    let unit = if tokens < magnitude * 2 && tokens >= 1000 {
        magnitude / 2
    } else {
        magnitude
    };
    match ((tokens + unit / 2) / unit * unit).max(50) {
        rounded @ ..1_000 => format!("~{rounded}"),
        rounded @ ..1_000_000 => format!("~{}k", rounded as f64 / 1e3),
        rounded => format!("~{}M", rounded as f64 / 1e6),
    }
}
