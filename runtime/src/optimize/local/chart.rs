//! The scale on which a coordinate takes its next step.

use crate::model::Coordinate;

/// A path x(s) from a coordinate's value x(0). Between bounds s is a change in the logit, and
/// beside one bound a change in the log of the distance. Points stay on the declared scale, so a
/// coordinate can change its chart at any step, and can rest exactly on a bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chart {
    pub value: f64,
    /// dx/ds.
    pub unit: f64,
    /// The bounds that the path approaches but never meets. Infinite where it is straight.
    lower: f64,
    upper: f64,
}

impl Chart {
    pub fn straight(value: f64, unit: f64) -> Self {
        Self { value, unit, lower: f64::NEG_INFINITY, upper: f64::INFINITY }
    }

    /// The log or logit chart if the value is strictly inside a finite bound, else a straight one.
    pub fn natural(value: f64, coordinate: &Coordinate) -> Self {
        let Coordinate { lower, upper, .. } = *coordinate;
        let (below, above) = (value - lower, upper - value);
        let unit = match (lower.is_finite(), upper.is_finite()) {
            (true, true) => below * (above / (below + above)),
            (true, false) => below,
            (false, true) => above,
            (false, false) => 0.0,
        };
        if unit > 0.0 && unit.is_finite() {
            Self { value, unit, lower, upper }
        } else {
            Self::straight(value, 1.0)
        }
    }

    /// The same kind of chart at another value.
    pub fn at(&self, value: f64, coordinate: &Coordinate) -> Self {
        if self.is_curved() {
            Self::natural(value, coordinate)
        } else {
            Self::straight(value, self.unit)
        }
    }

    pub fn is_curved(&self) -> bool {
        self.lower.is_finite() || self.upper.is_finite()
    }

    /// x″ / x′.
    pub fn bend(&self) -> f64 {
        match (self.lower.is_finite(), self.upper.is_finite()) {
            (true, true) => {
                (self.upper + self.lower - 2.0 * self.value) / (self.upper - self.lower)
            }
            (true, false) => 1.0,
            (false, true) => -1.0,
            (false, false) => 0.0,
        }
    }

    /// x(s), to full relative accuracy both in the change and in the distance to a bound.
    pub fn moved(&self, step: f64) -> f64 {
        if !self.is_curved() {
            return self.value + self.unit * step;
        }
        // By symmetry, measure from the nearer bound.
        let (below, above) = (self.value - self.lower, self.upper - self.value);
        let (bound, near, far, sign) = if below <= above {
            (self.lower, below, above, 1.0)
        } else {
            (self.upper, above, below, -1.0)
        };
        let (step, odds) = (sign * step, near / far);
        let moved = if step < -0.5 {
            bound + sign * near * step.exp() * (1.0 + odds) / (1.0 + odds * step.exp())
        } else {
            let growth = step.exp_m1();
            self.value + sign * near * growth / (1.0 + odds * (1.0 + growth))
        };
        moved.clamp(self.lower, self.upper)
    }

    /// The s at which x(s) is `value`.
    pub fn step_to(&self, value: f64) -> f64 {
        if !self.is_curved() {
            return (value - self.value) / self.unit;
        }
        let ratio = |bound: f64| {
            if bound.is_finite() { (value - bound) / (self.value - bound) } else { 1.0 }
        };
        (ratio(self.lower) / ratio(self.upper)).ln()
    }

    /// The value after this change on the declared scale, unless that covers most of the way to a
    /// bound: then the curved path with the same first derivative.
    pub fn shifted(&self, change: f64) -> f64 {
        let room = if change < 0.0 { self.value - self.lower } else { self.upper - self.value };
        if change.abs() <= 0.7 * room {
            self.value + change
        } else {
            self.moved((change / self.unit).clamp(-5.0, 5.0))
        }
    }
}
