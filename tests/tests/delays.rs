//! Delays between two windows. Expected values are mpmath's at 60 digits: the probability of the
//! onset window, averaged over the exposure window by quadrature.

use rand::{Rng, SeedableRng};
use rand_distr::LogNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks::ErrorKind::Data;
use wilks::{Model, Result, model};
use wilks_tests::checks::assert_refused;
use wilks_tests::surface::assert_surface;

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// The ends of the exposure window, then of the onset window.
type Rows<'a> = &'a [[f64; 4]];

/// A function from rows to their model, in which the distribution has parameters `a` and `b`.
macro_rules! delays {
    ($dots:tt, $($distribution:tt)+) => {
        |rows: Rows| -> Result<Model<'static>> {
            let column = |end: usize| rows.iter().map(|row| row[end]).collect::<Vec<_>>();
            model! {
                data first = column(0);
                data last = column(1);
                data lo = column(2);
                data hi = column(3);
                param a, b;
                (lo $dots hi) - (first $dots last) ~ $($distribution)+;
            }
        }
    };
}

/// Windows of each width, apart and overlapping, as dates, and with open ends.
const ORDINARY: Rows = &[
    [0.0, 1.0, 4.0, 5.0],
    [0.0, 46.0, 47.0, 48.0],
    [20_000.0, 20_001.0, 20_002.0, 20_009.0],
    [3.0, 4.0, 3.0, 4.0],
    [0.0, 5.0, 2.0, 3.5],
    [0.0, 2.0, 6.0, INF],
    [0.0, 2.0, 1.0, NAN],
    [0.0, 2.0, NAN, 3.0],
];

/// Windows that are narrow or have no width, on either side and on both.
const NARROW: Rows = &[
    [0.0, 0.0, 4.0, 5.0],
    [0.0, 2.0, 4.0, 4.0],
    [1.0, 1.0, 4.5, 4.5],
    [0.0, 1e-9, 4.0, 5.0],
    [0.0, 2.0, 4.0, 4.000_000_001],
    [0.0, 1e-10, 3.0, 3.000_000_000_3],
    [0.0, 1e-3, 5.0, 5.001],
    [0.0, 0.0, 5.0, 5.000_000_01],
];

const FAR: Rows = &[[0.0, 1.0, 400.0, 401.0], [0.0, 0.001, 0.001, 0.003], [0.0, 3.0, 300.0, INF]];

#[track_caller]
fn check(of: &dyn Fn(Rows) -> Result<Model<'static>>, theta: [f64; 2], expected: &[f64]) {
    for (rows, &expected) in [ORDINARY, NARROW, FAR].into_iter().zip(expected) {
        assert_surface(of(rows), &theta, expected);
    }
}

#[test]
fn closed_forms() {
    let gamma = delays!(.., Gamma(a, b));
    check(&gamma, [5.8, 1.1], &[-21.21408396262, -82.19161747496, -759.8419115702]);
    check(&gamma, [0.3, 0.1], &[-13.90525063562, -92.89058942758, -82.58289812156]);
    check(
        &delays!(.., LogNormal(a, b)),
        [1.6, 0.4],
        &[-26.41182319987, -81.71483270225, -300.1638384082],
    );
    check(
        &delays!(.., Weibull(a, b)),
        [1.8, 6.0],
        &[-15.91877310263, -84.37888505748, -3052.208445012],
    );
    check(
        &delays!(.., Exponential(a / b)),
        [1.0, 4.0],
        &[-13.46315614703, -86.91829950144, -183.5840375769],
    );
}

#[test]
fn quadrature() {
    check(
        &delays!(.., LogLogistic(a, b)),
        [0.6, 4.0],
        &[-14.63748340821, -93.89487540361, -16.94013288943],
    );
    check(
        &delays!(.., Normal(a, b)),
        [4.0, 2.5],
        &[-14.19951419738, -83.17796333511, -19380.00607771],
    );
    check(
        &delays!(.., Laplace(a, b)),
        [3.3, 2.0],
        &[-14.21831854102, -82.71276911618, -357.1667514142],
    );
    check(&delays!(.., Uniform(a, b)), [0.4, 5.5], &[-14.64825749691, -81.01286465959]);
    let rows = &[[0.0, 0.5, 0.2, 1.2], [0.0, 1.0, 1.0, 1.5]];
    assert_surface(delays!(.., Beta(a, b))(rows), &[0.5, 0.3], -1.296897472752);
}

#[test]
fn a_mixture_of_delays() {
    let mixture = delays!(.., Mixture(a => Gamma(2, b), _ => Normal(5, 2).truncated(1.5..)));
    check(&mixture, [0.4, 1.5], &[-13.56904454355, -85.09628437952]);
}

/// A count k is in the onset window for the share of the exposure window that k days reach.
#[test]
fn a_delay_of_whole_days() {
    let rows = &[[0.0, 2.0, 4.0, 5.0]];
    assert_surface(delays!(.., Poisson(a * b))(rows), &[2.0, 1.5], -1.629453995848);
}

#[test]
fn inclusive_ends_add_a_day() {
    let rows = &[[0.0, 0.0, 4.0, 4.0], [1.0, 3.0, 3.0, 6.0]];
    assert_surface(delays!(..=, Gamma(a, b))(rows), &[5.8, 1.1], -2.57518858547);
}

#[test]
fn a_limit_counts_from_the_start_of_exposure() {
    let rows = &[[1.0, 2.0, 4.0, 5.0], [2.0, 5.0, 6.0, INF], [3.0, 3.0, 5.0, 5.0]];
    let gamma = delays!(.., Gamma(a, b).truncated(..8 - first));
    assert_surface(gamma(rows), &[5.8, 1.1], -4.026731814862);
    let other = delays!(.., LogLogistic(a, b).truncated(..8 - first));
    assert_surface(other(rows), &[3.0, 4.0], -3.370615747987);
}

/// While an epidemic grows, most exposures are recent, and only their short delays have ended.
#[test]
fn right_truncation_in_a_growing_epidemic() -> Result<()> {
    let (growth, today, median) = (0.2, 40.0, 5f64);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let incubation = LogNormal::new(median.ln(), 0.5).unwrap();
    let cases = std::iter::repeat_with(|| {
        let exposed = today + random.random::<f64>().ln() / growth;
        (exposed.floor(), (exposed + random.sample(incubation)).floor())
    });
    let (exposure, onset): (Vec<f64>, Vec<f64>) =
        cases.filter(|&(_, onset)| onset < today).take(3000).unzip();

    let fit = |today: f64| {
        model! {
            data exposure, onset, today: scalar;
            param mu, sigma > 0;
            let d = LogNormal(mu, sigma);
            (onset..=onset) - (exposure..=exposure) ~ d.truncated(..today - exposure);
            report median = quantile(d, 0.5);
        }?
        .fit()
    };
    let truncated = fit(today)?.interval("median", 0.95)?;
    assert!(truncated.contains(median) && truncated.upper - truncated.lower < 0.6, "{truncated:?}");
    let naive = fit(INF)?.interval("median", 0.999)?;
    assert!(naive.upper < median - 0.5, "{naive:?}");
    Ok(())
}

#[test]
fn bad_windows_name_their_row() {
    let gamma = delays!(.., Gamma(a, b).truncated(..10));
    for (row, cause) in [
        ([5.0, 6.0, 3.0, 5.0], "not after the exposure"),
        ([5.0, 5.0, 4.0, 4.0], "not after the exposure"),
        ([2.0, 1.0, 3.0, 4.0], "exposure window begins"),
        ([0.0, 1.0, 4.0, 3.0], "onset window begins"),
        ([NAN, 1.0, 3.0, 4.0], "row 2"),
        ([0.0, INF, 3.0, 4.0], "row 2"),
        ([0.0, 1.0, NAN, NAN], "open at both ends"),
        ([0.0, 1.0, 10.0, 11.0], "truncation range"),
    ] {
        for words in ["row 2", cause] {
            assert_refused(gamma(&[[0.0, 1.0, 4.0, 5.0], row]), Data, words);
        }
    }
}
