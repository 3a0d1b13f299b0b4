//! Each kind of picture of a fit.

use rand::distr::StandardUniform;
use rand_distr::{Exp1, StandardNormal};
use statrs::distribution::{ContinuousCDF, Discrete, LogNormal, Poisson};
use wilks::{ErrorKind, Result, model};

use crate::picture::{BLUE, Picture, RED};
use crate::{draws, mean};

#[test]
fn a_histogram_has_the_density() -> Result<()> {
    let wait = draws(Exp1, 400, 1);
    let fit = model! { data wait; param rate > 0; wait ~ Exponential(rate); }?.fit()?;
    let picture = Picture::of("histogram", fit.plot());
    picture.assert_says(&["wait ~ Exponential(rate)", "wait", "density", "observed", "fitted"]);
    let rate = 1.0 / mean(&wait);
    picture.assert_follows("polyline", RED, 2e-3, |x| rate * (-rate * x).exp());
    let bars = picture.shapes("rect", BLUE);
    let area: f64 = bars.iter().map(|bar| bar[0][1] * (bars[1][0][0] - bars[0][0][0])).sum();
    assert!((area - 1.0).abs() < 0.01, "{area}");
    Ok(())
}

#[test]
fn counts_have_bars_by_weight_and_points() -> Result<()> {
    // Bortkiewicz's (1898) deaths by horse kick.
    let (deaths, corps) = ([0, 1, 2, 3, 4], [109, 65, 22, 3, 1]);
    let model =
        model! { data deaths, corps; param rate > 0; deaths ~ Poisson(rate) weight corps; }?;
    let picture = Picture::of("counts", model.fit()?.plot());
    let poisson = Poisson::new(0.61).unwrap();
    picture.assert_follows("circle", RED, 1e-3, |x| poisson.pmf(x.round() as u64));
    picture.assert_follows("rect", BLUE, 1e-3, |x| f64::from(corps[(x + 0.9) as usize]) / 200.0);
    Ok(())
}

#[test]
fn a_survival_curve_is_averaged_over_rows() -> Result<()> {
    let arm: Vec<usize> = (0..120).map(|row| usize::from(row % 3 == 0)).collect();
    let (life, follow_up) = (draws(Exp1, 120, 2), draws(StandardUniform, 120, 3));
    let life: Vec<_> = (0..120).map(|row| life[row] * [4.0, 12.0][arm[row]]).collect();
    let died: Vec<_> = (0..120).map(|row| life[row] < 20.0 * follow_up[row]).collect();
    let time: Vec<_> = (0..120).map(|row| life[row].min(20.0 * follow_up[row])).collect();
    let model = model! {
        data time, died, arm: factor;
        param rate[arm] > 0;
        if died { time ~ Exponential(rate[arm]); } else { time.. ~ Exponential(rate[arm]); }
    }?;
    let picture = Picture::of("survival", model.fit()?.plot());
    picture.assert_says(&["time", "Kaplan-Meier estimate", "fitted, averaged over rows"]);
    let [first, second] = [0, 1].map(|level| {
        let rows = || (0..120).filter(|&row| arm[row] == level);
        rows().filter(|&row| died[row]).count() as f64 / rows().map(|row| time[row]).sum::<f64>()
    });
    let survival = |t: f64| (2.0 * (-first * t).exp() + (-second * t).exp()) / 3.0;
    picture.assert_follows("polyline", RED, 2e-3, survival);
    Ok(())
}

#[test]
fn late_entry_shows_the_population() -> Result<()> {
    let (entry, wait) = (draws(StandardUniform, 3000, 4), draws(Exp1, 3000, 5));
    let entry: Vec<_> = entry.iter().map(|share| (3.0 * share - 1.0).max(0.0)).collect();
    let time: Vec<_> = entry.iter().zip(&wait).map(|(entry, wait)| entry + wait.min(1.5)).collect();
    let died: Vec<_> = wait.iter().map(|&wait| wait < 1.5).collect();
    let model = model! {
        data entry, time, died;
        param rate > 0;
        let life = Exponential(rate).truncated(entry..);
        if died { time ~ life; } else { time.. ~ life; }
    }?;
    let picture = Picture::of("late_entry", model.fit()?.plot());
    picture.assert_follows("polyline", RED, 0.02, |t| (-t).exp());
    picture.assert_follows("polyline", BLUE, 0.04, |t| (-t).exp());
    Ok(())
}

#[test]
fn intervals_and_delays_recover_the_distribution() -> Result<()> {
    let truth = LogNormal::new(1.6, 0.4).unwrap();
    let delay: Vec<_> =
        draws(StandardNormal, 4000, 6).iter().map(|z| (1.6 + 0.4 * z).exp()).collect();
    let shares = draws(StandardUniform, 4000, 7);
    let visit = |(delay, share): (&f64, &f64)| (delay / 2.0 - share).floor() * 2.0 + 2.0 * share;
    let lo: Vec<_> = delay.iter().zip(&shares).map(visit).collect();
    let model = model! { data lo; param mu, sigma > 0; lo..lo + 2 ~ LogNormal(mu, sigma); }?;
    let picture = Picture::of("intervals", model.fit()?.plot());
    picture.assert_says(&["Turnbull estimate"]);
    picture.assert_follows("polyline", BLUE, 0.06, |t| truth.sf(t));

    let window: Vec<_> = (0..4000).map(|row| f64::from(1 + row % 7)).collect();
    let onset: Vec<_> =
        (0..4000).map(|row| (window[row] * shares[row] + delay[row]).floor()).collect();
    let model = model! {
        data window, onset;
        param mu, sigma > 0;
        (onset..onset + 1) - (0..window) ~ LogNormal(mu, sigma);
    }?;
    let picture = Picture::of("delays", model.fit()?.plot());
    picture.assert_follows("polyline", RED, 0.02, |t| truth.sf(t));
    picture.assert_follows("polyline", BLUE, 0.1, |t| truth.sf(t));
    Ok(())
}

/// The variance of a least-squares line at x is σ² (1/n + (x − x̄)² / Sxx).
#[test]
fn a_line_has_the_textbook_band() -> Result<()> {
    let year: Vec<_> = (2000..2030).map(f64::from).collect();
    let level: Vec<_> =
        draws(StandardNormal, 30, 8).iter().zip(&year).map(|(z, x)| z + x / 10.0).collect();
    let model = model! {
        data year, level;
        param a, b, sigma > 0;
        level ~ Normal(a + b * (year - mean(year)), sigma);
    }?;
    let fit = model.fit()?;
    let picture = Picture::of("line", fit.plot());
    let (centre, spread) = (2014.5, 2247.5);
    let slope = year.iter().zip(&level).map(|(x, y)| (x - centre) * y).sum::<f64>() / spread;
    let line = |x: f64| mean(&level) + slope * (x - centre);
    picture.assert_follows("polyline", RED, 5e-3, line);
    for [x, y] in picture.shapes("polygon", RED).remove(0) {
        let margin = 1.96 * fit["sigma"] * (1.0 / 30.0 + (x - centre).powi(2) / spread).sqrt();
        assert!(((y - line(x)).abs() - margin).abs() < 5e-3);
    }
    Picture::of("robust_line", fit.robust()?.plot()).assert_says(&["95% confidence band"]);
    Ok(())
}

#[test]
fn grouped_trials_are_proportions_under_a_smooth_curve() -> Result<()> {
    let (dose, n, killed) = ([1, 2, 4, 8, 16, 32], [20, 24, 18, 30, 20, 12], [1, 4, 8, 20, 18, 12]);
    let model = model! {
        data dose, n, killed;
        param a, b;
        killed ~ Binomial(n, logistic(a + b * ln(dose)));
    }?;
    let fit = model.fit()?;
    let picture = Picture::of("doses", fit.plot());
    picture.assert_says(&["dose", "killed / n"]);
    picture.assert_follows("polyline", RED, 2e-3, |x| {
        1.0 / (1.0 + (-fit["a"] - fit["b"] * x.ln()).exp())
    });
    assert!(picture.shapes("polygon", RED)[0].iter().all(|[_, y]| (0.0..=1.0).contains(y)));
    Ok(())
}

#[test]
fn several_covariates_give_observed_against_fitted() -> Result<()> {
    let [u, v, noise] = [9, 10, 11].map(|seed| draws(StandardNormal, 300, seed));
    let y: Vec<_> = (0..300).map(|row| u[row] - v[row] + noise[row]).collect();
    let model = model! { data u, v, y; param a, b, s > 0; y ~ Cauchy(a * u + b * v, s); }?;
    Picture::of("fitted", model.fit()?.plot()).assert_says(&["fitted median", "observed = fitted"]);
    let model = model! { data u, v, y; param a, b; y > 0 ~ Bernoulli(logistic(a * u + b * v)); }?;
    Picture::of("calibration", model.fit()?.plot())
        .assert_says(&["fitted mean", "means of groups"]);
    Ok(())
}

#[test]
fn each_series_of_an_ode_has_a_panel_and_a_forecast_has_a_band() -> Result<()> {
    let (hour, gut, blood) =
        ([1, 2, 3, 5, 8], [6.3, 3.5, 2.3, 0.7, 0.3], [3.4, 5.2, 5.3, 4.9, 3.0]);
    let model = model! {
        data hour, gut, blood, later = 0..=24;
        param uptake > 0, clearance > 0, sigma > 0;
        ode {
            g(0) = 10;
            b(0) = 0;
            dg/dt = -uptake * g;
            db/dt = uptake * g - clearance * b;
        }
        gut ~ Normal(g(hour), sigma);
        blood ~ Normal(b(hour), sigma);
        report remaining = g(later);
    }?;
    let fit = model.fit()?;
    Picture::of("ode", fit.plot()).assert_says(&["gut", "blood", "hour", "95% confidence band"]);
    let picture =
        Picture::of("forecast", fit.plot_column("remaining", "later")?.points("gut", hour, gut));
    picture.assert_follows("polyline", RED, 0.01, |t| 10.0 * (-fit["uptake"] * t).exp());
    for (name, against) in [("remaining", "hour"), ("remaining", "latter"), ("remains", "later")] {
        assert_eq!(fit.plot_column(name, against).unwrap_err().kind(), ErrorKind::Usage);
    }
    Ok(())
}

#[test]
fn a_point_beside_a_density_is_a_step() -> Result<()> {
    let rain: Vec<_> = draws(Exp1, 200, 12).iter().map(|x| (x - 0.5).max(0.0)).collect();
    let model = model! {
        data rain;
        param dry in 0..1, rate > 0;
        rain ~ Mixture(dry => Point(0), _ => Exponential(rate));
    }?;
    let picture = Picture::of("atom", model.fit()?.plot());
    let wet = rain.iter().filter(|&&rain| rain > 0.0).count() as f64 / 200.0;
    picture.assert_follows("polyline", RED, 2e-3, |x| wet * (-x * wet / mean(&rain)).exp());
    Ok(())
}
