//! The trace, with a row for each event, and the list of entities, with a row for each of them.

use std::io::{self, Write};

use super::line::Lines;
use super::rows::field;
use crate::engine::{Entity, Event, Fate, Happening, Leaving, Observer};
use crate::grid::Grid;
use crate::model::{ElementId, Model};

pub const TRACE_COLUMNS: [&str; 7] =
    ["replication", "time", "entity", "type", "element", "event", "server"];
pub const ENTITY_COLUMNS: [&str; 8] =
    ["replication", "entity", "type", "arrival", "exit", "outcome", "total_wait", "element"];

/// What both files need to start a row and to spell names.
struct Sheet<W> {
    lines: Lines<W>,
    /// The cells that say which scenario and replication this is, with a comma after them.
    start: Vec<u8>,
    elements: Vec<Vec<u8>>,
    symbols: Vec<Vec<u8>>,
}

impl<W: Write> Sheet<W> {
    fn new(model: &Model, start: Vec<u8>, out: W) -> Self {
        let elements = model.elements.iter().map(|element| field(&element.name)).collect();
        Self {
            lines: Lines::new(out),
            start,
            elements,
            symbols: model.symbols.iter().map(|symbol| field(symbol)).collect(),
        }
    }
}

fn outcome(fate: Fate) -> &'static str {
    match fate {
        Fate::Completed => "completed",
        Fate::Lost => "lost",
        Fate::Scrapped => "scrapped",
        Fate::Consumed => "consumed",
    }
}

pub struct Trace<W>(Sheet<W>);

impl<W: Write> Trace<W> {
    pub fn new(model: &Model, start: Vec<u8>, out: W) -> Self {
        Self(Sheet::new(model, start, out))
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.lines.finish()
    }

    fn write(
        &mut self,
        now: f64,
        entity: Option<&Entity>,
        element: ElementId,
        event: &str,
        server: Option<u32>,
    ) {
        let Sheet { lines, start, elements, symbols } = &mut self.0;
        lines.text(start).time(now).text(",");
        match entity {
            Some(entity) => {
                lines.integer(entity.number).text(",").text(&symbols[entity.entity_type as usize])
            }
            None => lines.text(","),
        };
        lines.text(",").text(&elements[element as usize]).text(",").text(event).text(",");
        server.map(|server| lines.integer(server.into()));
        lines.end();
    }
}

impl<W: Write> Observer for Trace<W> {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        let (entity, element, name, server) = match event {
            Event::Arrived { entity, source } => (Some(entity), source, "arrived", None),
            Event::Entered { entity, element } | Event::Sunk { entity, element } => {
                (Some(entity), element, "entered", None)
            }
            Event::Emerged { entity, element } => (Some(entity), element, "emerged", None),
            Event::Served { entity, element, server } => (Some(entity), element, "started", server),
            Event::Left { entity, element, how } => {
                (Some(entity), element, leaving_name(how), None)
            }
            Event::Terminated { entity, element, fate, .. } => {
                (Some(entity), element, outcome(fate), None)
            }
            Event::Happened { happening, entity, element, server } => {
                (entity, element, happening_name(happening), server)
            }
            _ => return,
        };
        self.write(now, entity, element, name, server);
    }

    fn goes_on(&mut self, _: f64) -> bool {
        !self.0.lines.has_failed()
    }
}

fn leaving_name(how: Leaving) -> &'static str {
    match how {
        Leaving::Passed => "left",
        Leaving::Reneged => "gave_up",
        Leaving::Scrapped => "removed",
        Leaving::MovedOver => "moved_over",
        Leaving::Absorbed => "absorbed",
    }
}

fn happening_name(happening: Happening) -> &'static str {
    match happening {
        Happening::SetupBegan => "setting_up",
        Happening::SetupEnded => "set_up",
        Happening::WorkBegan => "working",
        Happening::WorkEnded => "finished",
        Happening::Blocked => "blocked",
        Happening::Interrupted => "interrupted",
        Happening::Preempted => "preempted",
        Happening::Displaced => "requeued",
        Happening::Reinstated => "reinstated",
        Happening::Taken => "taken",
        Happening::GivenBack => "given_back",
        Happening::Failed => "failed",
        Happening::Repaired => "repaired",
        Happening::ShiftBegan => "on_shift",
        Happening::ShiftEnded => "off_shift",
    }
}

pub struct EntityList<W> {
    sheet: Sheet<W>,
    grid: Grid,
    /// For each column of attributes, its place among the model's.
    attributes: Vec<Option<usize>>,
}

/// The names of the attributes that a model's user has given.
pub fn attribute_names(model: &Model) -> impl Iterator<Item = &str> {
    model
        .attributes
        .iter()
        .take_while(|attribute| attribute.using.is_none())
        .map(|attribute| attribute.name.as_str())
}

impl<W: Write> EntityList<W> {
    pub fn new(model: &Model, attributes: &[String], start: Vec<u8>, out: W) -> Self {
        let attributes = attributes
            .iter()
            .map(|name| attribute_names(model).position(|own| own == name))
            .collect();
        Self { sheet: Sheet::new(model, start, out), grid: model.grid, attributes }
    }

    pub fn finish(self) -> io::Result<()> {
        self.sheet.lines.finish()
    }

    fn write(
        &mut self,
        entity: &Entity,
        now: f64,
        fate: Option<Fate>,
        element: ElementId,
        values: &[f64],
    ) {
        let Sheet { lines, start, elements, symbols } = &mut self.sheet;
        let (exit, outcome) = fate.map_or((f64::NAN, "unfinished"), |fate| (now, outcome(fate)));
        lines
            .text(start)
            .integer(entity.number)
            .text(",")
            .text(&symbols[entity.entity_type as usize]);
        lines.text(",").number(entity.arrived).text(",").number(exit).text(",").text(outcome);
        lines
            .text(",")
            .number(self.grid.snap_length(entity.total_wait, now))
            .text(",")
            .text(&elements[element as usize]);
        for value in
            self.attributes.iter().map(|index| index.map_or(f64::NAN, |index| values[index]))
        {
            match crate::expr::symbol_index(value).and_then(|index| symbols.get(index)) {
                Some(name) => lines.text(",").text(name),
                None => lines.text(",").number(value),
            };
        }
        lines.end();
    }
}

impl<W: Write> Observer for EntityList<W> {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        match event {
            Event::Terminated { entity, attributes, element, fate, is_from_source: true } => {
                self.write(entity, now, Some(fate), element, attributes)
            }
            Event::Unfinished { entity, attributes, element } => {
                self.write(entity, now, None, element, attributes)
            }
            _ => {}
        }
    }

    fn wants_unfinished(&self) -> bool {
        true
    }

    fn goes_on(&mut self, _: f64) -> bool {
        !self.sheet.lines.has_failed()
    }
}
