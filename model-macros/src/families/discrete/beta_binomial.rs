//! The beta-binomial distribution.

use wilks_plan::Measure;

use super::binomial::{ln_binomial, start_trials};
use super::negative_binomial::{by_size, ln_negative_binomial};
use crate::families::bounded::Beta;
use crate::families::formulas::{capped, mean_and_total};
use crate::families::{Family, Requirement, Sample, Support};
use crate::graph::Node;

/// P(x) = C(n, x) B(a + x, b + n − x) / B(a, b): a binomial whose p has a beta distribution.
pub struct BetaBinomial {
    pub n: Node,
    pub a: Node,
    pub b: Node,
}

impl BetaBinomial {
    fn beta(&self) -> Beta {
        Beta { a: self.a, b: self.b }
    }

    fn shares(&self) -> [Node; 3] {
        let [mean, rest, total] = self.beta().shares();
        [mean, rest, capped(total)]
    }

    fn variance(&self) -> Node {
        let [mean, rest, total] = self.shares();
        self.n * mean * rest * (total + self.n) / (total + 1.0)
    }
}

impl Family for BetaBinomial {
    fn measure(&self) -> Measure {
        Measure::Discrete
    }

    fn support(&self) -> Support {
        Support::closed(0.0, self.n)
    }

    fn requirements(&self) -> Vec<Requirement> {
        [vec![Requirement::count(self.n)], self.beta().requirements()].concat()
    }

    /// The binomial at the mean, times a factor that tends to 1 as a + b grows. For many trials,
    /// where those cancel, it is one of two negative binomials given their sum.
    fn ln_density(&self, x: Node) -> Node {
        let n = self.n;
        let [mean, rest, total] = self.shares();
        let [a, b] =
            if self.limits().is_empty() { [self.a, self.b] } else { [mean * total, rest * total] };
        let quick =
            ln_binomial(n, x, [mean, rest]) + a.ln_rising_ratio(x) + b.ln_rising_ratio(n - x)
                - total.ln_rising_ratio(n);
        let careful = ln_negative_binomial(x, n * mean, a)
            + ln_negative_binomial(n - x, n * rest, b)
            - ln_negative_binomial(n, n, total);
        by_size(n, careful, quick)
    }

    fn ln_tail(&self, x: Node, upper: Node) -> Node {
        let inside = x.greater_equal(0.0).and(x.less(self.n));
        let from = inside.select(upper.select(x + 1.0, 0.0), f64::NAN);
        Node::ln_sum(from, upper.select(self.n, x), |count| self.ln_density(count))
    }

    fn centre(&self) -> Node {
        self.n * self.shares()[0]
    }

    fn spread(&self) -> Node {
        (self.variance() + 1.0).sqrt()
    }

    fn mean(&self) -> Option<Node> {
        Some(self.centre())
    }

    fn sd(&self) -> Option<Node> {
        Some(self.variance().sqrt())
    }

    fn limits(&self) -> Vec<Node> {
        mean_and_total(self.a, self.b).map(|[_, total]| total).into_iter().collect()
    }

    fn start(&self, sample: &mut dyn Sample) {
        let (x, n) = (sample.value(), self.n);
        start_trials(n, sample);
        let share = (x + 0.5) / (n + 1.0);
        let mean = match mean_and_total(self.a, self.b) {
            Some([mean, _]) if mean.rows().is_some() => {
                sample.aim(mean, share);
                mean
            }
            _ => sample.summary(x / n).proportion(),
        };
        // Pearson's statistic has the mean 1 + (n − 1) / (a + b + 1).
        let pearson = sample.summary((x - n * mean).square() / (n * mean * (1.0 - mean)));
        let trials = sample.summary(n).mean;
        let total = (trials - 1.0).at_least(1.0) / (pearson.mean - 1.0).at_least(0.2) - 1.0;
        let total = total.at_least(0.2) * sample.draw_factor(10.0);
        self.beta().aim(sample, mean, total);
    }
}
