//! Each distribution against statrs's independent formulas, at ordinary and extreme parameters.
//!
//! Every check has a false-alarm rate below one in a million, and the seeds are fixed.

use flowsim::random::{Arguments, Distribution, Family, Stream, StreamId};
use statrs::distribution::{
    Beta, Binomial, ContinuousCDF, DiscreteCDF, Erlang, Exp, Gamma, Geometric, LogNormal, Normal,
    Poisson, Triangular, Uniform, Weibull,
};
use statrs::statistics::Distribution as Moments;

const COUNT: usize = 200_000;

fn ours(family: Family, numbers: &[f64]) -> Distribution {
    let mut arguments = Arguments::default();
    arguments.numbers[..numbers.len()].copy_from_slice(numbers);
    Distribution::new(family, &arguments).unwrap()
}

/// Checks the moments, and the sample's distribution function at 200 of its quantiles.
#[track_caller]
fn check(distribution: &Distribution, (mean, sd): (f64, f64), cdf: impl Fn(f64) -> f64) {
    let close = |a: f64, b: f64| (a - b).abs() <= 1e-7 * b.abs();
    assert!(close(distribution.mean(), mean) && close(distribution.sd(), sd), "{distribution:?}");

    let start = Stream::new(StreamId::new("1", "fit"), 1);
    let mut values = vec![0.0; COUNT];
    distribution.fill(&mut start.clone(), &mut values);
    let mut one_by_one = start;
    assert!(
        values[..500].iter().all(|&x| x == distribution.draw(&mut one_by_one)),
        "{distribution:?}"
    );

    values.sort_by(f64::total_cmp);
    let (least, most) = distribution.bounds();
    assert!(least <= values[0] && values[COUNT - 1] <= most, "{distribution:?}");
    // The Dvoretzky–Kiefer–Wolfowitz bound holds for counts too.
    let allowed = (f64::ln(2.0 / 1e-6) / (2.0 * COUNT as f64)).sqrt();
    for &x in values.iter().skip(COUNT / 400).step_by(COUNT / 200) {
        let share = values.partition_point(|&other| other <= x) as f64 / COUNT as f64;
        assert!(
            (share - cdf(x)).abs() < allowed,
            "{distribution:?} at {x}: {share}, not {}",
            cdf(x)
        );
    }
}

fn moments(theirs: &impl Moments<f64>) -> (f64, f64) {
    (theirs.mean().unwrap(), theirs.std_dev().unwrap())
}

#[track_caller]
fn continuous(
    family: Family,
    numbers: &[f64],
    theirs: impl ContinuousCDF<f64, f64> + Moments<f64>,
) {
    check(&ours(family, numbers), moments(&theirs), |x| theirs.cdf(x));
}

#[track_caller]
fn counts(family: Family, numbers: &[f64], theirs: impl DiscreteCDF<u64, f64> + Moments<f64>) {
    check(&ours(family, numbers), moments(&theirs), |x| theirs.cdf(x as u64));
}

#[test]
fn the_compatible_distributions_fit() {
    continuous(Family::Uniform, &[-3.0, 5.0], Uniform::new(-3.0, 5.0).unwrap());
    for mean in [1e-9, 5.0, 1e12] {
        continuous(Family::Exp, &[mean], Exp::new(1.0 / mean).unwrap());
    }
    for k in [1, 3, 100] {
        continuous(Family::Erlang, &[10.0, k as f64], Erlang::new(k, k as f64 / 10.0).unwrap());
    }
    for mode in [2.0, 4.0, 7.0] {
        continuous(Family::Tri, &[2.0, mode, 7.0], Triangular::new(2.0, 7.0, mode).unwrap());
    }
    continuous(Family::Normal, &[100.0, 2.0], Normal::new(100.0, 2.0).unwrap());
}

#[test]
fn a_normal_at_zero_is_a_half_normal() {
    let share = std::f64::consts::FRAC_2_PI;
    let cdf = |x| 2.0 * Normal::standard().cdf(x) - 1.0;
    check(&ours(Family::Normal, &[0.0, 1.0]), (share.sqrt(), (1.0 - share).sqrt()), cdf);
}

#[test]
fn the_further_continuous_distributions_fit() {
    for (mu, sigma) in [(0.0, 0.001), (3.0, 0.5), (-2.0, 3.0)] {
        let theirs = LogNormal::new(mu, sigma).unwrap();
        continuous(Family::Lognormal, &<[f64; 2]>::from(moments(&theirs)), theirs);
    }
    for shape in [0.2, 0.999, 1.0, 3.0, 200.0] {
        continuous(Family::Weibull, &[shape, 15.0], Weibull::new(shape, 15.0).unwrap());
        continuous(Family::Gamma, &[shape, 4.0], Gamma::new(shape, 0.25).unwrap());
    }
    for (alpha, beta) in [(5.0, 1.5), (0.3, 0.4), (0.25, 40.0), (1.0, 1.0), (900.0, 2000.0)] {
        continuous(Family::Beta, &[alpha, beta, 0.0, 1.0], Beta::new(alpha, beta).unwrap());
    }
    continuous(Family::Pert, &[0.0, 0.25, 1.0], Beta::new(2.0, 4.0).unwrap());
}

#[test]
fn the_counts_fit() {
    for mean in [0.01, 3.0, 9.99, 10.0, 47.5, 1e5] {
        counts(Family::Poisson, &[mean], Poisson::new(mean).unwrap());
    }
    for (n, p) in
        [(1, 0.5), (19, 0.5), (20, 0.5), (100, 0.77), (100, 0.97), (100_000, 2e-5), (5000, 0.01)]
    {
        counts(Family::Binomial, &[n as f64, p], Binomial::new(p, n).unwrap());
    }
    for p in [1e-6, 0.3, 1.0] {
        counts(Family::Geometric, &[p], Geometric::new(p).unwrap());
    }
}

#[test]
fn listed_values_fit_with_a_shift() {
    let values = [1.0, 2.0, 5.0, 9.0].into();
    let listed = Arguments { values, shift: 10.0, ..Arguments::default() };
    let weighted = Arguments { weights: Some([1.0, 0.0, 3.0, 0.0].into()), ..listed.clone() };
    let discrete = Distribution::new(Family::Discrete, &weighted).unwrap();
    check(&discrete, (14.0, 3f64.sqrt()), |x| if x < 15.0 { 0.25 } else { 1.0 });
    for family in [Family::Empirical, Family::Sequence] {
        let cdf = |x| listed.values.iter().filter(|&&value| value + 10.0 <= x).count() as f64 / 4.0;
        check(&Distribution::new(family, &listed).unwrap(), (14.25, 9.6875f64.sqrt()), cdf);
    }
}
