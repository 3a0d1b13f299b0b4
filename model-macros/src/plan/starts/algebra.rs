//! Taking expressions apart: as sums, as products, as linear forms, and by inverse functions.

use std::collections::HashMap;

use wilks_plan::Arithmetic::*;
use wilks_plan::{Coefficient, Function};

use crate::graph::{Node, Op};

/// The terms of a sum, signs included, with predictors opened.
pub fn terms(sum: Node) -> Vec<Node> {
    let open = |(sign, term): (f64, Node)| match term.op() {
        Op::Predictor(_) => {
            predictor_terms(term).into_iter().map(|(c, by)| sign * (by * node_of(c))).collect()
        }
        _ => vec![sign * term],
    };
    sum.signed_terms().into_iter().flat_map(open).collect()
}

/// a − b, without the terms that they share.
pub fn difference(a: Node, b: Node) -> Node {
    let (mut added, mut taken) = (terms(a), terms(b));
    taken.retain(|term| {
        added.iter().position(|own| own == term).map(|at| added.remove(at)).is_none()
    });
    added.into_iter().sum::<Node>() - taken.into_iter().sum::<Node>()
}

fn predictor_terms(predictor: Node) -> Vec<(Coefficient, Node)> {
    let Op::Predictor(terms) = predictor.op() else { return Vec::new() };
    let multipliers = predictor.arguments();
    terms
        .iter()
        .zip(&*multipliers)
        .map(|(term, &by)| (term.coefficient, term.scale() * by))
        .collect()
}

pub fn node_of(coefficient: Coefficient) -> Node {
    match coefficient {
        Coefficient::Scalar(parameter) => Node::parameter(parameter),
        _ => Node::coefficient(coefficient),
    }
}

/// The factors of a product, each with its power. Those that cancel are left out.
pub fn factors(product: Node) -> Vec<(Node, f64)> {
    const MOST_VISITS: usize = 256;
    let (mut factors, mut pending) = (Vec::<(Node, f64)>::new(), vec![(product, 1.0_f64)]);
    for visits in 0.. {
        let Some((node, power)) = pending.pop() else { break };
        let op = (visits < MOST_VISITS).then(|| node.op());
        match (op, &node.arguments()[..]) {
            (Some(Op::Arithmetic(Multiply | MultiplyOrZero)), &[a, b]) => {
                pending.extend([(b, power), (a, power)]);
            }
            (Some(Op::Arithmetic(Divide)), &[a, b]) => pending.extend([(b, -power), (a, power)]),
            (Some(Op::Arithmetic(Negate)), &[a]) if power.fract() == 0.0 => {
                pending.extend([(a, power), ((-1.0).into(), power)]);
            }
            (Some(Op::Arithmetic(Sqrt)), &[a]) => pending.push((a, 0.5 * power)),
            _ => match factors.iter_mut().find(|(known, _)| *known == node) {
                Some((_, total)) => *total += power,
                None => factors.push((node, power)),
            },
        }
    }
    factors.retain(|&(node, power)| power != 0.0 && !node.is(1.0));
    factors
}

pub fn product(factors: impl IntoIterator<Item = (Node, f64)>) -> Node {
    factors.into_iter().fold(1.0.into(), |product, (factor, power)| match power {
        ..0.0 => product / factor.pow(-power),
        _ => product * factor.pow(power),
    })
}

/// Whether `node` depends on any parameter that passes `test`.
pub fn uses(node: Node, test: &dyn Fn(usize) -> bool) -> bool {
    node.uses_continuous() && node.parameters().into_iter().any(test)
}

/// Coefficients, each with what multiplies it.
pub type LinearForm = Vec<(Coefficient, Node)>;

/// What multiplies each of the `chosen` parameters, if `node` is linear in them all together.
pub fn linear_form(node: Node, chosen: &dyn Fn(usize) -> bool) -> Option<LinearForm> {
    Linear { chosen, known: HashMap::new() }.form(node)
}

struct Linear<'a> {
    chosen: &'a dyn Fn(usize) -> bool,
    known: HashMap<Node, Option<LinearForm>>,
}

impl Linear<'_> {
    fn form(&mut self, node: Node) -> Option<LinearForm> {
        if !self.known.contains_key(&node) {
            let form = if uses(node, self.chosen) { self.open(node) } else { Some(Vec::new()) };
            self.known.insert(node, form);
        }
        self.known[&node].clone()
    }

    fn open(&mut self, node: Node) -> Option<LinearForm> {
        let chosen = self.chosen;
        let is_free = |node: Node| !uses(node, chosen);
        let mut form = LinearForm::new();
        let mut add = |part: LinearForm, change: &dyn Fn(Node) -> Node| {
            for (coefficient, by) in part {
                match form.iter_mut().find(|(known, _)| *known == coefficient) {
                    Some((_, total)) => *total = *total + change(by),
                    None => form.push((coefficient, change(by))),
                }
            }
        };
        match (node.op(), &node.arguments()[..]) {
            (Op::Parameter(parameter), _) => {
                add(vec![(Coefficient::Scalar(parameter), 1.0.into())], &|by| by);
            }
            (Op::Predictor(_), _) => {
                let mut own = predictor_terms(node);
                own.retain(|(coefficient, _)| chosen(coefficient.parameter()));
                add(own, &|by| by);
            }
            (Op::Arithmetic(Add | Subtract | Negate), _) => {
                for (sign, term) in node.signed_terms() {
                    add(self.form(term)?, &|by| sign * by);
                }
            }
            (Op::Arithmetic(Multiply), &[a, b]) if is_free(a) => add(self.form(b)?, &|by| a * by),
            (Op::Arithmetic(Multiply), &[a, b]) if is_free(b) => add(self.form(a)?, &|by| by * b),
            (Op::Arithmetic(Divide), &[a, b]) if is_free(b) => add(self.form(a)?, &|by| by / b),
            (Op::Arithmetic(Select), &[condition, yes, no]) if is_free(condition) => {
                add(self.form(yes)?, &|by| condition.select(by, 0.0));
                add(self.form(no)?, &|by| condition.select(0.0, by));
            }
            _ => return None,
        }
        Some(form)
    }
}

/// The one part of `node` that holds `unknown` parameters, and the value that this part must have
/// for `node` to equal `target`.
pub fn invert_once(
    node: Node,
    target: Node,
    unknown: &dyn Fn(usize) -> bool,
) -> Option<(Node, Node)> {
    let is_unknown = |node: Node| uses(node, unknown);
    let arguments = node.arguments();
    match node.op() {
        Op::Arithmetic(Add | Subtract) | Op::Predictor(_) => {
            let (open, known): (Vec<_>, Vec<_>) =
                terms(node).into_iter().partition(|&t| is_unknown(t));
            let rest = target - known.into_iter().sum::<Node>();
            matches!(open[..], [term] if term != node).then(|| (open[0], rest))
        }
        Op::Arithmetic(Multiply | MultiplyOrZero | Divide | Negate | Sqrt) => {
            let (open, known): (Vec<_>, Vec<_>) =
                factors(node).into_iter().partition(|&(factor, _)| is_unknown(factor));
            let [(factor, power)] = open[..] else { return None };
            // The square of something that varies by row has lost its signs.
            let is_ambiguous =
                power % 2.0 == 0.0 && factor.rows().is_some() && !factor.is_positive();
            (!is_ambiguous && factor != node)
                .then(|| (factor, (target / product(known)).pow(1.0 / power)))
        }
        Op::Call(Function::Pow, _) => match [arguments[0], arguments[1]] {
            [base, power] if !is_unknown(power) => Some((base, target.pow(power.recip()))),
            [base, power] if !is_unknown(base) => Some((power, target.ln() / base.ln())),
            _ => None,
        },
        Op::Call(Function::LogAddExp, 0) if !is_unknown(arguments[1]) => {
            Some((arguments[0], target + (arguments[1] - target).ln_1m_exp()))
        }
        Op::Call(function, 0) => Some((arguments[0], inverse(function, target)?)),
        _ => node.as_logistic().map(|x| (x, target.logit())),
    }
}

fn inverse(function: Function, y: Node) -> Option<Node> {
    Some(match function {
        Function::Exp => y.ln(),
        Function::ExpM1 => y.ln_1p(),
        Function::Ln => y.exp(),
        Function::Ln1p => y.exp_m1(),
        Function::Ln1mExp => y.ln_1m_exp(),
        Function::Atan => y.tan(),
        Function::Tanh => 0.5 * (0.5 + 0.5 * y).logit(),
        Function::LnNormalCdf => y.exp().normal_quantile(),
        _ => return None,
    })
}

/// The one `unknown` parameter in a scalar `node`, and its value where `node` equals `target`.
pub fn solve(node: Node, target: Node, unknown: &dyn Fn(usize) -> bool) -> Option<(usize, Node)> {
    let (mut node, mut target) = (node, target);
    while node.as_parameter().is_none() {
        (node, target) = invert_once(node, target, unknown)?;
    }
    Some((node.as_parameter()?, target)).filter(|&(parameter, _)| unknown(parameter))
}
