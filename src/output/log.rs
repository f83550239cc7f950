//! The progress log.

use std::io::{self, Write};

use super::line::Lines;
use crate::engine::{Event, Observer};

pub struct Log<W> {
    lines: Lines<W>,
    /// How many more lines may be written.
    room: u64,
    is_cut_short: bool,
}

impl<W: Write> Log<W> {
    pub fn new(out: W, most_lines: u64) -> Self {
        Self { lines: Lines::new(out), room: most_lines, is_cut_short: false }
    }

    /// Says whether there were more lines than room.
    pub fn finish(self) -> io::Result<bool> {
        self.lines.finish().map(|()| self.is_cut_short)
    }

    #[inline(always)]
    fn write(&mut self, now: f64, subject: &str, number: u64, predicate: &str) {
        self.is_cut_short = self.room == 0;
        if !self.is_cut_short {
            self.room -= 1;
            self.lines
                .text(subject)
                .integer(number)
                .text(predicate)
                .text(" at time ")
                .time(now)
                .end();
        }
    }
}

impl<W: Write> Observer for Log<W> {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        const SOURCE: &str = "Entry component ";
        match event {
            Event::Created { entity } => self.write(now, "entity ", entity.number, " created"),
            Event::Entered { entity, .. } => self.write(now, "entity ", entity.number, " updated"),
            Event::Terminated { entity, .. } => {
                self.write(now, "entity ", entity.number, " terminated")
            }
            Event::BlockBegan { source, entities } => self.write(
                now,
                SOURCE,
                u64::from(source) + 1,
                &format!(" generates {entities} new entities"),
            ),
            Event::ScheduleEnded { source } => {
                self.write(now, SOURCE, u64::from(source) + 1, " terminated")
            }
            _ => {}
        }
    }

    fn goes_on(&mut self, _: f64) -> bool {
        !self.is_cut_short && !self.lines.has_failed()
    }
}
