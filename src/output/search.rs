//! A search's findings as a table, or as JSON.

use std::io::{self, Write};

use serde_json::json;

use super::cell::Cell;
use super::statistics::{document, estimate_cells, setting_cell, setting_column};
use super::table::{Format, Table, write_json};
use crate::study::design::Axis;
use crate::study::plan::Plan;
use crate::study::search::{Findings, Space};

pub fn write(
    plan: &Plan,
    space: &Space,
    findings: &Findings,
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    let table = table(space, findings);
    if format != Format::Json {
        return table.write(format, out);
    }
    let own = json!({
        "settings": { "set": plan.settings, "search": plan.protocol.search },
        "candidates": findings.tried.len(),
        "replications": findings.replications,
        "meets_requirements": !findings.is_unmet,
        "cautions": findings.cautions,
        "finalists": table,
    });
    write_json(&document(plan, own), out)
}

/// The settings, then the objective and each requirement's statistic with their intervals.
pub fn table(space: &Space, findings: &Findings) -> Table {
    let column = |axis: &Axis| setting_column(&axis.name, &["objective", "replications"]);
    let mut columns: Vec<_> = space.design.axes.iter().map(column).collect();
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
        let estimates = finalist.estimates.iter().flat_map(|&estimate| estimate_cells(estimate));
        table.push(settings.chain(estimates).chain([Cell::Number(finalist.replications.into())]));
    }
    table
}
