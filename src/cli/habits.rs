//! Flags that people expect, for which the nearest spelling would be the wrong advice.

use clap::error::{ContextKind, ContextValue, Error, ErrorKind};

pub fn with_tip(mut error: Error) -> Error {
    let Some(ContextValue::String(flag)) =
        error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument)
    else {
        return error;
    };
    let tip = match flag.as_str() {
        "--vary" => "`--vary` belongs to `sweep` and `optimize`; `--set` changes one value",
        "--reps" | "--runs" | "--repeat" => "`-n` sets the number of replications",
        "--output" | "--csv" => "`> FILE` saves the results as CSV",
        _ => return error,
    };
    error.remove(ContextKind::SuggestedArg);
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}
