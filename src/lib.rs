//! flowsim: a discrete-event simulator for material flow and queues.
//!
//! The modules are listed from the bottom up; each imports only from the groups before its own.

pub mod grid;
pub mod simd;
pub mod text;
pub mod units;

pub mod random;
pub mod stats;

pub mod data;
pub mod expr;

pub mod fit;
pub mod model;

pub mod engine;
pub mod load;
pub mod traffic;

pub mod metrics;

pub mod study;

pub mod output;

pub mod report;

pub mod cli;
