//! A search's findings as a table.

use super::statistics::{interval_cells, setting_cell};
use super::table::{Cell, Table};
use crate::study::search::{Findings, Space};

/// The settings, then the objective and each requirement's statistic with their intervals.
pub fn table(space: &Space, findings: &Findings, confidence: f64) -> Table {
    let mut columns = space.design.varied();
    for name in ["objective"]
        .into_iter()
        .chain(space.goal.requirements.iter().map(|requirement| requirement.subject.text.as_str()))
    {
        // One statistic may have both a lower and an upper limit.
        let name = (1..)
            .map(|copy| if copy == 1 { name.to_owned() } else { format!("{name}_{copy}") })
            .find(|name| !columns.contains(name));
        columns.extend(
            name.iter().flat_map(|name| {
                ["", "_ci_low", "_ci_high"].map(|suffix| format!("{name}{suffix}"))
            }),
        );
    }
    let mut table = Table::new(columns.into_iter().chain(["replications".to_owned()]));
    for finalist in findings.finalists.iter().filter(|finalist| finalist.replications > 0) {
        let settings = space
            .design
            .axes
            .iter()
            .zip(&finalist.point)
            .map(|(axis, &position)| setting_cell(&axis.values[position]));
        let estimates = finalist.estimates.iter().flat_map(|estimate| {
            [estimate.mean().into()]
                .into_iter()
                .chain(interval_cells(estimate.interval(confidence)))
        });
        table.push(settings.chain(estimates).chain([Cell::Number(finalist.replications.into())]));
    }
    table
}
