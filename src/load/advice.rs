//! What to write instead, for habits that come from other simulators and languages.

use super::distribution::template;
use crate::random::Family;

/// Words from other simulators, and ours for the same thing.
const KEYS: [(&str, &str); 28] = [
    ("capacity", "servers"),
    ("capacity", "count"),
    ("count", "servers"),
    ("machines", "servers"),
    ("servers", "count"),
    ("buffer", "queue"),
    ("service", "time"),
    ("service_time", "time"),
    ("duration", "time"),
    ("duration", "until"),
    ("end", "until"),
    ("next", "to"),
    ("interarrival", "every"),
    ("rate", "mean"),
    ("std", "sd"),
    ("sigma", "sd"),
    ("mtbf", "uptime"),
    ("mttf", "uptime"),
    ("mttr", "repair"),
    ("resource", "needs"),
    ("resources", "needs"),
    ("seize", "needs"),
    ("balk", "queue"),
    ("renege", "patience"),
    ("delay", "time"),
    ("process_time", "time"),
    ("discipline", "order"),
    ("type", "kind"),
];

const NAMES: [(&str, &str); 9] = [
    ("time_in_system", "age"),
    ("flow_time", "age"),
    ("cycle_time", "age"),
    ("sojourn", "age"),
    ("waiting_time", "wait"),
    ("wait_time", "wait"),
    ("time", "now"),
    ("clock", "now"),
    ("tnow", "now"),
];

/// For a key that is not among the `known`.
pub fn on_key<'k>(written: &str, known: impl Iterator<Item = &'k str> + Clone) -> Option<String> {
    let knows = |ours: &str| known.clone().any(|key| key == ours);
    if matches!(written, "type" | "if" | "where") && knows("final") {
        return Some("a measure is given for each type too, as `NAME.TYPE.mean`".to_owned());
    }
    let (_, ours) = KEYS.into_iter().find(|&(theirs, ours)| theirs == written && knows(ours))?;
    let more = match (written, ours) {
        ("capacity", "servers") => {
            " `queue` is the places to wait, and `batch` how many are served together"
        }
        _ => "",
    };
    Some(format!("did you mean `{ours}`?{more}"))
}

/// For a name that is not defined, in the value of `key`.
pub fn on_name(written: &str, key: &str) -> Option<String> {
    if key == "priority" {
        return Some("a priority is a number, and the smallest goes first".to_owned());
    }
    let (_, ours) = NAMES.into_iter().find(|(theirs, _)| theirs.eq_ignore_ascii_case(written))?;
    Some(format!("did you mean `{ours}`?"))
}

/// For a function whose name starts as a distribution's does, such as `TRIA` or `expovariate`.
pub fn on_call(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let start = name.get(..4).unwrap_or(&name);
    let is_alike = |spelling: &&str| name.len() >= 3 && spelling.starts_with(start);
    let family = Family::all().find(|family| family.spellings().iter().any(is_alike))?;
    Some(format!("a distribution is a table with named parameters: {}", template(family)))
}

/// For an expression that cannot be parsed.
pub fn on_text(text: &str) -> Option<String> {
    if text.trim_end().ends_with('%') {
        return Some("a share is from 0 to 1: write 5 % as 0.05".to_owned());
    }
    on_call(text.split_once('(')?.0.rsplit_once('.')?.1)
}

/// For a resource that is not defined.
pub fn on_resource(written: &str) -> Option<String> {
    let advice = match written {
        _ if written.contains(" or ") => "for either of two, write { any = [\"a\", \"b\"] }",
        _ if written.contains(" and ") || written.contains(',') => "for both, write [\"a\", \"b\"]",
        _ => return None,
    };
    Some(advice.to_owned())
}

/// For a calendar that is not defined.
pub fn on_calendar(written: &str) -> String {
    if written.contains(':') {
        format!("add `[calendar.days]` with `open = \"{written}\"`, and name `days` here")
    } else {
        format!("add `[calendar.{written}]` with its `open` hours")
    }
}
