//! The data files that a model names: lists of numbers, job tables and routes.

mod attributes;
mod columns;
mod files;
mod jobs;
mod memo;
mod origin;
mod outline;
mod routes;
mod steps;
mod uses;

pub use attributes::not_a_number;
pub use columns::{Content, target_unit};
pub use files::{Files, Mentions};
pub use outline::{Outline, UnitOfColumn};
pub use routes::{RouteRow, Routes};
pub use uses::{Uses, Wanted};
