//! What every report has: its head, its cautions, tables, and how to get it again.

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::output::cell::Cell;
use crate::output::digest::Digest;
use crate::output::reading::Reading;
use crate::output::statistics::Study;
use crate::output::table::Table;
use crate::study::origin::Origin;
use crate::study::plan::Plan;
use crate::text::{exact, printable};

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
const MOST_CAUTIONS: usize = 12;
const MOST_ROWS: usize = 1000;

pub struct Page {
    pub title: String,
    pub subtitle: String,
    /// The answer, in a sentence or two.
    pub verdict: Option<String>,
    pub cautions: Vec<String>,
    pub body: Markup,
    pub origin: Origin,
    /// What else it takes to repeat the work, as name and value.
    pub particulars: Vec<(&'static str, String)>,
}

impl Page {
    /// With its title, and how to get it again.
    pub fn of_plan(plan: &Plan) -> Self {
        let protocol = &plan.protocol;
        let mut origin = plan.origin.clone();
        if protocol.confidence != 0.95 {
            origin.command.extend(Origin::flag("confidence", &exact(protocol.confidence)));
        }
        protocol
            .compare
            .iter()
            .for_each(|path| origin.command.extend(Origin::flag("compare", path)));
        Self {
            title: plan.name.clone().unwrap_or("Simulation results".to_owned()),
            subtitle: String::new(),
            verdict: None,
            cautions: Vec::new(),
            body: html! {},
            origin,
            particulars: vec![("Seed", plan.seed.clone()), ("Model hash", plan.model_hash.clone())],
        }
    }

    /// With all but its verdict and body.
    pub fn of_study(study: Study, digest: &Digest) -> Self {
        let failures = study.failures().into_iter().map(|failure| format!("failed: {failure}"));
        let cautions = failures.chain(study.cautions()).collect();
        Self { subtitle: digest.setting(), cautions, ..Self::of_plan(study.plan) }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    link rel="icon" href="data:,";
                    title { (printable(&self.title)) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    header {
                        h1 { (printable(&self.title)) }
                        p.note { (printable(&self.subtitle)) }
                        @if let Some(verdict) = &self.verdict { p.verdict { (prose(verdict)) } }
                    }
                    main { (self.cautions()) (self.body) }
                    (self.footer())
                }
            }
        };
        writeln!(out, "{}", page.0)
    }

    fn cautions(&self) -> Markup {
        html! {
            @if !self.cautions.is_empty() {
                aside.cautions {
                    h2 { "Read with caution" }
                    ul {
                        @for caution in self.cautions.iter().take(MOST_CAUTIONS) {
                            li { (prose(caution)) }
                        }
                        @if self.cautions.len() > MOST_CAUTIONS {
                            @let more = self.cautions.len() - MOST_CAUTIONS;
                            li { (prose(&format!("and {more} more, which `--format json` lists"))) }
                        }
                    }
                }
            }
        }
    }

    fn footer(&self) -> Markup {
        let Origin { command, model, lines_left_out } = &self.origin;
        let words = command.iter().map(String::as_str).chain(["--report", "report.html"]);
        html! {
            footer {
                h2 { "How to get this again" }
                pre #command { (shlex::try_join(words).unwrap_or_default()) }
                dl {
                    dt { "Version" } dd { "flowsim " (env!("CARGO_PKG_VERSION")) }
                    @for (name, value) in &self.particulars {
                        dt { (name) } dd { (printable(value)) }
                    }
                }
                @if !model.is_empty() {
                    details open[model.lines().count() <= 80] {
                        summary { "The model" }
                        pre #model { (model) }
                        @if *lines_left_out > 0 {
                            p.note { "The file has " (lines_left_out) " more lines." }
                        }
                    }
                }
            }
        }
    }
}

/// A message, with what it has in backticks set apart.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in printable(text).replace(" %", "\u{a0}%").split('`').enumerate() {
            @if index % 2 == 0 { (part) }
            @else if part.starts_with('-') && part.len() < 30 { code.flag { (part) } }
            @else { code { (part) } }
        }
    }
}

pub fn section(title: &str, note: &str, content: Markup) -> Markup {
    html! {
        section {
            h2 { (title) }
            @if !note.is_empty() { p.note { (prose(note)) } }
            (content)
        }
    }
}

pub fn tile(label: &str, reading: Reading, unit: &str) -> Markup {
    let (mean, half_width) = reading.parts();
    html! {
        div.tile {
            div.label { (printable(label)) }
            div { span.value { (mean) } " " span.unit { (unit) } }
            @if let Some(half_width) = half_width { div.note { "± " (half_width) } }
        }
    }
}

/// Leaves out the columns that are empty throughout.
pub fn table(table: &Table) -> Markup {
    let rows = &table.rows[..table.rows.len().min(MOST_ROWS)];
    let is_figure = |cell: &Cell| match cell {
        Cell::Text(text) => text.split(' ').next().is_some_and(|word| word.parse::<f64>().is_ok()),
        _ => true,
    };
    let columns: Vec<_> = (0..table.columns.len())
        .filter(|&column| rows.iter().any(|row| row[column] != Cell::Empty))
        .map(|column| (column, rows.iter().all(|row| is_figure(&row[column]))))
        .collect();
    html! {
        div.scroll tabindex="0" {
            table {
                thead {
                    tr {
                        @for &(column, is_figure) in &columns {
                            th.n[is_figure] { (printable(&table.columns[column])) }
                        }
                    }
                }
                tbody {
                    @for row in rows {
                        tr {
                            @for &(column, is_figure) in &columns {
                                td class=[is_figure.then_some("n")] { (row[column].for_people()) }
                            }
                        }
                    }
                }
            }
        }
        @if table.rows.len() > MOST_ROWS {
            p.note {
                "The first " (MOST_ROWS) " of " (table.rows.len()) " rows. "
                "The command's CSV output has them all."
            }
        }
    }
}

/// "time (min)"
pub fn with_unit(label: &str, unit: &str) -> String {
    if unit.is_empty() { label.to_owned() } else { format!("{label} ({unit})") }
}
