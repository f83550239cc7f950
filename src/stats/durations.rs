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

    /// For one that is also added, as ended or as unfinished.
    #[cold]
    #[inline(never)]
    pub fn add_head_start(&mut self, unseen: f64) {
        self.partly_seen.get_or_insert_default().head_starts.add(unseen);
    }

    /// Forgets the observations, and keeps the room.
    pub fn clear(&mut self) {
        self.ended.clear();
        if let Some(PartlySeen { unfinished, head_starts }) = self.partly_seen.as_deref_mut() {
            unfinished.clear();
            head_starts.clear();
        }
    }

    #[inline(always)]
    fn partly_seen(&self) -> Option<&PartlySeen> {
        self.partly_seen.as_deref().filter(|it| it.unfinished.count() + it.head_starts.count() > 0)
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
        if let Some(PartlySeen { unfinished, head_starts }) = self.partly_seen() {
            let is_exact = [&self.ended, unfinished, head_starts].into_iter().all(Tally::is_exact);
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
        let mut stretches = vec![Stretch { at_risk: 0.0, ended: 0.0 }; edges.len() + 1];
        self.ended.count_between(edges, |place, count| stretches[place].ended += number(count));
        // Going back from the end, each is at risk from its last stretch until before its first.
        if let Some(PartlySeen { unfinished, head_starts }) = self.partly_seen() {
            unfinished
                .count_between(edges, |place, count| stretches[place].at_risk += number(count));
            head_starts.count_between(edges, |place, count| {
                stretches[place.saturating_sub(1)].at_risk -= number(count)
            });
        }
        let mut at_risk = 0.0;
        for stretch in stretches.iter_mut().rev() {
            at_risk += stretch.at_risk + stretch.ended;
            stretch.at_risk = at_risk.max(stretch.ended);
        }
        stretches
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.ended.merge(&other.ended);
        if let Some(theirs) = other.partly_seen() {
            let ours = self.partly_seen.get_or_insert_default();
            ours.unfinished.merge(&theirs.unfinished);
            ours.head_starts.merge(&theirs.head_starts);
        }
    }

    /// Appends those that ended, and then 0, or else 1, the unfinished and the head starts.
    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        self.ended.write(out);
        out.push(self.partly_seen().is_some().into());
        if let Some(PartlySeen { unfinished, head_starts }) = self.partly_seen() {
            unfinished.write(out);
            head_starts.write(out);
        }
    }

    /// Takes in what was [written](Self::write). `None` if the bytes are not that.
    pub fn absorb(&mut self, bytes: &mut &[u8]) -> Option<()> {
        self.ended.absorb(bytes)?;
        if *bytes.split_off_first()? != 0 {
            let ours = self.partly_seen.get_or_insert_default();
            ours.unfinished.absorb(bytes)?;
            ours.head_starts.absorb(bytes)?;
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
