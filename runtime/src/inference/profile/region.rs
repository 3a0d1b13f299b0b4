//! Joint confidence regions for two names.
//!
//! A region is cut into slices along the first name, and each slice ends at the profile limits of
//! the second. Unlike rays from the estimate, slices follow a curved ridge and stop at bounds.

use std::f64::consts::PI;

use wilks_plan::Texture;

use super::path::Path;
use crate::inference::reference::check_level;
use crate::inference::{End, Fit};
use crate::model::State;
use crate::optimize::{Accuracy, Solution, Target};
use crate::{Error, ErrorKind, Result};

/// The slices of a region on each side of the estimate.
const SLICES_A_SIDE: usize = 16;

/// While a region shows one branch, one in so many ends of slices is checked for another. It is
/// odd, so that both sides are.
const PERIOD: usize = 5;

/// Joint confidence regions for two names, with all else re-estimated.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Contour {
    /// The two names, in the order of every pair of values.
    pub names: [String; 2],
    /// Their estimates.
    #[cfg_attr(feature = "serde", serde(with = "crate::number"))]
    pub estimate: [f64; 2],
    /// A region for each level, in the order asked for.
    pub regions: Vec<Region>,
}

/// One region of a [`Contour`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Region {
    /// The confidence level, such as 0.95.
    pub level: f64,
    /// The deviance on its edge, from chi-squared with two degrees of freedom: 5.99 at 95%.
    pub cutoff: f64,
    /// Its edge, anticlockwise. The points are finite, and the last repeats the first.
    pub boundary: Vec<[f64; 2]>,
    /// Whether the data leave it open somewhere. There the edge follows a bound, or cuts off a
    /// region that has no end.
    pub is_open: bool,
}

/// The least and greatest value of the second name, at one value of the first.
type Slice = (f64, [f64; 2]);

impl Fit<'_> {
    /// The joint 68%, 95% and 99% profile-likelihood regions of two names.
    ///
    /// # Errors
    /// As for [`Fit::interval`], and `Usage` for an integer, a report with corners or steps, or
    /// names that determine each other.
    pub fn contour(&self, first: &str, second: &str) -> Result<Contour> {
        self.contour_at(first, second, &[0.68, 0.95, 0.99])
    }

    /// [`Fit::contour`], at these levels.
    ///
    /// # Errors
    /// As for [`Fit::contour`].
    pub fn contour_at(&self, first: &str, second: &str, levels: &[f64]) -> Result<Contour> {
        let names = [first, second];
        let targets = [self.profiled(first)?, self.profiled(second)?];
        levels.iter().try_for_each(|&level| check_level(level))?;
        if let Some(at) = targets.iter().position(|&target| self.is_discrete(target)) {
            let name = names[at];
            return Err(Error::usage(format!(
                "`{name}` is discrete, so has no contour; use `profile`"
            )));
        }
        let is_rough = |target: &Target| target.texture(&self.model) != Texture::Smooth;
        if let Some(name) = targets.iter().position(is_rough).map(|at| names[at]) {
            return Err(Error::usage(format!(
                "`{name}` has corners or steps, so has no contour; use `interval`"
            )));
        }
        self.check_independent(&targets, &names)?;
        let regions = self.options().install(|| {
            let mut ridge = Path::new(self, &targets[..1], Accuracy::Tight);
            let mut across = Path::new(self, &targets, Accuracy::Loose);
            across.period = PERIOD;
            levels.iter().map(|&level| region(&mut ridge, &mut across, level)).collect()
        })?;
        let estimate = targets.map(|target| *self.value(target));
        Ok(Contour { names: names.map(str::to_owned), estimate, regions })
    }

    /// Fails if a name is repeated or, as far as slopes can tell, is a function of the others.
    pub(in crate::inference) fn check_independent(
        &self,
        targets: &[Target],
        names: &[&str],
    ) -> Result<()> {
        for (at, target) in targets.iter().enumerate() {
            if targets[..at].contains(target) {
                return Err(Error::usage(format!("`{}` is named twice; name it once", names[at])));
            }
        }
        if targets.len() == 1
            || targets.iter().all(|target| matches!(target, Target::Coordinate(_)))
        {
            return Ok(());
        }
        let mut evaluator = self.evaluator();
        let mut slopes = nalgebra::DMatrix::zeros(targets.len(), self.point().len());
        for (row, target) in targets.iter().enumerate() {
            for (column, slope) in target.slopes_at(&mut evaluator, self.point()) {
                let is_free = self.model.coordinates()[column].state == State::Free;
                slopes[(row, column)] = if is_free { slope } else { 0.0 };
            }
        }
        // Each parameter, then each name, is scaled to unit length, so units play no part.
        for mut column in slopes.column_iter_mut() {
            column.try_normalize_mut(0.0);
        }
        let has_slope = slopes.row_iter_mut().all(|mut row| row.try_normalize_mut(0.0).is_some());
        if !has_slope
            || slopes.iter().any(|x| !x.is_finite())
            || slopes.rank(1e-13) == targets.len()
        {
            return Ok(());
        }
        let names = names.join("`, `");
        Err(Error::usage(format!("`{names}` determine each other; leave one out")))
    }
}

fn region(ridge: &mut Path, across: &mut Path, level: f64) -> Result<Region> {
    let cutoff = -2.0 * (-level).ln_1p();
    let goal = cutoff.sqrt();
    let origin = ridge.origin();
    let limits = ridge.limits(&origin, goal)?;
    let ends = limits.map(|limit| limit.value);
    let view = ridge.view(&origin, ends, ends, goal);
    let mut is_open = limits.iter().any(|limit| limit.end == End::Open);

    let mut slices = Vec::<Slice>::new();
    let mut evaluator = ridge.fit.evaluator();
    for (end, limit) in view.ends.into_iter().zip(limits) {
        let count = if end == view.centre { 0 } else { SLICES_A_SIDE };
        // Sines space the points evenly around an ellipse.
        let share = |index: usize| (PI / 2.0 * index as f64 / SLICES_A_SIDE as f64).sin();
        let firsts = (0..count).map(|index| view.centre + (end - view.centre) * share(index));
        let mut centre = across.origin();
        for on_ridge in ridge.trace(&origin, &firsts.chain([end]).collect::<Vec<_>>())? {
            let first = on_ridge.values[0];
            let second = across.target.value_at(&mut evaluator, &on_ridge.point);
            let values = vec![first, second];
            // The ridge may have leapt to another branch since the last slice.
            if across.may_branch() {
                centre = Solution { values: values.clone(), point: on_ridge.point, ..centre };
            }
            if first == limit.value && limit.end == End::Closed {
                slices.push((first, [second; 2]));
            } else if let Some(found) = across.try_solve(&values, &centre)? {
                centre = found;
                if across.deviance(&centre) < cutoff {
                    let limits = across.limits(&centre, goal)?;
                    is_open |= limits.iter().any(|limit| limit.end == End::Open);
                    slices.push((first, limits.map(|limit| limit.value)));
                }
            }
        }
    }
    Ok(Region { level, cutoff, boundary: outline(slices)?, is_open })
}

/// The closed curve around the slices. Infinite ends are cut off well beyond the finite ones.
fn outline(mut slices: Vec<Slice>) -> Result<Vec<[f64; 2]>> {
    slices.sort_by(|a, b| a.0.total_cmp(&b.0));
    slices.dedup_by_key(|slice| slice.0);
    let finite = || slices.iter().flat_map(|slice| slice.1).filter(|value| value.is_finite());
    let (Some(least), Some(most), 3..) =
        (finite().reduce(f64::min), finite().reduce(f64::max), slices.len())
    else {
        let message = "the region has no edge that can be followed; look at each name's `profile`";
        return Err(Error::new(ErrorKind::NotConverged, message));
    };
    let clip = |value: f64| value.clamp(2.0 * least - most, 2.0 * most - least);
    let lower = slices.iter().map(|&(first, [lower, _])| [first, clip(lower)]);
    let upper = slices.iter().rev().map(|&(first, [_, upper])| [first, clip(upper)]);
    let mut boundary: Vec<_> = lower.clone().chain(upper).chain(lower.take(1)).collect();
    boundary.dedup();
    Ok(boundary)
}
