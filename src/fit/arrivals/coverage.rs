//! When a log of timestamps was being kept.
//!
//! Timestamps do not say so themselves. An empty stretch is taken as unobserved only where the
//! rest of the log makes it too unlikely that nobody came.

use std::ops::Range;

use super::{DAY, EmptyDays};

/// An empty stretch in which more arrivals were expected has a chance of under 1 %.
pub const TOO_MANY_EXPECTED: f64 = 4.6;

const FEWEST_OWN_DAYS: usize = 3;

/// Just long enough to hold the last arrival.
const INSTANT: f64 = 0.001;

/// The stretch of time that is this day, counted from 0.
pub fn whole_day(day: usize) -> Range<f64> {
    day as f64 * DAY..(day + 1) as f64 * DAY
}

/// How many of the times, which are in order, fall in a stretch.
pub fn count(times: &[f64], stretch: Range<f64>) -> usize {
    let from = &times[times.partition_point(|&time| time < stretch.start)..];
    from.partition_point(|&time| time < stretch.end)
}

fn day_of(time: f64) -> usize {
    (time / DAY) as usize
}

/// Whether each day was observed, from day 0 to the last of the `whole` log, and when observing
/// began and ended. The `times` may be those of one group in it.
pub fn of(
    times: &[f64],
    whole: &[f64],
    block: f64,
    empty_days: EmptyDays,
) -> (Vec<bool>, Range<f64>) {
    let span = day_of(whole[0])..day_of(whole[whole.len() - 1]) + 1;
    let (mut days, mut ends) =
        (observed_days(whole, span.clone(), empty_days), self::ends(whole, block));
    // A group may have days of its own, such as a site that opened later. A day or two in a long
    // log, or a short spell in the middle of it, are a burst of a rare kind.
    let own_days = times.chunk_by(|&a, &b| day_of(a) == day_of(b)).take(FEWEST_OWN_DAYS).count();
    let (first, last) = (day_of(times[0]), day_of(times[times.len() - 1]));
    let is_spell = first > span.start && last + 1 < span.end && 4 * (last + 1 - first) < span.len();
    let is_burst = is_spell || own_days < FEWEST_OWN_DAYS && 4 * own_days < span.len();
    if times.len() < whole.len() && empty_days == EmptyDays::Auto && !is_burst {
        let own = observed_days(times, span.clone(), empty_days);
        days.iter_mut().zip(own).for_each(|(day, own)| *day &= own);
        if first > span.start && !days[..first].contains(&true) {
            ends.start = self::ends(times, block).start;
        }
        if last + 1 < span.end && !days[last + 1..].contains(&true) {
            ends.end = self::ends(times, block).end;
        }
    }
    (days, ends)
}

fn observed_days(times: &[f64], span: Range<usize>, empty_days: EmptyDays) -> Vec<bool> {
    let (first, end) = (span.start, span.end);
    let counts: Vec<usize> = (0..end).map(|day| count(times, whole_day(day))).collect();
    let mut observed: Vec<bool> = (0..end).map(|day| day >= first).collect();
    match empty_days {
        EmptyDays::Count => return observed,
        EmptyDays::Skip => return counts.iter().map(|&count| count > 0).collect(),
        EmptyDays::Auto => {}
    }

    let on_weekday = |weekday: usize| (first..end).filter(move |day| day % 7 == weekday);
    let weekdays: [(f64, f64); 7] = std::array::from_fn(|weekday| {
        let arrivals: usize = on_weekday(weekday).map(|day| counts[day]).sum();
        (arrivals as f64, on_weekday(weekday).count() as f64)
    });
    let open_days: f64 = weekdays.iter().filter(|day| day.0 > 0.0).map(|day| day.1).sum();
    let usual = times.len() as f64 / open_days;
    // The more days there are, the more chances for one to be empty by luck.
    let too_many = TOO_MANY_EXPECTED + libm::log((end - first) as f64);
    for (weekday, &(arrivals, days)) in weekdays.iter().enumerate() {
        if arrivals == 0.0 && usual * days > too_many {
            on_weekday(weekday).for_each(|day| observed[day] = false);
        }
    }
    let mean = times.len() as f64 / observed.iter().filter(|&&day| day).count() as f64;
    let expected = weekdays.map(|(arrivals, days)| match arrivals {
        0.0 if usual * days > too_many => 0.0,
        0.0 => mean,
        _ => arrivals / days,
    });
    let mut day = first;
    for run in counts[first..].chunk_by(|a, b| (*a == 0) == (*b == 0)) {
        let days = day..day + run.len();
        if run[0] == 0 && days.clone().map(|day| expected[day % 7]).sum::<f64>() > too_many {
            observed[days].fill(false);
        }
        day += run.len();
    }
    observed
}

/// When the log begins and ends: at midnight, or else at the edge of a block, or else at its first
/// or last time. The other days show how many arrivals an empty morning or evening should have had.
fn ends(times: &[f64], block: f64) -> Range<f64> {
    let (first, last) = (times[0], times[times.len() - 1]);
    let (first_day, last_day) = ((first / DAY).floor() * DAY, (last / DAY).floor() * DAY);
    let start_of_block = first_day.max((first / block).floor() * block);
    let end_of_block = (last_day + DAY).min(((last / block).floor() + 1.0) * block);
    if first_day == last_day {
        return start_of_block..end_of_block;
    }
    // The stretches are times of day. A day is judged against its own level of arrivals.
    let plausible = |empty: Range<f64>, seen: Range<f64>, own: &[f64], others: &[f64]| {
        let [in_empty, in_seen] = [empty, seen].map(|hours| {
            let midnights = (0..=(last / DAY) as usize).map(|day| day as f64 * DAY);
            midnights.map(|day| count(others, day + hours.start..day + hours.end)).sum::<usize>()
                as f64
        });
        own.len() as f64 * in_empty / (in_seen + 1.0) <= TOO_MANY_EXPECTED
    };
    let (own, later) = times.split_at(times.partition_point(|&time| time < first_day + DAY));
    let begins = first - first_day;
    let start = [first_day, start_of_block]
        .into_iter()
        .find(|start| plausible(start - first_day..begins, begins..DAY, own, later));
    let (earlier, own) = times.split_at(times.partition_point(|&time| time < last_day));
    let stops = last - last_day + INSTANT;
    let end = [last_day + DAY, end_of_block]
        .into_iter()
        .find(|end| plausible(stops..end - last_day, 0.0..stops, own, earlier));
    start.unwrap_or(first)..end.unwrap_or(last + INSTANT)
}
