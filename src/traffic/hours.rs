//! The time that calendars and rosters leave for work.

use std::ops::Range;

use super::lanes::is_close;
use crate::grid::Grid;
use crate::model::{Cursor, ElementId, Model, Need, Staffing, Timetable, UNLIMITED};

/// The length of a run that is shorter than a timetable's period, and so sees only a part of it.
fn part_seen(model: &Model, timetable: &Timetable) -> Option<f64> {
    model
        .run
        .until
        .filter(|&until| until > 0.0 && timetable.period().is_some_and(|period| until < period))
}

/// The mean, from time 0, of the product of the timetables' counts.
fn mean_until<'t>(end: f64, timetables: impl IntoIterator<Item = &'t Timetable>) -> f64 {
    let mut cursors: Vec<_> = timetables.into_iter().map(|t| t.cursor(Grid::WHOLE)).collect();
    let (mut now, mut area) = (0.0, 0.0);
    while now < end {
        let count: u32 = cursors.iter_mut().map(|cursor| cursor.seek(now)).product();
        let next = cursors.iter().map(Cursor::next_change).fold(end, f64::min);
        (now, area) = (next, area + f64::from(count) * (next - now));
    }
    area / end
}

fn mean(model: &Model, timetable: &Timetable) -> f64 {
    part_seen(model, timetable).map_or_else(|| timetable.mean(), |end| mean_until(end, [timetable]))
}

pub fn open_share(model: &Model, calendar: &Option<Timetable>) -> f64 {
    calendar.as_ref().map_or(1.0, |calendar| mean(model, calendar))
}

pub fn open_share_in(calendar: &Option<Timetable>, Range { start, end }: Range<f64>) -> f64 {
    let Some(calendar) = calendar else { return 1.0 };
    let open_until = |time: f64| {
        let whole = calendar.period().map_or(0.0, |period| time - time % period);
        let rest = time - whole;
        whole * calendar.mean() + if rest > 0.0 { rest * mean_until(rest, [calendar]) } else { 0.0 }
    };
    (open_until(end) - open_until(start)) / (end - start)
}

/// The least open of the resources without which no visit to a station can be served.
pub fn shortest_hours(model: &Model, id: ElementId) -> Option<&Staffing> {
    let is_sole = |need: &&Need| !need.is_held && need.options.len() == 1;
    let wanted = model.visit(id).needs.iter().filter(is_sole).map(|need| need.options[0].resource);
    let by_all = wanted.filter(|&resource| {
        model
            .visits_to(id)
            .all(|visit| visit.needs.iter().filter(is_sole).any(|need| need.names(resource)))
    });
    by_all
        .filter_map(|resource| model.element(resource).kind.staffing())
        .min_by(|a, b| open_share(model, &a.calendar).total_cmp(&open_share(model, &b.calendar)))
}

/// The units on shift: in the long run, or in a run that sees only a part of their period.
pub fn mean_units(model: &Model, Staffing { roster, calendar, .. }: &Staffing) -> f64 {
    let together = || {
        let (calendar, cycle) = (calendar.as_ref()?, roster.period()?);
        let week = calendar.period()?;
        let is_whole = |count: f64| count < 1e4 && is_close(count, count.round());
        let mut spans = (1..=60).map(|cycles| f64::from(cycles) * cycle.max(week));
        let span = spans.find(|span| is_whole(span / cycle.min(week)))?;
        let seen = part_seen(model, calendar).or(part_seen(model, roster));
        Some(mean_until(seen.unwrap_or(span), [roster, calendar]))
    };
    together()
        .unwrap_or_else(|| mean(model, roster).min(UNLIMITED.into()) * open_share(model, calendar))
}

/// The share of the time that an element cannot work for its own or a resource's hours, and how
/// long a closed spell that is under way has yet to go.
pub fn closed_spell(model: &Model, id: ElementId) -> [f64; 2] {
    let spell = |staffing: &Staffing| {
        let closed = 1.0 - open_share(model, &staffing.calendar);
        let spells = closings(staffing) / f64::from(staffing.size());
        if spells > 0.0 { [closed, closed / spells / 2.0] } else { [0.0; 2] }
    };
    let staffings = model.element(id).kind.staffing().into_iter().chain(shortest_hours(model, id));
    staffings.map(spell).max_by(|a, b| a[0].total_cmp(&b[0])).unwrap_or_default()
}

/// At most this many units go off shift in each unit of time.
pub fn closings(staffing: &Staffing) -> f64 {
    let drops = |timetable: &Timetable| {
        let Some(period) = timetable.period() else { return 0.0 };
        let mut cursor = timetable.cursor(Grid::WHOLE);
        let counts: Vec<_> = timetable.times().map(|time| cursor.seek(time)).collect();
        counts.windows(2).map(|pair| f64::from(pair[0].saturating_sub(pair[1]))).sum::<f64>()
            / period
    };
    drops(&staffing.roster)
        + staffing.calendar.as_ref().map_or(0.0, drops) * f64::from(staffing.size())
}
