//! Splitting an expression into tokens.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Range<usize>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Number(f64),
    Word(&'a str),
    Quoted(&'a str),
    Mark(&'static str),
    End,
}

/// Longer marks come before those that begin them.
const MARKS: [&str; 16] =
    ["==", "!=", "<=", ">=", "<", ">", "+", "-", "*", "/", "%", "^", "(", ")", ",", "."];

/// What people bring from other languages, and what to write instead.
const FOREIGN: [(&str, &str); 7] = [
    ("**", "write `^` for a power"),
    ("&", "write `and`"),
    ("|", "write `or`"),
    ("!", "write `not`"),
    ("=", "write `==` to compare"),
    (":", "write a length of time as `90min` or `1.5h`"),
    ("<>", "write `!=`"),
];

/// The token at or after `from`, and where it stands.
pub fn next(text: &str, from: usize) -> Result<(Token<'_>, Range<usize>), SyntaxError> {
    let rest = text[from..].trim_start();
    let start = text.len() - rest.len();
    let Some(first) = rest.chars().next() else { return Ok((Token::End, start..start)) };
    let error =
        |length: usize, message: String| SyntaxError { span: start..start + length, message };
    let mark = MARKS.into_iter().find(|mark| rest.starts_with(mark));
    let foreign = FOREIGN.into_iter().find(|(foreign, _)| rest.starts_with(foreign));
    let is_number =
        rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit());

    let (token, length) = if is_number {
        let digits = &rest[..number_length(rest)];
        let malformed = |_| error(digits.len(), format!("`{digits}` is not a number"));
        (Token::Number(digits.replace('_', "").parse().map_err(malformed)?), digits.len())
    } else if first.is_alphabetic() || first == '_' {
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        (Token::Word(&rest[..length]), length)
    } else if first == '\'' || first == '"' {
        let length =
            rest[1..].find(first).ok_or_else(|| error(1, "this quote is never closed".into()))?;
        (Token::Quoted(&rest[1..=length]), length + 2)
    } else if let Some((foreign, fix)) =
        foreign.filter(|(foreign, _)| mark.is_none_or(|mark| mark.len() < foreign.len()))
    {
        return Err(error(
            foreign.len(),
            format!("`{foreign}` has no meaning in an expression; {fix}"),
        ));
    } else if let Some(mark) = mark {
        (Token::Mark(mark), mark.len())
    } else {
        return Err(error(first.len_utf8(), format!("`{first}` has no meaning in an expression")));
    };
    Ok((token, start..start + length))
}

fn number_length(text: &str) -> usize {
    let digits_from = |from: usize| {
        from + text[from..].bytes().take_while(|b| b.is_ascii_digit() || b"._".contains(b)).count()
    };
    let mantissa = digits_from(0);
    match text.as_bytes()[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits_from(mantissa + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_from(mantissa + 2),
        _ => mantissa,
    }
}
