//! What the words of a header or a title say about time.

use super::key::{bare, words};
use crate::data::Colons;
use crate::units::TimeUnit;

#[rustfmt::skip]
const ABOUT_TIME: [&str; 30] = [
    "t", "time", "times", "duration", "took", "elapsed", "wait", "service", "cycle", "repair",
    "setup", "prep", "run", "process", "processing", "lead", "stay", "delay", "gap", "arrival",
    "due", "los", "transit", "travel", "slack", "life", "remaining", "ptime", "dauer", "zeit",
];

#[rustfmt::skip]
const ABOUT_AMOUNT: [&str; 20] = [
    "qty", "quantity", "count", "pieces", "pcs", "parts", "size", "amount", "number", "no", "id",
    "step", "priority", "weight", "height", "width", "depth", "diameter", "stock", "menge",
];

/// What a name says that its column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Time,
    Amount,
    Unknown,
}

impl Subject {
    pub fn of(name: &str) -> Self {
        // The last word decides: `run qty` is an amount, and `step time` a time.
        let subject = |word: &String| match word.as_str() {
            word if ABOUT_TIME.contains(&word) => Some(Self::Time),
            word => ABOUT_AMOUNT.contains(&word).then_some(Self::Amount),
        };
        words(without_unit(name)).iter().rev().find_map(subject).unwrap_or(Self::Unknown)
    }
}

pub fn unit_seconds(name: &str) -> Option<f64> {
    let unit = match name.to_lowercase().as_str() {
        "ms" | "msec" | "millis" | "milliseconds" => return Some(0.001),
        "w" | "wk" | "wks" | "week" | "weeks" => return Some(7.0 * TimeUnit::Day.seconds()),
        "sek" | "sekunden" | "secondes" | "segundos" => TimeUnit::Second,
        "m" | "minuten" | "minutos" => TimeUnit::Minute,
        "stunden" | "heures" | "horas" => TimeUnit::Hour,
        "tage" | "jours" | "días" => TimeUnit::Day,
        name => TimeUnit::named(name)?,
    };
    Some(unit.seconds())
}

/// A header without what it has in brackets.
pub fn without_unit(name: &str) -> &str {
    name.split(['(', '[', '（']).next().unwrap_or(name).trim_end()
}

/// The word before `(s)` in `Piece(s)` or `Hour(s)`, where that is no unit.
fn plural(name: &str) -> Option<&str> {
    let stem = name.strip_suffix("(s)").filter(|stem| stem.ends_with(char::is_alphabetic))?;
    let is_unit =
        words(stem).last().is_some_and(|word| word != "t" && unit_seconds(word).is_some());
    (is_unit || Subject::of(stem) != Subject::Time).then_some(stem)
}

pub fn bracketed(name: &str) -> impl Iterator<Item = &str> {
    let starts = if plural(name).is_some() { "" } else { name }.split(['(', '[', '（']).skip(1);
    starts.filter_map(|rest| rest.split([')', ']', '）']).next())
}

/// Of a label such as `min`, `in minutes`, `std hrs` or `s/piece`.
pub fn label_seconds(label: &str) -> Option<f64> {
    let label = label.to_lowercase();
    // Without its full stop, it is as likely to be `standard`.
    if label.trim_matches(['(', ')', '[', ']', ' ']) == "std." {
        return Some(TimeUnit::Hour.seconds());
    }
    let words = words(label.split('/').next()?);
    match words.split(|word| word == "per").next()? {
        [only] if only == "m" && label.contains(['/', ' ']) => None,
        [only] => unit_seconds(only),
        several if several.iter().any(|word| word.parse::<u32>().is_ok()) => None,
        [first, .., last] => {
            let at_end = unit_seconds(last).filter(|_| last.len() > 1 || first == "in");
            at_end.or_else(|| unit_seconds(first).filter(|_| first.len() > 2 && first != "min"))
        }
        [] => None,
    }
}

/// The time that a rate is for: `calls/h`, `Arrivals (per min)`.
pub fn per_seconds(name: &str) -> Option<f64> {
    let words = words(&name.replace('/', " per "));
    let after = words.iter().position(|word| word == "per")? + 1;
    match &words[after..] {
        [unit] if unit != "m" => unit_seconds(unit),
        [count, unit] => Some(f64::from(count.parse::<u32>().ok()?) * unit_seconds(unit)?),
        _ => None,
    }
}

/// Such as `1/100 min` or `working days`: a unit of time, but not one of known length.
pub fn is_odd_unit(label: &str) -> bool {
    let words = words(label);
    let is_odd = |word: &str| ["working", "work", "business", "100", "1000"].contains(&word);
    words.windows(2).any(|pair| {
        is_odd(&pair[0])
            && unit_seconds(&pair[1]).is_some_and(|seconds| {
                // An hour of work is an hour.
                pair[0].starts_with('1') || seconds > TimeUnit::Hour.seconds()
            })
    })
}

/// `All times in seconds`, or `Cycle times (s)`.
pub fn title_seconds(title: &str) -> Option<f64> {
    let words = words(title);
    let after_in = words.windows(2).filter(|pair| pair[0] == "in").map(|pair| &*pair[1]);
    let is_about_time = words.iter().any(|word| ABOUT_TIME.contains(&word.as_str()));
    bracketed(title).chain(after_in).find_map(label_seconds).filter(|_| is_about_time)
}

pub fn label_colons(label: &str) -> Option<Colons> {
    match label.trim_matches(['(', ')', '[', ']', ' ']).to_lowercase().as_str() {
        "h:mm" | "hh:mm" | "h:min" | "hh:mm:ss" | "h:mm:ss" => Some(Colons::HoursMinutes),
        "m:ss" | "mm:ss" | "min:s" | "min:sec" => Some(Colons::MinutesSeconds),
        _ => None,
    }
}

pub fn is_compact_label(label: &str) -> bool {
    ["hhmm", "hhmmss"].contains(&bare(label).as_str()) && label_colons(label).is_none()
}

/// Whether a cell below a header says how its column's times are written.
pub fn is_label(cell: &str) -> bool {
    label_seconds(cell).is_some()
        && (cell.starts_with("in ") || words(cell.split('/').next().unwrap_or(cell)).len() == 1)
        || label_colons(cell).is_some()
        || is_compact_label(cell)
}

/// `others` are the table's names, beside which `time_min` may be a minimum and `time_d` the fourth.
pub fn name_seconds(name: &str, others: &[String]) -> Option<f64> {
    let own = words(&match plural(name) {
        Some(stem) => format!("{stem}s"),
        None => without_unit(name).to_owned(),
    });
    let (last, stem) = own.split_last()?;
    // `hour` and `day` number the periods, and are no lengths.
    let seconds = |word: &str| {
        let is_singular = ["second", "minute", "hour", "day", "week", "wk", "w"].contains(&word);
        // `billsec` and `LOSDAYS` have theirs joined on.
        let ends = ["sec", "secs", "seconds", "minutes", "hrs", "hours", "days"];
        let is_own_word = ["weekdays", "holidays", "workdays"].contains(&word);
        let joined =
            || unit_seconds(ends.into_iter().find(|end| word.ends_with(end) && !is_own_word)?);
        unit_seconds(word).filter(|_| !is_singular).or_else(joined)
    };
    let is_rival = |other: &String| match words(other).split_last() {
        Some((word, start)) if start == stem && last == "min" => word == "max",
        Some((word, start)) if start == stem => word.len() == 1 && seconds(word).is_none(),
        _ => false,
    };
    let is_about_time = stem.iter().any(|word| ABOUT_TIME.contains(&word.as_str()));
    let is_rate = match stem {
        [.., word] if word == "per" || word.parse::<u32>().is_ok() => true,
        _ => name.contains('/') && !is_about_time,
    };
    let at_end = seconds(last)
        .filter(|_| !is_rate && (last.len() > 1 || is_about_time) && !others.iter().any(is_rival));
    let leads = own[0].len() > 3 || own.get(1).is_some_and(|word| word == "per");
    at_end.or_else(|| seconds(&own[0]).filter(|_| leads && !stem.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_of_a_name_is_a_unit_only_where_it_can_be_nothing_else() {
        let others = ["gap_max", "time_c"].map(String::from);
        for (name, seconds) in [
            ("minutes", Some(60.0)),
            ("DurationSec", Some(1.0)),
            ("Time in hours", Some(3600.0)),
            ("wait_s", Some(1.0)),
            ("t/min", Some(60.0)),
            ("Hours worked", Some(3600.0)),
            ("min per piece", Some(60.0)),
            ("service_min", Some(60.0)),
            ("Hour(s)", Some(3600.0)),
            ("gap_min", None),
            ("min wait", None),
            ("time_d", None),
            ("line_d", None),
            ("calls per min", None),
            ("parts/hr", None),
            ("last 7 days", None),
            ("hour", None),
            ("%", None),
        ] {
            assert_eq!(name_seconds(name, &others), seconds, "{name}");
        }
    }
}
