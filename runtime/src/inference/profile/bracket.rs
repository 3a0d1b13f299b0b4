//! Where to look next for a limit when Newton's method is no guide.

/// Splits brackets on whatever scale suits them, so that a limit at 1e-20 or 1e20 is found in
/// about as many steps as one at 1.
pub(super) struct Splitter {
    /// Where the search began.
    pub origin: f64,
    /// The value ahead that limits may crowd against: a bound, which may be infinite, or for
    /// a report a round number at which its range may end.
    pub pivot: f64,
    /// The factor by which the next step closes in on the origin or the pivot.
    squeeze: f64,
}

impl Splitter {
    pub fn new(origin: f64, pivot: f64) -> Self {
        Self { origin, pivot, squeeze: 4.0 }
    }

    /// A value between one that is inside the interval and one that is not.
    pub fn split(&mut self, inside: f64, outside: f64) -> f64 {
        let Self { origin, pivot, .. } = *self;
        if is_between(pivot, inside, outside) {
            return pivot;
        }
        let about = |centre: f64| {
            let (near, far) = (inside - centre, outside - centre);
            let is_wide = near / far > 0.0 && (near / far).ln().abs() > 2.0;
            is_wide.then(|| centre + near.signum() * near.abs().sqrt() * far.abs().sqrt())
        };
        let guess = if inside == origin || inside == pivot {
            Some(inside + (outside - inside) / self.tighten())
        } else if outside == pivot {
            Some(pivot + (inside - pivot) / self.tighten())
        } else {
            about(origin).or_else(|| about(pivot))
        };
        guess
            .filter(|&guess| is_between(guess, inside, outside))
            .unwrap_or(inside.midpoint(outside))
    }

    fn tighten(&mut self) -> f64 {
        let squeeze = self.squeeze;
        self.squeeze = (squeeze * squeeze).min(1e4);
        squeeze
    }
}

/// Whether `value` lies strictly between two ends, given in either order.
pub(super) fn is_between(value: f64, a: f64, b: f64) -> bool {
    a.min(b) < value && value < a.max(b)
}

/// The number with the fewest digits within `slack` of `value`. A range ends at a round number,
/// such as 0, 1 or 100, far more often than beside one.
pub(super) fn roundest(value: f64, slack: f64) -> f64 {
    let rounded = (0..16).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    [0.0].into_iter().chain(rounded).find(|round| (round - value).abs() <= slack).unwrap_or(value)
}
