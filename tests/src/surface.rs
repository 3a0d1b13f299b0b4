//! Checks a log-likelihood at one point: its value against a reference, and its derivatives
//! against differences of itself.

use wilks::{Model, Result};

/// The log-likelihood and its gradient.
pub fn evaluate(model: &Model, theta: &[f64]) -> (f64, Vec<f64>) {
    let mut gradient = vec![0.0; theta.len()];
    let value = model.objective()(theta, &mut gradient);
    (-value, gradient.iter().map(|slope| -slope).collect())
}

/// The derivative in `theta[i]`, by a five-point difference.
fn difference(theta: &[f64], i: usize, function: impl Fn(&[f64]) -> f64) -> f64 {
    let step = 1e-3 * theta[i].abs().max(1e-2);
    let at = |steps: f64| {
        let mut moved = theta.to_vec();
        moved[i] += steps * step;
        function(&moved)
    };
    (8.0 * (at(1.0) - at(-1.0)) - (at(2.0) - at(-2.0))) / (12.0 * step)
}

/// For tables and random trials, whose values may be 0: the `tolerance` is relative only above 1.
#[track_caller]
pub fn assert_close(what: &str, found: f64, expected: f64, tolerance: f64) {
    let is_close = (found - expected).abs() / expected.abs().max(1.0) <= tolerance;
    assert!(is_close || found == expected, "{what} is {found}, not {expected}");
}

/// Checks the value at `theta` to 1e-10, and the gradient and Hessian to 1e-6.
#[track_caller]
pub fn assert_surface(model: Result<Model>, theta: &[f64], expected: f64) {
    let model = model.unwrap();
    let (value, gradient) = evaluate(&model, theta);
    assert_close("the log-likelihood", value, expected, 1e-10);
    let hessian = model.hessian(theta).unwrap();
    for i in 0..theta.len() {
        let slope = difference(theta, i, |theta| evaluate(&model, theta).0);
        assert_close(&format!("derivative {i}"), gradient[i], slope, 1e-6);
        for j in 0..theta.len() {
            let bend = difference(theta, i, |theta| evaluate(&model, theta).1[j]);
            assert_close(&format!("derivative {i}, {j}"), -hessian[(i, j)], bend, 1e-6);
        }
    }
}
