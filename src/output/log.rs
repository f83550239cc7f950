//! The progress log.

use std::io::{self, Write};

use crate::engine::{Event, Observer};
use crate::model::{Kind, Model};

pub struct Log<'a, W> {
    model: &'a Model,
    out: W,
    /// How many more lines may be written.
    room: u64,
    is_cut_short: bool,
    error: Option<io::Error>,
    line: Vec<u8>,
    /// Most instants have several lines, so the end of a line is spelt once for all of them.
    ending: (f64, Vec<u8>),
}

impl<'a, W: Write> Log<'a, W> {
    pub fn new(model: &'a Model, out: W, most_lines: u64) -> Self {
        Self {
            model,
            out,
            room: most_lines,
            is_cut_short: false,
            error: None,
            line: Vec::new(),
            ending: (f64::NAN, Vec::new()),
        }
    }

    /// Says whether there were more lines than room.
    pub fn finish(self) -> io::Result<bool> {
        self.error.map_or(Ok(self.is_cut_short), Err)
    }

    #[inline(always)]
    fn write(&mut self, now: f64, subject: &str, number: u64, predicate: &str) {
        if self.room == 0 || self.error.is_some() {
            self.is_cut_short = true;
            return;
        }
        self.room -= 1;
        let (time, ending) = &mut self.ending;
        if std::mem::replace(time, now) != now {
            ending.clear();
            [" at time ", ryu_js::Buffer::new().format(now), "\n"]
                .iter()
                .for_each(|part| ending.extend(part.as_bytes()));
        }
        self.line.clear();
        for part in [
            subject.as_bytes(),
            itoa::Buffer::new().format(number).as_bytes(),
            predicate.as_bytes(),
            ending,
        ] {
            self.line.extend(part);
        }
        self.error = self.out.write_all(&self.line).err();
    }
}

impl<W: Write> Observer for Log<'_, W> {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        const SOURCE: &str = "Entry component ";
        match event {
            Event::Created { entity } => self.write(now, "entity ", entity.number, " created"),
            Event::Entered { entity, element }
                if !matches!(self.model.element(element).kind, Kind::Sink) =>
            {
                self.write(now, "entity ", entity.number, " updated");
            }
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
        !self.is_cut_short && self.error.is_none()
    }
}
