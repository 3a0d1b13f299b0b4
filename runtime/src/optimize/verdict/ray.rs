//! Tells the far end of a runaway from a ridge. Both are level nearby, but a runaway lies on a ray
//! that stays level outwards and is worse towards 0.

use super::probe::tolerance;
use super::suspects::Suspects;
use crate::optimize::local::{Descent, Ending};

/// How many coordinates are tried one by one, at a few evaluations each.
const MOST_SINGLED: usize = 30;

/// A direction, by the coordinates that it moves.
type Ray = Vec<(usize, f64)>;

/// The coordinates that run away from a level ending, and a worse point behind them, if any do.
pub(super) fn find(
    descent: &mut Descent,
    ending: &Ending,
    suspects: &Suspects,
) -> Option<(Vec<usize>, Vec<f64>)> {
    let (point, ranked) = (&ending.point, &suspects.ranked);
    let radial = |group: &[usize]| -> Ray { group.iter().map(|&i| (i, point[i])).collect() };
    let singled = &ranked[..ranked.len().min(MOST_SINGLED)];
    // The direction in which the others make up for one coordinate.
    let flattest = |&i: &usize| -> Option<Ray> {
        let with = suspects.covariance.as_ref()?.with(i);
        let shares = ranked.iter().map(|&j| (j, with[j] / with[i] * point[i]));
        Some(shares.filter(|&(j, share)| share.abs() > 1e-4 * point[j].abs()).collect())
    };
    // A location may run away from either side of 0.
    let bounds = descent.problem.model.coordinates().to_vec();
    let unbounded =
        singled.iter().filter(|&&i| bounds[i].lower.is_infinite() && bounds[i].upper.is_infinite());
    let leading = (1..=singled.len()).map(|count| radial(&ranked[..count]));
    let mut rays = leading
        .chain([radial(&suspects.flat), radial(ranked)])
        .chain(singled.iter().skip(1).map(|&i| radial(&[i])))
        .chain(singled.iter().filter_map(flattest))
        .chain(
            unbounded
                .flat_map(|&i| [10.0, -10.0].map(|far| vec![(i, far * (point[i].abs() + 1.0))])),
        );
    rays.find_map(|ray| follow(descent, ending, &ray))
}

fn follow(descent: &mut Descent, ending: &Ending, ray: &Ray) -> Option<(Vec<usize>, Vec<f64>)> {
    let at = |distance: f64| {
        let mut point = ending.point.clone();
        ray.iter().for_each(|&(i, step)| point[i] += distance * step);
        point
    };
    let mut rise = |point: &[f64]| descent.value_at(point) - ending.value;
    let (foot, mut far) = (at(-0.9999), at(2.0));
    let is_runaway = [&at(1.0), &far].into_iter().all(|point| rise(point) <= tolerance(ending))
        && (0.1..f64::INFINITY).contains(&rise(&foot));
    if !is_runaway {
        return None;
    }
    // A coordinate that may as well be 0 far out is not to blame.
    let mut blamed: Vec<usize> = ray.iter().map(|&(i, _)| i).collect();
    blamed.sort_unstable();
    for i in blamed.clone().into_iter().rev().take(MOST_SINGLED) {
        let own = std::mem::take(&mut far[i]);
        if blamed.len() > 1 && rise(&far) <= tolerance(ending) {
            blamed.retain(|&other| other != i);
        } else {
            far[i] = own;
        }
    }
    Some((blamed, foot))
}
