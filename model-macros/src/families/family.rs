//! What defines a distribution.

use wilks_plan::Measure;

use super::combinators::Composite;
use super::{Check, Distribution, Information, Requirement, Sample, Support};
use crate::graph::Node;

/// A distribution's formulas. Each may assume that the requirements are met and that `x` is in the
/// support, and may give anything elsewhere: [`Distribution`] sees to the rest.
pub trait Family {
    fn measure(&self) -> Measure {
        Measure::Continuous
    }

    fn support(&self) -> Support;

    fn requirements(&self) -> Vec<Requirement>;

    /// The log of the density, or of the probability of a count or an atom.
    fn ln_density(&self, x: Node) -> Node;

    /// For a prior, whose mode may be an end of an open support: a condition on data under which
    /// the density is finite and above 0 at such an end, and its log then, for any `x`.
    fn ln_density_with_ends(&self, _x: Node) -> Option<(Node, Node)> {
        None
    }

    /// ln P(X ≤ x), or ln P(X > x) where the condition `upper` is 1.
    fn ln_tail(&self, x: Node, upper: Node) -> Node;

    /// `ln_density` and `ln_tail`, both plus a constant that keeps them small between two `ends`, if
    /// they would otherwise cancel in a truncation far out. The tail is the one that leads away.
    fn ln_scaled(&self, _x: Node, _upper: Node, _ends: [Option<Node>; 2]) -> Option<[Node; 2]> {
        None
    }

    /// A cheap and finite value near the median.
    fn centre(&self) -> Node;

    /// A cheap and finite width, of the order of the interquartile range.
    fn spread(&self) -> Node;

    /// 1 where an interval that begins at `lo` is best taken as a difference of upper tails.
    fn prefers_upper_tail(&self, lo: Node) -> Node {
        lo.greater(self.centre())
    }

    /// The quantile for 0 < p < 1, if it has a closed form.
    fn quantile(&self, _p: Node) -> Option<Node> {
        None
    }

    /// The mean, if it has a closed form: infinite or NaN where there is none.
    fn mean(&self) -> Option<Node> {
        None
    }

    /// The standard deviation, likewise.
    fn sd(&self) -> Option<Node> {
        None
    }

    /// For a positive family, `ln_tail` of the density x f(x) / mean, if it has a closed form.
    fn ln_size_biased_tail(&self, _x: Node, _upper: Node) -> Option<Node> {
        None
    }

    /// ln E[X − mean; X > x], if it needs no tail. Delays then use it instead of the last.
    fn ln_excess_over_mean(&self, _x: Node) -> Option<Node> {
        None
    }

    /// A value inside the support at which the density has a corner.
    fn corner(&self) -> Option<Node> {
        None
    }

    /// The values of a continuous distribution that have a probability of their own.
    fn atoms(&self) -> Vec<Node> {
        Vec::new()
    }

    /// What data alone can tell of whether an observed `x` is a possible value.
    fn checks(&self, x: Node, subject: &str, name: &str) -> Vec<Check> {
        self.support().checks(x, self.measure(), subject, name)
    }

    /// The expected information of one exact value, if it has a closed form.
    fn information(&self) -> Option<Vec<Information>> {
        None
    }

    /// The arguments for which ∞ is a proper value.
    fn limits(&self) -> Vec<Node> {
        Vec::new()
    }

    /// The mean and sigma, if this is a Normal.
    fn normal(&self) -> Option<[Node; 2]> {
        None
    }

    /// When the log-likelihood has no second optimum, if that is known.
    fn concavity(&self) -> Option<Concavity> {
        None
    }

    /// Whether the log-density is concave in x, so that as a prior it adds no optimum.
    fn is_log_concave(&self) -> bool {
        false
    }

    /// Gives the arguments their starting values. Those built from others go by their structure.
    fn start(&self, _sample: &mut dyn Sample) {}

    fn structure(&self) -> Structure {
        Structure::Simple
    }

    /// Its parts, if it is a mixture or a truncation.
    fn composite(&self) -> Option<&Composite> {
        None
    }
}

/// The forms of its arguments for which a family's log-likelihood has no second optimum.
pub struct Concavity {
    /// One of these must be linear in the parameters, or a scalar that rises or falls with one.
    pub links: Vec<Node>,
    /// This must be data, or a scalar that rises or falls with a parameter of its own.
    pub dispersion: Option<Node>,
}

/// How a distribution is built from others.
pub enum Structure {
    Simple,
    /// All the probability is on this value.
    Point(Node),
    /// This distribution, confined to a range.
    Truncated(Distribution),
    /// This plain family, moved up by so much.
    Shifted(Distribution, Node),
    /// The arms, each with its weight as typed, or `None` for the remaining weight.
    Mixture(Vec<(Option<Node>, Distribution)>),
}
