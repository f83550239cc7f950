//! From one replication to many: stopping rules, sweeps, comparison, search and shards.

pub mod caution;
pub mod compare;
pub mod design;
pub mod folder;
pub mod journal;
mod ordered;
pub mod plan;
pub mod precision;
pub mod replication;
pub mod results;
pub mod search;
pub mod series;
pub mod sketch;
pub mod warmup;

mod collect;
mod execute;

pub use collect::{Listener, Unit};
pub use execute::{Runner, merge};
