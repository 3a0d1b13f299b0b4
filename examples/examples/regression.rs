//! A straight line by maximum likelihood: least squares, four tests, and a negative AIC.
//!
//! `cargo run --release --example regression`

use wilks::{Fit, Plot, Result, model};

/// Cars' speeds in mph and stopping distances in feet, from Ezekiel (1930), as in R's `cars`.
const SPEED: [u8; 50] = [
    4, 4, 7, 7, 8, 9, 10, 10, 10, 11, 11, 12, 12, 12, 12, 13, 13, 13, 13, 14, 14, 14, 14, 15, 15,
    15, 16, 16, 17, 17, 17, 18, 18, 18, 18, 19, 19, 19, 20, 20, 20, 20, 20, 22, 23, 24, 24, 24, 24,
    25,
];
const FEET: [u8; 50] = [
    2, 10, 4, 22, 16, 10, 18, 26, 34, 17, 28, 14, 20, 24, 28, 26, 34, 34, 46, 26, 36, 60, 80, 20,
    26, 54, 32, 40, 32, 40, 50, 42, 56, 76, 84, 36, 46, 68, 32, 48, 52, 56, 64, 66, 54, 70, 92, 93,
    120, 85,
];

/// The fit with distances in a `unit` of so many feet.
fn line(unit: f64) -> Result<Fit<'static>> {
    model! {
        data speed = SPEED, distance = FEET.map(|feet| f64::from(feet) / unit);
        param intercept, slope, sigma > 0;
        distance ~ Normal(intercept + slope * speed, sigma);
    }?
    .fit()
}

fn main() -> Result<()> {
    let fit = line(1.0)?;
    println!("{fit}\n");
    fit.plot()?
        .x_label("speed (mph)")
        .y_label("stopping distance (feet)")
        .save_svg("regression.svg")?;

    // In a normal linear model, Wald ≥ likelihood ratio ≥ score.
    let null = &[("slope", 0.0)];
    for test in [fit.wald_test(null)?, fit.lr_test(null)?, fit.score_test(null)?, fit.f_test(null)?]
    {
        println!("{test}");
    }

    // A density is above 1 where sigma is small, so the sign of a log-likelihood or an AIC is only
    // a matter of units. Only differences between fits of the same numbers mean anything.
    let fits = (0..=12).map(|step| line(10f64.powf(f64::from(step) / 4.0)));
    let fits = fits.collect::<Result<Vec<_>>>()?;
    println!("\n     sigma  log-likelihood       AIC");
    for fit in fits.iter().step_by(4) {
        println!("{:10.4}  {:14.3}  {:8.3}", fit["sigma"], fit.log_likelihood(), fit.aic());
    }
    let each = |value: fn(&Fit<'static>) -> f64| fits.iter().map(value).collect::<Vec<_>>();
    let sigma = each(|fit| fit["sigma"].log10());
    Plot::new()
        .line("log-likelihood", &sigma, each(Fit::log_likelihood))?
        .line("AIC", &sigma, each(Fit::aic))?
        .title("One fit in many units: small noise gives a negative AIC")
        .x_label("log10(sigma)")
        .y_label("log-likelihood or AIC")
        .save_svg("regression_aic.svg")?;
    println!("\nThe plots are in regression.svg and regression_aic.svg.");
    Ok(())
}

#[test]
fn the_fit_and_its_tests_follow_from_sums_of_squares() -> Result<()> {
    let centred = |values: [u8; 50]| {
        let mean = values.map(f64::from).iter().sum::<f64>() / 50.0;
        values.map(|value| f64::from(value) - mean)
    };
    let dot = |a: [f64; 50], b: [f64; 50]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (x, y, n) = (centred(SPEED), centred(FEET), 50.0);
    let (slope, restricted) = (dot(x, y) / dot(x, x), dot(y, y));
    let full = restricted - slope * dot(x, y);

    let (fit, null) = (line(1.0)?, &[("slope", 0.0)]);
    for (found, expected) in [
        (fit["slope"], slope),
        (fit["sigma"], (full / n).sqrt()),
        (fit.k(), 3.0),
        (fit.wald_test(null)?.statistic, n * (restricted - full) / full),
        (fit.lr_test(null)?.statistic, n * (restricted / full).ln()),
        (fit.score_test(null)?.statistic, n * (1.0 - full / restricted)),
        (fit.f_test(null)?.statistic, (n - 2.0) * (restricted - full) / full),
        (line(10.0)?.log_likelihood() - fit.log_likelihood(), n * 10f64.ln()),
    ] {
        assert!((found / expected - 1.0).abs() < 1e-7, "{found} is not {expected}");
    }
    Ok(())
}

/// The density of Normal(0, 0.1) at 0 is 10 / √(2π).
#[test]
fn small_noise_gives_a_positive_log_likelihood() -> Result<()> {
    let one = model! { data y = [0]; param mu; y ~ Normal(mu, 0.1); }?.fit()?;
    assert!((one.log_likelihood().exp() - 3.989_423).abs() < 1e-6);
    let fit = line(1000.0)?;
    assert!(fit.log_likelihood() > 0.0 && fit.aic() < 0.0);
    Ok(())
}
