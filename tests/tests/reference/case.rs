//! Compares a fit with everything that a case's file says of it.

use serde_json::Value;
use wilks::{Fit, Interval, Model, Result, Table};

use crate::corpus;

/// Half a unit in the fourth digit of a number that begins with 9.
const FOUR_DIGITS: f64 = 5e-5;

pub struct Case {
    pub expected: Value,
    pub table: Table,
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

#[track_caller]
pub fn assert_near(what: &str, found: f64, expected: &Value, tolerance: f64) {
    let expected = number(expected);
    assert!((found - expected).abs() <= tolerance, "{what} is {found}, not {expected}");
}

#[track_caller]
pub fn assert_digits(what: &str, found: f64, expected: &Value) {
    assert_near(what, found, expected, FOUR_DIGITS * number(expected).abs());
}

#[track_caller]
fn assert_limits(name: &str, found: Interval, expected: &Value) {
    assert_digits(&format!("the lower limit of {name}"), found.lower, &expected[0]);
    assert_digits(&format!("the upper limit of {name}"), found.upper, &expected[1]);
}

/// The fit's name for a coefficient: `b_race_white` may be the element `b_race[white]`.
fn own_name(fit: &Fit, name: &str) -> String {
    let elements = name.match_indices('_').map(|(at, _)| {
        let (vector, element) = name.split_at(at);
        format!("{vector}[{}]", &element[1..])
    });
    let mut spellings = std::iter::once(name.to_owned()).chain(elements);
    spellings.find(|own| fit.estimate(own).is_ok()).unwrap_or_else(|| panic!("no {name}"))
}

/// The estimates to 1e-4 of a standard error, and the errors and limits to four digits.
fn check_parameters(fit: &Fit, expected: &Value) -> Result<()> {
    assert_near("the log-likelihood", fit.log_likelihood(), &expected["loglik"], 1e-6);
    for (name, estimate) in entries(&expected["estimates"]) {
        let (own, se) = (own_name(fit, name), &expected["se"][name]);
        assert_near(name, fit[&own], estimate, 1e-4 * se.as_f64().unwrap_or(0.0));
    }
    for (name, se) in entries(&expected["se"]) {
        assert_digits(&format!("the se of {name}"), fit.se(&own_name(fit, name))?, se);
    }
    for (name, limits) in entries(&expected["profile95"]) {
        assert_limits(name, fit.interval(&own_name(fit, name), 0.95)?, limits);
    }
    for (name, limits) in entries(&expected["wald95"]) {
        assert_limits(name, fit.wald_interval(&own_name(fit, name), 0.95)?, limits);
    }
    Ok(())
}

impl Case {
    pub fn read(name: &str) -> Result<Self> {
        let text = std::fs::read_to_string(corpus(&format!("cases/{name}.json"))).unwrap();
        let expected: Value = serde_json::from_str(&text).unwrap();
        let table = Table::read_csv(corpus(expected["data"].as_str().unwrap()))?;
        Ok(Self { expected, table })
    }

    /// Fits `model` by ML, and by MAP if the case has a prior. Gives the ML fit.
    pub fn check<'a>(&self, model: &Model<'a>) -> Result<Fit<'a>> {
        let (fit, map) = (model.mle()?, &self.expected["map"]);
        self.check_fit(&fit)?;
        if !map.is_null() {
            let fit = model.fit()?;
            check_parameters(&fit, map)?;
            assert_near("the log-posterior", fit.log_posterior(), &map["log_posterior"], 1e-6);
        }
        Ok(fit)
    }

    fn check_fit(&self, fit: &Fit) -> Result<()> {
        let expected = &self.expected;
        check_parameters(fit, expected)?;
        for (name, found) in
            [("n", fit.n()), ("k", fit.k()), ("aic", fit.aic()), ("bic", fit.bic())]
        {
            assert_near(name, found, &expected[name], 2e-6);
        }
        for (name, derived) in entries(&expected["derived"]) {
            assert_near(name, fit[name], &derived["value"], 1e-4 * number(&derived["se"]));
            assert_digits(&format!("the se of {name}"), fit.se(name)?, &derived["se"]);
            assert_limits(name, fit.interval(name, 0.95)?, &derived["profile95"]);
        }
        for (name, se) in entries(&expected["se_hc0"]) {
            let found = fit.robust()?.se(&own_name(fit, name))?;
            assert_digits(&format!("the robust se of {name}"), found, se);
        }
        Ok(())
    }
}
