//! The `[run]` table.

use super::compiler::Compiler;
use super::field::Field;
use super::node::Value;
use super::value::Bounds;
use super::{Checked, calendar, grammar};
use crate::model::Run;

impl<'a> Compiler<'a> {
    pub fn run(&mut self, root: &Field<'a>) -> Run {
        let mut run =
            Run { seed: "1".to_owned(), until: None, warmup: 0.0, replications: 1, start: 0 };
        let Some(table) = root.get("run") else { return run };
        self.check(&table, &grammar::RUN);
        let seed = self.optional(&table, "seed", |_, field| match &field.node.value {
            Value::Integer(seed) => Ok(seed.to_string()),
            Value::Text(seed) => Ok(seed.clone()),
            _ => Err(field.expected("a whole number or text", "seed = 42")),
        });
        run.seed = seed.unwrap_or(run.seed);
        self.start =
            self.optional(&table, "start", |_, field| calendar::start_of_run(field)).unwrap_or(0);
        run.start = self.start;
        run.until = self.optional(&table, "until", Self::until);
        run.replications = self
            .fixed_key(&table, "replications", Bounds::Whole(1, 1_000_000_000))
            .map_or(1, |count| count as u32);
        let warmup = self.optional(&table, "warmup", |this, field| {
            match (this.fixed_moment(field)?, run.until) {
                (warmup, Some(until)) if warmup >= until && warmup > 0.0 => Err(field.problem(
                    "leaves no time to measure",
                    "`until` includes the warm-up, so make it longer",
                )),
                (warmup, _) => Ok(warmup),
            }
        });
        run.warmup = warmup.unwrap_or(0.0);
        run
    }

    fn until(&mut self, field: &Field<'a>) -> Checked<f64> {
        match calendar::clock_time(field, self.start, self.time_unit) {
            Some(Ok(0.0)) => Err(field
                .problem("is when the run starts", "give its length, such as \"1d\" or \"7d\"")),
            _ => self.fixed_moment(field),
        }
    }

    /// A time in the run, which may be written as a clock time.
    pub fn fixed_moment(&mut self, field: &Field<'a>) -> Checked<f64> {
        calendar::clock_time(field, self.start, self.time_unit)
            .unwrap_or_else(|| self.fixed(field, Bounds::Time))
    }
}
