//! Arrivals from files: job tables, with an entity in each row, and lists of times.

use std::collections::HashMap;
use std::sync::Arc;

use super::attributes::{Jobs, Values};
use super::columns::{with_key, within};
use super::files::blame;
use super::origin::{Earliest, Origin};
use super::outline::Outline;
use super::uses::Use;
use crate::data::{Column, Role, Times, composed};
use crate::grid::{Grid, tidy};
use crate::load::compiler::Compiler;
use crate::load::field::Field;
use crate::load::symbols::Symbols;
use crate::load::value::Bounds;
use crate::load::{ADD_TIME_UNIT, Checked};
use crate::model::{Arrivals, Element, JobTable, Kind, Labels, Target};
use crate::text;
use crate::units::TimeUnit;

/// A source's file, as far as it can be read without the rest of the model.
struct Listing<'a> {
    source: usize,
    field: Field<'a>,
    outline: Arc<Outline>,
    arrivals: Arc<(Times, Option<Earliest>)>,
}

/// What the model does with one of a table's other columns.
#[derive(Debug)]
struct ColumnUse {
    target: Target,
    usage: Option<Use>,
    /// The model gives the attribute values of its own too.
    is_set: bool,
}

/// What scenarios share if they read a file alike.
struct Read {
    jobs: Arc<JobTable>,
    constants: Vec<f64>,
    /// The model's, with the text that expressions read.
    symbols: Symbols,
}

impl<'a> Compiler<'a> {
    /// Gives the sources their files' rows. That comes last, since all share one time 0, and
    /// expressions anywhere decide how a column is read.
    pub fn list_arrivals(&mut self, elements: &mut [Element]) {
        let mut listings = Vec::new();
        for source in 0..elements.len() {
            let (kind, table) = self.names.elements[source].clone();
            let field = table.get("table").or(table.get("times").filter(|it| it.node.is_table()));
            if let Some(field) = field.filter(|_| kind == "source") {
                let listing = self.listing(source, field);
                self.routing_is_sound &= listing.is_ok() || !table.has("table");
                listings.extend(self.note(listing));
            }
        }
        let origin = self.origin(&listings);
        for listing in listings {
            let jobs = self.job_table(&listing, origin);
            self.routing_is_sound &= jobs.is_ok() || listing.field.key != "table";
            if let (Some(jobs), Kind::Source(source)) =
                (self.note(jobs), &mut elements[listing.source].kind)
            {
                source.arrivals = Arrivals::Listed(jobs);
            }
        }
    }

    fn listing(&self, source: usize, field: Field<'a>) -> Checked<Listing<'a>> {
        let outline = Outline::of(&field, self.files)?;
        let arrivals = self.files.memo.recall(&field, (), || {
            let column = outline.table.column_at(outline.time);
            let times = column
                .moments(outline.date.as_deref(), field.word("unit").and_then(TimeUnit::named))
                .map_err(blame(&field))?;
            let earliest = Earliest::of(&times);
            Ok(Arc::new((with_key(&field, column, times)?, earliest)))
        })?;
        Ok(Listing { source, field, outline, arrivals })
    }

    fn origin(&self, listings: &[Listing]) -> Option<Origin> {
        let dated = listings.iter().filter_map(|it| Some((it.arrivals.1?, &it.outline)));
        let (earliest, outline) = dated.reduce(|a, b| if b.0.is_before(a.0) { b } else { a })?;
        let origin = Origin::new(earliest, 60.0 * f64::from(self.start), self.cycle);
        let at = text::exact(tidy(origin.lead / self.time_unit?.seconds()));
        let cell = outline.table.column_at(outline.time).quoted(earliest.row);
        outline.table.note(format!("the earliest time, {cell}, is time {at} of the run"));
        for listing in listings.iter().filter(|it| origin.has_other_zones(&it.arrivals.0)) {
            let note =
                format!("the times are of several zones, and are put on the clock of {cell}");
            listing.outline.table.note(note);
        }
        Some(origin)
    }

    fn job_table(
        &mut self,
        listing: &Listing<'a>,
        origin: Option<Origin>,
    ) -> Checked<Arc<JobTable>> {
        let role = |name: &String| match self.names.target(name) {
            target @ Target::Attribute(index) => {
                let is_set = self.names.is_set(index);
                let usage = self.uses.of(index).cloned().or(is_set.then(Use::default));
                // A name from the table may be replaced before it is read as a number.
                let usage =
                    usage.map(|it| Use { as_number: it.as_number.filter(|_| !is_set), ..it });
                ColumnUse { target, usage, is_set }
            }
            target => {
                let usage = Use { as_number: Some(listing.field.node.span), ..Use::default() };
                ColumnUse { target, usage: Some(usage), is_set: true }
            }
        };
        let roles: Vec<_> = listing.outline.attributes.iter().map(|it| role(&it.name)).collect();
        let context = (self.time_unit, self.start, origin, &roles, self.names.symbols.names());
        let read = self.files.memo.recall(&listing.field, context, || {
            self.read_jobs(listing, origin, &roles).map(Arc::new)
        })?;
        self.constants.extend(&read.constants);
        self.names.symbols = read.symbols.clone();
        Ok(read.jobs.clone())
    }

    fn read_jobs(
        &self,
        listing: &Listing<'a>,
        origin: Option<Origin>,
        roles: &[ColumnUse],
    ) -> Checked<Read> {
        let Listing { field, outline, arrivals, .. } = listing;
        let Outline { table, attributes, .. } = &**outline;
        let reader = Jobs { compiler: self, field, arrivals: &arrivals.0, origin };
        let column = table.column_at(outline.time);
        let read = attributes.iter().zip(roles).filter(|it| it.1.usage.is_some());
        let mut units = read
            .filter_map(|it| table.column_at(it.0.index).stated_unit(Role::Any))
            .chain(arrivals.0.unit.map(TimeUnit::seconds));
        if self.time_unit.is_none() && units.next().is_some_and(|first| units.any(|it| it != first))
        {
            return Err(
                field.problem("has times in one unit, and others in another unit", ADD_TIME_UNIT)
            );
        }
        let mut times = reader.run_times(column, arrivals.0.clone())?;
        if arrivals.1.is_some() {
            // In the hour that comes twice, the clock may show a time before the earliest.
            times.iter_mut().for_each(|time| *time = time.max(0.0));
        }
        let times = within(Bounds::Time, field, column, times)?;
        let mut order: Vec<usize> = (0..times.len()).collect();
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let in_order = |values: &[f64]| order.iter().map(|&row| values[row]).collect::<Vec<_>>();

        let mut jobs = JobTable { times: in_order(&times), ..JobTable::default() };
        if let Some((index, _)) = outline.types {
            jobs.types = self.types_of_rows(field, table.column_at(index), &order)?;
        }
        let (mut symbols, mut labels, mut name) = (self.names.symbols.clone(), Vec::new(), None);
        let mut constants = Grid::deciding(times);
        for (other, role) in attributes.iter().zip(roles) {
            let column = table.column_at(other.index);
            let values = reader.values(column, role.usage.as_ref(), &mut symbols)?;
            if let (Target::Attribute(attribute), false) = (role.target, role.is_set) {
                let is_label = matches!(values, Values::Names(_))
                    || other.is_row_name
                    || matches!(values, Values::Numbers(_)) && column.holds_codes();
                labels.extend(is_label.then_some((attribute, other.index)));
                name = name.or(other.is_row_name.then_some(attribute));
            }
            let may_become_times = matches!(values, Values::Numbers(_)) || role.usage.is_some();
            let (Values::Numbers(values) | Values::Times(values) | Values::Names(values)) = values;
            if may_become_times {
                constants.extend(Grid::deciding(values.iter().copied().filter(|it| !it.is_nan())));
            }
            jobs.columns.extend((!values.is_empty()).then(|| (role.target, in_order(&values))));
        }
        jobs.labels = (!labels.is_empty()).then(|| Labels::new(table.picked(order), labels, name));

        Ok(Read { jobs: Arc::new(jobs), constants, symbols })
    }

    fn types_of_rows(&self, field: &Field, column: Column, order: &[usize]) -> Checked<Vec<u32>> {
        let mut known = HashMap::new();
        let type_of = |&row: &usize| {
            let cell = column.text(row).map_err(blame(field))?;
            let found =
                known.entry(cell).or_insert_with(|| self.names.symbols.find_cell(&composed(cell)));
            found.filter(|_| !cell.is_empty()).ok_or_else(|| {
                let fill = column.table().settings().spell("fill", column.name());
                let problem =
                    format!("the type is empty; fill it in, or add {fill} if it is the one above");
                blame(field)(column.error(row, problem))
            })
        };
        order.iter().map(type_of).collect()
    }
}
