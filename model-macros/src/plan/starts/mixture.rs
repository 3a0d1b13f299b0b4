//! Starts for distributions built from others: each arm of a mixture gets its own part of the sample.

use wilks_plan::Measure;

use super::recipe::{Focus, Recipe};
use crate::families::{Distribution, Sample, Structure};
use crate::graph::Node;

impl Recipe<'_> {
    /// Starts the parameters of `distribution` from the rows in focus.
    pub fn start(&mut self, distribution: &Distribution) {
        if distribution.arguments().iter().all(|&argument| self.is_known(argument)) {
            return;
        }
        match distribution.family().structure() {
            Structure::Simple => {
                self.focused(self.focus, |recipe| distribution.family().start(recipe))
            }
            Structure::Point(value) => self.aim(value, self.focus.value),
            Structure::Truncated(inner) => self.start(&inner),
            Structure::Shifted(inner, by) => self.start_shifted(&inner, by),
            Structure::Mixture(arms) => self.start_mixture(arms, distribution.measure()),
        }
    }

    /// A shift starts a little below the least value, where the support has a lower end.
    fn start_shifted(&mut self, inner: &Distribution, by: Node) {
        let (x, lo) = (self.focus.value, inner.family().support().lo);
        if !self.is_known(by) {
            let values = self.summary(x);
            let below = values.least - 0.2 * values.sd * self.draw_factor(20.0);
            self.aim(by, if lo.is(0.0) { below } else { 0.0.into() });
        }
        self.focused(Focus { value: x - by, ..self.focus }, |recipe| recipe.start(inner));
    }

    fn start_mixture(&mut self, arms: Vec<(Option<Node>, Distribution)>, measure: Measure) {
        let (weights, arms): (Vec<_>, Vec<_>) = arms.into_iter().unzip();
        let (mut focus, mut others) = (self.focus, Vec::new());
        let mut shares = Vec::new();
        for arm in &arms {
            shares.push(match arm.family().structure() {
                Structure::Point(value) if value.is_data() => {
                    let (is_at, own) = self.rows_of_point(value, measure);
                    focus.weight = focus.weight * (1.0 - is_at * own);
                    Some(own * self.summary(is_at).proportion())
                }
                _ => {
                    others.push(arm.clone());
                    None
                }
            });
        }
        let rest = (1.0 - shares.iter().flatten().copied().sum::<Node>()).at_least(0.01);
        let mut parts = self.focused(focus, |recipe| recipe.start_arms(&others)).into_iter();
        let shares =
            shares.into_iter().filter_map(|share| share.or_else(|| Some(rest * parts.next()?)));
        self.aim_weights(&weights, &shares.collect::<Vec<_>>());
    }

    /// 1 on the rows that may have come from a point mass, and the share of those that did.
    fn rows_of_point(&mut self, value: Node, measure: Measure) -> (Node, Node) {
        if value.is(f64::INFINITY) {
            (self.focus.is_open, self.draw())
        } else if measure == Measure::Discrete {
            (self.focus.value.equal(value), self.draw())
        } else {
            (self.focus.value.equal(value), 1.0.into())
        }
    }

    /// Cuts the sample into a slice for each arm, and starts each from its own. Gives their shares.
    pub fn start_arms(&mut self, arms: &[Distribution]) -> Vec<Node> {
        if arms.len() < 2 {
            arms.iter().for_each(|arm| self.start(arm));
            return vec![1.0.into(); arms.len()];
        }
        self.doubts.cuts += arms.len() - 1;
        for (at, arm) in arms.iter().enumerate() {
            let twins: Vec<_> =
                arms[..at].iter().filter_map(|other| self.twins(other, arm)).collect();
            self.starts.twins.extend(twins);
        }
        let mut sizes = vec![Node::from(1.0)];
        sizes.extend(arms[1..].iter().map(|_| self.draw_factor(12.0)));
        let total: Node = sizes.iter().copied().sum();
        let level = |end: usize| sizes[..end].iter().copied().sum::<Node>() / total;
        let levels: Vec<Node> = (1..arms.len()).map(level).collect();

        let key = self.order_of_rows(arms);
        let ends = [f64::NEG_INFINITY, f64::INFINITY].map(Node::from);
        let cuts = [vec![ends[0]], self.cuts(key, &levels, arms), vec![ends[1]]].concat();
        // Lines that cross are not parted by any cut, so some starts pass each through a few rows.
        let has_trends = arms.iter().any(|arm| arm.family().centre().rows().is_some());
        let is_crossed = if has_trends { self.draw().greater(0.6) } else { 0.0.into() };
        let start = |(arm, ends): (&Distribution, &[Node])| {
            let is_own = is_crossed.or(ends[0].less_equal(key).and(key.less_equal(ends[1])));
            let seed = if has_trends { is_crossed * self.draw() } else { 0.0.into() };
            // A trace of the other rows keeps an arm off the spike where its width is 0.
            let weight = self.focus.weight * is_own.select(1.0, 1e-4);
            self.focused(Focus { weight, seed, ..self.focus }, |recipe| {
                recipe.start(arm);
                recipe.summary(recipe.focus.value).count
            })
        };
        let counts: Vec<Node> = arms.iter().zip(cuts.windows(2)).map(start).collect();
        let total: Node = counts.iter().copied().sum();
        counts.into_iter().map(|count| count / total).collect()
    }

    /// The parameters that stand in the same places of two arms, if nothing else tells the arms apart.
    fn twins(&self, a: &Distribution, b: &Distribution) -> Option<Vec<[usize; 2]>> {
        let own = |node: Node, other: Node| {
            let (mut own, theirs) = (node.parameters(), other.parameters());
            own.retain(|parameter| !theirs.contains(parameter));
            own
        };
        let mut pairs = Vec::new();
        for (&x, &y) in a.arguments().iter().zip(b.arguments().iter()).filter(|(x, y)| x != y) {
            let (left, right) = (own(x, y), own(y, x));
            if left.is_empty() || left.len() != right.len() {
                return None;
            }
            pairs.extend(left.into_iter().zip(right).map(<[usize; 2]>::from));
        }
        let range = |at: usize| (self.model.parameters[at].lower, self.model.parameters[at].upper);
        (a.name() == b.name() && pairs.iter().all(|&[x, y]| range(x) == range(y))).then_some(pairs)
    }

    /// A value of `key` for each level, in order. Groups that overlap are found by cutting the count,
    /// and a group far out by cutting the range. Positive values may lie in groups that differ by factors.
    fn cuts(&mut self, key: Node, levels: &[Node], arms: &[Distribution]) -> Vec<Node> {
        let keys = self.describe(key, levels);
        let is_positive = arms.iter().all(|arm| arm.family().support().lo.is(0.0));
        let is_discrete = arms[0].measure() == Measure::Discrete;
        let shift = keys.greatest.greater(0.0).select(0.5, -0.5) * f64::from(is_discrete);
        let (first, last) = (keys.least + shift, keys.greatest + shift);
        let has_ratio = if is_positive { (first * last).greater(0.0) } else { 0.0.into() };
        let mut cuts: Vec<Node> = Vec::new();
        for (&level, &quantile) in levels.iter().zip(&keys.quantiles) {
            let by_range = keys.least + level * (keys.greatest - keys.least);
            let by_ratio = first * (level * (last / first).ln()).exp() - shift;
            let way = self.draw();
            let mut cut = way.greater(0.6).select(by_range, quantile);
            cut = way.less(0.3).and(has_ratio).select(by_ratio, cut);
            for earlier in &mut cuts {
                (*earlier, cut) = (earlier.at_most(cut), cut.at_least(*earlier));
            }
            cuts.push(cut);
        }
        cuts
    }

    /// What to sort rows by: their value, or their distance from the middle for arms that differ
    /// in width. Arms that are unlike are also tried in reverse.
    fn order_of_rows(&mut self, arms: &[Distribution]) -> Node {
        let (x, choice) = (self.focus.value, self.draw());
        let kind = |arm: &Distribution| {
            (arm.name(), arm.arguments().iter().map(|node| node.parameters().len()).sum::<usize>())
        };
        let distance = (x - self.summary(x).mean).magnitude();
        let is_concentric =
            arms.iter().all(|arm| arm.family().centre() == arms[0].family().centre());
        let key = if is_concentric { distance } else { choice.greater(0.75).select(distance, x) };
        let are_alike = arms.iter().all(|arm| kind(arm) == kind(&arms[0]));
        if are_alike { key } else { self.draw().less(0.5).select(-key, key) }
    }
}
