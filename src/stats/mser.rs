//! White's MSER-5 rule for where a series has settled.

const BATCH: usize = 5;
/// Past a transient the error is flat but for chance, so the first that is this near its least will do.
const NEAR: f64 = 1.25;

/// How many of the first values to drop, or `None` if the series has not settled in its first half.
pub fn mser5(values: &[f64]) -> Option<usize> {
    let means: Vec<f64> =
        values.chunks_exact(BATCH).map(|batch| batch.iter().sum::<f64>() / BATCH as f64).collect();
    let error = |dropped: usize| {
        let rest = &means[dropped..];
        let mean = rest.iter().sum::<f64>() / rest.len() as f64;
        rest.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>() / (rest.len() * rest.len()) as f64
    };
    // The last few batches can lie close together by chance, so they are never all that is kept.
    let errors: Vec<f64> = (0..means.len() * 3 / 4).map(error).collect();
    let least = errors.iter().copied().reduce(f64::min)?;
    let best = errors.iter().position(|&error| error <= NEAR * least)?;
    (best <= means.len() / 2).then_some(best * BATCH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_is_dropped_and_endless_growth_never_settles() {
        let series = |top: f64| {
            (0..500).map(|i| f64::from(i).min(top) + f64::from(i % 2)).collect::<Vec<_>>()
        };
        assert_eq!(
            [mser5(&series(0.0)), mser5(&series(100.0)), mser5(&series(500.0))],
            [Some(0), Some(100), None]
        );
    }
}
