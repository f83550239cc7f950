//! Sources and their arrivals.

use std::sync::Arc;

use super::compiler::Compiler;
use super::field::Field;
use super::grammar::{self, ARRIVAL_KEYS};
use super::names::UNTYPED;
use super::tables::Outline;
use super::value::{Bounds, Scope};
use super::{Checked, calendar};
use crate::expr::Expr;
use crate::model::{
    Arrivals, Choice, JobTable, Schedule, Selector, Source, Spread, TypeId, UNLIMITED,
};
use crate::random::Distribution;

impl<'a> Compiler<'a> {
    pub fn source(&mut self, table: &Field<'a>) -> Source {
        let switched_off = table.has("saturated") && !table.flag_or("saturated", true);
        let keys: Vec<&str> =
            ARRIVAL_KEYS.into_iter().filter(|&key| key != "saturated" || !switched_off).collect();
        let arrivals = table.one_of(&keys).and_then(|field| self.arrivals(&field));
        self.routing_is_sound &= arrivals.is_ok() || !table.has("table");
        let arrivals = self.note(arrivals).unwrap_or(Arrivals::Listed(Arc::default()));
        let is_driven_by_model = matches!(arrivals, Arrivals::Saturated | Arrivals::Population(_));
        if is_driven_by_model {
            self.refuse(table, "batch", "on a saturated source or a population", "remove it");
            self.refuse(table, "when_full", "on a saturated source or a population", "remove it");
        }
        let outline = table.get("table").and_then(|jobs| Outline::of(&jobs, self.files).ok());
        if outline.is_some_and(|outline| outline.types.is_some()) {
            self.refuse(table, "type", "when the table has a column of types", "remove it");
        }
        let types = self.optional(table, "type", Self::type_choice);
        self.routing_is_sound &= types.is_some() == table.has("type");
        Source {
            start: self.optional(table, "start", |this, field| this.moment(field, Bounds::Time)),
            stop: self
                .optional(table, "stop", |this, field| this.moment(field, Bounds::TimeOrNever)),
            limit: self.value_key(table, "limit", Scope::Replication, Bounds::WholeOrUnlimited),
            batch: self.value_key(table, "batch", Scope::Clock, Bounds::Whole(0, UNLIMITED)),
            waits_when_full: is_driven_by_model || table.word("when_full") == Some("wait"),
            calendar: self.calendar_key(table),
            types: types.unwrap_or_else(|| only(self.names.symbols.find(UNTYPED).unwrap_or(0))),
            arrivals,
        }
    }

    /// A time in the run, which may be written as a clock time.
    fn moment(&mut self, field: &Field<'a>, bounds: Bounds) -> Checked<Expr> {
        match calendar::clock_time(field, self.start, self.time_unit) {
            Some(time) => time.inspect(|&time| self.constants.push(time)).map(Expr::Const),
            None => self.value(field, Scope::Replication, bounds),
        }
    }

    fn arrivals(&mut self, field: &Field<'a>) -> Checked<Arrivals> {
        Ok(match field.key {
            "every" => Arrivals::Every(self.value(field, Scope::Clock, Bounds::Time)?),
            "schedule" => self.schedule(field)?,
            "saturated" => Arrivals::Saturated,
            "population" => Arrivals::Population(self.value(
                field,
                Scope::Replication,
                Bounds::Whole(1, UNLIMITED),
            )?),
            "times" if !field.node.is_table() => {
                let mut times = self.written_list(field, Self::fixed_moment)?;
                times.sort_by(f64::total_cmp);
                self.constants.extend(&times);
                Arrivals::Listed(Arc::new(JobTable { times, ..JobTable::default() }))
            }
            // `list_arrivals` reads the file.
            _ => Arrivals::Listed(Arc::default()),
        })
    }

    fn schedule(&mut self, table: &Field<'a>) -> Checked<Arrivals> {
        self.check(table, &grammar::SCHEDULE);
        let block = self
            .optional(table, "block", |this, field| this.fixed_time(field, Bounds::Positive))
            .unwrap_or(1.0);
        let list = table.one_of(&["counts", "rates"])?;
        let is_counts = list.key == "counts";
        let (scope, bounds, distribution) = match is_counts {
            true => (Scope::Clock, Bounds::Whole(0, UNLIMITED), Distribution::UNIT_UNIFORM),
            false => (Scope::Replication, Bounds::Time, Distribution::UNIT_EXP),
        };
        let times_so_far = self.constants.len();
        let amounts = self.amounts(&list, bounds, |this, item| this.value(item, scope, bounds));
        self.constants.truncate(times_so_far);
        let schedule = Schedule {
            block,
            amounts: self.note(amounts).unwrap_or(vec![Expr::Const(1.0)]),
            repeat: table.flag_or("repeat", false),
            draw: self.draw(distribution, table.word("key").unwrap_or(&table.path)),
        };
        if is_counts {
            self.refuse(
                table,
                "per",
                "with `counts`",
                "remove it, or write `rates` for Poisson arrivals",
            );
            let spread = match table.word("spread") {
                Some("even") => Spread::Even,
                Some("random") => Spread::Random,
                _ => Spread::Sorted,
            };
            return Ok(Arrivals::Counts(schedule, spread));
        }
        self.refuse(
            table,
            "spread",
            "with `rates`",
            "remove it, or write `counts` for exact numbers",
        );
        let per = table.get("per").ok_or_else(|| {
            table.missing(&["per"], "say what time the rates are for, such as `per = \"1h\"`")
        })?;
        let length = self.fixed(&per, Bounds::Positive)?;
        self.check_per(&list, &per, length)?;
        Ok(Arrivals::Rates { schedule, per: length })
    }

    fn type_choice(&mut self, field: &Field<'a>) -> Checked<Choice<TypeId>> {
        let named =
            |this: &mut Self, field: &Field<'a>| this.find_type(field.text()?, field.node.span);
        if !field.node.is_table() {
            return named(self, field).map(only);
        }
        field.expect_shape(&grammar::TYPE_CHOICE)?;
        match field.one_of(&["chance", "weights", "in_turn"])? {
            rule if rule.key == "in_turn" => self.in_turn(&rule, named),
            rule => self.chance(field, &rule, Scope::Clock, Self::find_type),
        }
    }
}

fn only(entity_type: TypeId) -> Choice<TypeId> {
    Choice { selector: Selector::Only, options: vec![entity_type] }
}
