//! When a log of timestamps was being kept.
//!
//! Timestamps do not say so themselves. An empty stretch is taken as unobserved only where the
//! rest of the log makes it too unlikely that nobody came.

use std::ops::Range;

use super::{DAY, EmptyDays};

/// An empty stretch in which more arrivals were expected has a chance of under 1 %.
const TOO_MANY_EXPECTED: f64 = 4.6;

/// Whether each day, from day 0 to that of the last time, was observed.
pub fn observed_days(times: &[f64], empty_days: EmptyDays) -> Vec<bool> {
    let day_of = |time: f64| (time / DAY) as usize;
    let (first, end) = (day_of(times[0]), day_of(times[times.len() - 1]) + 1);
    let mut counts = vec![0_usize; end];
    times.iter().for_each(|&time| counts[day_of(time)] += 1);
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
    let mut expected = [0.0; 7];
    for (weekday, &(arrivals, days)) in weekdays.iter().enumerate() {
        if arrivals == 0.0 && usual * days > too_many {
            on_weekday(weekday).for_each(|day| observed[day] = false);
        } else if days > 0.0 {
            expected[weekday] = if arrivals > 0.0 { arrivals / days } else { usual };
        }
    }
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
/// or last time. `expected` gives the arrivals that are usual in a stretch.
pub fn ends(times: &[f64], block: f64, expected: impl Fn(Range<f64>) -> f64) -> Range<f64> {
    let (first, last) = (times[0], times[times.len() - 1]);
    let plausible = |stretch| expected(stretch) <= TOO_MANY_EXPECTED;
    let steps = [DAY, block.min(DAY)];
    let start = steps
        .map(|step| (first / step).floor() * step)
        .into_iter()
        .find(|&start| plausible(start..first));
    let end = steps
        .map(|step| ((last / step).floor() + 1.0) * step)
        .into_iter()
        .find(|&end| plausible(last..end));
    start.unwrap_or(first)..end.unwrap_or(last + 0.001)
}
