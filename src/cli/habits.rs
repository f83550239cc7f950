//! Advice on unknown flags, where clap's own would mislead.

use clap::error::{ContextKind, ContextValue, Error, ErrorKind};

pub fn with_tip(mut error: Error) -> Error {
    let Some(ContextValue::String(flag)) =
        error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument)
    else {
        return error;
    };
    let own_tip = tip_for(flag);
    let mut tips = match error.remove(ContextKind::Suggested) {
        Some(ContextValue::StyledStrs(tips)) => tips,
        _ => Vec::new(),
    };
    // An unknown flag is hardly ever a file's name, and after `--` it would go to `sbatch`.
    tips.retain(|tip| !tip.to_string().starts_with("to pass"));
    if let Some(tip) = own_tip {
        error.remove(ContextKind::SuggestedArg);
        tips = vec![tip.into()];
    }
    if !tips.is_empty() {
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips));
    }
    error
}

/// For the flags that people expect from other programs or commands.
fn tip_for(flag: &str) -> Option<&'static str> {
    match flag {
        "--vary" => Some("`--vary` belongs to `sweep` and `optimize`; `--set` changes one value"),
        "--reps" | "--runs" | "--repeat" => Some("`-n` sets the number of replications"),
        "-o" | "--output" | "--csv" => Some("`> FILE` saves the results as CSV"),
        _ if flag.starts_with(|c: char| c.is_ascii_digit()) => {
            Some("a setting and its values go together, as in `--vary clerks=2,4`")
        }
        _ => None,
    }
}
