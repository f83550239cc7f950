//! Servers and units: their number, shifts and breakdowns.

use super::compiler::Compiler;
use super::field::Field;
use super::grammar;
use super::value::{Bounds, Scope};
use super::{Checked, advice};
use crate::expr::Expr;
use crate::grid::tidy;
use crate::model::{Breakdown, Clock, Interrupted, Staffing, Timetable};
use crate::text;

/// In a whole model: each has state of its own.
const MOST_UNITS: u32 = 2_000_000;

impl<'a> Compiler<'a> {
    /// `count_key` is `servers` or `count`.
    pub fn staffing(&mut self, table: &Field<'a>, count_key: &str) -> Staffing {
        let roster =
            self.optional(table, count_key, Self::roster).unwrap_or(Timetable::constant(1));
        if !table.has("calendar")
            && !table.get(count_key).is_some_and(|count| count.node.is_table())
        {
            self.refuse(
                table,
                "at_close",
                "without a calendar or a roster",
                "add `calendar`, or remove it",
            );
        }
        Staffing {
            roster,
            calendar: self.calendar_key(table),
            suspends_at_close: table.word("at_close") == Some("suspend"),
            preempt: table.word("preempt").map(interrupted),
            breakdowns: self.breakdowns(table),
        }
    }

    fn roster(&mut self, field: &Field<'a>) -> Checked<Timetable> {
        let timetable = if field.node.is_table() && !field.has("kind") {
            self.check(field, &grammar::ROSTER);
            let block = self
                .optional(field, "block", |this, block| this.fixed_time(block, Bounds::Positive))
                .unwrap_or(1.0);
            let counts = self.optional(field, "counts", |this, list| {
                let bounds = Bounds::Whole(0, MOST_UNITS);
                this.amounts(list, bounds, |this, count| this.fixed(count, bounds))
            });
            let counts = counts.unwrap_or(vec![1.0]);
            let start = |index: usize| tidy(index as f64 * block);
            let steps =
                counts.iter().enumerate().map(|(index, &count)| (start(index), count as u32));
            Timetable::new(
                steps.collect(),
                field.flag_or("repeat", false).then(|| start(counts.len())),
            )
        } else {
            // A resource that is only one of the options of an `any` may be absent.
            let least = u32::from(field.key == "servers");
            Timetable::constant(self.fixed(field, Bounds::Whole(least, MOST_UNITS)).map_err(
                |mut problem| {
                    if field.key == "servers" && problem.message.ends_with("Infinity") {
                        problem.help = "a `[delay]` serves any number at once".to_owned();
                    }
                    problem
                },
            )? as u32)
        };
        self.servers += u64::from(timetable.most());
        if self.servers > u64::from(MOST_UNITS) {
            return Err(field.problem(
                format!("takes the model past {MOST_UNITS} servers and units"),
                "a `[delay]` serves any number at once",
            ));
        }
        Ok(timetable)
    }

    pub fn calendar_key(&mut self, table: &Field<'a>) -> Option<Timetable> {
        let timetable = self.optional(table, "calendar", |this, field| {
            let name = field.text()?;
            this.used.insert(("calendar", name));
            this.calendars.get(name).cloned().ok_or_else(|| {
                let help = text::did_you_mean(name, this.calendars.keys())
                    .unwrap_or_else(|| advice::on_calendar(name));
                field.problem(format!("names no calendar: `{name}`"), help)
            })
        });
        timetable.flatten()
    }

    pub fn breakdowns(&mut self, table: &Field<'a>) -> Vec<Breakdown> {
        table
            .get("breakdown")
            .iter()
            .flat_map(Field::items)
            .map(|mode| self.breakdown(&mode))
            .collect()
    }

    fn breakdown(&mut self, table: &Field<'a>) -> Breakdown {
        self.check(table, &grammar::BREAKDOWN);
        let clock = match table.word("clock") {
            Some("parts") => Clock::Parts,
            Some("open") => Clock::Open,
            Some("calendar") => Clock::Calendar,
            _ => Clock::Busy,
        };
        if clock == Clock::Parts {
            self.refuse(
                table,
                "part",
                "with `clock = \"parts\"`, which fails only between parts",
                "remove it",
            );
        }
        if !table.has("needs") {
            self.refuse(
                table,
                "priority",
                "on a repair that needs nothing",
                "add `needs`, or remove it",
            );
        }
        let uptime = self.optional(table, "uptime", |this, field| {
            match this.value(field, Scope::Clock, Bounds::TimeOrNever)? {
                Expr::Const(0.0) => {
                    Err(field.problem("is 0, so it would never be up", "make it longer"))
                }
                uptime => Ok(uptime),
            }
        });
        Breakdown {
            uptime: uptime.unwrap_or(Expr::Const(1.0)),
            repair: self
                .value_key(table, "repair", Scope::Clock, Bounds::Time)
                .unwrap_or(Expr::Const(1.0)),
            clock,
            part: table.word("part").map_or(Interrupted::Resume, interrupted),
            needs: self.needs_key(table, "needs").unwrap_or_default(),
            priority: self.fixed_key(table, "priority", Bounds::Any).unwrap_or(f64::NEG_INFINITY),
        }
    }
}

fn interrupted(word: &str) -> Interrupted {
    match word {
        "restart" => Interrupted::Restart,
        "scrap" => Interrupted::Scrap,
        "finish" => Interrupted::Finish,
        _ => Interrupted::Resume,
    }
}
