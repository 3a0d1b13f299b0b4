//! Derivatives of differential equations in vector lanes, for each place that the value can take.

use wilks::{Model, Result, model};

const TIMES: [f64; 4] = [0.5, 1.0, 2.0, 4.0];
const SEEN: [f64; 4] = [1.9, 1.5, 0.7, 0.4];

/// Checks the value, gradient and Hessian against those of a closed form.
fn assert_agree(solved: &Model, closed: &Model) -> Result<()> {
    let point: Vec<f64> = (0..closed.names().len()).map(|at| 0.4 + 0.1 * at as f64).collect();
    let all = |model: &Model| -> Result<Vec<f64>> {
        let mut numbers = point.clone();
        let value = model.objective()(&point, &mut numbers);
        numbers.extend(model.hessian(&point)?.iter().chain(&[value]));
        Ok(numbers)
    };
    for (found, expected) in all(solved)?.into_iter().zip(all(closed)?) {
        assert!((found - expected).abs() < 1e-7 * (1.0 + expected.abs()), "{found} {expected}");
    }
    Ok(())
}

/// Second-order decay from `start` at `rate`.
macro_rules! check {
    ($($name:ident)*; [$($start:tt)*], [$($rate:tt)*]) => {{
        let (time, y) = (TIMES, SEEN);
        let solved = model! {
            data time, y;
            param $($name > 0),*;
            ode { x(0) = $($start)*; dx/dt = -($($rate)*) * x * x; }
            y ~ Normal(x(time), 0.5);
        }?;
        let closed = model! {
            data time, y;
            param $($name > 0),*;
            y ~ Normal(1 / (1 / ($($start)*) + ($($rate)*) * time), 0.5);
        }?;
        assert_agree(&solved, &closed)?;
    }};
}

#[test]
fn one_to_nine_parameters() -> Result<()> {
    check!(a; [2], [a]);
    check!(a b c; [a + c], [b * c]);
    check!(a b c d; [a + d], [b * c * d]);
    check!(a b c d e f; [a + d * f], [b * c + e * f]);
    check!(a b c d e f g h k; [a + d * f + k], [b * c * k + e * f * g + a * h]);
    Ok(())
}
