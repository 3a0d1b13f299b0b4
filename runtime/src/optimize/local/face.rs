//! The coordinates that may move from a point, and the objective's quadratic model along them.

use nalgebra::DMatrix;

use super::Chart;
use super::problem::{Problem, Site};
use crate::model::Quantity;
use crate::optimize::algebra::{Panel, dot};

/// A coordinate that may move, between *walls*: its bounds, or a corner of the objective.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub coordinate: usize,
    pub chart: Chart,
    pub lower: f64,
    pub upper: f64,
}

impl Axis {
    /// The nearest step to this one that stays between the walls.
    pub fn confine(&self, step: f64) -> f64 {
        if self.chart.is_curved() {
            return step;
        }
        step.max(self.chart.step_to(self.lower)).min(self.chart.step_to(self.upper))
    }

    /// The value after a step, which is exactly on a wall if the step reaches one.
    pub fn moved(&self, step: f64) -> f64 {
        let wall = if step < 0.0 { self.lower } else { self.upper };
        let reaches = wall.is_finite()
            && !self.chart.is_curved()
            && step.abs() >= self.chart.step_to(wall).abs();
        if reaches { wall } else { self.chart.moved(step).clamp(self.lower, self.upper) }
    }
}

/// The free coordinates, less those that the gradient presses against a wall.
#[derive(Clone, Debug, Default)]
pub(crate) struct Face {
    /// Those in the Hessian's diagonal block come first.
    pub axes: Vec<Axis>,
    /// The derivatives in the axes' charts, or else in a basis that moves the axes.
    pub gradient: Vec<f64>,
    pub hessian: Panel,
    /// The coordinates on a wall that the gradient barely presses against, if at all.
    pub resting: Vec<usize>,
    /// Σ Hᵢᵢ(εxᵢ)²: the squared size, in standard errors, of the rounding in the point.
    pub graininess: f64,
}

impl Face {
    /// Builds the model at a site. Coordinates that are `straight` get no curved chart.
    /// False if the derivatives are not finite.
    pub(super) fn build(
        &mut self,
        problem: &mut Problem,
        site: &Site,
        straight: impl Fn(usize) -> bool,
    ) -> bool {
        problem.weigh_corners(&site.point);
        self.axes.clear();
        self.gradient.clear();
        self.resting.clear();
        self.axes.reserve(site.point.len());
        self.gradient.reserve(site.point.len());
        let hessian = &site.derivatives.hessian;
        let size = site.point.len();
        let entries = hessian.as_slice();
        let levels = problem.levels.clone();
        let is_sparse = |&i: &usize| {
            entries[i * size..][i + 1..levels.end]
                .chunks(64)
                .all(|part| part.iter().fold(true, |zero, &h| zero & (h == 0.0)))
        };
        let (sparse, coupled): (Vec<usize>, Vec<usize>) = levels.clone().partition(is_sparse);
        sparse.iter().for_each(|&i| self.admit(problem, site, i, straight(i)));
        let sparse = self.axes.len();
        for i in (0..levels.start).chain(coupled).chain(levels.end..size) {
            self.admit(problem, site, i, straight(i));
        }
        let axes = &self.axes;
        self.hessian.gather(axes.len(), sparse, |i, j| {
            let (a, b) = (&axes[i], &axes[j]);
            entries[b.coordinate * size + a.coordinate] * a.chart.unit * b.chart.unit
        });
        self.graininess = 0.0;
        for ((axis, curvature), slope) in
            axes.iter().zip(&mut self.hessian.diagonal).zip(&self.gradient)
        {
            self.graininess +=
                curvature.abs() * (f64::EPSILON * axis.chart.value / axis.chart.unit).powi(2);
            // The slope has no expected value, so expected curvature takes no term from it.
            if problem.quantity != Quantity::Expected {
                *curvature += slope * axis.chart.bend();
            }
        }
        self.is_finite()
    }

    /// Adds the coordinate if it may move.
    fn admit(&mut self, problem: &Problem, site: &Site, i: usize, is_straight: bool) {
        let (value, coordinate) = (site.point[i], &problem.model.coordinates()[i]);
        if problem.held[i] || coordinate.lower >= coordinate.upper {
            return;
        }
        let (mut slope, curvature) =
            (site.derivatives.gradient[i], site.derivatives.hessian[(i, i)]);
        let (mut lower, mut upper) = (coordinate.lower, coordinate.upper);
        let corner = problem.corners.of(i);
        let jump = corner.filter(|&(location, _)| location == value).map(|(_, jump)| jump);
        if value == lower || value == upper || jump.is_some() {
            // The objective's slopes on leaving upwards and downwards.
            let rise = if value < upper { jump.unwrap_or(0.0) + slope } else { f64::INFINITY };
            let fall = if value > lower { jump.unwrap_or(0.0) - slope } else { f64::INFINITY };
            let (pressure, scale) = (rise.min(fall), curvature.abs().sqrt());
            let is_usable = slope.is_finite() && curvature.is_finite() && value.is_finite();
            if !is_usable || pressure >= -1e-8 * scale {
                if !is_usable || pressure <= 1e-6 * scale {
                    self.resting.push(i);
                }
                return;
            }
            if rise < fall {
                (slope, lower) = (rise, value)
            } else {
                (slope, upper) = (-fall, value)
            }
        } else if let Some((location, _)) = corner {
            if location < value { lower = lower.max(location) } else { upper = upper.min(location) }
        }
        let mut chart = if is_straight || corner.is_some() {
            Chart::straight(value, 1.0)
        } else {
            Chart::natural(value, coordinate)
        };
        // Well short of its optimum, a coordinate by a bound is convex only on the declared scale.
        let is_concave = curvature * chart.unit + slope * chart.bend() <= 0.0;
        if curvature > 0.0 && is_concave && problem.quantity != Quantity::Expected {
            chart = Chart::straight(value, chart.unit);
        }
        self.axes.push(Axis { coordinate: i, chart, lower, upper });
        self.gradient.push(slope * chart.unit);
    }

    /// Keeps the axes, and takes the derivatives of a site that was evaluated in a basis.
    pub(super) fn rebuild_in_basis(&mut self, site: &Site) -> bool {
        for axis in &mut self.axes {
            axis.chart = Chart::straight(site.point[axis.coordinate], 1.0);
        }
        let size = self.axes.len();
        self.gradient.clear();
        self.gradient.extend(&site.derivatives.gradient[..size]);
        self.hessian.gather(size, 0, |i, j| site.derivatives.hessian[(i, j)]);
        self.is_finite()
    }

    fn is_finite(&self) -> bool {
        self.gradient.iter().chain(&self.hessian.diagonal).all(|entry| entry.is_finite())
    }

    /// The decrease that the model predicts for a step.
    pub(super) fn decrease(&self, step: &[f64]) -> f64 {
        -dot(&self.gradient, step) - 0.5 * self.hessian.quadratic_form(step)
    }

    /// A site's slopes along the axes, or in the basis if it was evaluated in one.
    pub(super) fn slopes<'s>(
        &'s self,
        site: &'s Site,
        has_basis: bool,
    ) -> impl Iterator<Item = f64> + 's {
        let gradient = &site.derivatives.gradient;
        self.axes.iter().enumerate().map(move |(k, axis)| match has_basis {
            true => gradient[k],
            false => gradient[axis.coordinate] * axis.chart.unit,
        })
    }

    /// How far a step, which is in a basis if one is given, goes along axis `k`.
    pub(super) fn along(&self, k: usize, step: &[f64], basis: Option<&DMatrix<f64>>) -> f64 {
        basis.map_or(step[k], |basis| {
            basis.row(self.axes[k].coordinate).iter().zip(step).map(|(b, s)| b * s).sum()
        })
    }

    /// Moves a point by a step, which is in a basis if one is given. False if a wall was in the way.
    pub fn apply(&self, step: &[f64], basis: Option<&DMatrix<f64>>, point: &mut [f64]) -> bool {
        let mut is_clear = true;
        for (k, axis) in self.axes.iter().enumerate() {
            let value = axis.moved(self.along(k, step, basis));
            is_clear &= axis.lower < value && value < axis.upper;
            point[axis.coordinate] = value;
        }
        is_clear
    }
}
