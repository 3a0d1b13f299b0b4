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
pub(super) const TETHER: f64 = 0.1;

/// The rows of one series that are fitted.
struct Sample {
    series: &'static Series,
    targets: Vec<Target>,
}

/// One row's residual is weight × (asinh(fitted / floor) − level).
struct Target {
    row: usize,
    per_floor: f64,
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
            Target { row, per_floor: floor.recip(), level: (y / floor).asinh(), weight }
        };
        let thinned = rows.iter().step_by(rows.len().div_ceil(MOST_ROWS).max(1));
        Self { series, targets: thinned.map(target).collect() }
    }
}

/// The least-squares problem.
pub(super) struct Curves<'m, 'a> {
    pub axes: &'m [Axis],
    samples: Vec<Sample>,
    pub evaluator: Evaluator<'a>,
    /// The last point that was placed.
    point: Vec<f64>,
    /// Working memory: a residual for each axis and each target, with a column of slopes an axis.
    residuals: DVector<f64>,
    slopes: DMatrix<f64>,
}

/// A place on the axes, with its sum of squares.
#[derive(Clone)]
pub(super) struct Candidate {
    pub position: DVector<f64>,
    pub loss: f64,
}

/// A candidate with the normal equations of its residuals r, whose slopes are J.
#[derive(Clone)]
pub(super) struct Linearized {
    pub candidate: Candidate,
    /// JᵀJ.
    pub normal: DMatrix<f64>,
    /// −Jᵀr.
    pub descent: DVector<f64>,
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
        let samples: Vec<Sample> =
            series.iter().map(sample).filter(|sample| !sample.targets.is_empty()).collect();
        let count = axes.len() + samples.iter().map(|own| own.targets.len()).sum::<usize>();
        let (residuals, slopes) = (DVector::zeros(count), DMatrix::zeros(count, axes.len()));
        Self { axes, samples, evaluator, point: base.to_vec(), residuals, slopes }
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

    /// The loss at a position, with the normal equations if `order` is `Gradient`.
    pub fn linearize(&mut self, position: DVector<f64>, order: Order) -> Linearized {
        self.place(&position);
        let Self { axes, residuals, slopes, .. } = self;
        slopes.fill(0.0);
        let mut done = axes.len();
        for Sample { series, targets } in &self.samples {
            let mut targets = targets.iter().peekable();
            self.evaluator.rows(Rowwise::Fitted(series), &self.point, order, &mut |block| {
                let end = block.first_row + block.values.len();
                while let Some(target) = targets.next_if(|target| target.row < end) {
                    let row = target.row - block.first_row;
                    let fitted = block.values[row] * target.per_floor;
                    let length = (1.0 + fitted * fitted).sqrt();
                    // This is asinh, without the care near 0 that makes std's slow.
                    let level = (fitted.abs() + length).ln().copysign(fitted);
                    residuals[done] = target.weight * (level - target.level);
                    let by_fitted = target.weight * target.per_floor / length;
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
        for (at, (axis, &position)) in axes.iter().zip(&position).enumerate() {
            slopes.column_mut(at).scale_mut(axis.slope(position));
            residuals[at] = TETHER * (position - axis.centre) / axis.spread;
            slopes[(at, at)] = TETHER / axis.spread;
        }
        let size = if order == Order::Value { 0 } else { axes.len() };
        let slopes = slopes.columns(0, size);
        let candidate = Candidate { position, loss: residuals.norm_squared() };
        Linearized { candidate, normal: slopes.tr_mul(&slopes), descent: -slopes.tr_mul(residuals) }
    }

    /// A position with its loss, if that is finite.
    pub fn candidate(&mut self, position: DVector<f64>) -> Option<Candidate> {
        Some(self.linearize(position, Order::Value).candidate).filter(|own| own.loss.is_finite())
    }
}
