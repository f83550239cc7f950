//! Numbers and names in messages.

/// The shortest text that reads back to the same number, spelt as JavaScript spells it.
pub fn exact(x: f64) -> String {
    ryu_js::Buffer::new().format(x).to_owned()
}

/// A number for people: four significant digits, and every digit before the point.
pub fn rounded(x: f64) -> String {
    let four_digits = format!("{x:.3e}");
    match x.abs() {
        1000.0..1e15 => format!("{x:.0}"),
        _ => four_digits.parse().map_or(four_digits, exact),
    }
}

/// "1 server", "2 servers".
pub fn counted(count: impl Into<f64>, noun: &str) -> String {
    let count = count.into();
    format!("{} {noun}{}", rounded(count), if count == 1.0 { "" } else { "s" })
}

/// A share for people, such as "97.5 %". Only a whole reads as 100 %.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        f64::INFINITY => "∞".to_owned(),
        99.95..99.999_999 => "99.9 %".to_owned(),
        x => format!("{} %", exact((10.0 * x).round() / 10.0)),
    }
}

/// "`a`, `b` or `c`", with `last` as the final word. A long list is cut short.
pub fn list<T: AsRef<str>>(names: impl IntoIterator<Item = T>, last: &str) -> String {
    series(names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect(), last, 30)
}

/// "a, b and 5 more", with `last` as the final word and at most `most` parts.
pub fn series(mut parts: Vec<String>, last: &str, most: usize) -> String {
    if parts.len() > most {
        let more = parts.split_off(most - 1).len();
        parts.push(format!("{more} more"));
    }
    match parts.pop() {
        Some(end) if !parts.is_empty() => format!("{} {last} {end}", parts.join(", ")),
        end => end.unwrap_or_default(),
    }
}

/// "did you mean `servers`?", if one of the names is close to what was written.
pub fn did_you_mean<T: AsRef<str>>(
    written: &str,
    names: impl IntoIterator<Item = T>,
) -> Option<String> {
    let written = written.to_lowercase();
    let allowed = (written.chars().count() / 3).clamp(1, 3);
    let close = names.into_iter().filter_map(|name| {
        let lower = name.as_ref().to_lowercase();
        (lower.len().abs_diff(written.len()) <= 4 * allowed && lower.len() < 200).then_some(())?;
        let distance = strsim::osa_distance(&written, &lower);
        (distance <= allowed && distance < written.len()).then_some((distance, name))
    });
    let (_, name) = close.min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))?;
    Some(format!("did you mean `{}`?", name.as_ref()))
}

/// The closest name, or else all of them.
pub fn suggestion<T: AsRef<str>>(written: &str, names: impl IntoIterator<Item = T>) -> String {
    let names: Vec<T> = names.into_iter().collect();
    did_you_mean(written, &names).unwrap_or_else(|| match names.len() {
        0 => "there are none".to_owned(),
        _ => format!("use {}", list(&names, "or")),
    })
}

/// Users' text with its control characters escaped, so that it cannot drive a terminal.
pub fn printable(text: &str) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut out, c| {
        if c.is_control() && c != '\n' {
            out.extend(c.escape_default())
        } else {
            out.push(c)
        }
        out
    })
}
