//! Mixtures, inflated zeros, hurdles and cures. Expected values are mpmath's at 60 digits, unless
//! a test gives a closed form.

use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks::ErrorKind::Data;
use wilks::{Result, model};
use wilks_tests::checks::{assert_refused, assert_relative};
use wilks_tests::surface::{assert_close, assert_surface, evaluate};

const Y: [f64; 6] = [-1.2, 0.3, 0.9, 2.5, 4.1, 60.0];
const COUNTS: [u8; 7] = [0, 0, 0, 1, 2, 4, 7];

#[test]
fn weights_as_typed_as_logits_and_normalised() {
    let (y, expected) = (Y, -1476.12003666);
    let plain =
        model! { data y; param w, a, s, b, t; y ~ Mixture(w => Normal(a, s), _ => Normal(b, t)); };
    assert_surface(plain, &[0.3, 0.5, 1.1, 3.0, 0.8], expected);
    let logit = model! { data y; param z, a; y ~ Mixture(logistic(z) => Normal(a, 1.1), _ => Normal(3, 0.8)); };
    assert_surface(logit, &[(0.3f64 / 0.7).ln(), 0.5], expected);
    let scaled =
        model! { data y; param u, v; y ~ Mixture(u => Normal(0.5, 1.1), v => Normal(3, 0.8)); };
    assert_surface(scaled, &[1.5, 3.5], expected);
}

#[test]
fn three_arms_flat_and_nested() {
    let (y, expected) = (Y, -20.59887631011);
    let flat = model! {
        data y;
        param p, q, shape;
        y ~ Mixture(p => Normal(0, 1), q => Gamma(shape, 0.5), _ => Cauchy(1, 2));
    };
    assert_surface(flat, &[0.2, 0.4, 2.0], expected);
    let nested = model! {
        data y;
        param p, q, shape;
        y ~ Mixture(p => Normal(0, 1), _ => Mixture(q => Gamma(shape, 0.5), _ => Cauchy(1, 2)));
    };
    assert_surface(nested, &[0.2, 0.5, 2.0], expected);
}

/// With r the ratio of two arms' densities, a weight of 0 has the slope r − 1 and bend −(r − 1)².
#[test]
fn weights_may_rest_on_zero_and_one() -> Result<()> {
    let pair = model! { param w, m; 2 ~ Mixture(w => Normal(m, 1), _ => Normal(0, 1)); }?;
    let triple = model! {
        param w, m;
        2 ~ Mixture(w => Normal(m, 1), 0.5 * (1 - w) => Normal(0, 1), _ => Normal(4, 1));
    }?;
    let (ratio, constant) = (1.5f64.exp(), -0.5 * std::f64::consts::TAU.ln());
    for model in [pair, triple] {
        for (w, value, slope, in_mean, across) in [
            (0.0, -2.0, ratio - 1.0, 0.0, ratio),
            (1e-14, -2.0, ratio - 1.0, 0.0, ratio),
            (1.0, -0.5, 1.0 - 1.0 / ratio, 1.0, 1.0 / ratio),
        ] {
            let ((found, gradient), hessian) =
                (evaluate(&model, &[w, 1.0]), model.hessian(&[w, 1.0])?);
            assert_close("the value", found, constant + value, 1e-12);
            assert_close("the slope in w", gradient[0], slope, 1e-12);
            assert_close("the slope in m", gradient[1], in_mean, 1e-12);
            assert_close("the bend in w", hessian[(0, 0)], slope * slope, 1e-11);
            assert_close("the bend across", -hessian[(0, 1)], across, 1e-11);
        }
        assert_eq!(evaluate(&model, &[-0.01, 1.0]).0, f64::NEG_INFINITY);
    }

    let y = [1, 2, 2, 3, 0, 4];
    let model = model! { data y; param p in 0..1, rate > 0; y ~ Mixture(p => Point(0), _ => Poisson(rate)); }?;
    let fit = model.fix("rate", 1.0)?.fit()?;
    assert_eq!(fit["p"], 0.0);
    Ok(())
}

#[test]
fn inflated_zeros_and_hurdles() -> Result<()> {
    let y = COUNTS;
    let inflated =
        model! { data y; param p, rate; y ~ Mixture(p => Point(0), _ => Poisson(rate)); };
    assert_surface(inflated, &[0.3, 2.5], -14.08119153951);
    let hurdle = model! {
        data y;
        param p in 0..1, mu > 0;
        y ~ Mixture(p => Point(0), _ => NegativeBinomial(mu, 2).truncated(1..));
    };
    assert_surface(hurdle.clone(), &[0.3, 2.5], -13.39418676464);
    assert_relative(hurdle?.fit()?["p"], 3.0 / 7.0, 1e-8);
    Ok(())
}

/// The likelihood then factors: the share of zeros, and a Normal on the other values.
#[test]
fn a_point_alone_accounts_for_its_value() -> Result<()> {
    let y = COUNTS;
    let model = model! {
        data y;
        param p in 0..1, mu, sigma > 0;
        y ~ Mixture(p => Point(0), _ => Normal(mu, sigma));
    }?;
    let fit = model.fit()?;
    assert_relative(fit["p"], 3.0 / 7.0, 1e-8);
    assert_relative(fit["mu"], 3.5, 1e-8);
    assert_relative(fit["sigma"], 5.25f64.sqrt(), 1e-8);
    Ok(())
}

#[test]
fn an_open_end_includes_the_cured() {
    let (lo, hi) = ([1.0, 2.0, 50.0, 0.0, 3.0], [1.0, f64::NAN, f64::INFINITY, 2.0, 4.0]);
    let expected = -6.79948457215;
    let model = model! {
        data lo, hi;
        param cure, shape, scale;
        lo..hi ~ Mixture(cure => Point(INFINITY), _ => Weibull(shape, scale));
    };
    assert_surface(model, &[0.3, 1.5, 3.0], expected);
}

#[test]
fn a_truncated_mixture() {
    let (lo, hi) = ([1.0, 2.0, -5.0], [1.0, f64::NAN, 0.5]);
    let model = model! {
        data lo, hi;
        param w, a;
        lo..hi ~ Mixture(w => Normal(a, 1), _ => Gamma(3, 1)).truncated(-1..4);
    };
    assert_surface(model, &[0.3, 0.5], -3.914326301794);
}

#[test]
fn moments_and_quantiles() {
    macro_rules! of {
        ($function:ident($($argument:tt)?), $($arms:tt)+) => {
            model! { param w, a; loglik += $function(Mixture($($arms)+) $(, $argument)?); }
        };
    }
    let theta = &[0.3, 2.0];
    let [mean, sd, lower, _] = [0.8, 2.24944437584, -2.210428394248, 3.144564679557];
    assert_surface(of!(mean(), w => Normal(-a, 1), _ => Gamma(a, 1)), theta, mean);
    assert_surface(of!(sd(), w => Normal(-a, 1), _ => Gamma(a, 1)), theta, sd);
    assert_surface(of!(quantile(0.125), w => Normal(-a, 1), _ => Gamma(a, 1)), theta, lower);

    // Beside a point, the median is the exponential's quantile at the share that is left.
    assert_surface(of!(quantile(0.2), w => Point(0), _ => Exponential(a)), theta, 0.0);
    assert_surface(
        of!(quantile(0.5), w => Point(0), _ => Exponential(a)),
        theta,
        1.4f64.ln() / 2.0,
    );
    let cured = of!(quantile(0.5), w => Point(INFINITY), _ => Exponential(a));
    assert_surface(cured, theta, 3.5f64.ln() / 2.0);
    let never = model! {
        param w, a;
        let d = Mixture(w => Point(INFINITY), _ => Exponential(a));
        loglik += w * a + 1 / quantile(d, 0.8) + 1 / mean(d);
    };
    assert_relative(evaluate(&never.unwrap(), theta).0, 0.6, 1e-15);
}

#[test]
fn starts_separate_three_arms() -> Result<()> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let arms = [(-4.0, 0.5), (0.0, 1.0), (0.0, 1.0), (6.0, 1.5), (0.0, 1.0)];
    let draw = |(mean, sd): (f64, f64)| mean + sd * random.sample::<f64, _>(StandardNormal);
    let y: Vec<f64> = arms.into_iter().cycle().take(1000).map(draw).collect();
    let model = model! {
        data y;
        param p in 0..1, q in 0..1, a, b, c, s > 0, t > 0, u > 0;
        y ~ Mixture(p => Normal(a, s), q => Normal(b, t), _ => Normal(c, u));
    }?;
    let fit = model.fit()?;
    let mut means = [fit["a"], fit["b"], fit["c"]];
    means.sort_by(f64::total_cmp);
    for (found, truth) in means.into_iter().zip([-4.0, 0.0, 6.0]) {
        assert!((found - truth).abs() < 0.35, "{fit}");
    }
    Ok(())
}

#[test]
fn values_and_weights_that_no_arm_allows() {
    let y = [0.0, -1.0];
    let model = model! { data y; param p, k; y ~ Mixture(p => Point(0), _ => Gamma(k, 1)); };
    for words in ["row 2", "every arm"] {
        assert_refused(model.clone(), Data, words);
    }
    let (y, w) = ([0.0, 1.0], [0.2, 0.7]);
    let model = model! {
        data y, w;
        param m;
        y ~ Mixture(0.5 => Normal(m, 1), w => Normal(0, 1), _ => Normal(0, 2));
    };
    for words in ["row 2", "add up to at most 1"] {
        assert_refused(model.clone(), Data, words);
    }
}

/// Groups this far apart share no rows, so each arm's centre is its group's mean.
#[test]
fn two_near_groups_are_told_apart_beside_a_far_one() -> Result<()> {
    for (sizes, centres) in
        [([16, 28, 56], [4.0, 60.0, 2000.0]), ([30, 18, 52], [3.0, 45.0, 900.0])]
    {
        let group = |at: usize| {
            (0..sizes[at]).map(move |row| centres[at] + [-2.0, 2.0, -1.0, 1.0][row % 4])
        };
        let y: Vec<f64> = (0..3).flat_map(group).collect();
        let counts = model! {
            data y;
            param p in 0..1, q in 0..1, a > 0, b > 0, c > 0;
            y ~ Mixture(p => Poisson(a), q => Poisson(b), _ => Poisson(c));
        }?;
        let measures = model! {
            data y;
            param p in 0..1, q in 0..1, a, b, c, s > 0, t > 0, u > 0;
            y ~ Mixture(p => Normal(a, s), q => Normal(b, t), _ => Normal(c, u));
        }?;
        for fit in [counts.fit()?, measures.fit()?] {
            let mut found = [fit["a"], fit["b"], fit["c"]];
            found.sort_by(f64::total_cmp);
            (0..3).for_each(|at| assert_relative(found[at], centres[at], 1e-6));
        }
    }
    Ok(())
}
