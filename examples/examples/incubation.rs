//! An incubation period, from cases whose exposure and onset are each known only to a window.
//!
//! `cargo run --release --example incubation [FILE.csv]`
//!
//! The file needs the columns `exposure_lo`, `exposure_hi`, `onset_lo` and `onset_hi`, which hold
//! dates or times in days. Without one, the cases are simulated, with a true median of 5 days.

use wilks::{Fit, Result, Table, compare, model};

const SIMULATED: &str = include_str!("../data/line_list.csv");

fn fits(cases: &Table) -> Result<[(&'static str, Fit<'static>); 3]> {
    // A window that ends on a date includes that whole day. One that ends at a time ends there.
    let last_day = |name| cases.column(name).map(|column| f64::from(column.is_date()));
    let (exposure_day, onset_day) = (last_day("exposure_hi")?, last_day("onset_hi")?);
    macro_rules! fit {
        ($($family:tt)*) => {
            model! {
                data exposure_lo, exposure_hi, onset_lo, onset_hi from cases;
                data exposure_day: scalar, onset_day: scalar;
                $($family)*
                (onset_lo..onset_hi + onset_day) - (exposure_lo..exposure_hi + exposure_day) ~ period;
                report median = quantile(period, 0.5);
                report p95 = quantile(period, 0.95);
            }?
            .fit()?
        };
    }
    Ok([
        ("Gamma", fit! { param shape > 0, rate > 0; let period = Gamma(shape, rate); }),
        ("Weibull", fit! { param shape > 0, scale > 0; let period = Weibull(shape, scale); }),
        ("LogNormal", fit! { param mu, sigma > 0; let period = LogNormal(mu, sigma); }),
    ])
}

fn main() -> Result<()> {
    let cases = match std::env::args_os().nth(1) {
        Some(path) => Table::read_csv(path)?,
        None => Table::from_csv(SIMULATED)?,
    };
    let mut fits = fits(&cases)?;
    println!("{}\n", compare(&fits.each_ref().map(|(family, fit)| (*family, fit)))?);

    fits.sort_by(|(_, a), (_, b)| a.aic().total_cmp(&b.aic()));
    let (family, best) = &fits[0];
    println!("{family}: {best}\n");
    for (label, name) in [("Median", "median"), ("95th percentile", "p95")] {
        println!("{label}: {:.1} days, {:.1}", best[name], best.interval(name, 0.95)?);
    }

    best.plot()?
        .title(format!("Incubation period of {} cases, with the {family} fit", cases.len()))
        .x_label("days since exposure")
        .y_label("share still without symptoms")
        .save_svg("incubation.svg")?;
    println!("The plot is in incubation.svg.");
    Ok(())
}

/// The estimate and log-likelihood are from SciPy, by Gauss-Legendre quadrature and Nelder-Mead.
#[test]
fn the_simulated_median_is_recovered() -> Result<()> {
    let [.., (_, log_normal)] = fits(&Table::from_csv(SIMULATED)?)?;
    assert!((log_normal["median"] - 4.946759).abs() < 1e-4);
    assert!((log_normal.log_likelihood() + 425.272971).abs() < 1e-4);
    assert!(log_normal.interval("median", 0.95)?.contains(5.0));
    Ok(())
}

/// Lauer et al. (2020), Annals of Internal Medicine 172:577, published a median of 5.057 days.
#[test]
#[ignore = "needs ../shared"]
fn covid_19_has_the_published_median() -> Result<()> {
    let path =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/reference/data/covid_incubation.csv");
    let [(_, gamma), (_, weibull), (_, log_normal)] = fits(&Table::read_csv(path)?)?;
    assert!(log_normal.aic() < gamma.aic() && gamma.aic() < weibull.aic());
    assert!((log_normal["median"] - 5.057).abs() < 5e-4);
    Ok(())
}
