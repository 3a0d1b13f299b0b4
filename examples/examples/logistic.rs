//! A logit model; then separated data, which have no estimate until a prior gives one.
//!
//! `cargo run --release --example logistic`

use wilks::{ErrorKind, Model, Result, model};

/// Invented: hours of study, and who passed each of two exams. All who studied more than five
/// hours passed the second, and nobody else did.
const HOURS: [u8; 16] = [1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10];
const FIRST: [u8; 16] = [0, 0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1];
const SECOND: [u8; 16] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1];

fn logit<'a>(hours: &'a [u8], passed: &'a [u8]) -> Result<Model<'a>> {
    model! {
        data hours, passed;
        param intercept, slope;
        passed ~ Bernoulli(logistic(intercept + slope * hours));
        slope ~ Normal(0, 1); // A ridge penalty of slope² / 2, which `mle` leaves out.
        report odds_ratio = exp(slope);
    }
}

fn main() -> Result<()> {
    let fit = logit(&HOURS, &FIRST)?.mle()?;
    println!("The first exam\n\n{fit}\nodds ratio: {}\n", fit.interval("odds_ratio", 0.95)?);
    fit.plot()?.title("Passing an exam").y_label("probability").save_svg("logistic.svg")?;

    let model = logit(&HOURS, &SECOND)?;
    let fit = match model.mle() {
        Err(error) if error.kind() == ErrorKind::NoFiniteOptimum => {
            println!("The second exam: {error}\n");
            model.fit()?
        }
        other => other?,
    };
    println!("{fit}\nodds ratio: {}\n", fit.interval("odds_ratio", 0.95)?);
    println!("The plot is in logistic.svg.");
    Ok(())
}

/// logistic(3) × (1 − logistic(−2)).
#[test]
fn the_likelihood_is_a_product_of_probabilities() -> Result<()> {
    let fit = logit(&[8, 3], &[1, 0])?.fix("intercept", -5.0)?.fix("slope", 1.0)?.fit()?;
    assert!((fit.log_likelihood().exp() - 0.839_025).abs() < 1e-6);
    Ok(())
}

/// The slopes are from statsmodels' `Logit`, and SciPy's `fsolve` on the penalised score.
#[test]
fn a_prior_cures_separation() -> Result<()> {
    assert!((logit(&HOURS, &FIRST)?.mle()?["slope"] - 0.923_098_076).abs() < 1e-6);
    let separated = logit(&HOURS, &SECOND)?;
    assert_eq!(separated.mle().unwrap_err().kind(), ErrorKind::NoFiniteOptimum);
    assert!((separated.fit()?["slope"] - 1.481_292_676).abs() < 1e-6);
    Ok(())
}
