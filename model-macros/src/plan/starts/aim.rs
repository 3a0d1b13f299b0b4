//! Bringing an argument close to a target: links are inverted, linear parameters are fitted by
//! least squares, and any others are first given a likely size.

use wilks_plan::{Arithmetic, Coefficient, Function, Level};

use super::algebra::{LinearForm, difference, factors, invert_once, linear_form, product, terms};
use super::magnitudes::Wanted;
use super::recipe::{Focus, Progress, Recipe};
use crate::families::{Sample, Summary};
use crate::graph::{Node, Op};

impl Sample for Recipe<'_> {
    fn value(&self) -> Node {
        self.focus.value
    }

    fn describe(&mut self, x: Node, levels: &[Node]) -> Summary {
        self.description(x, levels)
    }

    fn aim(&mut self, argument: Node, target: Node) {
        self.approach(argument, target, Level::Fitted);
    }

    fn trend(&mut self, location: Node, response: Node) -> Node {
        if location.rows().is_none() {
            return 0.0.into();
        }
        // A level such as ln(a) is left out of the regression, for the next `aim` to invert.
        let is_linear = |node: Node| linear_form(node, &|p| self.is_open(p)).is_some();
        let (levels, rest): (Vec<_>, Vec<_>) =
            terms(location).into_iter().partition(|&t| t.rows().is_none() && !is_linear(t));
        let rest: Node = rest.into_iter().sum();
        if !levels.is_empty() && is_linear(rest) {
            self.approach(rest, response, Level::Elsewhere);
            return rest;
        }
        let form = self.approach(location, response, Level::Fitted);
        let is_vector = |(coefficient, _): &(_, _)| !matches!(coefficient, Coefficient::Scalar(_));
        let anchors = intercept(&form)
            .map_or_else(|| form.into_iter().filter(is_vector).collect(), |i| vec![i]);
        for (coefficient, _) in anchors {
            self.progress[coefficient.parameter()] = Progress::Provisional;
        }
        location
    }

    fn factor(&mut self, scale: Node, response: Node) -> Node {
        let parts = factors(scale);
        let varying = || parts.iter().copied().filter(|(factor, _)| factor.rows().is_some());
        if varying().all(|(factor, _)| self.is_known(factor)) {
            return product(varying());
        }
        if varying().all(|(factor, _)| {
            self.is_known(factor) || factor.as_call::<1>(Function::Exp).is_some()
        }) {
            let logarithm = parts.iter().map(|&(factor, power)| power * factor.ln()).sum();
            return self.trend(logarithm, response.ln()).exp();
        }
        self.aim(scale, response);
        scale
    }

    fn draw(&mut self) -> Node {
        self.new_draw()
    }

    fn thin(&mut self) {
        let seed = self.new_draw();
        self.focus.seed = seed.equal(0.5).select(0.0, seed);
    }
}

/// The term of a linear form that is the same on every row.
fn intercept(form: &LinearForm) -> Option<(Coefficient, Node)> {
    let is_constant = |&(coefficient, by): &(Coefficient, Node)| {
        matches!(coefficient, Coefficient::Scalar(_)) && by.rows().is_none()
    };
    form.iter().copied().find(is_constant)
}

impl Recipe<'_> {
    /// Sets every open parameter in `node`. Gives those that it fitted by least squares.
    fn approach(&mut self, node: Node, target: Node, level: Level) -> LinearForm {
        let (mut node, mut target) = (node, target);
        while !self.is_known(node) {
            let is_open = |parameter| self.is_open(parameter);
            if node.rows().is_none() && target.rows().is_some() {
                let median = self.describe(target, &[0.5.into()]).quantiles[0];
                target = median * self.draw_factor(5.0);
            } else if let Some(parameter) = node.as_parameter() {
                self.set(parameter, target);
            } else if let Some(form) = node.rows().and_then(|_| linear_form(node, &is_open)) {
                return self.fit_linear(node, form, target, level, self.focus.seed);
            } else if let Some(inner) = invert_once(node, target, &is_open) {
                (node, target) = inner;
            } else if let Some([condition, yes, no]) = node.as_arithmetic(Arithmetic::Select) {
                self.approach_branches(condition, [yes, no], target);
                self.settle(condition, Wanted::ANY);
            } else if let (None, [first, _, ..]) = (node.rows(), &self.unknowns(node)[..]) {
                self.settle_parameter(*first);
            } else {
                return self.fit_nonlinear(node, target, level);
            }
        }
        Vec::new()
    }

    fn approach_branches(&mut self, condition: Node, [yes, no]: [Node; 2], target: Node) {
        let splits = self.is_known(condition) && condition.rows().is_some();
        for (branch, taken) in [(yes, condition), (no, condition.negated())] {
            let same_rows =
                taken.rows().map(|r| r.canonical()) == self.focus.rows.map(|r| r.canonical());
            let weight =
                if splits && same_rows { taken * self.focus.weight } else { self.focus.weight };
            self.focused(Focus { weight, ..self.focus }, |recipe| recipe.aim(branch, target));
        }
    }

    fn fit_linear(
        &mut self,
        node: Node,
        form: LinearForm,
        target: Node,
        level: Level,
        seed: Node,
    ) -> LinearForm {
        let is_provisional = |(coefficient, _): &(Coefficient, _)| {
            self.progress[coefficient.parameter()] == Progress::Provisional
        };
        if form.iter().all(is_provisional) {
            match (intercept(&form), difference(target, node)) {
                (Some((own, by)), gap) if form.len() == 1 && gap.rows().is_none() => {
                    self.set(own.parameter(), Node::parameter(own.parameter()) + gap / by);
                }
                _ => self.regress(&form, target - node, Level::Alone, 0.0.into()),
            }
        } else if let (Some(constant), None) = (intercept(&form), target.rows()) {
            // The slopes start at 0.
            for (coefficient, _) in form.iter().filter(|&&term| term != constant) {
                self.set(coefficient.parameter(), 0.0.into());
            }
            let is_in_form = |wanted| form.iter().any(|&(own, _)| own == wanted);
            match node.op() {
                Op::Predictor(terms) if terms.iter().all(|term| is_in_form(term.coefficient)) => {
                    self.set(constant.0.parameter(), target / constant.1);
                }
                _ => self.regress(&vec![constant], target - node, Level::Alone, 0.0.into()),
            }
        } else {
            self.regress(&form, target - node, level, seed);
        }
        form
    }

    /// Variable projection: guesses the parameters that are not linear, then fits those that are.
    fn fit_nonlinear(&mut self, node: Node, target: Node, level: Level) -> LinearForm {
        let mut unknowns = self.unknowns(node);
        // Of a share times an amplitude, the amplitude should be the one that is fitted.
        unknowns
            .sort_by_key(|&parameter| !self.model.parameters[parameter].upper.is(f64::INFINITY));
        let (mut linear, mut form) = (Vec::new(), LinearForm::new());
        for parameter in unknowns.into_iter().filter(|_| node.rows().is_some()) {
            linear.push(parameter);
            match linear_form(node, &|p| linear.contains(&p)) {
                Some(wider) => form = wider,
                None => linear.truncate(linear.len() - 1),
            }
        }
        for &parameter in &linear {
            self.set(parameter, 0.0.into());
        }
        for &(_, multiplier) in &form {
            self.settle(multiplier, Wanted::ANY);
        }
        if !self.is_known(node) {
            let size = self.summary(target.magnitude()).mean;
            self.settle(node, Wanted::size(size));
        }
        if !form.is_empty() {
            self.regress(&form, target - node, level, 0.0.into());
        }
        form
    }
}
