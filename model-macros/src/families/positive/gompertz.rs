//! The Gompertz distribution.

use std::f64::consts::LN_2;

use crate::families::formulas::{GUMBEL_SD, hazard_at};
use crate::families::{Concavity, Family, Requirement, Sample, Support};
use crate::graph::Node;

/// The hazard is b exp(ax), for shape a and rate b. It is the exponential at a = 0. For a < 0 the
/// hazard dies away, and a share exp(b / a) survives for ever.
pub struct Gompertz {
    pub shape: Node,
    pub rate: Node,
}

impl Gompertz {
    fn cumulative_hazard(&self, x: Node) -> Node {
        self.rate * (x * (self.shape * x).exp_m1_over_x())
    }

    /// The time at which the cumulative hazard is `h`, which may be never.
    fn time_at(&self, h: Node) -> Node {
        let time = h / self.rate;
        let growth = self.shape * time;
        growth.less_equal(-1.0).select(f64::INFINITY, time * growth.ln_1p_over_x())
    }

    /// ∫ w(x) P(X > x) dx, given ln w, as far as the time that e⁻⁵⁰ survive.
    fn survival_integral(&self, ln_weight: fn(Node) -> Node) -> Node {
        let (start, end) = (self.shape.less(0.0).select(f64::NAN, 0.0), self.time_at(50.0.into()));
        Node::ln_integral(start, end, |x| ln_weight(x) - self.cumulative_hazard(x)).exp()
    }
}

impl Family for Gompertz {
    fn support(&self) -> Support {
        Support::non_negative()
    }

    fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::positive(self.rate)]
    }

    fn ln_density(&self, x: Node) -> Node {
        self.rate.ln() + self.shape * x - self.cumulative_hazard(x)
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let ln_survival = -self.cumulative_hazard(x);
        upper.select(ln_survival, ln_survival.ln_1m_exp())
    }

    fn centre(&self) -> Node {
        let median = self.time_at(LN_2.into());
        median.less(f64::INFINITY).select(median, -self.shape.recip())
    }

    fn spread(&self) -> Node {
        (self.rate + self.shape.magnitude()).recip()
    }

    fn prefers_upper_tail(&self, _lo: Node) -> Node {
        1.0.into()
    }

    fn quantile(&self, p: Node) -> Option<Node> {
        Some(self.time_at(hazard_at(p)))
    }

    fn mean(&self) -> Option<Node> {
        Some(self.shape.less(0.0).select(f64::INFINITY, self.survival_integral(|_| 0.0.into())))
    }

    fn sd(&self) -> Option<Node> {
        let square = 2.0 * self.survival_integral(Node::ln);
        Some(self.shape.less(0.0).select(f64::INFINITY, (square - self.mean()?.square()).sqrt()))
    }

    fn concavity(&self) -> Option<Concavity> {
        Some(Concavity { links: vec![self.rate.ln()], dispersion: Some(self.shape) })
    }

    /// A large shape gives a Gumbel of minima, and a shape of 0 gives an sd equal to the mean.
    fn start(&self, sample: &mut dyn Sample) {
        let x = sample.value();
        let factor = sample.factor(self.rate.recip(), x);
        let times = sample.summary(x);
        let shape = (GUMBEL_SD * (times.sd.recip() - times.mean.recip())).at_least(0.0);
        sample.aim(self.shape, shape.at_most(200.0 / times.greatest));
        let exposure = sample.summary(x * (self.shape * x).exp_m1_over_x() / factor);
        sample.aim(self.rate, (factor * exposure.rate()).recip());
    }
}
