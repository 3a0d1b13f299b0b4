//! Which coordinates are to blame for an ending that is not a regular optimum.

use crate::Model;
use crate::model::Coordinate;
use crate::optimize::Covariance;
use crate::optimize::algebra::{Factor, Panel};
use crate::optimize::local::{Chart, Descent, Ending, Stop};

/// How well the Hessian, damped until it is positive definite, pins each coordinate.
struct Pinning {
    covariance: Covariance,
    /// By coordinate: the variance in its chart, and its ratio to that with the others held.
    variances: Vec<f64>,
    inflations: Vec<f64>,
}

impl Pinning {
    /// For a Hessian along `axes`, each a coordinate and its unit.
    fn new(hessian: &Panel, axes: &[(usize, f64)], coordinates: usize) -> Option<Self> {
        let mut factor = Factor::default();
        // A coordinate with no curvature at all gets so little that it outranks any other.
        let diagonal =
            |k: usize| if hessian.diagonal[k] == 0.0 { 1e-60 } else { hessian.diagonal[k].abs() };
        (-12..60).find(|&power| factor.compute(hessian, |k| 10_f64.powi(power) * diagonal(k)))?;
        let covariance = Covariance::new(coordinates, axes.iter().copied(), &factor);
        let (mut variances, mut inflations) = (vec![0.0; coordinates], vec![0.0; coordinates]);
        for (k, &(i, unit)) in axes.iter().enumerate() {
            variances[i] = covariance.variance(i) / (unit * unit);
            inflations[i] = variances[i] * diagonal(k);
        }
        Some(Self { covariance, variances, inflations })
    }

    fn at(descent: &mut Descent, point: &[f64]) -> Option<Self> {
        let face = descent.survey(point).then_some(&descent.newton.face)?;
        let axes: Vec<(usize, f64)> =
            face.axes.iter().map(|axis| (axis.coordinate, axis.chart.unit)).collect();
        Self::new(&face.hessian, &axes, point.len())
    }

    /// The coordinates that take part in the flattest directions.
    fn flat(&self) -> Vec<usize> {
        let least =
            (1e-5 * self.inflations.iter().fold(0.0, |most, &each| each.max(most))).max(1e3);
        (0..self.inflations.len()).filter(|&i| self.inflations[i] > least).collect()
    }
}

/// The coordinates under suspicion.
#[derive(Default)]
pub(super) struct Suspects {
    /// Those to probe, the most suspect first.
    pub ranked: Vec<usize>,
    /// Those whose variance has soared since the last real gain, as on a runaway.
    pub fading: Vec<usize>,
    /// Those that others can stand in for, as on a ridge.
    pub flat: Vec<usize>,
    /// The one with the most to gain on its own.
    pub steepest: Vec<usize>,
    /// Each coordinate's standard error with the others held.
    pub spreads: Vec<f64>,
    pub covariance: Option<Covariance>,
}

impl Suspects {
    pub fn find(descent: &mut Descent, ending: &Ending) -> Self {
        let earlier =
            if ending.mark.is_empty() { None } else { Pinning::at(descent, &ending.mark) };
        let Some(pinning) = Pinning::at(descent, &ending.point) else { return Self::default() };
        let (face, hessian) = (&descent.newton.face, &descent.newton.here.derivatives.hessian);
        let growth = |i: usize| match earlier.as_ref().map(|earlier| earlier.variances[i]) {
            Some(before) if before > 0.0 => pinning.variances[i] / before,
            _ => 1.0,
        };
        let suspicion = |i: usize| growth(i).max(1e-5 * pinning.inflations[i]);
        let mut ranked: Vec<usize> = face.axes.iter().map(|axis| axis.coordinate).collect();
        let flat = pinning.flat();
        // Damping caps a variance, so in a flat direction it is the coordinate's drift that tells.
        let has_drifted = |i: usize| {
            ending.mark.get(i).is_some_and(|mark| (ending.point[i] - mark).abs() > 0.2 * mark.abs())
        };
        let is_fading =
            |&i: &usize| growth(i) > 30.0 || (has_drifted(i) && flat.binary_search(&i).is_ok());
        let fading = ranked.iter().copied().filter(is_fading).collect();
        ranked.sort_by(|&a, &b| suspicion(b).total_cmp(&suspicion(a)));
        let gain = |k: &usize| {
            face.gradient[*k].powi(2) / face.hessian.diagonal[*k].abs().max(f64::MIN_POSITIVE)
        };
        let steepest = (0..face.axes.len()).max_by(|a, b| gain(a).total_cmp(&gain(b)));
        Self {
            ranked,
            fading,
            flat,
            steepest: steepest.map(|k| face.axes[k].coordinate).into_iter().collect(),
            spreads: hessian
                .diagonal()
                .iter()
                .map(|curvature| curvature.abs().sqrt().recip())
                .collect(),
            covariance: Some(pinning.covariance),
        }
    }
}

/// Brings `resting` up to date with a regular ending's last step, which takes away what pressure on
/// a bound was only the other coordinates' error.
pub(super) fn note_resting(descent: &mut Descent, ending: &mut Ending) {
    let model = &descent.problem.model;
    let is_pressed = |(i, own): (usize, &Coordinate)| {
        let is_on_bound = ending.point[i] == own.lower || ending.point[i] == own.upper;
        is_on_bound
            && ending.point[i].is_finite()
            && !descent.problem.held[i]
            && !ending.resting.contains(&i)
    };
    if ending.stop == Stop::Regular
        && !model.plan().starts.unimodal
        && model.plan().kinks.is_empty()
        && model.coordinates().iter().enumerate().any(is_pressed)
        && descent.survey(&ending.point)
    {
        ending.resting.clone_from(&descent.newton.face.resting);
    }
}

/// The coordinates of a ridge that a regular ending hides by resting at one end of it, on a wall.
pub(super) fn ridge_through_walls(descent: &mut Descent, ending: &Ending) -> Vec<usize> {
    let is_usable = ending.resting.iter().any(|&i| ending.point[i].is_finite())
        && ending.covariance.as_ref().is_some_and(|covariance| !covariance.is_ill_conditioned());
    if !is_usable || !descent.survey(&ending.point) {
        return Vec::new();
    }
    let (face, hessian) = (&descent.newton.face, &descent.newton.here.derivatives.hessian);
    let resting =
        ending.resting.iter().filter(|&&i| hessian[(i, i)] > 0.0 && hessian[(i, i)].is_finite());
    let moving =
        face.axes.iter().map(|axis| axis.coordinate).filter(|i| !ending.resting.contains(i));
    let axes: Vec<(usize, f64)> = moving.chain(resting.copied()).map(|i| (i, 1.0)).collect();
    let mut panel = Panel::default();
    panel.gather(axes.len(), face.hessian.sparse.saturating_sub(ending.resting.len()), |i, j| {
        hessian[(axes[i].0, axes[j].0)]
    });
    let pinning = Pinning::new(&panel, &axes, ending.point.len());
    let is_singular =
        |pinning: &Pinning| ending.resting.iter().any(|&i| pinning.inflations[i] > 1e9);
    pinning.filter(is_singular).map_or_else(Vec::new, |pinning| pinning.flat())
}

/// The coordinates that went far towards infinity or a bound between two points.
pub(super) fn leaving(model: &Model, from: &[f64], to: &[f64]) -> Vec<usize> {
    let is_leaving = |&i: &usize| {
        let chart = Chart::natural(from[i], &model.coordinates()[i]);
        if chart.is_curved() {
            chart.step_to(to[i]).abs() > 1.0
        } else {
            to[i].abs() > 3.0 * from[i].abs()
        }
    };
    (0..from.len()).filter(is_leaving).collect()
}

/// The shapes that have grown until their last digits matter, as a gamma's does on equal values.
pub(super) fn out_of_digits(model: &Model, ending: &Ending) -> impl Iterator<Item = usize> {
    let is_vast = |&i: &usize| {
        model.coordinates()[i].lower.is_finite() && (1e20..f64::INFINITY).contains(&ending.point[i])
    };
    (0..ending.point.len()).filter(|_| ending.noise > 1e-4).filter(is_vast)
}

/// The coordinates of an apparent optimum that may be far out on a runaway: each is a small share
/// of its standard error, and the objective is nothing like its quadratic model over a tenth of one.
pub(super) fn vague(descent: &mut Descent, ending: &Ending, covariance: &Covariance) -> Vec<usize> {
    /// No descent gets that far in fewer evaluations, so most fits are spared the check.
    const FEWEST_EVALUATIONS: usize = 12;
    if descent.problem.budget.evaluations < FEWEST_EVALUATIONS {
        return Vec::new();
    }
    let (model, point) = (descent.problem.model.clone(), &ending.point);
    let share = |i: usize| {
        let chart = Chart::natural(point[i], &model.coordinates()[i]);
        let size = if chart.is_curved() { chart.unit } else { point[i].abs() };
        size / covariance.variance(i).sqrt()
    };
    // Beside a narrow valley that bends, the Hessian overstates what is known along it.
    let most = if covariance.is_ill_conditioned() { 3.0 } else { 0.03 };
    let mut vague: Vec<usize> =
        (0..point.len()).filter(|&i| covariance.covers(i) && share(i) < most).collect();
    vague.sort_by(|&a, &b| share(a).total_cmp(&share(b)));
    vague.truncate(3);
    vague.retain(|&i| {
        let with = covariance.with(i);
        ![0.1, -0.1].iter().all(|step| {
            let moved =
                point.iter().zip(&with).map(|(own, with_i)| own + step * with_i / with[i].sqrt());
            let rise = descent.value_at(&moved.collect::<Vec<_>>()) - ending.value;
            (0.5..2.0).contains(&(rise / (0.5 * step * step)))
        })
    });
    vague
}
