//! Linear predictors: sums of parameters times data, whose chain rule the runtime owns.

use wilks_plan::Arithmetic::*;
use wilks_plan::Coefficient;

use super::{Node, Op, Rows};

/// A number times a coefficient. The predictor's matching argument, which is data, multiplies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PredictorTerm {
    pub coefficient: Coefficient,
    scale_bits: u64,
}

impl PredictorTerm {
    fn new(coefficient: Coefficient, scale: f64) -> Self {
        Self { coefficient, scale_bits: scale.to_bits() }
    }

    pub fn scale(&self) -> f64 {
        f64::from_bits(self.scale_bits)
    }

    pub(super) fn rows(&self) -> Option<Rows> {
        match self.coefficient {
            Coefficient::Scalar(_) => None,
            Coefficient::Dot { matrix: data, .. } | Coefficient::Gather { factor: data, .. } => {
                Some(Rows::of_data(data))
            }
            Coefficient::Elements(parameter) => Some(Rows::of_elements(parameter)),
        }
    }
}

/// Terms of a predictor, each with its multiplier: 1, or a column of data.
type Terms = Vec<(PredictorTerm, Node)>;

fn predictor(terms: Terms) -> Node {
    let (terms, multipliers): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
    Node::intern(Op::Predictor(terms.into()), &multipliers)
}

impl Node {
    /// `dot(x, beta)`, `u[site]`, or a vector parameter by element.
    pub fn coefficient(coefficient: Coefficient) -> Node {
        predictor(vec![(PredictorTerm::new(coefficient, 1.0), 1.0.into())])
    }

    /// This sum, with its terms that are linear in the parameters gathered into one predictor.
    /// For sums that users write: a family's own arithmetic would gain nothing.
    pub fn gather_predictor(self) -> Node {
        let (mut linear, mut others, mut pieces) = (Terms::new(), Vec::new(), 0);
        for (sign, term) in self.signed_terms() {
            match term.linear_terms(sign, 1.0.into()) {
                Some(terms) => {
                    linear.extend(terms);
                    pieces += 1;
                }
                None => others.push(sign * term),
            }
        }
        let has_rows = |(term, by): &(PredictorTerm, Node)| term.rows().or(by.rows()).is_some();
        if pieces < 2 || !linear.iter().any(has_rows) {
            return self;
        }
        others.into_iter().sum::<Node>() + predictor(linear)
    }

    /// The terms that it adds up, each with its sign. A very long sum is only partly opened.
    pub fn signed_terms(self) -> Vec<(f64, Node)> {
        const MOST: usize = 4096;
        let (mut terms, mut pending) = (Vec::new(), vec![(1.0, self)]);
        while let Some((sign, node)) = pending.pop() {
            match (node.op(), &node.arguments()[..]) {
                _ if terms.len() + pending.len() > MOST => terms.push((sign, node)),
                (Op::Arithmetic(Add), &[a, b]) => pending.extend([(sign, b), (sign, a)]),
                (Op::Arithmetic(Subtract), &[a, b]) => pending.extend([(-sign, b), (sign, a)]),
                (Op::Arithmetic(Negate), &[a]) => pending.push((-sign, a)),
                _ => terms.push((sign, node)),
            }
        }
        terms
    }

    /// scale × by × self as terms of a predictor, if it can be written so.
    fn linear_terms(self, scale: f64, by: Node) -> Option<Terms> {
        match (self.op(), &self.arguments()[..]) {
            (Op::Parameter(parameter), _) if by.is(1.0) || by.rows().is_some() => {
                Some(vec![(PredictorTerm::new(Coefficient::Scalar(parameter), scale), by)])
            }
            (Op::Predictor(terms), multipliers) => {
                let dot =
                    |term: &PredictorTerm| matches!(term.coefficient, Coefficient::Dot { .. });
                let fits = by.is(1.0) || by.rows().is_some() && !terms.iter().any(dot);
                let scaled = |(term, &own): (&PredictorTerm, &Node)| {
                    (PredictorTerm::new(term.coefficient, scale * term.scale()), by * own)
                };
                fits.then(|| terms.iter().zip(multipliers).map(scaled).collect())
            }
            (Op::Arithmetic(Negate), &[a]) => a.linear_terms(-scale, by),
            (Op::Arithmetic(Multiply), &[a, b]) => {
                let (factor, rest) = if a.is_data() { (a, b) } else { (b, a) };
                match factor.as_number() {
                    Some(number) => rest.linear_terms(scale * number, by),
                    None => factor.is_data().then(|| rest.linear_terms(scale, by * factor))?,
                }
            }
            (Op::Arithmetic(Divide), &[a, b]) if b.is_data() => a.linear_terms(scale, by / b),
            _ => None,
        }
    }
}
