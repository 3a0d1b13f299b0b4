//! Values, arithmetic and ranges.

use std::collections::BTreeSet;

use wilks_plan::Arithmetic::{Equal, Less, LessEqual};
use wilks_plan::Coefficient;

use super::lowerer::{Lowerer, Outcome, Reported};
use super::value::{Closure, Range, Value};
use crate::families::{Check, Window};
use crate::graph::{Node, Op, reachable};
use crate::syntax::{Expression, Form, Name, Operator, Place, Precedence};

/// How deeply expressions may nest, with the functions that they call written out.
const DEEPEST: usize = 256;
/// The longest chain of operations, and the most terms in a linear predictor.
const LONGEST: usize = 4000;

impl<'t> Lowerer<'t> {
    pub fn value(&mut self, expression: &'t Expression) -> Outcome<Value<'t>> {
        self.spend(4, expression.place)?;
        if self.depth == DEEPEST {
            return self.too_large(expression.place, format!("{DEEPEST} nested calls"));
        }
        self.depth += 1;
        let value = self.form(expression);
        self.depth -= 1;
        if let Ok(Value::Number(node)) = value {
            self.limit_length(node.depth(), expression.place)?;
        }
        value
    }

    fn limit_length(&mut self, length: usize, place: Place) -> Outcome<()> {
        match length > LONGEST {
            true => self.too_large(place, format!("{LONGEST} operations in a row")),
            false => Ok(()),
        }
    }

    fn form(&mut self, expression: &'t Expression) -> Outcome<Value<'t>> {
        let place = expression.place;
        match &expression.form {
            Form::Number(number, _) => Ok(Value::Number((*number).into())),
            Form::Text(text) => Ok(Value::Text(text)),
            Form::Name(name) => self.resolve(name),
            Form::Parentheses(inner) => self.value(inner),
            Form::Negate(inner) => Ok(Value::Number(-self.number(inner)?)),
            Form::Not(inner) => self.not(inner).map(Value::Number),
            Form::Chain(first, rest) => match rest[0].0.precedence() {
                Precedence::Sum | Precedence::Product => self.arithmetic(first, rest, place),
                Precedence::Comparison => {
                    self.comparison(first, &rest[0], place).map(Value::Number)
                }
                Precedence::And | Precedence::Or => self.logic(first, rest).map(Value::Number),
            },
            Form::Range { lo, hi, inclusive } => {
                let [lo, hi] =
                    [lo, hi].map(|end| end.as_ref().map(|end| self.end(end)).transpose());
                let window = Window { lo: lo?, hi: hi?, inclusive: *inclusive };
                Ok(Value::Range(Range { window, place }))
            }
            Form::Call { function, arguments, .. } => self.call(function, arguments, expression),
            Form::Index(vector, index) => self.index(vector, index, place).map(Value::Number),
            Form::If(arms, otherwise) => self.choice(arms, otherwise).map(Value::Number),
            Form::Block(definitions, value) => self.scoped(|lowerer| {
                definitions.iter().for_each(|definition| lowerer.define(definition));
                lowerer.value(value)
            }),
            Form::Closure(names, body) => {
                Ok(Value::Closure(Closure { names, body, scope: self.scope }))
            }
            Form::Rest => self.fail(
                place,
                "`_` is the remaining weight of a `Mixture` or `Categorical`; write a value here",
            ),
            Form::Arm(..) => {
                self.fail(place, "only a mixture has arms; write `Mixture(w => d1, _ => d2)`")
            }
            Form::List(_) => self.fail(
                place,
                "only `Categorical` takes a list; declare other values as in `data y = [1, 2, 3];`",
            ),
        }
    }

    pub fn number(&mut self, expression: &'t Expression) -> Outcome<Node> {
        let value = self.value(expression)?;
        self.as_number(value, expression)
    }

    /// `value`, which `typed` gave, where a number is needed.
    pub fn as_number(&mut self, value: Value<'t>, typed: &Expression) -> Outcome<Node> {
        let cure = match value {
            Value::Number(node) => return Ok(node),
            Value::Vector(parameter) => {
                let name = Name { place: typed.place, ..self.parameter_names[parameter].clone() };
                self.notes.vectors.entry(parameter).or_insert(name);
                return Ok(Node::coefficient(Coefficient::Elements(parameter)));
            }
            Value::Matrix(_) => format!("write `dot({typed}, beta)`, with `param beta[{typed}];`"),
            Value::Factor(_) => format!(
                "write `u[{typed}]`, with `param u[{typed}];`, or test it with `{typed} == \
                 \"level\"`"
            ),
            Value::Text(_) => "compare it with a factor, as in `site == \"north\"`".to_owned(),
            Value::Range(_) | Value::Delay(_) => "put it on the left of `~`".to_owned(),
            Value::Distribution(_) => "put it on the right of `~`, or take its `mean`, `cdf` or \
                                       `ln_pdf`"
                .to_owned(),
            Value::Closure(_) => format!("call it, as in `{typed}(x)`"),
            Value::State(_) => format!("give it a time, as in `{typed}(day)`"),
        };
        self.fail(typed.place, format!("`{typed}` is {}, not a number; {cure}", value.kind()))
    }

    fn arithmetic(
        &mut self,
        first: &'t Expression,
        rest: &'t [(Operator, Expression)],
        place: Place,
    ) -> Outcome<Value<'t>> {
        self.limit_length(rest.len(), place)?;
        let typed = || std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand));
        let values = self.each(typed(), Self::value)?;
        if let ([(Operator::Subtract, second)], [onset, exposure]) = (rest, &values[..])
            && values.iter().any(|value| matches!(value, Value::Range(_)))
        {
            return Ok(Value::Delay([self.event(onset, first)?, self.event(exposure, second)?]));
        }
        let numbers = self.each(values.into_iter().zip(typed()), |lowerer, (value, typed)| {
            lowerer.as_number(value, typed)
        })?;
        let mut total = numbers[0];
        for (&(operator, _), &next) in rest.iter().zip(&numbers[1..]) {
            total = match operator {
                Operator::Add => total + next,
                Operator::Subtract => total - next,
                Operator::Multiply => total * next,
                _ => total / next,
            };
        }
        if rest[0].0.precedence() == Precedence::Sum {
            let terms = total.signed_terms();
            let length =
                terms.iter().map(|(_, term)| term.split_scale().1).map(predictor_length).sum();
            self.limit_length(length, place)?;
            self.spend((terms.len() + length) / 4, place)?;
            total = total.gather_predictor();
        }
        Ok(Value::Number(total))
    }

    /// One of a delay's two events. A number is an exact time.
    fn event(&mut self, value: &Value<'t>, typed: &Expression) -> Outcome<Range> {
        let Value::Range(range) = *value else {
            let time = Some(self.as_number(value.clone(), typed)?);
            let window = Window { lo: time, hi: time, inclusive: false };
            return Ok(Range { window, place: typed.place });
        };
        if let Window { hi: Some(hi), inclusive: false, .. } = range.window
            && let Op::Column(data) = hi.op()
        {
            self.model.data[data].must_not_be_dates = true;
        }
        Ok(range)
    }

    /// An end of a range, where missing data mean that it is open.
    fn end(&mut self, typed: &'t Expression) -> Outcome<Node> {
        let (end, mut notes) = self.apart(|lowerer| lowerer.number(typed))?;
        // A NaN does not pass through these, so under them it would be taken for a number.
        let hides_nan = |node: Node| {
            !node.is_data()
                || matches!(node.op(), Op::Reduce(..) | Op::Arithmetic(Less | LessEqual | Equal))
        };
        let (hiding, passing): (Vec<_>, Vec<_>) =
            reachable(&[end], hides_nan).into_iter().partition(|&node| hides_nan(node));
        let hidden: BTreeSet<_> =
            reachable(&hiding, |_| false).into_iter().filter_map(data_of).collect();
        let mut is_complete = Node::from(1.0);
        for (node, data) in passing.into_iter().filter_map(|node| Some((node, data_of(node)?))) {
            if !hidden.contains(&data) {
                notes.complete.remove(&data);
                is_complete = is_complete.and(node.is_present());
            }
        }
        self.notes.absorb(&notes);
        if end.is_data() && data_of(end).is_none() {
            let holds = is_complete.select(end.is_present(), 1.0);
            let problem =
                "though its data are not missing; correct the data or the formula".to_owned();
            self.require(
                Check { holds, subject: typed.to_string(), value: end, problem },
                typed.place,
            )?;
        }
        Ok(end)
    }

    /// `u[site]` or `u["north"]`.
    fn index(
        &mut self,
        vector: &'t Expression,
        index: &'t Expression,
        place: Place,
    ) -> Outcome<Node> {
        let Value::Vector(parameter) = self.value(vector)? else {
            return self.fail(
                place,
                format!(
                    "only a vector parameter takes an index; write `{vector}` alone, which \
                     covers every row, or declare a lag as in `data before = &{vector}[..n - 1];`"
                ),
            );
        };
        let own = self.data_under(parameter).ok_or(Reported)?;
        let over = self.model.data[own].name.clone();
        match self.value(index)? {
            _ if self.model.data[own].kind == wilks_plan::DataKind::Matrix => self.fail(
                place,
                format!(
                    "`{vector}` has an element for each column of a matrix; write `dot({over}, \
                     {vector})`"
                ),
            ),
            Value::Factor(factor) => {
                Ok(Node::coefficient(Coefficient::Gather { factor, parameter }))
            }
            by => match by.as_level() {
                Some(level) => Ok(self.element(
                    parameter,
                    own,
                    &level,
                    Name { text: format!("{vector}[{index}]"), place },
                )),
                None => self.fail(
                    index.place,
                    format!(
                        "`{index}` is not a factor; declare it as `data {index}: factor;`, or \
                         write `{vector}[{over}]`"
                    ),
                ),
            },
        }
    }
}

/// The declaration of a bare column or scalar.
pub fn data_of(node: Node) -> Option<usize> {
    match node.op() {
        Op::Column(data) | Op::Scalar(data) => Some(data),
        _ => None,
    }
}

fn predictor_length(node: Node) -> usize {
    let own = |node: &Node| if let Op::Predictor(terms) = node.op() { terms.len() } else { 0 };
    own(&node) + node.arguments().iter().map(own).sum::<usize>()
}
