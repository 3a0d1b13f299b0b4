//! Information criteria, and which fits may be compared.

use wilks::ErrorKind::Usage;
use wilks::{Fit, Result, compare, lr_test, model};
use wilks_tests::checks::{assert_refused, assert_relative};

const GROWTH: [f64; 6] = [12., 15., 21., 34., 55., 90.];
const COUNTS: [f64; 6] = [2., 0., 2., 1., 2., 1.];

fn normal(y: &[f64]) -> Result<Fit<'_>> {
    model! { data y; param mu, sigma > 0; y ~ Normal(mu, sigma); }?.fit()
}

fn poisson(y: &[f64]) -> Result<Fit<'_>> {
    model! { data y; param rate > 0; y ~ Poisson(rate); }?.fit()
}

fn custom(y: &[f64]) -> Result<Fit<'_>> {
    model! { data y; param rate > 0; loglik += ln(rate) - rate * y; }?.fit()
}

fn pair(first: &Fit, second: &Fit) -> Result<wilks::Comparison> {
    compare(&[("first", first), ("second", second)])
}

/// The two AICs are from mpmath, and the rest follows from the definitions.
#[test]
fn fits_are_ranked_by_aic() -> Result<()> {
    let lognormal =
        model! { data t = GROWTH; param mu, sigma > 0; t ~ LogNormal(mu, sigma); }?.fit()?;
    let table = compare(&[("normal", &normal(&GROWTH)?), ("lognormal", &lognormal)])?;
    let [best, other] = &table.rows[..] else { panic!("there are two rows") };
    assert_eq!((table.best().name.as_str(), best.k, table.n), ("lognormal", 2.0, 6.0));
    assert_relative(best.aic.value, 57.478323, 1e-7);
    assert_relative(best.aicc.value, 57.478323 + 4.0, 1e-7);
    assert_relative(best.bic.value, 57.478323 - 4.0 + 2.0 * 6f64.ln(), 1e-7);
    let difference = 60.751478 - 57.478323f64;
    assert_relative(other.aic.difference, difference, 1e-6);
    assert_relative(other.aic.weight, 1.0 / (1.0 + (difference / 2.0).exp()), 1e-6);
    assert_eq!(normal(&GROWTH[..3])?.aicc(), f64::INFINITY);
    Ok(())
}

#[test]
fn the_same_observations_compare_however_they_are_written() -> Result<()> {
    let plain = poisson(&COUNTS)?;
    let weighted = model! {
        data y = [2, 7, 1, 0], times = [3, 0, 2, 1];
        param rate > 0;
        y ~ Poisson(rate) weight times;
    }?;
    let branched = model! {
        data y = COUNTS, is_early = [1, 1, 0, 0, 0, 1];
        param rate > 0;
        if is_early { y ~ Poisson(rate); } else { y ~ Poisson(rate); }
    }?;
    let split = model! {
        data early = &COUNTS[..2], late = &COUNTS[2..];
        param rate > 0;
        early ~ Poisson(rate);
        late ~ Poisson(rate);
    }?;
    for other in
        [poisson(&[0., 1., 1., 2., 2., 2.])?, weighted.fit()?, branched.fit()?, split.fit()?]
    {
        assert!(pair(&plain, &other)?.rows[1].aic.difference < 1e-9);
    }
    let binned = model! { data y = COUNTS; param rate > 0; y..y + 1 ~ Exponential(rate); }?;
    assert_eq!(pair(&binned.fit()?, &plain)?.best().name, "second");
    Ok(())
}

#[test]
fn different_observations_are_refused() -> Result<()> {
    let plain = normal(&GROWTH)?;
    assert_refused(pair(&plain, &normal(&GROWTH[1..])?), Usage, "n is 6 against 5");
    assert_refused(pair(&plain, &normal(&GROWTH.map(|y| y / 10.0))?), Usage, "values differ");
    assert_refused(pair(&plain, &poisson(&GROWTH)?), Usage, "densities");
    assert_refused(lr_test(&poisson(&GROWTH)?, &plain), Usage, "densities");
    assert_refused(pair(&poisson(&COUNTS)?, &poisson(&[2., 0., 2., 1., 1., 1.])?), Usage, "differ");

    let y = GROWTH;
    let logs = model! { data y; param mu, sigma > 0; ln(y) ~ Normal(mu, sigma); }?.fit()?;
    assert_refused(
        pair(&plain, &logs),
        Usage,
        "`first` and `second` are of different observations",
    );
    let jacobian = model! {
        data y;
        param mu, sigma > 0;
        ln(y) ~ Normal(mu, sigma);
        loglik += -ln(y);
    }?;
    assert_refused(pair(&logs, &jacobian.fit()?), Usage, "different constants");
    let censored = model! {
        data y;
        param mu, sigma > 0;
        if y < 60 { y ~ Normal(mu, sigma); } else { y.. ~ Normal(mu, sigma); }
    }?;
    assert_refused(pair(&plain, &censored.fit()?), Usage, "values differ");

    assert_refused(compare(&[]), Usage, "no fits");
    assert_refused(compare(&[("same", &plain), ("same", &plain)]), Usage, "named `same`");
    Ok(())
}

#[test]
fn a_custom_likelihood_compares_by_its_data() -> Result<()> {
    let own = custom(&GROWTH)?;
    let built_in = model! { data y = GROWTH; param rate > 0; y ~ Exponential(rate); }?.fit()?;
    assert!(pair(&own, &built_in)?.rows[1].aic.difference < 1e-9);
    let trend = model! {
        data y = GROWTH, x = 0..6;
        param a, b;
        loglik += a + b * x - exp(a + b * x) * y;
    }?;
    assert_eq!(lr_test(&own, &trend.fit()?)?.df, 1.0);
    let tenths = GROWTH.map(|y| y / 10.0);
    for other in [custom(&tenths)?, normal(&tenths)?] {
        assert_refused(pair(&own, &other), Usage, "declare the same data in both");
    }
    Ok(())
}
