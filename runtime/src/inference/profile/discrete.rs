//! The profile of an integer, or of a report of integers alone, from the combinations that the fit
//! has already tried.

use super::curve::ProfilePoint;
use super::search::Limit;
use crate::inference::{End, Fit};
use crate::model::State;
use crate::optimize::Target;

impl Fit<'_> {
    /// Whether no continuous parameter moves the target.
    pub(in crate::inference) fn is_discrete(&self, target: Target) -> bool {
        target.input_in(&self.model, State::Free).is_none()
    }

    /// Each value of a discrete target, in order, with its least deviance. Combinations whose
    /// likelihood has no bound are left out, as the fit leaves them out.
    pub(super) fn discrete_profile(&self, target: Target) -> Vec<ProfilePoint> {
        let coordinates = self.model.coordinates();
        let integers = (0..coordinates.len()).filter(|&at| coordinates[at].state == State::Integer);
        let integers: Vec<_> = integers.collect();
        let (mut evaluator, mut point) = (self.evaluator(), self.point().to_vec());
        let mut points = vec![self.profile_point(*self.value(target), self.optimum().value)];
        for combination in self.optimum().integers.iter().filter(|tried| !tried.value.is_nan()) {
            integers.iter().zip(&combination.integers).for_each(|(&at, &value)| point[at] = value);
            let value = target.value_at(&mut evaluator, &point);
            points.extend((!value.is_nan()).then(|| self.profile_point(value, combination.value)));
        }
        points.sort_by(|a, b| a.value.total_cmp(&b.value).then(a.deviance.total_cmp(&b.deviance)));
        points.dedup_by_key(|point| point.value);
        points
    }
}

/// The ends of the run of values around the estimate whose deviance is at most `cutoff`.
pub(super) fn discrete_limits(points: &[ProfilePoint], estimate: f64, cutoff: f64) -> [Limit; 2] {
    let run = |outward: &mut dyn Iterator<Item = &ProfilePoint>| {
        let mut value = estimate;
        for point in outward {
            if point.deviance > cutoff {
                return Limit { value, end: End::Closed };
            }
            value = point.value;
        }
        Limit { value, end: End::Open }
    };
    let (below, above) = points.split_at(points.partition_point(|point| point.value < estimate));
    [run(&mut below.iter().rev()), run(&mut above.iter())]
}
