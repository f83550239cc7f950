//! The parts into which a study is shared out.

use serde::{Deserialize, Serialize};

/// Merging opens every part at once.
pub const MOST_SHARDS: u32 = 1000;

/// The `number`-th of `count` parts, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub number: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    pub fn parse(text: &str) -> Result<Self, String> {
        let shard = text.split_once('/').and_then(|(number, count)| {
            Some(Self { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        let is_valid =
            |shard: &Self| (1..=shard.count).contains(&shard.number) && shard.count <= MOST_SHARDS;
        shard.filter(is_valid).ok_or(format!(
            "write I/N, such as 3/8, with I from 1 to N and N at most {MOST_SHARDS}"
        ))
    }
}
