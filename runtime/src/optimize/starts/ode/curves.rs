//! Fits the curves to the observations roughly, by least squares on a log scale.
//!
//! On that scale early growth is linear in its rate and its seed, and no row outweighs the rest,
//! so the way to the optimum is far straighter than the likelihood's.

use nalgebra::{DMatrix, DVector};
use wilks_plan::{Order, Series};

use super::region::Axis;
use crate::model::{Evaluator, Rowwise};

/// A longer series is thinned to about this many rows.
const MOST_ROWS: usize = 48;

/// The weight of a residual that holds a parameter near the box, for each half-width outside it.
const TETHER: f64 = 0.1;

/// The most steps tried in one descent.
const MOST_TRIALS: usize = 50;

/// The rows of one series that are fitted.
struct Sample {
    series: &'static Series,
    targets: Vec<Target>,
}

/// One row's residual is weight × (asinh(fitted / floor) − level).
struct Target {
    row: usize,
    floor: f64,
    level: f64,
    weight: f64,
}

impl Sample {
    fn new(series: &'static Series, observed: &[f64]) -> Self {
        let rows: Vec<usize> =
            (0..observed.len()).filter(|&row| observed[row].is_finite()).collect();
        let values = || rows.iter().map(|&row| observed[row]);
        let greatest = values().fold(f64::MIN_POSITIVE, |most, y| most.max(y.abs()));
        let is_signed = values().any(|y| y < 0.0);
        // The size below which a value is mostly noise.
        let noise = if values().all(|y| y.fract() == 0.0) { 1.0 } else { 0.003 * greatest };

        let target = |&row: &usize| {
            let y = observed[row];
            // A low floor under a large value keeps a slope where the curve is far too low.
            let floor = if is_signed { 0.2 * greatest } else { noise / (1.0 + y / noise).powi(2) };
            let weight = if is_signed { 1.0 } else { ((y + noise) / (y + 20.0 * noise)).sqrt() };
            Target { row, floor, level: (y / floor).asinh(), weight }
        };
        let thinned = rows.iter().step_by(rows.len().div_ceil(MOST_ROWS).max(1));
        Self { series, targets: thinned.map(target).collect() }
    }
}

/// The least-squares problem.
pub(super) struct Curves<'m, 'a> {
    axes: &'m [Axis],
    samples: Vec<Sample>,
    pub evaluator: Evaluator<'a>,
    /// The last point that was placed.
    point: Vec<f64>,
}

/// The residuals, with a column of slopes for each axis.
struct Linearized {
    residuals: DVector<f64>,
    slopes: DMatrix<f64>,
}

/// A place on the axes, with its sum of squares.
#[derive(Clone)]
pub(super) struct Candidate {
    pub position: DVector<f64>,
    pub loss: f64,
}

impl Candidate {
    fn is_near(&self, other: &Self) -> bool {
        (&self.position - &other.position).amax() < 0.15
    }
}

impl<'m, 'a> Curves<'m, 'a> {
    pub fn new(
        series: &'static [Series],
        axes: &'m [Axis],
        base: &[f64],
        mut evaluator: Evaluator<'a>,
    ) -> Self {
        let sample = |series: &'static Series| {
            let observed = evaluator.columns(&series.observed, Some(series.rows), base, None, None);
            Sample::new(series, &observed[0])
        };
        let samples =
            series.iter().map(sample).filter(|sample| !sample.targets.is_empty()).collect();
        Self { axes, samples, evaluator, point: base.to_vec() }
    }

    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// Every coordinate, at a position on the axes.
    pub fn place(&mut self, position: &DVector<f64>) -> &[f64] {
        for (axis, &at) in self.axes.iter().zip(position) {
            self.point[axis.coordinate] = axis.value(at);
        }
        &self.point
    }

    /// The residuals at a position, with their slopes if `order` is `Gradient`.
    fn linearize(&mut self, position: &DVector<f64>, order: Order) -> Linearized {
        self.place(position);
        let axes = self.axes;
        let count = axes.len() + self.samples.iter().map(|own| own.targets.len()).sum::<usize>();
        let (mut residuals, mut slopes) =
            (DVector::zeros(count), DMatrix::zeros(count, axes.len()));
        let mut done = axes.len();
        for Sample { series, targets } in &self.samples {
            let mut targets = targets.iter().peekable();
            self.evaluator.rows(Rowwise::Fitted(series), &self.point, order, &mut |block| {
                let end = block.first_row + block.values.len();
                while let Some(target) = targets.next_if(|target| target.row < end) {
                    let row = target.row - block.first_row;
                    let fitted = block.values[row] / target.floor;
                    let length = (1.0 + fitted * fitted).sqrt();
                    // This is asinh, without the care near 0 that makes std's slow.
                    let level = (fitted.abs() + length).ln().copysign(fitted);
                    residuals[done] = target.weight * (level - target.level);
                    let by_fitted = target.weight / (target.floor * length);
                    for &(coordinate, slope) in &block.slopes[row * block.width..][..block.width] {
                        if let Some(axis) = axes.iter().position(|own| own.coordinate == coordinate)
                        {
                            slopes[(done, axis)] += by_fitted * slope;
                        }
                    }
                    done += 1;
                }
            });
        }
        for (at, (axis, &position)) in axes.iter().zip(position).enumerate() {
            slopes.column_mut(at).scale_mut(axis.slope(position));
            residuals[at] = TETHER * (position - axis.centre) / axis.spread;
            slopes[(at, at)] = TETHER / axis.spread;
        }
        Linearized { residuals, slopes }
    }

    /// A position with its loss, if that is finite.
    pub fn candidate(&mut self, position: DVector<f64>) -> Option<Candidate> {
        let loss = self.linearize(&position, Order::Value).residuals.norm_squared();
        loss.is_finite().then_some(Candidate { position, loss })
    }

    /// Levenberg-Marquardt from `start`, or nothing if that leads to one of `known`.
    pub fn descend(&mut self, start: &Candidate, known: &[Candidate]) -> Option<Candidate> {
        let (mut here, mut best) =
            (self.linearize(&start.position, Order::Gradient), start.clone());
        let mut reach = 1.0_f64;
        for _ in 0..MOST_TRIALS {
            let Some((step, expected)) = self.step(&here, reach) else { break };
            let (length, hope) = (self.length(&step), best.loss - expected);
            if reach < 1e-3 || (hope < 0.005 * best.loss && length < 0.1 * reach) {
                break;
            }
            let position = &best.position + &step;
            let trial = self.linearize(&position, Order::Gradient);
            let loss = trial.residuals.norm_squared();
            reach = match (best.loss - loss) / hope {
                0.6.. => reach.max(2.0 * length).min(2.0),
                0.2.. => reach,
                _ => 0.4 * length,
            };
            if loss < best.loss {
                (best, here) = (Candidate { position, loss }, trial);
            }
            if known.iter().any(|other| other.is_near(&best)) {
                return None;
            }
        }
        Some(best)
    }

    /// The direction in which the curves change least, as a step of one half-width of the box.
    pub fn valley(&mut self, at: &Candidate) -> Option<DVector<f64>> {
        let slopes = self.linearize(&at.position, Order::Gradient).slopes;
        let normal = Some(slopes.tr_mul(&slopes)).filter(|normal| normal.sum().is_finite())?;
        let eigen = normal.try_symmetric_eigen(1e-9, 1000)?;
        let direction = eigen.eigenvectors.column(eigen.eigenvalues.imin()).into_owned();
        Some(&direction / self.length(&direction))
    }

    /// The length of a step, in half-widths of the box.
    fn length(&self, step: &DVector<f64>) -> f64 {
        self.axes.iter().zip(step).map(|(axis, by)| (by / axis.spread).powi(2)).sum::<f64>().sqrt()
    }

    /// A damped Gauss-Newton step no longer than `reach`, and the loss that it should lead to.
    fn step(&self, here: &Linearized, reach: f64) -> Option<(DVector<f64>, f64)> {
        let Linearized { residuals, slopes } = here;
        let (mut normal, descent) = (slopes.tr_mul(slopes), -slopes.tr_mul(residuals));
        let mut damping = TETHER * TETHER;
        loop {
            let step = normal.clone().cholesky()?.solve(&descent);
            let length = self.length(&step);
            if !length.is_finite() {
                return None;
            } else if length <= reach {
                return Some((step.clone(), (residuals + slopes * step).norm_squared()));
            }
            damping *= (length / reach).max(3.0);
            for (at, axis) in self.axes.iter().enumerate() {
                normal[(at, at)] += damping / axis.spread.powi(2);
            }
        }
    }
}
