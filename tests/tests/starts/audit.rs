//! Whether a fit is a local optimum, judged from values of the objective alone.

use wilks::{Fit, Model};

use crate::trial::Random;

/// The lengths of the steps, in standard errors. A second optimum is seldom as near as the last.
const DISTANCES: [f64; 4] = [1e-4, 1e-3, 1e-2, 0.1];
const RANDOM_DIRECTIONS: usize = 8;

/// What is wrong with a fit: its value is not the objective's, or a point near it is better.
///
/// The directions are each axis, each column of the covariance, and random blends of both kinds.
/// Each is scaled by bisection until the objective moves by ½, so a false covariance hides nothing.
pub fn fault(model: &Model, fit: &Fit, random: &mut Random) -> Option<String> {
    let (theta, mut objective) = (fit.theta(), model.objective());
    let mut gradient = vec![0.0; theta.len()];
    let value = objective(theta, &mut gradient);
    let rounding = 1e-7 + 1e-12 * value.abs();
    if !value.is_finite() || (value + fit.log_posterior()).abs() > 10.0 * rounding {
        return Some(format!("the objective is {value}"));
    }
    // Steps are in 1 / θ from a family's limit.
    let mut rise = |direction: &[f64], length: f64| {
        let step = |(&own, &step): (&f64, &f64)| match own.is_finite() {
            true => own + length * step,
            false => (length * step).abs().recip(),
        };
        objective(&theta.iter().zip(direction).map(step).collect::<Vec<_>>(), &mut gradient) - value
    };
    let mut directions: Vec<Vec<f64>> =
        (0..theta.len()).map(|i| (0..theta.len()).map(|j| f64::from(i == j)).collect()).collect();
    if let Ok(covariance) = fit.covariance() {
        let finite = |entry: &f64| if entry.is_finite() { *entry } else { 0.0 };
        directions.extend(covariance.column_iter().map(|own| own.iter().map(finite).collect()));
    }
    let given = directions.len();
    for k in 0..given + RANDOM_DIRECTIONS {
        if k >= given {
            let weights = random.column(given, |r| r.normal() * r.size(1e-2, 1.0));
            let blend = |i: usize| weights.iter().zip(&directions).map(|(w, own)| w * own[i]).sum();
            directions.push((0..theta.len()).map(blend).collect());
        }
        let mut span = if k < given { [-120.0, 120.0] } else { [-8.0, 8.0_f64] };
        while span[1] - span[0] > 0.5 {
            let middle = span[0].midpoint(span[1]);
            let is_short =
                [1.0, -1.0].iter().any(|way| rise(&directions[k], way * middle.exp()).abs() < 0.5);
            span[usize::from(!is_short)] = middle;
        }
        directions[k].iter_mut().for_each(|step| *step *= span[0].exp());
        for length in DISTANCES.into_iter().flat_map(|distance| [distance, -distance]) {
            let change = rise(&directions[k], length);
            if change < -rounding {
                return Some(format!("it gains {:e} at {length} × {:?}", -change, directions[k]));
            }
        }
    }
    None
}
