//! The generalised extreme value distribution.

use crate::families::formulas::{EULER, extreme_value_sd, ln_1m_exp_minus, ln_gamma_bend};
use crate::families::{Family, Requirement, Sample, Support};
use crate::graph::Node;

/// F(x) = e⁻ᵗ, for t = (1 + ξz)^(−1/ξ) and z = (x − μ) / σ. It is the Gumbel at ξ = 0.
pub struct Gev {
    pub mu: Node,
    pub sigma: Node,
    pub xi: Node,
}

impl Gev {
    fn ln_t(&self, x: Node) -> Node {
        let z = (x - self.mu) / self.sigma;
        -z * (self.xi * z).ln_1p_over_x()
    }

    /// (e^(ξw) − 1) / ξ, which takes a standard Gumbel to a standard GEV.
    fn bent(&self, w: Node) -> Node {
        w * (self.xi * w).exp_m1_over_x()
    }
}

impl Family for Gev {
    fn support(&self) -> Support {
        let end = self.mu - self.sigma / self.xi;
        Support::open(
            self.xi.greater(0.0).select(end, f64::NEG_INFINITY),
            self.xi.less(0.0).select(end, f64::INFINITY),
        )
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.sigma)]
    }

    fn ln_density(&self, x: Node) -> Node {
        let ln_t = self.ln_t(x);
        (1.0 + self.xi) * ln_t - ln_t.exp() - self.sigma.ln()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let ln_t = self.ln_t(x);
        upper.select(ln_1m_exp_minus(ln_t), -ln_t.exp())
    }

    fn centre(&self) -> Node {
        self.mu
    }

    fn spread(&self) -> Node {
        self.sigma
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.mu + self.sigma * self.bent(-(-p.ln()).ln()))
    }

    /// μ + σ (Γ(1 − ξ) − 1) / ξ.
    fn mean(&self) -> Option<Node> {
        let Self { mu, sigma, xi } = *self;
        let mean = mu + sigma * self.bent(EULER + xi * ln_gamma_bend(xi));
        Some(xi.less(1.0).select(mean, f64::INFINITY))
    }

    fn sd(&self) -> Option<Node> {
        Some(self.xi.less(0.5).select(self.sigma * extreme_value_sd(self.xi), f64::INFINITY))
    }

    /// By the quantiles at which a standard Gumbel is −1, 0 and 1, whose gaps are in the ratio e^ξ.
    fn start(&self, sample: &mut dyn Sample) {
        let Self { mu, sigma, xi } = *self;
        let x = sample.value();
        let trend = sample.trend(mu, x);
        let levels = [-1.0_f64, 0.0, 1.0].map(|w| (-(-w).exp()).exp().into());
        let residual = sample.describe(x - trend, &levels);
        let shape = (residual.width(1, 2) / residual.width(0, 1)).ln().clamped(-0.3, 0.6);
        let shape = sample.draw_around(shape, [-0.9, 1.2]);
        sample.aim(xi, shape);
        let mode = residual.quantiles[1];
        sample.aim(mu, trend + mode);
        // The support must hold every row.
        let reach = xi * (mode - xi.greater(0.0).select(residual.least, residual.greatest));
        sample.aim(sigma, (0.5 * residual.width(0, 2)).at_least(1.3 * reach));
    }
}
