//! Descent from one starting point to a local minimum, or to the reason that there is none.

mod barrier;
mod bounds;
mod budget;
mod chart;
mod convergence;
mod corners;
mod descent;
mod face;
mod newton;
mod problem;
mod scales;
mod scoring;
mod sensitivity;
mod sharpening;
mod smoothing;
mod step;
mod ties;
mod trust;
mod walls;
mod whitening;

pub(super) use chart::Chart;
pub(super) use convergence::{Finish, Goal, Stop};
pub(super) use descent::{Descent, Ending};
pub(super) use problem::Problem;
pub(super) use scales::Scales;
pub(super) use ties::Tie;
