//! Student's t distribution, with a location and a scale.

use crate::families::formulas::{LN_ROOT_TAU, capped, log_information, trigamma_excess};
use crate::families::sample::match_quartiles;
use crate::families::{Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// f(x) = Γ((ν + 1)/2) / (Γ(ν/2) σ √(νπ)) × (1 + z²/ν)^−(ν + 1)/2, for z = (x − μ) / σ.
/// It is the normal at ν = ∞.
pub struct StudentT {
    pub nu: Node,
    pub mu: Node,
    pub sigma: Node,
}

impl Family for StudentT {
    fn support(&self) -> Support {
        Support::real()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.nu), Requirement::positive(self.sigma)]
    }

    fn ln_density(&self, x: Node) -> Node {
        let (nu, sigma) = (capped(self.nu), self.sigma);
        let constant = (0.5 * nu).ln_rising_ratio(0.5) - sigma.ln() - LN_ROOT_TAU;
        let distance = (x - self.mu).square() * (sigma.recip().square() / nu);
        constant - (0.5 * nu + 0.5) * distance.ln_1p()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        capped(self.nu).ln_student_cdf(upper.select(self.mu - x, x - self.mu), self.sigma)
    }

    fn centre(&self) -> Node {
        self.mu
    }

    fn spread(&self) -> Node {
        self.sigma
    }

    fn mean(&self) -> Option<Node> {
        Some(self.nu.greater(1.0).select(self.mu, f64::NAN))
    }

    fn sd(&self) -> Option<Node> {
        let nu = capped(self.nu);
        let none = nu.greater(1.0).select(f64::INFINITY, f64::NAN);
        Some(nu.greater(2.0).select(self.sigma * (nu / (nu - 2.0)).sqrt(), none))
    }

    fn information(&self) -> Option<Vec<Information>> {
        let (nu, mu, sigma) = (capped(self.nu), self.mu, self.sigma);
        let product = (nu + 1.0) * (nu + 3.0);
        // Written with ψ′(x) − 1/x, so that the terms in 1/ν² cancel before any rounding.
        let in_nu = 0.25 * (trigamma_excess(0.5 * nu) - trigamma_excess(0.5 * nu + 0.5))
            - 1.0 / (nu * product);
        Some(vec![
            Information::of(mu, (nu + 1.0) / (nu + 3.0) * sigma.recip().square()),
            log_information(sigma, 2.0 * nu / (nu + 3.0)),
            Information::of(nu, in_nu),
            Information { a: nu, b: sigma.ln(), weight: -2.0 / product },
        ])
    }

    fn limits(&self) -> Vec<Node> {
        vec![self.nu]
    }

    fn start(&self, sample: &mut dyn Sample) {
        match_quartiles(sample, [self.mu, self.sigma], 0.75);
        let nu = 4.0 * sample.draw_factor(6.0);
        sample.aim(self.nu, nu);
    }
}
