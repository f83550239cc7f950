//! Logs with one row for the start of some work, and another for its end.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use super::measurements::of_usual_size;
use super::spans::{Moment, Piece, Spans, in_order};
use crate::data::{Column, bare, write_row_key};
use crate::text;

/// Those of XES, and what plants and clinics write.
#[rustfmt::skip]
const WORDS: [(State, &[&str]); 6] = [
    (State::Start, &["start", "started", "begin", "began", "begun", "in", "trackin", "checkin", "movein", "beginn"]),
    (State::End, &[
        "end", "ended", "complete", "completed", "finish", "finished", "stop", "stopped", "done",
        "out", "trackout", "checkout", "moveout", "ende",
    ]),
    (State::Suspend, &["suspend", "suspended", "pause", "paused"]),
    (State::Resume, &["resume", "resumed"]),
    (State::Abort, &["abort", "aborted", "ateabort", "piabort", "withdraw", "cancel", "cancelled", "canceled"]),
    (State::Other, &["schedule", "scheduled", "assign", "assigned", "reassign", "autoskip", "manualskip"]),
];

/// The usual names of the column that tells one step of a case from another.
const ACTIVITIES: [&str; 5] = ["activity", "concept:name", "operation", "step", "task"];

/// More work than this share may not be left out because its rows cannot be paired.
const MOST_UNCLEAR: f64 = 0.05;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Start,
    End,
    Suspend,
    Resume,
    Abort,
    Other,
}

/// The columns of such a log.
pub struct Lifecycle<'a> {
    pub time: Column<'a>,
    pub date: Option<&'a str>,
    /// Rows that are alike in all of these belong together.
    pub case: Vec<Column<'a>>,
    pub state: Column<'a>,
    /// The words for a start and for an end, if they are not the usual ones.
    pub words: Option<[&'a str; 2]>,
}

/// What is under way in one case.
#[derive(Default)]
struct Work {
    /// Starts that have not ended. With several at once, it is not known which end is whose.
    open: usize,
    is_unclear: bool,
    /// When the piece in hand began, unless the work is suspended.
    since: Option<Moment>,
    pieces: Vec<Piece>,
}

/// Rows that give no span: how many, and the first.
#[derive(Clone, Copy, Default)]
struct Unpaired(usize, usize);

impl Unpaired {
    fn add(&mut self, row: usize) {
        *self = Self(self.0 + 1, if self.0 == 0 { row } else { self.1 });
    }
}

#[derive(Default)]
struct Pairing {
    spans: Vec<Vec<Piece>>,
    unstarted: Unpaired,
    unclear: Unpaired,
    aborted: Unpaired,
}

impl Lifecycle<'_> {
    pub fn spans(mut self) -> Result<Spans> {
        let table = self.time.table();
        let times = of_usual_size(self.time, self.time.moments(self.date, None)?)?;
        let (mut spans, states) = (Spans::like(&times), self.states()?);
        let activity = ACTIVITIES.iter().find_map(|name| table.find(name).ok().flatten());
        let is_new =
            |it: &Column| self.case.iter().chain([&self.state]).all(|own| own.index != it.index);
        self.case
            .extend(activity.filter(is_new).filter(|it| it.cells().all(|cell| !cell.is_empty())));

        let (mut cases, mut key) = (HashMap::<String, Vec<_>>::new(), String::new());
        for (row, moment) in in_order(self.time, &times, &mut spans.notes)? {
            if self.case[0].cell(row).is_empty() {
                bail!(self.case[0].unreadable(row, "a case"));
            }
            write_row_key(&self.case, row, &mut key)?;
            match cases.get_mut(&key) {
                Some(rows) => rows.push((row, moment)),
                None => drop(cases.insert(key.clone(), vec![(row, moment)])),
            }
        }
        let mut cases: Vec<_> = cases.into_values().collect();
        cases.sort_by_key(|rows| rows[0].0);
        let (mut pairing, mut unfinished) = (Pairing::default(), Unpaired::default());
        for mut rows in cases {
            let (mut work, mut last_start) = (Work::default(), 0);
            for index in 0..rows.len() {
                put_next_first(&mut rows[index..], &states, work.open > 0);
                let (row, moment) = rows[index];
                last_start = if states[row] == State::Start { row } else { last_start };
                pairing.take(&mut work, states[row], row, moment);
            }
            (0..work.open).for_each(|_| unfinished.add(last_start));
        }
        self.review(&pairing, unfinished, &mut spans)?;
        pairing.spans.sort_by(|a, b| a[0].start.instant.total_cmp(&b[0].start.instant));
        Ok(Spans { pieces: pairing.spans.concat(), ..spans })
    }

    fn states(&self) -> Result<Vec<State>> {
        let (column, mut known) = (self.state, HashMap::new());
        let state_of = |cell: &str| {
            let word = bare(cell);
            let usual = WORDS.iter().find(|it| it.1.contains(&word.as_str())).map(|it| it.0);
            match self.words.map(|words| words.map(|it| bare(it) == word)) {
                Some([true, _]) => Some(State::Start),
                Some([_, true]) => Some(State::End),
                Some(_) => usual
                    .filter(|it| !matches!(it, State::Start | State::End))
                    .or(Some(State::Other)),
                None => usual,
            }
        };
        let state = |(row, cell)| {
            known.entry(cell).or_insert_with(|| state_of(cell)).ok_or_else(|| {
                let problem = format!(
                    "{} is not known as a start or an end; name the two, as in `--states begin,finish`",
                    column.quoted(row)
                );
                column.error(row, problem)
            })
        };
        let states = column.texts()?.into_iter().enumerate().map(state).collect::<Result<_>>()?;
        let mut others: Vec<_> =
            known.into_iter().filter(|it| it.1 == Some(State::Other)).map(|it| it.0).collect();
        others.sort_unstable();
        if !others.is_empty() {
            let (name, others) = (column.name(), text::list(others, "or"));
            column.table().note(format!("rows with {others} in column `{name}` are passed over"));
        }
        Ok(states)
    }

    fn review(&self, pairing: &Pairing, unfinished: Unpaired, spans: &mut Spans) -> Result<()> {
        let Unpaired(unclear, first) = pairing.unclear;
        let names = self.case.iter().map(Column::name).collect::<Vec<_>>().join(",");
        ensure!(
            unclear as f64 <= MOST_UNCLEAR * pairing.spans.len() as f64,
            self.state.error(
                first,
                format!(
                    "{} starts again before it has ended, so it is not known which end is whose; \
                     add the column that tells them apart, as in {}",
                    self.case[0].quoted(first),
                    self.state.table().settings().spell("case", &format!("{names},COLUMN"))
                )
            )
        );
        for (Unpaired(count, row), what) in [
            (unfinished, "starts with no end"),
            (pairing.unstarted, "ends with no start"),
            (pairing.aborted, "starts that were aborted"),
            (pairing.unclear, "starts of a case that was under way already"),
        ] {
            let row = self.time.table().row_number(row);
            let caution = format!("{what} ({count}, such as row {row}) are left out");
            spans.cautions.extend((count > 0).then_some(caution));
        }
        Ok(())
    }
}

/// Of a case's rows at one time, an end comes first if work is under way, and otherwise a start.
fn put_next_first(rows: &mut [(usize, Moment)], states: &[State], is_under_way: bool) {
    const MOST_AT_ONCE: usize = 100;
    let (now, wanted) = (rows[0].1.instant, if is_under_way { State::End } else { State::Start });
    if matches!(states[rows[0].0], State::Start | State::End) {
        let mut at_once = rows.iter().take(MOST_AT_ONCE).take_while(|row| row.1.instant == now);
        let next = at_once.position(|row| states[row.0] == wanted).unwrap_or(0);
        rows.swap(0, next);
    }
}

impl Pairing {
    fn take(&mut self, work: &mut Work, state: State, row: usize, now: Moment) {
        if matches!(state, State::End | State::Suspend) {
            let resumes = !work.pieces.is_empty();
            work.pieces.extend(work.since.take().map(|start| Piece { start, end: now, resumes }));
        }
        match (state, work.open) {
            // Many systems write a second start where work is taken up again.
            (State::Start | State::Resume, 1..) if work.since.is_none() && !work.is_unclear => {
                work.since = Some(now)
            }
            (State::Start, 0) => *work = Work { open: 1, since: Some(now), ..Work::default() },
            (State::Start, _) => {
                (work.open, work.is_unclear) = (work.open + 1, true);
                self.unclear.add(row);
            }
            (State::End, 0) => self.unstarted.add(row),
            (State::End | State::Abort, 1..) => {
                work.open -= 1;
                match state {
                    State::Abort => self.aborted.add(row),
                    _ if work.is_unclear => {}
                    _ => self.spans.push(std::mem::take(&mut work.pieces)),
                }
                work.since = None;
            }
            _ => {}
        }
    }
}
