//! The time that calendars and rosters leave for work.

use super::lanes::is_close;
use crate::grid::Grid;
use crate::model::{ElementId, Model, Need, Staffing, Timetable, UNLIMITED};

pub fn open_share(calendar: &Option<Timetable>) -> f64 {
    calendar.as_ref().map_or(1.0, Timetable::mean)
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
        .min_by(|a, b| open_share(&a.calendar).total_cmp(&open_share(&b.calendar)))
}

/// The units on shift, in the long run.
pub fn mean_units(staffing: &Staffing) -> f64 {
    let Staffing { roster, calendar, .. } = staffing;
    let apart = roster.mean().min(UNLIMITED.into()) * open_share(calendar);
    let together = || {
        let (calendar, cycle) = (calendar.as_ref()?, roster.period()?);
        let week = calendar.period()?;
        let mut spans = (1..=60).map(|cycles| f64::from(cycles) * cycle.max(week));
        let is_whole = |count: f64| count < 1e4 && is_close(count, count.round());
        let span = spans.find(|span| is_whole(span / cycle.min(week)))?;
        let [mut roster, mut calendar] = [roster, calendar].map(|t| t.cursor(Grid::WHOLE));
        let (mut now, mut area) = (0.0, 0.0);
        while now < span {
            let count = roster.seek(now) * calendar.seek(now);
            let next = roster.next_change().min(calendar.next_change()).min(span);
            (now, area) = (next, area + f64::from(count) * (next - now));
        }
        Some(area / span)
    };
    together().unwrap_or(apart)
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
