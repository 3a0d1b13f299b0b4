//! Published analyses, fitted with no starting values and checked against R.

use wilks::{ErrorKind, Fit, Result, Table, model};
use wilks_tests::checks::{assert_ends, assert_refused, assert_relative};

/// Asserts the estimates of some names to 6 digits.
#[track_caller]
fn assert_estimates(fit: &Fit, expected: &[(&str, f64)]) {
    for &(name, value) in expected {
        assert_relative(fit[name], value, 1e-6);
    }
}

/// Aphids killed by rotenone, from Finney, Probit Analysis (1947). The control at dose 0 adds
/// nothing to the likelihood, so the expected values are those of R's `glm` without it.
mod dose_zero {
    use super::*;

    const DOSE: [f64; 6] = [0.0, 2.6, 3.8, 5.1, 7.7, 10.2];
    const TREATED: [u32; 6] = [49, 50, 48, 46, 49, 50];
    const KILLED: [u32; 6] = [0, 6, 16, 24, 42, 44];

    #[track_caller]
    fn assert_line(fit: &Fit, [a, b, se]: [f64; 3]) -> Result<()> {
        assert_estimates(fit, &[("a", a), ("b", b)]);
        assert_relative(fit.se("b")?, se, 1e-6);
        Ok(())
    }

    #[test]
    fn a_logit_in_log_dose_keeps_its_control() -> Result<()> {
        let fit = model! {
            data dose = DOSE, n = TREATED, killed = KILLED;
            param a, b;
            let p = logistic(a + b * ln(dose));
            killed ~ Binomial(n, p);
            report ln_ed50 = -a / b;
            report fitted = p;
        }?
        .fit()?;
        assert_line(&fit, [-4.886912276, 3.103545479, 0.3877178349])?;
        assert_relative(fit.log_likelihood(), -10.32222669, 1e-8);
        assert_ends(fit.interval("b", 0.95)?, 2.381507348, 3.907649376);
        // With no slope, the control shares the others' rate.
        let pooled = model! { data n = TREATED, y = KILLED; param p in 0..1; y ~ Binomial(n, p); };
        let fall = fit.log_likelihood() - pooled?.fit()?.log_likelihood();
        assert_relative(fit.lr_test(&[("b", 0.0)])?.statistic, 2.0 * fall, 1e-9);
        // From `MASS::dose.p`.
        assert_relative(fit.se("ln_ed50")?, 0.05168479668, 1e-6);
        let fitted = fit.column("fitted")?;
        assert_eq!((fitted.values[0], fitted.se[0]), (0.0, 0.0));
        Ok(())
    }

    #[test]
    fn so_do_single_outcomes_whose_slope_would_start_at_zero() -> Result<()> {
        let survivors = TREATED.iter().zip(KILLED).map(|(n, killed)| n - killed);
        let count: Vec<u32> = KILLED.into_iter().chain(survivors).collect();
        let lived: Vec<bool> = (0..12).map(|row| row >= 6).collect();
        let fit = model! {
            data dose = DOSE.repeat(2), lived, count;
            param a, b;
            lived ~ Bernoulli(logistic(a + b * ln(dose))) weight count;
        }?
        .fit()?;
        assert_line(&fit, [4.886912276, -3.103545479, 0.3877178349])
    }

    #[test]
    fn so_do_other_links() -> Result<()> {
        let (dose, n, killed) = (DOSE, TREATED, KILLED);
        let probit = model! {
            data dose, n, killed;
            param a, b;
            killed ~ Binomial(n, cdf(Normal(0, 1), a + b * ln(dose)));
        };
        assert_estimates(&probit?.fit()?, &[("a", -2.887463256), ("b", 1.829768102)]);
        let one_hit = model! {
            data dose, n, killed;
            param a, b;
            killed ~ Binomial(n, 1 - exp(-exp(a + b * ln(dose))));
        };
        assert_estimates(&one_hit?.fit()?, &[("a", -3.524934949), ("b", 1.932688090)]);
        let power_law = model! {
            data dose, killed;
            param a, b;
            killed ~ Poisson(exp(a + b * ln(dose)));
        };
        assert_line(&power_law?.fit()?, [1.055126762, 1.234743386, 0.2027629762])
    }

    #[test]
    fn so_does_a_slope_for_each_level() -> Result<()> {
        let batch: Vec<usize> = (0..12).map(|row| row / 6).collect();
        let fit = model! {
            data dose = DOSE.repeat(2), n = TREATED.repeat(2), killed = KILLED.repeat(2);
            data batch: factor;
            param a[batch], b[batch];
            killed ~ Binomial(n, logistic(a[batch] + b[batch] * ln(dose)));
        }?
        .fit()?;
        assert_estimates(&fit, &[("a[0]", -4.886912276), ("b[1]", 3.103545479)]);
        assert_relative(fit.se("b[1]")?, 0.3877178349, 1e-6);
        Ok(())
    }
}

#[test]
fn the_log_of_negative_data_names_its_row() {
    let (x, y) = ([2.0, -1.5, 3.0], [1.0, 2.0, 4.0]);
    let everywhere = model! { data x, y; param b; y ~ Normal(b * ln(x), 1); };
    assert_refused(everywhere, ErrorKind::Data, "`x` is -1.5 in row 2, but `ln` needs");
    let guarded =
        model! { data x, y; param b; y ~ Normal(if x > 0 { b * sqrt(x) } else { 0 }, 1); };
    let slope = (2f64.sqrt() + 4.0 * 3f64.sqrt()) / 5.0;
    assert_relative(guarded.unwrap().fit().unwrap()["b"], slope, 1e-9);
}

/// Treloar's puromycin data, from Bates and Watts (1988), against `nls`.
#[test]
fn michaelis_menten_by_group() -> Result<()> {
    let steps = [0.02, 0.06, 0.11, 0.22, 0.56, 1.1];
    let conc: Vec<f64> = (0..23).map(|row| steps[row / 2 % 6]).collect();
    let treated: Vec<u8> = (0..23).map(|row| u8::from(row < 12)).collect();
    let rate = [
        76, 47, 97, 107, 123, 139, 159, 152, 191, 201, 207, 200, 67, 51, 84, 86, 98, 115, 131, 124,
        144, 158, 160,
    ];
    let fit = model! {
        data conc, rate, treated: factor;
        param top[treated], k[treated] > 0, sigma > 0;
        rate ~ Normal(top[treated] * conc / (k[treated] + conc), sigma);
        report difference = k[1] - k[0];
    }?
    .fit()?;
    assert_estimates(&fit, &[("top[1]", 212.6837431), ("k[1]", 0.06412128), ("k[0]", 0.04770818)]);
    assert_relative(fit.lr_test(&[("difference", 0.0)])?.statistic, 1.991157365, 1e-7);
    Ok(())
}

/// Madsen's Copenhagen housing survey (1976), by influence alone, against `MASS::polr`.
#[test]
fn proportional_odds() -> Result<()> {
    let tenants = [282, 170, 175, 206, 189, 264, 79, 87, 229];
    let fit = model! {
        data tenants, satisfaction = [0, 1, 2].repeat(3);
        data influence: factor = [0, 0, 0, 1, 1, 1, 2, 2, 2];
        param low, medium, b[influence] baseline;
        let below = |cut| logistic(cut - b[influence]);
        satisfaction ~ Categorical([below(low), below(medium) - below(low), _]) weight tenants;
    }?
    .fit()?;
    assert_estimates(&fit, &[("low", -0.20137628), ("medium", 0.94847547), ("b[2]", 1.24867215)]);
    assert_relative(fit.log_likelihood(), -1771.707756, 1e-9);
    Ok(())
}

/// Luteinizing hormone, from Diggle, Time Series (1990), against `arima`.
#[test]
fn an_exact_autoregression() -> Result<()> {
    let y = [
        2.4, 2.4, 2.4, 2.2, 2.1, 1.5, 2.3, 2.3, 2.5, 2.0, 1.9, 1.7, 2.2, 1.8, 3.2, 3.2, 2.7, 2.2,
        2.2, 1.9, 1.9, 1.8, 2.7, 3.0, 2.3, 2.0, 2.0, 2.9, 2.9, 2.7, 2.7, 2.3, 2.6, 2.4, 1.8, 1.7,
        1.5, 1.4, 2.1, 3.3, 3.5, 3.5, 3.1, 2.6, 2.1, 3.4, 3.0, 2.9,
    ];
    let fit = model! {
        data first: scalar = y[0], before = &y[..47], now = &y[1..];
        param mu, phi in -1..1, sigma > 0;
        first ~ Normal(mu, sigma / sqrt(1 - phi * phi));
        now ~ Normal(mu + phi * (before - mu), sigma);
    }?
    .fit()?;
    assert_estimates(&fit, &[("mu", 2.41328538), ("phi", 0.57392453)]);
    assert_relative(fit.log_likelihood(), -29.37916239, 1e-8);
    Ok(())
}

/// Upton's first theophylline subject, from Boeckmann, Sheiner and Beal (1994), against `SSfol`.
#[test]
fn one_compartment_after_an_oral_dose() -> Result<()> {
    let time = [0.0, 0.25, 0.57, 1.12, 2.02, 3.82, 5.1, 7.03, 9.05, 12.12, 24.37];
    let conc = [0.74, 2.84, 6.57, 10.5, 9.66, 8.58, 8.36, 7.47, 6.89, 5.94, 3.28];
    let fit = model! {
        data time, conc;
        param elimination > 0, gap > 0, volume > 0, sigma > 0;
        let absorption = elimination + gap;
        ode {
            gut(0) = 4.02;  body(0) = 0;
            dgut/dt = -absorption * gut;
            dbody/dt = absorption * gut - elimination * body;
        }
        conc ~ Normal(body(time) / volume, sigma);
        report clearance = elimination * volume;
    }?
    .fit()?;
    assert_estimates(&fit, &[("elimination", 0.05395454657), ("clearance", 0.01992348504)]);
    assert_relative(fit.log_likelihood(), -10.42435788, 1e-7);
    Ok(())
}

/// A Poisson rate for each cell is the cell's mean.
#[test]
fn an_interaction_has_a_level_for_each_combination() -> Result<()> {
    let table = Table::from_csv("wool,load,breaks\nB,1,4\nA,2,7\nA,1,2\nB,1,9\nA,2,3\n")?;
    let cell = table.interaction(&["wool", "load"])?;
    assert_eq!(cell.levels(), ["A:1", "A:2", "B:1"]);
    let fit = model! {
        data cell: factor;
        data breaks from table;
        param rate[cell] > 0;
        breaks ~ Poisson(rate[cell]);
    }?
    .fit()?;
    assert_estimates(&fit, &[("rate[A:1]", 2.0), ("rate[A:2]", 5.0), ("rate[B:1]", 6.5)]);

    let table = Table::from_csv("a,b,c\nx:y,z,1\nx,y:z,NA\n")?;
    assert_refused(table.interaction(&["a", "b"]), ErrorKind::Data, "both spelt `x:y:z`");
    let cell = table.interaction(&["a", "c"])?;
    let gapped = model! { data cell: factor; param u[cell]; loglik += u[cell]; };
    assert_refused(gapped, ErrorKind::Data, "(column `a:c`) is missing in row 2");
    Ok(())
}

/// Against the standard library, and the textbook derivatives.
#[test]
fn inverse_functions_have_their_values_and_slopes() -> Result<()> {
    for x in [-0.999f64, -1e-9, 0.0, 0.4] {
        let fit = model! {
            data x: scalar;
            param a;
            x ~ Normal(a, 1);
            report sine = asin(a);
            report cosine = acos(a);
            report hyperbolic_sine = asinh(a);
            report hyperbolic_cosine = acosh(a + 2);
            report hyperbolic_tangent = atanh(a);
        }?
        .fit()?;
        let (a, gap) = (fit["a"], 1.0 - x * x);
        for (name, value, slope) in [
            ("sine", a.asin(), gap.powf(-0.5)),
            ("cosine", a.acos(), gap.powf(-0.5)),
            ("hyperbolic_sine", a.asinh(), (1.0 + x * x).powf(-0.5)),
            ("hyperbolic_cosine", (a + 2.0).acosh(), ((x + 1.0) * (x + 3.0)).powf(-0.5)),
            ("hyperbolic_tangent", a.atanh(), gap.recip()),
        ] {
            assert_relative(fit[name], value, 1e-12);
            assert_relative(fit.se(name)?, slope, 1e-8);
        }
    }
    Ok(())
}

#[test]
fn a_likelihood_without_rows_has_no_bic() -> Result<()> {
    let fit = model! { param p in 0..1; loglik += 3 * ln(p) + 7 * ln(1 - p); }?.fit()?;
    assert_relative(fit["p"], 0.3, 1e-9);
    assert!(fit.bic().is_nan());
    assert!(!wilks::compare(&[("only", &fit)])?.plot()?.to_svg().contains("NaN"));
    Ok(())
}
