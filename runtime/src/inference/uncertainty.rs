//! Standard errors and covariances: from the observed information or a sandwich, and for reports
//! by the delta method.

use nalgebra::{DMatrix, DVector};
use wilks_plan::{Shape, Side};

use super::Fit;
use super::scores::Clusters;
use crate::optimize::{Status, Target};
use crate::{Error, ErrorKind, Result};

/// The most coordinates for which a column's errors come from a dense factor of the covariance.
const MOST_DENSE: usize = 500;

/// A `report` that has a value for each row, such as fitted values or a forecast.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ReportColumn {
    /// The estimates.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub values: Vec<f64>,
    /// Their standard errors, by the delta method. It is NaN on a row where [`Fit::se`] fails,
    /// such as one that depends on a parameter on a bound.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub se: Vec<f64>,
}

/// The covariance B M Bᵀ, for the optimum's whitening basis B and the scores' outer product M.
pub(super) struct Sandwich {
    /// B M.
    pub filled: DMatrix<f64>,
    pub clusters: Option<Clusters>,
}

/// Why a target has no standard error.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Obstacle {
    /// It depends on this coordinate, which is not interior.
    Coordinate(usize),
    /// It, or its derivative, is not finite.
    NotSmooth,
    /// It has no slope at the estimate but changes nearby, so the delta method would give 0.
    Level,
}

impl Fit<'_> {
    /// The standard error of any name: from the observed information, given any integer
    /// parameter, and for a `report` by the delta method.
    ///
    /// # Errors
    /// `Usage` if the name is unknown, constant or an integer, or depends on a parameter that
    /// rests on a bound, a kink or its family's limit. [`Fit::interval`] works there.
    pub fn se(&self, name: &str) -> Result<f64> {
        let slopes = self.regular_slopes(Target::find_estimated(&self.model, name)?, name)?;
        Ok(self.variance_of(&slopes).sqrt())
    }

    /// The covariance of [`Fit::theta`].
    ///
    /// # Errors
    /// `Usage` if a parameter has no standard error.
    pub fn covariance(&self) -> Result<DMatrix<f64>> {
        let free: Vec<_> = self.free().collect();
        if let Some(&odd) = free.iter().find(|&&free| self.status(free) != Status::Interior) {
            let (name, state) = (self.model.name(odd), describe(self.status(odd)));
            return Err(Error::usage(format!(
                "there is no covariance matrix, because `{name}` is {state}; \
                 `fix` it there to get that of the others"
            )));
        }
        let covariance = &self.optimum().covariance;
        let Some(sandwich) = &self.sandwich else {
            return Ok(covariance.matrix().select_rows(&free).select_columns(&free));
        };
        let basis = covariance.basis().select_rows(&free);
        let mut matrix = sandwich.filled.select_rows(&free) * basis.transpose();
        matrix.fill_upper_triangle_with_lower_triangle();
        Ok(matrix)
    }

    /// A `report` column with its standard errors. A scalar report gives one row, and a vector
    /// parameter a row for each element.
    ///
    /// # Errors
    /// `Usage` if the name is unknown, or depends on a parameter that the fit left out.
    pub fn column(&self, name: &str) -> Result<ReportColumn> {
        let plan = self.model.plan();
        if let Some(report) = plan.reports.iter().position(|report| report.name == name) {
            Target::Report { report, row: 0 }.check_estimated(&self.model, name)?;
            return self.options().install(|| Ok(self.report_column(report)));
        }
        let Some(parameter) = plan.parameters.iter().position(|found| found.name == name) else {
            let reports = plan.reports.iter().map(|report| &report.name);
            let known = reports.chain(plan.parameters.iter().map(|parameter| &parameter.name));
            return Err(Error::unknown(ErrorKind::Usage, "report", name, known));
        };
        let span = self.model.span(parameter);
        span.clone()
            .try_for_each(|at| Target::Coordinate(at).check_estimated(&self.model, name))?;
        let se = span.clone().map(|at| self.se_of(Target::Coordinate(at)).unwrap_or(f64::NAN));
        Ok(ReportColumn { se: se.collect(), values: self.point()[span].to_vec() })
    }

    fn report_column(&self, report: usize) -> ReportColumn {
        let odd = self.odd_inputs(Target::Report { report, row: 0 });
        let is_plain = odd.certain.or(odd.possible).is_none() && self.point().len() <= MOST_DENSE;
        let basis = is_plain.then(|| self.optimum().covariance.basis());
        let factors =
            basis.map(|basis| [self.sandwich.as_ref().map_or(basis, |own| &own.filled), basis]);
        let row_error = |value: f64, slopes: &mut Vec<(usize, f64)>| {
            let regular = self.keep_interior(value, slopes, odd);
            regular.map_or(f64::NAN, |()| self.variance_of(slopes).sqrt())
        };
        let [values, se] =
            self.evaluator().report_column(report, self.point(), factors, &row_error);
        ReportColumn { values, se }
    }

    /// Whether a report changes as some parameter moves by up to `reach` standard errors.
    pub(super) fn is_on_a_step(&self, target: Target, reach: f64) -> bool {
        let Target::Report { .. } = target else { return false };
        let (mut evaluator, mut point) = (self.evaluator(), self.point().to_vec());
        let estimate = target.value_at(&mut evaluator, &point);
        target.inputs(&self.model).filter(|&at| self.status(at) == Status::Interior).any(|at| {
            let (own, range) = (point[at], &self.model.coordinates()[at]);
            let step = reach * self.optimum().covariance.variance(at).sqrt();
            let has_changed = [-1.0, -0.5, 0.5, 1.0].iter().any(|share| {
                point[at] = (own + share * step).clamp(range.lower, range.upper);
                let value = target.value_at(&mut evaluator, &point);
                value != estimate && !value.is_nan()
            });
            point[at] = own;
            has_changed
        })
    }

    pub(crate) fn status(&self, coordinate: usize) -> Status {
        self.optimum().status[coordinate]
    }

    pub(crate) fn se_of(&self, target: Target) -> Result<f64, Obstacle> {
        Ok(self.variance_of(&self.interior_slopes(target)?).sqrt())
    }

    /// The number of clusters, if the standard errors are clustered.
    pub(crate) fn clusters(&self) -> Option<usize> {
        Some(self.sandwich.as_ref()?.clusters.as_ref()?.count)
    }

    /// The derivatives of a target in the interior coordinates, if it has a standard error.
    pub(super) fn regular_slopes(&self, target: Target, name: &str) -> Result<Vec<(usize, f64)>> {
        if let Target::Coordinate(_) = target {
            target.check_varies(&self.model, name)?;
        }
        self.interior_slopes(target).map_err(|obstacle| {
            let cause = match obstacle {
                Obstacle::Level => "it is level at the estimate and changes further off".into(),
                Obstacle::NotSmooth => "it has no finite derivative at the estimate".into(),
                Obstacle::Coordinate(odd) if target == Target::Coordinate(odd) => {
                    format!("it is {}", describe(self.status(odd)))
                }
                Obstacle::Coordinate(odd) => {
                    format!("`{}` is {}", self.model.name(odd), describe(self.status(odd)))
                }
            };
            let cure = "use `interval` or `lr_test`";
            Error::usage(format!("`{name}` has no standard error, because {cause}; {cure}"))
        })
    }

    fn interior_slopes(&self, target: Target) -> Result<Vec<(usize, f64)>, Obstacle> {
        if let Target::Coordinate(coordinate) = target {
            let is_interior = self.status(coordinate) == Status::Interior;
            return is_interior
                .then(|| vec![(coordinate, 1.0)])
                .ok_or(Obstacle::Coordinate(coordinate));
        }
        let mut slopes = target.slopes_at(&mut self.evaluator(), self.point());
        self.keep_interior(*self.value(target), &mut slopes, self.odd_inputs(target))?;
        if slopes.is_empty() && self.is_on_a_step(target, 2.0) {
            return Err(Obstacle::Level);
        }
        Ok(slopes)
    }

    /// What a slope of 0 may hide, as those of 1 / phi at ∞ and of sigma² at 0 do.
    fn odd_inputs(&self, target: Target) -> OddInputs {
        let plan = self.model.plan();
        let has_rows = matches!(target, Target::Report { report, .. }
            if plan.reports[report].formula.rows.is_some());
        let mut odd = OddInputs::default();
        for input in target.inputs(&self.model) {
            let shape = &plan.parameters[self.model.coordinates()[input].parameter].shape;
            match self.status(input) {
                Status::Interior | Status::Held => {}
                Status::Limit => odd.certain = Some(input),
                Status::Bound(_) | Status::Edge | Status::Kink
                    if !has_rows && *shape == Shape::Scalar =>
                {
                    odd.certain = Some(input);
                }
                Status::Bound(_) | Status::Edge | Status::Kink | Status::Integer => {
                    odd.possible = Some(input)
                }
            }
        }
        odd
    }

    /// Drops all slopes but those in interior coordinates, or says why that would mislead.
    fn keep_interior(
        &self,
        value: f64,
        slopes: &mut Vec<(usize, f64)>,
        odd: OddInputs,
    ) -> Result<(), Obstacle> {
        let is_pinned = |&&(coordinate, slope): &&(usize, f64)| {
            slope != 0.0
                && matches!(self.status(coordinate), Status::Bound(_) | Status::Edge | Status::Kink)
        };
        let pinned = odd.certain.or_else(|| slopes.iter().find(is_pinned).map(|&(at, _)| at));
        slopes.retain(|&(at, slope)| slope != 0.0 && self.status(at) == Status::Interior);
        if let Some(culprit) = pinned.or(odd.possible.filter(|_| slopes.is_empty())) {
            return Err(Obstacle::Coordinate(culprit));
        }
        let is_smooth = value.is_finite() && slopes.iter().all(|(_, slope)| slope.is_finite());
        is_smooth.then_some(()).ok_or(Obstacle::NotSmooth)
    }

    pub(super) fn variance_of(&self, slopes: &[(usize, f64)]) -> f64 {
        let covariance = &self.optimum().covariance;
        match (&self.sandwich, slopes) {
            (None, &[(coordinate, slope)]) => slope * slope * covariance.variance(coordinate),
            (None, _) => covariance.variance_of(slopes),
            (Some(sandwich), _) => {
                let filled = combine_rows(&sandwich.filled, slopes);
                filled.dot(&combine_rows(covariance.basis(), slopes)).max(0.0)
            }
        }
    }

    /// The covariance matrix of several linear combinations of the coordinates.
    pub(super) fn covariance_of(&self, slopes: &[Vec<(usize, f64)>]) -> DMatrix<f64> {
        let basis = self.optimum().covariance.basis();
        let filled = self.sandwich.as_ref().map_or(basis, |sandwich| &sandwich.filled);
        let [left, right] = [filled, basis].map(|matrix| {
            let columns: Vec<_> =
                slopes.iter().map(|slopes| combine_rows(matrix, slopes)).collect();
            DMatrix::from_columns(&columns)
        });
        left.transpose() * right
    }
}

/// The coordinates without a standard error that a report uses.
#[derive(Clone, Copy, Default)]
struct OddInputs {
    /// One that it depends on, whatever its slope.
    certain: Option<usize>,
    /// One that it may depend on.
    possible: Option<usize>,
}

fn combine_rows(matrix: &DMatrix<f64>, slopes: &[(usize, f64)]) -> DVector<f64> {
    let entry = |column| slopes.iter().map(|&(row, slope)| slope * matrix[(row, column)]).sum();
    DVector::from_fn(matrix.ncols(), |column, _| entry(column))
}

/// Words to follow "`name` is".
pub(crate) fn describe(status: Status) -> &'static str {
    match status {
        Status::Interior => "free",
        Status::Bound(Side::Lower) => "on its lower bound",
        Status::Bound(Side::Upper) => "on its upper bound",
        Status::Edge => "on an edge",
        Status::Kink => "on a kink",
        Status::Limit => "at its family's limit",
        Status::Integer => "an integer",
        Status::Held => "fixed",
    }
}
