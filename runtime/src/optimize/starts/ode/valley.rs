//! Walks along the floor of a rough fit's valley, which is where another optimum usually lies, as
//! when the stages of a chain give nearly the same curves in either order.

use nalgebra::DVector;

use super::curves::{Candidate, Curves, Linearized};
use super::descent::Course;

/// The length of a stride, in half-widths of the box, and the most strides to each side.
const STRIDE: f64 = 0.5;
const MOST_STRIDES: usize = 6;

/// A walk gives up once the floor has risen to this multiple of the fit's loss.
const HIGHEST_PASS: f64 = 2.0;

/// Below this multiple the floor is level, and may hide optima of the likelihood.
const LEVEL: f64 = 1.3;

/// Adds to `ends` those that lie over a pass from `from`, and gives level places on the floor.
pub(super) fn explore(
    curves: &mut Curves,
    from: &Linearized,
    ends: &mut Vec<Linearized>,
) -> Vec<Candidate> {
    let normal = Some(from.normal.clone()).filter(|normal| normal.sum().is_finite());
    let Some(eigen) = normal.and_then(|normal| normal.try_symmetric_eigen(1e-9, 1000)) else {
        return Vec::new();
    };
    let along = eigen.eigenvectors.column(eigen.eigenvalues.imin()).into_owned();
    [-&along, along].into_iter().filter_map(|along| walk(curves, from, along, ends)).collect()
}

/// Walks one way, and gives the first place on it if the floor is level there.
fn walk(
    curves: &mut Curves,
    from: &Linearized,
    mut along: DVector<f64>,
    ends: &mut Vec<Linearized>,
) -> Option<Candidate> {
    let (mut last, least, mut level) = (from.candidate.clone(), from.candidate.loss, None);
    for stride in 0..MOST_STRIDES {
        let ahead = &last.position + &along * (STRIDE / curves.length(&along));
        let Some(floor) = curves.descend(ahead, Course::Across(&along)) else { break };
        along = &floor.candidate.position - &last.position;
        if floor.candidate.loss < last.loss || floor.descent.dot(&along) > 0.0 {
            let end = curves.descend(floor.candidate.position.clone(), Course::Avoiding(ends));
            if let Some(end) = end {
                ends.push(end);
                break;
            }
        }
        last = floor.candidate;
        if last.loss > HIGHEST_PASS * least {
            break;
        } else if stride == 0 && last.loss < LEVEL * least {
            level = Some(last.clone());
        }
    }
    level
}
