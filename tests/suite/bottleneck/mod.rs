//! The bottleneck that the summary and `check` name: what it pays most to speed up.

mod by_hand;
mod experiment;
mod plants;
