//! Each feature of the language, on a timeline that was worked out by hand from its rules.

mod assembly;
mod batches;
mod blocking;
mod breakdowns;
mod combinations;
mod conveyors;
mod deadlocks;
mod holding;
mod measures;
mod queues;
mod resources;
mod routing;
mod setups;
mod shifts;
mod sources;
mod time;
mod values;
