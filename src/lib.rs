//! flowsim: a discrete-event simulator for material flow and queues.
//!
//! The modules are listed from the bottom up; each imports only from those before it.

pub mod text;
pub mod units;

pub mod random;
pub mod stats;

pub mod data;

pub mod fit;

pub mod output;

pub mod cli;
