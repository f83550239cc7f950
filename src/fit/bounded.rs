//! Estimates for the families with two bounds.

use libm::log;

use super::numerics::{logs, means, peak};
use super::sample::Sample;
use super::special::digamma_and_trigamma;
use crate::random::exact::ln;

pub fn beta(sample: &Sample) -> [f64; 4] {
    let ([alpha, beta], [min, max]) = with_bounds(sample, beta_shapes);
    [alpha, beta, min, max]
}

pub fn pert(sample: &Sample) -> [f64; 4] {
    let ([alpha, _], [min, max]) = with_bounds(sample, pert_shapes);
    [min, (min + (max - min) * (alpha - 1.0) / 4.0).clamp(min, max), max, 0.0]
}

/// What a beta's likelihood needs of the values' distances from one bound.
#[derive(Clone, Copy)]
struct Side {
    gap: f64,
    mean_log: f64,
    mean_inverse: f64,
}

impl Side {
    fn new(sample: &Sample, nearest: f64, gap: f64) -> Self {
        let [mean_log, mean_inverse] = means(
            &sample.values,
            #[inline(always)]
            |x| {
                let distance = (x - nearest).abs() + gap;
                [ln(distance), 1.0 / distance]
            },
        );
        Self { gap, mean_log, mean_inverse }
    }
}

/// A beta's shapes and bounds. `best_shapes` takes the mean logarithms of the values' distances
/// from each bound, as shares of the width.
fn with_bounds(sample: &Sample, best_shapes: fn([f64; 2]) -> [f64; 2]) -> ([f64; 2], [f64; 2]) {
    let shapes_and_slopes = |sides: [Side; 2]| {
        let width = sample.range() + sides[0].gap + sides[1].gap;
        let shapes = best_shapes(sides.map(|side| side.mean_log - log(width)));
        let slope = |end: usize| match shapes[end] - 1.0 {
            ..=0.0 => f64::NEG_INFINITY,
            excess => excess * sides[end].mean_inverse - (shapes[0] + shapes[1] - 1.0) / width,
        };
        (shapes, [slope(0), slope(1)])
    };
    let below = |gap| Side::new(sample, sample.min, gap);
    let mut start = sample.sd;
    let mut best_below = |gap_above: f64| {
        let above = Side::new(sample, sample.max, gap_above);
        let gap = peak(start, sample.room_below, |gap| shapes_and_slopes([below(gap), above]).1[0]);
        start = gap.unwrap_or(sample.sd);
        let gap = gap.unwrap_or_else(|| sample.close_below());
        (gap, shapes_and_slopes([below(gap), above]))
    };
    let gap_above = peak(sample.sd, sample.room_above(), |gap| best_below(gap).1.1[1]);
    let gap_above = gap_above.unwrap_or_else(|| sample.close_above());
    let (gap_below, (shapes, _)) = best_below(gap_above);
    (shapes, [sample.min - gap_below, sample.max + gap_above])
}

/// Solves ψ(α) − ψ(α + β) = `mean_logs[0]`, and likewise for β, by Newton's method.
fn beta_shapes(mean_logs: [f64; 2]) -> [f64; 2] {
    let geometric = mean_logs.map(libm::exp);
    let [mut a, mut b] = geometric.map(|g| 0.5 + g / (2.0 * (1.0 - geometric[0] - geometric[1])));
    for _ in 0..50 {
        let [of_a, of_b, of_sum] = [a, b, a + b].map(digamma_and_trigamma);
        let excess = [of_a.0 - of_sum.0 - mean_logs[0], of_b.0 - of_sum.0 - mean_logs[1]];
        let (aa, bb, ab) = (of_a.1 - of_sum.1, of_b.1 - of_sum.1, -of_sum.1);
        let determinant = aa * bb - ab * ab;
        let step_a = (bb * excess[0] - ab * excess[1]) / determinant;
        let step_b = (aa * excess[1] - ab * excess[0]) / determinant;
        (a, b) = ((a - step_a).max(a / 4.0), (b - step_b).max(b / 4.0));
        if (step_a / a).abs().max((step_b / b).abs()) < 1e-5 {
            break;
        }
    }
    [a, b]
}

/// A PERT is a beta whose shapes are at least 1 and sum to 6.
fn pert_shapes(mean_logs: [f64; 2]) -> [f64; 2] {
    let difference = mean_logs[0] - mean_logs[1];
    let mut alpha = (0.5 + 5.0 / (1.0 + libm::exp(-difference))).clamp(1.0, 5.0);
    for _ in 0..3 {
        let [of_a, of_b] = [alpha, 6.0 - alpha].map(digamma_and_trigamma);
        alpha = (alpha - (of_a.0 - of_b.0 - difference) / (of_a.1 + of_b.1)).clamp(1.0, 5.0);
    }
    [alpha, 6.0 - alpha]
}

/// The likeliest mode is always one of the values. Mode and bounds are improved in turn, and the
/// result is tried against the two right-angled triangles, which that climb can miss.
pub fn tri(sample: &Sample) -> [f64; 4] {
    let last = sample.values.len() - 1;
    let loose = sample.range() / (last as f64).sqrt();
    let start = Triangle { sample, mode: 0, gaps: [loose.min(sample.room_below), loose] };
    let mut climbed = Triangle { mode: start.best_mode(), ..start }.with_best_bounds();
    for _ in 0..50 {
        let mode = climbed.best_mode();
        if mode == climbed.mode {
            break;
        }
        climbed = Triangle { mode, ..climbed }.with_best_bounds();
    }
    let [falling, rising] = [0, last].map(|mode| Triangle { mode, ..start }.with_best_bounds());
    let scored = [falling, rising, climbed].map(|triangle| (triangle.log_likelihood(), triangle));
    let best = scored.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(climbed, |best| best.1);
    [sample.min - best.gaps[0], sample.values[best.mode], sample.max + best.gaps[1], 0.0]
}

#[derive(Clone, Copy)]
struct Triangle<'a> {
    sample: &'a Sample<'a>,
    /// An index into the values.
    mode: usize,
    /// Below the least value, and above the greatest.
    gaps: [f64; 2],
}

impl<'a> Triangle<'a> {
    /// The values on one side of the mode, and the farthest of them all on that side.
    fn side(&self, end: usize) -> (&'a [f64], f64) {
        let Sample { values, min, max, .. } = self.sample;
        if end == 0 { (&values[..self.mode], *min) } else { (&values[self.mode + 1..], *max) }
    }

    fn width(&self) -> f64 {
        self.sample.range() + self.gaps[0] + self.gaps[1]
    }

    fn with_best_bounds(mut self) -> Self {
        let Sample { values, room_below, sd, .. } = self.sample;
        for end in [0, 1, 0, 1] {
            let (side, farthest) = self.side(end);
            let to_mode = (values[self.mode] - farthest).abs();
            let (share, rest) =
                (side.len() as f64 / values.len() as f64, self.width() - self.gaps[end]);
            let slope = |gap: f64| {
                let [inverse] = means(side, |x| [1.0 / ((x - farthest).abs() + gap)]);
                share * (inverse - 1.0 / (to_mode + gap)) - 1.0 / (rest + gap)
            };
            let start = if self.gaps[end] > 0.0 { self.gaps[end] } else { *sd };
            let room = [*room_below, self.sample.room_above()][end];
            self.gaps[end] =
                if to_mode == 0.0 { 0.0 } else { peak(start, room, slope).unwrap_or(start) };
        }
        self
    }

    fn best_mode(&self) -> usize {
        let [rising, falling] = [0, 1].map(|end| {
            let (farthest, gap) = (self.side(end).1, self.gaps[end].max(f64::MIN_POSITIVE));
            logs(&self.sample.values, |x| (x - farthest).abs() + gap)
        });
        let last = rising.len() - 1;
        let (mut before, mut after) = (0.0, falling.iter().sum::<f64>());
        let mut best = (f64::NEG_INFINITY, 0);
        for (mode, (rising, falling)) in rising.iter().zip(&falling).enumerate() {
            after -= falling;
            let likelihood = before - mode as f64 * rising + after - (last - mode) as f64 * falling;
            if likelihood > best.0 {
                best = (likelihood, mode);
            }
            before += rising;
        }
        best.1
    }

    /// But for a constant.
    fn log_likelihood(&self) -> f64 {
        let of_side = |end: usize| {
            let (side, farthest) = self.side(end);
            let distance = |x: f64| (x - farthest).abs() + self.gaps[end];
            let to_mode = distance(self.sample.values[self.mode]);
            if to_mode == 0.0 { 0.0 } else { logs(side, |x| distance(x) / to_mode).iter().sum() }
        };
        of_side(0) + of_side(1) - self.sample.values.len() as f64 * log(self.width())
    }
}
