//! Every family, plain, censored and as a regression, over wide ranges and 10 to 10,000 rows.

use std::f64::consts::PI;

use rand::Rng;
use rand_distr as rd;
use wilks::{Model, Result, model};

use crate::trial::{Random, Simulated, Tally, trials};

type Built = Result<Model<'static>>;

/// A regression moves the first parameter.
struct Family {
    name: &'static str,
    link: &'static str,
    is_discrete: bool,
    parameters: fn(&mut Random) -> Vec<f64>,
    draw: fn(&[f64], &mut Random) -> f64,
    plain: fn(Vec<f64>) -> Built,
    censored: fn(Vec<f64>, Vec<f64>) -> Built,
    regression: fn(Vec<f64>, Vec<f64>, Vec<f64>) -> Built,
}

/// Each entry has a family, its link, its range operator, its parameters, their values and a draw.
macro_rules! families {
    ($($family:ident $arguments:tt, $link:ident, $range:tt,
       $first:ident [$($first_bound:tt)*] $(, $name:ident [$($bound:tt)*])*:
       |$r:ident| $parameters:expr => $draw:expr;)+) => {
        [$(Family {
            name: stringify!($family),
            link: stringify!($link),
            is_discrete: stringify!($range).len() == "..=".len(),
            parameters: |$r| $parameters.into(),
            draw: |theta, $r| {
                let &[$first $(, $name)*] = theta else { unreachable!() };
                $draw
            },
            plain: |y| model! {
                data y = y;
                param $first $($first_bound)* $(, $name $($bound)*)*;
                y ~ $family $arguments;
            },
            censored: |lo, hi| model! {
                data lo = lo, hi = hi;
                param $first $($first_bound)* $(, $name $($bound)*)*;
                lo $range hi ~ $family $arguments;
            },
            regression: |y, x, z| model! {
                data y = y, x = x, z = z;
                param b0, b1, b2 $(, $name $($bound)*)*;
                let identity = |eta| eta;
                let $first = $link(identity(b0 + b1 * x + b2 * z));
                y ~ $family $arguments;
            },
        }),+]
    };
}

/// A location up to a thousand scales from 0, and a scale.
fn located(r: &mut Random) -> [f64; 2] {
    let scale = r.size(1e-6, 1e6);
    [scale * r.normal() * r.size(0.1, 1e3), scale]
}

fn beta(mean: f64, total: f64, r: &mut Random) -> f64 {
    r.0.sample(rd::Beta::new(mean * total, (1.0 - mean) * total).unwrap())
}

fn binomial(p: f64, r: &mut Random) -> f64 {
    r.0.sample(rd::Binomial::new(20, p).unwrap()) as f64
}

fn logit(p: f64) -> f64 {
    (p / (1.0 - p)).ln()
}

const FAMILIES: [Family; 25] = families! {
    Normal(mu, s), identity, .., mu [], s [> 0]: |r| located(r) => mu + s * r.normal();
    StudentT(nu, mu, s), identity, .., mu [], s [> 0], nu [> 0]:
        |r| [&located(r)[..], &[r.size(1.0, 50.0)]].concat()
        => mu + s * r.normal() / (2.0 * r.gamma(nu / 2.0) / nu).sqrt();
    Cauchy(mu, s), identity, .., mu [], s [> 0]: |r| located(r) => mu + s * (PI * r.unit()).tan();
    Logistic(mu, s), identity, .., mu [], s [> 0]: |r| located(r) => mu + s * logit(r.unit());
    Laplace(mu, s), identity, .., mu [], s [> 0]:
        |r| located(r) => mu + s * (r.unit() / r.unit()).ln();
    Gumbel(mu, s), identity, .., mu [], s [> 0]: |r| located(r) => mu - s * (-r.unit().ln()).ln();
    Gev(mu, s, xi), identity, .., mu [], s [> 0], xi []:
        |r| [&located(r)[..], &[r.between(-0.45, 0.8)]].concat()
        => mu + s * ((-r.unit().ln()).powf(-xi) - 1.0) / xi;

    Exponential(rate), exp, .., rate [> 0]: |r| [r.size(1e-6, 1e6)] => -r.unit().ln() / rate;
    Gamma(k, rate), exp, .., rate [> 0], k [> 0]:
        |r| [r.size(1e-6, 1e6), r.size(0.1, 1e3)] => r.gamma(k) / rate;
    InverseGamma(k, s), exp, .., s [> 0], k [> 0]:
        |r| [r.size(1e-6, 1e6), r.size(0.3, 1e3)] => s / r.gamma(k);
    LogNormal(mu, s), identity, .., mu [], s [> 0]:
        |r| [r.between(-14.0, 14.0), r.size(0.01, 4.0)] => (mu + s * r.normal()).exp();
    Weibull(k, s), exp, .., s [> 0], k [> 0]:
        |r| [r.size(1e-6, 1e6), r.size(0.2, 50.0)] => s * (-r.unit().ln()).powf(1.0 / k);
    LogLogistic(k, s), exp, .., s [> 0], k [> 0]:
        |r| [r.size(1e-6, 1e6), r.size(0.3, 50.0)] => s * (logit(r.unit()) / k).exp();
    GeneralizedPareto(s, xi), exp, .., s [> 0], xi []:
        |r| [r.size(1e-6, 1e6), r.between(-0.45, 1.2)] => s * (r.unit().powf(-xi) - 1.0) / xi;
    Gompertz(k, rate), exp, .., rate [> 0], k []:
        |r| { let k = r.size(1e-4, 1e4); [k * r.size(1e-4, 10.0), k] }
        => (-k / rate * r.unit().ln()).ln_1p() / k;
    InverseGaussian(m, k), exp, .., m [> 0], k [> 0]:
        |r| { let m = r.size(1e-6, 1e6); [m, m * r.size(0.1, 1e3)] }
        => r.0.sample(rd::InverseGaussian::new(m, k).unwrap());

    Beta(m * phi, (1 - m) * phi), logistic, .., m [in 0..1], phi [> 0]:
        |r| [r.between(0.05, 0.95), r.size(2.0, 1e4)] => beta(m, phi, r);
    Uniform(0, top), exp, .., top [> 0]: |r| [r.size(1e-6, 1e6)] => top * r.unit();

    Bernoulli(p), logistic, ..=, p [in 0..1]: |r| [r.size(0.01, 0.99)] => f64::from(r.unit() < p);
    Binomial(20, p), logistic, ..=, p [in 0..1]: |r| [r.size(0.001, 0.99)] => binomial(p, r);
    BetaBinomial(20, m * phi, (1 - m) * phi), logistic, ..=, m [in 0..1], phi [> 0]:
        |r| [r.between(0.05, 0.95), r.size(0.5, 100.0)] => binomial(beta(m, phi, r), r);
    Poisson(rate), exp, ..=, rate [> 0]: |r| [r.size(0.02, 1e6)] => r.poisson(rate);
    NegativeBinomial(m, phi), exp, ..=, m [> 0], phi [> 0]:
        |r| [r.size(0.1, 1e5), r.size(0.1, 100.0)]
        => { let rate = m * r.gamma(phi) / phi; r.poisson(rate) };
    Geometric(p), logistic, ..=, p [in 0..1]:
        |r| [r.size(1e-5, 0.9)] => (r.unit().ln() / (-p).ln_1p()).floor();
    Categorical([w, 1, v]), exp, ..=, w [> 0], v [> 0]:
        |r| [r.size(0.1, 10.0), r.size(0.1, 10.0)]
        => { let u = r.unit() * (w + 1.0 + v); f64::from(u > w) + f64::from(u > w + 1.0) };
};

impl Family {
    fn plain(&self, rows: usize, r: &mut Random) -> Simulated {
        let theta = (self.parameters)(r);
        ((self.plain)(r.column(rows, |r| (self.draw)(&theta, r))), theta)
    }

    /// Up to four rows in five are seen only to lie below, between or above two other draws.
    fn censored(&self, rows: usize, r: &mut Random) -> Simulated {
        let (theta, share) = ((self.parameters)(r), r.between(0.2, 0.8));
        let step = f64::from(self.is_discrete);
        let window = |_| {
            let [y, a, b] = [(); 3].map(|()| (self.draw)(&theta, r));
            let (early, late) = (a.min(b), a.max(b));
            match r.unit() < share {
                false => (y, y),
                true if y <= early => (f64::NEG_INFINITY, early),
                true if y <= late => (early + step, late),
                true => (late + step, f64::INFINITY),
            }
        };
        let (lo, hi) = (0..rows).map(window).unzip();
        ((self.censored)(lo, hi), theta)
    }

    /// One covariate has any units and an offset, and the other marks a group.
    fn regression(&self, rows: usize, r: &mut Random) -> Simulated {
        let mut theta = (self.parameters)(r);
        let (level, effect, inverse): (f64, f64, fn(f64) -> f64) = match self.link {
            "exp" => (theta[0].ln(), 0.5, f64::exp),
            "logistic" => (logit(theta[0]), 0.7, |eta| 1.0 / (1.0 + (-eta).exp())),
            _ => (theta[0], theta[1] * r.size(0.1, 10.0), |eta| eta),
        };
        let (width, offset) = (r.size(1e-3, 1e3), 5.0 * r.normal());
        let (slope, gap) = (effect * r.normal() / width, effect * r.normal());
        let intercept = level - slope * width * offset;
        let x = r.column(rows, |r| width * (offset + r.normal()));
        let z: Vec<f64> = (0..rows).map(|row| (row % 2) as f64).collect();
        let y = x.iter().zip(&z).map(|(x, z)| {
            theta[0] = inverse(intercept + slope * x + gap * z);
            (self.draw)(&theta, r)
        });
        let model = (self.regression)(y.collect(), x, z);
        (model, [&[intercept, slope, gap], &theta[1..]].concat())
    }
}

type Form = fn(&Family, usize, &mut Random) -> Simulated;

fn survey(count: u64, most_rows: f64) -> Tally {
    let forms: [(&str, Form); 3] = [
        ("plain", Family::plain),
        ("censored", Family::censored),
        ("regression", Family::regression),
    ];
    let mut all = Tally::default();
    let only = std::env::var("FAMILY").ok();
    for family in FAMILIES.iter().filter(|own| only.as_ref().is_none_or(|only| only == own.name)) {
        let mut own = Tally::default();
        for (form, simulate) in forms {
            let simulate =
                |r: &mut Random| simulate(family, r.size(10.0, most_rows).round() as usize, r);
            own = own.and(trials(&format!("{} {form}", family.name), count, simulate));
        }
        own.print(family.name);
        all = all.and(own);
    }
    all
}

#[test]
fn nearly_every_fit_reaches_its_optimum() {
    survey(8, 500.0).assert_share_missed(0.005);
}

#[test]
#[ignore = "prints the table of docs/starts.md, and is slow unless optimised"]
fn table() {
    survey(100, 10_000.0).assert_share_missed(0.005);
}
