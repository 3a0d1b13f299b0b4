//! A null hypothesis: checked, and fitted.

use wilks_plan::Texture;

use crate::inference::Fit;
use crate::inference::profile::{Path, tolerate};
use crate::model::State;
use crate::optimize::{Accuracy, Target, has_exchanged_twins, is_possible, search};
use crate::{Error, ErrorKind, Model, Result};

/// The stages of a walk from the fit to a null.
const STAGES: usize = 12;

/// Names held at values that are within their bounds.
pub(super) struct Null<'h> {
    pub hypothesis: &'h [(&'h str, f64)],
    pub targets: Vec<Target>,
    /// Each coordinate whose value is on a bound, with the sign of a step inward.
    pub on_bounds: Vec<(usize, f64)>,
}

/// The best point under a null hypothesis.
pub(super) struct Restricted {
    pub point: Vec<f64>,
    /// The negative log-likelihood, which is +∞ if the null is impossible.
    pub minimum: f64,
}

impl<'h> Null<'h> {
    pub fn new(fit: &Fit, hypothesis: &'h [(&'h str, f64)]) -> Result<Self> {
        if hypothesis.is_empty() {
            return Err(Error::usage("the hypothesis is empty; give a name and its null value"));
        }
        let model = fit.model();
        let mut null = Self { hypothesis, targets: Vec::new(), on_bounds: Vec::new() };
        for &(name, value) in hypothesis {
            let target = Target::find_estimated(model, name)?;
            target.check_varies(model, name)?;
            let [lower, upper] = target.bounds(model);
            let coordinate = match target {
                Target::Coordinate(at) => Some((at, &model.coordinates()[at])),
                Target::Report { .. } => None,
            };
            let has_limit = coordinate
                .is_some_and(|(_, found)| model.plan().parameters[found.parameter].has_limit);
            let is_integer = coordinate.is_some_and(|(_, found)| found.state == State::Integer);
            let problem = if !(value.is_finite() || has_limit && value == f64::INFINITY) {
                "is not finite; give a number".to_owned()
            } else if value < lower || value > upper {
                format!("is outside its bounds; give one from {lower} to {upper}")
            } else if is_integer && value.fract() != 0.0 {
                "is not whole; give an integer".to_owned()
            } else {
                let on_bound =
                    coordinate.filter(|_| !is_integer && (value == lower || value == upper));
                null.on_bounds
                    .extend(on_bound.map(|(at, _)| (at, if value == lower { 1.0 } else { -1.0 })));
                null.targets.push(target);
                continue;
            };
            return Err(Error::usage(format!("the null value {value} of `{name}` {problem}")));
        }
        let names: Vec<_> = hypothesis.iter().map(|&(name, _)| name).collect();
        fit.check_independent(&null.targets, &names)?;
        Ok(null)
    }

    /// The number of restrictions.
    pub fn df(&self) -> f64 {
        self.targets.len() as f64
    }

    /// The best point under the null.
    pub fn restrict(&self, fit: &Fit) -> Result<Restricted> {
        let is_report = |target: &Target| matches!(target, Target::Report { .. });
        let has_report = self.targets.iter().any(is_report);
        let mut named = self.targets.iter().zip(self.hypothesis);
        let rough = named.find(|(target, _)| target.texture(fit.model()) != Texture::Smooth);
        let restricted = match rough {
            Some((&target, &(name, value))) => self.restrict_rough(fit, target, name, value)?,
            None => self.restrict_smooth(fit, has_report)?,
        };
        if has_report && restricted.minimum == f64::INFINITY {
            return Err(Error::usage(
                "no possible parameters give the null values; keep each report within its range",
            ));
        }
        fit.check_not_outdone(restricted.minimum, &restricted.point)?;
        Ok(restricted)
    }

    /// A path keeps to one face of a report with corners, and the best point may be on another.
    fn restrict_rough(
        &self,
        fit: &Fit,
        target: Target,
        name: &str,
        value: f64,
    ) -> Result<Restricted> {
        if target.texture(fit.model()) == Texture::Stepped {
            return Err(Error::usage(format!(
                "`{name}` moves in steps, so has no test; see whether `interval` holds the value"
            )));
        } else if self.targets.len() > 1 {
            return Err(Error::usage(format!(
                "`{name}` has corners, so cannot be held with other names; test it alone"
            )));
        }
        let (point, minimum) = fit.options().install(|| {
            let known = tolerate(self.walk(fit, 1))?.map(|own| (own.point, own.minimum));
            let known = known.unwrap_or_else(|| (fit.point().to_vec(), f64::INFINITY));
            fit.best_on_any_face(target, value, known)
        })?;
        Ok(Restricted { point, minimum })
    }

    /// The better of two routes, since one leap from the fit may land in the wrong basin. The other
    /// is a whole fit of its own for a null of parameters, and a walk for one with reports.
    fn restrict_smooth(&self, fit: &Fit, has_report: bool) -> Result<Restricted> {
        let (leap, other) = fit.options().install(|| {
            let other = if has_report { self.walk(fit, STAGES) } else { self.fit_afresh(fit) };
            Ok((self.walk(fit, 1), other))
        })?;
        let is_exchanged = |own: &Restricted| {
            !has_report && has_exchanged_twins(fit.model(), fit.optimum(), &own.point)
        };
        Ok(match (leap, other) {
            (Err(error), _) | (_, Err(error)) if error.kind() == ErrorKind::BetterOptimum => {
                return Err(error);
            }
            (Ok(leap), Ok(other)) if leap.minimum < other.minimum - fit.noise() => leap,
            (Ok(leap), Ok(other)) if leap.minimum.is_finite() && is_exchanged(&other) => leap,
            (_, Ok(other)) => other,
            // The leap met the edge of a support, but other values of the rest make the null possible.
            (Ok(leap), Err(error))
                if leap.minimum == f64::INFINITY
                    && !has_report
                    && is_possible(&self.held(fit)?) =>
            {
                return Err(error);
            }
            (leap, Err(_)) => leap?,
        })
    }

    /// Follows the profile to the null in equal stages, on the log scale where signs allow. A single
    /// stage is a leap, which ends in a search for a better branch.
    fn walk(&self, fit: &Fit, stages: usize) -> Result<Restricted> {
        let mut path = Path::new(fit, &self.targets, Accuracy::Tight);
        let mut from = path.origin();
        let (starts, ends) = (from.values.clone(), self.hypothesis.iter().map(|&(_, end)| end));
        for stage in 1..stages {
            let share = stage as f64 / stages as f64;
            let between = |(&start, end): (&f64, f64)| match end / start {
                ratio if ratio > 0.0 && ratio.is_finite() => start * ratio.powf(share),
                _ if (end - start).is_finite() => start + share * (end - start),
                _ => end,
            };
            let values: Vec<_> = starts.iter().zip(ends.clone()).map(between).collect();
            from = path.try_solve(&values, &from)?.unwrap_or(from);
        }
        let solution = path.solve(&ends.collect::<Vec<_>>(), &from)?;
        let better = if stages == 1 { path.improve(&solution)? } else { None };
        let solution = better.unwrap_or(solution);
        Ok(Restricted { point: solution.point, minimum: solution.minimum })
    }

    /// The model with a null of parameters fixed.
    fn held<'a>(&self, fit: &Fit<'a>) -> Result<Model<'a>> {
        let mut held = self.hypothesis.iter();
        held.try_fold(fit.model().clone(), |model, &(name, value)| model.fix(name, value))
    }

    fn fit_afresh(&self, fit: &Fit) -> Result<Restricted> {
        let optimum = search(&self.held(fit)?, fit.options())?;
        Ok(Restricted { point: optimum.point, minimum: optimum.value })
    }
}

impl Fit<'_> {
    /// Refuses `test` on a fit whose likelihood is penalised or distrusted.
    pub(super) fn check_plain(&self, test: &str) -> Result<()> {
        self.check_not_robust(test, "wald_test")?;
        if !self.is_map() {
            return Ok(());
        }
        Err(Error::usage(format!(
            "{test} needs the maximum of the likelihood, and this is a MAP fit; \
             use `mle`, or `wald_test`"
        )))
    }

    /// Twice the fall in the log-likelihood to `minimum`. A fall within rounding is none: on a
    /// bound, the p-value jumps from 1 to ½ there.
    pub(super) fn ratio_statistic(&self, minimum: f64) -> f64 {
        let fall = minimum - self.optimum().value;
        if fall > 1e-10 + 1e-14 * self.optimum().value.abs() { 2.0 * fall } else { 0.0 }
    }
}
