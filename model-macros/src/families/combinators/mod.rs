//! Distributions and responses built on any family.
//!
//! A mixture or a truncation is a [`Composite`], which hands each question down to its plain
//! families. So intervals, delays and moments are written for a plain family on a [`Range`] alone.

mod range;
mod weighted;

mod interval;
mod point;
mod scaled;

mod composite;
mod mixture;
mod shifted;
mod truncated;

mod censored;
mod convolution;
mod delay;
mod moments;
mod quantile;

pub use censored::censored;
pub use composite::{Composite, ends, has_mass};
pub use delay::delay;
pub use mixture::mixture;
pub use moments::{mean, sd};
pub use point::Point;
pub use quantile::quantile;
pub use shifted::shifted;
pub use truncated::truncated;

const IMPOSSIBLE: f64 = f64::NEG_INFINITY;
