//! The profile of one name: its interval, and its curve.

use wilks_plan::Texture;

use super::discrete::discrete_limits;
use super::path::{Path, tolerate};
use super::search::Limit;
use crate::inference::reference::critical_z;
use crate::inference::{End, Fit, Interval, IntervalMethod};
use crate::optimize::{Accuracy, Solution, Target};
use crate::{Error, Result};

/// The points of a curve on each side of the estimate.
const POINTS_A_SIDE: usize = 25;

/// While a curve shows one branch, one in so many of its points is checked for another.
const TRACE_PERIOD: usize = 6;

/// How far a curve runs past its cut-off, in the root of the deviance.
const OVERRUN: f64 = 0.85;

/// The best fit at each value of one name, with all else re-estimated.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Profile {
    /// The name that was profiled.
    pub name: String,
    /// The curve, in order of value. It holds the estimate and the limits where they are finite.
    pub points: Vec<ProfilePoint>,
    /// The deviance at which the interval ends: 3.84 at 95%.
    pub cutoff: f64,
    /// The interval, with the estimate and the level.
    pub interval: Interval,
    /// Whether `points` holds every value, as for an integer, and is not to be joined up.
    pub is_discrete: bool,
    /// Whether it is of a posterior.
    pub is_map: bool,
}

/// One point of a [`Profile`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ProfilePoint {
    /// The value at which the name is held.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub value: f64,
    /// The greatest log-likelihood there, or log-posterior on a MAP fit.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub log_likelihood: f64,
    /// Twice its fall from the fit's. It is infinite at an integer that is impossible.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub deviance: f64,
}

impl Fit<'_> {
    /// The profile-likelihood interval of any name: the values around the estimate that a
    /// likelihood-ratio test at this level would not reject. An end that the data leave open is
    /// the bound, the end of a report's range, or infinite. On a MAP fit it is the posterior's.
    ///
    /// # Errors
    /// `Usage` for an unknown or constant name, a level not between 0 and 1, a robust fit, or a
    /// report of several parameters that both slopes and jumps.
    /// `BetterOptimum`, with [`Error::better_fit`], if the fit proves not to be the best.
    /// `NotConverged` or `NoFiniteOptimum` if the profile cannot be followed to a limit.
    /// `Limit` for a report with corners or steps in over 30 parameters.
    pub fn interval(&self, name: &str, level: f64) -> Result<Interval> {
        let (target, goal) = (self.profiled(name)?, critical_z(level)?);
        let limits = match self.is_discrete(target) {
            true => {
                discrete_limits(&self.discrete_profile(target), *self.value(target), goal * goal)
            }
            false => self.options().install(|| {
                if let Some(limits) = self.extremes(target, goal)? {
                    return Ok(limits);
                }
                let mut path = Path::new(self, &[target], Accuracy::Tight);
                let origin = path.origin();
                path.limits(&origin, goal)
            })?,
        };
        let is_stuck = limits[0].value == limits[1].value
            && limits[0].end == End::Open
            && !self.is_discrete(target);
        if is_stuck && self.is_on_a_step(target, goal) {
            return Err(Error::usage(format!(
                "`{name}` is level at the estimate and changes further off, as a count's \
                 quantile does, so its profile cannot be followed; use `bootstrap`"
            )));
        }
        Ok(self.profile_interval(target, limits, level))
    }

    /// The profile of any name, with its 95% interval. For an integer it has every value.
    ///
    /// # Errors
    /// As for [`Fit::interval`], and `Usage` for a report that moves in steps.
    pub fn profile(&self, name: &str) -> Result<Profile> {
        self.profile_at(name, 0.95)
    }

    /// [`Fit::profile`], with its interval at this level.
    ///
    /// # Errors
    /// As for [`Fit::profile`].
    pub fn profile_at(&self, name: &str, level: f64) -> Result<Profile> {
        let interval = self.interval(name, level)?;
        let (target, goal) = (self.profiled(name)?, critical_z(level)?);
        let is_discrete = self.is_discrete(target);
        let points = match is_discrete {
            true => self.discrete_profile(target),
            false => self.options().install(|| self.curve(target, &interval, goal))?,
        };
        let (name, cutoff, is_map) = (name.to_owned(), goal * goal, self.is_map());
        Ok(Profile { name, points, cutoff, interval, is_discrete, is_map })
    }

    /// The target with this name, if it can be profiled.
    pub(super) fn profiled(&self, name: &str) -> Result<Target> {
        let target = Target::find_estimated(&self.model, name)?;
        self.check_not_robust("a profile", "wald_interval")?;
        target.check_varies(&self.model, name)?;
        let Target::Report { .. } = target else { return Ok(target) };
        let estimate = target.value_at(&mut self.evaluator(), self.point());
        if estimate.is_nan() {
            let message = format!("`{name}` is not a number at the estimate; check its formula");
            return Err(Error::usage(message));
        }
        // Then no parameter visibly moves it, so no constraint on it can be met.
        if self.se_of(target).is_ok_and(|se| se > 0.0 && se < 1e-13 * estimate.abs()) {
            return Err(Error::usage(format!(
                "`{name}` differs from {estimate} by less than its rounding; \
                 report it on another scale, as with a probability's log-odds"
            )));
        }
        Ok(target)
    }

    pub(super) fn profile_point(&self, value: f64, minimum: f64) -> ProfilePoint {
        let deviance = (2.0 * (minimum - self.optimum().value)).max(0.0);
        ProfilePoint { value, log_likelihood: 0.0 - minimum, deviance }
    }

    fn profile_interval(&self, target: Target, [lower, upper]: [Limit; 2], level: f64) -> Interval {
        let estimate = target.value_at(&mut self.evaluator(), self.point());
        let ends = [lower.value, upper.value];
        let closed = Interval::closed(ends, estimate, level, IntervalMethod::Profile);
        Interval { lower_end: lower.end, upper_end: upper.end, ..closed }
    }

    fn curve(&self, target: Target, interval: &Interval, goal: f64) -> Result<Vec<ProfilePoint>> {
        if let Some(points) = self.rough_curve(target, interval, goal)? {
            return Ok(points);
        }
        let mut path = Path::new(self, &[target], Accuracy::Tight);
        let origin = path.origin();
        let limits = [interval.lower, interval.upper];
        let wider = tolerate(path.limits(&origin, goal + OVERRUN))?;
        let wider = wider.map_or(limits, |wider| wider.map(|limit| limit.value));
        let view = path.view(&origin, limits, wider, goal);

        let mut points = vec![self.profile_point(interval.estimate, self.optimum().value)];
        for (side, limit) in limits.into_iter().enumerate() {
            let mut values: Vec<_> = view.spread(side, POINTS_A_SIDE).chain([limit]).collect();
            values.retain(|value| value.is_finite() && *value != interval.estimate);
            values.sort_by(|a, b| if side == 0 { b.total_cmp(a) } else { a.total_cmp(b) });
            let trace = path.trace(&origin, &values)?;
            points.extend(trace.iter().map(|own| self.profile_point(own.values[0], own.minimum)));
        }
        Ok(in_order(points))
    }

    /// The curve of a report with corners, from its limits at several cut-offs.
    fn rough_curve(
        &self,
        target: Target,
        interval: &Interval,
        goal: f64,
    ) -> Result<Option<Vec<ProfilePoint>>> {
        if target.texture(&self.model) == Texture::Stepped {
            return Err(Error::usage("a report that moves in steps has no curve; use `interval`"));
        }
        let mut points = vec![self.profile_point(interval.estimate, self.optimum().value)];
        for root in [0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4].map(|share| share * goal) {
            let Some(limits) = tolerate(self.extremes(target, root))?.flatten() else { break };
            let minimum = self.optimum().value + root * root / 2.0;
            let closed = limits.into_iter().filter(|limit| limit.end == End::Closed);
            points.extend(closed.map(|limit| self.profile_point(limit.value, minimum)));
        }
        Ok((points.len() > 1).then(|| in_order(points)))
    }
}

/// The points whose values are finite, in order and without repeats.
fn in_order(mut points: Vec<ProfilePoint>) -> Vec<ProfilePoint> {
    points.retain(|point| point.value.is_finite());
    points.sort_by(|a, b| a.value.total_cmp(&b.value));
    points.dedup_by_key(|point| point.value);
    points
}

/// A finite range of values that shows an interval, even an open one.
pub(super) struct View {
    /// The estimate, or the end nearest to it if it is infinite.
    pub centre: f64,
    pub ends: [f64; 2],
    /// The distance from the centre within which the profile does most of its bending.
    scale: f64,
}

impl Path<'_, '_> {
    /// The minima at those of `values` where there is one, which lead outward from `origin`.
    pub(super) fn trace(&mut self, origin: &Solution, values: &[f64]) -> Result<Vec<Solution>> {
        let mut trace = Vec::<Solution>::new();
        let period = std::mem::replace(&mut self.period, TRACE_PERIOD);
        for &value in values {
            let from = trace.last().unwrap_or(origin);
            let Some(own) = self.try_solve(&[value], from)? else { continue };
            let is_due = self.is_due() || values.last() == Some(&value);
            let Some(better) = (if is_due { self.improve(&own)? } else { None }) else {
                trace.push(own);
                continue;
            };
            // The new branch may have been the better for some way back.
            let mut from = &better;
            for earlier in trace.iter_mut().rev() {
                match self.try_solve(&earlier.values, from)? {
                    Some(found) if found.minimum < earlier.minimum - 1e-6 => *earlier = found,
                    _ => break,
                }
                from = earlier;
            }
            trace.push(better);
        }
        self.period = period;
        Ok(trace)
    }

    /// A view of the `limits` at `goal`, which extends towards the `wider` ones.
    pub(super) fn view(
        &self,
        origin: &Solution,
        limits: [f64; 2],
        wider: [f64; 2],
        goal: f64,
    ) -> View {
        let estimate = origin.values[0];
        if estimate.is_infinite() {
            let side = usize::from(estimate < 0.0);
            let end = [wider[side], limits[side], 0.0].into_iter().find(|end| end.is_finite());
            let end = end.unwrap_or_default();
            let size = [limits[side].abs(), 1.0].into_iter().find(|size| size.is_normal());
            let centre = end + estimate.signum() * 20.0 * size.unwrap_or(1.0);
            let ends = [end.min(centre), end.max(centre)];
            return View { centre, ends, scale: f64::INFINITY };
        }
        let scale = self.station(origin.clone(), 1.0).first_step(goal);
        let widths = limits.map(|limit| (limit - estimate).abs());
        let shortest = widths.into_iter().filter(|width| width.is_normal()).reduce(f64::min);
        let reach = 6.0 * shortest.unwrap_or(scale);
        let ends = [0, 1].map(|side| {
            let longest =
                if widths[side].is_finite() { reach.max(2.0 * widths[side]) } else { reach };
            wider[side].clamp(estimate - longest, estimate + longest)
        });
        View { centre: estimate, ends, scale: shortest.unwrap_or(scale) }
    }
}

impl View {
    /// Values from the centre to one end, closer together where the profile bends.
    fn spread(&self, side: usize, count: usize) -> impl Iterator<Item = f64> {
        let (centre, end, scale) = (self.centre, self.ends[side], self.scale);
        let inner = (0..count).map(move |index| {
            let share = index as f64 / count as f64;
            match scale {
                f64::INFINITY => end + (centre - end) * (1.0 - share).powi(3),
                _ => centre + scale * (share * ((end - centre) / scale).asinh()).sinh(),
            }
        });
        inner.chain([end]).filter(move |_| centre != end)
    }
}
