//! The trace, with a row for each event, and the list of entities, with a row for each of them.

use std::io::{self, Write};

use super::labels::EntityRows;
use super::line::Lines;
use super::rows::Dialect;
use crate::engine::{Entity, Event, Fate, Happening, Leaving, Observer};
use crate::expr::symbol_index;
use crate::grid::Grid;
use crate::model::{ElementId, Model};

pub const TRACE_COLUMNS: [&str; 7] =
    ["replication", "time", "entity", "type", "element", "event", "server"];
pub const ENTITY_COLUMNS: [&str; 8] =
    ["replication", "entity", "type", "arrival", "exit", "outcome", "total_wait", "element"];

/// How the rows of one replication are written.
pub struct Form<'a> {
    pub dialect: Dialect,
    /// The cells that say which scenario and replication this is, with a comma after them.
    pub start: Vec<u8>,
    /// Those that have columns at the end, in any of the scenarios.
    pub attributes: &'a [String],
}

/// What both files need to start a row and to spell names.
struct Sheet<'m, W> {
    lines: Lines<W>,
    dialect: Dialect,
    start: Vec<u8>,
    elements: Vec<Vec<u8>>,
    symbols: Vec<Vec<u8>>,
    /// For each column of attributes, its place among the model's.
    attributes: Vec<Option<usize>>,
    rows: EntityRows<'m>,
}

impl<'m, W: Write> Sheet<'m, W> {
    fn new(model: &'m Model, Form { dialect, start, attributes }: Form, out: W) -> Self {
        let place = |name| attribute_names(model).position(|own| own == name);
        Self {
            lines: Lines::new(out),
            dialect,
            start,
            elements: model
                .elements
                .iter()
                .map(|element| dialect.field(&element.name).into())
                .collect(),
            symbols: model.symbols.iter().map(|symbol| dialect.field(symbol).into()).collect(),
            attributes: attributes.iter().map(place).collect(),
            rows: EntityRows::new(model),
        }
    }

    #[inline(always)]
    fn end_row(&mut self, entity: Option<&Entity>, values: &[f64]) {
        if !self.attributes.is_empty() {
            self.write_attributes(entity, values);
        }
        self.lines.end();
    }

    /// As the entity's table has them, or else their `values`.
    #[inline(never)]
    fn write_attributes(&mut self, entity: Option<&Entity>, values: &[f64]) {
        for attribute in &self.attributes {
            let label = entity.zip(*attribute).and_then(|(entity, it)| self.rows.label(entity, it));
            let value = attribute.and_then(|it| values.get(it).copied()).unwrap_or(f64::NAN);
            match (label, symbol_index(value).and_then(|index| self.symbols.get(index))) {
                (Some(label), _) => self.lines.text(",").text(self.dialect.field(label)),
                (_, Some(name)) => self.lines.text(",").text(name),
                _ => self.lines.text(",").number(value),
            };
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

pub struct Trace<'m, W>(Sheet<'m, W>);

impl<'m, W: Write> Trace<'m, W> {
    pub fn new(model: &'m Model, form: Form, out: W) -> Self {
        Self(Sheet::new(model, form, out))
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
        let Sheet { lines, start, elements, symbols, .. } = &mut self.0;
        lines.text(start).time(now).text(",");
        match entity {
            Some(entity) => {
                lines.integer(entity.number).text(",").text(&symbols[entity.entity_type as usize])
            }
            None => lines.text(","),
        };
        lines.text(",").text(&elements[element as usize]).text(",").text(event).text(",");
        server.map(|server| lines.integer(server.into()));
        self.0.end_row(entity, &[]);
    }
}

impl<W: Write> Observer for Trace<'_, W> {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        self.0.rows.learn(&event);
        let (entity, element, name, server) = match event {
            Event::Arrived { entity, source, .. } => (Some(entity), source, "arrived", None),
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
        self.0.rows.forget(&event);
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

pub struct EntityList<'m, W> {
    sheet: Sheet<'m, W>,
    grid: Grid,
}

/// The attributes that have the names of job tables' rows.
pub fn row_names(model: &Model) -> impl Iterator<Item = &str> {
    let names = model.sources().filter_map(|(_, source)| source.labels()?.name);
    names.map(|attribute| model.attributes[attribute as usize].name.as_str())
}

/// The names of the attributes that a model's user has given.
pub fn attribute_names(model: &Model) -> impl Iterator<Item = &str> {
    model
        .attributes
        .iter()
        .take_while(|attribute| attribute.using.is_none())
        .map(|attribute| attribute.name.as_str())
}

impl<'m, W: Write> EntityList<'m, W> {
    pub fn new(model: &'m Model, form: Form, out: W) -> Self {
        Self { sheet: Sheet::new(model, form, out), grid: model.grid }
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
        let Sheet { lines, start, elements, symbols, .. } = &mut self.sheet;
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
        self.sheet.end_row(Some(entity), values);
    }
}

impl<W: Write> Observer for EntityList<'_, W> {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        self.sheet.rows.learn(&event);
        match event {
            Event::Terminated { entity, attributes, element, fate, is_from_source: true } => {
                self.write(entity, now, Some(fate), element, attributes)
            }
            Event::Unfinished { entity, attributes, element } => {
                self.write(entity, now, None, element, attributes)
            }
            _ => {}
        }
        self.sheet.rows.forget(&event);
    }

    fn wants_unfinished(&self) -> bool {
        true
    }

    fn goes_on(&mut self, _: f64) -> bool {
        !self.sheet.lines.has_failed()
    }
}
