//! Where each coordinate of a start may lie.

use crate::model::{Model, State};

/// The bounds of each coordinate, narrowed to the support of its prior. One that is held has both
/// at its value.
#[derive(Clone)]
pub(super) struct Bounds(Vec<[f64; 2]>);

impl Bounds {
    pub fn new(model: &Model) -> Self {
        let mut bounds: Vec<[f64; 2]> =
            Vec::from_iter(model.coordinates().iter().map(|own| match own.state {
                State::Fixed(value) => [value; 2],
                State::Baseline => [0.0; 2],
                State::Integer => [own.lower.midpoint(own.upper).round(); 2],
                State::Free | State::Unused => [own.lower, own.upper],
            }));
        for &(parameter, ends) in model.plan().starts.supports.iter().filter(|_| model.has_prior())
        {
            let [lo, hi] = ends.map(|end| model.constant(end));
            for own in &mut bounds[model.span(parameter)] {
                let narrowed = [own[0].max(lo), own[1].min(hi)];
                *own = if narrowed[0] < narrowed[1] { narrowed } else { *own };
            }
        }
        Self(bounds)
    }

    pub fn hold(&mut self, at: usize, value: f64) {
        self.0[at] = [value; 2];
    }

    pub fn ends(&self, at: usize) -> [f64; 2] {
        self.0[at]
    }

    pub fn is_free(&self, at: usize) -> bool {
        self.0[at][0] < self.0[at][1]
    }

    /// The point to take where nothing else is known.
    pub fn plain_point(&self) -> Vec<f64> {
        let plain = |&[lower, upper]: &[f64; 2]| match (lower.is_finite(), upper.is_finite()) {
            _ if lower == upper => lower,
            (true, true) => lower.midpoint(upper),
            _ => 0.0_f64.max(lower + 1.0 + 0.1 * lower.abs()).min(upper - 1.0 - 0.1 * upper.abs()),
        };
        self.0.iter().map(plain).collect()
    }

    /// `value`, or if that is past a bound, a value as far inside as a tenth of its excess.
    pub fn confine(&self, at: usize, value: f64) -> f64 {
        let [lower, upper] = self.0[at];
        let margin = |excess: f64| 0.1 * excess.min(upper - lower);
        match value {
            _ if lower == upper => lower,
            _ if value < lower => lower + margin(lower - value),
            _ if value > upper => upper - margin(value - upper),
            _ => value,
        }
    }

    /// `value` with its distance from its bound, or from 0, multiplied by `factor`.
    pub fn stretch(&self, at: usize, value: f64, factor: f64) -> f64 {
        let [lower, upper] = self.0[at];
        let from = match (lower.is_finite(), upper.is_finite()) {
            (false, false) => 0.0,
            _ if value - lower <= upper - value => lower,
            _ => upper,
        };
        self.confine(at, from + factor * (value - from))
    }
}
