//! Drawing blocks of values.
//!
//! A block takes from its stream exactly what the same values would take one at a time. Uniform
//! numbers come first and are transformed in a second loop, which can vectorise.

use std::f64::consts::TAU;

use super::{
    Distribution, Law, Stream, counts,
    exact::{LARGEST_POWER, cos, exp, ln},
};

pub(super) const NORMAL_TRIES: u32 = 64;
const LANES: usize = 64;
/// By how many groups of values the generator is ahead of their transform.
const LEAD: usize = 2;

impl Distribution {
    pub fn draw(&self, stream: &mut Stream) -> f64 {
        let mut value = [0.0];
        self.fill_with_any_instructions(stream, &mut value);
        value[0]
    }

    pub fn fill(&self, stream: &mut Stream, out: &mut [f64]) {
        crate::simd::vectorised(
            #[inline(always)]
            || self.fill_with_any_instructions(stream, out),
        );
    }

    #[inline(always)]
    pub(super) fn fill_with_any_instructions(&self, stream: &mut Stream, out: &mut [f64]) {
        // A local copy stays in registers.
        let mut local = *stream;
        self.law.fill(&mut local, out);
        *stream = local;
        if self.shift != 0.0 {
            transform(out, |x| x + self.shift);
        }
    }
}

impl Law {
    #[inline(always)]
    fn fill(&self, stream: &mut Stream, out: &mut [f64]) {
        match *self {
            Self::Const(value) => out.fill(value),
            Self::Uniform { min, max } => invert(stream, out, |u| min + (max - min) * u),
            Self::Exp { mean } => invert(
                stream,
                out,
                #[inline(always)]
                |u| -mean * ln(1.0 - u),
            ),
            Self::Erlang { mean, k } => {
                for x in out.iter_mut() {
                    *x = (0..k).fold(1.0, |product, _| product * (1.0 - stream.uniform()));
                }
                transform(
                    out,
                    #[inline(always)]
                    |product| -(mean / f64::from(k)) * ln(product),
                );
            }
            Self::Normal { mean, sd, negative } => {
                let mut tries = 0;
                let keep = |x: f64| {
                    let kept = x >= 0.0 || negative;
                    tries = if kept { 0 } else { (tries + 1) % NORMAL_TRIES };
                    (if kept { x } else { mean }, tries == 0)
                };
                attempt(
                    stream,
                    out,
                    #[inline(always)]
                    |[u, v]| mean + normal(sd, u, v),
                    keep,
                );
            }
            Self::Tri { min, mode, max } => invert(
                stream,
                out,
                #[inline(always)]
                |u| {
                    let rising = u < (mode - min) / (max - min);
                    let (area, side) = if rising { (u, mode - min) } else { (1.0 - u, max - mode) };
                    let root = (area * (max - min) * side).sqrt();
                    if rising { min + root } else { max - root }
                },
            ),
            Self::Lognormal { mu, sigma } => {
                attempt(
                    stream,
                    out,
                    #[inline(always)]
                    |[u, v]| mu + normal(sigma, u, v),
                    |x| (x, true),
                );
                exponentiate(out);
            }
            Self::Weibull { shape, scale } => {
                invert(
                    stream,
                    out,
                    #[inline(always)]
                    |u| ln(-ln(centred(u))) / shape,
                );
                exponentiate(out);
                transform(out, |x| scale * x);
            }
            Self::Gamma { shape, scale } if shape >= 1.0 => {
                attempt(
                    stream,
                    out,
                    #[inline(always)]
                    |u| scale * gamma(shape, u),
                    unless_rejected,
                );
            }
            Self::Gamma { shape, scale } => {
                attempt(
                    stream,
                    out,
                    #[inline(always)]
                    |u| log_gamma(shape, u),
                    unless_rejected,
                );
                exponentiate(out);
                transform(out, |x| scale * x);
            }
            Self::Beta { alpha, beta, min, max } => {
                fill_beta(alpha, beta, stream, out);
                transform(out, |share| (min + (max - min) * share).min(max));
            }
            Self::Poisson { mean } => counts::poisson(mean, stream, out),
            Self::Binomial { n, p } => counts::binomial(n, p, stream, out),
            Self::Geometric { p } => {
                let log_failure = libm::log1p(-p);
                invert(
                    stream,
                    out,
                    #[inline(always)]
                    |u| (ln(1.0 - u) / log_failure).floor() + 1.0,
                );
            }
            Self::Discrete { ref values, ref weights } => {
                invert(stream, out, |u| values[weights.pick(u)]);
            }
            Self::Empirical(ref values) => {
                invert(stream, out, |u| values[(u * values.len() as f64) as usize]);
            }
            Self::Sequence(ref values) => {
                out.fill_with(|| values[stream.next_turn() % values.len()])
            }
        }
    }
}

#[inline(always)]
fn transform(values: &mut [f64], function: impl Fn(f64) -> f64) {
    for x in values {
        *x = function(*x);
    }
}

#[inline(always)]
fn exponentiate(values: &mut [f64]) {
    if values.iter().fold(true, |all, x| all & (x.abs() <= LARGEST_POWER)) {
        for x in values {
            *x = exp(*x);
        }
    } else {
        transform(values, libm::exp);
    }
}

/// One uniform number for each value.
#[inline(always)]
fn invert(stream: &mut Stream, out: &mut [f64], quantile: impl Fn(f64) -> f64) {
    // Generating runs a little ahead, so that the integer and vector units work at the same time.
    let (groups, rest) = out.as_chunks_mut::<16>();
    for index in 0..groups.len() + LEAD {
        if let Some(group) = groups.get_mut(index) {
            generate(stream, group);
        }
        if let Some(group) = groups.get_mut(index.wrapping_sub(LEAD)) {
            look_up(group, &quantile);
        }
    }
    generate(stream, rest);
    look_up(rest, &quantile);
}

#[inline(always)]
fn generate(stream: &mut Stream, words: &mut [f64]) {
    for x in words {
        *x = f64::from_bits(stream.word().into());
    }
}

#[inline(always)]
fn look_up(words: &mut [f64], quantile: &impl Fn(f64) -> f64) {
    for x in words {
        *x = quantile(Stream::uniform_from(x.to_bits()));
    }
}

/// `N` uniform numbers for each candidate, until `keep` has passed enough of them.
#[inline(always)]
fn attempt<const N: usize>(
    stream: &mut Stream,
    out: &mut [f64],
    candidate: impl Fn([f64; N]) -> f64,
    mut keep: impl FnMut(f64) -> (f64, bool),
) {
    if let [single] = out {
        let mut kept = false;
        while !kept {
            (*single, kept) = keep(candidate(std::array::from_fn(|_| stream.uniform())));
        }
        return;
    }
    let mut uniforms = [[0.0; LANES]; N];
    let mut candidates = [0.0; LANES];
    let mut filled = 0;
    while filled < out.len() {
        let lanes = LANES.min(out.len() - filled);
        for lane in 0..lanes {
            for row in &mut uniforms {
                row[lane] = stream.uniform();
            }
        }
        for (lane, x) in candidates[..lanes].iter_mut().enumerate() {
            *x = candidate(std::array::from_fn(|row| uniforms[row][lane]));
        }
        for &x in &candidates[..lanes] {
            let (value, kept) = keep(x);
            out[filled] = value;
            filled += usize::from(kept);
        }
    }
}

#[inline(always)]
fn unless_rejected(x: f64) -> (f64, bool) {
    (x, !x.is_nan())
}

/// The middle of a uniform number's step, which is never 0 or 1.
#[inline(always)]
pub(super) fn centred(u: f64) -> f64 {
    u + 0.5 / 4_294_967_296.0
}

/// Box and Muller's transform.
#[inline(always)]
fn normal(sd: f64, u: f64, v: f64) -> f64 {
    (sd * (-2.0 * ln(1.0 - u)).sqrt()) * cos(TAU * v)
}

/// One try of Marsaglia and Tsang's method, for a shape of 1 or more. NaN if rejected.
#[inline(always)]
fn gamma(shape: f64, [u, v, test]: [f64; 3]) -> f64 {
    let d = shape - 1.0 / 3.0;
    let z = normal(1.0, u, v);
    let root = 1.0 + z / (9.0 * d).sqrt();
    let cube = root * root * root;
    let accepted =
        (cube > 0.0) & (ln(1.0 - test) < 0.5 * z * z + d * (1.0 - cube + ln(cube.abs())));
    if accepted { d * cube } else { f64::NAN }
}

/// The logarithm of one try for any shape: the value itself underflows when the shape is small.
#[inline(always)]
fn log_gamma(shape: f64, [u, v, test, shrink]: [f64; 4]) -> f64 {
    let larger = gamma(shape + 1.0, [u, v, test]);
    if larger.is_nan() { larger } else { ln(larger) + ln(1.0 - shrink) / shape }
}

/// One gamma value's share of the sum of two.
#[inline(always)]
fn fill_beta(alpha: f64, beta: f64, stream: &mut Stream, out: &mut [f64]) {
    if alpha >= 1.0 && beta >= 1.0 {
        attempt(
            stream,
            out,
            #[inline(always)]
            |[a, b, c, d, e, f]| gamma(beta, [a, b, c]) / gamma(alpha, [d, e, f]),
            unless_rejected,
        );
    } else {
        attempt(
            stream,
            out,
            #[inline(always)]
            |[a, b, c, d, e, f, g, h]| {
                log_gamma(beta, [a, b, c, d]) - log_gamma(alpha, [e, f, g, h])
            },
            unless_rejected,
        );
        exponentiate(out);
    }
    transform(out, |odds| 1.0 / (1.0 + odds));
}
