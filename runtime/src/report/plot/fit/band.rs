//! A curve with its pointwise 95% band, by the delta method.

use nalgebra::DMatrix;

use crate::Fit;
use crate::optimize::Status;
use crate::report::plot::panel::{Mark, Panel, RED, extent};
use crate::report::summary::WALD_95;

/// The step of a central difference, in standard errors.
const STEP: f64 = 1e-3;

/// A band costs two evaluations for each parameter, and is left out past this many.
const MOST_PARAMETERS: usize = 500;

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub x: f64,
    value: f64,
    ends: [f64; 2],
}

pub(super) fn symmetric(x: f64, value: f64, se: f64) -> Estimate {
    Estimate { x, value, ends: [value - WALD_95 * se, value + WALD_95 * se] }
}

/// A band that stays within a `support`, as it is symmetric in the log of a positive value and in
/// the logit of a bounded one.
pub(super) fn confined(x: f64, value: f64, se: f64, [least, greatest]: [f64; 2]) -> Estimate {
    let (above, below) = (value - least, greatest - value);
    let ends = match [above, below].map(|gap| gap > 0.0 && gap.is_finite()) {
        [true, true] => [-WALD_95, WALD_95].map(|z| {
            let odds_against = below / above * (-z * se * (1.0 / above + 1.0 / below)).exp();
            least + (greatest - least) / (1.0 + odds_against)
        }),
        [true, false] => [-WALD_95, WALD_95].map(|z| least + above * (z * se / above).exp()),
        [false, _] => symmetric(x, value, se).ends,
    };
    Estimate { x, value, ends }
}

/// The standard errors of some functions of the coordinates, given any that are on a bound. The
/// differences are taken along uncorrelated directions, where nothing cancels.
pub(super) fn standard_errors(
    fit: &Fit,
    mut at: impl FnMut(&[f64]) -> Vec<f64>,
) -> Option<Vec<f64>> {
    let mut variances: Option<Vec<f64>> = None;
    for direction in directions(fit)?.column_iter() {
        let [below, above] = [-STEP, STEP].map(|step| {
            let moved = fit.point().iter().zip(direction.iter());
            at(&moved.map(|(value, slope)| value + step * slope).collect::<Vec<_>>())
        });
        let sums = variances.get_or_insert_with(|| vec![0.0; below.len()]);
        for ((sum, below), above) in sums.iter_mut().zip(below).zip(above) {
            *sum += ((above - below) / (2.0 * STEP)).powi(2);
        }
    }
    Some(variances?.into_iter().map(f64::sqrt).collect())
}

/// A matrix D, with a row for each coordinate, such that DDᵀ is the covariance.
fn directions(fit: &Fit) -> Option<DMatrix<f64>> {
    // A band that took an integer as known would be far too narrow around a change point.
    if fit.point().len() > MOST_PARAMETERS || fit.optimum().status.contains(&Status::Integer) {
        return None;
    }
    if !fit.is_robust() {
        return Some(fit.optimum().covariance.basis().clone());
    }
    let root = fit.covariance().ok()?.cholesky()?.unpack();
    let mut directions = DMatrix::zeros(fit.point().len(), root.ncols());
    fit.free().zip(root.row_iter()).for_each(|(at, row)| directions.set_row(at, &row));
    Some(directions)
}

/// Adds a curve, in order of x, over its band. A band far wider than all else is cut off.
pub(super) fn add(panel: &mut Panel, label: &str, curve: &[Estimate]) {
    let shown = panel.extents()[1].into_iter().flatten();
    let [least, most] = extent(curve.iter().map(|at| at.value).chain(shown)).unwrap_or_default();
    let reach = 3.0 * (most - least).max(least.abs()).max(most.abs());
    let cut = |end: f64| if reach > 0.0 { end.clamp(least - reach, most + reach) } else { end };
    if curve.iter().flat_map(|at| at.ends).any(|end| !end.is_nan() && cut(end) != end) {
        panel.note = Some("The band is cut off where it is widest.".into());
    }
    let band: Vec<_> = curve.iter().map(|at| [at.x, cut(at.ends[0]), cut(at.ends[1])]).collect();
    if band.iter().any(|&[_, lower, upper]| lower < upper) {
        panel.add("95% confidence band", RED, Mark::Band(band));
    }
    let line = curve.iter().map(|at| [at.x, at.value]).collect();
    panel.add(label, RED, if curve.len() > 1 { Mark::Line(line) } else { Mark::Markers(line) });
}
