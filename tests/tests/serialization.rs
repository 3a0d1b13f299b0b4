//! Results through JSON and a binary format, under the `serde` feature.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wilks::{Fit, Interval, Result, compare, model};

/// The value as JSON, once it has come back unchanged from both formats. `Debug` shows every
/// digit, and unlike `==` takes NaN as itself.
#[track_caller]
fn survives<T: Serialize + DeserializeOwned + Debug>(value: &T) -> Value {
    let from_text: T = serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap();
    let from_bytes: T = postcard::from_bytes(&postcard::to_allocvec(value).unwrap()).unwrap();
    assert_eq!(format!("{from_text:?}"), format!("{value:?}"));
    assert_eq!(format!("{from_bytes:?}"), format!("{value:?}"));
    serde_json::to_value(value).unwrap()
}

/// The variance is below the mean of 3, so `phi` is infinite.
fn underdispersed() -> Result<Fit<'static>> {
    model! {
        data y = [2, 3, 3, 4, 3, 2, 4, 3];
        param m > 0, phi > 0;
        y ~ NegativeBinomial(m, phi);
        report scaled = (y - 3) * phi;
    }?
    .fit()
}

/// The standard error of a Poisson mean is √(mean / n).
#[test]
fn a_summary_holds_what_the_fit_does() -> Result<()> {
    let summary = underdispersed()?.summary();
    assert!((summary.estimates[0].se.unwrap() - 0.375f64.sqrt()).abs() < 1e-7);
    assert!((summary.aic - 2.0 * (2.0 + 12.542_745)).abs() < 1e-5);
    let written = survives(&summary);
    assert_eq!(written["estimates"][1], json!({ "name": "phi", "value": "Infinity", "se": null }));
    assert_eq!((&written["n"], &written["k"]), (&json!(8.0), &json!(2.0)));
    Ok(())
}

#[test]
fn infinite_ends_and_nan_survive() -> Result<()> {
    let fit = underdispersed()?;
    let written = survives(&fit.interval("phi", 0.95)?);
    assert_eq!((&written["upper"], &written["upper_end"]), (&json!("Infinity"), &json!("Open")));
    assert_eq!(survives(&fit.profile("phi")?)["interval"], written);
    assert_eq!(survives(&fit.contour("m", "phi")?)["estimate"][1], "Infinity");
    assert_eq!(survives(&fit.lr_test(&[("phi", f64::INFINITY)])?)["hypothesis"][0][1], "Infinity");
    let column = survives(&fit.column("scaled")?);
    assert_eq!((&column["values"][0], &column["se"][0]), (&json!("-Infinity"), &json!("NaN")));
    Ok(())
}

/// AICc divides by n − k − 1, which is 0 for the larger model.
#[test]
fn comparisons_and_tests_survive() -> Result<()> {
    let model = model! { data y = [1, 2, 6]; param mu, sigma > 0; y ~ Normal(mu, sigma); }?;
    let (free, held) = (model.fit()?, model.fix("mu", -5.0)?.fit()?);
    let written = survives(&compare(&[("free", &free), ("held", &held)])?);
    assert_eq!(written["rows"][0]["aicc"]["difference"], "Infinity");
    assert_eq!(
        survives(&free.f_test(&[("mu", 0.0)])?)["kind"],
        json!({ "F": { "residual_df": 2.0 } })
    );
    Ok(())
}

#[test]
fn other_text_is_not_a_number() -> Result<()> {
    let mut written = survives(&underdispersed()?.interval("m", 0.95)?);
    for wrong in [json!("wide"), Value::Null] {
        written["upper"] = wrong;
        let error = serde_json::from_value::<Interval>(written.clone()).unwrap_err();
        assert!(error.to_string().contains("a number"), "{error}");
    }
    Ok(())
}
