//! When two cells count as the same name.

use unicode_normalization::UnicodeNormalization;

/// The same for cells that differ only in case, spacing, Unicode form or a final full stop, or as
/// `2` does from `2.0`.
pub fn key(cell: &str) -> String {
    let mut key = String::new();
    write_key(cell, &mut key);
    key
}

pub fn write_key(cell: &str, key: &mut String) {
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros));
    key.clear();
    for word in
        whole.filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(cell).split_whitespace()
    {
        key.extend((!key.is_empty()).then_some(' '));
        if word.is_ascii() {
            key.push_str(word);
        } else {
            key.extend(word.nfkc().flat_map(char::to_lowercase));
        }
    }
    key.make_ascii_lowercase();
    if key.len() > 1 && key.ends_with('.') {
        key.pop();
    }
}

/// A column's name without its spaces and punctuation.
pub fn bare(name: &str) -> String {
    key(name).chars().filter(|c| c.is_alphanumeric()).collect()
}
