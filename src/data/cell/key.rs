//! When two cells count as the same name.

use unicode_normalization::UnicodeNormalization;

/// One spelling for an accented letter, which may be stored whole or as a letter and a mark.
pub fn composed(text: impl AsRef<str> + Into<String>) -> String {
    if text.as_ref().is_ascii() { text.into() } else { text.as_ref().nfc().collect() }
}

/// The same for cells that differ only in case, spacing, Unicode form or a final full stop, or as
/// `2` does from `2.0`.
pub fn key(cell: &str) -> String {
    let mut key = String::new();
    append_key(cell, &mut key);
    key
}

pub fn append_key(cell: &str, key: &mut String) {
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros));
    let start = key.len();
    for word in
        whole.filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(cell).split_whitespace()
    {
        key.extend((key.len() > start).then_some(' '));
        if word.is_ascii() {
            key.push_str(word);
        } else {
            key.extend(word.nfkc().flat_map(char::to_lowercase));
        }
    }
    key[start..].make_ascii_lowercase();
    if key.len() > start + 1 && key.ends_with('.') {
        key.pop();
    }
}

/// A column's name without its spaces and punctuation.
pub fn bare(name: &str) -> String {
    key(name).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The words of a column's name in lower case: `DurationSec` and `duration_sec` have the same two.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        spaced.extend((last.is_lowercase() && c.is_uppercase()).then_some(' '));
        spaced.extend(if c.is_alphanumeric() { c } else { ' ' }.to_lowercase());
        last = c;
    }
    spaced.split_whitespace().map(String::from).collect()
}
