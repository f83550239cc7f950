//! The error that tells a failed run from bad input.

use anyhow::Result;

use super::terminal::abridged;

/// A model was sound, but running it failed.
#[derive(Debug)]
pub struct RunFailed(Vec<String>);

impl RunFailed {
    pub fn new(failure: impl Into<String>) -> Self {
        Self(vec![failure.into()])
    }

    pub fn if_any(failures: Vec<String>) -> Result<()> {
        if failures.is_empty() { Ok(()) } else { Err(Self(failures).into()) }
    }
}

impl std::fmt::Display for RunFailed {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&abridged(&self.0).join("\nerror: "))
    }
}

impl std::error::Error for RunFailed {}
