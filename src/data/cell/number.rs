//! Numbers as people write them: `1234.5`, `1,234.5`, `1.234,5`, `1 234,5`, `−1e3`, `85 %`.

use crate::data::DecimalMark;

/// The finite number that `text` spells with this decimal mark.
pub fn parse(text: &str, mark: DecimalMark) -> Option<f64> {
    let finite = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    let (decimal, thousands) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    if let Some(number) = finite(text).filter(|_| decimal == '.' || !text.contains('.')) {
        return Some(number);
    }
    if let Some(percent) = text.strip_suffix('%').filter(|rest| !rest.contains('%')) {
        // Through its digits, so that 1.1 % is the number that 0.011 is.
        return finite(&format!("{}e-2", parse(percent.trim_end(), mark)?));
    }
    let digits = text.strip_prefix(['-', '−']).or(text.strip_prefix('+')).unwrap_or(text);
    let sign = if text.starts_with(['-', '−']) { "-" } else { "" };
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = match digits.split_once(decimal) {
        Some((whole, fraction)) => (whole, format!(".{fraction}")),
        None => (digits, String::new()),
    };
    let is_gap = |c| matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’');
    let Some(gap) = whole.chars().find(|&c| c == thousands || is_gap(c)) else {
        return finite(&format!("{sign}{whole}{fraction}"));
    };
    let groups: Vec<&str> = whole.split(gap).collect();
    let in_threes = (1..=3).contains(&groups[0].len())
        && !whole.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3)
        && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    finite(&format!("{sign}{}{fraction}", groups.concat())).filter(|_| in_threes)
}

/// The decimal mark, if `text` is a number with one mark and not with the other.
pub fn shown_mark(text: &str) -> Option<DecimalMark> {
    let text = text.trim_end_matches(|c: char| c.is_alphabetic() || c.is_whitespace());
    if !text.contains(['.', ',']) {
        return None;
    }
    match (parse(text, DecimalMark::Point), parse(text, DecimalMark::Comma)) {
        (Some(_), None) => Some(DecimalMark::Point),
        (None, Some(_)) => Some(DecimalMark::Comma),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::DecimalMark::{Comma, Point};

    #[test]
    fn each_spelling_reads_only_with_its_own_mark() {
        for (text, with_point, with_comma) in [
            ("12", Some(12.0), Some(12.0)),
            ("−1e3", Some(-1000.0), Some(-1000.0)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("1.234", Some(1.234), Some(1234.0)),
            ("0,234", None, Some(0.234)),
            ("1234,567", None, Some(1234.567)),
            ("1,234.5", Some(1234.5), None),
            ("1.234.567,5", None, Some(1_234_567.5)),
            ("1\u{a0}234,5", None, Some(1234.5)),
            ("1,5E-1", None, Some(0.15)),
            ("1.1%", Some(0.011), None),
            ("12,5 %", None, Some(0.125)),
            ("1,2,3", None, None),
            ("12 34", None, None),
            ("NaN", None, None),
            ("1e999", None, None),
            ("--1", None, None),
            (",", None, None),
        ] {
            assert_eq!(
                (parse(text, Point), parse(text, Comma)),
                (with_point, with_comma),
                "{text}"
            );
        }
    }
}
