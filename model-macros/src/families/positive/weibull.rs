//! The Weibull distribution.

use std::f64::consts::LN_2;

use crate::families::formulas::{
    EULER, GUMBEL_SD, extreme_value_sd, hazard_at, ln_1m_exp_minus, log_information,
};
use crate::families::sample::match_moments;
use crate::families::{Concavity, Family, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// P(X > x) = exp(−(x / λ)ᵏ).
pub struct Weibull {
    pub shape: Node,
    pub scale: Node,
}

impl Weibull {
    fn ln_cumulative_hazard(&self, x: Node) -> Node {
        self.shape * (x.ln() - self.scale.ln())
    }
}

impl Family for Weibull {
    fn support(&self) -> Support {
        Support::positive()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.shape), Requirement::positive(self.scale)]
    }

    fn ln_density(&self, x: Node) -> Node {
        let ln_hazard = self.ln_cumulative_hazard(x);
        self.shape.ln() - x.ln() + ln_hazard - ln_hazard.exp()
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let ln_hazard = self.ln_cumulative_hazard(x);
        upper.select(-ln_hazard.exp(), ln_1m_exp_minus(ln_hazard))
    }

    fn centre(&self) -> Node {
        self.scale * (LN_2.ln() / self.shape).exp()
    }

    fn spread(&self) -> Node {
        self.scale / self.shape
    }

    fn prefers_upper_tail(&self, _lo: Node) -> Node {
        1.0.into()
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.scale * (hazard_at(p).ln() / self.shape).exp())
    }

    fn mean(&self) -> Option<Node> {
        Some(self.scale * (1.0 + self.shape.recip()).ln_gamma().exp())
    }

    fn sd(&self) -> Option<Node> {
        Some(self.spread() * extreme_value_sd(-self.shape.recip()))
    }

    /// At a tiny hazard h the lower tail is hᵃ / Γ(a + 1). Through h its derivatives would overflow.
    fn ln_size_biased_tail(&self, x: Node, upper: Node) -> Option<Node> {
        let (a, ln_hazard) = (1.0 + self.shape.recip(), self.ln_cumulative_hazard(x));
        let leading = a * ln_hazard - (a + 1.0).ln_gamma();
        let whole = a.ln_gamma_tail(ln_hazard.exp(), upper);
        Some(ln_hazard.less(-100.0).select(upper.select(0.0, leading), whole))
    }

    fn information(&self) -> Option<Vec<Information>> {
        let Self { shape, scale } = *self;
        Some(vec![
            log_information(scale, shape.square()),
            log_information(shape, ((1.0 - EULER).powi(2) + GUMBEL_SD.powi(2)).into()),
            Information { a: shape, b: scale.ln(), weight: (EULER - 1.0).into() },
        ])
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: vec![self.scale.ln()], dispersion: Some(self.shape) })
    }

    fn start(&self, sample: &mut dyn Sample) {
        let arguments = [self.scale.ln(), self.shape.recip()];
        let x = sample.value();
        match_moments(sample, x.ln(), arguments, [-EULER, GUMBEL_SD]);
    }
}
