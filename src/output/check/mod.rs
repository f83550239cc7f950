//! What can be said of a model without running it.

mod dot;
mod values;
mod words;

pub use values::counted;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde_json::json;

use super::table::{Cell, Format, Table, write_json};
use crate::model::{Arrivals, Kind, Model, Routing, Selector};
use crate::study::caution;
use crate::text::{self, percent, printable};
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
}

/// How far a load is known.
fn basis(load: &Load) -> &'static str {
    match (load.least > 0.0, load.most.is_finite()) {
        _ if load.is_exact() => "exact",
        (true, true) => "between",
        (true, false) => "at least",
        (false, true) => "at most",
        (false, false) => "unknown",
    }
}

fn bounds(load: &Load) -> String {
    match basis(load) {
        "exact" => percent(load.least),
        "between" => format!("{} to {}", percent(load.least), percent(load.most)),
        "at least" => format!("at least {}", percent(load.least)),
        "at most" => format!("at most {}", percent(load.most)),
        unknown => unknown.to_owned(),
    }
}

impl<'m> Check<'m> {
    pub fn of(model: &'m Model) -> Self {
        Self { model, estimate: Estimate::of(model) }
    }

    fn name(&self, load: &Load) -> &'m str {
        &self.model.element(load.element).name
    }

    /// The loads, a row an element.
    pub fn loads(&self) -> Table {
        let bottlenecks: BTreeSet<_> =
            self.estimate.bottlenecks().iter().map(|load| load.element).collect();
        let mut table = Table::new(COLUMNS);
        for load in &self.estimate.loads {
            let number = |x: f64| Cell::from(x.is_finite().then(|| crate::grid::tidy(x)));
            let likely =
                |x: f64| if basis(load) == "unknown" && x == 0.0 { Cell::Empty } else { number(x) };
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
                basis(load).into(),
                if bottlenecks.contains(&load.element) { "yes" } else { "no" }.into(),
                Cell::Text(doubts.collect::<Vec<_>>().join("; ")),
            ]);
        }
        table
    }

    fn streams(&self) -> Table {
        let mut table = Table::new(["stream key", "draws", "mean", "sd"]);
        let mut is_listed = vec![false; self.model.streams.len()];
        let choices = self.inner_draws();
        for (index, draw) in (0..).zip(&self.model.draws) {
            let (key, distribution) =
                (&self.model.streams[draw.stream as usize].key, &draw.distribution);
            is_listed[draw.stream as usize] = true;
            let own = match choices.get(&index) {
                Some(&purpose) => [purpose.into(), Cell::Empty, Cell::Empty],
                None => [
                    Cell::Text(values::shape(distribution)),
                    distribution.mean().into(),
                    distribution.sd().into(),
                ],
            };
            table.push([key.as_str().into()].into_iter().chain(own));
        }
        for (stream, _) in
            self.model.streams.iter().zip(is_listed).filter(|(_, is_listed)| !is_listed)
        {
            table.push([
                stream.key.as_str().into(),
                "with parameters that vary".into(),
                Cell::Empty,
                Cell::Empty,
            ]);
        }
        table
    }

    /// The draws that the model's author did not write, each with what it is for.
    fn inner_draws(&self) -> BTreeMap<u32, &'static str> {
        let mut draws = BTreeMap::new();
        let by_chance = |selector: &Selector| match selector {
            Selector::Chance(chance) => Some((chance.draw, "a choice by chance")),
            _ => None,
        };
        let mut routings: Vec<&Routing> = Vec::new();
        for visit in &self.model.visits {
            routings.extend([&visit.to].into_iter().chain(&visit.overflow).chain(&visit.renege_to));
        }
        for element in &self.model.elements {
            match &element.kind {
                Kind::Split(split) => routings.extend(split.into.iter().map(|branch| &branch.to)),
                Kind::Source(source) => {
                    draws.extend(by_chance(&source.types.selector));
                    if let Arrivals::Counts(schedule, _) | Arrivals::Rates { schedule, .. } =
                        &source.arrivals
                    {
                        draws.insert(schedule.draw, "the times of a schedule's arrivals");
                    }
                }
                _ => {}
            }
        }
        while let Some(routing) = routings.pop() {
            match routing {
                Routing::Choice(choice) => {
                    draws.extend(by_chance(&choice.selector));
                    routings.extend(&choice.options);
                }
                Routing::ByType(by_type) => routings.extend(by_type.all()),
                Routing::Rules(rules) => routings.extend(rules.iter().map(|rule| &rule.1)),
                _ => {}
            }
        }
        draws
    }

    fn has_peaks(&self) -> bool {
        let has_schedule =
            |arrivals: &Arrivals| matches!(arrivals, Arrivals::Counts(..) | Arrivals::Rates { .. });
        self.model.sources().any(|(_, source)| has_schedule(&source.arrivals))
    }

    /// What the user must know, though the model is valid.
    pub fn cautions(&self) -> Vec<String> {
        let some_end = self.model.sources().any(|(_, source)| !source.is_endless());
        let lasting = some_end.then(|| Estimate::lasting(self.model));
        let overloads = lasting.as_ref().unwrap_or(&self.estimate).overloads(self.model);
        let mut cautions = caution::misleading_means(self.model);
        cautions.extend(overloads.iter().map(|load| caution::no_steady_state(self.model, load)));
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
            } else if self.has_peaks() && load.peak > 1.0 + 1e-9 {
                let peak = percent(load.peak);
                cautions.push(format!("{subject} is offered {peak} in the busiest block, though {share} on average, so a queue builds up then"));
            } else if load.is_full() && self.model.element(load.element).feeders.is_empty() {
                cautions.push(format!(
                    "{subject} is offered 100 % of what it can do, so it has no slack at all"
                ));
            }
        }
        cautions
    }

    fn verdict(&self) -> String {
        let bottlenecks = self.estimate.bottlenecks();
        let Some(first) = bottlenecks.first() else {
            return match self.estimate.loads.len() {
                0 => "Nothing in the model has a limited capacity, so there is no bottleneck.",
                _ => "The bottleneck cannot be told without a run.",
            }
            .to_owned();
        };
        let names = text::list(bottlenecks.iter().map(|load| self.name(load)), "and");
        let subject = if bottlenecks.len() == 1 { "bottleneck is" } else { "bottlenecks are" };
        let about = if first.is_exact() { "" } else { "about " };
        let lead = if first.is_guess {
            "If the undecided ways are taken equally often, the"
        } else {
            "The likely"
        };
        let mut verdict =
            format!("{lead} {subject} {names}, with a load of {about}{}.", percent(first.likely));
        let rivals = self.estimate.loads.iter().filter(|load| {
            let mark = if first.is_guess { first.least } else { first.likely };
            load.most > mark * (1.0 + 1e-9) && load.likely < first.likely * (1.0 - 1e-9)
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
        for table in
            [self.streams(), self.loads_for_people()].iter().filter(|table| !table.rows.is_empty())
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
        let mut streams = self.streams();
        streams.columns[0] = "key".to_owned();
        let bottlenecks: Vec<_> =
            self.estimate.bottlenecks().iter().map(|load| self.name(load)).collect();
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
