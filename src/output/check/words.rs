//! What a model does, in words, with the defaults that are in force.

use super::values::{Speller, abridged};
use crate::data::WEEKDAYS;
use crate::expr::Expr;
use crate::model::{
    Arrivals, Batch, Breakdown, Clock, ElementId, Interrupted, Kind, Model, Need, Order, Routing,
    Schedule, SetupTime, Source, Spread, Staffing, Station, Target, Timetable, UNLIMITED, Visit,
};
use crate::text::counted;
use crate::text::{list, percent, rounded};

/// What is said of the run, an element, a type or a measure.
#[derive(Default, serde::Serialize)]
pub struct Paragraph {
    pub subject: String,
    pub says: Vec<String>,
    /// The keys that have their default values.
    pub defaults: Vec<&'static str>,
}

struct Writer<'a> {
    spell: &'a Speller<'a>,
    paragraph: Paragraph,
}

pub fn paragraphs(model: &Model) -> Vec<Paragraph> {
    let (spell, mut paragraphs) = (&Speller::new(model), Vec::new());
    let mut add = |subject: String, write: &dyn Fn(&mut Writer)| {
        let mut writer = Writer { spell, paragraph: Paragraph { subject, ..Paragraph::default() } };
        write(&mut writer);
        paragraphs.extend(Some(writer.paragraph).filter(|paragraph| !paragraph.says.is_empty()));
    };
    add("the run".to_owned(), &|writer| writer.run());
    for (id, _) in model.each_element().filter(|&(id, _)| id != model.exit()) {
        add(model.describe(id), &|writer| writer.element(id));
    }
    for (id, entity_type) in (0..).zip(&model.types) {
        add(format!("type {}", spell.type_name(id)), &|writer| {
            writer.maybe("has priority", &entity_type.priority, Speller::value);
            writer.sets(&entity_type.set);
            let steps = entity_type.route.iter().map(|&step| model.visit(step));
            (1..).zip(steps).for_each(|(number, step)| writer.step(number, step));
        });
    }
    for (id, measure) in (0..).zip(&model.measures) {
        let value = spell.value(&measure.value);
        let text = if measure.is_final {
            format!("is {value} as a replication ends")
        } else {
            let places = model.elements.iter().filter(|element| element.measures.contains(&id));
            let places = list(places.map(|element| &element.name), "or");
            format!("observes {value} as entities enter {places}")
        };
        add(format!("measure `{}`", measure.name), &|writer| writer.say(text.clone()));
    }
    paragraphs
}

impl<'a> Writer<'a> {
    fn say(&mut self, text: impl Into<String>) {
        self.paragraph.says.push(text.into());
    }

    fn default(&mut self, is_in_force: bool, setting: &'static str) {
        if is_in_force && !self.paragraph.defaults.contains(&setting) {
            self.paragraph.defaults.push(setting);
        }
    }

    fn maybe<T>(&mut self, lead: &str, value: &Option<T>, spell: fn(&Speller<'a>, &T) -> String) {
        if let Some(value) = value {
            self.say(format!("{lead} {}", spell(self.spell, value)));
        }
    }

    fn run(&mut self) {
        let (spell, model) = (self.spell, self.spell.model);
        let run = &model.run;
        let end = run.until.map_or("until the model is empty".to_owned(), |until| {
            format!("of {}", spell.length(until))
        });
        self.say(format!(
            "{} {end}, with seed {}",
            counted(run.replications, "replication"),
            run.seed
        ));
        if run.start > 0 {
            let (day, hour, minute) = (run.start / (24 * 60), run.start / 60 % 24, run.start % 60);
            self.say(format!("starts on {} at {hour:02}:{minute:02}", WEEKDAYS[day as usize % 7]));
        }
        if run.warmup > 0.0 {
            self.say(format!("statistics begin after a warm-up of {}", spell.length(run.warmup)));
        }
        if !model.params.is_empty() {
            let params = model
                .params
                .iter()
                .map(|(name, value)| format!("{name} = {}", model.spell(*value)));
            self.say(format!("params: {}", abridged(params)));
        }
        for (name, value) in &model.drawn {
            self.say(format!("each replication draws {name}: {}", spell.count(value)));
        }
        let has_calendar = |element: &crate::model::Element| {
            let of_source = element.kind.source().and_then(|source| source.calendar.as_ref());
            of_source
                .or(element.kind.staffing().and_then(|staffing| staffing.calendar.as_ref()))
                .is_some()
        };
        self.default(run.seed == "1", "seed = 1");
        self.default(run.warmup == 0.0, "warmup = 0");
        self.default(run.replications == 1, "replications = 1");
        self.default(
            run.start == 0 && model.elements.iter().any(has_calendar),
            "start = \"Mon 00:00\"",
        );
    }

    fn element(&mut self, id: ElementId) {
        let (spell, model) = (self.spell, self.spell.model);
        let kind = &model.element(id).kind;
        match kind {
            Kind::Source(source) => self.source(id, source),
            Kind::Station(station) => self.station(station),
            Kind::Delay => self.say("holds any number of entities at once"),
            Kind::Sink => return self.say("counts the entities that leave here"),
            Kind::Resource(staffing) => return self.staffing(staffing, "unit", "count = 1"),
            Kind::Conveyor(conveyor) => {
                let (transit, headway) =
                    (spell.length(conveyor.transit), spell.length(conveyor.headway));
                self.say(format!(
                    "carries up to {} at once, for {transit}, at least {headway} apart",
                    conveyor.places
                ));
                self.default(conveyor.accumulate, "accumulate = true");
                if !conveyor.accumulate {
                    self.say("stops altogether while its head is blocked");
                }
                conveyor.staffing.breakdowns.iter().for_each(|mode| self.breakdown(mode));
            }
            Kind::Pack(batch) => self.batch(format!("makes one load of {}", batch.max), batch),
            Kind::Unpack => self.say("frees the entities of each load"),
            Kind::Join => self.say("waits for all the parts of each entity that was split"),
            Kind::Split(split) => {
                for branch in &split.into {
                    self.say(format!(
                        "parts to {}: {}",
                        spell.routing(&branch.to),
                        spell.count(&branch.count)
                    ));
                }
            }
            Kind::Assemble(assembly) => {
                let parts = assembly.parts.iter().map(|part| {
                    let room = Some(part.queue).filter(|&queue| queue != UNLIMITED);
                    let room = room.map_or(String::new(), |queue| format!(" (room for {queue})"));
                    format!("{} {}{room}", part.count, spell.type_name(part.entity_type))
                });
                let product = assembly
                    .makes
                    .map_or("one".to_owned(), |id| format!("a {}", spell.type_name(id)));
                self.say(format!("makes {product} from {}", abridged(parts)));
            }
        }
        let visit = model.visit(id);
        self.visit(visit);
        if !matches!(kind, Kind::Split(_)) {
            self.say(format!("sends them to {}", spell.routing(&visit.to)));
        }
    }

    fn source(&mut self, id: ElementId, source: &Source) {
        let (spell, model) = (self.spell, self.spell.model);
        let blocks = |schedule: &Schedule| {
            let amounts = abridged(schedule.amounts.iter().map(|amount| spell.value(amount)));
            let end = if schedule.repeat { "and again" } else { "and then no more" };
            format!("in blocks of {}: {amounts}, {end}", spell.length(schedule.block))
        };
        match &source.arrivals {
            Arrivals::Every(gap) => self.say(format!("has an arrival every {}", spell.time(gap))),
            Arrivals::Listed(table) => {
                let times = abridged(table.times.iter().map(|&time| rounded(time)));
                self.say(format!("has arrivals at the times {times}"));
            }
            Arrivals::Counts(schedule, spread) => {
                let spread =
                    if *spread == Spread::Even { "evenly spaced" } else { "at random times" };
                self.say(format!("has exact counts of arrivals, {spread}, {}", blocks(schedule)));
            }
            Arrivals::Rates { schedule, per } => {
                self.say(format!(
                    "has Poisson arrivals, so many per {}, {}",
                    spell.length(*per),
                    blocks(schedule)
                ));
            }
            Arrivals::Saturated => {
                self.say("makes an entity whenever the next element could start on one")
            }
            Arrivals::Population(size) => {
                self.say(format!("keeps {} of its entities in the model", spell.count(size)))
            }
        }
        self.maybe("entities in each arrival:", &source.batch, Speller::count);
        self.maybe("starts at", &source.start, Speller::time);
        self.maybe("stops at", &source.stop, Speller::time);
        self.maybe("entities in all, at most:", &source.limit, Speller::count);
        self.calendar(&source.calendar);
        if model.types.len() > 1
            && !matches!(&source.arrivals, Arrivals::Listed(table) if !table.types.is_empty())
        {
            self.say(format!(
                "makes type {}",
                spell.choice(&source.types, |&id| spell.type_name(id))
            ));
        }
        let is_timed = !matches!(source.arrivals, Arrivals::Saturated | Arrivals::Population(_));
        if is_timed && source.waits_when_full {
            self.say("an arrival that finds no room waits here");
        }
        let meets_limit =
            model.flows_from(id).any(|flow| model.element(flow.to).kind.can_be_full());
        self.default(
            is_timed && meets_limit && !source.waits_when_full,
            "an arrival that finds no room is lost",
        );
        self.default(
            matches!(source.arrivals, Arrivals::Counts(_, Spread::Sorted)),
            "spread = \"sorted\"",
        );
    }

    fn station(&mut self, station: &Station) {
        if station.is_task {
            self.say("works on as many at once as its needs allow");
        } else {
            self.staffing(&station.staffing, "server", "servers = 1");
        }
        if station.queue != UNLIMITED {
            self.say(format!("has {}", counted(station.queue, "waiting place")));
        }
        match &station.order {
            Order::Fifo => {}
            Order::Lifo => self.say("serves the last to come first"),
            Order::By { rank, .. } => {
                self.say(format!("serves first the smallest {}", self.spell.value(rank)))
            }
        }
        if let Some(batch) = &station.batch {
            let up_to =
                if batch.max > batch.min { format!(" to {}", batch.max) } else { String::new() };
            self.batch(format!("serves batches of {}{up_to}", batch.min), batch);
        }
        self.default(station.queue == UNLIMITED, "an unlimited queue");
        self.default(matches!(station.order, Order::Fifo), "order = \"fifo\"");
    }

    fn batch(&mut self, lead: String, batch: &Batch) {
        let same = batch.same.as_ref().map_or(String::new(), |same| match same {
            Expr::Chain(..) if same.reads(|variable| variable == crate::expr::Variable::Step) => {
                " of the same type and step".to_owned()
            }
            same => format!(" of the same {}", self.spell.value(same)),
        });
        self.say(lead + &same);
        self.maybe("makes do with fewer after", &batch.timeout, Speller::time);
    }

    fn staffing(&mut self, staffing: &Staffing, noun: &str, default: &'static str) {
        let size = counted(staffing.size(), noun);
        if staffing.roster.varies() {
            self.say(format!(
                "has up to {size} by a roster, and {} in the long run",
                rounded(staffing.roster.mean())
            ));
        } else {
            self.say(format!("has {size}"));
            self.default(staffing.size() == 1, default);
        }
        self.calendar(&staffing.calendar);
        if staffing.suspends_at_close {
            self.say("suspends its work when a shift ends");
        }
        self.default(staffing.has_shifts() && !staffing.suspends_at_close, "at_close = \"finish\"");
        if let Some(victim) = staffing.preempt {
            self.say(format!(
                "lets a better priority interrupt, and the part then {}",
                fate(victim)
            ));
        }
        staffing.breakdowns.iter().for_each(|mode| self.breakdown(mode));
    }

    fn calendar(&mut self, calendar: &Option<Timetable>) {
        self.maybe("is open for", calendar, |_, calendar| {
            format!("{} of the time", percent(calendar.mean()))
        });
    }

    fn breakdown(&mut self, mode: &Breakdown) {
        let (uptime, clock) = match mode.clock {
            Clock::Busy => (self.spell.time(&mode.uptime), "working for"),
            Clock::Parts => (self.spell.count(&mode.uptime), "this many parts:"),
            Clock::Open => (self.spell.time(&mode.uptime), "being on shift for"),
            Clock::Calendar => (self.spell.time(&mode.uptime), "being up for"),
        };
        self.say(format!("fails after {clock} {uptime}"));
        self.say(format!(
            "  a repair takes {}{}",
            self.spell.time(&mode.repair),
            self.needing(&mode.needs)
        ));
        if mode.part != Interrupted::Resume && mode.clock != Clock::Parts {
            self.say(format!("  the part in hand {}", fate(mode.part)));
        }
        self.default(mode.clock == Clock::Busy, "clock = \"busy\"");
        self.default(mode.part == Interrupted::Resume, "part = \"resume\"");
    }

    fn needing(&self, needs: &[Need]) -> String {
        needs.iter().map(|need| format!(", and needs {}", self.spell.need(need))).collect()
    }

    fn sets(&mut self, sets: &[(Target, Expr)]) {
        for (target, value) in sets {
            let name = match target {
                Target::Attribute(index) => &self.spell.model.attributes[*index as usize].name,
                Target::Priority => "priority",
            };
            self.say(format!("sets {name} to {}", self.spell.count(value)));
        }
    }

    fn visit(&mut self, visit: &Visit) {
        let spell = self.spell;
        self.sets(&visit.set);
        for need in &visit.needs {
            let (verb, end) = match need.is_held {
                false => ("needs", ""),
                true if need
                    .options
                    .iter()
                    .any(|claim| spell.model.element(claim.resource).is_released) =>
                {
                    ("takes and holds", "")
                }
                true => (
                    "takes and holds",
                    " until the entity leaves the model, since nothing has a `release` for it",
                ),
            };
            self.say(format!("{verb} {}{end}", spell.need(need)));
        }
        if let Some(setup) = &visit.setup {
            let time = match &setup.time {
                SetupTime::Any(time) => spell.time(time),
                SetupTime::Matrix(_) => "a time from its matrix".to_owned(),
            };
            let when = visit.family_for(setup);
            self.say(format!(
                "a set-up, when {} is not that of the last job, takes {time}{}",
                spell.value(when),
                self.needing(&setup.needs)
            ));
        }
        self.maybe("takes", &visit.time, Speller::time);
        visit
            .release
            .iter()
            .for_each(|claim| self.say(format!("releases {}", spell.name(claim.resource))));
        self.maybe("entities give up waiting after", &visit.patience, Speller::time);
        self.maybe("those who give up go to", &visit.renege_to, Speller::routing);
        self.default(
            visit.patience.is_some() && visit.renege_to.is_none(),
            "those who give up are lost",
        );
        self.maybe("those who find it full go to", &visit.overflow, Speller::routing);
    }

    fn step(&mut self, number: u32, step: &Visit) {
        let mut own = Writer { spell: self.spell, paragraph: Paragraph::default() };
        own.visit(step);
        if !matches!(step.to, Routing::Route) {
            own.say(format!("sends them to {}", self.spell.routing(&step.to)));
        }
        let details = own.paragraph.says.join("; ");
        self.say(format!("{number}. {} {details}", self.spell.name(step.element)).trim_end());
    }
}

fn fate(part: Interrupted) -> &'static str {
    match part {
        Interrupted::Resume => "resumes",
        Interrupted::Restart => "starts again",
        Interrupted::Scrap => "is scrapped",
        Interrupted::Finish => "is finished first",
    }
}
