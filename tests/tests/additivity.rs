//! For every family, probabilities and means add up over a split, wherever it falls. A narrow part
//! and a wide one are found by different methods, so each checks the other.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks::{Model, Result, model};
use wilks_tests::surface::{assert_close, evaluate};

const TRIALS: usize = 100;

/// A function from a range and the width of an exposure window to a model of them.
type OfRange<'a> = &'a dyn Fn(f64, f64, f64) -> Result<Model<'static>>;

struct Trial {
    theta: [f64; 2],
    /// Three rising values in the support.
    cuts: [f64; 3],
    width: f64,
}

/// Parameters from 0.2 to 30, windows from 1e-9 to 30 wide, and values up to `top`.
fn trials(top: f64, is_discrete: bool) -> impl Iterator<Item = Trial> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut draw = move |lo: f64, hi: f64| random.random_range(lo.ln()..hi.ln()).exp();
    let trial = move || {
        let mut end = 0.0;
        let cuts = [1e-3, 1e-9, 1e-4].map(|least| {
            let step = draw(least, 0.33) * top;
            end += if is_discrete { step.ceil() } else { step };
            end
        });
        Trial { theta: [draw(0.2, 30.0), draw(0.2, 30.0)], cuts, width: draw(1e-7, 0.3) * top }
    };
    std::iter::repeat_with(trial).take(TRIALS)
}

fn check_probabilities(of: OfRange, trial: &Trial, width: f64) {
    let [a, b, c] = trial.cuts;
    let [whole, left, right] = [(a, c), (a, b), (b, c)]
        .map(|(lo, hi)| evaluate(&of(lo, hi, width).unwrap(), &trial.theta));
    let at = format!("at {:?} on {:?} with a width of {width}, it", trial.theta, trial.cuts);
    let level = left.0.max(right.0);
    if level < -1e5 {
        return assert!(whole.0 < -9e4, "{at} is {}", whole.0);
    }
    let sum = level + ((left.0 - level).exp() + (right.0 - level).exp()).ln();
    assert_close(&at, whole.0, sum, 1e-9);
    for i in 0..2 {
        let parts = [&left, &right].into_iter().filter(|part| part.0 - sum > -50.0);
        let slope = parts.map(|part| (part.0 - sum).exp() * part.1[i]).sum();
        assert_close(&format!("{at}s slope"), whole.1[i], slope, 1e-7);
    }
}

macro_rules! families {
    ($($name:ident: $distribution:tt, $top:expr, $is_discrete:expr;)+) => {$(
        #[test]
        fn $name() {
            let window = |lo: f64, hi: f64, _| {
                model! { data lo: scalar, hi: scalar; param a, b; lo..hi ~ $distribution; }
            };
            let delay = |lo: f64, hi: f64, width: f64| model! {
                data lo: scalar, hi: scalar, width: scalar;
                param a, b;
                (lo..hi) - (0..width) ~ $distribution;
            };
            // The mean of the whole range, less the mean of its parts' means.
            let gap = |[lo, cut, hi]: [f64; 3]| model! {
                data lo: scalar, cut: scalar, hi: scalar;
                param a, b;
                let d = $distribution;
                let whole = d.truncated(lo..hi);
                let share = sf(whole, cut);
                loglik += mean(whole) - (1 - share) * mean(d.truncated(lo..cut)) - share * mean(d.truncated(cut..hi));
            };
            for trial in trials($top, $is_discrete) {
                check_probabilities(&window, &trial, 0.0);
                check_probabilities(&delay, &trial, trial.width);
                let [lo, cut, hi] = trial.cuts;
                let likely = |lo, hi| evaluate(&window(lo, hi, 0.0).unwrap(), &trial.theta).0 > -500.0;
                if likely(lo, cut) && likely(cut, hi) {
                    let cuts = [lo, cut - if $is_discrete { 0.5 } else { 0.0 }, hi];
                    let found = evaluate(&gap(cuts).unwrap(), &trial.theta).0 / hi;
                    assert_close(&format!("at {:?} on {cuts:?}, it", trial.theta), found, 0.0, 1e-9);
                }
            }
        }
    )+};
}

families! {
    normal: (Normal(a, b)), 100.0, false;
    student: (StudentT(a, 3, b)), 100.0, false;
    cauchy: (Cauchy(a, b)), 100.0, false;
    logistic: (Logistic(a, b)), 100.0, false;
    laplace: (Laplace(a, b)), 100.0, false;
    gumbel: (Gumbel(a, b)), 100.0, false;
    extreme_value: (Gev(5, a, ln(b) / 3)), 100.0, false;
    exponential: (Exponential(a / b)), 100.0, false;
    gamma: (Gamma(a, b)), 100.0, false;
    inverse_gamma: (InverseGamma(a, b)), 100.0, false;
    log_normal: (LogNormal(ln(a), b / 10)), 100.0, false;
    weibull: (Weibull(a, b)), 100.0, false;
    log_logistic: (LogLogistic(a, b)), 100.0, false;
    pareto: (GeneralizedPareto(a, ln(b) / 3)), 100.0, false;
    beta: (Beta(a, b)), 1.0, false;
    uniform: (Uniform(a, a + b)), 100.0, false;
    binomial: (Binomial(200, a / (a + b))), 100.0, true;
    beta_binomial: (BetaBinomial(200, a, b)), 100.0, true;
    poisson: (Poisson(a * b)), 100.0, true;
    negative_binomial: (NegativeBinomial(a, b)), 100.0, true;
    geometric: (Geometric(a / (a + b))), 100.0, true;
}
