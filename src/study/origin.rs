//! What a report shows of how it came about.

use serde::{Deserialize, Serialize};

const MOST_MODEL_BYTES: usize = 150_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Origin {
    pub command: Vec<String>,
    /// The model file's text, or the start of a very long one.
    pub model: String,
    pub lines_left_out: usize,
}

impl Origin {
    /// A flag and its value, as words of a command.
    pub fn flag(long: &str, value: &str) -> Vec<String> {
        if value.starts_with('-') {
            vec![format!("--{long}={value}")]
        } else {
            vec![format!("--{long}"), value.to_owned()]
        }
    }

    pub fn new(command: Vec<String>, model: &str) -> Self {
        let start = &model[..model.floor_char_boundary(MOST_MODEL_BYTES)];
        let end = start
            .rfind('\n')
            .filter(|_| start.len() < model.len())
            .map_or(start.len(), |end| end + 1);
        Self {
            command,
            model: model[..end].to_owned(),
            lines_left_out: model[end..].lines().count(),
        }
    }
}
