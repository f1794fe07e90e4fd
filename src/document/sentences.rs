//! Finds where running text can be cut.

/// A shorter sentence stays with its neighbour.
const MIN_BYTES: usize = 40;
/// Text that goes on for longer than this is cut at the best place that it has.
const MAX_BYTES: usize = 700;
const ABBREVIATIONS: [&str; 14] = [
    "al", "approx", "cf", "co", "corp", "dr", "fig", "inc", "ltd", "mr", "mrs", "ms", "st", "vs",
];

/// The offset of each sentence of `text`. The first is 0.
pub fn starts(text: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut start = 0;
    let breaks = text
        .char_indices()
        .filter_map(|(offset, mark)| next_sentence(text, offset, mark));
    for end in breaks
        .filter(|end| text.len() - end >= MIN_BYTES)
        .chain([text.len()])
    {
        if end >= start + MIN_BYTES || end == text.len() {
            starts.extend(
                even_starts(&text[start..end])
                    .into_iter()
                    .map(|offset| start + offset),
            );
            start = end;
        }
    }
    starts
}

/// Offsets that cut `text` into pieces of a readable size, at line ends where it has any.
pub fn even_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    let mut start = 0;
    while text.len() - start > MAX_BYTES + MIN_BYTES {
        let earliest = text.ceil_char_boundary(start + MAX_BYTES / 3);
        let latest = text.floor_char_boundary(start + MAX_BYTES);
        let after_last =
            |gap: &&str| Some(earliest + text[earliest..latest].rfind(gap)? + gap.len());
        start = ["\n\n", "\n", "; ", ", ", " "]
            .iter()
            .find_map(after_last)
            .unwrap_or(latest);
        starts.push(start);
    }
    starts
}

/// Where the next sentence starts, if the `mark` at `offset` ends one.
fn next_sentence(text: &str, offset: usize, mark: char) -> Option<usize> {
    let needs_space = match mark {
        '.' | '!' | '?' => true,
        '。' | '！' | '？' | '।' | '؟' => false,
        _ => return None,
    };
    let after_closers =
        text[offset + mark.len_utf8()..].trim_start_matches(['"', '”', '’', ')', '*', '」']);
    let next = after_closers.trim_start();
    let has_space = next.len() < after_closers.len();
    let is_end =
        (has_space || !needs_space) && !(mark == '.' && ends_in_abbreviation(&text[..offset]));
    is_end.then_some(text.len() - next.len())
}

fn ends_in_abbreviation(text: &str) -> bool {
    let word = text
        .rsplit(|character: char| !character.is_alphanumeric())
        .next()
        .unwrap_or_default();
    let is_initial = word.len() == 1 && word.starts_with(char::is_alphabetic);
    is_initial
        || ABBREVIATIONS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviations_and_numbers_end_no_sentence() {
        let first =
            "The kiln that was described by Ito et al. reaches 1.2 kK, e.g. when it is full. ";
        let second = "some writers start their sentences in lower case.";
        assert_eq!(starts(&[first, second].concat()), [0, first.len()]);
    }

    #[test]
    fn chinese_sentences_need_no_space() {
        let sentence = "将鸡蛋打入碗中然后加入少许盐搅拌均匀。";
        assert_eq!(starts(&sentence.repeat(2)), [0, sentence.len()]);
    }

    #[test]
    fn text_without_any_break_is_still_cut() {
        let text = "語".repeat(1000);
        let starts = starts(&text);
        assert!(starts.len() > 3 && starts.iter().all(|start| text.is_char_boundary(*start)));
    }
}
