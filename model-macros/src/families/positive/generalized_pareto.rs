//! The generalised Pareto distribution of excesses over a threshold.

use std::f64::consts::LN_2;

use crate::families::formulas::{hazard_at, log_information};
use crate::families::{Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// P(X > x) = (1 + ξx / σ)^(−1/ξ). It is the exponential at ξ = 0.
pub struct GeneralizedPareto {
    pub sigma: Node,
    pub xi: Node,
}

impl GeneralizedPareto {
    fn cumulative_hazard(&self, x: Node) -> Node {
        let z = x / self.sigma;
        z * (self.xi * z).ln_1p_over_x()
    }

    /// The value of x / σ at which the cumulative hazard is `h`.
    fn bent(&self, h: Node) -> Node {
        h * (self.xi * h).exp_m1_over_x()
    }
}

impl Family for GeneralizedPareto {
    fn support(&self) -> Support {
        let end = self.xi.less(0.0).select(-self.sigma / self.xi, f64::INFINITY);
        Support { includes_lo: true, ..Support::open(0.0, end) }
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.sigma)]
    }

    fn ln_density(&self, x: Node) -> Node {
        -(1.0 + self.xi) * self.cumulative_hazard(x) - self.sigma.ln()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let ln_survival = -self.cumulative_hazard(x);
        upper.select(ln_survival, ln_survival.ln_1m_exp())
    }

    fn centre(&self) -> Node {
        self.sigma * self.bent(LN_2.into())
    }

    fn spread(&self) -> Node {
        self.sigma
    }

    fn prefers_upper_tail(&self, _lo: Node) -> Node {
        1.0.into()
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.sigma * self.bent(hazard_at(p)))
    }

    fn mean(&self) -> Option<Node> {
        Some(self.xi.less(1.0).select(self.sigma / (1.0 - self.xi), f64::INFINITY))
    }

    fn sd(&self) -> Option<Node> {
        let Self { sigma, xi } = *self;
        Some(xi.less(0.5).select(sigma / ((1.0 - xi) * (1.0 - 2.0 * xi).sqrt()), f64::INFINITY))
    }

    /// It is infinite from ξ = −½ down.
    fn information(&self) -> Option<Vec<Information>> {
        let Self { sigma, xi } = *self;
        let in_scale = xi.greater(-0.5).select((1.0 + 2.0 * xi).recip(), f64::INFINITY);
        let shared = in_scale / (1.0 + xi);
        Some(vec![
            log_information(sigma, in_scale),
            Information::of(xi, 2.0 * shared),
            Information { a: xi, b: sigma.ln(), weight: shared },
        ])
    }

    /// By the median and upper quartile, whose gap is 2^ξ times the median.
    fn start(&self, sample: &mut dyn Sample) {
        let Self { sigma, xi } = *self;
        let x = sample.value();
        let factor = sample.factor(sigma, x);
        let relative = sample.describe(x / factor, &[0.0.into(), 0.5.into(), 0.75.into()]);
        let median = relative.least + relative.width(0, 1);
        let shape = ((relative.width(1, 2) / median).ln() / LN_2).clamped(-0.3, 1.0);
        let shape = sample.draw_around(shape, [-0.9, 1.5]);
        sample.aim(xi, shape);
        // The support must hold every row.
        let scale = (median / self.bent(LN_2.into())).at_least(-1.2 * xi * relative.greatest);
        sample.aim(sigma, factor * scale);
    }
}
