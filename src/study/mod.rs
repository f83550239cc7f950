//! From one replication to many: stopping rules, sweeps, comparison, search and shards.

pub mod caution;
pub mod compare;
pub mod design;
pub mod estimate;
pub mod facts;
pub mod folder;
pub mod journal;
pub mod layout;
pub mod merge;
pub mod origin;
pub mod oversights;
pub mod period;
pub mod plan;
pub mod precision;
mod progress;
pub mod replication;
pub mod results;
mod rig;
pub mod search;
pub mod series;
pub mod setting_rows;
pub mod shard;
pub mod sketch;
pub mod warmup;

mod batches;
mod bridge;
mod collect;
mod earlier;
mod execute;
mod ordered;
mod percentiles;
mod rare_outcomes;
mod rarity;
mod signs;
mod turn;
mod unsealed;

pub use collect::{Deaf, Listener, Replica};
pub use execute::Runner;
