//! The layout of the text tables. Their numbers are checked in the tests of each method.

use insta::assert_snapshot;
use wilks::{Fit, Result, compare, model};
use wilks_tests::line::regression;

#[test]
fn a_regression_with_its_tests_and_intervals() -> Result<()> {
    let fit = regression()?.fit()?;
    let null = &[("b", 1.0), ("c", 0.0)];
    let tests =
        [fit.wald_test(null)?, fit.lr_test(null)?, fit.score_test(null)?, fit.f_test(null)?];
    let tests = tests.map(|test| test.to_string()).join("\n");
    let (profile, wald) = (fit.profile("ratio")?, fit.wald_interval("b", 0.9)?);
    assert_snapshot!(format!("{fit}\n\n{tests}\n\n{wald}\n{wald:.2}\n\n{profile}"));
    Ok(())
}

#[test]
fn a_comparison_a_sandwich_and_a_bootstrap() -> Result<()> {
    let (full, short) = (regression()?.fit()?, regression()?.fix("c", 0.0)?.fit()?);
    let table = compare(&[("without z", &short), ("with z", &full)])?;
    assert_snapshot!(format!("{table}\n\n{}\n\n{}", short.robust()?, full.bootstrap(199, 1)?));
    Ok(())
}

#[test]
fn a_map_fit_of_censored_data_at_an_awkward_scale() -> Result<()> {
    let shift = |end: Option<f64>| end.map(|end| end + 1e9);
    let lo = [None, Some(1.0), Some(2.0), Some(3.0), Some(5.0)].map(shift);
    let hi = [Some(2.0), Some(3.0), Some(2.0), Some(6.0), None].map(shift);
    let model = model! {
        data lo, hi;
        param mu, sigma > 0;
        lo..hi ~ Normal(mu, sigma);
        sigma ~ Gamma(2, 1);
        report tiny = sigma / 1e12;
    }?;
    assert_snapshot!(model.fit()?);
    Ok(())
}

#[test]
fn estimates_without_errors_say_why() -> Result<()> {
    let model = model! {
        data y = [2, 3, 3, 4, 3, 2, 4, 3], zeros = [0, 0, 0], z = [1, 2, 4, 7, 20];
        param mu > 0, phi > 0, rate > 0, m, size: int in 4..=9;
        y ~ NegativeBinomial(mu, phi);
        zeros ~ Poisson(rate);
        z ~ Laplace(m, 1);
        y ~ Binomial(size, 0.5);
        report dispersion = 1 / phi;
    }?;
    assert_snapshot!(model.fit()?);
    Ok(())
}

#[test]
fn long_vectors_are_abridged_and_names_stay_text() -> Result<()> {
    let mut site: Vec<String> = (0..40).map(|level| format!("site {level:02}")).collect();
    site[1] = "a\u{1b}[2Jb\nc".into();
    let y: Vec<f64> = (1..=40).map(f64::from).collect();
    let model = model! {
        data y, site: factor;
        param a, u[site] baseline "site 00";
        y ~ Poisson(exp(a + u[site]));
    }?;
    let fit = model.fit()?;
    assert!(format!("{fit:#}").contains("u[site 20]"));
    assert_snapshot!(fit);
    Ok(())
}

#[test]
fn an_owned_fit_outlives_its_data_and_crosses_threads() -> Result<()> {
    let fit: Fit<'static> = {
        let y = vec![2.0, 0.0, 3.0, 1.0, 4.0];
        model! { data y; param rate > 0; y ~ Poisson(rate); }?.fit()?.into_owned()
    };
    let shown = format!("{fit}");
    let copy = fit.clone();
    assert_eq!(std::thread::spawn(move || copy.to_string()).join().unwrap(), shown);
    assert_eq!(fit.model().names(), ["rate"]);
    Ok(())
}

/// The Wald limits are 0.1 ± 0.186.
#[test]
fn a_wald_limit_is_cut_at_its_bound() -> Result<()> {
    let fit = model! { data y = [1]; param p in 0..1; y ~ Binomial(10, p); }?.fit()?;
    let summary = fit.to_string();
    let line = summary.lines().find(|line| line.starts_with("p ")).unwrap();
    assert_eq!(
        line.split_whitespace().skip(3).collect::<Vec<_>>().join(" "),
        "0 0.28594 cut at its bound"
    );
    Ok(())
}
