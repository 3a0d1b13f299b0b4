//! Nonlinear curves, mixtures, other ways to write arguments, and custom terms, in any units.

use std::f64::consts::TAU;

use wilks::model;

use crate::trial::{Random, Simulated, Tally, trials};

type Simulation = fn(usize, &mut Random) -> Simulated;

/// A curve with normal noise. Its true values are given for an x from 0 to `xs` and a y near `ys`.
macro_rules! curve {
    ($($name:ident $([$($bound:tt)*])?),+: |$r:ident, $x:ident, $xs:ident, $ys:ident|
     $truth:expr => $($mean:tt)+) => {
        |rows, $r| {
            let ($xs, $ys) = ($r.size(1e-4, 1e4), $r.size(1e-4, 1e4));
            let ([$($name),+], sigma) = ($truth, $ys * $r.size(0.003, 0.05));
            let $x = $r.column(rows, |r| $xs * r.unit());
            let y: Vec<f64> = $x.iter().map(|&$x| $($mean)+ + sigma * $r.normal()).collect();
            let model = model! {
                data $x = $x, y = y;
                param $($name $($($bound)*)?),+, sigma > 0;
                y ~ Normal($($mean)+, sigma);
            };
            (model, vec![$($name,)+ sigma])
        }
    };
}

#[rustfmt::skip]
const CURVES: &[(&str, Simulation)] = &[
    ("decay to a level", curve!(a, b, c: |r, x, xs, ys|
        [ys, r.size(1.5, 15.0) / xs, ys * r.normal()] => a * (-b * x).exp() + c)),
    ("growth", curve!(a, b: |r, x, xs, ys|
        [0.1 * ys, r.between(-3.0, 5.0) / xs] => a * (b * x).exp())),
    ("Michaelis-Menten", curve!(top, k: |r, x, xs, ys|
        [ys, xs * r.size(0.03, 1.0)] => top * x / (k + x))),
    ("logistic curve", curve!(a, m, s: |r, x, xs, ys|
        [ys, xs * r.between(0.2, 0.8), xs * r.size(0.03, 0.2)] => a / (1.0 + (-(x - m) / s).exp()))),
    ("Hill curve", curve!(c, d, e [> 0], h: |r, x, xs, ys|
        [0.2 * ys, ys, xs * r.size(0.1, 0.6), r.size(1.5, 6.0)]
        => c + (d - c) / (1.0 + (x / e).powf(h)))),
    ("power law", curve!(a, b: |r, x, xs, ys|
        { let b = r.between(0.3, 3.0); [ys / xs.powf(b), b] } => a * x.powf(b))),
    ("peak", curve!(a, m, s [> 0], c: |r, x, xs, ys|
        [ys, xs * r.between(0.15, 0.85), xs * r.size(0.04, 0.2), ys]
        => a * (-0.5 * ((x - m) / s).powi(2)).exp() + c)),
    ("two decays", curve!(a, b [> 0], c, d [> 0]: |r, x, xs, ys|
        [3.0 * ys, r.size(10.0, 20.0) / xs, 3.0 * ys, r.size(0.5, 2.0) / xs]
        => a * (-b * x).exp() + c * (-d * x).exp())),
    ("sinusoid", curve!(a, w [> 0], phase, c: |r, x, xs, ys|
        [ys, TAU * r.size(1.0, 10.0) / xs, TAU * r.unit(), ys] => a * (w * x + phase).sin() + c)),
];

const MIXTURES: &[(&str, Simulation)] = &[
    ("two normals", |rows, r| {
        let (s, p) = (r.size(1e-4, 1e4), r.between(0.15, 0.85));
        let (m, t) = (s * r.between(3.0, 20.0), s * r.size(0.3, 3.0));
        let y =
            r.column(3 * rows, |r| if r.unit() < p { s * r.normal() } else { m + t * r.normal() });
        let model = model! {
            data y = y;
            param p in 0..1, m1, m2, s1 > 0, s2 > 0;
            y ~ Mixture(p => Normal(m1, s1), _ => Normal(m2, s2));
        };
        (model, vec![p, 0.0, m, s, t])
    }),
    ("three Poissons", |rows, r| {
        let rates = [r.size(1.0, 3.0), r.size(10.0, 20.0), r.size(40.0, 400.0)];
        let (p, q) = (r.between(0.1, 0.45), r.between(0.1, 0.45));
        let y = r.column(3 * rows, |r| {
            let u = r.unit();
            r.poisson(rates[usize::from(u > p) + usize::from(u > p + q)])
        });
        let model = model! {
            data y = y;
            param p in 0..1, q in 0..1, a > 0, b > 0, c > 0;
            y ~ Mixture(p => Poisson(a), q => Poisson(b), _ => Poisson(c));
        };
        (model, [&[p, q], &rates[..]].concat())
    }),
    ("two lines", |rows, r| {
        let (s, a, b) = (r.size(1e-3, 1e3), 5.0 * r.normal(), r.between(5.0, 20.0));
        let x = r.column(3 * rows, Random::normal);
        let line = |x: &f64| s * (r.normal() + if r.unit() < 0.4 { a + b * x } else { -x });
        let y: Vec<f64> = x.iter().map(line).collect();
        let model = model! {
            data x = x, y = y;
            param p in 0..1, a, b, c, d, s > 0;
            y ~ Mixture(p => Normal(a + b * x, s), _ => Normal(c + d * x, s));
        };
        (model, vec![0.4, s * a, s * b, 0.0, -s, s])
    }),
    ("zero-inflated regression", |rows, r| {
        let (p, a, b) = (r.between(0.1, 0.7), r.between(0.5, 6.0), 0.4 * r.normal());
        let (x, time) =
            (r.column(2 * rows, Random::normal), r.column(2 * rows, |r| r.size(0.5, 5.0)));
        let count =
            |(x, time): (&f64, &f64)| f64::from(r.unit() > p) * r.poisson(time * (a + b * x).exp());
        let y: Vec<f64> = x.iter().zip(&time).map(count).collect();
        let model = model! {
            data x = x, y = y, time = time;
            param p in 0..1, a, b;
            y ~ Mixture(p => Point(0), _ => Poisson(time * exp(a + b * x)));
        };
        (model, vec![p, a, b])
    }),
    ("cure fraction", |rows, r| {
        let (p, k, s) = (r.between(0.1, 0.7), r.size(0.8, 4.0), r.size(1e-4, 1e4));
        let follow = |_| {
            let life =
                if r.unit() < p { f64::INFINITY } else { s * (-r.unit().ln()).powf(1.0 / k) };
            let end = s * r.between(1.0, 8.0);
            (life.min(end), life < end)
        };
        let (t, event): (Vec<f64>, Vec<bool>) = (0..3 * rows).map(follow).unzip();
        let model = model! {
            data t = t, event = event;
            param p in 0..1, k > 0, s > 0;
            let d = Mixture(p => Point(INFINITY), _ => Weibull(k, s));
            if event { t ~ d; } else { t.. ~ d; }
        };
        (model, vec![p, k, s])
    }),
];

const OTHERS: &[(&str, Simulation)] = &[
    ("gamma by mean and sd", |rows, r| {
        let (m, k) = (r.size(1e-6, 1e6), r.size(0.5, 100.0));
        let y = r.column(rows, |r| m * r.gamma(k) / k);
        let model = model! {
            data y = y;
            param m > 0, s > 0;
            y ~ Gamma(m * m / (s * s), m / (s * s));
        };
        (model, vec![m, m / k.sqrt()])
    }),
    ("ordered probit", |rows, r| {
        let (b, low, high) = (r.normal(), r.between(-1.0, 0.0), r.between(0.5, 1.5));
        let x = r.column(3 * rows, Random::normal);
        let grade = |z: f64| u8::from(z > low) + u8::from(z > high);
        let y: Vec<u8> = x.iter().map(|x| grade(b * x + r.normal())).collect();
        let model = model! {
            data x = x, y = y;
            param b, low, high;
            let below = |cut| cdf(Normal(0, 1), cut - b * x);
            y ~ Categorical([below(low), below(high) - below(low), _]);
        };
        (model, vec![b, low, high])
    }),
    ("shifted log-normal", |rows, r| {
        let (m, s) = (r.between(-9.0, 9.0), r.size(0.4, 1.0));
        let shift = 30.0 * r.normal() * m.exp();
        let y = r.column(3 * rows, |r| shift + (m + s * r.normal()).exp());
        let model = model! {
            data y = y;
            param shift < min(y), m, s > 0;
            loglik += ln_pdf(LogNormal(m, s), y - shift);
        };
        (model, vec![shift, m, s])
    }),
    ("a density typed out", |rows, r| {
        let s = r.size(1e-6, 1e6);
        let m = 100.0 * s * r.normal();
        let y = r.column(rows, |r| m + s * r.normal());
        let model = model! {
            data y = y;
            param m, s > 0;
            loglik += -0.5 * pow((y - m) / s, 2) - ln(s);
        };
        (model, vec![m, s])
    }),
];

fn survey(count: u64) -> Tally {
    let tallies = [CURVES, MIXTURES, OTHERS].concat().into_iter().map(|(name, simulate)| {
        let tally = trials(name, count, |r| simulate(r.size(30.0, 500.0) as usize, r));
        tally.print(name);
        tally
    });
    tallies.fold(Tally::default(), Tally::and)
}

#[test]
fn nearly_every_fit_reaches_its_optimum() {
    survey(6).assert_share_missed(0.01);
}

#[test]
#[ignore = "prints the table of docs/starts.md, and is slow unless optimised"]
fn table() {
    survey(100).assert_share_missed(0.01);
}
