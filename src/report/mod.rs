//! Results as one HTML page that loads nothing from outside.
//!
//! Users' text reaches a page only through `maud`, which escapes it. Charts hold only numbers.

mod arrow;
mod chart;
mod diagram;
pub mod fit;
mod page;
mod replay;
mod rows;
mod run;
mod scale;
pub mod search;
mod sweep;

pub use page::Page;

use std::io::{self, Write};

use crate::output::statistics::Study;

pub fn write_study(study: Study, out: &mut dyn Write) -> io::Result<()> {
    let page = if study.plan.is_sweep { sweep::page(study) } else { run::page(study) };
    page.write(out)
}
