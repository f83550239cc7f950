//! `flowsim fit`, against SciPy and against hand calculations.

use flowsim::fit::{Bootstrap, Fit, Measurements};
use flowsim::random::{Arguments, Distribution, Family};
use serde_json::Value;

use crate::support::{Finished, command, finish, flowsim, flowsim_reading};

/// A form; the `flowsim sample` arguments that, with `-n 1000 --key KIND`, give the data; and the
/// parameters, shift, log-likelihood and Kolmogorov–Smirnov distance from SciPy 1.17. They come
/// from each distribution's `fit`, with `fmin` run to 1e-10; Erlangs from `gamma.fit` at each
/// whole shape; the PERT and the normal near 0 from `fmin` on `beta` and `truncnorm`.
type Reference = (&'static str, &'static str, &'static [f64], f64, f64, f64);

#[rustfmt::skip]
const SCIPY: [Reference; 16] = [
    ("exp", "exp --mean 5", &[4.971713], 0.0, -2603.7644, 0.021485),
    ("erlang", "erlang --mean 6 --k 3", &[6.00537, 3.0], 0.0, -2558.6599, 0.024697),
    ("gamma", "gamma --shape 2.5 --scale 2", &[2.504904, 1.98523], 0.0, -2416.9779, 0.019695),
    ("weibull", "weibull --shape 1.7 --scale 4", &[1.712495, 4.013213], 0.0, -2093.6220, 0.017284),
    ("lognormal", "lognormal --mean 5 --sd 3", &[4.95825, 3.049863], 0.0, -2291.2218, 0.024662),
    ("exp+shift", "exp --mean 5 --shift 10", &[4.96211], 10.0096, -2601.8311, 0.021361),
    ("erlang+shift", "erlang --mean 6 --k 3 --shift 10", &[6.127074, 3.0], 9.878296, -2557.4992, 0.022126),
    ("gamma+shift", "gamma --shape 2.5 --scale 2 --shift 10", &[2.532205, 1.971003], 9.981827, -2416.9375, 0.020407),
    ("weibull+shift", "weibull --shape 1.7 --scale 4 --shift 10", &[1.688581, 3.970324], 10.03285, -2093.3616, 0.019231),
    ("lognormal+shift", "lognormal --mean 5 --sd 3 --shift 10", &[4.782657, 3.132853], 10.18814, -2290.4549, 0.023670),
    ("normal", "normal --mean 50 --sd 5", &[49.87329, 5.297941], 0.0, -3086.2569, 0.019032),
    ("normal", "normal --mean 3 --sd 2", &[2.935153, 2.120595], 0.0, -1968.2659, 0.020762),
    ("uniform", "uniform --min 2 --max 7", &[2.004576, 6.984919], 0.0, -1605.4988, 0.044614),
    ("tri", "tri --min 2 --mode 4 --max 7", &[2.004013, 4.023873, 6.993493], 0.0, -1395.9635, 0.014466),
    ("pert", "pert --min 2 --mode 4 --max 9", &[2.04406, 3.965602, 9.117505], 0.0, -1603.0368, 0.019194),
    ("beta", "beta --alpha 1.6 --beta 2.2 --min 3 --max 13", &[1.681627, 2.350562, 3.076532, 13.14864], 0.0, -2155.1949, 0.014088),
];

fn drawn(arguments: &str) -> String {
    let kind = arguments.split(' ').next().unwrap();
    flowsim(&format!("sample {arguments} -n 1000 --key {kind}")).output().to_owned()
}

fn fit(values: &str) -> Fit {
    let values = values.lines().map(|line| line.parse().unwrap()).collect();
    let bootstrap = Bootstrap { resamples: 0, ..Bootstrap::default() };
    Fit::new(&Measurements { values, ..Measurements::default() }, &bootstrap, &|_| ())
}

fn run(flags: &str, input: &str) -> (Vec<Value>, Finished) {
    let finished = flowsim_reading(&format!("fit - --resamples 99 --format json {flags}"), input);
    (serde_json::from_str(finished.output()).unwrap(), finished)
}

fn lines(values: impl Iterator<Item = f64>) -> String {
    values.map(|value| format!("{value}\n")).collect()
}

/// The distribution that a pasted value stands for.
fn load(pasted: &str) -> Distribution {
    let model: toml::Table = format!("time = {pasted}").parse().unwrap();
    let table = model["time"].as_table().unwrap();
    let family = Family::named(table["kind"].as_str().unwrap()).unwrap();
    let is_own = |key: &String| family.keys().any(|own| own == key);
    assert!(table.keys().all(|key| key == "kind" || key == "shift" || is_own(key)), "{pasted}");
    let number = |value: &toml::Value| {
        value.as_float().unwrap_or_else(|| value.as_integer().unwrap() as f64)
    };
    let list =
        |key| table.get(key).map(|list| list.as_array().unwrap().iter().map(number).collect());
    let mut arguments = Arguments {
        values: list("values").unwrap_or_default(),
        weights: list("weights"),
        negative: table.contains_key("negative"),
        shift: table.get("shift").map_or(0.0, number),
        ..Arguments::default()
    };
    for (slot, parameter) in arguments.numbers.iter_mut().zip(family.parameters()) {
        *slot = number(&table[parameter.name]);
    }
    Distribution::new(family, &arguments).unwrap()
}

#[test]
fn estimates_agree_with_scipy_and_the_true_family_is_at_or_near_the_top() {
    for (name, arguments, parameters, shift, log_likelihood, ks) in SCIPY {
        let fit = fit(&drawn(arguments));
        let own = fit.candidates.iter().find(|candidate| candidate.form.name() == name).unwrap();
        let found =
            own.arguments.numbers.iter().zip(parameters).chain([(&own.arguments.shift, &shift)]);
        for (found, expected) in found {
            assert!((found - expected).abs() <= 1e-4 * expected, "{name}: {found}, not {expected}");
        }
        let aic = 2.0 * (own.form.parameter_count() as f64 - log_likelihood);
        assert!((own.aic - aic).abs() < 1e-3 && (own.ks - ks).abs() < 1e-5, "{own:?}");
        assert!(own.aic <= fit.candidates[0].aic + 4.0, "{name}: {:?}", fit.candidates[0]);
        let pasted = load(&own.toml.inline());
        assert!(
            (pasted.mean() / fit.mean - 1.0).abs() < 0.02 && pasted.bounds().0 >= 0.0,
            "{own:?}"
        );
    }
}

#[test]
fn each_candidates_curves_agree_with_one_another() {
    let fit = fit(&drawn("gamma --shape 2.5 --scale 2 --shift 10"));
    assert_eq!(fit.candidates.len(), 15);
    for (candidate, p) in fit.candidates.iter().flat_map(|one| [0.01, 0.4, 0.95].map(|p| (one, p)))
    {
        let x = candidate.quantile(p);
        let slope = (candidate.cdf(x + 1e-5) - candidate.cdf(x - 1e-5)) / 2e-5;
        assert!((candidate.cdf(x) - p).abs() < 1e-9, "{candidate:?}");
        assert!((slope / candidate.pdf(x) - 1.0).abs() < 1e-4, "{candidate:?}");
    }
}

#[test]
fn the_simplest_of_the_close_fits_comes_first() {
    // The quantiles of 30 + Exp(100): a shifted gamma or Weibull can only match the exponential.
    let values =
        lines((0..100).map(|i| 30.0 - 100.0 * (1.0 - f64::from(i * 37 % 100) / 100.0).ln()));
    let (rows, finished) = run("", &values);
    assert_eq!(rows[0]["distribution"], "exp+shift");
    // The mean of −ln(i/100) is ln 100 − ln(100!)/100.
    assert_eq!(rows[0]["toml"], r#"{ kind = "exp", mean = 96.778, shift = 30 }"#);
    assert_eq!((&rows[0]["n"], &rows.last().unwrap()["p_value"]), (&100.into(), &0.01.into()));
    assert!(!finished.stderr.contains("fits"), "{}", finished.stderr);
    let table = flowsim_reading("fit - --resamples 99 --format table", &values);
    assert!(table.output().contains("█●") && table.output().ends_with("shift = 30 }\n"));
}

#[test]
fn output_does_not_depend_on_the_threads() {
    let [one, three] = ["1", "3"].map(|threads| {
        let mut fit = command("fit models/data/repair_times.txt --resamples 199");
        finish(fit.env("RAYON_NUM_THREADS", threads), b"").output().to_owned()
    });
    assert!(one.starts_with("rank,distribution,aic,ks,p_value,n,mean,toml\n1,"));
    assert_eq!(one, three);
}

#[test]
fn where_nothing_fits_the_data_are_offered_with_their_own_mean() {
    let two_humps = |i: u32| f64::from(i % 2 * 100 + 5) + f64::from(i * 7919 % 1201) / 100.0;
    for (values, kind) in [
        (lines((0..60).map(two_humps)), "empirical"),
        (lines((0..1201).map(two_humps)), "empirical"),
        (lines((0..1500).map(|i| f64::from(1 + i % 3 * (i % 2)))), "discrete"),
    ] {
        let (rows, finished) = run("", &values);
        let pasted = rows[0]["toml"].as_str().unwrap();
        assert!(rows[0]["distribution"] == "empirical" && pasted.contains(kind), "{pasted}");
        assert!((load(pasted).mean() / rows[0]["mean"].as_f64().unwrap() - 1.0).abs() < 1e-6);
        assert!(finished.stderr.contains("nothing fits"), "{}", finished.stderr);
    }
}

#[test]
fn odd_data_draw_a_caution_and_plain_data_none() {
    let plain: Vec<f64> =
        drawn("gamma --shape 3 --scale 2").lines().take(200).map(|x| x.parse().unwrap()).collect();
    let cautions = |values: String| run("", &values).1.stderr;
    assert_eq!(cautions(lines(plain.iter().copied())), "");
    for (values, phrase) in [
        ("60\n60\n60\n".into(), "constant"),
        ("1\n2\n".into(), "5 values or more"),
        (lines(plain.iter().map(|x| (x / 3.0).ceil())), "heavily tied"),
        (lines(plain.iter().zip(0..).map(|(x, i)| x + f64::from(i) / 30.0)), "trend upward"),
        (lines(plain.windows(3).map(|three| three.iter().sum())), "autocorrelated"),
        (lines(plain.iter().map(|x| x - 5.0)), "cannot be times"),
        (lines(plain.iter().copied().chain([plain.iter().sum()])), "total"),
    ] {
        let cautions = cautions(values);
        assert!(cautions.contains(phrase), "no `{phrase}` in {cautions}");
    }
}

#[test]
fn every_printed_value_loads_and_is_never_negative_for_times() {
    let base: Vec<f64> =
        drawn("exp --mean 2").lines().take(80).map(|x| x.parse().unwrap()).collect();
    let changes: [fn(f64) -> f64; 6] =
        [f64::round, |x| x + 1e7, |x| x * 1e-12, |x| x * 1e30, |x| x.powi(12), |x| 50.0 - x];
    for change in changes {
        let fit = fit(&lines(base.iter().copied().map(change)));
        assert!(fit.candidates.len() >= 8, "{fit:?}");
        for candidate in fit.candidates {
            let (pasted, own) = (load(&candidate.toml.inline()), &candidate.distribution);
            assert!(pasted.bounds().0 >= 0.0, "{candidate:?}");
            assert!((pasted.mean() - own.mean()).abs() <= 0.01 * own.sd(), "{candidate:?}");
        }
    }
}

/// Odd headers, dummy rows, no order and a zero, as process-mining logs have them.
const LOG: &str = "\
Case ID,Activity,Start Timestamp,Complete Timestamp,(case) variant
c2,Start,2012/01/31 06:00:00.000,2012/01/31 06:00:00.000,v
c2,Final Q.C.,2012/01/31 23:30:00.000,2012/02/01 01:00:00.000,v
c1,Packing,2012/01/30 09:00:00.000,2012/01/30 10:00:00.000,v
c1,Final Q.C.,2012/01/30 06:24:00.000,2012/01/30 06:24:00.000,v
c2,Packing,2012/02/02 09:00:00.000,2012/02/02 10:00:00.000,v
";

#[test]
fn a_log_gives_the_time_from_start_to_end() {
    let between = "--start start_timestamp --end 4";
    let (rows, _) = run(&format!("{between} --unit h --where 'activity=Final Q.C.'"), LOG);
    assert_eq!(rows[0]["toml"], r#"{ kind = "empirical", values = [0, 1.5] }"#);
    let (rows, _) = run(&format!("{between} --by activity --where activity!=start"), LOG);
    assert_eq!(
        (rows.len(), &rows[0]["mean"], &rows[1]["group"]),
        (2, &45.into(), &"Packing".into())
    );
    assert_eq!(rows[1]["toml"], r#"{ kind = "const", value = "60min" }"#);

    let mean = |log| run("--start a --end b --unit min", log).0[0]["mean"].clone();
    assert_eq!(mean("a,b\n2026-03-29T01:50+01:00,2026-03-29T03:10+02:00\n"), 20);
    assert_eq!(mean("a,b\n23:50,00:20\n"), 30);
    flowsim_reading("fit - --start a --end b", "a,b\n9:00,9:30\n10:00,9:50\n")
        .assert_fails(2, &["row 3", "before the start"]);
    flowsim_reading("fit -", LOG).assert_fails(2, &["`Activity`", "--column"]);
    flowsim_reading("fit - --column 3", LOG).assert_fails(2, &["is a date", "--start"]);
}

/// Chance alone sometimes puts another family well ahead, so this counts how often.
#[test]
fn the_true_family_is_nearly_always_within_four_of_the_first() {
    let mut close = 0;
    for ((name, arguments, ..), seed) in
        SCIPY.iter().flat_map(|case| (2..12).map(move |seed| (case, seed)))
    {
        let fit = fit(&drawn(&format!("{arguments} --seed {seed}")));
        let own = fit.candidates.iter().find(|candidate| candidate.form.name() == *name).unwrap();
        close += usize::from(own.aic <= fit.candidates[0].aic + 4.0);
    }
    // Twice a log-likelihood ratio on one degree of freedom passes 4 in 4.6 % of samples.
    assert!(close >= 160 * 9 / 10, "{close} of 160");
}

#[test]
fn equal_times_between_decimal_starts_and_ends_are_constant() {
    let row =
        |n: u32| format!("{:.1},{:.1}\n", f64::from(13 * n) / 10.0, f64::from(13 * n + 2) / 10.0);
    let (fits, _) = run("--start 1 --end 2", &(0..60).map(row).collect::<String>());
    assert_eq!(fits[0]["toml"], "{ kind = \"const\", value = 0.2 }");
}
