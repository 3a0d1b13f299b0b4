//! Pictures of profiles, contours and comparisons.

use wilks::{Result, compare, model};

use crate::picture::{BLUE, Picture, RED};

#[test]
fn a_profile_shows_the_deviance_and_its_limits() -> Result<()> {
    let y = [2, 0, 3, 1, 4];
    let fit = model! { data y; param rate > 0; y ~ Poisson(rate); }?.fit()?;
    let picture = Picture::of("profile", fit.profile("rate")?.plot());
    picture.assert_says(&["rate", "deviance", "cut-off 3.84"]);
    let deviance = |rate: f64| 2.0 * (5.0 * rate - 10.0 - 10.0 * (rate / 2.0).ln());
    picture.assert_follows("polyline", BLUE, 0.02, deviance);
    let limits = picture.shapes("polyline", RED).concat();
    assert!(!limits.is_empty() && limits.iter().all(|&[x, _]| (deviance(x) - 3.8415).abs() < 0.02));
    Ok(())
}

#[test]
fn open_and_integer_profiles_are_drawn() -> Result<()> {
    let y = [2, 3, 3, 4, 3, 2, 4, 3];
    let fit = model! { data y; param m > 0, phi > 0; y ~ NegativeBinomial(m, phi); }?.fit()?;
    Picture::of("open_profile", fit.profile("phi")?.plot()).assert_says(&["estimate inf"]);
    Picture::of("open_contour", fit.contour("m", "phi")?.plot()).assert_says(&["95%, open"]);

    let y = [5, 4, 6, 3, 5, 7, 4, 2, 1, 2, 0, 1, 1, 2, 0];
    let model = model! {
        data y, year = 1990..2005;
        param before > 0, after > 0, change: int in 1991..=2004;
        y ~ Poisson(if year < change { before } else { after });
    }?;
    let picture = Picture::of("integer_profile", model.fit()?.profile("change")?.plot());
    assert_eq!(picture.shapes("circle", BLUE).len(), 14);
    Ok(())
}

#[test]
fn contours_and_comparisons_are_drawn() -> Result<()> {
    let y = [12, 15, 21, 34, 55, 90];
    let normal = model! { data y; param mu, sigma > 0; y ~ Normal(mu, sigma); }?.fit()?;
    let picture = Picture::of("contour", normal.contour("mu", "sigma")?.plot());
    picture.assert_says(&["mu", "sigma", "68%", "95%", "99%", "estimate"]);
    let variance = |mu: f64| y.iter().map(|&y| (f64::from(y) - mu).powi(2)).sum::<f64>() / 6.0;
    for [mu, sigma] in picture.shapes("polygon", BLUE).remove(0) {
        let square = sigma * sigma;
        let deviance = 6.0 * ((square / variance(227.0 / 6.0)).ln() + variance(mu) / square - 1.0);
        assert!((deviance + 2.0 * 0.32f64.ln()).abs() < 0.05, "{deviance}");
    }

    // Their AICs are 60.751478 and 57.478323, from the closed forms.
    let skewed = model! { data y; param mu, sigma > 0; y ~ LogNormal(mu, sigma); }?.fit()?;
    let comparison = compare(&[("normal", &normal), ("log-normal", &skewed)])?;
    let picture = Picture::of("comparison", comparison.plot());
    picture.assert_says(&["log-normal (84%)", "normal (16%)", "ΔAIC", "ΔBIC"]);
    Ok(())
}
