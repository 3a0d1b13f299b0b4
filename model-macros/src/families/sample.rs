//! The observations, as a family sees them when it chooses starting values.

use crate::graph::Node;

/// Some rows of data, and the means to set parameters from them. Calls take effect in order, and
/// the first to reach a parameter sets it.
pub trait Sample {
    /// A typical value for each row: the middle of its window, if it is censored.
    fn value(&self) -> Node;

    /// Describes `x` over the rows where it is finite, with its quantiles at `levels`.
    fn describe(&mut self, x: Node, levels: &[Node]) -> Summary;

    /// Sets the parameters in `argument` so as to bring it close to `target`.
    fn aim(&mut self, argument: Node, target: Node);

    /// Fits a `location` that varies by row to `response`, leaving its level to a later `aim`.
    /// Gives the fitted values, or 0 if it does not vary.
    fn trend(&mut self, location: Node, response: Node) -> Node;

    /// The same for a `scale`: gives the fitted values up to a constant factor, or 1.
    fn factor(&mut self, scale: Node, response: Node) -> Node;

    /// A number between 0 and 1 that is ½ for the first start, and varies over the others.
    fn draw(&mut self) -> Node;

    /// Has further starts pass a linear trend through a few rows, which may then miss every outlier.
    fn thin(&mut self);

    /// Aims weights at these shares. With no `None` among them, they are relative to the first
    /// that is data.
    fn aim_weights(&mut self, weights: &[Option<Node>], shares: &[Node]) {
        let typed = || weights.iter().zip(shares).filter_map(|(w, &share)| Some(((*w)?, share)));
        let reference = typed().find(|(weight, _)| weight.is_data() && !weights.contains(&None));
        let total = reference.map_or(1.0.into(), |(weight, share)| weight / share);
        for (weight, share) in typed() {
            self.aim(weight, share * total);
        }
    }

    fn summary(&mut self, x: Node) -> Summary {
        self.describe(x, &[])
    }

    /// A number between two `ends` that is `first` for the first start.
    fn draw_around(&mut self, first: Node, [least, most]: [f64; 2]) -> Node {
        let side = 2.0 * self.draw() - 1.0;
        first + side * side.less(0.0).select(first - least, most - first)
    }

    /// A number between 1 / `most` and `most` that is 1 for the first start.
    fn draw_factor(&mut self, most: f64) -> Node {
        if most == 1.0 {
            return 1.0.into();
        }
        ((self.draw() - 0.5) * (2.0 * most.ln())).exp()
    }
}

/// Weighted statistics of a sample.
pub struct Summary {
    /// The sum of the weights.
    pub count: Node,
    pub mean: Node,
    /// Above 0, even if the values are all the same.
    pub sd: Node,
    pub least: Node,
    pub greatest: Node,
    pub quantiles: Vec<Node>,
}

impl Summary {
    /// The mean, with half an event added so that a rate is never 0.
    pub fn rate(&self) -> Node {
        self.mean.greater(0.0).select(self.mean, 0.5 / self.count)
    }

    /// The mean of values from 0 to 1, moved half an observation in from either end.
    pub fn proportion(&self) -> Node {
        (self.mean * self.count + 0.5) / (self.count + 1.0)
    }

    /// The distance between two of the quantiles, or `sd` where ties make that 0.
    pub fn width(&self, from: usize, to: usize) -> Node {
        let width = self.quantiles[to] - self.quantiles[from];
        width.greater(0.0).select(width, self.sd)
    }
}

/// Starts a location and a scale by moments, where (x − location) / scale has this mean and sd.
pub(super) fn match_moments(
    sample: &mut dyn Sample,
    x: Node,
    [location, scale]: [Node; 2],
    [mean, sd]: [f64; 2],
) {
    let trend = sample.trend(location, x);
    let residual = sample.summary(x - trend);
    let centre = trend + (residual.mean - mean / sd * residual.sd);
    sample.aim(location, centre);
    // A location that is held may be far from the data, and the scale must then reach them.
    let miss = if location.rows().is_none() { centre - location } else { 0.0.into() };
    sample.aim(scale, (residual.sd.square() + miss.square()).sqrt() / sd);
}

/// Starts a location and a scale by quartiles, where (x − location) / scale has them at ±`quartile`.
/// Further starts are narrower, and sit on other quantiles, as the modes of heavy tails do.
pub(super) fn match_quartiles(
    sample: &mut dyn Sample,
    [location, scale]: [Node; 2],
    quartile: f64,
) {
    let (x, level) = (sample.value(), sample.draw());
    if location.rows().is_some() {
        sample.thin();
    }
    let trend = sample.trend(location, x);
    let residual = sample.describe(x - trend, &[0.25.into(), 0.75.into(), level]);
    sample.aim(location, trend + residual.quantiles[2]);
    let narrowing = 1.0 - 1.5 * (level - 0.5).magnitude();
    sample.aim(scale, residual.width(0, 1) * narrowing / (2.0 * quartile));
}
