//! Large, degenerate and hostile input.

use rand_distr::{Cauchy, StandardNormal};
use wilks::{ErrorKind, Plot, Result, model};

use crate::draws;
use crate::picture::{Picture, RED};

#[test]
fn many_rows_give_a_small_file() -> Result<()> {
    let [x, noise] = [1, 2].map(|seed| draws(StandardNormal, 200_000, seed));
    let y: Vec<_> = x.iter().zip(noise).map(|(x, noise)| x + noise).collect();
    let models = [
        model! { data y; param mu, s > 0; y ~ Normal(mu, s); }?,
        model! { data x, y; param b, s > 0; y ~ Normal(b * x, s); }?,
        model! { data x, y; param mu; if x < 1 { y ~ Normal(mu, 1.4); } else { y.. ~ Normal(mu, 1.4); } }?,
    ];
    for (model, name) in models.iter().zip(["large_histogram", "large_line", "large_survival"]) {
        let size = Picture::of(name, model.fit()?.plot()).svg.len();
        assert!(size < 250_000, "{name} takes {size} bytes");
    }
    Ok(())
}

#[test]
fn units_change_only_the_labels() -> Result<()> {
    for (unit, shift) in [(1e-9, 0.0), (1e9, 0.0), (1.0, 1e9)] {
        let y: Vec<_> = [1.0, 2.0, 3.0, 5.0, 8.0, 13.0].map(|y| shift + unit * y).into();
        let fit = model! { data y; param mu, sigma > 0; y ~ Normal(mu, sigma); }?.fit()?;
        let picture = Picture::of(&format!("units_{unit:e}"), fit.plot());
        let (mu, variance) = (16.0 / 3.0, 152.0 / 9.0);
        picture.assert_follows("polyline", RED, 2e-4 / unit, |y| {
            let square = ((y - shift) / unit - mu).powi(2) / variance;
            (-square / 2.0).exp() / (std::f64::consts::TAU * variance).sqrt() / unit
        });
    }
    Ok(())
}

#[test]
fn constant_and_outlying_data_are_drawn() -> Result<()> {
    let y = [0, 0, 0];
    let fit = model! { data y; param rate > 0; y ~ Poisson(rate); }?.fit()?;
    Picture::of("zeros", fit.plot()).assert_says(&["0", "1.0"]);
    Picture::of("profile_on_bound", fit.profile("rate")?.plot()).assert_says(&["estimate 0"]);
    let located = |y: Vec<f64>| model! { data y = y; param m; y ~ Cauchy(m, 1); }?.fit()?.plot();
    Picture::of("constant", located(vec![3.0; 4])).assert_says(&["3.0"]);
    let picture = Picture::of("outliers", located(draws(Cauchy::new(0.0, 1.0).unwrap(), 2000, 3)));
    assert!(picture.texts.iter().any(|text| text.starts_with("Off the axis")));
    Ok(())
}

#[test]
fn any_pair_of_numbers_makes_an_axis() {
    let sizes = [0.0, 5e-324, 1e-300, 1e-17, 1.0, 1.0 + 3e-13, 1e9, 9e299, f64::MAX, f64::INFINITY];
    let values: Vec<_> = sizes.iter().flat_map(|&size| [size, -size]).chain([f64::NAN]).collect();
    for pair in values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])) {
        let plot =
            Plot::new().size(0, 0).line("", pair, pair).and_then(|own| own.points("", pair, pair));
        assert!(Picture::of("axis", plot).texts.len() >= 2, "{pair:?} has no ticks");
    }
}

#[test]
fn text_stays_text() {
    let markup = "</text><script>alert('&')</script>";
    let plot = Plot::new().title(markup).x_label("a\0\u{ffff}").y_label("long ".repeat(100_000));
    let picture = Picture::of("text", plot.line(markup, [0, 1], [0, 1]));
    picture.assert_says(&[markup, "a\\u{0}\u{fffd}"]);
    assert!(!picture.svg.contains("<script") && picture.svg.len() < 20_000);
}

#[test]
fn mistakes_are_errors() -> Result<()> {
    let y = [1.0, 2.0];
    let fit = model! { data y; param m; loglik += -pow(y - m, 2); }?.fit()?;
    let error = fit.plot().unwrap_err();
    assert!(error.kind() == ErrorKind::Usage && error.to_string().contains("no `~` on data"));
    let missing = concat!(env!("CARGO_TARGET_TMPDIR"), "/no such folder/plot.svg");
    assert_eq!(Plot::new().save_svg(missing).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(Plot::new().line("short", [1, 2], [1]).unwrap_err().kind(), ErrorKind::Data);
    Ok(())
}
