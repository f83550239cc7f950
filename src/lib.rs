//! flowsim: a discrete-event simulator for material flow and queues.
//!
//! The modules are listed from the bottom up; each imports only from those before it.

pub mod grid;
pub mod text;
pub mod units;

pub mod random;
pub mod stats;

pub mod expr;

pub mod model;

pub mod load;
pub mod traffic;

pub mod engine;

pub mod metrics;

pub mod study;

pub mod output;

pub mod cli;
