//! A parameter's interval as a finite range of positions, even where the interval has no end.

use super::search::Limit;

/// How many scales from the centre a value stands in for an infinite limit.
const FURTHEST: f64 = 1e8;
/// From how many scales a value is on its way there.
const FAR: f64 = 1e3;

/// The interval of one coordinate. Where it is finite a position is a value. Otherwise it is the
/// arc tangent of one, which far out is linear in the reciprocal, as a family's limit is.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub at: usize,
    pub limits: [Limit; 2],
    centre: f64,
    scale: f64,
}

impl Span {
    pub fn new(at: usize, limits: [Limit; 2], estimate: f64) -> Self {
        let known = [limits[0].value, limits[1].value, estimate];
        let centre = known.into_iter().find(|value| value.is_finite()).unwrap_or(0.0);
        let sizes = [estimate - centre, centre].map(f64::abs);
        let scale = sizes.into_iter().find(|size| size.is_normal()).unwrap_or(1.0);
        Self { at, limits, centre, scale }
    }

    pub fn is_endless(&self) -> bool {
        self.limits.iter().any(|limit| limit.value.is_infinite())
    }

    pub fn position(&self, value: f64) -> f64 {
        match self.is_endless() {
            true => ((value - self.centre) / self.scale).clamp(-FURTHEST, FURTHEST).atan(),
            false => value,
        }
    }

    pub fn value(&self, position: f64) -> f64 {
        match self.is_endless() {
            true => self.centre + self.scale * self.clamped(position).tan(),
            false => position,
        }
    }

    /// The derivative of the value in the position, at this value.
    pub fn rate(&self, value: f64) -> f64 {
        if self.is_endless() { self.scale / self.position(value).cos().powi(2) } else { 1.0 }
    }

    /// The least and greatest position.
    pub fn range(&self) -> [f64; 2] {
        self.limits.map(|limit| self.position(limit.value))
    }

    pub fn clamped(&self, position: f64) -> f64 {
        let [lower, upper] = self.range();
        position.clamp(lower, upper)
    }

    pub fn is_far(&self, position: f64) -> bool {
        self.is_endless() && position.tan().abs() > FAR
    }
}
