//! Times of which some are not over yet, and their percentiles by Kaplan and Meier's method.

use super::histogram::bin_edges;
use super::{Summary, Tally, number};

/// Times that differ by no more than this share do so by rounding.
const SAME_TIME: f64 = 1e-9;

/// The field that every observation writes comes first.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct Durations {
    pub ended: Tally,
    partly_seen: Option<Box<PartlySeen>>,
}

#[derive(Clone, Debug, Default)]
struct PartlySeen {
    /// How long each of those that are not over has lasted.
    unfinished: Tally,
    /// How long each of those that began before measuring did had lasted by then.
    head_starts: Tally,
    /// How long each had lasted that ended in a way that does not count, such as by being lost.
    diverted: Tally,
}

impl PartlySeen {
    fn tallies(&self) -> [&Tally; 3] {
        [&self.unfinished, &self.head_starts, &self.diverted]
    }

    fn tallies_mut(&mut self) -> [&mut Tally; 3] {
        [&mut self.unfinished, &mut self.head_starts, &mut self.diverted]
    }
}

/// The durations between two neighbouring edges.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    /// Those that were seen to last into it.
    pub at_risk: f64,
    pub ended: f64,
}

impl Durations {
    #[inline(never)]
    pub fn add_unfinished(&mut self, so_far: f64) {
        self.partly_seen.get_or_insert_default().unfinished.add(so_far);
    }

    #[inline(never)]
    pub fn add_diverted(&mut self, so_far: f64) {
        self.partly_seen.get_or_insert_default().diverted.add(so_far);
    }

    /// For one that is also added in another way.
    #[cold]
    #[inline(never)]
    pub fn add_head_start(&mut self, unseen: f64) {
        self.partly_seen.get_or_insert_default().head_starts.add(unseen);
    }

    /// Forgets the observations, and keeps the room.
    pub fn clear(&mut self) {
        self.ended.clear();
        self.partly_seen.iter_mut().flat_map(|it| it.tallies_mut()).for_each(Tally::clear);
    }

    /// The diverted make no difference where all are seen whole.
    #[inline(always)]
    fn partly_seen(&self) -> Option<&PartlySeen> {
        self.partly_seen.as_deref().filter(|it| it.unfinished.count() + it.head_starts.count() > 0)
    }

    /// Whether some have been diverted and none has ended, so that none of the unfinished is likely to.
    pub(super) fn never_end(&self) -> bool {
        self.ended.count() == 0 && self.partly_seen().is_some_and(|it| it.diverted.count() > 0)
    }

    /// Of the unfinished, if there are any.
    #[inline(always)]
    pub fn unfinished(&self) -> Option<Summary> {
        Some(self.partly_seen()?.unfinished.summary()).filter(|summary| summary.count > 0)
    }

    /// `summary` is that of those that ended. NaN if too few have.
    #[inline(always)]
    pub fn percentile(&mut self, summary: Summary, percent: u64) -> f64 {
        if self.partly_seen().is_none() {
            return self.ended.percentile_given(summary, percent);
        }
        let rank = rank_of(&self.stretches(&self.edges()), 1.0 - number(percent) / 100.0);
        rank.and_then(|rank| self.ended.at_rank(rank.ceil() as u64, summary.max))
            .unwrap_or(f64::NAN)
    }

    /// The sorted times at which the number at risk changes, other than by an ending. They are
    /// the edges of bins, unless every observation is still known exactly.
    pub(super) fn edges(&self) -> Vec<f64> {
        let mut edges = Vec::new();
        if let Some(seen @ PartlySeen { unfinished, head_starts, .. }) = self.partly_seen() {
            let is_exact = self.ended.is_exact() && seen.tallies().into_iter().all(Tally::is_exact);
            let around = |x: f64| match is_exact {
                true => [x * (1.0 - SAME_TIME), (x * (1.0 + SAME_TIME)).next_up()],
                false => bin_edges(x),
            };
            head_starts.each_value(|start| edges.push(around(start)[0]));
            unfinished.each_value(|end| edges.push(around(end)[1]));
        }
        edges.sort_unstable_by(f64::total_cmp);
        edges.dedup();
        edges
    }

    /// The stretch before each of some `edges`, which include its own, and the one after the last.
    pub(super) fn stretches(&self, edges: &[f64]) -> Vec<Stretch> {
        // In each stretch: how many end, stay unfinished, come into view at its start, and are diverted.
        let mut counts = vec![[0.0_f64; 4]; edges.len() + 1];
        let others = self.partly_seen().into_iter().flat_map(PartlySeen::tallies);
        crate::simd::vectorised(
            #[inline(always)]
            || {
                for (column, tally) in [&self.ended].into_iter().chain(others).enumerate() {
                    tally.count_between(edges, |place, count| {
                        counts[place][column] += number(count)
                    });
                }
            },
        );
        let [ended, diverted] =
            [0, 3].map(|column| counts.iter().map(|it| it[column]).sum::<f64>());
        // The chance that one who outlasts a stretch will end and not be diverted (Aalen and Johansen).
        let mut will_end = if diverted > 0.0 { ended / (ended + diverted) } else { 1.0 };
        let (mut outlasting, mut unseen) = (0.0, 0.0);
        let mut stretches = Vec::with_capacity(counts.len());
        for (place, &[ended, unfinished, head_starts, diverted]) in counts.iter().enumerate().rev()
        {
            // One that goes out of view in a bin and one that comes in make one, as at a cut between batches.
            let is_one_bin = place > 0
                && head_starts > 0.0
                && edges.get(place).is_some_and(|&end| end <= bin_edges(edges[place - 1])[1]);
            let paired = if is_one_bin { unfinished.min(head_starts) } else { 0.0 };
            let (unfinished, head_starts) = (unfinished - paired, head_starts - paired);
            outlasting += unfinished;
            if outlasting <= 0.0 && ended > 0.0 {
                // Nobody links these to those who come into view later, so those count from the start.
                outlasting += std::mem::take(&mut unseen);
            }
            let at_risk = ended + outlasting.max(0.0) * will_end;
            stretches.push(Stretch { at_risk, ended });
            outlasting += ended + diverted;
            will_end = if outlasting > 0.0 { (at_risk / outlasting).min(1.0) } else { will_end };
            (outlasting, unseen) = (outlasting - head_starts, unseen + head_starts);
        }
        stretches.reverse();
        stretches
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.ended.merge(&other.ended);
        if let Some(theirs) = &other.partly_seen {
            let ours = self.partly_seen.get_or_insert_default().tallies_mut();
            ours.into_iter().zip(theirs.tallies()).for_each(|(ours, theirs)| ours.merge(theirs));
        }
    }

    /// Appends those that ended, and then 0, or else 1, the unfinished, the head starts and the diverted.
    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        self.ended.write(out);
        let others = self.partly_seen.as_deref().map(PartlySeen::tallies);
        let others = others.filter(|tallies| tallies.iter().any(|tally| tally.count() > 0));
        out.push(others.is_some().into());
        others.into_iter().flatten().for_each(|tally| tally.write(out));
    }

    /// Takes in what was [written](Self::write). `None` if the bytes are not that.
    pub fn absorb(&mut self, bytes: &mut &[u8]) -> Option<()> {
        self.ended.absorb(bytes)?;
        if *bytes.split_off_first()? != 0 {
            let ours = self.partly_seen.get_or_insert_default().tallies_mut();
            ours.into_iter().try_for_each(|tally| tally.absorb(bytes))?;
        }
        Some(())
    }
}

/// The rank, among those that ended, by which only a share of all is left, if it ever is.
pub(super) fn rank_of(stretches: &[Stretch], share_left: f64) -> Option<f64> {
    const ROUNDING: f64 = 1e-12;
    let (mut left, mut before) = (1.0, 0.0);
    for &Stretch { at_risk, ended } in stretches.iter().filter(|stretch| stretch.ended > 0.0) {
        let needed = at_risk * (1.0 - share_left / left - ROUNDING);
        if needed <= ended {
            return Some(before + needed.max(ROUNDING.sqrt()));
        }
        left *= 1.0 - ended / at_risk;
        before += ended;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn durations(ended: &[f64], unfinished: &[f64], head_starts: &[f64]) -> Durations {
        let mut durations = Durations::default();
        ended.iter().for_each(|&x| durations.ended.add(x));
        unfinished.iter().for_each(|&x| durations.add_unfinished(x));
        head_starts.iter().for_each(|&x| durations.add_head_start(x));
        durations
    }

    fn percentile(durations: &mut Durations, percent: u64) -> f64 {
        durations.percentile(durations.ended.summary(), percent)
    }

    #[test]
    fn the_remission_times_of_freireich_s_trial_have_their_published_curve() {
        // It falls to 0.857 at 6, 0.753 at 10, 0.690 at 13, 0.538 at 22 and 0.448 at 23.
        let mut treated = durations(
            &[6.0, 6.0, 6.0, 7.0, 10.0, 13.0, 16.0, 22.0, 23.0],
            &[6.0, 9.0, 10.0, 11.0, 17.0, 19.0, 20.0, 25.0, 32.0, 32.0, 34.0, 35.0],
            &[],
        );
        let found = [14, 24, 25, 46, 50].map(|percent| percentile(&mut treated, percent));
        assert_eq!(found, [6.0, 10.0, 13.0, 22.0, 23.0]);
        assert!(percentile(&mut treated, 56).is_nan());
    }

    #[test]
    fn one_with_a_head_start_is_at_risk_only_from_then() {
        // Two are at risk at 1, so half is left; then three, so a third is left at 5.
        let mut seen = durations(&[1.0, 5.0, 6.0, 7.0], &[], &[3.0, 4.0]);
        assert_eq!(
            [50, 51, 66, 67].map(|percent| percentile(&mut seen, percent)),
            [1.0, 5.0, 5.0, 6.0]
        );
    }

    #[test]
    fn those_with_head_starts_count_even_if_all_others_end_before_them() {
        let mut seen = durations(&[1.0, 90.0, 100.0, 110.0], &[], &[10.0; 3]);
        assert_eq!([25, 50, 95].map(|percent| percentile(&mut seen, percent)), [1.0, 90.0, 110.0]);
    }

    #[test]
    fn the_unfinished_count_as_far_as_those_who_outlasted_them_ended() {
        // Of the two who outlasted them one ended, so the four count as two more that end at 9.
        let mut seen = durations(&[1.0, 1.0, 2.0, 9.0], &[5.0; 4], &[]);
        seen.add_diverted(8.0);
        let found = [33, 34, 50, 51].map(|percent| percentile(&mut seen, percent));
        assert_eq!(found, [1.0, 2.0, 2.0, 9.0]);
    }

    #[test]
    fn what_is_written_is_read_back() {
        let many: Vec<_> = (-300..700).map(f64::from).collect();
        let (mut original, mut bytes) = (durations(&many, &[400.0; 300], &[3.0]), Vec::new());
        original.write(&mut bytes);
        let mut copy = Durations::default();
        assert!(copy.absorb(&mut &bytes[..]).is_some());
        assert_eq!(
            [10, 90].map(|p| percentile(&mut copy, p)),
            [10, 90].map(|p| percentile(&mut original, p))
        );
        assert!(
            (0..bytes.len()).all(|end| Durations::default().absorb(&mut &bytes[..end]).is_none())
        );
    }
}
