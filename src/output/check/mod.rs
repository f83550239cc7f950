//! What can be said of a model without running it.

mod dot;
mod streams;
mod values;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde_json::json;

use super::cell::Cell;
use super::table::{Format, Table, write_json};
use crate::model::Model;
use crate::study::facts;
use crate::text::{self, percent, printable};
use crate::traffic::plant::Bottleneck;
use crate::traffic::{Estimate, Load};

const COLUMNS: [&str; 12] = [
    "element",
    "kind",
    "units",
    "visits",
    "load",
    "load_low",
    "load_high",
    "peak_load",
    "utilization",
    "basis",
    "bottleneck",
    "note",
];

pub struct Check<'m> {
    model: &'m Model,
    estimate: Estimate,
    bottleneck: Option<Bottleneck>,
}

/// How far a load is known.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Basis {
    Exact,
    Between,
    AtLeast,
    AtMost,
    Unknown,
}

impl Basis {
    fn of(load: &Load) -> Self {
        match (load.least > 0.0, load.most.is_finite()) {
            _ if load.is_exact() => Self::Exact,
            (true, true) => Self::Between,
            (true, false) => Self::AtLeast,
            (false, true) => Self::AtMost,
            (false, false) => Self::Unknown,
        }
    }

    fn name(self) -> &'static str {
        ["exact", "between", "at least", "at most", "unknown"][self as usize]
    }
}

fn bounds(load: &Load) -> String {
    let (least, most) = (percent(load.least), percent(load.most));
    match Basis::of(load) {
        Basis::Exact => least,
        Basis::Between => format!("{least} to {most}"),
        Basis::AtLeast => format!("at least {least}"),
        Basis::AtMost => format!("at most {most}"),
        Basis::Unknown => "unknown".to_owned(),
    }
}

impl<'m> Check<'m> {
    pub fn of(model: &'m Model) -> Self {
        let estimate = Estimate::of(model);
        Self { model, bottleneck: estimate.plant.bottleneck(), estimate }
    }

    /// The loads of some of the plant's stages, in the model's order.
    fn loads_of(&self, stages: impl IntoIterator<Item = usize>) -> Vec<&Load> {
        let stages: BTreeSet<_> = stages.into_iter().collect();
        self.estimate
            .loads
            .iter()
            .filter(|load| stages.contains(&(load.element as usize)))
            .collect()
    }

    /// What it is likely to pay most to speed up, with any that tie with it.
    fn bottlenecks(&self) -> Vec<&Load> {
        let found = self.bottleneck.iter();
        self.loads_of(found.flat_map(|found| found.equals.iter().copied().chain([found.stage])))
    }

    fn name(&self, load: &Load) -> &'m str {
        &self.model.element(load.element).name
    }

    /// The loads, a row an element.
    pub fn loads(&self) -> Table {
        let bottlenecks: BTreeSet<_> = self.bottlenecks().iter().map(|load| load.element).collect();
        let mut table = Table::new(COLUMNS);
        for load in &self.estimate.loads {
            let number = |x: f64| Cell::from(x.is_finite().then(|| crate::grid::tidy(x)));
            let basis = Basis::of(load);
            let likely =
                |x: f64| if basis == Basis::Unknown && x == 0.0 { Cell::Empty } else { number(x) };
            let doubts = load
                .doubts
                .iter()
                .map(|doubt| format!("{} {}", self.model.describe(doubt.element), doubt.reason));
            table.push([
                self.name(load).into(),
                self.model.element(load.element).kind.name().into(),
                number(load.units),
                likely(load.visits),
                likely(load.likely),
                number(load.least),
                number(load.most),
                likely(load.peak),
                likely(load.utilization),
                basis.name().into(),
                if bottlenecks.contains(&load.element) { "yes" } else { "no" }.into(),
                Cell::Text(doubts.collect::<Vec<_>>().join("; ")),
            ]);
        }
        table
    }

    fn has_peaks(&self) -> bool {
        let has_schedule = self.model.schedules().next().is_some();
        has_schedule
            || !Estimate::is_lasting(self.model)
                && self.estimate.loads.iter().any(|load| load.peak > load.likely * (1.0 + 1e-9))
    }

    /// What the user must know, though the model is valid.
    pub fn cautions(&self) -> Vec<String> {
        let lasting = (!Estimate::is_lasting(self.model)).then(|| Estimate::lasting(self.model));
        let has_peaks = self.has_peaks();
        let overloads = lasting.as_ref().unwrap_or(&self.estimate).overloads(self.model);
        let mut cautions = crate::study::oversights::of(self.model);
        cautions.extend(overloads.iter().map(|load| facts::no_steady_state(self.model, load)));
        let told: BTreeSet<_> = overloads.iter().map(|load| load.element).collect();
        for load in self.estimate.loads.iter().filter(|load| !told.contains(&load.element)) {
            let (subject, share) = (self.model.describe(load.element), percent(load.likely));
            let is_over = load.likely > 1.0 + 1e-9;
            if is_over && load.sheds {
                cautions.push(format!(
                    "{subject} is offered {share} of what it can do, so it must turn the rest away"
                ));
            } else if is_over {
                let verb = if load.is_full() { "is" } else { "may be" };
                cautions.push(format!("{subject} {verb} offered {share} of what it can do"));
            } else if has_peaks && load.peak > 1.0 + 1e-9 {
                let peak = percent(load.peak);
                cautions.push(format!(
                    "{subject} is offered {peak} at the busiest time, though {share} on average, \
                     so a queue builds up then"
                ));
            } else if load.is_full() && self.model.element(load.element).feeders.is_empty() {
                cautions.push(format!(
                    "{subject} is offered 100 % of what it can do, so it has no slack at all"
                ));
            }
        }
        cautions
    }

    fn verdict(&self) -> String {
        let bottlenecks = self.bottlenecks();
        let Some((first, found)) = bottlenecks.first().zip(self.bottleneck.as_ref()) else {
            return match self.estimate.loads.len() {
                0 => "Nothing in the model has a limited capacity, so there is no bottleneck.",
                _ => "The bottleneck cannot be told without a run.",
            }
            .to_owned();
        };
        let names = text::list(bottlenecks.iter().map(|load| self.name(load)), "and");
        let subject = if bottlenecks.len() == 1 { "bottleneck is" } else { "bottlenecks are" };
        let is_pooled = self.estimate.plant.stages[found.stage].is_pooled();
        let is_guess = first.is_guess && !is_pooled;
        let lead = match is_guess {
            true => "If the undecided ways are taken equally often, the",
            false => "The likely",
        };
        let highest = self.estimate.loads.iter().map(|load| load.likely).fold(0.0, f64::max);
        let about = if first.is_exact() { "" } else { "about " };
        let load = format!("with a load of {about}{}", percent(first.likely));
        // The likely load leaves out holding, and shares a pool's work evenly.
        let detail = if self.model.held_resources().contains(&first.element) {
            "for the time that its units are held".to_owned()
        } else if is_pooled {
            "which shares its work with others".to_owned()
        } else if highest > first.likely + 0.01 {
            format!("{load}. That is not the highest, but {}", found.aim.reason())
        } else {
            load
        };
        let mut verdict = format!("{lead} {subject} {names}, {detail}.");
        let mark = if is_guess { first.least } else { highest };
        let rivals = self.estimate.loads.iter().filter(|load| {
            let may_be_higher =
                load.most > mark * (1.0 + 1e-9) && load.likely < first.likely * (1.0 - 1e-9);
            load.element != first.element && may_be_higher
                || found.rivals.contains(&(load.element as usize))
        });
        let rivals = text::list(rivals.map(|load| self.name(load)), "or");
        if !rivals.is_empty() {
            verdict += &format!(" A run may show that it is {rivals} instead.");
        }
        verdict
    }

    /// Why some loads are only bounded, with those that each reason touches.
    fn doubts(&self) -> Vec<String> {
        let mut own = BTreeMap::<_, Vec<&str>>::new();
        let mut others = BTreeMap::<_, Vec<&str>>::new();
        for load in &self.estimate.loads {
            for doubt in &load.doubts {
                match doubt.element == load.element {
                    true => own.entry(doubt.reason).or_default().push(self.name(load)),
                    false => others
                        .entry((doubt.element, doubt.reason))
                        .or_default()
                        .push(self.name(load)),
                }
            }
        }
        let own = own.into_iter().map(|(reason, names)| {
            format!(
                "{}: {} {reason}",
                text::list(&names, "and"),
                if names.len() == 1 { "it" } else { "each" }
            )
        });
        let others = others.into_iter().map(|((id, reason), names)| {
            format!("{}: {} {reason}", text::list(names, "and"), self.model.describe(id))
        });
        others.chain(own).collect()
    }

    fn loads_for_people(&self) -> Table {
        let visits = self
            .model
            .time_unit
            .map_or("visit rate".to_owned(), |unit| format!("visits/{}", unit.name()));
        let mut table = Table::new(["element", "kind", "units", &visits, "load", "peak", "bounds"]);
        let has_peaks = self.has_peaks();
        for load in &self.estimate.loads {
            let is_known = load.likely > 0.0 || load.is_exact();
            let share = |share: f64, is_shown: bool| {
                if is_shown { Cell::Text(percent(share)) } else { Cell::Empty }
            };
            table.push([
                self.name(load).into(),
                self.model.element(load.element).kind.name().into(),
                load.units.into(),
                is_known.then_some(load.visits).into(),
                share(load.likely, is_known),
                share(load.peak, is_known && has_peaks),
                if load.is_exact() { Cell::Empty } else { Cell::Text(bounds(load)) },
            ]);
        }
        table
    }

    pub fn write_words(&self, out: &mut dyn Write) -> io::Result<()> {
        let line = |out: &mut dyn Write, text: String| writeln!(out, "{}", printable(&text));
        if let Some(name) = &self.model.name {
            line(out, format!("{name}\n"))?;
        }
        for paragraph in words::paragraphs(self.model) {
            line(out, paragraph.subject)?;
            paragraph.says.iter().try_for_each(|text| line(out, format!("  {text}")))?;
            if !paragraph.defaults.is_empty() {
                writeln!(out, "  by default: {}", paragraph.defaults.join(", "))?;
            }
        }
        for table in [streams::table(self.model), self.loads_for_people()]
            .iter()
            .filter(|table| !table.rows.is_empty())
        {
            writeln!(out)?;
            table.write(Format::Table, out)?;
        }
        let doubts = self.doubts();
        if !doubts.is_empty() {
            writeln!(out, "\nWhat cannot be estimated exactly, and why:")?;
            doubts.iter().try_for_each(|doubt| line(out, format!("  {doubt}")))?;
        }
        line(out, format!("\n{}", self.verdict()))
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut streams = streams::table(self.model);
        streams.columns[0] = "key".to_owned();
        let bottlenecks: Vec<_> = self.bottlenecks().iter().map(|load| self.name(load)).collect();
        let document = json!({
            "name": self.model.name,
            "time_unit": self.model.time_unit.map(|unit| unit.name()),
            "description": words::paragraphs(self.model),
            "streams": streams,
            "loads": self.loads(),
            "bottlenecks": bottlenecks,
            "cautions": self.cautions(),
        });
        write_json(&document, out)
    }
}
