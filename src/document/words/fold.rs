//! Folds case and marks beyond ASCII, so that two spellings of one word are equal.

use unicode_normalization::UnicodeNormalization;

/// `word` without the marks that writers may leave out. Its case is kept.
pub fn without_marks(word: &str) -> String {
    let mut base = ' ';
    let mut plain = String::with_capacity(word.len());
    for character in word.nfkd() {
        if is_optional_mark(base, character) || is_invisible(character) || character == ' ' {
            continue;
        }
        base = character;
        match plain_letters(character) {
            Some(letters) => plain.push_str(letters),
            None => plain.push(character),
        }
    }
    plain.nfc().collect()
}

/// Lower case, in which Greek's final sigma is the same letter as the other.
pub fn lower_case(word: &str) -> String {
    word.to_lowercase().replace('ς', "σ")
}

/// Soft hyphens, joiners and the like, which may stand inside a word.
pub fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}'
    )
}

/// Accents, and the vowel points of Hebrew and Arabic. The vowel signs of Indic scripts are no
/// such marks, and neither are those that make the Cyrillic letters й, ў and ї.
fn is_optional_mark(base: char, mark: char) -> bool {
    match (base, mark) {
        ('и' | 'И' | 'у' | 'У', '\u{306}') | ('і' | 'І', '\u{308}') => false,
        (
            _,
            '\u{300}'..='\u{36f}'
            | '\u{591}'..='\u{5c7}'
            | '\u{640}'
            | '\u{64b}'..='\u{65f}'
            | '\u{670}',
        ) => true,
        _ => false,
    }
}

/// How a Latin letter that Unicode does not take apart is typed without its key.
fn plain_letters(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ß' | 'ẞ' => "ss",
        'æ' | 'Æ' => "ae",
        'œ' | 'Œ' => "oe",
        'ø' | 'Ø' => "o",
        'ł' | 'Ł' => "l",
        'đ' | 'Đ' => "d",
        'ı' => "i",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::document::words::normalised;

    #[test]
    fn spellings_of_one_word_are_equal() {
        let pairs = [
            ("ΟΔΟΣ", "οδός"),
            ("οδοσ", "οδός"),
            ("STRASSE", "Straße"),
            ("ISPARTA İzmir", "ısparta izmir"),
            ("Łódź København", "lodz kobenhavn"),
            ("ёлка", "ЕЛКА"),
            ("שָׁלוֹם", "שלום"),
            ("كِتَاب", "كتاب"),
            ("mi\u{ad}gra\u{ad}tion", "migration"),
        ];
        for (one, other) in pairs {
            assert_eq!(normalised(one), normalised(other));
        }
    }

    #[test]
    fn marks_that_make_another_word_are_kept() {
        for (one, other) in [("мой", "мои"), ("काम", "कम"), ("はし", "ばし")] {
            assert_ne!(normalised(one), normalised(other));
        }
    }
}
